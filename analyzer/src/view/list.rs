//! What a list is: rows by position, one table of columns and one of filters.

use std::cell::RefCell;

use serde::{Serialize, Serializer};
use swiftscope_model::{Chip, Detail, Figure, Filter, Row, Sort, SourceLine};

use super::search::Places;
use crate::{Result, Subject};

/// The rows that one image gives a list. Names are read only for the rows that are shown or searched.
pub(super) trait List: Sized + 'static {
    /// The first is ranked by, unless another is chosen.
    const COLUMNS: &[Column<Self>];
    /// Those that come before them while the app has a profile.
    const MEASURED: &[Column<Self>] = &[];
    const CHIPS: &[Switch<Self>] = &[];
    /// How the filters that [`List::narrowing`] knows are spelled.
    const NARROWINGS: &[&str] = &[];

    async fn open(subject: Subject<'_>) -> Self;

    fn count(&self) -> usize;

    /// A row, but for its image and its figures.
    fn row(&self, subject: Subject<'_>, index: usize) -> Row;

    /// The row that stands for an id.
    fn position(&self, id: &str) -> Option<usize>;

    /// Whether a row is at one of the places that an address or a symbol in a search means.
    fn is_at(&self, index: usize, places: &Places) -> bool;

    /// What a search finds a row by, besides what the row shows.
    fn hidden_words(&self, _subject: Subject<'_>, _index: usize) -> String {
        String::new()
    }

    /// The test of a filter that carries a value; none if the list has no such filter.
    fn narrowing<'a>(&'a self, _subject: Subject<'_>, _filter: &'a Filter) -> Result<Option<Test<'a>>> {
        Ok(None)
    }

    /// What the reader must know to read the rows of these images rightly.
    fn notes(_lists: &[Self]) -> Vec<String> {
        Vec::new()
    }

    async fn detail(subject: Subject<'_>, id: &str) -> Result<Detail>;

    /// The fields that the command's `--json` gives an image.
    async fn json(subject: Subject<'_>) -> impl Serialize;
}

/// Whether the row at a position passes.
pub(super) type Test<'a> = Box<dyn Fn(usize) -> bool + 'a>;

/// A figure that every row has. Rows rank by its value or lower bound.
pub(super) struct Column<L> {
    pub key: Sort,
    pub label: &'static str,
    pub figure: fn(&L, usize) -> Figure,
}

pub(super) const fn column<L>(key: Sort, label: &'static str, figure: fn(&L, usize) -> Figure) -> Column<L> {
    Column { key, label, figure }
}

/// A filter that is either on or off.
pub(super) struct Switch<L> {
    pub key: Chip,
    pub label: &'static str,
    pub is_kind: bool,
    pub keeps: fn(&L, usize) -> bool,
}

/// A kind of row. Several kinds show the rows of each.
pub(super) const fn kind<L>(key: Chip, label: &'static str, keeps: fn(&L, usize) -> bool) -> Switch<L> {
    Switch { key, label, is_kind: true, keeps }
}

/// Something that a row of any kind can have. Several show the rows that have them all.
pub(super) const fn only<L>(key: Chip, label: &'static str, keeps: fn(&L, usize) -> bool) -> Switch<L> {
    Switch { key, label, is_kind: false, keeps }
}

/// Rows of JSON that are made as they are written, and so can be written only once.
pub(super) struct Streamed<I>(RefCell<I>);

impl<I> Streamed<I> {
    pub fn new(rows: I) -> Self {
        Self(rows.into())
    }
}

impl<I: Iterator<Item: Serialize>> Serialize for Streamed<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_seq(&mut *self.0.borrow_mut())
    }
}

/// The same, each with its `source`.
pub(super) fn with_source<T: Serialize>(
    rows: impl Iterator<Item = T>,
    source: impl Fn(&T) -> Option<SourceLine>,
) -> impl Serialize {
    #[derive(Serialize)]
    struct Whole<T> {
        #[serde(flatten)]
        row: T,
        source: Option<SourceLine>,
    }
    Streamed::new(rows.map(move |row| Whole { source: source(&row), row }))
}
