//! Places in the user's source.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Hue, Link};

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

/// What a function's calls cost, place by place.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Costs {
    /// A word that the line of its declaration must hold, if the source is that of this build.
    pub declared_name: Option<String>,
    /// In order, and none without a cost or samples.
    pub places: Vec<(CostPlace, Vec<Cost>)>,
    /// What the app's profile says of them.
    pub samples: Option<PlaceSamples>,
}

/// The samples that were taken at the places of a function, or in what those call.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlaceSamples {
    /// How many the whole profile has.
    pub of_profile: u64,
    /// In order.
    pub by_place: Vec<(CostPlace, u64)>,
}

/// Where in a function a cost is.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CostPlace {
    /// On one of its lines.
    Line(SourceLine),
    /// So many bytes into its code, where DWARF says nothing.
    Offset(u64),
    /// At sites that have no line and are not told apart.
    Elsewhere,
}

/// Call sites at one place that cost the same.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cost {
    /// Such as `allocation of 48 B`.
    pub text: String,
    /// What it is about.
    pub hue: Hue,
    /// How many there are.
    pub sites: u32,
    /// The samples of the app's profile that were taken in them.
    pub samples: u64,
    /// Whether a path leads from each back to itself.
    pub in_loop: bool,
    /// The line of other code that was inlined here, and brought it.
    pub inlined_from: Option<SourceLine>,
    /// What shows the first of them.
    pub link: Link,
}
