//! The functions of an image that ran, in order of first use.

use rustc_hash::FxHashSet;
use swiftscope_model::Completeness;

use super::certain::CertainCalls;
use super::names::FunctionNames;
use crate::Subject;
use crate::analysis::launch::startup;
use crate::analysis::order_file::lines;
use crate::analysis::profile::ImageSamples;
use crate::image::Address;

/// Functions by their starts, each once, and how they are known.
#[derive(Default)]
pub struct Ran {
    /// In order of first use.
    pub functions: Vec<Address>,
    /// How many of the first are in the user's own order file.
    pub in_own_file: usize,
    /// Where they come from.
    pub completeness: Completeness,
    seen: FxHashSet<Address>,
}

impl Ran {
    /// Adds functions that a list names.
    pub fn add_listed(&mut self, starts: &[Address]) {
        for &start in starts.iter().filter(|start| self.seen.insert(**start)) {
            self.functions.push(start);
            self.completeness.listed += 1;
        }
    }

    /// Adds those of a tracing tool's list, which misses nothing and so is taken as it is.
    pub fn add_traced(&mut self, subject: Subject<'_>, names: &FunctionNames<'_>, list: &str) {
        let mut unmatched = FxHashSet::default();
        for line in lines::parse(list, subject.image.arch) {
            match names.traced_as(line.symbol) {
                [] => _ = unmatched.insert(line.symbol),
                starts => self.add_listed(starts),
            }
        }
        self.completeness.unmatched += unmatched.len() as u64;
    }

    /// Adds the image's initializers and those that samples hold, each before what it is certain to call.
    pub async fn add_sampled(&mut self, subject: Subject<'_>, samples: &ImageSamples) {
        let bounds = subject.bounds().await;
        let mut calls = CertainCalls::new(subject.decoder(&bounds));
        let (earlier, sampled) = (self.functions.len(), samples.in_order_of_first_use());
        let unsampled = startup::starts(subject).filter(|start| !samples.functions.contains_key(start));
        let mut roots: Vec<_> =
            unsampled.filter(|start| bounds.starting_at(*start).is_some()).chain(sampled).collect();
        // A function that was sampled keeps its own place, whoever is certain to call it.
        roots.retain(|start| self.seen.insert(*start));
        for (index, &start) in roots.iter().enumerate() {
            subject.job.checkpoint("Following calls", index as u64, roots.len() as u64).await;
            let instructions = bounds.starting_at(start).map(|it| samples.addresses.range(bounds.range(it)));
            calls.ran_through(start, instructions.into_iter().flatten().map(|(address, _)| *address));
            self.functions.push(start);
            self.functions.extend(calls.below(start, &mut self.seen));
        }

        let mut possible = FxHashSet::<Address>::default();
        for &start in &self.functions[earlier..] {
            possible.extend(calls.of(start).possible.iter().filter(|callee| !self.seen.contains(callee)));
            let count = samples.of_function(start).samples;
            *(if count > 0 { &mut self.completeness.sampled } else { &mut self.completeness.certain }) += 1;
            self.completeness.seen_once += u64::from(count == 1);
        }
        self.completeness.possible = possible.len() as u64;
    }
}
