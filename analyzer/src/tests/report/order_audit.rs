//! Order files against builds that LLD linked with and without them.

use swiftscope_model::{LineOutcome, OrderAudit};

use super::*;
use crate::tests::support::{self, fixture};

fn order_file() -> String {
    std::fs::read_to_string(fixture("regression/built/new.order")).unwrap()
}

fn audit(app: &App, text: &str) -> crate::Result<OrderAudit> {
    support::analyze(app, async |subject| crate::report::order_audit::audit(subject, text).await)
}

#[test]
fn every_line_took_effect_but_the_one_that_matches_nothing() {
    let audit = audit(&regression("new-ordered"), &order_file()).unwrap();
    assert_eq!(audit.summary(), "13 lines: 12 took effect, 1 matched nothing.");
    let first = &audit.lines[0];
    assert_eq!((first.line, first.outcome), (13, LineOutcome::MatchedNothing));
    assert!(first.symbol.contains("Removed"));
}

#[test]
fn lines_that_the_linker_never_saw_did_not_move() {
    let audit = audit(&regression("new"), &order_file()).unwrap();
    // Each of the three feature modules lies behind 16 KiB of padding.
    let features = audit.lines.iter().filter(|line| line.symbol.contains("3TabO"));
    assert_eq!(features.map(|line| line.outcome).collect::<Vec<_>>(), [LineOutcome::NotMoved; 6]);
}

#[test]
fn a_file_as_people_save_it_keeps_its_line_numbers() {
    let text = format!("\u{feff}# Ours\n\nx86_64:_other\n{}", order_file().replace("_$", "arm64:_$"))
        .replace('\n', " \r\n");
    let audit = audit(&regression("new-ordered"), &text).unwrap();
    assert_eq!((audit.took_effect, audit.matched_nothing, audit.lines[0].line), (12, 1, 16));
}

#[test]
fn a_stripped_build_or_an_empty_file_is_refused() {
    let stripped = support::open(fixture("formats/built/arm64-stripped"));
    assert!(audit(&stripped, &order_file()).unwrap_err().to_string().contains("is stripped"));
    assert!(audit(&regression("new"), "# nothing\n").unwrap_err().to_string().contains("names no symbol"));
}
