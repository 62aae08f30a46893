//! Who pays for a sample: the innermost site of the user's code, for the mechanism that it set going.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use swiftscope_model::{ImageId, Mechanism, ProfileFormat, ProfileSummary};

use super::ImageSamples;
use super::code::{Code, Role, Site};
use super::spots::{Caller, Spot};
use super::tally::frames;
use crate::analysis::source;
use crate::image::Address;

/// What some samples were spent on, and for whom.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Charge {
    /// None for the app's own code.
    pub mechanism: Option<Mechanism>,
    /// None where the stack does not reach the app.
    pub payer: Option<Payer>,
}

/// A place in the app that samples are charged to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Payer {
    /// Its image.
    pub image: ImageId,
    /// The start of its function.
    pub function: Address,
    /// Its instruction; none if neither the profile nor the code tells which.
    pub address: Option<Address>,
    /// Whether only the code tells, so that no stack holds that instruction.
    pub is_inferred: bool,
}

/// A charge, and if it has no instruction, the name of the runtime's function that was called.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Unnarrowed(Charge, Option<Rc<str>>);

/// The mechanism that a sample counts for, when one runs within another. The outer one is the cause, but casts and
/// releases would hide the two that have remedies of their own.
fn within(inner: Option<Mechanism>, outer: Mechanism) -> Mechanism {
    match (inner, outer) {
        (Some(Mechanism::ConformanceLookup), _) => Mechanism::ConformanceLookup,
        (Some(Mechanism::Allocation), Mechanism::RetainRelease) => Mechanism::Allocation,
        _ => outer,
    }
}

/// The charge for a stack; none if it is in another library or in the kernel, and for no mechanism.
pub(super) fn of(spots: &[Spot], stack: &[u32]) -> Option<Unnarrowed> {
    let (mut mechanism, mut entry, mut payer) = (None, None, None);
    for (spot, place, is_caller) in frames(spots, stack) {
        let call = place.filter(|_| is_caller).map(|place| &place.call);
        if let Some(Caller::Noise) = call {
            break;
        }
        if let Some((own, name)) = &spot.runtime {
            (mechanism, entry) = (Some(within(mechanism, *own)), name.as_ref());
        }
        let Some(place) = place else { continue };
        let mut here = Payer {
            image: place.image,
            function: place.function,
            address: place.address,
            is_inferred: false,
        };
        if let Some(Caller::Calls(site, calls_own)) = call {
            // A leaf without a frame record hides its caller, and so does a tail call.
            if let Some((image, function)) = site.callee.filter(|_| *calls_own) {
                payer = Some(Payer { image, function, address: None, is_inferred: false });
                break;
            }
            // The library may have no symbols, but the code says what it called. A method is no part of its message.
            if let Some(called) = site.mechanism.filter(|called| *called != Mechanism::Messages) {
                mechanism = Some(within(mechanism, called));
            }
        }
        if let Role::Runtime(_) = place.role {
            here.address = None;
        }
        // If the stack ends before the user's code, the outermost of the app's frames stands for it.
        payer = Some(here);
        if place.role == Role::Own {
            break;
        }
    }
    let is_own_code = || stack.first().is_some_and(|leaf| spots[*leaf as usize].running.is_some());
    let entry = entry.filter(|_| payer.is_some_and(|payer| payer.address.is_none()));
    (mechanism.is_some() || is_own_code()).then(|| Unnarrowed(Charge { mechanism, payer }, entry.cloned()))
}

/// The charges, with an instruction for each whose function has only one line that can have caused it.
pub(super) async fn narrowed(
    charges: FxHashMap<Unnarrowed, u64>,
    samples: &[ImageSamples],
    code: &mut Code<'_>,
) -> Vec<(Charge, u64)> {
    let (mut narrowed, total) = (BTreeMap::new(), charges.len());
    let mut callers = None;
    for (done, (Unnarrowed(mut charge, entry), count)) in charges.into_iter().enumerate() {
        code.subject(0).job.tick("Charging samples", done, total).await;
        if let (Some(mechanism), Some(payer @ Payer { address: None, .. })) =
            (charge.mechanism, &mut charge.payer)
        {
            let Payer { image, function, .. } = *payer;
            let candidates = match code.role(image, function) {
                Role::Runtime(_) => {
                    let callers = callers.get_or_insert_with(|| callers_of_helpers(samples, code));
                    callers.get(&(image, function)).cloned().unwrap_or_default()
                }
                _ => causes(*payer, mechanism, entry.as_deref(), code),
            };
            *payer = only_line(&candidates, code).unwrap_or(*payer);
        }
        *narrowed.entry(charge).or_default() += count;
    }
    narrowed.into_iter().collect()
}

/// The sites of a function that call the runtime's function of that name, or else any of its mechanism.
fn causes(payer: Payer, mechanism: Mechanism, entry: Option<&str>, code: &mut Code<'_>) -> Vec<Payer> {
    let sites = code.sites(payer.image, payer.function).unwrap_or_default();
    let those = |keeps: &dyn Fn(&Site) -> bool| -> Vec<_> {
        sites
            .iter()
            .filter(|site| keeps(site))
            .map(|site| Payer { address: Some(site.address), is_inferred: true, ..payer })
            .collect()
    };
    let by_name = those(&|site| entry.is_some() && site.import.as_deref() == entry);
    match by_name.is_empty() {
        true => those(&|site| site.mechanism.is_some_and(|own| within(Some(mechanism), own) == mechanism)),
        false => by_name,
    }
}

/// For each of the compiler's helpers, the sites that call it in the user's functions that have samples.
fn callers_of_helpers(
    samples: &[ImageSamples],
    code: &mut Code<'_>,
) -> FxHashMap<(ImageId, Address), Vec<Payer>> {
    let mut callers = FxHashMap::<_, Vec<_>>::default();
    for (image, samples) in samples.iter().enumerate() {
        for &function in samples.functions.keys() {
            let sites = code.sites(image, function).filter(|_| code.role(image, function) == Role::Own);
            for site in sites.iter().flat_map(|sites| sites.iter()).filter(|site| site.mechanism.is_some()) {
                let payer = Payer { image, function, address: Some(site.address), is_inferred: true };
                site.callee.into_iter().for_each(|callee| callers.entry(callee).or_default().push(payer));
            }
        }
    }
    callers
}

/// The first of the sites, if they are all on its line.
fn only_line(sites: &[Payer], code: &Code<'_>) -> Option<Payer> {
    let line = |site: &Payer| source::of_site(code.subject(site.image).binary, site.address?);
    let (first, others) = sites.split_first()?;
    let own = line(first);
    others
        .iter()
        .all(|other| own.is_some() && other.function == first.function && line(other) == own)
        .then_some(*first)
}

/// What to do about it, if many samples in the runtime have lost their callers.
pub(super) fn note_on_callers(
    charges: &[(Charge, u64)],
    summary: &ProfileSummary,
    has_callers: bool,
) -> Option<String> {
    let lost: u64 =
        charges.iter().filter(|(charge, _)| charge.payer.is_none()).map(|(_, samples)| samples).sum();
    let remedy = match (summary.format, has_callers) {
        (ProfileFormat::PerfScript, false) => "Record with `-g` to charge them to lines.",
        (ProfileFormat::PerfScript, true) => {
            "Code without frame pointers, such as glibc’s `malloc`, loses its callers, which \
             `perf record --call-graph dwarf` keeps."
        }
        _ => return None,
    };
    (lost > summary.samples / 10).then(|| {
        format!(
            "{} of the samples are in the runtime and have no caller in the app. {remedy}",
            summary.share(lost)
        )
    })
}
