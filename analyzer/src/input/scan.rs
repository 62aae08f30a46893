//! Walks the dropped files and the archives among them, and reads the headers of each binary.

use std::collections::{BTreeSet, VecDeque};

use super::names::{NameSource, NameTable};
use super::profile::ProfileError;
use super::sniff::{self, Content};
use super::{DroppedFile, Rejection, Rejections, archive, bundle, limits, link_map};
use crate::Job;
use crate::image::{FileKind, Image, ImageError, universal_slices};
use crate::source::Bytes;

/// One slice. If it is in a zip, only its headers have been inflated.
pub(super) struct Candidate {
    pub bytes: Bytes,
    pub image: Image,
}

/// A file with at least one slice that can be opened.
pub(super) struct BinaryFile {
    pub path: String,
    pub slices: Vec<Candidate>,
}

#[derive(Default)]
pub(super) struct Found {
    pub binaries: Vec<BinaryFile>,
    pub name_sources: Vec<NameSource>,
    /// The path of each app and extension that has a file in the drop.
    pub programs: BTreeSet<String>,
}

struct Walk<'a> {
    found: Found,
    /// Each with the number of archives around it.
    pending: VecDeque<(DroppedFile, usize)>,
    unpacking_budget: u64,
    rejections: &'a mut Rejections,
    job: &'a Job,
}

pub(super) async fn scan(mut files: Vec<DroppedFile>, rejections: &mut Rejections, job: &Job) -> Found {
    // A recording of Instruments is a folder, with archives of symbols in it that are no app.
    for trace in super::root_names(&files).into_iter().filter(|root| root.ends_with(".trace")) {
        if files.extract_if(.., |file| file.path.starts_with(&format!("{trace}/"))).count() > 0 {
            rejections.add(&trace, Rejection::Recording(ProfileError::Trace(trace.clone())));
        }
    }
    let pending =
        files.into_iter().filter(|file| !bundle::is_ignored(&file.path)).map(|file| (file, 0)).collect();
    let unpacking_budget = limits::UNPACKED_BYTES;
    let mut walk = Walk { found: Found::default(), pending, unpacking_budget, rejections, job };
    let mut done = 0;
    while let Some((file, depth)) = walk.pending.pop_front() {
        done += 1;
        let total = done + walk.pending.len();
        job.checkpoint("Looking for binaries", done as u64, total as u64).await;
        walk.found.programs.extend(bundle::programs_around(&file.path).map(Into::into));
        if let Err(rejection) = walk.visit(&file, depth).await {
            walk.rejections.add(&file.path, rejection);
        }
        let binaries = walk.found.binaries.len() + walk.found.name_sources.len();
        let counts = [(total, limits::FILES, "files"), (binaries, limits::BINARIES, "binaries")];
        if let Some((_, limit, what)) = counts.into_iter().find(|(count, limit, _)| count > limit) {
            walk.rejections
                .add(file.path.split('/').next().unwrap_or_default(), Rejection::TooMany(limit, what));
            return Found::default();
        }
    }
    walk.found
}

impl Walk<'_> {
    async fn visit(&mut self, file: &DroppedFile, depth: usize) -> Result<(), Rejection> {
        let is_alone = !file.path.contains('/');
        match sniff::sniff(&file.bytes.head(sniff::HEAD_SIZE).read()?) {
            Content::Other(rejection @ Rejection::StaticArchive) => Err(rejection),
            Content::Other(rejection) if is_alone || bundle::promises_code(&file.path) => Err(rejection),
            Content::Other(_) => Ok(()),
            Content::Zip if !bundle::may_hold_app(&file.path) => Ok(()),
            _ if file.bytes.len() > limits::SMALL_ENTRY_BYTES
                && file.bytes.compression_ratio() > limits::COMPRESSION_RATIO =>
            {
                Err(Rejection::Bomb)
            }
            Content::Zip => self.enter(file, depth).await,
            Content::LinkMap if file.bytes.len() > limits::LINK_MAP_BYTES => {
                Err(Rejection::TooLarge(limits::LINK_MAP_BYTES, "a link map"))
            }
            Content::LinkMap => {
                file.bytes.verify(self.job).await?;
                self.allow_unpacking(&file.bytes)?;
                let tables = vec![NameTable::LinkMap(link_map::read(&file.bytes, self.job).await?)];
                self.found.name_sources.push(NameSource { path: file.path.clone(), tables });
                Ok(())
            }
            Content::Binary => {
                let (path, slices) = (file.path.clone(), slices(&file.bytes)?);
                if slices[0].image.kind == FileKind::DebugInfo {
                    file.bytes.verify(self.job).await?;
                    self.found.name_sources.push(NameSource::from_slices(path, slices));
                } else {
                    self.found.binaries.push(BinaryFile { path, slices });
                }
                Ok(())
            }
        }
    }

    async fn enter(&mut self, zip: &DroppedFile, depth: usize) -> Result<(), Rejection> {
        if depth == limits::ARCHIVE_DEPTH {
            return Err(Rejection::NestedTooDeep);
        }
        self.allow_unpacking(&zip.bytes)?;
        let zip = DroppedFile { path: zip.path.clone(), bytes: zip.bytes.unpacked(self.job).await? };
        let entries = archive::entries(&zip, self.rejections, self.job).await?;
        self.pending.extend(entries.into_iter().map(|entry| (entry, depth + 1)));
        Ok(())
    }

    fn allow_unpacking(&mut self, bytes: &Bytes) -> Result<(), Rejection> {
        if bytes.is_packed() {
            self.unpacking_budget =
                self.unpacking_budget.checked_sub(bytes.len()).ok_or(Rejection::UnpacksTooLarge)?;
        }
        Ok(())
    }
}

/// The slices that can be opened, which are at least one.
fn slices(file: &Bytes) -> Result<Vec<Candidate>, Rejection> {
    let mut candidates = Vec::new();
    let mut cause = ImageError::Bits32;
    for bytes in universal_slices(file)?.unwrap_or_else(|| vec![file.clone()]) {
        if let Content::Other(Rejection::StaticArchive) = sniff::sniff(&bytes.head(8).read()?) {
            return Err(Rejection::StaticArchive);
        }
        match Image::open(&bytes) {
            Ok(image) => candidates.push(Candidate { bytes, image }),
            // A 32-bit slice beside a broken one is not the news.
            Err(ImageError::Bits32) => {}
            Err(error) => cause = error,
        }
    }
    if candidates.is_empty() { Err(cause.into()) } else { Ok(candidates) }
}
