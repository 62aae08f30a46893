//! `swiftscope crash`: the frames of a crashed thread, and whether they used up its stack.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use swiftscope_analyzer::{Error, document, limits};

use crate::app::OpenApp;
use crate::input::Input;
use crate::reports::Format;
use crate::{files, progress};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  swiftscope crash App.xcarchive App-2026-01-30-091500.ips")]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// A crash report (.ips) of the same build
    report: PathBuf,
    /// How many rows each table has; --json lists every frame
    #[arg(long, default_value_t = 40, value_name = "ROWS")]
    limit: usize,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: &Args) -> Result<()> {
    let report = files::read_text(&args.report, "a crash report", limits::CRASH_REPORT_BYTES)?;
    let app = OpenApp::open_binary(&args.input)?;
    let images = app.images(args.input.options.image.as_deref())?;
    let crash =
        progress::run(async |job| app.opened.crash(&report, job).await).map_err(|error| match error {
            Error::CrashReport(error) => anyhow!("{} {error}.", args.report.display()),
            error => error.into(),
        })?;
    match args.format.json {
        true => app.print_document(&crash, images.into_iter().map(|image| (image, ()))),
        false => args.format.print(&document::crash(&crash, args.limit)),
    }
}
