//! The app as one program: which images share a process, and where each import and each name leads.
//!
//! This is the only place that finds a type by its name.

mod declarations;
mod graph;
mod imports;
mod local_types;
mod objc;
pub mod system;
mod typed;

pub use declarations::Declaration;
pub(crate) use graph::LinkGraph;
pub use typed::Found;
