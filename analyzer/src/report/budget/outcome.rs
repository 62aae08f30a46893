//! What a check finds. These types are the fields of `check --json`.

use serde::Serialize;
use swiftscope_model::Unit;

use crate::report::inventory::{known_module, local_name};
use crate::report::measure::Measured;

/// Something that is over a limit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Offender {
    /// The limit's key, such as `growth.max_type_bytes`.
    pub key: String,
    /// What is over it, as an exception would name it.
    pub name: String,
    /// Its image, unless it is a count over all of them.
    pub image: Option<String>,
    /// Its module, if it has one and that is known.
    pub module: Option<String>,
    /// Its size or count.
    pub value: u64,
    /// Whether that is only a lower bound.
    pub at_least: bool,
    /// The most that it may be.
    pub limit: u64,
    /// What it was in the baseline, for a limit on growth.
    pub baseline: Option<u64>,
    /// What those figures count.
    pub unit: Unit,
}

/// Things whose known part is within a limit, and whose whole size no binary gives. They fail no check.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Unjudged {
    /// The limit's key.
    pub key: String,
    /// Why the binary does not say.
    pub reason: &'static str,
    /// How many.
    pub count: u64,
}

/// Something that a limit could not be applied to. Text between backticks is code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Gap {
    /// What could not be judged, and why.
    pub cause: String,
    /// What to add or change.
    pub remedy: String,
    /// The types, functions or problems, as an exception would name them.
    pub names: Vec<String>,
}

/// The result of a check.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Outcome {
    /// What is over a limit.
    pub offenders: Vec<Offender>,
    /// What a limit could not be applied to.
    pub gaps: Vec<Gap>,
    /// How many more would be offenders or unjudged without the exceptions.
    pub excepted: u64,
    /// What was judged by the part of its size that is known.
    pub unjudged: Vec<Unjudged>,
    /// Doubts that spoil no limit. Text between backticks is code.
    pub warnings: Vec<String>,
}

impl Outcome {
    /// Whether every limit was applied, and nothing is over one.
    pub fn passed(&self) -> bool {
        self.offenders.is_empty() && self.gaps.is_empty()
    }
}

/// A name as an exception would give it.
pub(super) fn qualified(module: &str, name: &str) -> String {
    known_module(module).map_or_else(|| name.into(), |_| format!("{module}.{}", local_name(module, name)))
}

impl Offender {
    pub(super) fn of_count(key: String, name: &str, value: u64, limit: u64) -> Self {
        let (image, module, baseline) = (None, None, None);
        Self {
            key,
            name: name.into(),
            image,
            module,
            value,
            at_least: false,
            limit,
            baseline,
            unit: Unit::Count,
        }
    }

    pub(super) fn of_size(key: String, thing: &Measured<'_>, limit: u64) -> Self {
        Self {
            name: qualified(
                thing.module,
                thing.name.unwrap_or("a function that the report keeps no name for"),
            ),
            image: Some(thing.image.into()),
            module: known_module(thing.module),
            at_least: thing.at_least,
            unit: Unit::Bytes,
            ..Self::of_count(key, "", thing.bytes, limit)
        }
    }
}
