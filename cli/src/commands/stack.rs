//! `swiftscope stack`: the deepest chains of calls, and recursion.

use std::io::Write;

use anyhow::Result;
use swiftscope_model::{Stack, StackFrame, format};

use crate::app::OpenApp;
use crate::input::Input;
use crate::{output, progress};

const LONGEST_NAME: usize = 100;
const THREAD_STACK: u64 = 512 << 10;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// Only what this function leads to: an address, a symbol, or words of its name
    #[arg(long, value_name = "FUNCTION", allow_hyphen_values = true)]
    from: Option<String>,
    /// How many chains are listed, and without --json how many cycles [default: 5, and 100 with --json]
    #[arg(long, value_name = "COUNT")]
    limit: Option<usize>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let app = OpenApp::open_binary(&args.input)?;
    let images = app.images(args.input.options.image.as_deref())?;
    let limit = args.limit.unwrap_or(if args.json { 100 } else { 5 });
    let stack = progress::run(async |job| app.opened.stack(&images, args.from.as_deref(), limit, job).await)?;
    if args.json {
        return app.print_document(stack, images.into_iter().map(|image| (image, ())));
    }
    let mut out = output::stdout();
    write_stack(&mut out, &stack, limit)?;
    crate::table::Group::all(&app, images).iter().try_for_each(|group| group.write_problems(&mut out))?;
    Ok(out.flush()?)
}

fn write_stack(out: &mut impl Write, Stack { chains, cycles, .. }: &Stack, limit: usize) -> Result<()> {
    let size = |bytes, at_least| format!("{}{}", if at_least { "≥ " } else { "" }, format::bytes(bytes));
    match cycles.len() {
        0 => writeln!(
            out,
            "No recursion through direct calls or the app’s tables. Closures are not followed.\n"
        )?,
        count => {
            writeln!(out, "Recursion: {} of {}\n", count.min(limit), format::counted(count as u64, "cycle"))?
        }
    }
    for cycle in cycles.iter().take(limit) {
        writeln!(
            out,
            "  {} a turn{}: at most {} fit in 512 KiB, and {} in 1 MiB",
            size(cycle.bytes, cycle.at_least),
            if cycle.certain { "" } else { ", if a table leads back" },
            format::count(cycle.turns_in_512_kib),
            format::count(cycle.turns_in_1_mib),
        )?;
        write_frames(out, &cycle.functions)?;
    }
    writeln!(out, "Deepest chains of direct calls\n")?;
    for chain in chains {
        let mark =
            if chain.bytes > THREAD_STACK { ": more than the 512 KiB of a secondary thread" } else { "" };
        writeln!(out, "  {}{mark}", size(chain.bytes, chain.at_least))?;
        write_frames(out, &chain.frames)?;
    }
    Ok(())
}

fn write_frames(out: &mut impl Write, frames: &[StackFrame]) -> Result<()> {
    for StackFrame { function, frame_bytes, source } in frames {
        let bytes = frame_bytes.map_or("unknown".into(), |bytes| format::bytes(bytes.into()));
        let source = source.as_ref().map(|line| format!("  {line}")).unwrap_or_default();
        let name = format!("{}{source}", format::shorten(&function.name, LONGEST_NAME));
        writeln!(out, "  {bytes:>12}  {}", output::printable(&name))?;
    }
    Ok(writeln!(out)?)
}
