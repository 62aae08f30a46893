//! The fuzz targets. Any answer and any error is fine; a panic or a hang is not.
//!
//! `analyzer/fuzz` only picks one, so they are compiled and run with the tests, and cannot fall behind the code.

pub(crate) mod exercise;

use std::sync::LazyLock;

use exercise::{ask, dropped, list, open, pages, reports};
use swiftscope_demangle::{Resolved, Style, Tree};
use swiftscope_model::{Linker, ListKind, ProfileChoice, Request};

use crate::image::Image;
use crate::job::finish;
use crate::report::budget::check;
use crate::report::diff::Builds;
use crate::run::Start;
use crate::{Budget, DroppedFile, Opened, Report, document, read_documents};

/// Takes any bytes, and says whether they got past the first checks.
pub type Target = fn(&[u8]) -> bool;

/// Every target, after its name.
pub const TARGETS: [(&str, Target); 13] = [
    ("input", input),
    ("image", image),
    ("swift", |bytes| open(bytes).inspect(pages).is_some() && lists(bytes, &[ListKind::Conformances])),
    ("dispatch", |bytes| lists(bytes, &[ListKind::Dispatch])),
    ("layout", |bytes| lists(bytes, &[ListKind::Types])),
    ("code", |bytes| lists(bytes, &[ListKind::Functions, ListKind::Casts, ListKind::Closures])),
    ("run", |bytes| open(bytes).is_some_and(|app| exercise::run(&app, &Start::default()))),
    ("arguments", arguments),
    ("demangler", demangler),
    ("link_map", link_map),
    ("saved_report", saved_report),
    ("crash_report", crash_report),
    ("profile", profile),
];

const FUNCTIONS: &[u8] = include_bytes!("../../../fixtures/run/built/functions");
const OLD: &[u8] = include_bytes!("../../../fixtures/regression/built/old");

/// Zips, universal files and whatever else is dropped.
fn input(bytes: &[u8]) -> bool {
    let _ = read_documents(&dropped(bytes));
    open(bytes).map(|app| app.summary()).is_some()
}

/// Mach-O and ELF: headers, symbols, function starts and pointers.
fn image(bytes: &[u8]) -> bool {
    let Ok(image) = Image::open(&bytes.to_vec().into()) else { return false };
    let _ = (image.symbols().map(|it| it.iter().count()), image.function_starts(), image.data_in_code());
    for section in image.sections() {
        (0..32).for_each(|slot| _ = image.pointer(section.address + 8 * slot));
    }
    true
}

/// Those lists, with a few rows' scenes. The bytes choose the rows.
fn lists(bytes: &[u8], kinds: &[ListKind]) -> bool {
    let seed = bytes.iter().map(|byte| usize::from(*byte)).sum();
    open(bytes).map(|app| kinds.iter().for_each(|kind| _ = list(&app, *kind, 3, seed))).is_some()
}

/// Text as the arguments of each function of a program, one on each line.
fn arguments(bytes: &[u8]) -> bool {
    let Some(app) = open(FUNCTIONS) else { return false };
    let arguments = Vec::from_iter(String::from_utf8_lossy(bytes).lines().map(String::from));
    let Ok(symbols) = app.binary(0).and_then(|binary| binary.image.symbols()) else { return false };
    let functions = symbols.iter().filter(|symbol| symbol.name.ends_with('F'));
    let start = |function| Start { function: Some(function), arguments: arguments.clone() };
    functions.filter(|symbol| exercise::run(&app, &start(symbol.address))).count() > 0
}

/// Symbols and type names, with every printer and view.
fn demangler(bytes: &[u8]) -> bool {
    let trees =
        [Tree::symbol(&String::from_utf8_lossy(bytes)), Tree::type_name(bytes, |_| Resolved::Unresolved)];
    for root in trees.iter().flatten().map(Tree::root) {
        let _ = [Style::Full, Style::Simplified, Style::Stable].map(|style| root.print(style));
        let _ = (root.as_type(), root.as_symbol(), root.module(), root.owner());
        let _ = root.declaration().map(|declaration| (declaration.function(), declaration.signature()));
    }
    trees.iter().any(Result::is_ok)
}

