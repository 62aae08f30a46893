//! Mach-O headers and load commands.

mod binds;
mod chained;
mod exports;
mod tables;
mod universal;

use std::ops::Range;
use std::sync::Arc;

use object::macho::{self, MachHeader64, SegmentCommand64};
use object::read::macho::{
    LoadCommandData, LoadCommandVariant as Command, MachHeader, Section as _, Segment as _,
};
use object::{LittleEndian as LE, from_bytes};
use swiftscope_model::{Arch, Os, Platform};

pub(super) use tables::Tables;
pub use universal::universal_slices;

use super::{Address, FileKind, Header, ImageError, LinkedLibrary, Section, hex, part};
use crate::source::{Bytes, Extent, FileOffset};

type Result<T> = std::result::Result<T, ImageError>;

const HEADER_SIZE: u64 = size_of::<MachHeader64<LE>>() as u64;

pub(super) fn open(file: &Bytes) -> Result<(Header, Tables)> {
    let start = part(file, 0, HEADER_SIZE, "its header")?;
    let start = start.read()?;
    let (mach, _) =
        from_bytes::<MachHeader64<LE>>(&start).map_err(|()| ImageError::Truncated("its header".into()))?;
    let (kind, arch) = identify(mach)?;
    let commands = part(file, 0, HEADER_SIZE + u64::from(mach.sizeofcmds(LE)), "a load command")?;
    let commands = commands.read()?;

    let platform = Platform { os: Os::Unknown, simulator: false, minimum: None };
    let mut header = Header {
        kind,
        arch,
        platform,
        uuid: None,
        base: Address(0),
        sections: Vec::new(),
        install_name: None,
        libraries: Vec::new(),
    };
    let mut tables = Tables::default();
    let mut segments = Vec::new();
    let mut encrypted = 0..0;
    let table = |offset: u32, len: u64, what: &str| part(file, offset.into(), len, what);

    for command in mach.load_commands(LE, &*commands, 0)? {
        let raw = command?;
        match raw.variant()? {
            Command::Segment64(segment, sections) => {
                if segment.name() == b"__TEXT" {
                    header.base = Address(segment.vmaddr(LE));
                }
                segments.push((segment, sections));
            }
            Command::Uuid(command) => header.uuid = Some(uuid(&command.uuid)),
            Command::IdDylib(command) => header.install_name = Some(dylib_name(raw, command)?),
            Command::Dylib(command) => header.libraries.push(linked_library(raw, command)?),
            Command::Dysymtab(command) => tables.local_symbols = command.nlocalsym.get(LE),
            Command::DyldEnvironment(command) => {
                tables.environment.push(String::from_utf8_lossy(raw.string(LE, command.name)?).into());
            }
            // A library for both macOS and Catalyst names macOS first.
            Command::BuildVersion(command, tools) if header.platform.os == Os::Unknown => {
                let tools = command.tools(LE, tools).unwrap_or_default();
                tables.is_from_apples_linker = tools.iter().any(|it| it.tool.get(LE) == macho::TOOL_LD);
                header.platform = platform_of(command.platform.get(LE), command.minos.get(LE));
            }
            Command::VersionMin(command) => {
                (header.platform, tables.is_from_apples_linker) = (legacy_platform(command, arch), true)
            }
            Command::EncryptionInfo64(command) if command.cryptid.get(LE) != 0 => {
                let start = u64::from(command.cryptoff.get(LE));
                encrypted = start..start + u64::from(command.cryptsize.get(LE));
            }
            Command::Symtab(command) => {
                let size = u64::from(command.nsyms.get(LE)) * size_of::<macho::Nlist64<LE>>() as u64;
                let strings =
                    table(command.stroff.get(LE), command.strsize.get(LE).into(), "its string table")?;
                let symbols = table(command.symoff.get(LE), size, "its symbol table")?;
                tables.symbols = Some((symbols, Arc::new(Extent::new(strings))));
            }
            // A dSYM may repeat these commands without what they point at.
            _ if kind == FileKind::DebugInfo => {}
            Command::DyldInfo(command) => {
                tables.binds = Some(binds::Binds::new(file, command)?);
                let exports =
                    table(command.export_off.get(LE), command.export_size.get(LE).into(), "its exports")?;
                tables.exports = Some(Extent::new(exports));
            }
            Command::LinkeditData(command) => {
                let data = || {
                    table(command.dataoff.get(LE), command.datasize.get(LE).into(), "its link information")
                };
                match command.cmd.get(LE) {
                    macho::LC_DYLD_CHAINED_FIXUPS => tables.chained = Some(chained::Chained::new(data()?)),
                    macho::LC_DYLD_EXPORTS_TRIE => tables.exports = Some(Extent::new(data()?)),
                    macho::LC_FUNCTION_STARTS => tables.function_starts = Some((*command, data()?)),
                    macho::LC_DATA_IN_CODE => tables.data_in_code = Some(data()?),
                    _ => {}
                }
            }
            _ => {}
        }
    }

    for (segment, sections) in segments {
        let start = segment.vmaddr(LE);
        tables.segments.push(Address(start)..Address(start.saturating_add(segment.vmsize(LE))));
        tables.segment_contents.push(file.slice(FileOffset(segment.fileoff(LE)), segment.filesize(LE)));
        header.sections.extend(sections_of(file, kind, segment, sections, &encrypted)?);
    }
    Ok((header, tables))
}

