//! The lines that pay for each mechanism, all on one scale.

use leptos::prelude::*;
use swiftscope_model::{Hotspot, Hotspots, Hue, Link, ProfileSummary, format};
use swiftscope_state::excerpt;

use super::width;
use crate::explorer::{coloured, use_source};
use crate::route::use_router;
use crate::ui::{Name, Prose};

/// How many lines a section shows until the rest are asked for.
const FIRST_LINES: usize = 3;

struct Part {
    title: &'static str,
    advice: Option<&'static str>,
    hue: Hue,
    samples: u64,
    without_caller: u64,
    sites: Vec<Hotspot>,
}

pub(super) fn sections(Hotspots { summary, mechanisms, own_samples, own_lines }: Hotspots) -> impl IntoView {
    let mechanisms = mechanisms.into_iter().map(|cost| Part {
        title: cost.kind.title(),
        advice: cost.sites.first().map(|site| site.advice(cost.kind)),
        hue: cost.kind.hue(),
        samples: cost.samples,
        without_caller: cost.without_caller,
        sites: cost.sites,
    });
    let own = Part {
        title: "Your own code",
        advice: None,
        hue: Hue::Code,
        samples: own_samples,
        without_caller: 0,
        sites: own_lines,
    };
    let parts: Vec<_> = mechanisms.chain([own]).filter(|part| part.samples > 0).collect();
    let rows =
        parts.iter().flat_map(|part| part.sites.iter().map(|site| site.samples).chain([part.without_caller]));
    let largest = rows.max().unwrap_or(0);
    let summary = StoredValue::new(summary);
    parts.into_iter().map(|part| section(part, summary, largest)).collect_view()
}

fn section(part: Part, summary: StoredValue<ProfileSummary>, largest: u64) -> impl IntoView {
    let Part { title, advice, hue, samples, without_caller, sites } = part;
    let amount = move |samples: u64| {
        view! {
            <strong title=format::counted(samples, "sample")>{summary.read_value().share(samples)}</strong>
            <span class="meter"><i style:width=width(samples, largest)></i></span>
        }
    };
    // A line with under a hundredth of the samples is mostly chance.
    let notable = sites
        .partition_point(|site| site.samples >= summary.read_value().samples / 100)
        .clamp(1, FIRST_LINES);
    let (hidden, is_unfolded) = (sites.len().saturating_sub(notable) as u64, RwSignal::new(false));
    let rows = move || {
        let shown = sites.iter().take(if is_unfolded.get() { usize::MAX } else { notable });
        shown.map(|site| view! { <li>{amount(site.samples)}{what(site)}{ways_in(site)}</li> }).collect_view()
    };
    let lost = (without_caller > 0).then(|| view! {
        <li class="lost">{amount(without_caller)}<div class="what">"In stacks that do not reach the app"</div></li>
    });
    let more = (hidden > 0).then(|| view! {
        <button class="link" aria-expanded=move || is_unfolded.get().to_string() on:click=move |_| is_unfolded.update(|it| *it = !*it)>
            {move || if is_unfolded.get() { "Fewer lines".into() } else { format::counted(hidden, "more line") }}
        </button>
    });
    view! {
        <section class="section mechanism" data-hue=hue.key() aria-label=title>
            <header>
                <h2><i></i>{title}" "<small>{summary.read_value().share(samples)}" · "{format::counted(samples, "sample")}</small></h2>
                {more}
            </header>
            <ol>{rows}{lost}</ol>
            {advice.map(|text| view! { <p class="note"><Prose text /></p> })}
        </section>
    }
}

/// What a line does, where it is, and its text if that is at hand.
fn what(site: &Hotspot) -> impl IntoView + use<> {
    let line = site.source.clone();
    let text = use_source(Signal::stored(line.as_ref().map(|line| line.file.clone())));
    let code = move || {
        let (number, text) = (line.as_ref()?.line as usize, text.get()?.ok()?);
        let lines: Vec<_> = text.lines().collect();
        excerpt(&lines, number, None, &[])?;
        Some(coloured(&format::printable(&format::shorten(lines[number - 1].trim(), 400))))
    };
    let within =
        site.source.is_some().then(|| view! { <small>"in "<Name text=site.function.clone() /></small> });
    view! {
        <div class="what">
            <p><b>{format::printable(&site.place())}</b>" "<Prose text=site.action.clone() />{within}</p>
            <div class="cost-row">{code}</div>
        </div>
    }
}

/// The links to a site's line and to its scene.
pub(super) fn ways_in(site: &Hotspot) -> impl IntoView + use<> {
    let (router, place) = (use_router(), site.place());
    let to = |link: &Option<Link>, label: &'static str| {
        let name = format!("{label}: {place}");
        link.clone()
            .map(|link| view! { <a class="link" aria-label=name href=move || router.href(&link)>{label}</a> })
    };
    view! { <p class="actions">{to(&site.link, if site.source.is_some() { "Line" } else { "Function" })}{to(&site.scene, "Show me")}</p> }
}
