//! The sizes of types that libraries outside the app declare.

use swiftscope_demangle::{Resolved, Tree};
use swiftscope_model::{Known, ListKind};

use crate::analysis::layout::{self, Conformers, Layout, Layouts, TypeSummary, Unknown};
use crate::link::system;
use crate::objc::class::Class;
use crate::objc::ivar::Ivar;
use crate::tests::support::{analyze, corpus, fixture, list, open};
use crate::{App, Subject};

fn of_mangled(subject: Subject<'_>, layouts: &Layouts<'_>, mangled: &str) -> Layout {
    let tree = Tree::type_name(mangled.as_bytes(), |_| Resolved::Unresolved).unwrap();
    assert_eq!(subject.binary.problems(), [""; 0]);
    Layout::clone(&layouts.of_node(tree.root()))
}

fn row(app: &App, name: &str) -> TypeSummary {
    let rows = analyze(app, async |subject| layout::summaries(subject).await);
    rows.0.iter().find(|row| row.name == name).unwrap_or_else(|| panic!("no type is called {name}")).clone()
}

#[test]
fn every_line_of_the_table_can_be_laid_out() {
    analyze(&open(fixture("formats/built/client")), async |subject| {
        let layouts = Layouts::of(subject).await;
        for name in system::types() {
            let (module, path) = name.split_once('.').unwrap();
            let path: String = path.split('.').map(|part| format!("{}{part}V", part.len())).collect();
            let layout = of_mangled(subject, &layouts, &format!("{}{module}{path}", module.len()));
            assert!(!matches!(layout.unknown, Some(Unknown::Unreadable(_))), "{name}: {:?}", layout.unknown);
        }
    });
}

#[test]
fn a_size_is_modelled_only_where_a_type_is_not_frozen_and_says_on_what() {
    analyze(&open(fixture("formats/built/client")), async |subject| {
        let layouts = Layouts::of(subject).await;
        let answer = |mangled| {
            let layout = of_mangled(subject, &layouts, mangled);
            let models: Vec<_> = layout.modelled.iter().map(|model| model.name.to_string()).collect();
            (layout.exact_size(), layout.known(), models.join(" "))
        };
        assert_eq!(answer("7SwiftUI7BindingVySSG"), (Some(32), Known::Computed, String::new()));
        assert_eq!(
            answer("7SwiftUI7BindingVy10Foundation4DateVSgG"),
            (Some(25), Known::Modelled, "Foundation.Date".into())
        );
        let dismiss = of_mangled(subject, &layouts, "7SwiftUI13DismissActionV");
        assert_eq!((dismiss.fields().len(), dismiss.retains), (0, 2));
        assert_eq!(answer("7SwiftUI5StateVy7Unheard4KindVG"), (None, Known::Unknown, String::new()));
    });
}

/// Objective-C's record of a class has the size of each property whose layout the compiler knew.
#[test]
fn the_table_agrees_with_the_ivars_of_real_classes() {
    // For systems before iOS 12 it also has the sizes that resilient types had then, which these two have kept.
    let is_unchanged = |model: &layout::Model| ["Foundation.Date", "Foundation.UUID"].contains(&&*model.name);
    let is_compared = |layout: &Layout| layout.unknown.is_none() && layout.modelled.iter().all(is_unchanged);
    let mut compared = 0;
    for id in ["expo-ui", "expo-core", "sentry", "detox"] {
        analyze(&open(corpus(id)), async |subject| {
            let (layouts, conformers) = (Layouts::by_rules(subject).await, Conformers::of(subject).await);
            for (&descriptor, &class) in &subject.binary.objc_records().by_descriptor {
                let row = layouts.summary(descriptor, &conformers).unwrap();
                let ivars =
                    Ivar::list(subject.image, Class::read(subject.image, class).unwrap().ivars).unwrap();
                for field in row.body().fields().iter().filter(|field| is_compared(&field.layout)) {
                    let Some(ivar) = ivars.iter().find(|ivar| ivar.name == field.label() && ivar.size > 0)
                    else {
                        continue;
                    };
                    let (name, layout) = (format!("{}.{}", row.name, ivar.name), &field.layout);
                    assert_eq!(
                        (layout.size, layout.alignment),
                        (ivar.size.into(), ivar.alignment.into()),
                        "{name}"
                    );
                    compared += 1;
                }
            }
        });
    }
    assert!(compared > 590, "{compared}");
}

#[test]
fn the_app_proves_the_size_of_a_frozen_type_whose_library_is_missing() {
    let (alone, whole) =
        (open(fixture("readings/built/wallet")), open(fixture("readings/built/with-library")));
    for (name, known) in [("Wallet.Purse", Known::Computed), ("Wallet.Ledger", Known::Computed)] {
        let (proven, read) = (row(&alone, name).value, row(&whole, name).value);
        assert_eq!(
            (proven.exact_size(), proven.alignment, proven.known()),
            (Some(read.size), read.alignment, known)
        );
    }
    // An ivar does not say which bit patterns are free, and so not whether an optional needs a tag.
    assert_eq!(row(&alone, "Wallet.Draft").value.unknown, Some(Unknown::External("Money.Rate".into())));
}

#[test]
fn a_subclass_of_a_system_class_shows_what_it_adds() {
    let app = open(corpus("sentry"));
    let rows = analyze(&app, async |subject| layout::summaries(subject).await);
    let records = app.binaries[0].objc_records();
    let (image, mut compared) = (&app.binaries[0].image, 0);
    for row in &rows.0 {
        let added = row
            .instance
            .as_ref()
            .and_then(|instance| instance.added())
            .filter(|it| it.known() == Known::Computed);
        let (Some(added), Some(class)) = (added, records.by_descriptor.get(&row.descriptor)) else {
            continue;
        };
        let class = Class::read(image, *class).unwrap();
        assert_eq!(added.size, u64::from(class.instance_size - class.instance_start), "{}", row.name);
        compared += 1;
    }
    assert!(compared > 5, "{compared}");
}

#[test]
fn a_type_that_only_the_debug_information_has_is_announced() {
    let app = open(fixture("readings/built/removed"));
    let page = list(&app, ListKind::Types, "");
    assert!(page.rows.iter().all(|row| row.title != "Crate"));
    assert!(page.notes[0].ends_with("so the list lacks Crate, Depot."), "{:?}", page.notes);
}
