//! A named range of an image.

use super::Address;
use crate::source::{Extent, FileOffset};
use crate::{Error, Result};

/// A Mach-O or ELF section.
pub struct Section {
    /// Its name, such as `__const` or `.rodata`.
    pub name: String,
    /// Its Mach-O segment; empty in ELF.
    pub segment: String,
    /// Where it starts.
    pub address: Address,
    /// Its size in memory.
    pub size: u64,
    /// Whether it holds instructions.
    pub is_code: bool,
    /// Whether App Store encryption covers any of it.
    pub is_encrypted: bool,
    pub(super) is_loaded: bool,
    pub(super) offset: FileOffset,
    /// None for zero-filled sections, and for those that a dSYM only describes.
    pub(super) contents: Option<Extent>,
}

impl Section {
    /// The address just past it.
    pub fn end(&self) -> Address {
        Address(self.address.0.saturating_add(self.size))
    }

    /// Whether it holds that address.
    pub fn contains(&self, address: Address) -> bool {
        address.since(self.address).is_some_and(|offset| offset < self.size)
    }

    /// Its bytes, which are none if the file does not hold them.
    pub fn data(&self) -> Result<&[u8]> {
        if self.is_encrypted {
            return Err(Error::Encrypted(self.full_name()));
        }
        self.contents.as_ref().map_or(Ok(&[]), Extent::get)
    }

    /// Hints that its bytes will not be read again soon.
    pub fn release(&self) {
        self.contents.iter().for_each(|contents| contents.bytes().release());
    }

    /// Its name as a linker writes it, such as `__TEXT,__const`.
    pub fn full_name(&self) -> String {
        if self.segment.is_empty() { self.name.clone() } else { format!("{},{}", self.segment, self.name) }
    }
}
