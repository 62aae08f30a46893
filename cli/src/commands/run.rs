//! `swiftscope run`: a program's output and allocations, from the interpreter.

use std::collections::BTreeMap;
use std::io::Write;

use anyhow::Result;
use swiftscope_analyzer::{Allocation, Ended, Returned, Run};
use swiftscope_model::format;

use crate::app::OpenApp;
use crate::input::Input;
use crate::{output, progress};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// Start here instead of at the entry point: an address, a symbol, or words of its name
    #[arg(long, value_name = "FUNCTION", allow_hyphen_values = true)]
    function: Option<String>,
    /// Stop after this many instructions, those of the library included [default: 500000000]
    #[arg(long, value_name = "COUNT")]
    max_instructions: Option<u64>,
    /// How many of the lines that allocate are listed without --json
    #[arg(long, value_name = "COUNT", default_value_t = 20)]
    limit: usize,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// The function's arguments, as Swift literals: 3, true, text, nil, '[1, 2]', 'Point(x: 1, y: 2)'
    #[arg(last = true, value_name = "ARGUMENT")]
    arguments: Vec<String>,
}

pub fn run(args: &Args) -> Result<()> {
    let app = OpenApp::open_binary(&args.input)?;
    let images = app.images(args.input.options.image.as_deref())?;
    let run = progress::run(async |job| {
        app.opened.run(&images, args.function.as_deref(), &args.arguments, args.max_instructions, job).await
    })?;
    if args.json {
        return app.print_document(run, images.into_iter().map(|image| (image, ())));
    }
    let mut out = output::stdout();
    for line in run.output.lines() {
        writeln!(out, "{}", Vec::from_iter(line.split('\t').map(output::printable)).join("\t"))?;
    }
    writeln!(out, "{}{}", if run.output.is_empty() { "" } else { "\n" }, output::printable(&ending(&run)))?;
    match &run.returned {
        Some(Returned::Value(value)) => writeln!(out, "It returned {}", output::printable(value))?,
        Some(Returned::Error(error)) => writeln!(out, "It threw {}", output::printable(error))?,
        None => {}
    }
    write_allocations(&mut out, &run.allocations, args.limit)?;
    Ok(out.flush()?)
}

fn ending(Run { ended, reason, source, instructions, .. }: &Run) -> String {
    let verb = match ended {
        Ended::Finished => "Finished",
        Ended::Trapped => "Trapped",
        Ended::Stopped => "Stopped",
    };
    let place = source.as_ref().map(|line| format!(" at {line}")).unwrap_or_default();
    let reason = reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
    format!("{verb}{place} after {}{reason}", format::counted(*instructions, "instruction"))
}

/// The lines that allocate most come first.
fn write_allocations(out: &mut impl Write, allocations: &[Allocation], limit: usize) -> Result<()> {
    let mut totals = BTreeMap::<_, (u64, u64)>::new();
    for Allocation { bytes, kind, source } in allocations {
        let (count, total) = totals.entry((source, kind.to_string())).or_default();
        (*count, *total) = (*count + 1, *total + u64::from(*bytes));
    }
    let mut rows = Vec::from_iter(totals);
    rows.sort_by_key(|(_, totals)| std::cmp::Reverse(*totals));
    writeln!(out, "Its own code made {}", format::counted(allocations.len() as u64, "allocation"))?;
    for ((source, kind), (count, bytes)) in rows.into_iter().take(limit) {
        let source = source.as_ref().map(|line| output::printable(&line.to_string())).unwrap_or_default();
        let row = format!("{:>9}  {:>10}  {kind:<10}  {source}", format::count(count), format::bytes(bytes));
        writeln!(out, "{}", row.trim_end())?;
    }
    Ok(())
}
