//! The list of types, a type's detail, and its scenes.

use crate::App;
use crate::job::finish;
use crate::tests::support::{ask, corpus, detail, fixture, link_to, list, open, outline, scene, teaching};
use swiftscope_model::{
    ByteMap, Content, Detail, Filter, Known, Link, ListKind, ListQuery, OptionKey, Request, Scene, SceneKey,
    Selection, Sort, Span,
};

/// The layout fixture, with the libraries that it imports.
fn layouts() -> (App, impl Fn(&App, &str) -> Link) {
    let link = |app: &App, title: &str| {
        let image = app.binaries.iter().position(|binary| binary.origin.name.contains("Layout")).unwrap();
        let row = rows(app, image, Selection::default()).into_iter().find(|row| row.title == title);
        Link::to(image, ListKind::Types, row.unwrap().id)
    };
    (open(fixture("layout/built/arm64")), link)
}

fn rows(app: &App, image: usize, selection: Selection) -> Vec<swiftscope_model::Row> {
    let query = ListQuery::top(usize::MAX, vec![image], ListKind::Types, selection);
    finish(async |job| crate::view::list(app, &query, job).await).unwrap().rows
}

fn section<'a>(detail: &'a Detail, title: &str) -> (&'a str, &'a Content) {
    let section = detail.sections.iter().find(|section| section.title == title).unwrap();
    (section.note.as_deref().unwrap_or_default(), &section.content)
}

fn spans(content: &Content) -> String {
    fn write(spans: &[Span]) -> String {
        let number = |number: Option<u64>| number.map_or("?".into(), |number| number.to_string());
        let one = |span: &Span| {
            let inner = if span.children.is_empty() {
                String::new()
            } else {
                format!(" [{}]", write(&span.children))
            };
            format!("{} {}+{}{inner}", span.name, number(span.offset), number(span.size))
        };
        spans.iter().map(one).collect::<Vec<_>>().join(", ")
    }
    let Content::ByteMap(ByteMap { spans, .. }) = content else { panic!("no byte map") };
    write(spans)
}

#[test]
fn the_list_ranks_and_filters() {
    let app = teaching("debug");
    let titles = |sort: &str, filters: &[&str]| {
        let filters = filters.iter().map(|filter| Filter::named(filter)).collect();
        let selection = Selection { sort: Some(Sort::named(sort)), filters, ..Selection::default() };
        rows(&app, 0, selection).into_iter().map(|row| row.title).collect::<Vec<_>>()
    };
    assert_eq!(titles("retains", &[])[0], "Order");
    assert_eq!(titles("saving", &[])[0], "Ticket");
    let boxed = titles("size", &["boxed"]);
    assert!(["Bagel", "Tip", "Order"].iter().all(|title| boxed.contains(&title.to_string())), "{boxed:?}");
    assert!(!boxed.contains(&"Cookie".into()) && !boxed.contains(&"Customer".into()), "{boxed:?}");
    let order = &list(&app, ListKind::Types, "order struct").rows[0];
    let figures: Vec<_> = order.figures.iter().map(ToString::to_string).collect();
    assert_eq!(figures, ["65 B", "14 B", "3", "0 B"]);
}

#[test]
fn a_detail_shows_padding_and_a_smaller_order() {
    let app = teaching("debug");
    let ticket = detail(&app, &link_to(&app, ListKind::Types, "Ticket"));
    assert_eq!(
        spans(section(&ticket, "Bytes").1),
        "isPaid 0+1, padding 1+7, number 8+8, isTakeaway 16+1, padding 17+7, placedAt 24+8, isReady 32+1, \
         tail padding 33+7"
    );
    let (note, smaller) = section(&ticket, "A smaller order");
    assert_eq!(spans(smaller), "number 0+8, placedAt 8+8, isPaid 16+1, isTakeaway 17+1, isReady 18+1");
    assert!(note.contains("19 bytes instead of 33") && note.contains("no longer box"), "{note}");
}

