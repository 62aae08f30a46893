//! Reflection records for layouts that do not follow from fields: C types, explicit alignment, packed enums.
//!
//! Defined by `BuiltinTypeDescriptor` and `MultiPayloadEnumDescriptor` in `RemoteInspection/Records.h`.

use super::metadata::ValueWitnesses;
use crate::image::{Address, Reader};
use crate::{Error, Result};

/// The layout of one type, as its builtin record states it.
#[derive(Clone, Copy, Debug)]
pub struct BuiltinRecord {
    /// The type's mangled name.
    pub ty: Address,
    /// Its layout. The record does not say whether it is trivial.
    pub layout: ValueWitnesses,
}

impl BuiltinRecord {
    /// Reads a record, and leaves the reader at the next.
    pub fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let (ty, size, flags) = (reader.required_relative()?, reader.u32()?, reader.u32()?);
        let extra_inhabitants = reader.skip(4)?.u32()?;
        let alignment = u64::from(flags & 0xffff);
        if !alignment.is_power_of_two() {
            return Err(Error::malformed(format!("{alignment} is no alignment")));
        }
        let bitwise_takable = flags & 0x1_0000 != 0;
        let layout = ValueWitnesses {
            size: size.into(),
            alignment,
            extra_inhabitants: Some(extra_inhabitants),
            bitwise_takable,
            is_trivial: false,
        };
        Ok(Self { ty, layout })
    }
}

/// The spare bits that all the payloads of one enum have.
#[derive(Clone, Copy, Debug)]
pub struct MultiPayloadRecord<'a> {
    /// The enum's mangled name.
    pub ty: Address,
    /// How far into the payload the mask starts.
    pub mask_offset: u64,
    /// Empty if the enum uses no spare bits.
    pub mask: &'a [u8],
}

impl<'a> MultiPayloadRecord<'a> {
    /// Reads a record, and leaves the reader at the next.
    pub fn read(reader: &mut Reader<'a>) -> Result<Self> {
        let ty = reader.required_relative()?;
        let mut contents = *reader;
        let flags = contents.u32()?;
        reader.skip(4 * u64::from(flags >> 16))?;
        if flags & 1 == 0 {
            return Ok(Self { ty, mask_offset: 0, mask: &[] });
        }
        let (count, offset) = (contents.u16()?, contents.u16()?);
        Ok(Self { ty, mask_offset: offset.into(), mask: contents.bytes(count.into())? })
    }
}
