//! The attached profile: what Swift's mechanisms cost in it, by kind and then by line.

mod choice;
mod invitation;
mod lines;
mod picture;

use leptos::prelude::*;
use swiftscope_model::{Contents, Hotspots, Request};

use crate::session::use_session;
use crate::ui::{Icon, Name, Prose, WorkStatus};

/// The profile of the open app, or how to get one.
#[component]
pub fn Profile() -> impl IntoView {
    let session = use_session();
    let summary = Memo::new(move |_| session.app.with(|app| app.as_ref()?.profile.clone()));
    let has_profile = Memo::new(move |_| summary.read().is_some());
    // A saved report has the hotspots that it was saved with, if any.
    let is_saved = untrack(|| session.contents()) != Contents::Binary;
    let hotspots =
        session.ask::<Option<Hotspots>>(move || (is_saved || has_profile.get()).then_some(Request::Hotspots));
    let found = Memo::new(move |_| hotspots.value.get().and_then(|it| Option::clone(&it)));
    let is_missing = move || !has_profile.get() && found.read().is_none() && !hotspots.work.is_working();
    view! {
        <article class="pane overview profile" aria-label="Profile" tabindex="0">
            <Show when=is_missing><invitation::Invitation is_saved /></Show>
            {move || found.read().as_ref().map(head)}
            <WorkStatus work=hotspots.work />
            {move || found.read().as_ref().map(picture::picture)}
            <Show when=move || has_profile.get()><choice::Choice summary /></Show>
            {move || found.get().map(|found| (notes(&found), lines::sections(found)))}
        </article>
    }
}

fn head(hotspots: &Hotspots) -> impl IntoView + use<> {
    let summary = &hotspots.summary;
    let facts = [("Swift’s runtime", hotspots.runtime_samples()), ("Your own code", hotspots.own_samples)];
    let facts = facts.map(|(label, samples)| view! { <div><dt>{label}</dt><dd><strong>{summary.share(samples)}</strong></dd></div> });
    view! {
        <header class="pane-head">
            <div class="heading"><h1>"Where the time goes"</h1><p><Name text=summary.file.clone() /><span>{summary.extent()}</span></p></div>
            <dl class="facts" data-known="measured">{facts.into_iter().collect_view()}</dl>
        </header>
    }
}

fn notes(hotspots: &Hotspots) -> impl IntoView + use<> {
    let note =
        |text: String| view! { <p class="callout"><Icon name="warning" /><span><Prose text /></span></p> };
    hotspots.summary.notes.iter().cloned().map(note).collect_view()
}

/// The CSS length of a part of a whole.
fn width(part: u64, whole: u64) -> String {
    format!("{:.3}%", part as f64 * 100.0 / whole.max(1) as f64)
}
