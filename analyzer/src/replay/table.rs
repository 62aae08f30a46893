//! The vtable or witness table that a call is about to read.

use super::code::{Functions, Purpose, without_type, witness};
use super::happening::{SELF, Way, table_of};
use super::value::Reader;
use crate::analysis::functions::FunctionName;
use crate::run::Machine;
use crate::swift::sizes::WORD;

/// How many slots are shown on either side of the one that is read.
const REACH: u64 = 1;

/// A table, around the slot that is read.
#[derive(Clone, Debug)]
pub struct Table {
    pub address: u64,
    pub way: Way,
    /// The class, or the conformance, such as `Cookie: Priced`.
    pub owner: String,
    /// The object whose class it is.
    pub receiver: Option<u64>,
    pub slots: Vec<Slot>,
    /// The position among them of the one that is read.
    pub chosen: usize,
}

#[derive(Clone, Debug)]
pub struct Slot {
    pub offset: u64,
    /// The method that it is for.
    pub member: String,
    /// The function that it leads to.
    pub code: String,
}

impl Reader<'_> {
    /// The table with that slot, for the call that `machine` is about to make or has just made.
    pub(super) fn table(
        &self,
        machine: &Machine,
        functions: &Functions,
        slot: u64,
        way: Way,
    ) -> Option<Table> {
        let address = table_of(machine, slot, way)?;
        let mut owner = if way == Way::Vtable { self.type_name(address) } else { "its type".into() };
        let mut read = |at: u64| {
            let code = functions.at(self.subject, machine, machine.pointer(at).ok()?)?;
            let name = FunctionName::at(self.subject.with_image(code.image), code.range.start);
            if let Some((ty, protocol, _)) = name.tree.as_ref().and_then(|tree| witness(tree.root())) {
                owner = format!("{ty}: {protocol}");
            }
            let slot = Slot {
                offset: at - address,
                member: without_type(&code.name).into(),
                code: code.name.clone(),
            };
            (way == Way::Vtable || code.purpose == Purpose::Witness || name.tree.is_none()).then_some(slot)
        };
        let around = (slot.saturating_sub(REACH * WORD).max(address + WORD)..=slot + REACH * WORD)
            .step_by(WORD as usize);
        let slots: Vec<_> = around.filter_map(&mut read).collect();
        let chosen = slots.iter().position(|it| it.offset == slot - address)?;
        let receiver = (way == Way::Vtable).then(|| machine.cpu.x(SELF));
        Some(Table { address, way, owner, receiver, slots, chosen })
    }
}
