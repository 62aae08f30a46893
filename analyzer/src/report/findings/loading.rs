//! Findings about what the loader does before `main`. They are about whole images, whichever modules are kept.

use swiftscope_model::format::{bytes, counted};
use swiftscope_model::{Figure, Finding, FindingItem, Hue, Known, ListKind, Symptom};

use super::evidence::{Evidence, ImageEvidence, Place};
use super::{counted_with, diagram, finding, medium_if, ranked, value};
use crate::analysis::conformances::UNKNOWN;
use crate::report::loading::Loading;

const NOTABLE_LIBRARIES: usize = 6;
pub(super) const MANY_LIBRARIES: u64 = 20;
pub(super) const MANY_STARTUP_FUNCTIONS: u64 = 10;
const NOTABLE_DIRTY_BYTES: u64 = 1 << 20;
pub(super) const MANY_DIRTY_BYTES: u64 = 4 << 20;

fn at_launch<'a>(evidence: &Evidence<'a>) -> impl Iterator<Item = (&'a ImageEvidence<'a>, &'a Loading)> {
    let all =
        evidence.inventories().filter_map(|(image, inventory)| Some((image, inventory.launch.as_ref()?)));
    all.filter(|(_, loading)| loading.is_at_launch())
}

fn image_item(image: &ImageEvidence<'_>, figure: Figure, note: Option<String>) -> FindingItem {
    FindingItem { name: image.name.into(), module: None, image: None, source: None, figure, note, link: None }
}

fn dirty_bytes(image: &ImageEvidence<'_>, loading: &Loading) -> Option<Figure> {
    Some(Figure::bytes(loading.fixup_pages?.saturating_mul(image.figures.page_size), Known::Read))
}

pub(super) fn libraries(evidence: &Evidence<'_>) -> Option<Finding> {
    let linked = at_launch(evidence).filter(|(_, it)| it.before_main.is_some() && !it.linked_by.is_empty());
    let items = linked.filter_map(|(image, loading)| {
        let note = format!("dirtied by fixups; linked by {}", loading.linked_by.join(", "));
        Some(image_item(image, dirty_bytes(image, loading)?, Some(note)))
    });
    let items = ranked(items, value).filter(|items| items.len() >= NOTABLE_LIBRARIES)?;
    let count = items.len() as u64;
    Some(Finding {
        priority: medium_if(count >= MANY_LIBRARIES),
        title: format!("{count} of the app's own libraries load before `main`"),
        figure: Figure::count(count, Known::Read),
        evidence: "The loader finds, checks, maps and fixes each of them on every launch, whether it is used or not."
            .into(),
        advice: "Link them statically or as mergeable libraries, or open those that few launches need with `dlopen`."
            .into(),
        diagram: diagram::of_counts(
            "image",
            &[("Linked at launch", counted(count, "image"), &[(count, Hue::Linkage, "a library")])],
        ),
        ..finding(Symptom::Launch, "libraries", items)
    })
}

pub(super) fn startup_code(evidence: &Evidence<'_>) -> Option<Finding> {
    let (mut items, mut counts) = (Vec::new(), [0, 0]);
    for (image, loading) in at_launch(evidence) {
        for (functions, count) in [&loading.initializers, &loading.load_methods].into_iter().zip(&mut counts)
        {
            for function in functions.iter().filter(|function| !function.from_toolchain) {
                *count += 1;
                let (place, row) =
                    (Place { image, module: UNKNOWN }, (ListKind::Functions, function.id.as_deref()));
                let item = evidence.item(place, &function.title(), function.calls(), row);
                items.push(FindingItem { note: Some("functions called".into()), ..item });
            }
        }
    }
    let (items, [initializers, methods]) = (ranked(items.into_iter(), value)?, counts);
    let (all, runs) = (initializers + methods, ["runs", "run"]);
    let subject = match counts {
        [_, 0] => counted_with(all, "initializer", runs),
        [0, _] => counted_with(all, "`+load` method", runs),
        _ => {
            format!("{} and {} run", counted(initializers, "initializer"), counted(methods, "`+load` method"))
        }
    };
    let parts = [(initializers, Hue::Code, "an initializer"), (methods, Hue::Reference, "a +load method")];
    Some(Finding {
        priority: medium_if(all >= MANY_STARTUP_FUNCTIONS),
        title: format!("{subject} before `main`"),
        figure: Figure::count(all, Known::Read),
        evidence:
            "They run one after another on every launch, and bring in the pages of all that they touch."
                .into(),
        advice: "Do that work on first use: in a Swift global, a function's own `static`, or `+initialize`."
            .into(),
        diagram: diagram::of_counts("function", &[("Before main", counted(all, "function"), &parts)]),
        ..finding(Symptom::Launch, "functions", items)
    })
}

pub(super) fn fixups(evidence: &Evidence<'_>) -> Option<Finding> {
    let items = at_launch(evidence).filter_map(|(image, loading)| {
        Some(image_item(image, dirty_bytes(image, loading)?, Some(counted(loading.fixup_pages?, "page"))))
    });
    let items = ranked(items, value)?;
    let dirty = items.iter().map(value).fold(0, u64::saturating_add);
    let largest = value(&items[0]);
    let parts =
        [(largest, Hue::Reference, "the largest image"), (dirty - largest, Hue::Padding, "the others")];
    (dirty >= NOTABLE_DIRTY_BYTES).then(|| Finding {
        priority: medium_if(dirty >= MANY_DIRTY_BYTES),
        title: format!("Fixups dirty {}", bytes(dirty)),
        figure: Figure::bytes(dirty, Known::Read),
        evidence:
            "Each page that holds a pointer is read and rewritten: at launch, or with chained fixups since \
                   iOS 16 and macOS 13, when it is first touched."
                .into(),
        advice: "`swiftscope launch` names the sections with the most pointers. Drop unused classes and \
                 conformances, and link with dead stripping."
            .into(),
        diagram: diagram::of_bytes(4096, &[("Pages with pointers", bytes(dirty), &parts)]),
        ..finding(Symptom::Launch, "dirtied", items)
    })
}
