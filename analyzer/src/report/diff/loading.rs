//! What changed in the loader's work for an image, whichever modules are kept.

use std::collections::BTreeMap;

use swiftscope_model::{Change, ChangeKind};

use super::Pair;
use super::changes::change;
use crate::report::loading::{Loading, Startup};

/// None if a report of an earlier release does not say.
pub(super) fn loading_changes(pair: Pair<'_>) -> Option<Vec<Change>> {
    let mut sides = [None; 2];
    for (side, image) in sides.iter_mut().zip([pair.old, pair.new]) {
        if let Some(image) = image {
            *side = Some(image.inventory.as_ref()?.launch.as_ref()?);
        }
    }
    let image = pair.latest().name.as_str();
    let mut changes = Vec::new();
    let mut compare = |kind, counts: [Vec<(&str, u64)>; 2]| {
        let mut by_name = BTreeMap::<_, [u64; 2]>::new();
        for (side, counts) in counts.into_iter().enumerate() {
            counts.into_iter().for_each(|(name, count)| by_name.entry(name).or_default()[side] += count);
        }
        for (name, counts) in by_name.into_iter().filter(|(_, [old, new])| old != new) {
            changes.push(change(kind, name.into(), None, counts.map(|count| (count > 0).then_some(count))));
        }
    };
    let of_image = |figure: fn(&Loading) -> u64| sides.map(|side| vec![(image, side.map_or(0, figure))]);

    compare(ChangeKind::LaunchImage, of_image(|it| it.is_at_launch().into()));
    if let [Some(old), Some(new)] = sides {
        compare(
            ChangeKind::Library,
            [old, new].map(|it| it.libraries.iter().map(|name| (&**name, 1)).collect()),
        );
    }
    if sides.iter().flatten().all(|it| it.fixup_pages.is_some()) {
        compare(ChangeKind::FixupPages, of_image(|it| it.fixup_pages.unwrap_or(0)));
    }
    compare(ChangeKind::Initializer, by_name(sides.map(|side| side.map(|it| &*it.initializers))));
    compare(ChangeKind::LoadMethod, by_name(sides.map(|side| side.map(|it| &*it.load_methods))));
    Some(changes)
}

/// Where a build lacks names, only their number can be compared.
fn by_name(sides: [Option<&[Startup]>; 2]) -> [Vec<(&str, u64)>; 2] {
    let sides = sides.map(Option::unwrap_or_default);
    let are_named = sides.iter().copied().flatten().all(|function| function.name.is_some());
    sides.map(|functions| {
        let names = functions.iter().map(|function| function.name.as_deref().filter(|_| are_named));
        names.map(|name| (name.unwrap_or("all, for want of names"), 1)).collect()
    })
}
