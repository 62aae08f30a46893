//! The pages of one scan under each ordering, and beside a processor's caches.

use std::sync::Arc;

use leptos::prelude::*;
use swiftscope_model::{Heatmap, Known, Ordering, PageFigures, format};

use super::state::ORDERINGS;

/// An iPhone 7's, rounded: ordering matters most on older phones.
const TYPICAL_CACHES: [(&str, u64); 3] =
    [("L1 cache", 128 << 10), ("L2 cache", 3 << 20), ("L3 cache", 4 << 20)];

fn known(ordering: Ordering) -> Known {
    if ordering == Ordering::Before { Known::Read } else { Known::Modelled }
}

fn scan_bytes(figures: &PageFigures, ordering: Ordering) -> u64 {
    figures.scan_pages.of(ordering).saturating_mul(figures.page_size)
}

/// The three orderings with their figures, as the switch between them.
#[component]
pub fn Headline(
    #[prop(into)] heatmap: Signal<Arc<Heatmap>>,
    #[prop(into)] ordering: Signal<Ordering>,
    #[prop(into)] on_choose: Callback<Ordering>,
) -> impl IntoView {
    let card = move |(own, _, label): (Ordering, &str, &'static str)| {
        let figures = move || heatmap.read().grid.figures;
        let pages = move || figures().scan_pages.of(own);
        let is_reachable = move || own as u8 <= heatmap.read().verdict.reachable as u8;
        let change = move || {
            let before = figures().scan_pages.before.max(1);
            let saved = (before.saturating_sub(pages()) * 100 + before / 2) / before;
            (saved > 0 && is_reachable()).then(|| view! { <em>{format!("−{saved}%")}</em> })
        };
        let standing = move || match (own, &heatmap.read().verdict) {
            (Ordering::Before, _) => "in one scan".into(),
            _ if is_reachable() => "predicted".into(),
            (_, verdict) if verdict.reachable == Ordering::Descriptors => "predicted, LLD only".into(),
            (Ordering::Descriptors, verdict) => {
                format!("in theory; LLD reaches {}", format::counted(verdict.reachable_pages, "page"))
            }
            _ => "in theory".into(),
        };
        view! {
            <button
                aria-pressed=move || (ordering.get() == own).to_string()
                data-known=known(own).label()
                class:out-of-reach=move || !is_reachable()
                on:click=move |_| on_choose.run(own)
            >
                <span class="label">{label}</span>
                <span class="pages">
                    <strong>{move || format::count(pages())}</strong>
                    {move || if pages() == 1 { " page " } else { " pages " }}
                    {change}
                </span>
                <span class="size">{move || format::bytes(scan_bytes(&figures(), own))}" "{standing}</span>
            </button>
        }
    };
    view! {
        <div class="orderings" role="group" aria-label="Ordering">
            {ORDERINGS.map(card).into_iter().collect_view()}
        </div>
    }
}

/// The bytes of one scan, before and after, on one scale with typical caches.
#[component]
pub(super) fn CacheScale(heatmap: Memo<Arc<Heatmap>>) -> impl IntoView {
    move || {
        let Heatmap { grid, verdict } = &*heatmap.get();
        let before = scan_bytes(&grid.figures, Ordering::Before);
        let largest = TYPICAL_CACHES.iter().fold(before, |largest, cache| largest.max(cache.1));
        let bar = |label: &'static str, bytes: u64, scan: Option<Ordering>| {
            view! {
                <span>{label}</span>
                <span class="meter" class:scan=scan.is_some() data-known=scan.map(|scan| known(scan).label())>
                    <i style:width=format!("{:.1}%", bytes as f64 * 100.0 / largest as f64)></i>
                </span>
                <span class="figure">{format::bytes(bytes)}</span>
            }
        };
        let after = verdict.reachable_pages.saturating_mul(grid.figures.page_size);
        view! {
            <section class="card">
                <h2>"One scan beside typical caches"</h2>
                <div class="bars cache-scale">
                    {bar("As linked", before, Some(Ordering::Before))}
                    {bar("Ordered, predicted", after, Some(Ordering::Descriptors))}
                    {TYPICAL_CACHES.map(|(name, bytes)| bar(name, bytes, None)).into_iter().collect_view()}
                </div>
                <p class="note">"The caches are an iPhone 7’s. Newer processors have larger ones."</p>
            </section>
        }
    }
}
