//! What `check` says.

use swiftscope_model::Unit;
use swiftscope_model::format::{count, counted};

use super::Column::{Name, Number};
use super::{Block, Document};
use crate::report::budget::{Offender, Outcome};

fn amount(value: u64, unit: Unit) -> String {
    match unit {
        Unit::Count => count(value),
        Unit::Bytes => format!("{} B", count(value)),
    }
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
