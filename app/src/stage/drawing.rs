//! A picture as SVG. Each node is one group, so a frame touches only those that change.

use std::sync::Arc;

use leptos::ev::KeyboardEvent;
use leptos::html::Div;
use leptos::prelude::*;
use swiftscope_model::Scene;
use swiftscope_stage::{Key, Node, Picture, Staging, Theme, Viewport, svg};
use swiftscope_tour::{Film, FilmOptions, Slide};
use web_sys::{ScrollIntoViewOptions, ScrollLogicalPosition};

use super::{shows_details, stage_theme};
use crate::browser;

/// One moment of a scene, as wide as there is room and as tall as that needs.
#[component]
pub fn Drawing(
    scene: Signal<Arc<Scene>>,
    /// In steps from 0.
    position: Memo<f64>,
    /// The box that the reader chose, by pointer or with the up and down keys.
    picked: RwSignal<Option<Key>>,
    /// Receives that box as it is in this step.
    picked_node: RwSignal<Option<Node>>,
) -> impl IntoView {
    let frame = NodeRef::<Div>::new();
    let width = browser::use_width(frame);
    let staging = Memo::new(move |_| {
        (width.get() > 0.0).then(|| Staging::new(scene.get(), Viewport::page(width.get(), shows_details())))
    });
    let picture = Memo::new(move |_| {
        Arc::new(staging.read().as_ref().map(|it| it.at(position.get())).unwrap_or_default())
    });
    let step = Memo::new(move |_| position.get().ceil() as usize);
    Effect::new(move || {
        picked_node.set(picked.get().and_then(|key| picture.read().node(key.layer, &key.id).cloned()))
    });
    let label = Signal::derive(move || match &**scene.read() {
        Scene { title, pages: Some(_), .. } => format!("Heatmap: {title}"),
        Scene { title, .. } => format!("{title}. The up and down keys read its boxes."),
    });
    view! {
        <div class="stage-drawing" node_ref=frame>
            {image(picture, label, Some(picked))}
            <p class="unseen" aria-live="polite" aria-atomic="true">
                {move || picked_node.get().map(|node| node.description).unwrap_or_default()}
            </p>
            {follow_focus(picture, step.into())}
        </div>
    }
}

/// One moment of a whole slide, as an export has it, in the room that the style sheet gives it.
#[component]
pub fn Projection(
    #[prop(into)] slide: Signal<Arc<Slide>>,
    /// In steps from 0.
    #[prop(into)]
    position: Signal<f64>,
    #[prop(optional, into)] legend: Signal<bool>,
    /// The screen that it is a small copy of, if it is one.
    #[prop(optional)]
    of_screen: Option<(f64, f64)>,
) -> impl IntoView {
    let frame = NodeRef::<Div>::new();
    let room = browser::use_size(frame);
    let film = Memo::new(move |_| {
        let size =
            Some(of_screen.unwrap_or_else(|| room.get())).filter(|size| size.0 > 0.0 && size.1 > 0.0)?;
        let options = FilmOptions { size, caption: true, legend: legend.get(), details: shows_details() };
        Some(Film::new(slide.get(), options))
    });
    let picture = Memo::new(move |_| {
        Arc::new(film.read().as_ref().map(|it| it.frame(position.get())).unwrap_or_default())
    });
    let label = Signal::derive(move || {
        let Slide { title, scene, .. } = &**slide.read();
        format!("{}: {}", if scene.pages.is_some() { "Heatmap" } else { "Slide" }, title.replace('`', ""))
    });
    view! { <div class="stage-drawing projection" node_ref=frame>{image(picture, label, None)}</div> }
}

