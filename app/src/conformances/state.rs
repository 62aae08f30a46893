//! What the route's options and filters mean in this view.

use leptos::prelude::*;
use swiftscope_model::{Filter, ImageId, ListKind, Ordering, PagesQuery, Selection};

use super::LOOKUP;
use crate::list::OwnModules;
use crate::route::{Route, use_router};

pub const LIST: &str = "list";
pub const ORDERING: &str = "ordering";
pub const PAGE_SIZE: &str = "page-size";
pub const SCENARIO: &str = "scenario";
pub const TYPE: &str = "type";
pub const PROTOCOL: &str = "protocol";

/// The filters of [`ListKind::Conformances`], each followed by its value.
pub const BY_PAGE: &str = "page:";
pub const BY_MODULE: &str = "module:";
pub const BY_PROTOCOL: &str = "protocol:";

/// The values of [`LIST`], the default first, and their labels.
pub const LISTS: [(ListKind, &str, &str); 4] = [
    (ListKind::ConformanceModules, "modules", "Modules"),
    (ListKind::ConformanceProtocols, "protocols", "Protocols"),
    (ListKind::Conformances, "all", "All"),
    (ListKind::Casts, "casts", "Casts"),
];

/// The values of [`ORDERING`], the default first, and their labels.
pub const ORDERINGS: [(Ordering, &str, &str); 3] = [
    (Ordering::Before, "before", "As linked"),
    (Ordering::Descriptors, "descriptors", "Descriptors ordered"),
    (Ordering::Slots, "slots", "Descriptors and slots"),
];

#[derive(Clone, Copy)]
pub struct State {
    /// The image of the heatmap.
    pub image: Memo<ImageId>,
    pub pages: Memo<PagesQuery>,
    pub ordering: Memo<Ordering>,
    pub list: Memo<ListKind>,
    /// The page that was clicked.
    pub page: Memo<Option<u64>>,
    /// The conformances to light, whichever page was clicked.
    pub lit: Memo<Selection>,
}

impl State {
    pub fn new() -> Self {
        let router = use_router();
        let own_modules: OwnModules = expect_context();
        let list = router.select(|route| chosen(&LISTS, route, LIST));
        let image = router.image();
        Self {
            image,
            pages: router.select(move |route| PagesQuery {
                image: image.get(),
                page_size: route.options.get(PAGE_SIZE).and_then(|size| size.parse().ok()),
            }),
            ordering: router.select(|route| chosen(&ORDERINGS, route, ORDERING)),
            list,
            page: router.select(|route| filter(route, BY_PAGE)?.parse().ok()),
            lit: router.select(move |route| Selection {
                sort: None,
                search: if list.get() == ListKind::Conformances {
                    route.search.clone()
                } else {
                    String::new()
                },
                filters: route
                    .filters
                    .iter()
                    .filter(|filter| !filter.starts_with(BY_PAGE))
                    .map(|filter| Filter::named(filter))
                    .collect(),
                modules: own_modules.get(),
            }),
        }
    }

    /// The conformances to list: those lit, on the page that was clicked, as the heatmap now has it.
    pub fn listed(self) -> Selection {
        let mut selection = self.lit.get();
        selection.filters.extend(self.page.get().map(|number| Filter::Page {
            number,
            size: self.pages.get().page_size,
            ordering: self.ordering.get(),
        }));
        selection
    }
}

type Named<T> = (T, &'static str, &'static str);

fn chosen<T: Copy>(table: &[Named<T>], route: &Route, option: &str) -> T {
    let key = route.options.get(option).map(String::as_str);
    table.iter().find(|entry| Some(entry.1) == key).unwrap_or(&table[0]).0
}

/// The key and the label of a list or an ordering.
pub fn names<T: PartialEq>(table: &[Named<T>], value: T) -> (&'static str, &'static str) {
    let (_, key, label) = table.iter().find(|entry| entry.0 == value).unwrap_or(&table[0]);
    (key, label)
}

/// The value of the route's filter that starts with `prefix`.
pub fn filter<'a>(route: &'a Route, prefix: &str) -> Option<&'a str> {
    route.filters.iter().find_map(|filter| filter.strip_prefix(prefix))
}

/// Replaces the route's filter that starts with `prefix`.
pub fn set_filter(route: &mut Route, prefix: &str, value: Option<&str>) {
    route.filters.retain(|filter| !filter.starts_with(prefix));
    route.filters.extend(value.map(|value| format!("{prefix}{value}")));
}

/// Switches to another list.
pub fn set_list(route: &mut Route, kind: ListKind) {
    route.set_option(LIST, Some(names(&LISTS, kind).0.into()));
}

/// Turns a route to a row of that kind of list into one that shows the row in this view.
pub fn aim(route: &mut Route, kind: ListKind) {
    let prefix = match kind {
        ListKind::ConformanceModules => BY_MODULE,
        ListKind::ConformanceProtocols => BY_PROTOCOL,
        _ if route.item.is_some() || route.scene.as_deref() == Some(LOOKUP) => return set_list(route, kind),
        _ => return,
    };
    let name = route.item.take();
    set_filter(route, prefix, name.as_deref());
    set_list(route, kind);
}
