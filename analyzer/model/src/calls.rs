//! Who calls whom, and how deep the stack gets.

use serde::{Deserialize, Serialize};

use crate::{ImageId, SourceLine};

/// A function of the app or of a library.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NamedFunction {
    /// As source would write it, or else as much as is known.
    pub name: String,
    /// Where it starts; none outside the app.
    pub address: Option<u64>,
    /// The name of the image that it is in; none outside the app.
    pub image: Option<String>,
    /// That image, while its app is open.
    #[serde(skip)]
    pub image_id: Option<ImageId>,
}

/// How a call finds its code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[allow(missing_docs)]
pub enum CallKind {
    Direct,
    Vtable,
    Witness,
    Message,
    Closure,
    ValueWitness,
    Unclassified,
}

/// One call in a function's code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CallSite {
    /// The instruction.
    pub address: u64,
    /// How it finds its code. Only the callee of a direct call is certain.
    pub kind: CallKind,
    /// Whether it is a jump, made once the caller's frame is gone.
    pub tail: bool,
    /// Whether it can run more than once in one call of its function.
    pub in_loop: bool,
    /// Its line.
    pub source: Option<SourceLine>,
    /// The class, protocol, selector or value witness that it goes through, where the code shows it.
    pub through: Option<String>,
    /// What it calls, or the functions of the app that it may call.
    pub callees: Vec<NamedFunction>,
}

/// One function's place in the call graph.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Calls {
    /// The function.
    pub function: NamedFunction,
    /// Those that call it directly.
    pub callers: Vec<NamedFunction>,
    /// Those that may call it through a table.
    pub possible_callers: Vec<NamedFunction>,
    /// Its calls, by address.
    pub sites: Vec<CallSite>,
}

/// A function on the stack.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StackFrame {
    /// The function.
    #[serde(flatten)]
    pub function: NamedFunction,
    /// What it holds meanwhile: its fixed frame, or 0 if it goes on by a tail call. None if that is unknown.
    pub frame_bytes: Option<u32>,
    /// Where it is declared.
    pub source: Option<SourceLine>,
}

/// Functions of which each calls the next directly.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Chain {
    /// The sum of its frames.
    pub bytes: u64,
    /// Whether its first function can get deeper: by recursion, a frame that grows, or code that is not followed.
    pub at_least: bool,
    /// The outermost first.
    pub frames: Vec<StackFrame>,
}

/// Functions of which each calls the next, and the last calls the first.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cycle {
    /// What one turn takes.
    pub bytes: u64,
    /// Whether a frame of it grows or is unknown.
    pub at_least: bool,
    /// Whether every call is direct. If not, one goes through a table that may hold the next function, or lends
    /// it as a closure.
    pub certain: bool,
    /// How many turns fit a secondary thread's stack.
    pub turns_in_512_kib: u64,
    /// How many fit the main thread's on iOS.
    pub turns_in_1_mib: u64,
    /// The largest frame first.
    pub functions: Vec<StackFrame>,
}

/// How deep the stack can get.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stack {
    /// The largest first.
    pub chains: Vec<Chain>,
    /// The largest turn first.
    pub cycles: Vec<Cycle>,
    /// How many sites call through a vtable or a witness table of Swift's.
    pub table_calls: u64,
    /// How many of them show their class or protocol.
    pub resolved_table_calls: u64,
}
