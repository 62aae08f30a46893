//! The tables in `__LINKEDIT`, each read on demand.

use std::ops::Range;
use std::rc::Rc;

use object::LittleEndian as LE;
use object::macho::{self, DataInCodeEntry, LinkeditDataCommand, Nlist64};

use super::binds::Binds;
use super::chained::Chained;
use crate::Result;
use crate::image::{
    Address, Image, Pointer, Symbols, SymbolsBuilder, entries, stored_pointer, without_underscore,
};
use crate::source::{Bytes, Extent};

#[derive(Default)]
pub(in crate::image) struct Tables {
    pub(super) segments: Vec<Range<Address>>,
    pub(super) symbols: Option<(Bytes, Rc<Extent>)>,
    pub(super) chained: Option<Chained>,
    pub(super) binds: Option<Binds>,
    pub(super) function_starts: Option<(LinkeditDataCommand<LE>, Bytes)>,
    pub(super) data_in_code: Option<Bytes>,
}

/// A symbol that dyld binds a pointer to.
pub(super) struct Import {
    name: Box<str>,
    /// Whether dyld may find it in this very image.
    may_be_local: bool,
}

impl Import {
    pub(super) fn new(name: &[u8], dylib: macho::BindDylib) -> Self {
        let local = [
            macho::BIND_SPECIAL_DYLIB_SELF,
            macho::BIND_SPECIAL_DYLIB_FLAT_LOOKUP,
            macho::BIND_SPECIAL_DYLIB_WEAK_LOOKUP,
        ];
        Self { name: String::from_utf8_lossy(name).into(), may_be_local: local.contains(&dylib) }
    }

    pub(super) fn pointer(&self, image: &Image, addend: i64) -> Result<Pointer<'_>> {
        let definition = if self.may_be_local { image.symbols()?.named(&self.name) } else { None };
        Ok(match definition {
            Some(symbol) => Pointer::Local(symbol.address.offset(addend)),
            None => Pointer::Import { name: without_underscore(&self.name), addend },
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

    pub(in crate::image) fn symbols(&self) -> Result<Symbols> {
        let mut symbols = SymbolsBuilder::default();
        let Some((table, strings)) = &self.symbols else {
            return Ok(symbols.finish(Rc::new(Extent::new(Vec::new().into()))));
        };
        let table = table.read()?;
        let table = entries::<Nlist64<LE>>(&table);
        symbols.reserve(table.len());
        for symbol in table {
            let flags = symbol.n_type;
            if !flags.is_stab() && flags.typ() == macho::N_SECT {
                let is_exported = flags.is_ext() && !flags.is_pext();
                symbols.push(Address(symbol.n_value.get(LE)), symbol.n_strx.get(LE), 0, is_exported);
            }
        }
        strings.get()?;
        Ok(symbols.finish(Rc::clone(strings)))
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
