//! The workers. A [`Session`] asks questions of one open build, and the [`Opener`] reads what the user gives.

mod asked;
mod client;
mod files;
mod load;
mod opener;
mod profile;
mod samples;

use std::sync::Arc;

pub use asked::{Asked, Status, Work};
pub use client::Client;
use client::Ticket;
pub use files::{Dropped, picked_files};
use leptos::prelude::*;
use load::Failure;
pub use opener::{Opener, use_opener};
pub use samples::{SAMPLES, Sample};
use swiftscope_model::{Command, Contents, ImageId, ImageSummary, Reply};
use swiftscope_state::InputId;
pub use swiftscope_state::OpenApp;

use crate::ui::Notices;

/// One open build and the worker that holds it.
#[derive(Clone, Copy)]
pub struct Session {
    /// The open build. It stays open until another has opened.
    pub app: RwSignal<Option<Arc<OpenApp>>>,
    /// Fires when a list or a heatmap arrives, since making one may have come upon unreadable records.
    pub analyses_done: Trigger,
    notices: Notices,
    held: StoredValue<Option<Held>, LocalStorage>,
}

struct Held {
    client: Client,
    /// What the worker has carried out, for a new one to repeat.
    given: Vec<(Command, Vec<Dropped>)>,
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
            analyses_done: Trigger::new(),
            notices: expect_context(),
            held: StoredValue::new_local(None),
        }
    }

    /// Opens a sample apart from what the user has open.
    pub async fn open_sample(self, sample: &Sample) -> Result<(), String> {
        let mut held = Held::fresh()?;
        let opened = held.open(vec![sample.fetch().await?], None, drop).await;
        let summary = opened.map_err(|failure| failure.to_string())?;
        self.hold(held);
        self.app.set(Some(Arc::new(OpenApp::new(InputId::default(), sample.origin(), None, summary))));
        Ok(())
    }

    /// One image of the open app.
    pub fn image(self, id: ImageId) -> Option<ImageSummary> {
        self.app.with(|app| app.as_ref()?.summary.images.get(id).cloned())
    }

    /// Whether the open app is a binary or a saved report.
    pub fn contents(self) -> Contents {
        self.app.with(|app| app.as_ref().map_or(Contents::Binary, |app| app.summary.contents))
    }

    fn hold(self, held: Held) {
        self.watch(&held.client);
        self.held.set_value(Some(held));
    }

    /// Shows what the workspace now has in this session's slot.
    fn show(self, app: Option<Arc<OpenApp>>) {
        if app.is_none() {
            self.held.set_value(None);
        }
        if self.app.get_untracked() != app {
            self.app.set(app);
        }
    }

    /// The open app's worker. One that has died is replaced only now, so a fault cannot loop.
    fn client(self) -> Result<Client, String> {
        let mut held = self.held.write_value();
        let held = held.as_mut().ok_or("No app is open.")?;
        if !held.client.is_alive() {
            held.client = Client::fresh()?;
            self.watch(&held.client);
            let repeat = |(command, files): &(Command, Vec<Dropped>)| {
                held.client.send(command.clone(), files, move |reply| {
                    if let Reply::Refused(failure) = reply {
                        self.notices.refuse("The app could not be opened again", failure.refused);
                    }
                })
            };
            held.restoring = held.given.iter().map(repeat).collect();
        }
        Ok(held.client.clone())
    }

    fn watch(self, client: &Client) {
        client.on_death(move |reason| {
            self.notices.fail("The analyzer was restarted", format!("{reason} Your app is still open."));
        });
    }
}