/// Link maps as names for a stripped binary, and the same text as an order file to merge.
fn link_map(bytes: &[u8]) -> bool {
    const STRIPPED: [&[u8]; 2] = [
        include_bytes!("../../../fixtures/formats/built/arm64-stripped"),
        include_bytes!("../../../fixtures/formats/built/elf-x86_64-stripped"),
    ];
    let order_file = |text: Option<String>| Request::OrderFile {
        image: 0,
        linker: Linker::Lld,
        merge: text.clone().map(Into::into),
        traced: text,
    };
    let named = STRIPPED.map(|stripped| {
        let stripped = open(stripped)?;
        ask(&finish(async |job| stripped.with_names(dropped(bytes), job).await).ok()?, order_file(None))
    });
    let merged = open(OLD).and_then(|app| ask(&app, order_file(Some(String::from_utf8_lossy(bytes).into()))));
    named.iter().any(Option::is_some) || merged.is_some()
}

/// Saved reports and budgets, each used with a sound one of the other kind.
fn saved_report(bytes: &[u8]) -> bool {
    static SOUND: LazyLock<(Report, Budget)> = LazyLock::new(|| {
        let report = Report::parse(include_bytes!("../tests/report/schema-1.json"));
        (
            report.expect("it is tested"),
            Budget::parse(include_str!("../tests/report/budget-1.toml")).expect("so is this"),
        )
    });
    let (sound, sound_budget) = &*SOUND;
    if let Ok(budget) = Budget::parse(&String::from_utf8_lossy(bytes)) {
        return check(&budget, sound, Some(sound)).is_ok();
    }
    let Ok(opened) = finish(async |job| Opened::open(dropped(bytes), None, job).await) else { return false };
    let Ok(report) = finish(async |job| opened.report(None, job).await) else { return false };
    for (old, new) in [(sound, &report), (&report, sound)] {
        let _ = check(sound_budget, new, Some(old)).map(|outcome| document::check(&outcome).to_markdown());
        for comparison in (Builds { old, new }).by_process(Default::default()) {
            document::comparison(&comparison, None, 3).to_text();
        }
    }
    reports(&opened).is_some()
}

/// Crash reports, in which `$UUID` stands for that of the app.
fn crash_report(bytes: &[u8]) -> bool {
    let Some(opened) = open(OLD).map(Opened::from) else { return false };
    let uuid = opened.summary().images[0].uuid.clone().unwrap_or_default();
    let text = String::from_utf8_lossy(bytes).replace("$UUID", &uuid);
    finish(async |job| opened.crash(&text, job).await)
        .map(|crash| document::crash(&crash, 3).to_text())
        .is_ok()
}

/// Profiles of an ELF and of a Mach-O, in which `$UUID` stands for that of the second.
fn profile(bytes: &[u8]) -> bool {
    const PROGRAMS: [(&str, &[u8]); 2] = [
        ("depot", include_bytes!("../../../fixtures/profile/built/depot")),
        ("Depot-ios", include_bytes!("../../../fixtures/profile/built/Depot-ios")),
    ];
    let open = |(name, program): (&str, &[u8])| {
        let file = DroppedFile { path: name.into(), bytes: program.to_vec().into() };
        finish(async |job| Opened::open(vec![file], None, job).await).expect("it is tested")
    };
    let programs = PROGRAMS.map(open);
    let uuid = programs[1].summary().images[0].uuid.clone().unwrap_or_default();
    let bytes =
        str::from_utf8(bytes).map_or_else(|_| bytes.into(), |text| text.replace("$UUID", &uuid).into_bytes());
    let file = DroppedFile { path: "profile".into(), bytes: bytes.into() };
    let _ = read_documents(std::slice::from_ref(&file));
    let read = programs.map(|opened| {
        finish(async |job| opened.attach_profile((&file).into(), &ProfileChoice::default(), job).await)
            .ok()?;
        reports(&opened)
    });
    read.iter().any(Option::is_some)
}

#[test]
fn each_target_takes_a_seed_and_is_known_to_the_script() {
    let read = |path| std::fs::read(crate::tests::support::checkout(path)).unwrap();
    let script = String::from_utf8(read("scripts/fuzz")).unwrap();
    assert!(script.contains(&format!("targets=({})", TARGETS.map(|(name, _)| name).join(" "))));
    for (name, target) in TARGETS {
        let seed = match name {
            "run" => FUNCTIONS.into(),
            "arguments" => b"Point(x: 1, y: 2)".into(),
            "demangler" => b"$s4Shop5PriceVMn".into(),
            "link_map" => read("fixtures/formats/built/arm64-chained.map"),
            "saved_report" => read("analyzer/src/tests/report/schema-1-bundle.json"),
            "profile" => read("analyzer/src/fuzzing/seed.xml"),
            "crash_report" => read("analyzer/src/fuzzing/seed.ips"),
            _ => read("fixtures/formats/built/client"),
        };
        assert!(target(&seed), "{name}");
    }
}
