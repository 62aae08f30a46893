//! Seeded damage to our own fixtures, sent through every query and scene.

use crate::tests::support;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::fuzzing::{TARGETS, exercise};
use object::{Object, ObjectSection};
use swiftscope_model::ListKind;

/// Every list that has rows of its own.
const LISTS: [ListKind; 6] = [
    ListKind::Conformances,
    ListKind::Types,
    ListKind::Dispatch,
    ListKind::Functions,
    ListKind::Casts,
    ListKind::Closures,
];

/// `SWIFTSCOPE_MUTANTS=5000` makes a longer run of the same test.
fn mutants() -> u64 {
    std::env::var("SWIFTSCOPE_MUTANTS").map_or(40, |count| count.parse().unwrap())
}

/// The header, each section, and the whole file. Most of a small binary is padding, so damage is aimed.
fn targets(bytes: &[u8]) -> Vec<Range<usize>> {
    let file = object::File::parse(bytes).unwrap();
    let sections = file.sections().filter_map(|section| section.file_range()).filter(|(_, size)| *size >= 8);
    sections
        .map(|(start, size)| start as usize..(start + size) as usize)
        .chain([0..2048, 0..bytes.len()])
        .collect()
}

fn damage(bytes: &mut [u8], targets: &[Range<usize>], random: &mut fastrand::Rng) {
    for _ in 0..random.usize(1..40) {
        let target = random.choice(targets).unwrap();
        let mut pick = || random.usize(target.start..=target.end - 4) & !3;
        let (at, other) = (pick(), pick());
        let word = |at: usize| u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap());
        let value = match random.u8(..7) {
            0 => word(at) ^ 1 << random.u32(..32),
            1 => random.choice([0, 1, u32::MAX, i32::MAX as u32, 1 << 31, 0xffff]).unwrap(),
            2 => word(other),
            // A relative pointer to what another one points at, or just behind itself: these make cycles.
            3 => word(other).wrapping_add(other as u32).wrapping_sub(at as u32),
            4 => (4 * random.u32(..8)).wrapping_neg(),
            5 => word(at).wrapping_add(random.u32(..64)),
            _ => random.u32(..),
        };
        bytes[at..at + 4].copy_from_slice(&value.to_le_bytes());
    }
}

fn survives_damage(path: &str) {
    let original = std::fs::read(support::fixture(path)).unwrap();
    let targets = targets(&original);
    let (mut scenes, mut failed) = (0, Vec::new());
    for seed in 0..mutants() {
        let mut bytes = original.clone();
        damage(&mut bytes, &targets, &mut fastrand::Rng::with_seed(seed));
        let ask_everything = || {
            let Some(app) = exercise::open(&bytes) else { return };
            exercise::pages(&app);
            scenes +=
                LISTS.map(|kind| exercise::list(&app, kind, 6, seed as usize * 7)).iter().sum::<usize>();
            exercise::reports(&app.into());
        };
        failed.extend(catch_unwind(AssertUnwindSafe(ask_everything)).err().map(|_| seed));
    }
    assert_eq!(failed, [0; 0], "these seeds of {path} panic");
    assert!(scenes as u64 > mutants(), "most mutants of {path} should open and have scenes");
}

#[test]
fn conformances_of_every_shape() {
    survives_damage("formats/built/arm64-opcodes");
}

#[test]
fn objective_c_classes() {
    survives_damage("dispatch/built/views-relative");
}

#[test]
fn class_hierarchies() {
    survives_damage("dispatch/built/park-stripped");
}

#[test]
fn arm64_code() {
    survives_damage("code/built/arm64-outlined");
}

#[test]
fn x86_64_code_in_elf() {
    survives_damage("code/built/elf-x86_64-O");
}

#[test]
fn layouts() {
    survives_damage("layout/built/arm64/libLayout.dylib");
}

#[test]
fn closures_and_async_functions() {
    survives_damage("closures/built/arm64-Onone");
}

#[test]
fn programs_that_are_run() {
    let builds = ["casts", "functions", "generic_types", "task_groups"].map(super::run::Build::all_of);
    let builds = builds.as_flattened();
    let (mut begun, mut failed) = (0, Vec::new());
    for seed in 0..mutants() {
        let mut bytes = builds[seed as usize % builds.len()].binary().to_vec();
        let targets = targets(&bytes);
        damage(&mut bytes, &targets, &mut fastrand::Rng::with_seed(seed));
        let run = || exercise::open(&bytes).is_some_and(|app| exercise::run(&app, &Default::default()));
        match catch_unwind(run) {
            Ok(has_begun) => begun += u64::from(has_begun),
            Err(_) => failed.push(seed),
        }
    }
    assert_eq!(failed, [0; 0], "these seeds panic");
    assert!(begun > mutants() / 4, "only {begun} mutants began to run");
}

/// Text is damaged by its own pieces, so that most of a mutant is still read.
fn survives_edits(name: &str, originals: &[String], least_read: u64) {
    let (_, target) = TARGETS.into_iter().find(|(own, _)| *own == name).unwrap();
    let pieces =
        ["ffffffffffffffff", "18446744073709551615", "0", "\n", "\t", " ", ":", ";", "<", "\"", "é", "+0x"];
    let mut read = 0;
    for seed in 0..mutants() {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut bytes = originals[seed as usize % originals.len()].clone().into_bytes();
        for _ in 0..random.usize(1..6) {
            let [at, other] = [(); 2].map(|()| random.usize(..bytes.len() - 8));
            // Every other mutant keeps its form, and has only other numbers.
            if seed / originals.len() as u64 % 2 == 1 {
                let start = bytes[at..].iter().position(u8::is_ascii_digit).map_or(at, |gap| at + gap);
                let end = start + bytes[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
                bytes.splice(
                    start..end,
                    random.choice(["18446744073709551615", "4294967296", "1", "7"]).unwrap().bytes(),
                );
                continue;
            }
            let piece = if random.bool() {
                random.choice(pieces).unwrap().into()
            } else {
                bytes[other..other + 8].to_vec()
            };
            bytes.splice(at..at + random.usize(..8), piece);
        }
        read += u64::from(catch_unwind(|| target(&bytes)).unwrap_or_else(|_| panic!("seed {seed} panics")));
    }
    assert!(read >= least_read, "many mutants should be read");
}

#[test]
fn profiles() {
    let script = |name| super::profile::recording(name).lines().take(60).collect::<Vec<_>>().join("\n");
    let folded = "depot;main;$s5Depot4planyS2iF 7\nmain<6da9>;Depot.run;[depot <31fc>];libc`malloc+0x4 2\n";
    let originals = [
        script("flat-mapped.txt"),
        script("bare.txt").replace("-bare", ""),
        folded.into(),
        include_str!("../fuzzing/seed.xml").into(),
    ];
    survives_edits("profile", &originals, mutants() / 4);
}

#[test]
fn crash_reports() {
    survives_edits("crash_report", &[include_str!("../fuzzing/seed.ips").into()], 1);
}

#[test]
fn the_arguments_of_a_run() {
    let order = r#"Order(item: "a cup of t\u{65}a", quantity: 0x3, price: 2.5, origin: .init(x: 1, y: 2))"#;
    survives_edits(
        "arguments",
        &[order.into(), "\"Ada Lovelace, Countess, of Ockham Park in Surrey\"\ntrue".into()],
        1,
    );
}