fn identify(mach: &MachHeader64<LE>) -> Result<(FileKind, Arch)> {
    match mach.magic() {
        macho::MH_CIGAM_64 => {}
        macho::MH_CIGAM | macho::MH_MAGIC => return Err(ImageError::Bits32),
        _ => return Err(ImageError::Unsupported("a big-endian binary".into())),
    }
    let kind = match mach.filetype(LE) {
        macho::MH_EXECUTE => FileKind::Executable,
        macho::MH_DYLIB | macho::MH_BUNDLE => FileKind::Library,
        macho::MH_DSYM => FileKind::DebugInfo,
        macho::MH_OBJECT => return Err(ImageError::Object),
        other => return Err(ImageError::Unsupported(format!("a Mach-O of file type {}", other.0))),
    };
    let arch = match mach.cputype(LE) {
        macho::CPU_TYPE_ARM64 if mach.cpusubtype(LE).id() == macho::CPU_SUBTYPE_ARM64E => Arch::Arm64e,
        macho::CPU_TYPE_ARM64 => Arch::Arm64,
        macho::CPU_TYPE_X86_64 => Arch::X86_64,
        other => return Err(ImageError::Unsupported(format!("code for processor type {:#x}", other.0))),
    };
    Ok((kind, arch))
}

fn dylib_name(raw: LoadCommandData<'_, LE>, command: &macho::DylibCommand<LE>) -> Result<String> {
    Ok(String::from_utf8_lossy(raw.string(LE, command.dylib.name)?).into())
}

fn linked_library(raw: LoadCommandData<'_, LE>, command: &macho::DylibCommand<LE>) -> Result<LinkedLibrary> {
    let flags = raw.dylib_use_flags(LE, command)?.map_or(0, |flags| flags.0);
    Ok(LinkedLibrary {
        name: dylib_name(raw, command)?,
        is_weak: raw.cmd() == macho::LC_LOAD_WEAK_DYLIB || flags & macho::DYLIB_USE_WEAK_LINK.0 != 0,
        is_reexported: raw.cmd() == macho::LC_REEXPORT_DYLIB || flags & macho::DYLIB_USE_REEXPORT.0 != 0,
    })
}

fn sections_of(
    file: &Bytes,
    kind: FileKind,
    segment: &SegmentCommand64<LE>,
    section_headers: &[u8],
    encrypted: &Range<u64>,
) -> Result<Vec<Section>> {
    let segment_name = String::from_utf8_lossy(segment.name());
    let is_dwarf = segment_name == "__DWARF";
    let has_contents = kind != FileKind::DebugInfo || is_dwarf;
    if has_contents {
        part(file, segment.fileoff(LE), segment.filesize(LE), &format!("the segment {segment_name}"))?;
    }
    let mut sections = Vec::new();
    for section in segment.sections(LE, section_headers)? {
        let name = String::from_utf8_lossy(section.name()).into_owned();
        let offset = u64::from(section.offset(LE));
        let size = section.file_size(LE).filter(|_| has_contents);
        let contents =
            size.map(|size| part(file, offset, size, &format!("the section {name}"))).transpose()?;
        let code = macho::S_ATTR_PURE_INSTRUCTIONS.0 | macho::S_ATTR_SOME_INSTRUCTIONS.0;
        sections.push(Section {
            name,
            segment: segment_name.clone().into_owned(),
            address: Address(section.addr(LE)),
            size: section.size(LE),
            is_code: section.flags(LE).0 & code != 0,
            is_encrypted: size
                .is_some_and(|size| offset.max(encrypted.start) < (offset + size).min(encrypted.end)),
            is_loaded: !is_dwarf,
            offset: FileOffset(offset),
            contents: contents.map(Extent::new),
        });
    }
    Ok(sections)
}

fn uuid(bytes: &[u8; 16]) -> String {
    [0..4, 4..6, 6..8, 8..10, 10..16].map(|group| hex(&bytes[group])).join("-")
}

fn platform_of(platform: macho::Platform, minimum: macho::Version) -> Platform {
    let (os, simulator) = match platform {
        macho::PLATFORM_MACOS => (Os::Macos, false),
        macho::PLATFORM_IOS => (Os::Ios, false),
        macho::PLATFORM_TVOS => (Os::Tvos, false),
        macho::PLATFORM_WATCHOS => (Os::Watchos, false),
        macho::PLATFORM_VISIONOS => (Os::Visionos, false),
        macho::PLATFORM_MACCATALYST => (Os::Catalyst, false),
        macho::PLATFORM_IOSSIMULATOR => (Os::Ios, true),
        macho::PLATFORM_TVOSSIMULATOR => (Os::Tvos, true),
        macho::PLATFORM_WATCHOSSIMULATOR => (Os::Watchos, true),
        macho::PLATFORM_VISIONOSSIMULATOR => (Os::Visionos, true),
        _ => (Os::Unknown, false),
    };
    Platform { os, simulator, minimum: Some((minimum.major(), minimum.minor())) }
}

/// The older commands do not name simulators, which were then the only Intel builds outside macOS.
fn legacy_platform(command: &macho::VersionMinCommand<LE>, arch: Arch) -> Platform {
    let named = match command.cmd.get(LE) {
        macho::LC_VERSION_MIN_IPHONEOS => macho::PLATFORM_IOS,
        macho::LC_VERSION_MIN_TVOS => macho::PLATFORM_TVOS,
        macho::LC_VERSION_MIN_WATCHOS => macho::PLATFORM_WATCHOS,
        _ => macho::PLATFORM_MACOS,
    };
    let platform = platform_of(named, command.version.get(LE));
    Platform { simulator: platform.os != Os::Macos && !arch.is_arm(), ..platform }
}
