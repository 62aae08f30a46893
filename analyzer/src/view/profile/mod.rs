//! Where a profile's samples went: by mechanism, and then by the line that pays for it.

mod action;
mod nearby;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use swiftscope_model::{Hotspot, Hotspots, Link, ListKind, Mechanism, MechanismCost, SourceLine};

use crate::analysis::functions::FunctionName;
use crate::analysis::profile::{Payer, Profile};
use crate::analysis::source;
use crate::image::Address;
use crate::{App, Job, Result, Subject};

/// How many lines are listed for each mechanism, and for the app's own code.
const MOST_LINES: usize = 12;

/// What the payers that are listed as one have in common, besides their function.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Common {
    Line(SourceLine),
    Site(Address),
    Nothing,
}

/// The costs of each mechanism, and the hottest lines of the app's own code.
pub async fn hotspots(app: &App, profile: &Profile, job: &Job) -> Result<Hotspots> {
    let mut hotspots = Hotspots {
        summary: profile.summary.clone(),
        mechanisms: Vec::new(),
        own_samples: 0,
        own_lines: Vec::new(),
    };
    for charges in profile.charges.chunk_by(|(one, _), (next, _)| one.mechanism == next.mechanism) {
        let (mechanism, samples) = (charges[0].0.mechanism, charges.iter().map(|(_, samples)| samples).sum());
        let paid: Vec<_> =
            charges.iter().filter_map(|(charge, samples)| Some((charge.payer?, *samples))).collect();
        let without_caller = samples - paid.iter().map(|(_, samples)| samples).sum::<u64>();
        let sites = by_line(app, mechanism, &paid, job).await?;
        match mechanism {
            Some(kind) => hotspots.mechanisms.push(MechanismCost { kind, samples, without_caller, sites }),
            None => (hotspots.own_samples, hotspots.own_lines) = (samples, sites),
        }
    }
    tiny_sort::stable::sort_by_key(&mut hotspots.mechanisms, |cost| Reverse(cost.samples));
    Ok(hotspots)
}

async fn by_line(
    app: &App,
    mechanism: Option<Mechanism>,
    paid: &[(Payer, u64)],
    job: &Job,
) -> Result<Vec<Hotspot>> {
    let (mut lines, mut nearby) = (BTreeMap::<_, Vec<_>>::new(), FxHashMap::default());
    for (done, &(payer, samples)) in paid.iter().enumerate() {
        job.tick("Reading lines", done, paid.len()).await;
        let subject = Subject::new(app, payer.image, job)?;
        let bounds = subject.bounds().await;
        let line = payer.address.and_then(|address| {
            source::of_site(subject.binary, address).or_else(|| {
                let lines = nearby.entry((payer.image, payer.function));
                lines
                    .or_insert_with(|| nearby::lines(subject, &bounds, payer.function))
                    .get(&address)
                    .cloned()
            })
        });
        let common = match (line, payer.address) {
            (Some(line), _) => Common::Line(line),
            // Instruction by instruction, own code and reference counting would crowd out the rest.
            (None, Some(site)) if mechanism.is_some_and(|it| it != Mechanism::RetainRelease) => {
                Common::Site(site)
            }
            _ => Common::Nothing,
        };
        lines.entry((payer.image, payer.function, common)).or_default().push((payer.address, samples));
    }
    let sum = |sites: &[(Option<Address>, u64)]| sites.iter().map(|(_, samples)| samples).sum::<u64>();
    let mut lines = Vec::from_iter(lines);
    tiny_sort::stable::sort_by_key(&mut lines, |(_, sites)| Reverse(sum(sites)));

    let mut hotspots = Vec::new();
    for ((image, start, common), mut sites) in lines.into_iter().take(MOST_LINES) {
        tiny_sort::stable::sort_by_key(&mut sites, |(_, samples)| Reverse(*samples));
        let subject = Subject::new(app, image, job)?;
        let addresses: Vec<_> = sites.iter().filter_map(|(address, _)| *address).collect();
        let (action, scene) = action::of(subject, mechanism, start, &addresses).await;
        let name = FunctionName::at(subject, start);
        hotspots.push(Hotspot {
            samples: sum(&sites),
            action,
            function: name.title(),
            function_address: start.0,
            module: name.module().map(Into::into),
            image: subject.binary.origin.name.clone(),
            address: addresses.first().filter(|_| common != Common::Nothing).map(|address| address.0),
            is_near: matches!(common, Common::Line(_))
                && addresses.iter().all(|address| source::of_site(subject.binary, *address).is_none()),
            source: if let Common::Line(line) = common { Some(line) } else { None },
            link: Some(Link::to(image, ListKind::Functions, start.to_string())),
            scene: Some(scene),
        });
    }
    Ok(hotspots)
}
