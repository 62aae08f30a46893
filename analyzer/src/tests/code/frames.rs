//! Frame sizes against `-fstack-usage`.

use crate::analysis::functions::{Counted, Summary, Uncounted};

use super::{BUILDS, STRIPPED, built, named, summaries};
use crate::tests::support::{analyze, fixture, table};

/// What the code takes on x86-64 that `-fstack-usage` leaves out: the return address, the context and its
/// padding in an async frame, and the rest of what `sub rsp, 256` takes after realignment.
fn uncounted(build: &str, symbol: &str, has_record: bool) -> u32 {
    match symbol {
        _ if !build.contains("x86_64") => 0,
        "realigned" => 8 + 16,
        "realigned_and_probed" | "realigned_few_pages" | "realigned_to_pages" => 8 + 16,
        _ if symbol.contains("Ya") && has_record => 8 + 16,
        _ => 8,
    }
}

#[test]
fn frames_equal_the_compilers() {
    for build in BUILDS.into_iter().chain(["c-aarch64", "c-x86_64"]) {
        let app = built(build);
        let functions = summaries(&app);
        let answers = table(&fixture(&format!("code/built/{build}.frames.tsv")));
        assert!(answers.len() >= 7);
        // The compiler counts what outlined code takes in its callers.
        for answer in answers.iter().filter(|answer| !answer["symbol"].starts_with("OUTLINED")) {
            let symbol = answer["symbol"].as_str();
            let address = analyze(&app, async |subject| {
                let mut symbols = subject.binary.names.iter();
                symbols.find(|known| subject.image.unprefixed(known.name) == symbol).unwrap().address
            });
            let function = functions.iter().find(|function| function.address == address).unwrap();
            let bytes = answer["bytes"].parse::<u32>().unwrap()
                + uncounted(build, symbol, function.frame_record == Some(true));
            assert_eq!(
                (function.frame_bytes, function.dynamic_stack),
                (Some(bytes), Some(answer["kind"] != "static")),
                "{symbol} in {build}"
            );
        }
    }
}

#[test]
fn a_spill_of_self_is_no_saved_register() {
    for (build, saved) in [("arm64-Onone", 2), ("x86_64-Onone", 1)] {
        assert_eq!(
            named(&summaries(&built(build)), "Animal.__deallocating_deinit").saved_registers,
            Some(saved),
            "{build}"
        );
    }
}

#[test]
fn stripping_changes_no_frame() {
    for build in STRIPPED {
        let frames = |name: &str| -> Vec<_> {
            let functions = summaries(&built(name)).into_iter();
            functions
                .map(|function| (function.address, function.frame_bytes, function.dynamic_stack))
                .collect()
        };
        let (mut whole, stripped) = (frames(build), frames(&format!("{build}-stripped")));
        if build.starts_with("elf") {
            // Without an unwind entry, a function can be taken for the end of the one before.
            assert!(stripped.len() * 100 >= whole.len() * 95);
            whole.retain(|(address, ..)| stripped.iter().any(|(found, ..)| found == address));
        }
        assert_eq!(whole, stripped, "{build}");
    }
}

#[test]
fn without_function_starts_the_unwind_table_finds_frames() {
    let app = built("arm64-O-no-starts");
    let (whole, found) = (summaries(&built("arm64-O")), summaries(&app));
    let frames =
        |functions: &[Summary]| -> Vec<_> { functions.iter().map(|function| function.frame_bytes).collect() };
    assert!(found.len() * 4 > whole.len() && found.iter().all(|function| function.symbol.is_none()));
    assert!(frames(&found).iter().all(|bytes| frames(&whole).contains(bytes)));
    assert!(app.binaries[0].problems()[0].contains("may be merged"));
    let are_complete = |app| analyze(app, async |subject| subject.bounds().await.are_complete());
    assert_eq!([&app, &built("arm64-O-stripped")].map(are_complete), [false, true]);
}

#[test]
fn a_function_too_large_to_trace_has_its_frame_and_no_counts() {
    let app = built("arm64-huge.zip");
    let functions = summaries(&app);
    let huge = named(&functions, "huge");
    assert_eq!((huge.frame_bytes, huge.dynamic_stack), (Some(16 + 2048), Some(false)));
    assert_eq!(huge.calls.unwrap().get(Counted::Retain), Err(Uncounted::Untraced));
    assert_eq!(app.binaries[0].problems(), [""; 0]);
}

#[test]
fn frames_tell_their_records_probes_and_growth() {
    let arm = summaries(&built("arm64-O"));
    assert_eq!(named(&arm, "leaf(_:_:)").frame_record, Some(false));
    let floats = named(&arm, "floats(_:_:)");
    assert_eq!((floats.frame_record, floats.saved_registers), (Some(true), Some(4)));
    assert_eq!(named(&arm, "runTimeSized(_:_:)").run_time_sized, Some(true));

    let c = summaries(&built("c-x86_64"));
    assert_eq!(["probed", "saves"].map(|name| named(&c, name).stack_probe), [Some(true), Some(false)]);
}

#[test]
fn handwritten_prologues_are_read() {
    let functions = summaries(&built("arm64-odd"));
    for (name, bytes, probes) in [
        ("signed_vtable_call", 48, false),
        ("calls_itself_last", 16, false),
        ("darwin_probe", 16 + 0x5010, true),
        ("table_after_code", 16, false),
        ("probe_loop", 16 + 0x10000 + 32, true),
    ] {
        let function = named(&functions, name);
        assert_eq!((function.frame_bytes, function.stack_probe), (Some(bytes), Some(probes)), "{name}");
    }
}

#[test]
fn bytes_that_are_not_code_cost_one_function() {
    let app = built("arm64-odd");
    let unknown = summaries(&app).into_iter().filter(|function| function.frame_bytes.is_none());
    assert_eq!(
        unknown.filter_map(|function| function.name).collect::<Vec<_>>(),
        ["undecodable", "runs_into_data"]
    );
    assert_eq!(app.binaries[0].problems().len(), 2);
}
