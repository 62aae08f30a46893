//! The limits on growth over a baseline.

use super::file::{Allowance, Limit};
use super::{Check, NO_MODULE, Offender, PARTLY_SIZED, UNDECODED, conformances_by_module, size_key, totals};
use crate::analysis::conformances::UNKNOWN;
use crate::report::diff::{self, Differing};
use crate::report::inventory::Inventory;
use crate::report::measure::{Measure, Measured};
use crate::report::saved::Snapshot;

const NO_NAME: &str = "they have no name to match them by";
const BOXED_KEY: &str = "growth.max_newly_boxed_types";

impl Check<'_> {
    pub(super) fn growth(&mut self, baseline: &[Snapshot], images: &[Snapshot]) {
        let limits = &self.budget.growth;
        if !self.budget.needs_baseline() {
            self.outcome
                .warnings
                .push("The budget has no `[growth]` table, so the baseline limits nothing.".into());
            return;
        }
        let allowances = [limits.max_conformances, limits.max_scan_pages];
        for (((key, name, new), (_, _, old)), allowance) in
            totals(images).into_iter().zip(totals(baseline)).zip(allowances)
        {
            self.outcome
                .offenders
                .extend(allowance.and_then(|allowance| grown_count(key, name, [old, new], allowance)));
        }
        if let Some(allowance) = limits.max_conformances_per_module {
            self.module_growth(baseline, images, allowance);
        }

        let (empty, mut boxed) = (Inventory::default(), Vec::new());
        for pair in diff::pairs(baseline, images).into_iter().filter(|pair| pair.old.and(pair.new).is_some())
        {
            self.outcome.warnings.extend(diff::warnings(pair));
            let Some(inventories) = pair.inventories(&empty) else { continue };
            for measure in Measure::ALL {
                boxed.extend(self.size_growth(&pair.latest().name, inventories, measure));
            }
        }
        if limits.max_newly_boxed_types.is_some_and(|Limit(most)| boxed.len() as u64 > most) {
            self.outcome.offenders.extend(boxed);
        }
    }

    fn module_growth(&mut self, baseline: &[Snapshot], images: &[Snapshot], allowance: Allowance) {
        const KEY: &str = "max_conformances_per_module";
        let before = conformances_by_module(baseline);
        for (module, new) in conformances_by_module(images) {
            let old = before.get(module).copied().unwrap_or(0);
            let Some(offender) = grown_count(KEY, module, [old, new], allowance) else { continue };
            if module == UNKNOWN {
                self.cannot_judge(&offender.key, NO_MODULE, new - old);
            } else if !self.excuses_module(module) {
                self.outcome.offenders.push(Offender { module: Some(module.into()), ..offender });
            }
        }
    }

    /// Judges the things that both builds have, and gives back the newly boxed types among them.
    fn size_growth(&mut self, image: &str, [old, new]: [&Inventory; 2], measure: Measure) -> Vec<Offender> {
        let limits = &self.budget.growth;
        let (allowance, key) = (limits.size(measure), format!("growth.{}", size_key(measure)));
        let counts_boxes = measure == Measure::Type && limits.max_newly_boxed_types.is_some();
        let mut boxed = Vec::new();
        if allowance.is_none() && !counts_boxes {
            return boxed;
        }
        for thing in diff::differing(old.matchable(measure), new.matchable(measure)) {
            let Differing { old: Some(old), new: Some(new) } = thing else { continue };
            let named = thing.named().unwrap_or(new);
            let new = Measured { name: named.name, module: named.module, ..new };
            let offender = |key: &str, limit| Offender {
                baseline: Some(old.bytes),
                ..Offender::of_size(key.into(), image, &new, limit)
            };
            if let Some(ceiling) =
                allowance.map(|it| it.ceiling(old.bytes)).filter(|ceiling| new.bytes > *ceiling)
            {
                self.offend(offender(&key, ceiling), measure, &new);
            }
            if counts_boxes && thing.is_newly_boxed() && !self.excuses(measure, &new) {
                boxed.push(offender(BOXED_KEY, crate::analysis::layout::INLINE_BUFFER));
            }
        }

        let named = new.named(measure);
        let count = |test: fn(&&Measured<'_>) -> bool| named.iter().filter(test).count() as u64;
        if counts_boxes {
            self.cannot_judge(BOXED_KEY, PARTLY_SIZED, count(|thing| thing.boxed.is_none()));
        }
        if allowance.is_some() {
            self.cannot_judge(&key, NO_NAME, count(|thing| thing.key.is_none()));
            self.cannot_judge(&key, PARTLY_SIZED, count(|thing| thing.key.is_some() && thing.at_least));
            if measure == Measure::Frame {
                for frames in &new.small_frames {
                    self.cannot_judge(&key, NO_NAME, frames.unnamed());
                    self.cannot_judge(&key, PARTLY_SIZED, frames.at_least);
                }
                self.cannot_judge(&key, UNDECODED, new.undecoded_functions);
            }
        }
        boxed
    }
}

fn grown_count(key: &str, name: &str, [old, new]: [u64; 2], allowance: Allowance) -> Option<Offender> {
    let ceiling = allowance.ceiling(old);
    let offender = Offender::of_count(format!("growth.{key}"), name, new, ceiling);
    (new > ceiling).then_some(Offender { baseline: Some(old), ..offender })
}
