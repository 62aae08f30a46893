//! Follows values along control flow until they settle.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::decoder::{Decoder, Undecodable};
use super::op::{Destination, Op, Register};
use super::runtime::Runtime;
use super::state::State;
use super::trace::{Effect, Outcome, Trace};
use super::value::Value;
use super::{Machine, blocks};
use crate::image::Address;

/// How many words of the frame all blocks together may remember, which bounds the work on huge functions.
const WORD_BUDGET: usize = 1 << 19;
/// Real functions settle after running each line two or three times.
const MOST_RUNS_OF_A_LINE: usize = 48;
const MOST_CASES: u64 = 4096;
/// LLVM makes no table for fewer.
const FEWEST_CASES: u64 = 4;

/// The state at the start of a block.
pub(super) struct BlockEntry {
    state: State,
    /// The one block that has led here so far.
    only_from: Option<u32>,
    is_queued: bool,
}

/// A table of offsets that a `switch` jumps through.
pub(super) struct Table {
    pub entries: Address,
    bytes: u8,
    signed: bool,
    base: Address,
    shift: u8,
}

/// One pass over one function.
pub(super) struct Flow<'a, 'b> {
    pub decoder: &'b mut Decoder<'a>,
    pub trace: &'b mut Trace<'a>,
    pub machine: &'static Machine,
    pub range: Range<Address>,
    pub most_words: usize,
    entries: Vec<Option<BlockEntry>>,
    ranks: Vec<u32>,
    queue: BinaryHeap<Reverse<(u32, u32)>>,
    lines_left: usize,
    /// The lines within blocks that a `switch` leads to.
    hidden_cases: Vec<u32>,
}

impl<'a, 'b> Flow<'a, 'b> {
    /// Fills in a trace whose lines are there.
    pub fn run(
        decoder: &'b mut Decoder<'a>,
        trace: &'b mut Trace<'a>,
        range: Range<Address>,
    ) -> Result<(), Undecodable> {
        blocks::split(trace, &range)?;
        let hidden_cases = Flow::pass(decoder, trace, range.clone())?;
        if !hidden_cases.is_empty() {
            blocks::split_at(trace, hidden_cases);
            Flow::pass(decoder, trace, range)?;
        }
        Ok(())
    }

    /// Gives the hidden cases, which make the trace wrong until its blocks are split there.
    fn pass(
        decoder: &'b mut Decoder<'a>,
        trace: &'b mut Trace<'a>,
        range: Range<Address>,
    ) -> Result<Vec<u32>, Undecodable> {
        trace.outcomes.clear();
        trace.calls.clear();
        trace.returns.clear();
        trace.edges.clear();
        trace.outcomes.resize(trace.lines.len(), Outcome::NONE);
        let count = trace.blocks.len() - 1;
        let mut entries = std::mem::take(&mut trace.entries);
        entries.clear();
        entries.resize_with(count, || None);
        let mut flow = Flow {
            machine: decoder.machine,
            most_words: (WORD_BUDGET / count.max(1)).clamp(8, 1024),
            ranks: blocks::ranks(trace, &range),
            lines_left: trace.lines.len() * MOST_RUNS_OF_A_LINE,
            queue: BinaryHeap::new(),
            hidden_cases: Vec::new(),
            entries,
            decoder,
            trace,
            range,
        };
        for block in 0..count as u32 {
            if flow.entries[block as usize].is_none() && (block == 0 || !flow.is_filler(block)) {
                let state = if block == 0 {
                    State::on_entry(flow.machine)
                } else {
                    State::unknown(flow.lines(block).start)
                };
                flow.arrive(None, block, &state);
                flow.settle()?;
            }
        }
        Ok(flow.finish())
    }

    fn lines(&self, block: u32) -> Range<u32> {
        self.trace.blocks[block as usize]..self.trace.blocks[block as usize + 1]
    }

    fn is_filler(&self, block: u32) -> bool {
        matches!(self.trace.lines[self.lines(block).start as usize].op, Op::Trap | Op::Data)
    }

    fn settle(&mut self) -> Result<(), Undecodable> {
        while let Some(Reverse((_, block))) = self.queue.pop() {
            let Some(entry) = &mut self.entries[block as usize] else { continue };
            entry.is_queued = false;
            let mut state = entry.state.clone();
            let lines = self.lines(block);
            self.lines_left = self.lines_left.checked_sub(lines.len()).ok_or(Undecodable::Tangled)?;
            lines.clone().for_each(|line| self.execute(line, &mut state));
            self.leave(block, lines, &state)?;
        }
        Ok(())
    }

    fn leave(&mut self, block: u32, lines: Range<u32>, state: &State) -> Result<(), Undecodable> {
        let last = lines.end as usize - 1;
        let (line, effect) = (self.trace.lines[last], self.trace.outcomes[last].effect);
        match line.op {
            Op::Jump(Destination::Direct(target)) | Op::Branch(target)
                if self.stays_within(target, state) =>
            {
                let is_probe_loop = |target| {
                    target == block
                        && lines
                            .clone()
                            .any(|line| matches!(self.trace.lines[line as usize].op, Op::CompareStack(_)))
                };
                if let Some(target) =
                    blocks::at(self.trace, &self.range, target).filter(|to| !is_probe_loop(*to))
                {
                    self.arrive(Some(block), target, state);
                }
            }
            Op::Jump(Destination::Register(register)) if matches!(effect, Effect::Switch(_)) => {
                let cases =
                    self.table(state.get(register)).map(|table| self.cases(&table)).unwrap_or_default();
                self.lines_left = self.lines_left.saturating_sub(cases.len() / 16);
                for case in cases {
                    // A case that cannot happen leads to whatever follows the function's code.
                    if case != 0 && !self.is_filler(case) && self.agrees(case, state) {
                        self.arrive(Some(block), case, state);
                    }
                }
            }
            Op::Data => return Err(Undecodable::Data(line.address)),
            _ => {}
        }
        let next = block + 1;
        if line.op.ends_path() || next as usize == self.entries.len() {
            return Ok(());
        }
        // A call that does not return is followed by whatever block the compiler put next.
        let never_returns = matches!(line.op, Op::Call(_))
            && (self.runtime_of(effect).is_some_and(Runtime::never_returns) || !self.agrees(next, state));
        let is_data = matches!(self.trace.lines[lines.end as usize].op, Op::Data);
        if !(never_returns || is_data && matches!(line.op, Op::Call(_))) {
            self.arrive(Some(block), next, state);
        }
        Ok(())
    }

