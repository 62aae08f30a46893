//! The pages that a conformance scan touches, and the order file that packs them.

use serde::{Deserialize, Serialize};

use crate::{CodePages, ImageId, PageBand, PageMap, PagePanel, format};

/// How the image is linked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ordering {
    /// As it is.
    #[default]
    Before,
    /// With its descriptors packed in record order.
    Descriptors,
    /// With its protocol slots packed as well.
    Slots,
}

/// The pages on which descriptors start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct DescriptorPages {
    /// As linked.
    pub before: u64,
    /// With the descriptors packed.
    pub after: u64,
}

/// The pages that one scan touches: records, descriptors and protocol slots.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ScanPages {
    /// As linked.
    pub before: u64,
    /// With the descriptors packed.
    pub after: u64,
    /// With the slots packed as well.
    pub after_with_slots: u64,
}

impl ScanPages {
    /// The figure for one ordering.
    pub fn of(&self, ordering: Ordering) -> u64 {
        match ordering {
            Ordering::Before => self.before,
            Ordering::Descriptors => self.after,
            Ordering::Slots => self.after_with_slots,
        }
    }
}

/// The page figures of one image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PageFigures {
    /// The size of a page.
    pub page_size: u64,
    /// Non-null conformance records.
    pub conformances: u64,
    /// The size of the distinct descriptors, trailing objects included.
    pub descriptor_bytes: u64,
    /// The pages on which they start.
    pub descriptor_pages: DescriptorPages,
    /// The pages of a whole scan.
    pub scan_pages: ScanPages,
}

/// What a scan reads in a [`Band`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BandKind {
    /// Conformance descriptors.
    Descriptors,
    /// The records that point at them.
    Records,
    /// The slots that hold their protocols' addresses.
    Slots,
}

/// Some things that ordering moves from one page of a [`Band`] to another, or leaves there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flow {
    /// Their page before, as a position in the band.
    pub from: u32,
    /// Their page after.
    pub to: u32,
    /// How many they are.
    pub count: u32,
}

/// The pages of one section that a scan reads from. Bands next to each other may share a page.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Band {
    /// What the scan reads there.
    pub kind: BandKind,
    /// The section's name.
    pub section: String,
    /// The number of the band's first page: its address divided by the page size.
    pub first_page: u64,
    /// How many things start on each page, as linked.
    pub before: Vec<u32>,
    /// The same once they are packed; as long as `before`.
    pub after: Vec<u32>,
    /// How the one becomes the other.
    pub flows: Vec<Flow>,
}

impl Band {
    /// Whether that ordering packs this band.
    pub fn is_packed(&self, ordering: Ordering) -> bool {
        match self.kind {
            BandKind::Descriptors => ordering != Ordering::Before,
            BandKind::Records => false,
            BandKind::Slots => ordering == Ordering::Slots,
        }
    }

    /// The count on each page under that ordering.
    pub fn counts(&self, ordering: Ordering) -> &[u32] {
        if self.is_packed(ordering) { &self.after } else { &self.before }
    }
}

/// What a heatmap is drawn from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PageGrid {
    /// The totals.
    pub figures: PageFigures,
    /// Descriptor bands, then the record band, then slot bands.
    pub bands: Vec<Band>,
}

impl PageGrid {
    /// What there is to draw.
    pub fn map(&self) -> PageMap {
        let band = |band: &Band| {
            let Band { kind, section, first_page, before, after, flows } = band.clone();
            let noun = match kind {
                BandKind::Descriptors => "descriptor",
                BandKind::Records => "record",
                BandKind::Slots => "protocol slot",
            };
            let is_main = kind == BandKind::Descriptors;
            PageBand { noun: noun.into(), is_main, section, first_page, before, after, flows }
        };
        PageMap { page_size: self.figures.page_size, bands: self.bands.iter().map(band).collect() }
    }

    /// That map under an ordering.
    pub fn panel(&self, ordering: Ordering) -> PagePanel {
        let packed = (0..self.bands.len()).filter(|band| self.bands[*band].is_packed(ordering)).collect();
        PagePanel { packed, ..PagePanel::default() }
    }

    /// The same in a few words.
    pub fn summary(&self, ordering: Ordering) -> String {
        let pages = format::counted(self.figures.scan_pages.of(ordering), "page");
        format!("a scan of {} touches {pages}", format::counted(self.figures.conformances, "conformance"))
    }
}

/// Whether users in one situation pay for the scan.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scenario {
    /// What requests and links call it.
    pub key: String,
    /// The situation, in a few words.
    pub label: String,
    /// Whether the image's records are scanned there.
    pub scans: bool,
    /// Whether users of this image can be in it, given its platform and minimum OS.
    pub applies: bool,
    /// Why it scans or does not.
    pub explanation: String,
}

/// Whether ordering is worth doing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Verdict {
    /// The best ordering that this image's usual linker reaches in full.
    pub reachable: Ordering,
    /// The pages of a scan with all that this linker can move moved: the headline.
    pub reachable_pages: u64,
    /// Whether that assumes that all can move, in an ELF without the symbols that would tell.
    #[serde(default)]
    pub is_best_case: bool,
    /// Whether it saves enough to bother.
    pub worthwhile: bool,
    /// What it saves and for whom, in a sentence or two.
    pub summary: String,
    /// Where the prediction is only an estimate.
    pub limits: Vec<String>,
    /// The situations, those that apply first.
    pub scenarios: Vec<Scenario>,
}

/// Everything that the heatmap of one image shows.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Heatmap {
    /// The pages.
    pub grid: PageGrid,
    /// What they mean.
    pub verdict: Verdict,
}

/// Which pages to work out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PagesQuery {
    /// The image.
    pub image: ImageId,
    /// A power of two; the platform's own if none.
    pub page_size: Option<u64>,
}

/// A page that holds some of the chosen conformances.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LitPage {
    /// Its number.
    pub page: u64,
    /// How many of their descriptors start on it.
    pub count: u32,
}

/// A linker that takes order files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Linker {
    /// Xcode's, which moves descriptors.
    #[default]
    Apple,
    /// LLVM's, which moves protocol slots too.
    Lld,
}

/// A build setting that passes an order file to the linker.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BuildSetting {
    /// Xcode, SwiftPM or Bazel.
    pub tool: String,
    /// What to paste.
    pub text: String,
}

/// An order file, and what it is predicted to do.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct OrderFile {
    /// A name to save it under.
    pub file_name: String,
    /// Its contents.
    #[serde(with = "crate::beside")]
    pub text: String,
    /// The image's distinct descriptors.
    pub descriptors: u64,
    /// How many of those have a known name, and so are listed.
    pub named: u64,
    /// How many slot names are listed.
    pub slots: u64,
    /// The pages of a scan once just the listed names have moved.
    pub predicted_scan_pages: u64,
    /// The pages of the functions that it lists, if it lists any.
    pub code_pages: Option<CodePages>,
    /// What to know before using it.
    pub notes: Vec<String>,
    /// How to use it.
    pub settings: Vec<BuildSetting>,
}

/// The moment at which a scan first reads from a page.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Touch {
    /// How many records were read before the one that leads there.
    pub record: u32,
    /// The page's number.
    pub page: u64,
}
