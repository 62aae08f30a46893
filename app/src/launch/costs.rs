//! The costs of all images in one ranking.

use std::sync::Arc;

use leptos::prelude::*;
use swiftscope_model::{LaunchCost, ProcessLaunch};

use super::{hue, image_name};
use crate::route::use_router;
use crate::ui::Name;

const FIRST_ROWS: usize = 6;
const MOST_ROWS: usize = 100;

#[component]
pub(super) fn Ranking(launch: Arc<ProcessLaunch>) -> impl IntoView {
    let (router, costs, is_unfolded) = (use_router(), launch.ranked(), RwSignal::new(false));
    let most = |of: fn(&LaunchCost) -> Option<u64>| costs.iter().filter_map(of).fold(1, u64::max) as f64;
    let (most_samples, most_pages) = (most(|cost| cost.samples), most(|cost| cost.pages));
    let row = |(index, cost): (usize, &LaunchCost)| {
        let share =
            cost.samples.map_or(cost.pages.unwrap_or(0) as f64 / most_pages, |it| it as f64 / most_samples);
        let name = view! { <Name text=cost.name.clone().unwrap_or_else(|| image_name(cost.image)) /> };
        let name = match cost.link.clone() {
            Some(link) => view! { <a href=move || router.href(&link)>{name}</a> }.into_any(),
            None => name.into_any(),
        };
        let image = (cost.name.is_some() && launch.images.len() > 1).then(|| image_name(cost.image));
        let note: Vec<_> = image.into_iter().chain([cost.note.clone()]).filter(|it| !it.is_empty()).collect();
        // Samples and pages have no common scale.
        let opens_pages = index > 0 && cost.samples.is_none() && costs[index - 1].samples.is_some();
        let is_hidden = move || index >= FIRST_ROWS && !is_unfolded.get();
        view! {
            <li data-hue=hue(cost.kind) class:opens-pages=opens_pages hidden=is_hidden>
                <span class="kind">{cost.kind.label()}</span>
                <div>{name}<small><Name text=note.join(" · ") /></small></div>
                <span class="meter"><i style:width=format!("{:.1}%", share * 100.0)></i></span>
                <span class="figure">{cost.amount()}</span>
            </li>
        }
    };
    let more = (costs.len() > FIRST_ROWS).then(|| view! {
        <button class="link" aria-expanded=move || is_unfolded.get().to_string() on:click=move |_| is_unfolded.update(|it| *it = !*it)>
            {move || if is_unfolded.get() { "Fewer" } else { "More" }}
        </button>
    });
    (!costs.is_empty()).then(|| {
        view! {
            <section class="section ranking" aria-label="Largest costs">
                <h2>"Largest first"</h2>
                <ol>{costs.iter().take(MOST_ROWS).enumerate().map(row).collect_view()}</ol>
                {more}
            </section>
        }
    })
}
