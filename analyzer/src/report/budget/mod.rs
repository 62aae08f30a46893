//! Holds an app against a budget, and against a baseline for the limits on growth.

pub mod file;
mod gaps;
mod growth;
mod launch;
mod outcome;

use std::collections::{BTreeMap, BTreeSet};

pub use file::Budget;
use file::{Limit, covers};
pub use outcome::{Gap, Offender, Outcome, Unjudged};
use swiftscope_model::Unit;
use swiftscope_model::format::{self, code};

use super::inventory::{Inventory, NAMED_FRAME_BYTES};
use super::measure::{Measure, Measured};
use super::saved::{Report, Snapshot};
use crate::analysis::conformances::UNKNOWN;
use gaps::Side;
use outcome::qualified;

const PARTLY_SIZED: &str = "part of their size is known only at run time";

/// Why not even part of a budget can be judged with what was given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum CheckError {
    #[error("{0} is a trimmed report, which can be held only to `max_conformances` and `max_scan_pages`")]
    Trimmed(&'static str),
    #[error("the budget limits growth, so it needs a baseline. Give one with --baseline")]
    NoBaseline,
}

/// Holds an app against a budget.
pub fn check(budget: &Budget, app: &Report, baseline: Option<&Report>) -> Result<Outcome, CheckError> {
    if app.is_trimmed() && (budget.needs_names() || budget.growth.needs_names()) {
        return Err(CheckError::Trimmed("the app"));
    }
    let mut check = Check { budget, outcome: Outcome::default(), used_exceptions: BTreeSet::new() };
    check.coverage(app, Side::App);
    check.swift_and_modules(app);
    check.totals(&app.images);
    check.launch(app);
    check.modules(&app.images);
    for measure in Measure::ALL {
        inventories(&app.images).for_each(|(image, inventory)| check.sizes(image, inventory, measure));
    }
    match baseline {
        None if budget.needs_baseline() => return Err(CheckError::NoBaseline),
        Some(baseline) if baseline.is_trimmed() && budget.growth.needs_names() => {
            return Err(CheckError::Trimmed("the baseline"));
        }
        Some(baseline) => check.growth(baseline, app),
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

struct Check<'a> {
    budget: &'a Budget,
    outcome: Outcome,
    used_exceptions: BTreeSet<&'a str>,
}

impl<'a> Check<'a> {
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
        let (budget, mut counts) = (self.budget, conformances_by_module(images));
        let unknown = counts.remove(UNKNOWN).unwrap_or(0);
        let mut is_in_doubt = budget.max_conformances_per_module.is_some_and(|limit| unknown > limit.0);
        for (module, count) in counts {
            let own = budget.modules.get(module).and_then(|limits| limits.max_conformances);
            let Some(Limit(limit)) = own.or(budget.max_conformances_per_module) else { continue };
            is_in_doubt |= (count..count + unknown).contains(&limit);
            if count > limit && !self.excuses_module(module) {
                let key = own.map_or(GENERAL_KEY.into(), |_| format!("modules.{module}.max_conformances"));
                let offender = Offender::of_count(key, module, count, limit);
                self.outcome.offenders.push(Offender { module: Some(module.into()), ..offender });
            }
        }
        if is_in_doubt {
            self.unattributed_conformances(unknown);
        }
    }

    fn sizes(&mut self, image: &str, inventory: &Inventory, measure: Measure) {
        let (budget, key) = (self.budget, size_key(measure));
        // A function of unknown module may be of any that the image has.
        let present: BTreeSet<_> = inventory.modules().collect();
        let modules = budget.modules.iter().filter(|(module, _)| present.contains(module.as_str()));
        let strictest = modules.filter_map(|(module, limits)| Some((limits.size(measure)?, module))).min();
        let general = budget.size(measure);
        if general.is_none() && strictest.is_none() {
            return;
        }
        let mut in_doubt = Vec::new();
        for whole in inventory.named(image, measure) {
            let thing = whole.fixed_part();
            let own = budget.modules.get(thing.module).and_then(|limits| limits.size(measure));
            let is_anonymous = thing.key.is_none() && thing.module == UNKNOWN;
            match own.or(general) {
                Some(Limit(limit)) if thing.bytes > limit => {
                    let key = own.map_or_else(|| key.clone(), |_| format!("modules.{}.{key}", thing.module));
                    self.offend(Offender::of_size(key, measure, &thing, limit), measure, &thing);
                }
                _ if is_anonymous && strictest.is_some_and(|(limit, _)| thing.bytes > limit.0) => {
                    in_doubt.push(thing)
                }
                Some(Limit(limit)) if whole.bytes > limit && !self.excuses(measure, &whole) => {
                    self.count_unjudged(&key, PARTLY_SIZED, 1);
                    self.outcome.warnings.push(format!(
                        "{} is over its limit of {} B at {} B, if the system's types have the sizes that are modelled.",
                        code(&qualified(whole.module, whole.name.unwrap_or_default())),
                        format::count(limit),
                        format::count(whole.bytes)
                    ));
                }
                Some(_) if thing.at_least => self.count_unjudged(&key, PARTLY_SIZED, 1),
                _ => {}
            }
        }
        let strictest = strictest.map(|(limit, module)| (limit, format!("modules.{module}.{key}")));
        if let Some((_, key)) = &strictest {
            self.nameless(key, image, Side::App, measure, in_doubt);
        }
        if measure == Measure::Frame {
            self.small_frames(image, inventory, strictest);
        }
    }

    /// Only a saved report has small frames over a limit: a binary's snapshot names all that are.
    fn small_frames(&mut self, image: &str, inventory: &Inventory, strictest: Option<(Limit, String)>) {
        let (key, general) = (size_key(Measure::Frame), self.budget.size(Measure::Frame));
        for frames in &inventory.small_frames {
            if let Some(Limit(limit)) = general.filter(|limit| frames.bytes > limit.0) {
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
            } else if general.is_some() {
                self.count_unjudged(&key, PARTLY_SIZED, frames.at_least);
            }
        }
        let is_exceeded = |limit: &Limit| inventory.small_frames.iter().any(|frames| frames.bytes > limit.0);
        if let Some((_, key)) = strictest.filter(|(limit, _)| is_exceeded(limit)) {
            self.gap(
                format!("{} needs the modules of frames under {NAMED_FRAME_BYTES} bytes, which a saved report does not keep.", code(&key)),
                "Give the binary, or raise the limit.",
            );
        }
    }

    fn offend(&mut self, offender: Offender, measure: Measure, thing: &Measured<'_>) {
        if !self.excuses(measure, thing) {
            self.outcome.offenders.push(offender);
        }
    }

    /// Whether an exception covers a thing that is over a limit, or cannot be judged.
    fn excuses(&mut self, measure: Measure, thing: &Measured<'_>) -> bool {
        thing.name.is_some_and(|name| self.excuses_name(measure, thing.module, name))
    }

    fn excuses_name(&mut self, measure: Measure, module: &str, name: &str) -> bool {
        let exceptions = &self.budget.exceptions;
        let names = if measure == Measure::Type { &exceptions.types } else { &exceptions.functions };
        self.is_excepted(names, module, name) || self.excuses_module(module)
    }

    fn excuses_module(&mut self, module: &str) -> bool {
        self.is_excepted(&self.budget.exceptions.modules, "", module)
    }

    fn is_excepted(&mut self, exceptions: &'a [String], module: &str, name: &str) -> bool {
        let found = exceptions.iter().find(|exception| covers(exception, module, name));
        self.used_exceptions.extend(found.map(String::as_str));
        self.outcome.excepted += u64::from(found.is_some());
        found.is_some()
    }

    fn count_unjudged(&mut self, key: &str, reason: &'static str, count: u64) {
        match self.outcome.unjudged.iter_mut().find(|known| known.key == key && known.reason == reason) {
            Some(known) => known.count += count,
            None if count > 0 => self.outcome.unjudged.push(Unjudged { key: key.into(), reason, count }),
            None => {}
        }
    }

    fn finish(mut self) -> Outcome {
        let exceptions = &self.budget.exceptions;
        let all = [
            &exceptions.modules,
            &exceptions.types,
            &exceptions.functions,
            &exceptions.images,
            &exceptions.problems,
        ]
        .into_iter()
        .flatten();
        for unused in all.filter(|exception| !self.used_exceptions.contains(exception.as_str())) {
            self.outcome
                .warnings
                .push(format!("The exception {} covers nothing that is over a limit.", code(unused)));
        }
        tiny_sort::stable::sort_by(&mut self.outcome.offenders, |one, other| {
            let rank = |offender: &Offender| (offender.image.is_some(), offender.baseline.is_some());
            (rank(one), &one.key, other.value).cmp(&(rank(other), &other.key, one.value))
        });
        self.outcome
    }
}
