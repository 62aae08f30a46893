//! What changed between two builds, from their snapshots.

mod caveats;
mod matching;
mod relink;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::hash::Hash;

use rustc_hash::FxHashMap;
use swiftscope_model::{
    Change, ChangeCount, ChangeKind, ComparedImage, Comparison, Direction, ImageId, ImageRole, Link,
    SceneKey, format,
};

use caveats::warnings;
pub use caveats::{other_target, unrelated};
pub use matching::{Differing, Matched, matched};

use super::inventory::{Inventory, NAMED_FRAME_BYTES, known_module, local_name};
use super::measure::Measure;
use super::saved::Snapshot;

/// The two builds of one image. One is missing if only the other app has the image.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Pair<'a> {
    pub old: Option<&'a Snapshot>,
    pub new: Option<&'a Snapshot>,
}

impl<'a> Pair<'a> {
    /// The new build, or else the old.
    pub fn latest(self) -> &'a Snapshot {
        self.new.or(self.old).expect("a pair has at least one build")
    }

    /// The old and the new inventory, with `empty` for a missing image; none if a report is trimmed.
    pub fn inventories(self, empty: &'a Inventory) -> Option<[&'a Inventory; 2]> {
        let of = |side: Option<&'a Snapshot>| side.map_or(Some(empty), |image| image.inventory.as_ref());
        Some([of(self.old)?, of(self.new)?])
    }

    /// The old and the new inventory, if there are both.
    pub fn both_inventories(self) -> Option<[&'a Inventory; 2]> {
        Some([self.old?.inventory.as_ref()?, self.new?.inventory.as_ref()?])
    }

    /// How its things of one sort pair up.
    pub fn matched(self, measure: Measure) -> Matched<'a> {
        let things = |image: &'a Snapshot| Some(image.inventory.as_ref()?.matchable(&image.name, measure));
        let revisions = self.old.zip(self.new).map(|(old, new)| (old.revision, new.revision));
        let outdated = revisions.filter(|(old, new)| old != new).map(|(old, new)| usize::from(old > new));
        matched([self.old, self.new].map(|side| side.and_then(things).unwrap_or_default()), outdated)
    }
}

/// Pairs images by name. The two main images belong together whatever they are called, unless one has a
/// namesake. The code of a debug build is in its debug dylib, so that goes with the other's main image anyway.
pub fn pairs<'a>(old: &'a [Snapshot], new: &'a [Snapshot]) -> Vec<Pair<'a>> {
    let is_debug =
        |images: &[Snapshot]| images.first().is_some_and(|main| main.role == ImageRole::DebugDylib);
    let reserved = usize::from(is_debug(old) != is_debug(new));
    let by_name: FxHashMap<_, _> =
        old.iter().zip(0..).skip(reserved).map(|(old, id)| (&old.name, id)).collect();
    let mut unpaired: Vec<_> = old.iter().map(Some).collect();
    let pair = |(id, new): (usize, &'a Snapshot)| {
        let namesake = by_name.get(&new.name).filter(|_| id >= reserved);
        Pair { old: namesake.and_then(|id: &usize| unpaired[*id].take()), new: Some(new) }
    };
    let mut pairs: Vec<_> = new.iter().enumerate().map(pair).collect();
    if let Some((main, old_main)) = pairs.first_mut().zip(unpaired.first_mut()) {
        main.old = main.old.or_else(|| old_main.take());
    }
    pairs.extend(unpaired.into_iter().flatten().map(|old| Pair { old: Some(old), new: None }));
    pairs
}

/// What a comparison keeps to.
#[derive(Clone, Copy, Default)]
pub struct Scope<'a> {
    /// The modules to keep; all, if empty.
    pub modules: &'a [String],
    /// The open image, if changes are to link to their scenes in it.
    pub link_to: Option<ImageId>,
    /// Whether the new build is known to be linked with an order file, whatever its pages say.
    pub is_relink: bool,
}

/// Everything that differs.
pub fn compare(pair: Pair<'_>, scope: Scope<'_>) -> Comparison {
    let (mut changes, mut notes) = (Vec::new(), Vec::new());
    let empty = Inventory::default();
    let inventories = pair.inventories(&empty);
    if let Some(inventories) = inventories {
        changes = conformance_changes(inventories, scope.modules);
        for measure in Measure::ALL {
            let differing = pair.matched(measure).differing;
            changes.extend(differing.iter().flat_map(|thing| size_changes(thing, measure, scope)));
            let unlisted =
                differing.iter().filter(|it| it.sizes().is_some() && !is_listed(it, measure)).count();
            if unlisted > 0 && scope.modules.is_empty() {
                notes.push(format!(
                    "Not listed: {} that changed size, but stayed under {NAMED_FRAME_BYTES} bytes.",
                    format::counted(unlisted as u64, "frame")
                ));
            }
        }
    }
    if changes.iter().any(|change| change.old_at_least || change.new_at_least) {
        notes.push(
            "Where a size is marked ≥ or unknown, only the part that the binary gives was compared.".into(),
        );
    }
    tiny_sort::stable::sort_by(&mut changes, |one, other| rank(one).cmp(&rank(other)));

    let mut counts = BTreeMap::new();
    changes.iter().for_each(|change| *counts.entry((change.kind, change.change)).or_default() += 1);
    let side = |image: &Snapshot| ComparedImage {
        name: image.name.clone(),
        arch: image.arch,
        platform: image.platform,
        bytes: image.bytes,
        grid: image.grid(),
    };
    let both = pair.old.zip(pair.new);
    Comparison {
        old: pair.old.map(side),
        new: pair.new.map(side),
        warnings: warnings(pair),
        notes,
        by_name: inventories.is_some(),
        relink: both
            .filter(|(old, new)| scope.is_relink || relink::looks_relinked(old, new))
            .map(|(old, new)| relink::relink(old, new)),
        counts: counts
            .into_iter()
            .map(|((kind, change), count)| ChangeCount { kind, change, count })
            .collect(),
        changes,
    }
}

