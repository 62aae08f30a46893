//! `swiftscope report`: an app's findings, or the saved report that later stands in for it.

use std::io::Write;

use anyhow::Result;
use swiftscope_analyzer::document::{self, Document};
use swiftscope_analyzer::report::{Build, Report};
use swiftscope_model::{FindingsPart, NOT_A_PROFILE};

use crate::app::OpenApp;
use crate::input::Input;
use crate::reports::Format;
use crate::{output, progress};

const EXAMPLES: &str = "\
Examples:
  swiftscope report App.xcarchive
  swiftscope report App.ipa --module App --module Checkout --markdown
  swiftscope report App.xcarchive --json > baseline.json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    format: Format,
    /// Keep to this module; give it once for each of your own
    #[arg(long = "module", value_name = "NAME", conflicts_with = "json")]
    modules: Vec<String>,
    /// How many items each finding lists
    #[arg(long, default_value_t = 5, value_name = "ROWS")]
    limit: usize,
    /// Save findings and heatmaps alone, without the names and sizes that diff and check use
    #[arg(long, requires = "json")]
    trim: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let options = &args.input.options;
    let opened = OpenApp::open(&args.input.path, options.arch, &options.symbols)?;
    let mut report = opened.report(options.image.as_deref(), None)?;
    if !args.format.json {
        return args.format.print(&findings(&report, args)?);
    }
    if args.trim {
        report.images.iter_mut().for_each(|image| image.inventory = None);
    }
    let mut out = output::stdout();
    out.write_all(report.to_json().as_bytes())?;
    Ok(out.flush()?)
}

fn findings(report: &Report, args: &Args) -> Result<Document> {
    super::diff::ensure_modules(
        &args.modules,
        swiftscope_analyzer::diff::Builds { old: report, new: report },
    )?;
    let mut document = Document::default();
    for (id, image) in report.images.iter().enumerate() {
        let build = Build::Saved(report);
        let found =
            progress::run(async |job| build.findings(id, &FindingsPart::ALL, &args.modules, job).await)?;
        document.append(document::findings(image, &found, args.limit));
    }
    document.say(NOT_A_PROFILE);
    Ok(document)
}
