//! One finding: its figure, its picture, its largest items and what to do.

use leptos::prelude::*;
use swiftscope_model::{Diagram, DiagramRow, Figure, Finding, FindingItem, Known, Priority, Symptom, format};

use crate::route::{Screen, use_router};
use crate::ui::{FigureText, Icon, Name, Prose};

/// How many items a card shows until it is unfolded.
const FIRST_ITEMS: usize = 3;

/// The route's option that lists the unfolded findings, so that Back finds them so.
const UNFOLDED: &str = "unfolded";

/// Whether findings of this kind are unfolded, and a way to change that.
fn use_unfolded(kind: &str) -> (Memo<bool>, impl Fn() + Copy + use<>) {
    let (router, kind) = (use_router(), StoredValue::new(kind.to_owned()));
    let listed = router.option(UNFOLDED);
    let kinds =
        move || listed.get().unwrap_or_default().split_whitespace().map(String::from).collect::<Vec<_>>();
    let is_unfolded = Memo::new(move |_| kinds().contains(&kind.read_value()));
    let toggle = move || {
        let (mut kinds, kind) = (untrack(kinds), kind.get_value());
        kinds.retain(|other| *other != kind);
        kinds.extend((!is_unfolded.get_untracked()).then_some(kind));
        router.replace(|route| route.set_option(UNFOLDED, (!kinds.is_empty()).then(|| kinds.join(" "))));
    };
    (is_unfolded, toggle)
}

pub(super) fn tone(priority: Priority) -> &'static str {
    match priority {
        Priority::High => "high",
        Priority::Medium => "medium",
        Priority::Low => "low",
    }
}

pub(super) fn labels(priority: Priority, symptom: Symptom) -> impl IntoView {
    view! { <p class="labels">{symptom.title()}<span class="priority">{priority.label()}</span></p> }
}

pub(super) fn amount(figure: Figure, label: String) -> impl IntoView {
    let label = if figure.known == Known::Modelled { format!("{label}, modelled") } else { label };
    view! { <p class="amount"><FigureText figure /><small>{label}</small></p> }
}

/// A finding that leads.
#[component]
pub(super) fn Card(finding: Finding, is_whole: bool) -> impl IntoView {
    let (is_unfolded, toggle) = use_unfolded(&finding.kind);
    let Finding { symptom, priority, title, figure, figure_label, .. } = finding.clone();
    let more = view! {
        <button class="link" aria-expanded=move || is_unfolded.get().to_string() on:click=move |_| toggle()>
            {move || if is_unfolded.get() { "Less" } else { "Why, and more" }}
        </button>
    };
    view! {
        <article class="finding" data-priority=tone(priority)>
            <header>{labels(priority, symptom)}{amount(figure, figure_label)}<h3><Prose text=title /></h3></header>
            {body(finding, is_unfolded, is_whole, more.into_any())}
        </article>
    }
}

/// A finding that is folded into one line.
#[component]
pub(super) fn Line(finding: Finding, is_whole: bool) -> impl IntoView {
    let (is_unfolded, toggle) = use_unfolded(&finding.kind);
    let Finding { symptom, priority, title, figure, figure_label, .. } = finding.clone();
    let unfolded = move || {
        is_unfolded.get().then(|| view! { <div class="unfolded">{body(finding.clone(), is_unfolded, is_whole, ().into_any())}</div> })
    };
    view! {
        <article class="finding" data-priority=tone(priority)>
            <h3>
                <button aria-expanded=move || is_unfolded.get().to_string() on:click=move |_| toggle()>
                    <Icon name="chevron" />
                    <span class="title"><Prose text=title /></span>
                    <small class="wide-only"><FigureText figure />" "{figure_label}</small>
                    <small class="wide-only">{symptom.title()}</small>
                    <span class="priority">{priority.label()}</span>
                </button>
            </h3>
            {unfolded}
        </article>
    }
}

