//! Input past the stated limits is refused without being read, and assets are never read at all.

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::input::limits;
use crate::job::finish;
use crate::source::InMemory;
use crate::{App, Bytes, DroppedFile, Source};
use swiftscope_model::{PagesQuery, Request};

use super::make::*;
use crate::tests::support::{ask, corpus, open_files};

/// Like a Blob: not in memory, and padded with zeros to any length. It counts what is read.
struct Metered {
    start: Vec<u8>,
    len: u64,
    read: Arc<AtomicU64>,
}

impl Source for Metered {
    fn len(&self) -> u64 {
        self.len
    }

    fn read_at(&self, offset: u64, into: &mut [u8]) -> io::Result<()> {
        self.read.fetch_add(into.len() as u64, Relaxed);
        into.fill(0);
        let stored = (self.start.len() as u64).saturating_sub(offset).min(into.len() as u64);
        InMemory(&self.start).read_at(offset, &mut into[..stored as usize])
    }
}

fn metered(start: Vec<u8>, len: Option<u64>) -> (Vec<DroppedFile>, Arc<AtomicU64>) {
    let read = Arc::new(AtomicU64::new(0));
    let source = Metered { len: len.unwrap_or(start.len() as u64), start, read: Arc::clone(&read) };
    (vec![DroppedFile { path: "Input".into(), bytes: Bytes::new(source) }], read)
}

#[test]
fn the_first_heatmap_reads_a_small_part_of_the_file() {
    let swiftlint = std::fs::read(corpus("swiftlint-macos")).unwrap();
    let size = swiftlint.len() as u64;
    let (files, read) = metered(swiftlint, None);
    ask(&open_files(files), Request::Heatmap(PagesQuery { image: 0, page_size: None })).unwrap();
    assert!(read.load(Relaxed) < size / 20, "read {} of {size} bytes", read.load(Relaxed));
}

#[test]
fn assets_are_not_read() {
    let mut noise = vec![0; 8 << 20];
    fastrand::Rng::with_seed(1).fill(&mut noise);
    let ipa = zipped(&[
        ("Payload/A.app/Assets.car", noise.clone()),
        ("Payload/A.app/A", built("client")),
        ("Payload/A.app/level", noise),
    ]);
    let (files, read) = metered(ipa, None);
    assert_eq!(image_names(&open_files(files)), ["A"]);
    assert!(read.load(Relaxed) < 2 << 20, "read {} bytes", read.load(Relaxed));
}

#[test]
fn a_zips_directory_is_read_once() {
    let names: Vec<_> = (0..3000).map(|number| format!("A.app/{number}.png")).collect();
    let assets = names.iter().map(|name| (name.as_str(), Vec::new()));
    let ipa = zipped(&assets.chain([("A.app/A", built("client"))]).collect::<Vec<_>>());
    let size = ipa.len() as u64;
    let (files, read) = metered(ipa, None);
    assert_eq!(image_names(&open_files(files)), ["A"]);
    assert!(read.load(Relaxed) < 2 * size, "read {} of {size} bytes", read.load(Relaxed));
}

#[test]
fn the_slice_before_the_chosen_one_is_inflated_once() {
    const GAP: usize = 8 << 20;
    let mut universal = built("universal");
    // The offset of the second slice, which is arm64.
    let offset = u32::from_be_bytes(universal[36..40].try_into().unwrap());
    put(&mut universal, 36, &(offset + GAP as u32).to_be_bytes());
    let mut random = fastrand::Rng::with_seed(1);
    universal.splice(offset as usize..offset as usize, (0..GAP).map(|_| random.u8(..)));
    let (files, read) = metered(zipped(&[("App", universal)]), None);
    assert_eq!(open_files(files).binaries[0].image.arch, swiftscope_model::Arch::Arm64);
    assert!((GAP..GAP * 3 / 2).contains(&(read.load(Relaxed) as usize)), "read {} bytes", read.load(Relaxed));
}

#[test]
fn an_image_past_the_limit_is_refused_by_its_size() {
    let (files, read) = metered(built("client"), Some(limits::IMAGE_BYTES + 1));
    let failure = finish(async |job| App::open(files, None, job).await).err().unwrap();
    assert!(failure.refused[0].message.contains("larger than the limit of 2 GiB"), "{failure:?}");
    assert!(read.load(Relaxed) < 1 << 20);
}

#[test]
fn a_zip_bomb_is_refused() {
    let mut padded = built("client");
    padded.resize(64 << 20, 0);
    assert!(refusal(&[("bomb.zip", zipped(&[("App", padded)]))]).contains("zip bomb"));
}

#[test]
fn archives_nest_only_so_deep() {
    let nested = |depth| (0..depth).fold(built("client"), |inner, _| zipped(&[("inner.zip", inner)]));
    assert_eq!(open(&[("outer.zip", nested(limits::ARCHIVE_DEPTH))]).binaries.len(), 1);
    assert!(
        refusal(&[("outer.zip", nested(limits::ARCHIVE_DEPTH + 1))]).contains("archives within each other")
    );
}

#[test]
fn too_many_files_are_refused() {
    let file = DroppedFile { path: "Folder/file".into(), bytes: Vec::new().into() };
    let failure =
        finish(async |job| App::open(vec![file; limits::FILES + 1], None, job).await).err().unwrap();
    assert!(failure.refused[0].message.contains("limit of 500,000 files"));
}

#[test]
fn a_count_of_four_billion_is_refused() {
    let mut macho = built("client");
    let symbol_count = load_command(&macho, 0x2) + 12;
    put(&mut macho, symbol_count, &u32::MAX.to_le_bytes());
    assert!(refusal(&[("App", macho)]).contains("its symbol table lies past the end"));
}

#[test]
fn one_binary_too_many_is_refused() {
    let file = DroppedFile { path: "Folder/file".into(), bytes: built("objc-only").into() };
    let open = |count| finish(async |job| App::open(vec![file.clone(); count], None, job).await);
    assert!(open(limits::BINARIES).is_ok());
    assert!(open(limits::BINARIES + 1).err().unwrap().refused[0].message.contains("limit of 5,000 binaries"));
}
