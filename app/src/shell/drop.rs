//! The ways to give the page files, and the loads that they start.

use leptos::ev;
use leptos::prelude::*;
use swiftscope_state::{Load, Purpose};
use web_sys::{DragEvent, HtmlInputElement};

use crate::session::{picked_files, use_opener};
use crate::ui::{Icon, Name, ProgressLine};

/// A button that opens the browser's file picker.
#[component]
pub fn FileButton(
    label: &'static str,
    /// Further classes, such as `primary`.
    #[prop(optional)]
    class: &'static str,
    /// Whether to pick a folder.
    #[prop(optional)]
    folder: bool,
    /// What the files are for. By default they go where a drop would.
    #[prop(optional)]
    purpose: Option<Purpose>,
) -> impl IntoView {
    let opener = use_opener();
    let on_change = move |event: ev::Event| {
        let input: HtmlInputElement = event_target(&event);
        let files = picked_files(&input);
        // A menu must stay open while the picker is, or this button would be gone by now.
        if let Ok(Some(menu)) = input.closest("details.menu") {
            let _ = menu.remove_attribute("open");
        }
        if folder || !files.is_empty() {
            opener.take_picked(files, purpose);
        }
    };
    let input = view! { <input class="unseen" type="file" multiple on:change=on_change /> };
    view! { <label class=format!("button {class}")>{label}{input.attr("webkitdirectory", folder)}</label> }
}

/// Makes the whole window take drops.
#[component]
pub(super) fn DropTarget() -> impl IntoView {
    let opener = use_opener();
    // Entering a child comes before leaving its parent, so this is zero only outside the window.
    let depth = RwSignal::new(0_u32);
    let files_of =
        |event: &DragEvent| event.data_transfer().filter(|it| it.types().includes(&"Files".into(), 0));
    window_event_listener(ev::dragenter, move |event| {
        if files_of(&event).is_some() {
            *depth.write() += 1;
        }
    });
    window_event_listener(ev::dragleave, move |_| depth.update(|depth| *depth = depth.saturating_sub(1)));
    window_event_listener(ev::dragover, move |event| {
        if files_of(&event).is_some() {
            event.prevent_default();
        }
    });
    window_event_listener(ev::drop, move |event| {
        depth.set(0);
        let Some(transfer) = files_of(&event) else { return };
        event.prevent_default();
        opener.take_drop(&transfer);
    });
    view! {
        <div class="drop-veil" class:shown=move || { depth.get() > 0 } aria-hidden="true">
            <p><Icon name="drop" />"Drop to open or attach. It stays on this computer."</p>
        </div>
    }
}

/// What is being read, each with a way to stop it.
#[component]
pub(super) fn LoadingCards() -> impl IntoView {
    let opener = use_opener();
    let card = move |Load { id, name, .. }| {
        let on_cancel = Callback::new(move |()| opener.end(id));
        view! {
            <div class="loading-card" role="status">
                <h2><Name text=name /></h2>
                <ProgressLine progress=Signal::derive(move || opener.progress(id)) on_cancel />
            </div>
        }
    };
    view! { <For each=move || opener.with(|it| it.loads().to_vec()) key=|load| load.id children=card /> }
}
