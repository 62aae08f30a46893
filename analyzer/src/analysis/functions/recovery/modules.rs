//! Modules from neighbours. A linker keeps each module's code together, unless an order file says otherwise.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Anchor, Standing};
use crate::analysis::functions::Functions;

/// So many anchors of one module in a row are no accident of an order file.
const TELLING_RUN: usize = 8;

/// Functions from one anchor to another, with no sign of a different module between.
struct Run<'a> {
    /// None for Objective-C.
    module: Option<&'a Rc<str>>,
    functions: Range<usize>,
    anchors: usize,
}

/// The module of each function, where those around it agree.
pub(super) fn of_neighbours(functions: &Functions, anchors: &[Anchor]) -> Vec<Option<Rc<str>>> {
    let mut modules = vec![None; functions.all.len()];
    let runs = runs(anchors);
    // The first and the last function of each gap that the runs on either side of it use.
    for position in 0..=runs.len() {
        let (before, after) = (position.checked_sub(1).map(|before| &runs[before]), runs.get(position));
        let gap =
            before.map_or(0, |run| run.functions.end)..after.map_or(modules.len(), |run| run.functions.start);
        let used_by =
            |run: Option<&Run<'_>>| run.map(|run| used_in(&gap, run, functions)).unwrap_or_default();
        let end = used_by(before).into_iter().max().map_or(gap.start, |last| last + 1);
        let start = used_by(after).into_iter().min().unwrap_or(gap.end);
        modules[gap.start..end.min(start)].fill(before.and_then(|run| run.module.cloned()));
        modules[start.max(end)..gap.end].fill(after.and_then(|run| run.module.cloned()));
    }
    for run in runs {
        modules[run.functions].fill(run.module.cloned());
    }
    for anchor in
        anchors.iter().filter(|anchor| anchor.says.module.is_some() || anchor.standing == Standing::Foreign)
    {
        modules[anchor.function].clone_from(&anchor.says.module);
    }
    modules
}

/// The runs that can be believed. A stray anchor, as of a function that was folded with another module's, ends none.
fn runs(anchors: &[Anchor]) -> Vec<Run<'_>> {
    let placed =
        anchors.iter().filter(|anchor| anchor.says.module.is_some() || anchor.standing == Standing::Foreign);
    let all = joined(placed.map(|anchor| Run {
        module: anchor.says.module.as_ref(),
        functions: anchor.function..anchor.function + 1,
        anchors: 1,
    }));
    let mut totals = FxHashMap::<_, usize>::default();
    all.iter().for_each(|run| *totals.entry(run.module).or_default() += run.anchors);
    let is_telling = |run: &Run<'_>| {
        run.module.is_none() || run.anchors >= TELLING_RUN || 2 * run.anchors > totals[&run.module]
    };

    let mut runs: Vec<Run<'_>> = Vec::new();
    let mut strays = 0;
    for run in all {
        match runs.last_mut() {
            _ if !is_telling(&run) => {
                strays += 1;
                continue;
            }
            Some(last) if last.module == run.module && strays < TELLING_RUN => {
                last.functions.end = run.functions.end
            }
            _ => runs.push(run),
        }
        strays = 0;
    }
    runs
}

fn joined<'a>(pieces: impl Iterator<Item = Run<'a>>) -> Vec<Run<'a>> {
    let mut runs: Vec<Run<'_>> = Vec::new();
    for piece in pieces {
        match runs.last_mut().filter(|last| last.module == piece.module) {
            Some(last) => {
                (last.functions.end, last.anchors) = (piece.functions.end, last.anchors + piece.anchors)
            }
            None => runs.push(piece),
        }
    }
    runs
}

/// The Swift functions of a gap that a run uses, directly or through others of the gap, or that use the run.
fn used_in(gap: &Range<usize>, run: &Run<'_>, functions: &Functions) -> Vec<usize> {
    let uses = |function: usize| functions.references.of(function).iter().map(|it| it.to());
    let mut is_used = vec![false; gap.len()];
    let mut pending: Vec<_> = run.functions.clone().filter(|_| run.module.is_some()).collect();
    while let Some(function) = pending.pop() {
        let within = uses(function).filter(|to| gap.contains(to));
        pending.extend(within.filter(|to| !std::mem::replace(&mut is_used[to - gap.start], true)));
    }
    gap.clone().filter(|index| is_used[index - gap.start] && functions.all[*index].traits.is_swift).collect()
}

#[cfg(test)]
mod tests {
    use super::super::Recovered;
    use super::*;

    /// The runs among anchors at positions 0, 1, 2 and so on, whose modules are those letters.
    fn runs_of(modules: &str) -> Vec<(String, Range<usize>)> {
        let anchor = |(function, module): (usize, char)| Anchor {
            function,
            standing: Standing::Member,
            says: Recovered { module: Some(module.to_string().into()), ..Recovered::default() },
        };
        let anchors: Vec<_> = modules.chars().enumerate().map(anchor).collect();
        runs(&anchors).into_iter().map(|run| (run.module.unwrap().to_string(), run.functions)).collect()
    }

    #[test]
    fn code_that_an_order_file_has_mixed_is_in_no_run() {
        assert_eq!(runs_of("AABBABBAABAAAAAAAABBBBBBBB"), [("A".into(), 10..18), ("B".into(), 18..26)]);
    }

    #[test]
    fn a_stray_anchor_ends_no_run_and_a_small_module_has_its_own() {
        assert_eq!(
            runs_of("AAAAAAAABAAAAAAAACBBBBBBBB"),
            [("A".into(), 0..17), ("C".into(), 17..18), ("B".into(), 18..26)]
        );
    }
}
