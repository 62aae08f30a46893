//! Carries out what the [`Workspace`] decides about each drop, pick and link.

use std::collections::BTreeMap;
use std::time::Duration;

use futures::FutureExt;
use futures::future::{AbortHandle, LocalBoxFuture, Shared, abortable};
use leptos::prelude::*;
use leptos::task::spawn_local;
use swiftscope_model::{Arch, Progress};
use swiftscope_state::{Attachment, LinkFault, Linked, LoadId, Origin, Purpose, Route, Slot, Workspace};
use web_sys::{Blob, DataTransfer};

use super::files::{dropped_items, walk};
use super::load::{Failure, Loader};
use super::{Client, Dropped, Sample, Session};
use crate::route::Router;
use crate::tour::Order;
use crate::ui::Notices;

/// The page's one [`Workspace`], with the workers of its builds and its loads.
#[derive(Clone, Copy)]
pub struct Opener {
    workspace: RwSignal<Workspace<Blob>, LocalStorage>,
    running: StoredValue<BTreeMap<LoadId, Running>, LocalStorage>,
    progress: RwSignal<BTreeMap<LoadId, Progress>>,
    pub(super) app: Session,
    other: Session,
    pub(super) router: Router,
    pub(super) notices: Notices,
    pub(super) order: Order,
}

struct Running {
    abort: AbortHandle,
    ended: Shared<LocalBoxFuture<'static, ()>>,
}

/// The page's opener.
pub fn use_opener() -> Opener {
    expect_context()
}

impl Opener {
    /// Starts with nothing open, and follows the route from now on.
    pub fn start(app: Session, router: Router, notices: Notices, order: Order) -> Self {
        let opener = Self {
            workspace: RwSignal::new_local(Workspace::default()),
            running: StoredValue::new_local(BTreeMap::new()),
            progress: RwSignal::default(),
            app,
            other: Session::new(),
            router,
            notices,
            order,
        };
        let wanted = router.select(|route| (route.origin.clone(), route.build.clone(), route.arch));
        Effect::watch(move || wanted.get(), move |_, _, _| opener.follow_route(), true);
        let spelled_out = router.select(move |route| {
            let is_shown = |arch| route.screen.shows_app() && (route.origin.is_none() || route.arch == arch);
            let app = app.app.get().filter(|app| app.answers(route) && is_shown(app.arch))?;
            Some(app.spell_out(route)).filter(|full| full.as_ref() != Ok(route))
        });
        Effect::new(move || match spelled_out.get() {
            Some(Ok(full)) => router.replace(|route| *route = full),
            Some(Err(fault)) => {
                opener.warn_of(fault);
                router.replace(|route| *route = Route::default().to(route.screen));
            }
            None => {}
        });
        let slice = Memo::new(move |_| opener.with(Workspace::slice_for_other));
        Effect::watch(
            move || slice.get(),
            move |slice, _, _| _ = slice.map(|it| opener.reopen(Slot::Other, Some(it))),
            false,
        );
        opener
    }

    /// Something about the workspace, with a subscription to it.
    pub fn with<T>(self, read: impl FnOnce(&Workspace<Blob>) -> T) -> T {
        self.workspace.with(read)
    }

    pub(super) fn peek<T>(self, read: impl FnOnce(&Workspace<Blob>) -> T) -> T {
        self.workspace.with_untracked(read)
    }

    /// Changes the workspace, and ends the workers and loads that it no longer has.
    pub fn change<T>(self, change: impl FnOnce(&mut Workspace<Blob>) -> T) -> T {
        let result = change(&mut self.workspace.write());
        for slot in [Slot::App, Slot::Other] {
            self.session(slot).show(self.peek(|it| it.get(slot).cloned()));
        }
        let is_wanted = |id: &LoadId| self.peek(|it| it.loads().iter().any(|load| load.id == *id));
        self.running
            .write_value()
            .extract_if(.., |id, _| !is_wanted(id))
            .for_each(|(_, it)| it.abort.abort());
        self.progress.write().retain(|id, _| is_wanted(id));
        result
    }

    /// The session of a slot.
    pub fn session(self, slot: Slot) -> Session {
        if slot == Slot::App { self.app } else { self.other }
    }

    /// How far a load has come.
    pub fn progress(self, id: LoadId) -> Progress {
        self.progress.read().get(&id).cloned().unwrap_or_default()
    }

    pub(super) fn report(self, id: LoadId, progress: Progress) {
        self.progress.write().insert(id, progress);
    }

    /// Takes a drop on the window. Call it within the event, after which the browser takes the files away.
    pub fn take_drop(self, transfer: &DataTransfer) {
        let (files, folders) = dropped_items(transfer);
        let name = folders.first().map(|folder| folder.name()).or_else(|| Some(files.first()?.path.clone()));
        self.take(name, None, walk(files, folders));
    }

    /// Takes picked files. Without a purpose they go where a drop would.
    pub fn take_picked(self, files: Vec<Dropped>, purpose: Option<Purpose>) {
        self.take(files.first().map(|file| file.root().into()), purpose, async { Ok(files) });
    }

