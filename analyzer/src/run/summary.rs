//! A run as the command reports it.

use rustc_hash::FxHashMap;
use serde::Serialize;
use swiftscope_model::SourceLine;

use super::{Ended, EventKind, Frame, ObjectKind, Returned, Trace};
use crate::Subject;
use crate::analysis::source;

/// What a program printed and allocated, and how it ended.
#[derive(Clone, Debug, Serialize)]
pub struct Run {
    /// Which way it ended.
    pub ended: Ended,
    /// Why, unless it finished with status 0.
    pub reason: Option<String>,
    /// The line at which it trapped or was stopped.
    pub source: Option<SourceLine>,
    /// What it printed.
    pub output: String,
    /// What the function that it started at gave back.
    pub returned: Option<Returned>,
    /// Those of its own code, and one for each stretch in the library.
    pub instructions: u64,
    /// Those that its own code made, in order.
    pub allocations: Vec<Allocation>,
}

/// One block of the heap.
#[derive(Clone, Debug, Serialize)]
pub struct Allocation {
    /// How many were asked for.
    pub bytes: u32,
    /// What it is for.
    pub kind: ObjectKind,
    /// The line that asked.
    pub source: Option<SourceLine>,
}

impl Run {
    /// From a trace that is not for stepping.
    pub(crate) fn new(subject: Subject<'_>, trace: &Trace) -> Self {
        let machine = trace.machine_at(trace.instructions);
        let mut lines = FxHashMap::default();
        // Code that the compiler made up has no line, but its caller may.
        let mut first_line = |pc: u64, callers: &[u64]| {
            std::iter::once(&pc).chain(callers).find_map(|&pc| {
                let (image, address) = machine.locate(pc)?;
                let line = || source::of_site(subject.with_image(image).binary, address);
                lines.entry(pc).or_insert_with(line).clone()
            })
        };
        let (ending, callers) = (&trace.ending, Vec::from_iter(machine.frames().map(Frame::call_site)));
        let source = first_line(ending.pc, &callers).filter(|_| ending.kind != Ended::Finished);
        let allocations = trace.events.iter().zip(&trace.callers).filter_map(|(event, callers)| {
            let EventKind::Allocate { bytes, kind, .. } = event.kind else { return None };
            Some(Allocation { bytes, kind, source: first_line(event.pc, callers) })
        });
        Self {
            ended: ending.kind,
            reason: ending.reason.clone(),
            source,
            output: String::from_utf8_lossy(&trace.output).into(),
            returned: trace.returned.clone(),
            instructions: trace.instructions,
            allocations: allocations.collect(),
        }
    }
}
