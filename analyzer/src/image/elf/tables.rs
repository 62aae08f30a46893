//! ELF's symbol tables and dynamic relocations, each read on demand.

use std::sync::{Arc, OnceLock};

use object::LittleEndian as LE;
use object::elf::{self, FileHeader64, Rel64, Rela64, Sym64};
use object::read::elf::{Rela, RelrIterator, Sym};
use swiftscope_model::Arch;

use crate::image::{Address, OnFixup, Pointer, Symbols, SymbolsBuilder, c_string, entries, stored_pointer};
use crate::source::{Bytes, Extent};
use crate::{Error, Result};

pub(in crate::image) struct SymbolTable {
    pub(super) symbols: Extent,
    pub(super) strings: Arc<Extent>,
}

/// How a table lists relocations. Without the `a`, the addend is in the slot.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RelocationFormat {
    Rela,
    Rel,
    PackedRela,
    PackedRel,
}

/// Stands in for an addend that is in the slot, which spares a flag on each of a million entries.
const ADDEND_IN_SLOT: i64 = i64::MIN;

pub(in crate::image) struct Tables {
    arch: Arch,
    file_size: u64,
    pub(in crate::image) full: Option<SymbolTable>,
    pub(super) dynamic: Option<SymbolTable>,
    pub(super) relr: Option<Bytes>,
    relocation_tables: Vec<(RelocationFormat, Bytes)>,
    relocations: OnceLock<Result<Vec<Rela64<LE>>>>,
}

impl Tables {
    pub(super) fn new(arch: Arch, file_size: u64) -> Self {
        let (relocation_tables, relocations) = Default::default();
        Self { arch, file_size, full: None, dynamic: None, relr: None, relocation_tables, relocations }
    }

    pub(super) fn add_relocations(&mut self, format: RelocationFormat, table: &Bytes) -> Result<()> {
        self.relocation_tables.push((format, table.clone()));
        if self.relocation_tables.len() > 16
            || self.relocation_tables.iter().map(|(_, table)| table.len()).sum::<u64>() > self.file_size
        {
            return Err(Error::malformed("its relocation tables overlap"));
        }
        Ok(())
    }

    /// A slot with no entry is final on disk: it is unrelocated, or in a packed `.relr.dyn`.
    pub(in crate::image) fn pointer(&self, slot: Address, stored: u64) -> Result<Pointer<'_>> {
        let relocations =
            self.relocations.get_or_init(|| self.read_relocations()).as_ref().map_err(Clone::clone)?;
        let Ok(index) = relocations.binary_search_by_key(&slot.0, |entry| entry.r_offset(LE)) else {
            return Ok(stored_pointer(stored));
        };
        let relocation = &relocations[index];
        let (relative, jump_slot) = if self.arch.is_arm() {
            (elf::R_AARCH64_RELATIVE, elf::R_AARCH64_JUMP_SLOT)
        } else {
            (elf::R_X86_64_RELATIVE, elf::R_X86_64_JUMP_SLOT)
        };
        let addend = match relocation.r_addend(LE) {
            // A jump slot holds the way to the lazy binder.
            ADDEND_IN_SLOT if relocation.r_type(LE, false) == jump_slot => 0,
            ADDEND_IN_SLOT => stored as i64,
            addend => addend,
        };
        if relocation.r_type(LE, false) == relative {
            return Ok(Pointer::Local(Address(0).offset(addend)));
        }
        let unresolved = || Error::malformed(format!("the relocation at {slot} names no symbol"));
        let table = self.dynamic.as_ref().ok_or_else(unresolved)?;
        let index = relocation.symbol(LE, false).ok_or_else(unresolved)?;
        let symbol = entries::<Sym64<LE>>(table.symbols.get()?).get(index.0).ok_or_else(unresolved)?;
        if !symbol.is_undefined(LE) {
            return Ok(Pointer::Local(Address(symbol.st_value(LE)).offset(addend)));
        }
        let name = table.strings.get()?.get(symbol.st_name(LE) as usize..).and_then(c_string);
        Ok(Pointer::Import { name: name.ok_or_else(unresolved)?, addend })
    }

    pub(in crate::image) fn fixups(&self, add: OnFixup<'_>) -> Result<()> {
        let relocations =
            self.relocations.get_or_init(|| self.read_relocations()).as_ref().map_err(Clone::clone)?;
        // Linkers pad a table with entries of no type at address zero.
        let listed = relocations.iter().map(|entry| entry.r_offset(LE)).filter(|slot| *slot != 0);
        let relr = self.relr.as_ref().map(Bytes::read).transpose()?.unwrap_or_default();
        let packed = RelrIterator::<FileHeader64<LE>>::new(LE, entries(&relr));
        listed.chain(packed).try_for_each(|slot| add(Address(slot)))
    }

    fn read_relocations(&self) -> Result<Vec<Rela64<LE>>> {
        let mut relocations: Vec<Rela64<LE>> = Vec::new();
        for (format, table) in &self.relocation_tables {
            use RelocationFormat::*;
            let (table, first) = (table.read()?, relocations.len());
            match format {
                Rela => relocations.extend_from_slice(entries(&table)),
                Rel => {
                    relocations.extend(entries::<Rel64<LE>>(&table).iter().map(|entry| Rela64::from(*entry)))
                }
                PackedRela | PackedRel => {
                    super::packed::unpack(&table, self.file_size / 8, &mut relocations)?
                }
            }
            if matches!(format, Rel | PackedRel) {
                relocations[first..].iter_mut().for_each(|entry| entry.r_addend.set(LE, ADDEND_IN_SLOT));
            }
        }
        // Linkers write long sorted runs, which a stable sort merges quickly.
        relocations.sort_by_key(|entry| entry.r_offset(LE));
        Ok(relocations)
    }

    pub(in crate::image) fn symbols(&self) -> Result<Symbols> {
        let mut symbols = SymbolsBuilder::default();
        let Some(table) = self.full.as_ref().or(self.dynamic.as_ref()) else {
            return Ok(symbols.finish(Arc::new(Extent::new(Vec::new().into()))));
        };
        let strings = table.strings.get()?;
        for symbol in entries::<Sym64<LE>>(&table.symbols.bytes().read()?) {
            let is_named_thing =
                matches!(symbol.st_type(), elf::STT_FUNC | elf::STT_OBJECT | elf::STT_NOTYPE);
            let name = strings.get(symbol.st_name(LE) as usize..).unwrap_or_default();
            if is_named_thing
                && !symbol.is_undefined(LE)
                && !symbol.is_absolute(LE)
                && name.first().is_some_and(|byte| *byte != 0)
                && !is_mapping_symbol(name)
            {
                let is_exported = !symbol.is_local() && symbol.st_visibility() != elf::STV_HIDDEN;
                symbols.push(
                    Address(symbol.st_value(LE)),
                    symbol.st_name(LE),
                    symbol.st_size(LE),
                    is_exported,
                );
            }
        }
        Ok(symbols.finish(Arc::clone(&table.strings)))
    }
}

/// Arm's `$x` and `$d` mark runs of code and data, and name nothing.
fn is_mapping_symbol(name: &[u8]) -> bool {
    matches!(name, [b'$', b'x' | b'd', 0 | b'.', ..])
}
