//! Why a comparison of two images may mislead.

use rustc_hash::FxHashSet;
use swiftscope_model::format;

use super::Pair;
use crate::report::inventory::{C_MODULE, Inventory};
use crate::report::measure::Measure;
use crate::report::saved::Snapshot;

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

/// What the reader must know before trusting the changes.
pub(super) fn warnings(pair: Pair<'_>) -> Vec<String> {
    let mut warnings = other_target(pair);
    warnings.extend(unrelated(&[pair]));
    for (side, image) in [("old", pair.old), ("new", pair.new)] {
        match image.map(|image| &image.inventory) {
            None => {}
            Some(Some(inventory)) => warnings.extend(stripped(side, inventory)),
            Some(None) => warnings.push(format!(
                "The {side} build is a trimmed report, without names and sizes, so only totals and pages \
                 are compared."
            )),
        }
    }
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

fn stripped(side: &str, inventory: &Inventory) -> Option<String> {
    let sorts = [Measure::Frame, Measure::AsyncContext, Measure::ClosureContext];
    let things = sorts.into_iter().flat_map(|measure| inventory.named("", measure));
    let unnamed = things.filter(|thing| thing.key.is_none()).count() as u64;
    (unnamed > 0).then(|| {
        format!(
            "The {side} build has no name for {} of its frames and contexts, which are matched by size \
             alone. If it is stripped, add its dSYM or link map.",
            format::count(unnamed)
        )
    })
}
