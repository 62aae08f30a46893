//! Lists a zip. Nothing is inflated here, so an .ipa costs the same however large its assets are.

use std::io::{self, Read};

use rawzip::{CompressionMethod, ReaderAt, ZipArchive, ZipFileHeaderRecord, ZipLocator};

use super::{DroppedFile, Rejection, Rejections, bundle, limits};
use crate::Job;
use crate::source::{Bytes, Deflated, FileOffset, Stored};

/// The end record and its longest comment. One found further in would be an inner zip's.
const END_RECORD_BYTES: u64 = 22 + u16::MAX as u64;

/// The longest path that a symbolic link holds.
const LONGEST_LINK: u64 = 4096;

/// The entries that could matter, each named after the archive.
pub(super) async fn entries(
    archive: &DroppedFile,
    rejections: &mut Rejections,
    job: &Job,
) -> Result<Vec<DroppedFile>, Rejection> {
    let mut buffer = vec![0; rawzip::MAX_CENTRAL_DIRECTORY_RECORD_SIZE];
    let zip = ZipLocator::new()
        .max_search_space(END_RECORD_BYTES)
        .locate_in_reader(&archive.bytes, &mut buffer, archive.bytes.len())
        .map_err(|(_, error)| damaged(error))?;
    let (mut files, mut count, mut unclaimed) = (Vec::new(), 0, archive.bytes.len());
    let mut records = zip.entries(&mut buffer);
    while let Some(record) = records.next_entry().map_err(damaged)? {
        count += 1;
        if count.max(zip.entries_hint()) > limits::FILES as u64 {
            return Err(Rejection::TooMany(limits::FILES, "files"));
        }
        // Entries that share their bytes can unpack to any multiple of the archive.
        unclaimed = unclaimed.checked_sub(record.compressed_size_hint()).ok_or(Rejection::Overlapping)?;
        // Zips made on Windows may part folders with backslashes.
        let name = String::from_utf8_lossy(record.file_path().as_bytes()).replace('\\', "/");
        let path = format!("{}/{name}", archive.path);
        if name.ends_with('/') || bundle::is_ignored(&path) {
            continue;
        }
        job.checkpoint("Listing the archive", count, zip.entries_hint()).await;
        match contents(&zip, &record) {
            Ok(target) if record.mode().is_symlink() => {
                let target = target.head(LONGEST_LINK);
                if bundle::link_leaves(&name, &String::from_utf8_lossy(&target.read()?)) {
                    rejections.add(&path, Rejection::LinkOut);
                }
            }
            Ok(bytes) => files.push(DroppedFile { path, bytes }),
            Err(rejection @ Rejection::DamagedZip(_)) => return Err(rejection),
            Err(rejection) => rejections.add(&path, rejection),
        }
    }
    Ok(files)
}

fn contents(zip: &ZipArchive<&Bytes>, record: &ZipFileHeaderRecord<'_>) -> Result<Bytes, Rejection> {
    if record.flags().is_encrypted() {
        return Err(Rejection::UnsupportedZip("has a password"));
    }
    let (start, end) = zip.get_entry(record.wayfinder()).map_err(damaged)?.compressed_data_range();
    let packed = zip.get_ref().slice(FileOffset(start), end - start);
    let packed = packed.ok_or_else(|| Rejection::DamagedZip("an entry lies past its end".into()))?;
    match record.compression_method() {
        CompressionMethod::STORE => Ok(Bytes::new(Stored { bytes: packed, checksum: record.crc32() })),
        CompressionMethod::DEFLATE => {
            Ok(Bytes::new(Deflated::new(packed, record.uncompressed_size_hint(), Some(record.crc32()))))
        }
        _ => Err(Rejection::UnsupportedZip("uses a compression method other than deflate")),
    }
}

impl ReaderAt for Bytes {
    fn read_at(&self, into: &mut [u8], offset: u64) -> io::Result<usize> {
        self.stream(FileOffset(offset)).read(into)
    }
}

fn damaged(error: rawzip::Error) -> Rejection {
    Rejection::DamagedZip(error.to_string())
}
