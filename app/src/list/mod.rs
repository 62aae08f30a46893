//! A ranked list. The worker sorts and filters it, and the page holds only the rows near the visible ones.

mod controls;
mod export;
mod modules;
mod rows;

pub use controls::{ListFooter, Ranking};
pub use export::{Download, ExportMenu};
use leptos::prelude::*;
pub use modules::{ModulesMenu, OwnModules};
pub use rows::{Chosen, Rows};
use swiftscope_model::{ImageId, Item, ListKind, ListPage, ListQuery, Request, Selection};
use swiftscope_tour::first_row;

use crate::route::Origin;
use crate::session::{Asked, use_session};

/// How many rows are held at a time.
const WINDOW: usize = 200;

/// The state of one list, which its parts share.
#[derive(Clone, Copy)]
pub struct List {
    kind: ListKind,
    /// Which rows of which images, with no window.
    query: Memo<ListQuery>,
    /// The rank of the first row to hold, and the query that it was scrolled to in.
    window: RwSignal<Option<(usize, ListQuery)>>,
    /// The rows held.
    pub page: Asked<ListPage>,
}

impl List {
    /// Starts asking for the rows of `selection` in those images.
    pub fn new(images: Signal<Vec<ImageId>>, kind: ListKind, selection: Memo<Selection>) -> Self {
        let query = Memo::new(move |_| ListQuery::top(0, images.get(), kind, selection.get()));
        let window = RwSignal::new(None);
        let page = use_session().ask(move || {
            let query = query.get();
            let offset = window.get().filter(|(_, scrolled)| *scrolled == query).map_or(0, |(rank, _)| rank);
            Some(Request::List(ListQuery { offset, limit: WINDOW, ..query }))
        });
        Self { kind, query, window, page }
    }

    /// The row that the list opens on. That is the top one, which is remembered when it scrolls out of the window,
    /// unless a sample has one that teaches more and the reader has not chosen the rows.
    pub fn top_row(self) -> Memo<Option<Item>> {
        let session = use_session();
        let lesson = Memo::new(move |_| {
            let Origin::Sample(sample) = &session.app.get()?.origin else { return None };
            first_row(sample, self.kind).filter(|_| self.query.read().selection == Selection::default())
        });
        let found = session.ask::<ListPage>(move || {
            let selection = Selection { search: lesson.get()?.into(), ..Selection::default() };
            Some(Request::List(ListQuery { selection, limit: WINDOW, ..self.query.get() }))
        });
        Memo::new(move |known: Option<&Option<Item>>| {
            if let Some(title) = lesson.get()
                && let Some(row) = found.value.get()?.rows.iter().find(|row| row.title == title)
            {
                return Some(row.item(self.kind));
            }
            match self.page.value.get() {
                Some(page) if page.offset == 0 => page.rows.first().map(|row| row.item(self.kind)),
                _ => known.cloned().flatten(),
            }
        })
    }

    /// The rank of the row that stands for an item, however far that is from the rows held.
    fn rank_of(self, item: Signal<Option<Item>>) -> Memo<Option<usize>> {
        let is_ranked = Memo::new(move |_| self.page.value.read().is_some());
        let answer = use_session().ask::<ListPage>(move || {
            let find = Some(item.get().filter(|_| is_ranked.get())?);
            Some(Request::List(ListQuery { find, ..self.query.get() }))
        });
        Memo::new(move |_| {
            let (item, page) = (item.get()?, self.page.value.get()?);
            match page.rows.iter().position(|row| row.image == item.image && row.id == item.id) {
                Some(position) => Some(page.offset + position),
                None => answer.value.get().filter(|_| !answer.work.is_working())?.found,
            }
        })
    }

    /// Something about the rows held, or its default until there are some.
    fn read<T>(self, part: impl Fn(&ListPage) -> T + Send + Sync + 'static) -> Memo<T>
    where
        T: Default + PartialEq + Send + Sync + 'static,
    {
        Memo::new(move |_| self.page.value.with(|page| page.as_deref().map(&part).unwrap_or_default()))
    }

    /// Moves the window, in large strides, so that it holds rows on both sides of `rank`.
    fn hold(self, rank: usize) {
        const STRIDE: usize = WINDOW / 4;
        let wanted = Some(((rank / STRIDE).saturating_sub(1) * STRIDE, self.query.get_untracked()));
        if self.window.with_untracked(|window| *window != wanted) {
            self.window.set(wanted);
        }
    }
}

/// What the rows of a list are called.
fn noun(kind: ListKind) -> &'static str {
    match kind {
        ListKind::Conformances => "conformances",
        ListKind::ConformanceModules => "modules",
        ListKind::ConformanceProtocols => "protocols",
        ListKind::Types => "types",
        ListKind::Dispatch => "tables",
        ListKind::Functions => "functions",
        ListKind::Closures => "closures",
        ListKind::Casts => "casts",
    }
}
