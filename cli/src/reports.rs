//! What `report`, `diff` and `check` share. Each takes a saved report wherever it takes an app.

use std::io::Write;

use anyhow::Result;
use swiftscope_analyzer::document::Document;

use crate::output;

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
