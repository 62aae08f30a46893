//! The one door: the worker and the command open files and ask their questions here.

use std::collections::BTreeSet;

use serde::Serialize;
use swiftscope_model::{
    AppSummary, Arch, Calls, ImageId, ListKind, OpenFailure, OrderAudit, ProfileChoice, ProfileSummary,
    Refusal, ReportRequest, Request, Response, Stack,
};

use crate::analysis::calls::{self, Program, Tables};
use crate::analysis::code_order::{Lists, listed_pages};
use crate::analysis::conformances;
use crate::analysis::crash::{Crash, crash};
use crate::analysis::launch::launch;
use crate::analysis::order_file::order_file;
use crate::analysis::profile;
use crate::analysis::stack::CallGraph;
use crate::input::ensure_order_file;
use crate::input::profile::ProfileFile;
use crate::report::budget::{Budget, Outcome, check};
use crate::report::inventory::{Inventory, NAMED_FRAME_BYTES};
use crate::report::{Build, Report, ReportError, export, findings};
use crate::run::{self, Run};
use crate::swift::context;
use crate::{App, DroppedFile, Job, Result, view};

/// How many changes of each kind, or order-file lines of each outcome, the page is sent.
const MOST_ROWS: usize = 200;

/// What one drop opened: an app, or a saved report.
pub struct Opened(Held);

enum Held {
    App(App),
    /// With the name of its file.
    Saved(Box<Report>, String),
}

impl From<App> for Opened {
    fn from(app: App) -> Self {
        Self(Held::App(app))
    }
}

impl Opened {
    /// Opens a saved report that is dropped alone, or else every image among the files. Of several slices it
    /// takes `arch`, or else arm64.
    pub async fn open(
        files: Vec<DroppedFile>,
        arch: Option<Arch>,
        job: &Job,
    ) -> std::result::Result<Self, OpenFailure> {
        match &files[..] {
            [file] if Report::is_json(&file.bytes) => match Report::read(&file.bytes, arch) {
                Ok(report) => Ok(Self(Held::Saved(report.into(), file.path.clone()))),
                Err(error) => Err(refuse_report(&file.path, &error)),
            },
            _ => App::open(files, arch, job).await.map(Self::from),
        }
    }

    /// The same app, with names from dSYMs, link maps or unstripped builds. It fails if none of them match.
    pub async fn with_names(
        &self,
        files: Vec<DroppedFile>,
        job: &Job,
    ) -> std::result::Result<Self, OpenFailure> {
        match &self.0 {
            Held::App(app) => app.with_names(files, job).await.map(Self::from),
            Held::Saved(_, path) => Err(refuse_report(path, &ReportError::TakesNoNames)),
        }
    }

    /// Whether an image has more symbols than in `before`, or has gained its DWARF.
    pub fn has_more_names_than(&self, before: &Self) -> bool {
        let (Held::App(app), Held::App(before)) = (&self.0, &before.0) else { return false };
        app.binaries.iter().zip(&before.binaries).any(|(new, old)| new.names.exceed(&old.names))
    }

    /// Reads what the first heatmap needs.
    pub async fn prefetch(&self, job: &Job) {
        if let Ok(subject) = self.build().subject(0, job) {
            conformances::records(subject).await;
        }
    }

    /// Its images, and the files that could not be used.
    pub fn summary(&self) -> AppSummary {
        match &self.0 {
            Held::App(app) => app.summary(),
            Held::Saved(report, file) => report.summary(file),
        }
    }

    /// Answers a request. What it works out on the way is kept for the next.
    pub async fn answer(&self, request: Request, job: &Job) -> Result<Response> {
        answer(self.build(), request, job).await
    }

