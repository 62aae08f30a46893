//! What the addresses of a profile mean in an image, and whether they fit this build of it.
//!
//! perf prints offsets in the file for a call stack and addresses in memory for a lone frame, and other tools print
//! the linker's addresses. None says which, so each reading is tried against the frames' names and the calls.

use std::cmp::Reverse;

use swiftscope_demangle::is_swift_symbol;
use swiftscope_model::{ImageId, format};

use super::code::Code;
use crate::Subject;
use crate::image::Address;
use crate::input::profile::{Frame, Load, Module, ProfileError};
use crate::source::FileOffset;

/// Loaders slide an image by whole pages, and to far above where it was linked.
const SLIDE_ALIGNMENT: u64 = 4096;
const LEAST_SLIDE: u64 = 1 << 32;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Reading {
    FileOffset,
    Slid(u64),
    Loaded(Load),
}

impl Reading {
    fn apply(self, Subject { image, .. }: Subject<'_>, printed: u64) -> Option<Address> {
        let address = match self {
            Self::FileOffset => image.address_of(FileOffset(printed))?,
            Self::Slid(slide) => Address(printed.checked_sub(slide)?),
            Self::Loaded(Load::Header(header)) => image.base + printed.checked_sub(header)?,
            Self::Loaded(Load::Mapping { start, len, offset }) => {
                let within = printed.checked_sub(start).filter(|within| *within < len)?;
                image.address_of(FileOffset(offset.checked_add(within)?))?
            }
        };
        // A function can end its section with a call.
        let is_code = |address| image.section_at(address).is_some_and(|section| section.is_code);
        (is_code(address) || is_code(address.offset(-1))).then_some(address)
    }
}

/// What is known so far of one image's addresses.
pub(super) struct Placement {
    image: ImageId,
    /// The readings that need no load address, each with how many frames speak for it. The likeliest is first.
    readings: [(Reading, u64); 2],
    /// That of the process that the last named frame was of.
    slide: Option<u64>,
    /// Whether a UUID vouches for the build.
    is_certain: bool,
    /// How many distinct frames have been placed, how many could not be, and how many of the placed have a name
    /// that confirms their place.
    placed: u64,
    unplaced: u64,
    confirmed: u64,
    /// How many have a name that this build does not have in that place, and the first of them.
    misfits: u64,
    first_misfit: Option<Box<str>>,
}

impl Placement {
    pub fn new(image: ImageId) -> Self {
        Self {
            image,
            readings: [(Reading::FileOffset, 0), (Reading::Slid(0), 0)],
            slide: None,
            is_certain: false,
            placed: 0,
            unplaced: 0,
            confirmed: 0,
            misfits: 0,
            first_misfit: None,
        }
    }

    /// Lets a frame speak for the readings that fit it.
    pub fn consider(&mut self, frame: &Frame, code: &mut Code<'_>) {
        let (Some(printed), subject) = (frame.address, code.subject(self.image)) else { return };
        for (reading, votes) in &mut self.readings {
            let Some(address) = reading.apply(subject, printed) else { continue };
            let fits = fits(frame, self.image, address, code);
            *votes +=
                u64::from(fits.unwrap_or_else(|| code.call_at(self.image, address).flatten().is_some()));
        }
        tiny_sort::stable::sort_by_key(&mut self.readings, |(_, votes)| Reverse(*votes));
    }

