//! Files that are read through a memory map.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use memmap2::Mmap;
use swiftscope_analyzer::{Bytes, InMemory, Source};

/// A file that is mapped when it is first read, so that a bundle's assets never are.
pub struct Mapped {
    path: PathBuf,
    len: u64,
    map: OnceLock<io::Result<InMemory<Mmap>>>,
}

impl Mapped {
    pub fn bytes(path: &Path, len: u64) -> Bytes {
        Bytes::new(Self { path: path.into(), len, map: OnceLock::new() })
    }

    fn map(&self) -> &io::Result<InMemory<Mmap>> {
        self.map.get_or_init(|| {
            let file = File::open(&self.path)?;
            // SAFETY: the map is only read. As for any tool that maps its input, the file must not be
            // rewritten in place while the command runs; if it shrinks, `explain_bus_errors` says so.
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

    #[cfg(unix)]
    #[allow(unsafe_code)]
    fn release(&self, offset: u64, len: u64) {
        if let Some(Ok(InMemory(map))) = self.map.get()
            && offset + len <= map.len() as u64
        {
            let advice = memmap2::UncheckedAdvice::DontNeed;
            // SAFETY: the map is never written to, so a page that is read again holds what it held.
            let _ = unsafe { map.unchecked_advise_range(advice, offset as usize, len as usize) };
        }
    }
}

/// A read from a map whose file has shrunk raises SIGBUS, which would end the command without a word.
#[cfg(unix)]
#[allow(unsafe_code)]
pub fn explain_bus_errors() {
    extern "C" fn explain(_: libc::c_int) {
        const MESSAGE: &str =
            "swiftscope: an input file shrank while it was being read. Run again once it is written\n";
        // SAFETY: both calls may be made in a signal handler, and the message is static.
        unsafe {
            libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len());
            libc::_exit(crate::UNUSABLE.into());
        }
    }
    // SAFETY: the handler has the signature that `signal` expects, and never returns.
    unsafe { libc::signal(libc::SIGBUS, explain as *const () as libc::sighandler_t) };
}
