//! Findings, against what the fixtures' sources and the compiler say.

use std::collections::BTreeSet;

use crate::DroppedFile;
use swiftscope_model::{
    Finding, FindingItem, Findings, FindingsQuery, Known, ListKind, ListQuery, Priority, Request, Response,
    Selection,
};

use super::*;
use crate::tests::support::{self, ask, checkout, corpus, fixture};

/// Those of the main process.
fn ask_findings(app: &App, modules: &[&str]) -> Findings {
    let modules = modules.iter().map(|module| (*module).into()).collect();
    let query = FindingsQuery::new(app.processes()[0].images.clone(), modules);
    finish(async |job| crate::report::findings::of(Build::App(app), &query, job).await).unwrap()
}

fn findings(app: &App, modules: &[&str]) -> Vec<Finding> {
    ask_findings(app, modules).ranked
}

fn advice(kind: &str) -> Finding {
    of_kind(&findings(&support::open(fixture("advice/built/advice.dylib")), &[]), kind)
}

/// An app of fixtures, each at its path in the bundle.
fn bundle(images: &[(&str, &str)]) -> App {
    let file = |(path, source): &(&str, &str)| DroppedFile {
        path: format!("A.app/{path}"),
        bytes: std::fs::read(fixture(source)).unwrap().into(),
    };
    support::open_files(images.iter().map(file).collect())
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
        "Copying costly_copies: Canvas 28672, Row 2048",
        "StackOverflow large_frames: renderThumbnail() 28720",
        "Memory async_contexts: syncCart() 2080",
        "Copying nearly_inline: Price 32",
    ];
    assert_eq!(lines, expected);
    assert!(found.iter().all(|finding| finding.module.as_deref() == Some("Shop")));
    assert!(found[1].evidence.starts_with("19 nested frames"), "18 of 28,720 bytes fit 512 KiB");
}

#[test]
fn there_are_none_where_nothing_is_worth_doing() {
    assert_eq!(findings(&regression("new"), &["Feed"]), []);
    let objc = ask_findings(&support::open(fixture("formats/built/objc-only")), &[]);
    assert_eq!(objc.outlook(), Some("Nothing here is worth doing."));
}

#[test]
fn nothing_found_is_no_verdict_on_what_was_not_read() {
    let program = ("A", "formats/built/objc-only");
    for (app, cause) in [
        (
            bundle(&[program, ("Frameworks/K.framework/K", "formats/built/object.o")]),
            "`K`, which could not be opened",
        ),
        (bundle(&[("A", "formats/built/client")]), "`libKit.dylib`, linked but not among the files"),
        (bundle(&[("A", "code/built/arm64-odd")]), "not decoded in `A`"),
    ] {
        let found = ask_findings(&app, &["None"]);
        assert!(found.gaps.iter().any(|gap| gap.is_unread && gap.what.contains(cause)), "{:?}", found.gaps);
        assert_ne!(found.outlook(), Some("Nothing here is worth doing."));
    }
}

#[test]
fn the_images_of_a_process_are_ranked_together_and_an_extension_is_apart() {
    let app = bundle(&[
        ("A", "advice/built/environment"),
        ("Frameworks/K.framework/K", "advice/built/advice.dylib"),
        ("PlugIns/W.appex/W", "regression/built/new"),
    ]);
    let copies = of_kind(&findings(&app, &[]), "costly_copies");
    assert_eq!(items(&copies), "Event 320, Texts 160", "the extension has larger ones");
    let framework = app.summary().images.iter().position(|image| image.name == "K");
    assert_eq!(copies.items[0].image.as_deref(), Some("K"));
    assert_eq!(copies.link.map(|link| link.item.image), framework);
}

#[test]
fn a_function_of_unknown_module_outlasts_a_choice_of_modules() {
    let frames =
        of_kind(&findings(&support::open(fixture("code/built/c-aarch64")), &["Shop"]), "large_frames");
    assert_eq!(frames.items[0].note.as_deref(), Some("module unknown"));
}

#[test]
fn padding_counts_only_where_the_stride_shrinks() {
    let strides = support::table(&fixture("advice/built/strides.tsv"));
    let stride = |name: &str| {
        strides.iter().find(|row| row["name"] == name).unwrap()["stride"].parse::<u64>().unwrap()
    };
    assert_eq!(stride("Loose"), stride("LooseReordered"));
    assert_eq!(items(&advice("padding")), format!("Gappy {}", stride("Gappy") - stride("GappyReordered")));
}

#[test]
fn an_enum_is_costly_to_copy_unless_it_is_indirect() {
    let copies = advice("costly_copies");
    assert_eq!(items(&copies), "Event 320, Texts 160");
    assert_eq!(copies.items[0].note.as_deref(), Some("enum, 20 retains"));
    assert!(copies.advice.contains("`indirect`"));
}

#[test]
fn a_near_miss_counts_only_if_shrinking_would_spare_a_box() {
    assert_eq!(items(&advice("nearly_inline")), "Quad 32");
}

