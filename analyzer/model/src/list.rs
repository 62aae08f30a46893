//! Ranked lists, which the analyzer sorts, filters and pages.

use serde::{Deserialize, Serialize};

use crate::{Chip, Figure, ImageId, Item, Selection, Sort, SourceLine};

/// A list that the analyzer can rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ListKind {
    /// Single conformances.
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
    /// The types that each module casts to.
    Casts,
}

/// A window on a list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ListQuery {
    /// The images whose rows are ranked together.
    pub images: Vec<ImageId>,
    /// Which list.
    pub kind: ListKind,
    /// Which rows, in which order.
    pub selection: Selection,
    /// The rank of the first row wanted.
    pub offset: usize,
    /// How many rows are wanted at most.
    pub limit: usize,
    /// A row whose rank is wanted, as [`ListPage::found`].
    pub find: Option<Item>,
}

impl ListQuery {
    /// The first `limit` rows.
    pub fn top(limit: usize, images: Vec<ImageId>, kind: ListKind, selection: Selection) -> Self {
        Self { images, kind, selection, offset: 0, limit, find: None }
    }
}

/// One of several things to pick from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choice<Key = String> {
    /// What requests and links call it.
    pub key: Key,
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
    /// The image that has it.
    pub image: ImageId,
    /// Names the item in requests and links; the same whenever this binary is opened.
    pub id: String,
    /// Its name, as source would write it.
    pub title: String,
    /// Its module, if that is known.
    pub module: Option<String>,
    /// Where it is written, if DWARF says.
    pub source: Option<SourceLine>,
    /// A few words on what it is, such as `struct` or `boxed`.
    pub tags: Vec<String>,
    /// One figure for each of the list's columns.
    pub figures: Vec<Figure>,
}

impl Row {
    /// The id of the row for the modules or protocols that the binary does not name.
    pub const UNKNOWN: &str = "(unknown)";

    /// A row of the main image, without tags or figures.
    pub fn new(id: impl ToString, title: impl Into<String>, module: Option<&str>) -> Self {
        Self { id: id.to_string(), title: title.into(), module: module.map(Into::into), ..Self::default() }
    }

    /// What requests and links call it, as a row of that list.
    pub fn item(&self, kind: ListKind) -> Item {
        Item { image: self.image, kind, id: self.id.clone() }
    }

    /// What stands beside its title: its module, the name of its image, its line and its tags.
    pub fn about(&self, image: Option<&str>) -> Vec<String> {
        let module = self.module.as_deref();
        let image = image.filter(|image| Some(*image) != module);
        let homes = module.filter(|module| *module != self.title).into_iter().chain(image).map(String::from);
        homes.chain(self.source.as_ref().map(ToString::to_string)).chain(self.tags.clone()).collect()
    }

    /// The same row, with more tags.
    #[must_use]
    pub fn tagged(mut self, tags: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.tags.extend(tags.into_iter().map(Into::into));
        self
    }
}

/// The answer to a [`ListQuery`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ListPage {
    /// The figures that each row has; the list can be ranked by any.
    pub columns: Vec<Choice<Sort>>,
    /// The position in `columns` of the one that it is ranked by.
    pub sorted_by: usize,
    /// The filters on offer.
    pub chips: Vec<Choice<Chip>>,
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
    /// The rank of the row that stands for [`ListQuery::find`], if the selection keeps it.
    pub found: Option<usize>,
    /// What the reader must know to read this list rightly.
    pub notes: Vec<String>,
}
