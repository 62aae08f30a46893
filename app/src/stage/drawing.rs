//! A scene's pictures as SVG. Elements are keyed, so the style sheet animates the difference between steps.

use std::sync::Arc;

use leptos::ev::KeyboardEvent;
use leptos::html::Div;
use leptos::prelude::*;
use swiftscope_model::Scene;
use swiftscope_stage::{Color, Glide, Key, Node, Picture, Point, Shape, Text, Viewport, lay_out};
use web_sys::{ScrollIntoViewOptions, ScrollLogicalPosition};

use crate::browser;

/// One step of a scene, as wide as there is room.
#[component]
pub fn Drawing(
    scene: Signal<Arc<Scene>>,
    step: Signal<usize>,
    /// Whether it must also fit the height that the style sheet gives it, in text for a projector.
    #[prop(optional)]
    fitted: bool,
    /// The box that the reader chose, by pointer or with the up and down keys.
    #[prop(optional)]
    picked: RwSignal<Option<Key>>,
    /// Receives that box as it is in this step.
    #[prop(optional)]
    picked_node: RwSignal<Option<Node>>,
) -> impl IntoView {
    let frame = NodeRef::<Div>::new();
    let size = browser::use_size(frame);
    let viewport = Memo::new(move |_| match size.get() {
        (0.0, _) => None,
        (width, height) if fitted => Some(Viewport::Fitted { width, height }),
        (width, _) => Some(Viewport::Flowing { width }),
    });
    let pictures = Memo::new(move |_| {
        let pictures = viewport.get().map(|viewport| lay_out(&scene.read(), viewport)).unwrap_or_default();
        pictures.into_iter().map(Arc::new).collect::<Vec<_>>()
    });
    let picture = Memo::new(move |_| pictures.read().get(step.get()).cloned().unwrap_or_default());
    Effect::new(move || {
        picked_node.set(picked.get().and_then(|key| picture.read().node(key.layer, &key.id).cloned()))
    });

    let pixels = move |units: fn(&Picture) -> f64| move || picture.with(|it| units(it) * it.scale);
    let keys = move || picture.read().nodes.iter().map(|node| node.key.clone()).collect::<Vec<_>>();
    // Values glide only as time moves forward, and never change how the step ends up looking.
    let advance = Memo::new(move |before: Option<&(usize, bool)>| {
        (step.get(), before.is_some_and(|(before, _)| before + 1 == step.get()))
    });
    let glides = move || {
        let (step, forward) = advance.get();
        let each = move || if forward { picture.get_untracked().glides.clone() } else { Vec::new() };
        each().into_iter().enumerate().map(|(index, glide)| ((step, index), glide)).collect::<Vec<_>>()
    };
    view! {
        <div class="stage-drawing" class:fitted=fitted node_ref=frame>
            <svg
                role="img"
                tabindex="0"
                aria-label=move || format!("{}. The up and down keys read its boxes.", scene.read().title)
                width=pixels(|it| it.width)
                height=pixels(|it| it.height)
                viewBox=move || picture.with(|it| format!("0 0 {} {}", it.width, it.height))
                on:keydown=move |event| pick_by_key(&event, &picture.read_untracked(), picked)
            >
                <g class="stage-nodes">
                    <For each=keys key=Clone::clone children=move |key| node(key, picture, picked) />
                </g>
                <For each=glides key=|(key, _)| *key children=|(_, it)| glide(&it) />
            </svg>
            <p class="unseen" aria-live="polite" aria-atomic="true">
                {move || picked_node.get().map(|node| node.description).unwrap_or_default()}
            </p>
            {(!fitted).then(|| follow_focus(picture, step))}
        </div>
    }
}

fn node(key: Key, picture: Memo<Arc<Picture>>, picked: RwSignal<Option<Key>>) -> AnyView {
    let (layer, id) = (format!("{:?}", key.layer).to_lowercase(), key.id.clone());
    let key = StoredValue::new(key);
    let node = Memo::new(move |_| key.with_value(|key| picture.read().node(key.layer, &key.id).cloned()));
    let is_picked = move || picked.read().as_ref() == Some(&*key.read_value());
    let pick = move |_| {
        let has_words = node.read_untracked().as_ref().is_some_and(|node| !node.description.is_empty());
        picked.set((has_words && !untrack(is_picked)).then(|| key.get_value()));
    };
    let place =
        move || node.read().as_ref().map(|node| translate(Point { x: node.frame.x, y: node.frame.y }));
    view! {
        <g data-layer=layer data-id=id class:picked=is_picked style:transform=place on:click=pick>
            {move || node.read().as_ref().map(marks)}
        </g>
    }
    .into_any()
}

fn glide(glide: &Glide) -> AnyView {
    let to = translate(Point { x: glide.node.frame.x, y: glide.node.frame.y });
    view! { <g class="stage-glide" style=("--from", translate(glide.from)) style:transform=to>{marks(&glide.node)}</g> }
        .into_any()
}

fn marks(node: &Node) -> impl IntoView + use<> {
    (node.shapes.iter().map(shape).collect_view(), node.texts.iter().map(text).collect_view())
}

/// One path of a node or of the legend.
pub(super) fn shape(shape: &Shape) -> AnyView {
    view! {
        <path
            d=shape.path.clone()
            style:fill=paint(shape.fill)
            style:stroke=paint(shape.stroke)
            fill-opacity=shape.fill_opacity
            stroke-opacity=shape.stroke_opacity
            stroke-width=shape.stroke_width
            stroke-dasharray=shape.dashes
        />
    }
    .into_any()
}

fn text(text: &Text) -> AnyView {
    view! {
        <text
            x=text.at.x
            y=text.at.y
            style:fill=paint(text.color)
            text-anchor=if text.from_right { "end" } else { "start" }
            font-weight=if text.bold { "700" } else { "400" }
            font-style=if text.italic { "italic" } else { "normal" }
        >
            {text.content.clone()}
        </text>
    }
    .into_any()
}

fn paint(color: Color) -> String {
    format!("var(--{})", color.token())
}

fn translate(to: Point) -> String {
    format!("translate({}px, {}px)", to.x, to.y)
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
