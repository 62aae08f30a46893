//! Machine code: frames, call sites and casts, against the compiler's answers and the corpus's unwind tables.

mod calls;
mod casts;
mod damaged;
mod fixes;
mod frames;
mod lines;
mod names;
mod receivers;
mod scenes;
mod unwind;

use crate::App;
use crate::analysis::functions::{self, Summary};
use crate::tests::support;

/// The builds of `Code.swift` that have symbols.
const BUILDS: [&str; 7] = [
    "arm64-Onone",
    "arm64-O",
    "arm64-outlined",
    "x86_64-Onone",
    "x86_64-O",
    "elf-x86_64-Onone",
    "elf-x86_64-O",
];
/// Those that have a stripped twin.
const STRIPPED: [&str; 4] = ["arm64-O", "arm64-outlined", "x86_64-O", "elf-x86_64-O"];

fn built(name: &str) -> App {
    support::open(support::fixture(&format!("code/built/{name}")))
}

fn summaries(app: &App) -> Vec<Summary> {
    support::analyze(app, async |subject| functions::summaries(subject).await.collect())
}

fn named<'a>(functions: &'a [Summary], name: &str) -> &'a Summary {
    let function = functions.iter().find(|function| function.name.as_deref() == Some(name));
    function.unwrap_or_else(|| panic!("no function is called {name}"))
}
