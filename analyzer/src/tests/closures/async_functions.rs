//! Context sizes, partial functions and awaits.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::App;
use crate::analysis::async_functions::{self, AsyncFunction, AsyncFunctions, Awaited, Indirect, PartKind};
use crate::analysis::async_pointers;
use crate::analysis::functions;
use crate::image::Address;
use swiftscope_demangle::{PartialKind, Symbol, Tree};

use super::{BUILDS, STRIPPED, address, facts, open};
use crate::tests::support::{self, analyze};

fn all(app: &App) -> Rc<AsyncFunctions> {
    analyze(app, async |subject| async_functions::async_functions(subject).await)
}

fn function<'a>(app: &App, all: &'a AsyncFunctions, symbol: &str) -> &'a AsyncFunction {
    &all.all[all.position(address(app, symbol)).unwrap_or_else(|| panic!("{symbol} is not async"))]
}

/// The number and the kind that a partial function's symbol states.
fn stated_part(symbol: &str) -> Option<(u32, PartKind)> {
    match Tree::symbol(symbol).ok()?.root().as_symbol() {
        Symbol::AsyncPartial { kind: PartialKind::AwaitResume, index, .. } => {
            Some((index, PartKind::AfterAwait))
        }
        Symbol::AsyncPartial { index, .. } => Some((index, PartKind::AfterSuspension)),
        _ => None,
    }
}

#[test]
fn context_sizes_equal_those_of_the_ir() {
    for build in BUILDS {
        let app = open(build);
        let summaries = analyze(&app, async |subject| Vec::from_iter(functions::summaries(subject).await));
        let ours =
            summaries.iter().filter_map(|function| Some((function.address, function.async_context_bytes?)));
        let theirs = facts(build, "async")
            .into_iter()
            .map(|(name, size)| (address(&app, &name), size.parse().unwrap()));
        assert_eq!(ours.collect::<BTreeMap<_, _>>(), theirs.collect(), "{build}");
    }
}

#[test]
fn partial_functions_are_those_of_the_ir_in_order() {
    for build in BUILDS {
        let (app, mut expected) = (open(build), BTreeMap::<_, Vec<_>>::new());
        for (name, part) in facts(build, "partial") {
            expected.entry(name).or_default().push((stated_part(&part).unwrap(), address(&app, &part)));
        }
        let all = all(&app);
        for (name, mut parts) in expected {
            parts.sort_by_key(|((index, _), _)| *index);
            let theirs: Vec<_> = parts.into_iter().map(|((_, kind), address)| (address, kind)).collect();
            let ours = function(&app, &all, &name).parts[1..].iter().map(|part| (part.address, part.kind));
            assert_eq!(ours.collect::<Vec<_>>(), theirs, "{name} in {build}");
        }
    }
}

#[test]
fn awaits_are_those_of_the_ir() {
    for build in BUILDS {
        let (app, facts) = (open(build), facts(build, "awaits"));
        let all = all(&app);
        let is_local = |name: &str| super::facts(build, "async").iter().any(|(local, _)| local == name);
        for (name, _) in super::facts(build, "async") {
            let theirs =
                facts.iter().filter(|(caller, _)| *caller == name).map(|(_, callee)| {
                    match is_local(callee) {
                        true => address(&app, callee).to_string(),
                        false => callee.clone(),
                    }
                });
            let ours =
                function(&app, &all, &name).callees().into_iter().filter_map(|(callee, _)| match callee {
                    Awaited::Local(entry) => Some(entry.to_string()),
                    Awaited::Import(symbol) => Some(symbol.to_string()),
                    Awaited::Indirect(_) => None,
                });
            assert_eq!(ours.collect::<BTreeSet<_>>(), theirs.collect(), "{name} in {build}");
        }
    }
}

