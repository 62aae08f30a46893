//! Findings about the layout of types.

use rustc_hash::FxHashSet;
use swiftscope_model::format::{bytes, counted};
use swiftscope_model::{Finding, FindingItem, Hue, Known, ListKind, SceneKey, Symptom};

use super::evidence::{Evidence, Place, is_system_module, noted};
use super::launch::CODING_KEY;
use super::{counted_with, diagram, finding, medium_if, ranked, size};
use crate::analysis::layout::{INLINE_BUFFER, WORD};
use crate::report::inventory::{TypeEntry, local_name};

const LARGE_VALUE: u64 = 256;
pub(super) const VERY_LARGE_VALUE: u64 = 1 << 10;
const MANY_RETAINS: u64 = 8;
const VERY_MANY_RETAINS: u64 = 32;

/// Padding counts from this many bytes, if they are also one in eight of the stride.
const LEAST_SAVING: u64 = 4;

/// Like SwiftUI, these take their conformers as generic arguments.
const DECLARATIVE_FRAMEWORKS: [&str; 9] = [
    "ActivityKit",
    "AppIntents",
    "Charts",
    "CoreTransferable",
    "DeveloperToolsSupport",
    "FoundationModels",
    "MapKit",
    "TipKit",
    "WidgetKit",
];

const VIEW: &str = "SwiftUI.View";

/// The advice on copies speaks of this many of the largest types.
const TYPES_ADVISED_ON: usize = 3;

/// An item of that many bytes, which leads to one of the type's scenes.
fn item(
    evidence: &Evidence<'_>,
    (place, entry): (Place<'_>, &TypeEntry),
    bytes: u64,
    scene: SceneKey,
) -> FindingItem {
    let (name, figure) = (
        local_name(place.module, &entry.name),
        size(bytes, entry.at_least, if entry.modelled { Known::Modelled } else { Known::Computed }),
    );
    let item = evidence.item(place, name, figure, (ListKind::Types, entry.id.as_deref()));
    FindingItem { link: item.link.map(|link| link.scene(scene)), ..item }
}

/// The names of the types that conform to some such protocol, in any of the images.
fn conformers<'a>(evidence: &Evidence<'a>, is_wanted: impl Fn(&str) -> bool) -> FxHashSet<&'a str> {
    let groups = evidence.all(|it| &it.conformances).map(|(_, group)| group);
    let wanted = groups.filter(|group| group.protocols.iter().any(|protocol| is_wanted(protocol)));
    wanted.flat_map(|group| &group.types).map(String::as_str).collect()
}

pub(super) fn costly_copies(evidence: &Evidence<'_>) -> Option<Finding> {
    let reaches = |entry: &TypeEntry, bytes, retains| {
        entry.is_value() && !entry.noncopyable && (entry.bytes >= bytes || entry.retains >= retains)
    };
    let costly = evidence.kept(|it| &it.types).filter(|(_, entry)| reaches(entry, LARGE_VALUE, MANY_RETAINS));
    let costly = ranked(costly, |(_, entry)| entry.bytes)?;
    let views = conformers(evidence, |protocol| protocol == VIEW);
    let kind = |entry: &TypeEntry| match &*entry.kind {
        "enum" => "enum",
        _ if views.contains(&*entry.name) => "view",
        _ => "struct",
    };
    let items = costly.iter().map(|&(place, entry)| {
        let retains = (entry.retains > 0).then(|| counted(entry.retains, "retain"));
        let item = noted(item(evidence, (place, entry), entry.bytes, SceneKey::Copy), retains);
        noted(item, Some(kind(entry)).filter(|kind| *kind != "struct").map(Into::into))
    });
    let items: Vec<_> = items.collect();

    // A view's property wrappers work only as its own fields, so they cannot move into a box.
    let remedies = [
        ("struct", "keep a struct's fields in one copy-on-write class"),
        ("enum", "mark an enum's large cases `indirect`"),
        ("view", "split a view, or move its state into one observable class"),
    ];
    let is_among_largest =
        |wanted| costly.iter().take(TYPES_ADVISED_ON).any(|(_, entry)| kind(entry) == wanted);
    let remedies: Vec<_> =
        remedies.iter().filter(|(kind, _)| is_among_largest(*kind)).map(|it| it.1).collect();
    let largest = costly[0].1;
    let retained = largest.retains.saturating_mul(WORD).min(largest.bytes);
    let parts =
        [(retained, Hue::Reference, "retained"), (largest.bytes - retained, Hue::Value, "only moved")];
    Some(Finding {
        priority: medium_if(
            costly.iter().any(|(_, entry)| reaches(entry, VERY_LARGE_VALUE, VERY_MANY_RETAINS)),
        ),
        title: format!("{} costly to copy", counted_with(items.len() as u64, "type", ["is", "are"])),
        evidence: format!(
            "A copy of each moves {LARGE_VALUE} bytes or more, or retains {MANY_RETAINS} references or \
             more, which are released again later."
        ),
        advice: format!("Where copies are frequent, {}.", remedies.join("; ")),
        diagram: diagram::of_bytes(
            WORD,
            &[
                (&items[0].name, items[0].figure.to_string(), &parts),
                ("Behind one reference", bytes(WORD), &[(WORD, Hue::Reference, "retained")]),
            ],
        ),
        ..finding(Symptom::Copying, "largest type", items)
    })
}

