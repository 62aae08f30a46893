//! An image's DWARF, as gimli reads it.

use std::ops::Range;

use gimli::{EndianSlice, LittleEndian};

use crate::image::{Address, Image};
use crate::{Error, Result};

pub(super) type Bytes<'a> = EndianSlice<'a, LittleEndian>;
pub(super) type Entry<'a> = gimli::DebuggingInformationEntry<Bytes<'a>>;

/// How many references are followed from one entry, so that a cycle ends.
pub(super) const MOST_REFERENCES: usize = 8;

/// Reads the sections that lines and variables need, and parses nothing.
pub(super) fn load(debug: &Image) -> Result<gimli::Dwarf<Bytes<'_>>> {
    use gimli::SectionId::*;
    gimli::Dwarf::load(|id| {
        let mut name = if debug.is_macho() { id.name().replacen('.', "__", 1) } else { id.name().into() };
        name.truncate(if debug.is_macho() { 16 } else { name.len() });
        let is_used = !matches!(id, DebugAranges | DebugNames | DebugMacinfo | DebugMacro | DebugTypes);
        let bytes = debug.section(&name).filter(|_| is_used).map_or(Ok(&[][..]), |section| section.data())?;
        Ok::<_, Error>(EndianSlice::new(bytes, LittleEndian))
    })
}

/// Without the code that an ELF's linker dropped, which it moves to address 0.
pub(super) fn ranges(mut list: gimli::RangeIter<Bytes<'_>>) -> Result<Vec<Range<Address>>> {
    let mut ranges = Vec::new();
    while let Some(range) = list.next()? {
        ranges.extend((range.begin != 0).then_some(Address(range.begin)..Address(range.end)));
    }
    Ok(ranges)
}
