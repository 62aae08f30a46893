//! Findings about the conformance scan.

use std::collections::BTreeMap;

use swiftscope_model::format::{bytes, code, count, counted};
use swiftscope_model::{
    Diagram, Figure, Finding, FindingItem, Hue, Known, ListKind, Priority, SceneKey, Symptom,
};

use super::evidence::{Evidence, ImageEvidence, Place, is_system_module, noted};
use super::{counted_with, diagram, finding, medium_if, ranked, value};
use crate::analysis::conformances::UNKNOWN;
use crate::report::inventory::ConformanceGroup;

/// Ordering that saves this much of a scan deserves the upkeep of an order file whatever a profile says.
const LARGE_SAVING_BYTES: u64 = 1 << 20;
/// Fewer conformances lie on so few pages that it does not matter whose they are.
const NOTABLE_CONFORMANCES: u64 = 500;
pub(super) const MANY_CONFORMANCES: u64 = 10_000;
const MANY_CASTS: u64 = 10;
/// From this share up, `CodingKeys` are the news among the origins.
const CODING_KEYS_PERCENT: u64 = 10;

pub(super) const CODING_KEY: &str = "Swift.CodingKey";
const CODING_KEYS: &str = "CodingKeys enums";

fn percent(part: u64, whole: u64) -> String {
    match (part * 100 + whole / 2) / whole.max(1) {
        0 => "under 1%".into(),
        100 if part < whole => "over 99%".into(),
        percent => format!("{percent}%"),
    }
}

/// One item's part of a whole.
fn share(item: &FindingItem, whole: u64, noun: &str) -> Option<Diagram> {
    let (part, amount) = (value(item), format!("{} of {}", item.figure, count(whole)));
    let parts = [(part, Hue::Metadata, "this"), (whole.saturating_sub(part), Hue::Padding, "the others")];
    diagram::of_counts(noun, &[(&item.name, amount, &parts)])
}

