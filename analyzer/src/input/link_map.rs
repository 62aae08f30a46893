//! Link maps: Apple's format, which ld64, Xcode 15's linker and ld64.lld write, and ld.lld's for ELF.

use std::io::{BufRead, BufReader, Read};
use std::ops::Range;
use std::sync::Arc;

use memchr::memmem;

use crate::image::{Address, Image, Symbols, SymbolsBuilder};
use crate::source::{Bytes, Extent, FileOffset};
use crate::swift::sections::SwiftSection;
use crate::{Error, Job, Result};

const ELF_HEADING: &[u8] = b"Size Align Out     In      Symbol";

/// Mangled names run to tens of kilobytes; a longer line is read in pieces, which match nothing.
const LONGEST_LINE: u64 = 1 << 20;

/// What these sections hold is listed under the name of the thing that it refers to.
const BORROWED_NAMES: &[&str] = &[
    "__stubs",
    "__auth_stubs",
    "__got",
    "__auth_got",
    "__la_symbol_ptr",
    "__stub_helper",
    "__eh_frame",
    "__unwind_info",
];

pub(super) struct LinkMap {
    sections: Vec<(String, Range<Address>)>,
    pub symbols: Symbols,
    pub code_sections: Vec<InputSection>,
}

/// A section of an object file, as it lies in an ELF.
pub struct InputSection {
    /// Where it is.
    pub bytes: Range<Address>,
    /// What its start must be a multiple of.
    pub alignment: u64,
}

pub(super) fn is_link_map(head: &[u8]) -> bool {
    [ELF_HEADING, b"# Object files:", b"# Arch: "].iter().any(|heading| memmem::find(head, heading).is_some())
}

impl LinkMap {
    /// A map has no UUID. It must have the image's sections and, since an order file changes none of
    /// those, must name a descriptor wherever the image's records point.
    pub(super) fn describes(&self, image: &Image) -> bool {
        let mut listed =
            self.sections.iter().filter(|(name, range)| !range.is_empty() && image.section(name).is_some());
        let is_there = |(name, range): &(String, Range<Address>)| {
            image
                .section_at(range.start)
                .is_some_and(|found| found.name == *name && (found.address..found.end()) == *range)
        };
        let names_descriptor = |address| self.symbols.at(address).any(|symbol| symbol.name.contains("Mc"));
        let records = SwiftSection::Conformances.records(image).into_iter().flatten();
        let (named, all) = records
            .filter_map(|mut record| record.relative().ok()?)
            .fold((0_u64, 0_u64), |(named, all), address| {
                (named + u64::from(names_descriptor(address)), all + 1)
            });
        // Objects that were stripped before the link leave some descriptors unnamed.
        listed.clone().next().is_some() && listed.all(is_there) && named * 2 >= all
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Part {
    #[default]
    Other,
    Sections,
    Symbols,
    Elf,
}

#[derive(Default)]
struct Parser {
    part: Part,
    sections: Vec<(String, Range<Address>)>,
    borrowed: Vec<Range<Address>>,
    code_sections: Vec<InputSection>,
    symbols: SymbolsBuilder,
    strings: Vec<u8>,
}

pub(super) async fn read(file: &Bytes, job: &Job) -> Result<LinkMap> {
    let mut input = BufReader::with_capacity(4 << 20, file.stream(FileOffset(0)));
    let mut parser = Parser::default();
    let (mut line, mut done) = (Vec::new(), 0);
    for number in 0_u64.. {
        line.clear();
        done += input.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line)? as u64;
        if line.is_empty() {
            break;
        }
        parser.line(&String::from_utf8_lossy(line.trim_ascii_end()))?;
        if number.is_multiple_of(4096) {
            job.checkpoint("Reading the link map", done, file.len()).await;
        }
    }
    parser.strings.shrink_to_fit();
    let symbols = parser.symbols.finish(Arc::new(Extent::new(parser.strings.into())));
    tiny_sort::stable::sort_by_key(&mut parser.code_sections, |section| section.bytes.start);
    Ok(LinkMap { sections: parser.sections, symbols, code_sections: parser.code_sections })
}

impl Parser {
    fn line(&mut self, line: &str) -> Result<()> {
        match (self.part, line.trim_start()) {
            (_, "# Sections:") => self.part = Part::Sections,
            (_, "# Symbols:") => self.part = Part::Symbols,
            (_, "# Dead Stripped Symbols:") => self.part = Part::Other,
            (Part::Other, heading) if heading.as_bytes().ends_with(ELF_HEADING) => self.part = Part::Elf,
            (Part::Sections, _) => self.sections.extend(apple_section(line).inspect(|(name, range)| {
                self.borrowed.extend(BORROWED_NAMES.contains(&name.as_str()).then(|| range.clone()));
            })),
            (Part::Symbols, _) => {
                let is_own = |(range, _): &(Range<Address>, _)| {
                    !self.borrowed.iter().any(|part| part.contains(&range.start))
                };
                if let Some((range, name)) = apple_symbol(line).filter(is_own) {
                    self.add(range, name)?;
                }
            }
            (Part::Elf, _) => match elf_row(line) {
                Some((range, _, 0, name))
                    if range.start.0 != 0 && !name.starts_with(".tb") && name != ".tdata" =>
                {
                    self.sections.push((name.into(), range));
                }
                Some((bytes, alignment, 8, name)) if name.contains(":(.text") && !bytes.is_empty() => {
                    self.code_sections.push(InputSection { bytes, alignment });
                }
                Some((range, _, 16, name)) if !name.contains(" = ") => self.add(range, name)?,
                _ => {}
            },
            (Part::Other, _) => {}
        }
        if self.sections.len() > 4096 {
            return Err(Error::malformed("the link map lists over 4,096 sections"));
        }
        Ok(())
    }

