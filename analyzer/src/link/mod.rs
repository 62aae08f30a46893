//! The app as one program: which images share a process, and which image defines what another imports.

mod graph;
mod imports;

pub(crate) use graph::LinkGraph;
