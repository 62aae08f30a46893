//! Goes through a run once, and notes each moment at which a step ends.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::calls::{context_of, waiting};
use super::code::{Code, Functions, Piece, PlaceId, Purpose};
use super::epilogue::Exit;
use super::happening::{Happening, Sieve, Way, What, way_of};
use crate::Subject;
use crate::run::{Event, EventKind, Frame, Machine, Trace};

/// Past either of these, the rest of a run is one step.
pub const MOST_INSTRUCTIONS: u64 = 20_000_000;
const MOST_STOPS: usize = 1_500_000;
/// How many instructions run between two yields.
const SLICE: u64 = 10_000;

/// Why a step ends where it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Cause {
    /// A function has set its frame up.
    Enter,
    Line,
    /// It is about to take the frame down.
    Return,
    /// Its task is about to give up the thread.
    Suspend,
    Resume,
    /// A dynamic call is about to be made.
    Dispatch,
    Event,
    Instruction,
    End,
}

/// The end of a step.
#[derive(Clone, Copy, Debug)]
pub struct Stop {
    /// How many instructions have run.
    pub at: u32,
    /// How many happenings there have been.
    pub happened: u32,
    /// The line that the step ran.
    pub place: PlaceId,
    /// How many shown calls are in progress.
    pub depth: u16,
    pub cause: Cause,
}

/// The steps of a run.
#[derive(Default)]
pub struct Index {
    /// Those by event. The last is the run's end.
    pub stops: Vec<Stop>,
    /// The positions of those among them that are steps by line.
    pub lines: Vec<u32>,
    pub happenings: Vec<Happening>,
    /// How many instructions were gone through.
    pub instructions: u64,
}

/// How far a call has come. An async function carries this from piece to piece.
#[derive(Clone, Copy, Default)]
struct Progress {
    place: PlaceId,
    has_entered: bool,
}

/// One of the machine's frames.
struct Level {
    serial: u32,
    code: Option<Rc<Code>>,
    /// Its async context, or 0.
    context: u64,
    /// Of the innermost shown call up to here.
    progress: Progress,
    depth: u16,
    is_leaving: bool,
    /// Whether it is, or works for, an outlined copy.
    is_copying: bool,
}

struct Indexer<'a> {
    subject: Subject<'a>,
    functions: &'a Functions,
    index: Index,
    levels: Vec<Level>,
    by_context: FxHashMap<u64, Progress>,
    sieve: Sieve,
    /// The stop at a call through a table. It is a step by line too if the callee turns out to be shown.
    dispatch: Option<u32>,
    /// Where an async function last left the thread, unless a step has ended since.
    departure: Option<Stop>,
    /// Whether the reader has seen a task suspend, and none resume since.
    is_suspended: bool,
    has_suspended: bool,
}

impl Index {
    pub async fn of(subject: Subject<'_>, trace: &Trace, functions: &Functions) -> Self {
        let mut indexer = Indexer {
            subject,
            functions,
            index: Self::default(),
            levels: Vec::new(),
            by_context: FxHashMap::default(),
            sieve: Sieve::default(),
            dispatch: None,
            departure: None,
            is_suspended: false,
            has_suspended: false,
        };
        let (mut machine, mut next) = (trace.machine_at(0), 0);
        let end = trace.instructions.min(MOST_INSTRUCTIONS);
        while machine.instructions() < end && indexer.index.stops.len() < MOST_STOPS {
            let at = machine.instructions();
            if at.is_multiple_of(SLICE) {
                subject.job.checkpoint("Finding steps", at, end).await;
            }
            if machine.is_in_own_code() {
                indexer.visit(&machine);
            }
            if !machine.step() {
                break;
            }
            let count = trace.events[next..].iter().take_while(|event| u64::from(event.at) <= at).count();
            if count > 0 {
                indexer.note(&machine, &trace.events[next..next + count], next as u32);
                next += count;
            }
        }
        indexer.index.instructions = machine.instructions();
        let place = indexer.levels.last().map(|top| top.progress.place).unwrap_or_default();
        indexer.stop_line(Stop { depth: 0, ..indexer.stop(trace.instructions, Cause::End, place) });
        indexer.index
    }
}

