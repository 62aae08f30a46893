//! Async functions: the size of each one's context, its partial functions, and what it awaits.

mod exits;
mod parts;
mod route;
pub mod slabs;

use std::rc::Rc;

pub use route::Transition;

use super::async_pointers::{Pointers, pointers};
use super::functions::{self, FunctionName};
use crate::Subject;
use crate::image::Address;
use crate::swift::async_pointer::AsyncPointer;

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
    /// The call that prepares or makes it.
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
        let (pointers, bounds) = (pointers(subject).await, subject.bounds().await);
        let mut partials = exits::PartialFunctions::new(subject.decoder(&bounds));
        let mut all = Vec::with_capacity(pointers.by_entry.len());
        for (index, pointer) in pointers.by_entry.iter().enumerate() {
            subject
                .job
                .checkpoint("Reading async functions", index as u64, pointers.by_entry.len() as u64)
                .await;
            all.push(parts::follow(*pointer, &pointers, &mut partials, subject));
        }
        AsyncFunctions::new(all)
    };
    subject.binary.cached(follow).await
}

/// The async functions, and the position of the one that the code at `start` is a part of.
pub async fn owner_of(subject: Subject<'_>, start: Address) -> Option<(Rc<AsyncFunctions>, usize)> {
    let bounds = subject.bounds().await;
    let is_entry = pointers(subject).await.by_entry.binary_search_by_key(&start, |own| own.entry).is_ok();
    if !is_entry && !subject.decoder(&bounds).is_async_code(start) {
        return None;
    }
    let functions = async_functions(subject).await;
    functions.owner(start).map(|position| (functions, position))
}
