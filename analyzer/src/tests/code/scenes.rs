//! The frame scene and a function's detail.

use crate::App;
use crate::analysis::functions;
use crate::code::{Effect, Trace};
use crate::image::Address;
use swiftscope_model::{Content, Link, ListKind, OptionKey, Scene, SceneKey};

use super::{BUILDS, built};
use crate::tests::support::{
    analyze, corpus, detail, dropped, link_to, list, open, open_files, outline, scene, teaching,
};

fn frame(app: &App, function: &str) -> Link {
    link_to(app, ListKind::Functions, function).scene(SceneKey::Frame)
}

fn keys(scene: &Scene) -> Vec<&str> {
    scene.steps.iter().map(|step| step.key.as_str()).collect()
}

/// The rows of the table with that title, each as one line.
fn rows(app: &App, function: &str, title: &str) -> Vec<String> {
    let section =
        detail(app, &frame(app, function)).sections.into_iter().find(|section| section.title == title);
    let Content::Table(table) = section.unwrap().content else { panic!("{title} is no table") };
    let line = |row: &Vec<swiftscope_model::Entry>| {
        row.iter().map(|entry| entry.text.as_str()).collect::<Vec<_>>().join("|")
    };
    table.rows.iter().map(line).collect()
}

#[test]
fn the_teaching_frames_read_as_reviewed() {
    let app = teaching("release");
    for (name, function) in
        [("large", "growth(_:)"), ("shared_slot", "issue(_:)"), ("run_time_size", "discount(_:)")]
    {
        insta::assert_snapshot!(name, outline(&scene(&app, &frame(&app, function))));
    }
    let issue = scene(&app, &frame(&app, "issue(_:)"));
    assert!(keys(&issue).contains(&"reuse"));
    let app = built("x86_64-O");
    insta::assert_snapshot!(
        "x86_64",
        outline(&scene(&app, &frame(&app, "floats(_:_:)").option(OptionKey::Call(0), "none")))
    );
}

#[test]
fn dwarf_names_the_slots() {
    let app = teaching("release");
    let growth = rows(&app, "growth(_:)", "Frame");
    assert_eq!(growth[3..], ["-14368|14 KiB|last|Week|24", "-28704|14 KiB|this|Week|25"]);
    assert!(
        rows(&app, "issue(_:)", "Frame")
            .iter()
            .any(|row| row.starts_with("-72|33 B|inside / toGo|Ticket / Ticket"))
    );
}

#[test]
fn symbols_tell_the_registers() {
    let registers = |build, function| rows(&built(build), function, "Registers on entry");
    assert_eq!(
        registers("arm64-O", "viaGeneric(_:)"),
        [
            "x0|A|argument",
            "x1|type metadata|hidden generic argument",
            "x2|Shape table|hidden generic argument"
        ]
    );
    assert_eq!(registers("x86_64-O", "throwing(_:)"), ["rdi|Int|argument", "r12|error: none|thrown error"]);
    assert_eq!(registers("arm64-O", "floats(_:_:)"), ["d0|Double|argument", "d1|Double|argument"]);
    assert_eq!(registers("arm64-O", "waits(_:)")[1], "x22|async context|async");
    assert_eq!(registers("arm64-Onone", "Animal.legs()"), ["x20|self|self"]);
    let many = registers("arm64-O", "many(_:_:_:_:_:_:_:_:_:)");
    assert_eq!(many[7..], ["x7|Int|argument", "unknown|Int|argument"]);
}

#[test]
fn a_detail_has_its_callers_recursion_and_candidates() {
    let app = built("recursion");
    assert_eq!(rows(&app, "outer()", "Callers"), ["handsOn()", "bill(_:_:)"]);
    assert_eq!(rows(&app, "relay(_:)", "Recursion"), ["2,080 B|descend(_:)", "48 B|relay(_:)"]);
    assert_eq!(rows(&app, "outer()", "Deepest calls"), ["48 B|outer()", "6,160 B|inner()", "48 B|fill(_:)"]);
    let sites = rows(&app, "Tree.height(_:)", "Call sites");
    assert!(sites[0].contains("|vtable|the slot at +") && sites[0].ends_with(" of Tree"), "{sites:?}");
    let candidates = rows(&app, "Tree.height(_:)", "Candidates");
    let candidates: Vec<_> = candidates.iter().map(|row| row.split_once('|').unwrap().1).collect();
    assert_eq!(candidates, ["Tree.height(_:)", "Leaf.height(_:)"]);
}

