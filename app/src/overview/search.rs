//! The search for findings, whose ranking fills in as the analyses finish.

use std::sync::Arc;

use leptos::prelude::*;
use swiftscope_model::{
    Contents, Findings, FindingsPart, FindingsQuery, Heatmap, ImageId, ReportRequest, Request,
};

use crate::list::OwnModules;
use crate::session::{Asked, Status, Work, use_session};

/// How many items an unfolded finding lists.
const MOST_ITEMS: usize = 10;

/// The findings of the images on show, as far as they have come.
#[derive(Clone, Copy)]
pub(super) struct Search {
    /// Every item of every finding, in the modules that are ticked.
    pub query: Memo<FindingsQuery>,
    /// False for a trimmed report, which has only the items that it was saved with.
    pub is_whole: bool,
    /// The answer of the last analysis that has one.
    pub found: Memo<Option<Arc<Findings>>>,
    heatmap: Work,
    parts: [Asked<Findings>; 3],
}

/// How far the search is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Completion {
    Complete,
    Looking,
    /// An analysis failed or was cancelled.
    Stopped,
}

/// Whether a question has its answer, or never will.
fn has_ended<T: Send + Sync + 'static>(asked: Asked<T>) -> Memo<bool> {
    Memo::new(move |had: Option<&bool>| {
        had == Some(&true)
            || asked.value.read().is_some()
            || matches!(*asked.work.status.read(), Status::Failed(_))
    })
}

impl Search {
    /// It starts once the heatmap is there, and takes one analysis at a time, so the quickest are never held
    /// up.
    pub fn after(heatmap: Asked<Heatmap>, images: Vec<ImageId>) -> Self {
        let (session, own_modules) = (use_session(), expect_context::<OwnModules>());
        let is_whole = untrack(|| session.contents()) != Contents::TrimmedReport;
        let query = Memo::new(move |_| {
            FindingsQuery::new(images.clone(), if is_whole { own_modules.get() } else { Vec::new() })
        });
        let mut turn = has_ended(heatmap);
        let parts = FindingsPart::ALL.map(|through| {
            let is_due = turn;
            let query = move || FindingsQuery { through, most_items: Some(MOST_ITEMS), ..query.get() };
            let asked =
                session.ask(move || is_due.get().then(|| Request::Report(ReportRequest::Findings(query()))));
            turn = has_ended(asked);
            asked
        });
        let found = Memo::new(move |_| parts.iter().rev().find_map(|part| part.value.get()));
        Self { query, is_whole, found, heatmap: heatmap.work, parts }
    }

    pub fn work(self) -> [Work; 3] {
        self.parts.map(|part| part.work)
    }

    pub fn completion(self) -> Completion {
        let has_stopped = |work: Work| matches!(*work.status.read(), Status::Failed(_) | Status::Cancelled);
        if self.parts[FindingsPart::Code as usize].value.read().is_some() {
            Completion::Complete
        } else if has_stopped(self.heatmap) || self.work().into_iter().any(has_stopped) {
            Completion::Stopped
        } else {
            Completion::Looking
        }
    }
}
