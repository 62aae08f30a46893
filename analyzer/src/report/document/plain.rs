//! A document for a terminal.

use swiftscope_model::format::printable;

use super::{Block, Column, Document};

const WIDTH: usize = 100;
const INDENT: &str = "  ";

impl Document {
    /// As plain text.
    pub fn to_text(&self) -> String {
        self.0.iter().map(|it| block(it, true)).collect::<Vec<_>>().join("\n")
    }
}

fn block(block: &Block, has_headings: bool) -> String {
    match block {
        Block::Title(text) => format!("{}\n", printable(&text.replace('`', ""))),
        Block::Heading(text) => {
            let text = printable(&text.replace('`', ""));
            format!("{text}\n{}\n", "-".repeat(text.chars().count()))
        }
        Block::Lead(text) => format!("* {}\n", printable(text)),
        Block::Paragraph(text) => wrapped(&printable(text)),
        Block::Table(columns, rows) => table(columns, rows, has_headings),
        Block::Part(blocks) => blocks.iter().map(|it| self::block(it, false)).collect(),
    }
}

fn wrapped(text: &str) -> String {
    let mut lines = vec![String::new()];
    for word in text.split(' ') {
        match lines.last_mut().filter(|line| line.chars().count() + word.chars().count() < WIDTH) {
            Some(line) if line.is_empty() => line.push_str(word),
            Some(line) => line.extend([" ", word]),
            None => lines.push(word.into()),
        }
    }
    lines.iter().map(|line| format!("{INDENT}{line}\n")).collect()
}

fn table(columns: &[Column], rows: &[Vec<String>], has_headings: bool) -> String {
    let headings: Vec<String> = columns.iter().map(|column| column.heading().into()).collect();
    let lines = || has_headings.then_some(&headings).into_iter().chain(rows);
    let width = |index: usize| lines().map(|line| line[index].chars().count()).max().unwrap_or(0);
    let widths: Vec<_> = (0..columns.len()).map(width).collect();
    let mut text = String::new();
    for line in lines() {
        text.push_str(if has_headings { "" } else { INDENT });
        let cells = line.iter().zip(columns).zip(&widths).map(|((cell, column), &width)| {
            let padding = " ".repeat(width - cell.chars().count());
            match column {
                Column::Number(_) => format!("{INDENT}{padding}{}", printable(cell)),
                _ => format!("{INDENT}{}{padding}", printable(cell)),
            }
        });
        text.extend([cells.collect::<String>().trim_end(), "\n"]);
    }
    text
}
