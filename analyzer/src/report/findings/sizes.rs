//! Findings about frames, contexts and types.

use swiftscope_model::format::{bytes, counted};
use swiftscope_model::{Figure, Finding, FindingItem, Known, ListKind, Priority, SceneKey, Symptom, Unit};

use super::{Evidence, counted_with, ranked, value};
use crate::analysis::async_functions::slabs::LARGEST_IN_SLAB;
use crate::analysis::frames::{LARGE_FRAME, THREAD_STACK};
use crate::analysis::layout::{INLINE_BUFFER, WORD};
use crate::report::inventory::{ByModule, C_MODULE, FunctionEntry, TypeEntry, known_module, local_name};

const VERY_LARGE_FRAME: u64 = 16 << 10;
const HUGE_FRAME: u64 = 64 << 10;

const VERY_LARGE_ASYNC_CONTEXT: u64 = 4 << 10;

const LARGE_CLOSURE: u64 = 128;
const VERY_LARGE_CLOSURE: u64 = 1 << 10;

const LARGE_STRUCT: u64 = 256;
const VERY_LARGE_STRUCT: u64 = 1 << 10;
const MANY_RETAINS: u64 = 8;
const VERY_MANY_RETAINS: u64 = 32;

/// Padding counts from this many bytes, if they are also one in eight of the struct's.
const LEAST_SAVING: u64 = 4;

fn size(bytes: u64, at_least: bool, known: Known) -> Figure {
    match at_least {
        true => Figure::unknown(Unit::Bytes, Some(bytes), "the rest is known only at run time"),
        false => Figure::bytes(bytes, known),
    }
}

/// A finding whose figure is that of its largest item. Its sentences are still to be filled in.
fn finding(kind: &str, symptom: Symptom, figure_label: &str, items: Vec<FindingItem>) -> Finding {
    Finding {
        kind: kind.into(),
        symptom,
        priority: Priority::Low,
        title: String::new(),
        figure: items[0].figure.clone(),
        figure_label: figure_label.into(),
        module: None,
        evidence: String::new(),
        advice: String::new(),
        link: None,
        items,
        omitted: 0,
    }
}

fn medium_if(is_notable: bool) -> Priority {
    if is_notable { Priority::Medium } else { Priority::Low }
}

/// The entries of at least that size.
fn functions(
    evidence: &Evidence<'_>,
    entries: &ByModule<FunctionEntry>,
    least_bytes: u64,
    list: ListKind,
) -> Option<Vec<FindingItem>> {
    let large =
        entries.within(evidence.modules).filter(|(_, entry)| entry.bytes >= least_bytes && !entry.may_be_box);
    ranked(large.map(|(module, entry)| FindingItem {
        name: entry.name.clone(),
        module: known_module(module),
        figure: size(entry.bytes, entry.at_least, Known::Read),
        note: None,
        link: evidence.link(list, entry.id.as_deref()),
    }))
}

pub(super) fn large_frames(evidence: &Evidence<'_>) -> Option<Finding> {
    let items = functions(evidence, &evidence.inventory.frames, LARGE_FRAME.into(), ListKind::Functions)?;
    let largest = value(&items[0]);
    let depth = match THREAD_STACK / largest {
        0 => "The largest alone overflows".into(),
        frames => format!("{} as large as the largest would overflow", counted(frames + 1, "nested frame")),
    };
    Some(Finding {
        priority: if largest >= HUGE_FRAME { Priority::High } else { medium_if(largest >= VERY_LARGE_FRAME) },
        title: format!(
            "{} 4 KiB of stack or more",
            counted_with(items.len() as u64, "frame", ["takes", "take"])
        ),
        evidence: format!(
            "{depth} the {} stack of a secondary thread on a phone. Its main thread has 1 MiB.",
            bytes(THREAD_STACK)
        ),
        advice:
            "Split the function, above all if it is recursive, or keep its large values on the heap. A debug \
                 build's frames are larger than those that ship."
                .into(),
        ..finding("large_frames", Symptom::StackOverflow, "largest frame", items)
    })
}

pub(super) fn async_contexts(evidence: &Evidence<'_>) -> Option<Finding> {
    let mut items =
        functions(evidence, &evidence.inventory.async_contexts, LARGEST_IN_SLAB + 1, ListKind::Functions)?;
    items.iter_mut().for_each(|item| item.link = item.link.take().map(|link| link.scene(SceneKey::Async)));
    let contexts = counted_with(items.len() as u64, "async context", ["does", "do"]);
    Some(Finding {
        priority: medium_if(value(&items[0]) >= VERY_LARGE_ASYNC_CONTEXT),
        title: format!("{contexts} not fit a slab"),
        evidence: format!(
            "A task's standard slab holds a context of up to {LARGEST_IN_SLAB} bytes. For a larger one the \
             task calls `malloc`, unless it still has a spare slab that is large enough."
        ),
        advice: "Keep large values from living across an `await`: move the work on them into a synchronous \
                 function."
            .into(),
        ..finding("async_contexts", Symptom::Memory, "largest context", items)
    })
}

