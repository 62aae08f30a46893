//! From a function back to the table that holds it.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::catalog::catalog;
use super::{Origin, Vtable, WitnessTable};
use crate::Subject;
use crate::image::Address;

/// The class or conformance whose table holds each function, and the position of its entry.
#[derive(Default)]
pub struct Holders {
    /// By the class whose own code the function is.
    pub vtables: FxHashMap<Address, (Address, usize)>,
    /// By conformance descriptor.
    pub witness_tables: FxHashMap<Address, (Address, usize)>,
}

/// Indexes the functions in the image's tables. A folded function counts for the first table that has it.
pub async fn holders(subject: Subject<'_>) -> Rc<Holders> {
    let Subject { binary, job, .. } = subject;
    let index = async {
        let (catalog, mut holders) = (catalog(subject).await, Holders::default());
        for (done, class) in catalog.classes.iter().enumerate() {
            job.tick("Reading vtables", done, catalog.classes.len()).await;
            let slots = Vtable::read(subject, class.descriptor).into_iter().flat_map(|vtable| vtable.slots);
            for (position, slot) in slots.enumerate().filter(|(_, slot)| slot.origin != Origin::Inherited) {
                if let Some(code) = slot.code.address_in(binary) {
                    holders.vtables.entry(code).or_insert((class.descriptor, position));
                }
            }
        }
        for (done, witness) in catalog.witnesses.iter().enumerate() {
            job.tick("Reading witness tables", done, catalog.witnesses.len()).await;
            let entries =
                WitnessTable::read(subject, witness.descriptor).into_iter().flat_map(|table| table.entries);
            for (position, entry) in entries.enumerate().filter(|(_, entry)| entry.value.is_code()) {
                if let Some(code) = entry.value.address_in(binary) {
                    holders.witness_tables.entry(code).or_insert((witness.descriptor, position));
                }
            }
        }
        holders
    };
    binary.cached(index).await
}
