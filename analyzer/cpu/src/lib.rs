//! An arm64 processor and its memory, which know nothing of Swift or the host.
//!
//! A [`Cpu`] runs until it needs something from outside, and says what with a [`Stop`]. Its clones share their pages,
//! so a checkpoint is cheap, and the same state always gives the same run.

mod cpu;
mod decode;
mod memory;
mod run;
#[cfg(test)]
mod tests;

pub use cpu::Cpu;
pub use decode::can_execute;
pub use memory::{Access, Backing, Fault, Memory, PAGE_SIZE};
pub use run::{Branch, BranchKind, Observer, Stop};
