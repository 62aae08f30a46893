//! `as?`, step by step.

use crate::App;
use swiftscope_model::{Lookup, LookupPhase, LookupQuery, PagesQuery, Request, Response};

use crate::tests::support::*;

fn lookup(app: &App, type_name: &str, protocol: &str, scenario: &str) -> Lookup {
    let pages = PagesQuery { image: 0, page_size: None };
    let query = LookupQuery {
        pages,
        type_name: type_name.into(),
        protocol: protocol.into(),
        scenario: scenario.into(),
    };
    let Response::Lookup(lookup) = ask(app, Request::Lookup(query)).unwrap() else { unreachable!() };
    lookup
}

fn formats(type_name: &str, protocol: &str) -> Lookup {
    lookup(&open(fixture("formats/built/arm64-stripped")), type_name, protocol, "mac")
}

fn story(lookup: &Lookup) -> String {
    lookup
        .steps
        .iter()
        .map(|step| format!("{:?} {} {:?}: {}\n", step.phase, step.scanned, step.cached, step.caption))
        .collect()
}

#[test]
fn a_hit_scans_as_many_records_as_a_miss() {
    let total = open(fixture("formats/built/arm64-stripped")).summary().images[0].conformances as u32;
    let (hit, miss) =
        (formats("Formats.Circle", "Formats.Shape"), formats("Formats.Corner", "Formats.Shape"));
    assert!(hit.found.is_some() && miss.found.is_none());
    for lookup in [&hit, &miss] {
        let last = lookup.steps.last().unwrap();
        assert_eq!((last.scanned, last.phase, last.cached.is_some()), (total, LookupPhase::Cache, true));
    }
    insta::assert_snapshot!(format!("{}\n{}", story(&hit), story(&miss)));
}

#[test]
fn a_subclass_inherits_its_superclasss_conformance() {
    let inherited = formats("Formats.Square", "Formats.Tagged");
    assert_eq!(inherited.found, formats("Formats.Polygon", "Formats.Tagged").found);
    assert!(story(&inherited).contains("its superclass `Polygon`"));
    assert!(story(&formats("Formats.Controller", "Formats.Tagged")).contains("its superclass `NSObject`"));
}

#[test]
fn a_conditional_conformance_shows_its_conditions() {
    assert_eq!(formats("Formats.Pair", "Swift.Equatable").conditions, ["A: Equatable", "B: Equatable"]);
}

#[test]
fn dylds_table_spares_the_scan_even_for_a_miss() {
    let app = open(checkout("public/samples/large.ipa"));
    let (hit, miss) = (
        lookup(&app, "", "Swift.Hashable", "later-launch"),
        lookup(&app, "", "Swift.Sequence", "later-launch"),
    );
    assert!(hit.found.is_some() && miss.found.is_none());
    assert!(hit.steps.iter().chain(&miss.steps).all(|step| step.scanned == 0));
    insta::assert_snapshot!(format!("{}\n{}", story(&hit), story(&miss)));
}

#[test]
fn each_sweep_touches_the_manifests_pages() {
    let sweeps = lookup(&open(corpus("swiftlint-macos")), "", "Swift.Hashable", "").sweeps;
    assert_eq!(sweeps.iter().map(|sweep| sweep.touches.len()).collect::<Vec<_>>(), [60, 48, 26]);
}
