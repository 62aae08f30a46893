//! Swift's metadata, one file for each kind of record.
//!
//! The headers that each names are under `include/swift/` in swiftlang/swift, and `shims/` is the standard library's.

pub mod associated_types;
pub mod async_pointer;
pub mod builtin;
pub mod capture;
pub mod conformance;
pub mod context;
pub mod fields;
pub mod generics;
pub mod mangled;
pub mod member;
pub mod metadata;
pub mod protocol;
pub mod sections;
pub mod sizes;
pub mod storage;
pub mod type_descriptor;
pub mod type_functions;
pub mod value_witness;
pub mod vtable;
