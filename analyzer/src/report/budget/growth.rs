//! The limits on growth over a baseline.

use rustc_hash::FxHashSet;

use super::file::{Allowance, Limit};
use super::gaps::Side;
use super::{Check, Offender, PARTLY_SIZED, conformances_by_module, inventories, size_key, totals};
use crate::analysis::conformances::UNKNOWN;
use crate::analysis::layout::INLINE_BUFFER;
use crate::report::diff::{self, Differing, Pair};
use crate::report::inventory::Inventory;
use crate::report::measure::{Measure, Measured};
use crate::report::saved::{Report, Snapshot};

const BOXED_KEY: &str = "growth.max_newly_boxed_types";
const HELPERS: &str = "no build names them, and the baseline's largest such function stands in for each";
const OUTDATED: &str = "the baseline has only part of their size, so save it anew";

/// What stands for the functions without a symbol that a saved report only counts.
const UNLISTED: &str = "function at an address that the report does not keep";

impl Check<'_> {
    pub(super) fn growth(&mut self, baseline: &Report, app: &Report) {
        let limits = &self.budget.growth;
        if !self.budget.needs_baseline() {
            self.outcome
                .warnings
                .push("The budget has no `[growth]` table, so the baseline limits nothing.".into());
            return;
        }
        let pairs = diff::Builds { old: baseline, new: app }.pairs();
        if let Some(unrelated) = diff::unrelated(&pairs) {
            return self
                .gap(unrelated, "Give an earlier build of this app as the baseline, or its whole report.");
        }
        self.coverage(baseline, Side::Baseline);
        self.outcome.warnings.extend(pairs.iter().flat_map(|pair| diff::other_target(*pair)));

        let allowances = [limits.max_conformances, limits.max_scan_pages];
        for (((key, name, new), (_, _, old)), allowance) in
            totals(&app.images).into_iter().zip(totals(&baseline.images)).zip(allowances)
        {
            self.outcome
                .offenders
                .extend(allowance.and_then(|allowance| grown_count(key, name, [old, new], allowance)));
        }
        self.launch_growth(baseline, app);
        if let Some(allowance) = limits.max_conformances_per_module {
            self.module_growth(&baseline.images, &app.images, allowance);
        }
        for measure in Measure::ALL.into_iter().filter(|measure| limits.limits(*measure)) {
            self.size_growth(&pairs, measure);
            self.partly_sized(&app.images, measure);
            if let Some(allowance) = limits.size(measure) {
                pairs.iter().for_each(|pair| self.unmatchable(*pair, measure, allowance));
            }
        }
    }

    fn module_growth(&mut self, baseline: &[Snapshot], images: &[Snapshot], allowance: Allowance) {
        const KEY: &str = "max_conformances_per_module";
        let before = conformances_by_module(baseline);
        for (module, new) in conformances_by_module(images) {
            let old = before.get(module).copied().unwrap_or(0);
            let Some(offender) = grown_count(KEY, module, [old, new], allowance) else { continue };
            if module == UNKNOWN {
                self.unattributed_conformances(new);
            } else if !self.excuses_module(module) {
                self.outcome.offenders.push(Offender { module: Some(module.into()), ..offender });
            }
        }
    }

    /// Judges the things that both builds have, even if they moved to another image.
    fn size_growth(&mut self, pairs: &[Pair<'_>], measure: Measure) {
        let limits = &self.budget.growth;
        let key = format!("growth.{}", size_key(measure));
        let (mut changed, mut removed, mut added) = (Vec::new(), Vec::new(), Vec::new());
        for pair in pairs {
            let matched = pair.matched(measure);
            self.count_unjudged(&key, OUTDATED, matched.newly_sized);
            for thing in matched.differing {
                match thing {
                    Differing { old: Some(old), new: None } => removed.push(old),
                    Differing { old: None, new: Some(new) } => added.push(new),
                    _ => changed.push(thing),
                }
            }
        }
        changed.extend(diff::matched([removed, added], None).differing);

        let mut boxed = Vec::new();
        for thing in changed {
            let Differing { old: Some(old), new: Some(new) } = thing else { continue };
            let named = thing.named().unwrap_or(new);
            let new = Measured { name: named.name, module: named.module, ..new };
            let offender = |key: &str, limit| Offender {
                baseline: Some(old.bytes),
                ..Offender::of_size(key.into(), measure, &new, limit)
            };
            let ceiling = limits.size(measure).map(|allowance| allowance.ceiling(old.bytes));
            if let Some(ceiling) = ceiling.filter(|ceiling| new.bytes > *ceiling) {
                self.offend(offender(&key, ceiling), measure, &new);
            }
            if limits.max_newly_boxed_types.is_some()
                && thing.is_newly_boxed()
                && !self.excuses(measure, &new)
            {
                boxed.push(offender(BOXED_KEY, INLINE_BUFFER));
            }
        }
        if limits.max_newly_boxed_types.is_some_and(|Limit(most)| boxed.len() as u64 > most) {
            self.outcome.offenders.extend(boxed);
        }
    }

    fn partly_sized(&mut self, images: &[Snapshot], measure: Measure) {
        let (limits, key) = (&self.budget.growth, format!("growth.{}", size_key(measure)));
        for (image, inventory) in inventories(images) {
            let named = inventory.named(image, measure);
            if measure == Measure::Type && limits.max_newly_boxed_types.is_some() {
                let undecided = named.iter().filter(|thing| thing.boxed.is_none()).count();
                self.count_unjudged(BOXED_KEY, PARTLY_SIZED, undecided as u64);
            }
            if limits.size(measure).is_some() {
                let small =
                    inventory.small_frames_of(measure).iter().map(|frames| frames.at_least).sum::<u64>();
                let named = named.iter().filter(|thing| thing.at_least).count() as u64;
                self.count_unjudged(&key, PARTLY_SIZED, named + small);
            }
        }
    }

    /// Without a name nothing says what a function was before. Only one that is within the allowance even if it
    /// had no size then needs none.
    fn unmatchable(&mut self, pair: Pair<'_>, measure: Measure, allowance: Allowance) {
        let (Some([old, new]), image) = (pair.both_inventories(), &pair.latest().name) else { return };
        let key = format!("growth.{}", size_key(measure));
        let may_be_over = |thing: &Measured<'_>| thing.bytes > allowance.ceiling(0);
        if pair.old.is_some_and(|old| old.stripped) {
            let known: FxHashSet<_> =
                old.matchable(image, measure).iter().filter_map(|thing| thing.key).collect();
            let mut unknown = new.matchable(image, measure);
            unknown.retain(|thing| may_be_over(thing) && thing.key.is_some_and(|key| !known.contains(&key)));
            self.nameless(&key, image, Side::Baseline, measure, unknown);
        }
        let mut nameless: Vec<_> = unnamed(image, new, measure).into_iter().filter(may_be_over).collect();
        // What the full symbols do not name are the compiler's helpers, which no file would match.
        if !pair.latest().stripped {
            let largest = unnamed(image, old, measure).iter().map(|thing| thing.bytes).max().unwrap_or(0);
            let helpers = nameless.extract_if(.., |thing| thing.bytes <= allowance.ceiling(largest));
            self.count_unjudged(&key, HELPERS, helpers.count() as u64);
        }
        self.nameless(&key, image, Side::App, measure, nameless);
    }
}

/// The frames or contexts of the functions that have no symbol.
fn unnamed<'a>(image: &'a str, inventory: &'a Inventory, measure: Measure) -> Vec<Measured<'a>> {
    let mut things = inventory.named(image, measure);
    things.retain(|thing| thing.key.is_none());
    for frames in inventory.small_frames_of(measure) {
        let thing = Measured { name: Some(UNLISTED), ..Measured::small_frame(image, frames.bytes, None) };
        things.extend(std::iter::repeat_n(thing, frames.unnamed() as usize));
    }
    things
}

pub(super) fn grown_count(
    key: &str,
    name: &str,
    [old, new]: [u64; 2],
    allowance: Allowance,
) -> Option<Offender> {
    let ceiling = allowance.ceiling(old);
    let offender = Offender::of_count(format!("growth.{key}"), name, new, ceiling);
    (new > ceiling).then_some(Offender { baseline: Some(old), ..offender })
}
