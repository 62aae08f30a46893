//! A slide on the page: its source beside its stage.

use std::sync::Arc;

use leptos::prelude::*;
use swiftscope_model::Scene;

use super::{Show, source};
use crate::stage::{Caption, Stage, Stride, Timeline};
use crate::ui::Prose;

/// What a slide shows.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// Nothing yet.
    Blank,
    Scene,
    Card,
}

impl Show {
    pub(super) fn kind(self) -> Memo<Kind> {
        Memo::new(move |_| match &**self.slide.read() {
            slide if slide.scene.steps.is_empty() => Kind::Blank,
            slide if slide.is_card() => Kind::Card,
            _ => Kind::Scene,
        })
    }

    pub(super) fn scene(self) -> Signal<Arc<Scene>> {
        Memo::new(move |_| Arc::new(self.slide.read().scene.clone())).into()
    }

    pub(super) fn has_source(self) -> Memo<bool> {
        Memo::new(move |_| self.slide.read().source.is_some())
    }
}

/// The slide with its timeline, which runs on into the slides around it.
pub fn figure(show: Show) -> AnyView {
    let (kind, scene, step, has_source) = (show.kind(), show.scene(), show.step, show.has_source());
    // While a slide is on its way the one before still shows, and must not take its keys.
    let is_ready = move || !show.is_loading.get_untracked();
    let on_step = Callback::new(move |step| _ = is_ready().then(|| show.navigator.show_step(step)));
    let on_beyond = Callback::new(move |stride: Stride| _ = is_ready().then(|| show.navigator.leave(stride)));
    let steps = Signal::derive(move || scene.read().steps.len());
    let stage = move || match kind.get() {
        Kind::Blank => ().into_any(),
        Kind::Scene => view! { <Stage scene step on_step on_beyond slide=show.slide /> }.into_any(),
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
        <div class="tour-figure" class:with-source=has_source aria-busy=move || show.is_loading.get().to_string()>
            {move || has_source.get().then(|| source::whole(show))}
            {stage}
        </div>
    }
    .into_any()
}
