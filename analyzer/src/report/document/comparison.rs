//! What `diff` says. Each table has at most `limit` rows.

use swiftscope_model::format::{bytes, code, count};
use swiftscope_model::{
    Change, ChangeKind, ComparedImage, Comparison, LineOutcome, OrderAudit, Unit, difference,
};

use super::Column::{Name, Number, Words};
use super::{Block, Document};

/// What changed in one image, and what became of its order file.
pub fn comparison(comparison: &Comparison, audit: Option<&OrderAudit>, limit: usize) -> Document {
    let Comparison { old, new, .. } = comparison;
    let title = match (old.as_ref().map(|old| &old.name), new.as_ref().map(|new| &new.name)) {
        (Some(old), Some(new)) if old != new => format!("{} → {}", code(old), code(new)),
        (None, Some(name)) => format!("{} (added)", code(name)),
        (Some(name), None) => format!("{} (removed)", code(name)),
        (name, _) => code(name.map_or("", String::as_str)),
    };
    let mut document = Document(vec![Block::Title(title)]);
    comparison.warnings.iter().for_each(|warning| document.say(format!("Warning: {warning}")));

    let totals = |image: &Option<ComparedImage>| {
        let figures = image.as_ref().map(|image| (image.grid.figures, image.bytes));
        figures.map_or([0; 3], |(figures, bytes)| [figures.conformances, figures.scan_pages.before, bytes])
    };
    let (before, after) = (totals(old), totals(new));
    if before != after {
        let labels =
            [("Conformances", Unit::Count), ("Scan pages", Unit::Count), ("Binary size", Unit::Bytes)];
        let rows =
            labels.into_iter().zip(before.into_iter().zip(after)).map(|((label, unit), (old, new))| {
                let text = if unit == Unit::Bytes { bytes } else { count };
                [label.into(), text(old), text(new), difference(old, new, unit)]
            });
        document.table([Words("Total"), Number("Old"), Number("New"), Number("Change")], rows, 3, 3);
    }
    if comparison.changes.is_empty() {
        document.say(match (comparison.by_name, before == after) {
            (true, true) => "No changes.",
            (true, false) => "No changes to conformances, types, frames or contexts.",
            (false, true) => "The totals are the same.",
            (false, false) => "Nothing else was compared.",
        });
    }
    if let Some(relink) = &comparison.relink {
        document.heading("Relink");
        let rows = [
            ("Measured before", relink.before),
            ("Predicted", relink.predicted),
            ("Predicted, slots ordered too", relink.predicted_with_slots),
            ("Measured now", relink.measured),
        ];
        let rows = rows.into_iter().map(|(label, pages)| [label.into(), count(pages)]);
        document.table([Words("Scan"), Number("Pages")], rows, 4, 4);
        document.say(&relink.summary);
    }
    if let Some(audit) = audit {
        document.heading("Order file");
        document.say(audit.summary());
        let idle: Vec<_> =
            audit.lines.iter().filter(|line| line.outcome != LineOutcome::TookEffect).collect();
        let rows =
            idle.iter().map(|line| [line.line.to_string(), line.outcome.label().into(), line.symbol.clone()]);
        document.table([Number("Line"), Words("Outcome"), Name("Symbol")], rows, limit, idle.len());
    }
    for (kind, changes) in comparison.by_kind() {
        document.heading(format!("{}: {}", kind.title(), comparison.tally(kind)));
        let columns = [Number("Old"), Number("New"), Number("Change"), Name("Module"), Name("Name")];
        document.table(columns, changes.iter().map(change_row), limit, changes.len());
    }
    comparison.notes.iter().for_each(|note| document.say(note));
    document
}

fn change_row(change: &Change) -> [String; 5] {
    let [old, new] = change.figures().map(|figure| figure.map_or("–".into(), |figure| figure.to_string()));
    let module = change.module.clone().filter(|_| change.kind != ChangeKind::Module);
    let moved = match (change.old.and(change.new), change.kind.unit()) {
        (None, Unit::Bytes) => change.change.label().into(),
        _ => change.difference(),
    };
    [old, new, moved, module.unwrap_or_default(), change.name.clone()]
}