fn body(finding: Finding, is_unfolded: Memo<bool>, is_whole: bool, more: AnyView) -> impl IntoView {
    let is_of_loader = ["launch_libraries", "startup_code", "fixup_pages"].contains(&&*finding.kind);
    let Finding { evidence, advice, link, diagram, items, omitted, .. } = finding;
    let router = use_router();
    let launch = is_of_loader
        .then(|| view! { <a class="link" href=router.start_of(Screen::Launch).href()>"See the launch"</a> });
    let rows = move || item_rows(&items, if is_unfolded.get() { usize::MAX } else { FIRST_ITEMS });
    let rest = move || {
        let whereabouts = if is_whole { "Export lists" } else { "this trimmed report does not hold" };
        let text = format!("And {} more, which {whereabouts}.", format::count(omitted as u64));
        (is_unfolded.get() && omitted > 0).then(|| view! { <p class="note">{text}</p> })
    };
    view! {
        <div class="drawn">{diagram.map(picture)}</div>
        <div class="items">{rows}{rest}</div>
        <div class="about">
            <p hidden=move || !is_unfolded.get()><Prose text=evidence /></p>
            <p><Prose text=advice /></p>
            <p class="actions">
                {link.map(|link| view! { <a class="link" href=move || router.href(&link)>"Show me"</a> })}
                {launch}
                {more}
            </p>
        </div>
    }
}

fn picture(Diagram { cell, rows }: Diagram) -> impl IntoView {
    let cells = |row: &DiagramRow| row.runs.iter().map(|run| usize::from(run.cells)).sum::<usize>();
    // Few cells are drawn larger, so that every picture fills its card's width.
    let columns = match rows.iter().map(cells).max().unwrap_or(0) {
        ..=48 => "16",
        49..=96 => "24",
        _ => "32",
    };
    let mut kinds = Vec::new();
    for run in rows.iter().flat_map(|row| &row.runs) {
        kinds.extend(Some((run.hue, run.label.clone())).filter(|kind| !kinds.contains(kind)));
    }
    let row = |DiagramRow { label, amount, runs }| {
        let hues = runs.into_iter().flat_map(|run| std::iter::repeat_n(run.hue, run.cells.into()));
        view! {
            <p><Name text=label /><span>{amount}</span></p>
            <div class="cells" aria-hidden="true">{hues.map(|hue| view! { <i data-hue=hue.key()></i> }).collect_view()}</div>
        }
    };
    let legend =
        kinds.into_iter().map(|(hue, label)| view! { <span><i data-hue=hue.key()></i>{label}</span> });
    view! {
        <figure class="diagram" style:--columns=columns>
            {rows.into_iter().map(row).collect_view()}
            <figcaption>{legend.collect_view()}<span class="scale">"1 cell = "{cell}</span></figcaption>
        </figure>
    }
}

/// The first few of a finding's items, with bars on the scale of the largest.
pub(super) fn item_rows(items: &[FindingItem], most: usize) -> impl IntoView + use<> {
    let largest = items.iter().filter_map(|item| item.figure.value).max().unwrap_or(0);
    let row = |item: &FindingItem| {
        let figure = item.figure.clone();
        let width = format!("{:.1}%", figure.value.unwrap_or(0) as f64 * 100.0 / largest.max(1) as f64);
        let known = figure.known.label();
        view! {
            <li>
                {item_name(item)}
                <FigureText figure />
                <small><Name text=item_context(item) /></small>
                <span class="meter" data-known=known><i style:width=width></i></span>
            </li>
        }
    };
    view! { <ol>{items.iter().take(most).map(row).collect_view()}</ol> }
}

/// An item's name, as a link if it leads anywhere.
pub(super) fn item_name(item: &FindingItem) -> AnyView {
    let (router, name) = (use_router(), view! { <Name text=item.name.clone() /> });
    match item.link.clone() {
        Some(link) => view! { <a href=move || router.href(&link)>{name}</a> }.into_any(),
        None => name.into_any(),
    }
}

/// Where an item is, and its note.
pub(super) fn item_context(item: &FindingItem) -> String {
    let place = Some(item.whereabouts()).filter(|place| !place.is_empty());
    place.into_iter().chain(item.note.clone()).collect::<Vec<_>>().join(" · ")
}
