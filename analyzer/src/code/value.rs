//! What a register or a word of the frame is known to hold.

use super::op::Register;
use crate::image::Address;

/// What a [`Value`] is counted from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    /// Zero.
    Number,
    /// Address zero of the image.
    Image,
    /// The top of the frame: the stack pointer before the call of this function.
    Frame,
    /// What a register held on entry.
    Entry(Register),
    /// What the line at that position left in a register. [`Trace`](super::Trace) tells how.
    Line(u32, Register),
    /// What a register held where paths with different values meet, at the line at that position.
    Join(u32, Register),
    /// A stack pointer that has moved by an amount known only at run time.
    MovedStack(u32),
    /// Nothing is known, not even whether two such values are equal.
    Unknown,
}

/// An origin plus a constant. Known values that are equal here are equal at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value {
    /// What it is counted from.
    pub origin: Origin,
    /// How much is added.
    pub offset: i64,
}

impl Value {
    /// A value of which nothing is known.
    pub const UNKNOWN: Self = Self::of(Origin::Unknown);

    /// The origin itself.
    pub const fn of(origin: Origin) -> Self {
        Self { origin, offset: 0 }
    }

    /// An address in the image.
    pub fn at(address: Address) -> Self {
        Self::of(Origin::Image).plus(address.0 as i64)
    }

    /// This value plus a constant.
    #[must_use]
    pub fn plus(self, amount: i64) -> Self {
        Self { offset: self.offset.wrapping_add(amount), ..self }
    }

    /// The constant, if it is one.
    pub fn number(self) -> Option<u64> {
        (self.origin == Origin::Number).then_some(self.offset as u64)
    }

    /// The address, if it is one in the image.
    pub fn address(self) -> Option<Address> {
        (self.origin == Origin::Image).then_some(Address(self.offset as u64))
    }

    /// The offset from the top of the frame, if it is a fixed place on the stack. The frame's own are negative.
    pub fn frame_offset(self) -> Option<i32> {
        i32::try_from(self.offset)
            .ok()
            .filter(|offset| self.origin == Origin::Frame && offset.unsigned_abs() < 1 << 30)
    }

    /// Whether it points into the stack.
    pub fn is_on_stack(self) -> bool {
        matches!(self.origin, Origin::Frame | Origin::MovedStack(_))
    }

    /// How far this lies past `base`, if both are counted from the same known origin.
    pub fn past(self, base: Self) -> Option<i64> {
        (self.origin == base.origin && self.origin != Origin::Unknown)
            .then(|| self.offset.wrapping_sub(base.offset))
    }

    /// Whether both are known to be equal.
    pub fn is(self, other: Self) -> bool {
        self.past(other) == Some(0)
    }
}
