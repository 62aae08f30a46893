//! Buttons, menus and pickers.

use std::time::Duration;

use leptos::ev;
use leptos::prelude::*;
use leptos::task::spawn_local;
use swiftscope_model::{Choice, format};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Element, HtmlElement, Node};

use super::Prose;
use crate::browser;

/// A symbol of `public/icons/symbols.svg`. It is decoration: the text beside it carries the meaning.
#[component]
pub fn Icon(name: &'static str) -> impl IntoView {
    let href = browser::asset(&format!("icons/symbols.svg#{name}"));
    view! { <svg class="icon" aria-hidden="true"><use href=href /></svg> }
}

/// A few choices side by side, of which one is on.
#[component]
pub fn Segmented(
    /// What is being chosen, for screen readers.
    label: &'static str,
    #[prop(into)] choices: Signal<Vec<Choice>>,
    /// The key of the one that is on.
    #[prop(into)]
    chosen: Signal<String>,
    #[prop(into)] on_choose: Callback<String>,
) -> impl IntoView {
    let button = move |Choice { key, label }: Choice| {
        let own_key = key.clone();
        let is_on = move || (chosen.get() == own_key).to_string();
        view! {
            <button aria-pressed=is_on on:click=move |_| on_choose.run(key.clone())>
                <Prose text=label />
            </button>
        }
    };
    view! {
        <div class="segmented" role="group" aria-label=label>
            {move || choices.get().into_iter().map(button).collect_view()}
        </div>
    }
}

/// A labelled pop-up list.
#[component]
pub fn Picker(
    #[prop(into)] label: String,
    #[prop(into)] choices: Signal<Vec<Choice>>,
    /// The key of the one that is shown.
    #[prop(into)]
    chosen: Signal<String>,
    #[prop(into)] on_choose: Callback<String>,
) -> impl IntoView {
    let option = move |Choice { key, label }: Choice| {
        let value = key.clone();
        let label = format::shorten(&label, 72).into_owned();
        view! { <option value=value prop:selected=move || chosen.get() == key>{label}</option> }
    };
    view! {
        <label class="picker">
            <span>{label.clone()}</span>
            <select aria-label=label on:change:target=move |event| on_choose.run(event.target().value())>
                {move || choices.get().into_iter().map(option).collect_view()}
            </select>
        </label>
    }
}

/// A button that drops a panel down. The panel's content exists only while it is open.
#[component]
pub fn Menu(
    icon: &'static str,
    #[prop(into)] label: Signal<String>,
    /// Further classes: `compact` shows just the icon.
    #[prop(optional)]
    class: &'static str,
    children: ChildrenFn,
) -> impl IntoView {
    let is_open = RwSignal::new(false);
    let on_toggle =
        move |event: ev::Event| is_open.set(event_target::<Element>(&event).has_attribute("open"));
    view! {
        <details class=format!("menu {class}") on:toggle=on_toggle>
            <summary class="button quiet" title=label>
                <Icon name=icon />
                <span>{label}</span>
            </summary>
            {move || is_open.get().then(|| view! { <div class="menu-panel">{children()}</div> })}
        </details>
    }
}

/// Makes every [`Menu`] close on Escape, on a click outside it, and on a click of one of its `.menu-item`s.
pub fn close_menus_when_left() {
    let open_menu = || document().query_selector("details.menu[open]").ok().flatten();
    window_event_listener(ev::click, move |event| {
        let Some(menu) = open_menu() else { return };
        let Some(target) = event.target().and_then(|it| it.dyn_into::<Element>().ok()) else { return };
        let is_item = target.closest(".menu-item").ok().flatten().is_some();
        if is_item {
            return_to_button(&menu);
        } else if target.is_connected() && !menu.contains(Some::<&Node>(&target)) {
            let _ = menu.remove_attribute("open");
        }
    });
    window_event_listener(ev::keydown, move |event| {
        if let Some(menu) = open_menu().filter(|_| event.key() == "Escape") {
            return_to_button(&menu);
        }
    });
}

fn return_to_button(menu: &Element) {
    let _ = menu.remove_attribute("open");
    if let Some(summary) = menu.first_element_child() {
        let _ = summary.unchecked_ref::<HtmlElement>().focus();
    }
}

/// Copies `text` to the clipboard. Browsers offer one only to secure origins; elsewhere there is no button.
#[component]
pub fn CopyButton(text: String) -> impl IntoView {
    let label = RwSignal::new("Copy");
    let copy = move |_| {
        let written = JsFuture::from(window().navigator().clipboard().write_text(&text));
        spawn_local(async move {
            label.try_set(if written.await.is_ok() { "Copied" } else { "Not allowed" });
            set_timeout(move || _ = label.try_set("Copy"), Duration::from_secs(2));
        });
    };
    let button = view! { <button class="button quiet" on:click=copy><Icon name="copy" />{label}</button> };
    window().is_secure_context().then_some(button)
}
