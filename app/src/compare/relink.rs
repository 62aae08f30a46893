//! Whether the linker obeyed: measured against predicted pages, and the fate of each line of the order file.

use std::sync::Arc;

use leptos::prelude::*;
use swiftscope_model::{
    CodePages, CodeRelink, Figure, ImageId, Known, LineOutcome, OrderAudit, OrderLine, Relink, ReportRequest,
    Request,
};
use swiftscope_state::{Attachment, Purpose};

use super::changes::Shortlist;
use crate::list::ExportMenu;
use crate::session::{Session, use_opener};
use crate::shell::FileButton;
use crate::ui::{FigureText, Name, WorkStatus};

pub(super) fn pages(relink: Relink) -> impl IntoView {
    let Relink { before, predicted, predicted_with_slots, measured, summary } = relink;
    let bars = [
        ("Measured before", before, Known::Read),
        ("Predicted", predicted, Known::Modelled),
        ("Predicted, slots ordered too", predicted_with_slots, Known::Modelled),
        ("Measured now", measured, Known::Read),
    ];
    let bars = bars.map(|(label, pages, known)| (label, Figure::count(pages, known)));
    card("Relink", "Measured against predicted pages", bars.into(), summary)
}

/// The pages of the functions that the order file names, in the old and the new build: each an image of a session.
#[component]
pub(super) fn CodePagesCard(builds: [(Session, ImageId); 2], own_image: ImageId) -> impl IntoView {
    let opener = use_opener();
    let file = Memo::new(move |_| opener.with(|it| it.order_file(own_image).cloned()));
    let [old, new] = builds.map(|(session, image)| {
        session.ask::<Option<CodePages>>(move || Some(Request::CodePages(image, file.get()?.text.clone())))
    });
    move || {
        // A saved report has no answer.
        let (old, new) = ((!old.work.is_working()).then(|| old.value.get())?, new.value.get()?);
        let relink = CodeRelink::new(old.as_deref().and_then(Option::as_ref), Option::as_ref(&new)?);
        Some(card(
            "Code",
            "Pages of the code that the order file lists",
            relink.figures().collect(),
            relink.summary,
        ))
    }
}

fn card(
    label: &'static str,
    title: &'static str,
    bars: Vec<(&'static str, Figure)>,
    summary: String,
) -> impl IntoView {
    let largest = bars.iter().filter_map(|(_, pages)| pages.value).fold(1, u64::max);
    let bar = |(label, figure): (&'static str, Figure)| {
        let (known, share) = (figure.known.label(), figure.value.unwrap_or(0) as f64 / largest as f64);
        view! {
            <span>{label}</span>
            <span class="meter" data-known=known><i style:width=format!("{:.1}%", share * 100.0)></i></span>
            <FigureText figure />
        }
    };
    view! {
        <section class="card relink" aria-label=label>
            <h2>{title}</h2>
            <div class="bars">{bars.into_iter().map(bar).collect_view()}</div>
            <p>{summary}</p>
        </section>
    }
}

/// Holds the order file against the newer build, which is that image of that session.
#[component]
pub(super) fn OrderLines(session: Session, image: ImageId, own_image: ImageId) -> impl IntoView {
    let opener = use_opener();
    let file = Memo::new(move |_| opener.with(|it| it.order_file(own_image).cloned()));
    let text = move || file.get().map(|file| file.text.clone());
    let audit =
        session.ask::<OrderAudit>(move || Some(Request::Report(ReportRequest::AuditOrder(image, text()?))));
    let export = Callback::new(move |format| {
        Some((Request::Report(ReportRequest::ExportAudit(image, text()?, format)), "order-file-lines".into()))
    });
    let lines = move |audit: Arc<OrderAudit>| {
        let total = audit.took_effect + audit.not_moved + audit.matched_nothing + audit.unknown;
        let (summary, listed) = (audit.summary(), audit.lines.len());
        let row = Callback::new(move |index: usize| line_row(&audit.lines[index]));
        let head = view! {
            <th scope="col">"Symbol"</th>
            <th scope="col" class="number">"Line"</th>
            <th scope="col" class="number">"Outcome"</th>
        };
        view! { <p>{summary}</p><Shortlist head=head.into_any() row listed total /> }
    };
    move || {
        match file.get().map(|file| file.name.clone()) {
        None => view! {
            <p class="order-offer">
                <span>"Was the new build linked with an order file? Linkers skip bad lines silently."</span>
                <FileButton label="Check its lines…" purpose=Purpose::Attach />
            </p>
        }
        .into_any(),
        Some(name) => view! {
            <section class="section changes" aria-label="Order file">
                <header class="section-head">
                    <h2><Name text=name.clone() /></h2>
                    <button class="button quiet" on:click=move |_| opener.remove(&Attachment::OrderFile { image: own_image, name: name.clone() })>
                        "Remove"
                    </button>
                    <ExportMenu export session />
                </header>
                <WorkStatus work=audit.work />
                {move || audit.value.get().map(lines)}
            </section>
        }
        .into_any(),
    }
    }
}

fn line_row(OrderLine { line, symbol, outcome }: &OrderLine) -> AnyView {
    let is_idle = *outcome != LineOutcome::TookEffect;
    view! {
        <tr>
            <th scope="row"><code><Name text=symbol.clone() /></code></th>
            <td class="number">{*line}</td>
            <td class="number">
                <span class="difference" class:more=is_idle>{outcome.label()}</span>
            </td>
        </tr>
    }
    .into_any()
}
