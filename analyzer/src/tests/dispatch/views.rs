//! The list, the details and the scenes.

use crate::App;
use crate::analysis::dispatch::Id;
use swiftscope_model::{Content, Detail, Entry, Link, ListKind, OptionKey, SceneKey};

use super::open_built;
use crate::tests::support::{self, detail, link_to, outline, scene, teaching};

fn rows<'d>(detail: &'d Detail, title: &str) -> &'d [Vec<Entry>] {
    match &detail.sections.iter().find(|section| section.title == title).unwrap().content {
        Content::Table(table) => &table.rows,
        other => panic!("{title} is {other:?}"),
    }
}

fn last_caption(app: &App, link: &Link) -> String {
    scene(app, link).steps.pop().unwrap().caption
}

#[test]
fn the_teaching_samples_scenes() {
    let app = teaching("debug");
    let scenes = [
        ("Drink", "static"),
        ("Latte", "vtable"),
        ("Bagel: Priced", "existential"),
        ("Cookie: Priced", "generic"),
        ("SpecialsScreen", "message"),
        ("SpecialsScreen", "loop"),
        ("MenuScreen", "ivars"),
        ("Latte", "compare"),
    ];
    for (row, key) in scenes {
        insta::assert_snapshot!(
            key,
            outline(&scene(&app, &link_to(&app, ListKind::Dispatch, row).scene(key.parse().unwrap())))
        );
    }
}

#[test]
fn methods_are_reached_as_their_source_says() {
    let app = teaching("debug");
    let cases = [
        ("Drink", "cents()", "vtable", "slot at +112"),
        ("Drink", "seconds()", "vtable, witness", "Brewable"),
        ("Drink", "addShot()", "static", "final"),
        ("Screen", "width.modify", "vtable", "slot"),
        ("Screen", "draw()", "message", "no slot"),
        ("Screen", "rows()", "vtable, message", "@objc"),
        ("Screen", "margin()", "vtable", "slot"),
        ("MenuScreen", "close()", "message", "extension"),
        ("Cookie", "label()", "static, witness", "requirement of Priced"),
        ("Cookie", "tax()", "static", "only in an extension"),
        ("Bagel", "label()", "witness", "default"),
        ("Priced", "tax()", "static", "protocol extension"),
    ];
    for (owner, method, routes, evidence) in cases {
        let detail = detail(&app, &link_to(&app, ListKind::Dispatch, owner));
        let found: Vec<_> = rows(&detail, "Methods").iter().filter(|row| row[0].text == method).collect();
        assert!(
            matches!(found[..], [row] if row[1].text == routes && row[2].text.contains(evidence)),
            "{owner}: {found:?}"
        );
    }
}

#[test]
fn the_controls_change_the_answer() {
    let app = teaching("debug");
    let drink = link_to(&app, ListKind::Dispatch, "Drink").option(OptionKey::Method, "seconds()");
    assert!(
        scene(&app, &drink.clone().option(OptionKey::Receiver, "Mocha")).steps[3]
            .caption
            .contains("`Mocha.seconds()`, the override")
    );
    assert!(
        scene(&app, &drink.option(OptionKey::Receiver, "Latte")).steps[3]
            .caption
            .contains("`Drink.seconds()`, which `Latte` inherits")
    );

    let priced = link_to(&app, ListKind::Dispatch, "Priced").scene(SceneKey::Existential);
    assert!(
        last_caption(&app, &priced.clone().option(OptionKey::Receiver, "Cookie"))
            .contains("`Cookie.label()`")
    );
    assert!(last_caption(&app, &priced.option(OptionKey::Receiver, "Bagel")).contains("default"));
    assert!(last_caption(&app, &link_to(&app, ListKind::Dispatch, "Drink: Brewable")).contains("+120"));
}

#[test]
fn ivars_that_a_header_hides_make_a_real_slide() {
    let app = support::open(support::corpus("sentry"));
    let event = detail(&app, &link_to(&app, ListKind::Dispatch, "SentryEvent"));
    let size = event.facts.iter().find(|fact| fact.label == "Instance size").unwrap().figure.value.unwrap();
    // The file puts the subclass's first ivar at +8, on top of the superclass's.
    let ivars = link_to(&app, ListKind::Dispatch, "SentryTransaction").scene(SceneKey::Ivars);
    assert!(size > 8 && last_caption(&app, &ivars).contains(&format!("at +{size}:")));
}

#[test]
fn real_specializations_are_listed() {
    let app = open_built(&["macho-optimized/park"]);
    let shown = detail(&app, &link_to(&app, ListKind::Dispatch, "Shown"));
    let mut copies: Vec<_> =
        rows(&shown, "Specializations").iter().map(|row| (&*row[0].text, &*row[1].text)).collect();
    copies.sort();
    assert_eq!(copies, [("parade(_:)", "Fish"), ("parade(_:)", "Insect")]);
}

#[test]
fn a_functions_link_opens_the_table_that_holds_it() {
    let app = open_built(&["macho/park"]);
    let cases = [
        ("_$s4Park7SurgeonC4restSiyF", "vtable"),
        ("_$s4Park4FishVAA5ShownA2aDP4showSiyFTW", "existential"),
        ("_$s4Park4FishV4swimSiyF", "static"),
    ];
    for (symbol, key) in cases {
        let address = app.binaries[0].names.iter().find(|found| found.name == symbol).unwrap().address;
        let link = Id::Function(address).link(0);
        assert_eq!(detail(&app, &link).scenes[0].to_string(), key);
        assert!(outline(&scene(&app, &link)).contains(&address.to_string()), "{symbol}");
    }
}

/// Draws each scene of about `sample` rows of each kind, and follows their details' links.
fn check_scenes(name: &str, app: &App, sample: usize) -> usize {
    let mut rows = support::list(app, ListKind::Dispatch, "").rows;
    rows.sort_by(|one, other| one.tags[0].cmp(&other.tags[0]));
    let mut drawn = 0;
    for kind in rows.chunk_by(|one, other| one.tags[0] == other.tags[0]) {
        for row in kind.iter().step_by(kind.len().div_ceil(sample)) {
            let link = Link::to(0, ListKind::Dispatch, &row.id);
            let found = detail(app, &link);
            for &key in &found.scenes {
                let faults = swiftscope_stage::check(&scene(app, &link.clone().scene(key)));
                assert_eq!(faults, Ok(()), "{name}: {} {key}", row.title);
                drawn += 1;
            }
            for section in &found.sections {
                let entries = self::rows(&found, &section.title).iter().take(2).flatten();
                for link in entries
                    .filter_map(|entry| entry.link.as_ref())
                    .filter(|link| link.item.kind == ListKind::Dispatch)
                {
                    let offered = detail(app, link).scenes;
                    assert!(link.scene.is_none_or(|key| offered.contains(&key)), "{name}: {link:?}");
                }
            }
        }
    }
    drawn
}

#[test]
fn every_scene_on_offer_is_legible_on_the_fixtures() {
    for configuration in ["debug", "release"] {
        assert!(check_scenes(configuration, &teaching(configuration), 50) > 30);
    }
    for path in ["elf-evolution/park", "macho-optimized/park", "park-stripped", "views-relative"] {
        assert!(check_scenes(path, &open_built(&[path]), 6) > 5, "{path}");
    }
}

#[test]
fn every_scene_on_offer_is_legible_on_a_sample_of_the_corpus() {
    for id in ["expo-core", "sentry", "macros-stripped", "xcodegen"] {
        assert!(check_scenes(id, &support::open(support::corpus(id)), 4) > 30, "{id}");
    }
}
