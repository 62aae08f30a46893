//! What was added, removed or grew, kind by kind.

use std::sync::Arc;

use leptos::prelude::*;
use swiftscope_model::{
    Change, ChangeKind, CompareQuery, Comparison, ImagePair, ReportRequest, Request, Unit, format,
};

use crate::list::{ExportMenu, ModulesMenu};
use crate::route::{Router, use_router};
use crate::session::use_opener;
use crate::ui::{FigureText, Icon, Name};

const FIRST_ROWS: usize = 6;
const ROWS_PER_CLICK: usize = 50;

#[component]
pub(super) fn Changes(
    comparison: RwSignal<Option<Arc<Comparison>>>,
    query: Callback<(), Option<CompareQuery>>,
) -> impl IntoView {
    let export = Callback::new(move |format| {
        Some((Request::Report(ReportRequest::ExportChanges(query.run(())?, format)), "changes".into()))
    });
    let opener = use_opener();
    let own_side = move || if opener.with(|it| it.other_is_newer) { "old" } else { "new" };
    let has_links =
        move || comparison.get().is_some_and(|it| it.changes.iter().any(|change| change.link.is_some()));
    let lists = move |comparison: Arc<Comparison>| {
        let is_same_size =
            |pair: &ImagePair| pair.old.as_ref().map(|it| it.bytes) == pair.new.as_ref().map(|it| it.bytes);
        let is_all = comparison.images.iter().all(is_same_size) && comparison.warnings.is_empty();
        let among = if query.run(()).is_some_and(|it| !it.modules.is_empty()) {
            " of the ticked modules"
        } else {
            ""
        };
        let none = comparison.changes.is_empty().then(|| match comparison.by_name {
            true if is_all && !comparison.is_partial => view! {
                <p class="standing">
                    <Icon name="check" />
                    "No changes to conformances, types, frames or contexts"{among}"."
                </p>
            }
            .into_any(),
            true => view! {
                <p class="standing">
                    "The conformances, types, frames and contexts"{among}" that were compared are the same. See above for the rest."
                </p>
            }
            .into_any(),
            false => view! { <p class="standing">"A trimmed report has no names to compare."</p> }.into_any(),
        });
        let lists = comparison.by_kind().map(|(kind, changes)| list(&comparison, kind, changes.to_vec()));
        view! {
            {none}
            <div class="change-lists">{lists.collect_view()}</div>
            {comparison.notes.iter().map(|note| view! { <p class="note">{note.clone()}</p> }).collect_view()}
        }
    };
    view! {
        <section class="section changes" aria-label="Changes">
            <header class="section-head">
                <h2>"Changes"</h2>
                <ModulesMenu />
                <ExportMenu export />
            </header>
            <p class="note" hidden=move || !has_links()>
                "A link opens the scene in the "{own_side}" build."
            </p>
            {move || comparison.get().map(lists)}
        </section>
    }
}

fn list(comparison: &Comparison, kind: ChangeKind, changes: Vec<Change>) -> impl IntoView + use<> {
    let (router, listed, total) = (use_router(), changes.len(), comparison.count_of(kind));
    let row = Callback::new(move |index: usize| change_row(&changes[index], router));
    let head = view! {
        <th scope="col">"Name"</th>
        <th scope="col" class="number">"Old"</th>
        <th scope="col" class="number">"New"</th>
        <th scope="col" class="number">"Change"</th>
    };
    view! {
        <section class="card" class:narrow={kind <= ChangeKind::Protocol} aria-label=kind.title()>
            <header><h3>{kind.title()}</h3><span class="note">{comparison.tally(kind)}</span></header>
            <Shortlist head=head.into_any() row listed total />
        </section>
    }
}

fn change_row(change: &Change, router: Router) -> AnyView {
    let [old, new] = change.figures().map(|figure| match figure {
        Some(figure) => view! { <FigureText figure /> }.into_any(),
        None => view! { <span class="note">"–"</span> }.into_any(),
    });
    let name = view! { <Name text=change.name.clone() /> };
    let name = match &change.link {
        Some(link) => view! { <a href=router.href(link)>{name}</a> }.into_any(),
        None => name.into_any(),
    };
    let module = change.module.clone().filter(|_| change.kind != ChangeKind::Module);
    let image = change.image.clone().filter(|image| Some(image) != change.module.as_ref());
    let module = module.into_iter().chain(image).reduce(|module, image| format!("{module} · {image}"));
    let moved = match (change.old.and(change.new), change.kind.unit(), change.kind) {
        (None, Unit::Bytes, _)
        | (None, _, ChangeKind::Conformance | ChangeKind::LaunchImage | ChangeKind::Library) => {
            change.change.label().into()
        }
        _ => change.difference(),
    };
    view! {
        <tr>
            <th scope="row">
                <div>{name}{module.map(|module| view! { <small class="wide-only">{module}</small> })}</div>
            </th>
            <td class="number">{old}</td>
            <td class="number">{new}</td>
            <td class="number">
                <span class="difference" class:more=change.change.is_increase()>{moved}</span>
            </td>
        </tr>
    }
    .into_any()
}

/// A table that shows its first rows, and more on request. The worker sent `listed` of `total`.
#[component]
pub(super) fn Shortlist(
    head: AnyView,
    row: Callback<usize, AnyView>,
    listed: usize,
    total: u64,
) -> impl IntoView {
    let shown = RwSignal::new(listed.min(FIRST_ROWS));
    let rest = move || match total.saturating_sub(shown.get() as u64) {
        0 => ().into_any(),
        rest if shown.get() == listed => {
            view! { <p class="note">"And "{format::count(rest)}" more, which Export lists."</p> }.into_any()
        }
        rest => {
            let more = move |_| shown.set(listed.min(shown.get() + ROWS_PER_CLICK));
            view! { <button class="link" on:click=more>"Show more ("{format::count(rest)}" left)"</button> }
                .into_any()
        }
    };
    view! {
        <table>
            <thead><tr>{head}</tr></thead>
            <tbody>
                <For each=move || 0..shown.get() key=|index| *index children=move |index| row.run(index) />
            </tbody>
        </table>
        {rest}
    }
}
