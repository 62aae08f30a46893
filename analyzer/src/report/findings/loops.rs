//! Findings about what a loop pays on each pass.

use swiftscope_model::format::counted;
use swiftscope_model::{Figure, Finding, FindingItem, Hue, Known, ListKind, Symptom};

use super::evidence::{Evidence, Place, noted};
use super::functions::named_item;
use super::{counted_with, diagram, finding, medium_if, ranked, value};
use crate::report::inventory::Loops;

/// A large figure for either kind.
pub(super) const MANY_SITES: u64 = 16;

fn item(
    evidence: &Evidence<'_>,
    place: Place<'_>,
    loops: &Loops,
    sites: u32,
    id: Option<&str>,
) -> FindingItem {
    let figure = Figure::count(sites.into(), Known::Read);
    named_item(evidence, place, (&loops.name, loops.recovered), figure, (ListKind::Functions, id))
}

/// Each count that is not 0, with its colour and its noun.
fn parts(loops: &Loops) -> Vec<(u64, Hue, &'static str)> {
    let parts = [
        (loops.boxes, Hue::Value, "boxing site"),
        (loops.casts, Hue::Metadata, "cast"),
        (loops.witness_calls, Hue::Code, "witness call"),
    ];
    parts.into_iter().filter(|part| part.0 > 0).map(|(sites, hue, noun)| (sites.into(), hue, noun)).collect()
}

pub(super) fn existentials(evidence: &Evidence<'_>) -> Option<Finding> {
    let sites = |loops: &Loops| parts(loops).iter().map(|part| part.0).sum::<u64>();
    // A box or a cast costs far more than a call does.
    let is_costly = |loops: &Loops| loops.boxes > 0 || loops.casts > 0;
    let found = evidence.kept(|it| &it.loops).filter(|(_, loops)| sites(loops) > 0);
    let found = ranked(found, |(_, loops)| sites(loops))?;
    let items: Vec<_> = found
        .iter()
        .map(|&(place, loops)| {
            let kinds: Vec<_> = parts(loops).iter().map(|(sites, _, noun)| counted(*sites, noun)).collect();
            let item = item(evidence, place, loops, sites(loops) as u32, loops.existential_id.as_deref());
            noted(item, Some(kinds.join(", ")))
        })
        .collect();
    let wastes_box = |loops: &Loops| is_costly(loops) && loops.witness_calls > 0;
    Some(Finding {
        priority: medium_if(found.iter().any(|(_, loops)| wastes_box(loops))),
        title: format!(
            "{} through a protocol in a loop",
            counted_with(items.len() as u64, "function", ["works", "work"])
        ),
        evidence: "A value of more than three words gets a box on the heap each time that it becomes an `any P`, \
                   and a cast looks up a conformance. A witness call is cheap itself, but nothing is inlined across \
                   it. These are places in the code, not executions."
            .into(),
        advice: "Let the loop see the concrete type: use an enum, or a generic that is specialized, in place of \
                 `any P`."
            .into(),
        diagram: diagram::of_counts(
            "site",
            &[(&items[0].name, counted(value(&items[0]), "site"), &parts(found[0].1))],
        ),
        ..finding(Symptom::SlowCode, "sites in one function", items)
    })
}

pub(super) fn allocations(evidence: &Evidence<'_>) -> Option<Finding> {
    let found = evidence.kept(|it| &it.loops).filter(|(_, loops)| loops.allocations > 0);
    let items = found.map(|(place, loops)| {
        item(evidence, place, loops, loops.allocations, loops.allocation_id.as_deref())
    });
    let items = ranked(items, value)?;
    let sites = value(&items[0]);
    Some(Finding {
        title: format!("{} in a loop", counted_with(items.len() as u64, "function", ["allocates", "allocate"])),
        evidence: "Each pass that reaches such a site takes an object, an array literal or a closure's context from \
                   the heap. An array's growth is not counted. These are places in the code, not executions."
            .into(),
        advice: "If it does not outlive the pass, make it once before the loop, or make it a struct.".into(),
        diagram: diagram::of_counts(
            "site",
            &[(&items[0].name, counted(sites, "site"), &[(sites, Hue::Value, "allocation")])],
        ),
        ..finding(Symptom::SlowCode, "sites in one function", items)
    })
}
