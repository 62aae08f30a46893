//! Load commands, imports, and which images share a process.

use crate::image::LinkedLibrary;
use crate::tests::support::{analyze, corpus, fixture, open, open_files};
use crate::{App, DroppedFile};

fn app(files: &[(&str, &str)]) -> App {
    let file = |(path, built): &(&str, &str)| DroppedFile {
        path: (*path).into(),
        bytes: std::fs::read(fixture(built)).unwrap().into(),
    };
    open_files(files.iter().map(file).collect())
}

fn groups(app: &App) -> Vec<(String, Vec<&str>)> {
    let names = |images: &[usize]| images.iter().map(|id| app.binaries[*id].origin.name.as_str()).collect();
    app.summary().processes.iter().map(|process| (process.name.clone(), names(&process.images))).collect()
}

#[test]
fn load_commands_name_the_libraries_in_both_formats() {
    for (folder, install_name) in [("macho", "@rpath/libZoo.dylib"), ("elf", "libZoo.so")] {
        let app = open(fixture("dispatch/built").join(folder));
        let [park, zoo] = &app.binaries[..] else { panic!("two images") };
        assert_eq!(park.image.install_name, None);
        assert!(park.image.libraries.iter().any(|library| library.name == install_name), "{folder}");
        assert!(zoo.image.libraries.iter().any(|library| library.file_name().starts_with("libswiftCore")));
        assert_eq!(groups(&app).len(), 1);
    }
}

#[test]
fn an_import_leads_to_the_symbol_of_its_library() {
    for folder in ["macho", "elf"] {
        let app = open(fixture("dispatch/built").join(folder));
        let zoo = &app.binaries[1];
        let descriptors = zoo.names.iter().filter(|symbol| symbol.is_exported && symbol.name.ends_with("Mp"));
        let descriptors: Vec<_> = descriptors.collect();
        assert!(!descriptors.is_empty());
        analyze(&app, async |park| {
            for symbol in &descriptors {
                let found = park.resolve_import(zoo.image.unprefixed(symbol.name));
                assert_eq!(found.map(|(owner, at)| (owner.binary.id, at)), Some((1, symbol.address)));
            }
            assert!(park.resolve_import("swift_retain").is_none());
        });
    }
    for built in ["arm64-chained", "arm64-opcodes"] {
        let app = open(fixture("formats/built").join(built));
        let image = &app.binaries[0].image;
        let library = image.library_of_import("swift_retain").map(|position| &image.libraries[position]);
        assert_eq!(library.map(LinkedLibrary::file_name), Some("libswiftCore.dylib"));
    }
}

#[test]
fn each_executable_has_a_process_with_what_it_links() {
    let app = app(&[
        ("Shop.app/Shop", "dispatch/built/macho/park"),
        ("Shop.app/Frameworks/libZoo.dylib", "dispatch/built/macho/libZoo.dylib"),
        ("Shop.app/Frameworks/libKit.dylib", "formats/built/libKit.dylib"),
        ("Shop.app/Frameworks/libPlain.dylib", "layout/built/arm64/libPlain.dylib"),
        ("Shop.app/PlugIns/Widget.appex/Widget", "formats/built/client"),
        ("Shop.app/Helpers/Helper.app/Helper", "dispatch/built/macho-evolution/park"),
        ("Shop.app/Helpers/Helper.app/libZoo.dylib", "dispatch/built/macho-evolution/libZoo.dylib"),
    ]);
    let expected = [
        // Nothing links libPlain, so it is there for the app to open.
        ("Shop".into(), vec!["Shop", "libPlain.dylib", "libZoo.dylib"]),
        ("Widget".into(), vec!["Widget", "libKit.dylib"]),
        ("Helper".into(), vec!["Helper", "libZoo.dylib (2)"]),
    ];
    assert_eq!(groups(&app), expected);
}

#[test]
fn libraries_without_an_executable_form_one_group_for_each_platform() {
    let app = app(&[
        ("libZoo.dylib", "dispatch/built/macho/libZoo.dylib"),
        ("libZoo.so", "dispatch/built/elf/libZoo.so"),
        ("libKit.dylib", "formats/built/libKit.dylib"),
    ]);
    let groups: Vec<_> = groups(&app).into_iter().map(|(_, images)| images).collect();
    assert_eq!(groups, [vec!["libZoo.dylib", "libKit.dylib"], vec!["libZoo.so"]]);
}

#[test]
fn two_builds_of_one_library_are_not_loaded_together() {
    let app = app(&[
        ("old/libZoo.dylib", "dispatch/built/macho/libZoo.dylib"),
        ("new/libZoo.dylib", "dispatch/built/macho-evolution/libZoo.dylib"),
    ]);
    assert_eq!(Vec::from_iter(app.processes().iter().map(|process| process.images.len())), [1, 1]);
}

#[test]
fn a_library_that_is_not_the_systems_is_missed() {
    let missing = |app: &App| {
        analyze(app, async |park| park.missing_libraries().map(|it| it.name.clone()).collect::<Vec<_>>())
    };
    assert_eq!(missing(&open(fixture("dispatch/built/macho/park"))), ["@rpath/libZoo.dylib"]);
    assert_eq!(missing(&open(fixture("dispatch/built/macho"))), [""; 0]);
}

#[test]
fn headers_say_whether_an_image_is_stripped() {
    let builds = [
        ("arm64-chained", false),
        ("arm64-stripped", true),
        ("elf-x86_64", false),
        ("elf-x86_64-stripped", true),
    ];
    for (build, is_stripped) in builds {
        let app = open(fixture("formats/built").join(build));
        assert_eq!(app.binaries[0].image.is_stripped(), is_stripped, "{build}");
    }
}

#[test]
fn a_test_bundle_is_loaded_by_its_runner() {
    let app = open(corpus("detox-runner-app"));
    assert_eq!(app.processes().len(), 1);
    assert_eq!(app.processes()[0].images.len(), app.binaries.len());
}
