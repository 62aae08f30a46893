//! Closure contexts and async functions, against the compiler's IR, the symbol table and the corpus.

mod async_functions;
mod contexts;
mod scenes;

use crate::App;
use crate::tests::support;

const BUILDS: [&str; 7] =
    ["arm64-Onone", "arm64-O", "arm64-Osize", "x86_64-Onone", "x86_64-O", "elf-Onone", "elf-O"];
/// The Mach-O build that also comes stripped: its outlined and merged code is the hardest to read without names.
const STRIPPED: &str = "arm64-Osize";

fn open(build: &str) -> App {
    support::open(support::fixture(&format!("closures/built/{build}")))
}

/// The function and the value of each of the IR's facts of one kind, in the IR's order.
fn facts(build: &str, kind: &str) -> Vec<(String, String)> {
    let rows = support::table(&support::fixture(&format!("closures/built/{build}.tsv")));
    let rows = rows.into_iter().filter(|row| row["fact"] == kind);
    let facts: Vec<_> = rows.map(|row| (row["function"].clone(), row["value"].clone())).collect();
    assert!(!facts.is_empty(), "{build} has no {kind}");
    facts
}

/// The address of one of the IR's symbols.
fn address(app: &App, symbol: &str) -> crate::image::Address {
    let binary = &app.binaries[0];
    let prefix = if binary.image.is_macho() { "_" } else { "" };
    let found = binary.names.symbols().unwrap().named(&format!("{prefix}{symbol}"));
    found.unwrap_or_else(|| panic!("no symbol is called {symbol}")).address
}
