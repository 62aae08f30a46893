//! A slide on the page: its source and its output, beside its stage.

use std::sync::Arc;

use leptos::html::Div;
use leptos::prelude::*;
use swiftscope_model::format;
use swiftscope_tour::{Slide, highlight};

use super::{Stage, Stride};

/// Of a longer file, the lines around the marked one are in the page.
const MOST_LINES: usize = 400;

/// A slide at one of its steps. See [`Stage`] for what is handed on to that.
#[component]
pub fn Figure(
    #[prop(into)] slide: Signal<Arc<Slide>>,
    /// From 0.
    #[prop(into)]
    step: Signal<usize>,
    #[prop(into)] on_step: Callback<usize>,
    #[prop(optional, into)] on_beyond: Option<Callback<Stride>>,
    #[prop(optional, into)] bar: Option<ViewFn>,
    /// What is pinned and exported, if that is more than the slide on show.
    #[prop(optional, into)]
    whole: Option<Callback<(), Slide>>,
    #[prop(default = true)] can_pin: bool,
) -> impl IntoView {
    let scene = Memo::new(move |_| Arc::new(slide.read().scene.clone()));
    let whole = whole.unwrap_or_else(|| Callback::new(move |()| Slide::clone(&slide.read_untracked())));
    let has_source = Memo::new(move |_| slide.read().source.is_some());
    let output = Memo::new(move |_| scene.read().steps.get(step.get()).map(|step| step.output.clone()));
    let console = move || {
        let lines = output.get().filter(|text| !text.is_empty())?;
        let text = lines.lines().map(format::printable).collect::<Vec<_>>().join("\n");
        Some(
            view! { <figure class="source console"><figcaption>"Output"</figcaption><pre>{text}</pre></figure> },
        )
    };
    view! {
        <div class="figure-frame">
            <div class="slide-figure" class:with-source=has_source>
                <div class="slide-text">{move || has_source.get().then(|| source(slide, step))}{console}</div>
                <Stage scene step on_step nostrip:on_beyond=on_beyond nostrip:bar=bar slide=whole can_pin />
            </div>
        </div>
    }
}

/// The file, which scrolls to keep the marked line in sight.
fn source(slide: Signal<Arc<Slide>>, step: Signal<usize>) -> AnyView {
    let pane = NodeRef::<Div>::new();
    let file = Memo::new(move |_| slide.read().source.clone().unwrap_or_default());
    let marked = Memo::new(move |_| *slide.read().lines.get(step.get())?);
    let first = Memo::new(move |old: Option<&usize>| {
        let (first, Some(line)) = (old.copied().unwrap_or(0), marked.get()) else { return 0 };
        if (first..first + MOST_LINES).contains(&line) { first } else { line.saturating_sub(MOST_LINES / 2) }
    });
    Effect::new(move || {
        file.track();
        let Some((pane, index)) = pane.get().zip(marked.get()) else { return };
        let row = index.saturating_sub(first.get()) as f64;
        request_animation_frame(move || {
            let Ok(Some(line)) = pane.query_selector("[aria-current]") else { return };
            let (height, shown) = (line.get_bounding_client_rect().height(), f64::from(pane.client_height()));
            let (top, scrolled) = (row * height, f64::from(pane.scroll_top()));
            if top < scrolled + height || top > scrolled + shown - 3.0 * height {
                pane.set_scroll_top((top - shown / 2.5) as i32);
            }
        });
    });
    let line = move |(index, line): (usize, &str)| {
        let token = |(token, text): (highlight::Token, &str)| {
            let token: &str = token.into();
            view! { <span data-token=token>{text.to_owned()}</span> }
        };
        view! {
            <div class="source-line" data-number=index + 1 aria-current=move || (marked.get() == Some(index)).then_some("true")>
                {highlight::tokens(line).map(token).collect_view()}
            </div>
        }
    };
    let lines = move || {
        file.read().text.lines().enumerate().skip(first.get()).take(MOST_LINES).map(line).collect_view()
    };
    view! {
        <figure class="source">
            <figcaption>{move || file.read().name.clone()}</figcaption>
            <div class="source-lines" tabindex="0" role="group" aria-label="Source" node_ref=pane>{lines}</div>
        </figure>
    }
    .into_any()
}
