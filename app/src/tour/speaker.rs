//! The speaker's window: notes, the next step and a clock, kept in step with the audience's.

use std::sync::Arc;
use std::time::Duration;

use leptos::prelude::*;
use swiftscope_tour::Slide;
use wasm_bindgen::prelude::*;
use web_sys::MessageEvent;

use super::{Place, Show};
use crate::browser;
use crate::stage::{Projection, Stride};
use crate::ui::Prose;

/// The screen that the previews are small copies of.
const SCREEN: (f64, f64) = (1280.0, 720.0);

#[wasm_bindgen]
extern "C" {
    type BroadcastChannel;
    #[wasm_bindgen(constructor)]
    fn new(name: &str) -> BroadcastChannel;
    #[wasm_bindgen(method, js_name = postMessage)]
    fn post(this: &BroadcastChannel, message: &str);
    #[wasm_bindgen(method, setter)]
    fn set_onmessage(this: &BroadcastChannel, listener: JsValue);
    #[wasm_bindgen(method)]
    fn close(this: &BroadcastChannel);
}

/// Lets the speaker's window and the audience's follow each other, while the calling component lives.
pub fn keep_in_step(show: Show) {
    let (navigator, is_speaker) = (show.navigator, show.navigator.is_speaker());
    let channel = StoredValue::new_local(BroadcastChannel::new("swiftscope-presenter"));
    // Where the other window has sent this one, which need not be told of that.
    let sent_to = StoredValue::new(None);
    let hear = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
        let message =
            serde_json::from_str::<(bool, Place, usize)>(&event.data().as_string().unwrap_or_default());
        if let Some((_, place, step)) = message.ok().filter(|(from_speaker, ..)| *from_speaker != is_speaker)
        {
            sent_to.set_value(Some((place, step)));
            navigator.show_at(place, step);
        }
    });
    channel.read_value().set_onmessage(hear.into_js_value());
    let here = Memo::new(move |_| (!show.is_loading.get()).then(|| (navigator.place.get(), show.step.get())));
    Effect::new(move |last: Option<Option<(Place, usize)>>| {
        let Some((place, step)) = here.get() else { return last.flatten() };
        // A window that has just opened must not pull the other back.
        if last.flatten().is_some() && sent_to.write_value().take() != Some((place, step)) {
            channel.read_value().post(&serde_json::to_string(&(is_speaker, place, step)).unwrap_or_default());
        }
        Some((place, step))
    });
    on_cleanup(move || _ = channel.try_with_value(BroadcastChannel::close));
}

/// The whole window.
pub fn speaker(show: Show) -> AnyView {
    let (scene, step) = (show.scene(), show.step);
    let (start, now) = (RwSignal::new(browser::now()), RwSignal::new(browser::now()));
    if let Ok(clock) = set_interval_with_handle(move || now.set(browser::now()), Duration::from_millis(500)) {
        on_cleanup(move || clock.clear());
    }
    let elapsed = move || {
        let seconds = ((now.get() - start.get()) / 1000.0) as u64;
        format!("{}:{:02}", seconds / 60, seconds % 60)
    };
    let preview = |slide: Signal<Arc<Slide>>, step: Signal<usize>| {
        view! { <Projection slide position=Signal::derive(move || step.get() as f64) of_screen=SCREEN /> }
            .into_any()
    };
    let is_last = Memo::new(move |_| step.get() + 1 >= scene.read().steps.len());
    let next = move || match (is_last.get(), show.navigator.neighbour(Stride::Forward)) {
        (false, _) => preview(show.slide.into(), Signal::derive(move || step.get() + 1)),
        (true, Some(place)) => {
            preview(Signal::derive(move || show.slide_at(place).unwrap_or_default()), 0.into())
        }
        (true, None) => view! { <p>"The end"</p> }.into_any(),
    };
    let notes = move || {
        let stop = show.navigator.place.get().stop();
        view! { <Prose text=stop.map_or_else(|| show.slide.read().notes.clone(), |stop| stop.opening.into()) /> }
    };
    view! {
        <div class="speaker">
            <header>
                <h1>{move || view! { <Prose text=show.slide.read().title.clone() /> }}</h1>
                <span>{move || format!("Step {} of {}", step.get() + 1, scene.read().steps.len())}</span>
                <button class="button quiet" title="Start the clock again" on:click=move |_| start.set(browser::now())>
                    <time>{elapsed}</time>
                </button>
            </header>
            <section aria-label="Now"><h2>"Now"</h2>{preview(show.slide.into(), step)}{show.status()}</section>
            <section aria-label="Next"><h2>"Next"</h2>{next}</section>
            <section aria-label="Notes" class="speaker-notes">{notes}</section>
        </div>
    }
    .into_any()
}
