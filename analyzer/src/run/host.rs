//! The functions that are modelled in Rust. Each has an address, and runs when the processor gets there.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use swiftscope_demangle::{Style, demangle};

use super::program::HOST;
use super::types::darwin::Narrowed;
use super::types::witnesses::Witness;
use super::{Halt, Machine, Outcome, library, shims};

/// A modelled function. It takes its arguments from the registers and leaves its results there.
pub type Shim = fn(&mut Machine) -> Outcome;

/// The room of each address, which lies in the middle: a read of a missing variable's field still names it.
const SPACING: u64 = 1 << 12;

/// What is at a host address.
#[derive(Clone, Copy)]
pub(super) enum Function {
    Shim(Shim),
    Witness(Witness),
    Narrowed(Narrowed),
    /// That function of the library, unless it is for the index of a set or a dictionary.
    Indexing(u64),
    Missing,
}

/// Addresses are given out on demand. They are shared by a run and its replays, which therefore agree.
pub struct Host {
    shims: FxHashMap<&'static str, Shim>,
    addresses: RefCell<FxHashMap<String, u64>>,
    functions: RefCell<Vec<(String, Function)>>,
}

impl Host {
    /// Where a call that [`Machine::call`] made returns to.
    pub(super) const RETURN: u64 = HOST.end - 4;
    /// Where one that [`Machine::defer`] made does.
    pub(super) const RESUME: u64 = HOST.end - 8;

    pub(super) fn new() -> Self {
        let families = shims::FAMILIES.iter().chain([&library::SHIMS]).copied();
        let shims = families.flatten().flat_map(|&(names, shim)| names.split(' ').map(move |it| (it, shim)));
        Self { shims: shims.collect(), addresses: RefCell::default(), functions: RefCell::default() }
    }

    pub(super) fn models(&self, name: &str) -> bool {
        self.shims.contains_key(name)
    }

    /// The address of the shim with that name, or else one that stops the run with the name.
    pub fn address_of(&self, name: &str) -> u64 {
        self.intern(name, || self.shims.get(name).map_or(Function::Missing, |shim| Function::Shim(*shim)))
    }

    pub(super) fn address_of_witness(&self, witness: Witness) -> u64 {
        self.intern(&witness.to_string(), || Function::Witness(witness))
    }

    pub(super) fn intern(&self, name: &str, function: impl FnOnce() -> Function) -> u64 {
        let (mut addresses, mut functions) = (self.addresses.borrow_mut(), self.functions.borrow_mut());
        addresses.get(name).copied().unwrap_or_else(|| {
            let address = HOST.start + functions.len() as u64 * SPACING + SPACING / 2;
            functions.push((name.into(), function()));
            addresses.insert(name.into(), address);
            address
        })
    }

    fn position(address: u64) -> Option<usize> {
        HOST.contains(&address).then(|| ((address - HOST.start) / SPACING) as usize)
    }

    pub(super) fn function_at(&self, address: u64) -> Function {
        let found = Self::position(address).and_then(|index| Some(self.functions.borrow().get(index)?.1));
        found.unwrap_or(Function::Missing)
    }

    pub(super) fn name_at(&self, address: u64) -> Option<String> {
        Some(self.functions.borrow().get(Self::position(address)?)?.0.clone())
    }

    /// The stop for the use of the import at or near an address.
    pub(super) fn lack(&self, address: u64) -> Option<Halt> {
        let symbol = self.name_at(address)?;
        let name = demangle(&symbol, Style::Simplified);
        let meaning = if name == symbol { String::new() } else { format!(" ({name})") };
        Some(Halt::unmodelled(format_args!("the import {symbol}{meaning}")))
    }
}
