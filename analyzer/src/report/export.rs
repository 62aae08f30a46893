//! Findings, changes and order-file lines as CSV or JSON, in the form that every list has.

use swiftscope_model::{Change, ExportFormat, Figure, Finding, FindingItem, Known, OrderLine, Row};

use crate::Result;
use crate::view::export::export;

fn rows(columns: &[&str], rows: impl Iterator<Item = Row>, format: ExportFormat) -> Result<String> {
    let columns: Vec<_> = columns.iter().map(ToString::to_string).collect();
    export(&columns, &rows.collect::<Vec<_>>(), &[], format)
}

/// A row for each finding, and after it one for each of its items. Their id is the finding's kind.
pub(crate) fn findings(findings: Vec<Finding>, format: ExportFormat) -> Result<String> {
    let of_finding =
        |Finding { kind, symptom, priority, title, figure, figure_label, module, items, .. }| {
            let tags = vec![symptom.title().into(), priority.label().into(), figure_label];
            let head =
                Row { image: 0, source: None, id: kind.clone(), title, module, tags, figures: vec![figure] };
            let item = move |FindingItem { name, module, image, source, figure, note, .. }| Row {
                image: 0,
                source,
                id: kind.clone(),
                title: name,
                module,
                tags: note.into_iter().chain(image).collect(),
                figures: vec![figure],
            };
            std::iter::once(head).chain(items.into_iter().map(item))
        };
    rows(&["figure"], findings.into_iter().flat_map(of_finding), format)
}

pub(crate) fn changes(changes: Vec<Change>, format: ExportFormat) -> Result<String> {
    let row = |change: Change| {
        let absent = Figure { value: None, unit: change.kind.unit(), known: Known::Read, reason: None };
        Row {
            image: 0,
            source: None,
            id: change.kind.title().into(),
            tags: [change.change.label().into()].into_iter().chain(change.image.clone()).collect(),
            figures: change.figures().map(|figure| figure.unwrap_or_else(|| absent.clone())).into(),
            title: change.name,
            module: change.module,
        }
    };
    rows(&["old", "new"], changes.into_iter().map(row), format)
}

pub(crate) fn order_lines(lines: Vec<OrderLine>, format: ExportFormat) -> Result<String> {
    let row = |OrderLine { line, symbol, outcome }| Row {
        image: 0,
        source: None,
        id: line.to_string(),
        title: symbol,
        module: None,
        tags: vec![outcome.label().into()],
        figures: vec![Figure::count(line as u64, Known::Read)],
    };
    rows(&["line"], lines.into_iter().map(row), format)
}
