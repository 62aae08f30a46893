//! The heatmap in words and as a table.

use std::sync::Arc;

use leptos::prelude::*;
use swiftscope_model::{Content, Entry, Figure, Known, PageMap, PagePanel, Section, Table, format};

use crate::explorer::Sections;

/// A page's address, and what starts on it.
pub fn describe(map: &PageMap, panel: &PagePanel, page: u64) -> String {
    let mut text = format!("Page at {:#x}", page.saturating_mul(map.page_size));
    for (position, band) in map.bands.iter().enumerate() {
        let counts = if panel.packed.contains(&position) { &band.after } else { &band.before };
        let index = page.checked_sub(band.first_page).and_then(|index| usize::try_from(index).ok());
        if let Some(count) = index.and_then(|index| counts.get(index)) {
            text += &format!("\n{}: {}", band.title(), format::count((*count).into()));
        }
    }
    text
}

/// The table of a heatmap that has no tool bar, folded away until it is asked for.
#[component]
pub fn TableForm(#[prop(into)] map: Signal<Arc<PageMap>>) -> impl IntoView {
    let is_open = RwSignal::new(false);
    view! {
        <details class="table-form" on:toggle:target=move |event| is_open.set(event.target().has_attribute("open"))>
            <summary>"Show as a table"</summary>
            {move || is_open.get().then(|| view! { <PageTable map=map.get() /> })}
        </details>
    }
}

/// Each band's pages that hold anything before or after ordering.
#[component]
pub fn PageTable(map: Arc<PageMap>) -> impl IntoView {
    let sections = map.bands.iter().map(|band| {
        let pages = (band.first_page..).zip(band.before.iter().zip(&band.after));
        let rows = pages.filter(|(_, counts)| *counts != (&0, &0)).map(|(page, (before, after))| {
            vec![
                Entry::text(format!("{:#x}", page.saturating_mul(map.page_size))),
                Figure::count((*before).into(), Known::Read).into(),
                Figure::count((*after).into(), Known::Modelled).into(),
            ]
        });
        let columns = ["Page at", "As linked", "Ordered (predicted)"].map(String::from).to_vec();
        Section {
            title: format!("{} in `{}`", band.title(), band.section),
            note: None,
            content: Content::Table(Table { columns, rows: rows.collect() }),
        }
    });
    view! { <Sections sections=sections.collect() /> }
}
