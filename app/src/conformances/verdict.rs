//! Whether ordering is worth it, and whether this app's users pay for the scan at all.

use std::sync::Arc;

use leptos::prelude::*;
use swiftscope_model::{Choice, Heatmap, Scenario};

use super::ORDER_FILE;
use super::headline::CacheScale;
use super::state::SCENARIO;
use crate::route::{Route, use_router};
use crate::ui::{Picker, Prose};

/// The scenario that the route names; else the first that applies, preferring one with a scan to watch.
pub(super) fn use_scenario(heatmap: Memo<Arc<Heatmap>>) -> Memo<Option<Scenario>> {
    let key = use_router().option(SCENARIO);
    Memo::new(move |_| {
        let scenarios = &heatmap.read().verdict.scenarios;
        let named = scenarios.iter().find(|scenario| key.read().as_ref() == Some(&scenario.key));
        named.or(scenarios.iter().find(|it| it.applies && it.scans)).or(scenarios.first()).cloned()
    })
}

#[component]
pub(super) fn ScenarioPicker(heatmap: Memo<Arc<Heatmap>>, scenario: Memo<Option<Scenario>>) -> impl IntoView {
    let router = use_router();
    let choice = |it: &Scenario| {
        Choice::new(&it.key, format!("{}{}", it.label, if it.applies { "" } else { " (not this app)" }))
    };
    let choices = Memo::new(move |_| heatmap.read().verdict.scenarios.iter().map(choice).collect::<Vec<_>>());
    let chosen = Signal::derive(move || scenario.get().map(|it| it.key).unwrap_or_default());
    let choose = move |key| {
        router.go(|route| {
            route.set_option(SCENARIO, Some(key));
            route.step = 0;
        });
    };
    view! { <Picker label="Scenario" choices chosen on_choose=choose /> }
}

/// The answer, which stands before the picture.
#[component]
pub(super) fn Verdict(heatmap: Memo<Arc<Heatmap>>) -> impl IntoView {
    let order_file =
        use_router().select(|route| Route { scene: Some(ORDER_FILE.into()), ..route.clone() }.href());
    move || {
        let verdict = heatmap.read().verdict.clone();
        view! {
            <div class="verdict">
                <p><Prose text=verdict.summary /></p>
                {verdict.worthwhile.then(|| view! { <a class="button primary" href=order_file>"Get the order file"</a> })}
            </div>
        }
    }
}

/// What the scan means for the app's users, and how far to trust the figures.
#[component]
pub(super) fn Background(heatmap: Memo<Arc<Heatmap>>) -> impl IntoView {
    let scenario = use_scenario(heatmap);
    let gets_table = move || heatmap.read().verdict.scenarios.iter().any(|it| it.applies && !it.scans);
    let answer = |Scenario { scans, applies, explanation, .. }| {
        let answer = match (scans, applies) {
            (true, true) => "They pay for the scan. ",
            (false, true) => "They do not pay for the scan. ",
            (true, false) => "The records would be scanned, but this build does not run there. ",
            (false, false) => "There would be no scan, but this build does not run there. ",
        };
        view! { <p><b>{answer}</b><Prose text=explanation /></p> }
    };
    let limit = |text| view! { <li><Prose text /></li> };
    view! {
        <div class="cards">
            <CacheScale heatmap />
            <section class="card">
                <h2>"Do your users pay?"</h2>
                <ScenarioPicker heatmap scenario />
                <div aria-live="polite">{move || scenario.get().map(answer)}</div>
                <p class="note" hidden=move || !gets_table()>
                    "A profile taken from Xcode or Instruments runs with dyld’s table off, so on iOS 16 and \
                     later it overstates the scan."
                </p>
            </section>
            <section class="card">
                <h2>"How far to trust it"</h2>
                <ul class="limits">
                    {move || heatmap.get().verdict.limits.iter().cloned().map(limit).collect_view()}
                </ul>
            </section>
        </div>
    }
}
