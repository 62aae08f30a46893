//! Mach-O and ELF behind one [`Image`]: sections, pointers through fixups, symbols and function starts.
//!
//! Opening an image reads its headers alone. Each section and table is read when first asked for.

mod address;
mod address_index;
mod elf;
mod library;
mod macho;
mod reader;
mod section;
mod symbols;

use std::sync::OnceLock;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use swiftscope_model::{Arch, Platform};

pub use address::{Address, Page, PageSize};
pub use address_index::AddressIndex;
pub use library::LinkedLibrary;
pub use macho::universal_slices;
pub use reader::Reader;
pub use section::Section;
pub use symbols::{Symbol, Symbols, SymbolsBuilder};

use crate::source::{Bytes, FileOffset};
use crate::{Error, Result};

/// What a linked file is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// A program.
    Executable,
    /// A dynamic library or a loadable bundle.
    Library,
    /// A dSYM or a separate debug file: addresses and names, without the contents.
    DebugInfo,
}

/// Why a file that looks like a binary is no [`Image`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ImageError {
    /// It has not been through a linker.
    #[error(
        "is an object file, which has no addresses or pages until it is linked. \
         Drop the app or framework that it is linked into"
    )]
    Object,
    /// It is for a 32-bit processor.
    #[error("is 32-bit code, which is not supported. Drop an arm64 or x86_64 build")]
    Bits32,
    /// It is for another processor, or is a core dump, a kernel extension or the like.
    #[error("is {0}, which is not supported. Drop an arm64 or x86_64 app, tool or library")]
    Unsupported(String),
    /// It is shorter than its headers say.
    #[error("is truncated: {0} lies past the end of the file. Copy or download it again")]
    Truncated(String),
    /// Its headers make no sense, or could not be read.
    #[error("is a damaged binary ({0}). Build or copy it again")]
    Damaged(#[from] Error),
}

impl From<object::Error> for ImageError {
    fn from(error: object::Error) -> Self {
        Self::Damaged(error.into())
    }
}

/// What a pointer holds once the image is loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pointer<'a> {
    /// Nothing.
    Null,
    /// An address in this image.
    Local(Address),
    /// A symbol of another image.
    Import {
        /// Its name, without Mach-O's leading underscore.
        name: &'a str,
        /// How far past the symbol it points.
        addend: i64,
    },
}

impl<'a> Pointer<'a> {
    /// The address, if it is in this image.
    pub fn local(self) -> Option<Address> {
        if let Self::Local(address) = self { Some(address) } else { None }
    }

    /// The symbol's name, if it is imported.
    pub fn import(self) -> Option<&'a str> {
        if let Self::Import { name, .. } = self { Some(name) } else { None }
    }
}

/// What both formats' headers say.
struct Header {
    kind: FileKind,
    arch: Arch,
    platform: Platform,
    uuid: Option<String>,
    base: Address,
    sections: Vec<Section>,
    install_name: Option<String>,
    libraries: Vec<LinkedLibrary>,
}

enum Tables {
    MachO(Box<macho::Tables>),
    Elf(Box<elf::Tables>),
}

/// One linked binary for one architecture.
pub struct Image {
    /// What it is.
    pub kind: FileKind,
    /// Its instruction set.
    pub arch: Arch,
    /// Where it runs.
    pub platform: Platform,
    /// Its Mach-O UUID or ELF build ID.
    pub uuid: Option<String>,
    /// The address of its header.
    pub base: Address,
    /// The size of its file or slice.
    pub file_size: u64,
    /// The name by which others link it: `LC_ID_DYLIB` or `DT_SONAME`.
    pub install_name: Option<String>,
    /// The libraries that it links, in the order of its load commands.
    pub libraries: Vec<LinkedLibrary>,
    /// Those that are loaded, by address; then the rest.
    sections: Vec<Section>,
    loaded_sections: usize,
    /// Reads go round among a few places, so the section last found near an address is tried first.
    recent_sections: Box<[AtomicU32; 256]>,
    tables: Tables,
    symbols: OnceLock<Result<Symbols>>,
}

impl Image {
    /// Reads the headers of a thin Mach-O or an ELF.
    pub fn open(file: &Bytes) -> std::result::Result<Self, ImageError> {
        let (header, tables) = if *file.head(4).read()? == object::elf::ELFMAG {
            elf::open(file).map(|(header, tables)| (header, Tables::Elf(tables.into())))?
        } else {
            macho::open(file).map(|(header, tables)| (header, Tables::MachO(tables.into())))?
        };
        let Header { kind, arch, platform, uuid, base, mut sections, install_name, libraries } = header;
        sections.retain(|section| section.size > 0);
        tiny_sort::stable::sort_by_key(&mut sections, |section| (!section.is_loaded, section.address));
        Ok(Self {
            kind,
            arch,
            platform,
            uuid,
            base,
            file_size: file.len(),
            install_name,
            libraries,
            loaded_sections: sections.partition_point(|section| section.is_loaded),
            sections,
            recent_sections: Box::new([const { AtomicU32::new(0) }; _]),
            tables,
            symbols: OnceLock::new(),
        })
    }

