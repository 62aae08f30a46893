//! The parts of the library whose layout is not that of every real one. Using such a part stops the run.
//!
//! Apple's index of a set or a dictionary can be Cocoa's too, and so is larger than the library's. Linux's Foundation
//! passes a `CharacterSet` in a register.

use swiftscope_demangle::{Style, demangle};

use super::host::Function;
use super::program::Program;
use super::{Halt, Machine, Outcome};

impl Program {
    /// What an import is bound to that the library has at an address, if this program can use it.
    pub(super) fn if_it_fits(&self, symbol: &str, address: u64) -> Option<u64> {
        let image = &self.own[0].image;
        if !image.is_from_apples_linker() {
            return Some(address).filter(|_| image.is_macho() || !symbol.contains("12CharacterSetV"));
        }
        let name = demangle(symbol, Style::Full);
        if [
            "Swift.Dictionary<A, B>.Index",
            "[A : B].Index",
            "Swift.Set<A>.Index",
            "Dictionary.Index",
            "Set.Index",
        ]
        .iter()
        .any(|it| name.contains(it))
        {
            return None;
        }
        let (_, place) = self.place(address).ok()?;
        let is_code = self.library.image.section_at(place).is_some_and(|section| section.is_code);
        let takes_any_index = is_code && ["A.Index", "Indices"].iter().any(|it| name.contains(it));
        Some(if takes_any_index { self.host.intern(symbol, || Function::Indexing(address)) } else { address })
    }
}

impl Machine {
    /// Goes on to a function that is generic over a collection, whose type is among its arguments.
    pub(super) fn index_unless_hashed(&mut self, function: u64) -> Outcome {
        let name = |ty| Some(self.program.nominal(self.descriptor_of(ty).ok()??).ok()?.name.clone());
        let is_hashed = |name: String| ["Dictionary", "Set", "Keys", "Values"].contains(&&*name);
        if self.is_direct && self.pointers::<8>().into_iter().filter_map(name).any(is_hashed) {
            return Err(Halt::unmodelled("Apple's index of a set or a dictionary"));
        }
        self.jump(function)
    }
}
