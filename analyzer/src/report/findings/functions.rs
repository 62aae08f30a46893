//! Findings about frames and contexts.

use swiftscope_model::format::{bytes, counted};
use swiftscope_model::{Finding, FindingItem, Hue, Known, ListKind, Priority, SceneKey, Symptom};

use super::evidence::{Evidence, Place, noted};
use super::{counted_with, diagram, finding, medium_if, ranked, size, value};
use crate::analysis::async_functions::slabs::LARGEST_IN_SLAB;
use crate::analysis::frames::{LARGE_FRAME, THREAD_STACK};
use crate::analysis::layout::{OBJECT_HEADER, WORD};
use crate::report::inventory::{ByModule, FunctionEntry, Inventory, LARGE_TURN_BYTES};

pub(super) const VERY_LARGE_FRAME: u64 = 16 << 10;
const HUGE_FRAME: u64 = 64 << 10;

pub(super) const VERY_LARGE_ASYNC_CONTEXT: u64 = 4 << 10;

const LARGE_CLOSURE: u64 = 128;
pub(super) const VERY_LARGE_CLOSURE: u64 = 1 << 10;

/// The entries of at least that size, and how many they are. Those that would read the same are one item.
fn large(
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
        // An address at the end of a recovered name would crowd out the type, which says more.
        let (name, origin) = match (entry.recovered, entry.name.rsplit_once(", at ")) {
            (true, Some((name, address))) => (name, Some(format!("recovered, at {address}"))),
            (recovered, _) => (&*entry.name, recovered.then(|| "recovered".into())),
        };
        let item = noted(evidence.item(place, name, figure, (kind, entry.id.as_deref())), origin);
        noted(item, (alike.len() > 1).then(|| format!("{} of them", alike.len())))
    });
    Some((items.collect(), entries.len() as u64))
}

pub(super) fn recursion(evidence: &Evidence<'_>) -> Option<Finding> {
    let cycles = evidence
        .all(|it| &it.recursion)
        .filter(|(place, cycle)| evidence.keeps(place.module) && cycle.bytes >= LARGE_TURN_BYTES);
    let cycles = ranked(cycles, |(_, cycle)| cycle.bytes)?;
    let items: Vec<_> = cycles
        .iter()
        .map(|&(place, cycle)| {
            let name = cycle.functions.first().map_or("", String::as_str);
            let figure = size(cycle.bytes, cycle.at_least, Known::Computed);
            let mut item = evidence.item(place, name, figure, (ListKind::Functions, cycle.id.as_deref()));
            item.link = item.link.map(|link| link.scene(SceneKey::Overflow));
            noted(
                item,
                Some(match cycle.functions.get(1..).unwrap_or_default() {
                    [] => "calls itself".into(),
                    [other] => format!("calls itself through {other}"),
                    others => format!("calls itself through {}", counted(others.len() as u64, "function")),
                }),
            )
        })
        .collect();
    let turn = value(&items[0]);
    let turns = THREAD_STACK.checked_div(turn)?;
    Some(Finding {
        priority: if turn >= LARGE_FRAME.into() {
            Priority::High
        } else {
            medium_if(turn >= 2 * LARGE_TURN_BYTES)
        },
        title: format!(
            "{} 1 KiB of stack or more on each turn",
            counted_with(items.len() as u64, "recursion", ["takes", "take"])
        ),
        evidence: format!(
            "The largest overflows a secondary thread's {} within {}. How deep it goes depends on its input.",
            bytes(THREAD_STACK),
            counted(turns + 1, "turn")
        ),
        advice:
            "Move the large values into a function that does not recurse and is not inlined, or use a loop."
                .into(),
        diagram: diagram::of_bytes(
            LARGE_TURN_BYTES,
            &[(
                &items[0].name,
                format!("{} of {}", items[0].figure, bytes(THREAD_STACK)),
                &[
                    (turn, Hue::Value, "one turn"),
                    (THREAD_STACK.saturating_sub(turn), Hue::Padding, "rest of a thread's stack"),
                ],
            )],
        ),
        ..finding(Symptom::StackOverflow, "largest turn", items)
    })
}

pub(super) fn large_frames(evidence: &Evidence<'_>) -> Option<Finding> {
    let (items, frames) = large(evidence, |it| &it.frames, LARGE_FRAME.into(), ListKind::Functions)?;
    let (largest, stack) = (value(&items[0]), bytes(THREAD_STACK));
    let depth = match THREAD_STACK / largest {
        0 => "The largest alone overflows".into(),
        frames => format!("{} as large as the largest would overflow", counted(frames + 1, "nested frame")),
    };
    Some(Finding {
        priority: if largest >= HUGE_FRAME { Priority::High } else { medium_if(largest >= VERY_LARGE_FRAME) },
        title: format!("{} 4 KiB of stack or more", counted_with(frames, "frame", ["takes", "take"])),
        evidence: format!(
            "{depth} a stack of {stack}, which is what a secondary thread has on Apple's systems. A debug \
             build's frames are larger than those that ship."
        ),
        advice: "Split the function, above all if it is recursive, or keep its large values on the heap."
            .into(),
        diagram: diagram::of_bytes(
            LARGE_FRAME.into(),
            &[(
                &items[0].name,
                format!("{} of {stack}", items[0].figure),
                &[
                    (largest, Hue::Value, "this frame"),
                    (THREAD_STACK.saturating_sub(largest), Hue::Padding, "free stack"),
                ],
            )],
        ),
        ..finding(Symptom::StackOverflow, "largest frame", items)
    })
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
