//! The slide on show, on the page.

use std::sync::Arc;

use leptos::prelude::*;
use swiftscope_model::Scene;

use super::Show;
use crate::stage::{Caption, Figure, Stride, Timeline};
use crate::ui::Prose;

/// What a slide shows.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// Nothing yet.
    Blank,
    Scene,
    Card,
}

impl Show {
    fn kind(self) -> Memo<Kind> {
        Memo::new(move |_| match &**self.slide.read() {
            slide if slide.scene.steps.is_empty() => Kind::Blank,
            slide if slide.is_card() => Kind::Card,
            _ => Kind::Scene,
        })
    }

    pub(super) fn scene(self) -> Signal<Arc<Scene>> {
        Memo::new(move |_| Arc::new(self.slide.read().scene.clone())).into()
    }
}

/// The slide with its timeline, which runs on into the slides around it.
pub fn figure(show: Show) -> AnyView {
    let (kind, scene, step) = (show.kind(), show.scene(), show.step);
    // While a slide is on its way the one before still shows, and must not take its keys.
    let is_ready = move || !show.is_loading.get_untracked();
    let on_step = Callback::new(move |step| _ = is_ready().then(|| show.navigator.show_step(step)));
    let on_beyond = Callback::new(move |stride: Stride| _ = is_ready().then(|| show.navigator.leave(stride)));
    let steps = Signal::derive(move || scene.read().steps.len());
    let stage = move || match kind.get() {
        Kind::Blank => ().into_any(),
        Kind::Scene => view! { <Figure slide=show.slide step on_step on_beyond can_pin=false /> }.into_any(),
        Kind::Card => view! {
            <section class="stage tour-card">
                <div class="stage-words"><Caption scene step /></div>
                <Timeline steps step on_step on_beyond />
            </section>
        }
        .into_any(),
    };
    // A new kind of slide brings a new caption element, whose first sentence no screen reader announces.
    let first_words = move || {
        kind.track();
        untrack(|| {
            scene.read().steps.get(step.get()).map(|step| view! { <Prose text=step.caption.clone() /> })
        })
    };
    view! {
        <p class="unseen" aria-live="polite" aria-atomic="true">{first_words}</p>
        <div aria-busy=move || show.is_loading.get().to_string()>{stage}</div>
    }
    .into_any()
}
