//! How a run ends.

use serde::Serialize;
use swiftscope_cpu::Fault;

use super::program::{Program, STACK};
use super::{Machine, limits, skipped};
use crate::{Error, Subject, code};

/// A frame can start this far below the stack, and still be an overflow rather than a wild pointer.
const GUARD_BYTES: u64 = 64 << 20;

/// Why the machine cannot go on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Halt {
    /// The program ended, with that status.
    Finished(i32),
    /// The runtime or the library ended it, as the real one would.
    Trapped(String),
    /// A trap instruction, whose reason only the debug information has.
    Breakpoint,
    /// It needs something that is not modelled, or is past a limit.
    Stopped(String),
    /// Memory was used that is not there.
    Fault(Fault),
}

/// The result of anything that can end the run.
pub type Outcome<T = ()> = Result<T, Halt>;

impl Halt {
    /// The stop at something that the real runtime does and this one does not.
    pub fn unmodelled(what: impl std::fmt::Display) -> Self {
        Self::Stopped(format!("{what} is not modelled"))
    }
}

impl From<Fault> for Halt {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Stopped(error.to_string())
    }
}

/// The three ways to end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Ended {
    /// The program or function came to its end.
    Finished,
    /// It crashed, as it does when it really runs.
    Trapped,
    /// The interpreter could not go on, which says nothing of the program.
    Stopped,
}

/// How a run ended, in words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ending {
    /// Which of the three ways.
    pub kind: Ended,
    /// None if it finished with status 0, and nothing was left out.
    pub reason: Option<String>,
    /// The last instruction of the program's own code.
    pub pc: u64,
}

impl Ending {
    pub(super) fn new(subject: Subject<'_>, machine: &Machine, halt: Halt) -> Self {
        let pc = machine.own_pc();
        let (kind, reason) = match halt {
            Halt::Finished(0) => return Self { kind: Ended::Finished, reason: None, pc },
            Halt::Finished(status) => (Ended::Finished, format!("it exited with status {status}")),
            Halt::Trapped(reason) => (Ended::Trapped, reason),
            Halt::Breakpoint => (Ended::Trapped, trap_reason(subject, machine)),
            Halt::Stopped(reason) => (Ended::Stopped, reason),
            Halt::Fault(fault) => match skipped::unset_global(subject, machine, fault.address) {
                Some(reason) => (Ended::Stopped, reason),
                None => return Self::new(subject, machine, explain(&machine.program, fault)),
            },
        };
        let mut needed = subject.missing_libraries().map(|library| library.file_name());
        let advice = needed
            .find(|name| kind == Ended::Stopped && reason.contains(name))
            .map(|name| format!(". Give {name} too"));
        Self { kind, reason: Some(reason + &advice.unwrap_or_default()), pc }
    }
}

fn trap_reason(subject: Subject<'_>, machine: &Machine) -> String {
    // Every other check in the library has a message.
    let Some((image, address)) = machine.locate(machine.cpu.pc) else {
        return "arithmetic overflow".into();
    };
    let debug = subject.with_image(image).binary.names.debug_image();
    let reason = debug.and_then(|debug| code::trap_reason(debug, address).ok()?);
    reason.unwrap_or_else(|| "a trap instruction, whose reason needs debug information (-g)".into())
}

fn explain(program: &Program, fault: Fault) -> Halt {
    if fault.exhausted {
        limits::too_large(limits::TOUCHED_BYTES, "memory")
    } else if (STACK.start - GUARD_BYTES..STACK.start).contains(&fault.address) {
        limits::too_large(limits::STACK_BYTES, "stack")
    } else if let Some(missing) = program.host.lack(fault.address) {
        missing
    } else {
        Halt::Stopped(format!("bad access to memory: {fault}"))
    }
}
