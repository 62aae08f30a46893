//! Runs as steps and pictures, against what the programs really print under qemu.

use std::io::Read;

use swiftscope_model::{
    Goal, Grain, MOST_RUN_STEPS, Request, Response, RunRequest, RunStart, RunSummary, Scene, Step,
};

use super::support::{analyze, ask, checkout, fixture, open, open_files, outline};
use crate::replay::{Moment, Replay};
use crate::run::Start;
use crate::{App, DroppedFile};

/// The files of one of the fixture programs whose paths start so.
fn files(program: &str, prefix: &str) -> Vec<(String, Vec<u8>)> {
    let zip = std::fs::File::open(fixture(&format!("run/built/{program}.zip"))).unwrap();
    let mut zip = zip::ZipArchive::new(zip).unwrap();
    let names: Vec<_> = zip
        .file_names()
        .filter(|it| it.starts_with(&format!("{program}/{prefix}")))
        .map(String::from)
        .collect();
    let read = |name: String| {
        let mut bytes = Vec::new();
        zip.by_name(&name).unwrap().read_to_end(&mut bytes).unwrap();
        (name, bytes)
    };
    names.into_iter().map(read).collect()
}

/// Its Mach-O build at that level, with its dSYM.
fn program(name: &str, level: &str) -> App {
    let own = files(name, &format!("{level}/{name}")).into_iter().filter(|(path, _)| !path.ends_with(".elf"));
    open_files(own.map(|(path, bytes)| DroppedFile { path, bytes: bytes.into() }).collect())
}

fn lessons(build: &str) -> App {
    open(checkout(&format!("public/samples/lessons-{build}.zip")))
}

fn at(function: &str, arguments: &[&str]) -> RunStart {
    RunStart {
        image: 0,
        function: Some(function.into()),
        arguments: arguments.iter().map(ToString::to_string).collect(),
    }
}

fn summary(app: &App, start: &RunStart) -> RunSummary {
    let Response::Run(summary) = ask(app, Request::Run(RunRequest::Summary(start.clone()))).unwrap() else {
        unreachable!()
    };
    summary
}

fn steps(app: &App, start: &RunStart, grain: Grain, steps: std::ops::Range<usize>) -> Scene {
    let Response::Steps(drawn) =
        ask(app, Request::Run(RunRequest::Steps(start.clone(), grain, steps))).unwrap()
    else {
        unreachable!()
    };
    drawn.scene
}

fn whole(app: &App, start: &RunStart, grain: Grain) -> Scene {
    steps(app, start, grain, 0..MOST_RUN_STEPS)
}

/// Snapshots have no use for the ids of frames and objects, which change with the library.
fn told(scene: &Scene) -> String {
    let line = |line: &str| {
        line.split_once(": ")
            .filter(|_| line.starts_with("  "))
            .map_or(line.into(), |(_, rest)| format!("  {}", rest.trim()))
    };
    outline(scene).lines().filter(|line| !line.contains(" -> ")).map(|it| line(it) + "\n").collect()
}

#[test]
fn each_variable_is_shown_as_the_real_program_prints_it() {
    let source = std::fs::read_to_string(fixture("run/programs/variables.swift")).unwrap();
    let printed = String::from_utf8(files("variables", "Onone/output.txt").remove(0).1).unwrap();
    let printed = printed
        .replace("variables.", "")
        .replace("Shape.", ".")
        .replace("Tree.", ".")
        .replace("Optional(", ".some(");
    for (app, is_optimized) in [(program("variables", "Onone"), false), (program("variables", "O"), true)] {
        // What each `debugPrint` was given, by how many lines had been printed when it had run.
        let mut shown = std::collections::BTreeMap::new();
        analyze(&app, async |subject| {
            let replay = Replay::of(subject, &Start::default()).await.unwrap();
            let mut before = 0;
            for moment in replay.moments(subject, Grain::Line, 0..replay.count(Grain::Line)) {
                let lines =
                    replay.trace.output[..moment.machine.printed()].split(|byte| *byte == b'\n').count() - 1;
                let line = moment.source.as_ref().and_then(|it| source.lines().nth(it.line as usize - 1));
                let name =
                    line.and_then(|line| line.trim().strip_prefix("debugPrint(")?.split([')', ' ']).next());
                // The optimizer may move the next assignment of a `var` ahead of the line that prints it.
                let name = name.filter(|name| !is_optimized || !source.contains(&format!("var {name}")));
                let mut variables =
                    moment.frames.iter().rev().flat_map(|it| &it.variables).chain(&moment.globals);
                if let Some(variable) = variables.find(|it| Some(&*it.name) == name && lines > before) {
                    shown.insert(lines - 1, variable.value.text.clone());
                }
                before = lines;
            }
        });
        let real: Vec<_> = printed.lines().collect();
        if is_optimized {
            // By then a value may be dead, but no other value is ever shown in its place.
            shown.retain(|_, text| !text.contains("optimized out") && !text.contains("freed"));
            assert!(shown.len() > 5 && shown.iter().all(|(line, text)| real[*line] == text), "{shown:#?}");
        } else {
            assert_eq!(shown.into_values().collect::<Vec<_>>(), real);
        }
    }
}

