//! A zip entry that is not compressed.

use std::io;

use super::{Bytes, Source};

/// It is read in place and in any order, so its checksum waits for [`Bytes::verify`].
pub struct Stored {
    /// The entry.
    pub bytes: Bytes,
    /// The CRC-32 that the zip claims for it.
    pub checksum: u32,
}

impl Source for Stored {
    fn len(&self) -> u64 {
        self.bytes.len
    }

    fn read_at(&self, offset: u64, into: &mut [u8]) -> io::Result<()> {
        self.bytes.source.read_at(self.bytes.start + offset, into)
    }

    fn as_slice(&self) -> Option<&[u8]> {
        self.bytes.in_memory()
    }

    fn unchecked_sum(&self) -> Option<u32> {
        Some(self.checksum)
    }
}
