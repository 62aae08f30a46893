//! Names that are not plain, and the rarer ways in which files hold the same records.

use crate::App;
use crate::analysis::dispatch::{Pointee, Vtable, WitnessTable};
use crate::analysis::layout::{self, Layouts, TypeSummary, Unknown};
use crate::analysis::{casts, conformances};
use crate::image::Pointer;
use crate::tests::support::{analyze, corpus, fixture, open};

fn built(name: &str) -> App {
    open(fixture("readings/built").join(name))
}

fn types(app: &App) -> Vec<TypeSummary> {
    analyze(app, async |subject| layout::summaries(subject).await.0.clone())
}

fn row(app: &App, name: &str) -> TypeSummary {
    types(app).into_iter().find(|row| row.name == name).unwrap_or_else(|| panic!("no type is called {name}"))
}

fn field_types(app: &App, name: &str) -> Vec<String> {
    let descriptor = row(app, name).descriptor;
    let names = analyze(app, async |subject| Layouts::of(subject).await.member_type_names(descriptor));
    names.into_iter().flatten().collect()
}

fn conforming_types(app: &App) -> Vec<String> {
    analyze(app, async |subject| {
        let records = conformances::records(subject).await;
        records.0.iter().map(|record| conformances::type_name(subject, record)).collect()
    })
}

#[test]
fn a_type_in_an_extension_of_an_imported_type_is_swifts() {
    let keys = row(&built("macho-stripped"), "__C.NSObject.Keys");
    let layout::Shape::Enum(shape) = &keys.value.shape else { panic!("it has no cases") };
    assert_eq!(shape.cases.iter().map(layout::Case::label).collect::<Vec<_>>(), ["first", "second", "third"]);
    assert_eq!((keys.value.exact_size(), keys.module.as_deref()), (Some(1), Some("Readings")));
}

#[test]
fn a_constrained_existential_is_read_from_its_shape() {
    for build in ["macho-stripped", "elf-rela"] {
        let app = built(build);
        let names = field_types(&app, "Readings.Shelf");
        assert!(names[0].contains("Swift.Collection<") && names[0].ends_with("== Swift.Int>"), "{names:?}");
        let shelf = row(&app, "Readings.Shelf").value;
        let titles: Vec<_> = shelf.fields().iter().map(|field| &*field.layout.name).collect();
        assert_eq!(titles, ["any Collection<Int>", "any Sequence<A>", "UInt8"]);
        assert_eq!(shelf.exact_size(), Some(81));
    }
}

#[test]
fn a_selector_is_one_pointer() {
    assert_eq!(row(&built("macho"), "Readings.Action").value.exact_size(), Some(16));
}

#[test]
fn a_noncopyable_field_has_its_type_with_or_without_symbols() {
    for build in ["macho", "macho-stripped"] {
        let app = built(build);
        assert_eq!(field_types(&app, "Readings.Gate"), ["Readings.Ticket", "Swift.Bool"], "{build}");
        assert_eq!(row(&app, "Readings.Gate").body().exact_size(), Some(41), "{build}");
    }
    // Here the function only ever returns `()`, which must not be taken for the field's type.
    let elf = built("elf-rela");
    assert_eq!(field_types(&elf, "Readings.Gate")[0], "(named at run time)");
    assert_eq!(row(&elf, "Readings.Gate").body().exact_size(), None);
}

#[test]
fn local_types_are_named_after_their_functions() {
    let app = built("macho");
    assert_eq!(row(&app, "Readings.small().Item").value.size, 2);
    assert_eq!(row(&app, "Readings.large().Item").value.size, 32);
    assert!(conforming_types(&app).contains(&"Readings.large().Item".into()));
}

#[test]
fn every_form_of_relocation_gives_the_same_answers() {
    let answers = |build| {
        let app = built(build);
        let (protocols, casts) = analyze(&app, async |subject| {
            (conformances::attribution(subject).await.protocols.tallies.clone(), casts::casts(subject).await)
        });
        let sizes: Vec<_> =
            types(&app).iter().map(|row| (row.value.exact_size(), row.value.stated)).collect();
        assert_eq!(app.binaries[0].problems(), [""; 0]);
        assert!(
            casts.0.iter().flat_map(|cast| &cast.target).any(|to| to.name == "Readings.Priced"),
            "{build}"
        );
        (protocols, field_types(&app, "Readings.Shelf"), sizes)
    };
    for build in ["elf-rel", "elf-android-rela", "elf-android-rel"] {
        assert_eq!(answers(build), answers("elf-rela"), "{build}");
    }
}

#[test]
fn sections_of_one_name_are_all_read() {
    let (both, one) = (built("elf-two-sections"), built("elf-rela"));
    assert_eq!(conforming_types(&both), [conforming_types(&one), vec!["Dead.Mill".into()]].concat());
    assert_eq!(types(&both).len(), types(&one).len() + 1);
    assert_eq!(both.summary().images[0].conformances, one.summary().images[0].conformances + 1);
}

#[test]
fn a_dead_witness_is_known_without_the_traps_symbol() {
    let are_dead = analyze(&built("elf-own-runtime"), async |subject| {
        let descriptor = conformances::records(subject).await.0[0].descriptor;
        let table = WitnessTable::read(subject, descriptor).unwrap();
        table.entries.iter().map(|entry| entry.value.is_dead()).collect::<Vec<_>>()
    });
    assert_eq!(are_dead, [false, true]);
}

#[test]
fn a_slot_leads_through_an_imported_coroutine_record() {
    let app = built("macho");
    let record = Pointer::Import { name: "$s3Kit3BoxC5countSivxTwc", addend: 0 };
    assert_eq!(Pointee::function(&app.binaries[0], record).symbol().unwrap(), "_$s3Kit3BoxC5countSivx");
}

#[test]
fn a_superclass_that_is_named_by_a_function_is_found() {
    let app = open(corpus("expo-core"));
    let class = row(&app, "ExpoModulesCore.SharedObjectNotFoundException");
    let lineage = class.instance.as_ref().unwrap().lineage();
    let tables =
        analyze(&app, async |subject| Vtable::read(subject, class.descriptor).unwrap().lineage.classes.len());
    assert!(lineage.iter().any(|class| class.layout.name.starts_with("GenericException<")));
    assert_eq!((lineage.len(), &class.body().unknown), (tables, &None::<Unknown>));
}

#[test]
fn a_core_foundation_type_is_a_reference_and_has_no_instance() {
    let color = row(&open(corpus("sentry")), "__C.CGContextRef");
    assert_eq!((color.kind, color.body().exact_size()), ("foreign class", Some(8)));
}
