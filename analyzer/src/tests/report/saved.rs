//! The saved report's format.

use crate::Opened;
use crate::report::budget::check;
use crate::report::inventory::Key;
use crate::{Budget, DroppedFile};
use serde_json::Value;
use swiftscope_model::{Contents, FindingsQuery, PagesQuery, ReportRequest, Request, Response};

use super::*;
use crate::tests::support::{ask, checkout, corpus, dropped};

/// `old` of the regression pair, as the first release saved it. Users keep such files: never save it anew.
const SCHEMA_1: &str = include_str!("schema-1.json");

/// The same for an app with a library, and an extension that has no function starts.
const SCHEMA_1_BUNDLE: &str = include_str!("schema-1-bundle.json");

fn open_text(text: &str) -> Result<Opened, String> {
    let file = DroppedFile { path: "saved.json".into(), bytes: text.as_bytes().to_vec().into() };
    finish(async |job| Opened::open(vec![file], None, job).await)
        .map_err(|failure| failure.refused[0].message.clone())
}

#[test]
fn a_report_of_schema_1_still_serves_as_a_baseline() {
    let new = report_of(&regression("new"));
    for text in [SCHEMA_1.to_owned(), format!("\u{feff}{}", SCHEMA_1.replace('\n', "\r\n"))] {
        assert_eq!(lines(&compared(&Report::parse(text.as_bytes()).unwrap(), &new)), PLANTED);
    }
}

/// Whether every field and element of `part` is in `whole`, with the same value.
fn holds(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::Object(whole), Value::Object(part)) => {
            part.iter().all(|(key, value)| whole.get(key).is_some_and(|it| holds(it, value)))
        }
        (Value::Array(whole), Value::Array(part)) => {
            whole.len() == part.len() && whole.iter().zip(part).all(|(whole, part)| holds(whole, part))
        }
        _ => whole == part,
    }
}

#[test]
fn a_report_of_the_first_release_opens_whole() {
    for text in [SCHEMA_1, SCHEMA_1_BUNDLE] {
        let saved_anew = Report::parse(text.as_bytes()).unwrap().to_json();
        assert!(holds(&serde_json::from_str(&saved_anew).unwrap(), &serde_json::from_str(text).unwrap()));
    }
    let report = Report::parse(SCHEMA_1_BUNDLE.as_bytes()).unwrap();
    assert_eq!(report.processes.iter().map(|it| &it.images[..]).collect::<Vec<_>>(), [&[0, 1][..], &[2]]);
    let outcome = check(&Budget::parse("max_frame_bytes = 1000000").unwrap(), &report, None).unwrap();
    assert!(outcome.gaps[0].names[0].starts_with("the function starts"), "{outcome:?}");
}

#[test]
fn a_budget_of_the_first_release_finds_what_that_found() {
    let (budget, baseline) =
        (Budget::parse(include_str!("budget-1.toml")), Report::parse(SCHEMA_1.as_bytes()));
    let outcome = check(&budget.unwrap(), &report_of(&regression("new")), Some(&baseline.unwrap())).unwrap();
    let offenders: Vec<_> = outcome.offenders.iter().map(|it| (&*it.key, it.value, it.limit)).collect();
    let printed_then = [
        ("modules.Shop.max_conformances", 6, 5),
        ("growth.max_conformances", 12, 9),
        ("growth.max_conformances_per_module", 6, 5),
        ("modules.Shop.max_closure_context_bytes", 48, 40),
        ("modules.Shop.max_frame_bytes", 28_720, 4096),
        ("modules.Shop.max_type_bytes", 2048, 2000),
        ("growth.max_closure_context_bytes", 48, 40),
        ("growth.max_frame_bytes", 28_720, 608),
        ("growth.max_newly_boxed_types", 32, 24),
        ("growth.max_type_bytes", 64, 48),
    ];
    assert_eq!((&offenders[..], outcome.excepted, outcome.gaps), (&printed_then[..], 3, vec![]));
}

#[test]
fn a_report_is_the_same_each_time_and_after_a_trip_through_its_file() {
    let path = checkout("public/samples/teaching-release.zip");
    let json = report_at(&path).to_json();
    assert_eq!(report_at(&path).to_json(), json);
    assert_eq!(Report::parse(json.as_bytes()).unwrap().to_json(), json);
}

