//! The frame of a function that is too large or too tangled to trace whole.

use super::decoder::{Decoder, Undecodable};
use super::flow::Flow;
use super::frame::{Frame, Growth};
use super::op::{Line, Op, Register};
use super::trace::Trace;
use crate::image::Address;

/// How much is lowered at a time. The first such stretch is traced.
const STRETCH_BYTES: u64 = 64 << 10;
/// The longest instruction of x86-64, which the end of a stretch may cut.
const LONGEST_INSTRUCTION: u64 = 15;

impl Decoder<'_> {
    /// Traces the start of the function at that position, and reads the rest only for what it does to the stack.
    pub fn frame_alone(&mut self, function: usize) -> Result<Frame, Undecodable> {
        let range = self.bounds.range(function);
        let (mut trace, mut lines) = (Trace::default(), Vec::new());
        let mut next = self.lower_stretch(range.start, range.end, &mut lines)?;
        self.splice(&lines, &range, 0, &mut trace.lines);
        Flow::run(self, &mut trace, range.start..next)?;

        let mut frame = trace.frame;
        let has_prologue = frame.bytes > self.machine.return_address_bytes();
        while next < range.end {
            next = self.lower_stretch(next, range.end, &mut lines)?;
            for line in &lines {
                match line.op {
                    Op::Push(_) | Op::Offset { to: Register::STACK, by: ..0, .. } if !has_prologue => {
                        return Err(Undecodable::Tangled);
                    }
                    Op::Offset { from, .. }
                        if from == Register::STACK || from == self.machine.frame_pointer => {}
                    Op::Offset { to: Register::STACK, .. } | Op::Subtract { to: Register::STACK, .. } => {
                        frame.growth = Growth::RunTime;
                    }
                    _ => {}
                }
            }
        }
        Ok(frame)
    }

    /// Lowers one stretch of whole instructions, and gives its end.
    fn lower_stretch(
        &self,
        start: Address,
        end: Address,
        lines: &mut Vec<Line>,
    ) -> Result<Address, Undecodable> {
        let stop = end.min(start + STRETCH_BYTES);
        lines.clear();
        match self.lower(&(start..stop), lines) {
            Err(Undecodable::Bytes(cut)) if stop < end && stop < cut + LONGEST_INSTRUCTION => Ok(cut),
            lowered => lowered.map(|()| stop),
        }
    }
}
