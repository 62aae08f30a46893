//! Each distinct frame of a profile, looked up in the app once.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use swiftscope_demangle::{Style, demangle, is_swift_symbol};
use swiftscope_model::{ImageId, Mechanism, format};

use super::ImageSamples;
use super::code::{Code, Role, Site};
use super::images::Images;
use super::names::Names;
use super::placement::{Placement, symbol_named};
use super::tally::{Counters, Tally};
use crate::analysis::source;
use crate::code::Runtime;
use crate::image::Address;
use crate::input::profile::{Batch, Frame, ProfileError};
use crate::{App, Job};

/// A frame, as far as it is known.
#[derive(Default)]
pub(super) struct Spot {
    /// Whether it is in an image of the app, be it only in a stub.
    pub is_in_app: bool,
    pub is_in_kernel: bool,
    /// What its function is part of, with that function's name.
    pub runtime: Option<(Mechanism, Option<Rc<str>>)>,
    /// Where it is if it was running, and where if it is a caller.
    pub running: Option<Place>,
    pub calling: Option<Place>,
}

/// A place in one of the app's functions.
#[derive(Clone)]
pub(super) struct Place {
    pub image: ImageId,
    pub function: Address,
    /// None in a profile that has only names.
    pub address: Option<Address>,
    pub role: Role,
    pub call: Caller,
    pub counters: Counters,
}

/// What a place does as a caller.
#[derive(Clone)]
pub(super) enum Caller {
    /// The profile or the code does not show.
    Unknown,
    /// It makes that call. The flag says that the callee is the user's own function.
    Calls(Rc<Site>, bool),
    /// It follows no call, so the profiler took other data for a return address.
    Noise,
}

pub(super) struct Spots<'a> {
    /// One for each frame of the batch.
    pub all: Vec<Spot>,
    pub code: Code<'a>,
    app: &'a App,
    job: &'a Job,
    images: Images<'a>,
    names: Names,
    placements: FxHashMap<ImageId, Placement>,
    /// Whether any frame is in the app.
    has_match: bool,
    /// Of the frames with only a name: whether one is a Swift function of the app, and one that is another's.
    has_swift_match: bool,
    stranger: Option<Box<str>>,
}

impl<'a> Spots<'a> {
    pub fn new(app: &'a App, job: &'a Job) -> Self {
        Self {
            all: Vec::new(),
            code: Code::new(app, job),
            app,
            job,
            images: Images::of(app),
            names: Names::default(),
            placements: FxHashMap::default(),
            has_match: false,
            has_swift_match: false,
            stranger: None,
        }
    }

    /// Looks up the frames that are new in a batch.
    pub async fn locate(&mut self, batch: &Batch, tally: &mut Tally) -> Result<(), ProfileError> {
        self.all.truncate(batch.old_frames);
        let frames = &batch.frames[batch.old_frames..];
        let mut images = Vec::with_capacity(frames.len());
        for (done, frame) in frames.iter().enumerate() {
            self.job.tick("Placing frames", done, frames.len()).await;
            let image =
                frame.module.map(|module| self.images.find(&batch.modules[module])).transpose()?.flatten();
            if let Some(image) = image {
                self.code.survey(image).await;
                self.placements
                    .entry(image)
                    .or_insert_with(|| Placement::new(image))
                    .consider(frame, &mut self.code);
            }
            images.push(image);
        }
        for (done, (frame, image)) in frames.iter().zip(images).enumerate() {
            self.job.tick("Placing frames", done, frames.len()).await;
            let found = self.find(frame, image, batch).await;
            let spot = self.spot(frame, found, tally).await;
            self.has_match |= spot.is_in_app || image.is_some();
            self.all.push(Spot { is_in_app: spot.is_in_app || image.is_some(), ..spot });
        }
        Ok(())
    }

    /// A frame's image, an address in its function, and whether that is the frame's own.
    async fn find(
        &mut self,
        frame: &Frame,
        image: Option<ImageId>,
        batch: &Batch,
    ) -> Option<(ImageId, Address, bool)> {
        let name = frame.name.as_deref();
        if let Some((image, module)) = image.zip(frame.module) {
            let start = name.and_then(|name| symbol_named(self.code.subject(image), name));
            let start = match (start, name) {
                (None, Some(name))
                    if batch.modules[module].loads.is_empty() && frame.address > Some(u32::MAX.into()) =>
                {
                    self.names.find(self.app, name, self.job).await.filter(|it| it.0 == image).map(|it| it.1)
                }
                _ => start,
            };
            let by_name = start.zip(frame.offset).map(|(start, offset)| start + offset);
            let placed =
                self.placements.get_mut(&image)?.place(frame, &batch.modules[module], by_name, &self.code);
            if let Some(address) = placed {
                return Some((image, address, true));
            }
        } else if frame.module.is_some() {
            return None;
        }
        let found = self
            .names
            .find(self.app, name?, self.job)
            .await
            .filter(|it| image.is_none_or(|image| it.0 == image));
        // The standard library's names start with a letter, and every other module's with its length.
        let is_users =
            name?.strip_prefix("$s").is_some_and(|rest| rest.starts_with(|it: char| it.is_ascii_digit()));
        if frame.module.is_none() && is_users && found.is_none() {
            self.stranger.get_or_insert_with(|| name.unwrap_or_default().into());
        }
        let (image, start) = found?;
        self.has_swift_match |= is_swift_symbol(name?);
        self.code.survey(image).await;
        let within = [frame.offset.map(|offset| start + offset), frame.address.map(Address)];
        let is_within = |it: &Address| {
            [*it, it.offset(-1)].iter().any(|it| self.code.function_at(image, *it) == Some(start))
        };
        let address = within.into_iter().flatten().find(is_within);
        Some((image, address.unwrap_or(start), address.is_some()))
    }

