//! Where functions start and end: by Mach-O's list of starts, or else by symbols and unwind tables.

use std::ops::Range;

use gimli::{BaseAddresses, CieOrFde, EhFrame, LittleEndian, UnwindSection};
use macho_unwind_info::raw::{
    CompactUnwindInfoHeader, CompressedFunctionEntry, CompressedPage, RegularPage, consts,
};

use super::callee::is_stub_section;
use crate::image::{Address, AddressIndex, FileKind, Image};
use crate::{Error, Result};

/// The functions of an image, by address. No two overlap.
#[derive(Default)]
pub struct Bounds {
    starts: Vec<Address>,
    index: AddressIndex,
    sizes: Vec<u32>,
    are_complete: bool,
    /// What the linker marks as data within code, by address.
    pub(super) data: Vec<Range<Address>>,
}

impl Bounds {
    /// Finds the functions. `symbols` gives addresses with sizes (0 if unstated), and is read only if needed.
    pub fn find(
        image: &Image,
        symbols: impl Iterator<Item = (Address, u32)>,
        mut report: impl FnMut(&str, Error),
    ) -> Self {
        let starts = image.function_starts().map_err(|error| report("the function starts", error));
        let mut found: Vec<_> = starts.into_iter().flatten().map(|start| (start, 0)).collect();
        let code =
            |start| image.section_at(start).filter(|section| section.is_code && !is_stub_section(section));
        let lacks_starts =
            found.is_empty() && image.kind != FileKind::DebugInfo && image.section("__text").is_some();
        if found.is_empty() {
            if lacks_starts {
                let missing =
                    "there are none, so a function without a symbol may be merged with the one before";
                report("the function starts", Error::malformed(missing));
            }
            // ELF's labels and mapping symbols have no size.
            found.extend(
                symbols.filter(|(start, size)| (*size > 0 || image.is_macho()) && code(*start).is_some()),
            );
            if let Err(error) = unwind_entries(image, &mut found) {
                report("the unwind table", error);
            }
            if let Err(error) = compact_unwind_entries(image, &mut found) {
                report("the compact unwind table", error);
            }
        }
        found.sort_unstable_by_key(|(start, size)| (*start, std::cmp::Reverse(*size)));
        found.dedup_by_key(|(start, _)| *start);
        if !image.is_macho() {
            fill_gaps(image, &mut found);
        }

        let mut data =
            image.data_in_code().map_err(|error| report("the data in code", error)).unwrap_or_default();
        data.sort_unstable_by_key(|range| range.start);
        let mut bounds = Self { data, ..Self::default() };
        for (index, &(start, size)) in found.iter().enumerate() {
            let Some(section) = code(start) else { continue };
            let end = found.get(index + 1).map_or(section.end(), |(next, _)| section.end().min(*next));
            let room = u32::try_from(end.0 - start.0).unwrap_or(u32::MAX);
            bounds.starts.push(start);
            bounds.sizes.push(if size == 0 { room } else { size.min(room) });
        }
        bounds.index = AddressIndex::new(&bounds.starts, |start| *start);
        let has_code = image.sections().iter().any(|section| section.is_code && !is_stub_section(section));
        bounds.are_complete = !(lacks_starts || has_code && bounds.is_empty());
        bounds
    }

    /// Whether the file says where its functions are. If not, some hide behind others, frames and all.
    pub fn are_complete(&self) -> bool {
        self.are_complete
    }

    /// How many functions there are.
    pub fn len(&self) -> usize {
        self.starts.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.starts.is_empty()
    }

    /// The bytes of the function at that position.
    pub fn range(&self, index: usize) -> Range<Address> {
        self.starts[index]..self.starts[index] + u64::from(self.sizes[index])
    }

    /// The bytes from the first to the last function of a run of positions.
    pub fn span(&self, run: &Range<usize>) -> Range<Address> {
        self.range(run.start).start..self.range(run.end - 1).end
    }

    /// All positions, in runs of about that many bytes of code.
    pub fn runs(&self, bytes: u64) -> Vec<Range<usize>> {
        let after = |run: &Range<usize>| {
            let limit = *self.starts.get(run.end)? + bytes;
            Some(run.end..self.starts.partition_point(|start| *start < limit).max(run.end + 1))
        };
        std::iter::successors(Some(0..0), after).skip(1).collect()
    }

