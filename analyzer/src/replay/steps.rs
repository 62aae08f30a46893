//! A run's steps at each grain, and the ways from one to another.

use std::ops::Range;

use swiftscope_model::{Goal, Grain, Tally};

use super::index::{Cause, Stop};
use super::moment::Replayed;
use super::{Happening, Moment, Replay};
use crate::Subject;

/// Over a longer way, starting again from a checkpoint is quicker than stepping.
const MOST_STEPPED: u64 = 5000;

impl Replay {
    /// How many steps there are.
    pub fn count(&self, grain: Grain) -> usize {
        match grain {
            Grain::Line => self.index.lines.len(),
            Grain::Event => self.index.stops.len(),
            Grain::Instruction => self.index.instructions as usize + usize::from(self.is_cut()),
        }
        .max(1)
    }

    fn stop(&self, grain: Grain, step: usize) -> Stop {
        let stops = &self.index.stops;
        match grain {
            _ if step + 1 >= self.count(grain) => stops[stops.len() - 1],
            Grain::Line => stops[self.index.lines[step] as usize],
            Grain::Event => stops[step],
            Grain::Instruction => {
                let at = step as u32 + 1;
                let happened = self.index.happenings.partition_point(|it| it.at <= at) as u32;
                let earlier = stops[stops.partition_point(|stop| stop.at <= at).saturating_sub(1)];
                Stop { at, happened, cause: Cause::Instruction, ..earlier }
            }
        }
    }

    /// How many happenings the steps before that one tell of.
    fn told_before(&self, grain: Grain, step: usize) -> u32 {
        step.checked_sub(1).map_or(0, |before| self.stop(grain, before).happened)
    }

    /// What happens in a step.
    pub fn happenings(&self, grain: Grain, step: usize) -> &[Happening] {
        &self.index.happenings
            [self.told_before(grain, step) as usize..self.stop(grain, step).happened as usize]
    }

    /// What the steps before that one cost.
    pub fn tally_before(&self, grain: Grain, step: usize) -> Tally {
        let mut tally = Tally::default();
        let told = &self.index.happenings[..self.told_before(grain, step) as usize];
        told.iter().for_each(|happening| happening.add_to(&mut tally, &self.trace.events));
        tally
    }

    /// The moments at which those steps end.
    pub fn moments(
        &self,
        subject: Subject<'_>,
        grain: Grain,
        steps: Range<usize>,
    ) -> impl Iterator<Item = Moment> {
        let mut latest: Option<Replayed> = None;
        steps.map(move |step| {
            let stop = self.stop(grain, step);
            let at = u64::from(stop.at);
            let is_near = |it: &Replayed| at.wrapping_sub(it.machine.instructions()) < MOST_STEPPED;
            let mut now = latest.take().filter(is_near).unwrap_or_else(|| Replayed {
                machine: self.trace.machine_at(at.saturating_sub(1)),
                last_pc: 0,
                was_in_library: false,
            });
            while now.machine.instructions() < at {
                (now.last_pc, now.was_in_library) = (now.machine.own_pc(), !now.machine.is_in_own_code());
                if !now.machine.step() {
                    break;
                }
            }
            latest = Some(now.clone());
            self.moment(subject, stop, self.told_before(grain, step), now)
        })
    }

    /// The step that a goal leads to from another.
    pub fn seek(&self, grain: Grain, from: usize, goal: Goal, backwards: bool) -> Option<usize> {
        let count = self.count(grain);
        let (from, events) = (from.min(count - 1), &self.trace.events);
        let here = self.stop(grain, from);
        let is_goal = |step: &usize| match goal {
            Goal::Over => self.stop(grain, *step).depth <= here.depth,
            Goal::Out => self.stop(grain, *step).depth < here.depth,
            _ => self.happenings(grain, *step).iter().any(|it| it.meets(goal, events)),
        };
        match (goal, grain) {
            (Goal::Grain(other), _) => {
                Some(self.first_step(other, |stop| (stop.at, stop.happened) >= (here.at, here.happened)))
            }
            // There are far fewer events to look through than instructions.
            (Goal::Allocation | Goal::DynamicCall | Goal::Free, Grain::Instruction) => {
                let (before, after) = (self.told_before(grain, from) as usize, here.happened as usize);
                let (all, meets) = (&self.index.happenings, |it: &&Happening| it.meets(goal, events));
                let found = if backwards {
                    all[..before].iter().rfind(meets)
                } else {
                    all[after..].iter().find(meets)
                }?;
                Some(self.first_step(grain, |stop| stop.at >= found.at))
            }
            _ if backwards => (0..from).rfind(is_goal),
            _ => (from + 1..count).find(is_goal),
        }
    }

    /// The first step from which on all have come far enough.
    fn first_step(&self, grain: Grain, is_far_enough: impl Fn(Stop) -> bool) -> usize {
        let (mut low, mut high) = (0, self.count(grain) - 1);
        while low < high {
            let middle = low.midpoint(high);
            if is_far_enough(self.stop(grain, middle)) { high = middle } else { low = middle + 1 }
        }
        low
    }
}
