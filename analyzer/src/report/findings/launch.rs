//! Findings about the conformance scan.

use std::collections::BTreeMap;

use swiftscope_model::format::{bytes, count, counted};
use swiftscope_model::{
    Figure, Finding, FindingItem, Known, ListKind, OptionKey, Priority, SceneKey, Symptom,
};

use super::{Evidence, counted_with, ranked, value};
use crate::report::inventory::{ConformanceGroup, known_module};

/// Ordering that saves this much of a scan deserves the upkeep of an order file whatever a profile says.
const LARGE_SAVING_BYTES: u64 = 1 << 20;
/// Fewer conformances lie on so few pages that it does not matter whose they are.
const NOTABLE_CONFORMANCES: u64 = 500;
const MANY_CONFORMANCES: u64 = 10_000;
/// From this share up, `CodingKeys` are the news among the origins.
const CODING_KEYS_PERCENT: u64 = 10;

const CODING_KEY: &str = "Swift.CodingKey";
const CODING_KEYS: &str = "CodingKeys enums";

fn finding(kind: &str, priority: Priority, figure: Figure, figure_label: &str) -> Finding {
    Finding {
        kind: kind.into(),
        symptom: Symptom::Launch,
        priority,
        title: String::new(),
        figure,
        figure_label: figure_label.into(),
        module: None,
        evidence: String::new(),
        advice: String::new(),
        link: None,
        items: Vec::new(),
        omitted: 0,
    }
}

fn percent(part: u64, whole: u64) -> String {
    match (part * 100 + whole / 2) / whole.max(1) {
        0 => "under 1%".into(),
        percent => format!("{percent}%"),
    }
}

/// It is about the whole image, whichever modules are kept.
pub(super) fn ordering(evidence: &Evidence<'_>) -> Option<Finding> {
    let Evidence { figures, verdict, .. } = evidence;
    let before = figures.scan_pages.before;
    let saved = before.saturating_sub(verdict.reachable_pages);
    let priority =
        if saved * figures.page_size >= LARGE_SAVING_BYTES { Priority::High } else { Priority::Medium };
    let scenarios =
        verdict.scenarios.iter().filter(|scenario| scenario.applies).map(|scenario| FindingItem {
            name: scenario.label.clone(),
            module: None,
            figure: Figure::count(if scenario.scans { saved } else { 0 }, Known::Modelled),
            note: Some(if scenario.scans { "pages saved" } else { "no scan" }.into()),
            link: evidence
                .link(ListKind::Conformances, Some(""))
                .map(|link| link.scene(SceneKey::Lookup).option(OptionKey::Scenario, &scenario.key)),
        });
    verdict.worthwhile.then(|| Finding {
        title: format!(
            "An order file cuts the scan from {} to {}",
            count(before),
            counted(verdict.reachable_pages, "page")
        ),
        evidence: verdict.summary.clone(),
        advice: "Link with the file that `swiftscope order-file` writes, make it anew for each release, and \
                 compare the two builds to see that the linker obeyed."
            .into(),
        link: evidence.link(ListKind::Conformances, Some("")).map(|link| link.scene(SceneKey::OrderFile)),
        items: ranked(scenarios).unwrap_or_default(),
        ..finding("ordering", priority, Figure::count(saved, Known::Modelled), "pages saved")
    })
}

pub(super) fn duplicates(evidence: &Evidence<'_>) -> Option<Finding> {
    let found = || evidence.inventory.duplicates.within(evidence.modules);
    let items = ranked(found().map(|(module, duplicates)| FindingItem {
        name: module.into(),
        module: known_module(module),
        figure: Figure::count(duplicates.count, Known::Read),
        note: Some(format!("also in {}", duplicates.image)),
        link: evidence.link(ListKind::ConformanceModules, Some(module)),
    }))?;
    let copies = items.iter().map(value).sum();
    Some(Finding {
        title: format!("{} in other images too", counted_with(copies, "conformance record", ["is", "are"])),
        evidence:
            "The same type conforms to the same protocol in two images of this app. Usually a static library \
                   was linked into both; a process that loads both scans both copies."
                .into(),
        advice:
            "Link the module once, as a dynamic framework or into one image. If two modules each declare \
                 the conformance, keep one."
                .into(),
        items,
        ..finding(
            "duplicate_conformances",
            Priority::Medium,
            Figure::count(copies, Known::Read),
            "duplicates",
        )
    })
}

/// How much it matters whose the conformances are; none if it does not.
fn priority_of_counts(evidence: &Evidence<'_>) -> Option<Priority> {
    match evidence.figures.conformances {
        ..NOTABLE_CONFORMANCES => None,
        NOTABLE_CONFORMANCES..MANY_CONFORMANCES => Some(Priority::Low),
        _ => Some(Priority::Medium),
    }
}

