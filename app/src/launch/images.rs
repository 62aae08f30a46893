//! The images that load, who links each, and its pages as cells that can be counted.

use std::sync::Arc;

use leptos::prelude::*;
use swiftscope_model::{ImageId, Launch, ProcessLaunch, format};

use super::{hue, image_name};
use crate::ui::Name;

const MOST_CELLS: u64 = 96;
const FIRST_IMAGES: usize = 8;

#[component]
pub(super) fn Images(launch: Arc<ProcessLaunch>) -> impl IntoView {
    let most_pages = launch.images.iter().map(|(_, it)| it.all_pages()).max().unwrap_or(0);
    let per_cell = most_pages.div_ceil(MOST_CELLS).next_power_of_two();
    let shows_all = RwSignal::new(launch.images.len() <= FIRST_IMAGES);
    let has_code = launch.images.iter().any(|(_, it)| it.code_pages.is_some());
    let kinds = if has_code { 3 } else { 2 };
    let row = |(position, (id, launch)): (usize, &(ImageId, Launch))| {
        let pages = launch.pages().into_iter().take(kinds);
        let cells = pages.clone().flat_map(|(kind, pages)| {
            (0..pages.unwrap_or(0).div_ceil(per_cell)).map(move |_| view! { <i data-hue=hue(kind)></i> })
        });
        let figures = pages
            .map(|(_, pages)| view! { <td class="number">{pages.map_or("–".into(), format::count)}</td> });
        let counts = [&launch.initializers, &launch.load_methods].map(|functions| {
            view! { <td class="number wide-only">{format::count(functions.len() as u64)}</td> }
        });
        let is_hidden = move || position >= FIRST_IMAGES && !shows_all.get();
        view! {
            <tr hidden=is_hidden class:later=!launch.is_at_launch()>
                <th scope="row"><Name text=image_name(*id) /><small>{why_it_loads(launch)}</small></th>
                <td class="wide-only"><div class="cells" aria-hidden="true">{cells.collect_view()}</div></td>
                {figures.collect_view()}
                {counts.into_iter().collect_view()}
            </tr>
        }
    };
    let first = &launch.images.first()?.1;
    let headings =
        first.pages().into_iter().zip(["Fixups", "Scan", "Code"]).take(kinds).map(|((kind, _), title)| {
            view! { <th scope="col" class="number"><i data-hue=hue(kind)></i>{title}</th> }
        });
    let scale =
        format!("1 cell = {} of {}", format::counted(per_cell, "page"), format::bytes(first.page_size));
    let outside = launch.outside_libraries();
    let libraries =
        outside.iter().map(|name| name.rsplit('/').next().unwrap_or_default()).collect::<Vec<_>>();
    Some(view! {
        <section class="section launch-images" aria-label="Images">
            <h2>"Pages by image"</h2>
            <table>
                <thead>
                    <tr>
                        <th scope="col">"Image"</th>
                        <th scope="col" class="wide-only">{scale}</th>
                        {headings.collect_view()}
                        <th scope="col" class="number wide-only">"Initializers"</th>
                        <th scope="col" class="number wide-only">"+load"</th>
                    </tr>
                </thead>
                <tbody>{launch.images.iter().enumerate().map(row).collect_view()}</tbody>
            </table>
            <button class="link" hidden=shows_all on:click=move |_| shows_all.set(true)>
                "Show all "{launch.images.len()}" images"
            </button>
            <details class="table-form" hidden=libraries.is_empty()>
                <summary>{format::counted(libraries.len() as u64, "image")}" linked from outside the files"</summary>
                <p class="note">{libraries.join(", ")}</p>
            </details>
        </section>
    })
}

fn why_it_loads(launch: &Launch) -> String {
    match (launch.loads_before_main, &launch.linked_by[..]) {
        (Some(false), _) => "Not at launch: no program links it".into(),
        (Some(true), []) => "The program".into(),
        (None, []) => "Its program is not among the files".into(),
        (_, images) => format!("Linked by {}", images.join(", ")),
    }
}
