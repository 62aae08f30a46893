//! Makes a scene of listings, figures and tables, by walking through their rows.

use swiftscope_model::*;

use crate::resolve::{Analyzer, detail, list};
use crate::{Beat, Pane, sources};

/// A step for each beat.
pub async fn scene(analyzer: &impl Analyzer, panes: &[Pane], beats: &[Beat]) -> Result<Scene, String> {
    let mut scene = Scene::default();
    let mut blocks = Vec::new();
    for (column, pane) in (0..).zip(panes) {
        let id = format!("pane{column}");
        let (heading, title, mut cells) = contents(analyzer, pane).await?;
        if matches!(pane, Pane::Listing(..)) {
            scene.note = Some("The compiler’s own output, without its type annotations.".into());
        }
        for (index, cell) in cells.iter_mut().enumerate() {
            cell.id = format!("{id}.{index}");
        }
        scene.regions.push(Region { id: id.clone(), kind: RegionKind::Listing, title: heading, column });
        blocks.push(Block::new(&id, &id, title, Known::Read, cells));
    }
    scene.steps = beats.iter().map(|beat| step(&blocks, beat)).collect::<Result<_, _>>()?;
    Ok(scene)
}

/// A pane's heading, its block's title, and its rows.
async fn contents(analyzer: &impl Analyzer, pane: &Pane) -> Result<(String, String, Vec<Cell>), String> {
    Ok(match *pane {
        Pane::Listing(heading, path) => (heading.into(), String::new(), listing(sources::text(path)?)),
        Pane::Facts(of) => {
            let Detail { title, facts, .. } = detail(analyzer, of).await?;
            let cells = facts.into_iter().map(|fact| row(fact.label, fact.figure.into())).collect();
            (of.0.label().into(), title, cells)
        }
        Pane::Table { of, title, columns, only } => {
            let mut cells = table(&detail(analyzer, of).await?, title, columns)
                .ok_or_else(|| format!("`{}` has no table “{title}” with the columns {columns:?}.", of.2))?;
            cells.retain(|cell| cell.label.contains(only));
            (format!("{title} at {}", of.0.label()), of.2.into(), cells)
        }
        Pane::Found(sample, kind, searches) => {
            let mut cells = Vec::new();
            for words in searches {
                let selection = Selection { search: words.to_string(), ..Selection::default() };
                let rows = list(analyzer, sample, kind, selection).await?;
                cells.extend(rows.into_iter().map(|found| row(found.title, Entry::text(""))));
            }
            (format!("In the binary at {}", sample.label()), String::new(), cells)
        }
    })
}

fn step(blocks: &[Block], beat: &Beat) -> Result<Step, String> {
    let mut blocks = blocks.to_vec();
    for wanted in beat.rows {
        let cells = blocks.iter_mut().flat_map(|block| &mut block.cells);
        let matching = cells.filter(|cell| format!("{} {}", cell.label, cell.value).contains(wanted));
        if matching.map(|cell| cell.emphasis = Emphasis::Active).count() == 0 {
            return Err(format!("No row says `{wanted}`."));
        }
    }
    Ok(Step { caption: beat.say.into(), blocks, ..Step::default() })
}

fn row(label: String, value: Entry) -> Cell {
    Cell { value: value.text, ..Cell::new("", label, Hue::Code, value.known) }
}

fn table(detail: &Detail, title: &str, headings: [&str; 2]) -> Option<Vec<Cell>> {
    let section = detail.sections.iter().find(|section| section.title == title)?;
    let Content::Table(table) = &section.content else { return None };
    let [label, value] = headings.map(|heading| table.columns.iter().position(|column| column == heading));
    let cell =
        |entries: &Vec<Entry>| Some(row(entries.get(label?)?.text.clone(), entries.get(value?)?.clone()));
    table.rows.iter().map(cell).collect()
}

/// A row for each line, cut short where a function's type begins. A comment is the row's value.
fn listing(text: &str) -> Vec<Cell> {
    let line = |line: &str| {
        let (code, comment) = line.split_once("//").unwrap_or((line, ""));
        let types = [" : (", ": (", " : $@", " : $(", ": @$s"].iter().filter_map(|start| code.find(start));
        let words: Vec<_> = code[..types.min().unwrap_or(code.len())].split_whitespace().collect();
        let indent = if code.starts_with(char::is_whitespace) { "  " } else { "" };
        row(format!("{indent}{}", words.join(" ")), Entry::text(comment.trim()))
    };
    let is_code = |line: &&str| !line.trim().is_empty() && !line.trim_start().starts_with([';', '[']);
    text.lines().filter(is_code).map(line).collect()
}
