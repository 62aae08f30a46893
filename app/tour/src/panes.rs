//! Makes a scene of listings, figures and tables, by walking through their rows.

use swiftscope_model::*;

use crate::resolve::{Analyzer, detail};
use crate::{Beat, Named, Pane, sources};

/// A step for each beat.
pub async fn scene(analyzer: &impl Analyzer, panes: &[Pane], beats: &[Beat]) -> Result<Scene, String> {
    let mut scene = Scene::default();
    let mut blocks = Vec::new();
    for (column, pane) in (0..).zip(panes) {
        let id = format!("pane{column}");
        let (kind, heading, title, mut cells) = match pane {
            Pane::Listing(heading, path) => {
                scene.note = Some("The compiler's own output, without its type annotations.".into());
                (RegionKind::Listing, heading.to_string(), String::new(), listing(sources::text(path)?))
            }
            Pane::Facts(named) => {
                let Detail { title, facts, .. } = detail(analyzer, *named).await?;
                let cells = facts.into_iter().map(|fact| row(fact.label, fact.figure.into())).collect();
                (RegionKind::Listing, named.0.label().into(), title, cells)
            }
            Pane::Table(named, section, heading) => {
                let Named(sample, _, name) = named;
                let cells = table(&detail(analyzer, *named).await?, section, heading)
                    .ok_or_else(|| format!("`{name}` has no table “{section}” with a column “{heading}”."))?;
                (RegionKind::Listing, format!("{section} at {}", sample.label()), name.to_string(), cells)
            }
        };
        for (index, cell) in cells.iter_mut().enumerate() {
            cell.id = format!("{id}.{index}");
        }
        scene.regions.push(Region { id: id.clone(), kind, title: heading, column });
        blocks.push(Block { id: id.clone(), region: id, title, cells, ..Block::default() });
    }
    scene.steps = beats.iter().map(|beat| step(&blocks, beat)).collect::<Result<_, _>>()?;
    Ok(scene)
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
    Cell { label, value: value.text, known: value.known, hue: Hue::Code, ..Cell::default() }
}

fn table(detail: &Detail, title: &str, heading: &str) -> Option<Vec<Cell>> {
    let section = detail.sections.iter().find(|section| section.title == title)?;
    let Content::Table(table) = &section.content else { return None };
    let column = table.columns.iter().position(|column| column == heading)?;
    table
        .rows
        .iter()
        .map(|entries| Some(row(entries.first()?.text.clone(), entries.get(column)?.clone())))
        .collect()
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