pub(super) fn by_module(evidence: &Evidence<'_>) -> Option<Finding> {
    let (priority, total) = (priority_of_counts(evidence)?, evidence.figures.conformances);
    let is_kept = |module| evidence.modules.is_empty() || evidence.modules.iter().any(|kept| kept == module);
    let modules = evidence.inventory.conformances_by_module().filter(|(module, _)| is_kept(*module));
    let items = ranked(modules.map(|(module, count)| FindingItem {
        name: module.into(),
        module: known_module(module),
        figure: Figure::count(count, Known::Read),
        note: Some(percent(count, total)),
        link: evidence.link(ListKind::ConformanceModules, Some(module)),
    }))?;
    let (largest, most) = (&items[0], value(&items[0]));
    Some(Finding {
        title: format!("`{}` declares {} of the conformances", largest.name, percent(most, total)),
        evidence: format!(
            "A scan reads all {} records whichever cast starts it, and their descriptors take {}.",
            count(total),
            bytes(evidence.figures.descriptor_bytes)
        ),
        advice:
            "Look in the largest modules for unused types and conformances, generated ones above all, and \
                 hold the count with a budget."
                .into(),
        items,
        ..finding("conformances_by_module", priority, Figure::count(most, Known::Read), "conformances")
    })
}

/// What in the source brings a conformance.
fn origin(group: &ConformanceGroup, is_coding_keys: bool, protocol: &str) -> &'static str {
    match protocol.split_once('.').unwrap_or_default() {
        _ if is_coding_keys => CODING_KEYS,
        _ if group.synthesized => "Imported C types",
        ("Swift", "Equatable" | "Hashable") => "Equatable and Hashable",
        ("Swift", "Encodable" | "Decodable") => "Encodable and Decodable",
        ("Swift", "RawRepresentable" | "CaseIterable") => "RawRepresentable and CaseIterable",
        ("Swift" | "_Concurrency", _) => "Other standard protocols",
        ("SwiftUI" | "SwiftUICore", _) => "SwiftUI protocols",
        _ => "Protocols of the app and its libraries",
    }
}

pub(super) fn by_origin(evidence: &Evidence<'_>) -> Option<Finding> {
    let priority = priority_of_counts(evidence)?;
    let mut origins = BTreeMap::<_, BTreeMap<_, u64>>::new();
    for (module, group) in evidence.inventory.conformances.within(evidence.modules) {
        let is_coding_keys = group.protocols.iter().any(|protocol| protocol == CODING_KEY);
        for protocol in &group.protocols {
            let modules = origins.entry(origin(group, is_coding_keys, protocol)).or_default();
            *modules.entry(module).or_default() += group.types.len() as u64;
        }
    }
    let total: u64 = origins.values().flat_map(BTreeMap::values).sum();
    let keys_link = evidence.link(ListKind::ConformanceProtocols, Some(CODING_KEY));
    let items = ranked(origins.iter().filter_map(|(origin, modules)| {
        let (count, (module, _)) = (modules.values().sum(), modules.iter().max_by_key(|(_, count)| **count)?);
        Some(FindingItem {
            name: (*origin).into(),
            module: known_module(module),
            figure: Figure::count(count, Known::Read),
            note: Some(percent(count, total)),
            link: match *origin {
                CODING_KEYS => keys_link.clone(),
                _ => evidence.link(ListKind::ConformanceProtocols, Some("")),
            },
        })
    }))?;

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
        title: format!("{} bring {} of the conformances", lead.name, percent(value(&lead), total)),
        evidence: "The compiler adds conformances of its own: synthesized `CodingKeys` bring five each. \
                   Beside each origin stands the module with the most."
            .into(),
        advice: advice.into(),
        module: lead.module,
        link: lead.link,
        items,
        ..finding("conformances_by_origin", priority, lead.figure, "conformances")
    })
}

pub(super) fn protocol_casts(evidence: &Evidence<'_>) -> Option<Finding> {
    let priority = if evidence.verdict.worthwhile { Priority::Medium } else { Priority::Low };
    let items =
        ranked(evidence.inventory.casts.within(evidence.modules).map(|(module, casts)| FindingItem {
            name: format!("as? {}", casts.target),
            module: known_module(module),
            figure: Figure::count(casts.sites, Known::Read),
            note: casts.target.contains("Swift._").then(|| "in standard library code".into()),
            link: evidence.link(ListKind::Casts, casts.id.as_deref()),
        }))?;
    let sites = items.iter().map(value).sum();
    Some(Finding {
        title: format!("{} to a protocol", counted_with(sites, "site", ["casts", "cast"])),
        evidence: "Where dyld has no table, the first cast of each type to each protocol scans the records, \
                   whether it succeeds or not. These are places in the code, not executions."
            .into(),
        advice: "For those that run during launch, cast to a concrete type, or pass the value as the \
                 protocol from the start."
            .into(),
        items,
        ..finding("protocol_casts", priority, Figure::count(sites, Known::Read), "cast sites")
    })
}
