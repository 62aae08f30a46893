//! Runs that start at a function. `functions.swift` makes the same calls itself, so qemu has their results.

use super::{Build, run};
use crate::run::Signatures;
use crate::tests::support::analyze;
use crate::{Ended, Opened, Returned};

/// In the order of the program's output.
const CALLS: [(&str, &[&str]); 14] = [
    ("fibonacci(_:)", &["10"]),
    ("greet(name:loudly:)", &["Ada Lovelace of Ockham", "true"]),
    ("area(of:scale:)", &["Size(width: 1.5, height: 4)", "0.5"]),
    ("mirror(_:)", &["1,2"]),
    ("brighten(_:by:)", &["(1, 0x14, 3, gain: 0.5, isLit: true, depth: -7)", "-4"]),
    ("double(_:)", &[r#"Order(item: "te\u{61}", quantity: 3, price: 2.5, origin: .init(x: 1, y: 2))"#]),
    ("bump(_:by:)", &["5", "2"]),
    ("many(_:_:_:_:_:_:_:_:_:_:_:)", &["1", "2", "3", "4", "5", "6", "7", "8", "-9", "1_0", "11"]),
    ("limit(for:)", &[".fast"]),
    ("total(_:)", &["[1, 2, 3,]"]),
    ("checked(_:)", &["4"]),
    ("Point.distance(to:)", &["(x: 1, y: 2)", " functions.Point(x: 4, y: 6)\r\n"]),
    ("Point.shift(by:)", &["(1, 2)", "3"]),
    ("Point.diagonal(_:)", &["7"]),
];

fn unoptimized(name: &str) -> Opened {
    Build::all_of(name)[0].open()
}

#[test]
fn a_function_returns_what_it_does_when_the_program_calls_it() {
    for build in Build::all_of("functions") {
        let (opened, real) = (build.open(), Vec::from_iter(build.answer("output.txt").lines()));
        assert_eq!(real.len(), CALLS.len());
        for ((function, arguments), real) in CALLS.into_iter().zip(real) {
            let run = run(&opened, Some(function), arguments).unwrap();
            let Some(Returned::Value(value)) = run.returned else {
                panic!("{}, {function}: {run:?}", build.title)
            };
            // `print` leaves out the module of the outermost type.
            assert_eq!(value.strip_prefix("functions.").unwrap_or(&value), real, "{}", build.title);
        }
    }
}

#[test]
fn errors_traps_and_async_results_come_back() {
    let returned =
        |name, function, arguments| run(&unoptimized(name), Some(function), arguments).unwrap().returned;
    let error = |text: &str| Some(Returned::Error(text.into()));
    assert_eq!(returned("functions", "checked(_:)", &["-1"]), error("functions.Negative()"));
    assert_eq!(returned("results", "parse(_:)", &["x1"]), error("results.ParseError.notANumber(\"x1\")"));
    assert_eq!(returned("async_calls", "fetchPrice(of:)", &["tea"]), Some(Returned::Value("30".into())));
    assert_eq!(returned("async_calls", "fetchPrice(of:)", &["truffle"]), error("async_calls.Offline()"));

    let trapped = run(&unoptimized("trap_overflow"), Some("factorial(_:)"), &["21"]).unwrap();
    assert_eq!((trapped.ended, trapped.returned), (Ended::Trapped, None));
}

#[test]
fn what_cannot_be_passed_is_refused_with_the_cause() {
    let opened = unoptimized("functions");
    for (function, arguments, cause) in [
        ("fibonacci(_:)", &[][..], "takes 1 argument, not 0"),
        ("fibonacci(_:)", &["1.5"], "expected a whole number"),
        ("brighten(_:by:)", &["(256, 0, 0, true, 0, 0)", "1"], "from 0 to 255 at `256"),
        ("mirror(_:)", &["(x: 1)"], "`y` is missing"),
        ("mirror(_:)", &["(x: 1, z: 2)"], "expected another of its fields at `z: 2)`"),
        ("greet(name:loudly:)", &["\"Ada", "true"], "its closing quote is missing"),
        ("limit(for:)", &[".warp"], "An example is .slow"),
        ("first(_:)", &["1"], "it is generic"),
    ] {
        let refusal = run(&opened, Some(function), arguments).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn every_example_is_accepted() {
    let app = crate::tests::support::open_files(crate::fuzzing::exercise::dropped(
        Build::all_of("functions")[0].binary(),
    ));
    let started = analyze(&app, async |subject| {
        let (mut signatures, bounds) = (Signatures::of(subject).await.unwrap(), subject.bounds().await);
        let mut started = 0;
        for function in (0..bounds.len()).map(|index| bounds.range(index).start) {
            let Ok(parameters) = signatures.parameters(function) else { continue };
            let arguments = parameters.into_iter().map(|parameter| parameter.example).collect();
            let trace =
                crate::run::record(subject, &crate::run::Start { function: Some(function), arguments }).await;
            assert_eq!(trace.unwrap().ending.reason, None, "{function}");
            started += 1;
        }
        started
    });
    assert!(started > CALLS.len(), "{started}");
}

#[test]
fn a_member_of_an_extension_takes_self_unless_its_type_is_generic() {
    let score = run(&unoptimized("generic_functions"), Some("$sSi17generic_functionsE5scoreSivg"), &["4"]);
    assert_eq!(score.unwrap().returned, Some(Returned::Value("4".into())));
    let describe = run(&unoptimized("existentials"), Some("$s12existentials7VehiclePAAE8describeSSyF"), &[]);
    assert!(describe.unwrap_err().to_string().contains("a run cannot start"));
}

#[test]
fn reading_a_variable_that_top_level_code_sets_stops_the_run() {
    for build in &Build::all_of("dictionaries")[..2] {
        let opened = build.open();
        let ending = |argument| run(&opened, Some("fibonacci(_:)"), &[argument]).unwrap();
        assert_eq!(ending("1").returned, Some(Returned::Value("1".into())), "{}", build.title);
        let stopped = ending("5");
        assert_eq!(stopped.ended, Ended::Stopped);
        assert!(stopped.reason.as_ref().unwrap().starts_with("it reads `memo`"), "{stopped:?}");
    }
}

#[test]
fn initializers_that_were_not_run_are_told() {
    let app = crate::tests::support::open(crate::tests::support::fixture("launch/built/chained.dylib"));
    let mut ending = crate::run::Ending { kind: Ended::Finished, reason: None, pc: 0 };
    analyze(&app, async |subject| crate::run::skipped::note_initializers(subject, &mut ending).await);
    assert!(ending.reason.unwrap().contains("functions to run as it loads"));
}
