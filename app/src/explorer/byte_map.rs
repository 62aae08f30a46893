//! The bytes of a value: all of it as one strip, then each field's bytes in their places within a word.

use leptos::prelude::*;
use swiftscope_model::{ByteMap, Hue, Span, format};

use crate::route::use_router;
use crate::ui::{Icon, Name};

const WORD: u64 = 8;
/// A field of more words than this shows its first and last, with a count between.
const MOST_WORDS: u64 = 4;
/// More fields than this are shown on request.
const FIRST_FIELDS: usize = 48;
/// The strip marks each byte up to this size, and each word up to eight times as much.
const COUNTABLE_BYTES: u64 = 128;

const LEGEND: [(Hue, &str); 6] = [
    (Hue::Value, "Plain data"),
    (Hue::Reference, "Counted reference"),
    (Hue::Metadata, "Metadata or tag"),
    (Hue::Code, "Code pointer"),
    (Hue::Linkage, "Bookkeeping"),
    (Hue::Padding, "Padding"),
];

#[component]
pub(super) fn ByteMapView(map: ByteMap) -> impl IntoView {
    let legend = LEGEND.into_iter().filter(|(hue, _)| uses(&map.spans, *hue));
    let legend =
        legend.map(|(hue, label)| view! { <li><i class="bytes" data-hue=hue.key()></i>{label}</li> });
    let legend = legend.collect_view();
    view! {
        <div class="byte-map">
            {strip(&map)}
            {fields(map.spans, 0)}
            <ul class="legend">{legend}<li>"One cell is one byte; one line is an 8-byte word."</li></ul>
        </div>
    }
}

fn uses(spans: &[Span], hue: Hue) -> bool {
    spans.iter().any(|span| span.hue == hue || uses(&span.children, hue))
}

/// The whole value to scale, so that maps of the same `bytes` can be compared by eye.
fn strip(map: &ByteMap) -> Option<impl IntoView + use<>> {
    let total = (map.bytes > 0).then_some(map.bytes)?;
    let share = |bytes: u64| format!("{:.4}%", bytes.min(total) as f64 * 100.0 / total as f64);
    let piece = |span: &Span| {
        let (left, width) = (share(span.offset?), share(span.size.filter(|size| *size > 0)?));
        Some(view! {
            <i
                class="bytes"
                data-hue=span.hue.key()
                title=span.name.clone()
                style:left=left
                style:width=width
            >
            </i>
        })
    };
    let tick = [1, WORD].into_iter().find(|tick| total <= COUNTABLE_BYTES * tick).unwrap_or(total);
    Some(view! {
        <div
            class="strip-frame"
            aria-hidden="true"
            style:max-width=format!("{}px", total.saturating_mul(24).clamp(96, 2000))
        >
            <div class="strip" style=("--tick", share(tick))>
                {map.spans.iter().filter_map(piece).collect_view()}
            </div>
            <span>"0"</span>
            <span>{format::bytes(total)}</span>
        </div>
    })
}

fn fields(spans: Vec<Span>, depth: usize) -> AnyView {
    let count = spans.len();
    let shown = RwSignal::new(FIRST_FIELDS);
    let show_more = move || {
        let more = count.saturating_sub(shown.get()).min(500);
        let label = format!("Show {}", format::counted(more as u64, "more field"));
        (more > 0)
            .then(|| view! { <button class="link" on:click=move |_| *shown.write() += more>{label}</button> })
    };
    let field = move |index: usize| view! { <Field span=spans[index].clone() depth /> };
    view! {
        <ul class="fields">
            <For each=move || 0..count.min(shown.get()) key=|index| *index children=field />
        </ul>
        {show_more}
    }
    .into_any()
}

#[component]
fn Field(span: Span, depth: usize) -> impl IntoView {
    let Span { name, type_name, offset, size, hue, known, link, children } = span;
    let is_open = RwSignal::new(false);
    let name = view! { <Name text=name /> };
    let name = if children.is_empty() {
        view! { <span class="field-name">{name}</span> }.into_any()
    } else {
        view! {
            <button
                class="field-name"
                aria-expanded=move || is_open.get().to_string()
                on:click=move |_| is_open.set(!is_open.get())
            >
                <Icon name="chevron" />
                {name}
            </button>
        }
        .into_any()
    };
    let type_name = view! { <Name text=type_name /> };
    let type_name = match link {
        Some(link) => {
            let router = use_router();
            view! { <a class="field-type" href=move || router.href(&link)>{type_name}</a> }.into_any()
        }
        None => view! { <span class="field-type">{type_name}</span> }.into_any(),
    };
    view! {
        <li>
            <div
                class="field"
                class:open=is_open
                data-hue=hue.key()
                data-known=known.label()
                style=("--depth", depth.min(8).to_string())
            >
                <span class="offset">{offset.map_or("?".into(), |offset| format!("+{offset}"))}</span>
                <span class="words" aria-hidden="true">
                    {move || (!is_open.get()).then(|| words(offset, size))}
                </span>
                <span class="labels">{name}{type_name}</span>
                <span class="figure" title=known.label()>{size.map_or("unknown".into(), format::bytes)}</span>
            </div>
            {move || is_open.get().then(|| fields(children.clone(), depth + 1))}
        </li>
    }
}

/// A field's bytes, a word to a line.
fn words(offset: Option<u64>, size: Option<u64>) -> AnyView {
    let (Some(start), Some(size)) = (offset.map(|offset| offset % WORD), size) else {
        return view! { <span class="run-time">"laid out at run time"</span> }.into_any();
    };
    let end = start.saturating_add(size);
    let count = if size == 0 { 0 } else { end.div_ceil(WORD) };
    let line = move |index: u64| {
        let from = if index == 0 { start } else { 0 };
        let bytes = (end - index * WORD).min(WORD) - from;
        view! {
            <span class="word">
                <i class="bytes" style=("--from", from.to_string()) style=("--bytes", bytes.to_string())></i>
            </span>
        }
    };
    if count <= MOST_WORDS {
        return (0..count).map(line).collect_view().into_any();
    }
    view! { {line(0)}<span class="fold">{format::counted(count - 2, "more word")}</span>{line(count - 1)} }
        .into_any()
}
