//! `swiftscope check`: holds an app against a budget.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use serde::Serialize;
use swiftscope_analyzer::{Budget, Offender, Outcome, Report, SCHEMA, Snapshot, document, limits};
use swiftscope_model::{Arch, Refusal, format};

use crate::app::OpenApp;
use crate::input::Input;
use crate::reports::Format;
use crate::{files, output, progress};

const OVER_BUDGET: u8 = 1;

const EXAMPLES: &str = r#"Examples:
  swiftscope check App.xcarchive --budget budget.toml
  swiftscope check App.xcarchive --budget budget.toml --baseline baseline.json --markdown

A budget, in which every key is optional:
  max_conformances = 50000             # in all images together
  max_conformances_per_module = 8000
  max_scan_pages = 300
  max_frame_bytes = 16384
  max_type_bytes = 1024
  max_async_context_bytes = 4096
  max_closure_context_bytes = 1024

  [modules.Checkout]                   # takes max_conformances and the four sizes
  max_conformances = 2000

  [growth]                             # over --baseline; takes any key from the top
  max_conformances = "2%"
  max_newly_boxed_types = 0

  [exceptions]
  functions = ["Editor.render(into:)"]
  types = ["API.Generated.*"]
  modules = ["SwiftProtobuf"]
  images = ["VendorSDK"]               # need not be opened or read in full
  problems = ["the capture descriptor at *"]"#;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// The limits, in TOML
    #[arg(long, value_name = "FILE")]
    budget: PathBuf,
    /// The build that growth is measured from, or its saved report
    #[arg(long, value_name = "OLD")]
    baseline: Option<PathBuf>,
    /// Names for the baseline, as --symbols gives them for the app
    #[arg(long, value_name = "DSYM|MAP|BINARY", requires = "baseline")]
    baseline_symbols: Vec<PathBuf>,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let text = files::read_text(&args.budget, "a budget", limits::BUDGET_BYTES)?;
    let budget = Budget::parse(&text).with_context(|| args.budget.display().to_string())?;

    let Input { path, options } = &args.input;
    let (arch, image) = (options.arch, options.image.as_deref());
    let baseline = |path: &PathBuf| OpenApp::open(path, arch, &args.baseline_symbols)?.report(image);
    let baseline = args.baseline.as_ref().map(baseline).transpose()?;
    let app = OpenApp::open(path, arch, &options.symbols)?;
    let only = app.image(image)?;
    let (report, outcome) =
        progress::run(async |job| app.opened.check(only, &budget, baseline.as_ref(), job).await)?;

    let printed = match args.format.json {
        true => print_json(&report, &outcome),
        false => args.format.print(&document::check(&outcome)),
    };
    // A reader that leaves early, as `head` does, must not turn a failed check into a pass.
    printed.or_else(|error| if output::is_closed_pipe(&error) { Ok(()) } else { Err(error) })?;
    outcome.offenders.iter().for_each(annotate);
    if let [first, others @ ..] = &outcome.gaps[..] {
        let others = if others.is_empty() { String::new() } else { format!(" And {} more.", others.len()) };
        bail!("not judged: {} {}{others}", first.cause, first.remedy);
    }
    Ok(if outcome.passed() { ExitCode::SUCCESS } else { ExitCode::from(OVER_BUDGET) })
}

fn annotate(Offender { key, name, value, limit, source, .. }: &Offender) {
    if let Some(source) = source {
        let [value, limit] = [value, limit].map(|bytes| format::count(*bytes));
        output::annotate("error", source, &format!("{name} takes {value} bytes, and {key} allows {limit}"));
    }
}

fn print_json(report: &Report, outcome: &Outcome) -> Result<()> {
    #[derive(Serialize)]
    struct Output<'a> {
        schema: u32,
        images: Vec<Image<'a>>,
        refused: &'a [Refusal],
        passed: bool,
        #[serde(flatten)]
        outcome: &'a Outcome,
    }

    #[derive(Serialize)]
    struct Image<'a> {
        name: &'a str,
        arch: Arch,
        problems: &'a [String],
    }

    let images = report.images.iter().map(|Snapshot { name, arch, problems, .. }| Image {
        name,
        arch: *arch,
        problems,
    });
    output::print_json(&Output {
        schema: SCHEMA,
        images: images.collect(),
        refused: &report.refused,
        passed: outcome.passed(),
        outcome,
    })
}
