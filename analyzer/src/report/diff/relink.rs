//! Measured against predicted pages, for a build that was linked again with an order file.

use swiftscope_model::{Relink, format};

use crate::report::saved::Snapshot;

pub(super) fn has_same_descriptors(old: &Snapshot, new: &Snapshot) -> bool {
    let size = |image: &Snapshot| (image.figures.conformances, image.figures.descriptor_bytes);
    size(old) == size(new)
}

fn is_packed(image: &Snapshot) -> bool {
    image.figures.descriptor_pages.before <= image.figures.descriptor_pages.after
}

/// Whether the old build's descriptors were scattered, and are now packed or at least on fewer pages.
pub(super) fn looks_relinked(old: &Snapshot, new: &Snapshot) -> bool {
    let has_gained = new.figures.descriptor_pages.before < old.figures.descriptor_pages.before;
    old.arch == new.arch
        && !is_packed(old)
        && (is_packed(new) || has_gained && has_same_descriptors(old, new))
        && new.figures.conformances * 2 > old.figures.conformances
}

/// The new build's pages beside those that the old one predicted.
pub(super) fn relink(old: &Snapshot, new: &Snapshot) -> Relink {
    let (before, measured) = (old.figures.scan_pages.before, new.figures.scan_pages.before);
    let (predicted, predicted_with_slots) =
        (old.verdict.reachable_pages, old.figures.scan_pages.after_with_slots);
    let outcome = match measured {
        _ if measured == predicted => "as predicted".into(),
        _ if measured == predicted_with_slots => "as predicted with its slots ordered too".into(),
        _ if measured < predicted => format!("{} fewer than predicted", format::count(predicted - measured)),
        _ => format!("{} more than predicted", format::count(measured - predicted)),
    };
    let mut summary = format!("A scan now touches {}, {outcome}.", format::counted(measured, "page"));
    if !has_same_descriptors(old, new) {
        summary += " The conformances changed too, and the prediction was for the old ones.";
    } else if old.verdict.is_best_case && measured > predicted {
        summary += " The old build has no symbols, so its prediction was the best case.";
    } else if measured >= before && predicted < before {
        summary += " Nothing was gained: check that the linker was given the order file.";
    }
    Relink { before, predicted, predicted_with_slots, measured, summary }
}