    /// Whether a block has not been reached with another fixed stack pointer.
    fn agrees(&self, block: u32, state: &State) -> bool {
        let stack = |state: &State| state.get(Register::STACK).frame_offset();
        let known = self.entries[block as usize].as_ref().and_then(|entry| stack(&entry.state));
        known.zip(stack(state)).is_none_or(|(known, stack)| known == stack)
    }

    fn arrive(&mut self, from: Option<u32>, block: u32, state: &State) {
        let first_line = self.lines(block).start;
        self.trace.edges.extend(from.map(|from| (from, block)));
        let (entry, changed) = match &mut self.entries[block as usize] {
            Some(entry) if from.is_some() && entry.only_from == from => {
                let changed = entry.state != *state;
                entry.state.clone_from(state);
                (entry, changed)
            }
            Some(entry) => {
                entry.only_from = None;
                let changed = entry.state.meet(state, first_line);
                (entry, changed)
            }
            none => {
                (none.insert(BlockEntry { state: state.clone(), only_from: from, is_queued: false }), true)
            }
        };
        if changed && !std::mem::replace(&mut entry.is_queued, true) {
            self.queue.push(Reverse((self.ranks[block as usize], block)));
        }
    }

    /// The table that a jump's target was computed from.
    pub fn table(&self, target: Value) -> Option<Table> {
        let Effect::Sum { left, right, shift } = self.trace.source(target) else { return None };
        let (base, entry) =
            if let Some(base) = left.address() { (base, right) } else { (right.address()?, left) };
        let Effect::LoadIndexed { base: entries, bytes, signed, .. } = self.trace.source(entry) else {
            return None;
        };
        Some(Table { entries: entries.address()?, bytes, signed, base, shift })
    }

    /// A table does not state its length, so it is read for as long as its entries lead to blocks.
    fn cases(&mut self, table: &Table) -> Vec<u32> {
        let Ok(mut reader) = self.decoder.image.at(table.entries) else { return Vec::new() };
        let mut entry = || -> Option<i64> {
            Some(match (table.bytes, table.signed) {
                (1, false) => reader.u8().ok()?.into(),
                (2, false) => reader.u16().ok()?.into(),
                (4, _) => reader.i32().ok()?.into(),
                _ => return None,
            })
        };
        let (mut cases, mut sure_entries) = (Vec::new(), None);
        for index in 0..MOST_CASES {
            let target = entry().map(|entry| table.base.offset(entry.wrapping_shl(table.shift.into())));
            // A case that cannot happen may lead just past the function.
            if target == Some(self.range.end) {
                continue;
            }
            let Some(target) = target.filter(|target| self.range.contains(target)) else { break };
            match blocks::at(self.trace, &self.range, target) {
                Some(block) => cases.push(block),
                None if blocks::line_at(self.trace, target) as usize == self.trace.lines.len() => {}
                None if index < *sure_entries.get_or_insert_with(|| self.sure_entries(table)) => {
                    self.hidden_cases.push(blocks::line_at(self.trace, target));
                }
                None => break,
            }
        }
        cases.dedup();
        cases
    }

    /// How many entries can be believed even if they lead into a block, as when one case falls through to
    /// another. A table of words ends before the next address that the function takes.
    fn sure_entries(&mut self, table: &Table) -> u64 {
        if table.base != table.entries || table.bytes != 4 {
            return FEWEST_CASES;
        }
        self.lines_left = self.lines_left.saturating_sub(self.trace.lines.len() / 64);
        let taken = self.trace.lines.iter().filter_map(|line| match line.op {
            Op::Address { address, .. } => address.since(table.entries).filter(|distance| *distance > 0),
            _ => None,
        });
        taken.min().map_or(MOST_CASES, |distance| distance / 4)
    }

    fn finish(self) -> Vec<u32> {
        let trace = self.trace;
        trace.edges.sort_unstable();
        trace.edges.dedup();
        // A jump that looked like a tail call at first may have turned out to be a switch.
        trace.calls.retain(|call| matches!(trace.outcomes[call.line].effect, Effect::Call(_)));
        trace.calls.sort_unstable_by_key(|call| call.line);
        for (position, call) in trace.calls.iter().enumerate() {
            trace.outcomes[call.line].effect = Effect::Call(position as u32);
        }
        // A return in a loop runs again, with less known, so its last run counts.
        trace.returns.reverse();
        tiny_sort::stable::sort_by_key(&mut trace.returns, |exit| exit.line);
        trace.returns.dedup_by_key(|exit| exit.line);
        trace.frame = trace.measure_frame(self.machine);
        trace.entries = self.entries;
        self.hidden_cases
    }
}
