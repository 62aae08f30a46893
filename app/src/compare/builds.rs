//! The two builds' totals, and their heatmaps on one scale.

use std::sync::Arc;

use leptos::prelude::*;
use swiftscope_model::{AppSummary, ComparedImage, Comparison, Ordering, Unit, difference, format};

use crate::page_grid::{PageGrid, TableForm};
use crate::ui::Name;

pub(super) fn side_by_side(comparison: &Comparison) -> Option<impl IntoView + use<>> {
    let (old, new) = comparison.old.as_ref().zip(comparison.new.as_ref())?;
    let grids = [old, new].map(|image| Arc::new(image.grid.clone()));
    let side = |label: &'static str, image: &ComparedImage, index: usize| {
        let (grid, peers) = (grids[index].clone(), vec![grids[1 - index].clone()]);
        let totals =
            totals(image).into_iter().zip(totals(old)).map(|((label, unit, value), (_, _, before))| {
                let text = if unit == Unit::Bytes { format::bytes(value) } else { format::count(value) };
                view! {
                    <div>
                        <dt>{label}</dt>
                        <dd>
                            <strong>{text}</strong>
                            <span class="difference" class:more={value > before}>
                                {difference(before, value, unit)}
                            </span>
                        </dd>
                    </div>
                }
            });
        let pages = match image.grid.figures.conformances {
            0 => view! { <p class="note">"It has no conformances, so there is nothing to scan."</p> }
                .into_any(),
            _ => view! {
                <PageGrid grid=grid.clone() peers ordering=Ordering::Before height=220.0 />
                <TableForm grid />
            }
            .into_any(),
        };
        view! {
            <section class="build" aria-label=label>
                <header>
                    <h2>{label}</h2>
                    <Name text=format!("{} · {} · {}", image.name, image.platform, image.arch.name()) />
                </header>
                <dl class="facts">{totals.collect_view()}</dl>
                {pages}
            </section>
        }
    };
    Some(view! { <div class="builds">{side("Old", old, 0)}{side("New", new, 1)}</div> })
}

fn totals(image: &ComparedImage) -> [(&'static str, Unit, u64); 3] {
    let figures = image.grid.figures;
    [
        ("Pages in a scan", Unit::Count, figures.scan_pages.before),
        ("Conformances", Unit::Count, figures.conformances),
        ("Size", Unit::Bytes, image.bytes),
    ]
}

/// The frameworks and extensions that only one of the apps has.
pub(super) fn other_images(old: &AppSummary, new: &AppSummary) -> impl IntoView + use<> {
    let only_in = |label: &str, app: &AppSummary, other: &AppSummary| {
        let own =
            app.images.iter().skip(1).filter(|image| other.images.iter().all(|it| it.name != image.name));
        let names: Vec<_> = own
            .map(|it| format!("{} ({})", it.name, format::counted(it.conformances, "conformance")))
            .collect();
        (!names.is_empty())
            .then(|| view! { <p class="callout"><b>{format!("{label}: ")}</b>{names.join(", ")}</p> })
    };
    (only_in("Images added", new, old), only_in("Images removed", old, new))
}
