//! The limits on what happens before `main`. Each holds for every process on its own.

use swiftscope_model::Process;
use swiftscope_model::format::code;

use super::file::Limit;
use super::gaps::Side;
use super::growth::grown_count;
use super::{Check, Offender};
use crate::report::loading::Loading;
use crate::report::saved::Report;

/// Each limit's key, what it counts, and an image's share of that.
type Counted = (&'static str, &'static str, fn(&Loading) -> u64);

const COUNTED: [Counted; 4] = [
    ("max_launch_images", "images", |_| 1),
    ("max_initializers", "initializers", |it| it.initializers.len() as u64),
    ("max_load_methods", "+load methods", |it| it.load_methods.len() as u64),
    ("max_fixup_pages", "fixup pages", |it| it.fixup_pages.unwrap_or(0)),
];

/// None if the report does not say.
fn totals(report: &Report, process: &Process) -> Option<[u64; 4]> {
    let images = process.images.iter().map(|id| report.images[*id].inventory.as_ref()?.launch.as_ref());
    let images: Vec<_> = images.collect::<Option<_>>()?;
    Some(COUNTED.map(|(_, _, share)| images.iter().filter(|it| it.is_at_launch()).map(|it| share(it)).sum()))
}

fn name(noun: &str, process: &Process) -> String {
    format!("{noun} in the launch of {}", process.name)
}

impl Check<'_> {
    pub(super) fn launch(&mut self, app: &Report) {
        let limits = self.budget.launch();
        for process in &app.processes {
            let Some(totals) = totals(app, process) else {
                return self.lacks_launch(Side::App, "", limits.map(|limit| limit.is_some()));
            };
            for (((key, noun, _), value), limit) in COUNTED.into_iter().zip(totals).zip(limits) {
                if let Some(Limit(limit)) = limit.filter(|limit| value > limit.0) {
                    self.outcome.offenders.push(Offender::of_count(
                        key.into(),
                        &name(noun, process),
                        value,
                        limit,
                    ));
                }
            }
        }
    }

    /// The two main processes are paired whatever they are called. One that the baseline lacks has not grown.
    pub(super) fn launch_growth(&mut self, baseline: &Report, app: &Report) {
        let allowances = self.budget.growth.launch();
        for (index, process) in app.processes.iter().enumerate() {
            let Some(earlier) = baseline.processes.iter().find(|it| index == 0 || it.name == process.name)
            else {
                continue;
            };
            let (old, new) = (totals(baseline, earlier), totals(app, process));
            let Some((old, new)) = old.zip(new) else {
                let side = if old.is_none() { Side::Baseline } else { Side::App };
                return self.lacks_launch(side, "growth.", allowances.map(|it| it.is_some()));
            };
            for (index, (key, noun, _)) in COUNTED.into_iter().enumerate() {
                let grown =
                    |allowance| grown_count(key, &name(noun, process), [old[index], new[index]], allowance);
                self.outcome.offenders.extend(allowances[index].and_then(grown));
            }
        }
    }

    fn lacks_launch(&mut self, side: Side, table: &str, are_set: [bool; 4]) {
        let report = if side == Side::App { "the app's report" } else { "the baseline" };
        for ((key, noun, _), _) in COUNTED.into_iter().zip(are_set).filter(|(_, is_set)| *is_set) {
            let key = code(&format!("{table}{key}"));
            self.gap(
                format!("{key} needs the {noun} of a launch, and {report} was saved by a release that did not keep them."),
                "Save it anew with `swiftscope report --json`, or give the build itself.",
            );
        }
    }
}
