//! What a linker can move, and the names that it knows those things by.

use crate::Binary;
use crate::image::{Address, FileKind, Image, Pointer, Symbols};
use crate::swift::conformance::Conformance;

use super::conformances::Record;

/// What ThinLTO appends, before a number, to a private name that another module comes to use.
const LTO_SUFFIX: &str = ".llvm.";

/// Which descriptors the linker can move on their own. In ELF only a public one has a section to itself.
pub struct Movable<'a> {
    binary: &'a Binary,
    /// False for an ELF whose symbols do not say what is public. Every descriptor then counts as movable.
    pub is_known: bool,
}

impl<'a> Movable<'a> {
    /// In a Mach-O this reads no symbol.
    pub fn of(binary: &'a Binary, records: &[Record]) -> Self {
        let mut movable = Self { binary, is_known: true };
        if !binary.image.is_macho() {
            let mut descriptors = records.iter().filter(|record| record.size > 0).map(|it| it.descriptor);
            // A link map has every name, but marks none as public.
            let has_full_table = descriptors.clone().all(|at| binary.names.at(at).next().is_some())
                && binary.names.iter().any(|symbol| symbol.is_exported);
            // What a library exports outlives stripping; a program exports next to nothing.
            let exports_them =
                binary.image.kind == FileKind::Library && descriptors.any(|at| movable.contains(at));
            movable.is_known = has_full_table || exports_them;
        }
        movable
    }

    /// Whether an order file that lists the descriptor moves it.
    pub fn contains(&self, descriptor: Address) -> bool {
        let Binary { image, names, .. } = self.binary;
        let exports = |symbols: &Symbols| symbols.at(descriptor).any(|symbol| symbol.is_exported);
        image.is_macho()
            || !self.is_known
            || names.symbols().is_some_and(exports)
            || image.symbols().is_ok_and(exports)
    }
}

/// The files that name what stripping took from an image.
pub fn sources_of_names(image: &Image) -> &'static str {
    match image.is_macho() {
        true => "its dSYM, its link map or an unstripped build from the same link",
        false => "its unstripped build, its debug file or its link map",
    }
}

/// Whether a slot is one of the linker's own, which an order file cannot name.
pub fn is_in_got(image: &Image, slot: Address) -> bool {
    image.section_at(slot).is_some_and(|section| section.name.ends_with("_got"))
}

/// The name that the linker knows a conformance descriptor by.
pub fn descriptor_symbol(binary: &Binary, descriptor: Address) -> Option<&str> {
    symbol_ending_in(binary, descriptor, "Mc")
}

/// The name that a record's protocol slot has in its object file. Once linked it has none, unless ThinLTO
/// renamed it.
pub fn slot_symbol(binary: &Binary, record: &Record) -> Option<String> {
    if let Some(renamed) =
        symbol_ending_in(binary, record.slot?, "Mp").filter(|name| name.contains(LTO_SUFFIX))
    {
        return Some(renamed.into());
    }
    let protocol = match Conformance::read(&binary.image, record.descriptor).ok()?.protocol().ok()? {
        Pointer::Null => return None,
        Pointer::Local(address) => binary.image.unprefixed(symbol_ending_in(binary, address, "Mp")?),
        Pointer::Import { name, .. } => name,
    };
    is_one_word(protocol).then(|| format!("l_got.{}", without_lto_suffix(protocol)))
}

/// The lines that match a symbol. Classic ld64 cuts ThinLTO's suffix from a symbol but not from a line, and
/// older LLD from neither, so such a symbol takes two.
pub fn spellings(symbol: &str) -> impl Iterator<Item = &str> {
    std::iter::once(symbol).chain(Some(without_lto_suffix(symbol)).filter(|stem| stem.len() < symbol.len()))
}

fn without_lto_suffix(symbol: &str) -> &str {
    symbol.split_once(LTO_SUFFIX).map_or(symbol, |(stem, _)| stem)
}

/// Optimization may add a suffix after a dot, which is then part of the name.
fn symbol_ending_in<'a>(binary: &'a Binary, address: Address, suffix: &str) -> Option<&'a str> {
    let fits = |name: &&str| name.split('.').any(|part| part.ends_with(suffix)) && is_one_word(name);
    binary.names.at(address).map(|symbol| symbol.name).filter(fits).min()
}

/// Anything else could start a comment, a prefix or another line of the order file.
fn is_one_word(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_$.".contains(&byte))
}
