//! Keeps the keyboard's focus somewhere useful.

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;

/// The first tab stop of the page, which shows only while it has the focus.
#[component]
pub fn SkipButton() -> impl IntoView {
    view! { <button class="button primary skip" on:click=|_| focus_content()>"Skip to the content"</button> }
}

/// A new view may replace the control that led to it. Each time `view` changes, the content takes over from that.
pub fn catch_focus_after<T: Clone + PartialEq + Send + Sync + 'static>(view: Memo<T>) {
    let catch = || {
        if document().active_element().is_none_or(|focused| focused.tag_name() == "BODY") {
            focus_content();
        }
    };
    Effect::watch(move || view.get(), move |_, _, _| request_animation_frame(catch), false);
}

fn focus_content() {
    if let Ok(Some(main)) = document().query_selector("main") {
        // On a narrow screen the browser would scroll the bars out of sight.
        let (left, top) = (window().scroll_x(), window().scroll_y());
        let _ = main.unchecked_ref::<HtmlElement>().focus();
        window().scroll_to_with_x_and_y(left.unwrap_or_default(), top.unwrap_or_default());
    }
}
