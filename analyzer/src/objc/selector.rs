//! Selector references: the slots from which code loads a selector.

use super::text_behind;
use crate::Result;
use crate::image::{Address, Image};

/// The name of the selector whose reference is at an address.
pub fn read(image: &Image, reference: Address) -> Result<&str> {
    text_behind(image, &mut image.at(reference)?)
}

/// The selector that a load from this address yields, if the address is a selector reference.
pub fn referenced_at(image: &Image, address: Address) -> Option<&str> {
    image.section_at(address).filter(|section| section.name == "__objc_selrefs")?;
    read(image, address).ok()
}
