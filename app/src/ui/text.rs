//! Sentences, names and figures.

use leptos::prelude::*;
use swiftscope_model::{Figure, Refusal, format};

/// A sentence whose text between backticks is code.
#[component]
pub fn Prose(#[prop(into)] text: String) -> impl IntoView {
    let part = |(index, part): (usize, &str)| match index % 2 {
        0 => part.to_owned().into_any(),
        _ => view! { <code>{part.to_owned()}</code> }.into_any(),
    };
    text.split('`').enumerate().map(part).collect_view()
}

/// A name on one line, which loses its middle if it has no room: both ends of a Swift name matter.
#[component]
pub fn Name(#[prop(into)] text: String) -> impl IntoView {
    let text = format::printable(&format::shorten(&text, 400));
    let (head, tail) = text.split_at(tail_start(&text));
    let (head, tail) = (head.to_owned(), tail.to_owned());
    view! { <span class="name" title=text><span>{head}</span><span>{tail}</span></span> }
}

/// Where the part that is never cut begins: at the start of a word, if one is near the end.
fn tail_start(text: &str) -> usize {
    const TAIL: std::ops::Range<usize> = 7..16;
    if text.len() < TAIL.end + TAIL.start {
        return text.len();
    }
    let near_end = || text.char_indices().rev().take(TAIL.end).skip(TAIL.start);
    let starts_word =
        |(index, letter): &(usize, char)| letter.is_uppercase() || text[..*index].ends_with(['.', ' ', '(']);
    let word = near_end().filter(starts_word).last();
    word.or(near_end().last()).map_or(text.len(), |(index, _)| index)
}

/// A figure, drawn by how it is known.
#[component]
pub fn FigureText(figure: Figure) -> impl IntoView {
    let title = figure.reason.clone().unwrap_or_else(|| figure.known.label().into());
    view! { <span class="figure" data-known=figure.known.label() title=title>{figure.to_string()}</span> }
}

/// Why a file was not used. The message names the file, so its path is added only if it says more.
#[component]
pub fn RefusalText(refusal: Refusal) -> impl IntoView {
    let Refusal { path, message, .. } = refusal;
    view! { <Prose text=message />{path.contains('/').then(|| view! { <small class="path">{path}</small> })} }
}