/// An item for each name with the sum of its counts, the largest first, in the place that has the most of it.
/// The counts of one place come together.
fn summed<'a>(
    counts: impl Iterator<Item = (&'a str, Place<'a>, u64)>,
    item: impl Fn(&'a str, Place<'a>, Figure) -> FindingItem,
) -> Option<Vec<FindingItem>> {
    let mut by_name = BTreeMap::<_, Vec<(Place<'a>, u64)>>::new();
    for (name, place, count) in counts {
        let places = by_name.entry(name).or_default();
        match places.last_mut().filter(|(last, _)| *last == place) {
            Some((_, sum)) => *sum += count,
            None => places.push((place, count)),
        }
    }
    let items = by_name.into_iter().filter_map(|(name, places)| {
        let &(place, _) = places.iter().max_by_key(|(_, count)| *count)?;
        Some(item(name, place, Figure::count(places.iter().map(|(_, count)| count).sum(), Known::Read)))
    });
    ranked(items, value)
}

/// It is about whole images, whichever modules are kept.
pub(super) fn ordering(evidence: &Evidence<'_>) -> Option<Finding> {
    let before = |image: &ImageEvidence<'_>| image.figures.scan_pages.before;
    let saved = |image: &ImageEvidence<'_>| before(image).saturating_sub(image.verdict.reachable_pages);
    let paying = evidence.inventories().map(|(image, _)| image).filter(|image| image.verdict.worthwhile);
    let paying = ranked(paying, |image| saved(image))?;
    let items = paying.iter().map(|&image| {
        let figure = Figure::count(saved(image), Known::Modelled);
        let item = evidence.item(
            Place { image, module: UNKNOWN },
            image.name,
            figure,
            (ListKind::Conformances, Some("")),
        );
        let after = counted(image.verdict.reachable_pages, "page");
        let note = Some(format!("{} → {after}", count(before(image))));
        FindingItem { note, link: item.link.map(|link| link.scene(SceneKey::OrderFile)), ..item }
    });
    let sum = |of: &dyn Fn(&ImageEvidence<'_>) -> u64| paying.iter().map(|image| of(image)).sum::<u64>();
    let (before, saved, saved_bytes) =
        (sum(&before), sum(&saved), sum(&|it| saved(it) * it.figures.page_size));
    let (after, is_best_case) = (before - saved, paying.iter().any(|image| image.verdict.is_best_case));
    let (files, whose, command) = match (&paying[..], evidence.images.len()) {
        ([_], 1) => ("An order file", String::new(), "the file that `swiftscope order-file` writes"),
        ([only], _) => (
            "An order file",
            format!(" of {}", code(only.name)),
            "the file that `swiftscope order-file --image` writes for it",
        ),
        _ => (
            "Order files",
            format!(" of {} images", paying.len()),
            "the files that `swiftscope order-file --all` writes",
        ),
    };
    let cut = if is_best_case {
        "may cut"
    } else if paying.len() == 1 {
        "cuts"
    } else {
        "cut"
    };
    Some(Finding {
        priority: if saved_bytes >= LARGE_SAVING_BYTES && !is_best_case {
            Priority::High
        } else {
            Priority::Medium
        },
        title: format!("{files} {cut} the scan{whose} from {} to {}", count(before), counted(after, "page")),
        figure: Figure::count(saved, Known::Modelled),
        // The verdict opens with the saving, which the title has said.
        evidence: paying[0].verdict.summary.split_once(". ").unwrap_or_default().1.into(),
        advice: format!(
            "Link with {command}, anew for each release, and compare the two builds to see that the linker obeyed."
        ),
        diagram: diagram::of_counts(
            "page",
            &[
                ("As linked", counted(before, "page"), &[(before, Hue::Metadata, "read by a scan")]),
                ("Ordered", counted(after, "page"), &[(after, Hue::Metadata, "read by a scan")]),
            ],
        ),
        ..finding(
            Symptom::Launch,
            if is_best_case { "pages saved at best" } else { "pages saved" },
            items.collect(),
        )
    })
}

pub(super) fn duplicates(evidence: &Evidence<'_>) -> Option<Finding> {
    // Of the images that have a conformance, the first keeps it: only the later copies can go.
    let position = |name: &str| evidence.images.iter().position(|image| image.name == name);
    let is_later = |place: &Place<'_>, other: &str| {
        evidence.images.len() == 1
            || position(other).is_some_and(|other| Some(other) < position(place.image.name))
    };
    let found: Vec<_> =
        evidence.kept(|it| &it.duplicates).filter(|(place, it)| is_later(place, &it.image)).collect();
    let by_place = found.chunk_by(|(here, _), (there, _)| here == there);
    let items = by_place.filter_map(|others| {
        let &(place, duplicates) = others.iter().max_by_key(|(_, duplicates)| duplicates.count)?;
        let figure = Figure::count(duplicates.count, Known::Read);
        let item =
            evidence.item(place, place.module, figure, (ListKind::ConformanceModules, Some(place.module)));
        Some(noted(item, Some(format!("also in {}", duplicates.image))))
    });
    let items = ranked(items, value)?;
    let copies = items.iter().map(value).sum();
    Some(Finding {
        priority: Priority::Medium,
        title: format!("{} in another image too", counted_with(copies, "conformance record", ["is", "are"])),
        figure: Figure::count(copies, Known::Read),
        evidence:
            "The same type conforms to the same protocol in two images of one process, which scans both \
                   copies. Usually a static library was linked into both."
                .into(),
        advice:
            "Link the module once, as a dynamic framework or into one image. If two modules each declare \
                 the conformance, keep one."
                .into(),
        diagram: share(&items[0], conformances(evidence), "conformance"),
        ..finding(Symptom::Launch, "duplicates", items)
    })
}

fn conformances(evidence: &Evidence<'_>) -> u64 {
    evidence.inventories().map(|(image, _)| image.figures.conformances).sum()
}

/// All the conformances and how much it matters whose they are; none if it does not.
fn notable_conformances(evidence: &Evidence<'_>) -> Option<(u64, Priority)> {
    let total = conformances(evidence);
    (total >= NOTABLE_CONFORMANCES).then(|| (total, medium_if(total >= MANY_CONFORMANCES)))
}

/// The conformances that the user can drop. Those of imported C types come with their use.
fn declared<'a>(evidence: &Evidence<'a>) -> impl Iterator<Item = (Place<'a>, &'a ConformanceGroup)> {
    evidence.kept(|it| &it.conformances).filter(|(_, group)| !group.synthesized)
}

pub(super) fn by_module(evidence: &Evidence<'_>) -> Option<Finding> {
    let (total, priority) = notable_conformances(evidence)?;
    let groups = declared(evidence).map(|(place, group)| (place.module, place, group.count()));
    let items = summed(groups, |module, place, figure| {
        let item = evidence.item(place, module, figure, (ListKind::ConformanceModules, Some(module)));
        FindingItem { note: Some(percent(value(&item), total)), ..item }
    })?;
    // That an app's only module declares its conformances is no news.
    if items.len() == 1 && evidence.modules.is_empty() {
        return None;
    }
    let descriptor_bytes = evidence.inventories().map(|(image, _)| image.figures.descriptor_bytes).sum();
    Some(Finding {
        priority,
        title: format!(
            "{} declares {} of the conformances",
            code(&items[0].name),
            percent(value(&items[0]), total)
        ),
        evidence: format!(
            "A scan reads all {} records whichever cast starts it, and their descriptors take {}.",
            count(total),
            bytes(descriptor_bytes)
        ),
        advice:
            "Look in the largest modules for unused types and conformances, generated ones above all, and \
                 hold the count with a budget."
                .into(),
        diagram: share(&items[0], total, "conformance"),
        ..finding(Symptom::Launch, "conformances", items)
    })
}

