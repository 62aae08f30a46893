//! Ranked lists as readable tables.

use std::io::Write;

use anyhow::Result;
use swiftscope_model::{
    Figure, Filter, ImageId, ImageSummary, Known, ListKind, ListPage, ListQuery, Request, Row, Selection,
    Sort, format,
};

use crate::app::OpenApp;
use crate::output;

const LONGEST_NAME: usize = 100;

/// How to print a list.
#[derive(clap::Args)]
pub struct ListOptions {
    /// Print every row as JSON
    #[arg(long, conflicts_with_all = ["limit", "filter", "only", "sort"])]
    pub json: bool,
    /// How many rows the table has
    #[arg(long, default_value_t = 20, value_name = "ROWS")]
    pub limit: usize,
    /// Keep in the table only rows whose module, name or tags contain these words, or that are at this
    /// address or symbol
    #[arg(long, value_name = "WORDS")]
    pub filter: Option<String>,
    /// Keep in the table only rows that pass this filter of the page, such as `boxed`; it may repeat
    #[arg(long, value_name = "FILTER")]
    pub only: Vec<String>,
    /// The column that the table is ranked by
    #[arg(long, value_name = "COLUMN")]
    pub sort: Option<String>,
}

/// Images whose rows are ranked together.
pub struct Group<'a> {
    app: &'a OpenApp,
    /// Never empty.
    pub images: Vec<ImageId>,
}

impl<'a> Group<'a> {
    /// Those images by process. A framework that several processes load is listed with the first.
    pub fn all(app: &'a OpenApp, mut images: Vec<ImageId>) -> Vec<Self> {
        let groups = app.summary.processes.iter().map(|process| Self {
            app,
            images: images.extract_if(.., |image| process.images.contains(image)).collect(),
        });
        groups.filter(|group| !group.images.is_empty()).collect()
    }

    /// Writes the line that opens its part of the output.
    pub fn write_heading(&self, out: &mut impl Write) -> Result<()> {
        let others = match self.images.len() - 1 {
            0 => String::new(),
            others => format!(" and {}", format::counted(others as u64, "more image")),
        };
        Ok(writeln!(out, "{}{others}\n", heading(&self.app.summary.images[self.images[0]]))?)
    }

    /// Writes the top of one list.
    pub fn write_list(&self, out: &mut impl Write, kind: ListKind, options: &ListOptions) -> Result<()> {
        let selection = Selection {
            sort: options.sort.as_deref().map(Sort::named),
            search: options.filter.clone().unwrap_or_default(),
            filters: options.only.iter().map(|filter| Filter::named(filter)).collect(),
            modules: Vec::new(),
        };
        let list = self.app.ask(Request::List(ListQuery::top(
            options.limit,
            self.images.clone(),
            kind,
            selection,
        )))?;
        write_rows(out, &list, |row| self.describe(row))
    }

    /// Writes the first few problems.
    pub fn write_problems(&self, out: &mut impl Write) -> Result<()> {
        const SHOWN: usize = 5;
        let mut problems = Vec::new();
        for &image in &self.images {
            let place = self.name_of(image).map(|name| format!(" in {name}")).unwrap_or_default();
            let own: Vec<String> = self.app.ask(Request::Problems(image))?;
            problems.extend(own.iter().map(|problem| format!("Problem{place}: {problem}")));
        }
        for problem in problems.iter().take(SHOWN) {
            writeln!(out, "{}", output::printable(problem))?;
        }
        if problems.len() > SHOWN {
            writeln!(out, "--json lists {} more.", problems.len() - SHOWN)?;
        }
        Ok(if problems.is_empty() { Ok(()) } else { writeln!(out) }?)
    }

    /// The name of an image, unless it is the only one.
    fn name_of(&self, image: ImageId) -> Option<&str> {
        (self.images.len() > 1).then(|| self.app.summary.images[image].name.as_str())
    }

    fn describe(&self, row: &Row) -> String {
        let title = format::shorten(&row.title, LONGEST_NAME);
        match row.about(self.name_of(row.image)).join(", ") {
            about if about.is_empty() => title.into(),
            about => format!("{title}  ({})", format::shorten(&about, LONGEST_NAME)),
        }
    }
}

/// An image's name, architecture and platform.
pub fn heading(image: &ImageSummary) -> String {
    format!("{} ({}, {})", output::printable(&image.name), image.arch.name(), image.platform)
}

/// The figures come first, since names vary most in length.
fn write_rows(out: &mut impl Write, list: &ListPage, name: impl Fn(&Row) -> String) -> Result<()> {
    let headings: Vec<_> = list.columns.iter().map(|column| column.label.clone()).collect();
    let mut lines = vec![(headings, "Name".to_owned())];
    lines.extend(list.rows.iter().map(|row| (row.figures.iter().map(marked).collect(), name(row))));
    let width = |column: usize| lines.iter().map(|(figures, _)| figures[column].chars().count()).max();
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
    if list.rows.iter().flat_map(|row| &row.figures).any(|figure| figure.known == Known::Modelled) {
        writeln!(out, "  ≈ marks a modelled figure.")?;
    }
    for note in &list.notes {
        writeln!(out, "  {}", output::printable(note))?;
    }
    Ok(writeln!(out)?)
}

fn marked(figure: &Figure) -> String {
    format!("{}{figure}", if figure.known == Known::Modelled { "≈ " } else { "" })
}
