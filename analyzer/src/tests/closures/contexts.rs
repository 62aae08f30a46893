//! Allocation sites and the layouts of their contexts.

use crate::App;
use crate::analysis::closures::{self, Kind, Summary};

use super::{BUILDS, STRIPPED, address, facts, open};
use crate::tests::support::{self, analyze};

fn summaries(app: &App) -> Vec<Summary> {
    analyze(app, async |subject| closures::summaries(subject).await.collect())
}

/// The sites of one function, each as `kind: offset type, …`.
fn describe(summaries: &[Summary], function: &str) -> Vec<String> {
    let own =
        summaries.iter().filter(|site| site.function.as_ref().unwrap().split('(').next() == Some(function));
    let describe = |site: &Summary| {
        let offset = |offset: Option<u64>| offset.map_or("?".into(), |offset| offset.to_string());
        let captures =
            site.captures.iter().map(|capture| format!("{} {}", offset(capture.offset), capture.type_name));
        format!("{:?}: {}", site.kind, captures.collect::<Vec<_>>().join(", "))
    };
    own.map(describe).collect()
}

#[test]
fn sites_and_sizes_equal_those_of_the_ir() {
    for build in BUILDS {
        let app = open(build);
        let size = |site: &closures::Site| match (site.helper, site.allocated_bytes) {
            (Some(_), Some(_)) => "?".into(),
            (_, bytes) => bytes.map_or("-".into(), |bytes| bytes.to_string()),
        };
        let found = analyze(&app, async |subject| closures::closures(subject).await);
        let mut ours: Vec<_> = found.sites.iter().map(|site| (site.function, size(site))).collect();
        let facts = facts(build, "context").into_iter();
        let mut theirs: Vec<_> = facts.map(|(function, size)| (address(&app, &function), size)).collect();
        ours.sort();
        theirs.sort();
        assert_eq!(ours, theirs, "{build}");
        assert_eq!(app.binaries[0].problems(), [""; 0], "{build}");
    }
}

#[test]
fn captures_lie_where_the_rules_put_them() {
    let expected: [(&str, &[&str]); 17] = [
        ("nothing", &[]),
        ("oneReference", &[]),
        ("notEscaping", &[]),
        ("oneNumber", &["Context: 16 Int"]),
        ("padded", &["Context: 16 Bool, 24 Int, 32 Int16, 40 String"]),
        ("tailPadding", &["Context: 16 Pair, 33 UInt8"]),
        ("aligned", &["Context: 16 UInt8, 32 SIMD4<Float>"]),
        ("enums", &["Context: 16 Choice, 32 Int?, 41 Bool"]),
        ("existentials", &["Context: 16 any Shape, 56 any Delegate"]),
        ("weakly", &["Box: 16 weak Owner?", "Context: 16 box of weak Owner?, 24 Int"]),
        ("sharedVariable", &["Box: 16 Int", "Context: 16 box of Int, 24 Int"]),
        ("boxedText", &["Box: 16 String"]),
        ("generic", &["Context: 24 Int, 32 A"]),
        ("bindings", &["Context: 32 [A], 40 Int"]),
        ("classBound", &["Context: 32 A, 40 Int"]),
        ("grow", &["Either: 16 (Tree, Int, Tree)"]),
        ("secondTwin", &["Context: 16 Owner, 24 Int, 32 Int"]),
    ];
    for build in BUILDS {
        let summaries = summaries(&open(build));
        for (function, sites) in expected {
            assert_eq!(describe(&summaries, function), sites, "{function} in {build}");
        }
        assert_eq!(describe(&summaries, "erase"), ["Existential: 16 Block"], "{build}");
        assert_eq!(describe(&summaries, "isolated").last().unwrap(), "Context: 40 [A], 48 Int", "{build}");
    }
}

#[test]
fn a_merged_function_allocates_for_each_of_its_callers() {
    for build in ["arm64-O", "arm64-Osize", "x86_64-O", "elf-O"] {
        assert_eq!(facts(build, "context").iter().filter(|(_, size)| size == "?").count(), 3, "{build}");
        let summaries = summaries(&open(build));
        let twins = summaries.iter().filter(|site| site.function.as_ref().unwrap().contains("Twin"));
        let twins: Vec<_> =
            twins.map(|site| (site.closure.as_deref().unwrap(), site.context_bytes.unwrap())).collect();
        let expected = ["first", "second", "third"].map(|which| format!("closure #1 in {which}Twin(_:_:_:)"));
        assert_eq!(twins, expected.each_ref().map(|name| (name.as_str(), 40)), "{build}");
    }
}

#[test]
fn a_box_says_when_its_record_may_be_another_type_s() {
    let summaries = summaries(&open("arm64-Onone"));
    let shared =
        summaries.iter().filter(|site| site.shared_record).map(|site| site.function.as_deref().unwrap());
    assert_eq!(shared.collect::<Vec<_>>(), ["sharedRecord()"]);
}

#[test]
fn stripping_loses_only_the_names() {
    let figures = |site: Summary| {
        let captures: Vec<_> =
            site.captures.into_iter().map(|capture| (capture.type_name, capture.offset)).collect();
        (site.address, site.function_address, site.kind, site.context_bytes, captures)
    };
    for build in [STRIPPED, "elf-O"] {
        let [named, stripped] =
            [build.into(), format!("{build}-stripped")].map(|build| summaries(&open(&build)));
        assert!(stripped.iter().any(|site| site.function.is_none() && site.kind == Kind::Context));
        assert!(named.into_iter().map(figures).eq(stripped.into_iter().map(figures)), "{build}");
    }
}

#[test]
fn the_corpus_s_records_are_tied_and_its_layouts_add_up() {
    let (mut records, mut tied, mut compared) = (0, 0, 0);
    for id in support::corpus_binaries() {
        let app = support::open(support::corpus(&id));
        let found = analyze(&app, async |subject| closures::closures(subject).await);
        assert!(
            found.tied_records * 100 >= found.records * 95,
            "{id}: {} of {}",
            found.tied_records,
            found.records
        );
        let mut agreements = Vec::new();
        for site in &found.sites {
            let agrees = site.context.as_ref().zip(site.allocated_bytes);
            agreements.extend(agrees.and_then(|(context, bytes)| context.agrees_with(bytes)));
            assert_ne!(agreements.last(), Some(&false), "{id}: the site at {}", site.address);
        }
        println!(
            "{id}: {} of {} records tied, {} sizes agree",
            found.tied_records,
            found.records,
            agreements.len()
        );
        (records, tied, compared) =
            (records + found.records, tied + found.tied_records, compared + agreements.len());
    }
    println!("{tied} of {records} records tied, {compared} sizes agree");
    assert!(records > 2000 && tied * 100 >= records * 99 && compared > 2000);
}
