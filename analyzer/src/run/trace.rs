//! What a run leaves: its events, and checkpoints from which any moment is replayed.

use swiftscope_cpu::Cpu;

use super::frames::{Frame, Frames};
use super::halt::Ending;
use super::heap::ObjectKind;
use super::{Machine, Options, Returned, limits};
use crate::Subject;
use crate::swift::value_witness::{self, TABLE_IN_METADATA};

/// How many instructions run between two yields, and at first between two checkpoints.
const SLICE: u64 = 20_000;
const MOST_CHECKPOINTS: usize = 128;
/// What the checkpoints may hold, if each came to have its own copy of every page that the run has touched.
const CHECKPOINT_BYTES: u64 = 64 << 20;

/// Something that one step did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Event {
    /// How many steps came before.
    pub at: u32,
    /// The instruction of the app's own code that did it, or that led into the library.
    pub pc: u64,
    /// Whether the library did it, rather than a call from the app's code to the runtime.
    pub in_library: bool,
    /// What it was.
    pub kind: EventKind,
}

/// What can happen. Of what the library does, only allocations, frees, output and scheduling are kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum EventKind {
    /// A call through a register. `slot` is where the target was loaded from, or 0 if from no table.
    DynamicCall {
        target: u64,
        slot: u64,
    },
    /// An Objective-C message, with the address of its name.
    Message {
        selector: u64,
    },
    /// A call to a value witness that copies a value of that type.
    Copy {
        ty: u64,
        to: u64,
    },
    Allocate {
        serial: u32,
        address: u64,
        bytes: u32,
        kind: ObjectKind,
    },
    Free {
        serial: u32,
        address: u64,
        bytes: u32,
        kind: ObjectKind,
    },
    /// With the strong count afterwards.
    Retain {
        address: u64,
        count: u32,
    },
    Release {
        address: u64,
        count: u32,
    },
    /// The check before a write to copy-on-write storage.
    UniqueCheck {
        address: u64,
        ok: bool,
    },
    /// Between two types.
    Cast {
        from: u64,
        to: u64,
        ok: bool,
    },
    /// With the error's box; 0 for a typed throw, which has none.
    Throw {
        error: u64,
    },
    /// A range of the output.
    Output {
        start: u32,
        end: u32,
    },
    Suspend {
        task: u64,
    },
    Resume {
        task: u64,
    },
}

impl EventKind {
    /// What the indirect call is that the processor has just made.
    pub(super) fn of_indirect_call(cpu: &Cpu) -> Self {
        let (slot, ty) = (cpu.source_of(cpu.pc).unwrap_or(0), cpu.x(2));
        let table = cpu.memory.u64(ty.wrapping_add_signed(TABLE_IN_METADATA)).ok().filter(|_| slot != 0);
        let witness = table.and_then(|table| value_witness::function_at(slot.wrapping_sub(table) as i64));
        match witness {
            Some(name) if name.contains("Copy") => Self::Copy { ty, to: cpu.x(0) },
            _ => Self::DynamicCall { target: cpu.pc, slot },
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Log {
    events: Vec<Event>,
    pub output: Vec<u8>,
    keeps_all: bool,
    callers: Vec<Callers>,
}

/// The innermost calls in progress, with 0 for none.
pub type Callers = [u64; 4];

impl Log {
    pub fn add(&mut self, event: Event, frames: &Frames) {
        use EventKind::*;
        let is_kept = match event.kind {
            Allocate { kind, .. } if !self.keeps_all => !event.in_library && kind != ObjectKind::TaskFrame,
            Allocate { .. } | Free { .. } | Output { .. } | Suspend { .. } | Resume { .. } => self.keeps_all,
            _ => self.keeps_all && !event.in_library,
        };
        if is_kept {
            self.events.push(event);
        }
        if is_kept && !self.keeps_all {
            let mut calls = frames.stack.iter().map(Frame::call_site);
            self.callers.push(std::array::from_fn(|_| calls.next().unwrap_or(0)));
        }
    }
}

/// A run that has ended.
pub struct Trace {
    /// In the order in which they happened.
    pub events: Vec<Event>,
    /// What it printed, which need not be UTF-8.
    pub output: Vec<u8>,
    /// How it ended.
    pub ending: Ending,
    /// What the function that it started at gave back.
    pub returned: Option<Returned>,
    /// How many steps it took.
    pub instructions: u64,
    /// For each event, unless the trace is for stepping and can be asked for its frames.
    pub(super) callers: Vec<Callers>,
    /// By time, from the start. Never empty.
    checkpoints: Vec<Machine>,
    last: Machine,
}

impl Trace {
    pub(super) async fn record(subject: Subject<'_>, mut machine: Machine, options: Options) -> Self {
        machine.most_instructions = options.most_instructions.min(u32::MAX.into());
        let (mut checkpoints, mut interval) = (vec![machine.clone()], SLICE);
        let loaded = machine.cpu.memory.resident();
        let mut log = Log { keeps_all: options.is_for_stepping, ..Log::default() };
        let halt = loop {
            let since = machine.cpu.executed - checkpoints.last().map_or(0, |last| last.cpu.executed);
            let is_due = options.is_for_stepping && since >= interval;
            // Within the library there is no moment to come back to.
            if is_due && machine.is_in_own_code() {
                let touched = machine.cpu.memory.resident().saturating_sub(loaded).max(1);
                if checkpoints.len() >= ((CHECKPOINT_BYTES / touched) as usize).clamp(2, MOST_CHECKPOINTS) {
                    checkpoints = checkpoints.into_iter().step_by(2).collect();
                    interval = machine.cpu.executed / checkpoints.len() as u64;
                }
                checkpoints.push(machine.clone());
                continue;
            }
            machine.log = Some(log);
            machine.advance(if is_due { machine.instructions() + 1 } else { u64::MAX }, SLICE);
            log = machine.log.take().unwrap_or_else(|| unreachable!("nothing else takes the log"));
            if log.events.len() + SLICE as usize > limits::EVENTS {
                machine.halt.get_or_insert(limits::too_many(limits::EVENTS as u64, "events"));
            }
            if let Some(halt) = &machine.halt {
                break halt.clone();
            }
            subject.job.checkpoint("Running", machine.cpu.executed, machine.most_instructions).await;
        };
        let (ending, instructions) = (Ending::new(subject, &machine, halt), machine.instructions());
        Self {
            events: log.events,
            output: log.output,
            ending,
            returned: None,
            callers: log.callers,
            instructions,
            checkpoints,
            last: machine,
        }
    }

    /// The machine after that many steps, or at the end.
    pub fn machine_at(&self, instructions: u64) -> Machine {
        if instructions >= self.instructions {
            return self.last.clone();
        }
        let later = self.checkpoints.partition_point(|it| it.instructions() <= instructions);
        let mut machine = self.checkpoints[later - 1].clone();
        machine.advance(instructions, u64::MAX);
        machine
    }
}
