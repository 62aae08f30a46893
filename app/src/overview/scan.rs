//! The heatmap of the conformance scan: first where ordering pays, and otherwise after the findings.

use std::sync::Arc;

use leptos::prelude::*;
use swiftscope_model::{Contents, Finding, Heatmap, ImageId, Link, ListKind, Ordering};

use super::card::{amount, item_rows, labels, tone};
use crate::conformances::{Headline, NoRecords};
use crate::page_grid::{PageGrid, TableForm};
use crate::route::use_router;
use crate::session::use_session;
use crate::ui::Prose;

fn pages(heatmap: Arc<Heatmap>, height: f64) -> impl IntoView {
    let (ordering, grid) = (RwSignal::new(Ordering::Before), StoredValue::new(heatmap.grid.clone()));
    let map = Arc::new(heatmap.grid.map());
    let panel = Signal::derive(move || grid.read_value().panel(ordering.get()));
    let label = Signal::derive(move || grid.read_value().summary(ordering.get()));
    view! {
        <Headline heatmap ordering on_choose=move |chosen| ordering.set(chosen) />
        <PageGrid map=map.clone() panel label height />
        <TableForm map />
    }
}

/// A saved report has no pages to explore.
fn explore(image: ImageId) -> impl IntoView {
    let (router, is_binary) = (use_router(), untrack(|| use_session().contents()) == Contents::Binary);
    let href = move || router.href(&Link::to(image, ListKind::Conformances, ""));
    is_binary.then(|| view! { <a class="link" href=href>"Explore the pages"</a> })
}

/// The heatmap as the picture of the `ordering` finding, which arrives a moment after it.
#[component]
pub(super) fn LeadingScan(
    image: ImageId,
    heatmap: Arc<Heatmap>,
    ordering: Memo<Option<Finding>>,
) -> impl IntoView {
    let (router, summary) = (use_router(), heatmap.verdict.summary.clone());
    let about = move || {
        match ordering.get() {
        None => view! { <p><Prose text=summary.clone() /></p> }.into_any(),
        Some(Finding { symptom, priority, title, figure, figure_label, evidence, advice, link, items, .. }) => view! {
            <header>{labels(priority, symptom)}{amount(figure, figure_label)}<h3><Prose text=title /></h3></header>
            <p><Prose text=evidence /></p>
            {link.is_none().then(|| view! { <p><Prose text=advice /></p> })}
            {(items.len() > 1).then(|| item_rows(&items, usize::MAX))}
            <p class="actions">
                {link.map(|link| view! { <a class="button primary" href=move || router.href(&link)>"Get the order file"</a> })}
                {explore(image)}
            </p>
        }
        .into_any(),
    }
    };
    view! {
        <article class="finding scan" data-priority=move || ordering.read().as_ref().map(|it| tone(it.priority))>
            <div class="about">{about}</div>
            <div class="drawn">{pages(heatmap, 170.0)}</div>
        </article>
    }
}

/// The heatmap of an image in which ordering does not pay.
#[component]
pub(super) fn PlainScan(image: ImageId, heatmap: Arc<Heatmap>) -> impl IntoView {
    let (name, summary) =
        (untrack(|| use_session().image(image)).map(|it| it.name), heatmap.verdict.summary.clone());
    let content = match heatmap.grid.figures.conformances {
        0 => view! { <NoRecords image /> }.into_any(),
        _ => view! { <p class="note"><Prose text=summary />" "{explore(image)}</p>{pages(heatmap, 120.0)} }
            .into_any(),
    };
    view! { <section class="section"><h2>"The conformance scan of "{name}</h2>{content}</section> }
}
