//! `swiftscope calls`: who calls a function, and what it calls.

use std::io::Write;

use anyhow::Result;
use swiftscope_model::{CallKind, CallSite, Calls, NamedFunction, format};

use crate::app::OpenApp;
use crate::input::Input;
use crate::{output, progress};

/// How many of a site's candidates are named. JSON has them all.
const MOST_CANDIDATES: usize = 6;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// An address, a symbol, or words of its name
    #[arg(allow_hyphen_values = true)]
    function: String,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let app = OpenApp::open_binary(&args.input)?;
    let images = app.images(args.input.options.image.as_deref())?;
    let calls = progress::run(async |job| app.opened.calls(&images, &args.function, job).await)?;
    if args.json {
        app.print_document(calls, images.into_iter().map(|image| (image, ())))
    } else {
        print(&calls)
    }
}

fn print(Calls { function, callers, possible_callers, sites }: &Calls) -> Result<()> {
    let mut out = output::stdout();
    writeln!(out, "{}", describe(function))?;
    for (noun, callers) in [("direct caller", callers), ("possible caller", possible_callers)] {
        if noun == "direct caller" || !callers.is_empty() {
            writeln!(out, "\n{}", format::counted(callers.len() as u64, noun))?;
        }
        callers.iter().try_for_each(|caller| writeln!(out, "  {}", describe(caller)))?;
    }
    writeln!(out, "\n{}", format::counted(sites.len() as u64, "call site"))?;
    for site in sites {
        let place = site.source.as_ref().map_or_else(|| format!("{:#x}", site.address), ToString::to_string);
        let marks = [(site.tail, ", tail"), (site.in_loop, ", in a loop")];
        let marks: String = marks.iter().filter(|(applies, _)| *applies).map(|(_, mark)| *mark).collect();
        let line = format!("{place}  {}{marks}  {}", site.kind.to_string().replace('_', " "), target(site));
        writeln!(out, "  {}", output::printable(line.trim_end()))?;
    }
    Ok(out.flush()?)
}

fn describe(function: &NamedFunction) -> String {
    let (address, image) =
        (function.address.unwrap_or_default(), function.image.as_deref().unwrap_or_default());
    output::printable(&format!("{}  ({address:#x} in {image})", function.name))
}

fn target(CallSite { kind, through, callees, .. }: &CallSite) -> String {
    let mut names: Vec<_> = callees.iter().take(MOST_CANDIDATES).map(|callee| callee.name.clone()).collect();
    names.extend(
        (callees.len() > MOST_CANDIDATES).then(|| format!("{} more", callees.len() - MOST_CANDIDATES)),
    );
    match (kind, through.as_deref().unwrap_or_default(), names.join("; ")) {
        (CallKind::Direct, _, name) => name,
        (_, through, names) if names.is_empty() => through.into(),
        (_, "", names) => format!("may reach {names}"),
        (_, through, names) => format!("{through}: may reach {names}"),
    }
}
