//! The first view after a drop: what is most worth doing in the images on show, and what those are.

mod card;
mod crash;
mod findings;
mod images;
mod scan;
mod search;
mod symptoms;

use std::cmp::Reverse;

use leptos::prelude::*;
use swiftscope_model::{
    Contents, Heatmap, ImageId, ImageSummary, PagesQuery, ReportRequest, Request, format,
};

use crate::list::Download;
use crate::route::{Screen, use_router};
use crate::session::{OpenApp, use_session};
use crate::shell::FileButton;
use crate::ui::{Icon, Name, WorkStatus};

/// The findings of a process or of one image, with the heatmap of the image that has the most conformances.
#[component]
pub fn Overview(images: Vec<ImageId>) -> impl IntoView {
    let session = use_session();
    let conformances = |id: &ImageId| untrack(|| session.image(*id)).map(|image| image.conformances);
    let image = images.iter().copied().min_by_key(|id| Reverse(conformances(id))).unwrap_or_default();
    let heatmap =
        session.ask::<Heatmap>(move || Some(Request::Heatmap(PagesQuery { image, page_size: None })));
    let where_pays = move |pays| heatmap.value.get().filter(|heatmap| heatmap.verdict.worthwhile == pays);
    let paying = Memo::new(move |_| where_pays(true));
    let (search, save) = (search::Search::after(heatmap, images.clone()), Download::new(session));
    let images = StoredValue::new(images);
    view! {
        <article class="pane overview" aria-label="Overview" tabindex="0">
            {move || session.app.get().map(|app| head(&app, &images.read_value(), save))}
            <crash::Crash />
            {move || session.app.get().map(|app| view! { <images::Processes app shown=images.get_value() /> })}
            <WorkStatus work=save.work />
            <WorkStatus work=heatmap.work />
            <findings::Findings search image paying />
            <symptoms::Symptoms search />
            {move || where_pays(false).map(|heatmap| view! { <scan::PlainScan image heatmap /> })}
            {move || session.app.get().map(|app| view! { <images::Images app /> })}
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

fn head(app: &OpenApp, shown: &[ImageId], save: Download) -> impl IntoView + use<> {
    let images: Vec<_> = shown.iter().filter_map(|id| app.summary.images.get(*id)).collect();
    let sum = |of: fn(&ImageSummary) -> u64| images.iter().copied().map(of).sum();
    let facts = [
        ("Conformances", format::count(sum(|image| image.conformances))),
        ("Images", format::count(images.len() as u64)),
        ("Binary size", format::bytes(sum(|image| image.bytes))),
    ];
    let facts =
        facts.map(|(label, value)| view! { <div><dt>{label}</dt><dd><strong>{value}</strong></dd></div> });
    let is_binary = app.summary.contents == Contents::Binary;
    let source = if is_binary { "" } else { "Saved report · " };
    let which = match images[..] {
        [first, ..] if images.len() < app.summary.images.len() => format!("{} · ", first.name),
        _ => String::new(),
    };
    let platform =
        images.first().map(|main| format!("{source}{which}{} · {}", main.platform, main.arch.name()));
    let file = format!("{}-report.json", app.summary.images.first().map_or("app", |main| &main.name));
    let save = move |_| save.start(Request::Report(ReportRequest::Save(None)), file.clone());
    view! {
        <header class="pane-head">
            <div class="heading"><h1><Name text=app.summary.name.clone() /></h1><p>{platform}</p></div>
            <dl class="facts" data-known="read">{facts.into_iter().collect_view()}</dl>
            {is_binary.then(|| view! {
                <button class="button" on:click=save><Icon name="download" />"Save report"</button>
            })}
        </header>
    }
}
