//! A heatmap on a canvas, which the reader can point at. It knows pages and counts, and not what is counted.

mod table;

use std::collections::BTreeMap;
use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use leptos::{ev, html};
use swiftscope_model::{PageMap, PagePanel};
use swiftscope_stage::pages::{Heatmap, Layout, State};
use swiftscope_stage::{Color, Layer, Node, Picture, Rect, Text, Theme, svg};
pub use table::{PageTable, TableForm};

use crate::stage::{Canvas, stage_theme};
use crate::ui::Notices;
use crate::{browser, export};

/// How long things take to reach their packed pages.
const MILLISECONDS: f64 = 1500.0;

/// Lets the owner of a [`PageGrid`] save what it shows.
#[derive(Clone, Copy, Default)]
pub struct GridExport(StoredValue<Option<(Node, Theme)>>);

impl GridExport {
    /// Downloads `name` as SVG or PNG, as its extension says, with a title and a second line above the pages.
    pub fn save(self, name: String, [title, subtitle]: [String; 2]) {
        const MARGIN: f64 = 32.0;
        let Some((mut pages, theme)) = self.0.get_value() else { return };
        (pages.frame.x, pages.frame.y) = (MARGIN, 3.0 * MARGIN);
        let line = |text, y, color| Text { prose: true, ..Text::new(text, MARGIN + 3.0, MARGIN + y, color) };
        let heading = Text { bold: true, ..line(title.clone(), 10.0, Color::Text).sized(21.0) };
        let texts = vec![heading, line(subtitle, 36.0, Color::Muted)];
        let (width, height) = (pages.frame.right().max(760.0) + MARGIN, pages.frame.bottom() + MARGIN);
        let nodes = vec![Node { texts, ..Node::new(Layer::Slide, "title", Rect::default()) }, pages];
        let (picture, notices) =
            (Picture { width, height, scale: 1.0, nodes, ..Picture::default() }, expect_context::<Notices>());
        spawn_local(async move {
            let bytes = match name.ends_with(".png") {
                true => export::png(&picture, 3.0, theme).await,
                false => Ok(svg::document(&picture, &title, theme).into()),
            };
            export::save(&name, bytes, notices);
        });
    }
}

/// How far each band has moved. That runs towards `goal`, and turns back smoothly if the goal changes on the way.
fn follow(goal: Memo<Vec<f64>>) -> RwSignal<Vec<f64>> {
    let (packing, last_frame) = (RwSignal::new(goal.get_untracked()), StoredValue::new(None));
    Effect::new(move || {
        let (goal, now) = (goal.get(), packing.get());
        if now == goal {
            return last_frame.set_value(None);
        }
        let since = *last_frame.write_value().get_or_insert_with(browser::now);
        let frame = request_animation_frame_with_handle(move || {
            let time = browser::now();
            let most = if browser::reduced_motion() { 1.0 } else { (time - since) / MILLISECONDS };
            let towards = |(band, goal): (usize, &f64)| {
                now.get(band).map_or(*goal, |now| goal.clamp(now - most, now + most))
            };
            last_frame.try_set_value(Some(time));
            packing.try_set(goal.iter().enumerate().map(towards).collect());
        });
        if let Ok(frame) = frame {
            on_cleanup(move || frame.cancel());
        }
    });
    packing
}

/// One cell for each page, coloured by how many things start on it. A band that `panel` packs moves them there.
#[component]
pub fn PageGrid(
    #[prop(into)] map: Signal<Arc<PageMap>>,
    #[prop(into)] panel: Signal<PagePanel>,
    /// What it shows, for screen readers.
    #[prop(into)]
    label: Signal<String>,
    /// Other maps on show, whose colours and cell size this one shares.
    #[prop(optional, into)]
    peers: Signal<Vec<Arc<PageMap>>>,
    /// How tall the cells may stand in all, in CSS pixels.
    height: f64,
    /// Whether to draw the bar chart of the main bands.
    #[prop(optional)]
    bars: bool,
    /// Some of the main bands' things, while the others fade: how many start on each page, by its number.
    #[prop(optional, into)]
    subset: Signal<Option<BTreeMap<u64, u32>>>,
    /// Takes the number of a page that is clicked or reached by the arrow keys.
    #[prop(optional, into)]
    on_page: Option<Callback<u64>>,
    #[prop(optional)] export: GridExport,
) -> impl IntoView {
    let (frame, canvas) = (NodeRef::<html::Div>::new(), NodeRef::<html::Canvas>::new());
    let (width, theme) = (browser::use_width(frame), stage_theme());
    let layout = Memo::new(move |_| Layout::fit(&map.read(), &peers.read(), width.get(), height, bars));
    let at_rest = Memo::new(move |_| panel.with(|panel| State::between(&map.read(), panel, panel, 1.0)));
    let packing = follow(Memo::new(move |_| at_rest.read().packing.clone()));
    Effect::new(move || {
        let Some(Ok(canvas)) = canvas.get().filter(|_| width.get() > 0.0).map(Canvas::of) else { return };
        let (state, layout) = (State { packing: packing.get(), ..at_rest.get() }, layout.read());
        let node =
            Heatmap { map: &map.read(), layout: &layout, state: &state, subset: subset.read().as_ref() }
                .node("pages");
        let mut picture =
            Picture { width: layout.width, height: layout.height, scale: 1.0, ..Picture::default() };
        picture.nodes.push(node);
        canvas.paint(&picture, window().device_pixel_ratio(), theme.get());
        export.0.set_value(picture.nodes.pop().map(|node| (node, theme.get())));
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
        let next = layout.read().neighbour(panel.read().ringed.first().copied(), step);
        choose(next);
    };
    let hovered = RwSignal::new(None);
    let describe = move |page| table::describe(&map.read(), &panel.read(), page);
    let chosen_page =
        move || on_page.and(panel.read().ringed.first().copied()).map(describe).unwrap_or_default();
    view! {
        <div node_ref=frame class="page-grid">
            <canvas
                node_ref=canvas
                role="img"
                aria-label=move || format!("Heatmap: {}", label.get())
                tabindex=on_page.map(|_| "0")
                title=move || hovered.get().map(describe)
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
