//! Async functions: the size of each one's context, its partial functions, and what it awaits.

mod exits;
mod parts;
mod route;
pub mod slabs;

use std::rc::Rc;

use rustc_hash::FxHashMap;

pub use exits::is_async_code;
pub use route::Leg;

use super::functions::{self, FunctionName};
use crate::Subject;
use crate::image::Address;
use crate::swift::async_pointer::AsyncPointer;

/// The key of the scene that follows an async function.
pub const SCENE: &str = "async";

/// An async function.
#[derive(Clone, Debug)]
pub struct AsyncFunction {
    /// Its async function pointer.
    pub pointer: AsyncPointer,
    /// Its partial functions in order, the entry first.
    pub parts: Vec<Part>,
    /// Whether it also takes room from the task for values whose size is known only at run time.
    pub allocates_locals: bool,
}

/// A partial function.
#[derive(Clone, Debug)]
pub struct Part {
    /// Where its code starts.
    pub address: Address,
    /// When it runs.
    pub kind: PartKind,
    /// Its frame on the thread's stack, if it can be decoded.
    pub frame_bytes: Option<u32>,
    /// The ways in which it can end.
    pub exits: Vec<Exit>,
}

/// When a partial function runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PartKind {
    /// When the function is called.
    Entry,
    /// When an awaited call returns.
    AfterAwait,
    /// When the runtime resumes the task, as after a switch of executor.
    AfterSuspension,
}

/// The tail call that ends a partial function.
#[derive(Clone, Debug)]
pub struct Exit {
    /// The instruction: for an await, the allocation of the callee's context.
    pub site: Address,
    /// Where it leads.
    pub kind: ExitKind,
    /// The position of the part that runs next, if the code shows it.
    pub resume: Option<usize>,
}

/// Where an [`Exit`] leads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ExitKind {
    /// To another async function, with a new context.
    Await(Awaited),
    /// The same, from the start of a callee that the optimizer copied into this function.
    InlinedAwait(Awaited),
    /// To `swift_task_switch`, with the default executor.
    Hop,
    /// To `swift_task_switch`, with an executor that may be an actor's.
    ActorHop,
    /// To another function of the runtime that can suspend the task, with its name if the code shows it.
    Wait(Option<Rc<str>>),
    /// Back to the caller.
    Return,
}

/// The callee of an await.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Awaited {
    /// The async function of this image with that entry.
    Local(Address),
    /// The function of another image with that symbol.
    Import(Rc<str>),
    /// One that is chosen at run time.
    Indirect(Indirect),
}

/// How a callee is chosen at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Indirect {
    VTable,
    Witness,
    Closure,
    Unclassified,
}

impl Awaited {
    /// Its name as source would write it, or else what it is.
    pub fn title(&self, subject: Subject<'_>) -> String {
        match self {
            Self::Local(entry) => FunctionName::at(subject, *entry).title(),
            Self::Import(symbol) => functions::callee_title(subject, crate::code::Callee::Import(symbol)),
            Self::Indirect(Indirect::VTable) => "a method in a vtable".into(),
            Self::Indirect(Indirect::Witness) => "a protocol witness".into(),
            Self::Indirect(Indirect::Closure) => "a closure".into(),
            Self::Indirect(Indirect::Unclassified) => "a function chosen at run time".into(),
        }
    }
}

/// The async function pointers of an image, one for each entry, by the entry's address.
pub struct Pointers {
    /// Those that describe a function of their own.
    pub by_entry: Vec<AsyncPointer>,
    /// The entry of every record, by the record's address. Functions with the same code share an entry.
    pub entries: FxHashMap<Address, Address>,
}

/// Finds the async function pointers, with or without symbols. This decodes only the entries.
pub async fn pointers(subject: Subject<'_>) -> Rc<Pointers> {
    subject.binary.cached(find_pointers(subject)).await
}

async fn find_pointers(subject: Subject<'_>) -> Pointers {
    let Subject { binary, image, job, .. } = subject;
    let bounds = functions::bounds(subject).await;
    let mut decoder = functions::decoder(subject, &bounds);
    let mut candidates = Vec::new();
    for section in image.sections().iter().filter(|section| AsyncPointer::may_be_in(section)) {
        job.checkpoint("Finding async functions", 0, 1).await;
        let found = binary.checked("the data", section.address, AsyncPointer::candidates(image, section));
        candidates
            .extend(found.into_iter().flatten().filter(|found| bounds.starting_at(found.entry).is_some()));
    }
    let named_function = |pointer: &AsyncPointer| {
        binary.names.at(pointer.address).find_map(|symbol| symbol.name.strip_suffix("Tu"))
    };
    // Of the records that share an entry, the best is that of the function whose name the entry goes by.
    candidates.sort_by_cached_key(|pointer| {
        let is_own =
            named_function(pointer).is_some_and(|name| Some(name) == binary.names.first_at(pointer.entry));
        (pointer.entry, std::cmp::Reverse((is_own, pointer.context_bytes)))
    });

    let mut pointers = Pointers { by_entry: Vec::new(), entries: FxHashMap::default() };
    for (index, sharing) in candidates.chunk_by(|a, b| a.entry == b.entry).enumerate() {
        job.tick("Finding async functions", index, candidates.len()).await;
        if named_function(&sharing[0]).is_some() || is_async_code(&mut decoder, sharing[0].entry) {
            pointers.by_entry.push(sharing[0]);
            pointers.entries.extend(sharing.iter().map(|pointer| (pointer.address, pointer.entry)));
        }
    }
    pointers
}

/// The async functions of an image, by the address of their entry.
pub struct AsyncFunctions {
    /// The functions.
    pub all: Vec<AsyncFunction>,
    /// For each, the most that a chain of its direct awaits takes from the task's slabs.
    depths: Vec<u64>,
}

impl AsyncFunctions {
    /// The position of the function with that entry.
    pub fn position(&self, entry: Address) -> Option<usize> {
        self.all.binary_search_by_key(&entry, |function| function.pointer.entry).ok()
    }

    /// The position of the function that a partial function belongs to. Of several that share it, the first.
    pub fn owner(&self, part: Address) -> Option<usize> {
        let has_part = |function: &AsyncFunction| function.parts.iter().any(|own| own.address == part);
        self.position(part).or_else(|| self.all.iter().position(has_part))
    }
}

/// Follows every async function through its partial functions.
pub async fn async_functions(subject: Subject<'_>) -> Rc<AsyncFunctions> {
    let follow = async {
        let (pointers, bounds) = (pointers(subject).await, functions::bounds(subject).await);
        let mut pieces = exits::Pieces::new(functions::decoder(subject, &bounds));
        let mut all = Vec::with_capacity(pointers.by_entry.len());
        for (index, pointer) in pointers.by_entry.iter().enumerate() {
            subject
                .job
                .checkpoint("Reading async functions", index as u64, pointers.by_entry.len() as u64)
                .await;
            all.push(parts::follow(*pointer, &pointers, &mut pieces, subject));
        }
        AsyncFunctions::new(all)
    };
    subject.binary.cached(follow).await
}
