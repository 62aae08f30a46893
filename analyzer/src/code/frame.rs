//! A function's frame, and the rule for where its prologue ends.

use super::op::Register;

/// How far apart a prologue touches the stack.
pub(super) const PROBE_STEP: u64 = 4096;

/// How a frame grows after its prologue. The compiler calls both kinds of growth dynamic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Growth {
    /// It does not.
    #[default]
    None,
    /// By amounts that the code states, as for the context of a non-escaping closure.
    Constant,
    /// By amounts that are known only at run time.
    RunTime,
}

/// What a function takes from the stack.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Frame {
    /// What its prologue reserves. On x86-64 this includes the return address.
    pub bytes: u32,
    /// How many registers it saves.
    pub saved_registers: u8,
    /// Whether it takes more later.
    pub growth: Growth,
    /// Whether it links a frame record: the caller's frame pointer beside the return address.
    pub has_record: bool,
    /// Whether it touches new pages in order before it uses them.
    pub probes: bool,
    /// Whether it rounds the stack pointer down, which takes up to that alignment more.
    pub realigns: bool,
    /// Whether it marks its frame record as that of an async function.
    pub is_async: bool,
}

/// Why the stack pointer moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    /// The prologue reserves the fixed frame.
    Reserve,
    /// The prologue rounds it down.
    Realign,
    /// A call's arguments need room.
    Arguments,
    /// The body takes more.
    Grow(Growth),
    /// Room is given back.
    Release,
}

/// How far the prologue has come on one path.
///
/// A prologue saves registers and subtracts once, or in whole pages and then once more. What is subtracted
/// after that, or after a call, is for a call's arguments, and the compiler does not count it as frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Prologue {
    saved: u64,
    has_subtracted: bool,
    is_realigned: bool,
    is_over: bool,
}

impl Prologue {
    pub const OVER: Self = Self { saved: u64::MAX, has_subtracted: true, is_realigned: false, is_over: true };

    /// Notes a store of the caller's value of a preserved register, and says whether that saves it.
    pub fn save(&mut self, register: Register) -> bool {
        if self.is_over || self.saved & register.bit() != 0 {
            return false;
        }
        self.saved |= register.bit();
        self.resume();
        true
    }

    /// Allows one more subtraction, as follows a save or a probe.
    pub fn resume(&mut self) {
        self.has_subtracted = false;
    }

    pub fn realign(&mut self) {
        self.is_realigned = true;
        self.resume();
    }

    /// Notes a store of zero at the stack pointer. After realignment, that probes a first step of less than a page.
    pub fn touch(&mut self) {
        self.has_subtracted &= !self.is_realigned;
    }

    pub fn subtract(&mut self, bytes: u64) -> Move {
        if self.is_over || self.has_subtracted {
            self.end();
            return Move::Arguments;
        }
        self.has_subtracted = !bytes.is_multiple_of(PROBE_STEP);
        Move::Reserve
    }

    pub fn end(&mut self) {
        self.is_over = true;
    }

    pub fn is_over(self) -> bool {
        self.is_over
    }

    pub fn meet(self, other: Self) -> Self {
        Self {
            saved: self.saved | other.saved,
            has_subtracted: self.has_subtracted || other.has_subtracted,
            is_realigned: self.is_realigned || other.is_realigned,
            is_over: self.is_over || other.is_over,
        }
    }
}
