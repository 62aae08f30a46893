//! Findings, saved reports, comparisons and budgets, against the compiler's answers for the regression pair.

mod budget;
mod diff;
mod findings;
mod launch;
mod order_audit;
mod saved;

use crate::tests::support;
use std::path::Path;

use crate::App;
use crate::job::finish;
use crate::report::diff::{Builds, Scope};
use crate::report::inventory::NAMED_FRAME_BYTES;
use crate::report::{Build, Report};
use swiftscope_model::Comparison;

/// One build of the regression pair.
fn regression(name: &str) -> App {
    support::open(support::fixture("regression/built").join(name))
}

fn report_of(app: &App) -> Report {
    finish(async |job| Build::App(app).report(None, NAMED_FRAME_BYTES, job).await).unwrap()
}

fn report_at(path: impl AsRef<Path>) -> Report {
    report_of(&support::open(path))
}

/// The report after a trip through its file.
fn reopened(report: &Report) -> Report {
    Report::parse(report.to_json().as_bytes()).unwrap()
}

fn trimmed(mut report: Report) -> Report {
    report.images.iter_mut().for_each(|image| image.inventory = None);
    report
}

/// The comparison of two main processes.
fn compared(old: &Report, new: &Report) -> Comparison {
    Builds { old, new }.by_process(Scope::default()).remove(0)
}

/// Each change as a line.
fn lines(comparison: &Comparison) -> Vec<String> {
    let side = |value: Option<u64>| value.map_or("-".into(), |value| value.to_string());
    let changes = comparison.changes.iter();
    changes.map(|it| format!("{:?} {} {} {}", it.kind, it.name, side(it.old), side(it.new))).collect()
}

/// The table in `fixtures/regression/README.md`, whose figures are the compiler's.
const PLANTED: [&str; 12] = [
    "Module Shop 3 6",
    "Protocol Shop.Cacheable - 2",
    "Protocol Shop.Trackable 3 4",
    "Conformance Coupon: Cacheable - 1",
    "Conformance Coupon: Trackable - 1",
    "Conformance Profile: Cacheable - 1",
    "NewlyBoxed Price 24 32",
    "Type Profile 32 64",
    "Type Price 24 32",
    "Frame renderThumbnail() 96 28720",
    "AsyncContext syncCart() 96 2080",
    "ClosureContext makeHandler(row:column:) 32 48",
];