    async fn spot(
        &mut self,
        frame: &Frame,
        found: Option<(ImageId, Address, bool)>,
        tally: &mut Tally,
    ) -> Spot {
        let is_in_kernel = frame.address.is_some_and(|address| address >> 48 == 0xffff);
        let name = frame
            .name
            .as_deref()
            .filter(|_| !is_in_kernel)
            .map(|name| name.split('@').next().unwrap_or(name));
        let mut runtime = name.and_then(|name| Some((Runtime::mechanism_named(name)?, Some(name.into()))));
        let Some((image, address, is_exact)) = found else {
            return Spot { is_in_kernel, runtime, ..Spot::default() };
        };

        let mut call = Caller::Unknown;
        if is_exact && let Some(site) = self.code.call_at(image, address) {
            let mut is_own = false;
            if let Some((home, callee)) = site.as_ref().and_then(|site| site.callee) {
                self.code.survey(home).await;
                is_own = self.code.function_at(home, callee) == Some(callee)
                    && self.code.role(home, callee) == Role::Own;
            }
            call = site.map_or(Caller::Noise, |site| Caller::Calls(site, is_own));
        }
        let site = if let Caller::Calls(site, _) = &call { site.address } else { address };
        // Instruments sets the low bit of a leaf.
        let is_arm = self.code.subject(image).image.arch.is_arm();
        let [running, calling] =
            [if is_arm { Address(address.0 & !3) } else { address }, site].map(|address| {
                let function = self.code.function_at(image, address)?;
                let (binary, address) = (self.code.subject(image).binary, is_exact.then_some(address));
                let role = match (self.code.role(image, function), &runtime) {
                    (role @ Role::Runtime(_), _) => role,
                    // A stripped image has lost the name that the profile knows.
                    (_, Some((mechanism, _))) => Role::Runtime(*mechanism),
                    // The user's closure may have been inlined into the library's loop.
                    (Role::Library, _) if source::of_site(binary, address.unwrap_or(function)).is_some() => {
                        Role::Own
                    }
                    (role, _) => role,
                };
                let counters = tally.counters(image, function, address);
                Some(Place { image, function, address, role, call: call.clone(), counters })
            });
        if let Some(Role::Runtime(mechanism)) = running.as_ref().map(|place| place.role) {
            runtime = runtime.or(Some((mechanism, None)));
        }
        Spot { is_in_app: true, is_in_kernel, runtime, running, calling }
    }

    /// Refuses the profile of another program or build.
    pub fn ensure_this_build(
        &self,
        batch: &Batch,
        tally: &Tally,
        samples: &[ImageSamples],
    ) -> Result<(), ProfileError> {
        for (image, binary) in self.app.binaries.iter().enumerate() {
            let Some(placement) = self.placements.get(&binary.id) else { continue };
            placement.ensure_this_build(
                self.code.subject(image),
                tally.callers_in(image),
                samples[image].functions.is_empty() && tally.matched > tally.samples / 5,
            )?;
        }
        let app = &self.app.binaries[0].origin.name;
        let stranger =
            self.stranger.as_deref().filter(|_| !self.has_swift_match && self.placements.is_empty());
        let stripped = || match self.app.binaries[0].image.is_stripped() {
            true => ", which has no symbols to match names with",
            false => "",
        };
        if let Some(name) = stranger {
            let name = demangle(name, Style::Simplified);
            let name = format::shorten(&name, 100);
            return Err(ProfileError::OtherProgram(format!(
                "neither {name} nor its other Swift is in {app}{}",
                stripped()
            )));
        }
        if self.has_match {
            return Ok(());
        }
        let is_own =
            |path: &str| !path.starts_with('[') && !path.contains("/lib/") && !path.contains("/System/");
        let own: Vec<_> =
            batch.modules.iter().filter(|it| is_own(&it.path)).take(4).map(|it| it.name()).collect();
        Err(ProfileError::OtherProgram(match own.is_empty() {
            true => format!("none of its frames is in {app}{}", stripped()),
            false => format!("it has frames in {}, and none in {app}", own.join(", ")),
        }))
    }
}
