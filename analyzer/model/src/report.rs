//! The requests behind the Overview and Compare views.

use serde::{Deserialize, Serialize};

use crate::{ExportFormat, FindingsQuery, ImageId, LongText};

/// Another build to compare the open one with.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CompareQuery {
    /// The open images to compare: those of a process, or one alone.
    pub images: Vec<ImageId>,
    /// The other build, as a saved report.
    #[serde(with = "crate::beside")]
    pub other: LongText,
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
    /// [`Response::Findings`](crate::Response).
    Findings(FindingsQuery),
    /// The same as text, with a row for each finding and item.
    ExportFindings(FindingsQuery, ExportFormat),
    /// The saved report of one image, or else of all, as text.
    Save(Option<ImageId>),
    /// The largest changes of each kind: [`Response::Comparison`](crate::Response).
    Compare(CompareQuery),
    /// Every change, as text.
    ExportChanges(CompareQuery, ExportFormat),
    /// What became of this order file's lines: [`Response::OrderAudit`](crate::Response). It needs the
    /// binary.
    AuditOrder(ImageId, #[serde(with = "crate::beside")] LongText),
    /// The same for every line, as text.
    ExportAudit(ImageId, #[serde(with = "crate::beside")] LongText, ExportFormat),
}
