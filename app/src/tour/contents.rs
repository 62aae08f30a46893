//! The bar of chapters, and the button that starts presenting.

use leptos::prelude::*;
use swiftscope_tour::CHAPTERS;

use super::{Navigator, Place};
use crate::ui::Icon;

/// Links to each chapter and to the running order.
pub fn contents(navigator: Navigator) -> AnyView {
    let link = move |start: Place, number: String, title: &'static str| {
        let is_here = move || match (navigator.place.get(), start) {
            (Place::Stop(chapter, _), Place::Stop(own, _)) => chapter == own,
            (here, own) => here.stop().is_none() && own.stop().is_none(),
        };
        view! {
            <a href=navigator.href(start) aria-current=move || is_here().then_some("true")>
                <b>{number}</b>
                <span>{title}</span>
            </a>
        }
        .into_any()
    };
    let chapters =
        CHAPTERS.iter().enumerate().map(|(at, it)| link(Place::Stop(at, 0), (at + 1).to_string(), it.title));
    view! {
        <nav class="tour-chapters" aria-label="Chapters">
            {chapters.collect_view()}
            {link(Place::Own(0), "+".into(), "Running order")}
        </nav>
    }
    .into_any()
}

/// Starts presenter mode at the step on show.
pub fn present_button(navigator: Navigator) -> AnyView {
    view! {
        <button class="button primary" on:click=move |_| navigator.present(true)><Icon name="present" />"Present"</button>
    }
    .into_any()
}
