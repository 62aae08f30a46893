//! What the rules could not judge. Where there is any, having found nothing is no verdict.

use std::collections::BTreeSet;

use swiftscope_model::Symptom::{self, Copying, Launch, Memory, SlowCode, StackOverflow};
use swiftscope_model::format::{code, counted};
use swiftscope_model::{AppSummary, Gap, Refusal};

use super::evidence::Evidence;
use crate::Part;
use crate::report::inventory::{Inventory, TypeEntry};

const MOST_NAMES: usize = 3;

/// What could not be read first, and then what has no fixed size.
pub(super) fn gaps(evidence: &Evidence<'_>, app: &AppSummary) -> Vec<Gap> {
    let gap = |is_unread| {
        move |(symptoms, what): Candidate| Some(Gap { symptoms: symptoms.into(), what: what?, is_unread })
    };
    let unread = absent_images(evidence, app).into_iter().chain(unread(evidence)).filter_map(gap(true));
    unread.chain(without_a_size(evidence).into_iter().filter_map(gap(false))).collect()
}

/// The symptoms that a kind of gap bears on, and its words if there is any of it.
type Candidate = (&'static [Symptom], Option<String>);

fn absent_images(evidence: &Evidence<'_>, app: &AppSummary) -> [Candidate; 3] {
    let unopened: Vec<_> = app.refused.iter().filter(|it| it.lacks_image).map(Refusal::file_name).collect();
    let missing = evidence.inventories().flat_map(|(_, it)| &it.missing_libraries).map(String::as_str);
    let missing = names(missing.filter(|library| !unopened.contains(library)));
    let is_shown = |name: &str| evidence.images.iter().any(|image| image.name == name);
    let behind_stubs = app.images.iter().map(|image| image.name.as_str());
    let behind_stubs = behind_stubs
        .filter(|name| name.strip_suffix(".debug.dylib").is_some_and(is_shown) && !is_shown(name));
    [
        (
            &Symptom::ALL,
            names(unopened.into_iter()).map(|names| format!("{names}, which could not be opened")),
        ),
        (&Symptom::ALL, missing.map(|names| format!("{names}, linked but not among the files"))),
        (
            &Symptom::ALL,
            names(behind_stubs).map(|names| format!("{names}, which holds the code of this stub")),
        ),
    ]
}

fn unread(evidence: &Evidence<'_>) -> [Candidate; 6] {
    let of = |parts: &[Part], noun, verb: &str| {
        let all =
            evidence.images.iter().flat_map(|image| image.unread.iter().map(move |it| (image.name, it)));
        let is_kept = |module: &Option<String>| module.as_deref().is_none_or(|module| evidence.keeps(module));
        let found: Vec<_> = all.filter(|(_, it)| parts.contains(&it.part) && is_kept(&it.module)).collect();
        let images = names(found.iter().map(|(image, _)| *image))?;
        let (count, first) = (counted(found.len() as u64, noun), code(&found[0].1.name));
        Some(format!(
            "{count} {verb} {images} ({}{first})",
            if found.len() > 1 { "the first is " } else { "" }
        ))
    };
    [
        (&Symptom::ALL, of(&[Part::Conformances, Part::Metadata, Part::Any], "problem", "in reading")),
        (&[Memory, Copying], of(&[Part::Type], "type", "without readable fields in")),
        (&[Launch, StackOverflow, Memory, SlowCode], of(&[Part::Code], "problem", "in reading the code of")),
        (
            &[Launch, StackOverflow, Memory, SlowCode],
            of(&[Part::Function, Part::Sites], "function", "not decoded in"),
        ),
        (
            &[Launch, Memory, SlowCode],
            of(&[Part::Runtime], "problem", "in finding the casts and closures of"),
        ),
        (&[Launch], of(&[Part::Launch], "problem", "in reading the fixups and initializers of")),
    ]
}

fn without_a_size(evidence: &Evidence<'_>) -> [Candidate; 6] {
    let some = |count: u64, noun, rest: &str| (count > 0).then(|| format!("{} {rest}", counted(count, noun)));
    let sum =
        |of: fn(&Inventory) -> u64| evidence.inventories().map(|(_, it)| of(it)).fold(0, u64::saturating_add);
    let frames = evidence.kept(|it| &it.frames).filter(|(_, frame)| frame.at_least).count() as u64;
    let frames = frames.saturating_add(sum(|it| it.small_frames.iter().map(|frames| frames.at_least).sum()));
    let contexts = evidence.kept(|it| &it.closure_contexts).filter(|(_, it)| it.at_least && !it.may_be_box);
    let values = |is_counted: fn(&TypeEntry) -> bool| {
        evidence.kept(|it| &it.types).filter(|(_, entry)| entry.is_value() && is_counted(entry)).count()
            as u64
    };
    let unaligned = values(|entry| entry.reordering_saves > 0 && entry.alignment.is_none());
    let is_trimmed = evidence.images.iter().any(|image| image.inventory.is_none());
    [
        (&[Launch], some(sum(|it| it.unknown_casts), "cast", "to an unknown type")),
        (&[StackOverflow], some(frames, "frame", "partly sized at run time")),
        (&[Memory], some(contexts.count() as u64, "closure context", "of no exact size")),
        (&[Memory, Copying], some(values(|entry| entry.at_least), "value type", "of no exact size")),
        (&[Memory], some(unaligned, "padded struct", "whose stride this report does not hold")),
        (&Symptom::ALL, is_trimmed.then(|| "what this trimmed report leaves out".into())),
    ]
}

/// The first few of some names, each once; none if there are none.
fn names<'a>(names: impl Iterator<Item = &'a str>) -> Option<String> {
    let names: BTreeSet<_> = names.collect();
    let mut shown: Vec<_> = names.iter().take(MOST_NAMES).map(|name| code(name)).collect();
    shown.extend((names.len() > MOST_NAMES).then(|| format!("{} more", names.len() - MOST_NAMES)));
    let last = shown.pop()?;
    Some(if shown.is_empty() { last } else { format!("{} and {last}", shown.join(", ")) })
}
