//! Findings, comparisons and checks as text for a terminal, or as Markdown for a pull request.

mod content;
mod markdown;
mod plain;

pub use content::{check, comparison, findings};

/// Something to read, in neither format yet.
#[derive(Default)]
pub struct Document(Vec<Block>);

/// In the text of any block, what stands between backticks is code.
enum Block {
    Title(String),
    Heading(String),
    Paragraph(String),
    /// A paragraph that opens a part under a heading.
    Lead(String),
    Table(Vec<Column>, Vec<Vec<String>>),
}

#[derive(Clone, Copy)]
enum Column {
    Number(&'static str),
    Words(&'static str),
    /// Names from a binary, which may hold any character.
    Name(&'static str),
}

impl Column {
    fn heading(self) -> &'static str {
        let (Self::Number(heading) | Self::Words(heading) | Self::Name(heading)) = self;
        heading
    }
}

impl Document {
    /// Adds another document at the end.
    pub fn append(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// Adds a paragraph at the end.
    pub fn say(&mut self, text: impl Into<String>) {
        self.0.push(Block::Paragraph(text.into()));
    }
}

/// Text from a binary, with nothing left in it that would end a line or that a terminal would act on.
fn one_line(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}