#[test]
fn what_only_run_time_knows_is_not_claimed() {
    for build in BUILDS {
        let app = open(build);
        let all = all(&app);
        let dynamic = function(&app, &all, "$s6Sample7dynamicySiAA6Source_p_AA4BaseCSiyYaXEtYaF");
        let callees: Vec<_> = dynamic.callees().into_iter().map(|(callee, _)| callee.clone()).collect();
        assert!(callees.iter().all(|callee| matches!(callee, Awaited::Indirect(_))), "{build}");
        assert!(callees.contains(&Awaited::Indirect(Indirect::Witness)), "{build}");
        assert!(function(&app, &all, "$s6Sample14sizedAtRunTimeyyxYalF").allocates_locals, "{build}");
        assert!(!dynamic.allocates_locals, "{build}");
    }
}

#[test]
fn a_chain_follows_the_largest_contexts_and_stops_at_recursion() {
    let app = open("arm64-O");
    let all = all(&app);
    let sizes = |prefix: &str| -> Vec<_> {
        let (name, _) =
            facts("arm64-O", "async").into_iter().find(|(name, _)| name.starts_with(prefix)).unwrap();
        let chain = all.deepest_chain(all.position(address(&app, &name)).unwrap());
        chain.iter().map(|position| all.all[*position].pointer.context_bytes).collect()
    };
    assert_eq!(sizes("$s6Sample5chain"), [592, 1584, 32]);
    assert_eq!(sizes("$s6Sample9recursive"), [32]);
}

#[test]
fn stripping_changes_nothing() {
    let [named, stripped] = [STRIPPED.into(), format!("{STRIPPED}-stripped")].map(|build| all(&open(&build)));
    assert_eq!(named.all.len(), stripped.all.len());
    for (named, stripped) in named.all.iter().zip(&stripped.all) {
        assert_eq!(format!("{named:?}"), format!("{stripped:?}"));
    }
}

/// The symbols are an answer that the search does not rest on: it confirms a record by its code.
#[test]
fn the_corpus_s_async_symbols_are_all_accounted_for() {
    let (mut records, mut by_code, mut parts, mut reached) = (0, 0, 0, 0);
    for id in
        ["swiftlint-macos", "swiftlint-linux", "expo-core", "expo-ui", "expo-ui-debug", "expo-ui-simulator"]
    {
        let app = support::open(support::corpus(id));
        let (binary, all) = (&app.binaries[0], all(&app));
        let pointers = analyze(&app, async |subject| async_pointers::pointers(subject).await);
        let named = |symbol: &str| symbol.ends_with("Tu") && swiftscope_demangle::is_swift_symbol(symbol);
        let theirs: BTreeSet<_> =
            binary.names.iter().filter(|symbol| named(symbol.name)).map(|symbol| symbol.address).collect();
        assert_eq!(pointers.entries.keys().copied().collect::<BTreeSet<_>>(), theirs, "{id}");
        records += all.all.len();
        by_code += analyze(&app, async |subject| {
            let bounds = subject.bounds().await;
            let mut decoder = subject.decoder(&bounds);
            all.all.iter().filter(|own| decoder.is_async_code(own.pointer.entry)).count()
        });

        let found: BTreeSet<Address> =
            all.all.iter().flat_map(|own| &own.parts).map(|part| part.address).collect();
        let is_part =
            |symbol: &str| symbol.ends_with('_') && stated_part(binary.image.unprefixed(symbol)).is_some();
        let stated: BTreeSet<_> =
            binary.names.iter().filter(|symbol| is_part(symbol.name)).map(|symbol| symbol.address).collect();
        let resumed = all.all.iter().flat_map(|own| &own.parts[1..]);
        assert_eq!(resumed.filter(|part| !stated.contains(&part.address)).count(), 0, "{id}");
        (parts, reached) = (parts + stated.len(), reached + stated.intersection(&found).count());
    }
    println!("{by_code} of {records} functions confirmed by their code, {reached} of {parts} parts reached");
    assert!(records > 200 && by_code == records && reached == parts);
}
