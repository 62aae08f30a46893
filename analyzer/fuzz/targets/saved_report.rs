//! Saved reports and budgets, each used with a sound one of the other kind.
#![no_main]

#[path = "../../tests/mutation/exercise.rs"]
mod exercise;

use std::sync::LazyLock;

use swiftscope_analyzer::report::budget::{Budget, check};
use swiftscope_analyzer::report::{Opened, Report, diff};

const BUILD: &[u8] = include_bytes!("../../../fixtures/regression/built/old");
const BUDGET: &str = "max_conformances = 1\nmax_scan_pages = 1\nmax_frame_bytes = 64\nmax_type_bytes = 8\n";

static BASELINE: LazyLock<Report> = LazyLock::new(|| {
    let saved = exercise::reports(&Opened::App(exercise::open(BUILD).unwrap())).unwrap();
    Report::parse(saved.as_bytes()).unwrap()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(budget) = Budget::parse(&String::from_utf8_lossy(bytes)) {
        let _ = check(&budget, &BASELINE, Some(&BASELINE));
    }
    if let Ok(report) = Report::parse(bytes) {
        let _ = check(&Budget::parse(BUDGET).unwrap(), &report, Some(&BASELINE));
        diff::Builds { old: &BASELINE, new: &report }.by_process(Default::default());
        exercise::reports(&Opened::Saved(report, "report.json".into()));
    }
});
