//! Reflection records that say what a conformance's associated types are.
//!
//! Defined by `AssociatedTypeDescriptor` in `RemoteInspection/Records.h`.

use crate::image::{Address, Image, Reader};
use crate::{Error, Result};

const WITNESS_SIZE: u32 = 8;

/// The associated types of one conformance.
#[derive(Clone, Copy)]
pub struct AssociatedTypes<'a> {
    /// The mangled name of the conforming type.
    pub ty: Address,
    /// The mangled name of the protocol.
    pub protocol: Address,
    count: u32,
    witnesses: Reader<'a>,
}

impl<'a> AssociatedTypes<'a> {
    /// Reads a record, and leaves the reader at the next.
    pub fn read(reader: &mut Reader<'a>) -> Result<Self> {
        let (ty, protocol) = (reader.required_relative()?, reader.required_relative()?);
        let (count, size) = (reader.u32()?, reader.u32()?);
        if size != WITNESS_SIZE {
            return Err(Error::Unsupported(format!("an associated type record of {size} bytes")));
        }
        let witnesses = *reader;
        reader.skip(u64::from(count) * u64::from(size))?;
        Ok(Self { ty, protocol, count, witnesses })
    }

    /// The mangled type that stands for the associated type of that name.
    pub fn witness(mut self, image: &Image, name: &str) -> Result<Option<Address>> {
        for mut witness in self.witnesses.records(self.count, WITNESS_SIZE)? {
            if image.text(witness.required_relative()?)? == name {
                return witness.relative();
            }
        }
        Ok(None)
    }
}
