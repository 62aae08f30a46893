//! Layouts against the compiler's answers, and against what real binaries state.

use std::collections::BTreeMap;

use crate::analysis::layout::{Conformers, Layouts, Storage, TypeSummary, Unknown};
use crate::job::finish;
use crate::tests::support::{corpus, corpus_binaries, dropped, fixture, open, open_files};
use crate::{App, Subject};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mode {
    Stated,
    RulesAlone,
}

/// The types of every image of an app.
fn types(app: &App, mode: Mode) -> Vec<TypeSummary> {
    finish(async |job| {
        let mut rows = Vec::new();
        for binary in &app.binaries {
            let subject = Subject::new(app, binary.id, job).unwrap();
            let conformers = Conformers::of(subject).await;
            let layouts = match mode {
                Mode::Stated => Layouts::of(subject).await,
                Mode::RulesAlone => Layouts::by_rules(subject).await,
            };
            let descriptors = layouts.descriptors().into_iter();
            rows.extend(descriptors.map(|descriptor| layouts.summary(descriptor, &conformers).unwrap()));
            assert_eq!(binary.problems(), [""; 0]);
        }
        rows
    })
}

fn named<'a>(rows: &'a [TypeSummary], name: &str) -> &'a TypeSummary {
    rows.iter().find(|row| row.name == name).unwrap_or_else(|| panic!("no type is called {name}"))
}

/// A type in the columns of the compiler's answers; none if its size is unknown.
fn answer(row: &TypeSummary) -> Option<String> {
    let (value, body) = (&row.value, row.body());
    let offsets: Option<Vec<_>> = body.fields().iter().map(|field| Some(field.offset?.to_string())).collect();
    let offsets = offsets.map(|offsets| if offsets.is_empty() { "-".into() } else { offsets.join(",") })?;
    let storage = if value.storage()? == Storage::Inline { "inline" } else { "boxed" };
    let instance = if row.instance.is_some() { body.exact_size()?.to_string() } else { "-".into() };
    Some(format!(
        "{}\t{}\t{}\t{storage}\t{instance}\t{offsets}",
        value.exact_size()?,
        value.stride(),
        value.alignment
    ))
}

/// The fixtures' Mach-O files have Linux's `Array`, whose spare bits Apple's lacks. The corpus has Apple's.
fn depends_on_array(name: &str) -> bool {
    let payloads = ["Array", "KeyValuePairs", "IndexingIterator", "Slice"];
    name.strip_prefix("Standard.Two").is_some_and(|payload| payloads.contains(&payload))
}

#[test]
fn fixtures_equal_the_compiler() {
    let mut wrong = Vec::new();
    for target in ["elf", "arm64", "x86_64"] {
        let app = open(fixture(&format!("layout/built/{target}")));
        let answers = std::fs::read_to_string(fixture(&format!("layout/built/{target}.tsv"))).unwrap();
        assert!(answers.lines().filter(|line| line.starts_with("Layout.")).count() >= 80);
        for mode in [Mode::Stated, Mode::RulesAlone] {
            let rows = types(&app, mode);
            for (name, expected) in answers.lines().map(|line| line.split_once('\t').unwrap()) {
                let needs_metadata = target != "elf" && depends_on_array(name);
                let found = answer(named(&rows, name));
                if found.as_deref() != Some(expected) && !(mode == Mode::RulesAlone && needs_metadata) {
                    let why = &named(&rows, name).body().unknown;
                    wrong.push(format!("{target} {mode:?} {name}: {found:?} {why:?}, not {expected:?}"));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// Every way in which the rules differ from what an app states, and how many types were compared.
fn disagreements(app: &App, skip: impl Fn(&str) -> bool) -> (Vec<String>, usize) {
    let (mut wrong, mut compared) = (Vec::new(), 0);
    for (stated, computed) in types(app, Mode::Stated).iter().zip(&types(app, Mode::RulesAlone)) {
        if !stated.body().stated || computed.body().unknown.is_some() || skip(&stated.name) {
            continue;
        }
        compared += 1;
        let [read, ruled] = [stated, computed].map(|row| (answer(row), row.value.extra_inhabitants));
        if read != ruled {
            wrong.push(format!("{}: states {read:?}, computed {ruled:?}", stated.name));
        }
    }
    (wrong, compared)
}

#[test]
fn fixtures_state_the_extra_inhabitants_that_the_rules_give() {
    let mut wrong = Vec::new();
    for target in ["elf", "arm64", "x86_64"] {
        let app = open(fixture(&format!("layout/built/{target}")));
        let (found, compared) = disagreements(&app, |name| target != "elf" && depends_on_array(name));
        assert!(compared > 240, "{target}: {compared}");
        wrong.extend(found.into_iter().map(|line| format!("{target} {line}")));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_corpus_states_what_the_rules_give() {
    let (mut wrong, mut total) = (Vec::new(), 0);
    for id in corpus_binaries() {
        let (found, compared) = disagreements(&open(corpus(&id)), |_| false);
        println!("{id}: {compared} compared");
        total += compared;
        wrong.extend(found.into_iter().map(|line| format!("{id} {line}")));
    }
    assert!(wrong.is_empty(), "{} of {total}:\n{}", wrong.len(), wrong.join("\n"));
    assert!(total > 5000, "{total}");
}

/// With `--nocapture`, this prints the table in docs/types.md.
#[test]
fn most_sizes_are_known() {
    for id in corpus_binaries() {
        let rows = types(&open(corpus(&id)), Mode::Stated);
        let (classes, values): (Vec<_>, Vec<_>) =
            rows.iter().filter(|row| !row.is_generic).partition(|row| row.instance.is_some());
        let sized = classes.iter().filter(|row| row.body().unknown.is_none()).count();
        let modelled = values.iter().filter(|row| !row.value.modelled.is_empty()).count();
        println!("{id}: {sized} of {} classes sized; {modelled} values modelled", classes.len());
        let mut culprits = BTreeMap::<_, usize>::new();
        for why in values.iter().filter_map(|row| row.value.unknown.as_ref()) {
            *culprits.entry(why.culprit()).or_default() += 1;
        }
        let known = values.len() - culprits.values().sum::<usize>();
        let mut culprits: Vec<_> = culprits.into_iter().collect();
        culprits.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        println!("{id}: {known} of {} known; {:?}", values.len(), &culprits[..culprits.len().min(8)]);
        assert!(known * 100 >= values.len() * 98, "{id}: {known} of {}", values.len());
    }
}

#[test]
fn a_missing_library_leaves_exact_offsets_before_it_and_a_lower_bound() {
    let alone = open_files(dropped(&fixture("layout/built/arm64/libLayout.dylib")));
    let rows = types(&alone, Mode::Stated);
    let connection = &named(&rows, "Layout.Connection").value;
    assert_eq!(connection.unknown, Some(Unknown::External("Evolving.Link".into())));
    let offsets: Vec<_> = connection.fields().iter().map(|field| field.offset).collect();
    assert_eq!(offsets, [Some(0), None, None, None]);
    assert_eq!((connection.size, connection.storage()), (24, None));
    assert_eq!(connection.size_in_words(), "at least 24 bytes");
    assert_eq!(
        named(&rows, "Layout.Button").body().unknown,
        Some(Unknown::Superclass("Evolving.Widget".into()))
    );
}