#[test]
fn nested_fields_superclasses_and_tags_open_in_place() {
    let (app, link) = layouts();
    let bytes = |title| spans(section(&detail(&app, &link(&app, title)), "Bytes").1);
    assert_eq!(bytes("ReusesTail"), "tail 0+9 [a 0+8, b 8+1], c 9+1, d 10+2, tail padding 12+4");
    assert_eq!(bytes("OptionalInt"), "a 0+9 [.some 0+8, tag 8+1], tail padding 9+7");
    assert_eq!(
        bytes("Derived"),
        "isa 0+8, reference counts 8+8, id 16+8, isLive 24+1, padding 25+1, level 26+2, padding 28+4, name 32+16"
    );
    let references = detail(&app, &link(&app, "References"));
    let (note, Content::Table(cases)) = section(&references, "Cases") else { panic!("no table") };
    assert!(note.ends_with("`0b11000000` of byte 7."), "{note}");
    let stored: Vec<_> = cases.rows.iter().map(|row| row[3].text.as_str()).collect();
    assert_eq!(stored, ["tag 0", "tag 1", "tag 2, number 0", "tag 2, number 1"]);
}

#[test]
fn without_reflection_sizes_and_offsets_remain() {
    for (file, has_types) in [("no-reflection", false), ("no-names", true)] {
        let app = open(fixture(&format!("layout/built/{file}.dylib")));
        let page = list(&app, ListKind::Types, "");
        assert_eq!(page.notes.concat().contains("Reflection metadata was left out"), !has_types);
        let money = detail(&app, &link_to(&app, ListKind::Types, "Money"));
        assert_eq!((money.facts[0].figure.value, money.facts[0].figure.known), (Some(9), Known::Read));
        let first = if has_types { "8" } else { "?" };
        let expected = format!("(unnamed) 0+{first}, (unnamed) 8+1, tail padding 9+7");
        assert_eq!(spans(section(&money, "Bytes").1), expected);
        assert!(faults(&app, 1).is_empty());
    }
}

#[test]
fn only_scenes_that_suit_a_type_are_on_offer() {
    let (app, link) = layouts();
    let offered = |title| {
        let keys: Vec<_> =
            detail(&app, &link(&app, title)).scenes.into_iter().map(|key| key.to_string()).collect();
        keys.join(" ")
    };
    assert_eq!(offered("Person"), "memory copy existential array");
    assert_eq!(offered("Connection"), "memory copy existential array runtime");
    assert_eq!(offered("Wallet"), "memory copy existential array");
    assert_eq!(offered("Pair"), "memory existential runtime");
    assert_eq!(offered("Unique"), "memory copy");
    assert_eq!(offered("NoCases"), "");
    let error = ask(&app, Request::Scene(link(&app, "Unique").scene(SceneKey::Array))).unwrap_err();
    assert_eq!(error.to_string(), "There is no scene “array” here. On offer: memory, copy.");
    assert!(ask(&app, Request::Detail(Link::to(0, ListKind::Types, "0x4").item)).is_err());
}

#[test]
fn the_tour_examples_are_as_recorded() {
    let app = teaching("debug");
    let examples = [
        ("memory", "Order", ""),
        ("memory", "Latte", ""),
        ("copy", "Order", ""),
        ("existential", "Bagel", ""),
        ("array", "Bagel", ""),
        ("runtime", "Member", "field"),
        ("runtime", "Member", "local"),
        ("runtime", "Member", "global"),
    ];
    for (key, title, value) in examples {
        let mut link = link_to(&app, ListKind::Types, title).scene(key.parse().unwrap());
        link.options.extend((!value.is_empty()).then(|| (OptionKey::Place, value.into())));
        let name = format!("{key}_{title}_{value}").trim_end_matches('_').to_lowercase();
        insta::assert_snapshot!(name, outline(&scene(&app, &link)));
    }
}

