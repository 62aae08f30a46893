//! The lines of source that DWARF gives functions and instructions. A unit is read when it is first asked about.

use std::cell::OnceCell;
use std::collections::hash_map::Entry::{Occupied, Vacant};
use std::ops::Range;

use gimli::{AttributeValue, DebugInfoOffset, UnitRef};
use rustc_hash::FxHashMap;
use swiftscope_model::SourceLine;

use super::dwarf::{self, Bytes, Entry, MOST_REFERENCES};
use crate::Result;
use crate::image::{Address, Image};

/// Parts of the paths of what the compiler made up, and of what SDKs and toolchains bring.
const NOT_OWN: [&str; 8] = [
    "<",
    "@__swiftmacro_",
    ".swiftinterface",
    ".sdk/",
    ".xctoolchain/",
    "/usr/include/",
    "/usr/lib/",
    "/stdlib/public/",
];

/// Where an image's units are, and what has been read of each.
#[derive(Default)]
pub struct Lines {
    /// In the order of their offsets.
    units: Vec<Unit>,
    code: Ranges<usize>,
}

struct Unit {
    offset: DebugInfoOffset,
    /// By the address at which each function starts.
    declarations: OnceCell<Result<FxHashMap<Address, SourceLine>>>,
    instructions: OnceCell<Result<Instructions>>,
}

/// A position among a unit's files, and a line.
type Position = (u32, u32);

struct Instructions {
    /// None for a file that is not the user's own.
    files: Vec<Option<String>>,
    /// Where the line table changes its position, by address. Line 0 follows the end of a sequence.
    rows: Vec<(Address, Position)>,
    /// Where prologues end, in order.
    bodies: Vec<Address>,
    /// Inlined code, with how deeply it is nested and where it was called.
    inlined: Ranges<(isize, Position)>,
}

impl Lines {
    /// Finds each unit's code. A damaged unit costs its own lines, and goes to `report`.
    pub fn index(debug: &Image, report: impl Fn(crate::Error)) -> Result<Self> {
        let mut dwarf = dwarf::load(debug)?;
        dwarf.populate_abbreviations_cache(gimli::AbbreviationsCacheStrategy::Duplicates);
        let (mut headers, mut units, mut code) = (dwarf.units(), Vec::new(), Vec::new());
        while let Some(header) = headers.next()? {
            let Some(offset) = header.debug_info_offset() else { continue };
            match (|| dwarf::ranges(dwarf.unit_ranges(&dwarf.unit(header)?)?))() {
                Ok(ranges) => code.extend(ranges.into_iter().map(|range| (range, units.len()))),
                Err(error) => report(error),
            }
            units.push(Unit { offset, declarations: OnceCell::new(), instructions: OnceCell::new() });
        }
        Ok(Self { units, code: Ranges::new(code) })
    }

    /// Where the function that starts at an address is declared, if that is in the user's own source.
    pub fn of_function(&self, debug: &Image, start: Address) -> Result<Option<SourceLine>> {
        for unit in self.units_at(start) {
            let declarations = unit.declarations.get_or_init(|| self.declarations(debug, unit.offset));
            let declarations = declarations.as_ref().map_err(Clone::clone)?;
            if let Some(line) = declarations.get(&start) {
                return Ok(Some(line.clone()));
            }
            // `-gline-tables-only` declares nothing, but a function's first instruction has its line.
            if declarations.is_empty() {
                return Ok(self.of_instruction(debug, start)?.pop());
            }
        }
        Ok(None)
    }

    /// The line of an instruction, and then each that it is inlined at. Only the user's own are given.
    pub fn of_instruction(&self, debug: &Image, address: Address) -> Result<Vec<SourceLine>> {
        let Some(unit) = self.units_at(address).next() else { return Ok(Vec::new()) };
        let read = unit.instructions.get_or_init(|| Instructions::read(debug, unit.offset));
        let Instructions { files, rows, inlined, .. } = read.as_ref().map_err(Clone::clone)?;
        let row = rows[..rows.partition_point(|(start, _)| *start <= address)].last();
        let mut callers: Vec<_> = inlined.at(address).collect();
        tiny_sort::stable::sort_by_key(&mut callers, |(depth, _)| -depth);
        let positions = row.map(|(_, position)| position).into_iter().chain(callers.iter().map(|it| &it.1));
        let own =
            |&(file, line): &Position| Some(SourceLine { file: files.get(file as usize)?.clone()?, line });
        Ok(positions.filter(|(_, line)| *line > 0).filter_map(own).collect())
    }

