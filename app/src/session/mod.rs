//! One open app and the worker that holds it. A view that needs a second app makes a second [`Session`].

mod asked;
mod client;
mod files;
mod opening;
mod samples;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use asked::{Asked, Status, Work};
pub use client::Client;
use client::Ticket;
pub use files::{Dropped, picked_files};
use leptos::prelude::*;
pub use opening::{Loading, Outcome};
pub use samples::{SAMPLES, Sample};
use swiftscope_model::{AppSummary, Arch, Command, Contents, ImageId, ImageSummary, Reply};

use crate::route::Origin;
use crate::ui::Notices;

/// An app that is open.
#[derive(Clone, Debug, PartialEq)]
pub struct OpenApp {
    /// Counts the apps that the session has opened. Adding names keeps it.
    pub serial: u32,
    /// Where it came from.
    pub origin: Origin,
    /// The slice that was asked for.
    pub arch: Option<Arch>,
    /// What it holds.
    pub summary: AppSummary,
}

/// Opens files and asks questions about them.
#[derive(Clone, Copy)]
pub struct Session {
    /// The open app. It stays open until another has opened.
    pub app: RwSignal<Option<Arc<OpenApp>>>,
    /// What is being opened.
    pub loading: RwSignal<Option<Loading>>,
    /// Fires when a list or a heatmap arrives, since making one may have come upon unreadable records.
    pub analyses_done: Trigger,
    notices: Notices,
    held: StoredValue<Option<Held>, LocalStorage>,
    attempt: StoredValue<Option<opening::Attempt>, LocalStorage>,
    /// The user's apps that were open before, so that Back can return to them. Files are only handles.
    earlier: StoredValue<BTreeMap<String, Input>, LocalStorage>,
}

/// All that it takes to open an app again.
#[derive(Clone, Default)]
struct Input {
    files: Vec<Dropped>,
    /// Each later drop of dSYMs and link maps.
    names: Vec<Vec<Dropped>>,
    arch: Option<Arch>,
}

struct Held {
    input: Input,
    client: Client,
    /// Keeps the tasks that restore the app in a new worker from being cancelled.
    restoring: Vec<Ticket>,
}

/// The session of the app that the user opened.
pub fn use_session() -> Session {
    expect_context()
}

impl Session {
    /// A session with nothing open. Its worker ends with the component that made it.
    pub fn new() -> Self {
        Self {
            app: RwSignal::new(None),
            loading: RwSignal::new(None),
            analyses_done: Trigger::new(),
            notices: expect_context(),
            held: StoredValue::new_local(None),
            attempt: StoredValue::new_local(None),
            earlier: StoredValue::new_local(BTreeMap::new()),
        }
    }

    /// One image of the open app.
    pub fn image(self, id: ImageId) -> Option<ImageSummary> {
        self.app.with(|app| app.as_ref()?.summary.images.get(id).cloned())
    }

    /// Whether the open app is a binary or a saved report.
    pub fn contents(self) -> Contents {
        self.app.with(|app| app.as_ref().map_or(Contents::Binary, |app| app.summary.contents))
    }

    /// The open app's worker. One that has died is replaced only now, so a fault cannot loop.
    fn client(self) -> Result<Client, String> {
        let mut held = self.held.write_value();
        let held = held.as_mut().ok_or("No app is open.")?;
        if !held.client.is_alive() {
            held.client = Client::fresh()?;
            self.watch(&held.client);
            let Input { files, arch, .. } = &held.input;
            let notices = self.notices;
            let open =
                held.client.send(Command::Open { paths: paths(files), arch: *arch }, files, move |reply| {
                    if let Reply::Refused(failure) = reply {
                        notices.refuse("The app could not be opened again", failure.refused);
                    }
                });
            held.restoring = held.restore_names();
            held.restoring.push(open);
        }
        Ok(held.client.clone())
    }

    fn watch(self, client: &Client) {
        client.on_death(move |reason| {
            self.notices.fail("The analyzer was restarted", format!("{reason} Your app is still open."));
        });
    }
}

impl Held {
    fn restore_names(&self) -> Vec<Ticket> {
        let add = |files: &Vec<Dropped>| self.client.send(Command::AddNames(paths(files)), files, drop);
        self.input.names.iter().map(add).collect()
    }
}

fn paths(files: &[Dropped]) -> Vec<String> {
    files.iter().map(|file| file.path.clone()).collect()
}
