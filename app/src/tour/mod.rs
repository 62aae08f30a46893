//! The guided tour and the speaker's running order, on the page and in presenter mode.

mod contents;
mod editor;
mod figure;
mod library;
mod order;
mod place;
mod presenter;
mod reader;
mod speaker;

use std::sync::Arc;

use leptos::prelude::*;
use library::Library;
pub use order::{Order, PinButton};
use place::{Navigator, Place};
use swiftscope_tour::Slide;

use crate::route::use_router;
use crate::ui::Notices;

/// The slide on show and the way through it, for each way of showing it.
#[derive(Clone, Copy)]
struct Show {
    navigator: Navigator,
    library: Library,
    order: Order,
    /// The latest slide that was ready.
    slide: Memo<Arc<Slide>>,
    /// Within that slide.
    step: Signal<usize>,
    /// Why the place has no slide, if it failed.
    failure: Memo<Option<String>>,
    is_loading: Memo<bool>,
}

/// The Tour screen.
#[component]
pub fn Tour() -> impl IntoView {
    let (router, order, library) = (use_router(), order::use_order(), Library::new());
    let navigator = Navigator::new(router, order, expect_context::<Notices>());
    let place = navigator.place;
    Effect::new(move || {
        let here = place.get();
        [Some(here), here.next(0), here.previous()]
            .into_iter()
            .flatten()
            .for_each(|place| library.load(place));
    });

    let outcome = Memo::new(move |_| match place.get() {
        Place::Own(_) if order.is_restoring.get() => None,
        Place::Own(index) => Some(Ok(order.slide(index).unwrap_or_default())),
        stop => library.get(stop).map(|loaded| loaded.map(|loaded| loaded.slide)),
    });
    let slide = Memo::new(move |old: Option<&Arc<Slide>>| match outcome.get() {
        Some(ready) => ready.unwrap_or_default(),
        None => old.cloned().unwrap_or_default(),
    });
    let is_loading = Memo::new(move |_| outcome.read().is_none());
    let wanted_step = router.select(|route| route.step);
    let step = Memo::new(move |old: Option<&usize>| match old {
        Some(&old) if is_loading.get() => old,
        _ => wanted_step.get().min(slide.read().scene.steps.len().saturating_sub(1)),
    });
    // Going back asks for a step beyond the end, since the slide may not be there yet.
    Effect::new(move || {
        if !is_loading.get() && wanted_step.get() != step.get() {
            navigator.show_step(step.get_untracked());
        }
    });
    let failure = Memo::new(move |_| outcome.get()?.err());
    let show = Show { navigator, library, order, slide, step: step.into(), failure, is_loading };

    crate::ui::catch_focus_after(navigator.is_presenting);
    let is_own = Memo::new(move |_| matches!(place.get(), Place::Own(_)));
    let page = move || {
        let body = move || if is_own.get() { editor::editor(show) } else { reader::reader(show) };
        view! { <div class="tour">{contents::contents(navigator)}{body}</div> }.into_any()
    };
    move || if navigator.is_presenting.get() { presenter::presenter(show) } else { page() }
}

impl Show {
    /// The slide at any place, if it is ready.
    fn slide_at(self, place: Place) -> Option<Arc<Slide>> {
        match place {
            Place::Own(index) => self.order.slide(index),
            stop => Some(self.library.get(stop)?.ok()?.slide),
        }
    }

    /// Says that the slide is on its way, or why it will not come.
    fn status(self) -> AnyView {
        let retry = move |_| self.library.retry(self.navigator.place.get_untracked());
        let failed = move |text: String| {
            view! {
                <div class="work failed" role="alert">
                    <p><crate::ui::Prose text /></p>
                    <button class="button" on:click=retry>"Try again"</button>
                </div>
            }
        };
        view! {
            {move || self.is_loading.get().then(|| view! { <p class="tour-loading working" role="status">"Reading the sample…"</p> })}
            {move || self.failure.get().map(failed)}
        }
        .into_any()
    }
}
