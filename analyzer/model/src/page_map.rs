//! What a heatmap draws: runs of pages, with a count of things on each. It does not say what those things are.

use serde::{Deserialize, Serialize};

use crate::Flow;

/// Pages in which an order file may move things.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PageMap {
    /// The size of a page.
    pub page_size: u64,
    /// Bands next to each other may share a page.
    pub bands: Vec<PageBand>,
}

/// The pages of one section.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PageBand {
    /// What one of the things that it counts is called, such as `descriptor`.
    pub noun: String,
    /// Whether the map is about those things. The other bands stand aside, in grey.
    pub is_main: bool,
    /// The section's name.
    pub section: String,
    /// The number of its first page: that page's address divided by the page size.
    pub first_page: u64,
    /// How many things start on each page, as linked.
    pub before: Vec<u32>,
    /// The same once they are packed; as long as `before`.
    pub after: Vec<u32>,
    /// How the one becomes the other.
    pub flows: Vec<Flow>,
}

impl PageBand {
    /// Its heading, such as `Descriptors`.
    pub fn title(&self) -> String {
        let mut title = format!("{}s", self.noun);
        title.get_mut(..1).map(str::make_ascii_uppercase);
        title
    }

    /// Whether its counts and flows agree on how many pages it has.
    pub fn adds_up(&self) -> bool {
        let mut ends = self.flows.iter().map(|flow| flow.from.max(flow.to) as usize);
        self.after.len() == self.before.len() && ends.all(|page| page < self.before.len())
    }
}

/// One state of a [`PageMap`]. A step may show several side by side.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PagePanel {
    /// Its heading, if it needs one.
    pub title: String,
    /// The positions of the bands that are packed.
    pub packed: Vec<usize>,
    /// The numbers of the pages to show in colour, in the order in which they light up; all, if none.
    pub lit: Option<Vec<u64>>,
    /// The numbers of the pages to ring.
    pub ringed: Vec<u64>,
}
