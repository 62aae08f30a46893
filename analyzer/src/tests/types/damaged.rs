//! Reflection records that are damaged, circular or endless.

use crate::analysis::layout::{Unknown, summaries};
use crate::image::Address;
use crate::swift::type_descriptor::TypeDescriptor;
use crate::tests::support;
use crate::tests::support::{analyze, ask, fixture, list, open_files};
use crate::{App, DroppedFile};
use swiftscope_model::{Link, ListKind, Request, Response};

/// In this library, an address is also an offset into the file.
fn library() -> Vec<u8> {
    std::fs::read(fixture("layout/built/arm64/libLayout.dylib")).unwrap()
}

fn open(bytes: Vec<u8>) -> App {
    open_files(vec![DroppedFile { path: "libLayout.dylib".into(), bytes: bytes.into() }])
}

/// Where the field descriptor of a type is.
fn fields_of(name: &str) -> usize {
    let app = open(library());
    let rows = analyze(&app, async |subject| summaries(subject).await);
    let descriptor = rows.0.iter().find(|row| row.name == name).unwrap().descriptor;
    let Address(fields) = TypeDescriptor::read(&app.binaries[0].image, descriptor).unwrap().fields.unwrap();
    fields as usize
}

/// Why a type's contents are not known, and how many other types of the library are marked as damaged.
fn verdict(bytes: Vec<u8>, name: &str) -> (Option<Unknown>, usize) {
    let rows = analyze(&open(bytes), async |subject| summaries(subject).await);
    let (named, others): (Vec<_>, Vec<_>) = rows.0.iter().partition(|row| row.name == name);
    let damaged =
        others.iter().filter(|row| matches!(row.body().hidden_padding, Some(Unknown::Unreadable(_))));
    (named[0].value.hidden_padding.clone(), damaged.count())
}

#[test]
fn a_struct_that_holds_itself_costs_one_row() {
    let (mut bytes, fields) = (library(), fields_of("Layout.Padded"));
    let own_name = i32::from_le_bytes(bytes[fields..fields + 4].try_into().unwrap());
    // The first record's type is 20 bytes on.
    bytes[fields + 20..fields + 24].copy_from_slice(&(own_name - 20).to_le_bytes());
    assert_eq!(verdict(bytes, "Layout.Padded"), (Some(Unknown::Unreadable("Padded".into())), 0));
}

#[test]
fn a_generic_type_that_unfolds_without_end_costs_one_row() {
    let (mut bytes, fields) = (library(), fields_of("Layout.Unfolding"));
    assert_eq!(verdict(bytes.clone(), "Layout.Unfolding"), (None, 0));
    // Without the flag `indirect`, each case holds a larger instance of the enum inline.
    (bytes[fields + 16], bytes[fields + 28]) = (0, 0);
    assert!(matches!(verdict(bytes, "Layout.Unfolding"), (Some(Unknown::Unreadable(_)), 0)));
}

#[test]
fn random_damage_to_metadata_still_gives_a_list_details_and_scenes() {
    let intact = open(library());
    let is_metadata =
        |name: &str| name.starts_with("__swift5") || ["__constg_swiftt", "__const"].contains(&name);
    let sections = intact.binaries[0].image.sections().iter().filter(|section| is_metadata(&section.name));
    let ranges: Vec<_> =
        sections.map(|section| section.address.0 as usize..section.end().0 as usize).collect();
    let (mut random, mut scenes) = (fastrand::Rng::with_seed(4), 0);
    for _ in 0..40 {
        let mut bytes = library();
        for _ in 0..300 {
            let range = random.choice(&ranges).unwrap().clone();
            bytes[random.usize(range)] = if random.bool() { 0xff } else { random.u8(..) };
        }
        let app = open(bytes);
        let rows = list(&app, ListKind::Types, "").rows;
        for row in rows.into_iter().step_by(3) {
            let link = Link::to(0, ListKind::Types, row.id);
            let Ok(Response::Detail(detail)) = ask(&app, Request::Detail(link.item.clone())) else {
                panic!("{} has a row but no detail", row.title)
            };
            for key in detail.scenes {
                let scene = support::scene(&app, &link.clone().scene(key));
                assert_eq!(swiftscope_stage::check_structure(&scene), Ok(()), "{}", scene.title);
                scenes += 1;
            }
        }
    }
    assert!(scenes > 1000, "{scenes}");
}
