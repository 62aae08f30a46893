//! Ranked lists as readable tables.

use std::io::Write;

use anyhow::{Result, ensure};
use serde::Serialize;
use swiftscope_analyzer::{App, Binary, Subject};
use swiftscope_model::{ListKind, ListPage, ListQuery, Selection, format};

use crate::input::Input;
use crate::{output, progress};

const LONGEST_NAME: usize = 100;

/// How to print a list.
#[derive(clap::Args)]
pub struct ListOptions {
    /// Print every row as JSON
    #[arg(long, conflicts_with_all = ["limit", "filter", "sort"])]
    pub json: bool,
    /// How many rows the table has
    #[arg(long, default_value_t = 20, value_name = "ROWS")]
    pub limit: usize,
    /// Keep in the table only rows whose module, name or tags contain these words
    #[arg(long, value_name = "WORDS")]
    pub filter: Option<String>,
    /// The column that the table is ranked by
    #[arg(long, value_name = "COLUMN")]
    pub sort: Option<String>,
}

/// The arguments of a command that prints one list.
#[derive(clap::Args)]
pub struct ListArgs {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    list: ListOptions,
}

impl ListArgs {
    /// Prints the top of that list for each image, or with `--json` what `fields` gives.
    pub fn run<T: Serialize>(
        &self,
        kind: ListKind,
        fields: impl AsyncFn(Subject<'_>) -> swiftscope_analyzer::Result<T>,
    ) -> Result<()> {
        let app = self.input.open()?;
        if self.list.json {
            return output::print_images(&self.input, &app, fields);
        }
        let mut out = output::stdout();
        for binary in self.input.images(&app)? {
            write_heading(&mut out, binary)?;
            self.list.write_list(&mut out, &app, binary, kind)?;
            write_problems(&mut out, binary)?;
        }
        Ok(out.flush()?)
    }
}

impl ListOptions {
    /// Writes the top of one list.
    pub fn write_list(&self, out: &mut impl Write, app: &App, binary: &Binary, kind: ListKind) -> Result<()> {
        let search = self.filter.clone().unwrap_or_default();
        let selection = Selection { sort: self.sort.clone(), search, ..Selection::default() };
        let query = ListQuery { image: binary.id, kind, selection, offset: 0, limit: self.limit };
        let list = progress::run(async |job| app.list(&query, job).await)?;
        if let Some(sort) = &self.sort {
            let keys: Vec<_> = list.columns.iter().map(|column| column.key.as_str()).collect();
            ensure!(keys.contains(&sort.as_str()), "there is no column {sort}. Sort by: {}", keys.join(", "));
        }
        write_rows(out, &list)
    }
}

/// Writes the line that opens an image's part of the output.
pub fn write_heading(out: &mut impl Write, binary: &Binary) -> Result<()> {
    let image = &binary.image;
    Ok(writeln!(
        out,
        "{} ({}, {})\n",
        output::printable(&binary.origin.name),
        image.arch.name(),
        image.platform
    )?)
}

/// Writes the first few of an image's problems.
pub fn write_problems(out: &mut impl Write, binary: &Binary) -> Result<()> {
    const SHOWN: usize = 5;
    let problems = binary.problems();
    for problem in problems.iter().take(SHOWN) {
        writeln!(out, "Problem: {}", output::printable(problem))?;
    }
    if problems.len() > SHOWN {
        writeln!(out, "--json lists {} more.", problems.len() - SHOWN)?;
    }
    Ok(if problems.is_empty() { Ok(()) } else { writeln!(out) }?)
}

/// The figures come first, since names vary most in length.
fn write_rows(out: &mut impl Write, list: &ListPage) -> Result<()> {
    let mut lines =
        vec![(list.columns.iter().map(|column| column.label.clone()).collect::<Vec<_>>(), "Name".to_owned())];
    for row in &list.rows {
        let module = row.module.iter().filter(|module| **module != row.title);
        let context: Vec<_> = module.chain(&row.tags).map(String::as_str).collect();
        let context = if context.is_empty() { String::new() } else { format!("  ({})", context.join(", ")) };
        let name = format!("{}{context}", format::shorten(&row.title, LONGEST_NAME));
        lines.push((row.figures.iter().map(ToString::to_string).collect(), name));
    }
    let width = |column| {
        lines
            .iter()
            .filter_map(|(figures, _)| figures.get(column))
            .map(|text: &String| text.chars().count())
            .max()
    };
    let widths: Vec<_> = (0..list.columns.len()).map(|column| width(column).unwrap_or(0)).collect();
    if !list.rows.is_empty() {
        for (figures, name) in &lines {
            for (figure, width) in figures.iter().zip(&widths) {
                write!(out, "  {figure:>width$}")?;
            }
            writeln!(out, "  {}", output::printable(name))?;
        }
    }
    writeln!(out, "  {} of {}", list.rows.len(), format::counted(list.matched as u64, "row"))?;
    for note in &list.notes {
        writeln!(out, "  {}", output::printable(note))?;
    }
    Ok(writeln!(out)?)
}
