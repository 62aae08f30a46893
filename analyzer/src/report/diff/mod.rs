//! What changed between two builds, from their snapshots.

mod caveats;
mod changes;
mod code;
mod loading;
mod matching;
mod pairing;
mod relink;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use caveats::warnings;
pub use caveats::{differing_elsewhere, other_target, refusals, unrelated};
pub use matching::{Differing, Matched, matched};
use pairing::id_pairs;
pub use pairing::{IdPair, by_process};

use changes::{LeftOut, changes_in};
use swiftscope_model::{AppSummary, Change, ChangeCount, ComparedImage, Comparison, ImageId, ImagePair};

use super::inventory::Inventory;
use super::measure::Measure;
use super::saved::{Report, Snapshot};

/// The two builds of one image. One is missing if only the other app has the image.
#[derive(Clone, Copy)]
pub struct Pair<'a> {
    /// The older.
    pub old: Option<&'a Snapshot>,
    /// The newer.
    pub new: Option<&'a Snapshot>,
    /// The one of them that is open, if changes are to link to their scenes in it.
    pub link_to: Option<ImageId>,
}

impl<'a> Pair<'a> {
    /// The new build, or else the old.
    pub fn latest(self) -> &'a Snapshot {
        self.new.or(self.old).expect("a pair has at least one build")
    }

    /// The old and the new inventory, if there are both.
    pub fn both_inventories(self) -> Option<[&'a Inventory; 2]> {
        Some([self.old?.inventory.as_ref()?, self.new?.inventory.as_ref()?])
    }

    /// How its things of one sort pair up.
    pub fn matched(self, measure: Measure) -> Matched<'a> {
        let things = |image: &'a Snapshot| Some(image.inventory.as_ref()?.matchable(&image.name, measure));
        matched([self.old, self.new].map(|side| side.and_then(things).unwrap_or_default()), self.outdated())
    }

    /// The side, 0 for the old, that an earlier release read than the other.
    fn outdated(self) -> Option<usize> {
        let (old, new) = (self.old?.revision, self.new?.revision);
        (old != new).then_some(usize::from(old > new))
    }
}

/// What a comparison keeps to.
#[derive(Clone, Copy, Default)]
pub struct Scope<'a> {
    /// The modules to keep; all, if empty.
    pub modules: &'a [String],
    /// Whether the first image of the new build is known to be linked with an order file, whatever its pages say.
    pub is_relink: bool,
}

/// Two builds of an app.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Builds<'a> {
    pub old: &'a Report,
    pub new: &'a Report,
}

impl<'a> Builds<'a> {
    /// Each image with its other build, the main one first.
    pub fn pairs(self) -> Vec<Pair<'a>> {
        id_pairs(&self.summaries()).into_iter().map(|ids| self.pair(ids)).collect()
    }

    /// What changed in each process, the main one first. An image that several load is in the first.
    pub fn by_process(self, scope: Scope<'_>) -> Vec<Comparison> {
        let compared = |(index, ids): (usize, Vec<IdPair>)| {
            let pairs: Vec<_> = ids.into_iter().map(|ids| self.pair(ids)).collect();
            compare(&pairs, Scope { is_relink: scope.is_relink && index == 0, ..scope })
        };
        let mut processes: Vec<_> =
            by_process(&self.summaries()).into_iter().enumerate().map(compared).collect();
        processes[0].lacks(self.refusals());
        processes
    }

    /// A warning for each image that a build is short of.
    pub fn refusals(self) -> Vec<String> {
        refusals([&self.old.refused, &self.new.refused])
    }

    fn summaries(self) -> [AppSummary; 2] {
        [self.old, self.new].map(|report| report.summary(&report.app))
    }

    fn pair(self, [old, new]: IdPair) -> Pair<'a> {
        Pair {
            old: old.map(|id| &self.old.images[id]),
            new: new.map(|id| &self.new.images[id]),
            link_to: None,
        }
    }
}

/// Everything that differs in these images, ranked together.
pub fn compare(pairs: &[Pair<'_>], scope: Scope<'_>) -> Comparison {
    let snapshots = || pairs.iter().flat_map(|pair| [pair.old, pair.new]).flatten();
    let by_name = snapshots().all(|image| image.inventory.is_some());
    let (mut changes, mut images, mut left_out) = (Vec::new(), Vec::new(), LeftOut::default());
    for (index, &pair) in pairs.iter().enumerate() {
        let own = if by_name { changes_in(pair, scope.modules, &mut left_out) } else { Vec::new() };
        let is_relink = |(old, new): &(&Snapshot, &Snapshot)| {
            scope.is_relink && index == 0 || relink::looks_relinked(old, new)
        };
        images.push(ImagePair {
            old: pair.old.map(compared_image),
            new: pair.new.map(compared_image),
            relink: pair.old.zip(pair.new).filter(is_relink).map(|(old, new)| relink::relink(old, new)),
            changes: own.len() as u64,
        });
        let image = (pairs.len() > 1).then(|| pair.latest().name.clone());
        changes.extend(own.into_iter().map(|change| Change { image: image.clone(), ..change }));
    }
    tiny_sort::stable::sort_by(&mut changes, |one, other| rank(one).cmp(&rank(other)));

    let mut counts = BTreeMap::new();
    changes.iter().for_each(|change| *counts.entry((change.kind, change.change)).or_default() += 1);
    Comparison {
        images,
        warnings: warnings(pairs),
        notes: left_out.notes(&changes),
        by_name,
        is_partial: left_out.newly_sized > 0 || snapshots().any(|image| !image.problems.is_empty()),
        counts: counts
            .into_iter()
            .map(|((kind, change), count)| ChangeCount { kind, change, count })
            .collect(),
        changes,
    }
}

fn compared_image(image: &Snapshot) -> ComparedImage {
    let Snapshot { ref name, arch, platform, bytes, .. } = *image;
    ComparedImage { name: name.clone(), arch, platform, bytes, grid: image.grid() }
}

fn rank(change: &Change) -> impl Ord {
    let Change { kind, module, name, old, new, .. } = change;
    (kind, !change.change.is_increase(), Reverse(change.magnitude()), module, name, old, new)
}
