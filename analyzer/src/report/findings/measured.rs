//! What a profile adds to the findings: one for each mechanism that it was spent in, and an order for the others.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use swiftscope_model::format::counted;
use swiftscope_model::{
    Figure, Finding, FindingItem, Hotspot, Hotspots, ImageId, Item, Known, ListKind, MechanismCost, Priority,
    Symptom,
};

use super::evidence::{Evidence, noted};
use super::finding;
use crate::analysis::casts::casts;
use crate::analysis::profile::Profile;
use crate::image::Address;
use crate::{App, Job, Subject};

/// The start of the kinds of these findings.
pub(super) const KIND: &str = "measured_";

/// The findings of the mechanisms whose sites have a hundredth of the samples, the costliest site first.
pub(super) fn of_mechanisms(hotspots: &Hotspots, evidence: &Evidence<'_>) -> Vec<Finding> {
    let mut findings: Vec<_> =
        hotspots.mechanisms.iter().filter_map(|cost| of_mechanism(cost, hotspots, evidence)).collect();
    tiny_sort::stable::sort_by_key(&mut findings, |finding| Reverse(finding.samples));
    findings
}

fn of_mechanism(
    cost: &MechanismCost,
    Hotspots { summary, .. }: &Hotspots,
    evidence: &Evidence<'_>,
) -> Option<Finding> {
    let is_asked_for = |site: &&Hotspot| {
        let is_kept = |module: &str| evidence.modules.is_empty() || evidence.keeps(module);
        evidence.images.iter().any(|image| image.name == site.image)
            && site.module.as_deref().is_none_or(is_kept)
    };
    let sites: Vec<_> = cost.sites.iter().filter(is_asked_for).collect();
    let (first, samples) =
        (*sites.first()?, sites.iter().fold(0_u64, |sum, site| sum.saturating_add(site.samples)));
    let priority = match samples.saturating_mul(100) / summary.samples.max(1) {
        0 => return None,
        1..3 => Priority::Low,
        3..10 => Priority::Medium,
        _ => Priority::High,
    };
    let item = |site: &&Hotspot| FindingItem {
        name: site.function.clone(),
        module: site.module.clone(),
        image: (evidence.images.len() > 1).then(|| site.image.clone()),
        source: site.source.clone(),
        figure: Figure::count(site.samples, Known::Measured),
        note: Some(format!(
            "{}{}",
            if site.is_near { "near there, " } else { "" },
            site.action.replace('`', "")
        )),
        link: site.link.clone(),
    };
    let lost = match cost.without_caller {
        0 => String::new(),
        lost => format!(" Of those, {} in stacks that do not reach the app.", counted(lost, "sample")),
    };
    Some(Finding {
        kind: format!("{KIND}{}", <&str>::from(cost.kind)),
        priority,
        title: summary.sentence(first),
        evidence: format!(
            "{} takes {} of the samples in all.{lost}",
            cost.kind.title(),
            summary.share(cost.samples)
        ),
        advice: first.advice(cost.kind).into(),
        link: first.scene.clone(),
        samples: Some(first.samples),
        ..finding(Symptom::SlowCode, "samples", sites.iter().map(item).collect())
    })
}

/// Puts the findings about code that has samples first, and takes out those about code that has none. Those about
/// types and pages keep their order.
pub(super) async fn rank(
    findings: &mut Vec<Finding>,
    app: &App,
    profile: &Profile,
    job: &Job,
) -> Vec<Finding> {
    let mut charged = FxHashMap::<_, u64>::default();
    for (payer, samples) in
        profile.charges.iter().filter_map(|(charge, samples)| Some((charge.payer?, samples)))
    {
        *charged.entry((payer.image, payer.function)).or_default() += samples;
    }
    let measure = Measure { app, profile, job, charged };
    let mut unsampled = Vec::new();
    for mut finding in std::mem::take(findings) {
        let mut items = Vec::new();
        for (done, item) in finding.items.iter().enumerate() {
            job.tick("Ranking by samples", done, finding.items.len()).await;
            let Some(link) = &item.link else { break };
            items.extend(measure.of(&link.item).await.map(|samples| (samples, item.clone())));
        }
        if items.is_empty() || items.len() < finding.items.len() {
            findings.push(finding);
            continue;
        }
        tiny_sort::stable::sort_by_key(&mut items, |(samples, _)| Reverse(*samples));
        let most = items[0].0;
        let note = |samples: Option<u64>| match samples {
            None => "never sampled".into(),
            Some(0) => "sampled only in what it calls".into(),
            Some(samples) => counted(samples, "sample"),
        };
        finding.samples = Some(most.unwrap_or(0));
        finding.items =
            items.into_iter().map(|(samples, item)| noted(item, most.map(|_| note(samples)))).collect();
        if most.is_some() { &mut *findings } else { &mut unsampled }.push(finding);
    }
    tiny_sort::stable::sort_by_key(findings, |finding| {
        Reverse(finding.samples.filter(|samples| *samples > 0))
    });
    unsampled
}

struct Measure<'a> {
    app: &'a App,
    profile: &'a Profile,
    job: &'a Job,
    /// By function: the samples in its own code, and in the runtime on its behalf.
    charged: FxHashMap<(ImageId, Address), u64>,
}

impl Measure<'_> {
    /// The samples of a row of code. The inner none says that no stack holds its function.
    async fn of(&self, Item { image, kind, id }: &Item) -> Option<Option<u64>> {
        // Closures that share a site have a number after its address.
        let address = Address::parse(id.split('.').next()?)?;
        let subject = Subject::new(self.app, *image, self.job).ok()?;
        let sites = match kind {
            ListKind::Functions | ListKind::Closures => vec![address],
            // The row stands for every cast to its type.
            ListKind::Casts => {
                let casts = casts(subject).await;
                let target = &casts.0[casts.0.binary_search_by_key(&address, |cast| cast.site).ok()?].target;
                let name = target.as_ref().map(|target| &target.name);
                casts
                    .0
                    .iter()
                    .filter(|cast| cast.target.as_ref().map(|it| &it.name) == name)
                    .map(|it| it.site)
                    .collect()
            }
            _ => return None,
        };
        let (bounds, samples) = (subject.bounds().await, self.profile.image(*image));
        let counts = sites.into_iter().filter_map(|site| {
            let start = bounds.range(bounds.containing(site)?).start;
            let charged = self.charged.get(&(*image, start)).copied();
            let charged = charged.or(samples.functions.get(&start).map(|_| 0))?;
            Some(if *kind == ListKind::Functions { charged } else { samples.at_site(site) })
        });
        Some(counts.reduce(|sum, samples| sum + samples))
    }
}
