//! Findings, and the requests behind the Overview and Compare views.

use serde::{Deserialize, Serialize};

use crate::{ExportFormat, Figure, ImageId, Link};

/// What a user of the app might suffer from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Symptom {
    Launch,
    StackOverflow,
    Memory,
    Copying,
}

impl Symptom {
    /// Every symptom, in the order in which they are shown.
    pub const ALL: [Self; 4] = [Self::Launch, Self::StackOverflow, Self::Memory, Self::Copying];

    /// Its heading.
    pub fn title(self) -> &'static str {
        match self {
            Self::Launch => "Launch",
            Self::StackOverflow => "Stack overflow",
            Self::Memory => "Memory",
            Self::Copying => "Copying",
        }
    }

    /// What its findings leave out.
    pub fn blind_spots(self) -> &'static str {
        match self {
            Self::Launch => {
                "This is the conformance scan alone. It leaves out initializers, library loading and the \
                 order of code."
            }
            Self::StackOverflow => {
                "These are single frames. Recursion, the depth of calls and room sized at run time are left \
                 out."
            }
            Self::Memory => {
                "These are the sizes of single values. How many are alive is up to the running app."
            }
            Self::Copying => "Fields whose layout lies outside the app, such as a `URL`, are not counted.",
        }
    }

    /// The last of the analyses that it has findings from.
    pub fn last_part(self) -> FindingsPart {
        if self == Self::Copying { FindingsPart::Types } else { FindingsPart::Code }
    }
}

/// What must be said above any findings.
pub const NOT_A_PROFILE: &str =
    "A binary does not say what is hot. Check a finding against a profile before you change code.";

/// What stands in for the findings of a symptom that has none.
pub const NOTHING_WORTH_DOING: &str = "Nothing here is worth doing.";

/// The analyses that findings come from, the quickest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum FindingsPart {
    Conformances,
    Types,
    Code,
}

impl FindingsPart {
    /// All of them, in the order in which to ask.
    pub const ALL: [Self; 3] = [Self::Conformances, Self::Types, Self::Code];
}

/// How much a finding deserves attention, the most first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Priority {
    /// The binary alone is reason enough to act.
    High,
    /// Large enough to look for in a profile.
    Medium,
    /// Of use only if a profile already points there.
    Low,
}

impl Priority {
    /// What the reader sees.
    pub fn label(self) -> &'static str {
        match self {
            Self::High => "Worth doing",
            Self::Medium => "Worth a look",
            Self::Low => "Minor",
        }
    }
}

/// One cause of a symptom. In its sentences, text between backticks is code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    /// Which cause, such as `large_frames`.
    pub kind: String,
    /// What it leads to.
    pub symptom: Symptom,
    /// Its rank among that symptom's findings.
    pub priority: Priority,
    /// What was found, in a line.
    pub title: String,
    /// Its one number.
    pub figure: Figure,
    /// What the number is, such as `largest frame`.
    pub figure_label: String,
    /// The module that has the most to do with it.
    pub module: Option<String>,
    /// Why it matters.
    pub evidence: String,
    /// What to do.
    pub advice: String,
    /// The scene that shows it, while the binary is open.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link: Option<Link>,
    /// What it is about, the largest first.
    pub items: Vec<FindingItem>,
    /// How many smaller items were left out.
    pub omitted: usize,
}

/// A module, type or function that a [`Finding`] is about.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FindingItem {
    /// Its name.
    pub name: String,
    /// Its module, if it has one and that is known.
    pub module: Option<String>,
    /// What it is ranked by.
    pub figure: Figure,
    /// A few more words.
    pub note: Option<String>,
    /// Its scene, while the binary is open.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link: Option<Link>,
}

/// Another build to compare the open one with.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CompareQuery {
    /// The open images to compare: those of a process, or one alone.
    pub images: Vec<ImageId>,
    /// The other build, as a saved report.
    pub other: String,
    /// Whether the other build is the newer one.
    pub other_is_new: bool,
    /// Whether the user says that the first of them was, in the newer build, linked with an order file.
    pub is_relink: bool,
    /// The modules to keep; all, if empty.
    pub modules: Vec<String>,
}

/// A question that a saved report can answer as well as a binary, unless it says otherwise.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ReportRequest {
    /// The findings of one analysis, in these modules or else in all:
    /// [`Response::Findings`](crate::Response).
    Findings(ImageId, FindingsPart, Vec<String>),
    /// Every item of every finding, in these modules or else in all, as text.
    ExportFindings(ImageId, Vec<String>, ExportFormat),
    /// The saved report of one image, or else of all, as text.
    Save(Option<ImageId>),
    /// The largest changes of each kind: [`Response::Comparison`](crate::Response).
    Compare(CompareQuery),
    /// Every change, as text.
    ExportChanges(CompareQuery, ExportFormat),
    /// What became of this order file's lines: [`Response::OrderAudit`](crate::Response). It needs the
    /// binary.
    AuditOrder(ImageId, String),
    /// The same for every line, as text.
    ExportAudit(ImageId, String, ExportFormat),
}
