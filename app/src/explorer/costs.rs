//! A function's costs, in the margin of its source if that is at hand.

use leptos::prelude::*;
use swiftscope_model::{Cost, CostPlace, Costs, SourceLine, format};
use swiftscope_state::excerpt;

use super::source::{coloured, use_source};
use crate::route::use_router;

/// More rows are drawn on request.
const FIRST_ROWS: usize = 200;

/// One row: where, the source if there is any, the costs, and the samples.
#[derive(Clone, PartialEq)]
struct Row(String, Option<String>, Vec<Cost>, u64);

fn samples_at(costs: &Costs, place: &CostPlace) -> u64 {
    let by_place = costs.samples.as_ref().map_or(&[][..], |samples| &samples.by_place);
    by_place.binary_search_by(|(other, _)| other.cmp(place)).map_or(0, |found| by_place[found].1)
}

#[component]
pub(super) fn CostsView(costs: Costs, declared: Option<SourceLine>) -> impl IntoView {
    let text = use_source(Signal::stored(declared.as_ref().map(|line| line.file.clone())));
    let is_by_site = costs.places.iter().any(|(place, _)| matches!(place, CostPlace::Offset(_)));
    let scale = costs
        .samples
        .as_ref()
        .map(|it| (it.by_place.iter().map(|(_, samples)| samples).sum(), it.of_profile));
    let laid_out = Memo::new(move |_| {
        let name = declared.as_ref().map(SourceLine::file_name).unwrap_or_default();
        let (on_source, note) = match (&declared, text.get()) {
            (Some(declared), Some(Ok(text))) => match on_source(&costs, declared, &text) {
                None => (None, Some(format!("{name} is stale: it does not fit this build."))),
                rows => (rows, None),
            },
            (Some(_), Some(Err(reason))) => (None, Some(format!("{name} {reason}."))),
            (Some(_), None) => {
                (None, Some(format!("Drop {name} or the project’s folder to see the source here.")))
            }
            (None, _) => (None, None),
        };
        (
            on_source.unwrap_or_else(|| {
                costs.places.iter().map(|it| by_place(&costs, it, declared.as_ref())).collect()
            }),
            note,
        )
    });
    let shown = RwSignal::new(FIRST_ROWS);
    let more = move || {
        let more = laid_out.read().0.len().saturating_sub(shown.get());
        let label = format!("Show {}", format::counted(more as u64, "more row"));
        (more > 0)
            .then(|| view! { <button class="link" on:click=move |_| shown.set(usize::MAX)>{label}</button> })
    };
    view! {
        <section class="section costs" aria-label="Costs">
            <h2>{if is_by_site { "Costs by site" } else { "Costs" }}</h2>
            {move || laid_out.read().1.clone().map(|note| view! { <p class="note">{note}</p> })}
            <div class="cost-rows" tabindex="0" class:measured=scale.is_some() class:with-source=move || laid_out.read().0[0].1.is_some()>
                {move || laid_out.read().0.iter().take(shown.get()).cloned().map(|it| row(it, scale)).collect_view()}
            </div>
            {more}
        </section>
    }
}

/// Whether a text can be the one that a function was compiled from.
pub(super) fn fits(costs: &Costs, declared: &SourceLine, text: &str) -> bool {
    on_source(costs, declared, text).is_some()
}

/// The function's lines, and after them the costs that are on none of those.
fn on_source(costs: &Costs, declared: &SourceLine, text: &str) -> Option<Vec<Row>> {
    let number = |place: &CostPlace| match place {
        CostPlace::Line(line) if line.file == declared.file => Some(line.line as usize),
        _ => None,
    };
    let lines: Vec<_> = text.lines().collect();
    let marked: Vec<_> = costs.places.iter().filter_map(|(place, _)| number(place)).collect();
    let shown = excerpt(&lines, declared.line as usize, costs.declared_name.as_deref(), &marked)?;
    let code =
        || shown.iter().flatten().map(|number| lines[number - 1]).filter(|line| !line.trim().is_empty());
    let indent = code().map(|line| line.bytes().take_while(u8::is_ascii_whitespace).count()).min()?;
    let row = |shown: &Option<usize>| {
        let Some(at) = *shown else { return Row("⋯".into(), Some(String::new()), Vec::new(), 0) };
        let own = costs.places.iter().find(|(place, _)| number(place) == Some(at));
        let text = lines[at - 1].get(indent..).unwrap_or_default().replace('\t', "    ");
        Row(
            at.to_string(),
            Some(format::printable(&text)),
            own.map(|it| it.1.clone()).unwrap_or_default(),
            own.map_or(0, |(place, _)| samples_at(costs, place)),
        )
    };
    let others = costs
        .places
        .iter()
        .filter(|(place, _)| number(place).is_none())
        .map(|it| by_place(costs, it, Some(declared)));
    Some(shown.iter().map(row).chain(others).collect())
}

fn by_place(all: &Costs, (place, costs): &(CostPlace, Vec<Cost>), declared: Option<&SourceLine>) -> Row {
    let samples = samples_at(all, place);
    let place = match place {
        CostPlace::Line(line) if declared.is_some_and(|it| it.file == line.file) => {
            format!("line {}", line.line)
        }
        CostPlace::Line(line) => line.to_string(),
        CostPlace::Offset(offset) => format!("+{offset}"),
        CostPlace::Elsewhere => if declared.is_some() { "no line" } else { "in all" }.into(),
    };
    Row(place, None, costs.clone(), samples)
}

/// `scale` is the samples of the function and of the whole profile.
fn row(Row(place, source, costs, samples): Row, scale: Option<(u64, u64)>) -> impl IntoView {
    let scale = scale.filter(|_| samples > 0);
    let share = scale.map(|(_, of_profile)| {
        let title = format!("{}, measured", format::counted(samples, "sample"));
        view! { <b class="measured-share" title=title>{format::share(samples, of_profile)}</b> }
    });
    let bar = scale.map(|(of_function, _)| format!("{:.1}%", samples as f64 * 100.0 / of_function as f64));
    view! {
        <div class="cost-row" style:--share=bar>
            <span class="place">{place}</span>
            {source.as_deref().map(coloured)}
            <span class="marks">{share}{costs.into_iter().map(mark).collect_view()}</span>
        </div>
    }
}

fn mark(Cost { text, hue, sites, samples, in_loop, inlined_from, link }: Cost) -> impl IntoView {
    let router = use_router();
    view! {
        <a class="cost" data-hue=hue.key() href=move || router.href(&link)>
            {format::printable(&text)}
            {(sites > 1).then(|| format!(" ×{sites}"))}
            {inlined_from.map(|line| view! { <small>" from "{line.to_string()}</small> })}
            {in_loop.then(|| view! { <b>" in a loop"</b> })}
            {(samples > 0).then(|| format!(" · {}", format::counted(samples, "sample")))}
        </a>
    }
}
