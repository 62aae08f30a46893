//! `swiftscope demangle`

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Read, Write};

use anyhow::{Context, Result};
use swiftscope_demangle::{Style, demangle, split_at_symbols};

use crate::output;

/// A longer line is copied in pieces, so that input without line ends does not fill memory.
const LONGEST_LINE: u64 = 16 << 20;

#[derive(clap::Args)]
pub struct Args {
    /// Symbols to demangle. Without any, standard input is copied with its symbols demangled
    symbols: Vec<String>,
    /// Print names as source reads, without modules and types
    #[arg(long)]
    simplified: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let style = if args.simplified { Style::Simplified } else { Style::Full };
    let mut out = output::stdout();
    for symbol in &args.symbols {
        write_demangled(&mut out, symbol, style)?;
        writeln!(out)?;
    }
    if args.symbols.is_empty() {
        filter(&mut out, style)?;
    }
    Ok(out.flush()?)
}

fn filter(out: &mut impl Write, style: Style) -> Result<()> {
    let mut input = BufReader::with_capacity(64 << 10, io::stdin());
    let mut line = Vec::new();
    while input
        .by_ref()
        .take(LONGEST_LINE)
        .read_until(b'\n', &mut line)
        .context("cannot read standard input")?
        > 0
    {
        for chunk in line.utf8_chunks() {
            write_demangled(out, chunk.valid(), style)?;
            out.write_all(chunk.invalid())?;
        }
        line.clear();
        // The next read may wait, as it does on a live log.
        if !input.buffer().contains(&b'\n') {
            out.flush()?;
        }
    }
    Ok(())
}

fn write_demangled(out: &mut impl Write, text: &str, style: Style) -> io::Result<()> {
    split_at_symbols(text).try_for_each(|piece| match demangle(piece, style) {
        Cow::Borrowed(unchanged) => out.write_all(unchanged.as_bytes()),
        // Punycode can spell control characters.
        Cow::Owned(name) => out.write_all(output::printable(&name).as_bytes()),
    })
}
