//! A binary or a saved report, behind one set of questions.

use std::borrow::Cow;
use std::collections::BTreeSet;

use swiftscope_model::{
    AppSummary, Arch, CompareQuery, Comparison, Finding, FindingsPart, ImageId, OpenFailure, OrderAudit,
    Refusal, ReportRequest, Request, Response, format,
};

use super::findings::{self, Evidence};
use super::inventory::{Inventory, NAMED_FRAME_BYTES};
use super::saved::{Report, SCHEMA, Snapshot};
use super::{diff, export, gather, order_audit};
use crate::analysis::conformances;
use crate::view::heatmap::heatmap;
use crate::{App, DroppedFile, Error, Job, Result, Subject};

/// A report of a million functions takes a few percent of this.
const MOST_REPORT_BYTES: u64 = 512 << 20;

/// How many changes of each kind, or order-file lines of each outcome, the page is sent.
const MOST_ROWS: usize = 200;

/// What one drop opened.
pub enum Opened {
    /// An app.
    App(App),
    /// A saved report, and the name of its file.
    Saved(Report, String),
}

impl Opened {
    /// Opens a saved report that is dropped alone, and anything else as [`App::open`] does.
    pub async fn open(
        files: Vec<DroppedFile>,
        arch: Option<Arch>,
        job: &Job,
    ) -> std::result::Result<Self, OpenFailure> {
        let is_json =
            |file: &DroppedFile| file.bytes.head(64).read().is_ok_and(|head| Report::is_json(&head));
        match &files[..] {
            [file] if is_json(file) => Self::read_report(file, arch).map_err(|reason| OpenFailure {
                refused: vec![Refusal {
                    path: file.path.clone(),
                    message: format!("{} {reason}.", file.path),
                }],
                only_names: false,
            }),
            _ => App::open(files, arch, job).await.map(Self::App),
        }
    }

    fn read_report(file: &DroppedFile, arch: Option<Arch>) -> std::result::Result<Self, String> {
        if file.bytes.len() > MOST_REPORT_BYTES {
            return Err(format!(
                "is larger than the limit of {} for a report",
                format::bytes(MOST_REPORT_BYTES)
            ));
        }
        let report = Report::parse(&file.bytes.read().map_err(|error| format!("cannot be read: {error}"))?)?;
        match arch.filter(|arch| report.images.iter().all(|image| image.arch != *arch)) {
            Some(arch) => {
                Err(format!("is a report of {}, not of {}", report.images[0].arch.name(), arch.name()))
            }
            None => Ok(Self::Saved(report, file.path.clone())),
        }
    }

    /// The same app with more names, as [`App::with_names`] gives it. A report takes none.
    pub async fn with_names(
        &self,
        files: Vec<DroppedFile>,
        job: &Job,
    ) -> std::result::Result<Self, OpenFailure> {
        match self {
            Self::App(app) => app.with_names(files, job).await.map(Self::App),
            Self::Saved(_, path) => {
                let message =
                    format!("{path} is a saved report, which takes no names. Give them with the binary.");
                Err(OpenFailure { refused: vec![Refusal { path: path.clone(), message }], only_names: false })
            }
        }
    }

    /// Reads what the first heatmap needs.
    pub async fn prefetch(&self, job: &Job) {
        if let Self::App(app) = self
            && let Ok(subject) = Subject::new(app, 0, job)
        {
            conformances::records(subject).await;
        }
    }

    /// What to ask for snapshots.
    pub fn build(&self) -> Build<'_> {
        match self {
            Self::App(app) => Build::App(app),
            Self::Saved(report, _) => Build::Saved(report),
        }
    }

    /// What the page's top bar shows.
    pub fn summary(&self) -> AppSummary {
        match self {
            Self::App(app) => app.summary(),
            Self::Saved(report, file) => report.summary(file),
        }
    }

    /// Answers a request, if there is enough at hand.
    pub async fn answer(&self, request: Request, job: &Job) -> Result<Response> {
        let report = match self {
            Self::App(app) => return app.answer(request, job).await,
            Self::Saved(report, _) => report,
        };
        Ok(match request {
            Request::Problems(image) => Response::Lines(saved(report, image)?.problems.clone()),
            Request::Modules(image) => {
                let modules = saved(report, image)?.inventory.iter().flat_map(Inventory::modules);
                Response::Lines(modules.collect::<BTreeSet<_>>().into_iter().map(Into::into).collect())
            }
            Request::Heatmap(query) if query.page_size.is_none() => {
                Response::Heatmap(saved(report, query.image)?.heatmap())
            }
            Request::Report(request) => self.build().answer(request, job).await?,
            _ => return Err(needs_binary("That")),
        })
    }
}

fn saved(report: &Report, image: ImageId) -> Result<&Snapshot> {
    report.images.get(image).ok_or_else(|| Error::NotFound(format!("image number {image}")))
}

fn needs_binary(what: &str) -> Error {
    Error::Refused(format!("{what} needs the binary, which a saved report does not hold"))
}

