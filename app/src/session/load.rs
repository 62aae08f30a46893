//! The steps of one load. A build opens in a fresh worker, which takes a slot only if that succeeds.

use std::fmt;

use futures::future::try_join_all;
use leptos::prelude::*;
use swiftscope_model::{
    AppSummary, Arch, Command, Document, DocumentKind, ImageRole, OpenFailure, ProfileChoice, Progress,
    Refusal, Reply, Request, format,
};
use swiftscope_state::{CrashReport, InputId, LoadId, OpenApp, Origin, Purpose, Screen, Slot};

use super::{Client, Dropped, Held, Opener, Sample, samples};

/// An executable below this size was hardly built from more than a few files.
const SMALL_PROGRAM: u64 = 1 << 20;

/// Why a load came to nothing.
pub(super) enum Failure {
    /// The files are of no use.
    Refused(OpenFailure),
    /// Something else went wrong.
    Failed(String),
}

type Result<T> = std::result::Result<T, Failure>;

impl From<String> for Failure {
    fn from(reason: String) -> Self {
        Self::Failed(reason)
    }
}

impl From<Reply> for Failure {
    fn from(reply: Reply) -> Self {
        match reply {
            Reply::Refused(failure) => Self::Refused(failure),
            Reply::Failed(reason) => Self::Failed(reason),
            _ => Self::Failed("The analyzer answered another question.".into()),
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(failure) => f.write_str(&failure.refused[0].message),
            Self::Failed(reason) => f.write_str(reason),
        }
    }
}

fn paths(files: &[Dropped]) -> Vec<String> {
    files.iter().map(|file| file.path.clone()).collect()
}

impl Held {
    pub(super) fn fresh() -> std::result::Result<Self, String> {
        Ok(Self { client: Client::fresh()?, given: Vec::new(), restoring: Vec::new() })
    }

    pub(super) async fn open(
        &mut self,
        files: Vec<Dropped>,
        arch: Option<Arch>,
        on_progress: impl Fn(Progress) + 'static,
    ) -> Result<AppSummary> {
        self.give(Command::Open { paths: paths(&files), arch }, files, on_progress).await
    }

    async fn give(
        &mut self,
        command: Command,
        files: Vec<Dropped>,
        on_progress: impl Fn(Progress) + 'static,
    ) -> Result<AppSummary> {
        match self.client.run(command.clone(), &files, on_progress).await {
            Reply::Opened(summary) => {
                self.given.push((command, files));
                Ok(summary)
            }
            other => Err(other.into()),
        }
    }
}

/// One load at work. Dropping the future of a step cancels it.
#[derive(Clone, Copy)]
pub(super) struct Loader {
    pub opener: Opener,
    pub id: LoadId,
}