#[test]
fn the_stack_fills_until_the_guard_page_or_the_deepest_call() {
    let whole_stack = |build, function| {
        let app = built(build);
        let scene = scene(&app, &frame(&app, function).scene(SceneKey::Overflow));
        assert_eq!(swiftscope_stage::check(&scene), Ok(()));
        scene
    };
    let recursion = whole_stack("recursion", "relay(_:)");
    assert_eq!(keys(&recursion), ["empty", "push", "push", "fill", "fill", "fill", "guard"]);
    assert!(recursion.steps[6].caption.starts_with("Turn 247 reaches"));
    assert_eq!(keys(&whole_stack("c-x86_64", "probed")), ["empty", "push", "deepest"]);

    let app = built("recursion");
    assert!(!detail(&app, &frame(&app, "outer()")).scenes.contains(&SceneKey::Overflow));
}

#[test]
fn a_late_or_outlined_prologue_is_still_told() {
    let app = built("arm64-O");
    assert!(keys(&scene(&app, &frame(&app, "earlyExit(_:)"))).contains(&"early-exit"));
    let app = built("arm64-outlined");
    let outlined = scene(&app, &frame(&app, "floats(_:_:)").option(OptionKey::Call(0), "none"));
    assert_eq!(outlined.steps.iter().map(|step| step.counters[0].value).max(), Some(32));
    assert_eq!(outlined.steps.last().unwrap().counters[0].value, 0);
}

#[test]
fn the_way_through_a_jump_table_goes_on_to_the_exit() {
    let app = built("arm64-odd");
    assert_eq!(keys(&scene(&app, &frame(&app, "table_after_code"))).last(), Some(&"return"));
}

#[test]
fn real_jump_tables_lead_on() {
    for id in ["swiftlint-macos", "xcodegen", "expo-core"] {
        analyze(&open(corpus(id)), async |subject| {
            let bounds = subject.bounds().await;
            let (mut decoder, mut trace) = (subject.decoder(&bounds), Trace::default());
            let (mut switches, mut dead_ends) = (0, Vec::new());
            for index in 0..bounds.len() {
                if decoder.retrace(index, &mut trace).is_err() || trace.lines.is_empty() {
                    continue;
                }
                for (block, end) in (0..).zip(&trace.blocks[1..]) {
                    if matches!(trace.outcomes[*end as usize - 1].effect, Effect::Switch(_)) {
                        switches += 1;
                        let leads_on = trace.edges.iter().any(|(from, _)| *from == block);
                        dead_ends.extend((!leads_on).then(|| trace.lines[*end as usize - 1].site));
                    }
                }
            }
            assert!(switches > 0 && dead_ends.is_empty(), "{id}: {dead_ends:?} of {switches}");
        });
    }
}

#[test]
fn calls_are_followed_to_any_depth() {
    let app = teaching("debug");
    let link = frame(&app, "growth(_:)")
        .option(OptionKey::Call(0), "Week.init()")
        .option(OptionKey::Call(1), "Day.init()");
    let frames: u64 = ["growth(_:)", "Week.init()", "Day.init()"]
        .map(|name| detail(&app, &frame(&app, name)).facts[0].figure.value.unwrap())
        .iter()
        .sum();
    let depths: Vec<_> = scene(&app, &link).steps.iter().map(|step| step.counters[0].value).collect();
    assert_eq!((depths.iter().max(), depths.last()), (Some(&frames), Some(&0)));
}

/// Checks the scene and the detail of about `count` functions, the largest frames among them.
fn check_sample(app: &App, count: usize) {
    let rows = list(app, ListKind::Functions, "").rows;
    let decoded = rows.iter().filter(|row| row.figures[0].value.is_some());
    for row in decoded.clone().take(2).chain(decoded.step_by(rows.len().div_ceil(count))) {
        let link = Link::to(0, ListKind::Functions, &row.id).scene(SceneKey::Frame);
        assert_eq!(detail(app, &link).title, row.title);
        let scene = scene(app, &link);
        assert_eq!(swiftscope_stage::check(&scene), Ok(()), "{} in {}", row.title, app.name);
        let fixed = analyze(app, async |subject| {
            let all = functions::functions(subject).await;
            let index = all.bounds.starting_at(Address::parse(&row.id).unwrap()).unwrap();
            u64::from(all.all[index].frame.unwrap().bytes)
        });
        let deepest = scene.steps.iter().map(|step| step.counters[0].value).max().unwrap();
        assert!(deepest >= fixed, "{} in {} reaches {deepest} of {fixed} bytes", row.title, app.name);
    }
}

#[test]
fn the_fixtures_scenes_are_legible() {
    for build in BUILDS.into_iter().chain(["arm64-odd", "c-x86_64"]) {
        check_sample(&built(build), 12);
    }
    check_sample(&teaching("debug"), 20);
    check_sample(&teaching("release"), 20);
}

#[test]
fn real_scenes_are_legible() {
    check_sample(&open(corpus("swiftlint-macos")), 25);
    check_sample(&open(corpus("macros-stripped")), 25);
    check_sample(&open(corpus("xcodegen")), 15);
    check_sample(
        &open_files(["expo-core", "expo-core-dsym"].iter().flat_map(|id| dropped(&corpus(id))).collect()),
        25,
    );
}