    /// Where a frame is. `by_name` is where its name and offset say that it is.
    pub fn place(
        &mut self,
        frame: &Frame,
        module: &Module,
        by_name: Option<Address>,
        code: &Code<'_>,
    ) -> Option<Address> {
        let (printed, subject) = (frame.address?, code.subject(self.image));
        let loads = module.loads.iter().map(|load| Reading::Loaded(*load));
        self.is_certain |= module.uuid.is_some() && module.uuid == subject.image.uuid;
        if let Some(header @ Reading::Loaded(Load::Header(_))) = loads.clone().next() {
            self.placed += 1;
            return header.apply(subject, printed);
        }
        let is_slide = |slide: &u64| *slide >= LEAST_SLIDE && slide.is_multiple_of(SLIDE_ALIGNMENT);
        self.slide =
            by_name.and_then(|address| printed.checked_sub(address.0)).filter(is_slide).or(self.slide);
        let readings =
            loads.chain(self.readings.map(|(reading, _)| reading)).chain(self.slide.map(Reading::Slid));
        let mut is_contradicted = by_name.is_some();
        for address in readings.filter_map(|reading| reading.apply(subject, printed)) {
            match fits(frame, self.image, address, code) {
                Some(false) => is_contradicted = true,
                fit => {
                    self.placed += 1;
                    self.confirmed += u64::from(fit.is_some());
                    return Some(address);
                }
            }
        }
        let is_absent = frame.name.as_deref().is_some_and(|name| {
            is_swift_symbol(name) && !subject.image.is_stripped() && symbol_named(subject, name).is_none()
        });
        if is_contradicted || is_absent {
            self.misfits += 1;
            self.first_misfit = self.first_misfit.take().or_else(|| frame.name.clone());
        }
        self.unplaced += 1;
        None
    }

    /// Addresses of another build would give lines that look right. `callers` is how many of the distinct callers
    /// follow a call, and how many do not. `is_lost` says that much of the profile is in the app, but in no function of
    /// this image.
    pub fn ensure_this_build(
        &self,
        subject: Subject<'_>,
        callers: [u64; 2],
        is_lost: bool,
    ) -> Result<(), ProfileError> {
        /// Symbols without a size make perf misname a few frames.
        const FITS_FOR_EACH_MISFIT: u64 = 20;
        const FEWEST_CALLERS: u64 = 3;
        let image = subject.binary.origin.name.clone();
        let [after_call, elsewhere] = callers;
        let evidence = match &self.first_misfit {
            _ if self.is_certain => return Ok(()),
            Some(name) if self.misfits * FITS_FOR_EACH_MISFIT > self.confirmed => {
                let name = swiftscope_demangle::demangle(name, swiftscope_demangle::Style::Simplified);
                format!("this one does not have {} where the profile does", format::shorten(&name, 100))
            }
            _ if self.unplaced > self.placed && is_lost => return Err(ProfileError::Unplaced(image)),
            // Without frame pointers some callers are noise, but not nearly all.
            _ if self.confirmed == 0 && elsewhere >= FEWEST_CALLERS && elsewhere > 3 * after_call => {
                "its return addresses follow no calls in this one".into()
            }
            _ => return Ok(()),
        };
        Err(ProfileError::OtherBuild { image, evidence })
    }
}

/// Where an image has a symbol, which profiles spell without Mach-O's underscore.
pub(super) fn symbol_named(subject: Subject<'_>, name: &str) -> Option<Address> {
    let symbols = subject.binary.names.symbols()?;
    let prefixed = || symbols.named(&format!("_{name}")).filter(|_| subject.image.is_macho());
    Some(symbols.named(name).or_else(prefixed)?.address)
}

/// Whether a frame's name and offset agree with that address; none if they say nothing.
fn fits(frame: &Frame, image: ImageId, address: Address, code: &Code<'_>) -> Option<bool> {
    let (name, subject) =
        (frame.name.as_deref().filter(|name| !name.ends_with("@plt"))?, code.subject(image));
    let mut starts = [address, address.offset(-1)].into_iter().filter_map(|it| code.function_at(image, it));
    let is_named = |start| {
        subject.binary.names.at(start).any(|it| it.name == name || subject.image.unprefixed(it.name) == name)
    };
    let start = frame.offset.map(|offset| Address(address.0.wrapping_sub(offset)));
    if start.map_or_else(|| starts.clone().any(is_named), is_named) {
        return Some(true);
    }
    let has_other_name = starts.clone().any(|start| subject.binary.names.at(start).next().is_some());
    if symbol_named(subject, name).is_some()
        || is_swift_symbol(name) && has_other_name && !subject.image.is_stripped()
    {
        return Some(false);
    }
    start.map(|start| starts.any(|function| function == start))
}
