//! The first screen: what this is, a place to drop an app, and the samples.

use leptos::prelude::*;
use swiftscope_state::Purpose;

use super::FileButton;
use crate::browser;
use crate::route::{Origin, Route, Screen, use_router};
use crate::session::{SAMPLES, Sample, use_opener, use_session};
use crate::ui::{Icon, Prose};

#[component]
pub(super) fn Landing() -> impl IntoView {
    let (session, router, opener) = (use_session(), use_router(), use_opener());
    let awaited = router.select(move |route| match &route.origin {
        _ if opener.with(|it| it.loads().iter().any(|load| load.purpose == Purpose::Link)) => None,
        Some(Origin::File(name)) if route.screen != Screen::Home => Some((name.clone(), route.build.clone())),
        _ => None,
    });
    let invitation = move || match awaited.get() {
        Some((name, build)) => {
            let text = match session.app.get().filter(|app| app.summary.name == name).and(build) {
                Some(build) => {
                    format!("The link was made in build `{build}`, and another of that name is open.")
                }
                None => "A link holds no part of an app, so the page needs that file again.".into(),
            };
            view! { <h2>"Drop "{name}" to follow this link"</h2><p><Prose text /></p> }.into_any()
        }
        None => view! {
            <h2>"Drop an app here"</h2>
            <p>
                "An .ipa, .app, .xcarchive or framework, or a Mach-O or ELF binary. Add its dSYM for names."
            </p>
        }
        .into_any(),
    };
    let way_back = move || {
        let app = session.app.get()?;
        let route = router.start_of(Screen::Overview);
        Some(view! { <a href=route.href()>"Back to "{app.summary.name.clone()}</a> })
    };
    view! {
        <div class="landing">
            <header>
                <h1>"See how your Swift app runs."</h1>
                <p>
                    "Layouts, calls, closures and launch cost, drawn from your binary. Files never \
                     leave this computer."
                </p>
            </header>
            <section class="drop-zone" aria-label="Open an app">
                <Mosaic />
                {invitation}
                <div class="actions">
                    <FileButton label="Choose files…" class="primary" />
                    <FileButton label="Choose a folder…" folder=true />
                </div>
                {way_back}
            </section>
            <nav class="samples" aria-label="Samples">
                {SAMPLES.iter().find(|sample| sample.is_for_running()).map(run_card)}
                {SAMPLES.iter().filter(|sample| !sample.is_for_running()).map(sample_card).collect_view()}
            </nav>
            <a class="tour-link" href=Route::default().to(Screen::Tour).href()>
                <Icon name="tour" />
                "Take the guided tour of Swift performance"
            </a>
        </div>
    }
}

fn run_card(sample: &'static Sample) -> impl IntoView {
    let origin = Some(sample.origin());
    view! {
        <a class="run-card" href=Route { screen: Screen::Run, origin, ..Route::default() }.href()>
            <Icon name="play" />
            <strong>"Watch twenty lines of Swift run"</strong>
            <span>"Frames, a closure’s box, an existential and its witness table, with their real values."</span>
        </a>
    }
}

fn sample_card(sample: &'static Sample) -> impl IntoView {
    let origin = Some(sample.origin());
    let screen = if sample.profile.is_some() { Screen::Profile } else { Screen::Overview };
    view! {
        <a href=Route { screen, origin, ..Route::default() }.href()>
            <small>"Sample"</small>
            <strong>{sample.title}</strong>
            <span><Prose text=sample.description /></span>
        </a>
    }
}

/// An emblem of scattered pages gathering into a few full ones. It shows no data.
#[component]
fn Mosaic() -> impl IntoView {
    view! { <img class="mosaic" alt="" width="312" height="72" src=browser::asset("icons/mosaic.svg") /> }
}
