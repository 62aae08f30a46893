//! Opening files in a fresh worker, which takes the place of the open app's only if it succeeds.

use std::rc::Rc;
use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use swiftscope_model::{AppSummary, Arch, Command, ImageRole, OpenFailure, Progress, Reply};
use web_sys::DataTransfer;

use super::files::{dropped_items, walk};
use super::{Client, Dropped, Held, Input, OpenApp, Sample, Session, Ticket, paths};
use crate::route::Origin;

/// Files that are being opened.
#[derive(Clone, Debug, PartialEq)]
pub struct Loading {
    /// What to call them.
    pub name: String,
    /// How far it has come.
    pub progress: Progress,
}

/// How an attempt to open files ended. One that a newer attempt replaces has no outcome.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// They are now the open app.
    Opened,
    /// They gave the open app its names.
    NamesAdded,
    /// They were refused, with a notice, or the user cancelled.
    Unchanged,
}

pub(super) struct Attempt {
    goal: Rc<Goal>,
    running: Option<(Client, Ticket)>,
}

struct Goal {
    name: String,
    sample: Option<&'static Sample>,
    input: Input,
    /// What was being opened when these files came: if they are only names, they are its names.
    interrupted: Vec<Dropped>,
    /// Whether the user has just given these files, rather than followed a link.
    is_drop: bool,
    done: Rc<dyn Fn(Outcome)>,
}

impl Goal {
    fn new(files: Vec<Dropped>, done: Rc<dyn Fn(Outcome)>) -> Self {
        let name = files.first().and_then(|file| file.path.split('/').next()).unwrap_or_default().to_owned();
        let input = Input { files, ..Input::default() };
        Self { name, sample: None, input, interrupted: Vec::new(), is_drop: false, done }
    }
}

impl Session {
    /// Opens the user's files; or, if they are only dSYMs and link maps, gives them to the open app.
    pub fn open(self, files: Vec<Dropped>, arch: Option<Arch>, done: impl Fn(Outcome) + 'static) {
        if files.is_empty() {
            let advice = "The folder is empty. Drop an app, a framework or a binary instead.";
            return self.notices.fail("Nothing to open", advice);
        }
        let mut goal = Goal { is_drop: true, ..Goal::new(files, Rc::new(done)) };
        goal.input.arch = arch;
        if let Some(attempt) = &*self.attempt.read_value() {
            goal.interrupted.clone_from(&attempt.goal.input.files);
        }
        self.start(goal);
    }

    /// Hands a drop's files to `take`. Listing its folders is the start of opening them: it shows, it can be
    /// cancelled, and a later drop takes its place.
    pub fn gather(self, transfer: &DataTransfer, take: impl FnOnce(Vec<Dropped>) + 'static) {
        let (mut files, folders) = dropped_items(transfer);
        let take = move |mut files: Vec<Dropped>| {
            tiny_sort::stable::sort_by(&mut files, |one, other| one.path.cmp(&other.path));
            take(files);
        };
        let Some(first) = folders.first() else { return take(files) };
        // The folder may be the dSYM of what is being opened, so that is remembered.
        let before = match &*self.attempt.read_value() {
            Some(Attempt { goal, .. }) => Goal::new(goal.input.files.clone(), goal.done.clone()),
            None => Goal::new(Vec::new(), Rc::new(drop)),
        };
        let goal = Rc::new(Goal { name: first.name(), ..before });
        self.begin(&goal, "Listing the folder", None);
        spawn_local(async move {
            match walk(folders, &mut files, || self.pursues(&goal)).await {
                _ if !self.pursues(&goal) => {}
                Ok(()) => {
                    if files.is_empty() {
                        self.cancel();
                    }
                    take(files);
                }
                Err(reason) => self.give_up(&goal, reason),
            }
        });
    }

    fn pursues(self, goal: &Rc<Goal>) -> bool {
        let is_for_goal = |attempt: &Attempt| Rc::ptr_eq(&attempt.goal, goal);
        self.attempt.try_with_value(|attempt| attempt.as_ref().is_some_and(is_for_goal)) == Some(true)
    }

    /// Fetches a sample and opens it just as if it had been dropped.
    pub fn open_sample(self, sample: &'static Sample, arch: Option<Arch>, done: impl Fn(Outcome) + 'static) {
        let goal = Rc::new(Goal { name: sample.title.into(), ..Goal::new(Vec::new(), Rc::new(done)) });
        self.begin(&goal, "Fetching the sample", None);
        spawn_local(async move {
            let fetched = sample.fetch().await;
            if !self.pursues(&goal) {
                return;
            }
            match fetched {
                Ok(file) => self.start(Goal {
                    name: goal.name.clone(),
                    sample: Some(sample),
                    input: Input { files: vec![file], names: Vec::new(), arch },
                    ..Goal::new(Vec::new(), goal.done.clone())
                }),
                Err(reason) => self.give_up(&goal, reason),
            }
        });
    }

    /// Opens a slice of the open app, or one of the user's earlier apps. For any other it does nothing.
    pub fn reopen(self, origin: &Origin, arch: Option<Arch>, done: impl Fn(Outcome) + 'static) {
        let input = match origin {
            _ if self.app.get_untracked().is_some_and(|app| app.origin == *origin) => {
                self.held.read_value().as_ref().map(|held| held.input.clone())
            }
            Origin::File(name) => self.earlier.read_value().get(name).cloned(),
            Origin::Sample(_) => None,
        };
        if let Some(input) = input {
            let goal = Goal::new(input.files.clone(), Rc::new(done));
            self.start(Goal { sample: Sample::of(origin), input: Input { arch, ..input }, ..goal });
        }
    }