    fn add(&mut self, range: Range<Address>, name: &str) -> Result<()> {
        let too_large = || Error::Read("the link map's names do not fit in memory".into());
        let offset = i32::try_from(self.strings.len()).map_err(|_| too_large())?;
        self.strings.try_reserve(name.len() + 1).map_err(|_| too_large())?;
        self.strings.extend_from_slice(name.as_bytes());
        self.strings.push(0);
        self.symbols.push(
            range.start,
            offset.cast_unsigned(),
            range.end.since(range.start).unwrap_or(0),
            false,
        );
        Ok(())
    }
}

/// A hexadecimal number at the start of `text`, and what follows it.
fn number(text: &str) -> Option<(u64, &str)> {
    let text = text.trim_start();
    let (digits, rest) = text.split_at(text.find(char::is_whitespace)?);
    Some((u64::from_str_radix(digits.strip_prefix("0x").unwrap_or(digits), 16).ok()?, rest))
}

fn address_and_size(line: &str) -> Option<(Range<Address>, &str)> {
    let (address, rest) = number(line)?;
    let (size, rest) = number(rest)?;
    Some((Address(address)..Address(address) + size, rest))
}

/// `0x100002EE0  0x000002FE  __TEXT  __const`
fn apple_section(line: &str) -> Option<(String, Range<Address>)> {
    let (range, rest) = address_and_size(line)?;
    Some((rest.split_whitespace().nth(1)?.into(), range))
}

/// `0x100002EE0  0x00000010  [  1] _$s7Formats6CircleVAA5ShapeAAMc`; not literals or the linker's own labels.
fn apple_symbol(line: &str) -> Option<(Range<Address>, &str)> {
    let (range, rest) = address_and_size(line)?;
    let name = rest.split_once(']')?.1.trim_start();
    name.starts_with(['_', '-', '+']).then_some((range, name))
}

/// Address, load address, size and alignment, then a name whose indent tells a section (0) from an
/// object's part of it (8) and a symbol (16).
fn elf_row(line: &str) -> Option<(Range<Address>, u64, usize, &str)> {
    let (address, rest) = number(line)?;
    let (size, rest) = number(number(rest)?.1)?;
    let (alignment, rest) = rest.trim_start().split_once(' ')?;
    let name = rest.trim_start();
    Some((Address(address)..Address(address) + size, alignment.parse().ok()?, rest.len() - name.len(), name))
}
