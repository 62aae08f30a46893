//! Types, Dispatch, Functions, Casts and Closures: a ranked list beside all that is known of one row.

mod byte_map;
mod costs;
mod detail;
mod scenes;
mod sections;
mod source;

pub use detail::{Facts, Heading};
use leptos::prelude::*;
pub use sections::Sections;
pub use source::{coloured, use_source};
use swiftscope_model::{Choice, Filter, ImageId, Item, ListKind, Selection, Sort};

use crate::list::{Chosen, List, ListFooter, OwnModules, Ranking, Rows};
use crate::route::{Route, Screen, use_router};
use crate::ui::Segmented;

/// The view of one kind of list.
#[component]
pub fn Explorer(images: Vec<ImageId>, kind: ListKind) -> impl IntoView {
    let router = use_router();
    let own_modules: OwnModules = expect_context();
    let screen = router.now().screen;
    let selection = router.select(move |route| Selection {
        sort: route.sort.as_deref().map(Sort::named),
        search: route.search.clone(),
        filters: route.filters.iter().map(|filter| Filter::named(filter)).collect(),
        modules: own_modules.get(),
    });
    let list = List::new(images.into(), kind, selection);
    let top_row = list.top_row();
    let image = router.image();
    let item = router.select(move |route| {
        route.item.clone().map(|id| Item { image: image.get(), kind, id }).or_else(|| top_row.get())
    });
    let choose = move |Chosen { row, by_key }| {
        // The scene stays, so that rows can be compared in it.
        let select = |route: &mut Route| {
            router.aim(route, row.image);
            (route.item, route.step) = (Some(row.id), 0);
            route.options.clear();
        };
        if by_key {
            return router.replace(select);
        }
        router.go(select);
        // On a phone the row's scene is under the list, out of sight.
        if let Ok(Some(pane)) = document().query_selector(".split > .pane")
            && pane.get_bounding_client_rect().left() < 1.0
        {
            pane.scroll_into_view();
        }
    };
    view! {
        <div class="split">
            <section class="list" aria-label=screen.title()>
                {matches!(screen, Screen::Functions | Screen::Casts).then(|| function_tabs(screen))}
                <Ranking list />
                <Rows list selected=item on_choose=choose />
                <ListFooter list />
            </section>
            <detail::DetailPane item />
        </div>
    }
}

fn function_tabs(screen: Screen) -> impl IntoView {
    const TABS: [Screen; 2] = [Screen::Functions, Screen::Casts];
    let router = use_router();
    let choices = TABS.map(|tab| Choice::new(tab.key(), tab.title())).to_vec();
    let open = move |key: String| {
        if let Some(tab) = TABS.into_iter().find(|tab| tab.key() == key) {
            router.go(|route| *route = route.to(tab));
        }
    };
    view! { <Segmented label="List" choices chosen=screen.key().to_owned() on_choose=open /> }
}
