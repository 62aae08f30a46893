//! Types at run time: the metadata and witness tables that the real runtime would make, in the same layouts.
//!
//! A type is the address of its metadata. The layouts are those of `ABI/Metadata.h`.

mod builtin;
mod classes;
mod conformances;
pub(super) mod darwin;
pub(super) mod enums;
mod layout;
mod metadata;
mod named;
mod nominal;
mod printing;
mod records;
mod reflect;
mod structural;
pub(super) mod witnesses;

use std::rc::Rc;

use rustc_hash::FxHashMap;

pub(super) use classes::IVAR_DESTROYER;
pub use layout::Layout;
pub(super) use metadata::kind;
pub use metadata::{Representation, Shape};
pub(super) use named::Bindings;
pub(super) use records::Records;
pub(super) use reflect::ERROR_HEADER;
pub use reflect::Field;
pub(super) use structural::function;

use super::{Machine, Outcome};

/// What tells one thing that the runtime has made from the others.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Key {
    /// A descriptor, and the types among its arguments.
    Nominal(u64, Vec<u64>),
    /// The words that follow the kind.
    Structural(u64, Vec<u64>),
    /// The elements and the labels.
    Tuple(Vec<u64>, Vec<u8>),
    /// A conformance descriptor and a type.
    WitnessTable(u64, u64),
    /// A type and a protocol, for the table that was found.
    Conformance(u64, u64),
    /// By its symbol.
    Builtin(String),
    /// A type, and whether its name is qualified.
    Name(u64, bool),
    /// An Objective-C class that has been sent `+initialize`.
    Initialized(u64),
}

/// All that the runtime has made.
#[derive(Clone, Default)]
pub(super) struct Types {
    made: FxHashMap<Key, u64>,
    unfinished: Vec<nominal::Unfinished>,
}

impl Machine {
    fn types_mut(&mut self) -> &mut Types {
        Rc::make_mut(&mut self.types)
    }

    /// What is known by a key, which `make` gives the first time.
    pub(super) fn unique(&mut self, key: Key, make: impl FnOnce(&mut Self) -> Outcome<u64>) -> Outcome<u64> {
        if let Some(&known) = self.types.made.get(&key) {
            return Ok(known);
        }
        let made = make(self)?;
        Ok(*self.types_mut().made.entry(key).or_insert(made))
    }
}