pub(super) fn nearly_inline(evidence: &Evidence<'_>) -> Option<Finding> {
    let misses = |entry: &TypeEntry| {
        (INLINE_BUFFER + 1..=INLINE_BUFFER + WORD).contains(&entry.bytes)
            && entry.boxed == Some(true)
            && !entry.at_least
            && !entry.always_boxed
    };
    let mut near: Vec<_> = evidence.kept(|it| &it.types).filter(|(_, entry)| misses(entry)).collect();
    near.first()?;
    // `any Error` boxes a value of any size, and the likes of `Hashable` and `View` are seldom existentials.
    let is_apps = |module: &str| !is_system_module(module) && !DECLARATIVE_FRAMEWORKS.contains(&module);
    let existentials = conformers(evidence, |protocol| {
        protocol == CODING_KEY || protocol.split_once('.').is_some_and(|(module, _)| is_apps(module))
    });
    near.retain(|(_, entry)| existentials.contains(&*entry.name));
    let fits_reordered =
        |entry: &TypeEntry| entry.bytes.saturating_sub(entry.reordering_saves) <= INLINE_BUFFER;
    // The nearest miss is the easiest to mend.
    tiny_sort::stable::sort_by_key(&mut near, |(_, entry)| (!fits_reordered(entry), entry.bytes));
    let nearest = near.first()?.1.bytes;
    let items = near.iter().map(|&(place, entry)| {
        let note = fits_reordered(entry).then(|| "small enough once reordered".into());
        noted(item(evidence, (place, entry), entry.bytes, SceneKey::Existential), note)
    });
    let items: Vec<_> = items.collect();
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
        diagram: diagram::of_bytes(
            1,
            &[
                (&items[0].name, bytes(nearest), &[(nearest, Hue::Value, "value")]),
                ("The inline buffer", bytes(INLINE_BUFFER), &[(INLINE_BUFFER, Hue::Padding, "room")]),
            ],
        ),
        ..finding(Symptom::Copying, "nearest miss", items)
    })
}

/// A struct's stride as declared and once reordered. Bytes that only come off its end save an array nothing.
fn strides(entry: &TypeEntry) -> Option<(u64, u64)> {
    let stride = |size: u64| size.checked_next_multiple_of(entry.alignment?.into());
    let (before, after) = (stride(entry.bytes)?, stride(entry.bytes.checked_sub(entry.reordering_saves)?)?);
    (entry.kind == "struct" && before - after >= LEAST_SAVING.max(before.div_ceil(8)))
        .then_some((before, after))
}

pub(super) fn padding(evidence: &Evidence<'_>) -> Option<Finding> {
    // Views are made and dropped, never kept by the thousand.
    let views = conformers(evidence, |protocol| protocol == VIEW);
    let stored = evidence.kept(|it| &it.types).filter(|(_, entry)| !views.contains(&*entry.name));
    let padded = stored.filter_map(|found| Some((found, strides(found.1)?)));
    let padded = ranked(padded, |(_, (before, after))| before - after)?;
    let items = padded.iter().map(|&(found, (before, after))| {
        let note = format!("stride {} → {}", bytes(before), bytes(after));
        noted(item(evidence, found, before - after, SceneKey::Memory), Some(note))
    });
    let (items, (before, after)): (Vec<_>, _) = (items.collect(), padded[0].1);
    let needed = (after, Hue::Value, "needed");
    Some(Finding {
        title: format!("{} badly padded", counted_with(items.len() as u64, "struct", ["is", "are"])),
        evidence:
            "Swift keeps fields in the order of their declaration. In another order, an array of these \
                   would be at least an eighth smaller."
                .into(),
        advice: "If many are kept at once, declare the fields with the widest alignment first.".into(),
        diagram: diagram::of_bytes(
            1,
            &[
                (&items[0].name, bytes(before), &[needed, (before - after, Hue::Padding, "padding")]),
                ("Reordered", bytes(after), &[needed]),
            ],
        ),
        ..finding(Symptom::Memory, "saved for each value", items)
    })
}
