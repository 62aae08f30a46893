//! Follows values along control flow until they settle.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::decoder::{Decoder, Undecodable};
use super::op::{Op, Register, Target};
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

/// The state at the start of a block.
pub(super) struct Arrival {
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
    arrivals: Vec<Option<Arrival>>,
    ranks: Vec<u32>,
    queue: BinaryHeap<Reverse<(u32, u32)>>,
    lines_left: usize,
}

impl<'a, 'b> Flow<'a, 'b> {
    /// Fills in a trace whose lines are there.
    pub fn run(
        decoder: &'b mut Decoder<'a>,
        trace: &'b mut Trace<'a>,
        range: Range<Address>,
    ) -> Result<(), Undecodable> {
        blocks::split(trace, &range)?;
        trace.outcomes.resize(trace.lines.len(), Outcome::NONE);
        let count = trace.blocks.len() - 1;
        let mut arrivals = std::mem::take(&mut decoder.arrivals);
        arrivals.clear();
        arrivals.resize_with(count, || None);
        let mut flow = Flow {
            machine: decoder.machine,
            most_words: (WORD_BUDGET / count.max(1)).clamp(8, 1024),
            ranks: blocks::ranks(trace, &range),
            lines_left: trace.lines.len() * MOST_RUNS_OF_A_LINE,
            queue: BinaryHeap::new(),
            arrivals,
            decoder,
            trace,
            range,
        };
        for block in 0..count as u32 {
            if flow.arrivals[block as usize].is_none() && (block == 0 || !flow.is_filler(block)) {
                let state = if block == 0 {
                    State::on_entry(flow.machine)
                } else {
                    State::unknown(flow.lines(block).start)
                };
                flow.arrive(None, block, &state);
                flow.settle()?;
            }
        }
        flow.finish();
        Ok(())
    }

    fn lines(&self, block: u32) -> Range<u32> {
        self.trace.blocks[block as usize]..self.trace.blocks[block as usize + 1]
    }

    fn is_filler(&self, block: u32) -> bool {
        matches!(self.trace.lines[self.lines(block).start as usize].op, Op::Trap | Op::Data)
    }

    fn settle(&mut self) -> Result<(), Undecodable> {
        while let Some(Reverse((_, block))) = self.queue.pop() {
            let Some(arrival) = &mut self.arrivals[block as usize] else { continue };
            arrival.is_queued = false;
            let mut state = arrival.state.clone();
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
            Op::Jump(Target::Direct(target)) | Op::Branch(target) if self.stays_within(target, state) => {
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
            Op::Jump(Target::Register(register)) if matches!(effect, Effect::Switch(_)) => {
                let cases =
                    self.table(state.get(register)).map(|table| self.cases(&table)).unwrap_or_default();
                self.lines_left = self.lines_left.saturating_sub(cases.len() / 16);
                for case in cases {
                    if case != 0 && self.agrees(case, state) {
                        self.arrive(Some(block), case, state);
                    }
                }
            }
            Op::Data => return Err(Undecodable::Data(line.address)),
            _ => {}
        }
        let next = block + 1;
        if line.op.ends_path() || next as usize == self.arrivals.len() {
            return Ok(());
        }
        // A call that does not return is followed by whatever block the compiler put next.
        let never_returns = matches!(line.op, Op::Call(_))
            && (self.runtime_of(effect) == Some(Runtime::Abort) || !self.agrees(next, state));
        let is_data = matches!(self.trace.lines[lines.end as usize].op, Op::Data);
        if !(never_returns || is_data && matches!(line.op, Op::Call(_))) {
            self.arrive(Some(block), next, state);
        }
        Ok(())
    }

    /// Whether a block has not been reached with another fixed stack pointer.
    fn agrees(&self, block: u32, state: &State) -> bool {
        let stack = |state: &State| state.get(Register::STACK).frame_offset();
        let known = self.arrivals[block as usize].as_ref().and_then(|arrival| stack(&arrival.state));
        known.zip(stack(state)).is_none_or(|(known, stack)| known == stack)
    }

    fn arrive(&mut self, from: Option<u32>, block: u32, state: &State) {
        let first_line = self.lines(block).start;
        self.trace.edges.extend(from.map(|from| (from, block)));
        let (arrival, changed) = match &mut self.arrivals[block as usize] {
            Some(arrival) if from.is_some() && arrival.only_from == from => {
                let changed = arrival.state != *state;
                arrival.state.clone_from(state);
                (arrival, changed)
            }
            Some(arrival) => {
                arrival.only_from = None;
                let changed = arrival.state.meet(state, first_line);
                (arrival, changed)
            }
            none => (none.insert(Arrival { state: state.clone(), only_from: from, is_queued: false }), true),
        };
        if changed && !std::mem::replace(&mut arrival.is_queued, true) {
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
    fn cases(&self, table: &Table) -> Vec<u32> {
        let Ok(mut reader) = self.decoder.image.at(table.entries) else { return Vec::new() };
        let case = |_| {
            let entry: i64 = match (table.bytes, table.signed) {
                (1, false) => reader.u8().ok()?.into(),
                (2, false) => reader.u16().ok()?.into(),
                (4, _) => reader.i32().ok()?.into(),
                _ => return None,
            };
            blocks::at(self.trace, &self.range, table.base.offset(entry.wrapping_shl(table.shift.into())))
        };
        let mut cases: Vec<_> = (0..MOST_CASES).map_while(case).collect();
        cases.dedup();
        cases
    }

    fn finish(self) {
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
        self.decoder.arrivals = self.arrivals;
    }
}
