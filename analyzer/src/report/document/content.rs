//! What the documents of `report`, `diff` and `check` say. Each table has at most `limit` rows.

use swiftscope_model::format::{bytes, count, counted};
use swiftscope_model::{
    Change, ChangeKind, ComparedImage, Comparison, Finding, FindingItem, LineOutcome, NOTHING_WORTH_DOING,
    OrderAudit, Symptom, Unit, difference,
};

use super::Column::{Name, Number, Words};
use super::{Block, Column, Document};
use crate::report::Snapshot;
use crate::report::budget::{Offender, Outcome};

fn amount(value: u64, unit: Unit) -> String {
    match unit {
        Unit::Count => count(value),
        Unit::Bytes => format!("{} B", count(value)),
    }
}

impl Document {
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

    fn finding(&mut self, finding: &Finding, limit: usize) {
        let Finding { priority, title, evidence, advice, items, omitted, .. } = finding;
        self.0.push(Block::Lead(format!("{title} ({})", priority.label().to_lowercase())));
        self.say(format!("{evidence} {advice}"));
        let row = |FindingItem { name, module, figure, note, .. }: &FindingItem| {
            let module = module.clone().filter(|module| module != name);
            [figure.to_string(), note.clone().unwrap_or_default(), module.unwrap_or_default(), name.clone()]
        };
        let figure = Number(if finding.figure.unit == Unit::Bytes { "Size" } else { "Count" });
        let total = items.len().saturating_add(*omitted);
        self.table(
            [figure, Words("Note"), Name("Module"), Name("Name")],
            items.iter().map(row),
            limit,
            total,
        );
    }
}

/// An image's findings, by symptom.
pub fn findings(image: &Snapshot, findings: &[Finding], limit: usize) -> Document {
    let title = format!("`{}` ({}, {})", image.name, image.arch.name(), image.platform);
    let mut document = Document(vec![Block::Title(title)]);
    let figures = image.figures;
    let scan = match figures.conformances {
        0 => "No Swift conformances.".into(),
        all => format!(
            "{}; a scan touches {}.",
            counted(all, "conformance"),
            counted(figures.scan_pages.before, "page")
        ),
    };
    if findings.is_empty() {
        document.say(format!("{scan} {NOTHING_WORTH_DOING}"));
    } else {
        document.say(scan);
    }
    for symptom in Symptom::ALL.into_iter().filter(|_| !findings.is_empty()) {
        document.heading(symptom.title());
        let mut own = findings.iter().filter(|finding| finding.symptom == symptom).peekable();
        match own.peek() {
            Some(_) => document.say(symptom.blind_spots()),
            None => document.say(format!("{NOTHING_WORTH_DOING} {}", symptom.blind_spots())),
        }
        own.for_each(|finding| document.finding(finding, limit));
    }
    if !image.problems.is_empty() {
        let problems = counted(image.problems.len() as u64, "problem");
        document
            .say(format!("{problems} in reading it, listed by `--json`. The first: `{}`", image.problems[0]));
    }
    document
}

/// What changed in one image, and what became of its order file.
pub fn comparison(comparison: &Comparison, audit: Option<&OrderAudit>, limit: usize) -> Document {
    let Comparison { old, new, .. } = comparison;
    let title = match (old.as_ref().map(|old| &old.name), new.as_ref().map(|new| &new.name)) {
        (Some(old), Some(new)) if old != new => format!("`{old}` → `{new}`"),
        (None, Some(name)) => format!("`{name}` (added)"),
        (Some(name), None) => format!("`{name}` (removed)"),
        (name, _) => format!("`{}`", name.cloned().unwrap_or_default()),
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

/// Whether an app is within its budget, and what is not.
pub fn check(outcome: &Outcome, limit: usize) -> Document {
    let title = match outcome.offenders.len() {
        0 => "Within budget".into(),
        offenders => format!("Over budget: {}", counted(offenders as u64, "offender")),
    };
    let mut document = Document(vec![Block::Title(title)]);
    let mut images = outcome.offenders.iter().filter_map(|offender| offender.image.as_ref());
    let spans_images = images.next().is_some_and(|first| images.any(|image| image != first));
    let row = |offender: &Offender| {
        let Offender { key, name, image, value, at_least, limit, baseline, unit, .. } = offender;
        [
            key.clone(),
            baseline.map(|baseline| amount(baseline, *unit)).unwrap_or_default(),
            format!("{}{}", if *at_least { "≥ " } else { "" }, amount(*value, *unit)),
            amount(*limit, *unit),
            image.clone().filter(|_| spans_images).unwrap_or_default(),
            name.clone(),
        ]
    };
    let columns =
        [Name("Limit"), Number("Was"), Number("Is"), Number("Allowed"), Name("Image"), Name("Offender")];
    document.table(columns, outcome.offenders.iter().map(row), limit, outcome.offenders.len());
    if outcome.excepted > 0 {
        document.say(format!("Over a limit, but excepted: {}.", count(outcome.excepted)));
    }
    for unjudged in &outcome.unjudged {
        document.say(format!(
            "Not judged by `{}`: {}, as {}.",
            unjudged.key,
            count(unjudged.count),
            unjudged.reason
        ));
    }
    outcome.warnings.iter().for_each(|warning| document.say(format!("Warning: {warning}")));
    document
}
