//! Which of a trace's events are worth a step, and what each counts as.

use rustc_hash::FxHashSet;
use swiftscope_model::{Goal, Tally};

use super::code::{Code, PlaceId, Purpose};
use crate::run::{Event, EventKind, Machine, ObjectKind};
use crate::swift::value_witness::TABLE_IN_METADATA;

/// No table that a call reads is longer.
const LONGEST_TABLE: u64 = 4096;
const VALUE_WITNESSES: u64 = 14 * 8;
/// The register that holds `self`.
pub const SELF: usize = 20;

/// How a call found its code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    Vtable,
    Witness,
    Closure,
    /// Through a pointer that is from no table that can be told.
    Pointer,
}

/// Something that a step tells of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum What {
    /// The event at that position of the trace.
    Event(u32),
    /// Likewise, for a dynamic call that is about to be made.
    Dispatch(u32, Way),
    /// A call of an outlined copy, which has just returned.
    OutlinedCopy,
}

/// That, with when and where.
#[derive(Clone, Copy, Debug)]
pub struct Happening {
    /// The first moment that shows it.
    pub at: u32,
    pub place: PlaceId,
    pub what: What,
}

impl Happening {
    /// Its event, if it is one.
    pub fn event(self, events: &[Event]) -> Option<EventKind> {
        let (What::Event(index) | What::Dispatch(index, _)) = self.what else { return None };
        Some(events[index as usize].kind)
    }

    pub fn add_to(self, tally: &mut Tally, events: &[Event]) {
        match self.event(events) {
            Some(EventKind::Allocate { .. }) => tally.allocations += 1,
            Some(EventKind::Retain { .. }) => tally.retains += 1,
            Some(EventKind::Copy { .. }) | None => tally.copies += 1,
            Some(EventKind::DynamicCall { .. } | EventKind::Message { .. }) => tally.dynamic_calls += 1,
            _ => {}
        }
    }

    pub fn meets(self, goal: Goal, events: &[Event]) -> bool {
        matches!(
            (goal, self.event(events)),
            (Goal::Allocation, Some(EventKind::Allocate { .. }))
                | (Goal::Free, Some(EventKind::Free { .. }))
                | (Goal::DynamicCall, Some(EventKind::DynamicCall { .. } | EventKind::Message { .. }))
        )
    }
}

/// Whether a block is drawn as an object. The others are the runtime's own, and an async frame is a frame.
pub fn is_object(kind: ObjectKind) -> bool {
    !matches!(kind, ObjectKind::TaskFrame | ObjectKind::Task | ObjectKind::Raw)
}

/// Whether it holds the contents of a collection or a string.
pub fn is_storage(kind: ObjectKind) -> bool {
    matches!(kind, ObjectKind::Array | ObjectKind::Dictionary | ObjectKind::String)
}

/// Leaves out the blocks that the library makes for its own use. Ours is a model, so they would say nothing.
#[derive(Default)]
pub struct Sieve {
    hidden: FxHashSet<u32>,
}

impl Sieve {
    /// Whether an event is worth telling, when `machine` has just taken the step that caused it.
    pub fn keeps(&mut self, event: &Event, machine: &Machine) -> bool {
        match event.kind {
            EventKind::Allocate { serial, address, kind, .. } => {
                let is_kept = match event.in_library {
                    true => is_object(kind) && machine.object_at(address).is_some(),
                    false => kind != ObjectKind::TaskFrame,
                };
                is_kept || !self.hidden.insert(serial)
            }
            EventKind::Free { serial, .. } => !self.hidden.remove(&serial),
            EventKind::DynamicCall { .. } | EventKind::Suspend { .. } | EventKind::Resume { .. } => false,
            _ => true,
        }
    }
}

/// The table that holds a slot, when the call through it is made: the receiver's class, or an argument.
pub fn table_of(machine: &Machine, slot: u64, way: Way) -> Option<u64> {
    let holds = |table: &u64| (1..LONGEST_TABLE).contains(&slot.wrapping_sub(*table));
    let receiver = machine.cpu.x(SELF);
    match way {
        Way::Vtable => machine.pointer(receiver).ok().filter(holds),
        Way::Witness => (0..8).map(|number| machine.cpu.x(number)).filter(holds).max(),
        Way::Closure | Way::Pointer => None,
    }
}

/// How the call that `machine` has just made found `callee`; none if it only serves the compiler.
pub fn way_of(machine: &Machine, slot: u64, callee: &Code) -> Option<Way> {
    let is_value_witness = |number| {
        let table = machine.word(machine.cpu.x(number).wrapping_add_signed(TABLE_IN_METADATA));
        table.is_ok_and(|table| slot.wrapping_sub(table) < VALUE_WITNESSES)
    };
    match callee.purpose {
        Purpose::Witness => Some(Way::Witness),
        Purpose::Closure => Some(Way::Closure),
        _ if slot != 0 && (1..4).any(is_value_witness) || callee.name.contains(".resume.") => None,
        _ => [Way::Vtable, Way::Witness]
            .into_iter()
            .find(|way| table_of(machine, slot, *way).is_some())
            .or(Some(Way::Pointer)),
    }
}
