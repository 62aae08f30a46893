//! The keys of a keyboard or a clicker that move through time.

use leptos::ev::{self, KeyboardEvent};
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::Element;

/// One move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stride {
    /// To the step before.
    Back,
    /// To the next step.
    Forward,
}

fn is_within(event: &KeyboardEvent, selector: &str) -> bool {
    let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
    target.is_some_and(|target| target.closest(selector).ok().flatten().is_some())
}

/// Whether a key is meant for a field, for the browser, or for whatever has handled it already.
pub fn is_typing(event: &KeyboardEvent) -> bool {
    let is_shortcut = event.alt_key() || event.ctrl_key() || event.meta_key();
    is_shortcut
        || event.default_prevented()
        || is_within(event, "input:not(.timeline input), select, textarea")
}

/// Calls `stride` for the arrow keys, Page Up, Page Down and Space, while the calling component lives.
pub fn on_stride(stride: impl Fn(Stride) + 'static) {
    let listener = window_event_listener(ev::keydown, move |event| {
        // Choosing a field's suggestion sends an event that has no key to read.
        if is_typing(&event) {
            return;
        }
        let wanted = match event.key().as_str() {
            " " if is_within(&event, "button, summary") => return,
            " " if event.shift_key() => Stride::Back,
            "ArrowLeft" | "PageUp" => Stride::Back,
            "ArrowRight" | "PageDown" | " " => Stride::Forward,
            _ => return,
        };
        event.prevent_default();
        stride(wanted);
    });
    on_cleanup(move || listener.remove());
}
