//! A compressed zip entry, inflated only as far as it is read.

use std::cell::RefCell;
use std::io::{self, BufReader, Read};

use flate2::CrcReader;
use flate2::bufread::DeflateDecoder;

use super::{Bytes, Source, Stream};

/// Large enough that reads from a Blob are few, small enough to look at the head of thousands of entries.
const BUFFER_SIZE: u64 = 256 << 10;

/// Keeps nothing that it has inflated, so a read that goes backwards starts over.
pub struct Deflated {
    compressed: Bytes,
    len: u64,
    checksum: u32,
    cursor: RefCell<Option<Cursor>>,
}

struct Cursor {
    decoder: CrcReader<DeflateDecoder<BufReader<Stream>>>,
    position: u64,
}

impl Deflated {
    /// An entry that claims that length and CRC-32.
    pub fn new(compressed: Bytes, len: u64, checksum: u32) -> Self {
        Self { compressed, len, checksum, cursor: RefCell::new(None) }
    }

    fn start(&self) -> Cursor {
        let capacity = self.compressed.len().clamp(1, BUFFER_SIZE) as usize;
        let input = BufReader::with_capacity(capacity, self.compressed.stream());
        Cursor { decoder: CrcReader::new(DeflateDecoder::new(input)), position: 0 }
    }
}

impl Source for Deflated {
    fn len(&self) -> u64 {
        self.len
    }

    fn read_at(&self, offset: u64, into: &mut [u8]) -> io::Result<()> {
        let damaged =
            |cause: &dyn std::fmt::Display| io::Error::other(format!("its zip entry is damaged: {cause}"));
        let resumable = self.cursor.take().filter(|cursor| cursor.position <= offset);
        let Cursor { mut decoder, position } = resumable.unwrap_or_else(|| self.start());
        io::copy(&mut decoder.by_ref().take(offset - position), &mut io::sink())
            .and_then(|_| decoder.read_exact(into))
            .map_err(|error| damaged(&error))?;
        let position = offset + into.len() as u64;
        if position < self.len {
            self.cursor.replace(Some(Cursor { decoder, position }));
        } else if decoder.crc().sum() != self.checksum {
            return Err(damaged(&"the checksum is wrong"));
        }
        Ok(())
    }

    fn packed_len(&self) -> Option<u64> {
        Some(self.compressed.len())
    }
}
