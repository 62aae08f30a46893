//! A function's call sites, counted by kind.

use std::ops::Index;

use serde::{Serialize, Serializer};
use swiftscope_model::{Figure, Known, Unit};

use crate::code::{Call, Dispatch, Runtime};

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

    /// Those that only the name of the callee tells.
    pub(super) const BY_NAME: [Self; 5] =
        [Self::Retain, Self::Release, Self::Allocation, Self::Cast, Self::IndirectCast];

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
            Dispatch::VTable(_) | Dispatch::Witness(_) | Dispatch::Thunk(_) => Self::Table,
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

/// Why some of a function's sites are not counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Uncounted {
    /// None are.
    #[error("the function is not followed through")]
    Untraced,
    /// Retains, releases, allocations and casts are not.
    #[error("Swift’s runtime is linked in and stripped, so calls to it have no names")]
    UnnamedRuntime,
}

/// How many sites of each kind a function has. These are places in the code, not executions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CallCounts {
    sites: [u32; Counted::ALL.len()],
    pub(super) uncounted: Option<Uncounted>,
}

impl CallCounts {
    pub(super) const UNTRACED: Self = Self { sites: [0; _], uncounted: Some(Uncounted::Untraced) };

    /// The sites of one kind, or why that is unknown.
    pub fn get(&self, kind: Counted) -> Result<u32, Uncounted> {
        match self.uncounted {
            Some(why) if why == Uncounted::Untraced || Counted::BY_NAME.contains(&kind) => Err(why),
            _ => Ok(self[kind]),
        }
    }

    /// The same, as a figure.
    pub fn figure(&self, kind: Counted) -> Figure {
        match self.get(kind) {
            Ok(sites) => Figure::count(sites.into(), Known::Read),
            Err(why) => Figure::unknown(Unit::Count, None, why.to_string()),
        }
    }

    pub(super) fn count(&mut self, call: &Call<'_>, dispatch: Dispatch<'_>) {
        let kinds = [Counted::by_dispatch(dispatch), Counted::by_purpose(call)];
        kinds.into_iter().flatten().for_each(|kind| self.add(kind, 1));
    }

    pub(super) fn add(&mut self, kind: Counted, sites: u32) {
        self.sites[kind as usize] = self[kind].saturating_add(sites);
    }
}

/// The sites that were seen, for ranking. Only [`CallCounts::get`] says whether those are all.
impl Index<Counted> for CallCounts {
    type Output = u32;

    fn index(&self, kind: Counted) -> &u32 {
        &self.sites[kind as usize]
    }
}

impl Serialize for CallCounts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(Counted::ALL.map(|kind| (kind.names().0, self.get(kind).ok())))
    }
}
