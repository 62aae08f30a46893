//! `swiftscope report`: an app's findings, or the saved report that later stands in for it.

use std::io::{self, IsTerminal, Write};

use anyhow::{Result, bail};
use swiftscope_analyzer::document::{self, ITEMS_IN_BRIEF};
use swiftscope_model::{Finding, Findings, FindingsQuery, Process, ReportRequest, Request};

use crate::app::OpenApp;
use crate::input::Input;
use crate::output;
use crate::profile::ProfileOptions;
use crate::reports::Format;

const EXAMPLES: &str = "\
Examples:
  swiftscope report App.xcarchive
  swiftscope report App.ipa --module App --module Checkout --markdown
  swiftscope report App.xcarchive --profile profile.xml --thread 'Main Thread'
  swiftscope report App.xcarchive --json > baseline.json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    format: Format,
    /// Keep to this module, and to code of unknown module; give it once for each of your own
    #[arg(long = "module", value_name = "NAME", conflicts_with = "json")]
    modules: Vec<String>,
    /// Explain every finding of every process, and list this many items of each
    #[arg(long, value_name = "ROWS")]
    limit: Option<usize>,
    /// Save findings and heatmaps alone, without the names and sizes that diff and check use
    #[arg(long, requires = "json")]
    trim: bool,
    #[command(flatten)]
    profile: ProfileOptions,
}

pub fn run(args: &Args) -> Result<()> {
    let options = &args.input.options;
    let opened = OpenApp::open(&args.input.path, options.arch, &options.symbols)?;
    args.profile.attach(&opened)?;
    if !args.format.json {
        let found = findings(&opened, args)?;
        args.format.print(&document::findings(&opened.summary, &found, args.limit))?;
        // A build's log makes annotations of these, and a terminal has shown them already.
        for (_, findings) in found.iter().filter(|_| !io::stderr().is_terminal()) {
            let explained = if args.limit.is_some() { &findings.ranked } else { findings.split().0 };
            explained.iter().for_each(annotate);
        }
        return Ok(());
    }
    let mut report = opened.report(options.image.as_deref())?;
    if args.trim {
        report.images.iter_mut().for_each(|image| image.inventory = None);
    }
    let mut out = output::stdout();
    out.write_all(report.to_json().as_bytes())?;
    Ok(out.flush()?)
}

/// Those of each process, or of the one image that was asked for.
fn findings(app: &OpenApp, args: &Args) -> Result<Vec<(Process, Findings)>> {
    let mut found = Vec::new();
    for process in app.processes(args.input.options.image.as_deref())? {
        let every_item = FindingsQuery::new(process.images.clone(), args.modules.clone());
        let query = FindingsQuery { most_items: Some(args.limit.unwrap_or(ITEMS_IN_BRIEF)), ..every_item };
        found.push((process, app.ask::<Findings>(Request::Report(ReportRequest::Findings(query)))?));
    }
    // A misspelt module would read as one with nothing to report.
    let is_absent = |module: &&String| found.iter().all(|(_, it)| it.absent_modules.contains(module));
    if let Some(module) = args.modules.iter().find(is_absent) {
        bail!("there is no module called {module}. `swiftscope conformances` lists the modules");
    }
    Ok(found)
}

fn annotate(Finding { kind, advice, items, .. }: &Finding) {
    for item in items {
        let Some(source) = &item.source else { continue };
        let note = item.note.as_ref().map(|note| format!(", {note}")).unwrap_or_default();
        output::annotate(
            "warning",
            source,
            &format!("{}: {}{note}. {advice} [{kind}]", item.name, item.figure),
        );
    }
}
