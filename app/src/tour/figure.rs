//! A slide on the page: its source beside its stage.

use std::sync::Arc;

use leptos::prelude::*;
use swiftscope_model::{Ordering, PageGrid as Grid, Scene};
use swiftscope_tour::PagesFrame;

use super::{Show, source};
use crate::page_grid::{Highlight, PageGrid, TableForm};
use crate::stage::{Stage, Stride, Timeline, Words};
use crate::ui::Prose;

/// What a slide shows.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// Nothing yet.
    Blank,
    Boxes,
    Pages,
    Card,
}

impl Show {
    pub(super) fn kind(self) -> Memo<Kind> {
        Memo::new(move |_| match &**self.slide.read() {
            slide if slide.scene.steps.is_empty() => Kind::Blank,
            slide if slide.pages.is_some() => Kind::Pages,
            slide if slide.is_card() => Kind::Card,
            _ => Kind::Boxes,
        })
    }

    pub(super) fn scene(self) -> Signal<Arc<Scene>> {
        Memo::new(move |_| Arc::new(self.slide.read().scene.clone())).into()
    }

    fn grid(self) -> Memo<Arc<Grid>> {
        Memo::new(move |_| {
            Arc::new(self.slide.read().pages.as_ref().map(|it| it.grid.clone()).unwrap_or_default())
        })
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
        Kind::Boxes => view! { <Stage scene step on_step on_beyond /> }.into_any(),
        kind => view! {
            <section class="stage" class:tour-card=kind == Kind::Card>
                {(kind == Kind::Pages).then(|| pages(show, 320.0, 1.0))}
                <Words scene step />
                <Timeline steps step on_step on_beyond />
                {move || scene.read().note.clone().map(|text| view! { <p class="note"><Prose text /></p> })}
                {(kind == Kind::Pages).then(|| view! { <TableForm grid=show.grid() /> })}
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

/// The slide's heatmap, whose cells stand at most `height` tall before it is enlarged by `zoom`.
pub fn pages(show: Show, height: f64, zoom: f64) -> AnyView {
    let grid = show.grid();
    let frame: Memo<PagesFrame> = Memo::new(move |_| {
        show.slide
            .read()
            .pages
            .as_ref()
            .and_then(|it| it.frames.get(show.step.get()).cloned())
            .unwrap_or_default()
    });
    let ordering: Memo<Ordering> = Memo::new(move |_| frame.read().ordering);
    let highlight =
        Signal::derive(move || frame.get().lit.map(|lit| Highlight::Pages(lit.into_iter().collect())));
    let ringed = Signal::derive(move || frame.get().ringed);
    view! { <PageGrid grid ordering highlight ringed height zoom /> }.into_any()
}
