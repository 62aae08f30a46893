//! A chapter of the tour, on the page.

use leptos::prelude::*;
use leptos::task::spawn_local_scoped_with_cancellation;
use swiftscope_tour::{CHAPTERS, CREDITS, Credit, Destination, Stop, find_example};

use super::{PinButton, Place, Show, contents, figure};
use crate::route::{Origin, Route, following, use_router};
use crate::session::use_session;
use crate::ui::{Notices, Prose};

/// The chapter's stops, the one on show, and the ways on from it.
pub fn reader(show: Show) -> AnyView {
    let navigator = show.navigator;
    let chapter = Memo::new(move |_| match navigator.place.get() {
        Place::Stop(chapter, _) => chapter,
        Place::Own(_) => 0,
    });
    let stops = move || {
        let chapter = chapter.get();
        let link = |(index, stop): (usize, &Stop)| {
            let place = Place::Stop(chapter, index);
            let is_here = move || (navigator.place.get() == place).then_some("true");
            view! { <a href=navigator.href(place) aria-current=is_here><Prose text=stop.title /></a> }
        };
        CHAPTERS[chapter].stops.iter().enumerate().map(link).collect_view()
    };
    let title = move || navigator.place.get().stop().map(|stop| view! { <Prose text=stop.title /> });
    let slide = Callback::new(move |()| (*show.slide.get_untracked()).clone());
    let has_slide = move || !show.is_loading.get() && show.failure.read().is_none();
    view! {
        <nav class="tour-stops" aria-label="Stops of this chapter">{stops}</nav>
        <header class="tour-head">
            <h1>{title}</h1>
            {own_example(show)}
            {move || sample_link(show)}
            {move || has_slide().then(|| view! { <PinButton slide /> })}
            {contents::present_button(navigator)}
        </header>
        {show.status()}
        {figure::figure(show)}
        {credits()}
    }
    .into_any()
}

fn sample_link(show: Show) -> Option<AnyView> {
    let (sample, destination) = show.library.get(show.navigator.place.get())?.ok()?.origin?;
    let start = Route { origin: Some(Origin::Sample(sample.key().into())), ..Route::default() };
    let route = match destination {
        Destination::Row(link) => following(&start, &link),
        Destination::Run(run) => start.running(run),
    };
    // In this tab the sample would take the place of the reader's own app.
    let has_own_app =
        use_session().app.read().as_ref().is_some_and(|app| matches!(app.origin, Origin::File(_)));
    let target = has_own_app.then_some("_blank");
    Some(
        view! { <a class="button quiet" href=route.href() target=target>"Open in the sample"</a> }.into_any(),
    )
}

fn own_example(show: Show) -> AnyView {
    let (session, router, notices) = (use_session(), use_router(), expect_context::<Notices>());
    let is_searching = RwSignal::new(false);
    let stop = move || {
        show.navigator.place.get().stop().filter(|stop| stop.has_example() && session.app.read().is_some())
    };
    let search = move |_| {
        let Some(stop) = stop().filter(|_| !is_searching.get()) else { return };
        is_searching.set(true);
        spawn_local_scoped_with_cancellation(async move {
            let found =
                find_example(stop, router.images()[0], async |request| session.answer(request).await).await;
            is_searching.set(false);
            match found {
                Ok(Some(link)) => router.follow(&link),
                Ok(None) => notices
                    .tell("No example found", "Nothing near the top of this image's list has this scene."),
                Err(reason) => notices.fail("No example found", reason),
            }
        });
    };
    let label = move || if is_searching.get() { "Looking…" } else { "Show this in my app" };
    view! { <button class="button" hidden=move || stop().is_none() on:click=search>{label}</button> }
        .into_any()
}

fn credits() -> AnyView {
    let credit = |credit: &Credit| view! { <li><cite>{credit.title}</cite>", "{credit.by}</li> };
    view! {
        <details class="tour-credits">
            <summary>"Credits"</summary>
            <p>"The tour tells in its own words, and with what today’s compiler emits, what these explain:"</p>
            <ul>{CREDITS.iter().map(credit).collect_view()}</ul>
        </details>
    }
    .into_any()
}
