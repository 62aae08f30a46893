//! Categories, which is also what a Swift extension with `@objc` members becomes.
//!
//! Defined by `category_t` in `objc-runtime-new.h`.

use super::method::MethodLists;
use super::text_behind;
use crate::Result;
use crate::image::{Address, Image, Pointer};

/// Methods and protocols that are added to a class as the image loads.
#[derive(Clone, Copy, Debug)]
pub struct Category<'a> {
    /// Where it is.
    pub address: Address,
    /// Its name.
    pub name: &'a str,
    /// The class that it extends; null if that is a weak import which the linker left out.
    pub class: Pointer<'a>,
    /// The methods that it adds.
    pub methods: MethodLists,
    /// The list of protocols that it adds.
    pub protocols: Option<Address>,
}

impl<'a> Category<'a> {
    /// Reads the category at an address.
    pub fn read(image: &'a Image, address: Address) -> Result<Self> {
        let mut reader = image.at(address)?;
        let (name, class) = (text_behind(image, &mut reader)?, reader.pointer()?);
        let methods = MethodLists::read(&mut reader)?;
        Ok(Self { address, name, class, methods, protocols: reader.pointer()?.local() })
    }
}