    /// Every row of one image's list, as the fields of the command's `--json`. They are no [`Response`], so
    /// that each row is made as it is written. Ask for the image's problems after that.
    pub async fn json<'a>(
        &'a self,
        image: ImageId,
        kind: ListKind,
        job: &'a Job,
    ) -> Result<impl Serialize + 'a> {
        Ok(view::json(self.build().subject(image, job)?, kind).await)
    }

    /// The callers and the calls of the function of those images that an address, a symbol or words mean.
    pub async fn calls(&self, images: &[ImageId], function: &str, job: &Job) -> Result<Calls> {
        let named = self.program(images, job).await?;
        let function = named.find(function).await?;
        calls::calls(&Program::around(named.subject(function)).await, function).await
    }

    /// The deepest chains and the cycles that such a function leads to, or else those within the images.
    pub async fn stack(
        &self,
        images: &[ImageId],
        from: Option<&str>,
        most_chains: usize,
        job: &Job,
    ) -> Result<Stack> {
        let (mut program, mut root) = (self.program(images, job).await?, None);
        if let Some(from) = from {
            let function = program.find(from).await?;
            (program, root) = (Program::around(program.subject(function)).await, Some(function));
        }
        let tables = Tables::of(&program).await;
        Ok(CallGraph::new(&program, root, Some(&tables)).await.stack(most_chains).await)
    }

    /// Runs the first of those images from its entry point, or else such a function of any, with arguments.
    pub async fn run(
        &self,
        images: &[ImageId],
        function: Option<&str>,
        arguments: &[String],
        most_instructions: Option<u64>,
        job: &Job,
    ) -> Result<Run> {
        let mut subject = self.build().subject(images.first().copied().unwrap_or_default(), job)?;
        let mut start = run::Start { function: None, arguments: arguments.into() };
        if let Some(function) = function {
            let program = self.program(images, job).await?;
            let function = program.find(function).await?;
            (subject, start.function) = (program.subject(function), Some(program.start(function)));
        }
        let most_instructions = most_instructions.unwrap_or(run::Options::default().most_instructions);
        let options = run::Options { most_instructions, is_for_stepping: false };
        Ok(Run::new(subject, &run::record_with(subject, &start, options).await?))
    }

    async fn program<'a>(&'a self, images: &[ImageId], job: &'a Job) -> Result<Program<'a>> {
        let subjects = images.iter().map(|image| self.build().subject(*image, job));
        Ok(Program::of(subjects.collect::<Result<_>>()?).await)
    }

    /// The report of one image, or else of all.
    pub async fn report(&self, only: Option<ImageId>, job: &Job) -> Result<Report> {
        self.build().report(only, NAMED_FRAME_BYTES, job).await
    }

    /// Holds one image, or else all, against a budget. It also gives the report that it judged.
    pub async fn check(
        &self,
        only: Option<ImageId>,
        budget: &Budget,
        baseline: Option<&Report>,
        job: &Job,
    ) -> Result<(Report, Outcome)> {
        let report = self.build().report(only, budget.named_frame_bytes(), job).await?;
        let mut outcome = check(budget, &report, baseline)?;
        if let Held::App(app) = &self.0 {
            outcome.locate(app);
        }
        Ok((report, outcome))
    }

    /// What became of every line of the order file that an image was linked with.
    pub async fn audit(&self, image: ImageId, order_file: &str, job: &Job) -> Result<OrderAudit> {
        self.build().audit(image, order_file, job).await
    }

    /// The crashed thread of a crash report of this build.
    pub async fn crash(&self, report: &str, job: &Job) -> Result<Crash> {
        crash(self.build().app()?, report, job).await
    }

    /// Lays the chosen samples of a profile over the app, in the place of any earlier ones. Every later answer has them.
    pub async fn attach_profile(
        &self,
        file: ProfileFile,
        choice: &ProfileChoice,
        job: &Job,
    ) -> Result<ProfileSummary> {
        let app = self.build().app()?;
        let profile = profile::read(app, file, choice, job).await?;
        let summary = profile.summary.clone();
        profile::attach(app, Some(profile));
        Ok(summary)
    }

    /// Takes its profile away.
    pub fn detach_profile(&self) {
        if let Held::App(app) = &self.0 {
            profile::attach(app, None);
        }
    }

    fn build(&self) -> Build<'_> {
        match &self.0 {
            Held::App(app) => Build::App(app),
            Held::Saved(report, _) => Build::Saved(report),
        }
    }
}

fn refuse_report(path: &str, error: &ReportError) -> OpenFailure {
    let refusal = Refusal { path: path.into(), message: format!("{path} {error}."), lacks_image: true };
    OpenFailure { refused: vec![refusal], only_names: false }
}

