//! Findings about the stack: recursion, deep chains of calls, and single frames.

use swiftscope_model::format::{bytes, counted};
use swiftscope_model::{Diagram, Finding, FindingItem, Hue, Known, ListKind, Priority, SceneKey, Symptom};

use super::evidence::{Evidence, noted};
use super::functions::large;
use super::{counted_with, diagram, finding, medium_if, ranked, size, value};
use crate::analysis::frames::{LARGE_FRAME, THREAD_STACK};
use crate::analysis::stack::DEEP_CHAIN;
use crate::report::inventory::LARGE_TURN_BYTES;

/// An eighth of a secondary thread's stack.
pub(super) const MUCH_STACK: u64 = THREAD_STACK / 8;
const VERY_LARGE_FRAME: u64 = 16 << 10;

/// What stands once must take half a stack to be as urgent as a recursion.
fn priority(bytes: u64, notable: u64) -> Priority {
    if bytes >= THREAD_STACK / 2 { Priority::High } else { medium_if(bytes >= notable) }
}

/// Some parts of what an item takes, against a thread's stack.
fn against_the_stack(least_cell: u64, item: &FindingItem, parts: &[(u64, Hue, &str)]) -> Option<Diagram> {
    let free = (THREAD_STACK.saturating_sub(value(item)), Hue::Padding, "rest of a thread's stack");
    let amount = format!("{} of {}", item.figure, bytes(THREAD_STACK));
    diagram::of_bytes(least_cell, &[(&item.name, amount, &[parts, &[free]].concat())])
}

fn with_overflow_scene(mut item: FindingItem, note: String) -> FindingItem {
    item.link = item.link.map(|link| link.scene(SceneKey::Overflow));
    noted(item, Some(note))
}

pub(super) fn recursion(evidence: &Evidence<'_>) -> Option<Finding> {
    let cycles = evidence.kept(|it| &it.recursion).filter(|(_, cycle)| cycle.bytes >= LARGE_TURN_BYTES);
    let items = cycles.map(|(place, cycle)| {
        let name = cycle.functions.first().map_or("", String::as_str);
        let figure = size(cycle.bytes, cycle.at_least, Known::Computed);
        let note = match cycle.functions.get(1..).unwrap_or_default() {
            [] => "calls itself".into(),
            [other] => format!("calls itself through {other}"),
            others => format!("calls itself through {}", counted(others.len() as u64, "function")),
        };
        with_overflow_scene(
            evidence.item(place, name, figure, (ListKind::Functions, cycle.id.as_deref())),
            note,
        )
    });
    let items = ranked(items, value)?;
    let turn = value(&items[0]);
    let turns = THREAD_STACK.checked_div(turn)?;
    Some(Finding {
        priority: if turn >= LARGE_FRAME.into() { Priority::High } else { Priority::Medium },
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
        diagram: against_the_stack(LARGE_TURN_BYTES, &items[0], &[(turn, Hue::Value, "one turn")]),
        ..finding(Symptom::StackOverflow, "largest turn", items)
    })
}

pub(super) fn deep_chains(evidence: &Evidence<'_>) -> Option<Finding> {
    let chains = ranked(evidence.kept(|it| &it.chains), |(_, chain)| chain.bytes)?;
    let items: Vec<_> = chains
        .iter()
        .map(|&(place, chain)| {
            let figure = size(chain.bytes, chain.at_least, Known::Computed);
            let item = evidence.item(place, &chain.name, figure, (ListKind::Functions, chain.id.as_deref()));
            let frames = counted(chain.frames, "frame");
            with_overflow_scene(item, format!("{frames}, the largest that of {}", chain.largest))
        })
        .collect();
    let (deepest, largest) = (value(&items[0]), chains[0].1.largest_bytes);
    let parts = [
        (largest, Hue::Value, "largest frame"),
        (deepest.saturating_sub(largest), Hue::Linkage, "other frames"),
    ];
    Some(Finding {
        priority: priority(deepest, MUCH_STACK),
        title: format!(
            "{} {} of stack or more",
            counted_with(items.len() as u64, "call chain", ["takes", "take"]),
            bytes(DEEP_CHAIN)
        ),
        evidence: format!(
            "The deepest takes {} of the {} that a secondary thread has on Apple's systems, before its callers and \
             the system's code take any.",
            items[0].figure,
            bytes(THREAD_STACK)
        ),
        advice:
            "Move a frame's large values into a function that returns before the next call, or keep them on \
                 the heap."
                .into(),
        diagram: against_the_stack(LARGE_FRAME.into(), &items[0], &parts),
        ..finding(Symptom::StackOverflow, "deepest chain", items)
    })
}

pub(super) fn large_frames(evidence: &Evidence<'_>) -> Option<Finding> {
    let (items, frames) = large(
        evidence,
        |it| it.large_frames.as_ref().unwrap_or(&it.frames),
        LARGE_FRAME.into(),
        ListKind::Functions,
    )?;
    let largest = value(&items[0]);
    let depth = match THREAD_STACK / largest {
        0 => "The largest alone overflows".into(),
        frames => format!("{} as large as the largest would overflow", counted(frames + 1, "nested frame")),
    };
    Some(Finding {
        priority: priority(largest, VERY_LARGE_FRAME),
        title: format!("{} 4 KiB of stack or more", counted_with(frames, "frame", ["takes", "take"])),
        evidence: format!(
            "{depth} a stack of {}, which is what a secondary thread has on Apple's systems. A debug \
             build's frames are larger than those that ship.",
            bytes(THREAD_STACK)
        ),
        advice: "Split the function, above all if it is recursive, or keep its large values on the heap."
            .into(),
        diagram: against_the_stack(LARGE_FRAME.into(), &items[0], &[(largest, Hue::Value, "this frame")]),
        ..finding(Symptom::StackOverflow, "largest frame", items)
    })
}
