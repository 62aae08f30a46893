//! Presenter mode: one step fills the screen, and a clicker walks through all of them.

use std::sync::Arc;

use leptos::ev::{self, KeyboardEvent};
use leptos::html::{Dialog, Div};
use leptos::prelude::*;
use swiftscope_model::Scene;
use swiftscope_tour::{CHAPTERS, OPENING};

use super::figure::{self, Kind};
use super::place::set_full_screen;
use super::{Place, Show, source};
use crate::browser;
use crate::shell::use_theme;
use crate::stage::{Caption, Counters, Drawing, Legend, Stride, is_typing, on_stride};
use crate::ui::Prose;

const KEYS: [(&str, &str); 9] = [
    ("→  ↓  Space  Page Down", "Next step"),
    ("←  ↑  Page Up", "Step back"),
    ("]  [", "Next slide, slide before"),
    ("1 to 9", "That chapter of the tour"),
    ("B  .", "Blank the screen"),
    ("T", "Light or dark"),
    ("F", "Full screen"),
    ("?", "These keys"),
    ("Esc", "Leave"),
];

/// The whole window.
pub fn presenter(show: Show) -> AnyView {
    let (kind, scene, step, has_source) = (show.kind(), show.scene(), show.step, show.has_source());
    let (help, is_blank) = (NodeRef::<Dialog>::new(), RwSignal::new(false));
    take_keys(show, help, is_blank);
    mark_page(true);
    on_cleanup(|| mark_page(false));

    // A stop opens on its source, large, before the stage takes over.
    let is_opening = Memo::new(move |_| {
        has_source.get() && scene.read().steps.get(step.get()).is_some_and(|it| it.key == OPENING)
    });
    let main = move || match kind.get() {
        _ if is_opening.get() => source::excerpt(show),
        Kind::Boxes => view! { <Drawing scene step fitted=true /> }.into_any(),
        Kind::Pages => pages(show),
        Kind::Card | Kind::Blank => ().into_any(),
    };
    let note = move || scene.read().note.clone().filter(|_| kind.get() == Kind::Pages);
    let has_aside = Memo::new(move |_| has_source.get() && !is_opening.get());
    // Room for the longest caption is always kept, so that the stage never changes size within a slide.
    let spacers = move || {
        let steps = scene.read().steps.clone().into_iter().filter(|step| step.key != OPENING);
        steps.map(|step| view! { <p class="stage-caption"><Prose text=step.caption /></p> }).collect_view()
    };
    view! {
        <div
            class="presenter"
            class:words-only=move || kind.get() == Kind::Card
            class:with-source=has_aside
            class:blank=is_blank
            aria-busy=move || show.is_loading.get().to_string()
        >
            {heading(show, scene)}
            <div class="presenter-main">{main}{show.status()}</div>
            {move || has_aside.get().then(|| source::excerpt(show))}
            <div class="presenter-words">
                <Caption scene step />
                <div class="presenter-spacers" aria-hidden="true">{spacers}</div>
            </div>
            <footer>
                <Legend scene />
                {move || note().map(|text| view! { <p><Prose text /></p> })}
                <button class="button quiet" on:click=move |_| toggle(help)>"? Keys"</button>
                <button class="button quiet" on:click=move |_| show.navigator.present(false)>"Leave"</button>
            </footer>
            {key_list(help)}
        </div>
    }
    .into_any()
}

/// A `:has` rule on the body would do, but makes the browser restyle the whole page whenever an element is added.
fn mark_page(is_presenting: bool) {
    if let Some(body) = document().body() {
        let _ = body.class_list().toggle_with_force("presenting", is_presenting);
    }
}