/// The only router. Where an arm asks for a `subject` or the `app`, a saved report says that it has no binary.
pub(crate) async fn answer(build: Build<'_>, request: Request, job: &Job) -> Result<Response> {
    let subject = |image| build.subject(image, job);
    Ok(match request {
        Request::Problems(image) => Response::Lines(match build {
            Build::App(app) => app.binary(image)?.problems(),
            Build::Saved(report) => report.image(image)?.problems.clone(),
        }),
        Request::AllProblems => Response::Lines(all_problems(build)),
        Request::Modules(images) => Response::Lines(modules(build, &images, job).await?),
        Request::Heatmap(query) => Response::Heatmap(match (build, query.page_size) {
            (Build::Saved(report), None) => report.image(query.image)?.heatmap(),
            _ => view::heatmap::heatmap(subject(query.image)?, query.page_size).await?,
        }),
        Request::List(query) => Response::List(view::list(build.app()?, &query, job).await?),
        Request::Export(query, format) => {
            Response::Text(view::export::list(build.app()?, query, format, job).await?)
        }
        Request::Detail(item) => {
            Response::Detail(view::detail(subject(item.image)?, item.kind, &item.id).await?)
        }
        Request::Scene(link) => Response::Scene(view::scene(subject(link.item.image)?, &link).await?),
        Request::Lit(query, ordering, selection) => Response::Lit(
            view::heatmap::lit(subject(query.image)?, query.page_size, ordering, &selection).await?,
        ),
        Request::OrderFile { image, linker, merge, traced } => {
            let own = merge.as_deref().map(String::as_str);
            own.map(ensure_order_file).transpose()?;
            let lists = Lists { own, traced: traced.as_deref() };
            Response::OrderFile(order_file(subject(image)?, linker, lists).await?)
        }
        Request::Launch(query) => Response::Launch(launch(build.app()?, &query, job).await?),
        Request::CodePages(image, order_file) => {
            Response::CodePages(listed_pages(subject(image)?, &order_file).await)
        }
        Request::Crash(report) => {
            Response::Crash(view::crash::thread(&crash(build.app()?, &report, job).await?))
        }
        Request::Hotspots => Response::Hotspots(build.hotspots(job).await?),
        Request::Run(request) => view::run::answer(subject(request.start().image)?, &request).await?,
        Request::Report(ReportRequest::Findings(query)) => {
            Response::Findings(findings::of(build, &query, job).await?)
        }
        Request::Report(ReportRequest::ExportFindings(query, format)) => Response::Text(export::findings(
            findings::of(build, &query, job).await?.all().cloned().collect(),
            format,
        )?),
        Request::Report(ReportRequest::Save(image)) => {
            Response::Text(build.report(image, NAMED_FRAME_BYTES, job).await?.to_json())
        }
        Request::Report(ReportRequest::Compare(query)) => {
            let mut comparison = build.compare(&query, job).await?;
            let largest = comparison.by_kind().flat_map(|(_, changes)| changes.iter().take(MOST_ROWS));
            comparison.changes = largest.cloned().collect();
            // Its heatmaps stand still.
            let images =
                comparison.images.iter_mut().flat_map(|pair| [&mut pair.old, &mut pair.new]).flatten();
            images.flat_map(|image| &mut image.grid.bands).for_each(|band| band.flows.clear());
            Response::Comparison(comparison)
        }
        Request::Report(ReportRequest::ExportChanges(query, format)) => {
            Response::Text(export::changes(build.compare(&query, job).await?.changes, format)?)
        }
        Request::Report(ReportRequest::AuditOrder(image, order_file)) => {
            let mut audit = build.audit(image, &order_file, job).await?;
            let outcomes = audit.lines.chunk_by(|one, next| one.outcome == next.outcome);
            audit.lines = outcomes.flat_map(|lines| lines.iter().take(MOST_ROWS)).cloned().collect();
            Response::OrderAudit(audit)
        }
        Request::Report(ReportRequest::ExportAudit(image, order_file, format)) => {
            let audit = build.audit(image, &order_file, job).await?;
            Response::Text(export::order_lines(audit.lines, format)?)
        }
    })
}

fn all_problems(build: Build<'_>) -> Vec<String> {
    let images: Vec<_> = match build {
        Build::App(app) => app.binaries.iter().map(|it| (&it.origin.name, it.problems())).collect(),
        Build::Saved(report) => report.images.iter().map(|it| (&it.name, it.problems.clone())).collect(),
    };
    let line = |name, problem| if images.len() > 1 { format!("{name}: {problem}") } else { problem };
    images.iter().flat_map(|(name, problems)| problems.iter().map(move |it| line(name, it.clone()))).collect()
}

async fn modules(build: Build<'_>, images: &[ImageId], job: &Job) -> Result<Vec<String>> {
    let mut modules = BTreeSet::new();
    for &image in images {
        if let Build::Saved(report) = build {
            modules.extend(report.image(image)?.inventory.iter().flat_map(Inventory::modules));
            continue;
        }
        let binary = build.app()?.binary(image)?;
        let descriptors = [binary.type_descriptors(), binary.protocol_descriptors()].concat();
        for (index, &descriptor) in descriptors.iter().enumerate() {
            job.tick("Reading modules", index, descriptors.len()).await;
            let module = context::module_of(&binary.image, descriptor);
            modules.extend(binary.checked("the descriptor", descriptor, module).flatten());
        }
    }
    Ok(modules.into_iter().map(Into::into).collect())
}
