//! Runs an image's own instructions, and keeps a trace from which any moment can be seen again.
//!
//! The processor is `swiftscope_cpu`. What a program imports is modelled: the standard library by Swift of our own
//! in [`library`], and the runtime by [`shims`] over [`types`] and the heap. Nothing here touches the host, so the
//! same start always gives the same run. What is not modelled stops the run with its name.

mod calls;
mod counts;
mod frames;
mod halt;
mod heap;
mod host;
mod invoke;
pub mod library;
mod limits;
mod list;
mod loader;
mod machine;
mod memory;
mod misfits;
mod program;
mod shims;
pub mod skipped;
mod summary;
mod trace;
pub mod types;

pub use counts::referent;
pub use frames::Frame;
pub use halt::{Ended, Ending, Halt, Outcome};
pub use heap::{Object, ObjectKind, SCRIBBLE};
pub use host::Shim;
pub use invoke::{Returned, Signatures};
pub use loader::entry_point;
pub use machine::Machine;
pub use summary::{Allocation, Run};
pub use trace::{Event, EventKind, Trace};

use self::invoke::Invocation;
use crate::image::Address;
use crate::{Error, Result, Subject};

/// Where a run begins.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Start {
    /// None for the entry point.
    pub function: Option<Address>,
    /// As the user typed them.
    pub arguments: Vec<String>,
}

/// How long a run may be, and what is kept of it.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Those of the library included.
    pub most_instructions: u64,
    /// If not, there are no checkpoints, and the only events are the program's own allocations.
    pub is_for_stepping: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { most_instructions: limits::INSTRUCTIONS, is_for_stepping: true }
    }
}

/// Runs an image to its end, for stepping through. It fails only if the run cannot begin.
pub async fn record(subject: Subject<'_>, start: &Start) -> Result<Trace> {
    record_with(subject, start, Options::default()).await
}

/// The same with other options.
pub async fn record_with(subject: Subject<'_>, start: &Start, options: Options) -> Result<Trace> {
    let mut machine = loader::load(subject).await?;
    let invocation = match start.function {
        Some(function) => Some(Invocation::begin(subject, &mut machine, function, &start.arguments)?),
        None if start.arguments.is_empty() => {
            machine.cpu.set_x(30, machine.program.host.address_of("exit"));
            machine.cpu.pc = machine.program.own[0].at(loader::entry_point(subject)?);
            None
        }
        None => return Err(Error::Refused("only a function takes arguments. Name one to run".into())),
    };
    if invocation.is_some() {
        skipped::guard_globals(subject, &mut machine);
    }
    machine.frames.call(&machine.cpu, false);
    let mut trace = Trace::record(subject, machine, options).await;
    trace.returned = invocation.and_then(|call| call.returned(trace.machine_at(trace.instructions)));
    skipped::note_initializers(subject, &mut trace.ending).await;
    Ok(trace)
}
