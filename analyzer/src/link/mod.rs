//! The app as one program: which images share a process, and which image defines what another imports.

mod graph;
mod imports;
mod local_types;

pub(crate) use graph::LinkGraph;