    /// Whether it is a Mach-O, and so follows Darwin's ABI, with Objective-C interoperation.
    pub fn is_macho(&self) -> bool {
        matches!(self.tables, Tables::MachO(_))
    }

    /// Whether it names Apple's linker, and so was built with Apple's SDK, or is too old to name any.
    pub fn is_from_apples_linker(&self) -> bool {
        matches!(&self.tables, Tables::MachO(tables) if tables.is_from_apples_linker)
    }

    /// Whether its local symbols are gone, as its headers say.
    pub fn is_stripped(&self) -> bool {
        match &self.tables {
            // Apple's `strip` leaves one marker.
            Tables::MachO(tables) => tables.local_symbols <= 1,
            Tables::Elf(tables) => tables.full.is_none(),
        }
    }

    /// Whether it loads Swift's runtime as a library. If not, any Swift code in it has its own copy.
    pub fn links_swift_runtime(&self) -> bool {
        self.libraries.iter().any(|library| library.file_name().starts_with("libswiftCore."))
    }

    /// The `NAME=value` settings that it gives dyld through `LC_DYLD_ENVIRONMENT`.
    pub fn dyld_environment(&self) -> &[String] {
        if let Tables::MachO(tables) = &self.tables { &tables.environment } else { &[] }
    }

    /// The size of a page where it runs.
    pub fn page_size(&self) -> PageSize {
        if self.is_macho() && self.arch.is_arm() { PageSize::KIB_16 } else { PageSize::KIB_4 }
    }

    /// The sections that are loaded into memory, by address.
    pub fn sections(&self) -> &[Section] {
        &self.sections[..self.loaded_sections]
    }

    /// The first section of that name, such as `__text` or `.debug_info`, in whichever segment.
    pub fn section(&self, name: &str) -> Option<&Section> {
        self.sections.iter().find(|section| section.name == name)
    }

    /// The section that holds an address.
    pub fn section_at(&self, address: Address) -> Option<&Section> {
        let sections = self.sections();
        let recent = &self.recent_sections[usize::from((address.0 >> 14) as u8)];
        if let Some(last) = sections.get(recent.load(Relaxed) as usize).filter(|last| last.contains(address))
        {
            return Some(last);
        }
        let index = sections.partition_point(|section| section.address <= address).checked_sub(1)?;
        recent.store(index as u32, Relaxed);
        Some(&sections[index]).filter(|section| section.contains(address))
    }

    /// Where the code at an offset in the file is loaded.
    pub fn address_of(&self, FileOffset(offset): FileOffset) -> Option<Address> {
        self.sections().iter().rev().filter(|section| section.is_code).find_map(|section| {
            Some(
                section.address
                    + offset.checked_sub(section.offset.0).filter(|within| *within <= section.size)?,
            )
        })
    }

