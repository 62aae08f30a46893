//! The ways to give the build that the open app is compared with.

use leptos::prelude::*;

use crate::session::{Sample, use_opener, use_session};
use crate::shell::FileButton;
use crate::ui::Icon;

/// Asks for the other build.
#[component]
pub(super) fn Invitation() -> impl IntoView {
    let opener = use_opener();
    let open = use_session().app.get_untracked();
    let name = open.as_ref().map(|app| app.summary.name.clone());
    let twin = open.and_then(|app| Sample::of(&app.origin)?.twin()).map(|twin| {
        let compare = move |_| opener.compare_with(twin);
        view! { <button class="link" on:click=compare>"Compare with “"{twin.title}"”"</button> }
    });
    view! {
        <header class="heading">
            <h1>"Compare"</h1>
            <p>"What was added, removed or grew, and whether the linker obeyed."</p>
        </header>
        <section class="drop-zone" aria-label="Open another build">
            <Icon name="compare" />
            <h2>"Drop another build of "{name}</h2>
            <p>"An older or a newer one, or a saved report. For a relinked build, add its order file."</p>
            <div class="actions">
                <FileButton label="Choose files…" class="primary" />
                <FileButton label="Choose a folder…" folder=true />
            </div>
            {twin}
        </section>
    }
}
