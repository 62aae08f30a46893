//! The file, image and architecture on show, the search, and the theme.

use leptos::prelude::*;
use leptos::{ev, html};
use swiftscope_model::{Arch, Choice, Refusal, Request, format};
use wasm_bindgen::JsCast;
use web_sys::Element;

use super::{FileButton, use_theme};
use crate::browser;
use crate::route::{Route, Screen, use_router};
use crate::session::use_session;
use crate::ui::{Icon, Menu, Name, Picker, RefusalText};

#[component]
pub(super) fn TopBar(shows_app: Memo<bool>) -> impl IntoView {
    let theme = use_theme();
    let theme_label =
        move || if theme.is_dark() { "Switch to the light theme" } else { "Switch to the dark theme" };
    let app_controls = || view! { <AppControls /><Problems /><Search /> };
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
    let (router, session) = (use_router(), use_session());
    let image = router.select(|route| route.image);
    let name =
        Signal::derive(move || session.app.get().map(|app| app.summary.name.clone()).unwrap_or_default());
    let images = Memo::new(move |_| {
        let app = session.app.get();
        let images = app.iter().flat_map(|app| app.summary.images.iter().enumerate());
        images.map(|(id, image)| Choice::new(id.to_string(), &image.name)).collect::<Vec<_>>()
    });
    let arches = Memo::new(move |_| {
        let arches = session.image(image.get()).into_iter().flat_map(|image| image.arches);
        arches.map(|arch| Choice::new(arch.name(), arch.name())).collect::<Vec<_>>()
    });
    // While another slice is being opened, the picker shows that one; if that fails, it goes back.
    let arch = router.select(move |route| {
        let open = session.image(route.image).map(|image| image.arch);
        let asked = route.arch.filter(|_| session.loading.with(Option::is_some));
        asked.or(open).map(Arch::name).unwrap_or_default().to_owned()
    });
    let choose_image = move |id: String| {
        router.go(|route| *route = Route { image: id.parse().unwrap_or(0), ..route.to(route.screen) });
    };
    let choose_arch = move |name: String| {
        let arch = Arch::ALL.into_iter().find(|arch| arch.name() == name);
        let origin = session.app.get_untracked().map(|app| app.origin.clone());
        router.go(|route| *route = Route { origin, arch, ..route.to(route.screen) });
    };
    let image_picker = move || {
        let chosen = Signal::derive(move || image.get().to_string());
        (images.read().len() > 1)
            .then(|| view! { <Picker label="Image" choices=images chosen on_choose=choose_image /> })
    };
    let arch_picker = move || match arches.read().len() {
        0 | 1 => view! { <span class="tag">{arch}</span> }.into_any(),
        _ => view! { <Picker label="Architecture" choices=arches chosen=arch on_choose=choose_arch /> }
            .into_any(),
    };
    view! {
        <div class="app-controls">
            <strong>{move || view! { <Name text=name.get() /> }}</strong>
            {image_picker}
            {arch_picker}
            <FileButton label="Open…" class="quiet" />
        </div>
    }
}

/// Files that were left out, and records of this image that could not be read.
#[component]
fn Problems() -> impl IntoView {
    const MOST_LINES: usize = 200;
    let (router, session) = (use_router(), use_session());
    let image = router.select(|route| route.image);
    let records = session.ask::<Vec<String>>(move || Some(Request::Problems(image.get())));
    // Each analysis may come upon more.
    Effect::watch(move || session.analyses_done.track(), move |(), _, _| records.work.retry(), false);
    let lines = Memo::new(move |_| {
        let mut lines = session.app.get().map(|app| app.summary.refused.clone()).unwrap_or_default();
        let records = records.value.get().unwrap_or_default();
        lines
            .extend(records.iter().map(|message| Refusal { message: message.clone(), ..Refusal::default() }));
        lines
    });
    let label = Signal::derive(move || format::counted(lines.read().len() as u64, "problem"));
    let line = |refusal| view! { <li><RefusalText refusal /></li> };
    view! {
        <Show when=move || !lines.read().is_empty()>
            <Menu icon="warning" label class="problems">
                <p class="note">"These were left out. Everything else was read."</p>
                <ul tabindex="0">
                    {move || lines.get().into_iter().take(MOST_LINES).map(line).collect_view()}
                </ul>
            </Menu>
        </Show>
    }
}

/// Searches the list on show. From a view without one, it searches the types.
#[component]
fn Search() -> impl IntoView {
    let router = use_router();
    let input = NodeRef::<html::Input>::new();
    let has_list = |screen| !matches!(screen, Screen::Overview | Screen::Compare);
    let label = router.select(move |route| {
        let screen = if has_list(route.screen) { route.screen } else { Screen::Types };
        format!("Search {}", screen.title().to_lowercase())
    });
    let search = move |words: String| {
        if !has_list(router.now().screen) {
            router.go(|route| *route = route.to(Screen::Types));
        }
        router.replace(|route| {
            route.search = words;
            if route.screen != Screen::Conformances {
                (route.item, route.step) = (None, 0);
                route.options.clear();
            }
        });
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
