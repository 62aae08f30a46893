//! A run as the command reports it.

use rustc_hash::FxHashMap;
use serde::Serialize;
use swiftscope_model::SourceLine;

use super::{Ended, EventKind, ObjectKind, Returned, Trace};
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
    pub(crate) fn new(subject: Subject<'_>, trace: &Trace) -> Self {
        let machine = trace.machine_at(trace.instructions);
        let line = |pc: u64| {
            let (image, address) = machine.locate(pc)?;
            source::of_site(subject.with_image(image).binary, address)
        };
        let mut lines = FxHashMap::default();
        let allocations = trace.events.iter().filter(|event| !event.in_library).filter_map(|event| {
            let EventKind::Allocate { bytes, kind, .. } = event.kind else { return None };
            let source = lines.entry(event.pc).or_insert_with(|| line(event.pc)).clone();
            (kind != ObjectKind::TaskFrame).then_some(Allocation { bytes, kind, source })
        });
        let ending = &trace.ending;
        // Code that the compiler made up has no line, but its caller may.
        let callers = machine.frames().map(|frame| frame.return_address.wrapping_sub(4));
        let places = std::iter::once(ending.pc).chain(callers);
        Self {
            ended: ending.kind,
            reason: ending.reason.clone(),
            source: places.filter(|_| ending.kind != Ended::Finished).find_map(line),
            output: String::from_utf8_lossy(&trace.output).into(),
            returned: trace.returned.clone(),
            instructions: trace.instructions,
            allocations: allocations.collect(),
        }
    }
}
