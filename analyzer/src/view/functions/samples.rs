//! A function's samples, in all and on each of its lines.

use std::collections::BTreeMap;
use std::ops::Range;

use swiftscope_model::{CostPlace, Costs, Detail, Fact, Figure, Known, PlaceSamples};

use crate::Subject;
use crate::analysis::{profile, source};
use crate::image::Address;

/// Adds what the app's profile says of the function with that code, if there is a profile.
pub(super) fn describe(subject: Subject<'_>, code: Range<Address>, detail: &mut Detail) {
    let Some(profile) = profile::attached(subject.app) else { return };
    let counts = profile.image(subject.binary.id).of_function(code.start);
    let facts = [("Samples", counts.samples), ("Self", counts.self_samples)];
    detail
        .facts
        .splice(..0, facts.map(|(label, samples)| Fact::new(label, Figure::count(samples, Known::Measured))));

    let mut costs =
        detail.costs.take().unwrap_or(Costs { declared_name: None, places: Vec::new(), samples: None });
    let mut places = BTreeMap::from_iter(costs.places);
    let mut by_place = BTreeMap::<_, u64>::new();
    for (address, samples) in profile.within(subject.binary.id, code.clone()) {
        let by_offset =
            Some(CostPlace::Offset(address.0 - code.start.0)).filter(|place| places.contains_key(place));
        let line = source::through_inlining(subject.binary, address).pop().map(CostPlace::Line);
        let place = line.or(by_offset).unwrap_or(CostPlace::Elsewhere);
        places.entry(place.clone()).or_default();
        *by_place.entry(place).or_default() += samples;
    }
    costs.places = places.into_iter().collect();
    costs.samples =
        Some(PlaceSamples { of_profile: profile.samples, by_place: by_place.into_iter().collect() });
    detail.costs = Some(costs).filter(|costs| !costs.places.is_empty());
}
