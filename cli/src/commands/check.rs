//! `swiftscope check`: holds an app against a budget.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use serde::Serialize;
use swiftscope_analyzer::report::budget::{self, Budget, Outcome};
use swiftscope_analyzer::report::{Report, SCHEMA, Snapshot, document};
use swiftscope_model::Arch;

use crate::app::OpenApp;
use crate::input::Input;
use crate::output;
use crate::reports::{self, Format};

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
  modules = ["SwiftProtobuf"]"#;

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
    let path = args.budget.display();
    let text = crate::files::read_text(&args.budget, "a budget", swiftscope_analyzer::limits::BUDGET_BYTES)?;
    let budget = Budget::parse(&text).map_err(|reason| anyhow!("{path}: {reason}"))?;

    let (options, named_frame_bytes) = (&args.input.options, budget.named_frame_bytes());
    let baseline =
        |path: &PathBuf| reports::baseline(path, options, &args.baseline_symbols, named_frame_bytes);
    let baseline = args.baseline.as_ref().map(baseline).transpose()?;
    let opened = OpenApp::open(&args.input.path, options.arch, &options.symbols)?;
    let report = reports::of(&opened, options.image.as_deref(), named_frame_bytes)?;
    let outcome = budget::check(&budget, &report.images, baseline.as_ref().map(|old| &old.images[..]))
        .map_err(|reason| anyhow!(reason))?;

    let printed = match args.format.json {
        true => print_json(&report, &outcome),
        false => args.format.print(&document::check(&outcome, usize::MAX)),
    };
    match printed {
        // A reader that leaves early, as `head` does, must not turn a failed check into a pass.
        Err(error) if !output::is_closed_pipe(&error) => Err(error),
        _ if outcome.offenders.is_empty() => Ok(ExitCode::SUCCESS),
        _ => Ok(ExitCode::from(OVER_BUDGET)),
    }
}

fn print_json(report: &Report, outcome: &Outcome) -> Result<()> {
    #[derive(Serialize)]
    struct Output<'a> {
        schema: u32,
        images: Vec<Image<'a>>,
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
        passed: outcome.offenders.is_empty(),
        outcome,
    })
}
