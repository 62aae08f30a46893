//! The sites that functions gained and lost, and the recursion that came, went or changed size.

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;
use swiftscope_model::{Change, ChangeKind, ImageId, Link, ListKind};

use super::Pair;
use super::changes::change;
use crate::report::inventory::{ByModule, Key, Recursion, Sites, known_module, local_name};

/// None if a build has no sites, for then its functions cannot be matched or its recursion was not looked for.
pub(super) fn code_changes(pair: Pair<'_>, modules: &[String]) -> Option<Vec<Change>> {
    let (mut sites, mut cycles) = (Vec::new(), Vec::new());
    for (side, image) in [pair.old, pair.new].into_iter().enumerate() {
        let Some(image) = image else { continue };
        let inventory = image.inventory.as_ref()?;
        sites.extend(Sided::all(side, inventory.sites.as_ref()?));
        cycles.extend(Sided::all(side, &inventory.recursion));
    }
    let mut changes = site_changes(&sites, pair.link_to);
    changes.extend(recursion_changes(&cycles, pair.link_to));
    changes.retain(|it| modules.is_empty() || it.module.as_ref().is_some_and(|own| modules.contains(own)));
    Some(changes)
}

/// A thing of the old build, whose side is 0, or of the new.
struct Sided<'a, T> {
    side: usize,
    module: &'a str,
    thing: &'a T,
}

impl<'a, T> Sided<'a, T> {
    fn all(side: usize, things: &'a ByModule<T>) -> impl Iterator<Item = Self> {
        things.iter().map(move |(module, thing)| Self { side, module, thing })
    }
}

fn link(image: Option<ImageId>, id: Option<&String>) -> Option<Link> {
    Some(Link::to(image?, ListKind::Functions, id?))
}

/// Functions that share a name are summed.
fn site_changes(functions: &[Sided<'_, Sites>], link_to: Option<ImageId>) -> Vec<Change> {
    let mut by_key = FxHashMap::<Key, Vec<_>>::default();
    functions.iter().for_each(|function| by_key.entry(function.thing.key).or_default().push(function));
    let mut changes = Vec::new();
    for namesakes in by_key.values().filter(|all| all.iter().all(|it| !it.thing.uncounted)) {
        let Sided { module, thing: named, .. } = *namesakes[0];
        for (index, (kind, _)) in named.by_kind().into_iter().enumerate() {
            let mut counts = [0, 0];
            namesakes.iter().for_each(|it| counts[it.side] += u64::from(it.thing.by_kind()[index].1));
            if counts[0] != counts[1] {
                let counts = counts.map(|count| (count > 0).then_some(count));
                changes.push(Change {
                    link: link(link_to, namesakes.iter().find_map(|it| it.thing.id.as_ref())),
                    ..change(kind, local_name(module, &named.name).into(), known_module(module), counts)
                });
            }
        }
    }
    changes
}

/// Cycles that share a function, in either build, are one recursion. Its size is that of its largest turn.
fn recursion_changes(cycles: &[Sided<'_, Recursion>], link_to: Option<ImageId>) -> Vec<Change> {
    let (mut groups, mut first_with) = (UnionFind::new(cycles.len()), FxHashMap::default());
    for (index, cycle) in cycles.iter().enumerate() {
        for key in &cycle.thing.keys {
            groups.union(index, *first_with.entry(key).or_insert(index));
        }
    }
    let mut largest = FxHashMap::<_, [Option<&Sided<'_, Recursion>>; 2]>::default();
    for (index, cycle) in cycles.iter().enumerate().filter(|(_, cycle)| !cycle.thing.keys.is_empty()) {
        let held = &mut largest.entry(groups.find_mut(index)).or_default()[cycle.side];
        if held.is_none_or(|held| held.thing.bytes < cycle.thing.bytes) {
            *held = Some(cycle);
        }
    }
    let changed = |sides: [Option<&Sided<'_, Recursion>>; 2]| {
        let bytes = sides.map(|side| Some(side?.thing.bytes));
        let named = sides[1].or(sides[0]).filter(|_| bytes[0] != bytes[1])?;
        let names: Vec<_> = named.thing.functions.iter().map(|name| local_name(named.module, name)).collect();
        let [old_at_least, new_at_least] = sides.map(|side| side.is_some_and(|it| it.thing.at_least));
        Some(Change {
            old_at_least,
            new_at_least,
            link: link(link_to, sides.iter().flatten().find_map(|it| it.thing.id.as_ref())),
            ..change(ChangeKind::Recursion, names.join(" → "), known_module(named.module), bytes)
        })
    };
    largest.into_values().filter_map(changed).collect()
}
