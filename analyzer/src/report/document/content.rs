//! What `report` says. Each table has at most `limit` rows.

use swiftscope_model::format::{code, counted};
use swiftscope_model::{Finding, FindingItem, NOTHING_WORTH_DOING, Symptom, Unit};

use super::Column::{Name, Number, Words};
use super::{Block, Document};
use crate::report::Snapshot;

impl Document {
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
    let title = format!("{} ({}, {})", code(&image.name), image.arch.name(), image.platform);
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
        document.say(format!(
            "{problems} in reading it, listed by `--json`. The first: {}",
            code(&image.problems[0])
        ));
    }
    document
}
