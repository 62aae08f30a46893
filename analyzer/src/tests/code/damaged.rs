//! Unwind tables and DWARF in forms that their libraries do not take as they come.

use crate::code::variables;
use crate::{App, DroppedFile};
use object::{Object, ObjectSection};

use super::{built, named, summaries};
use crate::tests::support;

/// A build after a change to one of its sections.
fn changed(build: &str, section: &str, change: impl FnOnce(&mut [u8])) -> App {
    let mut bytes = std::fs::read(support::fixture(&format!("code/built/{build}"))).unwrap();
    let file = object::File::parse(&*bytes).unwrap();
    let (start, size) = file.section_by_name(section).unwrap().file_range().unwrap();
    change(&mut bytes[start as usize..][..size as usize]);
    support::open_files(vec![DroppedFile { path: build.into(), bytes: bytes.into() }])
}

fn variables_of_variadic(app: &App) -> Vec<String> {
    let function = named(&summaries(app), "variadic").address;
    let found = variables::of(&app.binaries[0].image, function).unwrap();
    found.into_iter().map(|variable| variable.name).collect()
}

#[test]
fn a_bad_unwind_opcode_costs_nothing() {
    let damaged = changed("arm64-O-no-starts", "__unwind_info", |table| {
        let word = |at: usize| u32::from_le_bytes(table[at..][..4].try_into().unwrap()) as usize;
        let page = word(word(20) + 4);
        assert_eq!(word(page), 3, "the first page is a compressed one");
        let first_entry = page + (word(page + 4) & 0xffff);
        table[first_entry + 3] = 0xff;
    });
    assert_eq!(summaries(&damaged).len(), summaries(&built("arm64-O-no-starts")).len());
}

#[test]
fn compressed_dwarf_names_variables() {
    for build in ["c-dwarf-none", "c-dwarf-zlib"] {
        assert_eq!(variables_of_variadic(&built(build)), ["count", "list"], "{build}");
    }
}

#[test]
fn a_damaged_unit_of_dwarf_spares_the_next() {
    // The version of the first unit's line table.
    let damaged = changed("c-dwarf-none", ".debug_line", |lines| lines[4] = 99);
    assert_eq!(variables_of_variadic(&damaged), ["count", "list"]);
}
