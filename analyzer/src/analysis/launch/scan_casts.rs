//! The sites that can start a conformance scan: those that cast to a Swift protocol or call library code that
//! does, and any others under which a profile found a lookup.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use swiftscope_model::{Mechanism, ScanCast};

use crate::Subject;
use crate::analysis::casts::{Cast, casts};
use crate::analysis::functions::FunctionName;
use crate::analysis::profile::{self, Payer, Profile};
use crate::analysis::source;
use crate::image::Address;

struct Site<'a> {
    function: Address,
    /// None if a profile shows only the function.
    address: Option<Address>,
    cast: Option<&'a Cast>,
    samples: u64,
}

/// How many there are, and at most `most` rows for those with the most samples.
pub(super) async fn scan_casts(subject: Subject<'_>, most: usize) -> (u64, Vec<ScanCast>) {
    let (all, profile) = (casts(subject).await, profile::attached(subject.app));
    let mut sites = BTreeMap::new();
    for cast in all.0.iter().filter(|cast| cast.is_indirect() || !cast.protocols().is_empty()) {
        let site = Site { function: cast.function, address: Some(cast.site), cast: Some(cast), samples: 0 };
        sites.insert((site.function, site.address), site);
    }
    if let Some(profile) = &profile {
        add_samples(&mut sites, profile, subject);
    }
    let mut sites: Vec<_> = sites.into_values().collect();
    tiny_sort::stable::sort_by_key(&mut sites, |site| {
        (Reverse(site.samples), site.cast.map(Cast::is_indirect), site.function, site.subject())
    });
    let alike = sites.chunk_by(|one, next| {
        one.samples == 0 && (one.function, one.subject()) == (next.function, next.subject())
    });
    let mut rows = Vec::new();
    for (index, group) in alike.take(most).enumerate() {
        subject.job.tick("Reading names", index, sites.len()).await;
        let site = &group[0];
        let is_direct = site.cast.is_some_and(|cast| !cast.is_indirect());
        rows.push(ScanCast {
            address: site.cast.map(|cast| cast.site.0),
            function: FunctionName::at(subject, site.function).title(),
            function_address: site.function.0,
            cast: format!("{}{}", if is_direct { "as? " } else { "" }, site.subject()),
            sites: group.len() as u64,
            source: site.address.and_then(|address| source::of_site(subject.binary, address)),
            samples: profile.is_some().then_some(site.samples),
        });
    }
    (sites.len() as u64, rows)
}

/// The samples in casting and in looking up, and not the rest of what library code does, such as printing.
fn add_samples(
    sites: &mut BTreeMap<(Address, Option<Address>), Site<'_>>,
    profile: &Profile,
    subject: Subject<'_>,
) {
    for mechanism in [Mechanism::ConformanceLookup, Mechanism::Casts] {
        for (charge, samples) in
            profile.charges.iter().filter(|(charge, _)| charge.mechanism == Some(mechanism))
        {
            let Some(Payer { function, address, .. }) =
                charge.payer.filter(|it| it.image == subject.binary.id)
            else {
                continue;
            };
            if mechanism == Mechanism::ConformanceLookup || sites.contains_key(&(function, address)) {
                let unlisted = Site { function, address, cast: None, samples: 0 };
                sites.entry((function, address)).or_insert(unlisted).samples += samples;
            }
        }
    }
}

impl<'a> Site<'a> {
    /// The type that it casts to, or else the code that casts.
    fn subject(&self) -> &'a str {
        let Some(cast) = self.cast else { return "conformance lookup" };
        cast.target.as_ref().map_or(cast.via.label(), |target| &target.name)
    }
}
