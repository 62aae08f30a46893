//! Saving text that the worker writes.

use leptos::prelude::*;
use swiftscope_model::{ExportFormat, Request};

use crate::browser;
use crate::session::{Session, Work, use_session};
use crate::ui::{Menu, WorkStatus};

/// Asks for text, and downloads it.
#[derive(Clone, Copy)]
pub struct Download {
    /// Its progress, for [`WorkStatus`] to show.
    pub work: Work,
    wanted: RwSignal<Option<(Request, String)>>,
}

impl Download {
    /// Nothing is asked of that session yet.
    pub fn new(session: Session) -> Self {
        let wanted = RwSignal::<Option<(Request, String)>>::new(None);
        let text = session.ask::<String>(move || Some(wanted.get()?.0));
        Effect::new(move || {
            let (Some(text), Some((_, name))) = (text.value.get(), wanted.get_untracked()) else { return };
            browser::download_text(
                &name,
                if name.ends_with(".csv") { "text/csv" } else { "application/json" },
                &text,
            );
            wanted.set(None);
        });
        Self { work: text.work, wanted }
    }

    /// Saves the answer to a request under that name.
    pub fn start(self, request: Request, name: String) {
        let wanted = Some((request, name));
        if self.wanted.with_untracked(|old| *old == wanted) {
            self.work.retry()
        } else {
            self.wanted.set(wanted)
        }
    }
}

/// Exports a list as CSV or JSON.
#[component]
pub fn ExportMenu(
    /// The request for a format, and the file's name without its extension.
    #[prop(into)]
    export: Callback<ExportFormat, Option<(Request, String)>>,
    /// Whom to ask, if not the open app.
    #[prop(optional)]
    session: Option<Session>,
    /// Further classes of the [`Menu`].
    #[prop(optional)]
    class: &'static str,
) -> impl IntoView {
    let download = Download::new(session.unwrap_or_else(use_session));
    let item = move |label, format, extension| {
        let start = move |_| {
            if let Some((request, stem)) = export.run(format) {
                download.start(request, format!("{stem}.{extension}"));
            }
        };
        view! { <button class="menu-item" on:click=start>{label}</button> }
    };
    view! {
        <Menu icon="download" label="Export" class>
            {item("As CSV", ExportFormat::Csv, "csv")}
            {item("As JSON", ExportFormat::Json, "json")}
        </Menu>
        <WorkStatus work=download.work />
    }
}
