//! The instructions on a way through a function that are worth a step each.

use crate::analysis::frames::{Local, Slot, Use};
use crate::code::{Effect, Growth, Machine, Move, Op, Register, Runtime, Trace, Value};

/// How many uses of the body's space, other calls and growths a frame shows.
const MOST_STORES: usize = 4;
const MOST_CALLS: usize = 2;
const MOST_GROWTHS: usize = 2;
/// DWARF starts a variable's life only after the few instructions that initialize it.
const INITIALIZATION_BYTES: u64 = 32;

/// What happens in a step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Event {
    EarlyExit,
    Sign,
    AsyncMark,
    Reserve,
    /// Registers go to their slots, which the same instructions may reserve.
    Save(Vec<(Register, i32)>),
    Link,
    Probe,
    Realign,
    /// The body first uses the slot at that position, for the variable at that position among its sharers.
    Use {
        slot: usize,
        local: Option<usize>,
        value: Option<Value>,
    },
    Grow(Growth),
    Call,
    Release,
    Restore(Vec<(Register, i32)>),
    Return,
    Trap,
}

/// One step: a line, or a run of lines that do the same.
#[derive(Clone, Debug)]
pub(super) struct Moment {
    pub event: Event,
    pub lines: Vec<usize>,
    /// The stack pointer after it, if that is fixed.
    pub stack: Option<i32>,
}

pub(super) fn along(
    route: &[usize],
    trace: &Trace<'_>,
    slots: &[Slot],
    through: Option<usize>,
    machine: &Machine,
) -> Vec<Moment> {
    let saved = trace.saved_registers();
    let mut finder = Finder {
        trace,
        slots,
        through,
        machine,
        saved,
        has_early_exit: has_early_exit(trace, machine),
        found: Vec::new(),
    };
    // The lines of one instruction make one moment.
    let instructions = route.chunk_by(|one, other| {
        let place = |line: usize| (trace.lines[line].site, trace.lines[line].address);
        place(*one) == place(*other)
    });
    for lines in instructions {
        if let Some(event) = finder.event(lines) {
            finder.add(event, lines);
        }
    }
    finder.found
}

struct Finder<'t, 'a> {
    trace: &'t Trace<'a>,
    slots: &'t [Slot],
    through: Option<usize>,
    machine: &'t Machine,
    saved: Vec<(Register, i32)>,
    has_early_exit: bool,
    found: Vec<Moment>,
}

impl Finder<'_, '_> {
    fn count(&self, wanted: impl Fn(&Event) -> bool) -> usize {
        self.found.iter().filter(|moment| wanted(&moment.event)).count()
    }

    fn has(&self, event: &Event) -> bool {
        self.count(|other| other == event) > 0
    }

    fn add(&mut self, event: Event, lines: &[usize]) {
        let stack = lines.last().and_then(|line| self.trace.outcomes[*line].stack);
        let is_record = |registers: &[(Register, i32)]| {
            registers.iter().any(|(register, _)| {
                *register == self.machine.frame_pointer || Some(*register) == self.machine.link
            })
        };
        if let Some(last) = self.found.last_mut() {
            let joins = match (&mut last.event, &event) {
                (Event::Save(earlier), Event::Save(more))
                | (Event::Restore(earlier), Event::Restore(more))
                    if !is_record(earlier) && !is_record(more) =>
                {
                    earlier.extend(more);
                    true
                }
                (Event::Reserve, Event::Reserve) | (Event::Release, Event::Release) => true,
                _ => false,
            };
            if joins {
                last.lines.extend(lines);
                last.stack = stack;
                return;
            }
        }
        self.found.push(Moment { event, lines: lines.to_vec(), stack });
    }

    fn event(&self, lines: &[usize]) -> Option<Event> {
        let (trace, last) = (self.trace, *lines.last()?);
        let mut saves = Vec::new();
        let mut restores = Vec::new();
        for line in lines {
            match (trace.lines[*line].op, trace.outcomes[*line].effect) {
                (_, Effect::Save(register, offset)) => saves.push((register, offset)),
                (Op::Load { to, .. }, Effect::Load { from, .. }) => {
                    restores.extend(
                        self.saved
                            .iter()
                            .filter(|saved| (saved.0, Some(saved.1)) == (to, from.frame_offset())),
                    );
                }
                _ => {}
            }
        }
        if !saves.is_empty() {
            return Some(Event::Save(saves));
        }
        if !restores.is_empty() && self.is_leaving(last) {
            return Some(Event::Restore(restores));
        }
        let moved = lines.iter().find_map(|line| trace.outcomes[*line].moved);
        let (op, outcome) = (trace.lines[last].op, trace.outcomes[last]);
        let shown_stack = self.found.last().map(|moment| moment.stack);
        let is_in_frame =
            outcome.stack.is_some_and(|stack| stack >= 0i32.saturating_sub_unsigned(trace.frame.bytes));
        match (moved, op, outcome.effect) {
            (Some(Move::Reserve), Op::CompareStack(_), _) => Some(Event::Probe),
            (Some(Move::Reserve), ..) => Some(Event::Reserve),
            (Some(Move::Realign), ..) => Some(Event::Realign),
            (Some(Move::Grow(growth)), ..) => (self.count(|event| matches!(event, Event::Grow(_)))
                < MOST_GROWTHS
                || !self.has(&Event::Grow(growth)) && growth == Growth::RunTime)
                .then_some(Event::Grow(growth)),
            (Some(Move::Release), ..) => {
                (is_in_frame && self.has_left_bottom(outcome.stack, shown_stack)).then_some(Event::Release)
            }
            (_, Op::Return, _) => Some(Event::Return),
            (_, Op::Trap, _) => Some(Event::Trap),
            (_, Op::Sign, _) => (!self.has(&Event::Sign)).then_some(Event::Sign),
            (_, Op::AsyncMark, _) => self
                .found
                .iter()
                .all(|moment| matches!(moment.event, Event::EarlyExit | Event::Sign))
                .then_some(Event::AsyncMark),
            (_, Op::Branch(_), _) => {
                (self.found.is_empty() && self.has_early_exit).then_some(Event::EarlyExit)
            }
            (_, _, Effect::Call(call)) => self.call(call as usize),
            (_, Op::Offset { to, .. }, Effect::Set(value)) if to == self.machine.frame_pointer => {
                (value.frame_offset().is_some() && value.frame_offset() == trace.frame_pointer(self.machine))
                    .then_some(Event::Link)
            }
            _ => lines.iter().find_map(|line| match trace.outcomes[*line].effect {
                Effect::Store { to, value, .. } => self.first_use(to, Some(value), *line),
                _ => None,
            }),
        }
    }

