//! The first screen: what this is, a place to drop an app, and the samples.

use leptos::prelude::*;

use super::FileButton;
use crate::browser;
use crate::route::{Origin, Route, Screen, use_router};
use crate::session::{SAMPLES, Sample, use_session};
use crate::ui::{Icon, Prose};

#[component]
pub(super) fn Landing() -> impl IntoView {
    let session = use_session();
    let awaited = use_router().select(|route| match &route.origin {
        Some(Origin::File(name)) if route.screen != Screen::Home => Some(name.clone()),
        _ => None,
    });
    let invitation = move || match awaited.get() {
        Some(name) => view! {
            <h2>"Drop "{name}" to follow this link"</h2>
            <p>"A link holds no part of an app, so the page needs that file again."</p>
        }
        .into_any(),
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
        let route = Route {
            screen: Screen::Overview,
            origin: Some(app.origin.clone()),
            arch: app.arch,
            ..Route::default()
        };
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
            <nav class="samples" aria-label="Samples">{SAMPLES.iter().map(sample_card).collect_view()}</nav>
            <a class="tour-link" href=Route::default().to(Screen::Tour).href()>
                <Icon name="tour" />
                "Take the guided tour of Swift performance"
            </a>
        </div>
    }
}

fn sample_card(sample: &'static Sample) -> impl IntoView {
    let origin = Some(Origin::Sample(sample.key.into()));
    view! {
        <a href=Route { screen: Screen::Overview, origin, ..Route::default() }.href()>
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
