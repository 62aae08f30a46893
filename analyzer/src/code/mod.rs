//! What instructions say: stack changes, calls and constants.
//!
//! `arm64` and `x86_64` lower instructions to the neutral [`Op`]. One pass over a function then follows the
//! stack pointer, the registers and the spilled words along its control flow, and leaves a [`Trace`].

mod arm64;
mod blocks;
mod bounds;
mod callee;
mod decoder;
mod deleted;
mod dispatch;
mod dwarf;
mod execute;
mod flow;
mod frame;
mod gaps;
mod lines;
pub mod location;
mod loops;
mod machine;
mod op;
mod operand;
mod outlined;
mod oversized;
mod runtime;
pub mod scopes;
mod state;
mod trace;
mod traps;
mod value;
pub mod variables;
mod x86_64;

pub use bounds::Bounds;
pub use callee::{Callee, is_stub_section};
pub use decoder::{Decoder, Undecodable};
pub use deleted::is_deleted_method_trap;
pub use dispatch::Dispatch;
pub use frame::{Frame, Growth, Move};
pub use lines::Lines;
pub use machine::Machine;
pub use op::{Destination, Instruction, Op, Place, Register};
pub use operand::Operand;
pub use runtime::{CastTo, Caster, Runtime};
pub use trace::{Call, Effect, Trace};
pub use traps::trap_reason;
pub use value::{Origin, Value};

/// A merged function can itself have been merged.
pub const MOST_NESTED_MERGES: u8 = 3;
