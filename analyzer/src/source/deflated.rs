//! A compressed zip entry or ELF section, inflated only as far as it is read.

use std::io::{self, BufReader, Read};
use std::sync::{Mutex, PoisonError};

use flate2::CrcReader;
use flate2::bufread::DeflateDecoder;

use super::{Bytes, FileOffset, Source, Stream};

/// Large enough that reads from a Blob are few, small enough to look at the head of thousands of entries.
const BUFFER_SIZE: u64 = 256 << 10;

/// Headers are read several times from their first byte, so a read up to this size is kept.
const LARGEST_KEPT: usize = 64 << 10;

/// Keeps only its last small read, so one that goes further back starts over.
pub struct Deflated {
    compressed: Bytes,
    len: u64,
    checksum: Option<u32>,
    cursor: Mutex<Option<Cursor>>,
}

struct Cursor {
    decoder: CrcReader<DeflateDecoder<BufReader<Stream>>>,
    position: u64,
    /// The bytes just before `position`.
    recent: Vec<u8>,
}

impl Deflated {
    /// A deflate stream that claims that length and, in a zip, that CRC-32.
    pub fn new(compressed: Bytes, len: u64, checksum: Option<u32>) -> Self {
        Self { compressed, len, checksum, cursor: Mutex::new(None) }
    }

    fn start(&self) -> Cursor {
        let capacity = self.compressed.len().clamp(1, BUFFER_SIZE) as usize;
        let input = BufReader::with_capacity(capacity, self.compressed.stream(FileOffset(0)));
        Cursor { decoder: CrcReader::new(DeflateDecoder::new(input)), position: 0, recent: Vec::new() }
    }
}

impl Source for Deflated {
    fn len(&self) -> u64 {
        self.len
    }

    fn read_at(&self, offset: u64, into: &mut [u8]) -> io::Result<()> {
        let damaged = |cause: &dyn std::fmt::Display| {
            io::Error::other(format!("its compressed data is damaged: {cause}"))
        };
        let mut kept = self.cursor.lock().unwrap_or_else(PoisonError::into_inner);
        let resumable = kept.take().filter(|cursor| cursor.position - cursor.recent.len() as u64 <= offset);
        let mut cursor = resumable.unwrap_or_else(|| self.start());
        let behind = cursor.position.saturating_sub(offset) as usize;
        let (old, new) = into.split_at_mut(behind.min(into.len()));
        old.copy_from_slice(&cursor.recent[cursor.recent.len() - behind..][..old.len()]);
        io::copy(&mut cursor.decoder.by_ref().take(offset.saturating_sub(cursor.position)), &mut io::sink())
            .and_then(|_| cursor.decoder.read_exact(new))
            .map_err(|error| damaged(&error))?;
        let end = offset + into.len() as u64;
        if end > cursor.position {
            cursor.position = end;
            cursor.recent = if into.len() <= LARGEST_KEPT { into.to_vec() } else { Vec::new() };
        }
        if cursor.position < self.len {
            *kept = Some(cursor);
        } else if self.checksum.is_some_and(|checksum| cursor.decoder.crc().sum() != checksum) {
            return Err(damaged(&"the checksum is wrong"));
        }
        Ok(())
    }

    fn packed_len(&self) -> Option<u64> {
        Some(self.compressed.len())
    }
}
