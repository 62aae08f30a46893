//! What is known about one row of a list.

use serde::{Deserialize, Serialize};

use crate::{Costs, Figure, Hue, ImageId, Known, ListKind, OptionKey, Options, SceneKey, SourceLine};

/// One row of one list.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Item {
    /// The image that has it.
    pub image: ImageId,
    /// The list that has it.
    pub kind: ListKind,
    /// Its [`Row::id`](crate::Row::id).
    pub id: String,
}

/// An item, and one of its scenes.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Link {
    /// The item.
    pub item: Item,
    /// One of [`Detail::scenes`]; the first if none.
    pub scene: Option<SceneKey>,
    /// The scene's options; defaults apply to those left out.
    pub options: Options,
}

impl Link {
    /// A link to an item's first scene.
    pub fn to(image: ImageId, kind: ListKind, id: impl Into<String>) -> Self {
        Self { item: Item { image, kind, id: id.into() }, scene: None, options: Options::new() }
    }

    /// The same link, to the scene with that key.
    #[must_use]
    pub fn scene(mut self, key: SceneKey) -> Self {
        self.scene = Some(key);
        self
    }

    /// The same link, with one more option set.
    #[must_use]
    pub fn option(mut self, key: OptionKey, value: impl Into<String>) -> Self {
        self.options.insert(key, value.into());
        self
    }
}

/// The answer to a request for an [`Item`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Detail {
    /// Its name, as source would write it.
    pub title: String,
    /// What it is and where, such as `struct in Checkout`.
    pub subtitle: String,
    /// Its name in full, shown on request.
    pub full_name: Option<String>,
    /// Its mangled name, shown on request.
    pub symbol: Option<String>,
    /// Where it is written, if DWARF says.
    pub source: Option<SourceLine>,
    /// Its few headline figures.
    pub facts: Vec<Fact>,
    /// What its calls cost, if it is a function.
    pub costs: Option<Costs>,
    /// Its animations, the best first.
    pub scenes: Vec<SceneKey>,
    /// Everything else, in reading order.
    pub sections: Vec<Section>,
}

/// A figure with a label.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fact {
    /// What it is.
    pub label: String,
    /// How much.
    pub figure: Figure,
}

impl Fact {
    /// A fact with that label.
    pub fn new(label: impl Into<String>, figure: Figure) -> Self {
        Self { label: label.into(), figure }
    }
}

/// A titled part of a [`Detail`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Section {
    /// Its heading.
    pub title: String,
    /// A sentence or two under the heading.
    pub note: Option<String>,
    /// What it shows.
    pub content: Content,
}

/// The body of a [`Section`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Content {
    /// Nothing but the note.
    None,
    /// A table.
    Table(Table),
    /// The bytes of a value.
    ByteMap(ByteMap),
    /// Figures drawn as bars on one scale.
    Bars(Vec<Fact>),
    /// Lines of code.
    Code(String),
}

/// Rows of text under headings.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Table {
    /// The headings.
    pub columns: Vec<String>,
    /// One entry for each heading, in each row.
    pub rows: Vec<Vec<Entry>>,
}

impl Content {
    /// A table of those rows.
    pub fn table(columns: &[&str], rows: impl IntoIterator<Item = Vec<Entry>>) -> Self {
        let columns = columns.iter().map(|column| (*column).into()).collect();
        Self::Table(Table { columns, rows: rows.into_iter().collect() })
    }
}

/// One cell of a [`Table`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    /// What it says.
    pub text: String,
    /// How that is known.
    pub known: Known,
    /// The mangled name behind it, shown on request.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub symbol: Option<String>,
    /// Where it leads.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link: Option<Link>,
}

impl Entry {
    /// Plain text that the binary states.
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), known: Known::Read, symbol: None, link: None }
    }
}

impl From<Figure> for Entry {
    fn from(figure: Figure) -> Self {
        Self { known: figure.known, ..Self::text(figure.to_string()) }
    }
}

/// The bytes of a value, field by field.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ByteMap {
    /// How many bytes to draw. Maps that are compared share it.
    pub bytes: u64,
    /// Fields and padding, in order.
    pub spans: Vec<Span>,
}

/// A run of bytes in a [`ByteMap`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    /// The field's name, or what else the bytes are.
    pub name: String,
    /// The field's type; empty for padding and tags.
    pub type_name: String,
    /// From the start of the whole map; none if it is laid out at run time.
    pub offset: Option<u64>,
    /// None if the binary does not say.
    pub size: Option<u64>,
    /// What the bytes hold.
    pub hue: Hue,
    /// How the offset and size are known.
    pub known: Known,
    /// The type's own row.
    pub link: Option<Link>,
    /// Its own fields, which open in place.
    pub children: Vec<Span>,
}