    /// A reader from that address to the end of its section.
    pub fn at(&self, address: Address) -> Result<Reader<'_>> {
        let section = self.section_at(address).ok_or(Error::OutOfBounds(address))?;
        let bytes = section.data()?.get((address.0 - section.address.0) as usize..);
        Ok(Reader::new(self, address, bytes.ok_or(Error::OutOfBounds(address))?))
    }

    /// The 8-byte pointer stored at an address, with its fixup or relocation applied.
    pub fn pointer(&self, slot: Address) -> Result<Pointer<'_>> {
        self.at(slot)?.pointer()
    }

    /// The top byte, in place, that [`Self::pointer`] leaves out of a chained fixup. A string literal has one.
    pub fn pointer_tag(&self, slot: Address) -> Result<u64> {
        let Tables::MachO(tables) = &self.tables else { return Ok(0) };
        Ok(tables.tag(slot, self.at(slot)?.u64()?).unwrap_or(0) << 56)
    }

    /// The NUL-terminated text at an address.
    pub fn text(&self, address: Address) -> Result<&str> {
        self.at(address)?.text()
    }

    /// Its own symbol table. [`Names`](crate::input::Names) adds what dSYMs and link maps say.
    pub fn symbols(&self) -> Result<&Symbols> {
        let read = || match &self.tables {
            Tables::MachO(tables) => tables.symbols(),
            Tables::Elf(tables) => tables.symbols(),
        };
        self.symbols.get_or_init(read).as_ref().map_err(Clone::clone)
    }

    /// Where a symbol is that other images can bind to. The name is without Mach-O's underscore.
    pub fn export(&self, symbol: &str) -> Option<Address> {
        match &self.tables {
            Tables::MachO(tables) => tables.export(self.base, symbol),
            Tables::Elf(_) => {
                self.symbols().ok()?.named(symbol).filter(|it| it.is_exported).map(|it| it.address)
            }
        }
    }

    /// The position in [`Self::libraries`] of the one that an import is bound to. None where the loader
    /// searches them all, as it always does for ELF.
    pub fn library_of_import(&self, symbol: &str) -> Option<usize> {
        let Tables::MachO(tables) = &self.tables else { return None };
        tables
            .libraries_by_import(self.file_size)
            .get(symbol)
            .copied()
            .filter(|position| *position < self.libraries.len())
    }

    /// The imports that are bound to one library each, in no order.
    pub fn bound_imports(&self) -> impl Iterator<Item = &str> {
        let tables = if let Tables::MachO(tables) = &self.tables { Some(tables) } else { None };
        tables
            .into_iter()
            .flat_map(|tables| tables.libraries_by_import(self.file_size).keys())
            .map(|name| &**name)
    }

    /// A symbol's name as the compiler wrote it: without the underscore that Mach-O puts first.
    pub fn unprefixed<'a>(&self, symbol: &'a str) -> &'a str {
        if self.is_macho() { without_underscore(symbol) } else { symbol }
    }

    /// The addresses in Mach-O's list of function starts, ascending. ELF has no such list.
    pub fn function_starts(&self) -> Result<Vec<Address>> {
        match &self.tables {
            Tables::MachO(tables) => tables.function_starts(self.base),
            Tables::Elf(_) => Ok(Vec::new()),
        }
    }

    /// The ranges that Mach-O marks as data within code, such as jump tables.
    pub fn data_in_code(&self) -> Result<Vec<std::ops::Range<Address>>> {
        match &self.tables {
            Tables::MachO(tables) => tables.data_in_code(self.base),
            Tables::Elf(_) => Ok(Vec::new()),
        }
    }

    /// The pointers that the loader rewrites, each once, ascending.
    pub fn fixups(&self) -> Result<Vec<Address>> {
        let mut slots = Vec::new();
        // One opcode can repeat a fixup any number of times. A pointer is in at most three tables.
        let mut add = |slot| {
            slots.push(slot);
            let is_possible = slots.len() as u64 <= self.file_size / 8 * 3;
            is_possible.then_some(()).ok_or_else(|| Error::malformed("there are more fixups than pointers"))
        };
        match &self.tables {
            Tables::MachO(tables) => tables.fixups(self.base, &mut add)?,
            Tables::Elf(tables) => tables.fixups(&mut add)?,
        }
        slots.sort_unstable();
        slots.dedup();
        Ok(slots)
    }

    fn resolve(&self, slot: Address, stored: u64) -> Result<Pointer<'_>> {
        match &self.tables {
            Tables::MachO(tables) => tables.pointer(self, slot, stored),
            Tables::Elf(tables) => tables.pointer(slot, stored),
        }
    }
}

/// Takes the address of each fixup, until it fails.
type OnFixup<'a> = &'a mut dyn FnMut(Address) -> Result<()>;

fn without_underscore(symbol: &str) -> &str {
    symbol.strip_prefix('_').unwrap_or(symbol)
}

/// A pointer that no fixup changes.
fn stored_pointer(stored: u64) -> Pointer<'static> {
    if stored == 0 { Pointer::Null } else { Pointer::Local(Address(stored)) }
}

/// The part of a file that a header names, or an error that says what was cut off.
fn part(file: &Bytes, offset: u64, len: u64, what: &str) -> std::result::Result<Bytes, ImageError> {
    let offset = FileOffset(if len == 0 { 0 } else { offset });
    file.slice(offset, len).ok_or_else(|| ImageError::Truncated(what.into()))
}

/// The NUL-terminated text at the start of `bytes`.
fn c_string(bytes: &[u8]) -> Option<&str> {
    str::from_utf8(&bytes[..memchr::memchr(0, bytes)?]).ok()
}

/// The whole entries of a table.
fn entries<T: object::Pod>(table: &[u8]) -> &[T] {
    object::slice_from_bytes(table, table.len() / size_of::<T>()).map_or(&[], |(entries, _)| entries)
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02X}")).collect()
}
