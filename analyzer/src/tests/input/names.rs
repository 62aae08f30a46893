//! Names for a stripped binary, from a dSYM, a link map or an unstripped build.

use crate::job::finish;
use crate::{App, Opened};
use swiftscope_model::{OpenFailure, OrderFile};

use super::make::*;
use crate::tests::support::{self, corpus, fixture};

fn unstripped() -> OrderFile {
    order_file(&open(&[("App", built("arm64-chained"))])).unwrap()
}

fn add(app: &App, entries: &[(&str, Vec<u8>)]) -> Result<App, OpenFailure> {
    finish(async |job| app.with_names(files(entries), job).await)
}

fn stripped() -> App {
    open(&[("App", built("arm64-stripped"))])
}

fn link_map() -> String {
    String::from_utf8_lossy(&built("arm64-chained.map")).into_owned()
}

#[test]
fn names_are_new_only_if_the_app_lacked_them() {
    let adds = |app: App, file| {
        let named = add(&app, &[("names", built(file))]).unwrap();
        Opened::from(named).has_more_names_than(&Opened::from(app))
    };
    let with = |file| add(&stripped(), &[("first", built(file))]).unwrap();
    assert!(adds(stripped(), "arm64-chained.map"));
    assert!(adds(with("arm64-chained"), DSYM));
    assert!(!adds(stripped(), "arm64-stripped"));
    assert!(!adds(with(DSYM), DSYM));
}

#[test]
fn a_stripped_binary_says_what_to_add() {
    let error = order_file(&stripped()).unwrap_err().to_string();
    assert!(error.contains("App is stripped") && error.contains("dSYM"), "{error}");
}

#[test]
fn a_stripped_archive_gives_the_order_file_of_the_unstripped_build() {
    let archive = [
        ("App.xcarchive/dSYMs/App.app.dSYM/Contents/Resources/DWARF/App", built(DSYM)),
        ("App.xcarchive/Products/Applications/App.app/App", built("arm64-stripped")),
    ];
    for app in [open(&archive), open(&[("App.zip", zipped(&archive))])] {
        assert_eq!(image_names(&app), ["App"]);
        assert_eq!(order_file(&app).unwrap(), unstripped());
    }
}

#[test]
fn names_may_come_with_the_app_or_after_it() {
    for source in [DSYM, "arm64-chained.map", "arm64-chained", "universal"] {
        let together = open(&[("App", built("arm64-stripped")), ("names", built(source))]);
        assert_eq!(image_names(&together), ["App"], "{source}");
        assert_eq!(order_file(&together).unwrap(), unstripped(), "{source}");
        assert_eq!(
            order_file(&add(&stripped(), &[("names", built(source))]).unwrap()).unwrap(),
            unstripped(),
            "{source}"
        );
    }
}

#[test]
fn elf_takes_names_from_its_unstripped_build_or_its_map() {
    let expected = order_file(&open(&[("app", built("elf-x86_64"))])).unwrap();
    let stripped = open(&[("app", built("elf-x86_64-stripped"))]);
    assert_eq!(order_file(&add(&stripped, &[("full", built("elf-x86_64"))]).unwrap()).unwrap(), expected);
    assert_eq!(
        order_file(&add(&stripped, &[("map", built("elf-x86_64.map"))]).unwrap()).unwrap().text,
        expected.text
    );
}

#[test]
fn a_link_map_works_as_people_save_it() {
    let saved = format!("\u{feff}# kept for 2.1\r\n\r\n{}", link_map().replace('\n', "\r\n\r\n"));
    let dead =
        format!("{}# Dead Stripped Symbols:\n<<dead>> \t0x00000010\t[  1] _$s1A1BVSQAAMc\n", link_map());
    for map in [saved.into_bytes(), dead.into_bytes(), link_map().replace('\t', "  ").into_bytes()] {
        assert_eq!(order_file(&add(&stripped(), &[("map.txt", map)]).unwrap()).unwrap(), unstripped());
    }
}

#[test]
fn with_some_names_the_file_lists_those_and_says_how_many() {
    let partial: String =
        link_map().split_inclusive('\n').filter(|line| !line.contains("6CornerO")).collect();
    let file = order_file(&add(&stripped(), &[("map.txt", partial.into_bytes())]).unwrap()).unwrap();
    assert_eq!((file.named, file.descriptors), (unstripped().descriptors - 2, unstripped().descriptors));
    assert!(file.notes[0].starts_with(&format!("Only {} of {} descriptors", file.named, file.descriptors)));
}

#[test]
fn a_mismatched_dsym_names_both_uuids() {
    let failure = add(&stripped(), &[("Old.dSYM/DWARF/App", another_build(built(DSYM), 1))]).err().unwrap();
    let (message, uuid) = (&failure.refused[0].message, stripped().summary().images[0].uuid.clone().unwrap());
    assert!(
        message.contains("is a dSYM that does not match the app: its UUID is") && message.contains(&uuid),
        "{message}"
    );

    let together = open(&[("App", built("arm64-stripped")), ("Old", another_build(built(DSYM), 1))]);
    assert!(together.refused[0].message.contains("does not match"));
}

#[test]
fn the_map_of_another_link_is_refused() {
    let other = support::open(fixture("formats/built/client"));
    let failure = add(&other, &[("map.txt", built("arm64-chained.map"))]).err().unwrap();
    assert!(failure.refused[0].message.contains("is a link map that does not match"));
}

#[test]
fn a_real_dsym_names_every_descriptor() {
    let files = [corpus("expo-core"), corpus("expo-core-dsym")].map(|path| support::dropped(&path)).concat();
    let app = support::open_files(files);
    let file = order_file(&app).unwrap();
    assert_eq!(file.named, file.descriptors);
    assert!(app.binaries[0].names.debug_image().is_some());
}
