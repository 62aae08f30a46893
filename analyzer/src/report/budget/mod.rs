//! Holds an app against a budget, and against a baseline for the limits on growth.

mod file;
mod growth;

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use swiftscope_model::{Unit, format};

pub use file::Budget;
use file::{Limit, covers};

use super::inventory::{Inventory, known_module, local_name};
use super::measure::{Measure, Measured};
use super::saved::Snapshot;
use crate::analysis::conformances::UNKNOWN;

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

/// Things that may or may not be over a limit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Unjudged {
    /// The limit's key.
    pub key: String,
    /// Why the binary does not say.
    pub reason: &'static str,
    /// How many.
    pub count: u64,
}

/// The result of a check.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Outcome {
    /// Empty if the app is within its budget.
    pub offenders: Vec<Offender>,
    /// How many more would be offenders without the exceptions.
    pub excepted: u64,
    /// What could not be judged. It fails no check.
    pub unjudged: Vec<Unjudged>,
    /// Doubts about the budget or the baseline. Text between backticks is code.
    pub warnings: Vec<String>,
}

const PARTLY_SIZED: &str = "part of their size is known only at run time";
const UNDECODED: &str = "their code could not be decoded";
const NO_MODULE: &str = "their module is not known";

/// Checks an app's images. The error says why the budget cannot be judged with what was given.
pub fn check(budget: &Budget, images: &[Snapshot], baseline: Option<&[Snapshot]>) -> Result<Outcome, String> {
    let is_trimmed = |images: &[Snapshot]| images.iter().any(|image| image.inventory.is_none());
    let too_little = |what| {
        format!(
            "{what} is a trimmed report, which can be held only to `max_conformances` and `max_scan_pages`"
        )
    };
    if is_trimmed(images) && (budget.needs_names() || budget.growth.needs_names()) {
        return Err(too_little("the app"));
    }
    let mut check = Check { budget, outcome: Outcome::default(), used_exceptions: BTreeSet::new() };
    check.totals(images);
    check.modules(images);
    for measure in Measure::ALL {
        inventories(images).for_each(|(image, inventory)| check.sizes(image, inventory, measure));
    }
    match baseline {
        None if budget.needs_baseline() => {
            return Err("the budget limits growth, so it needs a baseline. Give one with --baseline".into());
        }
        Some(baseline) if is_trimmed(baseline) && budget.growth.needs_names() => {
            return Err(too_little("the baseline"));
        }
        Some(baseline) => check.growth(baseline, images),
        None => {}
    }
    Ok(check.finish())
}

fn inventories(images: &[Snapshot]) -> impl Iterator<Item = (&str, &Inventory)> {
    images.iter().filter_map(|image| Some((image.name.as_str(), image.inventory.as_ref()?)))
}

/// The key of each limit on a total, what the total is called, and its value.
fn totals(images: &[Snapshot]) -> [(&'static str, &'static str, u64); 2] {
    [
        ("max_conformances", "all conformances", images.iter().map(|image| image.figures.conformances).sum()),
        (
            "max_scan_pages",
            "all scan pages",
            images.iter().map(|image| image.figures.scan_pages.before).sum(),
        ),
    ]
}

fn conformances_by_module(images: &[Snapshot]) -> BTreeMap<&str, u64> {
    let mut counts = BTreeMap::new();
    for (module, count) in inventories(images).flat_map(|(_, inventory)| inventory.conformances_by_module()) {
        *counts.entry(module).or_default() += count;
    }
    counts
}

fn size_key(measure: Measure) -> String {
    format!("max_{}_bytes", measure.noun().replace(' ', "_"))
}

impl Offender {
    fn of_count(key: String, name: &str, value: u64, limit: u64) -> Self {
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

    fn of_size(key: String, image: &str, thing: &Measured<'_>, limit: u64) -> Self {
        let module = known_module(thing.module);
        let name =
            local_name(thing.module, thing.name.unwrap_or("a function that the report keeps no name for"));
        Self {
            name: module.as_ref().map_or_else(|| name.into(), |module| format!("{module}.{name}")),
            image: Some(image.into()),
            module,
            at_least: thing.at_least,
            unit: Unit::Bytes,
            ..Self::of_count(key, "", thing.bytes, limit)
        }
    }
}

struct Check<'a> {
    budget: &'a Budget,
    outcome: Outcome,
    used_exceptions: BTreeSet<&'a str>,
}

