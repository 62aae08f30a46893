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
use swiftscope_model::{ImageId, ListKind, ListPage, ListQuery, Request, Selection};

use crate::session::{Asked, use_session};

/// How many rows are held at a time.
const WINDOW: usize = 200;

/// The state of one list, which its parts share.
#[derive(Clone, Copy)]
pub struct List {
    image: ImageId,
    kind: ListKind,
    selection: Memo<Selection>,
    /// The rank of the first row to hold, and the selection that it was scrolled to in.
    window: RwSignal<(usize, Selection)>,
    /// The rows held.
    pub page: Asked<ListPage>,
}

impl List {
    /// Starts asking for the rows of `selection`.
    pub fn new(image: ImageId, kind: ListKind, selection: Memo<Selection>) -> Self {
        let window = RwSignal::new((0, Selection::default()));
        let page = use_session().ask(move || {
            let selection = selection.get();
            let offset = window.with(|(offset, scrolled)| if *scrolled == selection { *offset } else { 0 });
            Some(Request::List(ListQuery { image, kind, selection, offset, limit: WINDOW }))
        });
        Self { image, kind, selection, window, page }
    }

    /// The id of the top row, which is remembered when it scrolls out of the window.
    pub fn top_row(self) -> Memo<Option<String>> {
        Memo::new(move |known: Option<&Option<String>>| match self.page.value.get() {
            Some(page) if page.offset == 0 => page.rows.first().map(|row| row.id.clone()),
            _ => known.cloned().flatten(),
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
        let wanted = ((rank / STRIDE).saturating_sub(1) * STRIDE, self.selection.get_untracked());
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
