//! What each record says, against `llvm-nm` and the fixtures' sources.

use std::collections::{BTreeMap, BTreeSet};

use crate::DroppedFile;
use crate::analysis::conformances::records;
use swiftscope_model::{Linker, ListKind, Request, Response};

use crate::tests::support::*;

/// Address, name and (for ELF) size of each descriptor.
fn symbols(binary: &str) -> Vec<(u64, String, Option<u32>)> {
    let text = std::fs::read_to_string(fixture(&format!("formats/built/{binary}.descriptors.tsv"))).unwrap();
    let row = |line: &str| {
        let fields: Vec<_> = line.split('\t').collect();
        let size = fields.get(2).map(|size| u32::from_str_radix(size, 16).unwrap());
        (u64::from_str_radix(fields[0], 16).unwrap(), fields[1].to_owned(), size)
    };
    text.lines().map(row).collect()
}

fn modules(binary: &str) -> BTreeMap<String, String> {
    let rows = list(&open(fixture("formats/built").join(binary)), ListKind::Conformances, "").rows;
    rows.into_iter().map(|row| (row.title, row.module.unwrap())).collect()
}

#[test]
fn the_order_file_lists_exactly_the_descriptor_symbols() {
    for binary in ["arm64-chained", "arm64-opcodes", "x86_64", "elf-x86_64", "client"] {
        let app = open(fixture("formats/built").join(binary));
        let request = Request::OrderFile { image: 0, linker: Linker::Apple, merge: None, traced: None };
        let Response::OrderFile(file) = ask(&app, request).unwrap() else { unreachable!() };
        let mut listed: Vec<_> = file.text.lines().collect();
        let mut expected: Vec<_> = symbols(binary).into_iter().map(|(_, name, _)| name).collect();
        listed.sort_unstable();
        expected.sort_unstable();
        assert_eq!(listed, expected, "{binary}");
    }
}

#[test]
fn slot_names_are_those_in_the_link_map() {
    let app = open(fixture("formats/built/arm64-chained"));
    let request = Request::OrderFile { image: 0, linker: Linker::Lld, merge: None, traced: None };
    let Response::OrderFile(file) = ask(&app, request).unwrap() else { unreachable!() };
    let map = std::fs::read(fixture("formats/built/arm64-chained.map")).unwrap();
    let map = String::from_utf8_lossy(&map);
    let in_map: BTreeSet<_> =
        map.split_whitespace().filter(|name| name.starts_with("l_got.") && name.ends_with("Mp")).collect();
    assert_eq!(file.text.lines().filter(|name| name.starts_with("l_got.")).collect::<BTreeSet<_>>(), in_map);
}

#[test]
fn descriptor_sizes_equal_elf_symbol_sizes() {
    let records = analyze(&open(fixture("formats/built/elf-x86_64")), async |subject| records(subject).await);
    let found: BTreeMap<_, _> = records.0.iter().map(|record| (record.descriptor.0, record.size)).collect();
    assert_eq!(
        found,
        symbols("elf-x86_64").into_iter().map(|(address, _, size)| (address, size.unwrap())).collect()
    );
}

#[test]
fn names_and_modules_are_the_same_in_every_format() {
    let expected = modules("arm64-chained");
    for title in [
        "Formats.Circle.Arc: Formats.Shape",
        "Formats.Dot: Formats.Shape",
        "Swift.Int: Formats.Shape",
        "Swift.Bool: Swift.Error",
        "__C.NSObject: Formats.Tagged",
    ] {
        assert_eq!(expected.get(title).map(String::as_str), Some("Formats"), "{title} in {expected:?}");
    }
    for binary in ["arm64-opcodes", "arm64-stripped", "x86_64"] {
        assert_eq!(modules(binary), expected, "{binary}");
    }
    let mut portable = expected;
    portable.retain(|title, _| !title.contains("NSObject") && !title.contains("Controller"));
    assert_eq!(modules("elf-x86_64-stripped"), portable);
}

#[test]
fn a_renamed_c_type_has_its_c_name() {
    let rows =
        list(&open(corpus("sentry")), ListKind::Conformances, "__C.UIWindowLevel: Swift.Hashable").rows;
    assert_eq!(rows.len(), 1);
}

#[test]
fn one_bad_record_costs_one_record() {
    let path = fixture("formats/built/arm64-chained");
    let whole = list(&open(&path), ListKind::Conformances, "");
    let first =
        analyze(&open(&path), async |subject| records(subject).await.0[0].address.0 - subject.image.base.0)
            as usize;
    let mut bytes = std::fs::read(path).unwrap();
    bytes[first..first + 4].copy_from_slice(&i32::MAX.to_le_bytes());
    bytes[first + 4..first + 8].fill(0);

    let app = open_files(vec![DroppedFile { path: "App".into(), bytes: bytes.into() }]);
    let rows = list(&app, ListKind::Conformances, "").rows;
    assert_eq!(rows.len(), whole.total - 1, "a null record is no conformance");
    assert_eq!(rows.iter().filter(|row| whole.rows.contains(row)).count(), whole.total - 2);
    assert_eq!(app.binaries[0].problems().len(), 1);
}
