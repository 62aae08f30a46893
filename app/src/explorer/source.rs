//! The user's source: its text, and the lines around the one that a scene is at.

use std::sync::Arc;

use leptos::prelude::*;
use swiftscope_model::{Detail, SourceLine, format};
use swiftscope_state::{Origin, excerpt};
use swiftscope_tour::{highlight, sources};
use wasm_bindgen_futures::JsFuture;

use super::costs;
use crate::session::{use_opener, use_session};

/// Far above any file that a person or a generator writes.
const MOST_SOURCE_BYTES: u64 = 32 << 20;

/// The text of the file with that path in the build, or why that cannot be had; none if it is not at hand.
pub fn use_source(path: Signal<Option<String>>) -> Signal<Option<Result<String, String>>> {
    let (opener, session) = (use_opener(), use_session());
    let text = LocalResource::new(move || {
        let path = path.get();
        let is_sample = session.app.get().is_some_and(|app| matches!(app.origin, Origin::Sample(_)));
        let name = path.as_ref().filter(|_| is_sample).and_then(|path| path.rsplit('/').next());
        let built_in = name.and_then(|name| sources::text(name).ok());
        let blob = path.as_ref().and_then(|path| opener.with(|it| Some(it.source(path)?.blob.clone())));
        async move {
            let Some(blob) = blob else { return (path, built_in.map(|text| Ok(text.to_owned()))) };
            if blob.size() as u64 > MOST_SOURCE_BYTES {
                let limit = format::bytes(MOST_SOURCE_BYTES);
                return (path, Some(Err(format!("is larger than the limit of {limit}"))));
            }
            let text = JsFuture::from(blob.text()).await.ok().and_then(|text| text.as_string());
            // Swift ends a line at a lone carriage return too.
            let text = text.map(|text| text.replace("\r\n", "\n").replace('\r', "\n"));
            (
                path,
                Some(text.ok_or_else(|| "has changed or moved since it was dropped. Drop it again".into())),
            )
        }
    });
    // The last file's text stays in the resource while the next is read.
    Signal::derive(move || text.get().filter(|(read, _)| *read == path.get())?.1)
}

/// A line of Swift.
pub fn coloured(line: &str) -> AnyView {
    let token = |(token, text): (highlight::Token, &str)| {
        let token: &str = token.into();
        view! { <span data-token=token>{text.to_owned()}</span> }
    };
    view! { <code>{highlight::tokens(line).map(token).collect_view()}</code> }.into_any()
}

/// The text of the file that a line is in, if that is at hand and is not stale.
pub(super) fn use_fresh_source(
    line: Memo<Option<SourceLine>>,
    detail: RwSignal<Option<Arc<Detail>>>,
) -> Memo<Option<String>> {
    let path = Memo::new(move |_| line.get().map(|line| line.file));
    let text = use_source(Signal::derive(move || path.get()));
    Memo::new(move |_| {
        let (marked, text, detail) = (line.get()?, text.get()?.ok()?, detail.get()?);
        excerpt(&text.lines().collect::<Vec<_>>(), marked.line as usize, None, &[])?;
        let own = detail.costs.as_ref().zip(detail.source.as_ref().filter(|it| it.file == marked.file));
        own.is_none_or(|(costs, declared)| costs::fits(costs, declared, &text)).then_some(text)
    })
}

/// The marked line between its neighbours.
#[component]
pub(super) fn RunningLine(line: Memo<Option<SourceLine>>, text: Memo<Option<String>>) -> impl IntoView {
    move || {
        let (marked, text) = (line.get()?, text.get()?);
        let (lines, at) = (text.lines().collect::<Vec<_>>(), marked.line as usize);
        let row = |number: usize| {
            let text = lines.get(number - 1).copied().unwrap_or_default().replace('\t', "    ");
            view! {
                <div class="cost-row" aria-current={(number == at).then_some("true")}>
                    <span class="place">{number}</span>
                    {coloured(&format::printable(&text))}
                </div>
            }
        };
        let first = at.max(2) - 1;
        let (name, rows) = (marked.file_name().to_owned(), (first..first + 3).map(row).collect_view());
        Some(view! { <figure class="running-line"><figcaption>{name}</figcaption>{rows}</figure> })
    }
}
