//! What in an app is worth someone's time. A rule gives a finding only past its threshold, and only about
//! things for which its advice changes its figure.

mod diagram;
mod evidence;
mod functions;
mod gaps;
mod launch;
mod loading;
mod loops;
mod measured;
mod stack;
mod types;

use std::borrow::Cow;
use std::cmp::Reverse;

use swiftscope_model::{
    Figure, Finding, FindingItem, Findings, FindingsPart, FindingsQuery, ImageId, Item, Known, ListKind,
    PageFigures, Priority, SourceLine, Symptom, Unit, Verdict, format,
};

use self::evidence::{Evidence, ImageEvidence};
use super::inventory::{Inventory, LARGE_TURN_BYTES, NAMED_FRAME_BYTES};
use super::unread::unread;
use super::{Build, gather};
use crate::analysis::profile::attached;
use crate::analysis::source;
use crate::image::Address;
use crate::view::heatmap::heatmap;
use crate::{App, Error, Job, Result};

/// How many items of a finding a saved report has.
const ITEMS_SAVED: usize = 10;

type Rule = fn(&Evidence<'_>) -> Option<Finding>;

/// Each kind with its rule, and a figure that is large for it. Findings of one priority rank by how near
/// they come to theirs, or how far past it they are.
const RULES: [(&str, Rule, u64); 18] = [
    ("ordering", launch::ordering, 1),
    ("duplicate_conformances", launch::duplicates, 100),
    ("conformances_by_module", launch::by_module, launch::MANY_CONFORMANCES),
    ("conformances_by_origin", launch::by_origin, launch::MANY_CONFORMANCES),
    ("protocol_casts", launch::protocol_casts, 500),
    ("launch_libraries", loading::libraries, loading::MANY_LIBRARIES),
    ("startup_code", loading::startup_code, loading::MANY_STARTUP_FUNCTIONS),
    ("fixup_pages", loading::fixups, loading::MANY_DIRTY_BYTES),
    ("recursion", stack::recursion, LARGE_TURN_BYTES),
    ("deep_chains", stack::deep_chains, stack::MUCH_STACK),
    ("large_frames", stack::large_frames, stack::MUCH_STACK),
    ("existentials_in_loops", loops::existentials, loops::MANY_SITES),
    ("allocations_in_loops", loops::allocations, loops::MANY_SITES),
    ("async_contexts", functions::async_contexts, functions::VERY_LARGE_ASYNC_CONTEXT),
    ("closure_contexts", functions::closure_contexts, functions::VERY_LARGE_CLOSURE),
    ("costly_copies", types::costly_copies, types::VERY_LARGE_VALUE),
    ("nearly_inline", types::nearly_inline, 1 << 10),
    ("padding", types::padding, 256),
];

/// The findings of some images, ranked together.
pub async fn of(build: Build<'_>, query: &FindingsQuery, job: &Job) -> Result<Findings> {
    let (mut images, mut as_saved) = (Vec::new(), Vec::new());
    for &id in &query.images {
        images.push(match build {
            Build::App(_) => {
                let subject = build.subject(id, job)?;
                let inventory = gather::inventory(subject, query.through, NAMED_FRAME_BYTES).await;
                let heatmap = heatmap(subject, None).await?;
                ImageEvidence {
                    name: &subject.binary.origin.name,
                    figures: heatmap.grid.figures,
                    verdict: Cow::Owned(heatmap.verdict),
                    inventory: Some(Cow::Owned(inventory)),
                    unread: if query.through == FindingsPart::Code {
                        unread(subject).await
                    } else {
                        Vec::new()
                    },
                    link_to: Some(id),
                }
            }
            Build::Saved(report) => {
                let snapshot = report.image(id)?;
                as_saved.extend(snapshot.inventory.is_none().then_some(snapshot));
                ImageEvidence {
                    name: &snapshot.name,
                    figures: snapshot.figures,
                    verdict: Cow::Borrowed(&snapshot.verdict),
                    inventory: snapshot.inventory.as_ref().map(Cow::Borrowed),
                    unread: snapshot.unread.clone(),
                    link_to: None,
                }
            }
        });
    }
    let evidence = Evidence { images: &images, modules: &query.modules };
    let mut ranked = find(&evidence);
    // A trimmed report has nothing to work findings out from, only those that were saved for each image.
    for snapshot in as_saved {
        if !query.modules.is_empty() {
            return Err(Error::Trimmed);
        }
        let mut saved = snapshot.findings.clone();
        saved.retain(|finding| !finding.kind.starts_with(measured::KIND));
        let image = (images.len() > 1).then_some(&snapshot.name);
        saved.iter_mut().flat_map(|finding| &mut finding.items).for_each(|item| item.image = image.cloned());
        ranked.extend(saved);
    }
    tiny_sort::stable::sort_by_key(&mut ranked, rank);

    let (mut unsampled, mut profile) = (Vec::new(), build.hotspots(job).await?);
    if let Some((app, attached)) = build.app().ok().and_then(|app| Some((app, attached(app)?))) {
        // A profile says nothing of the processes that it is not of.
        match query.images.iter().all(|image| attached.image(*image).functions.is_empty()) {
            true if query.images.first() != Some(&0) => profile = None,
            _ => unsampled = measured::rank(&mut ranked, app, &attached, job).await,
        }
    }

    let most_items = query.most_items.unwrap_or(usize::MAX);
    let [mut ranked, mut unsampled] = [ranked, unsampled].map(|findings| abridged(findings, most_items));
    if let Build::App(app) = build {
        for item in ranked.iter_mut().chain(&mut unsampled).flat_map(|finding| &mut finding.items) {
            item.source = item.link.as_ref().and_then(|link| source_of(app, &link.item));
        }
    }

    if let Some(hotspots) = &profile {
        ranked.splice(..0, abridged(measured::of_mechanisms(hotspots, &evidence), most_items));
    }

    let is_absent = |module: &&String| {
        evidence.inventories().all(|(_, inventory)| inventory.modules().all(|known| known != *module))
    };
    Ok(Findings {
        ranked,
        unsampled,
        profile,
        gaps: gaps::gaps(&evidence, &build.summary()),
        scan_pages: images.iter().map(|image| image.figures.scan_pages.before).sum(),
        absent_modules: query.modules.iter().filter(is_absent).cloned().collect(),
    })
}

/// The findings of one image as a saved report has them: by symptom, and ranked within each.
pub(super) fn to_save(
    name: &str,
    figures: PageFigures,
    verdict: &Verdict,
    inventory: &Inventory,
) -> Vec<Finding> {
    let (verdict, inventory) = (Cow::Borrowed(verdict), Some(Cow::Borrowed(inventory)));
    let image = ImageEvidence { name, figures, verdict, inventory, unread: Vec::new(), link_to: None };
    let mut findings = find(&Evidence { images: &[image], modules: &[] });
    tiny_sort::stable::sort_by_key(&mut findings, |finding| (finding.symptom, rank(finding)));
    abridged(findings, ITEMS_SAVED)
}

/// The same where the app has a profile: in the order that it gives them.
pub(super) async fn to_save_by_samples(build: Build<'_>, image: ImageId, job: &Job) -> Result<Vec<Finding>> {
    let query =
        FindingsQuery { most_items: Some(ITEMS_SAVED), ..FindingsQuery::new(vec![image], Vec::new()) };
    let mut findings: Vec<_> = of(build, &query, job).await?.all().cloned().collect();
    for finding in &mut findings {
        finding.link = None;
        finding.items.iter_mut().for_each(|item| item.link = None);
    }
    Ok(findings)
}

fn find(evidence: &Evidence<'_>) -> Vec<Finding> {
    let found =
        RULES.iter().filter_map(|(kind, rule, _)| Some(Finding { kind: (*kind).into(), ..rule(evidence)? }));
    found.map(in_agreement).collect()
}

/// One `cast site`, but two `cast sites`.
fn in_agreement(mut finding: Finding) -> Finding {
    let plural = finding.figure_label.split(' ').find(|word| word.ends_with('s')).unwrap_or_default();
    if (finding.figure.unit, finding.figure.value) == (Unit::Count, Some(1)) {
        let singular =
            plural.strip_suffix("ies").map_or(plural.trim_end_matches('s').into(), |stem| format!("{stem}y"));
        finding.figure_label = finding.figure_label.replacen(plural, &singular, 1);
    }
    finding
}

fn rank(finding: &Finding) -> (Priority, Reverse<u64>) {
    let large = RULES.iter().find(|(kind, ..)| *kind == finding.kind).map_or(u64::MAX, |(.., large)| *large);
    (finding.priority, Reverse(finding.figure.value.unwrap_or(0).saturating_mul(1000) / large))
}

fn source_of(app: &App, Item { image, kind, id }: &Item) -> Option<SourceLine> {
    // Closures that share a site have a number after its address.
    let (binary, address) = (app.binary(*image).ok()?, Address::parse(id.split('.').next()?)?);
    match kind {
        ListKind::Functions => {
            source::of_function(binary, address).or_else(|| source::of_site(binary, address))
        }
        ListKind::Casts | ListKind::Closures => source::of_site(binary, address),
        _ => None,
    }
}

fn abridged(mut findings: Vec<Finding>, most: usize) -> Vec<Finding> {
    for finding in &mut findings {
        finding.omitted = finding.omitted.saturating_add(finding.items.len().saturating_sub(most));
        finding.items.truncate(most);
    }
    findings
}

/// A minor finding with the figure, module and link of its first item. Its kind and sentences are still to be filled in.
fn finding(symptom: Symptom, figure_label: &str, items: Vec<FindingItem>) -> Finding {
    let FindingItem { figure, module, link, .. } = items[0].clone();
    Finding {
        kind: String::new(),
        symptom,
        priority: Priority::Low,
        title: String::new(),
        figure,
        figure_label: figure_label.into(),
        samples: None,
        module,
        evidence: String::new(),
        advice: String::new(),
        link,
        diagram: None,
        items,
        omitted: 0,
    }
}

fn medium_if(is_notable: bool) -> Priority {
    if is_notable { Priority::Medium } else { Priority::Low }
}

/// The largest first; none if there are none.
fn ranked<T>(things: impl Iterator<Item = T>, amount: impl Fn(&T) -> u64) -> Option<Vec<T>> {
    let mut things: Vec<_> = things.collect();
    tiny_sort::stable::sort_by_key(&mut things, |thing| Reverse(amount(thing)));
    (!things.is_empty()).then_some(things)
}

fn value(item: &FindingItem) -> u64 {
    item.figure.value.unwrap_or(0)
}

fn size(bytes: u64, at_least: bool, known: Known) -> Figure {
    match at_least {
        true => Figure::unknown(Unit::Bytes, Some(bytes), "the rest is known only at run time"),
        false => Figure::bytes(bytes, known),
    }
}

/// `1 frame is` or `3 frames are`.
fn counted_with(count: u64, noun: &str, [singular, plural]: [&str; 2]) -> String {
    format!("{} {}", format::counted(count, noun), if count == 1 { singular } else { plural })
}
