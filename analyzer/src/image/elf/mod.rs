//! ELF headers and section headers.

mod packed;
mod tables;

use std::sync::Arc;

use object::elf::{self, CompressionHeader64, Dyn64, FileHeader64, SectionHeader64};
use object::read::elf::{FileHeader, NoteIterator, SectionHeader};
use object::{LittleEndian as LE, from_bytes};
use swiftscope_model::{Arch, Os, Platform};

pub(super) use tables::Tables;
use tables::{RelocationFormat as Format, SymbolTable};

use super::{Address, FileKind, Header, ImageError, LinkedLibrary, Section, c_string, entries, hex, part};
use crate::source::{Bytes, Deflated, Extent, FileOffset};

type Result<T> = std::result::Result<T, ImageError>;

pub(super) fn open(file: &Bytes) -> Result<(Header, Tables)> {
    let start = part(file, 0, size_of::<FileHeader64<LE>>() as u64, "its header")?;
    let start = start.read()?;
    let (header, _) =
        from_bytes::<FileHeader64<LE>>(&start).map_err(|()| ImageError::Truncated("its header".into()))?;
    let arch = identify(header)?;

    let size = u64::from(header.e_shnum(LE)) * size_of::<SectionHeader64<LE>>() as u64;
    let headers = part(file, header.e_shoff(LE), size, "its section table")?;
    let headers = headers.read()?;
    let headers = entries::<SectionHeader64<LE>>(&headers);
    let contents = |index: usize| -> Result<Option<Bytes>> {
        let range = headers.get(index).and_then(|section| section.file_range(LE));
        range.map(|(offset, size)| part(file, offset, size, "a section")).transpose()
    };
    let names = contents(header.e_shstrndx.get(LE).0.into())?.filter(|names| !names.is_empty());
    let names = names.ok_or_else(|| ImageError::Unsupported("an ELF without section headers".into()))?;
    let names = names.read()?;

    let mut tables = Tables::new(arch, file.len());
    let mut sections = Vec::new();
    let mut uuid = None;
    let (mut install_name, mut libraries) = (None, Vec::new());
    for (index, section) in headers.iter().enumerate() {
        let name = names.get(section.sh_name(LE) as usize..).and_then(c_string).unwrap_or_default();
        let (flags, bytes) = (section.sh_flags(LE).0, contents(index)?);
        let is_allocated = flags & elf::SHF_ALLOC.0 != 0;
        let symbol_table = |symbols: &Bytes| -> Result<_> {
            let strings = contents(section.sh_link(LE) as usize)?.map(Extent::new).map(Arc::new);
            Ok(strings.map(|strings| SymbolTable { symbols: Extent::new(symbols.clone()), strings }))
        };
        match (section.sh_type(LE), &bytes) {
            (elf::SHT_SYMTAB, Some(bytes)) => tables.full = symbol_table(bytes)?,
            (elf::SHT_DYNSYM, Some(bytes)) => tables.dynamic = symbol_table(bytes)?,
            (elf::SHT_RELA, Some(bytes)) if is_allocated => tables.add_relocations(Format::Rela, bytes)?,
            (elf::SHT_REL, Some(bytes)) if is_allocated => tables.add_relocations(Format::Rel, bytes)?,
            (elf::SHT_ANDROID_RELA, Some(bytes)) => tables.add_relocations(Format::PackedRela, bytes)?,
            (elf::SHT_ANDROID_REL, Some(bytes)) => tables.add_relocations(Format::PackedRel, bytes)?,
            (elf::SHT_RELR | elf::SHT_ANDROID_RELR, Some(bytes)) => tables.relr = Some(bytes.clone()),
            (elf::SHT_DYNAMIC, Some(bytes)) if libraries.is_empty() => {
                if let Some(strings) = contents(section.sh_link(LE) as usize)? {
                    (install_name, libraries) = linkage(&bytes.read()?, &strings)?;
                }
            }
            (elf::SHT_NOTE, Some(bytes)) if name == ".note.gnu.build-id" => uuid = build_id(&bytes.read()?),
            _ => {}
        }
        let bytes =
            if flags & elf::SHF_COMPRESSED.0 == 0 { bytes } else { bytes.as_ref().and_then(inflated) };
        sections.push(Section {
            name: swiftscope_model::format::shorten(name, 256).into(),
            segment: String::new(),
            address: Address(section.sh_addr(LE)),
            size: section.sh_size(LE),
            is_code: flags & elf::SHF_EXECINSTR.0 != 0,
            is_encrypted: false,
            // Thread-local sections are templates, whose addresses other sections reuse.
            is_loaded: is_allocated && flags & elf::SHF_TLS.0 == 0,
            offset: FileOffset(section.sh_offset(LE)),
            contents: bytes.map(Extent::new),
        });
    }

    let kind = if sections.iter().any(|section| section.name == ".text" && section.contents.is_none()) {
        FileKind::DebugInfo
    } else if header.e_type(LE) == elf::ET_EXEC || sections.iter().any(|section| section.name == ".interp") {
        FileKind::Executable
    } else {
        FileKind::Library
    };
    let platform = Platform { os: Os::Linux, simulator: false, minimum: None };
    Ok((
        Header { kind, arch, platform, uuid, base: base_address(headers), sections, install_name, libraries },
        tables,
    ))
}

