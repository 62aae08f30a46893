//! The details and scenes of closures and async functions.

use crate::App;
use crate::analysis::async_pointers;
use swiftscope_model::{Content, Link, ListKind, RegionKind, Scene, SceneKey};

use super::{BUILDS, open};
use crate::tests::support::{self, analyze, detail, link_to, list, outline, scene, teaching};

fn check(app: &App, link: &Link) -> Scene {
    let scene = scene(app, link);
    swiftscope_stage::check(&scene).unwrap_or_else(|faults| panic!("{link:?}: {faults:#?}"));
    assert!(scene.steps.len() <= 48 && scene.steps.iter().all(|step| !step.key.is_empty()), "{link:?}");
    scene
}

/// Checks every scene of about `most` sites and as many async functions, and gives the number of scenes.
fn check_sample(app: &App, most: usize) -> usize {
    let sites = list(app, ListKind::Closures, "").rows;
    let sites =
        sites.iter().step_by(sites.len() / most + 1).map(|row| Link::to(0, ListKind::Closures, &row.id));
    let functions = analyze(app, async |subject| async_pointers::pointers(subject).await.by_entry.clone());
    let functions = functions.iter().step_by(functions.len() / most + 1);
    let mut count = 0;
    for link in sites.chain(functions.map(|own| Link::to(0, ListKind::Functions, own.entry.to_string()))) {
        for key in detail(app, &link).scenes.into_iter().filter(|key| *key != SceneKey::Frame) {
            check(app, &link.clone().scene(key));
            count += 1;
        }
    }
    count
}

#[test]
fn every_scene_of_the_fixtures_can_be_drawn() {
    for build in BUILDS.into_iter().chain(["arm64-Osize-stripped"]) {
        assert!(check_sample(&open(build), 100) > 25, "{build}");
    }
}

#[test]
fn scenes_of_the_corpus_can_be_drawn() {
    for id in ["swiftlint-macos", "expo-core", "expo-ui-debug", "macros-stripped", "sentry"] {
        assert!(check_sample(&support::open(support::corpus(id)), 40) > 30, "{id}");
    }
}

#[test]
fn the_teaching_sample_has_each_scene() {
    let app = teaching("debug");
    for (kind, title, key) in [
        (ListKind::Closures, "receipt(for:note:)", "escaping"),
        (ListKind::Closures, "tally(on:)", "box"),
        (ListKind::Functions, "round(of:cents:)", "non-escaping"),
        (ListKind::Functions, "thank(_:)", "reference"),
        (ListKind::Functions, "bell()", "no-context"),
        (ListKind::Functions, "prepare(_:cents:)", "async"),
    ] {
        let key: SceneKey = key.parse().unwrap();
        let links = list(&app, kind, title).rows.into_iter().filter(|row| row.title == title);
        let mut links = links.map(|row| Link::to(0, kind, row.id));
        let link = links.find(|link| key != SceneKey::Box || detail(&app, link).scenes[0] == key).unwrap();
        assert!(detail(&app, &link).scenes.contains(&key), "{title} offers {key}");
        insta::assert_snapshot!(key.to_string(), outline(&check(&app, &link.scene(key))));
    }
}

#[test]
fn debug_information_names_the_captures() {
    for build in ["debug", "release"] {
        let app = teaching(build);
        let detail = detail(&app, &link_to(&app, ListKind::Closures, "receipt(for:note:)"));
        let Content::Table(captures) = &detail.sections[1].content else { panic!("no table of captures") };
        let rows = captures.rows.iter().map(|row| [0, 1, 2].map(|column| row[column].text.as_str()));
        assert_eq!(
            rows.collect::<Vec<_>>(),
            [["who", "Customer", "16"], ["note", "String", "24"]],
            "{build}"
        );
    }
}

#[test]
fn a_task_has_one_partial_function_on_the_stack_and_overflows_its_slab() {
    for build in ["debug", "release"] {
        let app = teaching(build);
        let scene = check(&app, &link_to(&app, ListKind::Functions, "prepare(_:cents:)"));
        let stack = scene.regions.iter().find(|region| region.kind == RegionKind::Stack).unwrap();
        for step in &scene.steps {
            let frames = step.blocks.iter().filter(|block| block.region == stack.id).count() - 1;
            assert!(frames <= usize::from(step.key != "suspend"), "{build}: {}", step.caption);
        }
        let mut keys = scene.steps.iter().map(|step| step.key.as_str());
        for key in
            ["split", "slab", "allocate", "enter", "call", "suspend", "return", "overflow", "high-water"]
        {
            assert!(keys.any(|own| own == key), "{build}: no {key} where it belongs");
        }
        assert_eq!(scene.steps.last().unwrap().counters[0].value, 3, "{build}");
    }
}