fn heading(show: Show, scene: Signal<Arc<Scene>>) -> AnyView {
    let chapter = move || match show.navigator.place.get() {
        Place::Stop(chapter, _) => format!("{} · {}", chapter + 1, CHAPTERS[chapter].title),
        Place::Own(index) => (index + 1).to_string(),
    };
    let progress =
        move || format!("{}%", 100 * (show.step.get() + 1) / show.slide.read().scene.steps.len().max(1));
    view! {
        <header>
            <span>{chapter}</span>
            <h1>{move || view! { <Prose text=show.slide.read().title.clone() /> }}</h1>
            <Counters scene step=show.step />
            <i style:width=progress></i>
        </header>
    }
    .into_any()
}

/// The heatmap, laid out small and then enlarged, text and all.
fn pages(show: Show) -> AnyView {
    /// The height that it is laid out in, and what its legend takes of that.
    const HEIGHT: f64 = 264.0;
    const LEGEND: f64 = 34.0;
    /// Any narrower, and the heatmap would stack its bands, which takes more height.
    const NARROWEST: f64 = 560.0;
    let frame = NodeRef::<Div>::new();
    let size = browser::use_size(frame);
    let grid = move || {
        let (width, height) = Some(size.get()).filter(|(_, height)| *height > 0.0)?;
        let zoom = (height / HEIGHT).min(width / NARROWEST);
        Some(view! {
            <div style:width=format!("{}px", width / zoom) style:transform=format!("scale({zoom})")>
                {figure::pages(show, HEIGHT - LEGEND, zoom)}
            </div>
        })
    };
    view! { <div class="presenter-pages" node_ref=frame>{grid}</div> }.into_any()
}

fn key_list(help: NodeRef<Dialog>) -> AnyView {
    let rows = KEYS.map(|(keys, action)| view! { <tr><th>{keys}</th><td>{action}</td></tr> });
    view! { <dialog node_ref=help aria-label="Keys" on:click=move |_| toggle(help)><table><tbody>{rows}</tbody></table></dialog> }
        .into_any()
}

fn toggle(help: NodeRef<Dialog>) {
    match help.get_untracked() {
        Some(dialog) if dialog.open() => dialog.close(),
        Some(dialog) => drop(dialog.show_modal()),
        None => {}
    }
}

fn take_keys(show: Show, help: NodeRef<Dialog>, is_blank: RwSignal<bool>) {
    let (navigator, theme) = (show.navigator, use_theme());
    let stride = move |stride| {
        let (step, steps) = (show.step.get(), show.slide.read().scene.steps.len());
        match stride {
            _ if is_blank.get() => is_blank.set(false),
            _ if show.is_loading.get() => {}
            Stride::Back if step > 0 => navigator.show_step(step - 1),
            Stride::Forward if step + 1 < steps => navigator.show_step(step + 1),
            _ => navigator.leave(stride),
        }
    };
    on_stride(stride);

    let skip = move |stride| navigator.neighbour(stride).into_iter().for_each(|place| navigator.show(place));
    let listener = window_event_listener(ev::keydown, move |event: KeyboardEvent| {
        let chapter = event.key().parse::<usize>().ok().and_then(|number| number.checked_sub(1));
        let chapter = chapter.map(|chapter| Place::Stop(chapter, 0)).filter(|place| place.stop().is_some());
        match (event.key().to_lowercase().as_str(), chapter) {
            _ if is_typing(&event) => return,
            (_, Some(chapter)) => navigator.show(chapter),
            ("arrowdown", _) => stride(Stride::Forward),
            ("arrowup", _) => stride(Stride::Back),
            ("]", _) => skip(Stride::Forward),
            ("[", _) => skip(Stride::Back),
            ("b" | ".", _) => is_blank.update(|is_blank| *is_blank = !*is_blank),
            ("t", _) => theme.toggle(),
            ("f", _) => set_full_screen(document().fullscreen_element().is_none()),
            ("?", _) => toggle(help),
            ("escape", _) if help.get().is_some_and(|dialog| dialog.open()) => toggle(help),
            ("escape", _) => navigator.present(false),
            _ => return,
        }
        event.prevent_default();
    });
    on_cleanup(move || listener.remove());
}
