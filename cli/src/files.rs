//! Files and folders, as the analyzer takes them.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use swiftscope_analyzer::{Bytes, DroppedFile, Source, limits};
use swiftscope_model::format;
use walkdir::{DirEntry, WalkDir};

use crate::mapped::Mapped;

/// The file at `path`, or every file under it. Symbolic links within a folder are not followed.
pub fn gather(path: &Path) -> Result<Vec<DroppedFile>> {
    let cannot_read = || format!("cannot read {}", path.display());
    let metadata = path.metadata().with_context(cannot_read)?;
    let name_of = |path: &Path| path.file_name().unwrap_or_default().display().to_string();
    if !metadata.is_dir() {
        ensure!(metadata.is_file(), "{} is a pipe or a device. Give a file or a folder", path.display());
        return Ok(vec![DroppedFile { path: name_of(path), bytes: Mapped::bytes(path, metadata.len()) }]);
    }

    // `.`, or a link, would hide the bundle's extension.
    let root = path.canonicalize().with_context(cannot_read)?;
    let mut files = Vec::new();
    for entry in WalkDir::new(&root).sort_by_file_name() {
        let entry = entry.with_context(cannot_read)?;
        let Some(bytes) = contents(&entry, &root).with_context(cannot_read)? else { continue };
        ensure!(
            files.len() < limits::FILES,
            "{} holds over {} files. Give the app alone",
            path.display(),
            limits::FILES
        );
        let parts = entry.path().strip_prefix(&root)?.iter().map(|part| part.display().to_string());
        let path = [name_of(&root)].into_iter().chain(parts).collect::<Vec<_>>().join("/");
        files.push(DroppedFile { path, bytes });
    }
    ensure!(!files.is_empty(), "{} is an empty folder. Give an app, a framework or a binary", path.display());
    Ok(files)
}

/// None for a folder, and for a link to something that the walk comes to anyway.
fn contents(entry: &DirEntry, root: &Path) -> Result<Option<Bytes>> {
    let unread = |reason| Some(Bytes::new(Unread(reason)));
    Ok(match entry.file_type() {
        kind if kind.is_file() => Some(Mapped::bytes(entry.path(), entry.metadata()?.len())),
        kind if kind.is_dir() => None,
        kind if kind.is_symlink() => match entry.path().canonicalize() {
            Ok(target) if target.starts_with(root) => None,
            Ok(_) => unread("it is a symbolic link out of the folder"),
            Err(_) => unread("it is a symbolic link to nothing"),
        },
        _ => unread("it is a pipe, a socket or a device"),
    })
}

/// Something in a folder that is left alone for that reason. Unless it is an asset, the analyzer passes that on.
struct Unread(&'static str);

impl Source for Unread {
    fn len(&self) -> u64 {
        0
    }

    fn read_at(&self, _: u64, _: &mut [u8]) -> io::Result<()> {
        Err(io::Error::other(self.0))
    }
}

/// The contents of `what`, such as `a budget`. It may come through a pipe, so its size is not known beforehand.
pub fn read_text(path: &Path, what: &str, limit: u64) -> Result<String> {
    let (mut bytes, name) = (Vec::new(), path.display());
    let read = File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes));
    let size = read.with_context(|| format!("cannot read {name}"))? as u64;
    ensure!(size <= limit, "{name} is larger than the limit of {} for {what}", format::bytes(limit));
    String::from_utf8(bytes).map_err(|_| anyhow!("{name} is not text in UTF-8, as {what} must be"))
}

/// The contents of the user's order file.
pub fn read_order_file(path: &Path) -> Result<String> {
    read_text(path, "an order file", limits::ORDER_FILE_BYTES)
}

/// The one of `inputs` that is, or holds, the file at `path`, under any name or link.
pub fn input_holding<'a>(inputs: &'a [PathBuf], path: &Path) -> Option<&'a Path> {
    let size = path.metadata().ok().filter(|metadata| metadata.is_file())?.len();
    let is_it = |entry: DirEntry| {
        entry.path().metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() == size)
            && same_file::is_same_file(entry.path(), path).unwrap_or(false)
    };
    inputs.iter().map(PathBuf::as_path).find(|input| WalkDir::new(input).into_iter().flatten().any(is_it))
}
