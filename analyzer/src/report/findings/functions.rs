//! Findings about the contexts of async functions and closures.

use swiftscope_model::format::bytes;
use swiftscope_model::{Figure, Finding, FindingItem, Hue, Known, ListKind, SceneKey, Symptom};

use super::evidence::{Evidence, Place, noted};
use super::{counted_with, diagram, finding, medium_if, ranked, size, value};
use crate::analysis::async_functions::slabs::LARGEST_IN_SLAB;
use crate::analysis::layout::{OBJECT_HEADER, WORD};
use crate::report::inventory::{ByModule, FunctionEntry, Inventory};

pub(super) const VERY_LARGE_ASYNC_CONTEXT: u64 = 4 << 10;

const LARGE_CLOSURE: u64 = 128;
pub(super) const VERY_LARGE_CLOSURE: u64 = 1 << 10;

/// The item of a function, which says if its name is recovered.
pub(super) fn named_item(
    evidence: &Evidence<'_>,
    place: Place<'_>,
    (name, is_recovered): (&str, bool),
    figure: Figure,
    row: (ListKind, Option<&str>),
) -> FindingItem {
    // An address at the end of a recovered name would crowd out the type, which says more.
    let (name, origin) = match name.rsplit_once(", at ").filter(|_| is_recovered) {
        Some((name, address)) => (name, Some(format!("recovered, at {address}"))),
        None => (name, is_recovered.then(|| "recovered".into())),
    };
    noted(evidence.item(place, name, figure, row), origin)
}

/// The entries of at least that size, and how many they are. Those that would read the same are one item.
pub(super) fn large(
    evidence: &Evidence<'_>,
    list: fn(&Inventory) -> &ByModule<FunctionEntry>,
    least_bytes: u64,
    kind: ListKind,
) -> Option<(Vec<FindingItem>, u64)> {
    // A specialization of the system's code is as large as the user's types and closures make it.
    let is_users = |place: &Place<'_>, entry: &FunctionEntry| {
        evidence.keeps(place.module) || evidence.modules.is_empty() && entry.name.starts_with("specialized ")
    };
    let entries = evidence
        .all(list)
        .filter(|(place, entry)| entry.bytes >= least_bytes && !entry.may_be_box && is_users(place, entry));
    let entries = ranked(entries, |(_, entry)| entry.bytes)?;
    let alike = entries.chunk_by(|(here, one), (there, next)| {
        here == there && (&one.name, one.bytes) == (&next.name, next.bytes)
    });
    let items = alike.map(|alike| {
        let (place, entry) = alike[0];
        let figure =
            size(entry.bytes, entry.at_least, if entry.modelled { Known::Modelled } else { Known::Read });
        let item =
            named_item(evidence, place, (&entry.name, entry.recovered), figure, (kind, entry.id.as_deref()));
        noted(item, (alike.len() > 1).then(|| format!("{} of them", alike.len())))
    });
    Some((items.collect(), entries.len() as u64))
}

pub(super) fn async_contexts(evidence: &Evidence<'_>) -> Option<Finding> {
    let (mut items, contexts) =
        large(evidence, |it| &it.async_contexts, LARGEST_IN_SLAB + 1, ListKind::Functions)?;
    items.iter_mut().for_each(|item| item.link = item.link.take().map(|link| link.scene(SceneKey::Async)));
    let largest = value(&items[0]);
    Some(Finding {
        priority: medium_if(largest >= VERY_LARGE_ASYNC_CONTEXT),
        title: format!("{} not fit a slab", counted_with(contexts, "async context", ["does", "do"])),
        evidence: format!(
            "A task's standard slab holds a context of up to {LARGEST_IN_SLAB} bytes. For a larger one the \
             task calls `malloc`, unless it still has a spare slab that is large enough."
        ),
        advice: "Keep large values from living across an `await`: move the work on them into a synchronous \
                 function."
            .into(),
        diagram: diagram::of_bytes(
            4 * WORD,
            &[
                (&items[0].name, items[0].figure.to_string(), &[(largest, Hue::Value, "context")]),
                ("A standard slab", bytes(LARGEST_IN_SLAB), &[(LARGEST_IN_SLAB, Hue::Padding, "room")]),
            ],
        ),
        ..finding(Symptom::Memory, "largest context", items)
    })
}

pub(super) fn closure_contexts(evidence: &Evidence<'_>) -> Option<Finding> {
    let (items, contexts) = large(evidence, |it| &it.closure_contexts, LARGE_CLOSURE, ListKind::Closures)?;
    let largest = value(&items[0]);
    let parts_with = |captures| [(OBJECT_HEADER, Hue::Linkage, "header"), (captures, Hue::Value, "captures")];
    let parts = parts_with(largest - OBJECT_HEADER);
    Some(Finding {
        priority: medium_if(largest >= VERY_LARGE_CLOSURE),
        title: format!(
            "{} {LARGE_CLOSURE} bytes or more",
            counted_with(contexts, "closure context", ["takes", "take"])
        ),
        evidence: "Each time such a closure is made, its captures are copied to the heap. A closure that \
                   mentions a struct's `self` captures all of it."
            .into(),
        advice: "Name only the fields that the closure needs, in a capture list.".into(),
        diagram: diagram::of_bytes(
            WORD,
            &[
                (&items[0].name, items[0].figure.to_string(), &parts),
                ("Capturing one word", bytes(OBJECT_HEADER + WORD), &parts_with(WORD)),
            ],
        ),
        ..finding(Symptom::Memory, "largest context", items)
    })
}
