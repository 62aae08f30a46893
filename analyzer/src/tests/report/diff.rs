//! What changed between two builds.

use crate::DroppedFile;
use crate::report::document;
use swiftscope_model::{
    Answer, ChangeKind, CompareQuery, Direction, ExportFormat, ReportRequest, Request, Response, Total,
};

use super::*;
use crate::tests::support::{self, checkout, corpus, fixture};

#[test]
fn the_pair_shows_the_planted_regressions_and_no_others() {
    let comparison = compared(&report_of(&regression("old")), &report_of(&regression("new")));
    assert_eq!(lines(&comparison), PLANTED);
    assert!(
        comparison.warnings.is_empty()
            && comparison.notes.is_empty()
            && comparison.images[0].relink.is_none()
    );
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
        assert_eq!((lines(&comparison), comparison.changed_images()), (vec![], vec![]));
        let lacks_sites = report.images.iter().flat_map(|it| &it.inventory).any(|it| it.sites.is_none());
        assert_eq!(comparison.notes.len(), usize::from(lacks_sites), "{:?}", comparison.notes);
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
    let relink = comparison.images[0].relink.clone().unwrap();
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

/// A bundle of fixtures, each after its place in it.
fn bundle(files: &[(&str, &str)]) -> App {
    let file = |(path, source): &(&str, &str)| DroppedFile {
        path: format!("A.app/{path}"),
        bytes: std::fs::read(fixture(source)).unwrap().into(),
    };
    support::open_files(files.iter().map(file).collect())
}

const MAIN: (&str, &str) = ("A", "code/built/arm64-O");
const WIDGET: (&str, &str) = ("PlugIns/W.appex/W", "formats/built/arm64-chained");

fn with_framework(library: &str, more: &[(&str, &str)]) -> App {
    bundle(&[&[MAIN, ("Frameworks/Kit.framework/Kit", library)], more].concat())
}

fn ask_comparison(own: &App, images: &[usize], other: &App, other_is_new: bool) -> Comparison {
    let other = report_of(other).to_json();
    let query = CompareQuery {
        images: images.into(),
        other: other.into(),
        other_is_new,
        is_relink: false,
        modules: vec![],
    };
    let response = support::ask(own, Request::Report(ReportRequest::Compare(query)));
    Comparison::take(response.unwrap()).unwrap()
}

#[test]
fn a_change_in_a_framework_is_a_change_in_the_app() {
    let old = with_framework("layout/built/arm64/libPlain.dylib", &[]);
    let new = with_framework("layout/built/arm64/libLayout.dylib", &[]);
    let expected = compared(&report_of(&old), &report_of(&new));
    assert_eq!(expected.changed_images().iter().map(|pair| pair.name()).collect::<Vec<_>>(), ["Kit"]);
    assert!(
        !expected.changes.is_empty() && expected.changes.iter().all(|it| it.image.as_deref() == Some("Kit"))
    );
    let size = |name| std::fs::metadata(fixture("layout/built/arm64").join(name)).unwrap().len();
    let [.., total] = Total::of(&expected.images);
    assert_eq!(total.new - total.old, size("libLayout.dylib") - size("libPlain.dylib"));

    let in_page = ask_comparison(&new, &[0, 1], &old, false);
    assert_eq!(lines(&in_page), lines(&expected));
    assert_eq!(lines(&ask_comparison(&old, &[0, 1], &new, true)), lines(&expected));
    assert!(in_page.changes.iter().flat_map(|change| &change.link).all(|link| link.item.image == 1));

    let main_alone = ask_comparison(&new, &[0], &old, false);
    assert!(main_alone.changes.is_empty() && main_alone.warnings.last().unwrap().ends_with("here: `Kit`."));
}

#[test]
fn an_extension_is_compared_apart_and_an_image_that_is_gone_with_its_process() {
    let (old, new) = (with_framework("layout/built/arm64/libPlain.dylib", &[]), bundle(&[MAIN, WIDGET]));
    let processes = Builds { old: &report_of(&old), new: &report_of(&new) }.by_process(Scope::default());
    let images = |comparison: &Comparison| {
        comparison.images.iter().map(|pair| (pair.name().to_owned(), pair.direction())).collect::<Vec<_>>()
    };
    let main = vec![("A".into(), None), ("Kit".into(), Some(Direction::Removed))];
    assert_eq!(
        processes.iter().map(images).collect::<Vec<_>>(),
        [main.clone(), vec![("W".into(), Some(Direction::Added))]]
    );
    assert!(processes[1].changes.iter().all(|change| change.change == Direction::Added));

    let in_page = ask_comparison(&new, &[0], &old, false);
    assert_eq!(images(&in_page), main);
    assert!(in_page.warnings.last().unwrap().ends_with("here: `W` (added)."));
}

#[test]
fn a_refused_image_is_no_absence_of_changes() {
    let report = report_of(&with_framework("formats/built/object.o", &[]));
    let text = document::comparison(&compared(&report, &report), None, 10).to_text();
    assert!(
        text.contains("`Kit` is an object file") && text.contains("No changes in what could be"),
        "{text}"
    );
}

#[test]
fn a_size_that_an_earlier_release_could_not_give_did_not_grow() {
    let new = report_of(&regression("new"));
    let mut old = new.clone();
    let types = old.images[0].inventory.as_mut().unwrap().types.0.get_mut("Shop").unwrap();
    let canvas = types.iter_mut().find(|entry| entry.name == "Shop.Canvas").unwrap();
    (canvas.bytes, canvas.at_least) = (16, true);
    assert_eq!(lines(&compared(&old, &new)), ["Type Canvas 16 28672"]);

    old.images[0].revision = 0;
    for comparison in [compared(&old, &new), compared(&new, &old)] {
        assert!(comparison.changes.is_empty() && comparison.notes[0].starts_with("Not compared: 1 size"));
    }
}

#[test]
fn changes_can_be_narrowed_to_modules() {
    let (old, new) = (report_of(&regression("old")), report_of(&regression("new")));
    let within = |module: &str| {
        let scope = Scope { modules: &[module.into()], ..Scope::default() };
        lines(&Builds { old: &old, new: &new }.by_process(scope)[0])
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
        images: vec![0],
        other: old.to_json().into(),
        other_is_new: false,
        is_relink: false,
        modules: vec![],
    };
    let request = Request::Report(ReportRequest::ExportChanges(query, ExportFormat::Csv));
    let Ok(Response::Text(csv)) = support::ask(&new, request) else { unreachable!() };
    assert!(csv.contains("\n'=1+1: <script>,Shop,added,Conformances,,read,1,read\n"), "{csv}");
}