/// The soname and the needed libraries. The string table can be megabytes, so only their names are read.
fn linkage(dynamic: &[u8], strings: &Bytes) -> Result<(Option<String>, Vec<LinkedLibrary>)> {
    const LONGEST_NAME: u64 = 1024;
    const MOST_ENTRIES: usize = 4096;
    let (mut soname, mut libraries) = (None, Vec::new());
    for entry in entries::<Dyn64<LE>>(dynamic).iter().take(MOST_ENTRIES) {
        let (tag, offset) = (entry.d_tag.get(LE), entry.d_val.get(LE));
        if tag != elf::DT_NEEDED && tag != elf::DT_SONAME {
            continue;
        }
        let len = strings.len().saturating_sub(offset).min(LONGEST_NAME);
        let name = part(strings, offset, len, "a library's name")?;
        let name = c_string(&name.read()?).unwrap_or_default().to_owned();
        if tag == elf::DT_SONAME {
            soname = Some(name);
        } else {
            libraries.push(LinkedLibrary { name, is_weak: false, is_reexported: false });
        }
    }
    Ok((soname, libraries))
}

/// The contents of a debug section built with `-gz`. None for zstd, or for a size that deflate cannot reach.
fn inflated(section: &Bytes) -> Option<Bytes> {
    const ZLIB_HEADER: u64 = 2;
    const BEST_RATIO: u64 = 1032;
    let head = section.head(size_of::<CompressionHeader64<LE>>() as u64);
    let header = *from_bytes::<CompressionHeader64<LE>>(&head.read().ok()?).ok()?.0;
    let (start, len) = (head.len() + ZLIB_HEADER, header.ch_size.get(LE));
    let packed = section.slice(FileOffset(start), section.len().checked_sub(start)?)?;
    (header.ch_type.get(LE) == elf::ELFCOMPRESS_ZLIB && len / BEST_RATIO <= packed.len())
        .then(|| Bytes::new(Deflated::new(packed, len, None)))
}

fn identify(header: &FileHeader64<LE>) -> Result<Arch> {
    if header.e_ident.class == elf::ELFCLASS32 {
        return Err(ImageError::Bits32);
    }
    if header.e_ident.data != elf::ELFDATA2LSB {
        return Err(ImageError::Unsupported("a big-endian binary".into()));
    }
    match (header.e_type(LE), header.e_machine(LE)) {
        (elf::ET_REL, _) => Err(ImageError::Object),
        (elf::ET_EXEC | elf::ET_DYN, elf::EM_X86_64) => Ok(Arch::X86_64),
        (elf::ET_EXEC | elf::ET_DYN, elf::EM_AARCH64) => Ok(Arch::Arm64),
        (elf::ET_EXEC | elf::ET_DYN, other) => {
            Err(ImageError::Unsupported(format!("code for machine {}", other.0)))
        }
        (other, _) => Err(ImageError::Unsupported(format!("an ELF of file type {}", other.0))),
    }
}

/// The first loaded section lies as far past the header in memory as in the file.
fn base_address(headers: &[SectionHeader64<LE>]) -> Address {
    let first = headers.iter().find(|section| section.sh_addr(LE) != 0);
    Address(first.map_or(0, |section| section.sh_addr(LE).saturating_sub(section.sh_offset(LE))))
}

fn build_id(notes: &[u8]) -> Option<String> {
    let note = NoteIterator::<FileHeader64<LE>>::new(LE, 4, notes).ok()?.next().ok()??;
    Some(hex(note.desc()))
}
