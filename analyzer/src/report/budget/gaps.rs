//! What keeps a limit from being applied. Each cause either is excepted by name, or keeps the check from passing.

use std::collections::BTreeSet;

use swiftscope_model::format::{code, count, counted};

use super::file::ModuleLimits;
use super::outcome::{Gap, qualified};
use super::{Check, inventories};
use crate::Part;
use crate::analysis::conformances::UNKNOWN;
use crate::report::measure::{Measure, Measured};
use crate::report::saved::{Report, Snapshot};

/// Which of a check's two builds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    App,
    Baseline,
}

impl Side {
    fn image(self, name: &str) -> String {
        match self {
            Self::App => code(name),
            Self::Baseline => format!("{} in the baseline", code(name)),
        }
    }
}

impl Check<'_> {
    pub(super) fn gap(&mut self, cause: String, remedy: impl Into<String>) {
        self.outcome.gaps.push(Gap { cause, remedy: remedy.into(), names: Vec::new() });
    }

    /// The files of a build that were not opened, and what could not be read of those that were.
    pub(super) fn coverage(&mut self, build: &Report, side: Side) {
        let images = &self.budget.exceptions.images;
        for refusal in &build.refused {
            let (name, place) =
                (refusal.file_name(), if side == Side::App { "" } else { "In the baseline, " });
            let cause = format!("{place}{}", refusal.prose());
            if !refusal.lacks_image || self.is_excepted(images, "", name) {
                self.outcome.warnings.push(cause);
            } else {
                let exception = code(&format!("images = [{name:?}]"));
                self.gap(cause, format!("To go without it, put {exception} under `[exceptions]`."));
            }
        }
        build.images.iter().for_each(|image| self.unread(image, side));

        // A binary may be given without its libraries on purpose, and a library may come from outside the app.
        let missing = inventories(&build.images).flat_map(|(_, it)| &it.missing_libraries);
        let missing: BTreeSet<_> = missing.filter(|_| side == Side::App).map(|name| code(name)).collect();
        if !missing.is_empty() {
            let names = Vec::from_iter(missing).join(", ");
            self.outcome
                .warnings
                .push(format!("Linked, but not among what was given, and so not judged: {names}."));
        }
    }

    /// Whether a limit rests on that part of a build.
    fn rests_on(&self, part: Part, side: Side) -> bool {
        let (budget, growth) = (self.budget, &self.budget.growth);
        let limits =
            |measure| if side == Side::App { budget.limits(measure) } else { growth.limits(measure) };
        let limits_contexts = limits(Measure::AsyncContext) || limits(Measure::ClosureContext);
        match part {
            Part::Conformances if side == Side::App => budget.limits_conformances(),
            Part::Conformances => growth.limits_conformances(),
            Part::Metadata => limits(Measure::Type) || limits_contexts,
            Part::Type => limits(Measure::Type),
            Part::Code => limits(Measure::Frame) || limits_contexts,
            Part::Function => limits(Measure::Frame) || limits(Measure::ClosureContext),
            Part::Sites | Part::Runtime => limits(Measure::ClosureContext),
            Part::Launch => growth.launch() != [None; 4] || side == Side::App && budget.launch() != [None; 4],
            Part::Lines => false,
            Part::Any => true,
        }
    }

    /// Whether any limit is for a type or function of that module, in a budget that has some for its part.
    fn reaches(&self, part: Part, module: &str) -> bool {
        let (budget, own) = (self.budget, self.budget.modules.get(module));
        let measures = if part == Part::Type {
            &[Measure::Type][..]
        } else {
            &[Measure::Frame, Measure::ClosureContext]
        };
        module == UNKNOWN
            || measures.iter().any(|&it| {
                budget.size(it).or(own.and_then(|own| own.size(it))).is_some() || budget.growth.limits(it)
            })
    }

    fn unread(&mut self, image: &Snapshot, side: Side) {
        let exceptions = &self.budget.exceptions;
        let (mut types, mut functions, mut problems) = (Vec::new(), Vec::new(), Vec::new());
        for unread in &image.unread {
            let (module, name) = (unread.module.as_deref().unwrap_or(UNKNOWN), &unread.name);
            if !self.rests_on(unread.part, side) || !self.reaches(unread.part, module) {
                continue;
            }
            let (list, is_excepted) = match unread.part {
                Part::Type => (&mut types, self.excuses_name(Measure::Type, module, name)),
                Part::Function | Part::Sites => {
                    (&mut functions, self.excuses_name(Measure::Frame, module, name))
                }
                _ => (&mut problems, self.is_excepted(&exceptions.problems, "", name)),
            };
            if !is_excepted && !self.is_excepted(&exceptions.images, "", &image.name) {
                list.push(qualified(module, name));
            }
        }
        let place = side.image(&image.name);
        if let Some(first) = image.problems.first().filter(|_| problems.is_empty() && functions.is_empty()) {
            let problems = counted(image.problems.len() as u64, "problem");
            self.outcome.warnings.push(format!("{problems} in reading {place}. The first: {}", code(first)));
        }
        for (names, noun, what, key) in [
            (problems, "problem", "part of it could not be read", "problems"),
            (types, "type", "the layout could not be read", "types"),
            (functions, "function", "the code could not be decoded", "functions"),
        ] {
            if !names.is_empty() {
                let cause = format!("{} in {place}: {what}.", counted(names.len() as u64, noun));
                let remedy = format!(
                    "Unless a fresh build or its symbols mend that, list them as `{key}` under `[exceptions]`, or the image as `images`."
                );
                self.outcome.gaps.push(Gap { cause, remedy, names });
            }
        }
    }

    /// A limit on nothing cannot fail.
    pub(super) fn swift_and_modules(&mut self, app: &Report) {
        let budget = self.budget;
        let limits_swift =
            budget.limits_conformances() || Measure::ALL.into_iter().any(|it| budget.limits(it));
        if limits_swift && !app.images.iter().any(|image| image.has_swift) {
            let cause = format!("There is no Swift in what was opened of {}.", code(&app.app));
            self.gap(cause, "Give the app or the image that holds the Swift code.");
        }
        let present: BTreeSet<_> = inventories(&app.images).flat_map(|(_, it)| it.modules()).collect();
        let limited = self.budget.modules.iter().filter(|(_, limits)| **limits != ModuleLimits::default());
        for (module, _) in limited.filter(|(module, _)| !present.contains(module.as_str())) {
            self.outcome.gaps.push(Gap {
                cause: format!("The budget has limits for {}, but the app has no such module.", code(module)),
                remedy: "Remove its table, or correct its name to one of these.".into(),
                names: nearest_first(module, &present),
            });
        }
    }

    pub(super) fn unattributed_conformances(&mut self, conformances: u64) {
        if !self.excuses_module(UNKNOWN) {
            self.gap(
                format!(
                    "The module of {} is not known, which may put one over its limit.",
                    counted(conformances, "conformance")
                ),
                format!("Raise the limit, or put `modules = [\"{UNKNOWN}\"]` under `[exceptions]`."),
            );
        }
    }

    /// Things of the app that a limit may or may not hold for, as long as that side lacks their names.
    pub(super) fn nameless(
        &mut self,
        key: &str,
        image: &str,
        side: Side,
        measure: Measure,
        mut things: Vec<Measured<'_>>,
    ) {
        things.retain(|thing| !self.excuses(measure, thing));
        if things.is_empty() || self.is_excepted(&self.budget.exceptions.images, "", image) {
            return;
        }
        tiny_sort::stable::sort_by_key(&mut things, |thing| std::cmp::Reverse(thing.bytes));
        let (option, size) =
            (if side == Side::App { "--symbols" } else { "--baseline-symbols" }, count(things[0].bytes));
        let mut names: Vec<_> =
            things.iter().filter_map(|thing| Some(qualified(thing.module, thing.name?))).collect();
        names.dedup();
        self.outcome.gaps.push(Gap {
            cause: format!(
                "{} needs names that {} lacks, for {} of up to {size} B.",
                code(key),
                side.image(image),
                counted(things.len() as u64, measure.noun())
            ),
            remedy: format!(
                "Give its dSYM or link map with `{option}`, or list them as `functions` under `[exceptions]`, or the image as `images`."
            ),
            names,
        });
    }
}

/// Those that start most like a misspelt name come first.
fn nearest_first(wanted: &str, modules: &BTreeSet<&str>) -> Vec<String> {
    let shared = |module: &str| {
        module.chars().zip(wanted.chars()).take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count()
    };
    let mut modules: Vec<_> = modules.iter().map(|module| module.to_string()).collect();
    tiny_sort::stable::sort_by_key(&mut modules, |module| std::cmp::Reverse(shared(module)));
    modules
}