fn rank(change: &Change) -> impl Ord {
    let Change { kind, module, name, old, new, .. } = change;
    (kind, !change.change.is_increase(), Reverse(change.magnitude()), module, name, old, new)
}

fn direction(old: Option<u64>, new: Option<u64>) -> Direction {
    match (old, new) {
        (None, _) => Direction::Added,
        (_, None) => Direction::Removed,
        _ if new > old => Direction::Grew,
        _ => Direction::Shrank,
    }
}

/// How often each key occurs in the old and in the new build.
struct Tallies<K>(FxHashMap<K, [u64; 2]>);

impl<K: Hash + Eq> Tallies<K> {
    fn add(&mut self, key: K, side: usize) {
        self.0.entry(key).or_default()[side] += 1;
    }

    /// `describe` gives a key's name and module.
    fn changes(
        self,
        kind: ChangeKind,
        describe: impl Fn(K) -> (String, Option<String>),
    ) -> impl Iterator<Item = Change> {
        self.0.into_iter().filter(|(_, [old, new])| old != new).map(move |(key, counts)| {
            let ((name, module), [old, new]) =
                (describe(key), counts.map(|count| (count > 0).then_some(count)));
            let change = direction(old, new);
            Change {
                kind,
                change,
                name,
                module,
                old,
                new,
                old_at_least: false,
                new_at_least: false,
                link: None,
            }
        })
    }
}

fn conformance_changes(inventories: [&Inventory; 2], modules: &[String]) -> Vec<Change> {
    let (mut by_module, mut by_protocol) = (Tallies(FxHashMap::default()), Tallies(FxHashMap::default()));
    let mut by_name = Tallies(FxHashMap::default());
    for (side, inventory) in inventories.into_iter().enumerate() {
        for (module, group) in inventory.conformances.within(modules) {
            for (ty, protocol) in group.pairs() {
                by_module.add(module, side);
                by_protocol.add(protocol, side);
                by_name.add((module, ty, protocol), side);
            }
        }
    }
    let single = |(module, ty, protocol): (&str, &str, &str)| {
        (format!("{}: {}", local_name(module, ty), local_name(module, protocol)), known_module(module))
    };
    by_module
        .changes(ChangeKind::Module, |module| (module.into(), known_module(module)))
        .chain(by_protocol.changes(ChangeKind::Protocol, |protocol| (protocol.into(), None)))
        .chain(by_name.changes(ChangeKind::Conformance, single))
        .collect()
}

/// Any edit adds, removes and resizes small frames by the hundred.
fn is_listed(thing: &Differing<'_>, measure: Measure) -> bool {
    measure != Measure::Frame
        || thing.old.iter().chain(&thing.new).any(|side| side.bytes >= NAMED_FRAME_BYTES)
}

fn size_changes(thing: &Differing<'_>, measure: Measure, scope: Scope<'_>) -> Vec<Change> {
    let is_kept = |module| scope.modules.is_empty() || scope.modules.iter().any(|kept| kept == module);
    let Some(named) = thing.named().filter(|named| is_listed(thing, measure) && is_kept(named.module)) else {
        return Vec::new();
    };
    let (old, new) = (thing.old.map(|old| old.bytes), thing.new.map(|new| new.bytes));
    let id = thing.new.iter().chain(&thing.old).find_map(|side| side.id);
    let link = scope.link_to.zip(id).map(|(image, id)| Link::to(image, measure.list(), id));
    let change = Change {
        kind: measure.change_kind(),
        change: direction(old, new),
        name: local_name(named.module, named.name.unwrap_or_default()).into(),
        module: known_module(named.module),
        old,
        new,
        old_at_least: thing.old.is_some_and(|old| old.at_least),
        new_at_least: thing.new.is_some_and(|new| new.at_least),
        link,
    };
    let boxed = thing.is_newly_boxed().then(|| Change {
        kind: ChangeKind::NewlyBoxed,
        change: Direction::Boxed,
        link: change.link.clone().map(|link| link.scene(SceneKey::Existential)),
        ..change.clone()
    });
    boxed.into_iter().chain((old != new).then_some(change)).collect()
}
