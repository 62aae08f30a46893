//! Two builds side by side.

use leptos::prelude::*;
use swiftscope_model::ImageId;

/// Compares one image of the open app with another build of it.
#[component]
pub fn Compare(image: ImageId) -> impl IntoView {
    let _ = image;
    view! {
        <article class="pane">
            <h1>"Compare"</h1>
            <p class="callout">"Comparing builds is not in the page yet."</p>
        </article>
    }
}
