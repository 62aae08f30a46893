//! Real binaries against their own static metadata, their symbols, and another parser.

use std::collections::{BTreeMap, HashSet};

use crate::analysis::dispatch::summary::{MethodSummary, Summary};
use crate::analysis::dispatch::{Pointee, Vtable};
use crate::code::Callee;
use crate::image::Pointer;
use crate::swift::context::{objc_class_name, without_module};
use crate::{App, Subject};

use super::tables;
use crate::tests::support;

/// How many things agreed with each source of truth.
#[derive(Debug, Default)]
struct Agreed {
    vtables: usize,
    slots: usize,
    dead_stubs: usize,
    method_symbols: usize,
    darwinscope_classes: usize,
}

#[test]
fn the_corpus_agrees_with_its_metadata_its_symbols_and_darwinscope() {
    let mut agreed = Agreed::default();
    for id in support::corpus_binaries() {
        let app = support::open(support::corpus(&id));
        let tables = tables(&app, 0);
        support::analyze(&app, async |subject| {
            compare_with_metadata(&id, subject, &tables, &mut agreed).await
        });
        if app.binaries[0].image.is_macho() {
            agreed.method_symbols += compare_with_symbols(&id, &app, &tables);
            agreed.darwinscope_classes += compare_with_darwinscope(&id, &app, &tables);
        }
        assert_eq!(app.binaries[0].problems(), [""; 0], "{id}");
    }
    insta::assert_debug_snapshot!(agreed);
}

/// A dead method that other modules may name keeps its symbol, on a stub that only calls the runtime's trap.
async fn is_dead_stub(subject: Subject<'_>, code: Pointee<'_>) -> bool {
    let bounds = subject.bounds().await;
    let Some(function) = code.address().and_then(|address| bounds.starting_at(address)) else { return false };
    let calls = subject.decoder(&bounds).trace(function).unwrap().calls;
    matches!(calls[..], [only] if matches!(only.callee, Some(Callee::Import("swift_deletedMethodError"))))
}

async fn compare_with_metadata(id: &str, subject: Subject<'_>, tables: &Summary, agreed: &mut Agreed) {
    for class in &tables.classes {
        let Some(metadata) = class.metadata else { continue };
        let vtable = Vtable::read(subject, class.descriptor).unwrap();
        let placed = vtable.slots.iter().filter_map(|slot| Some((slot.offset?, slot.code)));
        for (offset, code) in placed {
            let word = subject.image.pointer(metadata + offset).unwrap();
            assert!(word != Pointer::Null, "{id}: {} +{offset} is empty", class.name);
            let stored = Pointee::function(subject.binary, word);
            let is_stub = stored != code && code.is_dead() && is_dead_stub(subject, stored).await;
            agreed.dead_stubs += usize::from(is_stub);
            assert!(
                stored == code || is_stub,
                "{id}: {} +{offset} holds {word:?} {:?}, not {:?}",
                class.name,
                stored.symbol(),
                code.symbol()
            );
            agreed.slots += 1;
        }
        agreed.vtables += 1;
    }
}

/// Each `-[Class selector]` symbol must be that class's method, at that address.
fn compare_with_symbols(id: &str, app: &App, tables: &Summary) -> usize {
    let classes = tables.objc_classes.iter().map(|class| (&class.name, &class.methods, &class.class_methods));
    // Objective-C source calls a Swift class by its plain name.
    let plain = |class: &str| without_module(&objc_class_name(class)).to_owned();
    let categories =
        tables.objc_categories.iter().map(|added| (&added.class, &added.methods, &added.class_methods));
    let mut listed = HashSet::new();
    for (class, methods, class_methods) in classes.chain(categories) {
        for (sign, methods) in [("-", methods), ("+", class_methods)] {
            listed.extend(
                methods.iter().map(|method| (sign, plain(class), method.selector.as_str(), method.address)),
            );
        }
    }
    let (mut compared, mut unlisted) = (0, Vec::new());
    for symbol in app.binaries[0].names.iter() {
        let parts = symbol.name.strip_suffix(']').and_then(|name| name.split_once('['));
        let Some((sign @ ("-" | "+"), method)) = parts else { continue };
        let (owner, selector) = method.split_once(' ').unwrap();
        let class = owner.split('(').next().unwrap();
        if listed.contains(&(sign, plain(class), selector, Some(symbol.address))) {
            compared += 1;
        } else {
            unlisted.push(symbol.name);
        }
    }
    // Detox has hidden methods of `UIView` to which nothing points, as `objc_direct` makes them.
    assert_eq!(unlisted.len(), if id == "detox" { 16 } else { 0 }, "{id}: {unlisted:?}");
    compared
}

fn compare_with_darwinscope(id: &str, app: &App, tables: &Summary) -> usize {
    let bytes = std::fs::read(support::corpus(id)).unwrap();
    let (cpu, subtype) =
        if app.binaries[0].image.arch.is_arm() { (0x0100_000c, 0) } else { (0x0100_0007, 3) };
    let binary = darwinscope::MachoBinary::parse_with_arch(&bytes, cpu, subtype).unwrap();
    let mut theirs = BTreeMap::new();
    if let Some(runtime) = binary.objc() {
        for data in runtime.classes().filter_map(|class| class.ro()) {
            let methods =
                data.methods().map(|method| (method.selector().to_owned(), method.implementation()));
            theirs.insert((data.name().to_owned(), data.is_meta()), methods.collect::<Vec<_>>());
        }
    }
    let mut ours = BTreeMap::new();
    let entry = |method: &MethodSummary| (method.selector.clone(), method.address.map(|address| address.0));
    for class in &tables.objc_classes {
        ours.insert((class.name.clone(), false), class.methods.iter().map(entry).collect::<Vec<_>>());
        ours.insert((class.name.clone(), true), class.class_methods.iter().map(entry).collect());
    }
    assert_eq!(ours.len(), theirs.len(), "{id}");
    ours.iter().zip(&theirs).for_each(|(ours, theirs)| assert_eq!(ours, theirs, "{id}"));
    tables.objc_classes.len()
}

#[test]
fn swift_classes_for_old_systems_are_still_swifts() {
    let tables = tables(&support::open(support::corpus("sentry")), 0);
    let class = tables.objc_classes.iter().find(|class| class.name == "_TtC6Sentry8SentryId").unwrap();
    assert_eq!(class.swift_name.as_deref(), Some("Sentry.SentryId"));
}

#[test]
fn a_superclass_behind_an_accessor_function_is_found_through_reflection() {
    let tables = tables(&support::open(support::corpus("expo-core")), 0);
    let class = tables.classes.iter().find(|class| class.name.ends_with(".NeitherTypeException")).unwrap();
    assert_eq!(class.superclasses, ["ExpoModulesCore.GenericException", "ExpoModulesCore.Exception"]);
}
