//! The heatmap of an image's pages, on a canvas. Each frame is a [`Picture`], so it exports as it looks.

mod draw;
mod layout;
mod motion;
mod palette;
mod picture;
mod table;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use draw::Drawing;
use layout::Layout;
use leptos::prelude::*;
use leptos::{ev, html};
use palette::Palette;
use picture::Picture;
use swiftscope_model::{Ordering, PageGrid as Grid, format};
pub use table::{PageTable, TableForm};

use crate::browser::use_width;
use crate::shell::use_theme;

/// The pages to show in colour, while the others fade.
#[derive(Clone, Debug, PartialEq)]
pub enum Highlight {
    /// The pages with these numbers, in any band.
    Pages(BTreeSet<u64>),
    /// Some descriptors: how many start on each page, by its number. Other bands stay as they are.
    Descriptors(BTreeMap<u64, u32>),
}

/// Lets the owner of a [`PageGrid`] save what it shows.
#[derive(Clone, Copy, Default)]
pub struct GridExport(StoredValue<Option<Picture>>);

impl GridExport {
    /// Downloads `NAME.svg`, with a title and a second line above the pages.
    pub fn save_svg(self, name: &str, caption: [String; 2]) {
        if let Some(slide) = self.slide(caption) {
            crate::browser::download_text(&format!("{name}.svg"), "image/svg+xml", &slide.to_svg());
        }
    }

    /// Downloads the same as `NAME.png`.
    pub fn save_png(self, name: &str, caption: [String; 2]) {
        if let Some(slide) = self.slide(caption) {
            slide.save_png(format!("{name}.png"));
        }
    }

    fn slide(self, caption: [String; 2]) -> Option<Picture> {
        Some(draw::slide(self.0.get_value()?, caption, &Palette::of_page()))
    }
}

/// One cell for each page, coloured by how many things start on it. A new `ordering` moves them there.
#[component]
pub fn PageGrid(
    #[prop(into)] grid: Signal<Arc<Grid>>,
    #[prop(into)] ordering: Signal<Ordering>,
    /// Other grids on show, whose colours and cell size this one shares.
    #[prop(optional, into)]
    peers: Signal<Vec<Arc<Grid>>>,
    /// How tall the cells may stand in all, in CSS pixels.
    #[prop(default = 300.0)]
    height: f64,
    /// Whether to draw the bar chart of descriptors on each page.
    #[prop(optional)]
    bars: bool,
    #[prop(optional, into)] highlight: Signal<Option<Highlight>>,
    /// The numbers of the pages to ring.
    #[prop(optional, into)]
    ringed: Signal<Vec<u64>>,
    /// Takes the number of a page that is clicked or reached by the arrow keys.
    #[prop(optional, into)]
    on_page: Option<Callback<u64>>,
    #[prop(optional)] export: GridExport,
    /// How much a transform around it enlarges it, which the canvas must have the pixels for.
    #[prop(default = 1.0)]
    zoom: f64,
) -> impl IntoView {
    let (frame, canvas) = (NodeRef::<html::Div>::new(), NodeRef::<html::Canvas>::new());
    let width = use_width(frame);
    let theme = use_theme();
    let layout = Memo::new(move |_| Layout::fit(&grid.read(), &peers.read(), width.get(), height, bars));
    let packing = motion::follow(ordering);
    let palette = Memo::new(move |_| {
        theme.is_dark();
        Palette::of_page()
    });
    Effect::new(move || {
        let Some(canvas) = canvas.get().filter(|_| width.get() > 0.0) else { return };
        let picture = Drawing {
            grid: &grid.read(),
            layout: &layout.read(),
            palette: &palette.read(),
            packing: packing.get(),
            highlight: highlight.read().as_ref(),
            ringed: &ringed.read(),
        }
        .picture();
        picture.paint(&canvas, window().device_pixel_ratio() * zoom);
        export.0.set_value(Some(picture));
    });

    let page_under =
        move |event: &ev::MouseEvent| layout.read().page_at(event.offset_x().into(), event.offset_y().into());
    let choose = move |page: Option<u64>| page.zip(on_page).map(|(page, on_page)| on_page.run(page));
    let on_key = move |event: ev::KeyboardEvent| {
        let step = match event.key().as_str() {
            "ArrowLeft" => (-1, 0),
            "ArrowRight" => (1, 0),
            "ArrowUp" => (0, -1),
            "ArrowDown" => (0, 1),
            _ => return,
        };
        event.prevent_default();
        let next = layout.read().neighbour(ringed.read().first().copied(), step);
        choose(next);
    };
    let hovered = RwSignal::new(None);
    let label = move || {
        let figures = grid.read().figures;
        let pages = format::counted(figures.scan_pages.of(ordering.get()), "page");
        format!("Heatmap: a scan of {} touches {pages}", format::counted(figures.conformances, "conformance"))
    };
    let chosen_page = move || {
        let page = on_page.and(ringed.read().first().copied());
        page.map(|page| table::describe(&grid.read(), ordering.get(), page)).unwrap_or_default()
    };
    view! {
        <div node_ref=frame class="page-grid">
            <canvas
                node_ref=canvas
                role="img"
                aria-label=label
                tabindex=on_page.map(|_| "0")
                title=move || hovered.get().map(|page| table::describe(&grid.read(), ordering.get(), page))
                class:pointing=move || on_page.is_some() && hovered.get().is_some()
                style:height=move || format!("{}px", layout.read().height)
                on:click=move |event| _ = choose(page_under(&event))
                on:mousemove=move |event| hovered.set(page_under(&event))
                on:keydown=on_key
            ></canvas>
            <p class="unseen" aria-live="polite" aria-atomic="true">{chosen_page}</p>
        </div>
    }
}
