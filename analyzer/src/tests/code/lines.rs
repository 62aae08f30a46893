//! Lines of source, against `llvm-symbolizer`.

use swiftscope_model::{Cost, CostPlace, ListKind, SourceLine};

use crate::App;
use crate::analysis::source;
use crate::image::Address;
use crate::tests::support::{self, dropped, fixture};

fn built(name: &str) -> App {
    let paths = [name.into(), format!("{name}.dSYM")].map(|path| fixture(&format!("lines/built/{path}")));
    support::open_files(paths.iter().filter(|path| path.exists()).flat_map(|path| dropped(path)).collect())
}

#[test]
fn functions_and_calls_have_the_symbolizers_lines() {
    for build in ["arm64", "elf"] {
        let app = built(build);
        let answers = support::table(&fixture(&format!("lines/built/{build}.tsv")));
        assert!(answers.iter().any(|row| row["lines"].contains("Booth.swift:5 ")), "nothing is inlined");
        for row in answers {
            let address = Address::parse(&row["address"]).unwrap();
            let found = match row["kind"].as_str() {
                "function" => Vec::from_iter(source::of_function(&app.binaries[0], address)),
                _ => source::through_inlining(&app.binaries[0], address),
            };
            let own: Vec<_> = row["lines"].split(' ').filter(|line| !line.ends_with(":0")).collect();
            assert_eq!(found.iter().map(SourceLine::in_full).collect::<Vec<_>>(), own, "{build} {address}");
        }
        assert_eq!(app.binaries[0].problems(), [""; 0]);
    }
}

#[test]
fn line_tables_alone_give_a_function_the_line_that_declares_it() {
    let lines = |build| {
        let rows = support::list(&built(build), ListKind::Functions, "").rows.into_iter();
        std::collections::BTreeSet::from_iter(rows.filter_map(|row| Some((row.title, row.source?))))
    };
    let (whole, from_tables) = (lines("arm64"), lines("tables-only"));
    let agreeing = from_tables.intersection(&whole).count();
    assert!(agreeing * 2 > whole.len(), "{from_tables:#?} against {whole:#?}");
}

#[test]
fn rows_and_details_have_their_line_and_are_found_by_it() {
    let app = built("arm64");
    for (kind, search, line) in [
        (ListKind::Functions, "garage.swift:36", 36),
        (ListKind::Casts, "Vehicle", 40),
        (ListKind::Closures, "tolls context", 31),
    ] {
        let row = support::list(&app, kind, search).rows.remove(0);
        let expected = Some(SourceLine { file: "/tmp/build/Garage/Garage.swift".into(), line });
        assert_eq!(row.source, expected);
        assert_eq!(support::detail(&app, &swiftscope_model::Link::to(0, kind, row.id)).source, expected);
    }
}

#[test]
fn damaged_lines_are_a_problem_and_cost_no_row() {
    let whole = std::fs::read(fixture("lines/built/elf")).unwrap();
    let file = object::File::parse(&*whole).unwrap();
    let rows = support::list(&built("elf"), ListKind::Closures, "").total;
    let mut random = fastrand::Rng::with_seed(1);
    let mut problems = 0;
    for name in [".debug_line", ".debug_info", ".debug_abbrev", ".debug_rnglists"].repeat(8) {
        let section = object::Object::section_by_name(&file, name).unwrap();
        let (start, size) = object::ObjectSection::file_range(&section).unwrap();
        let mut bytes = whole.clone();
        (0..4).for_each(|_| bytes[random.u64(start..start + size) as usize] = random.u8(..));
        let app = support::open_files(vec![crate::DroppedFile { path: "elf".into(), bytes: bytes.into() }]);
        support::list(&app, ListKind::Functions, "");
        assert_eq!(support::list(&app, ListKind::Closures, "").rows.len(), rows);
        problems += app.binaries[0].problems().len();
    }
    assert!(problems > 0);
}

/// A function's costs, with the marks that the page adds.
fn costs(app: &App, title: &str) -> Vec<(CostPlace, String)> {
    let costs = support::detail(app, &support::link_to(app, ListKind::Functions, title)).costs.unwrap();
    let text = |cost: &Cost| {
        let from = cost.inlined_from.as_ref().map(|line| format!(" from {line}")).unwrap_or_default();
        format!("{}{from}{}", cost.text, if cost.in_loop { " in a loop" } else { "" })
    };
    costs
        .places
        .iter()
        .flat_map(|(place, costs)| costs.iter().map(|cost| (place.clone(), text(cost))))
        .collect()
}

#[test]
fn each_planted_cost_is_on_its_line() {
    let source = std::fs::read_to_string(fixture("lines/Garage.swift")).unwrap();
    let planted = source.lines().zip(1..).filter_map(|(text, line)| {
        let place = CostPlace::Line(SourceLine { file: "/tmp/build/Garage/Garage.swift".into(), line });
        Some((place, text.split_once("  // cost: ")?.1.to_owned()))
    });
    let planted: Vec<_> = planted.collect();
    assert_eq!(planted.len(), 5);
    for build in ["arm64", "elf"] {
        let app = built(build);
        let found = ["charge(_:)", "tolls(count:)", "inspect(_:)"].map(|title| costs(&app, title)).concat();
        assert!(planted.iter().all(|cost| found.contains(cost)), "{build}: {found:#?}");
    }
}

#[test]
fn without_dwarf_costs_are_by_site() {
    let found = costs(&support::open(fixture("lines/built/arm64")), "tolls(count:)");
    let is_box = |text: &str| text.ends_with("of 48 B in a loop");
    assert!(
        found.iter().any(|(place, text)| matches!(place, CostPlace::Offset(_)) && is_box(text)),
        "{found:#?}"
    );
}

#[test]
fn a_frames_steps_move_through_the_lines_of_its_function() {
    let app = built("arm64");
    let scene = support::scene(&app, &support::link_to(&app, ListKind::Functions, "charge(_:)"));
    let lines: Vec<_> = scene.steps.iter().map(|step| step.source.as_ref().unwrap().line).collect();
    assert_eq!(lines[0], 20);
    assert!(lines.contains(&21) && lines.iter().all(|line| (20..=22).contains(line)), "{lines:?}");
}
