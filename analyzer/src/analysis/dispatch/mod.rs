//! How a call finds its code: vtables, witness tables and Objective-C's method lists.

mod id;

pub use id::Id;
