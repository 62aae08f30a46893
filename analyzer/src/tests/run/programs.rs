//! Whole programs, from their entry points. `cargo test run::programs::NAME` runs one.

use super::Build;
use crate::tests::support::fixture;
use crate::{Ended, Run};

/// Each build prints what it really does, and each ELF makes the very allocations that it makes under qemu.
fn agrees(build: &Build, ended: Ended) -> Run {
    let (run, title) = (build.run(), &build.title);
    assert_eq!(
        (run.ended, run.output.as_str()),
        (ended, build.answer("output.txt")),
        "{title}: {:?}",
        run.reason
    );
    if build.is_elf {
        let real = build.answer("allocations.txt").lines().map(|line| line.split_once(' ').unwrap().1);
        let mut real = Vec::from_iter(real.map(String::from));
        let mut ours = Vec::from_iter(run.allocations.iter().map(|allocation| allocation.bytes.to_string()));
        // Its tasks really allocate on several threads at once, in no fixed order.
        if build.name == "cancellation" {
            real.sort();
            ours.sort();
        }
        assert_eq!(ours, real, "{title}");
    }
    run
}

fn finishes(name: &str) {
    Build::all_of(name).iter().for_each(|build| _ = agrees(build, Ended::Finished));
}

/// Its Linux build needs more of Foundation than is modelled, and only says what the program prints.
fn finishes_on_darwin(name: &str) {
    Build::all_of(name)
        .iter()
        .filter(|build| !build.is_elf)
        .for_each(|build| _ = agrees(build, Ended::Finished));
}

/// It traps at the marked line. The real runtime prints the reason only sometimes; where it does, it has these words.
fn traps(name: &str, words: &str) {
    let source = std::fs::read_to_string(fixture(&format!("run/programs/{name}.swift"))).unwrap();
    let line = source.lines().position(|line| line.ends_with("// traps")).unwrap() + 1;
    for build in Build::all_of(name) {
        let (Run { reason, source, .. }, title) = (agrees(&build, Ended::Trapped), &build.title);
        let (reason, real) = (reason.unwrap(), build.answer("trap.txt"));
        assert!(reason.contains(words) && (real.is_empty() || real.contains(words)), "{title}: {reason}");
        let source = source.map(|source| source.to_string()).unwrap_or_default();
        assert!(source.ends_with(&format!("{name}.swift:{line}")), "{title}: {source}");
    }
}

/// It is stopped at a limit, and what it printed stays.
fn is_stopped(name: &str, output: &str, limit: &str) {
    // The system makes no difference here, and each run is long.
    for build in Build::all_of(name).iter().filter(|build| !build.is_elf) {
        let run = build.run();
        assert_eq!((run.ended, run.output.as_str()), (Ended::Stopped, output), "{}", build.title);
        let reason = run.reason.unwrap();
        assert!(
            reason.starts_with("it reached the limit of") && reason.contains(limit),
            "{}: {reason}",
            build.title
        );
    }
}

macro_rules! programs {
    ($($check:ident { $($name:ident $(($($argument:expr),*))?),* $(,)? })*) => {
        const LISTED: &[&str] = &[$($(stringify!($name),)*)*];
        $($(
            #[test]
            fn $name() {
                $check(stringify!($name) $($(, $argument)*)?);
            }
        )*)*
    };
}

programs! {
    finishes {
        actors, arrays, associated_types, async_calls, async_sequences, cancellation, cast_rules, casts,
        classes, closures, collection_methods, compute, copy_on_write, delegates, dictionaries, enums, errors,
        existentials, formats, functions, generic_classes, generic_functions, generic_layouts, generic_types, hashed_indices, hello,
        higher_order, indirect_enums, language_features, library_protocols, linked_tree, long_chain, mirrors,
        numbers, opaque_generics, optionals, ownership, printing, properties, ranges, results, retain_cycle,
        sets, strings, structs, task_groups, text_methods, tuples, variables, weak_references,
    }
    finishes_on_darwin { foundation, messages }
    traps {
        trap_bounds("Index out of range"),
        trap_cast("Could not cast value of type 'Swift.String'"),
        trap_division("Division by zero"),
        trap_fatal_error("port 80000 is too high"),
        trap_overflow("arithmetic overflow"),
        trap_try("unexpectedly raised an error: trap_try.Broken()"),
        trap_unowned("Attempted to read an unowned reference"),
        trap_unwrap("Unexpectedly found nil while unwrapping an Optional value"),
    }
    is_stopped {
        endless_allocation("hoarding\n", "MiB"),
        endless_loop("searching\n", "instructions"),
        endless_recursion("descending\n", ""),
    }
}

#[test]
fn every_program_is_listed() {
    for entry in std::fs::read_dir(fixture("run/programs")).unwrap() {
        let path = entry.unwrap().path();
        assert!(LISTED.contains(&path.file_stem().unwrap().to_str().unwrap()), "{}", path.display());
    }
}

#[test]
fn apples_index_of_a_set_stops_the_run_and_an_arrays_does_not() {
    const LLD_AND_ITS_VERSION: [u8; 8] = [4, 0, 0, 0, 7, 1, 19, 0];
    let [mut build, ..] = Build::all_of("hashed_indices");
    let binary = build.files.get_mut("hashed_indices").unwrap();
    let tool = memchr::memmem::find(binary, &LLD_AND_ITS_VERSION).unwrap();
    binary[tool] = object::macho::TOOL_LD.0 as u8;
    let opened = build.open();
    let reason = |function| super::run(&opened, Some(function), &[]).unwrap().reason.unwrap_or_default();
    assert_eq!(reason("inArray()"), "");
    assert!(reason("inSet()").contains("Set.firstIndex(of:)"), "{}", reason("inSet()"));
    assert!(
        reason("inDictionary()").contains("index of a set or a dictionary"),
        "{}",
        reason("inDictionary()")
    );
}
