//! Swift's metadata, one file for each kind of record.

pub mod conformance;
pub mod context;
pub mod generics;
pub mod mangled;
pub mod sections;
pub mod type_descriptor;
