//! What holds for every scene of every list.

use swiftscope_model::{Link, ListKind, OptionKey, Request, Response, Scene, SceneKey};

use super::support::{ask, corpus, detail, link_to, list, open, scene, teaching};
use crate::App;

/// Each scene of about `rows` rows of each list, and the same with a few other choices of each control.
fn scenes(app: &App, rows: usize) -> Vec<Scene> {
    let (mut scenes, mut faults) = (Vec::new(), Vec::new());
    let mut play = |link: Link| match ask(app, Request::Scene(link.clone())) {
        Ok(Response::Scene(scene)) if scene.ignored.is_empty() => {
            scenes.push(scene.clone());
            scene.controls
        }
        other => {
            faults.push(format!("{link:?}: {:?}", other.map(|_| "a choice on offer was ignored")));
            Vec::new()
        }
    };
    for kind in
        [ListKind::Types, ListKind::Dispatch, ListKind::Functions, ListKind::Closures, ListKind::Casts]
    {
        let all = list(app, kind, "").rows;
        for row in all.iter().step_by(all.len() / rows + 1) {
            let link = Link::to(0, kind, &row.id);
            for link in detail(app, &link).scenes.into_iter().map(|key| link.clone().scene(key)) {
                for control in play(link.clone()) {
                    for choice in control.choices.iter().rev().step_by(control.choices.len().div_ceil(3)) {
                        play(link.clone().option(control.key, &choice.key));
                    }
                }
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    scenes
}

#[test]
fn every_choice_on_offer_gives_a_scene() {
    for build in ["debug", "release"] {
        assert!(scenes(&teaching(build), 40).len() > 200, "{build}");
    }
}

#[test]
fn every_choice_on_offer_gives_a_scene_in_the_corpus() {
    for id in ["expo-core", "macros-stripped"] {
        assert!(scenes(&open(corpus(id)), 6).len() > 30, "{id}");
    }
}

#[test]
fn an_option_that_a_scene_lacks_is_named() {
    let app = teaching("debug");
    let array = link_to(&app, ListKind::Types, "Bagel").scene(SceneKey::Array);
    assert_eq!(
        scene(&app, &array.option(OptionKey::Count, "7").option(OptionKey::Ivar, "x")).ignored,
        ["This scene has no count “7”. On offer: 3, 100, 10000, 1000000.", "This scene has no ivar “x”."]
    );
}
