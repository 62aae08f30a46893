//! Compares this crate with `swift-demangle` on a file of symbols, one a line: what each prints, and how fast.
//!
//! Usage: `compare SYMBOLS COMMAND…`, where the command reads symbols and prints one line for each, such as
//! `swift-demangle --compact`. Differences go to standard output and the totals to standard error.

use std::error::Error;
use std::fs::{self, File};
use std::process::{Command, ExitCode};
use std::time::Instant;

use swiftscope_demangle::{Style, demangle};

/// The least share of symbols that must be read, and of the reference's that must match.
const REQUIRED_SHARE: f64 = 0.999;

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [path, program, program_arguments @ ..] = &arguments[..] else {
        return Err("usage: compare SYMBOLS COMMAND…".into());
    };

    let start = Instant::now();
    let reference = Command::new(program).args(program_arguments).stdin(File::open(path)?).output()?;
    let their_time = start.elapsed();
    let theirs = String::from_utf8(reference.stdout)?;

    let start = Instant::now();
    let symbols = fs::read_to_string(path)?;
    let ours: Vec<_> = symbols.lines().map(|symbol| demangle(symbol, Style::Full)).collect();
    let our_time = start.elapsed();

    if ours.is_empty() || theirs.lines().count() != ours.len() {
        return Err(
            format!("{program} printed {} lines for {} symbols", theirs.lines().count(), ours.len()).into()
        );
    }
    let (mut we_read, mut they_read, mut equal) = (0, 0, 0);
    for ((symbol, ours), theirs) in symbols.lines().zip(&ours).zip(theirs.lines()) {
        we_read += u32::from(ours != symbol);
        they_read += u32::from(theirs != symbol);
        equal += u32::from(theirs != symbol && ours == theirs);
        if ours == symbol || (theirs != symbol && ours != theirs) {
            println!("{symbol}\n  ours:   {ours}\n  theirs: {theirs}");
        }
    }
    eprintln!("{} symbols; we read {we_read} in {our_time:.2?}", ours.len());
    eprintln!("the reference reads {they_read} in {their_time:.2?}; we print the same for {equal}");
    let is_good = f64::from(we_read) >= REQUIRED_SHARE * ours.len() as f64
        && f64::from(equal) >= REQUIRED_SHARE * f64::from(they_read);
    Ok(if is_good { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
