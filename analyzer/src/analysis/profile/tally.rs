//! Adds up stacks. This is the loop that every sample goes through, so it looks nothing up by name or address.

use rustc_hash::FxHashMap;
use swiftscope_model::ImageId;

use super::charge::{self, Unnarrowed};
use super::spots::{Caller, Place, Spot};
use super::{FunctionSamples, ImageSamples, Samples};
use crate::image::Address;

/// The positions of a place's counts.
#[derive(Clone, Copy)]
pub(super) struct Counters {
    function: usize,
    address: Option<usize>,
}

#[derive(Default)]
pub(super) struct Tally {
    pub samples: u64,
    /// Those with a frame in the app.
    pub matched: u64,
    /// Whether any stack has more than its leaf.
    pub has_callers: bool,
    pub charges: FxHashMap<Unnarrowed, u64>,
    functions: Counts<Function>,
    addresses: Counts<Instruction>,
    /// By image: how many distinct callers follow a call, and how many do not.
    callers: FxHashMap<ImageId, [u64; 2]>,
    /// Numbers the stacks, and the first uses.
    clock: u64,
}

#[derive(Default)]
struct Function {
    counts: FunctionSamples,
    /// The last stack that it was counted for.
    last_stack: u64,
}

#[derive(Default)]
struct Instruction {
    counts: Samples,
    is_seen: bool,
}

#[derive(Default)]
struct Counts<T> {
    positions: FxHashMap<(ImageId, Address), usize>,
    all: Vec<T>,
}

impl<T: Default> Counts<T> {
    fn position(&mut self, image: ImageId, address: Address) -> usize {
        *self.positions.entry((image, address)).or_insert_with(|| {
            self.all.push(T::default());
            self.all.len() - 1
        })
    }

    fn iter(&self) -> impl Iterator<Item = (ImageId, Address, &T)> {
        self.positions.iter().map(|(&(image, address), position)| (image, address, &self.all[*position]))
    }
}

/// Each frame of a stack, leaf first, with its place and whether it is a caller.
pub(super) fn frames<'a>(
    spots: &'a [Spot],
    stack: &'a [u32],
) -> impl Iterator<Item = (&'a Spot, Option<&'a Place>, bool)> {
    // The frame that the kernel interrupted was running too.
    let mut is_caller = false;
    stack.iter().map(move |frame| {
        let spot = &spots[*frame as usize];
        let frame = (spot, if is_caller { spot.calling.as_ref() } else { spot.running.as_ref() }, is_caller);
        is_caller |= !spot.is_in_kernel;
        frame
    })
}

impl Tally {
    pub fn counters(&mut self, image: ImageId, function: Address, address: Option<Address>) -> Counters {
        Counters {
            function: self.functions.position(image, function),
            address: address.map(|address| self.addresses.position(image, address)),
        }
    }

    pub fn add(&mut self, spots: &[Spot], stack: &[u32], samples: u64) {
        self.clock += stack.len() as u64 + 1;
        self.has_callers |= stack.len() > 1;
        let mut is_matched = false;
        for (depth, (spot, place, is_caller)) in frames(spots, stack).enumerate() {
            is_matched |= spot.is_in_app;
            let Some(place) = place else { continue };
            let function = &mut self.functions.all[place.counters.function];
            let is_innermost = std::mem::replace(&mut function.last_stack, self.clock) != self.clock;
            let (held, own) = (if is_innermost { samples } else { 0 }, if depth == 0 { samples } else { 0 });
            // In its first stack, its outermost frame gives its rank.
            if function.counts.samples == 0 || function.counts.first_use + stack.len() as u64 > self.clock {
                function.counts.first_use = self.clock - depth as u64;
            }
            function.counts.samples += held;
            function.counts.self_samples += own;
            let Some(instruction) = place.counters.address.map(|at| &mut self.addresses.all[at]) else {
                continue;
            };
            instruction.counts.samples += held;
            instruction.counts.self_samples += own;
            if !std::mem::replace(&mut instruction.is_seen, true) && is_caller {
                self.callers.entry(place.image).or_default()
                    [usize::from(matches!(place.call, Caller::Noise))] += 1;
            }
        }
        self.samples += samples;
        self.matched += if is_matched { samples } else { 0 };
        if let Some(charge) = charge::of(spots, stack) {
            *self.charges.entry(charge).or_default() += samples;
        }
    }

    pub fn callers_in(&self, image: ImageId) -> [u64; 2] {
        self.callers.get(&image).copied().unwrap_or_default()
    }

    pub fn by_image(&self, images: usize) -> Vec<ImageSamples> {
        let mut all: Vec<_> = (0..images).map(|_| ImageSamples::default()).collect();
        for (image, start, function) in self.functions.iter().filter(|(.., it)| it.counts.samples > 0) {
            all[image].functions.insert(start, function.counts);
        }
        for (image, address, instruction) in self.addresses.iter().filter(|(.., it)| it.is_seen) {
            all[image].addresses.insert(address, instruction.counts);
        }
        all
    }
}
