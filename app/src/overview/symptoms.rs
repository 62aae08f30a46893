//! A tile for each symptom: what was found, what could not be judged, and what no binary says.

use leptos::prelude::*;
use swiftscope_model::{Symptom, format};

use super::card::tone;
use super::search::{Completion, Search};
use crate::ui::Prose;

#[component]
pub(super) fn Symptoms(search: Search) -> impl IntoView {
    let tile = move |symptom: Symptom| {
        let content = move || {
            let found = search.found.get().unwrap_or_default();
            let own: Vec<_> = found.all().filter(|it| it.symptom == symptom).map(|it| it.priority).collect();
            let gaps: Vec<_> = found.gaps.iter().filter(|gap| gap.symptoms.contains(&symptom)).collect();
            let status = match (own.len(), search.completion()) {
                (0, Completion::Complete) if gaps.is_empty() => "Nothing to do".into(),
                (0, Completion::Complete) => "Nothing found in what was judged".into(),
                (0, Completion::Looking) => "Looking…".into(),
                (0, Completion::Stopped) => "Not looked at".into(),
                (count, _) => format::counted(count as u64, "finding"),
            };
            // What could not be read at all is said once, under the findings.
            let unsized_things: Vec<_> =
                gaps.iter().filter(|gap| !gap.is_unread).map(|gap| &*gap.what).collect();
            let unjudged = (!unsized_things.is_empty())
                .then(|| format!("Not fully judged: {}.", unsized_things.join("; ")));
            let top = own.first().copied();
            view! {
                <p class="labels" data-priority=top.map(tone)>
                    {status}
                    {top.map(|priority| view! { <span class="priority">{priority.label()}</span> })}
                </p>
                <p class="note"><Prose text=symptom.blind_spots() /></p>
                {unjudged.map(|text| view! { <p class="note"><Prose text /></p> })}
            }
        };
        view! { <section aria-label=symptom.title()><h3>{symptom.title()}</h3>{content}</section> }
    };
    view! {
        <section class="section">
            <h2>"What was looked at"</h2>
            <div class="symptoms">{Symptom::ALL.map(tile).into_iter().collect_view()}</div>
        </section>
    }
}
