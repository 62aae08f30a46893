//! Method lists, with absolute or relative entries.
//!
//! Defined by `method_list_t` in `objc-runtime-new.h`.

use super::{selector, text_behind};
use crate::image::{Address, Image, Pointer, Reader};
use crate::{Error, Result};

const RELATIVE: u32 = 1 << 31;
const ENTRY_SIZE: u32 = 0xfffc;

/// One entry of a method list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Method<'a> {
    /// Its selector.
    pub selector: &'a str,
    /// Its encoded parameter and result types.
    pub types: &'a str,
    /// Its code; null in a protocol.
    pub implementation: Pointer<'a>,
}

/// The methods of one side of a class, a category or a protocol.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MethodList<'a> {
    /// Where it is; none if there are no methods.
    pub address: Option<Address>,
    /// Whether its entries are three 4-byte offsets, which need no fixups, instead of three pointers.
    pub is_relative: bool,
    /// Its entries, in the file's order.
    pub methods: Vec<Method<'a>>,
}

impl<'a> MethodList<'a> {
    /// Reads the list at an address, if there is one.
    pub fn read(image: &'a Image, address: Option<Address>) -> Result<Self> {
        let Some(list) = address else { return Ok(Self::default()) };
        let mut reader = image.at(list)?;
        let (flags, count) = (reader.u32()?, reader.u32()?);
        let (is_relative, size) = (flags & RELATIVE != 0, flags & ENTRY_SIZE);
        if size < if is_relative { 12 } else { 24 } {
            return Err(Error::malformed(format!("the method list at {list} has entries of {size} bytes")));
        }
        let read = if is_relative { Method::read_relative } else { Method::read_absolute };
        let methods = reader.records(count, size)?.map(|entry| read(image, entry)).collect::<Result<_>>()?;
        Ok(Self { address, is_relative, methods })
    }
}

impl<'a> Method<'a> {
    fn read_absolute(image: &'a Image, mut entry: Reader<'a>) -> Result<Self> {
        let selector = text_behind(image, &mut entry)?;
        let types = entry.pointer()?.local().map_or(Ok(""), |types| image.text(types))?;
        Ok(Self { selector, types, implementation: entry.pointer()? })
    }

    fn read_relative(image: &'a Image, mut entry: Reader<'a>) -> Result<Self> {
        let selector = selector::read(image, entry.required_relative()?)?;
        let types = entry.relative()?.map_or(Ok(""), |types| image.text(types))?;
        Ok(Self { selector, types, implementation: entry.relative()?.map_or(Pointer::Null, Pointer::Local) })
    }
}

/// Whether a message goes to an instance or to its class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// `-`: the class has the method.
    Instance,
    /// `+`: the metaclass has it.
    Class,
}

impl Side {
    /// Instance methods, then class methods.
    pub const BOTH: [Self; 2] = [Self::Instance, Self::Class];

    /// The sign that source puts before such a method.
    pub fn sign(self) -> char {
        if self == Self::Instance { '-' } else { '+' }
    }
}

/// Where a record's two method lists are.
#[derive(Clone, Copy, Debug, Default)]
pub struct MethodLists {
    pub(super) instance: Option<Address>,
    pub(super) class: Option<Address>,
}

impl MethodLists {
    /// Reads a pointer to the instance methods, and one to the class methods.
    pub(super) fn read(reader: &mut Reader<'_>) -> Result<Self> {
        Ok(Self { instance: reader.pointer()?.local(), class: reader.pointer()?.local() })
    }

    /// Reads one of the two lists.
    pub fn of(self, image: &Image, side: Side) -> Result<MethodList<'_>> {
        MethodList::read(image, if side == Side::Instance { self.instance } else { self.class })
    }
}
