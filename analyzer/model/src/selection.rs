//! Which rows of a list to show. Keys are spelled as links and the command have them.

use std::fmt;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use crate::Ordering;

/// Which rows to show.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Selection {
    /// The column to rank by, largest first; the first column if none.
    pub sort: Option<Sort>,
    /// Words that a row must all have: in its names, in any case, or as its address or symbol.
    pub search: String,
    /// Filters that a row must all pass. Of those that name a kind of row, one is enough.
    pub filters: Vec<Filter>,
    /// The modules to keep; all, if empty.
    pub modules: Vec<String>,
}

/// The key of a column.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
#[allow(missing_docs)]
pub enum Sort {
    Allocations,
    AsyncContext,
    Bytes,
    Captures,
    Casts,
    Closure,
    Conformances,
    Dead,
    Direct,
    Entries,
    Frame,
    Message,
    Padding,
    References,
    Releases,
    Retains,
    Samples,
    Saving,
    SelfSamples,
    Sites,
    Size,
    Table,
    Unclassified,
    /// Any other text. A list refuses it, and names its own columns.
    #[strum(default)]
    Misspelled(String),
}

/// The key of a filter that is either on or off.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display, EnumString)]
#[strum(serialize_all = "kebab-case")]
#[allow(missing_docs)]
pub enum Chip {
    Async,
    Box,
    Boxed,
    CapturesBox,
    Classes,
    Context,
    Direct,
    Dynamic,
    Existential,
    Generic,
    Indirect,
    Large,
    Objc,
    Protocol,
    Protocols,
    RunTime,
    Selectors,
    Unknown,
    ValueTypes,
    Values,
    WitnessTables,
    /// Any other text. A list refuses it, and names its own filters.
    #[strum(default)]
    Misspelled(String),
}

/// A test that rows must pass. Those with a value are for the lists of conformances.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Filter {
    /// One of [`ListPage::chips`](crate::ListPage::chips).
    Chip(Chip),
    /// `module:NAME`: declared by that module.
    Module(String),
    /// `protocol:NAME`: to that protocol.
    Protocol(String),
    /// `id:ID`: that row alone.
    Id(String),
    /// `page:NUMBER`: read from that page.
    Page {
        /// The page's address, divided by its size.
        number: u64,
        /// The size of a page, if not the image's own.
        size: Option<u64>,
        /// How the image is linked.
        ordering: Ordering,
    },
}

impl Sort {
    /// The key that is spelled so.
    pub fn named(text: &str) -> Self {
        text.parse().unwrap_or_else(|_| Self::Misspelled(text.into()))
    }
}

impl Filter {
    /// The filter that is spelled so.
    pub fn named(text: &str) -> Self {
        let misspelled = || Self::Chip(Chip::Misspelled(text.into()));
        match text.split_once(':') {
            Some(("module", name)) => Self::Module(name.into()),
            Some(("protocol", name)) => Self::Protocol(name.into()),
            Some(("id", id)) => Self::Id(id.into()),
            Some(("page", number)) => match number.parse() {
                Ok(number) => Self::Page { number, size: None, ordering: Ordering::Before },
                Err(_) => misspelled(),
            },
            _ => text.parse().map_or_else(|_| misspelled(), Self::Chip),
        }
    }
}

impl fmt::Display for Filter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Chip(chip) => chip.fmt(f),
            Self::Module(name) => write!(f, "module:{name}"),
            Self::Protocol(name) => write!(f, "protocol:{name}"),
            Self::Id(id) => write!(f, "id:{id}"),
            Self::Page { number, .. } => write!(f, "page:{number}"),
        }
    }
}
