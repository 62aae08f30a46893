//! What in an image is worth someone's time. A rule gives a finding only past its threshold.

mod launch;
mod sizes;

use std::cmp::Reverse;

use swiftscope_model::{Finding, FindingItem, FindingsPart, ImageId, Link, ListKind, PageFigures, Verdict};

use super::inventory::Inventory;

/// How many items of a finding a saved report and the page have.
pub const ITEMS_KEPT: usize = 10;

/// What findings are worked out from.
pub struct Evidence<'a> {
    /// The image's pages.
    pub figures: &'a PageFigures,
    /// Whether ordering them is worth doing.
    pub verdict: &'a Verdict,
    /// Its names and sizes.
    pub inventory: &'a Inventory,
    /// The modules to keep; all, if empty.
    pub modules: &'a [String],
    /// The open image, if findings are to link to their scenes in it.
    pub link_to: Option<ImageId>,
}

impl Evidence<'_> {
    fn link(&self, kind: ListKind, id: Option<&str>) -> Option<Link> {
        Some(Link::to(self.link_to?, kind, id?))
    }
}

type Rule = fn(&Evidence<'_>) -> Option<Finding>;

/// Findings of one symptom and priority keep this order, which is also the order in which the page gets them.
const RULES: [(FindingsPart, Rule); 11] = [
    (FindingsPart::Conformances, launch::ordering),
    (FindingsPart::Conformances, launch::duplicates),
    (FindingsPart::Conformances, launch::by_module),
    (FindingsPart::Conformances, launch::by_origin),
    (FindingsPart::Types, sizes::costly_copies),
    (FindingsPart::Types, sizes::nearly_inline),
    (FindingsPart::Types, sizes::padding),
    (FindingsPart::Code, launch::protocol_casts),
    (FindingsPart::Code, sizes::large_frames),
    (FindingsPart::Code, sizes::async_contexts),
    (FindingsPart::Code, sizes::closure_contexts),
];

/// The findings of those analyses, by symptom and ranked within each.
pub fn find(evidence: &Evidence<'_>, parts: &[FindingsPart]) -> Vec<Finding> {
    let rules = RULES.iter().filter(|(part, _)| parts.contains(part));
    let mut findings: Vec<_> = rules.filter_map(|(_, rule)| rule(evidence)).collect();
    for finding in &mut findings {
        let first = finding.items.first();
        finding.module = finding.module.take().or_else(|| first?.module.clone());
        finding.link = finding.link.take().or_else(|| first?.link.clone());
    }
    tiny_sort::stable::sort_by_key(&mut findings, |finding| (finding.symptom, finding.priority));
    findings
}

/// The same findings, with at most so many items each.
pub fn abridged(mut findings: Vec<Finding>, most: usize) -> Vec<Finding> {
    for finding in &mut findings {
        finding.omitted = finding.omitted.saturating_add(finding.items.len().saturating_sub(most));
        finding.items.truncate(most);
    }
    findings
}

/// The largest first; none if there are none.
fn ranked(items: impl Iterator<Item = FindingItem>) -> Option<Vec<FindingItem>> {
    let mut items: Vec<_> = items.collect();
    tiny_sort::stable::sort_by_key(&mut items, |item| Reverse(item.figure.value));
    (!items.is_empty()).then_some(items)
}

fn value(item: &FindingItem) -> u64 {
    item.figure.value.unwrap_or(0)
}

/// `1 frame is` or `3 frames are`.
fn counted_with(count: u64, noun: &str, [singular, plural]: [&str; 2]) -> String {
    format!(
        "{} {}",
        swiftscope_model::format::counted(count, noun),
        if count == 1 { singular } else { plural }
    )
}
