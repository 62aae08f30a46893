//! What findings are worked out from, over all the images that are asked about.

use std::borrow::Cow;

use swiftscope_model::{Figure, FindingItem, ImageId, Link, ListKind, PageFigures, Verdict};

use crate::analysis::conformances::UNKNOWN;
use crate::report::inventory::{ByModule, Inventory, known_module};
use crate::report::unread::Unread;

/// What is known of one image.
pub(super) struct ImageEvidence<'a> {
    pub name: &'a str,
    pub figures: PageFigures,
    pub verdict: Cow<'a, Verdict>,
    /// None in a trimmed report.
    pub inventory: Option<Cow<'a, Inventory>>,
    pub unread: Vec<Unread>,
    /// The open image, if findings are to link to their scenes in it.
    pub link_to: Option<ImageId>,
}

pub(super) struct Evidence<'a> {
    pub images: &'a [ImageEvidence<'a>],
    /// The modules to keep; if empty, all that the user can change.
    pub modules: &'a [String],
}

/// An image and a module in it.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub image: &'a ImageEvidence<'a>,
    pub module: &'a str,
}

impl PartialEq for Place<'_> {
    fn eq(&self, other: &Self) -> bool {
        (self.image.name, self.module) == (other.image.name, other.module)
    }
}

/// Whether a module comes with the toolchain or the system. A static runtime, imported C types and inlining
/// put their things into an app.
pub(super) fn is_system_module(module: &str) -> bool {
    const MODULES: [&str; 22] = [
        "Swift",
        "_Concurrency",
        "_StringProcessing",
        "_RegexParser",
        "RegexBuilder",
        "Synchronization",
        "Observation",
        "Dispatch",
        "Foundation",
        "FoundationEssentials",
        "FoundationInternationalization",
        "FoundationNetworking",
        "FoundationXML",
        "_FoundationCollections",
        "ObjectiveC",
        "CoreFoundation",
        "CoreGraphics",
        "Combine",
        "SwiftUI",
        "SwiftData",
        "__C",
        "__C_Synthesized",
    ];
    MODULES.contains(&module)
}

impl<'a> Evidence<'a> {
    pub fn inventories(&self) -> impl Iterator<Item = (&'a ImageEvidence<'a>, &'a Inventory)> + use<'a> {
        self.images.iter().filter_map(|image| Some((image, image.inventory.as_deref()?)))
    }

    /// Whether a module's things count. Those of unknown module may be the user's, so they always do.
    pub fn keeps(&self, module: &str) -> bool {
        match self.modules {
            [] => !is_system_module(module),
            kept => module == UNKNOWN || kept.iter().any(|kept| kept == module),
        }
    }

    /// The entries of one list, in every image and module.
    pub fn all<T: 'a>(
        &self,
        list: fn(&Inventory) -> &ByModule<T>,
    ) -> impl Iterator<Item = (Place<'a>, &'a T)> + use<'a, T> {
        self.inventories().flat_map(move |(image, inventory)| {
            list(inventory).iter().map(move |(module, entry)| (Place { image, module }, entry))
        })
    }

    /// Those in the modules that count.
    pub fn kept<T: 'a>(
        &self,
        list: fn(&Inventory) -> &ByModule<T>,
    ) -> impl Iterator<Item = (Place<'a>, &'a T)> {
        self.all(list).filter(|(place, _)| self.keeps(place.module))
    }

    /// An item that leads to the row with that id.
    pub fn item(
        &self,
        place: Place<'_>,
        name: &str,
        figure: Figure,
        row: (ListKind, Option<&str>),
    ) -> FindingItem {
        FindingItem {
            name: name.into(),
            module: known_module(place.module),
            image: (self.images.len() > 1).then(|| place.image.name.into()),
            source: None,
            figure,
            note: (place.module == UNKNOWN && !self.modules.is_empty()).then(|| "module unknown".into()),
            link: place.image.link_to.zip(row.1).map(|(image, id)| Link::to(image, row.0, id)),
        }
    }
}

/// The item with a few more words.
pub(super) fn noted(mut item: FindingItem, note: Option<String>) -> FindingItem {
    item.note = note.into_iter().chain(item.note).reduce(|notes, next| format!("{notes}, {next}"));
    item
}
