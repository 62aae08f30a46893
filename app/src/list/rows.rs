//! The scrolling part of a list, which has elements only for the rows in sight.

use leptos::prelude::*;
use leptos::{ev, html};
use swiftscope_model::{Item, ListKind, ListPage, Row};

use super::{List, OwnModules, noun};
use crate::browser::use_size;
use crate::session::use_session;
use crate::ui::{FigureText, Name, WorkStatus};

/// As `list.css` has it.
const ROW_HEIGHT: f64 = 50.0;
/// Browsers cap an element's height. A longer list moves more than a pixel for each pixel scrolled.
const TALLEST: f64 = 8_000_000.0;

/// A row that the user chose.
pub struct Chosen {
    /// The row.
    pub row: Row,
    /// Whether by an arrow key, which should leave no entry in the history.
    pub by_key: bool,
}

/// Where the list is scrolled to.
#[derive(Clone, Copy)]
struct Viewport {
    node: NodeRef<html::Div>,
    size: Memo<(f64, f64)>,
    scrolled: RwSignal<f64>,
    rows: Memo<usize>,
}

impl Viewport {
    fn height(self) -> f64 {
        self.size.get().1
    }

    fn full_height(self) -> f64 {
        self.rows.get() as f64 * ROW_HEIGHT
    }

    /// Pixels of rows for each pixel scrolled.
    fn gearing(self) -> f64 {
        ((self.full_height() - self.height()) / (TALLEST - self.height())).max(1.0)
    }

    fn top(self) -> f64 {
        self.scrolled.get() * self.gearing()
    }

    fn visible(self) -> std::ops::Range<usize> {
        const MARGIN: usize = 4;
        let rank_at = |y: f64| (y / ROW_HEIGHT) as usize;
        let end = rank_at(self.top() + self.height()) + MARGIN;
        rank_at(self.top()).saturating_sub(MARGIN)..end.min(self.rows.get())
    }

    fn scroll_to(self, top: f64) {
        if let Some(element) = self.node.get_untracked() {
            element.set_scroll_top((top / self.gearing()).round() as i32);
            self.scrolled.set(f64::from(element.scroll_top()));
        }
    }

    fn reveal(self, rank: usize) {
        let y = rank as f64 * ROW_HEIGHT;
        self.scroll_to(match self.visible().contains(&rank) {
            true => self.top().max(y + ROW_HEIGHT - self.height()).min(y),
            false => y - (self.height() - ROW_HEIGHT) / 2.0,
        });
    }
}

fn row_at(page: &ListPage, rank: usize) -> Option<&Row> {
    page.rows.get(rank.checked_sub(page.offset)?)
}

/// The rows, as a list box that the arrow keys, Page Up, Page Down, Home and End move through.
#[component]
pub fn Rows(
    list: List,
    /// The item whose row to mark, and to scroll to.
    #[prop(into)]
    selected: Signal<Option<Item>>,
    #[prop(into)] on_choose: Callback<Chosen>,
) -> impl IntoView {
    let node = NodeRef::<html::Div>::new();
    let rows = list.read(|page| page.matched);
    let viewport = Viewport { node, size: use_size(node), scrolled: RwSignal::new(0.0), rows };
    let visible = Memo::new(move |_| viewport.visible());
    Effect::watch(move || list.query.get(), move |_, _, _| untrack(|| viewport.scroll_to(0.0)), false);
    Effect::new(move || list.hold(visible.get().start));

    let cursor = list.rank_of(selected);
    let is_laid_out = Memo::new(move |_| viewport.height() > 0.0);
    Effect::new(move || {
        if let Some(rank) = cursor.get().filter(|_| is_laid_out.get()) {
            request_animation_frame(move || {
                if rows.try_get_untracked().is_some() {
                    untrack(|| viewport.reveal(rank));
                }
            });
        }
    });

    // A key may aim at a row that has yet to come from the worker.
    let aimed = RwSignal::new(None);
    Effect::new(move || {
        let Some(rank) = aimed.get() else { return };
        if let Some(row) = list.page.value.with(|page| row_at(page.as_ref()?, rank).cloned()) {
            aimed.set(None);
            on_choose.run(Chosen { row, by_key: true });
        }
    });
    let on_key = move |event: ev::KeyboardEvent| {
        let stride = (viewport.height() / ROW_HEIGHT) as usize;
        let from = aimed.get().or(cursor.get());
        let rank = match (event.key().as_str(), from) {
            ("Home", _) | ("ArrowDown" | "ArrowUp" | "PageDown" | "PageUp", None) => 0,
            ("End", _) => usize::MAX,
            ("ArrowDown", Some(from)) => from + 1,
            ("ArrowUp", Some(from)) => from.saturating_sub(1),
            ("PageDown", Some(from)) => from + stride,
            ("PageUp", Some(from)) => from.saturating_sub(stride),
            _ => return,
        };
        event.prevent_default();
        event.stop_propagation();
        if let Some(last) = rows.get().checked_sub(1) {
            viewport.reveal(rank.min(last));
            aimed.set(Some(rank.min(last)));
        }
    };

    let line = move |rank| view! { <Line list rank viewport cursor on_choose /> };
    let in_sight =
        move || cursor.get().filter(|rank| visible.get().contains(rank)).map(|rank| format!("row-{rank}"));
    view! {
        <div class="rows-frame">
            <div
                node_ref=node
                class="rows"
                role="listbox"
                tabindex="0"
                aria-label=noun(list.kind)
                aria-activedescendant=in_sight
                aria-busy=move || list.page.work.is_working().to_string()
                on:keydown=on_key
                on:scroll:target=move |event| viewport.scrolled.set(f64::from(event.target().scroll_top()))
            >
                <div style:height=move || format!("{}px", viewport.full_height().min(TALLEST))>
                    <For each=move || visible.get() key=|rank| *rank children=line />
                </div>
            </div>
            <Empty list />
            <WorkStatus work=list.page.work />
        </div>
    }
}

