//! Why a comparison of two images may mislead.

use rustc_hash::FxHashSet;
use swiftscope_model::{AppSummary, Refusal, format};

use super::{IdPair, Pair};
use crate::report::inventory::C_MODULE;
use crate::report::measure::Measure;
use crate::report::saved::Snapshot;

const SIDES: [&str; 2] = ["old", "new"];

/// How the two builds of an image differ in what they are for.
pub fn other_target(pair: Pair<'_>) -> Vec<String> {
    let mut warnings = Vec::new();
    let Some((old, new)) = pair.old.zip(pair.new) else { return warnings };
    if old.arch != new.arch {
        warnings.push(format!(
            "The architectures differ: {} and {}. Frames and pages differ for that reason alone.",
            old.arch.name(),
            new.arch.name()
        ));
    }
    if (old.platform.os, old.platform.simulator) != (new.platform.os, new.platform.simulator) {
        warnings.push(format!("The platforms differ: {} and {}.", old.platform, new.platform));
    }
    warnings
}

/// A warning for each image that the old or the new build is short of.
pub fn refusals(refused: [&[Refusal]; 2]) -> Vec<String> {
    let sides = SIDES.into_iter().zip(refused);
    let lost = sides
        .flat_map(|(side, refused)| refused.iter().filter(|it| it.lacks_image).map(move |it| (side, it)));
    lost.map(|(side, refusal)| format!("The {side} build is not compared in full: {}", refusal.prose()))
        .collect()
}

/// Says which of the images that are not compared are not the same link, lest no changes pass for none at all.
pub fn differing_elsewhere(apps: &[AppSummary; 2], others: &[IdPair]) -> Option<String> {
    const MOST_NAMES: usize = 5;
    let differing =
        others.iter().filter_map(|ids| match [0, 1].map(|side| Some(&apps[side].images[ids[side]?])) {
            [Some(old), Some(new)] if old.uuid.is_some() && old.uuid == new.uuid => None,
            [Some(_), Some(new)] => Some(format::code(&new.name)),
            [Some(old), None] => Some(format!("{} (removed)", format::code(&old.name))),
            [None, new] => Some(format!("{} (added)", format::code(&new?.name))),
        });
    let mut names: Vec<_> = differing.collect();
    if names.len() > MOST_NAMES {
        let more = names.drain(MOST_NAMES..).count();
        names.push(format!("and {} more", format::count(more as u64)));
    }
    (!names.is_empty())
        .then(|| format!("Other images differ too, and are not compared here: {}.", names.join(", ")))
}

/// What the reader must know before trusting the changes.
pub(super) fn warnings(pairs: &[Pair<'_>]) -> Vec<String> {
    let mut warnings =
        pairs.iter().map(|pair| other_target(*pair)).find(|it| !it.is_empty()).unwrap_or_default();
    warnings.extend(unrelated(&pairs[..1]));
    for (index, side) in SIDES.into_iter().enumerate() {
        let images: Vec<_> = pairs.iter().filter_map(|pair| [pair.old, pair.new][index]).collect();
        if images.iter().any(|image| image.inventory.is_none()) {
            warnings.push(format!(
                "The {side} build is a trimmed report, without names and sizes, so only totals and pages \
                 are compared."
            ));
        }
        if let Some(image) = images.iter().find(|image| !image.problems.is_empty()) {
            warnings.push(format!(
                "The {side} build has {}, and what could not be read is not compared. The first, in {}: {}",
                format::counted(images.iter().map(|image| image.problems.len() as u64).sum(), "problem"),
                format::code(&image.name),
                format::code(&image.problems[0])
            ));
        }
    }
    warnings.extend(stripped(pairs));
    warnings
}

/// Why two apps do not look like builds of one. Their main images decide: any two may share a library.
pub fn unrelated(pairs: &[Pair<'_>]) -> Option<String> {
    fn type_names(image: &Snapshot) -> FxHashSet<&str> {
        let types = image.inventory.iter().flat_map(|inventory| inventory.types.iter());
        types.filter(|(module, _)| *module != C_MODULE).map(|(_, entry)| entry.name.as_str()).collect()
    }

    let (old, new) = (pairs.iter().find_map(|pair| pair.old)?, pairs.iter().find_map(|pair| pair.new)?);
    let (old_types, new_types) = (type_names(old), type_names(new));
    let (fewer, shared) = (old_types.len().min(new_types.len()), old_types.intersection(&new_types).count());
    let is_renamed = old.name.trim_end_matches(".debug.dylib") != new.name.trim_end_matches(".debug.dylib");
    let has_same_conformances = old.figures.conformances > 0 && super::relink::has_same_descriptors(old, new);
    let evidence = match (fewer, shared) {
        (0, _) if is_renamed && !has_same_conformances && modules(old).is_disjoint(&modules(new)) => {
            "their names differ".into()
        }
        (1.., 0) => "they have no type in common".into(),
        (1.., _) if is_renamed && shared * 2 < old_types.len().max(new_types.len()) => {
            format!("they have only {} in common", format::counted(shared as u64, "type"))
        }
        _ => return None,
    };
    Some(format!(
        "{} and {} look like unrelated apps: {evidence}.",
        format::code(&old.name),
        format::code(&new.name)
    ))
}

/// Those that even a trimmed report names, but for the system's.
fn modules(image: &Snapshot) -> FxHashSet<&str> {
    let items = image.findings.iter().flat_map(|finding| &finding.items);
    let modules = items.filter_map(|item| item.module.as_deref());
    modules.filter(|module| ![C_MODULE, "Swift", "SwiftUI", "Foundation"].contains(module)).collect()
}

fn stripped(pairs: &[Pair<'_>]) -> Option<String> {
    let unnamed = |image: Option<&Snapshot>| {
        let inventory = image.filter(|image| image.stripped).and_then(|image| image.inventory.as_ref());
        let sorts = [Measure::Frame, Measure::AsyncContext, Measure::ClosureContext];
        let things =
            inventory.into_iter().flat_map(|it| sorts.into_iter().flat_map(|measure| it.named("", measure)));
        things.filter(|thing| thing.key.is_none()).count() as u64
    };
    let old: u64 = pairs.iter().map(|pair| unnamed(pair.old)).sum();
    let new: u64 = pairs.iter().map(|pair| unnamed(pair.new)).sum();
    let (who, count) = match (old, new) {
        (0, 0) => return None,
        (_, 0) => ("The old build has", old),
        (0, _) => ("The new build has", new),
        _ => ("Both builds have", old.min(new)),
    };
    Some(format!(
        "{who} no name for {} frames and contexts, which are matched by size alone. A stripped build needs its \
         symbols: a dSYM, a link map or the unstripped build.",
        format::count(count)
    ))
}
