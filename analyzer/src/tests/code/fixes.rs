//! From a finding to the line of its cause, in the programs of `fixtures/fix`.

use swiftscope_model::{Content, CostPlace, Detail, Finding, FindingsQuery, Symptom};

use crate::App;
use crate::job::finish;
use crate::report::{Build, findings};
use crate::tests::support::{self, fixture};

/// `MemoryLayout<Page>.size`: four vectors of 64 words.
const PAGE_BYTES: u64 = 4 * 64 * 8;

fn built(name: &str) -> App {
    let files =
        [name, &format!("{name}.dSYM")].map(|name| support::dropped(&fixture("fix/built").join(name)));
    support::open_files(files.into_iter().flatten().collect())
}

fn findings(app: &App) -> Vec<Finding> {
    let query = FindingsQuery::new(vec![0], Vec::new());
    let found = finish(async |job| findings::of(Build::App(app), &query, job).await).unwrap().ranked;
    found.into_iter().filter(|it| [Symptom::StackOverflow, Symptom::SlowCode].contains(&it.symptom)).collect()
}

fn finding(app: &App, kind: &str) -> Finding {
    findings(app).into_iter().find(|finding| finding.kind == kind).unwrap()
}

/// The text of a line of the source.
fn line(number: u32) -> String {
    let source = std::fs::read_to_string(fixture("fix/Fix.swift")).unwrap();
    source.lines().nth(number as usize - 1).unwrap().trim().into()
}

/// The text of the line that has the cost which starts with those words, and whether it is in a loop.
fn line_of(detail: &Detail, words: &str) -> (String, bool) {
    let places = &detail.costs.as_ref().unwrap().places;
    let found = places.iter().find_map(|(place, costs)| match place {
        CostPlace::Line(at) => {
            Some((line(at.line), costs.iter().find(|it| it.text.starts_with(words))?.in_loop))
        }
        _ => None,
    });
    found.unwrap_or_else(|| panic!("no {words} in {places:?}"))
}

#[test]
fn the_causes_rank_first_and_are_gone_from_the_fixed_build() {
    let firsts = |build| {
        findings(&built(build))
            .iter()
            .map(|it| format!("{} {}", it.kind, it.items[0].name))
            .collect::<Vec<_>>()
    };
    let expected = [
        "recursion descend(_:)",
        "existentials_in_loops postage(_:)",
        "deep_chains binder()",
        "large_frames preview()",
        "allocations_in_loops total(_:)",
    ];
    assert_eq!(firsts("slow"), expected);
    assert_eq!(firsts("fixed"), ["large_frames preview()"]);
}

#[test]
fn a_loop_has_its_box_and_its_witness_call_on_their_lines() {
    let app = built("slow");
    let item = finding(&app, "existentials_in_loops").items.remove(0);
    assert_eq!(line(item.source.unwrap().line), "let next = item(size)");
    let detail = support::detail(&app, &item.link.unwrap());
    assert_eq!(line_of(&detail, "existential’s box by item"), ("let next = item(size)".into(), true));
    assert_eq!(line_of(&detail, "witness call of Priced"), ("sum &+= next.price()".into(), true));
}

#[test]
fn a_recursion_has_its_call_and_its_large_values_on_their_lines() {
    let app = built("slow");
    let link = finding(&app, "recursion").link.unwrap();
    let detail = support::detail(&app, &link);
    let recursing = "return turns == 0 ? 0 : relay(turns) &+ back.b[1]";
    assert_eq!(line_of(&detail, "recursion").0, recursing);
    assert_eq!(line_of(&detail, "2,048 B of stack: result of turned").0, "let back = turned(turned(page))");

    let Content::Bars(shares) = &detail.sections[0].content else { panic!("{:?}", detail.sections[0]) };
    let frame_bytes = detail.facts[0].figure.value.unwrap();
    assert_eq!(shares[0].label, format!("{} × Page", frame_bytes / PAGE_BYTES));

    let push = support::scene(&app, &link).steps.remove(1);
    assert_eq!(line(push.source.unwrap().line), recursing);
}