#[test]
fn keys_are_fnv_1a_of_the_name_and_a_zero() {
    // FNV-1a of one zero byte is 0xaf63bd4c8601b7df; its top 36 bits are the digits 43, 54, 14, 61, 19, 8.
    assert_eq!(String::from(Key::of("")), "hsEzJ8");
    assert_eq!(Key::parse(b"hsEzJ8"), Some(Key::of("")));
}

#[test]
fn a_report_dropped_alone_has_its_binarys_heatmap_and_findings() {
    let app = regression("new");
    let saved = open_text(&report_of(&app).to_json()).unwrap();
    assert_eq!(saved.summary().contents, Contents::Report);
    let answer = |request| finish(async |job| saved.answer(request, job).await);

    let heatmap = Request::Heatmap(PagesQuery { image: 0, page_size: None });
    assert_eq!(answer(heatmap.clone()), ask(&app, heatmap));
    let findings = Request::Report(ReportRequest::Findings(FindingsQuery::new(vec![0], vec![])));
    let Ok(Response::Findings(findings)) = answer(findings) else { unreachable!() };
    assert_eq!((findings.ranked[1].figure.value, &findings.ranked[1].link), (Some(28_720), &None));
    let audit = answer(Request::Report(ReportRequest::AuditOrder(0, String::from("_a").into())));
    assert!(audit.unwrap_err().to_string().contains("needs the binary"));
}

#[test]
fn other_json_is_refused_with_its_cause() {
    let edited = |from: &str, to: &str| {
        assert!(SCHEMA_1.contains(from), "{from}");
        SCHEMA_1.replacen(from, to, 1)
    };
    for (text, cause) in [
        (r#"{"images": 7, "schema": 2}"#.to_owned(), "schema 2, and this Swiftscope reads schema 1. Update"),
        (r#"{"name": "package"}"#.into(), "is JSON, but not a saved report"),
        (r#"{"schema": 1, "images": [{"name": "A"}]}"#.into(), "not a saved report (missing field"),
        (r#"{"schema": 1, "app": "A", "images": []}"#.into(), "without images"),
        (SCHEMA_1[..SCHEMA_1.len() / 2].into(), "is damaged or cut short"),
        (edited("\"conformances\":9", "\"conformances\":8"), "the conformances of old do not add up"),
        (edited("\"page_size\":16384", "\"page_size\":0"), "the figures of old"),
        (edited("\"before\":[", "\"before\":[1,"), "the bands of old"),
        (
            edited("\"images\"", r#""processes":[{"name":"old","role":"main","images":[1]}],"images""#),
            "the processes of old",
        ),
        (edited("\"keys\":\"", "\"keys\":\"!"), "the counts and keys of old"),
    ] {
        let message = open_text(&text).err().unwrap();
        assert!(message.starts_with("saved.json ") && message.contains(cause), "{message}");
    }
}

#[test]
fn fields_of_a_later_release_are_ignored() {
    let text = SCHEMA_1
        .replace("\"arch\":", "\"later\":[1],\"arch\":")
        .replace("\"kind\":\"struct\"", "\"kind\":\"struct\",\"x\":1");
    assert_eq!(Report::parse(text.as_bytes()), Report::parse(SCHEMA_1.as_bytes()));
}

#[test]
fn the_swiftlint_sample_has_the_real_binarys_heatmap() {
    let files = dropped(&checkout("public/samples/swiftlint.json"));
    let Ok(sample) = finish(async |job| Opened::open(files, None, job).await) else { unreachable!() };
    assert_eq!(sample.summary().contents, Contents::TrimmedReport);
    let heatmap = Request::Heatmap(PagesQuery { image: 0, page_size: None });
    let grid =
        |response| if let Ok(Response::Heatmap(heatmap)) = response { heatmap.grid } else { unreachable!() };
    assert_eq!(
        grid(finish(async |job| sample.answer(heatmap.clone(), job).await)),
        grid(ask(&crate::tests::support::open(corpus("swiftlint-macos")), heatmap)),
        "scripts/make-swiftlint-sample writes it anew"
    );
}