#[test]
fn the_landing_sample_tells_its_story() {
    let (debug, release) = (lessons("debug"), lessons("release"));
    insta::assert_snapshot!("by_line", told(&whole(&debug, &RunStart::default(), Grain::Line)));
    insta::assert_snapshot!("optimized", told(&whole(&release, &RunStart::default(), Grain::Line)));
    insta::assert_snapshot!("async", told(&whole(&debug, &at("brew(shots:)", &["2"]), Grain::Line)));
}

#[test]
fn costs_fall_on_the_lines_that_cause_them() {
    let debug = summary(&lessons("debug"), &RunStart::default());
    let costs = |line| {
        debug.lines.iter().find(|(it, _)| it.line == line).map(|(_, it)| (it.allocations, it.dynamic_calls))
    };
    // A witness and a closure are called on 17 and 19, `Truck` is boxed on 18, and `Bike` on 16 is not.
    assert_eq!([16, 17, 18, 19].map(costs), [None, Some((0, 2)), Some((1, 0)), Some((0, 2))]);
    let release = summary(&lessons("release"), &RunStart::default()).tally;
    assert!(release.dynamic_calls < 4 && release.retains < debug.tally.retains, "{release:?}");
}

#[test]
fn every_step_can_be_read() {
    let names = [
        "classes",
        "closures",
        "enums",
        "errors",
        "existentials",
        "dictionaries",
        "weak_references",
        "actors",
    ];
    let apps = names
        .into_iter()
        .zip(["Onone", "O"].into_iter().cycle())
        .map(|(name, level)| (name, program(name, level)));
    for (name, app) in apps.chain([("lessons", lessons("debug"))]) {
        for grain in [Grain::Line, Grain::Event, Grain::Instruction] {
            let middle = summary(&app, &RunStart::default()).steps[grain as usize] / 3;
            let scene = steps(&app, &RunStart::default(), grain, middle..middle + 16);
            assert_eq!(swiftscope_stage::check(&scene), Ok(()), "{name} by {grain}");
        }
    }
}

#[test]
fn the_variables_of_unoptimized_programs_have_their_types() {
    let zips = std::fs::read_dir(fixture("run/built")).unwrap().map(|it| it.unwrap().path());
    let names = zips.map(|zip| zip.file_stem().unwrap().to_str().unwrap().to_owned());
    let mut untyped = std::collections::BTreeSet::new();
    for name in names.filter(|it| !it.starts_with("endless") && !["compute", "long_chain"].contains(&&**it)) {
        analyze(&program(&name, "Onone"), async |subject| {
            let replay = Replay::of(subject, &Start::default()).await.unwrap();
            for moment in replay.moments(subject, Grain::Line, 0..replay.count(Grain::Line).min(300)) {
                let variables = moment.frames.iter().flat_map(|it| &it.variables).chain(&moment.globals);
                let unknown = variables.filter(|it| it.value.text.contains("of unknown type"));
                untyped.extend(unknown.map(|it| it.name.clone()));
            }
        });
    }
    // A pack, a `CharacterSet`, a `Mirror`, and the parameters of a generic subscript that takes a key path.
    assert_eq!(Vec::from_iter(untyped), ["item", "marks", "mirror", "newValue", "path"]);
}

#[test]
fn a_step_is_the_same_in_any_window() {
    let (app, start) = (lessons("debug"), RunStart::default());
    for grain in [Grain::Line, Grain::Event, Grain::Instruction] {
        let all = steps(&app, &start, grain, 0..20).steps;
        for first in [1, 7, 12] {
            assert_eq!(
                steps(&app, &start, grain, first..first + 3).steps[1..],
                all[first + 1..first + 3],
                "{grain}"
            );
        }
    }
}

