//! Requests, their answers, and the messages that carry them between the page and the worker.

use serde::{Deserialize, Serialize};

use crate::*;

/// The formats that a list is exported in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ExportFormat {
    /// For spreadsheets.
    Csv,
    /// For programs.
    Json,
}

/// A question about the open app. Each variant names the [`Response`] that answers it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// The records of an image that were found unreadable so far: [`Response::Lines`].
    Problems(ImageId),
    /// Those of all images, each after its image's name if there are several: [`Response::Lines`].
    AllProblems,
    /// The modules that define those images' types, in order: [`Response::Lines`].
    Modules(Vec<ImageId>),
    /// [`Response::List`].
    List(ListQuery),
    /// Every selected row, whatever the query's offset and limit: [`Response::Text`].
    Export(ListQuery, ExportFormat),
    /// [`Response::Detail`].
    Detail(Item),
    /// [`Response::Scene`].
    Scene(Link),
    /// [`Response::Heatmap`].
    Heatmap(PagesQuery),
    /// The descriptor pages of the selected [`ListKind::Conformances`]: [`Response::Lit`].
    Lit(PagesQuery, Ordering, Selection),
    /// [`Response::OrderFile`].
    OrderFile {
        /// The image to order.
        image: ImageId,
        /// The linker that will read the file.
        linker: Linker,
        /// The user's own order file, whose lines stay first.
        #[serde(with = "crate::beside::optional")]
        merge: Option<LongText>,
        /// The symbols of the functions that ran, as a tracing tool wrote them.
        traced: Option<String>,
    },
    /// [`Response::Launch`].
    Launch(LaunchQuery),
    /// The pages of the functions that an order file names, if it names any: [`Response::CodePages`].
    CodePages(ImageId, #[serde(with = "crate::beside")] LongText),
    /// The text of a crash report of this build: [`Response::Crash`].
    Crash(#[serde(with = "crate::beside")] String),
    /// Where the samples of the profile went, if there is one: [`Response::Hotspots`].
    Hotspots,
    /// A run of the app's own code.
    Run(RunRequest),
    /// Findings, saved reports and comparisons.
    Report(ReportRequest),
}

/// What a [`Response`] carries.
pub trait Answer: Sized + Send + Sync + 'static {
    /// The payload, if the response is of this kind.
    fn take(response: Response) -> Option<Self>;
}

macro_rules! answers {
    ($($variant:ident($(#[$attribute:meta])* $payload:ty),)*) => {
        /// The answer to a [`Request`].
        #[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        #[allow(missing_docs)]
        pub enum Response {
            $($variant($(#[$attribute])* $payload),)*
        }

        $(impl Answer for $payload {
            fn take(response: Response) -> Option<Self> {
                if let Response::$variant(payload) = response { Some(payload) } else { None }
            }
        })*
    };
}

answers! {
    Lines(Vec<String>),
    Text(#[serde(with = "crate::beside")] String),
    List(ListPage),
    Detail(Detail),
    Scene(Scene),
    Heatmap(Heatmap),
    Lit(Vec<LitPage>),
    OrderFile(OrderFile),
    Launch(ProcessLaunch),
    CodePages(Option<CodePages>),
    Crash(CrashedThread),
    Hotspots(Option<Hotspots>),
    Starts(Starts),
    Run(RunSummary),
    Steps(RunSteps),
    Step(Option<usize>),
    Findings(Findings),
    Comparison(Comparison),
    OrderAudit(OrderAudit),
}

/// How far a long piece of work has come.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    /// What is being done, such as `Reading code`.
    pub task: String,
    /// How much of it is done.
    pub done: u64,
    /// How much there is.
    pub total: u64,
}

/// Why dropped files were not opened.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OpenFailure {
    /// Each file that could not be used. Never empty.
    pub refused: Vec<Refusal>,
    /// Whether the drop held only dSYMs and link maps, which the open app may have a use for.
    pub only_names: bool,
}