/// What in the source brings a conformance.
fn origin(group: &ConformanceGroup, protocol: &str) -> &'static str {
    match protocol.split_once('.').unwrap_or_default() {
        _ if group.protocols.iter().any(|protocol| protocol == CODING_KEY) => CODING_KEYS,
        ("Swift", "Equatable" | "Hashable") => "Equatable and Hashable",
        ("Swift", "Encodable" | "Decodable") => "Encodable and Decodable",
        ("Swift", "RawRepresentable" | "CaseIterable") => "RawRepresentable and CaseIterable",
        ("Swift" | "_Concurrency", _) => "Other standard protocols",
        ("SwiftUI" | "SwiftUICore", _) => "SwiftUI protocols",
        _ => "Protocols of the app and its libraries",
    }
}

pub(super) fn by_origin(evidence: &Evidence<'_>) -> Option<Finding> {
    let (total, priority) = notable_conformances(evidence)?;
    let origins = declared(evidence).flat_map(|(place, group)| {
        group.protocols.iter().map(move |protocol| (origin(group, protocol), place, group.types.len() as u64))
    });
    let items = summed(origins, |origin, place, figure| {
        let protocol = if origin == CODING_KEYS { CODING_KEY } else { "" };
        let item = evidence.item(place, origin, figure, (ListKind::ConformanceProtocols, Some(protocol)));
        FindingItem { note: Some(percent(value(&item), total)), ..item }
    })?;

    let keys = items.iter().find(|item| item.name == CODING_KEYS);
    let keys = keys.filter(|keys| value(keys) * 100 >= total * CODING_KEYS_PERCENT);
    let lead = keys.unwrap_or(&items[0]).clone();
    let advice = match keys {
        Some(_) => "Drop `Codable` from types that are never coded, and let types share one key type.",
        None => {
            "Drop conformances that nothing uses. A simple enum is `Equatable` and `Hashable` without asking."
        }
    };
    Some(Finding {
        priority,
        title: format!("{} bring {} of the conformances", lead.name, percent(value(&lead), total)),
        evidence: "The compiler adds conformances of its own: synthesized `CodingKeys` bring five each. \
                   Beside each origin stands the module with the most."
            .into(),
        advice: advice.into(),
        diagram: share(&lead, total, "conformance"),
        figure: lead.figure,
        module: lead.module,
        link: lead.link,
        ..finding(Symptom::Launch, "conformances", items)
    })
}

/// Whether a cast is the system's own, which no user can change. Inlining puts such casts into their functions:
/// `String(decoding:as:)` and `Data.init(_:)` both ask whether their bytes are contiguous.
fn is_system_cast(place: Place<'_>, target: &str) -> bool {
    let (module, name) = target.split_once('.').unwrap_or_default();
    is_system_module(module)
        && (is_system_module(place.module) || name.starts_with('_') || name == "ContiguousBytes")
}

pub(super) fn protocol_casts(evidence: &Evidence<'_>) -> Option<Finding> {
    // A user's closure that is inlined into the system's generic code still casts to the user's protocol.
    let casts = evidence.all(|it| &it.casts).filter(|(place, casts)| {
        (evidence.modules.is_empty() || evidence.keeps(place.module))
            && !is_system_cast(*place, &casts.target)
    });
    let items = casts.map(|(place, casts)| {
        let (name, figure) = (format!("as? {}", casts.target), Figure::count(casts.sites, Known::Read));
        evidence.item(place, &name, figure, (ListKind::Casts, casts.id.as_deref()))
    });
    let items = ranked(items, value)?;
    let sites = items.iter().map(value).sum();
    Some(Finding {
        priority: medium_if(
            sites >= MANY_CASTS && evidence.images.iter().any(|image| image.verdict.worthwhile),
        ),
        title: format!("{} to a protocol", counted_with(sites, "site", ["casts", "cast"])),
        figure: Figure::count(sites, Known::Read),
        evidence: "Where dyld has no table, the first cast of each type to each protocol scans the records, \
                   whether it succeeds or not. These are places in the code, not executions."
            .into(),
        advice: "For those that run during launch, cast to a concrete type, or pass the value as the \
                 protocol from the start."
            .into(),
        diagram: share(&items[0], sites, "site"),
        ..finding(Symptom::Launch, "cast sites", items)
    })
}