impl Indexer<'_> {
    /// Looks at the instruction that is about to run.
    fn visit(&mut self, machine: &Machine) {
        self.follow_frames(machine);
        let Some(top) = self.levels.last_mut().filter(|top| !top.is_leaving) else { return };
        let Some(code) = top.code.as_ref().filter(|code| code.is_shown) else { return };
        let Some(mark) = code.mark(machine.cpu.pc) else { return };
        let (at, before, declared) = (machine.instructions(), top.progress, code.declared);

        let returns = match mark.exit {
            // An async function's context holds the piece of its caller that comes next.
            Some(Exit::Through(to)) => {
                top.context != 0
                    && machine.pointer(top.context + 8) == Ok(machine.cpu.x(usize::from(to).min(30)))
            }
            exit => exit == Some(Exit::Return),
        };
        // A jump through a register may also be that of a `switch`.
        top.is_leaving = returns || mark.exit == Some(Exit::TailCall);
        let is_async = top.context != 0;
        let is_entering = !before.has_entered && mark.is_body && !(is_async && mark.exit.is_some());
        top.progress.has_entered |= is_entering;
        if mark.is_body && top.progress.has_entered {
            top.progress.place = mark.place;
        }
        let (now, is_leaving) = (top.progress, top.is_leaving);

        if is_entering {
            self.index.lines.extend(self.dispatch.take());
            self.stop_line(self.stop(at, Cause::Enter, declared));
        } else if is_async && self.is_suspended && mark.is_body && now.has_entered {
            self.stop_line(self.stop(at, Cause::Resume, before.place));
        }
        let place = [before.place, mark.place, declared].into_iter().find(|it| it.is_some());
        let stop = |cause| self.stop(at, cause, place.unwrap_or_default());
        if returns {
            self.stop_line(stop(Cause::Return));
        } else if is_async && mark.exit.is_some() {
            self.departure = self.departure.or(Some(stop(Cause::Suspend)));
        } else if before.has_entered
            && (is_leaving || now.place != before.place)
            && !(is_async && before.place == declared)
        {
            self.stop_line(stop(Cause::Line));
        }
        if before.has_entered && mark.exit.is_none() {
            (self.dispatch, self.departure) = (None, None);
        }
    }

    /// Brings the levels into line with the machine's frames, of which few change in one step.
    fn follow_frames(&mut self, machine: &Machine) {
        let depth = machine.depth();
        let is_known = |(up, frame): &(usize, &Frame)| {
            self.levels.get(depth - 1 - up).is_some_and(|level| level.serial == frame.serial)
        };
        let new: Vec<_> = machine.frames().enumerate().take_while(|it| !is_known(it)).collect();
        while self.levels.len() > depth - new.len()
            && let Some(old) = self.levels.pop()
        {
            if old.context != 0 {
                self.by_context.insert(old.context, old.progress);
            }
            let is_back = new.is_empty() && self.levels.last().is_some_and(|top| !top.is_copying);
            if old.is_copying && is_back {
                self.happen(machine.instructions(), What::OutlinedCopy);
                self.stop_event(machine.instructions(), Cause::Event);
            }
        }
        for (_, frame) in new.into_iter().rev() {
            let level = self.level(machine, frame);
            self.levels.push(level);
        }
    }

    fn level(&mut self, machine: &Machine, frame: &Frame) -> Level {
        let code = self.functions.at(self.subject, machine, frame.function).filter(|_| !frame.is_library);
        let below = self.levels.last();
        let is_copying = below.is_some_and(|it| it.is_copying)
            || code.as_ref().is_some_and(|code| code.purpose == Purpose::Copy);
        let (mut progress, mut depth) = below.map_or_else(Default::default, |it| (it.progress, it.depth));
        let mut context = 0;
        if let Some(code) = code.as_ref().filter(|code| code.is_shown) {
            context = context_of(machine, code, frame).unwrap_or(0);
            let earlier = self.by_context.remove(&context).filter(|_| code.piece != Some(Piece::First));
            let awaiting = waiting(self.subject, self.functions, machine, context).count();
            (progress, depth) = (earlier.unwrap_or_default(), depth.saturating_add(1 + awaiting as u16));
        }
        Level { serial: frame.serial, code, context, progress, depth, is_leaving: false, is_copying }
    }

    /// Takes the events of the step that `machine` has just taken. The first is at that position of the trace.
    fn note(&mut self, machine: &Machine, events: &[Event], first: u32) {
        let (at, before) = (machine.instructions(), self.index.happenings.len());
        let is_copying = self.levels.last().is_some_and(|top| top.is_copying);
        for (position, event) in (first..).zip(events) {
            match event.kind {
                EventKind::DynamicCall { target, slot } => self.dispatch(machine, target, slot, position),
                EventKind::Suspend { .. } => {
                    if let Some(stop) = self.departure.take() {
                        self.stop_line(stop);
                        self.has_suspended = true;
                    }
                }
                EventKind::Resume { .. } => self.is_suspended = self.has_suspended,
                EventKind::Copy { .. } if is_copying => {}
                _ if self.sieve.keeps(event, machine) => self.happen(at, What::Event(position)),
                _ => {}
            }
        }
        if self.index.happenings[before..].iter().any(|it| matches!(it.what, What::Event(_))) {
            self.stop_event(at, Cause::Event);
        }
    }

    fn dispatch(&mut self, machine: &Machine, target: u64, slot: u64, position: u32) {
        let is_shown = |top: &Level| top.code.as_ref().is_some_and(|code| code.is_shown);
        let callee = self.functions.at(self.subject, machine, target);
        let callee = callee.filter(|it| it.piece.is_none_or(|piece| piece == Piece::First));
        let way = callee.filter(|_| self.levels.last().is_some_and(is_shown));
        let Some(way) = way.and_then(|callee| way_of(machine, slot, &callee)) else { return };
        let at = machine.instructions() - 1;
        self.happen(at, What::Dispatch(position, way));
        self.dispatch = matches!(way, Way::Vtable | Way::Witness).then_some(self.index.stops.len() as u32);
        self.stop_event(at, Cause::Dispatch);
    }

    fn place(&self) -> PlaceId {
        let of = |top: &Level| match top.progress.has_entered {
            true => Some(top.progress.place),
            false => top.code.as_ref().filter(|code| code.is_shown).map(|code| code.declared),
        };
        self.levels.iter().rev().take(8).find_map(of).unwrap_or_default()
    }

    fn happen(&mut self, at: u64, what: What) {
        self.index.happenings.push(Happening { at: at as u32, place: self.place(), what });
    }

    fn stop(&self, at: u64, cause: Cause, place: PlaceId) -> Stop {
        let depth = self.levels.last().map_or(0, |top| top.depth);
        Stop { at: at as u32, happened: self.index.happenings.len() as u32, place, depth, cause }
    }

    fn stop_event(&mut self, at: u64, cause: Cause) {
        self.departure = None;
        self.index.stops.push(self.stop(at, cause, self.place()));
    }

    fn stop_line(&mut self, stop: Stop) {
        (self.dispatch, self.departure, self.is_suspended) = (None, None, false);
        self.index.lines.push(self.index.stops.len() as u32);
        self.index.stops.push(stop);
    }
}
