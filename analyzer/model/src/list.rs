//! Ranked lists, which the analyzer sorts, filters and pages.

use serde::{Deserialize, Serialize};

use crate::{Figure, ImageId};

/// A list that the analyzer can rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ListKind {
    /// Single conformances. The filters `id:ID`, `page:N`, `module:NAME` and `protocol:NAME` narrow it further;
    /// `page-size:BYTES` and `ordering:descriptors` or `ordering:slots` say how pages are counted.
    Conformances,
    /// Modules, by the conformances that they declare. A row's id is the module's name.
    ConformanceModules,
    /// Protocols, by the conformances to them. A row's id is the protocol's name.
    ConformanceProtocols,
    /// Structs, classes, actors and enums.
    Types,
    /// Classes, witness tables, protocols and selectors.
    Dispatch,
    /// Functions, with their frames and call sites.
    Functions,
    /// Sites that allocate a closure context or a box.
    Closures,
    /// Sites that cast. The filter `protocol` keeps casts to protocols.
    Casts,
}

/// Which rows to show.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Selection {
    /// The key of the column to rank by, largest first; the first column if it is none of them.
    pub sort: Option<String>,
    /// Words that a row's name must all contain, in any case.
    pub search: String,
    /// Keys of filters that a row must all pass.
    pub filters: Vec<String>,
    /// The modules to keep; all, if empty.
    pub modules: Vec<String>,
}

/// A window on a list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ListQuery {
    /// The image to list.
    pub image: ImageId,
    /// Which list.
    pub kind: ListKind,
    /// Which rows, in which order.
    pub selection: Selection,
    /// The rank of the first row wanted.
    pub offset: usize,
    /// How many rows are wanted at most.
    pub limit: usize,
}

/// One of several things to pick from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choice {
    /// What requests and links call it.
    pub key: String,
    /// What the reader sees.
    pub label: String,
}

impl Choice {
    /// A choice with that key and label.
    pub fn new(key: impl Into<String>, label: impl Into<String>) -> Self {
        Self { key: key.into(), label: label.into() }
    }
}

/// One row of a list.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Row {
    /// Names the item in requests and links; the same whenever this binary is opened.
    pub id: String,
    /// Its name, as source would write it.
    pub title: String,
    /// Its module, if that is known.
    pub module: Option<String>,
    /// A few words on what it is, such as `struct` or `boxed`.
    pub tags: Vec<String>,
    /// One figure for each of the list's columns.
    pub figures: Vec<Figure>,
}

/// The answer to a [`ListQuery`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ListPage {
    /// The figures that each row has; the list can be ranked by any.
    pub columns: Vec<Choice>,
    /// The position in `columns` of the one that it is ranked by.
    pub sorted_by: usize,
    /// The filters on offer.
    pub filters: Vec<Choice>,
    /// How many rows the list has.
    pub total: usize,
    /// How many of them the selection keeps.
    pub matched: usize,
    /// The largest value in the ranking column among those, to scale bars by.
    pub largest: u64,
    /// The rank of the first of `rows`.
    pub offset: usize,
    /// The rows asked for.
    pub rows: Vec<Row>,
    /// What the reader must know to read this list rightly.
    pub notes: Vec<String>,
}
