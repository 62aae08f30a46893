//! Reads Swift binaries and answers questions about them, with no browser and no file system.
//!
//! [`Opened`] is the one door: it takes dropped files, and answers the worker's and the command's requests.
//! Each module uses only those listed above it.

pub mod error;
pub mod job;

pub mod source;

pub mod image;

pub mod swift;

pub mod objc;

pub mod input;

pub mod code;

pub mod binary;

pub mod link;

pub mod analysis;

pub mod scene;

pub mod view;

pub mod report;

mod query;

#[cfg(test)]
mod tests;

pub use analysis::crash::Crash;
pub use binary::{App, Binary, Part, Subject};
pub use error::{Error, Result};
pub use input::{DroppedFile, limits, read_documents};
pub use job::Job;
pub use query::Opened;
pub use report::budget::{Budget, Offender, Outcome};
pub use report::diff;
pub use report::{Report, SCHEMA, Snapshot, document};
pub use source::{Bytes, InMemory, Source};