/// One build of an app.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub enum Build<'a> {
    App(&'a App),
    Saved(&'a Report),
}

impl<'a> Build<'a> {
    /// One image. A binary names its frames from `named_frame_bytes` up; a report has the names that it has.
    pub async fn snapshot(
        self,
        image: ImageId,
        named_frame_bytes: u64,
        job: &Job,
    ) -> Result<Cow<'a, Snapshot>> {
        match self {
            Self::App(app) => {
                gather::snapshot(Subject::new(app, image, job)?, named_frame_bytes).await.map(Cow::Owned)
            }
            Self::Saved(report) => saved(report, image).map(Cow::Borrowed),
        }
    }

    /// The report of one image, or else of all.
    pub async fn report(self, only: Option<ImageId>, named_frame_bytes: u64, job: &Job) -> Result<Report> {
        let (app, count) = match self {
            Self::App(app) => (app.name.clone(), app.binaries.len()),
            Self::Saved(report) => (report.app.clone(), report.images.len()),
        };
        let mut images = Vec::new();
        for image in only.map_or_else(|| (0..count).collect(), |image| vec![image]) {
            images.push(self.snapshot(image, named_frame_bytes, job).await?.into_owned());
        }
        Ok(Report { schema: SCHEMA, app, images })
    }

    /// The findings of these analyses with all their items, in `modules` or else in all.
    pub async fn findings(
        self,
        image: ImageId,
        parts: &[FindingsPart],
        modules: &[String],
        job: &Job,
    ) -> Result<Vec<Finding>> {
        let (heatmap, inventory, link_to) = match self {
            Self::App(app) => {
                let subject = Subject::new(app, image, job)?;
                let inventory = gather::inventory(subject, parts, NAMED_FRAME_BYTES).await;
                (heatmap(subject, None).await?, Cow::Owned(inventory), Some(image))
            }
            Self::Saved(report) => {
                let snapshot = saved(report, image)?;
                let Some(inventory) = &snapshot.inventory else { return as_saved(snapshot, parts, modules) };
                (snapshot.heatmap(), Cow::Borrowed(inventory), None)
            }
        };
        let (figures, verdict) = (&heatmap.grid.figures, &heatmap.verdict);
        Ok(findings::find(&Evidence { figures, verdict, inventory: &inventory, modules, link_to }, parts))
    }

    /// What became of each line of an order file.
    pub async fn audit(self, image: ImageId, order_file: &str, job: &Job) -> Result<OrderAudit> {
        match self {
            Self::App(app) => order_audit::audit(Subject::new(app, image, job)?, order_file).await,
            Self::Saved(_) => Err(needs_binary("Checking an order file")),
        }
    }

    async fn compare(self, query: &CompareQuery, job: &Job) -> Result<Comparison> {
        let other = Report::parse(query.other.as_bytes())
            .map_err(|reason| Error::Refused(format!("the other build {reason}")))?;
        let (own, other) = (self.snapshot(query.image, NAMED_FRAME_BYTES, job).await?, &other.images[0]);
        let (old, new) = if query.other_is_new { (&*own, other) } else { (other, &*own) };
        let scope =
            diff::Scope { modules: &query.modules, link_to: Some(query.image), is_relink: query.is_relink };
        Ok(diff::compare(diff::Pair { old: Some(old), new: Some(new) }, scope))
    }

    /// Answers a request of the Overview or Compare view.
    pub async fn answer(self, request: ReportRequest, job: &Job) -> Result<Response> {
        Ok(match request {
            ReportRequest::Findings(image, part, modules) => {
                let found = self.findings(image, &[part], &modules, job).await?;
                Response::Findings(findings::abridged(found, findings::ITEMS_KEPT))
            }
            ReportRequest::ExportFindings(image, modules, format) => {
                let found = self.findings(image, &FindingsPart::ALL, &modules, job).await?;
                Response::Text(export::findings(found, format)?)
            }
            ReportRequest::Save(image) => {
                Response::Text(self.report(image, NAMED_FRAME_BYTES, job).await?.to_json())
            }
            ReportRequest::Compare(query) => {
                let mut comparison = self.compare(&query, job).await?;
                let largest = comparison.by_kind().flat_map(|(_, changes)| changes.iter().take(MOST_ROWS));
                comparison.changes = largest.cloned().collect();
                Response::Comparison(Box::new(comparison))
            }
            ReportRequest::ExportChanges(query, format) => {
                Response::Text(export::changes(self.compare(&query, job).await?.changes, format)?)
            }
            ReportRequest::AuditOrder(image, order_file) => {
                let mut audit = self.audit(image, &order_file, job).await?;
                let outcomes = audit.lines.chunk_by(|one, next| one.outcome == next.outcome);
                audit.lines = outcomes.flat_map(|lines| lines.iter().take(MOST_ROWS)).cloned().collect();
                Response::OrderAudit(audit)
            }
            ReportRequest::ExportAudit(image, order_file, format) => {
                Response::Text(export::order_lines(self.audit(image, &order_file, job).await?.lines, format)?)
            }
        })
    }
}

/// The findings of a trimmed report, which has nothing to work out others from. All come with the first part.
fn as_saved(snapshot: &Snapshot, parts: &[FindingsPart], modules: &[String]) -> Result<Vec<Finding>> {
    if !modules.is_empty() {
        return Err(Error::Refused(
            "a trimmed report cannot be narrowed to modules. Give the binary or a whole report".into(),
        ));
    }
    Ok(if parts.contains(&FindingsPart::Conformances) { snapshot.findings.clone() } else { Vec::new() })
}