#[test]
fn each_goal_leads_to_its_step_and_back() {
    let (app, start) = (lessons("debug"), RunStart::default());
    let seek = |grain, from, goal, backwards| match ask(
        &app,
        Request::Run(RunRequest::Seek { start: start.clone(), grain, from, goal, backwards }),
    ) {
        Ok(Response::Step(step)) => step,
        other => panic!("{other:?}"),
    };
    let lines = whole(&app, &start, Grain::Line).steps;
    let place =
        |step: Option<usize>| step.map(|step| (&*lines[step].key, lines[step].source.as_ref().unwrap().line));
    let (morning, till) = (1, 2);
    assert_eq!([morning, till].map(|it| place(Some(it))), [Some(("enter", 14)), Some(("enter", 10))]);
    assert_eq!(place(seek(Grain::Line, morning, Goal::Over, false)), Some(("line", 15)));
    assert_eq!(place(seek(Grain::Line, till, Goal::Out, false)), Some(("line", 15)));
    assert_eq!(seek(Grain::Line, till, Goal::Out, true), Some(morning));
    assert_eq!(place(seek(Grain::Line, till, Goal::DynamicCall, false)), Some(("dispatch", 17)));
    assert_eq!(place(seek(Grain::Line, till + 1, Goal::Allocation, false)), Some(("line", 18)));
    assert_eq!(seek(Grain::Line, till, Goal::Free, true), None);

    let allocations = |step: &Step| step.counters.iter().find(|it| it.label == "Allocations").unwrap().value;
    for grain in [Grain::Event, Grain::Instruction] {
        let first = seek(grain, 0, Goal::Allocation, false).unwrap();
        let around = steps(&app, &start, grain, first - 1..first + 1).steps;
        assert_eq!(around.iter().map(allocations).collect::<Vec<_>>(), [0, 1], "{grain}");
        assert_eq!(seek(grain, first + 1, Goal::Allocation, true), Some(first));
        let same = seek(Grain::Line, till, Goal::Grain(grain), false).unwrap();
        assert_eq!(seek(grain, same, Goal::Grain(Grain::Line), false), Some(till));
    }
}

#[test]
fn a_message_is_a_dynamic_call_and_super_keeps_the_class_that_got_it() {
    let (app, start) = (program("messages", "Onone"), RunStart::default());
    let events = whole(&app, &start, Grain::Event).steps;
    let sent = events.iter().filter_map(|step| step.caption.strip_prefix("The message `")?.split('`').next());
    let sent: Vec<_> = sent.filter(|name| !name.starts_with("init") && *name != "dealloc").take(7).collect();
    assert_eq!(sent, ["cents", "cents", "tip", "cents", "cents", "size", "size"]);
    assert!(events.last().unwrap().counters.iter().any(|it| it.label == "Dynamic calls" && it.value >= 7));

    analyze(&app, async |subject| {
        let replay = Replay::of(subject, &Start::default()).await.unwrap();
        let moments = replay.moments(subject, Grain::Line, 0..replay.count(Grain::Line));
        let is_inherited = |it: &Moment| it.frames.last().is_some_and(|it| it.name == "static Drink.size()");
        let moment = moments.into_iter().find(is_inherited).unwrap();
        assert_eq!(moment.frames.last().unwrap().variables[0].value.text, "Latte.self");
        // DWARF has the type of a weak variable only as it was written, with its `?`.
        assert_eq!(moment.globals[0].value.text, "weak Latte");
    });
}

#[test]
fn a_trap_ends_the_steps_on_its_line_with_the_variables_kept() {
    let app = program("trap_unwrap", "Onone");
    let last = whole(&app, &RunStart::default(), Grain::Line).steps.pop().unwrap();
    assert!(last.caption.contains("found nil while unwrapping"), "{}", last.caption);
    assert_eq!((last.source.unwrap().line, &*last.output), (4, "36"));
    assert!(last.blocks.iter().flat_map(|it| &it.cells).any(|it| it.label == "name" && it.value == "\"Bo\""));
}

#[test]
fn without_debug_information_there_are_still_calls_and_objects() {
    let (path, bytes) =
        files("classes", "Onone/classes").into_iter().find(|(path, _)| path.ends_with("e/classes")).unwrap();
    let app = open_files(vec![DroppedFile { path, bytes: bytes.into() }]);
    assert!(!summary(&app, &RunStart::default()).has_lines);
    let scene = whole(&app, &RunStart::default(), Grain::Line);
    assert!(scene.steps.iter().any(|step| step.caption.contains("is called")));
    assert!(scene.steps.iter().all(|step| !step.caption.contains("needs no frame")));
    let regions = |step: &Step| step.blocks.iter().map(|it| it.region.clone()).collect::<Vec<_>>();
    assert!(scene.steps.iter().any(|step| regions(step).starts_with(&[
        "stack".into(),
        "stack".into(),
        "heap".into()
    ])));
}