    /// Where the prologue of the function with that code ends.
    pub fn body_of(&self, debug: &Image, code: &Range<Address>) -> Result<Option<Address>> {
        let Some(unit) = self.units_at(code.start).next() else { return Ok(None) };
        let read = unit.instructions.get_or_init(|| Instructions::read(debug, unit.offset));
        let bodies = &read.as_ref().map_err(Clone::clone)?.bodies;
        Ok(bodies.get(bodies.partition_point(|body| *body < code.start)).copied().filter(|it| *it < code.end))
    }

    fn units_at(&self, address: Address) -> impl Iterator<Item = &Unit> {
        self.code.at(address).map(|position| &self.units[*position])
    }

    fn declarations(&self, debug: &Image, home: DebugInfoOffset) -> Result<FxHashMap<Address, SourceLine>> {
        let dwarf = dwarf::load(debug)?;
        let (unit, mut parsed) = (parse(&dwarf, home)?, FxHashMap::default());
        let (mut cursor, mut declarations) = (unit.entries(), FxHashMap::default());
        while let Some(entry) = cursor.next_dfs()? {
            if entry.tag() == gimli::DW_TAG_subprogram
                && let Some(code) = dwarf::ranges(dwarf.die_ranges(&unit, entry)?)?.first()
                && let Some(line) = self.declaration(&dwarf, (home, entry.offset()), &mut parsed)?
            {
                declarations.entry(code.start).or_insert(line);
            }
        }
        Ok(declarations)
    }

    /// An entry leaves out what the entry that it refers to says, and `dsymutil` may move that to another unit.
    fn declaration<'d>(
        &self,
        dwarf: &gimli::Dwarf<Bytes<'d>>,
        (mut home, mut offset): (DebugInfoOffset, gimli::UnitOffset),
        parsed: &mut FxHashMap<DebugInfoOffset, gimli::Unit<Bytes<'d>>>,
    ) -> Result<Option<SourceLine>> {
        let (mut file, mut line) = (None, None);
        for _ in 0..MOST_REFERENCES {
            let unit = match parsed.entry(home) {
                Occupied(known) => known.into_mut(),
                Vacant(new) => new.insert(parse(dwarf, home)?),
            };
            let entry = unit.entry(offset)?;
            line = line.or(number(&entry, gimli::DW_AT_decl_line));
            file = file
                .or_else(|| Some(own_file(unit.unit_ref(dwarf), number(&entry, gimli::DW_AT_decl_file)?)));
            let origin = entry.attr_value(gimli::DW_AT_abstract_origin);
            match origin
                .or(entry.attr_value(gimli::DW_AT_specification))
                .filter(|_| file.is_none() || line.is_none())
            {
                Some(AttributeValue::UnitRef(next)) => offset = next,
                Some(AttributeValue::DebugInfoRef(next)) => {
                    let before = &self.units[..self.units.partition_point(|unit| unit.offset <= next)];
                    home = before.last().map_or(home, |unit| unit.offset);
                    offset = gimli::UnitOffset(next.0.wrapping_sub(home.0));
                }
                _ => break,
            }
        }
        Ok(file.flatten().zip(line.filter(|line| *line > 0)).map(|(file, line)| SourceLine { file, line }))
    }
}

