//! Finds functions in code that nothing describes. In ELF, a Swift function that cannot unwind has no
//! unwind entry, so if it is private or stripped there is no trace of it but its instructions.

use std::ops::Range;

use super::machine::Machine;
use super::op::{Destination, Op, Place};
use crate::image::{Address, Image};

/// Compilers start x86-64 functions on such a boundary.
const X86_ALIGNMENT: u64 = 16;

/// The functions in a gap. One ends where control cannot go on and no branch so far leads further.
pub(super) fn functions_in(image: &Image, gap: Range<Address>) -> Vec<Range<Address>> {
    let machine = Machine::of(image.arch);
    let bytes =
        image.at(gap.start).and_then(|mut reader| reader.bytes(gap.end.0 - gap.start.0)).unwrap_or_default();
    let mut lines = Vec::new();
    let end = (machine.lower)(bytes, gap.start, &mut lines).err().unwrap_or(gap.end);
    let mut lines = lines.iter().peekable();

    let mut functions = Vec::new();
    let mut open: Option<Extent> = None;
    for instruction in
        (machine.disassemble)(bytes, gap.start).into_iter().take_while(|next| next.address < end)
    {
        let address = instruction.address;
        if let Some(finished) = open.take_if(|function| function.ends_before(address)) {
            functions.push(finished.start..address);
        }
        if open.is_none() && !is_padding(&instruction.text) {
            open = Some(Extent { start: address, reach: address, is_stopped: false, indexes_table: false });
        }
        open.iter_mut().for_each(|function| function.is_stopped = false);
        while let Some(line) = lines.next_if(|line| line.address <= address) {
            open.iter_mut().for_each(|function| function.follow(line.op, end, image.arch.is_arm()));
        }
    }
    functions.extend(open.map(|function| function.start..end));
    functions
}

fn is_padding(text: &str) -> bool {
    ["nop", "int3", "udf", "xchg ax"].iter().any(|mnemonic| text.starts_with(mnemonic))
}

/// A function whose end is not found yet.
struct Extent {
    start: Address,
    /// The furthest instruction that is known to be part of it.
    reach: Address,
    /// Whether control cannot go on from the last instruction to the next.
    is_stopped: bool,
    indexes_table: bool,
}

impl Extent {
    fn ends_before(&self, address: Address) -> bool {
        self.is_stopped && self.reach < address
    }

    fn follow(&mut self, op: Op, end: Address, is_arm: bool) {
        let inside = match op {
            Op::Branch(target) if target < end => Some(target),
            Op::Jump(Destination::Direct(target)) if target < end => {
                (is_arm || !target.0.is_multiple_of(X86_ALIGNMENT)).then_some(target)
            }
            // A jump table's cases could be anywhere, and must not be taken for functions.
            Op::Jump(Destination::Register(_)) if self.indexes_table => Some(end),
            _ => None,
        };
        self.indexes_table |= matches!(op, Op::Load { from: Place::Indexed(..), bytes: ..=4, .. });
        self.reach = self.reach.max(inside.unwrap_or(self.start));
        self.is_stopped = op.ends_path();
    }
}
