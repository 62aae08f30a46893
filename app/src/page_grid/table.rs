//! The heatmap in words and as a table.

use std::sync::Arc;

use leptos::prelude::*;
use swiftscope_model::{BandKind, Content, Entry, Figure, Known, Ordering, PageGrid, Section, Table, format};

use crate::explorer::Sections;

/// What a band holds, as a heading.
pub fn contents(kind: BandKind) -> &'static str {
    match kind {
        BandKind::Descriptors => "Descriptors",
        BandKind::Records => "Records",
        BandKind::Slots => "Protocol slots",
    }
}

/// A page's address, and what starts on it.
pub fn describe(grid: &PageGrid, ordering: Ordering, page: u64) -> String {
    let mut text = format!("Page at {:#x}", page.saturating_mul(grid.figures.page_size));
    for band in &grid.bands {
        let index = page.checked_sub(band.first_page).and_then(|index| usize::try_from(index).ok());
        if let Some(count) = index.and_then(|index| band.counts(ordering).get(index)) {
            text += &format!("\n{}: {}", contents(band.kind), format::count((*count).into()));
        }
    }
    text
}

/// The table of a heatmap that has no tool bar, folded away until it is asked for.
#[component]
pub fn TableForm(#[prop(into)] grid: Signal<Arc<PageGrid>>) -> impl IntoView {
    let is_open = RwSignal::new(false);
    view! {
        <details class="table-form" on:toggle:target=move |event| is_open.set(event.target().has_attribute("open"))>
            <summary>"Show as a table"</summary>
            {move || is_open.get().then(|| view! { <PageTable grid=grid.get() /> })}
        </details>
    }
}

/// Each band's pages that hold anything before or after ordering.
#[component]
pub fn PageTable(grid: Arc<PageGrid>) -> impl IntoView {
    let sections = grid.bands.iter().map(|band| {
        let pages = (band.first_page..).zip(band.before.iter().zip(&band.after));
        let rows = pages.filter(|(_, counts)| *counts != (&0, &0)).map(|(page, (before, after))| {
            vec![
                Entry::text(format!("{:#x}", page.saturating_mul(grid.figures.page_size))),
                Figure::count((*before).into(), Known::Read).into(),
                Figure::count((*after).into(), Known::Modelled).into(),
            ]
        });
        let columns = ["Page at", "As linked", "Ordered (predicted)"].map(String::from).to_vec();
        Section {
            title: format!("{} in `{}`", contents(band.kind), band.section),
            note: None,
            content: Content::Table(Table { columns, rows: rows.collect(), omitted: 0 }),
        }
    });
    view! { <Sections sections=sections.collect() /> }
}