#[component]
fn Line(
    list: List,
    rank: usize,
    viewport: Viewport,
    cursor: Memo<Option<usize>>,
    on_choose: Callback<Chosen>,
) -> impl IntoView {
    let held =
        list.read(move |page| row_at(page, rank).map(|row| (row.clone(), page.sorted_by, page.largest)));
    let session = use_session();
    let content = move |(row, column, largest): (Row, usize, u64)| {
        let image = session.image(row.image).filter(|_| list.query.read().images.len() > 1);
        content(list.kind, row, image.map(|image| image.name), column, largest)
    };
    let top = Memo::new(move |_| rank as f64 * ROW_HEIGHT - viewport.top() + viewport.scrolled.get());
    let choose = move |_| {
        if let Some((row, ..)) = held.get() {
            on_choose.run(Chosen { row, by_key: false });
        }
    };
    view! {
        <div
            id=format!("row-{rank}")
            class="row"
            role="option"
            aria-selected=move || (cursor.get() == Some(rank)).to_string()
            aria-posinset=rank + 1
            aria-setsize=viewport.rows
            style:top=move || format!("{:.0}px", top.get())
            on:click=choose
        >
            {move || held.get().map(content)}
        </div>
    }
}

fn content(kind: ListKind, row: Row, image: Option<String>, column: usize, largest: u64) -> impl IntoView {
    // `Module.Type: Module.Protocol` is too long for one line, and the module has a place of its own.
    let unqualified = |name: &str| name.split_once('.').map_or(name, |(_, rest)| rest).to_owned();
    let (title, protocol) = match row.title.rsplit_once(": ").filter(|_| kind == ListKind::Conformances) {
        Some((type_name, protocol)) => (unqualified(type_name), Some(unqualified(protocol))),
        None => (row.title.clone(), None),
    };
    // The address in a recovered name would be kept at the cost of its type.
    let (title, address) = match title.rsplit_once(", at 0x") {
        Some((name, digits)) => (name.to_owned(), Some(format!("0x{digits}"))),
        None => (title, None),
    };
    let about = [Vec::from_iter(protocol), row.about(image.as_deref()), Vec::from_iter(address)];
    let about = about.concat().join(" · ");
    let figure = row.figures.into_iter().nth(column).map(|figure| {
        let share = figure.value.unwrap_or(0) as f64 / largest.max(1) as f64;
        view! {
            <FigureText figure />
            <span class="meter"><i style:width=format!("{:.1}%", share.min(1.0) * 100.0)></i></span>
        }
    });
    view! {
        <Name text=title />
        <span class="about">{about}</span>
        {figure}
    }
}

#[component]
fn Empty(list: List) -> impl IntoView {
    let own_modules: OwnModules = expect_context();
    let total_if_empty = list.read(|page| (page.matched == 0).then_some(page.total));
    move || {
        let noun = noun(list.kind);
        let is_narrowed = !list.query.read().selection.modules.is_empty();
        let widen = view! {
            <button class="button" on:click=move |_| own_modules.clear()>"Show all modules"</button>
        };
        total_if_empty.get().map(|total| match total {
            0 => view! { <div class="empty"><p>"No "{noun}" were found."</p></div> }.into_any(),
            _ => view! { <div class="empty"><p>"No "{noun}" match."</p>{is_narrowed.then_some(widen)}</div> }
                .into_any(),
        })
    }
}
