//! Findings, comparisons and checks as text for a terminal, or as Markdown for a pull request.

mod check;
mod comparison;
mod crash;
mod findings;
mod launch;
mod markdown;
mod plain;
mod profile;

pub use check::check;
pub use comparison::comparison;
pub use crash::crash;
pub(crate) use crash::{crash_summary, crash_title};
pub use findings::{ITEMS_IN_BRIEF, findings};
pub use launch::launch;
use swiftscope_model::format::{code, count, counted};
use swiftscope_model::{AppSummary, Process};

/// Something to read, in neither format yet.
#[derive(Default)]
pub struct Document(Vec<Block>);

/// In the text of any block, what stands between backticks is code.
enum Block {
    Title(String),
    Heading(String),
    Paragraph(String),
    /// The line that opens a part.
    Lead(String),
    /// Blocks that a terminal shows with no space between them, and with no headings over columns.
    Part(Vec<Block>),
    Table(Vec<Column>, Vec<Vec<String>>),
}

#[derive(Clone, Copy)]
enum Column {
    Number(&'static str),
    Words(&'static str),
    /// Words of which some are code.
    Prose(&'static str),
    /// Names from a binary, which may hold any character.
    Name(&'static str),
}

impl Column {
    fn heading(self) -> &'static str {
        let (Self::Number(heading) | Self::Words(heading) | Self::Prose(heading) | Self::Name(heading)) =
            self;
        heading
    }
}

impl Document {
    /// One that opens with the name and the platform of a process.
    fn of_process(app: &AppSummary, process: &Process) -> Self {
        let first = &app.images[process.images[0]];
        let with = match process.images.len() - 1 {
            0 => String::new(),
            others => format!(" and {}", counted(others as u64, "other image")),
        };
        Self(vec![Block::Title(format!(
            "{}{with} ({}, {})",
            code(&process.name),
            first.arch.name(),
            first.platform
        ))])
    }

    /// Adds another document at the end.
    pub fn append(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// Adds a paragraph at the end.
    pub fn say(&mut self, text: impl Into<String>) {
        self.0.push(Block::Paragraph(text.into()));
    }

    fn heading(&mut self, text: impl Into<String>) {
        self.0.push(Block::Heading(text.into()));
    }

    /// The first `limit` rows of `total`, without the columns that are empty in all of them.
    fn table<const N: usize>(
        &mut self,
        columns: [Column; N],
        rows: impl Iterator<Item = [String; N]>,
        limit: usize,
        total: usize,
    ) {
        let rows: Vec<_> = rows.take(limit).collect();
        let (shown, kept) =
            (rows.len(), (0..N).filter(|&index| rows.iter().any(|row| !row[index].is_empty())));
        let kept: Vec<_> = kept.collect();
        if shown > 0 {
            let rows = rows.iter().map(|row| kept.iter().map(|&index| row[index].clone()).collect());
            self.0.push(Block::Table(kept.iter().map(|&index| columns[index]).collect(), rows.collect()));
        }
        if shown > 0 && total > shown {
            self.say(format!("And {} more.", count((total - shown) as u64)));
        }
    }
}
