//! Lists a zip. Nothing is inflated here, so an .ipa costs the same however large its assets are.

use std::io::BufReader;

use zip::{CompressionMethod, ZipArchive};

use super::{DroppedFile, Rejection, Rejections, bundle, limits};
use crate::Job;
use crate::source::{Bytes, Deflated, FileOffset, Stream};

type Zip = ZipArchive<BufReader<Stream>>;

/// The entries that could matter, each named after the archive.
pub(super) async fn entries(
    archive: &DroppedFile,
    rejections: &mut Rejections,
    job: &Job,
) -> Result<Vec<DroppedFile>, Rejection> {
    let mut zip = Zip::new(BufReader::with_capacity(128 << 10, archive.bytes.stream())).map_err(damaged)?;
    if zip.len() > limits::FILES {
        return Err(Rejection::TooMany(limits::FILES, "files"));
    }
    let mut files = Vec::new();
    for index in 0..zip.len() {
        // Zips made on Windows may part folders with backslashes.
        let name = zip.name_for_index(index).unwrap_or_default().replace('\\', "/");
        let path = format!("{}/{name}", archive.path);
        if name.ends_with('/') || bundle::is_ignored(&path) {
            continue;
        }
        job.checkpoint("Listing the archive", index as u64, zip.len() as u64).await;
        match contents(&mut zip, index, &archive.bytes) {
            Ok(bytes) => files.extend(bytes.map(|bytes| DroppedFile { path, bytes })),
            Err(rejection @ Rejection::DamagedZip(_)) => return Err(rejection),
            Err(rejection) => rejections.add(&path, rejection),
        }
    }
    Ok(files)
}

/// None for a symbolic link, whose target is in the archive too.
fn contents(zip: &mut Zip, index: usize, archive: &Bytes) -> Result<Option<Bytes>, Rejection> {
    let entry = zip.by_index_raw(index).map_err(damaged)?;
    if entry.is_symlink() {
        return Ok(None);
    }
    if entry.encrypted() {
        return Err(Rejection::UnsupportedZip("has a password"));
    }
    let packed = archive.slice(FileOffset(entry.data_start()), entry.compressed_size());
    let packed = packed.ok_or_else(|| Rejection::DamagedZip("an entry lies past its end".into()))?;
    match entry.compression() {
        CompressionMethod::Stored => Ok(Some(packed)),
        CompressionMethod::Deflated => {
            Ok(Some(Bytes::new(Deflated::new(packed, entry.size(), entry.crc32()))))
        }
        _ => Err(Rejection::UnsupportedZip("uses a compression method other than deflate")),
    }
}

fn damaged(error: zip::result::ZipError) -> Rejection {
    Rejection::DamagedZip(error.to_string())
}
