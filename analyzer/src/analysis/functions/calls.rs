//! A function's call sites, counted by kind.

use std::ops::Index;

use serde::{Serialize, Serializer};

use crate::code::{Call, Decoder, Dispatch, Runtime, Trace};

/// A kind of call site. The first five are ways to dispatch; a retain, for one, is also a direct call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Counted {
    Direct,
    Table,
    Message,
    Closure,
    Unclassified,
    ValueWitness,
    Retain,
    Release,
    Allocation,
    Cast,
    IndirectCast,
}

impl Counted {
    /// Every kind, in order.
    pub const ALL: [Self; 11] = [
        Self::Direct,
        Self::Table,
        Self::Message,
        Self::Closure,
        Self::Unclassified,
        Self::ValueWitness,
        Self::Retain,
        Self::Release,
        Self::Allocation,
        Self::Cast,
        Self::IndirectCast,
    ];

    /// Its key in lists and JSON, and its heading.
    pub const fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Direct => ("direct", "Direct calls"),
            Self::Table => ("table", "Table calls"),
            Self::Message => ("message", "Messages"),
            Self::Closure => ("closure", "Closure calls"),
            Self::Unclassified => ("unclassified", "Other indirect"),
            Self::ValueWitness => ("value_witness", "Value witness calls"),
            Self::Retain => ("retains", "Retains"),
            Self::Release => ("releases", "Releases"),
            Self::Allocation => ("allocations", "Allocations"),
            Self::Cast => ("casts", "Casts"),
            Self::IndirectCast => ("indirect_casts", "Indirect casts"),
        }
    }

    fn by_dispatch(dispatch: Dispatch<'_>) -> Option<Self> {
        Some(match dispatch {
            Dispatch::Direct(_) => Self::Direct,
            Dispatch::VTable(_) | Dispatch::Witness(_) => Self::Table,
            Dispatch::Message(_) => Self::Message,
            Dispatch::Closure => Self::Closure,
            Dispatch::Unclassified => Self::Unclassified,
            Dispatch::ValueWitness(_) => Self::ValueWitness,
            Dispatch::AsyncReturn | Dispatch::Probe => return None,
        })
    }

    /// What a call to the runtime counts as, besides a direct call.
    pub fn by_purpose(call: &Call<'_>) -> Option<Self> {
        Some(match call.runtime? {
            Runtime::Retain => Self::Retain,
            Runtime::Release => Self::Release,
            Runtime::Allocate | Runtime::AllocateObject => Self::Allocation,
            Runtime::Cast(_) => Self::Cast,
            Runtime::IndirectCast(_) => Self::IndirectCast,
            _ => return None,
        })
    }
}

/// How many sites of each kind a function has. These are places in the code, not executions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CallCounts([u32; Counted::ALL.len()]);

impl CallCounts {
    /// Counts the calls of a trace.
    pub fn of<'a>(trace: &Trace<'a>, decoder: &Decoder<'a>) -> Self {
        let mut counts = Self::default();
        for call in &trace.calls {
            let kinds = [Counted::by_dispatch(decoder.dispatch(call, trace)), Counted::by_purpose(call)];
            kinds.into_iter().flatten().for_each(|kind| counts.0[kind as usize] += 1);
        }
        counts
    }
}

impl Index<Counted> for CallCounts {
    type Output = u32;

    fn index(&self, kind: Counted) -> &u32 {
        &self.0[kind as usize]
    }
}

impl Serialize for CallCounts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(Counted::ALL.map(|kind| (kind.names().0, self[kind])))
    }
}