impl Loader {
    pub fn reporter(self) -> impl Fn(Progress) + 'static {
        move |progress| self.opener.report(self.id, progress)
    }

    pub fn announce(self, task: &str) {
        self.reporter()(Progress { task: task.into(), done: 0, total: 0 });
    }

    /// Sends each of the user's files where its kind belongs.
    pub async fn take(self, mut files: Vec<Dropped>, purpose: Purpose, arch: Option<Arch>) -> Result<()> {
        if files.is_empty() {
            return Err("The folder is empty. Drop an app, a framework or a binary instead."
                .to_owned()
                .into());
        }
        self.announce("Opening");
        let sources = self.opener.peek(|it| it.take_sources(&mut files));
        let held = Held::fresh()?;
        let loose: Vec<_> = files.iter().filter(|file| file.root() == file.path).cloned().collect();
        let documents = match held.client.run(Command::ReadDocuments(paths(&loose)), &loose, drop).await {
            Reply::Documents(documents) => documents,
            other => return Err(other.into()),
        };
        files.retain(|file| documents.iter().all(|document| document.path != file.path));
        let holds_source = |refusal: &Refusal| sources.iter().any(|file| file.root() == refusal.path);
        let before = self.opener.app.app.get_untracked();
        if !files.is_empty() {
            match self.take_build(held, files, purpose, arch).await {
                // A folder of source need hold nothing else of use.
                Err(Failure::Refused(failure)) if failure.refused.iter().all(holds_source) => {}
                taken => taken?,
            }
        }
        if !sources.is_empty() {
            let opened = self.opener.app.app.get_untracked();
            let opened = opened.filter(|app| before.as_ref() != Some(app) && is_small_program(app));
            if opened.is_some() && self.opener.router.now().screen == Screen::Overview {
                self.opener.change(|it| it.add_sources(sources));
                self.opener.router.replace(|route| route.screen = Screen::Run);
            } else {
                self.take_sources(sources).await?;
            }
        }
        for document in documents {
            self.take_document(document, &loose).await?;
        }
        Ok(())
    }

    async fn take_build(
        self,
        mut held: Held,
        files: Vec<Dropped>,
        purpose: Purpose,
        arch: Option<Arch>,
    ) -> Result<()> {
        let opener = self.opener;
        if purpose == Purpose::Attach {
            return self.take_names(files, None).await;
        }
        let summary = match held.open(files.clone(), arch, self.reporter()).await {
            Err(Failure::Refused(alone)) if alone.only_names => {
                return self.take_names(files, Some(alone)).await;
            }
            opened => opened?,
        };
        let Some(slot) = opener.peek(|it| it.destination(purpose, &summary)) else {
            drop(held);
            return self.take_names(files, None).await;
        };
        let origin = Origin::File(summary.name.clone());
        let app = OpenApp::new(opener.change(|it| it.remember(origin.clone(), files)), origin, arch, summary);
        let (route, fault) = opener.peek(|it| it.arrival(&opener.router.now(), &app));
        self.adopt(slot, held, app);
        if slot == Slot::App {
            opener.router.go(|now| *now = route);
            fault.into_iter().for_each(|fault| opener.warn_of(fault));
        }
        Ok(())
    }

    /// Gives names to the first open build that they fit, which may be one that is still loading.
    async fn take_names(self, files: Vec<Dropped>, alone: Option<OpenFailure>) -> Result<()> {
        let opener = self.opener;
        self.announce("Reading names");
        opener.after_earlier(self.id).await;
        let mut refusal = None;
        for slot in [Slot::App, Slot::Other] {
            let session = opener.session(slot);
            let Some(app) = session.app.get_untracked() else { continue };
            let (command, name) = (Command::AddNames(paths(&files)), &app.summary.name);
            match session.client()?.run(command.clone(), &files, self.reporter()).await {
                Reply::Opened(summary) => {
                    let text = format!("{name} now has the names in {}.", files[0].root());
                    opener.notices.tell("Names added", text);
                    session
                        .held
                        .write_value()
                        .iter_mut()
                        .for_each(|held| held.given.push((command.clone(), files.clone())));
                    // The worker has opened the app anew, and names change who pays for a sample.
                    let profile = opener
                        .peek(|it| it.input(app.input).profile.clone())
                        .filter(|_| slot == Slot::App && app.profile.is_some());
                    let profiled = match profile {
                        Some((file, choice)) => self.lay_profile(file, choice).await,
                        None => Ok(()),
                    };
                    opener.change(|it| it.add_names(slot, files, summary));
                    if profiled.is_err() {
                        opener.remove_profile();
                    }
                    return profiled;
                }
                Reply::NoNewNames => {
                    opener.notices.warn(
                        "No names were added",
                        format!("{} has none that {name} lacks.", files[0].root()),
                    );
                    return Ok(());
                }
                other => _ = refusal.get_or_insert(other.into()),
            }
        }
        Err(refusal.or(alone.map(Failure::Refused)).unwrap_or_else(|| "No app is open.".to_owned().into()))
    }

    async fn take_sources(self, files: Vec<Dropped>) -> Result<()> {
        let opener = self.opener;
        opener.after_earlier(self.id).await;
        if opener.app.app.get_untracked().is_none() {
            let name = files[0].root();
            return Err(format!("{name} is source. Drop it with or after the built app and its dSYM.").into());
        }
        let count = format::counted(files.len() as u64, "Swift file");
        opener.change(|it| it.add_sources(files));
        opener
            .notices
            .tell("Source added", format!("{count}. A function with a line in one now opens on it."));
        Ok(())
    }

    async fn take_document(self, Document { path, kind, text }: Document, files: &[Dropped]) -> Result<()> {
        let opener = self.opener;
        match kind {
            DocumentKind::RunningOrder => opener.order.open(&path, &text, opener.router).await,
            DocumentKind::CrashReport => self.take_crash_report(CrashReport { name: path, text }).await?,
            DocumentKind::Profile => {
                let Some(file) = files.iter().find(|file| file.path == path) else { return Ok(()) };
                self.take_profile(file.clone(), ProfileChoice::default()).await?;
                // The Launch view has its own use for a profile.
                if opener.router.now().screen != Screen::Launch {
                    let profile = opener.router.start_of(Screen::Profile);
                    opener.router.go(|route| *route = profile);
                }
            }
            DocumentKind::OrderFile => {
                opener.after_earlier(self.id).await;
                let Some(app) = opener.app.app.get_untracked() else {
                    return Err(format!("{path} is an order file. Drop it with or after its app.").into());
                };
                let route =
                    Some(opener.router.now()).filter(|route| route.screen.shows_app() && app.answers(route));
                let shown = app.image(&route.unwrap_or_else(|| opener.router.start_of(Default::default())));
                if let Some(image) = opener.change(|it| it.add_order_file(path.clone(), text, shown)) {
                    let image = &app.summary.images[image].name;
                    let text = format!(
                        "The lines of {path} come first in {image}’s order file, and Compare checks them."
                    );
                    opener.notices.tell("Order file added", text);
                }
            }
        }
        Ok(())
    }

    /// Shows a crash report, once the open app has been found to be its build.
    async fn take_crash_report(self, report: CrashReport) -> Result<()> {
        let opener = self.opener;
        opener.after_earlier(self.id).await;
        let Some(app) = opener.app.app.get_untracked() else {
            return Err(format!("{} is a crash report. Drop it with or after its app.", report.name).into());
        };
        let request = Command::Ask(Request::Crash(report.text.clone()));
        match opener.app.client()?.run(request, &[], self.reporter()).await {
            Reply::Answered(_) => opener.change(|it| it.add_crash_report(app.input, report)),
            other => return Err(other.into()),
        }
        let overview = opener.router.start_of(Screen::Overview);
        opener.router.go(|route| *route = overview);
        Ok(())
    }

    /// Fetches a sample and opens it.
    pub async fn open_sample(self, sample: &Sample, slot: Slot, arch: Option<Arch>) -> Result<()> {
        self.announce("Fetching the sample");
        let files = vec![sample.fetch().await?];
        let sources = try_join_all(sample.sources.iter().map(|path| samples::fetch(path))).await?;
        let profile = try_join_all(sample.profile.map(samples::fetch)).await?.pop();
        let input = self.opener.change(|it| {
            let input = it.remember(sample.origin(), files);
            it.furnish(input, sources, profile);
            input
        });
        self.reopen(input, slot, arch).await
    }

    /// Opens files that the workspace has kept, with their names.
    pub async fn reopen(self, id: InputId, slot: Slot, arch: Option<Arch>) -> Result<()> {
        self.announce("Opening");
        let input = self.opener.peek(|it| it.input(id).clone());
        let mut held = Held::fresh()?;
        let mut summary = held.open(input.files, arch, self.reporter()).await?;
        if !input.names.is_empty() {
            // A link map is of one slice only, and the others open without it.
            let named = held.give(Command::AddNames(paths(&input.names)), input.names, self.reporter()).await;
            summary = named.unwrap_or(summary);
        }
        let mut app = OpenApp::new(id, input.origin, arch, summary);
        if let Some((file, choice)) = input.profile {
            // So is a profile.
            let (command, files) = (Command::SetProfile(Some((file.path.clone(), choice))), vec![file]);
            if let Reply::Profiled(profile) = held.client.run(command.clone(), &files, self.reporter()).await
            {
                held.note_profile(command, files);
                app.profile = profile;
            }
        }
        self.adopt(slot, held, app);
        Ok(())
    }

    fn adopt(self, slot: Slot, held: Held, app: OpenApp) {
        self.opener.session(slot).hold(held);
        self.opener.change(|it| it.adopt(self.id, slot, app));
    }
}

/// One that comes with its source is there to be run.
fn is_small_program(app: &OpenApp) -> bool {
    let [only] = &app.summary.images[..] else { return false };
    only.bytes < SMALL_PROGRAM && only.role == ImageRole::Main && only.arch != Arch::X86_64
}
