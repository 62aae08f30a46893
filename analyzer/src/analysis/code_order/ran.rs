//! The functions of an image that ran, in order of first use.

use rustc_hash::FxHashSet;
use swiftscope_model::Completeness;

use super::names::FunctionNames;
use crate::Subject;
use crate::analysis::order_file::lines;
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
}
