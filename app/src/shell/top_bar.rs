//! The file, image and architecture on show, the search, and the theme.

use leptos::prelude::*;
use leptos::{ev, html};
use swiftscope_state::{Purpose, Slot};
use wasm_bindgen::JsCast;
use web_sys::Element;

use super::attachments::{Attachments, Problems};
use super::scope::{ImagePicker, SlicePicker};
use super::{FileButton, use_theme};
use crate::browser;
use crate::route::{Route, use_router};
use crate::session::use_session;
use crate::ui::{Icon, Menu, Name};

#[component]
pub(super) fn TopBar(shows_app: Memo<bool>) -> impl IntoView {
    let theme = use_theme();
    let theme_label =
        move || if theme.is_dark() { "Switch to the light theme" } else { "Switch to the dark theme" };
    let app_controls = || view! { <AppControls /><Attachments /><Problems /><Search /> };
    view! {
        <header class="top-bar">
            <a class="brand" href=Route::default().href()>
                <img alt="" width="22" height="22" src=browser::asset("icons/logo.svg") />
                <span>"Swiftscope"</span>
            </a>
            {move || shows_app.get().then(app_controls)}
            <OfflineState />
            <button
                class="button quiet theme"
                aria-label=theme_label
                title=theme_label
                on:click=move |_| theme.toggle()
            >
                <Icon name="theme" />
            </button>
        </header>
    }
}

/// The style sheet shows the part that applies, by what `boot.js` hears from the service worker.
#[component]
fn OfflineState() -> impl IntoView {
    view! {
        <div class="offline" role="status">
            <span class="ready"><Icon name="check" />"Works offline"</span>
            <button
                class="button quiet outdated"
                title="A new version is ready. Reloading closes an app that you dropped."
                on:click=|_| _ = window().location().reload()
            >
                "Reload to update"
            </button>
        </div>
    }
}

#[component]
fn AppControls() -> impl IntoView {
    let session = use_session();
    let name = Memo::new(move |_| session.app.get().map(|app| app.summary.name.clone()).unwrap_or_default());
    let purpose = Purpose::Open(Slot::App);
    view! {
        <div class="app-controls">
            <strong>{move || view! { <Name text=name.get() /> }}</strong>
            <ImagePicker />
            <SlicePicker />
            <Menu icon="drop" label="Open" class="open">
                <FileButton label="Files…" class="quiet" purpose />
                <FileButton label="A folder…" class="quiet" folder=true purpose />
            </Menu>
        </div>
    }
}

/// Searches the list on show. From a view without one, it searches the types.
#[component]
fn Search() -> impl IntoView {
    let router = use_router();
    let input = NodeRef::<html::Input>::new();
    let label = router.select(|route| format!("Search {}", route.screen.searched().key()));
    let search = move |words: String| match router.now().searching(words) {
        (searched, true) => router.go(|route| *route = searched),
        (searched, false) => router.replace(|route| *route = searched),
    };
    let shortcut = window_event_listener(ev::keydown, move |event| {
        let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
        let is_typing =
            target.is_some_and(|it| it.matches("input, textarea, select, [contenteditable]") == Ok(true));
        if let Some(input) = input.get_untracked().filter(|_| !is_typing && event.key() == "/") {
            event.prevent_default();
            let _ = input.focus();
            input.select();
        }
    });
    on_cleanup(move || shortcut.remove());
    view! {
        <label class="search">
            <Icon name="search" />
            <input
                node_ref=input
                type="search"
                spellcheck="false"
                autocomplete="off"
                aria-label=label
                placeholder=label
                prop:value=router.select(|route| route.search.clone())
                on:input:target=move |event| search(event.target().value())
            />
        </label>
    }
}
