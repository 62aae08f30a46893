//! The two builds' totals, and their heatmaps on one scale.

use std::sync::Arc;

use leptos::prelude::*;
use swiftscope_model::{ComparedImage, Comparison, Ordering, Total, format};

use super::changes::Shortlist;
use crate::page_grid::{PageGrid, TableForm};
use crate::ui::Name;

/// The totals are of all images, and the heatmaps of the one with the most conformances.
pub(super) fn side_by_side(comparison: &Comparison) -> Option<impl IntoView + use<>> {
    let in_both = comparison.images.iter().rev().filter_map(|pair| pair.old.as_ref().zip(pair.new.as_ref()));
    let (old, new) = in_both.max_by_key(|(_, new)| new.grid.figures.conformances)?;
    let maps = [old, new].map(|image| Arc::new(image.grid.map()));
    let side = |label: &'static str, image: &ComparedImage, index: usize| {
        let (map, peers) = (maps[index].clone(), vec![maps[1 - index].clone()]);
        let (panel, summary) = (image.grid.panel(Ordering::Before), image.grid.summary(Ordering::Before));
        let totals = Total::of(&comparison.images).into_iter().map(|total| {
            view! {
                <div>
                    <dt>{total.label}</dt>
                    <dd><strong>{total.texts()[index].clone()}</strong>{(index == 1).then(|| difference(&total))}</dd>
                </div>
            }
        });
        let count = comparison.images.iter().filter(|pair| [&pair.old, &pair.new][index].is_some()).count();
        let is_alone = comparison.images.len() == 1;
        let subject = if is_alone { image.name.clone() } else { format::counted(count as u64, "image") };
        let caption =
            (!is_alone).then(|| view! { <p class="note">"The scan of "<Name text=image.name.clone() /></p> });
        let pages = match image.grid.figures.conformances {
            0 => view! { <p class="note">"It has no conformances, so there is nothing to scan."</p> }
                .into_any(),
            _ => view! {
                <PageGrid map=map.clone() peers panel label=summary height=220.0 />
                <TableForm map />
            }
            .into_any(),
        };
        view! {
            <section class="build" aria-label=label>
                <header>
                    <h2>{label}</h2>
                    <Name text=format!("{} · {} · {}", subject, image.platform, image.arch.name()) />
                </header>
                <dl class="facts">{totals.collect_view()}</dl>
                {caption}
                {pages}
            </section>
        }
    };
    Some(view! { <div class="builds">{side("Old", old, 0)}{side("New", new, 1)}</div> })
}

fn difference(total: &Total) -> impl IntoView + use<> {
    view! { <span class="difference" class:more={total.new > total.old}>{total.difference()}</span> }
}

/// Which of several images differ, and by how much.
pub(super) fn changed_images(comparison: &Comparison) -> Option<impl IntoView + use<>> {
    let changed: Vec<_> = comparison
        .changed_images()
        .into_iter()
        .map(|pair| (pair.name().to_owned(), pair.direction(), pair.totals()))
        .collect();
    let (listed, all) = (changed.len(), comparison.images.len());
    if listed == 0 || all == 1 {
        return None;
    }
    let labels = Total::of(&[]).map(|total| view! { <th scope="col" class="number">{total.label}</th> });
    let head = view! { <th scope="col">"Image"</th>{labels.into_iter().collect_view()} };
    let row = Callback::new(move |index: usize| {
        let (name, direction, totals) = &changed[index];
        let direction = direction.map(|direction| view! { <small>{direction.label()}</small> });
        let cells = totals.iter().map(|total| view! { <td class="number">{difference(total)}</td> });
        view! { <tr><th scope="row"><div><Name text=name.clone() />{direction}</div></th>{cells.collect_view()}</tr> }.into_any()
    });
    Some(view! {
        <section class="card changes" aria-label="Images">
            <header><h3>"Images"</h3><span class="note">{format!("{listed} of {all} changed")}</span></header>
            <Shortlist head=head.into_any() row listed total=listed as u64 />
        </section>
    })
}
