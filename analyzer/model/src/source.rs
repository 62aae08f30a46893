//! Places in the user's source.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A line of a file. It is written as the file's name and the line: `Till.swift:12`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SourceLine {
    /// The path that the file had when it was compiled.
    pub file: String,
    /// From 1.
    pub line: u32,
}

impl SourceLine {
    /// The last part of the path.
    pub fn file_name(&self) -> &str {
        self.file.rsplit('/').next().unwrap_or_default()
    }

    /// With the whole path, as compilers write a place.
    pub fn in_full(&self) -> String {
        format!("{}:{}", self.file, self.line)
    }
}

impl fmt::Display for SourceLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file_name(), self.line)
    }
}
