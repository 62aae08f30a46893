//! One function of the followed chain: its frame's slots, and the moments of one way through it.

use super::listing::Listing;
use super::moments::{self, Moment};
use crate::Subject;
use crate::analysis::frames::{self, Incoming, Slot, Use};
use crate::analysis::functions::FunctionName;
use crate::analysis::layout::Layouts;
use crate::code::{Call, Decoder, Op, Trace};

/// How many slots of variables and temporaries a frame shows. The smallest of the rest are left unnamed.
const MOST_LOCALS: usize = 3;

pub(super) struct Activation<'a> {
    pub title: String,
    pub trace: Trace<'a>,
    pub listing: Listing,
    pub incoming: Vec<Incoming>,
    /// From the top down, without gaps.
    pub slots: Vec<Slot>,
    pub moments: Vec<Moment>,
    /// The line of the call that the next activation answers.
    pub followed: Option<usize>,
}

impl<'a> Activation<'a> {
    /// The way through the function passes the call on the line `through`.
    pub fn new(
        subject: Subject<'_>,
        layouts: &Layouts<'_>,
        decoder: &Decoder<'a>,
        function: usize,
        trace: Trace<'a>,
        through: Option<usize>,
        is_followed: bool,
    ) -> Self {
        let range = decoder.bounds.range(function);
        let name = FunctionName::at(subject, range.start);
        let incoming = name.tree.as_ref().map(|tree| frames::incoming(tree.root(), &trace, decoder.machine));

        let mut named = frames::named_slots(subject, layouts, range.start, &trace, decoder);
        let is_local = |slot: &&Slot| matches!(slot.used_for, Use::Locals(_) | Use::Temporary(_));
        let mut sizes: Vec<_> = named.iter().filter(is_local).map(|slot| (slot.bytes, slot.offset)).collect();
        tiny_sort::stable::sort(&mut sizes);
        let smallest = sizes.iter().rev().take(MOST_LOCALS).next_back().copied();
        named.retain(|slot| !is_local(&slot) || Some((slot.bytes, slot.offset)) >= smallest);
        let slots = frames::with_gaps(named, trace.frame.bytes);

        Self {
            title: name.title(),
            listing: Listing::new(subject, decoder, range, &trace),
            incoming: incoming.unwrap_or_default(),
            moments: moments::along(
                &frames::route(&trace, through),
                &trace,
                &slots,
                through,
                decoder.machine,
            ),
            followed: through.filter(|_| is_followed),
            slots,
            trace,
        }
    }

    /// Whether DWARF names any of its slots.
    pub fn has_locals(&self) -> bool {
        self.slots.iter().any(|slot| matches!(slot.used_for, Use::Locals(_)))
    }
}

/// A callee whose lines are already among its caller's has no frame to push.
pub(super) fn is_followable(trace: &Trace<'_>, call: &Call<'_>) -> bool {
    !matches!(trace.lines[call.line].op, Op::Enter { .. } | Op::Branch(_))
}
