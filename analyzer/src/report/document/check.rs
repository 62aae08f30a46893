//! What `check` says.

use swiftscope_model::Unit;
use swiftscope_model::format::{count, counted};

use super::Column::{Name, Number};
use super::{Block, Document};
use crate::report::budget::{Gap, Offender, Outcome};

/// How many names a gap lists. The JSON has all.
const MOST_NAMES: usize = 10;

fn amount(value: u64, unit: Unit) -> String {
    match unit {
        Unit::Count => count(value),
        Unit::Bytes => format!("{} B", count(value)),
    }
}

/// Whether an app is within its budget, and what is not.
pub fn check(outcome: &Outcome) -> Document {
    let title = match (outcome.offenders.len() as u64, outcome.gaps.is_empty()) {
        (0, true) => "Within budget".into(),
        (0, false) => "Not passed: the budget could not be applied in full".into(),
        (offenders, true) => format!("Over budget: {}", counted(offenders, "offender")),
        (offenders, false) => {
            format!("Over budget: {}, and not all could be judged", counted(offenders, "offender"))
        }
    };
    let mut document = Document(vec![Block::Title(title)]);
    for Gap { cause, remedy, names } in &outcome.gaps {
        document.say(format!("Not judged: {cause} {remedy}"));
        document.table([Name("Name")], names.iter().map(|name| [name.clone()]), MOST_NAMES, names.len());
    }
    let mut images = outcome.offenders.iter().filter_map(|offender| offender.image.as_ref());
    let spans_images = images.next().is_some_and(|first| images.any(|image| image != first));
    let row = |offender: &Offender| {
        let Offender { key, name, image, value, at_least, modelled, limit, baseline, unit, source, .. } =
            offender;
        [
            key.clone(),
            baseline.map(|baseline| amount(baseline, *unit)).unwrap_or_default(),
            format!(
                "{}{}",
                if *at_least {
                    "≥ "
                } else if *modelled {
                    "≈ "
                } else {
                    ""
                },
                amount(*value, *unit)
            ),
            amount(*limit, *unit),
            image.clone().filter(|_| spans_images).unwrap_or_default(),
            name.clone(),
            source.as_ref().map(ToString::to_string).unwrap_or_default(),
        ]
    };
    let columns = [
        Name("Limit"),
        Number("Was"),
        Number("Is"),
        Number("Allowed"),
        Name("Image"),
        Name("Offender"),
        Name("Line"),
    ];
    document.table(columns, outcome.offenders.iter().map(row), usize::MAX, outcome.offenders.len());
    if outcome.excepted > 0 {
        document.say(format!("Over a limit or not judged, but excepted: {}.", count(outcome.excepted)));
    }
    for unjudged in &outcome.unjudged {
        document.say(format!(
            "Held to `{}` only in part, as {}: {}.",
            unjudged.key,
            unjudged.reason,
            counted(unjudged.count, "item")
        ));
    }
    outcome.warnings.iter().for_each(|warning| document.say(format!("Warning: {warning}")));
    document
}
