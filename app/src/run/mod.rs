//! The Run view: the app's own code, step by step.

mod bar;
mod costs;
mod player;
mod start;

use leptos::prelude::*;
use swiftscope_model::{Request, RunRequest, RunStart, RunSummary, Starts};

use crate::route::use_router;
use crate::session::{Status, use_session};
use crate::ui::{CopyButton, Prose, WorkStatus};

const BUILD_LINE: &str = "swiftc -g -target arm64-apple-macos14 main.swift -o main";

/// Runs the image and the function that the route names.
#[component]
pub fn Run() -> impl IntoView {
    let (router, session, words) = (use_router(), use_session(), RwSignal::new(String::new()));
    let image = router.image();
    let start = router.select(move |route| route.run_start(image.get()));
    let starts =
        session.ask::<Starts>(move || Some(Request::Run(RunRequest::Starts(start.get(), words.get()))));
    let runnable = Memo::new(move |_| {
        let is_library = starts.value.get().is_some_and(|starts| !starts.has_entry_point);
        Some(start.get()).filter(|start| start.function.is_some() || !is_library)
    });
    // Each run has a view of its own, so a new start cancels the last.
    let body = move || match runnable.get() {
        Some(start) => view! { <Started start /> }.into_any(),
        None => help("This image is a library, so it has no entry point. Choose one of its functions."),
    };
    view! {
        <article class="pane run" aria-label="Run" tabindex="0">
            <header class="run-head">
                <h1>"Run"</h1>
                <start::Chooser start starts=starts.value words />
            </header>
            {body}
        </article>
    }
}

#[component]
fn Started(start: RunStart) -> impl IntoView {
    let request = Request::Run(RunRequest::Summary(start.clone()));
    let summary = use_session().ask::<RunSummary>(move || Some(request.clone()));
    let has_failed = Memo::new(move |_| matches!(*summary.work.status.read(), Status::Failed(_)));
    let body = move || {
        let summary = summary.value.get()?;
        let advice =
            "This build has no debug information, so there are no lines or variables. Drop its dSYM.";
        let failure = summary.failure.clone().map(|text| {
            view! { <p class="callout warning" role="status"><Prose text /></p> }
        });
        Some(view! {
            <player::Player start=start.clone() summary=summary.clone() />
            {failure}
            {(!summary.has_lines).then(|| help(advice))}
            <costs::Costs start=start.clone() summary />
        })
    };
    view! {
        <WorkStatus work=summary.work />
        {move || has_failed.get().then(|| help(""))}
        {body}
    }
}

/// Some advice, and how to build a program that runs here.
fn help(advice: &'static str) -> AnyView {
    view! {
        <section class="callout run-help">
            {(!advice.is_empty()).then(|| view! { <p>{advice}</p> })}
            <p>"To watch a program of your own, build it so, and drop it with its dSYM and its source:"</p>
            <p><code>{BUILD_LINE}</code><CopyButton text=BUILD_LINE.into() /></p>
        </section>
    }
    .into_any()
}
