//! What can go wrong once a binary is open.

use crate::image::Address;
use crate::input::crash_report::CrashReportError;
use crate::input::profile::ProfileError;
use crate::report::ReportError;
use crate::report::budget::CheckError;

/// Why a record could not be read, or a request answered.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// A pointer or a record leads outside the image's sections.
    #[error("nothing in the file is at {0}")]
    OutOfBounds(Address),
    /// The bytes are there, but App Store encryption covers them.
    #[error("the section {0} is encrypted")]
    Encrypted(String),
    /// The bytes are there, but break their format's rules.
    #[error("{0}")]
    Malformed(String),
    /// The bytes use a part of their format that is not supported.
    #[error("{0} is not supported")]
    Unsupported(String),
    /// The file could not be read, or does not fit in memory.
    #[error("{0}")]
    Read(String),
    /// The request names something that this app does not have.
    #[error("this app has no {0}")]
    NotFound(String),
    /// The request names a scene that its row does not have.
    #[error(transparent)]
    NoScene(#[from] swiftscope_model::NoSuchScene),
    /// The request is about contents, and a saved report is all that is open.
    #[error("that needs the binary, which a saved report does not hold")]
    NeedsBinary,
    /// The request is about names, and a report without them is all that is open.
    #[error("a trimmed report cannot be narrowed to modules. Give the binary or a whole report")]
    Trimmed,
    /// The report that the request compares with cannot be read.
    #[error("the other build {0}")]
    OtherBuild(ReportError),
    /// The request names a column or a filter that its list does not have.
    #[error("there is no {what} “{key}”. This list has: {}", known.join(", "))]
    NoSuchKey {
        /// `column` or `filter`.
        what: &'static str,
        /// As the request spelled it.
        key: String,
        /// The keys that the list has.
        known: Vec<String>,
    },
    /// What the request gives as an order file is that instead.
    #[error("that is no order file, but {0}. An order file lists one symbol on each line")]
    NotAnOrderFile(&'static str),
    /// A scene refers to something that it does not show, as records that contradict each other can make it.
    #[error("the scene “{scene}” cannot be drawn from these records ({fault})")]
    #[allow(missing_docs)]
    Undrawable { scene: String, fault: String },
    /// What the request gives as a crash report is none, or not one of this build.
    #[error("The crash report {0}.")]
    CrashReport(#[from] CrashReportError),
    /// The file of that name is no profile, or not one of this build.
    #[error("{}", swiftscope_model::format::printable(&format!("{} {}.", .0, .1)))]
    Profile(String, ProfileError),
    /// The budget needs more than it was given.
    #[error(transparent)]
    Check(#[from] CheckError),
    /// What the request calls a function fits several.
    #[error("that fits {count} functions. Give one’s address, or --image: {}", first.join("; "))]
    SeveralFunctions {
        /// How many.
        count: usize,
        /// The first few, each with its address.
        first: Vec<String>,
    },
    /// The request cannot be met; the text says what to do instead.
    #[error("{0}")]
    Refused(String),
}

/// A result whose error is an [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// An [`Error::Malformed`] with that text.
    pub fn malformed(what: impl Into<String>) -> Self {
        Self::Malformed(what.into())
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Read(error.to_string())
    }
}

impl From<object::Error> for Error {
    fn from(error: object::Error) -> Self {
        Self::Malformed(error.to_string())
    }
}
