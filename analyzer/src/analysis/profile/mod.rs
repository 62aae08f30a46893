//! A profile laid over the app: the samples of each function and instruction, and who pays for the runtime.

mod charge;
mod code;
mod images;
mod names;
mod placement;
mod spots;
mod tally;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use swiftscope_model::{ImageId, ProfileChoice, ProfileFormat, ProfileSummary};

pub use charge::{Charge, Payer};

use crate::image::Address;
use crate::input::profile::{ProfileError, ProfileFile, Reader};
use crate::{App, Error, Job, Result};

/// The chosen samples of a profile.
pub struct Profile {
    /// What it holds.
    pub summary: ProfileSummary,
    /// How many they are.
    pub samples: u64,
    /// Whether they are in order of time, which folded stacks are not.
    pub is_ordered: bool,
    /// What each mechanism costs whom, and what the app's own code costs. No sample is in two of them.
    pub charges: Vec<(Charge, u64)>,
    images: Vec<ImageSamples>,
}

/// The samples of one image.
#[derive(Default)]
pub struct ImageSamples {
    /// By where each starts. Those without samples are left out.
    pub functions: BTreeMap<Address, FunctionSamples>,
    /// Every instruction that a stack has; of a caller, its call. Recursion counts for the innermost one alone,
    /// so that those of a function add up to its samples.
    pub addresses: BTreeMap<Address, Samples>,
}

/// The samples of a function.
#[derive(Clone, Copy, Debug, Default)]
pub struct FunctionSamples {
    /// The stacks that hold it.
    pub samples: u64,
    /// Those of which it is the leaf.
    pub self_samples: u64,
    /// Smaller for one that was seen earlier. In one stack, callers come first.
    pub first_use: u64,
}

/// The samples of an instruction.
#[derive(Clone, Copy, Debug, Default)]
pub struct Samples {
    /// The stacks that hold it.
    pub samples: u64,
    /// Those of which it is the leaf.
    pub self_samples: u64,
}

impl Profile {
    /// The samples of an image of the app that it is attached to.
    pub fn image(&self, image: ImageId) -> &ImageSamples {
        &self.images[image]
    }

    /// The samples of the instructions in a range, with those that only the code shows to be theirs.
    pub fn within(&self, image: ImageId, code: Range<Address>) -> BTreeMap<Address, u64> {
        let held =
            self.image(image).addresses.range(code.clone()).map(|(address, it)| (*address, it.samples));
        let mut samples: BTreeMap<_, _> = held.filter(|(_, samples)| *samples > 0).collect();
        for (charge, count) in &self.charges {
            let inferred = charge.payer.filter(|payer| payer.is_inferred && payer.image == image);
            if let Some(address) = inferred.and_then(|payer| payer.address).filter(|it| code.contains(it)) {
                *samples.entry(address).or_default() += count;
            }
        }
        samples
    }
}

impl ImageSamples {
    /// Those of the function that starts at an address.
    pub fn of_function(&self, start: Address) -> FunctionSamples {
        self.functions.get(&start).copied().unwrap_or_default()
    }

    /// The samples that were taken within a call.
    pub fn at_site(&self, site: Address) -> u64 {
        self.addresses.get(&site).map_or(0, |it| it.samples - it.self_samples)
    }

    /// Where each sampled function starts, the one that was seen first at the front.
    pub fn in_order_of_first_use(&self) -> Vec<Address> {
        let mut functions: Vec<_> = self.functions.iter().map(|(start, it)| (it.first_use, *start)).collect();
        functions.sort_unstable();
        functions.into_iter().map(|(_, start)| start).collect()
    }
}

/// The main image keeps the app's profile.
#[derive(Default)]
struct Attached(RefCell<Option<Rc<Profile>>>);

/// The app's profile. Another can take its place, so nothing that depends on it belongs in `Binary::cached`.
pub fn attached(app: &App) -> Option<Rc<Profile>> {
    app.binaries[0].shared::<Attached>().0.borrow().clone()
}

/// Gives the app a profile, or takes it away.
pub fn attach(app: &App, profile: Option<Profile>) {
    app.binaries[0].shared::<Attached>().0.replace(profile.map(Rc::new));
}

/// Reads a profile of the app.
pub async fn read(app: &App, file: ProfileFile, choice: &ProfileChoice, job: &Job) -> Result<Profile> {
    let name = file.name.clone();
    count(app, file, choice, job).await.map_err(|cause| Error::Profile(name, cause))
}

async fn count(
    app: &App,
    file: ProfileFile,
    choice: &ProfileChoice,
    job: &Job,
) -> std::result::Result<Profile, ProfileError> {
    let (name, len) = (file.name.clone(), file.len);
    let mut reader = Reader::open(file, choice)?;
    let (mut spots, mut tally) = (spots::Spots::new(app, job), tally::Tally::default());
    while reader.advance()? {
        spots.locate(&reader.batch, &mut tally).await?;
        reader.batch.samples().for_each(|(stack, samples)| tally.add(&spots.all, stack, samples));
        job.checkpoint("Reading the profile", reader.position(), len.max(reader.position())).await;
    }
    let mut summary = reader.census.finish(name)?;
    let images = tally.by_image(app.binaries.len());
    spots.ensure_this_build(&reader.batch, &tally, &images)?;
    summary.matched_samples = tally.matched;
    let charges = charge::narrowed(tally.charges, &images, &mut spots.code).await;
    summary.notes.extend(charge::note_on_callers(&charges, &summary, tally.has_callers));
    Ok(Profile {
        samples: summary.samples,
        is_ordered: reader.format != ProfileFormat::Folded,
        summary,
        charges,
        images,
    })
}
