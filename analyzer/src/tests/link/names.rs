//! Names as people type them, and what a cast is known to give.

use crate::analysis::layout::{self, Unknown};
use crate::analysis::lookup::{self, Outcome, Search};
use crate::tests::support::{analyze, corpus, dropped, fixture, open, open_files};
use crate::{App, Result};

fn formats() -> App {
    open(fixture("formats/built/arm64-stripped"))
}

fn search(app: &App, type_name: &str, protocol: &str) -> Result<Search> {
    analyze(app, async |subject| lookup::search(subject, type_name, protocol).await)
}

fn outcome(app: &App, type_name: &str, protocol: &str) -> Outcome {
    search(app, type_name, protocol).unwrap().outcome
}

fn refusal(app: &App, type_name: &str, protocol: &str) -> String {
    search(app, type_name, protocol).err().expect("the names were taken").to_string()
}

#[test]
fn a_type_is_found_however_it_is_typed() {
    let app = formats();
    let typed = [
        ("Circle", "Formats.Circle"),
        (" `Formats.Circle.self` ", "Formats.Circle"),
        ("circle", "Formats.Circle"),
        ("Pair<Int, [String]>", "Formats.Pair"),
        ("[Circle]", "Swift.Array"),
        ("[String: [Int]]", "Swift.Dictionary"),
        ("(any Shape)?", "Swift.Optional"),
        ("TimeInterval", "Swift.Double"),
        ("NSObject", "__C.NSObject"),
        ("Foundation.NSObject", "__C.NSObject"),
        ("URL", "Foundation.URL"),
    ];
    for (typed, meant) in typed {
        assert_eq!(
            analyze(&app, async |subject| subject.find_type(typed).await).unwrap().name,
            meant,
            "{typed}"
        );
    }
}

#[test]
fn a_protocol_needs_no_module() {
    let app = formats();
    let (bare, full) =
        (search(&app, "Circle", "any Shape").unwrap(), search(&app, "", "Formats.Shape").unwrap());
    assert_eq!(
        (&*bare.protocol, bare.of_protocol, bare.outcome),
        ("Formats.Shape", full.of_protocol, Outcome::Succeeds)
    );
    assert!(full.is_example && !bare.is_example);
}

#[test]
fn codable_is_two_lookups_and_an_ambiguous_name_is_refused() {
    let app = open(corpus("sentry"));
    let keys = search(&app, "SentryRequest.CodingKeys", "CodingKey").unwrap();
    assert_eq!((&*keys.protocol, keys.outcome), ("Swift.CodingKey", Outcome::Succeeds));
    assert!(refusal(&app, "CodingKeys", "CodingKey").contains("types are called “CodingKeys”. Say which: "));

    let codable = search(&app, "SentryRequest.CodingKeys", "Codable").unwrap();
    assert_eq!(
        (&*codable.protocol, &codable.other_protocols[..]),
        ("Swift.Decodable", &["Swift.Encodable".into()][..])
    );
}

#[test]
fn a_name_that_means_nothing_is_refused() {
    let app = formats();
    assert!(
        refusal(&app, "Circel", "Shape").ends_with("no type called “Circel”. Similar names: Formats.Circle")
    );
    assert!(refusal(&app, "Circle", "Edible").contains("no Swift protocol called “Edible”"));
    assert!(refusal(&app, "Circle", "Sendable").contains("marker protocol"));
}

#[test]
fn a_cast_fails_only_where_nothing_else_could_declare_the_conformance() {
    let app = formats();
    assert_eq!(outcome(&app, "Corner", "Shape"), Outcome::Fails);
    assert_eq!(outcome(&app, "Circle", "Shape & CodingKey"), Outcome::Fails);
    for (type_name, protocol) in [("String", "Codable"), ("Controller", "Hashable"), ("Circle?", "Shape")] {
        assert!(
            matches!(outcome(&app, type_name, protocol), Outcome::Unknown(_)),
            "{type_name} as? {protocol}"
        );
    }
    let library = open(fixture("readings/built/macho"));
    assert!(
        matches!(outcome(&library, "Ticket", "Priced"), Outcome::Unknown(why) if why.contains("loads this library"))
    );
}

#[test]
fn a_conformance_is_found_in_another_image_of_the_process() {
    let app = open(fixture("dispatch/built/macho"));
    let (type_name, protocol) = analyze(&open(fixture("dispatch/built/macho/libZoo.dylib")), async |zoo| {
        let record = crate::analysis::conformances::records(zoo).await.0[0];
        let protocols = &crate::analysis::conformances::attribution(zoo).await.protocols;
        (crate::analysis::conformances::type_name(zoo, &record), protocols.name_of(0).to_owned())
    });
    assert_eq!(outcome(&app, &type_name, &protocol), Outcome::SucceedsIn(1));
}

#[test]
fn a_type_is_taken_only_from_the_library_that_it_is_imported_from() {
    let connection = |install_name: &[u8]| {
        let mut library = std::fs::read(fixture("layout/built/arm64/libEvolving.dylib")).unwrap();
        let at = memchr::memmem::find(&library, b"libEvolving").unwrap();
        library[at..at + install_name.len()].copy_from_slice(install_name);
        let mut files = dropped(&fixture("layout/built/arm64/libLayout.dylib"));
        files.push(crate::DroppedFile { path: "other".into(), bytes: library.into() });
        let rows = analyze(&open_files(files), async |subject| layout::summaries(subject).await);
        rows.0.iter().find(|row| row.name == "Layout.Connection").unwrap().value.unknown.clone()
    };
    assert_eq!(connection(b"libEvolving"), None);
    assert_eq!(connection(b"libNamesake"), Some(Unknown::External("Evolving.Link".into())));
}
