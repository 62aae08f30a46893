//! A slide's Swift source, highlighted, with the step's line marked.

use std::ops::Range;

use leptos::html::Div;
use leptos::prelude::*;
use swiftscope_tour::highlight;

use super::Show;
use crate::browser;

/// The height of a line in font sizes, as the style sheet has it for a projector.
const LINE_HEIGHT: f64 = 1.3;

fn marked(show: Show) -> Memo<Option<usize>> {
    Memo::new(move |_| *show.slide.read().lines.get(show.step.get())?)
}

/// The lines in `range`, which are built anew only when it or the text changes.
fn lines(show: Show, range: Memo<Range<usize>>) -> impl IntoView {
    let text =
        Memo::new(move |_| show.slide.read().source.as_ref().map(|it| it.text.clone()).unwrap_or_default());
    let marked = marked(show);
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
    move || {
        text.read()
            .lines()
            .enumerate()
            .skip(range.get().start)
            .take(range.get().len())
            .map(line)
            .collect_view()
    }
}

/// The whole file, which scrolls to keep the marked line in sight.
pub fn whole(show: Show) -> AnyView {
    let (pane, marked) = (NodeRef::<Div>::new(), marked(show));
    let name = Memo::new(move |_| show.slide.read().source.as_ref().map(|source| source.name.clone()));
    Effect::new(move || {
        name.track();
        let Some((pane, index)) = pane.get().zip(marked.get()) else { return };
        request_animation_frame(move || {
            let Ok(Some(line)) = pane.query_selector("[aria-current]") else { return };
            let (height, shown) = (line.get_bounding_client_rect().height(), f64::from(pane.client_height()));
            let (top, scrolled) = (index as f64 * height, f64::from(pane.scroll_top()));
            if top < scrolled + height || top > scrolled + shown - 4.0 * height {
                pane.set_scroll_top((top - shown / 2.5) as i32);
            }
        });
    });
    view! {
        <figure class="source">
            <figcaption>{name}</figcaption>
            <div class="source-lines" tabindex="0" role="group" aria-label="Source" node_ref=pane>
                {lines(show, Memo::new(|_| 0..usize::MAX))}
            </div>
        </figure>
    }
    .into_any()
}

/// As many lines around the marked one as the style sheet gives it room for.
pub fn excerpt(show: Show) -> AnyView {
    let pane = NodeRef::<Div>::new();
    let size = browser::use_size(pane);
    let range = Memo::new(move |_| {
        let font = pane
            .get()
            .and_then(|pane| window().get_computed_style(&pane).ok()??.get_property_value("font-size").ok());
        let font = font.and_then(|font| font.trim_end_matches("px").parse().ok()).unwrap_or(f64::MAX);
        show.slide
            .read()
            .source_window(show.step.get(), ((size.get().1 + 1.0) / (font * LINE_HEIGHT)) as usize)
    });
    view! { <div class="source"><div class="source-lines" node_ref=pane>{lines(show, range)}</div></div> }
        .into_any()
}
