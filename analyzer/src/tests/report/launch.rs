//! Findings, comparisons and budgets of a launch. The counts are those of `fixtures/launch/built/answers.tsv`.

use swiftscope_model::{Finding, FindingsQuery, Priority};

use super::*;
use crate::DroppedFile;
use crate::report::budget::{Budget, Outcome, check};
use crate::report::findings;
use crate::tests::support::fixture;

/// An app whose program links `chained.dylib`, with one of the two libraries.
fn app_with(library: &str) -> Report {
    let file = |path: String, name: &str| DroppedFile {
        path,
        bytes: std::fs::read(fixture("launch/built").join(name)).unwrap().into(),
    };
    let files = vec![file("A.app/A".into(), "program"), file(format!("A.app/Frameworks/{library}"), library)];
    reopened(&report_of(&support::open_files(files)))
}

fn checked(budget: &str, app: &Report, baseline: Option<&Report>) -> Outcome {
    check(&Budget::parse(budget).unwrap(), app, baseline).unwrap()
}

fn found(report: &Report) -> Vec<Finding> {
    let query = FindingsQuery::new((0..report.images.len()).collect(), Vec::new());
    finish(async |job| findings::of(Build::Saved(report), &query, job).await).unwrap().ranked
}

fn first_release() -> Report {
    Report::parse(include_bytes!("schema-1.json")).unwrap()
}

#[test]
fn each_limit_passes_at_the_figure_and_counts_only_what_loads_at_launch() {
    let (old, new) = (app_with("opcodes.dylib"), app_with("chained.dylib"));
    for (key, before, now) in [
        ("max_launch_images", 1, 2),
        ("max_initializers", 0, 2),
        ("max_load_methods", 0, 2),
        ("max_fixup_pages", 0, 4),
    ] {
        for (table, figure, baseline) in [("", now, None), ("growth.", now - before, Some(&old))] {
            assert!(checked(&format!("{table}{key} = {figure}"), &new, baseline).passed(), "{table}{key}");
            let offenders = checked(&format!("{table}{key} = {}", figure - 1), &new, baseline).offenders;
            let offenders: Vec<_> = offenders.into_iter().map(|it| (it.key, it.value)).collect();
            assert_eq!(offenders, [(format!("{table}{key}"), now)]);
        }
        assert!(checked(&format!("{key} = {before}"), &old, None).passed(), "{key}");
    }
}

#[test]
fn a_report_of_the_first_release_cannot_be_held_to_them() {
    let (old, new) = (first_release(), report_of(&regression("new")));
    for (budget, app, baseline, cause) in [
        ("growth.max_initializers = 0", &new, Some(&old), "the baseline was saved by"),
        ("max_fixup_pages = 100", &old, None, "the app's report was saved by"),
    ] {
        let outcome = checked(budget, app, baseline);
        assert!(!outcome.passed() && outcome.gaps.iter().any(|gap| gap.cause.contains(cause)), "{outcome:?}");
    }
    assert!(compared(&old, &new).notes.iter().any(|note| note.contains("initializers and fixups")));
}

#[test]
fn a_new_library_brings_its_work_before_main() {
    let (old, mut new) = (app_with("opcodes.dylib"), app_with("chained.dylib"));
    new.images[0].inventory.as_mut().unwrap().launch.as_mut().unwrap().libraries.push("CloudKit".into());
    let changes = lines(&compared(&old, &new));
    let added: Vec<_> = changes.iter().filter(|line| !line.ends_with('-')).collect();
    let expected = [
        "LaunchImage chained.dylib - 1",
        "Library CloudKit - 1",
        "Initializer first - 1",
        "Initializer second - 1",
        "LoadMethod +[Eager load] - 1",
        "LoadMethod +[NSObject(Swizzling) load] - 1",
        "FixupPages chained.dylib - 4",
    ];
    assert_eq!(added, expected);
    assert!(!changes.contains(&"LaunchImage opcodes.dylib 1 -".into()), "nothing linked it");
}

#[test]
fn stripping_changes_no_initializer() {
    let [named, stripped] =
        ["elf-x86_64", "elf-x86_64-stripped"].map(|it| report_at(fixture("formats/built").join(it)));
    assert!(lines(&compared(&named, &stripped)).iter().all(|line| !line.starts_with("Initializer")));
    for report in [named, stripped] {
        let launch = report.images[0].inventory.as_ref().unwrap().launch.as_ref().unwrap();
        assert!(!launch.initializers.is_empty() && launch.initializers.iter().all(|it| it.from_toolchain));
        assert!(found(&report).iter().all(|finding| finding.kind != "startup_code"));
    }
}

#[test]
fn findings_start_at_their_thresholds() {
    let titles =
        |report: &Report| found(report).into_iter().map(|it| (it.title, it.priority)).collect::<Vec<_>>();
    assert_eq!(titles(&app_with("opcodes.dylib")), []);
    let mut app = app_with("chained.dylib");
    assert_eq!(
        titles(&app),
        [("2 initializers and 2 `+load` methods run before `main`".into(), Priority::Low)]
    );

    app.images[1].inventory.as_mut().unwrap().launch.as_mut().unwrap().fixup_pages = Some(11);
    app.images.extend(vec![app.images[1].clone(); 4]);
    assert_eq!(titles(&app).len(), 1, "five libraries, and 55 pages of 16 KiB");
    app.images.push(app.images[1].clone());
    let expected = [
        ("12 initializers and 12 `+load` methods run before `main`".into(), Priority::Medium),
        ("6 of the app's own libraries load before `main`".into(), Priority::Low),
        ("Fixups dirty 1 MiB".into(), Priority::Low),
    ];
    assert_eq!(titles(&app), expected);
}
