//! What `report`, `diff` and `check` share. Each takes a saved report wherever it takes an app.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use swiftscope_analyzer::report::Report;
use swiftscope_analyzer::report::document::Document;

use crate::app::OpenApp;
use crate::input::InputOptions;
use crate::{output, progress};

/// How to print the result.
#[derive(clap::Args)]
pub struct Format {
    /// Print JSON. That of `report` is the saved report, which report, diff, check and the page take as an app
    #[arg(long)]
    pub json: bool,
    /// Print Markdown that fits a pull-request comment
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
}

impl Format {
    /// Prints a document as text or as Markdown.
    pub fn print(&self, document: &Document) -> Result<()> {
        let mut out = output::stdout();
        out.write_all(if self.markdown { document.to_markdown() } else { document.to_text() }.as_bytes())?;
        Ok(out.flush()?)
    }
}

/// The report of the image with that name, or else of all.
pub fn of(app: &OpenApp, image: Option<&str>, named_frame_bytes: u64) -> Result<Report> {
    let only = app.image(image)?;
    Ok(progress::run(async |job| app.opened.build().report(only, named_frame_bytes, job).await)?)
}

/// The report of an older build, whose files are closed again before the newer is opened.
pub fn baseline(
    path: &Path,
    options: &InputOptions,
    symbols: &[PathBuf],
    named_frame_bytes: u64,
) -> Result<Report> {
    of(&OpenApp::open(path, options.arch, symbols)?, options.image.as_deref(), named_frame_bytes)
}

/// A misspelt module would read as one with nothing to report.
pub fn ensure_modules(modules: &[String], reports: &[&Report]) -> Result<()> {
    let inventories = || reports.iter().flat_map(|report| &report.images).flat_map(|image| &image.inventory);
    for module in modules {
        ensure!(inventories().next().is_some(), "a trimmed report cannot be narrowed to modules");
        if !inventories().any(|inventory| inventory.modules().any(|known| known == module)) {
            bail!("there is no module called {module}. `swiftscope conformances` lists the modules");
        }
    }
    Ok(())
}
