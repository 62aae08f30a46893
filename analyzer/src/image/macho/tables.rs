//! The tables in `__LINKEDIT`, each read on demand.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use object::LittleEndian as LE;
use object::macho::{self, DataInCodeEntry, LinkeditDataCommand, Nlist64};
use rustc_hash::FxHashMap;

use super::binds::Binds;
use super::chained::Chained;
use crate::image::{
    Address, Image, OnFixup, Pointer, Symbols, SymbolsBuilder, entries, stored_pointer, without_underscore,
};
use crate::source::{Bytes, Extent};
use crate::{Error, Result};

#[derive(Default)]
pub(in crate::image) struct Tables {
    pub(super) segments: Vec<Range<Address>>,
    /// What the file has of each.
    pub(super) segment_contents: Vec<Option<Bytes>>,
    pub(super) symbols: Option<(Bytes, Arc<Extent>)>,
    pub(super) chained: Option<Chained>,
    pub(super) binds: Option<Binds>,
    pub(super) function_starts: Option<(LinkeditDataCommand<LE>, Bytes)>,
    pub(super) data_in_code: Option<Bytes>,
    pub(super) exports: Option<Extent>,
    pub(in crate::image) local_symbols: u32,
    pub(in crate::image) is_from_apples_linker: bool,
    pub(in crate::image) environment: Vec<String>,
    libraries_by_import: OnceLock<FxHashMap<Box<str>, usize>>,
}

/// A symbol that dyld binds a pointer to.
pub(super) struct Import {
    name: Box<str>,
    dylib: macho::BindDylib,
}

impl Import {
    pub(super) fn new(name: &[u8], dylib: macho::BindDylib) -> Self {
        Self { name: String::from_utf8_lossy(name).into(), dylib }
    }

    pub(super) fn pointer(&self, image: &Image, addend: i64) -> Result<Pointer<'_>> {
        // With these, dyld may find it in this very image.
        let local = [
            macho::BIND_SPECIAL_DYLIB_SELF,
            macho::BIND_SPECIAL_DYLIB_FLAT_LOOKUP,
            macho::BIND_SPECIAL_DYLIB_WEAK_LOOKUP,
        ];
        let name = without_underscore(&self.name);
        Ok(match local.contains(&self.dylib).then(|| image.export(name)).flatten() {
            Some(definition) => Pointer::Local(definition.offset(addend)),
            None => Pointer::Import { name, addend },
        })
    }
}

impl Tables {
    pub(in crate::image) fn pointer(&self, image: &Image, slot: Address, stored: u64) -> Result<Pointer<'_>> {
        match (&self.chained, &self.binds) {
            (Some(chained), _) => chained.pointer(image, &self.segments, slot, stored),
            (None, Some(binds)) => binds.pointer(image, &self.segments, slot, stored),
            (None, None) => Ok(stored_pointer(stored)),
        }
    }

    pub(in crate::image) fn tag(&self, slot: Address, stored: u64) -> Option<u64> {
        self.chained.as_ref()?.tag(&self.segments, slot, stored)
    }

    pub(in crate::image) fn fixups(&self, base: Address, add: OnFixup<'_>) -> Result<()> {
        match (&self.chained, &self.binds) {
            (Some(chained), _) => chained.fixups(base, &self.segments, &self.segment_contents, add),
            (None, Some(binds)) => binds.fixups(&self.segments, add),
            (None, None) => {
                Err(Error::Unsupported("an image with neither chained fixups nor bind opcodes".into()))
            }
        }
    }

    pub(in crate::image) fn export(&self, base: Address, symbol: &str) -> Option<Address> {
        let trie = self.exports.as_ref()?.get().ok()?;
        Some(base + super::exports::offset_of(trie, format!("_{symbol}").as_bytes())?)
    }

    pub(in crate::image) fn libraries_by_import(&self, file_size: u64) -> &FxHashMap<Box<str>, usize> {
        let index = || {
            let chained = self.chained.iter().flat_map(|chained| chained.imports(&self.segments));
            let bound = self.binds.iter().flat_map(|binds| binds.imports(&self.segments, file_size));
            let entry = |import: &Import| {
                Some((without_underscore(&import.name).into(), import.dylib.index()? as usize - 1))
            };
            chained.chain(bound).filter_map(entry).collect()
        };
        self.libraries_by_import.get_or_init(index)
    }

    pub(in crate::image) fn symbols(&self) -> Result<Symbols> {
        let mut symbols = SymbolsBuilder::default();
        let Some((table, strings)) = &self.symbols else {
            return Ok(symbols.finish(Arc::new(Extent::new(Vec::new().into()))));
        };
        let (bytes, names) = (table.read()?, strings.get()?);
        let listed = entries::<Nlist64<LE>>(&bytes);
        symbols.reserve(listed.len());
        for symbol in listed {
            let flags = symbol.n_type;
            // A string table begins with the empty name, at offset 0 or 1.
            let name = symbol.n_strx.get(LE);
            let is_named = name > 1 || names.get(name as usize).is_some_and(|byte| *byte != 0);
            if !flags.is_stab() && flags.typ() == macho::N_SECT && is_named {
                let is_exported = flags.is_ext() && !flags.is_pext();
                symbols.push(Address(symbol.n_value.get(LE)), name, 0, is_exported);
            }
        }
        table.release();
        Ok(symbols.finish(Arc::clone(strings)))
    }

    pub(in crate::image) fn function_starts(&self, base: Address) -> Result<Vec<Address>> {
        let Some((mut command, table)) = self.function_starts.clone() else { return Ok(Vec::new()) };
        // `object` takes the whole file; it gets just the table.
        command.dataoff.set(LE, 0);
        command.function_starts(LE, &*table.read()?, base.0)?.map(|start| Ok(Address(start?))).collect()
    }

    pub(in crate::image) fn data_in_code(&self, base: Address) -> Result<Vec<Range<Address>>> {
        let Some(table) = &self.data_in_code else { return Ok(Vec::new()) };
        let range = |entry: &DataInCodeEntry<LE>| {
            let start = base + u64::from(entry.offset.get(LE));
            start..start + u64::from(entry.length.get(LE))
        };
        Ok(entries(&table.read()?).iter().map(range).collect())
    }
}
