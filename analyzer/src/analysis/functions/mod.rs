//! Every function's frame and call sites, from one pass over the image's code.

mod calls;
mod name;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

pub use calls::{CallCounts, Counted};
pub use name::{FunctionName, callee_title};

use super::{async_pointers, heap_metadata};
use crate::Subject;
use crate::code::{Bounds, Effect, Frame, Growth, Op, Trace, Undecodable};
use crate::image::Address;

/// How many bytes of code are read between checkpoints.
const BYTES_PER_CHECKPOINT: u64 = 32 << 10;

/// What the pass keeps of a function.
#[derive(Clone, Copy, Debug)]
pub struct Function {
    /// Its frame, or why nothing is known of it.
    pub frame: Result<Frame, Undecodable>,
    /// Its call sites.
    pub calls: CallCounts,
    /// Whether it is outlined code, whose call sites are counted in its callers.
    pub is_outlined: bool,
}

/// The functions of an image, in the order of their bounds.
pub struct Functions {
    /// Where each is.
    pub bounds: Rc<Bounds>,
    /// What each does.
    pub all: Vec<Function>,
    /// The positions of those that form the address of a closure context's or a box's metadata.
    pub closure_makers: Vec<usize>,
}

/// Traces every function once.
pub async fn functions(subject: Subject<'_>) -> Rc<Functions> {
    subject.binary.cached(survey(subject)).await
}

async fn survey(subject: Subject<'_>) -> Functions {
    let bounds = subject.bounds().await;
    let heap_metadata = heap_metadata::records(subject).await;
    let mut decoder = subject.decoder(&bounds);
    let (mut all, mut closure_makers) = (Vec::with_capacity(bounds.len()), Vec::new());
    let (mut outlined, mut tables) = (FxHashSet::default(), Vec::new());
    let mut trace = Trace::default();
    let mut last_checkpoint = Address(0);
    for index in 0..bounds.len() {
        let start = bounds.range(index).start;
        if index == 0 || start.since(last_checkpoint) >= Some(BYTES_PER_CHECKPOINT) {
            subject.job.checkpoint("Reading code", index as u64, bounds.len() as u64).await;
            last_checkpoint = start;
        }
        let frame = decoder.retrace(index, &mut trace).map(|()| trace.frame);
        let mut calls = CallCounts::default();
        if frame.is_ok() {
            calls = CallCounts::of(&trace, &decoder);
            if trace.addresses().any(|(_, address)| heap_metadata.at(address).is_some()) {
                closure_makers.push(index);
            }
            tables.extend(trace.outcomes.iter().filter_map(|outcome| match outcome.effect {
                Effect::Switch(table) => bounds.starting_at(table?),
                _ => None,
            }));
            outlined.extend(trace.lines.iter().filter_map(|line| match line.op {
                Op::Enter { callee, is_outlined: true } => Some(callee),
                _ => None,
            }));
        }
        all.push(Function { frame, calls, is_outlined: false });
    }
    for index in outlined.into_iter().filter_map(|address| bounds.starting_at(address)) {
        all[index] = Function { calls: CallCounts::default(), is_outlined: true, ..all[index] };
    }
    for index in tables {
        all[index].frame = Err(Undecodable::JumpTable);
    }
    closure_makers.retain(|index| !all[*index].is_outlined);
    note_problems(subject, &bounds, &all);
    Functions { bounds: Rc::clone(&bounds), all, closure_makers }
}

fn note_problems(Subject { binary, image, .. }: Subject<'_>, bounds: &Bounds, all: &[Function]) {
    if all.is_empty() && image.sections().iter().any(|section| section.is_code) {
        binary.note_problem("no function starts, symbols or unwind table say where the functions are".into());
    }
    let failures =
        all.iter().enumerate().filter_map(|(index, function)| Some((index, function.frame.err()?)));
    let mut missing = 0;
    for (index, failure) in failures {
        match failure {
            Undecodable::Missing => missing += 1,
            Undecodable::JumpTable => {}
            _ => binary.note_problem(format!("the function at {}: {failure}", bounds.range(index).start)),
        }
    }
    if missing > 0 {
        binary.note_problem(format!("the code of {missing} functions is encrypted or not in the file"));
    }
}

/// The size of each async function's context, by the function's address.
pub async fn async_context_sizes(subject: Subject<'_>) -> Rc<FxHashMap<Address, u32>> {
    let pointers = async_pointers::pointers(subject).await;
    Rc::new(pointers.by_entry.iter().map(|pointer| (pointer.entry, pointer.context_bytes)).collect())
}

/// A function's names and figures, for JSON, findings and comparisons. What is unknown is none.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    /// Where it starts.
    pub address: Address,
    /// Its symbol as the table has it; the first alphabetically, of several.
    pub symbol: Option<String>,
    /// Its name as source would write it.
    pub name: Option<String>,
    /// Its module.
    pub module: Option<String>,
    /// The size of its code.
    pub code_bytes: u64,
    /// Its fixed frame, with the return address on x86-64.
    pub frame_bytes: Option<u32>,
    /// Whether it takes more stack after its prologue.
    pub dynamic_stack: Option<bool>,
    /// Whether the amount of that is known only at run time.
    pub run_time_sized: Option<bool>,
    /// The size of its async context.
    pub async_context_bytes: Option<u32>,
    /// How many registers it saves.
    pub saved_registers: Option<u8>,
    /// Whether it links a frame record.
    pub frame_record: Option<bool>,
    /// Whether it probes the stack.
    pub stack_probe: Option<bool>,
    /// Its call sites.
    pub calls: Option<CallCounts>,
}

impl Functions {
    /// The summary of the function at that position. `contexts` comes from [`async_context_sizes`].
    pub fn summary(&self, index: usize, contexts: &FxHashMap<Address, u32>, subject: Subject<'_>) -> Summary {
        let (range, function) = (self.bounds.range(index), &self.all[index]);
        let (name, frame) = (FunctionName::at(subject, range.start), function.frame.ok());
        Summary {
            address: range.start,
            symbol: name.symbol.map(Into::into),
            name: name.name(),
            module: name.module().map(Into::into),
            code_bytes: range.end.0 - range.start.0,
            frame_bytes: frame.map(|frame| frame.bytes),
            dynamic_stack: frame.map(|frame| frame.growth != Growth::None),
            run_time_sized: frame.map(|frame| frame.growth == Growth::RunTime),
            async_context_bytes: contexts.get(&range.start).copied(),
            saved_registers: frame.map(|frame| frame.saved_registers),
            frame_record: frame.map(|frame| frame.has_record),
            stack_probe: frame.map(|frame| frame.probes),
            calls: frame.map(|_| function.calls),
        }
    }
}

/// The summary of every function, by address.
pub async fn summaries(subject: Subject<'_>) -> Vec<Summary> {
    let (functions, contexts) = (functions(subject).await, async_context_sizes(subject).await);
    let mut summaries = Vec::with_capacity(functions.all.len());
    for index in 0..functions.all.len() {
        subject.job.tick("Reading names", index, functions.all.len()).await;
        summaries.push(functions.summary(index, &contexts, subject));
    }
    summaries
}
