//! Whether ordering an image's conformances is worth doing, and for whom.

use swiftscope_model::{Ordering, Os, PageFigures, Platform, Scenario, Verdict, format};

use super::conformances::Record;
use super::pages::{Packing, Placement};
use super::scenarios::{LATER_LAUNCH, scenarios};
use crate::Binary;
use crate::image::{Address, PageSize};

/// An order file has to be made anew for each release, so a smaller gain is not worth its upkeep.
const LEAST_PAGES_SAVED: u64 = 8;
const LEAST_PERCENT_SAVED: u64 = 10;

/// Whether the linker can move a descriptor on its own. In ELF only a public one has a section to itself.
pub fn is_movable(binary: &Binary, descriptor: Address) -> bool {
    binary.image.is_macho() || binary.names.at(descriptor).any(|symbol| symbol.is_exported)
}

/// Judges the figures that `records` give at that page size.
pub fn verdict(binary: &Binary, records: &[Record], size: PageSize, figures: &PageFigures) -> Verdict {
    let image = &*binary.image;
    let (reachable, reachable_pages) = if records.iter().all(|record| is_movable(binary, record.descriptor)) {
        (Ordering::Descriptors, figures.scan_pages.after)
    } else {
        let descriptors =
            Packing::of_descriptors(image, records, |descriptor| is_movable(binary, descriptor));
        (
            Ordering::Before,
            Placement { descriptors, ..Placement::default() }.touches(records, size).len() as u64,
        )
    };
    let before = figures.scan_pages.before;
    let saved = before.saturating_sub(reachable_pages);
    let worthwhile = saved >= LEAST_PAGES_SAVED && saved * 100 >= before * LEAST_PERCENT_SAVED;

    let scenarios = scenarios(image.platform);
    let gain = format!("{} of {}", format::count(saved), format::counted(before, "page"));
    let audience = audience(image.platform, &scenarios);
    let summary = match (records.len(), saved) {
        (0, _) => "This image has no Swift conformances, so there is nothing to scan or to order.".into(),
        (_, 0) => format!("An order file would save no pages here. {audience}"),
        _ if !worthwhile => {
            format!("An order file would save only {gain}: too little to be worth its upkeep. {audience}")
        }
        _ => format!(
            "An order file would save {gain} ({}) in each scan. {audience}",
            format::bytes(saved * size.bytes())
        ),
    };
    Verdict { reachable, reachable_pages, worthwhile, summary, limits: limits(binary, records), scenarios }
}

fn audience(platform: Platform, scenarios: &[Scenario]) -> &'static str {
    let applicable = || scenarios.iter().filter(|scenario| scenario.applies);
    let has_table = applicable().any(|scenario| scenario.key == LATER_LAUNCH);
    match platform.os {
        Os::Linux => "On Linux, every run that casts to a protocol pays for the scan.",
        _ if platform.simulator => "A simulator scans on every launch, but users run another build.",
        _ if !has_table => "On a Mac, every launch that casts to a protocol pays for the scan.",
        _ if applicable().count() > 2 => {
            "Users on the oldest systems that it supports pay for the scan on every launch; the rest, only on the \
             first after an install or update."
        }
        _ => "Its users pay for the scan only on the first launch after an install or update.",
    }
}

fn limits(binary: &Binary, records: &[Record]) -> Vec<String> {
    let image = &binary.image;
    let mut limits = Vec::new();
    if image.is_macho() {
        limits.push("Predictions are checked against LLD, not Apple's linker, which probably cannot move protocol slots.");
        limits.push("LLD also moves other slots of the same name, which can take a few more pages.");
        if records
            .iter()
            .filter_map(|record| record.slot)
            .any(|slot| super::order_file::is_in_got(image, slot))
        {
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
