//! A function's basic blocks, and the order to visit them in.

use std::ops::Range;

use super::decoder::Undecodable;
use super::op::{Destination, Op};
use super::trace::Trace;
use crate::image::Address;

/// The first line at or after an address: instructions such as `nop` have no lines.
pub(super) fn line_at(trace: &Trace<'_>, address: Address) -> u32 {
    trace.lines.partition_point(|line| line.site < address) as u32
}

fn direct_target(op: Op) -> Option<Address> {
    if let Op::Jump(Destination::Direct(target)) | Op::Branch(target) = op { Some(target) } else { None }
}

/// Finds where the blocks start.
pub(super) fn split(trace: &mut Trace<'_>, range: &Range<Address>) -> Result<(), Undecodable> {
    if trace.lines.is_empty() {
        trace.blocks.push(0);
        return if range.is_empty() { Err(Undecodable::Missing) } else { Ok(()) };
    }
    let mut starts = std::mem::take(&mut trace.blocks);
    starts.extend([0, trace.lines.len() as u32]);
    for (line, index) in trace.lines.iter().zip(0..) {
        if line.op.ends_path() || matches!(line.op, Op::Branch(_)) {
            starts.push(index + 1);
        }
        if matches!(line.op, Op::Data) {
            starts.push(index);
        }
        if let Some(target) = direct_target(line.op).filter(|target| range.contains(target)) {
            starts.push(line_at(trace, target));
        }
    }
    split_at(trace, starts);
    Ok(())
}

/// Starts more blocks at those lines.
pub(super) fn split_at(trace: &mut Trace<'_>, mut starts: Vec<u32>) {
    starts.append(&mut trace.blocks);
    starts.sort_unstable();
    starts.dedup();
    trace.blocks = starts;
}

/// The block that starts at an address of the function.
pub(super) fn at(trace: &Trace<'_>, range: &Range<Address>, address: Address) -> Option<u32> {
    let block =
        trace.blocks.binary_search(&range.contains(&address).then(|| line_at(trace, address))?).ok()?;
    (block + 1 < trace.blocks.len()).then_some(block as u32)
}

/// Each block's place in reverse postorder, so that a block runs after those that lead to it.
pub(super) fn ranks(trace: &Trace<'_>, range: &Range<Address>) -> Vec<u32> {
    const UNSEEN: u32 = u32::MAX;
    let count = trace.blocks.len() as u32 - 1;
    if count == 1 {
        return vec![0];
    }
    let mut ranks = vec![UNSEEN; count as usize];
    let mut next_rank = count;
    let mut stack = Vec::with_capacity(32);
    // A switch's cases have no edges yet. Starting from the entry first ranks them ahead of where they lead.
    for root in 0..count {
        stack.push((root, false));
        while let Some((block, is_done)) = stack.pop() {
            if is_done {
                next_rank -= 1;
                ranks[block as usize] = next_rank;
            } else if ranks[block as usize] == UNSEEN {
                ranks[block as usize] = 0;
                stack.push((block, true));
                let last = trace.lines[trace.blocks[block as usize + 1] as usize - 1].op;
                stack.extend((!last.ends_path() && block + 1 < count).then_some((block + 1, false)));
                stack.extend(
                    direct_target(last).and_then(|target| at(trace, range, target)).map(|to| (to, false)),
                );
            }
        }
    }
    ranks
}