    /// Stops opening.
    pub fn cancel(self) {
        self.finish(Outcome::Unchanged);
    }

    fn start(self, goal: Goal) {
        let goal = Rc::new(goal);
        let client = match Client::fresh() {
            Ok(client) => client,
            Err(reason) => {
                self.begin(&goal, "", None);
                return self.give_up(&goal, reason);
            }
        };
        let Input { files, arch, .. } = &goal.input;
        let ticket = client.send(Command::Open { paths: paths(files), arch: *arch }, files, {
            let goal = goal.clone();
            move |reply| match reply {
                Reply::Opened(summary) if goal.is_drop && self.is_unstripped_twin(&summary) => {
                    self.add_names(&goal)
                }
                Reply::Opened(summary) => self.adopt(&goal, summary),
                Reply::Refused(failure) if failure.only_names => self.pass_names_on(&goal, failure),
                other => self.report(&goal, other),
            }
        });
        self.begin(&goal, "Opening", Some((client, ticket)));
    }

    fn begin(self, goal: &Rc<Goal>, task: &str, running: Option<(Client, Ticket)>) {
        self.attempt.set_value(Some(Attempt { goal: goal.clone(), running }));
        let progress = Progress { task: task.into(), done: 0, total: 0 };
        self.loading.set(Some(Loading { name: goal.name.clone(), progress }));
    }

    fn adopt(self, goal: &Goal, summary: AppSummary) {
        let running = self.attempt.write_value().as_mut().and_then(|attempt| attempt.running.take());
        let Some((client, _)) = running else { return };
        self.watch(&client);
        let mut held = Held { input: goal.input.clone(), client, restoring: Vec::new() };
        held.restoring = held.restore_names();
        let closed = self.held.write_value().replace(held);
        if let Some((closed, app)) = closed.zip(self.app.get_untracked())
            && let Origin::File(name) = &app.origin
        {
            self.earlier.write_value().insert(name.clone(), closed.input);
        }
        let origin = match goal.sample {
            Some(sample) => Origin::Sample(sample.key.into()),
            None => Origin::File(summary.name.clone()),
        };
        let serial = self.app.with_untracked(|app| app.as_ref().map_or(0, |app| app.serial + 1));
        // Without its executable, a bundle's first framework would pass for the app.
        let lacks_main = summary.images.iter().all(|image| image.role > ImageRole::Main);
        let missed = Some(summary.refused.clone()).filter(|refused| lacks_main && !refused.is_empty());
        self.app.set(Some(Arc::new(OpenApp { serial, origin, arch: goal.input.arch, summary })));
        self.finish(Outcome::Opened);
        if let Some(refused) = missed {
            self.notices.refuse(format!("Only part of {} was opened", goal.name), refused);
        }
    }

    fn pass_names_on(self, goal: &Rc<Goal>, failure: OpenFailure) {
        let files = &goal.input.files;
        if !goal.interrupted.is_empty() {
            return self.start(Goal::new([&goal.interrupted[..], files].concat(), goal.done.clone()));
        }
        if self.app.with_untracked(Option::is_none) {
            return self.report(goal, Reply::Refused(failure));
        }
        self.add_names(goal);
    }

    /// Whether each of these images is one of the open app's with more in it, which can only be names.
    fn is_unstripped_twin(self, summary: &AppSummary) -> bool {
        let Some(app) = self.app.get_untracked() else { return false };
        summary.images.iter().all(|new| {
            new.uuid.is_some()
                && app.summary.images.iter().any(|old| old.uuid == new.uuid && old.bytes < new.bytes)
        })
    }

    fn add_names(self, goal: &Rc<Goal>) {
        let files = &goal.input.files;
        let client = match self.client() {
            Ok(client) => client,
            Err(reason) => return self.give_up(goal, reason),
        };
        let ticket = client.send(Command::AddNames(paths(files)), files, {
            let goal = goal.clone();
            move |reply| match reply {
                Reply::Opened(summary) => self.take_names(&goal, summary),
                other => self.report(&goal, other),
            }
        });
        self.begin(goal, "Reading names", Some((client, ticket)));
    }

    fn take_names(self, goal: &Goal, summary: AppSummary) {
        if let Some(held) = self.held.write_value().as_mut() {
            held.input.names.push(goal.input.files.clone());
        }
        self.notices.tell("Names added", format!("{} now has the names in {}.", summary.name, goal.name));
        self.app.update(|app| {
            if let Some(app) = app {
                Arc::make_mut(app).summary = summary;
            }
        });
        self.finish(Outcome::NamesAdded);
    }

    /// Shows a reply that is no success.
    fn report(self, goal: &Goal, reply: Reply) {
        match reply {
            Reply::Progress(progress) => {
                self.loading.set(Some(Loading { name: goal.name.clone(), progress }))
            }
            Reply::Refused(failure) => {
                self.notices.refuse(format!("{} was not opened", goal.name), failure.refused);
                self.finish(Outcome::Unchanged);
            }
            Reply::Failed(reason) => self.give_up(goal, reason),
            Reply::Opened(_) | Reply::Answered(_) => {}
        }
    }

    fn give_up(self, goal: &Goal, reason: String) {
        self.notices.fail(format!("{} was not opened", goal.name), reason);
        self.finish(Outcome::Unchanged);
    }

    fn finish(self, outcome: Outcome) {
        let attempt = self.attempt.write_value().take();
        self.loading.set(None);
        if let Some(attempt) = attempt {
            (attempt.goal.done)(outcome);
        }
    }
}
