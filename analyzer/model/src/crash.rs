//! A crashed thread, as the page draws it.

use serde::{Deserialize, Serialize};

use crate::{Figure, FindingItem};

/// Whether a thread's stack ran out, and the frames that were on it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CrashedThread {
    /// `Stack overflow in thread 1`.
    pub title: String,
    /// Where it ran out, and what is not known.
    pub summary: String,
    /// Whether it hit the guard page.
    pub is_overflow: bool,
    /// The size of its stack, if it did.
    pub stack_size: Option<u64>,
    /// The sum of the frames whose size is known.
    pub taken: Figure,
    /// The few functions that take most, each with the sum of its frames.
    pub largest: Vec<FindingItem>,
    /// The innermost first.
    pub runs: Vec<FrameRun>,
    /// How many outer frames `runs` leaves out.
    pub omitted: u64,
}

/// One frame, or a turn of recursion that repeats.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FrameRun {
    /// The number of its innermost frame.
    pub first: u64,
    /// One turn, the innermost first.
    pub frames: Vec<RunFrame>,
    /// How often that is on the stack.
    pub turns: u64,
    /// How many of all these frames the report elides.
    pub restored: u64,
}

/// One frame of a [`FrameRun`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunFrame {
    /// Its function, line and size.
    pub item: FindingItem,
    /// Where its function is in [`CrashedThread::largest`].
    pub rank: Option<usize>,
}

impl RunFrame {
    /// As much of its size as is known.
    pub fn bytes(&self) -> u64 {
        self.item.figure.value.unwrap_or(0)
    }
}

impl FrameRun {
    /// What is known of the size of all its turns.
    pub fn bytes(&self) -> u64 {
        self.turns * self.frames.iter().map(RunFrame::bytes).sum::<u64>()
    }
}