#[test]
fn casts_are_the_users_own_and_counted_as_the_list_counts_them() {
    let app = support::open(fixture("advice/built/advice.dylib"));
    let listed = |target| support::list(&app, ListKind::Casts, target).rows;
    assert!(!listed("_HasContiguousBytes").is_empty());
    let found = advice("protocol_casts").items;
    assert!(found.iter().all(|item| item.name == "as? Advice.Shape"), "{found:?}");
    let found: BTreeSet<_> = found.into_iter().map(|item| (item.module, item.figure.value)).collect();
    assert_eq!(found, listed("Shape").into_iter().map(|row| (row.module, row.figures[0].value)).collect());
    assert_eq!(found.len(), 3, "`Advice`, `Feed` and `Account` cast");
}

#[test]
fn a_diagram_is_to_scale() {
    let found = findings(&regression("new"), &[]);
    let stack = of_kind(&found, "large_frames").diagram.unwrap();
    let cells: Vec<_> = stack.rows[0].runs.iter().map(|run| run.cells).collect();
    // 28,720 bytes reach into the eighth of 128 pages.
    assert_eq!((stack.cell.as_str(), cells), ("4,096 B", vec![8, 120]));
    assert!(found.iter().all(|finding| finding.diagram.is_some()));
}

#[test]
fn ordering_saves_what_a_real_relink_saved_and_only_where_there_is_a_scan() {
    let found = findings(&support::open(checkout("public/samples/large.ipa")), &[]);
    let ordering = &found[0];
    assert_eq!((ordering.kind.as_str(), ordering.priority), ("ordering", Priority::High));
    // `fixtures/large/built/relink.json` has 161 pages before and 50 after.
    assert_eq!(items(ordering), "Bazaar 111");
    assert!(found.is_sorted_by_key(|finding| finding.priority));

    for kind in ["conformances_by_module", "conformances_by_origin"] {
        let counts = of_kind(&found, kind).items.into_iter().filter_map(|item| item.figure.value);
        assert_eq!(counts.sum::<u64>(), 8200 + 31, "{kind} of the program and its framework");
    }
}

#[test]
fn coding_keys_bring_five_conformances_each() {
    let app = support::open(checkout("public/samples/large.ipa"));
    let selection = Selection { search: "CodingKeys: Swift.CodingKey".into(), ..Selection::default() };
    let query = ListQuery::top(1, vec![0, 1], ListKind::Conformances, selection);
    let Ok(Response::List(listed)) = ask(&app, Request::List(query)) else { unreachable!() };
    let enums = listed.matched as u64;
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
    assert_eq!(found.len(), 15, "a real program has most kinds");
    // Its items are images, and its card leads to the Launch view.
    let found: Vec<_> = found.into_iter().filter(|finding| finding.kind != "fixup_pages").collect();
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

#[test]
fn a_size_that_rests_on_a_system_type_is_marked() {
    let inventory = report_at(corpus("expo-ui")).images.remove(0).inventory.unwrap();
    let row = inventory.types.iter().find(|(_, entry)| entry.name == "ExpoUI.DataListForEachRow");
    assert!(row.unwrap().1.modelled);

    let mut report = report_of(&regression("new"));
    let types = report.images[0].inventory.as_mut().unwrap().types.0.get_mut("Shop").unwrap();
    types.iter_mut().for_each(|entry| entry.modelled = entry.name == "Shop.Canvas");
    let query = FindingsQuery::new(vec![0], Vec::new());
    let found =
        finish(async |job| crate::report::findings::of(Build::Saved(&report), &query, job).await).unwrap();
    let known: Vec<_> =
        of_kind(&found.ranked, "costly_copies").items.iter().map(|item| item.figure.known).collect();
    assert_eq!(known, [Known::Modelled, Known::Computed]);
}

#[test]
fn with_a_dsym_a_site_has_its_line() {
    let files = ["arm64", "arm64.dSYM"].map(|name| support::dropped(&fixture("lines/built").join(name)));
    let casts = of_kind(
        &findings(&support::open_files(files.into_iter().flatten().collect()), &[]),
        "protocol_casts",
    );
    assert_eq!(casts.items[0].whereabouts(), "Garage.swift:40");
}

#[test]
fn recursion_ranks_above_a_larger_frame_that_stands_once() {
    let found = findings(&support::open(fixture("code/built/recursion")), &[]);
    let stack: Vec<_> =
        found.iter().filter(|it| it.symptom == swiftscope_model::Symptom::StackOverflow).map(items).collect();
    assert_eq!(stack, ["descend(_:) 2128", "inner() 6160"]);
}

#[test]
fn a_stripped_build_has_the_same_findings_under_recovered_names() {
    let contexts = |build| {
        of_kind(&findings(&support::open(fixture("closures/built").join(build)), &[]), "async_contexts").items
    };
    let (whole, stripped) = (contexts("arm64-Osize"), contexts("arm64-Osize-stripped"));
    let facts = |items: &[FindingItem]| {
        items.iter().map(|it| (it.figure.value, it.module.clone())).collect::<Vec<_>>()
    };
    assert_eq!(facts(&stripped), facts(&whole));
    for item in stripped {
        assert_eq!(
            item.note.is_some_and(|note| note.contains("recovered")),
            !item.name.starts_with("function at"),
            "{}",
            item.name
        );
    }
}