    /// Room for a call's arguments comes and goes without a step.
    fn has_left_bottom(&self, stack: Option<i32>, shown: Option<Option<i32>>) -> bool {
        shown != Some(stack)
            && stack.is_some_and(|stack| {
                stack.unsigned_abs() < self.trace.frame.bytes
                    || self.count(|event| matches!(event, Event::Grow(_))) > 0
            })
    }

    /// Whether no call comes between a line and the function's exit. The body may read a saved argument too.
    fn is_leaving(&self, line: usize) -> bool {
        let next = self.trace.lines[line..]
            .iter()
            .find(|line| line.op.ends_path() || matches!(line.op, Op::Call(_)));
        next.is_none_or(|line| !matches!(line.op, Op::Call(_)))
    }

    fn call(&self, position: usize) -> Option<Event> {
        let call = &self.trace.calls[position];
        if call.runtime == Some(Runtime::Probe) {
            return (!self.has(&Event::Probe)).then_some(Event::Probe);
        }
        if Some(call.line) == self.through || matches!(self.trace.lines[call.line].op, Op::Jump(_)) {
            return Some(Event::Call);
        }
        let lent = call.arguments.iter().chain([&call.self_value]);
        let mut lent = lent.filter_map(|argument| self.first_use(*argument, None, call.line));
        let is_bookkeeping = matches!(call.runtime, Some(Runtime::Retain | Runtime::Release));
        lent.find(|event| matches!(event, Event::Use { local: Some(_), .. })).or_else(|| {
            (!is_bookkeeping
                && self.through.is_none()
                && self.count(|event| *event == Event::Call) < MOST_CALLS)
                .then_some(Event::Call)
        })
    }

    /// The event for the first time that the body writes a slot or lends it to a callee, for each variable in it.
    fn first_use(&self, address: Value, value: Option<Value>, line: usize) -> Option<Event> {
        let offset = address.frame_offset()?;
        let slot = self.slots.iter().position(|slot| slot.holds(offset))?;
        let site = self.trace.lines[line].site;
        let local = match &self.slots[slot].used_for {
            Use::Unnamed if self.slots.iter().all(|slot| !matches!(slot.used_for, Use::Locals(_))) => None,
            Use::Temporary(_) => None,
            // Unoptimized code clears each variable for the debugger first.
            Use::Locals(_)
                if value.is_some_and(|value| value.number() == Some(0)) && self.slots[slot].bytes <= 8 =>
            {
                return None;
            }
            Use::Locals(locals) => {
                let is_live = |local: &Local, lead| {
                    local.live.iter().any(|range| range.start <= site + lead && site < range.end)
                };
                let live_within = |lead| locals.iter().position(|local| is_live(local, lead));
                Some(
                    live_within(0)
                        .or_else(|| live_within(INITIALIZATION_BYTES))
                        .filter(|local| value.is_some() || !locals[*local].is_indirect)?,
                )
            }
            _ => return None,
        };
        let is_repeat = |event: &Event| matches!(event, Event::Use { slot: earlier, local: same, .. } if *same == local && (*earlier == slot || local.is_none()));
        let is_new = self.count(is_repeat) == 0
            && self.count(|event| matches!(event, Event::Use { .. })) <= MOST_STORES;
        is_new.then_some(Event::Use { slot, local, value })
    }
}

/// Whether some way returns without any frame, though the function has one.
fn has_early_exit(trace: &Trace<'_>, machine: &Machine) -> bool {
    let entry = Some(-(machine.return_address_bytes() as i32));
    let blocks = trace.blocks.windows(2).map(|pair| pair[0] as usize..pair[1] as usize);
    let mut exits = blocks.filter(|lines| trace.lines[lines.end - 1].op == Op::Return);
    let first_reserve = trace.outcomes.iter().position(|outcome| outcome.moved == Some(Move::Reserve));
    first_reserve.is_some()
        && exits.any(|lines| {
            trace.outcomes[lines].iter().all(|outcome| outcome.stack == entry && outcome.moved.is_none())
        })
}