    fn take(
        self,
        name: Option<String>,
        purpose: Option<Purpose>,
        files: impl Future<Output = Result<Vec<Dropped>, String>> + 'static,
    ) {
        self.notices.clear();
        let route = self.router.now();
        let purpose = purpose.unwrap_or_else(|| self.peek(|it| it.purpose_of_drop(&route)));
        let arch = self.peek(|it| it.slice_of_drop(&route));
        self.load(name.unwrap_or("The folder".into()), purpose, async move |loader| {
            loader.announce("Listing the folder");
            loader.take(files.await?, purpose, arch).await
        });
    }

    /// Opens a sample as the other build.
    pub fn compare_with(self, sample: &'static Sample) {
        self.notices.clear();
        let open = async move |loader: Loader| loader.open_sample(sample, Slot::Other, None).await;
        self.load(sample.title.into(), Purpose::Open(Slot::Other), open);
    }

    /// Takes an attachment away.
    pub fn remove(self, attachment: &Attachment) {
        self.notices.clear();
        if let Attachment::Profile { .. } = attachment {
            self.remove_profile();
        } else if let Some(slot) = self.change(|it| it.remove(attachment)) {
            self.reopen(slot, None);
        }
    }

    /// Opens the build in a slot again, in `slice` or else in the one that it has.
    fn reopen(self, slot: Slot, slice: Option<Arch>) {
        let Some(app) = self.session(slot).app.get_untracked() else { return };
        self.load(app.summary.name.clone(), Purpose::Open(slot), async move |loader| {
            self.after_earlier(loader.id).await;
            match self.session(slot).app.get_untracked().filter(|now| now.input == app.input) {
                Some(app) => loader.reopen(app.input, slot, slice.or(app.arch)).await,
                None => Ok(()),
            }
        });
    }

    /// Stops a load. A link that has not opened leads nowhere, so the page goes back to what is open.
    pub fn end(self, id: LoadId) {
        let was_link =
            self.peek(|it| it.loads().iter().any(|load| load.id == id && load.purpose == Purpose::Link));
        self.change(|it| it.end(id));
        if was_link {
            self.return_to_open_app();
        }
    }

    pub(super) fn load(
        self,
        name: String,
        purpose: Purpose,
        work: impl AsyncFnOnce(Loader) -> Result<(), Failure> + 'static,
    ) {
        let (title, id) = (format!("{name} was not opened"), self.change(|it| it.begin(name, purpose)));
        let (work, abort) = abortable(async move {
            match work(Loader { opener: self, id }).await {
                Ok(()) => self.change(|it| it.end(id)),
                Err(Failure::Refused(failure)) => self.notices.refuse(title, failure.refused),
                Err(Failure::Failed(reason)) => self.notices.fail(title, reason),
            }
            self.end(id);
            set_timeout(Client::warm_up, Duration::from_secs(1));
        });
        let ended = work.map(drop).boxed_local().shared();
        self.running.write_value().insert(id, Running { abort, ended: ended.clone() });
        spawn_local(ended);
    }

    /// Waits for the loads that began before one.
    pub(super) async fn after_earlier(self, id: LoadId) {
        let earlier: Vec<_> = self.running.read_value().range(..id).map(|(_, it)| it.ended.clone()).collect();
        for ended in earlier {
            ended.await;
        }
    }

    /// Opens the sample, slice or earlier app that the route names.
    fn follow_route(self) {
        let route = self.router.now();
        let arch = route.arch;
        match self.change(|it| it.follow(&route)) {
            Linked::Open | Linked::Missing => return,
            Linked::Reopen(input) => {
                let name = self.peek(|it| it.input(input).files[0].root().into());
                self.load(name, Purpose::Link, async move |loader| {
                    loader.reopen(input, Slot::App, arch).await
                });
            }
            Linked::Sample(key) => match Sample::of(&Origin::Sample(key.clone())) {
                Some(sample) => self.load(sample.title.into(), Purpose::Link, async move |loader| {
                    loader.open_sample(sample, Slot::App, arch).await
                }),
                None => {
                    self.notices
                        .warn("This link is out of date", format!("There is no sample called “{key}”."));
                    self.return_to_open_app();
                }
            },
        }
        self.notices.clear_outcome();
    }

    fn return_to_open_app(self) {
        self.router.replace(|route| match self.app.app.get_untracked() {
            Some(app) if app.answers(route) => route.arch = app.arch,
            _ => *route = Route::default(),
        });
    }

    pub(super) fn warn_of(self, fault: LinkFault) {
        let text = match fault {
            LinkFault::OtherBuild(build) => {
                format!("It was made in `{build}`, so this one opens at its start.")
            }
            LinkFault::NoSuchImage(name) => {
                format!("The app has no such image as “{name}”, so all are shown.")
            }
        };
        self.notices.warn("This link is to another build", text);
    }
}
