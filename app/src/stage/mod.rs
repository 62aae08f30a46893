//! The stage, which plays any [`Scene`], and the timeline that drives it.

mod canvas;
mod details;
mod drawing;
mod keys;
mod playhead;
mod source;
mod timeline;

use std::sync::Arc;

pub use canvas::Canvas;
pub use details::{shows_details, toggle_details};
use drawing::Drawing;
pub use drawing::Projection;
pub use keys::{Stride, is_typing, on_stride};
use leptos::prelude::*;
pub use playhead::Playhead;
pub use source::Figure;
use swiftscope_model::{Control, Counter, Link, OptionKey, Scene, format};
use swiftscope_stage::{Key, LegendEntry, Node, SWATCH_SIZE, Theme, counters_at, svg};
use swiftscope_tour::Slide;
pub use timeline::Timeline;

use crate::export::ExportMenu;
use crate::page_grid::TableForm;
use crate::shell::use_theme;
use crate::tour::PinButton;
use crate::ui::{Menu, Picker, Prose, Segmented};

/// A control with more text than this in its choices is a pop-up list.
const MOST_SEGMENTED_CHARS: usize = 44;

/// A scene at one of its steps, with its controls, caption, timeline, legend and export.
#[component]
pub fn Stage(
    #[prop(into)] scene: Signal<Arc<Scene>>,
    /// From 0. One beyond the end shows the last.
    #[prop(into)]
    step: Signal<usize>,
    #[prop(into)] on_step: Callback<usize>,
    /// Called with a control's key and that of the choice. Without it there are no controls.
    #[prop(optional, into)]
    on_option: Option<Callback<(OptionKey, String)>>,
    /// Follows a cell's link. Without it cells lead nowhere.
    #[prop(optional, into)]
    on_link: Option<Callback<Link>>,
    /// Called on a move beyond either end; see [`Timeline`].
    #[prop(optional, into)]
    on_beyond: Option<Callback<Stride>>,
    /// Stands in place of the timeline.
    #[prop(optional, into)]
    bar: Option<ViewFn>,
    /// The slide that is pinned and exported. Without it that is the scene alone.
    #[prop(optional, into)]
    slide: Option<Callback<(), Slide>>,
    #[prop(default = true)] can_pin: bool,
) -> impl IntoView {
    let steps = Memo::new(move |_| scene.read().steps.len());
    let step = Signal::from(Memo::new(move |_| step.get().min(steps.get().saturating_sub(1))));
    let playhead = Playhead::new(scene, step);
    let slide = slide
        .unwrap_or_else(|| Callback::new(move |()| Slide::of_scene(Scene::clone(&scene.read_untracked()))));
    let slides = Callback::new(move |()| vec![Arc::new(slide.run(()))]);
    let picked = RwSignal::new(None::<Key>);
    let picked_node = RwSignal::new(None::<Node>);
    let controls = Memo::new(move |_| scene.read().controls.clone());
    let controls = on_option.map(|on_option| {
        // A control is drawn anew when another row gives its key another meaning.
        let identity = |it: &Control| (it.key, it.label.clone(), it.choices.len());
        let keys = move || controls.read().iter().map(identity).collect::<Vec<_>>();
        view! {
            <div class="stage-controls">
                <For each=keys key=Clone::clone children=move |(key, ..)| control(controls, key, on_option) />
            </div>
        }
        .into_any()
    });
    let note = move || scene.read().note.clone().map(|text| view! { <p class="note"><Prose text /></p> });
    let bar = bar.map_or_else(
        || {
            view! { <Timeline steps step on_step held=playhead.held nostrip:on_beyond=on_beyond /> }
                .into_any()
        },
        |bar| bar.run(),
    );

    view! {
        <section class="stage" aria-label=move || scene.read().title.clone()>
            {controls}
            <Drawing scene position=playhead.position picked picked_node />
            <div class="stage-deck">
                {move || picked_node.get().map(|node| inspector(node, picked, on_link))}
                <div class="stage-words"><Caption scene step /><Counters scene position=playhead.position /></div>
                {bar}
            </div>
            <div class="stage-foot">
                <label class="stage-switch">
                    <input type="checkbox" prop:checked=shows_details on:change=move |_| toggle_details() />
                    "Offsets and instructions"
                </label>
                <Menu icon="table" label="Legend" class="upward stage-key"><Legend scene />{note}</Menu>
                <div class="stage-tools">
                    {can_pin.then(|| view! { <PinButton slide /> })}
                    <ExportMenu slides step />
                </div>
            </div>
            {move || scene.read().pages.clone().map(|map| view! { <TableForm map=Arc::new(map) /> })}
        </section>
    }
}