impl Instructions {
    fn read(debug: &Image, offset: DebugInfoOffset) -> Result<Self> {
        let dwarf = dwarf::load(debug)?;
        let unit = parse(&dwarf, offset)?;
        let (mut rows, mut file_count) = (Vec::<(Address, Position)>::new(), 0);
        let mut bodies = Vec::new();
        if let Some(program) = unit.line_program.clone() {
            file_count = program.header().file_names().len() as u32;
            let (mut program, mut sequence) = (program.rows(), 0);
            while let Some((_, row)) = program.next_row()? {
                let line = row.line().filter(|_| !row.end_sequence()).map_or(0, |line| line.get() as u32);
                let position = (row.file_index() as u32, line);
                if rows[sequence..].last().is_none_or(|(_, last)| *last != position) {
                    rows.push((Address(row.address()), position));
                }
                bodies.extend(row.prologue_end().then_some(Address(row.address())));
                if row.end_sequence() {
                    // Code that the linker dropped starts at address 0.
                    rows.truncate(if rows[sequence].0 == Address(0) { sequence } else { rows.len() });
                    sequence = rows.len();
                }
            }
        }
        tiny_sort::stable::sort(&mut bodies);
        // One sequence may end where the next starts.
        rows.sort_by_key(|(address, (_, line))| (*address, *line > 0));

        let (mut cursor, mut inlined) = (unit.entries(), Vec::new());
        while let Some(entry) = cursor.next_dfs()? {
            if entry.tag() == gimli::DW_TAG_inlined_subroutine {
                let [file, line] =
                    [gimli::DW_AT_call_file, gimli::DW_AT_call_line].map(|name| number(entry, name));
                let call = (entry.depth(), (file.unwrap_or(0), line.unwrap_or(0)));
                inlined.extend(
                    dwarf::ranges(dwarf.die_ranges(&unit, entry)?)?.into_iter().map(|code| (code, call)),
                );
            }
        }
        let files = (0..=file_count).map(|file| own_file(unit.unit_ref(&dwarf), file)).collect();
        Ok(Self { files, rows, bodies, inlined: Ranges::new(inlined) })
    }
}

fn parse<'d>(dwarf: &gimli::Dwarf<Bytes<'d>>, offset: DebugInfoOffset) -> Result<gimli::Unit<Bytes<'d>>> {
    Ok(dwarf.unit(dwarf.debug_info.header_from_offset(offset)?)?)
}

pub(super) fn number(entry: &Entry<'_>, name: gimli::DwAt) -> Option<u32> {
    match entry.attr_value(name)? {
        AttributeValue::FileIndex(index) => index.try_into().ok(),
        value => value.udata_value()?.try_into().ok(),
    }
}

/// The path of one of a unit's files, if that is the user's own.
pub(super) fn own_file(unit: UnitRef<'_, Bytes<'_>>, index: u32) -> Option<String> {
    let header = unit.line_program.as_ref()?.header();
    let file = header.file(index.into())?;
    // Directory 0 is that of the compilation, which the others may be relative to.
    let directory = file.directory(header).filter(|_| file.directory_index() != 0);
    let directory = directory.and_then(|directory| unit.attr_string(directory).ok());
    let mut path = String::new();
    for part in
        [unit.comp_dir, directory, Some(unit.attr_string(file.path_name()).ok()?)].into_iter().flatten()
    {
        let part = part.to_string_lossy();
        let is_whole = path.is_empty() || part.starts_with('/');
        path = if is_whole { part.into() } else { format!("{}/{part}", path.trim_end_matches('/')) };
    }
    (!NOT_OWN.iter().any(|part| path.contains(part))).then_some(path)
}

/// Ranges that may nest or overlap, by their starts. Each has the furthest end of those up to it.
#[derive(Default)]
struct Ranges<T>(Vec<(Range<Address>, Address, T)>);

impl<T> Ranges<T> {
    fn new(mut ranges: Vec<(Range<Address>, T)>) -> Self {
        tiny_sort::stable::sort_by_key(&mut ranges, |(range, _)| range.start);
        let mut reach = Address(0);
        let with_reach = ranges.into_iter().map(|(range, value)| {
            reach = reach.max(range.end);
            (range, reach, value)
        });
        Self(with_reach.collect())
    }

    fn at(&self, address: Address) -> impl Iterator<Item = &T> {
        let started = &self.0[..self.0.partition_point(|(range, ..)| range.start <= address)];
        let near = started.iter().rev().take_while(move |(_, reach, _)| *reach > address);
        near.filter(move |(range, ..)| range.contains(&address)).map(|(.., value)| value)
    }
}
