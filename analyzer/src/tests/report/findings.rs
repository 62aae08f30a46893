//! Findings, against what the fixtures' sources and the compiler say.

use crate::DroppedFile;
use swiftscope_model::{Finding, FindingsPart, ListKind, Priority, Request};

use super::*;
use crate::tests::support::{self, ask, checkout, corpus, fixture};

fn findings(app: &App, modules: &[&str]) -> Vec<Finding> {
    let modules: Vec<String> = modules.iter().map(|module| (*module).into()).collect();
    finish(async |job| Build::App(app).findings(0, &FindingsPart::ALL, &modules, job).await).unwrap()
}

fn of_kind(findings: &[Finding], kind: &str) -> Finding {
    findings.iter().find(|finding| finding.kind == kind).unwrap_or_else(|| panic!("no {kind}")).clone()
}

fn items(finding: &Finding) -> String {
    let items = finding.items.iter().map(|item| format!("{} {}", item.name, item.figure.value.unwrap()));
    items.collect::<Vec<_>>().join(", ")
}

#[test]
fn the_new_build_has_these_findings_and_no_others() {
    let found = findings(&regression("new"), &[]);
    let lines: Vec<_> =
        found.iter().map(|it| format!("{:?} {}: {}", it.symptom, it.kind, items(it))).collect();
    let expected = [
        "StackOverflow large_frames: renderThumbnail() 28720",
        "Memory async_contexts: syncCart() 2080",
        "Copying costly_copies: Canvas 28672, Row 2048",
        "Copying nearly_inline: Price 32",
    ];
    assert_eq!(lines, expected);
    assert!(found.iter().all(|finding| finding.module.as_deref() == Some("Shop")));
    assert!(found[0].evidence.starts_with("19 nested frames"), "18 of 28,720 bytes fit 512 KiB");
}

#[test]
fn there_are_none_where_nothing_is_worth_doing() {
    assert_eq!(findings(&regression("new"), &["Feed"]), []);
    assert_eq!(findings(&support::open(fixture("formats/built/objc-only")), &[]), []);
}

#[test]
fn ordering_saves_what_a_real_relink_saved_and_only_where_there_is_a_scan() {
    let found = findings(&support::open(checkout("public/samples/large.ipa")), &[]);
    let ordering = &found[0];
    assert_eq!((ordering.kind.as_str(), ordering.priority), ("ordering", Priority::High));
    // `fixtures/large/built/relink.json` has 161 pages before and 50 after.
    assert_eq!(items(ordering), "iOS 16+, first launch 111, iOS 16+, later launches 0");
    assert!(found.is_sorted_by_key(|finding| (finding.symptom, finding.priority)));

    for kind in ["conformances_by_module", "conformances_by_origin"] {
        let counts = of_kind(&found, kind).items.into_iter().filter_map(|item| item.figure.value);
        assert_eq!(counts.sum::<u64>(), 8200, "{kind}");
    }
}

#[test]
fn coding_keys_bring_five_conformances_each() {
    let app = support::open(checkout("public/samples/large.ipa"));
    let enums = support::list(&app, ListKind::Conformances, "CodingKeys: Swift.CodingKey").matched as u64;
    let origins = of_kind(&findings(&app, &[]), "conformances_by_origin");
    assert!(origins.title.starts_with("CodingKeys"), "{}", origins.title);
    assert_eq!(origins.figure.value, Some(5 * enums));
}

#[test]
fn duplicates_count_only_within_one_process() {
    let kit = std::fs::read(fixture("formats/built/libKit.dylib")).unwrap();
    // Two files with one UUID are opened as one image.
    let (mut twin, uuid_command) = (kit.clone(), [0x1b, 0, 0, 0, 24, 0, 0, 0]);
    twin[memchr::memmem::find(&kit, &uuid_command).unwrap() + uuid_command.len()] ^= 1;
    let duplicates = |second: &str| {
        let file = |path: &str, bytes: &[u8]| DroppedFile { path: path.into(), bytes: bytes.to_vec().into() };
        let app =
            support::open_files(vec![file("A.app/Frameworks/B.framework/B", &kit), file(second, &twin)]);
        assert_eq!(app.binaries.len(), 2);
        findings(&app, &[]).iter().find(|finding| finding.kind == "duplicate_conformances").map(items)
    };
    let descriptors = std::fs::read_to_string(fixture("formats/built/libKit.dylib.descriptors.tsv")).unwrap();
    let all = descriptors.lines().filter(|line| line.contains("Mc")).count();
    assert_eq!(duplicates("A.app/Frameworks/C.framework/C"), Some(format!("Kit {all}")));
    assert_eq!(duplicates("A.app/PlugIns/W.appex/Frameworks/C.framework/C"), None);
}

#[test]
fn every_link_opens_its_scene() {
    let app = support::open(corpus("swiftlint-macos"));
    let found = findings(&app, &[]);
    assert_eq!(found.len(), 10, "a real program has every kind but duplicates");
    let items = found.iter().flat_map(|finding| finding.items.iter().take(10).map(|item| &item.link));
    for link in found.iter().map(|finding| &finding.link).chain(items).map(|link| link.clone().unwrap()) {
        let request = match link.item.kind {
            ListKind::Types | ListKind::Functions | ListKind::Closures => Request::Scene(link.clone()),
            ListKind::Casts => Request::Detail(link.item.clone()),
            // The page draws these itself.
            _ => continue,
        };
        assert_eq!(ask(&app, request).err(), None, "{link:?}");
    }
}
