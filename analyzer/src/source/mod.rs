//! Byte ranges from a memory map, a Blob or a zip entry.

mod deflated;
mod extent;
mod stored;

use std::borrow::Cow;
use std::io;
use std::sync::Arc;

pub use deflated::Deflated;
pub use extent::Extent;
pub use stored::Stored;

use crate::{Error, Job, Result};

/// How much is inflated or summed between checkpoints.
const CHUNK: u64 = 2 << 20;

/// Somewhere that bytes can be read from.
pub trait Source: Send + Sync {
    /// How many bytes there are.
    fn len(&self) -> u64;

    /// Whether there are none.
    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Fills `into` from `offset` on. Callers stay within [`Source::len`].
    fn read_at(&self, offset: u64, into: &mut [u8]) -> io::Result<()>;

    /// All the bytes, if they are in memory and so need no copy.
    fn as_slice(&self) -> Option<&[u8]> {
        None
    }

    /// The size that they are compressed to, if they are: reading those out of order is slow.
    fn packed_len(&self) -> Option<u64> {
        None
    }

    /// Hints that a range will not be read again soon, so that a map can give its pages back.
    fn release(&self, _offset: u64, _len: u64) {}

    /// The CRC-32 that they should have, if reading them does not check it.
    fn unchecked_sum(&self) -> Option<u32> {
        None
    }
}

/// A [`Source`] for bytes that are in memory or mapped.
pub struct InMemory<T>(pub T);

impl<T: AsRef<[u8]> + Send + Sync> Source for InMemory<T> {
    fn len(&self) -> u64 {
        self.0.as_ref().len() as u64
    }

    fn read_at(&self, offset: u64, into: &mut [u8]) -> io::Result<()> {
        let mut rest = usize::try_from(offset).ok().and_then(|at| self.0.as_ref().get(at..)).unwrap_or(&[]);
        io::Read::read_exact(&mut rest, into)
    }

    fn as_slice(&self) -> Option<&[u8]> {
        Some(self.0.as_ref())
    }
}

/// A position in a file, or in one slice of a universal file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct FileOffset(pub u64);

/// A range of a [`Source`]. Cloning it copies no bytes.
#[derive(Clone)]
pub struct Bytes {
    source: Arc<dyn Source>,
    start: u64,
    len: u64,
}

impl Bytes {
    /// The whole of `source`.
    pub fn new(source: impl Source + 'static) -> Self {
        Self { len: source.len(), source: Arc::new(source), start: 0 }
    }

    /// How many bytes there are.
    pub fn len(&self) -> u64 {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// A part of these bytes, if all of it is there.
    pub fn slice(&self, offset: FileOffset, len: u64) -> Option<Self> {
        let fits = offset.0.checked_add(len)? <= self.len;
        fits.then(|| Self { source: Arc::clone(&self.source), start: self.start + offset.0, len })
    }

    /// The first `len` bytes, or all if there are fewer.
    pub fn head(&self, len: u64) -> Self {
        Self { len: len.min(self.len), ..self.clone() }
    }

    /// The bytes, copied only if they are not in memory.
    pub fn read(&self) -> Result<Cow<'_, [u8]>> {
        if let Some(bytes) = self.in_memory() {
            return Ok(bytes.into());
        }
        let mut buffer = buffer_for(self.len)?;
        buffer.resize(self.len as usize, 0);
        self.source.read_at(self.start, &mut buffer)?;
        Ok(buffer.into())
    }

    /// Hints that they will not be read again soon.
    pub fn release(&self) {
        self.source.release(self.start, self.len);
    }

    /// Whether they must be [unpacked](Bytes::unpacked) before they can be read in any order.
    pub fn is_packed(&self) -> bool {
        self.source.packed_len().is_some()
    }

    /// How many times larger their source is unpacked than packed.
    pub fn compression_ratio(&self) -> u64 {
        self.source.packed_len().map_or(1, |packed| self.source.len() / packed.max(1))
    }

    /// The same bytes, quick to read in any order: those of a zip entry are inflated into memory, once.
    pub async fn unpacked(&self, job: &Job) -> Result<Self> {
        if !self.is_packed() {
            return Ok(self.clone());
        }
        let mut buffer = buffer_for(self.len)?;
        while (buffer.len() as u64) < self.len {
            let done = buffer.len();
            job.checkpoint("Unpacking", done as u64, self.len).await;
            buffer.resize(self.len.min(done as u64 + CHUNK) as usize, 0);
            self.source.read_at(self.start + done as u64, &mut buffer[done..])?;
        }
        // The checksum covers the slices that follow too.
        let (mut end, total) = (self.start + self.len, self.source.len());
        while end < total {
            job.checkpoint("Unpacking", end, total).await;
            end = total.min(end + CHUNK);
            self.source.read_at(end - 1, &mut [0])?;
        }
        Ok(buffer.into())
    }

    /// Holds the stored zip entry that they lie in against its checksum.
    pub async fn verify(&self, job: &Job) -> Result<()> {
        let Some(expected) = self.source.unchecked_sum() else { return Ok(()) };
        let (mut sum, mut chunk, total) = (flate2::Crc::new(), Vec::new(), self.source.len());
        for start in (0..total).step_by(CHUNK as usize) {
            job.checkpoint("Checking the archive", start, total).await;
            chunk.resize(CHUNK.min(total - start) as usize, 0);
            self.source.read_at(start, &mut chunk)?;
            sum.update(&chunk);
        }
        if sum.sum() == expected {
            Ok(())
        } else {
            Err(Error::malformed("it is damaged: the checksum is wrong"))
        }
    }

    /// The bytes from an offset on, as a stream. Each read goes to the source, so put a large buffer over it.
    pub fn stream(&self, FileOffset(position): FileOffset) -> Stream {
        Stream { bytes: self.clone(), position }
    }

    fn in_memory(&self) -> Option<&[u8]> {
        self.source.as_slice()?.get(self.start as usize..(self.start + self.len) as usize)
    }
}

impl From<Vec<u8>> for Bytes {
    fn from(bytes: Vec<u8>) -> Self {
        Self::new(InMemory(bytes))
    }
}

/// An empty buffer with room for `len` bytes, or an error where a plain allocation would abort.
pub(crate) fn buffer_for(len: u64) -> Result<Vec<u8>> {
    let mut buffer = Vec::new();
    match usize::try_from(len).map(|len| buffer.try_reserve_exact(len)) {
        Ok(Ok(())) => Ok(buffer),
        _ => Err(Error::Read(format!(
            "there is not enough memory for {}",
            swiftscope_model::format::bytes(len)
        ))),
    }
}

/// [`Bytes`] for libraries that take a reader.
#[derive(Clone)]
pub struct Stream {
    bytes: Bytes,
    position: u64,
}

impl io::Read for Stream {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.len.saturating_sub(self.position).min(into.len() as u64) as usize;
        if count > 0 {
            self.bytes.source.read_at(self.bytes.start + self.position, &mut into[..count])?;
            self.position += count as u64;
        }
        Ok(count)
    }
}
