//! Chained fixups. Each pointer holds its own target, so one is decoded without walking its chain.

use std::ops::Range;
use std::sync::OnceLock;

use object::LittleEndian as LE;
use object::macho::{self, DyldChainedPtr64, DyldChainedPtrArm64e, DyldChainedPtrFormat};
use object::read::macho::DyldChainedFixups;

use super::tables::Import;
use crate::image::{Address, Image, OnFixup, Pointer, stored_pointer};
use crate::source::Bytes;
use crate::{Error, Result};

pub(super) struct Chained {
    table: Bytes,
    parsed: OnceLock<Result<Parsed>>,
}

struct Parsed {
    formats: Vec<(Range<Address>, DyldChainedPtrFormat)>,
    imports: Vec<(Import, i64)>,
}

enum Fixup {
    Rebase { target: Address, tag: u64 },
    Bind { ordinal: u32, addend: i32 },
}

/// Names overlap only in a file made to exhaust memory.
const MOST_NAME_BYTES_PER_TABLE_BYTE: u64 = 16;

impl Chained {
    pub(super) fn new(table: Bytes) -> Self {
        Self { table, parsed: OnceLock::new() }
    }

    pub(super) fn pointer(
        &self,
        image: &Image,
        segments: &[Range<Address>],
        slot: Address,
        stored: u64,
    ) -> Result<Pointer<'_>> {
        let parsed = self.parsed(segments)?;
        match parsed.fixup(slot, stored, image.base)? {
            None => Ok(stored_pointer(stored)),
            Some(Fixup::Rebase { target, .. }) => Ok(Pointer::Local(target)),
            Some(Fixup::Bind { ordinal, addend }) => {
                let missing = || Error::malformed(format!("the pointer at {slot} binds to no import"));
                let (import, import_addend) = parsed.imports.get(ordinal as usize).ok_or_else(missing)?;
                import.pointer(image, import_addend.wrapping_add(addend.into()))
            }
        }
    }

    /// The top byte that a rebase puts back on its target.
    pub(super) fn tag(&self, segments: &[Range<Address>], slot: Address, stored: u64) -> Option<u64> {
        match self.parsed(segments).ok()?.fixup(slot, stored, Address(0)).ok()?? {
            Fixup::Rebase { tag, .. } => Some(tag),
            Fixup::Bind { .. } => None,
        }
    }

    pub(super) fn imports(&self, segments: &[Range<Address>]) -> impl Iterator<Item = &Import> {
        self.parsed(segments).into_iter().flat_map(|parsed| &parsed.imports).map(|(import, _)| import)
    }

    /// Walks every chain.
    pub(super) fn fixups(
        &self,
        base: Address,
        segments: &[Range<Address>],
        contents: &[Option<Bytes>],
        add: OnFixup<'_>,
    ) -> Result<()> {
        let table = self.table.read()?;
        for starts in DyldChainedFixups::parse(LE, &table)?.segments(LE)? {
            let starts = starts?;
            let index = starts.index() as usize;
            let (Some(segment), Some(Some(contents))) = (segments.get(index), contents.get(index)) else {
                return Err(Error::malformed("a chain of fixups names no segment"));
            };
            for fixup in starts.fixups(LE, base.0, &contents.read()?) {
                add(segment.start + fixup?.0)?;
            }
        }
        Ok(())
    }

    fn parsed(&self, segments: &[Range<Address>]) -> Result<&Parsed> {
        self.parsed.get_or_init(|| self.parse(segments)).as_ref().map_err(Clone::clone)
    }

    fn parse(&self, segments: &[Range<Address>]) -> Result<Parsed> {
        let table = self.table.read()?;
        let fixups = DyldChainedFixups::parse(LE, &table)?;
        let mut parsed = Parsed { formats: Vec::new(), imports: Vec::new() };
        for starts in fixups.segments(LE)? {
            let starts = starts?;
            if let Some(segment) = segments.get(starts.index() as usize) {
                parsed.formats.push((segment.clone(), starts.header().pointer_format.get(LE)));
            }
        }
        let mut name_bytes = 0;
        for import in fixups.imports(LE)? {
            let import = import?;
            name_bytes += import.name.len() as u64;
            if name_bytes > self.table.len() * MOST_NAME_BYTES_PER_TABLE_BYTE {
                return Err(Error::malformed("the imports' names are far longer than their table"));
            }
            parsed.imports.push((Import::new(import.name, import.dylib), import.addend));
        }
        Ok(parsed)
    }
}

impl Parsed {
    fn fixup(&self, slot: Address, stored: u64, base: Address) -> Result<Option<Fixup>> {
        let format = self.formats.iter().find(|(segment, _)| segment.contains(&slot)).filter(|_| stored != 0);
        format.map(|(_, format)| decode(*format, stored, base)).transpose()
    }
}

fn decode(format: DyldChainedPtrFormat, stored: u64, base: Address) -> Result<Fixup> {
    let origin = match format {
        macho::DYLD_CHAINED_PTR_64 | macho::DYLD_CHAINED_PTR_ARM64E => Address(0),
        _ => base,
    };
    match format {
        macho::DYLD_CHAINED_PTR_64 | macho::DYLD_CHAINED_PTR_64_OFFSET => {
            let pointer = DyldChainedPtr64(stored);
            Ok(if pointer.is_bind() {
                Fixup::Bind { ordinal: pointer.bind().ordinal(), addend: pointer.bind().addend() }
            } else {
                Fixup::Rebase { target: origin + pointer.rebase().target(), tag: pointer.rebase().high8() }
            })
        }
        macho::DYLD_CHAINED_PTR_ARM64E
        | macho::DYLD_CHAINED_PTR_ARM64E_USERLAND
        | macho::DYLD_CHAINED_PTR_ARM64E_USERLAND24 => {
            let pointer = DyldChainedPtrArm64e(stored);
            let is_wide = format == macho::DYLD_CHAINED_PTR_ARM64E_USERLAND24;
            let ordinal = if is_wide { pointer.bind24().ordinal() } else { pointer.bind().ordinal() };
            Ok(match (pointer.is_bind(), pointer.is_auth()) {
                (true, true) => Fixup::Bind { ordinal, addend: 0 },
                (true, false) => Fixup::Bind { ordinal, addend: pointer.bind().addend() },
                (false, true) => {
                    Fixup::Rebase { target: base + pointer.auth_rebase().runtime_offset(), tag: 0 }
                }
                (false, false) => Fixup::Rebase {
                    target: origin + pointer.rebase().target(),
                    tag: pointer.rebase().high8(),
                },
            })
        }
        other => Err(Error::Unsupported(format!("chained pointer format {}", other.0))),
    }
}
