//! The changes between two builds of one image.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use swiftscope_model::{Change, ChangeKind, Direction, ImageId, Link, SceneKey, format};

use super::code::code_changes;
use super::loading::loading_changes;
use super::matching::own_name;
use super::{Differing, Pair};
use crate::analysis::conformances::UNKNOWN;
use crate::report::inventory::{NAMED_FRAME_BYTES, known_module, local_name};
use crate::report::measure::{Measure, Measured};

/// What differs, or may, and is not among the changes.
#[derive(Default)]
pub(super) struct LeftOut {
    small_frames: u64,
    images_without_sites: u64,
    images_without_launch: u64,
    pub newly_sized: u64,
}

impl LeftOut {
    pub(super) fn notes(&self, changes: &[Change]) -> Vec<String> {
        let small = (self.small_frames > 0).then(|| {
            let frames = format::counted(self.small_frames, "frame");
            format!("Not listed: {frames} that changed size, but stayed under {NAMED_FRAME_BYTES} bytes.")
        });
        let outdated = (self.newly_sized > 0).then(|| {
            let sizes = format::counted(self.newly_sized, "size");
            format!("Not compared: {sizes} that the saved report has only a part of. Save it anew with this release.")
        });
        let partial = changes.iter().any(|change| change.old_at_least || change.new_at_least).then(|| {
            "Where a size is marked ≥ or unknown, only the part that the binary gives was compared.".into()
        });
        let is_modelled = changes.iter().any(|change| change.old_modelled || change.new_modelled);
        let modelled =
            is_modelled.then(|| "Some sizes are modelled: they rest on those of system types.".into());
        let sites = (self.images_without_sites > 0).then(|| {
            let images = format::counted(self.images_without_sites, "image");
            format!("Not compared: sites and recursion in {images}, of which a build is stripped or was saved by an earlier release.")
        });
        let launch = (self.images_without_launch > 0).then(|| {
            "Not compared: libraries, initializers and fixups, which a report of an earlier release lacks.".into()
        });
        [small, outdated, launch, sites, partial, modelled].into_iter().flatten().collect()
    }
}

/// Those in `modules`, or else in all, unranked.
pub(super) fn changes_in(pair: Pair<'_>, modules: &[String], left_out: &mut LeftOut) -> Vec<Change> {
    let mut changes = conformance_changes(pair, modules);
    match loading_changes(pair) {
        Some(in_loading) => changes.extend(in_loading),
        None => left_out.images_without_launch += 1,
    }
    match code_changes(pair, modules) {
        Some(in_code) => changes.extend(in_code),
        None => left_out.images_without_sites += 1,
    }
    for measure in Measure::ALL {
        let matched = pair.matched(measure);
        left_out.newly_sized += matched.newly_sized;
        for thing in &matched.differing {
            if is_listed(thing, measure) {
                let named = thing.named().filter(|named| may_be_in(modules, named));
                changes.extend(
                    named.into_iter().flat_map(|named| size_changes(thing, named, measure, pair.link_to)),
                );
            } else if thing.sizes().is_some() && modules.is_empty() {
                left_out.small_frames += 1;
            }
        }
    }
    changes
}

/// A function of which neither name nor module is known may be in any.
fn may_be_in(modules: &[String], thing: &Measured<'_>) -> bool {
    modules.is_empty()
        || modules.iter().any(|it| it == thing.module)
        || thing.key.is_none() && thing.module == UNKNOWN
}

fn direction(old: Option<u64>, new: Option<u64>) -> Direction {
    match (old, new) {
        (None, _) => Direction::Added,
        (_, None) => Direction::Removed,
        _ if new > old => Direction::Grew,
        _ => Direction::Shrank,
    }
}

/// A change between two exact figures, of which a build may lack one.
pub(super) fn change(
    kind: ChangeKind,
    name: String,
    module: Option<String>,
    [old, new]: [Option<u64>; 2],
) -> Change {
    Change {
        kind,
        change: direction(old, new),
        name,
        module,
        image: None,
        old,
        new,
        old_at_least: false,
        new_at_least: false,
        old_modelled: false,
        new_modelled: false,
        link: None,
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
            let (name, module) = describe(key);
            change(kind, name, module, counts.map(|count| (count > 0).then_some(count)))
        })
    }
}

fn conformance_changes(pair: Pair<'_>, modules: &[String]) -> Vec<Change> {
    let (mut by_module, mut by_protocol) = (Tallies(FxHashMap::default()), Tallies(FxHashMap::default()));
    let mut by_name = Tallies(FxHashMap::default());
    for (side, image) in [pair.old, pair.new].into_iter().enumerate() {
        let inventory = image.and_then(|image| image.inventory.as_ref());
        for (module, group) in inventory.into_iter().flat_map(|it| it.conformances.within(modules)) {
            for (ty, protocol) in group.pairs() {
                by_module.add(module, side);
                by_protocol.add(protocol, side);
                by_name.add((module, ty, protocol), side);
            }
        }
    }
    if pair.outdated().is_some() {
        let mut net = FxHashMap::<_, i64>::default();
        for (&(module, ty, protocol), &[old, new]) in &by_name.0 {
            *net.entry((module, own_name(ty), protocol)).or_default() +=
                new.cast_signed() - old.cast_signed();
        }
        by_name.0.retain(|&(module, ty, protocol), _| net[&(module, own_name(ty), protocol)] != 0);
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

fn size_changes(
    thing: &Differing<'_>,
    named: Measured<'_>,
    measure: Measure,
    link_to: Option<ImageId>,
) -> Vec<Change> {
    let (old, new) = (thing.old.map(|old| old.bytes), thing.new.map(|new| new.bytes));
    let id = thing.new.iter().chain(&thing.old).find_map(|side| side.id);
    let link = link_to.zip(id).map(|(image, id)| Link::to(image, measure.list(), id));
    let change = Change {
        kind: measure.change_kind(),
        change: direction(old, new),
        name: local_name(named.module, named.name.unwrap_or_default()).into(),
        module: known_module(named.module),
        image: None,
        old,
        new,
        old_at_least: thing.old.is_some_and(|old| old.at_least),
        new_at_least: thing.new.is_some_and(|new| new.at_least),
        old_modelled: thing.old.is_some_and(|old| old.fixed_bytes.is_some()),
        new_modelled: thing.new.is_some_and(|new| new.fixed_bytes.is_some()),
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
