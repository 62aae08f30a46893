//! Presenter mode: one step fills the screen, and a clicker or a finger walks through all of them.

use leptos::ev::{self, KeyboardEvent, MouseEvent};
use leptos::html::Dialog;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};

use super::place::set_full_screen;
use super::{Show, speaker};
use crate::shell::use_theme;
use crate::stage::{Caption, Playhead, Projection, Stride, is_typing, on_stride, toggle_details};
use crate::ui::Prose;

const KEYS: [(&str, &str); 12] = [
    ("→  ↓  Space  Page Down", "Next step, as does a click on the right"),
    ("←  ↑  Page Up", "Step back, as does a click on the left"),
    ("]  [", "Next slide, slide before"),
    ("1 to 9", "That chapter of the tour, or slide of yours"),
    ("D", "Offsets and instructions"),
    ("L", "Legend"),
    ("S", "The speaker’s window"),
    ("B  .", "Blank the screen"),
    ("T", "Light or dark"),
    ("F", "Full screen"),
    ("?", "These keys"),
    ("Esc", "Leave"),
];

/// What the keys turn on and off.
#[derive(Clone, Copy, Default)]
struct Switches {
    help: NodeRef<Dialog>,
    blank: RwSignal<bool>,
    legend: RwSignal<bool>,
}

/// The whole window.
pub fn presenter(show: Show) -> AnyView {
    let switches = Switches::default();
    take_keys(show, switches);
    speaker::keep_in_step(show);
    mark_page(true);
    on_cleanup(|| mark_page(false));
    if show.navigator.is_speaker() {
        return speaker::speaker(show);
    }

    let (scene, step) = (show.scene(), show.step);
    let position = Playhead::new(scene, step).position;
    let progress =
        move || format!("{}%", 100.0 * (position.get() + 1.0) / scene.read().steps.len().max(1) as f64);
    let tap = move |event: MouseEvent| {
        if let Ok(None) = event_target::<Element>(&event).closest("button, dialog") {
            let middle = window().inner_width().ok().and_then(|width| width.as_f64()).unwrap_or(0.0) / 2.0;
            stride(
                show,
                switches,
                if f64::from(event.client_x()) < middle { Stride::Back } else { Stride::Forward },
            );
        }
    };
    let open_speaker = move |event| {
        release_focus(event);
        show.navigator.open_speaker();
    };
    let list_keys = move |event| {
        release_focus(event);
        toggle(switches.help);
    };
    view! {
        <div class="presenter" class:blank=switches.blank aria-busy=move || show.is_loading.get().to_string() on:click=tap>
            <div class="unseen">
                <h1>{move || view! { <Prose text=show.slide.read().title.clone() /> }}</h1>
                <Caption scene step />
            </div>
            <Projection slide=show.slide position legend=switches.legend />
            <i style:width=progress></i>
            {show.status()}
            <footer>
                <button class="button quiet" on:click=open_speaker>"Speaker"</button>
                <button class="button quiet" on:click=list_keys>"? Keys"</button>
                <button class="button quiet" on:click=move |_| show.navigator.present(false)>"Leave"</button>
            </footer>
            {key_list(switches.help)}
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

/// Space would press a clicked button again, and not step on. One pressed by key keeps the focus.
fn release_focus(click: MouseEvent) {
    document()
        .active_element()
        .filter(|_| click.detail() > 0)
        .and_then(|focused| focused.dyn_into::<HtmlElement>().ok())
        .map(|it| it.blur());
}

fn stride(show: Show, switches: Switches, stride: Stride) {
    let (step, steps) = (show.step.get(), show.slide.read().scene.steps.len());
    match stride {
        _ if switches.blank.get() => switches.blank.set(false),
        _ if show.is_loading.get() => {}
        Stride::Back if step > 0 => show.navigator.show_step(step - 1),
        Stride::Forward if step + 1 < steps => show.navigator.show_step(step + 1),
        _ => show.navigator.leave(stride),
    }
}

fn take_keys(show: Show, switches: Switches) {
    let (navigator, theme, help) = (show.navigator, use_theme(), switches.help);
    on_stride(move |wanted| stride(show, switches, wanted));
    let flip = |switch: RwSignal<bool>| switch.update(|is_on| *is_on = !*is_on);
    let skip = move |stride| navigator.neighbour(stride).into_iter().for_each(|place| navigator.show(place));
    let listener = window_event_listener(ev::keydown, move |event: KeyboardEvent| {
        let numbered = event.key().parse().ok().and_then(|number| navigator.numbered(number));
        match (event.key().to_lowercase().as_str(), numbered) {
            _ if is_typing(&event) => return,
            (_, Some(place)) => navigator.show(place),
            ("arrowdown", _) => stride(show, switches, Stride::Forward),
            ("arrowup", _) => stride(show, switches, Stride::Back),
            ("]", _) => skip(Stride::Forward),
            ("[", _) => skip(Stride::Back),
            ("d", _) => toggle_details(),
            ("l", _) => flip(switches.legend),
            ("s", _) if !navigator.is_speaker() => navigator.open_speaker(),
            ("b" | ".", _) => flip(switches.blank),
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
