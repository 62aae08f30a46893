//! The messages between the page and its worker.
//!
//! The page posts `[json, texts, blobs]`: an [`Envelope`], the texts that go [beside](crate::beside) it, and one blob
//! for each path that it names. The worker posts `[json, texts]` of a [`FromWorker`].

use serde::{Deserialize, Serialize};

use crate::{AppSummary, Arch, OpenFailure, ProfileChoice, ProfileSummary, Progress, Request, Response};

/// Ties a [`Command`] to its replies.
pub type TaskId = u32;

/// Something for the worker to do. It answers no request while it still has files to open.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Command {
    /// Read those among the blobs with these paths that are [`Document`]s.
    ReadDocuments(Vec<String>),
    /// Open these files as the worker's app.
    Open {
        /// Where each blob lay among the dropped files.
        paths: Vec<String>,
        /// The slice to prefer.
        arch: Option<Arch>,
    },
    /// Take names for the open app from the blobs with these paths.
    AddNames(Vec<String>),
    /// Lay those samples of the blob with this path over the open app, or else take its profile away.
    SetProfile(Option<(String, ProfileChoice)>),
    /// Answer a question about the open app.
    Ask(Request),
    /// Drop the task with the envelope's id.
    Cancel,
}

/// What a dropped text is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DocumentKind {
    /// A list of symbols for the linker.
    OrderFile,
    /// A speaker's slides.
    RunningOrder,
    /// What the system wrote of a crash.
    CrashReport,
    /// Samples of a run. It can be huge, so its text is left in the file.
    Profile,
}

/// A dropped text that the page keeps itself.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Document {
    /// The file's name.
    pub path: String,
    /// What it is.
    pub kind: DocumentKind,
    /// Its contents.
    #[serde(with = "crate::beside")]
    pub text: String,
}

/// What the page posts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Envelope {
    /// The task that the command starts or cancels.
    pub id: TaskId,
    /// What to do.
    pub command: Command,
}

/// News of one task. Any but [`Reply::Progress`] is its last.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reply {
    /// It is still at work.
    Progress(Progress),
    /// The documents among the files.
    Documents(Vec<Document>),
    /// The files fit the app, but it has all their names already.
    NoNewNames,
    /// The files were opened, or their names taken.
    Opened(AppSummary),
    /// The profile that the app now has.
    Profiled(Option<ProfileSummary>),
    /// The files were of no use.
    Refused(OpenFailure),
    /// The answer to a request.
    Answered(Response),
    /// Why there is no answer.
    Failed(String),
}

/// What the worker posts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(clippy::large_enum_variant, reason = "a message lasts only until it is written as JSON")]
pub enum FromWorker {
    /// Its code has loaded. Messages sent before this would be lost.
    Ready,
    /// News of a task.
    Reply(TaskId, Reply),
    /// It is about to die, for this reason.
    Panicked(String),
}
