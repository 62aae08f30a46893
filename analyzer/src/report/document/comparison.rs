//! What `diff` says. Each table has at most `limit` rows.

use swiftscope_model::format::{code, count, counted};
use swiftscope_model::{
    Change, ChangeKind, Comparison, Direction, Figure, ImagePair, Known, LineOutcome, OrderAudit, Total, Unit,
};

use super::Column::{Name, Number, Words};
use super::{Block, Document};

/// What changed in some images, and what became of the order file of the first.
pub fn comparison(comparison: &Comparison, audit: Option<&OrderAudit>, limit: usize) -> Document {
    let mut document = Document(vec![Block::Title(title(&comparison.images))]);
    comparison.warnings.iter().for_each(|warning| document.say(format!("Warning: {warning}")));

    let (totals, changed) = (Total::of(&comparison.images), comparison.changed_images());
    if totals.iter().any(|total| total.old != total.new) {
        let row = |total: &Total| {
            let [old, new] = total.texts();
            [total.label.into(), old, new, total.difference()]
        };
        document.table(
            [Words("Total"), Number("Old"), Number("New"), Number("Change")],
            totals.iter().map(row),
            3,
            3,
        );
    }
    if comparison.images.len() > 1 {
        let row = |pair: &&ImagePair| {
            let [conformances, pages, size] = pair.totals().map(|total| total.difference());
            [
                size,
                conformances,
                pages,
                pair.direction().map_or("", Direction::label).into(),
                pair.name().into(),
            ]
        };
        let columns =
            [Number("Size"), Number("Conformances"), Number("Scan pages"), Words("Note"), Name("Image")];
        document.table(columns, changed.iter().map(row), limit, changed.len());
    }
    if comparison.changes.is_empty() {
        document.say(match (comparison.by_name, changed.is_empty()) {
            (true, true) if comparison.is_partial => "No changes in what could be compared.",
            (true, true) => "No changes.",
            (true, false) => "No changes to conformances, types, frames or contexts.",
            (false, true) => "The totals are the same.",
            (false, false) => "Nothing else was compared.",
        });
    }
    for (pair, relink) in comparison.images.iter().filter_map(|pair| Some((pair, pair.relink.as_ref()?))) {
        match comparison.images.len() {
            1 => document.heading("Relink"),
            _ => document.heading(format!("Relink of {}", code(pair.name()))),
        }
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
        if let Some(code) = &audit.code_pages {
            let rows = code.figures().map(|(label, pages)| [label.into(), pages.to_string()]);
            document.table([Words("Code"), Number("Pages")], rows, 3, 0);
            document.say(&code.summary);
        }
        document.say(audit.summary());
        let idle: Vec<_> =
            audit.lines.iter().filter(|line| line.outcome != LineOutcome::TookEffect).collect();
        let rows =
            idle.iter().map(|line| [line.line.to_string(), line.outcome.label().into(), line.symbol.clone()]);
        document.table([Number("Line"), Words("Outcome"), Name("Symbol")], rows, limit, idle.len());
    }
    let spans_images = comparison.images.iter().filter(|pair| pair.changes > 0).count() > 1;
    for (kind, changes) in comparison.by_kind() {
        document.heading(format!("{}: {}", kind.title(), comparison.tally(kind)));
        let columns =
            [Number("Old"), Number("New"), Number("Change"), Name("Image"), Name("Module"), Name("Name")];
        document.table(
            columns,
            changes.iter().map(|change| change_row(change, spans_images)),
            limit,
            changes.len(),
        );
    }
    comparison.notes.iter().for_each(|note| document.say(note));
    document
}

fn title(images: &[ImagePair]) -> String {
    let main = match (&images[0].old, &images[0].new, images[0].direction()) {
        (Some(old), Some(new), _) if old.name != new.name => {
            format!("{} → {}", code(&old.name), code(&new.name))
        }
        (_, _, Some(direction)) => format!("{} ({})", code(images[0].name()), direction.label()),
        _ => code(images[0].name()),
    };
    match images.len() as u64 - 1 {
        0 => main,
        others => format!("{main} and {} of its process", counted(others, "other image")),
    }
}

fn change_row(change: &Change, with_image: bool) -> [String; 6] {
    let text =
        |figure: Figure| format!("{}{figure}", if figure.known == Known::Modelled { "≈ " } else { "" });
    let [old, new] = change.figures().map(|figure| figure.map_or("–".into(), text));
    let module = change.module.clone().filter(|_| change.kind != ChangeKind::Module);
    let moved = match (change.old.and(change.new), change.kind.unit()) {
        (None, Unit::Bytes) => change.change.label().into(),
        _ => change.difference(),
    };
    [
        old,
        new,
        moved,
        change.image.clone().filter(|_| with_image).unwrap_or_default(),
        module.unwrap_or_default(),
        change.name.clone(),
    ]
}
