//! Universal files, which hold one Mach-O for each architecture.

use object::macho::{self, FatArch32, FatArch64};
use object::read::macho::{FatArch, MachOFatFile};

use super::Result;
use crate::image::{ImageError, part};
use crate::source::Bytes;

/// The slices of a universal file; none if it is anything else.
pub fn universal_slices(file: &Bytes) -> Result<Option<Vec<Bytes>>> {
    let head = file.head(4096);
    let head = head.read()?;
    let word = |at: usize| head.get(at..).and_then(<[u8]>::first_chunk).copied().map(u32::from_be_bytes);
    match (word(0), word(4)) {
        // A Java class has the same magic, and then its version, which starts at 45.
        (Some(macho::FAT_MAGIC), Some(1..45)) => slices::<FatArch32>(file, &head).map(Some),
        (Some(macho::FAT_MAGIC_64), Some(1..45)) => slices::<FatArch64>(file, &head).map(Some),
        _ => Ok(None),
    }
}

fn slices<Fat: FatArch>(file: &Bytes, head: &[u8]) -> Result<Vec<Bytes>> {
    let universal =
        MachOFatFile::<Fat>::parse(head).map_err(|_| ImageError::Truncated("its header".into()))?;
    let ranges = universal.arches().iter().map(FatArch::file_range);
    ranges.map(|(offset, len)| part(file, offset, len, "one of its architectures")).collect()
}
