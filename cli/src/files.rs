//! Files and folders, as the analyzer takes them.

use std::cell::OnceCell;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use memmap2::Mmap;
use swiftscope_analyzer::input::limits;
use swiftscope_analyzer::source::InMemory;
use swiftscope_analyzer::{Bytes, DroppedFile, Source};
use walkdir::WalkDir;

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
        if entry.file_type().is_file() {
            ensure!(
                files.len() < limits::FILES,
                "{} holds over {} files. Give the app alone",
                path.display(),
                limits::FILES
            );
            let parts = entry.path().strip_prefix(&root)?.iter().map(|part| part.display().to_string());
            let path = [name_of(&root)].into_iter().chain(parts).collect::<Vec<_>>().join("/");
            files.push(DroppedFile { path, bytes: Mapped::bytes(entry.path(), entry.metadata()?.len()) });
        }
    }
    ensure!(!files.is_empty(), "{} is an empty folder. Give an app, a framework or a binary", path.display());
    Ok(files)
}

/// The contents of an order file or a budget.
pub fn read_text(path: &Path) -> Result<String> {
    std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

/// A file that is mapped when it is first read, so that a bundle's assets never are.
struct Mapped {
    path: PathBuf,
    len: u64,
    map: OnceCell<io::Result<InMemory<Mmap>>>,
}

impl Mapped {
    fn bytes(path: &Path, len: u64) -> Bytes {
        Bytes::new(Self { path: path.into(), len, map: OnceCell::new() })
    }

    fn map(&self) -> &io::Result<InMemory<Mmap>> {
        self.map.get_or_init(|| {
            let file = File::open(&self.path)?;
            // SAFETY: the map is only read. As for any tool that maps its input, the file must not be
            // rewritten in place while the command runs.
            #[allow(unsafe_code)]
            unsafe { Mmap::map(&file) }.map(InMemory)
        })
    }
}

impl Source for Mapped {
    fn len(&self) -> u64 {
        self.len
    }

    fn read_at(&self, offset: u64, into: &mut [u8]) -> io::Result<()> {
        self.map()
            .as_ref()
            .map_err(|error| io::Error::new(error.kind(), error.to_string()))?
            .read_at(offset, into)
    }

    fn as_slice(&self) -> Option<&[u8]> {
        self.map().as_ref().ok()?.as_slice()
    }
}
