//! The two builds' totals, and their heatmaps on one scale.

use std::sync::Arc;

use leptos::prelude::*;
use swiftscope_model::{Comparison, Ordering, Total, format};

use super::changes::Shortlist;
use crate::page_grid::{PageGrid, TableForm};
use crate::ui::{Name, Prose};

const SIDES: [&str; 2] = ["Old", "New"];

/// The totals of all images, under what each build is.
pub(super) fn totals(comparison: &Comparison, about: [String; 2]) -> impl IntoView + use<> {
    let side = |(index, about): (usize, String)| {
        let total = |total: Total| {
            view! {
                <div>
                    <dt>{total.label}</dt>
                    <dd><strong>{total.texts()[index].clone()}</strong>{(index == 1).then(|| difference(&total))}</dd>
                </div>
            }
        };
        let images: Vec<_> =
            comparison.images.iter().flat_map(|pair| [&pair.old, &pair.new][index]).collect();
        let subject = images.first().map(|main| {
            let name = if images.len() == 1 { main.name.clone() } else { format!("{} images", images.len()) };
            format!("{name} · {} · {}", main.platform, main.arch.name())
        });
        view! {
            <section class="build" aria-label=SIDES[index]>
                <header><h2>{SIDES[index]}</h2><Name text=subject.unwrap_or("Not in this build".into()) /></header>
                <dl class="facts">{Total::of(&comparison.images).into_iter().map(total).collect_view()}</dl>
                <p class="note"><Prose text=about /></p>
            </section>
        }
    };
    view! { <div class="builds">{about.into_iter().enumerate().map(side).collect_view()}</div> }
}

/// The heatmaps of the image whose scan moved most, or else of the one with the most conformances.
pub(super) fn scans(comparison: &Comparison) -> Option<impl IntoView + use<>> {
    let in_both =
        comparison.images.iter().rev().filter_map(|pair| Some([pair.old.as_ref()?, pair.new.as_ref()?]));
    let images =
        in_both.filter(|pair| pair.iter().all(|it| it.grid.figures.conformances > 0)).max_by_key(|pair| {
            let [old, new] = pair.map(|image| image.grid.figures);
            (old.scan_pages.before.abs_diff(new.scan_pages.before), new.conformances)
        })?;
    let maps = images.map(|image| Arc::new(image.grid.map()));
    let side = |index: usize| {
        let (grid, map, peers) = (&images[index].grid, maps[index].clone(), vec![maps[1 - index].clone()]);
        let (panel, label) = (grid.panel(Ordering::Before), grid.summary(Ordering::Before));
        let title = format!("{}: {}", SIDES[index], format::counted(grid.figures.scan_pages.before, "page"));
        view! {
            <div class="build">
                <header><h3>{title}</h3></header>
                <PageGrid map=map.clone() peers panel label height=220.0 />
                <TableForm map />
            </div>
        }
    };
    Some(view! {
        <section class="section">
            <h2>"The conformance scan of "{images[1].name.clone()}</h2>
            <div class="builds">{side(0)}{side(1)}</div>
        </section>
    })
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
