//! What changed between two builds.

use crate::DroppedFile;
use crate::report::diff::{Scope, compare, pairs};
use crate::report::document;
use swiftscope_model::{ChangeKind, CompareQuery, Direction, ExportFormat, ReportRequest, Request, Response};

use super::*;
use crate::tests::support::{self, checkout, corpus, fixture};

#[test]
fn the_pair_shows_the_planted_regressions_and_no_others() {
    let comparison = compared(&report_of(&regression("old")), &report_of(&regression("new")));
    assert_eq!(lines(&comparison), PLANTED);
    assert!(comparison.warnings.is_empty() && comparison.notes.is_empty() && comparison.relink.is_none());
}

#[test]
fn the_other_way_round_everything_shrinks() {
    let comparison = compared(&report_of(&regression("new")), &report_of(&regression("old")));
    assert!(comparison.changes.iter().all(|change| !change.change.is_increase()));
    assert_eq!(comparison.changes.len(), PLANTED.len() - 1, "nothing is newly boxed");
}

#[test]
fn a_build_compared_with_itself_or_its_saved_report_shows_nothing() {
    let stripped = fixture("code/built/arm64-O-stripped");
    for path in [checkout("public/samples/teaching-debug.zip"), corpus("expo-ui"), stripped] {
        let report = report_at(&path);
        let comparison = compared(&reopened(&report), &report);
        assert_eq!((lines(&comparison), comparison.notes, comparison.relink), (vec![], vec![], None));
    }
}

#[test]
fn stripping_changes_nothing_but_is_warned_of() {
    let [full, stripped] =
        ["arm64-O", "arm64-O-stripped"].map(|name| report_at(fixture("code/built").join(name)));
    let comparison = compared(&full, &stripped);
    assert_eq!(lines(&comparison), [""; 0]);
    assert!(comparison.warnings[0].starts_with("The new build has no name for"), "{:?}", comparison.warnings);
}

#[test]
fn a_relink_shows_measured_against_predicted_pages() {
    let pages: serde_json::Value =
        serde_json::from_slice(&std::fs::read(fixture("regression/built/pages.json")).unwrap()).unwrap();
    let comparison = compared(&report_of(&regression("new")), &report_of(&regression("new-ordered")));
    assert_eq!(lines(&comparison), [""; 0]);
    let relink = comparison.relink.unwrap();
    assert_eq!(pages["new"]["scan_pages"], relink.before);
    assert_eq!(pages["new-ordered"]["scan_pages"], relink.measured);
    assert_eq!((relink.predicted, relink.summary.as_str()), (3, "A scan now touches 3 pages, as predicted."));
}

#[test]
fn other_architectures_and_unrelated_apps_are_warned_of() {
    let [arm, intel] = ["arm64-chained", "x86_64"].map(|name| report_at(fixture("formats/built").join(name)));
    let warnings = compared(&arm, &intel).warnings.join("\n");
    assert!(warnings.contains("arm64 and x86_64") && !warnings.contains("unrelated"), "{warnings}");
    let warnings = compared(&arm, &report_of(&regression("new"))).warnings.join("\n");
    assert!(warnings.contains("unrelated apps: they have no type in common"), "{warnings}");
}

#[test]
fn a_trimmed_baseline_says_what_it_lacks() {
    let comparison = compared(&trimmed(report_of(&regression("old"))), &report_of(&regression("new")));
    assert!(!comparison.by_name && comparison.changes.is_empty());
    assert!(
        comparison.warnings.iter().any(|warning| warning.starts_with("The old build is a trimmed report"))
    );
}

#[test]
fn images_are_paired_by_name_and_an_added_one_is_all_new() {
    let mut old = report_of(&regression("old"));
    let mut new = report_of(&regression("new"));
    let named = |name: &str| crate::report::Snapshot { name: name.into(), ..old.images[0].clone() };
    new.images.extend([named("Added"), named("Kept")]);
    let others = [named("Kept"), named("Removed")];
    old.images.extend(others);

    let pairs = pairs(&old.images, &new.images);
    let names: Vec<_> =
        pairs.iter().map(|pair| [pair.old, pair.new].map(|side| side.map_or("-", |it| &it.name))).collect();
    assert_eq!(names, [["old", "new"], ["-", "Added"], ["Kept", "Kept"], ["Removed", "-"]]);
    let added = compare(pairs[1], Scope::default());
    assert_eq!(added.count_of(ChangeKind::Conformance), 9);
    assert!(added.changes.iter().all(|change| change.change == Direction::Added));
}

#[test]
fn changes_can_be_narrowed_to_modules() {
    let (old, new) = (report_of(&regression("old")), report_of(&regression("new")));
    let within = |module: &str| {
        lines(&compare(
            pairs(&old.images, &new.images)[0],
            Scope { modules: &[module.into()], ..Scope::default() },
        ))
    };
    assert_eq!(within("Shop"), PLANTED);
    assert_eq!(within("Feed"), [""; 0]);
}

#[test]
fn a_debug_build_has_what_the_optimizer_removed_and_larger_frames() {
    let comparison = compared(&report_at(corpus("expo-ui")), &report_at(corpus("expo-ui-debug")));
    let count = |kind, change| {
        comparison.counts.iter().find(|it| (it.kind, it.change) == (kind, change)).map_or(0, |it| it.count)
    };
    // The manifest has 2,154 and 2,186.
    assert_eq!(comparison.tally(ChangeKind::Conformance), "32 added");
    assert_eq!(
        comparison.count_of(ChangeKind::Type),
        count(ChangeKind::Type, Direction::Added),
        "no layout changes"
    );
    assert!(count(ChangeKind::Frame, Direction::Grew) > 10 * count(ChangeKind::Frame, Direction::Shrank));
    assert!(!comparison.warnings.join("").contains("unrelated"));
}

#[test]
fn names_stay_text_in_markdown_and_csv() {
    let mut bytes = std::fs::read(fixture("regression/built/new")).unwrap();
    for (name, hostile) in [(&b"Coupon\0"[..], &b"=1+1\0"[..]), (b"Cacheable\0", b"<script>\0")] {
        let start = memchr::memmem::find(&bytes, name).unwrap();
        bytes[start..start + hostile.len()].copy_from_slice(hostile);
    }
    let new = support::open_files(vec![DroppedFile { path: "new".into(), bytes: bytes.into() }]);
    let old = report_of(&regression("old"));

    let markdown = document::comparison(&compared(&old, &report_of(&new)), None, 10).to_markdown();
    assert!(markdown.contains("| `=1+1: <script>` |"), "{markdown}");
    assert!(markdown.split('`').step_by(2).all(|outside_code| !outside_code.contains('<')), "{markdown}");

    let query = CompareQuery {
        image: 0,
        other: old.to_json(),
        other_is_new: false,
        is_relink: false,
        modules: vec![],
    };
    let request = Request::Report(ReportRequest::ExportChanges(query, ExportFormat::Csv));
    let Ok(Response::Text(csv)) = support::ask(&new, request) else { unreachable!() };
    assert!(csv.contains("\n'=1+1: <script>,Shop,added,Conformances,,read,1,read\n"), "{csv}");
}
