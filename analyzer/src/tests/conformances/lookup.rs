//! `as?`, step by step.

use crate::App;
use swiftscope_model::{Link, ListKind, OptionKey, Scene, Step};

use crate::tests::support::*;

fn lookup(app: &App, type_name: &str, protocol: &str, scenario: &str) -> Scene {
    let link = Link::to(0, ListKind::Conformances, "").option(OptionKey::Scenario, scenario);
    let scene = scene(app, &link.option(OptionKey::Type, type_name).option(OptionKey::Protocol, protocol));
    assert_eq!(swiftscope_stage::check(&scene), Ok(()));
    scene
}

fn formats(type_name: &str, protocol: &str) -> Scene {
    lookup(&open(fixture("formats/built/arm64-stripped")), type_name, protocol, "mac")
}

fn scanned(step: &Step) -> u64 {
    step.counters[0].value
}

/// The conformance that answers.
fn found(lookup: &Scene) -> Option<&Link> {
    lookup.steps[0].blocks.iter().flat_map(|block| &block.cells).find_map(|cell| cell.link.as_ref())
}

#[test]
fn a_hit_scans_as_many_records_as_a_miss() {
    let total = open(fixture("formats/built/arm64-stripped")).summary().images[0].conformances;
    let (hit, miss) =
        (formats("Formats.Circle", "Formats.Shape"), formats("Formats.Corner", "Formats.Shape"));
    assert!(found(&hit).is_some() && found(&miss).is_none());
    for lookup in [&hit, &miss] {
        let last = lookup.steps.last().unwrap();
        assert_eq!((scanned(last), last.key.as_str()), (total, "cache"));
    }
    insta::assert_snapshot!(format!("{}\n{}", outline(&hit), outline(&miss)));
}

#[test]
fn a_subclass_inherits_its_superclasss_conformance() {
    let inherited = formats("Formats.Square", "Formats.Tagged");
    assert_eq!(found(&inherited), found(&formats("Formats.Polygon", "Formats.Tagged")));
    assert!(outline(&inherited).contains("its superclass `Polygon`"));
    assert!(outline(&formats("Formats.Controller", "Formats.Tagged")).contains("its superclass `NSObject`"));
}

#[test]
fn a_conditional_conformance_shows_its_conditions() {
    assert!(
        outline(&formats("Formats.Pair", "Swift.Equatable"))
            .contains("only where `A: Equatable, B: Equatable`")
    );
}

#[test]
fn dylds_table_spares_the_scan_even_for_a_miss() {
    let app = open(checkout("public/samples/large.ipa"));
    let (hit, miss) = (
        lookup(&app, "", "Swift.Hashable", "later-launch"),
        lookup(&app, "", "Swift.Sequence", "later-launch"),
    );
    assert!(found(&hit).is_some() && found(&miss).is_none());
    assert!(hit.steps.iter().chain(&miss.steps).all(|step| scanned(step) == 0));
    insta::assert_snapshot!(format!("{}\n{}", outline(&hit), outline(&miss)));
}

#[test]
fn each_sweep_touches_the_manifests_pages() {
    let last = lookup(&open(corpus("swiftlint-macos")), "", "Swift.Hashable", "mac").steps.pop().unwrap();
    assert_eq!(
        last.panels.iter().map(|panel| panel.lit.as_ref().unwrap().len()).collect::<Vec<_>>(),
        [60, 48]
    );
}
