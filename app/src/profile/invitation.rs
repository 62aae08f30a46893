//! How to get a profile, where the app has none.

use leptos::prelude::*;
use swiftscope_model::EXPORT_COMMAND;
use swiftscope_state::Purpose;

use crate::route::{Route, Screen};
use crate::session::SAMPLES;
use crate::shell::FileButton;
use crate::ui::CopyButton;

#[component]
pub(super) fn Invitation(is_saved: bool) -> impl IntoView {
    let ways = [
        ("Record with the Time Profiler of Instruments, save, and export", EXPORT_COMMAND),
        ("On Linux", "perf record -g ./app && perf script > profile.txt"),
    ];
    let way = |(label, command): (&'static str, &'static str)| {
        view! { <div><dt>{label}</dt><dd><code>{command}</code><CopyButton text=command.into() /></dd></div> }
    };
    let sample = SAMPLES.iter().find(|sample| sample.profile.is_some()).map(|sample| {
        let route = Route { screen: Screen::Profile, origin: Some(sample.origin()), ..Route::default() };
        view! { <a class="button" href=route.href()>"See a sample"</a> }
    });
    view! {
        <section class="drop-zone">
            <h1>{if is_saved { "Open the app, and drop a profile of it" } else { "Drop a profile of this build" }}</h1>
            <p>"A profile knows how often, and the binary knows why. Together they give the line that boxes, casts or retains most."</p>
            <div class="actions">
                {(!is_saved).then(|| view! { <FileButton label="Choose a profile…" class="primary" purpose=Purpose::Attach /> })}
                {sample}
            </div>
        </section>
        <dl class="ways">{ways.map(way).into_iter().collect_view()}</dl>
        <p class="note">"Folded stacks work too. Add the dSYM for lines, and your Swift files to read them here."</p>
    }
}
