//! Animations, as data. A step is a whole picture, so it looks the same however it was reached.
//!
//! A scene says what there is and never where: the stage places it. Ids tie a block or a cell to itself
//! in other steps, and share one namespace.

use serde::{Deserialize, Serialize};

use crate::{Choice, Known, Link, OptionKey, PageMap, PagePanel, SourceLine};

/// What a thing is. Each has one colour everywhere.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Hue {
    /// Plain data, which is copied bit by bit.
    #[default]
    Value,
    /// A counted reference, or a reference count.
    Reference,
    /// Type metadata, tables, descriptors and tags, or a pointer to them.
    Metadata,
    /// Instructions, or a pointer to them.
    Code,
    /// Bookkeeping of calls: saved registers, frame records, context and slab headers.
    Linkage,
    /// Padding and unused room.
    Padding,
}

impl Hue {
    /// What style sheets call it.
    pub fn key(self) -> &'static str {
        self.into()
    }
}

/// A kind of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RegionKind {
    /// Lines of text that are the subject, one to a cell.
    Listing,
    /// The instructions that cause what happens elsewhere. Their blocks show them only to a reader who asks.
    Instructions,
    /// The processor's registers.
    Registers,
    /// A thread's stack. Blocks are listed from the caller down.
    Stack,
    /// The heap, and tables that the runtime keeps there.
    Heap,
    /// What the file maps: metadata, code and globals.
    Binary,
}

impl RegionKind {
    /// Whether its cells are lines of text, and not memory.
    pub fn is_text(self) -> bool {
        matches!(self, Self::Listing | Self::Instructions)
    }
}

/// A fixed area of the stage.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Region {
    /// What blocks call it.
    pub id: String,
    /// What kind of memory it is.
    pub kind: RegionKind,
    /// Its heading.
    pub title: String,
    /// Its column, from 0 at the left. The regions of one column are stacked in order.
    pub column: u8,
}

/// Where a cell or block stands in a step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Emphasis {
    /// There, and untouched by this step.
    #[default]
    Normal,
    /// What this step reads, writes or runs.
    Active,
    /// Dead: freed, consumed, popped or skipped.
    Faded,
}

/// One row of a block: a field, a slot, a register or an instruction.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cell {
    /// The same in every step.
    pub id: String,
    /// What stands in the margin: an offset such as `+16`, or the end of an address.
    pub margin: String,
    /// What it is called.
    pub label: String,
    /// What it holds now.
    pub value: String,
    /// The variable that it is a part of, if that takes several cells in a row, as an existential's words do.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub group: String,
    /// How many bytes it takes, if it is memory of a known size.
    pub bytes: Option<u64>,
    /// What it is.
    pub hue: Hue,
    /// How it is known.
    pub known: Known,
    /// Its part in this step.
    pub emphasis: Emphasis,
    /// Where it leads.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link: Option<Link>,
}

impl Cell {
    /// A cell at rest that holds nothing yet.
    pub fn new(id: impl Into<String>, label: impl Into<String>, hue: Hue, known: Known) -> Self {
        let (id, label, [margin, value, group]) = (id.into(), label.into(), Default::default());
        Self {
            id,
            margin,
            label,
            value,
            group,
            bytes: None,
            hue,
            known,
            emphasis: Emphasis::Normal,
            link: None,
        }
    }
}

/// A titled run of cells: a frame, an object, a table or a listing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Block {
    /// The same in every step.
    pub id: String,
    /// The id of its region.
    pub region: String,
    /// Its heading; it has none if this is empty.
    pub title: String,
    /// A word or two beside the heading, such as its size or address.
    pub note: String,
    /// How it is known.
    pub known: Known,
    /// Its part in this step.
    pub emphasis: Emphasis,
    /// Its rows, top to bottom.
    pub cells: Vec<Cell>,
}

impl Block {
    /// A block at rest, without a note.
    pub fn new(id: &str, region: &str, title: impl Into<String>, known: Known, cells: Vec<Cell>) -> Self {
        let (id, region, title) = (id.into(), region.into(), title.into());
        Self { id, region, title, note: String::new(), known, emphasis: Emphasis::Normal, cells }
    }
}

/// A pointer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Arrow {
    /// The id of the cell that holds it.
    pub from: String,
    /// The id of the cell or block that it points at.
    pub to: String,
    /// Whether this step makes or follows it.
    pub active: bool,
}

/// A value that glides from one cell to another as a step begins.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Transfer {
    /// The id of the cell or block that it leaves.
    pub from: String,
    /// The id of the cell that it reaches.
    pub to: String,
}

/// A running tally under the stage, such as retains or dependent loads.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counter {
    /// What it counts.
    pub label: String,
    /// How many so far.
    pub value: u64,
}

/// One picture and one sentence.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    /// Names this moment for the tour, such as `retain`. Several steps may share one.
    pub key: String,
    /// The sentence. Text between backticks is code.
    pub caption: String,
    /// The blocks, each region's from top to bottom.
    pub blocks: Vec<Block>,
    /// The pointers.
    pub arrows: Vec<Arrow>,
    /// The values that move.
    pub transfers: Vec<Transfer>,
    /// The tallies.
    pub counters: Vec<Counter>,
    /// The states of the scene's heatmap that show, side by side under the blocks.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub panels: Vec<PagePanel>,
    /// The line of source that is running, if DWARF says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<SourceLine>,
    /// The end of what the program has printed so far.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub output: String,
}

impl Step {
    /// Brings it to rest: nothing is active, and nothing moves.
    pub fn settle(&mut self) {
        for block in &mut self.blocks {
            let emphases = block.cells.iter_mut().map(|cell| &mut cell.emphasis).chain([&mut block.emphasis]);
            emphases.filter(|it| **it == Emphasis::Active).for_each(|it| *it = Emphasis::Normal);
        }
        self.arrows.iter_mut().for_each(|arrow| arrow.active = false);
        self.transfers.clear();
    }
}

/// Something about a scene that the reader may change, such as the receiver's class.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Control {
    /// Its key in [`Options`](crate::Options).
    pub key: OptionKey,
    /// What the reader sees.
    pub label: String,
    /// What it can be set to.
    pub choices: Vec<Choice>,
    /// The key of the choice in force.
    pub chosen: String,
}

/// An animation.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scene {
    /// What it shows.
    pub title: String,
    /// What is modelled or left out in it.
    pub note: Option<String>,
    /// What the reader may change.
    pub controls: Vec<Control>,
    /// A sentence for each of the reader's options that it does not have, and has left at its default.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ignored: Vec<String>,
    /// The areas of the stage.
    pub regions: Vec<Region>,
    /// Its heatmap, if it has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pages: Option<PageMap>,
    /// Its steps. Never empty.
    pub steps: Vec<Step>,
}
