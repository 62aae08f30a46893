//! How a call finds its code: vtables, witness tables and Objective-C's method lists.

pub mod catalog;
mod holders;
mod id;
mod lineage;
pub mod messages;
pub mod methods;
pub mod naming;
mod pointee;
pub mod summary;
pub mod symbols;
pub mod thunk;
mod vtable;
mod witness;

pub use holders::holders;
pub use id::Id;
pub use lineage::{Base, Lineage, SwiftClass};
pub use pointee::Pointee;
pub use vtable::{Origin, Slot, Vtable};
pub use witness::{Form, Witness, WitnessTable};
