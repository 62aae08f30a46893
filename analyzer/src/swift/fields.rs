//! Field descriptors: the names and types of stored properties and enum cases, without offsets or sizes.
//!
//! Defined by `FieldDescriptor` in `RemoteInspection/Records.h`.

use crate::image::{Address, Image, Reader};
use crate::{Error, Result};

const RECORD_SIZE: u16 = 12;
const OBJC_PROTOCOL: u16 = 6;

/// One stored property or enum case.
#[derive(Clone, Copy, Debug)]
pub struct FieldRecord<'a> {
    /// None if the binary was built without field names.
    pub name: Option<&'a str>,
    /// Its mangled type; none for a case without a payload.
    pub ty: Option<Address>,
    /// Whether it is an `indirect` case.
    pub is_indirect: bool,
    /// Whether it is a `var`.
    pub is_mutable: bool,
}

/// The fields of one type. Protocols have a descriptor too, with none.
#[derive(Clone, Copy)]
pub struct FieldDescriptor<'a> {
    /// The mangled name of the type.
    pub ty: Option<Address>,
    /// The mangled name of its superclass.
    pub superclass: Option<Address>,
    kind: u16,
    count: u32,
    records: Reader<'a>,
}

impl<'a> FieldDescriptor<'a> {
    /// Reads a descriptor, and leaves the reader at the next.
    pub fn read(reader: &mut Reader<'a>) -> Result<Self> {
        let (ty, superclass) = (reader.relative()?, reader.relative()?);
        let (kind, record_size, count) = (reader.u16()?, reader.u16()?, reader.u32()?);
        if count > 0 && record_size != RECORD_SIZE {
            return Err(Error::Unsupported(format!("a field record of {record_size} bytes")));
        }
        let records = *reader;
        reader.skip(u64::from(count) * u64::from(RECORD_SIZE))?;
        Ok(Self { ty, superclass, kind, count, records })
    }

    /// Whether it is all that the image says of an `@objc` protocol.
    pub fn is_objc_protocol(&self) -> bool {
        self.kind == OBJC_PROTOCOL
    }

    /// The properties in declaration order, or the cases in tag order.
    pub fn records(mut self, image: &'a Image) -> Result<Vec<FieldRecord<'a>>> {
        let read = |mut record: Reader<'a>| {
            let (flags, ty) = (record.u32()?, record.relative()?);
            let name = record.relative()?.map(|name| image.text(name)).transpose()?;
            Ok(FieldRecord {
                name: name.filter(|name| !name.is_empty()),
                ty,
                is_indirect: flags & 1 != 0,
                is_mutable: flags & 2 != 0,
            })
        };
        self.records.records(self.count, RECORD_SIZE.into())?.map(read).collect()
    }
}
