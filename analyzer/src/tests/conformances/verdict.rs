//! Verdicts and order files where symbols are missing or renamed, and where dyld keeps no table.

use swiftscope_model::{Heatmap, Linker, OrderFile, PagesQuery, Request, Response};

use crate::job::finish;
use crate::tests::support::{self, ask, dropped, fixture};
use crate::{App, DroppedFile};

fn open(name: &str) -> App {
    support::open(fixture("advice/built").join(name))
}

fn heatmap(app: &App) -> Heatmap {
    let request = Request::Heatmap(PagesQuery { image: 0, page_size: None });
    let Response::Heatmap(heatmap) = ask(app, request).unwrap() else { unreachable!() };
    heatmap
}

fn order_file(app: &App, linker: Linker) -> crate::Result<OrderFile> {
    let request = Request::OrderFile { image: 0, linker, merge: None, traced: None };
    ask(app, request).map(|answer| if let Response::OrderFile(file) = answer { file } else { unreachable!() })
}

#[test]
fn an_elf_without_symbols_gets_the_best_case_and_says_so() {
    let relinked = heatmap(&open("elf-ordered")).grid.figures.scan_pages.before;
    let with_names = |name| {
        let (app, names) = (open("elf-stripped"), dropped(&fixture("advice/built").join(name)));
        finish(async |job| app.with_names(names, job).await).unwrap()
    };
    for (app, is_best_case) in [
        (open("elf"), false),
        (with_names("elf"), false),
        (open("elf-stripped"), true),
        (with_names("elf.map"), true),
    ] {
        let verdict = heatmap(&app).verdict;
        assert_eq!((verdict.reachable_pages, verdict.worthwhile), (relinked, true));
        assert_eq!(verdict.is_best_case, is_best_case);
        assert_eq!(verdict.summary.contains("cannot be told without symbols"), is_best_case);
    }
}

#[test]
fn a_stripped_elf_library_still_shows_what_is_public() {
    let verdict = heatmap(&support::open(fixture("layout/built/elf/libLayout.so"))).verdict;
    assert!(!verdict.is_best_case);
}

#[test]
fn a_file_of_the_exported_names_alone_is_refused_if_it_does_harm() {
    let error = order_file(&open("advice-exports-only.dylib"), Linker::Apple).unwrap_err().to_string();
    assert!(error.contains("names only") && error.contains("Add its dSYM"), "{error}");
}

#[test]
fn a_promise_that_needs_more_names_says_so() {
    let summary = |name| heatmap(&open(name)).verdict.summary;
    assert!(summary("advice-exports-only.dylib").contains("only the public ones: add its dSYM"));
    assert!(!summary("advice.dylib").contains("dSYM"));
}

#[test]
fn a_name_that_thin_lto_changed_is_listed_in_both_forms() {
    let file = order_file(&open("thin-lto.dylib"), Linker::Lld).unwrap();
    let renamed = std::fs::read_to_string(fixture("advice/built/thin-lto.renamed")).unwrap();
    assert!(renamed.contains("_got."));
    for symbol in renamed.lines() {
        for form in [symbol, symbol.split_once(".llvm.").unwrap().0] {
            assert!(file.text.lines().any(|line| line == form), "{form}");
        }
    }
}

#[test]
fn a_restart_voids_the_table() {
    let verdict = heatmap(&open("advice.dylib")).verdict;
    assert!(
        verdict.summary.contains("can pay") && verdict.summary.contains("restart"),
        "{}",
        verdict.summary
    );
    assert!(verdict.scenarios[0].explanation.contains("every restart"));
}

#[test]
fn an_app_that_never_gets_a_table_scans_on_every_launch() {
    let file = |path: &str, name: &str| DroppedFile {
        path: path.into(),
        bytes: std::fs::read(fixture("advice/built").join(name)).unwrap().into(),
    };
    let framework_verdict = |path, program| {
        let app = support::open_files(vec![
            file(path, program),
            file("A.app/Frameworks/K.framework/K", "advice.dylib"),
        ]);
        let image = app.summary().images.iter().position(|image| image.name == "K").unwrap();
        let request = Request::Heatmap(PagesQuery { image, page_size: None });
        let Response::Heatmap(heatmap) = ask(&app, request).unwrap() else { unreachable!() };
        heatmap.verdict
    };
    for (program, cause) in
        [("interposing", "`A` interposes"), ("environment", "`A` sets `DYLD_FRAMEWORK_PATH`")]
    {
        let verdict = framework_verdict("A.app/A", program);
        assert!(verdict.summary.contains(cause), "{}", verdict.summary);
        assert!(verdict.scenarios.iter().all(|scenario| scenario.scans || !scenario.applies));
    }
}
