//! A range that is read whole, once, when it is first needed.

use std::borrow::Cow;
use std::sync::OnceLock;

use super::Bytes;
use crate::Result;

/// A section or a table. A read from a Blob costs milliseconds whatever its size, so each is read whole.
pub struct Extent {
    bytes: Bytes,
    copy: OnceLock<Result<Vec<u8>>>,
}

impl Extent {
    /// An extent that has not been read yet.
    pub fn new(bytes: Bytes) -> Self {
        Self { bytes, copy: OnceLock::new() }
    }

    /// Its range, for a read that need not be kept.
    pub fn bytes(&self) -> &Bytes {
        &self.bytes
    }

    /// Its contents.
    pub fn get(&self) -> Result<&[u8]> {
        if let Some(bytes) = self.bytes.in_memory() {
            return Ok(bytes);
        }
        self.copy.get_or_init(|| self.bytes.read().map(Cow::into_owned)).as_deref().map_err(Clone::clone)
    }
}
