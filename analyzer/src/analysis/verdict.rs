//! Whether ordering an image's conformances is worth doing, and for whom.

use swiftscope_model::{Ordering, PageFigures, Verdict, format};

use super::conformances::Record;
use super::linker::{Movable, descriptor_symbol, is_in_got, sources_of_names};
use super::pages::{Packing, Placement};
use super::scenarios::{audience, scenarios};
use crate::image::{Image, PageSize};
use crate::{Binary, Subject};

/// An order file has to be made anew for each release, so a smaller gain is not worth its upkeep.
const LEAST_PAGES_SAVED: u64 = 8;
const LEAST_PERCENT_SAVED: u64 = 10;

/// Judges the figures that `records` give at that page size.
pub fn verdict(subject: Subject<'_>, records: &[Record], size: PageSize, figures: &PageFigures) -> Verdict {
    let Subject { binary, image, .. } = subject;
    let movable = Movable::of(binary, records);
    let (reachable, reachable_pages) = if records.iter().all(|record| movable.contains(record.descriptor)) {
        (Ordering::Descriptors, figures.scan_pages.after)
    } else {
        let descriptors = Packing::of_descriptors(image, records, |descriptor| movable.contains(descriptor));
        let placement = Placement { descriptors, ..Placement::default() };
        (Ordering::Before, placement.touches(records, size).len() as u64)
    };
    let before = figures.scan_pages.before;
    let saved = before.saturating_sub(reachable_pages);
    let worthwhile = saved >= LEAST_PAGES_SAVED && saved * 100 >= before * LEAST_PERCENT_SAVED;

    let gain = format!("{} of {}", format::count(saved), format::counted(before, "page"));
    let outcome = match saved {
        0 => "An order file would save no pages here.".into(),
        _ if !worthwhile => {
            let how_much = if movable.is_known { "only" } else { "at most" };
            format!("An order file would save {how_much} {gain}: too little to be worth its upkeep.")
        }
        _ if !movable.is_known => format!(
            "An order file would save up to {gain}. It moves only public descriptors, and which those are \
             cannot be told without symbols: add the unstripped build."
        ),
        _ => {
            format!("An order file would save {gain} ({}) in each scan.", format::bytes(saved * size.bytes()))
        }
    };
    let scenarios = scenarios(subject);
    let summary = if records.is_empty() {
        "This image has no Swift conformances, so there is nothing to scan or to order.".into()
    } else {
        let saved_with_slots = before.saturating_sub(figures.scan_pages.after_with_slots);
        let public = records.iter().filter(|record| movable.contains(record.descriptor)).count() as u64;
        let sentences = [
            Some(outcome),
            (reachable == Ordering::Before).then(|| {
                let all = format::counted(records.len() as u64, "conformance");
                format!(
                    "In ELF only public descriptors move, and {} of its {all} have one.",
                    format::count(public)
                )
            }),
            (image.is_macho() && saved_with_slots > saved).then(|| {
                format!(
                    "LLD, which moves protocol slots too, would save {}.",
                    format::counted(saved_with_slots, "page")
                )
            }),
            (saved > 0 && image.is_macho()).then(|| missing_names(binary, records)).flatten(),
            Some(audience(image.platform, &scenarios)),
        ];
        sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
    };
    Verdict {
        reachable,
        reachable_pages,
        is_best_case: !movable.is_known,
        worthwhile,
        summary,
        limits: limits(image, records),
        scenarios,
    }
}

/// A sentence for a build that cannot give the whole order file. Only a stripped one, whose symbols are few,
/// is looked at: the first picture does not wait for a full symbol table.
fn missing_names(binary: &Binary, records: &[Record]) -> Option<String> {
    if !binary.image.is_stripped() || binary.names.sources().next().is_some() {
        return None;
    }
    let named =
        records.iter().filter(|record| descriptor_symbol(binary, record.descriptor).is_some()).count();
    (named < records.len()).then(|| {
        format!(
            "That takes the names of all its descriptors, and this build has {}: add {}.",
            if named == 0 { "none" } else { "only the public ones" },
            sources_of_names(&binary.image)
        )
    })
}

fn limits(image: &Image, records: &[Record]) -> Vec<String> {
    let mut limits = Vec::new();
    if image.is_macho() {
        limits.push(
            "Predictions are checked against LLD. Apple's classic linker cannot move protocol slots, and the \
             one in Xcode 15 and later is untested.",
        );
        limits.push("LLD also moves other slots of the same name, which can take a few more pages.");
        if records.iter().filter_map(|record| record.slot).any(|slot| is_in_got(image, slot)) {
            limits.push("Some slots lie in `__got`, where no linker moves them.");
        }
    } else {
        limits.push(
            "In ELF, LLD moves only public descriptors, and no slots. GNU ld and gold take no order file.",
        );
    }
    limits.push("Pages are not time: other work may have brought any of them into memory already.");
    limits.into_iter().map(Into::into).collect()
}
