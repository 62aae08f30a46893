//! The first view after a drop: the app, its images and its heatmap.

mod images;

use std::sync::Arc;

use leptos::prelude::*;
use swiftscope_model::{Fact, Figure, Heatmap, ImageId, Known, Ordering, PagesQuery, Request};

use crate::conformances::{Headline, NoRecords};
use crate::explorer::Facts;
use crate::page_grid::{PageGrid, TableForm};
use crate::route::{Screen, use_router};
use crate::session::{OpenApp, use_session};
use crate::ui::{Name, Prose, WorkStatus};

/// The app at a glance, with the heatmap of one image.
#[component]
pub fn Overview(image: ImageId) -> impl IntoView {
    let session = use_session();
    let heatmap =
        session.ask::<Heatmap>(move || Some(Request::Heatmap(PagesQuery { image, page_size: None })));
    let scan = move |heatmap: Arc<Heatmap>| match heatmap.grid.figures.conformances {
        0 => view! { <NoRecords image /> }.into_any(),
        _ => view! { <Scan heatmap /> }.into_any(),
    };
    let name = move || session.image(image).map(|image| image.name);
    view! {
        <article class="pane overview" aria-label="Overview" tabindex="0">
            {move || session.app.get().map(|app| head(&app))}
            <section class="section">
                <h2>"The conformance scan of "{name}</h2>
                <WorkStatus work=heatmap.work />
                {move || heatmap.value.get().map(scan)}
            </section>
            {move || session.app.get().map(|app| view! { <images::Images app current=image /> })}
        </article>
    }
}

fn head(app: &OpenApp) -> impl IntoView + use<> {
    let images = &app.summary.images;
    let facts = vec![
        Fact::new(
            "Conformances",
            Figure::count(images.iter().map(|image| image.conformances).sum(), Known::Read),
        ),
        Fact::new("Images", Figure::count(images.len() as u64, Known::Read)),
        Fact::new("Binary size", Figure::bytes(images.iter().map(|image| image.bytes).sum(), Known::Read)),
    ];
    let platform = images.first().map(|main| format!("{} · {}", main.platform, main.arch.name()));
    view! {
        <header class="pane-head">
            <div class="heading"><h1><Name text=app.summary.name.clone() /></h1><p>{platform}</p></div>
            <Facts facts />
        </header>
    }
}

#[component]
fn Scan(heatmap: Arc<Heatmap>) -> impl IntoView {
    let ordering = RwSignal::new(Ordering::Before);
    let (grid, summary) = (Arc::new(heatmap.grid.clone()), heatmap.verdict.summary.clone());
    let href = use_router().now().to(Screen::Conformances).href();
    view! {
        <Headline heatmap ordering on_choose=move |chosen| ordering.set(chosen) />
        <PageGrid grid=grid.clone() ordering height=240.0 />
        <TableForm grid />
        <p class="lede">
            <Prose text=summary />
            " "
            <a href=href>"Explore the pages and get the order file"</a>
        </p>
    }
}
