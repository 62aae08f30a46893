//! A document for a pull-request comment.

use swiftscope_model::format::{self, printable};

use super::{Block, Column, Document};

/// GitHub takes 65,536 characters in a comment. The rest is room for what a CI job adds.
const MOST_BYTES: usize = 60_000;
const LONGEST_NAME: usize = 160;

impl Document {
    /// As Markdown, in which every name stays text. It is cut short where a comment would be too long.
    pub fn to_markdown(&self) -> String {
        let mut markdown = blocks(&self.0);
        if markdown.len() > MOST_BYTES {
            markdown.truncate(memchr::memrchr(b'\n', &markdown.as_bytes()[..MOST_BYTES]).unwrap_or(0));
            markdown += "\n\nThe rest does not fit a comment. The command prints it with `--json`.\n";
        }
        markdown
    }
}

fn blocks(blocks: &[Block]) -> String {
    let block = |block: &Block| match block {
        Block::Title(text) => format!("## {}\n", prose(text)),
        Block::Heading(text) => format!("### {}\n", prose(text)),
        Block::Lead(text) => format!("**{}**\n", prose(text)),
        Block::Paragraph(text) => format!("{}\n", prose(text)),
        Block::Table(columns, rows) => table(columns, rows),
        Block::Part(inner) => self::blocks(inner),
    };
    blocks.iter().map(block).collect::<Vec<_>>().join("\n")
}

/// In a code span nothing is markup, a mention or a link to an issue, as `@objc` and `closure #1` would be.
fn code(text: &str) -> String {
    let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let (fence, space) = ("`".repeat(longest_run + 1), if longest_run > 0 { " " } else { "" });
    if text.is_empty() { String::new() } else { format!("{fence}{space}{}{space}{fence}", printable(text)) }
}

fn words(text: &str) -> String {
    let mut escaped = String::new();
    for character in printable(text).chars() {
        match character {
            '<' => escaped.push_str("&lt;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '>' | '&' | '~' | '#' | '$' => {
                escaped.extend(['\\', character])
            }
            _ => escaped.push(character),
        }
    }
    escaped
}

fn prose(text: &str) -> String {
    // Two code spans side by side would run together, so an empty stretch between them counts as a space.
    let part = |(index, part)| if index % 2 == 0 { words(part) } else { code(part) };
    text.replace("``", "` `").split('`').enumerate().map(part).collect()
}

fn table(columns: &[Column], rows: &[Vec<String>]) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let rule = |column: &Column| if matches!(column, Column::Number(_)) { "--:" } else { "---" }.into();
    let cell = |(text, column): (&String, &Column)| match column {
        Column::Name(_) => code(&format::shorten(text, LONGEST_NAME)).replace('|', "\\|"),
        Column::Prose(_) => prose(text).replace('|', "\\|"),
        _ => words(text).replace('|', "\\|"),
    };
    let mut table = line(columns.iter().map(|column| column.heading().into()).collect());
    table += &line(columns.iter().map(rule).collect());
    table.extend(rows.iter().map(|row| line(row.iter().zip(columns).map(cell).collect())));
    table
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text() {
        let rows = ["<script>", "a|b\nc", "`x` @me"].map(|name| vec![name.to_owned(); 2]).into();
        let document = Document(vec![
            Block::Paragraph("`<b>` and <b>".into()),
            Block::Table(vec![Column::Name("Name"), Column::Words("Note")], rows),
        ]);
        let expected = "`<b>` and &lt;b\\>\n\n| Name | Note |\n| --- | --- |\n| `<script>` | &lt;script\\> |\n\
                        | `a\\|b\u{fffd}c` | a\\|b\u{fffd}c |\n| `` `x` @me `` | \\`x\\` @me |\n";
        assert_eq!(document.to_markdown(), expected);
    }

    #[test]
    fn a_long_document_is_cut_between_rows() {
        let rows = vec![vec!["é".repeat(100)]; 1000];
        let markdown = Document(vec![Block::Table(vec![Column::Name("Name")], rows)]).to_markdown();
        assert!(markdown.len() < 65_536);
        assert!(
            markdown
                .ends_with("` |\n\nThe rest does not fit a comment. The command prints it with `--json`.\n")
        );
    }
}
