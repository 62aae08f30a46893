//! All samples as one bar, cut by mechanism, and each part of it cut again by line.

use leptos::prelude::*;
use swiftscope_model::{Hotspot, Hotspots, Hue, ProfileSummary};

use super::{lines, width};
use crate::route::use_router;
use crate::ui::Prose;

pub(super) fn picture(hotspots: &Hotspots) -> impl IntoView + use<> {
    let summary = &hotspots.summary;
    let mechanisms =
        hotspots.mechanisms.iter().map(|it| (it.kind.title(), it.kind.hue(), it.samples, &it.sites[..]));
    let rest = [
        ("Your own code", Hue::Code, hotspots.own_samples, &hotspots.own_lines[..]),
        ("Other libraries and the kernel", Hue::Padding, hotspots.other_samples(), &[]),
    ];
    let parts = mechanisms.chain(rest).filter(|(_, _, samples, _)| *samples > 0);
    let part = |(title, hue, samples, sites): (&'static str, Hue, u64, &[Hotspot])| {
        let share = summary.share(samples);
        view! {
            <div class="part" data-hue=hue.key() style:width=width(samples, summary.samples)>
                <p title=format!("{title}: {share}")><b>{share.clone()}</b><span>{title}</span></p>
                <div>{sites.iter().map(|site| block(site, samples, summary)).collect_view()}</div>
            </div>
        }
    };
    let lead = hotspots.costliest_site().map(|site| {
        view! { <div class="lead"><h2><Prose text=summary.sentence(site) /></h2>{lines::ways_in(site)}</div> }
    });
    view! {
        <figure class="mechanisms" aria-label="Samples by mechanism and line">
            {lead}
            // The lists below say the same, with room for every word.
            <div class="parts" aria-hidden="true">{parts.map(part).collect_view()}</div>
        </figure>
    }
}

fn block(site: &Hotspot, of_part: u64, summary: &ProfileSummary) -> impl IntoView + use<> {
    let (router, link) = (use_router(), site.link.clone());
    let label =
        site.source.as_ref().map_or_else(|| site.function.clone(), |line| format!("line {}", line.line));
    view! {
        <a tabindex="-1" href=move || link.as_ref().map(|link| router.href(link)) title=summary.sentence(site).replace('`', "")
            style:width=width(site.samples, of_part)>
            <b>{label}</b><span>{site.action.replace('`', "")}</span>
        </a>
    }
}
