//! Gives the open app's worker a profile, another choice of its samples, or none.

use leptos::prelude::*;
use swiftscope_model::{Command, ProfileChoice, Reply};
use swiftscope_state::{Attachment, Purpose};

use super::load::{Failure, Loader};
use super::{Dropped, Held, Opener};

impl Held {
    /// A new worker need repeat only the last profile, and only after all names.
    pub(super) fn note_profile(&mut self, command: Command, files: Vec<Dropped>) {
        self.given.retain(|(command, _)| !matches!(command, Command::SetProfile(_)));
        self.given.push((command, files));
    }
}

impl Loader {
    /// Lays a profile over the open app, which may be one that is still loading.
    pub async fn take_profile(self, file: Dropped, choice: ProfileChoice) -> Result<(), Failure> {
        self.opener.after_earlier(self.id).await;
        if self.opener.app.app.get_untracked().is_none() {
            return Err(format!("{} is a profile. Drop it with or after its app.", file.path).into());
        }
        self.lay_profile(file, choice).await
    }

    /// If it is refused, the app keeps the profile that it had.
    pub async fn lay_profile(self, file: Dropped, choice: ProfileChoice) -> Result<(), Failure> {
        let (session, files) = (self.opener.app, vec![file.clone()]);
        let command = Command::SetProfile(Some((file.path.clone(), choice)));
        match session.client()?.run(command.clone(), &files, self.reporter()).await {
            Reply::Profiled(Some(summary)) => {
                if let Some(held) = session.held.write_value().as_mut() {
                    held.note_profile(command, files);
                }
                self.opener.change(|it| it.add_profile(file, summary));
                Ok(())
            }
            other => Err(other.into()),
        }
    }
}

impl Opener {
    /// Reads the open app's profile again, for other samples.
    pub fn choose_samples(self, choice: ProfileChoice) {
        let Some(app) = self.app.app.get_untracked() else { return };
        let Some((file, _)) = self.peek(|it| it.input(app.input).profile.clone()) else { return };
        self.notices.clear();
        let name = format!("That part of {}", file.path);
        self.load(name, Purpose::Attach, async move |loader| loader.take_profile(file, choice).await);
    }

    pub(super) fn remove_profile(self) {
        self.load("The profile".into(), Purpose::Attach, async move |_| {
            self.app.client()?.run(Command::SetProfile(None), &[], drop).await;
            if let Some(held) = self.app.held.write_value().as_mut() {
                held.note_profile(Command::SetProfile(None), Vec::new());
            }
            self.change(|it| it.remove(&Attachment::Profile { name: String::new() }));
            Ok(())
        });
    }
}