impl Check<'_> {
    fn totals(&mut self, images: &[Snapshot]) {
        let limits = [self.budget.max_conformances, self.budget.max_scan_pages];
        for ((key, name, value), limit) in totals(images).into_iter().zip(limits) {
            if let Some(Limit(limit)) = limit.filter(|limit| value > limit.0) {
                self.outcome.offenders.push(Offender::of_count(key.into(), name, value, limit));
            }
        }
    }

    fn modules(&mut self, images: &[Snapshot]) {
        const GENERAL_KEY: &str = "max_conformances_per_module";
        let budget = self.budget;
        for (module, count) in conformances_by_module(images) {
            let own = budget.modules.get(module).and_then(|limits| limits.max_conformances);
            let Some(Limit(limit)) = own.or(budget.max_conformances_per_module) else { continue };
            if module == UNKNOWN {
                self.cannot_judge(GENERAL_KEY, NO_MODULE, count);
            } else if count > limit && !self.excuses_module(module) {
                let key = own.map_or(GENERAL_KEY.into(), |_| format!("modules.{module}.max_conformances"));
                let offender = Offender::of_count(key, module, count, limit);
                self.outcome.offenders.push(Offender { module: Some(module.into()), ..offender });
            }
        }
        let present: BTreeSet<_> =
            inventories(images).flat_map(|(_, inventory)| inventory.modules()).collect();
        for module in budget.modules.keys().filter(|module| !present.contains(module.as_str())) {
            self.outcome
                .warnings
                .push(format!("The budget has limits for `{module}`, but the app has no such module."));
        }
    }

    fn sizes(&mut self, image: &str, inventory: &Inventory, measure: Measure) {
        let (budget, key) = (self.budget, size_key(measure));
        let (general, strictest) = (budget.size(measure), budget.strictest_module_size(measure));
        if general.or(strictest).is_none() {
            return;
        }
        for thing in inventory.named(measure) {
            let own = budget.modules.get(thing.module).and_then(|limits| limits.size(measure));
            match own.or(general) {
                Some(Limit(limit)) if thing.bytes > limit => {
                    let key = own.map_or_else(|| key.clone(), |_| format!("modules.{}.{key}", thing.module));
                    self.offend(Offender::of_size(key, image, &thing, limit), measure, &thing);
                }
                Some(_) if thing.at_least => self.cannot_judge(&key, PARTLY_SIZED, 1),
                _ if thing.key.is_none() && strictest.is_some_and(|limit| thing.bytes > limit.0) => {
                    self.cannot_judge(&key, NO_MODULE, 1);
                }
                _ => {}
            }
        }
        if measure == Measure::Frame {
            self.small_frames(image, inventory);
        }
    }

    /// Only a saved report has small frames over a limit: a binary's snapshot names all that are.
    fn small_frames(&mut self, image: &str, inventory: &Inventory) {
        let (key, general) = (size_key(Measure::Frame), self.budget.size(Measure::Frame));
        for frames in &inventory.small_frames {
            let is_over = |limit: &Limit| frames.bytes > limit.0;
            if let Some(Limit(limit)) = general.filter(is_over) {
                let name = format!(
                    "{} that the report keeps no name for",
                    format::counted(frames.count, "function")
                );
                let offender = Offender::of_count(key.clone(), &name, frames.bytes, limit);
                self.outcome.offenders.push(Offender {
                    image: Some(image.into()),
                    unit: Unit::Bytes,
                    ..offender
                });
            } else if self.budget.strictest_module_size(Measure::Frame).filter(is_over).is_some() {
                self.cannot_judge(&key, NO_MODULE, frames.count);
            } else {
                self.cannot_judge(&key, PARTLY_SIZED, frames.at_least);
            }
        }
        self.cannot_judge(&key, UNDECODED, inventory.undecoded_functions);
    }

    fn offend(&mut self, offender: Offender, measure: Measure, thing: &Measured<'_>) {
        if !self.excuses(measure, thing) {
            self.outcome.offenders.push(offender);
        }
    }

    /// Whether an exception covers a thing that is over a limit.
    fn excuses(&mut self, measure: Measure, thing: &Measured<'_>) -> bool {
        let exceptions = &self.budget.exceptions;
        let names = if measure == Measure::Type { &exceptions.types } else { &exceptions.functions };
        let found = names
            .iter()
            .find(|exception| thing.name.is_some_and(|name| covers(exception, thing.module, name)));
        self.used_exceptions.extend(found.map(String::as_str));
        self.outcome.excepted += u64::from(found.is_some());
        found.is_some() || self.excuses_module(thing.module)
    }

    fn excuses_module(&mut self, module: &str) -> bool {
        let found = self.budget.exceptions.modules.iter().find(|exception| covers(exception, "", module));
        self.used_exceptions.extend(found.map(String::as_str));
        self.outcome.excepted += u64::from(found.is_some());
        found.is_some()
    }

    fn cannot_judge(&mut self, key: &str, reason: &'static str, count: u64) {
        match self.outcome.unjudged.iter_mut().find(|known| known.key == key && known.reason == reason) {
            Some(known) => known.count += count,
            None if count > 0 => self.outcome.unjudged.push(Unjudged { key: key.into(), reason, count }),
            None => {}
        }
    }

    fn finish(mut self) -> Outcome {
        let exceptions = &self.budget.exceptions;
        let all = [&exceptions.modules, &exceptions.types, &exceptions.functions].into_iter().flatten();
        for unused in all.filter(|exception| !self.used_exceptions.contains(exception.as_str())) {
            self.outcome
                .warnings
                .push(format!("The exception `{unused}` covers nothing that is over a limit."));
        }
        tiny_sort::stable::sort_by(&mut self.outcome.offenders, |one, other| {
            let rank = |offender: &Offender| (offender.image.is_some(), offender.baseline.is_some());
            (rank(one), &one.key, other.value).cmp(&(rank(other), &other.key, one.value))
        });
        self.outcome
    }
}
