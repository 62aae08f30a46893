//! The ranked findings: the first few as cards, and each of the rest as a line that unfolds into one.

use std::sync::Arc;

use leptos::prelude::*;
use swiftscope_model::{
    DEBUG_BUILD, Finding, Heatmap, ImageId, ImageRole, NEVER_SAMPLED, ReportRequest, Request, format,
};

use super::card::{Card, Line};
use super::scan::LeadingScan;
use super::search::{Completion, Search};
use crate::list::{ExportMenu, ModulesMenu};
use crate::route::{Screen, use_router};
use crate::session::use_session;
use crate::ui::{Icon, Prose, WorkStatus};

#[component]
pub(super) fn Findings(
    search: Search,
    /// The image whose heatmap is on show, and that heatmap if ordering pays there.
    image: ImageId,
    paying: Memo<Option<Arc<Heatmap>>>,
) -> impl IntoView {
    let (session, Search { query, is_whole, found, .. }) = (use_session(), search);
    let export = Callback::new(move |format| {
        let name = session.image(query.read().images[0])?.name;
        Some((
            Request::Report(ReportRequest::ExportFindings(query.get(), format)),
            format!("{name}-findings"),
        ))
    });
    let is_debug_dylib =
        |id: &ImageId| session.image(*id).is_some_and(|image| image.role == ImageRole::DebugDylib);
    let is_debug = untrack(|| query.read().images.iter().any(is_debug_dylib));
    let is_ordering = |finding: &Finding| finding.kind == "ordering";
    let ordering = Memo::new(move |_| found.get()?.ranked.iter().find(|it| is_ordering(it)).cloned());
    let listed = move |is_leading: bool| {
        let found = found.get().unwrap_or_default();
        let (leading, rest) = found.split();
        let own = if is_leading { leading } else { rest };
        own.iter().filter(|it| !is_ordering(it) || paying.read().is_none()).cloned().collect::<Vec<_>>()
    };
    // A card stays as it is while others arrive, and is made anew when narrowing changes it.
    let key = |finding: &Finding| serde_json::to_string(finding).unwrap_or_default();
    let outlook = move || match search.completion() {
        Completion::Complete => found.get()?.outlook(),
        Completion::Looking => Some("Still looking…"),
        Completion::Stopped => Some("Not all of this has been looked at."),
    };
    let router = use_router();
    let about_profile = move || {
        let (text, label) = match &found.get()?.profile {
            Some(hotspots) => {
                (format!("Ranked by the samples of {}. ", hotspots.summary.file), "See where the time goes")
            }
            None => ("A binary does not say what is hot. ".into(), "Add a profile"),
        };
        Some(view! { {text}<a class="link" href=router.start_of(Screen::Profile).href()>{label}</a> })
    };
    let unsampled = Memo::new(move |_| found.get().map(|found| found.unsampled.clone()).unwrap_or_default());
    let unread = move || {
        let found = found.get().unwrap_or_default();
        let unread =
            found.gaps.iter().filter(|gap| gap.is_unread).map(|gap| format!("Not judged: {}.", gap.what));
        let callout = |text| view! { <p class="callout warning"><Icon name="warning" /><span><Prose text /></span></p> };
        unread.map(callout).collect_view()
    };
    view! {
        <section class="section findings" aria-label="Findings">
            <header class="section-head">
                <h2>"What to do"</h2>
                {is_whole.then(|| view! { <ModulesMenu /> })}
                <ExportMenu export />
            </header>
            <p class="note">{outlook}" "{about_profile}" "{is_debug.then_some(DEBUG_BUILD)}</p>
            {move || paying.get().map(|heatmap| view! { <LeadingScan image heatmap ordering /> })}
            <div class="leading">
                <For each=move || listed(true) key=key let:finding><Card finding is_whole /></For>
            </div>
            <div class="folded">
                <For each=move || listed(false) key=key let:finding><Line finding is_whole /></For>
            </div>
            <details class="unsampled" hidden=move || unsampled.read().is_empty()>
                <summary>{NEVER_SAMPLED}": "{move || format::counted(unsampled.read().len() as u64, "finding")}</summary>
                <div class="folded"><For each=move || unsampled.get() key=key let:finding><Line finding is_whole /></For></div>
            </details>
            {search.work().map(|work| view! { <WorkStatus work /> }).into_iter().collect_view()}
            {unread}
        </section>
    }
}
