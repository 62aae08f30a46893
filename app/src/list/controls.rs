//! What stands above and below a list's rows.

use leptos::prelude::*;
use swiftscope_model::{Chip, Choice, ListKind, Request, Sort, format};

use super::{ExportMenu, List, ModulesMenu, noun};
use crate::route::{Route, use_router};
use crate::session::use_session;
use crate::ui::{Picker, Prose};

/// The column to rank by, the modules to keep, and the list's own filters.
#[component]
pub fn Ranking(list: List) -> impl IntoView {
    let router = use_router();
    let named = |it: &Choice<Sort>| Choice::new(it.key.to_string(), &it.label);
    let columns = list.read(move |page| page.columns.iter().map(named).collect::<Vec<_>>());
    let sorted_by =
        list.read(|page| page.columns.get(page.sorted_by).map(|it| it.key.to_string()).unwrap_or_default());
    let chips = list.read(|page| page.chips.clone());
    // A new order has a new top row, which is what the user is after.
    let reselect = |route: &Route| Route {
        item_image: None,
        item: None,
        step: 0,
        options: Default::default(),
        ..route.clone()
    };
    let sort = move |key| router.go(|route| *route = Route { sort: Some(key), ..reselect(route) });
    let chip = move |Choice::<Chip> { key, label }| {
        let key = key.to_string();
        let own_key = key.clone();
        let is_on = router.select(move |route| route.filters.contains(&own_key));
        let toggle = move |_| {
            let was_on = is_on.get();
            router.go(|route| {
                *route = reselect(route);
                route.filters.retain(|other| *other != key);
                route.filters.extend((!was_on).then(|| key.clone()));
            });
        };
        view! {
            <button class="chip" aria-pressed=move || is_on.get().to_string() on:click=toggle>
                <Prose text=label />
            </button>
        }
    };
    let picker = move || view! { <Picker label="Rank by" choices=columns chosen=sorted_by on_choose=sort /> };
    view! {
        <div class="list-controls">
            {move || (columns.read().len() > 1).then(picker)}
            <ModulesMenu />
        </div>
        <div class="chips" role="group" aria-label="Filters">
            {move || chips.get().into_iter().map(chip).collect_view()}
        </div>
    }
}

/// How many rows there are, what to know about them, and their export.
#[component]
pub fn ListFooter(list: List) -> impl IntoView {
    let tally = list.read(move |page| {
        let noun =
            if list.kind == ListKind::Casts { "target" } else { noun(list.kind).trim_end_matches('s') };
        let total = format::counted(page.total as u64, noun);
        if page.matched == page.total {
            total
        } else {
            format!("{} of {total}", format::count(page.matched as u64))
        }
    });
    let notes = list.read(|page| page.notes.clone());
    // An empty list's notes say why it is.
    let is_empty = list.read(|page| page.total == 0);
    let note = |text: String| view! { <p class="note"><Prose text /></p> };
    view! {
        <footer class="list-footer">
            {move || {
                let notes = notes.get();
                (!notes.is_empty()).then(|| view! {
                    <details class="list-notes" open=is_empty>
                        <summary>"About this list"</summary>
                        <div tabindex="0">{notes.into_iter().map(note).collect_view()}</div>
                    </details>
                })
            }}
            <span class="tally" role="status">{tally}</span>
            <Export list />
        </footer>
    }
}

#[component]
fn Export(list: List) -> impl IntoView {
    let session = use_session();
    let export = Callback::new(move |format| {
        let query = list.query.get_untracked();
        let name = format!("{}-{}", session.image(*query.images.first()?)?.name, noun(list.kind));
        Some((Request::Export(query, format), name))
    });
    view! { <ExportMenu export class="upward" /> }
}
