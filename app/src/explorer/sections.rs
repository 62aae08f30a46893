//! The tables, bars, byte maps and code under a scene.

use leptos::prelude::*;
use swiftscope_model::{Content, Entry, Fact, Known, Section, Table, format};

use super::byte_map::ByteMapView;
use crate::route::use_router;
use crate::ui::{FigureText, Prose};

/// A longer table starts folded.
const FIRST_ROWS: usize = 24;
/// Longer text in a table is shortened until it is clicked.
const LONGEST_ENTRY: usize = 72;

/// Titled sections, one under the other.
#[component]
pub fn Sections(sections: Vec<Section>) -> impl IntoView {
    let section = |Section { title, note, content }| {
        let body = match content {
            Content::None => ().into_any(),
            Content::Table(table) => view! { <TableView table /> }.into_any(),
            Content::ByteMap(map) => view! { <ByteMapView map /> }.into_any(),
            Content::Bars(facts) => bars(facts).into_any(),
            Content::Code(code) => view! { <pre tabindex="0">{code}</pre> }.into_any(),
        };
        view! {
            <section class="section">
                <h2><Prose text=title /></h2>
                {note.map(|text| view! { <p class="note"><Prose text /></p> })}
                {body}
            </section>
        }
    };
    sections.into_iter().map(section).collect_view()
}

fn bars(facts: Vec<Fact>) -> impl IntoView {
    let largest = facts.iter().filter_map(|fact| fact.figure.value).max().unwrap_or(0).max(1);
    let bar = move |Fact { label, figure }| {
        let width = format!("{:.2}%", figure.value.unwrap_or(0) as f64 * 100.0 / largest as f64);
        view! {
            <span><Prose text=format::shorten(&label, LONGEST_ENTRY) /></span>
            <span class="meter" data-known=figure.known.label()><i style:width=width></i></span>
            <FigureText figure />
        }
    };
    view! { <div class="bars">{facts.into_iter().map(bar).collect_view()}</div> }
}

#[component]
fn TableView(table: Table) -> impl IntoView {
    let Table { columns, rows } = table;
    let count = rows.len();
    let shown = RwSignal::new(if count > FIRST_ROWS + 8 { FIRST_ROWS } else { count });
    let row = |entries: &Vec<Entry>| view! { <tr>{entries.iter().cloned().map(cell).collect_view()}</tr> };
    let show_more = move || {
        let more = count.saturating_sub(shown.get()).min(500);
        let label = match count.saturating_sub(shown.get()) {
            left if left > more => format!("Show {more} of {}", format::counted(left as u64, "more row")),
            _ => format!("Show {}", format::counted(more as u64, "more row")),
        };
        (more > 0)
            .then(|| view! { <button class="link" on:click=move |_| *shown.write() += more>{label}</button> })
    };
    view! {
        <div class="table-frame" tabindex="0">
            <table>
                <thead>
                    <tr>
                        {columns.into_iter().map(|title| view! {
                            <th scope="col">{title}</th>
                        }).collect_view()}
                    </tr>
                </thead>
                <tbody>{move || rows.iter().take(shown.get()).map(row).collect_view()}</tbody>
            </table>
        </div>
        {show_more}
    }
}

fn cell(Entry { text, known, symbol, link }: Entry) -> AnyView {
    let short = format::shorten(&text, LONGEST_ENTRY).into_owned();
    let hidden: Vec<String> = (short != text).then_some(text).into_iter().chain(symbol).collect();
    let is_brief = short.len() <= 16;
    let words = match link {
        Some(link) => view! { <a href=use_router().href(&link)><Prose text=short /></a> }.into_any(),
        None => view! { <Prose text=short /> }.into_any(),
    };
    let more = (!hidden.is_empty()).then(|| {
        let lines = hidden.into_iter().map(|text| view! { <code>{text}</code> }).collect_view();
        view! { <details class="in-full"><summary aria-label="Show in full">"···"</summary>{lines}</details> }
    });
    let title = (known != Known::Read).then(|| known.label());
    view! {
        <td class:brief=is_brief>
            <span class="figure" data-known=known.label() title=title>{words}</span>
            {more}
        </td>
    }
    .into_any()
}
