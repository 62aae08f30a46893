//! Objective-C protocols, which have no witness tables: their requirements are selectors.
//!
//! Defined by `protocol_t` in `objc-runtime-new.h`.

use super::method::MethodLists;
use super::text_behind;
use crate::Result;
use crate::image::{Address, Image};

/// A protocol. Each image that uses one has a copy.
#[derive(Clone, Copy, Debug)]
pub struct Protocol<'a> {
    /// Where it is.
    pub address: Address,
    /// What the runtime calls it.
    pub name: &'a str,
    /// The list of protocols that it inherits.
    pub protocols: Option<Address>,
    /// The methods that it requires.
    pub required: MethodLists,
    /// Those marked `@optional`.
    pub optional: MethodLists,
}

impl<'a> Protocol<'a> {
    /// Reads the protocol at an address.
    pub fn read(image: &'a Image, address: Address) -> Result<Self> {
        let mut reader = image.at(address)?;
        let name = text_behind(image, reader.skip(8)?)?;
        let protocols = reader.pointer()?.local();
        let (required, optional) = (MethodLists::read(&mut reader)?, MethodLists::read(&mut reader)?);
        Ok(Self { address, name, protocols, required, optional })
    }

    /// Reads the protocols of a list, if there is one.
    pub fn list(image: &'a Image, list: Option<Address>) -> Result<Vec<Self>> {
        let Some(list) = list else { return Ok(Vec::new()) };
        let mut reader = image.at(list)?;
        let count = u32::try_from(reader.u64()?).unwrap_or(u32::MAX);
        let mut protocols = Vec::new();
        for mut slot in reader.records(count, 8)? {
            if let Some(address) = slot.pointer()?.local() {
                protocols.push(Self::read(image, address)?);
            }
        }
        Ok(protocols)
    }
}
