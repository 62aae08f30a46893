//! The first view after a drop: the app, its heatmap and its images, and then its findings.

mod findings;
mod images;

use std::sync::Arc;

use leptos::prelude::*;
use swiftscope_model::{
    Contents, Fact, Figure, Heatmap, ImageId, Known, Ordering, PagesQuery, ReportRequest, Request,
};

use crate::conformances::{Headline, NoRecords};
use crate::explorer::Facts;
use crate::list::Download;
use crate::page_grid::{PageGrid, TableForm};
use crate::route::{Screen, use_router};
use crate::session::{OpenApp, use_session};
use crate::shell::FileButton;
use crate::ui::{Icon, Name, Prose, WorkStatus};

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
    let (search, save) = (findings::Search::after(heatmap, image), Download::new(session));
    // One image needs no table ahead of its findings: the header has said most of it.
    let images = move |are_several: bool| {
        let app = session.app.get().filter(|app| (app.summary.images.len() > 1) == are_several)?;
        Some(view! { <images::Images app current=image /> })
    };
    view! {
        <article class="pane overview" aria-label="Overview" tabindex="0">
            {move || session.app.get().map(|app| head(&app, save))}
            <WorkStatus work=save.work />
            <findings::Glance search />
            <section class="section">
                <h2>"The conformance scan of "{name}</h2>
                <WorkStatus work=heatmap.work />
                {move || heatmap.value.get().map(scan)}
            </section>
            {move || images(true)}
            <findings::Findings search />
            {move || images(false)}
        </article>
    }
}

/// Stands in for the views that a saved report has nothing for.
#[component]
pub fn NeedsBinary() -> impl IntoView {
    let overview = use_router().now().to(Screen::Overview).href();
    view! {
        <article class="pane overview" aria-label="Saved report" tabindex="0">
            <section class="drop-zone">
                <h2>"This view needs the binary"</h2>
                <p>"A saved report holds findings and heatmaps, but nothing to draw scenes from."</p>
                <div class="actions">
                    <FileButton label="Open the app…" class="primary" />
                    <a class="button" href=overview>"Back to the findings"</a>
                </div>
            </section>
        </article>
    }
}

fn head(app: &OpenApp, save: Download) -> impl IntoView + use<> {
    let images = &app.summary.images;
    let facts = vec![
        Fact::new(
            "Conformances",
            Figure::count(images.iter().map(|image| image.conformances).sum(), Known::Read),
        ),
        Fact::new("Images", Figure::count(images.len() as u64, Known::Read)),
        Fact::new("Binary size", Figure::bytes(images.iter().map(|image| image.bytes).sum(), Known::Read)),
    ];
    let is_binary = app.summary.contents == Contents::Binary;
    let source = if is_binary { "" } else { "Saved report · " };
    let platform = images.first().map(|main| format!("{source}{} · {}", main.platform, main.arch.name()));
    let file = format!("{}-report.json", images.first().map_or("app", |main| &main.name));
    let save = move |_| save.start(Request::Report(ReportRequest::Save(None)), file.clone());
    view! {
        <header class="pane-head">
            <div class="heading"><h1><Name text=app.summary.name.clone() /></h1><p>{platform}</p></div>
            <Facts facts />
            {is_binary.then(|| view! {
                <button class="button" on:click=save><Icon name="download" />"Save report"</button>
            })}
        </header>
    }
}

#[component]
fn Scan(heatmap: Arc<Heatmap>) -> impl IntoView {
    let ordering = RwSignal::new(Ordering::Before);
    let (grid, summary) = (Arc::new(heatmap.grid.clone()), heatmap.verdict.summary.clone());
    let href = use_router().now().to(Screen::Conformances).href();
    let is_binary = untrack(|| use_session().contents()) == Contents::Binary;
    view! {
        <Headline heatmap ordering on_choose=move |chosen| ordering.set(chosen) />
        <PageGrid grid=grid.clone() ordering height=240.0 />
        <TableForm grid />
        <p class="lede">
            <Prose text=summary />
            " "
            {is_binary.then(|| view! { <a href=href>"Explore the pages and get the order file"</a> })}
        </p>
    }
}
