//! The plain list of the symbols that ran, which tracing tools write in place of samples.

use std::io::{self, Cursor, Read};

use super::{HEAD_BYTES, ProfileError, ProfileFile, format_of};
use crate::input::{ensure_order_file, limits};
use crate::{Error, Result};

impl ProfileFile {
    /// Its text, if it is such a list. Otherwise it can still be read as a profile.
    pub fn symbol_list(&mut self) -> Result<Option<String>> {
        let unreadable = |error: io::Error| Error::Profile(self.name.clone(), ProfileError::from(error));
        let mut bytes = Vec::new();
        self.reader.by_ref().take(HEAD_BYTES).read_to_end(&mut bytes).map_err(unreadable)?;
        let head = String::from_utf8_lossy(&bytes);
        if head.trim().is_empty() || format_of(&bytes).is_some() || ensure_order_file(&head).is_err() {
            let rest = std::mem::replace(&mut self.reader, Box::new(io::empty()));
            self.reader = Box::new(Cursor::new(bytes).chain(rest));
            return Ok(None);
        }
        self.reader.by_ref().take(limits::ORDER_FILE_BYTES).read_to_end(&mut bytes).map_err(unreadable)?;
        let text = String::from_utf8_lossy(&bytes).into_owned();
        ensure_order_file(&text).map(|()| Some(text))
    }
}