    /// The position of the function that starts at an address.
    pub fn starting_at(&self, address: Address) -> Option<usize> {
        Some(self.first_from(address)).filter(|index| self.starts.get(*index) == Some(&address))
    }

    /// The position of the function that holds an address.
    pub fn containing(&self, address: Address) -> Option<usize> {
        let index = self.first_from(Address(address.0.checked_add(1)?)).checked_sub(1)?;
        self.range(index).contains(&address).then_some(index)
    }

    fn first_from(&self, address: Address) -> usize {
        self.index.first_from(&self.starts, address, |start| *start)
    }
}

/// Adds the functions of an ELF's `.text` that lie between those of `found`, which is sorted.
fn fill_gaps(image: &Image, found: &mut Vec<(Address, u32)>) {
    let Some(text) = image.section(".text") else { return };
    let known = found.iter().copied().filter(|(start, _)| text.contains(*start)).chain([(text.end(), 0)]);
    let (mut covered, mut more) = (text.address, Vec::new());
    for (start, size) in known {
        if covered < start {
            more.extend(super::gaps::functions_in(image, covered..start));
        }
        covered = covered.max(start + size.into());
    }
    found.extend(
        more.iter().map(|range| (range.start, u32::try_from(range.end.0 - range.start.0).unwrap_or(0))),
    );
    found.sort_unstable();
}

fn unwind_entries(image: &Image, found: &mut Vec<(Address, u32)>) -> Result<()> {
    let Some(section) = image.section(".eh_frame").or(image.section("__eh_frame")) else { return Ok(()) };
    let table = EhFrame::new(section.data()?, LittleEndian);
    let bases = BaseAddresses::default().set_eh_frame(section.address.0);
    let mut entries = table.entries(&bases);
    let mut failure = None;
    while let Some(entry) = entries.next()? {
        if let CieOrFde::Fde(entry) = entry {
            match entry.parse(EhFrame::cie_from_offset) {
                Ok(entry) => {
                    found.push((Address(entry.initial_address()), entry.len().try_into().unwrap_or(0)))
                }
                Err(error) => failure = Some(error),
            }
        }
    }
    failure.map_or(Ok(()), |error| Err(error.into()))
}

/// One entry covers a run of functions that unwind alike, so this finds only the first of each run.
fn compact_unwind_entries(image: &Image, found: &mut Vec<(Address, u32)>) -> Result<()> {
    let bytes = image.section("__unwind_info").map_or(Ok(&[][..]), |section| section.data())?;
    if bytes.is_empty() {
        return Ok(());
    }
    // The crate's own iterator looks up each opcode too, and panics on a damaged one.
    let pages = CompactUnwindInfoHeader::parse(bytes)?.pages(bytes)?;
    let most = found.len() + bytes.len();
    // The last page only marks the end.
    for page in &pages[..pages.len().saturating_sub(1)] {
        let (at, first) = (page.page_offset(), image.base + page.first_address().into());
        match page.page_kind(bytes)? {
            consts::PAGE_KIND_REGULAR => {
                let entries = RegularPage::parse(bytes, at.into())?.functions(bytes, at)?;
                found.extend(entries.iter().map(|entry| (image.base + entry.address().into(), 0)));
            }
            consts::PAGE_KIND_COMPRESSED => {
                let entries = CompressedPage::parse(bytes, at.into())?.functions(bytes, at)?;
                let entries = entries.iter().map(|entry| CompressedFunctionEntry::new((*entry).into()));
                found.extend(entries.map(|entry| (first + entry.relative_address().into(), 0)));
            }
            _ => return Err(Error::malformed("a page is of no known kind")),
        }
        if found.len() > most {
            return Err(Error::malformed("its pages overlap"));
        }
    }
    Ok(())
}

impl From<macho_unwind_info::ReadError> for Error {
    fn from(error: macho_unwind_info::ReadError) -> Self {
        Self::Malformed(error.to_string())
    }
}

impl From<gimli::Error> for Error {
    fn from(error: gimli::Error) -> Self {
        Self::Malformed(error.to_string())
    }
}
