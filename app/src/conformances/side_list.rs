//! The lists beside the heatmap. Choosing a module or a protocol lights its pages.

use leptos::prelude::*;
use swiftscope_model::{Chip, Choice, Filter, ImageId, Item, Link, ListKind, Selection};

use super::LOOKUP;
use super::lookup_choice::watch;
use super::state::*;
use crate::list::{Chosen, List, ListFooter, ModulesMenu, Rows};
use crate::route::{Route, use_router};
use crate::ui::{Icon, Name, Segmented};

#[component]
pub(super) fn SideList(state: State, images: Vec<ImageId>, page_size: Memo<u64>) -> impl IntoView {
    let router = use_router();
    let choices = LISTS.map(|(_, key, label)| Choice::new(key, label)).to_vec();
    let chosen = Signal::derive(move || names(&LISTS, state.list.get()).0.to_owned());
    let open = move |key| {
        router.go(|route| {
            route.set_option(LIST, Some(key));
            route.search.clear();
        });
    };
    view! {
        <section class="list" aria-label="Conformances">
            <Segmented label="List" choices chosen on_choose=open />
            <div class="list-controls">
                <Narrowings page_size />
                <ModulesMenu />
            </div>
            {move || view! { <OneList state images=images.clone() kind=state.list.get() /> }}
        </section>
    }
}

/// The page, module and protocol that were chosen, each of which a click takes away.
#[component]
fn Narrowings(page_size: Memo<u64>) -> impl IntoView {
    let router = use_router();
    let filters = router.select(|route| route.filters.clone());
    let chip = move |filter: String| {
        let text = match filter.split_once(':') {
            Some((_, number)) if filter.starts_with(BY_PAGE) => {
                format!("Page {:#x}", page_size.get().saturating_mul(number.parse().unwrap_or(0)))
            }
            Some((_, name)) => name.to_owned(),
            None => filter.clone(),
        };
        let label = format!("Stop narrowing to {text}");
        let remove = move |_| router.go(|route| route.filters.retain(|other| *other != filter));
        view! {
            <button class="chip on" aria-label=label on:click=remove>
                <Name text />
                <Icon name="close" />
            </button>
        }
    };
    move || match filters.get() {
        none if none.is_empty() => view! { <p class="note">"Pick a row or a page."</p> }.into_any(),
        filters => {
            view! { <div class="chips">{filters.into_iter().map(chip).collect_view()}</div> }.into_any()
        }
    }
}

#[component]
fn OneList(state: State, images: Vec<ImageId>, kind: ListKind) -> impl IntoView {
    let router = use_router();
    let selection = router.select(move |route| {
        let mut selection = Selection { search: route.search.clone(), ..state.listed() };
        match kind {
            // The chosen module or protocol is marked among the others.
            ListKind::ConformanceModules => selection.filters.retain(|it| !matches!(it, Filter::Module(_))),
            ListKind::ConformanceProtocols => {
                selection.filters.retain(|it| !matches!(it, Filter::Protocol(_)))
            }
            ListKind::Casts => selection.filters = vec![Filter::Chip(Chip::Protocol)],
            _ => {}
        }
        selection
    });
    // A page is one of the heatmap's image.
    let images = Signal::derive(move || match state.page.get() {
        Some(_) if kind != ListKind::Casts => vec![state.image.get()],
        _ => images.clone(),
    });
    let list = List::new(images, kind, selection);
    let prefix = match kind {
        ListKind::ConformanceModules => Some(BY_MODULE),
        ListKind::ConformanceProtocols => Some(BY_PROTOCOL),
        _ => None,
    };
    let selected = router.select(move |route| {
        let id = prefix.map_or(route.item.as_deref(), |prefix| filter(route, prefix))?;
        Some(Item { image: state.image.get(), kind, id: id.into() })
    });
    let choose = move |Chosen { row, by_key }| {
        if kind == ListKind::Casts && !by_key {
            return router.follow(&Link::to(row.image, kind, row.id));
        }
        let is_again = !by_key && selected.get_untracked().is_some_and(|item| item.id == row.id);
        let select = |route: &mut Route| {
            let id = (!is_again).then_some(row.id.as_str());
            route.item = None;
            router.aim(route, row.image);
            match prefix {
                Some(prefix) => set_filter(route, prefix, id),
                None => route.item = id.map(String::from),
            }
            match (kind, route.scene.as_deref()) {
                (ListKind::Conformances, Some(LOOKUP)) => watch(route, &row.title),
                (ListKind::ConformanceProtocols, Some(LOOKUP)) => {
                    route.set_option(PROTOCOL, Some(row.id.clone()));
                    route.step = 0;
                }
                _ => {}
            }
        };
        if by_key { router.replace(select) } else { router.go(select) }
    };
    view! {
        <Rows list selected on_choose=choose />
        <ListFooter list />
    }
}