/// A picture, whose boxes the reader can choose if there is somewhere to keep the choice.
fn image(
    picture: Memo<Arc<Picture>>,
    label: Signal<String>,
    picked: Option<RwSignal<Option<Key>>>,
) -> AnyView {
    let (theme, tab_stop, picked) = (stage_theme(), picked.map(|_| "0"), picked.unwrap_or_default());
    let pixels = move |units: fn(&Picture) -> f64| move || picture.with(|it| units(it) * it.scale);
    let keys = move || picture.read().nodes.iter().map(|node| node.key.clone()).collect::<Vec<_>>();
    view! {
        <svg
            role="img"
            tabindex=tab_stop
            aria-label=label
            width=pixels(|it| it.width)
            height=pixels(|it| it.height)
            viewBox=move || picture.with(|it| format!("0 0 {} {}", it.width, it.height))
            on:keydown=move |event| pick_by_key(&event, &picture.read_untracked(), picked)
        >
            <g class="stage-nodes">
                <For each=keys key=Clone::clone children=move |key| node(key, picture, theme, picked) />
            </g>
        </svg>
    }
    .into_any()
}

fn node(
    key: Key,
    picture: Memo<Arc<Picture>>,
    theme: Signal<Theme>,
    picked: RwSignal<Option<Key>>,
) -> AnyView {
    let (layer, id) = (key.layer.to_string(), key.id.clone());
    let key = StoredValue::new(key);
    let node = Memo::new(move |_| key.with_value(|key| picture.read().node(key.layer, &key.id).cloned()));
    let is_picked = move || picked.read().as_ref() == Some(&*key.read_value());
    let pick = move |_| {
        let has_words = node.read_untracked().as_ref().is_some_and(|node| !node.description.is_empty());
        picked.set((has_words && !untrack(is_picked)).then(|| key.get_value()));
    };
    let place =
        move || node.read().as_ref().map(|node| format!("translate({} {})", node.frame.x, node.frame.y));
    let opacity = move || node.read().as_ref().map(|node| node.opacity);
    // A box that only moves or fades keeps its elements.
    let marks = Memo::new(move |_| {
        node.read().as_ref().map(|node| svg::marks(&node.shapes, &node.texts, theme.get()))
    });
    let marks = move || marks.get();
    view! {
        <g data-layer=layer data-id=id class:picked=is_picked transform=place opacity=opacity on:click=pick inner_html=marks></g>
    }
    .into_any()
}

fn pick_by_key(event: &KeyboardEvent, picture: &Picture, picked: RwSignal<Option<Key>>) {
    let mut boxes: Vec<_> = picture.nodes.iter().filter(|node| !node.description.is_empty()).collect();
    tiny_sort::stable::sort_by_key(&mut boxes, |node| (node.frame.x as i32, node.frame.y as i32));
    let at = boxes.iter().position(|node| picked.read_untracked().as_ref() == Some(&node.key));
    let next = match (event.key().as_str(), at) {
        ("ArrowDown", _) => boxes.get(at.map_or(0, |at| at + 1)),
        ("ArrowUp", _) => boxes[..at.unwrap_or(boxes.len())].last(),
        ("Escape", Some(_)) => None,
        _ => return,
    };
    event.prevent_default();
    picked.set(next.map(|node| node.key.clone()));
}

/// In a scene taller than the window, keeps what each new step is about in view.
fn follow_focus(picture: Memo<Arc<Picture>>, step: Signal<usize>) -> AnyView {
    let marker = NodeRef::<Div>::new();
    Effect::watch(
        move || step.get(),
        move |_, _, _| {
            let Some((marker, focus)) = marker.get_untracked().zip(picture.read_untracked().focus) else {
                return;
            };
            let focus = focus.scaled(picture.read_untracked().scale);
            marker.style(("top", format!("{}px", focus.y)));
            marker.style(("height", format!("{}px", focus.height)));
            let options = ScrollIntoViewOptions::new();
            options.set_block(ScrollLogicalPosition::Nearest);
            marker.scroll_into_view_with_scroll_into_view_options(&options);
        },
        false,
    );
    view! { <div class="stage-focus" node_ref=marker></div> }.into_any()
}
