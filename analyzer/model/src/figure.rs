//! Numbers that know how they are known.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::format;

/// How a figure is known. It has no default: whoever states a figure says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Known {
    /// The binary states it.
    Read,
    /// It follows from the binary by the ABI's rules.
    Computed,
    /// A profile counted it.
    Measured,
    /// Run-time state that no file holds, or a link that has not happened.
    Modelled,
    /// The binary does not say.
    Unknown,
}

impl Known {
    /// The word that the page and the command show.
    pub fn label(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Computed => "computed",
            Self::Measured => "measured",
            Self::Modelled => "modelled",
            Self::Unknown => "unknown",
        }
    }
}

/// What a figure counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    /// Things; the label beside the figure says which.
    Count,
    /// Bytes.
    Bytes,
}

/// A number with its provenance.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Figure {
    /// The number. When `known` is [`Known::Unknown`] it is a lower bound, if there is one.
    pub value: Option<u64>,
    /// What it counts.
    pub unit: Unit,
    /// How it is known.
    pub known: Known,
    /// Why it is unknown.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

impl Figure {
    /// A size.
    pub fn bytes(value: u64, known: Known) -> Self {
        Self { value: Some(value), unit: Unit::Bytes, known, reason: None }
    }

    /// A number of things.
    pub fn count(value: u64, known: Known) -> Self {
        Self { value: Some(value), unit: Unit::Count, known, reason: None }
    }

    /// A figure that the binary does not give, with a lower bound if one is certain.
    pub fn unknown(unit: Unit, at_least: Option<u64>, reason: impl Into<String>) -> Self {
        Self { value: at_least, unit, known: Known::Unknown, reason: Some(reason.into()) }
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(value) = self.value else { return f.write_str("unknown") };
        if self.known == Known::Unknown {
            f.write_str("≥ ")?;
        }
        f.write_str(&match self.unit {
            Unit::Count => format::count(value),
            Unit::Bytes => format::bytes(value),
        })
    }
}
