//! Which image of one build is which of the other, and which of those run together.

use rustc_hash::FxHashMap;
use swiftscope_model::{AppSummary, ImageId, ImageRole};

/// An image in the old build and in the new. One of them may lack it.
pub type IdPair = [Option<ImageId>; 2];

/// Pairs images by name. The two main images belong together whatever they are called, unless one has a
/// namesake. The code of a debug build is in its debug dylib, so that goes with the other's main image anyway.
pub fn id_pairs([old, new]: &[AppSummary; 2]) -> Vec<IdPair> {
    let is_debug = |app: &AppSummary| app.images[0].role == ImageRole::DebugDylib;
    let reserved = usize::from(is_debug(old) != is_debug(new));
    let mut unpaired: FxHashMap<_, _> =
        old.images.iter().map(|image| &image.name).zip(0..).skip(reserved).collect();
    let namesake =
        |(image, id): (&_, ImageId)| [(id >= reserved).then(|| unpaired.remove(image)).flatten(), Some(id)];
    let mut pairs: Vec<IdPair> = new.images.iter().map(|image| &image.name).zip(0..).map(namesake).collect();

    let mut is_paired = vec![false; old.images.len()];
    pairs.iter().filter_map(|[old, _]| *old).for_each(|id| is_paired[id] = true);
    if pairs[0][0].is_none() && !is_paired[0] {
        (pairs[0][0], is_paired[0]) = (Some(0), true);
    }
    pairs.extend((0..old.images.len()).filter(|id| !is_paired[*id]).map(|id| [Some(id), None]));
    pairs
}

/// Those pairs, each with the first process that loads it, the main one first.
pub fn by_process(apps: &[AppSummary; 2]) -> Vec<Vec<IdPair>> {
    let pairs = id_pairs(apps);
    // For each image of a side, the position of the pair of its process's first image.
    let leads = [0, 1].map(|side| {
        let position: FxHashMap<_, _> =
            pairs.iter().zip(0..).filter_map(|(pair, at)| Some((pair[side]?, at))).collect();
        let processes = apps[side].processes.iter().rev();
        let members =
            processes.flat_map(|process| process.images.iter().map(|id| (*id, position[&process.images[0]])));
        members.collect::<FxHashMap<ImageId, usize>>()
    });
    let lead_in = |side: usize, pair: &IdPair| leads[side].get(&pair[side]?).copied();
    let mut groups = vec![Vec::new(); pairs.len()];
    for pair in &pairs {
        // An image that is gone stays with the process that its lead has now.
        let old_lead = || lead_in(0, pair).map(|lead| lead_in(1, &pairs[lead]).unwrap_or(lead));
        groups[lead_in(1, pair).or_else(old_lead).unwrap_or(0)].push(*pair);
    }
    groups.retain(|group| !group.is_empty());
    groups
}
