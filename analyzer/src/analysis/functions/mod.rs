//! Every function's frame and call sites, from one pass over the image's code.

mod calls;
mod name;
mod overloads;
mod recovery;
mod references;
mod run_time_room;
mod survey;
mod traits;
mod value_operations;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde::Serialize;
use swiftscope_model::Known;

pub use calls::{CallCounts, Counted, Uncounted};
pub use name::{FunctionName, callee_title, read_symbols};
pub use references::{ImportedCall, Reference, References, Use};
pub use run_time_room::{RunTimeRoom, RunTimeRooms, run_time_rooms};
pub use survey::{Function, Functions, unnamed_runtime};

use super::async_pointers;
use crate::Subject;
use crate::code::Growth;
use crate::image::Address;

/// Traces every function once, and names those that have no symbol.
pub async fn functions(subject: Subject<'_>) -> Rc<Functions> {
    let work = async {
        let functions = survey::survey(subject).await;
        name::Naming::work_out(subject, &functions).await;
        functions
    };
    subject.binary.cached(work).await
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
    /// Whether those two come from the metadata and its neighbours, for want of a symbol.
    pub recovered: bool,
    /// The size of its code.
    pub code_bytes: u64,
    /// Its fixed frame, with the return address on x86-64.
    pub frame_bytes: Option<u32>,
    /// Whether it takes more stack after its prologue.
    pub dynamic_stack: Option<bool>,
    /// Whether the amount of that is known only at run time.
    pub run_time_sized: Option<bool>,
    /// That amount, if the code shows every type that it is for and their sizes are known.
    pub run_time_bytes: Option<u64>,
    /// How that amount is known.
    pub run_time_known: Option<Known>,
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
    /// With a profile, the stacks that hold it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub samples: Option<u64>,
    /// Those of which it is the leaf.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub self_samples: Option<u64>,
}

impl Functions {
    fn summary(
        &self,
        index: usize,
        contexts: &FxHashMap<Address, u32>,
        rooms: &RunTimeRooms,
        subject: Subject<'_>,
    ) -> Summary {
        let (range, function) = (self.bounds.range(index), &self.all[index]);
        let (name, frame) = (FunctionName::at(subject, range.start), function.frame.ok());
        let room = rooms.0.get(&index).map(|room| room.with_frame(0));
        Summary {
            address: range.start,
            symbol: name.symbol.map(Into::into),
            name: name.name(),
            module: name.module().map(Into::into),
            recovered: name.recovered().is_some(),
            code_bytes: range.end.0 - range.start.0,
            frame_bytes: frame.map(|frame| frame.bytes),
            dynamic_stack: frame.map(|frame| frame.growth != Growth::None),
            run_time_sized: frame.map(|frame| frame.growth == Growth::RunTime),
            run_time_bytes: room
                .as_ref()
                .filter(|room| room.known != Known::Unknown)
                .and_then(|room| room.value),
            run_time_known: room.map(|room| room.known),
            async_context_bytes: contexts.get(&range.start).copied(),
            saved_registers: frame.map(|frame| frame.saved_registers),
            frame_record: frame.map(|frame| frame.has_record),
            stack_probe: frame.map(|frame| frame.probes),
            calls: frame.map(|_| function.calls),
            samples: None,
            self_samples: None,
        }
    }
}

/// The summary of every function, by address. Each is made when it is asked for.
pub async fn summaries(subject: Subject<'_>) -> impl Iterator<Item = Summary> {
    let (functions, contexts) = (functions(subject).await, async_context_sizes(subject).await);
    let rooms = run_time_rooms(subject).await;
    (0..functions.all.len()).map(move |index| functions.summary(index, &contexts, &rooms, subject))
}
