//! Classes and their metaclasses.
//!
//! Defined by `objc_class` and `class_ro_t` in `objc-runtime-new.h`.

use super::method::MethodLists;
use super::text_behind;
use crate::image::{Address, Image, Pointer, Reader};
use crate::{Error, Result};

/// Bit 1, or bit 0 in code that also runs on systems from before the stable ABI.
const IS_SWIFT: u64 = 0b11;
const TAG_BITS: u64 = 7;
/// Where a Swift class's metadata, which starts as an Objective-C class, points at its descriptor.
const SWIFT_DESCRIPTOR: u64 = 64;

/// A class, with the class methods of its metaclass.
#[derive(Clone, Copy, Debug)]
pub struct Class<'a> {
    /// Where the class object is.
    pub address: Address,
    /// What the runtime calls it.
    pub name: &'a str,
    /// Its metaclass.
    pub metaclass: Option<Address>,
    /// Its superclass; null for a root class, and where Swift fills it in at run time.
    pub superclass: Pointer<'a>,
    /// Its Swift type descriptor, if it is written in Swift.
    pub descriptor: Option<Address>,
    /// Where its own ivars start, as the compiler saw the superclass.
    pub instance_start: u32,
    /// Where they end.
    pub instance_size: u32,
    /// Its methods, without those of categories.
    pub methods: MethodLists,
    /// The list of protocols that it adopts.
    pub protocols: Option<Address>,
    /// The list of its ivars.
    pub ivars: Option<Address>,
}

impl<'a> Class<'a> {
    /// The superclass of the class object at an address, without reading the rest.
    pub fn superclass_of(image: &'a Image, address: Address) -> Result<Pointer<'a>> {
        image.pointer(address + 8)
    }

    /// Whether an address holds only a stub for a Swift class that the runtime builds (`isStubClass`).
    pub fn is_stub(image: &Image, address: Address) -> Result<bool> {
        Ok(image.pointer(address)?.local().is_some_and(|isa| isa.0 < 16))
    }

    /// Reads the class object at an address.
    pub fn read(image: &'a Image, address: Address) -> Result<Self> {
        let mut object = image.at(address)?;
        let (metaclass, superclass) = (object.pointer()?.local(), object.pointer()?);
        let (mut data, is_swift) = read_only_data(image, address)?;
        let (instance_start, instance_size) = (data.skip(4)?.u32()?, data.u32()?);
        let name = text_behind(image, data.skip(12)?)?;
        let instance = data.pointer()?.local();
        let (protocols, ivars) = (data.pointer()?.local(), data.pointer()?.local());
        let class = match metaclass {
            Some(metaclass) => read_only_data(image, metaclass)?.0.skip(32)?.pointer()?.local(),
            None => None,
        };
        let descriptor = if is_swift { image.pointer(address + SWIFT_DESCRIPTOR)?.local() } else { None };
        Ok(Self {
            address,
            name,
            metaclass,
            superclass,
            descriptor,
            instance_start,
            instance_size,
            methods: MethodLists { instance, class },
            protocols,
            ivars,
        })
    }
}

/// A reader at a class's `class_ro_t`, and whether the class is Swift's.
fn read_only_data(image: &Image, class: Address) -> Result<(Reader<'_>, bool)> {
    let tagged = image.pointer(class + 32)?.local();
    let tagged = tagged.ok_or_else(|| Error::malformed(format!("the class at {class} has no data")))?.0;
    Ok((image.at(Address(tagged & !TAG_BITS))?, tagged & IS_SWIFT != 0))
}