#[test]
fn each_kind_of_existential_has_its_shape() {
    let (app, link) = layouts();
    let shape = |title, protocol| {
        let scene = scene(
            &app,
            &link(&app, title).scene(SceneKey::Existential).option(OptionKey::Protocol, protocol),
        );
        let last = scene.steps.last().unwrap();
        let item = last.blocks.iter().find(|block| block.id == "item").unwrap();
        let allocations = last.counters.iter().find(|counter| counter.label == "Allocations").unwrap().value;
        format!("{}, {}, {allocations}", item.title, item.note)
    };
    // The sizes are those of the fields of the fixture's Opaque, ClassBound, Errors and ObjCExistentials.
    assert_eq!(shape("ThreeWords", "Shape"), "item: any Shape, 40 B, 0");
    assert_eq!(shape("OneByteOver", "Shape"), "item: any Shape, 40 B, 2");
    assert_eq!(shape("Point", "Named & Shape"), "item: any Named & Shape, 48 B, 0");
    assert_eq!(shape("Point", "Any"), "item: Any, 32 B, 0");
    assert_eq!(shape("Problem", "Error"), "item: any Error, 8 B, 1");
    assert_eq!(shape("Derived", "Delegate"), "item: any Delegate, 16 B, 0");
    assert_eq!(shape("Derived", "AnyObject"), "item: AnyObject, 8 B, 0");
    assert_eq!(shape("Controller", "Tappable"), "item: any Tappable, 8 B, 0");
    for (title, reason) in [("Vector", "aligned to 16"), ("Weak", "copying its bits"), ("Padded", "needs 24")]
    {
        let steps = scene(&app, &link(&app, title).scene(SceneKey::Existential)).steps;
        let caption = &steps.iter().find(|step| step.key == "decide").unwrap().caption;
        assert!(caption.contains(reason), "{caption}");
    }
}

#[test]
fn the_references_that_are_drawn_and_the_rest_add_up() {
    let app = open(corpus("swiftlint-macos"));
    let link = link_to(&app, ListKind::Types, "IdentifierNameRule");
    let retains = detail(&app, &link).facts.last().unwrap().figure.value.unwrap();
    let steps = scene(&app, &link.clone().scene(SceneKey::Memory)).steps;
    let drawn = steps.iter().filter(|step| step.key == "reference").count() as u64;
    let caption = &steps.last().unwrap().caption;
    assert!(caption.starts_with(&format!("Up to {} more", retains - drawn)), "{caption}");
    let steps = scene(&app, &link.scene(SceneKey::Copy)).steps;
    assert_eq!(steps.last().unwrap().counters[1].value, retains);
}

/// A scene, and one for the last choice of each of its controls.
fn variants(app: &App, link: &Link) -> Vec<Scene> {
    let first = scene(app, link);
    let last = |control: &swiftscope_model::Control| {
        scene(app, &link.clone().option(control.key, &control.choices.last().unwrap().key))
    };
    first.controls.iter().map(last).chain([first.clone()]).collect()
}

/// What the stage finds wrong with the scenes of every `stride`th type, the largest among them.
fn faults(app: &App, stride: usize) -> Vec<String> {
    const LONGEST_CAPTION: usize = 190;
    let (mut faults, mut checked) = (Vec::new(), 0);
    for image in 0..app.binaries.len() {
        for row in rows(app, image, Selection::default()).into_iter().step_by(stride) {
            let link = Link::to(image, ListKind::Types, row.id);
            for key in detail(app, &link).scenes {
                for scene in variants(app, &link.clone().scene(key)) {
                    checked += 1;
                    let long =
                        scene.steps.iter().filter(|step| step.caption.chars().count() > LONGEST_CAPTION);
                    let found = swiftscope_stage::check(&scene).err().into_iter().flatten();
                    let found = found.chain(long.map(|step| step.caption.clone()));
                    faults.extend(found.take(1).map(|fault| format!("{} {key}: {fault}", row.title)));
                }
            }
        }
    }
    assert!(checked > 10, "{checked}");
    faults
}

#[test]
fn the_scenes_of_the_fixtures_are_legible() {
    let alone = open(fixture("layout/built/elf/libLayout.so"));
    let found = [faults(&teaching("debug"), 1), faults(&layouts().0, 3), faults(&alone, 4)].concat();
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn the_scenes_of_the_corpus_are_legible() {
    let samples = [("expo-ui", 19), ("swiftlint-macos", 83), ("sentry", 13), ("swiftcore-linux-arm64", 41)];
    let found: Vec<_> =
        samples.into_iter().flat_map(|(id, stride)| faults(&open(corpus(id)), stride)).collect();
    assert!(found.is_empty(), "{}", found.join("\n"));
}
