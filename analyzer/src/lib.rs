//! Reads Swift binaries and answers questions about them, with no browser and no file system.
//!
//! [`Opened`] is the one door: it takes dropped files, and answers the worker's and the command's requests.
//! Each module uses only those listed above it.

mod error;
mod job;

mod source;

mod image;

mod swift;

mod objc;

mod input;

mod code;

mod binary;

mod link;

mod analysis;

mod run;

mod replay;

mod scene;

mod view;

mod report;

mod query;

#[cfg(any(test, feature = "fuzzing"))]
pub mod fuzzing;

#[cfg(test)]
mod tests;

pub use analysis::crash::Crash;
use binary::{App, Binary, Part, Subject};
pub use error::{Error, Result};
pub use input::profile::ProfileFile;
pub use input::{DroppedFile, limits, read_documents};
pub use job::{Job, drive, finish};
pub use query::Opened;
pub use report::budget::{Budget, Offender, Outcome};
pub use report::diff;
pub use report::{Report, SCHEMA, Snapshot, document};
pub use run::{Allocation, Ended, ObjectKind, Returned, Run};
pub use source::{Bytes, InMemory, Source};
