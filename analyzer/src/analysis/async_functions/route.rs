//! Ways through async functions: the chain of awaits that takes most from a task, and a run that follows it.

use std::collections::VecDeque;

use super::{AsyncFunction, AsyncFunctions, Awaited, Exit, ExitKind, slabs};

/// The longest chain that is listed.
const MOST_LINKS: usize = 64;

/// One partial function of a run, and the way in which it ends.
#[derive(Clone, Copy, Debug)]
pub struct Transition<'a> {
    /// The position of the part.
    pub part: usize,
    /// Its exit.
    pub exit: &'a Exit,
}

impl AsyncFunction {
    /// Every exit of every part.
    pub fn transitions(&self) -> impl Iterator<Item = Transition<'_>> {
        let parts = self.parts.iter().enumerate();
        parts.flat_map(|(part, own)| own.exits.iter().map(move |exit| Transition { part, exit }))
    }

    /// What it awaits, in order, each with the number of sites.
    pub fn callees(&self) -> Vec<(&Awaited, u64)> {
        let mut callees: Vec<(&Awaited, u64)> = Vec::new();
        for transition in self.transitions() {
            let (ExitKind::Await(awaited) | ExitKind::InlinedAwait(awaited)) = &transition.exit.kind else {
                continue;
            };
            match callees.iter_mut().find(|(known, _)| *known == awaited) {
                Some((_, sites)) => *sites += 1,
                None => callees.push((awaited, 1)),
            }
        }
        callees
    }

    fn cost(&self) -> u64 {
        slabs::cost(self.pointer.context_bytes.into())
    }

    /// The fewest transitions from one part up to one that `is_goal` accepts, and that one.
    fn shortest_run(
        &self,
        from: usize,
        is_goal: impl Fn(Transition<'_>) -> bool,
    ) -> Option<Vec<Transition<'_>>> {
        let mut reached_by = vec![None; self.parts.len()];
        let mut queue = VecDeque::from([from]);
        while let Some(part) = queue.pop_front() {
            for transition in self.parts[part].exits.iter().map(|exit| Transition { part, exit }) {
                if is_goal(transition) {
                    let mut run: Vec<_> =
                        std::iter::successors(Some(transition), |transition| reached_by[transition.part])
                            .collect();
                    run.reverse();
                    return Some(run);
                }
                if let Some(next) =
                    transition.exit.resume.filter(|next| *next != from && reached_by[*next].is_none())
                {
                    reached_by[next] = Some(transition);
                    queue.push_back(next);
                }
            }
        }
        None
    }
}

impl AsyncFunctions {
    pub(super) fn new(all: Vec<AsyncFunction>) -> Self {
        let mut functions = Self { depths: vec![0; all.len()], all };
        let mut is_started = vec![false; functions.all.len()];
        // Callees are finished before their callers. One that is still open is recursive, and counts as nothing.
        let mut stack: Vec<_> = (0..functions.all.len()).map(|position| (position, false)).collect();
        while let Some((position, is_finishing)) = stack.pop() {
            if is_finishing {
                let deepest = functions.callees(position).map(|callee| functions.depths[callee]).max();
                functions.depths[position] = functions.all[position].cost() + deepest.unwrap_or(0);
            } else if !std::mem::replace(&mut is_started[position], true) {
                stack.push((position, true));
                stack.extend(functions.callees(position).map(|callee| (callee, false)));
            }
        }
        functions
    }

    /// The position of the function that an exit awaits, if it is one of this image.
    pub fn callee(&self, exit: &Exit) -> Option<usize> {
        match exit.kind {
            ExitKind::Await(Awaited::Local(entry)) => self.position(entry),
            _ => None,
        }
    }

    fn callees(&self, position: usize) -> impl Iterator<Item = usize> {
        self.all[position].transitions().filter_map(|transition| self.callee(transition.exit))
    }

    /// The positions along the chain of direct awaits from a function that takes most, with no function twice.
    pub fn deepest_chain(&self, position: usize) -> Vec<usize> {
        let mut functions = vec![position];
        while let Some(&last) = functions.last().filter(|_| functions.len() < MOST_LINKS) {
            let callees = self.callees(last).filter(|callee| !functions.contains(callee));
            let Some(deepest) = callees.max_by_key(|callee| self.depths[*callee]) else { break };
            functions.push(deepest);
        }
        functions
    }

    /// How much an exit has to show: awaits by what their chain takes, then suspensions.
    pub fn weight(&self, exit: &Exit) -> u64 {
        match exit.kind {
            ExitKind::Await(_) => self.callee(exit).map_or(3, |callee| self.depths[callee]),
            ExitKind::Wait(_) | ExitKind::ActorHop => 2,
            ExitKind::Hop => 1,
            ExitKind::InlinedAwait(_) | ExitKind::Return => 0,
        }
    }

    /// One possible run of a function: to its weightiest exit, on through later awaits, and to its return.
    pub fn run(&self, position: usize) -> Vec<Transition<'_>> {
        let function = &self.all[position];
        let heaviest = function
            .transitions()
            .map(|transition| self.weight(transition.exit))
            .max()
            .filter(|weight| *weight > 0);
        let mut run = function
            .shortest_run(0, |transition| Some(self.weight(transition.exit)) == heaviest)
            .unwrap_or_default();
        let next = |run: &[Transition<'_>]| run.last().map_or(Some(0), |transition| transition.exit.resume);

        let mut has_run = vec![false; function.parts.len()];
        run.iter().for_each(|transition| has_run[transition.part] = true);
        while let Some(part) = next(&run).filter(|part| !std::mem::replace(&mut has_run[*part], true)) {
            let onward =
                function.parts[part].exits.iter().filter(|exit| exit.resume.is_some_and(|to| !has_run[to]));
            // Of equals the first, since the compiler puts the paths of errors last.
            let Some(exit) = onward.rev().max_by_key(|exit| self.weight(exit)) else { break };
            run.push(Transition { part, exit });
        }
        let ending = next(&run).and_then(|part| {
            function.shortest_run(part, |transition| transition.exit.kind == ExitKind::Return)
        });
        run.extend(ending.unwrap_or_default());
        run
    }
}
