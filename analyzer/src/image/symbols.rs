//! Names by address, from a symbol table or a link map.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::{Address, AddressIndex, c_string};
use crate::source::Extent;

/// A defined symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symbol<'a> {
    /// Where it is.
    pub address: Address,
    /// Its name as the file has it, with Mach-O's leading underscore.
    pub name: &'a str,
    /// Its size, or 0 where the format states none.
    pub size: u32,
    /// Whether other images can bind to it.
    pub is_exported: bool,
}

#[derive(Clone, Copy)]
struct Entry {
    address: Address,
    name: u32,
    /// The size, with [`EXPORTED`] in the top bit: a large app has millions of these.
    packed: u32,
}

const EXPORTED: u32 = 1 << 31;

/// Collects [`Symbols`] in any order.
#[derive(Default)]
pub struct SymbolsBuilder(Vec<Entry>);

impl SymbolsBuilder {
    /// Makes room at once, which spares the copies of a growing table.
    pub fn reserve(&mut self, count: usize) {
        self.0.reserve_exact(count);
    }

    /// Adds a symbol whose name is at that offset in the string table.
    pub fn push(&mut self, address: Address, name: u32, size: u64, is_exported: bool) {
        let size = u32::try_from(size).ok().filter(|size| *size < EXPORTED).unwrap_or(0);
        self.0.push(Entry { address, name, packed: size | if is_exported { EXPORTED } else { 0 } });
    }

    /// The table, with its NUL-terminated names in `strings`.
    pub fn finish(mut self, strings: Arc<Extent>) -> Symbols {
        self.0.sort_by_key(|entry| entry.address);
        self.0.shrink_to_fit();
        let index = AddressIndex::new(&self.0, |entry| entry.address);
        Symbols { entries: self.0, index, strings, by_name: OnceLock::new() }
    }
}

/// Defined symbols, by address.
pub struct Symbols {
    entries: Vec<Entry>,
    index: AddressIndex,
    strings: Arc<Extent>,
    by_name: OnceLock<rustc_hash::FxHashMap<u64, u32>>,
}

impl Symbols {
    /// How many there are.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// All of them, by address.
    pub fn iter(&self) -> impl Iterator<Item = Symbol<'_>> {
        self.entries.iter().filter_map(|entry| self.symbol(entry))
    }

    /// Those in a range, by address.
    pub fn within(&self, range: Range<Address>) -> impl Iterator<Item = Symbol<'_>> {
        let entries =
            self.entries_from(range.start).iter().take_while(move |entry| entry.address < range.end);
        entries.filter_map(|entry| self.symbol(entry))
    }

    /// Those at one address: linkers fold identical functions, and their names remain.
    pub fn at(&self, address: Address) -> impl Iterator<Item = Symbol<'_>> {
        self.within(address..address + 1)
    }

    /// The alphabetically first name at an address.
    pub fn first_at(&self, address: Address) -> Option<&str> {
        self.at(address).map(|symbol| symbol.name).min()
    }

    /// Touches the names in a range, so that their cache misses overlap. They are scattered over the string table.
    pub fn warm(&self, range: Range<Address>) {
        let strings = self.strings.get().unwrap_or_default();
        let entries = self.entries_from(range.start).iter().take_while(|entry| entry.address < range.end);
        std::hint::black_box(
            entries.filter_map(|entry| strings.get(entry.name as usize)).fold(0, |sum, it| sum ^ it),
        );
    }

    /// Hints that few names will be read from now on.
    pub fn release(&self) {
        self.strings.bytes().release();
    }

    /// Whether any symbol is at an address. This reads no name.
    pub fn has_any_at(&self, address: Address) -> bool {
        self.entries_from(address).first().is_some_and(|entry| entry.address == address)
    }

    /// The symbol of that name. The first call indexes every name.
    pub fn named(&self, name: &str) -> Option<Symbol<'_>> {
        use std::hash::BuildHasher;
        let hash = |name: &str| rustc_hash::FxBuildHasher.hash_one(name);
        let by_name = self.by_name.get_or_init(|| {
            let entries = self.entries.iter().zip(0..);
            entries.filter_map(|(entry, index)| Some((hash(self.symbol(entry)?.name), index))).collect()
        });
        let candidate = self.symbol(&self.entries[*by_name.get(&hash(name))? as usize]);
        candidate
            .filter(|symbol| symbol.name == name)
            .or_else(|| self.iter().find(|other| other.name == name))
    }

    fn entries_from(&self, address: Address) -> &[Entry] {
        &self.entries[self.index.first_from(&self.entries, address, |entry| entry.address)..]
    }

    fn symbol(&self, entry: &Entry) -> Option<Symbol<'_>> {
        let name = c_string(self.strings.get().ok()?.get(entry.name as usize..)?)?;
        (!name.is_empty()).then_some(Symbol {
            address: entry.address,
            name,
            size: entry.packed & !EXPORTED,
            is_exported: entry.packed & EXPORTED != 0,
        })
    }
}
