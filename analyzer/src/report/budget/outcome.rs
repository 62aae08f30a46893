//! What a check finds. These types are the fields of `check --json`.

use serde::Serialize;
use swiftscope_model::{ListKind, SourceLine, Unit};

use crate::App;
use crate::analysis::source;
use crate::image::Address;
use crate::report::inventory::{known_module, local_name};
use crate::report::measure::{Measure, Measured};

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
    /// Whether it rests on the size of a system type, which only a limit on growth counts.
    pub modelled: bool,
    /// The most that it may be.
    pub limit: u64,
    /// What it was in the baseline, for a limit on growth.
    pub baseline: Option<u64>,
    /// What those figures count.
    pub unit: Unit,
    /// Its line, for a function or a closure of an app that has DWARF.
    pub source: Option<SourceLine>,
    /// Its row in that list of its image, while the binary is open.
    #[serde(skip)]
    pub(super) row: Option<(ListKind, String)>,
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
    /// Gives each offender its line in the app that was checked. Reports keep no lines, which every edit moves.
    pub(crate) fn locate(&mut self, app: &App) {
        for offender in &mut self.offenders {
            let binary =
                app.binaries.iter().find(|binary| Some(&binary.origin.name) == offender.image.as_ref());
            let Some((binary, (list, id))) = binary.zip(offender.row.as_ref()) else { continue };
            let Some(address) = id.split('.').next().and_then(Address::parse) else { continue };
            offender.source = match list {
                ListKind::Functions => source::of_function(binary, address),
                ListKind::Closures => source::of_site(binary, address),
                _ => None,
            };
        }
    }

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
            modelled: false,
            limit,
            baseline,
            unit: Unit::Count,
            source: None,
            row: None,
        }
    }

    pub(super) fn of_size(key: String, measure: Measure, thing: &Measured<'_>, limit: u64) -> Self {
        Self {
            name: qualified(
                thing.module,
                thing.name.unwrap_or("a function that the report keeps no name for"),
            ),
            image: Some(thing.image.into()),
            module: known_module(thing.module),
            at_least: thing.at_least,
            modelled: thing.fixed_bytes.is_some(),
            unit: Unit::Bytes,
            row: thing.id.map(|id| (measure.list(), id.into())),
            ..Self::of_count(key, "", thing.bytes, limit)
        }
    }
}