/// Stays mounted while its choice changes, so that it keeps the keyboard's focus.
fn control(
    controls: Memo<Vec<Control>>,
    key: OptionKey,
    on_option: Callback<(OptionKey, String)>,
) -> AnyView {
    let current = Memo::new(move |_| controls.read().iter().find(|it| it.key == key).cloned());
    let choices = Memo::new(move |_| current.get().map(|it| it.choices).unwrap_or_default());
    let chosen = Memo::new(move |_| current.get().map(|it| it.chosen).unwrap_or_default());
    let label = current.get_untracked().map(|it| it.label).unwrap_or_default();
    let on_choose = Callback::new(move |choice| on_option.run((key, choice)));
    if choices.read_untracked().iter().map(|it| it.label.len() + 3).sum::<usize>() > MOST_SEGMENTED_CHARS {
        return view! { <Picker label choices chosen on_choose /> }.into_any();
    }
    view! {
        <div class="picker"><span>{label}</span><Segmented label="Choices" choices chosen on_choose /></div>
    }
    .into_any()
}

fn inspector(node: Node, picked: RwSignal<Option<Key>>, on_link: Option<Callback<Link>>) -> AnyView {
    let open = node.link.zip(on_link).map(|(link, on_link)| {
        view! { <button class="button" on:click=move |_| on_link.run(link.clone())>"Open"</button> }
    });
    view! {
        <div class="stage-inspector">
            <code>{node.description}</code>
            {open}
            <button class="button quiet" on:click=move |_| picked.set(None)>"Close"</button>
        </div>
    }
    .into_any()
}

/// A step's sentence, which screen readers announce.
#[component]
pub fn Caption(scene: Signal<Arc<Scene>>, step: Signal<usize>) -> impl IntoView {
    let text =
        move || scene.read().steps.get(step.get()).map(|step| step.caption.clone()).unwrap_or_default();
    view! { <p class="stage-caption" aria-live="polite" aria-atomic="true">{move || view! { <Prose text=text() /> }}</p> }
}

/// The tallies at a position.
#[component]
fn Counters(scene: Signal<Arc<Scene>>, position: Memo<f64>) -> impl IntoView {
    let counter =
        |Counter { label, value }| view! { <div><dt>{label}</dt><dd>{format::count(value)}</dd></div> };
    let counters = Memo::new(move |_| counters_at(&scene.read(), position.get()));
    view! { <dl class="stage-counters">{move || counters.get().into_iter().map(counter).collect_view()}</dl> }
}

/// The page's theme, as pictures take it.
pub fn stage_theme() -> Signal<Theme> {
    let theme = use_theme();
    Signal::derive(move || if theme.is_dark() { Theme::Dark } else { Theme::Light })
}

/// What the scene's colours and outlines mean.
#[component]
fn Legend(scene: Signal<Arc<Scene>>) -> impl IntoView {
    let ((width, height), theme) = (SWATCH_SIZE, stage_theme());
    let entry = move |LegendEntry { label, shapes }| {
        let shapes = svg::marks(&shapes, &[], theme.get());
        view! { <li><svg viewBox=format!("0 0 {width} {height}") aria-hidden="true" inner_html=shapes></svg>{label}</li> }
    };
    let entries = move || swiftscope_stage::legend(&scene.read()).into_iter().map(entry).collect_view();
    view! { <ul class="stage-legend" aria-label="Legend">{entries}</ul> }
}