pub(super) fn closure_contexts(evidence: &Evidence<'_>) -> Option<Finding> {
    let items = functions(evidence, &evidence.inventory.closure_contexts, LARGE_CLOSURE, ListKind::Closures)?;
    let contexts = counted_with(items.len() as u64, "closure context", ["takes", "take"]);
    Some(Finding {
        priority: medium_if(value(&items[0]) >= VERY_LARGE_CLOSURE),
        title: format!("{contexts} {LARGE_CLOSURE} bytes or more"),
        evidence: "Each time such a closure is made, its captures are copied to the heap. A closure that \
                   mentions a struct's `self` captures all of it."
            .into(),
        advice: "Name only the fields that the closure needs, in a capture list.".into(),
        ..finding("closure_contexts", Symptom::Memory, "largest context", items)
    })
}

/// The types of the modules that are kept. Those imported from C are not the app's to change.
fn own_types<'a>(evidence: &Evidence<'a>) -> impl Iterator<Item = (&'a str, &'a TypeEntry)> {
    evidence.inventory.types.within(evidence.modules).filter(|(module, _)| *module != C_MODULE)
}

/// The types to which `describe` gives a figure and a note, each linked to that scene.
fn types(
    evidence: &Evidence<'_>,
    scene: SceneKey,
    describe: impl Fn(&TypeEntry) -> Option<(Figure, Option<String>)>,
) -> Option<Vec<FindingItem>> {
    ranked(own_types(evidence).filter_map(|(module, entry)| {
        let (figure, note) = describe(entry)?;
        let link = evidence.link(ListKind::Types, entry.id.as_deref()).map(|link| link.scene(scene));
        Some(FindingItem {
            name: local_name(module, &entry.name).into(),
            module: known_module(module),
            figure,
            note,
            link,
        })
    }))
}

pub(super) fn costly_copies(evidence: &Evidence<'_>) -> Option<Finding> {
    let reaches = |entry: &TypeEntry, bytes, retains| {
        entry.kind == "struct" && !entry.noncopyable && (entry.bytes >= bytes || entry.retains >= retains)
    };
    let items = types(evidence, SceneKey::Copy, |entry| {
        let note = (entry.retains > 0).then(|| counted(entry.retains, "retain"));
        reaches(entry, LARGE_STRUCT, MANY_RETAINS)
            .then(|| (size(entry.bytes, entry.at_least, Known::Computed), note))
    })?;
    let mut own = own_types(evidence);
    Some(Finding {
        priority: medium_if(own.any(|(_, entry)| reaches(entry, VERY_LARGE_STRUCT, VERY_MANY_RETAINS))),
        title: format!("{} dear to copy", counted_with(items.len() as u64, "struct", ["is", "are"])),
        evidence: format!(
            "A copy of each moves {LARGE_STRUCT} bytes or more, or retains {MANY_RETAINS} references or \
             more, which are released again later."
        ),
        advice: "If one is copied often, keep its fields in one copy-on-write class, so that a copy is one \
                 retain."
            .into(),
        ..finding("costly_copies", Symptom::Copying, "largest struct", items)
    })
}

pub(super) fn nearly_inline(evidence: &Evidence<'_>) -> Option<Finding> {
    let mut items = types(evidence, SceneKey::Existential, |entry| {
        let misses = (INLINE_BUFFER + 1..=INLINE_BUFFER + WORD).contains(&entry.bytes) && !entry.at_least;
        let fits_reordered = entry.bytes.saturating_sub(entry.reordering_saves) <= INLINE_BUFFER;
        let note = fits_reordered.then(|| "small enough once reordered".into());
        (misses && entry.conforms && entry.boxed == Some(true))
            .then(|| (Figure::bytes(entry.bytes, Known::Computed), note))
    })?;
    // The nearest miss is the easiest to mend.
    tiny_sort::stable::sort_by_key(&mut items, |item| (item.note.is_none(), value(item)));
    Some(Finding {
        title: format!(
            "{} the inline buffer",
            counted_with(items.len() as u64, "conforming type", ["just misses", "just miss"])
        ),
        evidence: format!(
            "An `any P` holds {INLINE_BUFFER} bytes inline. These are at most a word larger, so putting one \
             in an existential allocates a box. The binary does not say how often that happens."
        ),
        advice: "If one is often used as `any P`, shrink or reorder its fields, or take it as `some P`."
            .into(),
        ..finding("nearly_inline", Symptom::Copying, "nearest miss", items)
    })
}

pub(super) fn padding(evidence: &Evidence<'_>) -> Option<Finding> {
    let items = types(evidence, SceneKey::Memory, |entry| {
        let (before, saving) = (entry.bytes, entry.reordering_saves);
        let is_wasteful = entry.kind == "struct" && saving >= LEAST_SAVING && saving >= before.div_ceil(8);
        let note = || format!("saved: {} → {}", bytes(before), bytes(before.saturating_sub(saving)));
        is_wasteful.then(|| (Figure::bytes(saving, Known::Computed), Some(note())))
    })?;
    Some(Finding {
        title: format!("{} badly padded", counted_with(items.len() as u64, "struct", ["is", "are"])),
        evidence:
            "Swift keeps fields in the order of their declaration. In another order these would be at least \
                   an eighth smaller."
                .into(),
        advice: "If many are kept at once, declare the fields with the widest alignment first.".into(),
        ..finding("padding", Symptom::Memory, "most saved", items)
    })
}
