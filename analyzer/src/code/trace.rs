//! What one pass over a function found.

use super::Machine;
use super::callee::Callee;
use super::flow::BlockEntry;
use super::frame::{Frame, Move};
use super::op::{Line, Op, Register};
use super::runtime::Runtime;
use super::value::{Origin, Value};
use crate::image::Address;

/// How far before a meeting of paths a register's value is looked for.
const MOST_BLOCKS_BACK: usize = 8;

/// A call or a tail call, with what the registers hold as it is made.
#[derive(Clone, Copy, Debug)]
pub struct Call<'a> {
    /// The instruction.
    pub site: Address,
    /// Its position in [`Trace::lines`].
    pub line: usize,
    /// Whether it is a jump, which does not come back.
    pub is_tail: bool,
    /// What is called, through any stubs, if the code says.
    pub callee: Option<Callee<'a>>,
    /// What the callee does, if it is a known function.
    pub runtime: Option<Runtime>,
    /// Whether the callee is a dispatch thunk.
    pub(super) is_thunk: bool,
    /// The address that is called.
    pub target: Value,
    /// The integer argument registers. Those that the callee does not take hold leftovers.
    pub arguments: [Value; 8],
    /// The register for `self` or a closure's context.
    pub self_value: Value,
    /// The register for the async context.
    pub async_context: Value,
    /// The register for the address of a result that is returned in memory.
    pub indirect_result: Value,
}

impl Call<'_> {
    /// Whether it sends a message through a stub, which loads the selector.
    pub fn is_selector_stub(&self) -> bool {
        matches!(self.callee, Some(Callee::Selector(_)))
    }
}

/// A return, with what the result registers hold.
#[derive(Clone, Copy, Debug)]
pub struct Return {
    /// Its position in [`Trace::lines`].
    pub line: usize,
    /// The integer result registers. Those that the function does not return hold leftovers.
    pub results: [Value; 4],
}

/// A write to memory.
#[derive(Clone, Copy, Debug)]
pub struct Store {
    /// Its position in [`Trace::lines`].
    pub line: usize,
    /// The address that is written.
    pub to: Value,
    /// What is written; unknown for a vector register.
    pub value: Value,
    /// How many bytes.
    pub bytes: u8,
}

/// What a line does, in terms of values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Effect {
    /// Nothing that is followed.
    None,
    /// Puts a value in a register.
    Set(Value),
    /// Adds two values, the right one shifted left.
    Sum {
        left: Value,
        right: Value,
        shift: u8,
    },
    /// Takes that many bytes, which is no constant, from a stack address.
    Allocate(Value),
    /// Clears bits of a value.
    Masked(Value, Value),
    Load {
        from: Value,
        bytes: u8,
    },
    /// Loads from an address plus an index that is not a constant.
    LoadIndexed {
        base: Value,
        index: Value,
        bytes: u8,
        signed: bool,
    },
    Store {
        to: Value,
        value: Value,
        bytes: u8,
    },
    /// Keeps the caller's value of a register at that offset from the top of the frame.
    Save(Register, i32),
    /// Makes the call at that position in [`Trace::calls`].
    Call(u32),
    /// Jumps within the function, to an address that it computes, from that table if one is seen.
    Switch(Option<Address>),
}

/// What is known of a line once it has run.
#[derive(Clone, Copy, Debug)]
pub struct Outcome {
    /// What it does.
    pub effect: Effect,
    /// The stack pointer after it, as an offset from the top of the frame, if that is fixed.
    pub stack: Option<i32>,
    /// Why it moves the stack pointer, if it does.
    pub moved: Option<Move>,
}

impl Outcome {
    pub(super) const NONE: Self = Self { effect: Effect::None, stack: None, moved: None };
}

/// A function, with the values that hold on every path to each of its lines.
#[derive(Default)]
pub struct Trace<'a> {
    /// Its operations by address, with those of outlined code in line.
    pub lines: Vec<Line>,
    /// One for each line.
    pub outcomes: Vec<Outcome>,
    /// Its calls and tail calls, by address.
    pub calls: Vec<Call<'a>>,
    /// Its returns, by address.
    pub returns: Vec<Return>,
    /// The first line of each basic block, and then the number of lines.
    pub blocks: Vec<u32>,
    /// The edges between blocks, sorted.
    pub edges: Vec<(u32, u32)>,
    /// Its frame.
    pub frame: Frame,
    /// Kept only for its memory.
    pub(super) entries: Vec<Option<BlockEntry>>,
}

impl<'a> Trace<'a> {
    /// The effect of the line that made a value, whatever was added since.
    pub fn source(&self, value: Value) -> Effect {
        match value.origin {
            Origin::Line(line, _) => {
                self.outcomes.get(line as usize).map_or(Effect::None, |outcome| outcome.effect)
            }
            _ => Effect::None,
        }
    }

    /// The address that exactly this value was loaded from, at any width.
    pub fn loaded_from(&self, value: Value) -> Option<Value> {
        match self.source(value) {
            Effect::Load { from, .. } if value.offset == 0 => Some(from),
            _ => None,
        }
    }

    /// The call that returned exactly this value, and the register that it came in.
    pub fn result_of(&self, value: Value) -> Option<(&Call<'a>, Register)> {
        match (self.source(value), value.origin) {
            (Effect::Call(call), Origin::Line(_, register)) if value.offset == 0 => {
                Some((self.calls.get(call as usize)?, register))
            }
            _ => None,
        }
    }

    /// One of the values that meet in this one: what the code just before the meeting leaves in the register.
    pub fn one_of(&self, joined: Value, machine: &Machine) -> Option<Value> {
        let Origin::Join(line, register) = joined.origin else { return None };
        let before = |block: &usize| {
            let earlier = self.edges.iter().filter(|(from, to)| *to as usize == *block && from < to);
            earlier.map(|(from, _)| *from as usize).next_back()
        };
        let blocks =
            std::iter::successors(before(&self.block_of(line as usize)), before).take(MOST_BLOCKS_BACK);
        let mut lines = blocks.flat_map(|block| (self.blocks[block]..self.blocks[block + 1]).rev());
        let writer = lines.find(|line| self.lines[*line as usize].op.writes(register, machine.preserved))?;
        Some(match self.outcomes[writer as usize].effect {
            Effect::Set(value) => value,
            _ => Value::of(Origin::Line(writer, register)),
        })
    }

    /// Its writes to memory, by address.
    pub fn stores(&self) -> impl Iterator<Item = Store> {
        self.outcomes.iter().enumerate().filter_map(|(line, outcome)| match outcome.effect {
            Effect::Store { to, value, bytes } => Some(Store { line, to, value, bytes }),
            _ => None,
        })
    }

    /// Each address of the image that it puts in a register or loads from, with the instruction. The page
    /// addresses of `adrp` are among them.
    pub fn addresses(&self) -> impl Iterator<Item = (Address, Address)> {
        self.lines.iter().zip(&self.outcomes).filter_map(|(line, outcome)| match outcome.effect {
            Effect::Set(value) | Effect::Load { from: value, .. } => Some((line.site, value.address()?)),
            _ => None,
        })
    }

    /// The same, without what may be only the page of an address.
    pub fn exact_addresses(&self, machine: &Machine) -> impl Iterator<Item = (Address, Address)> {
        let has_pages = machine.link.is_some();
        self.lines.iter().zip(&self.outcomes).filter_map(move |(line, outcome)| {
            match (line.op, outcome.effect) {
                (Op::Address { address, .. }, _) if has_pages && address.0.is_multiple_of(4096) => None,
                (_, Effect::Set(value)) => Some((line.site, value.address()?)),
                _ => None,
            }
        })
    }

    /// The registers that it saves and their offsets from the top of the frame, from the top down.
    pub fn saved_registers(&self) -> Vec<(Register, i32)> {
        let mut saved: Vec<_> = self
            .outcomes
            .iter()
            .filter_map(|outcome| match outcome.effect {
                Effect::Save(register, offset) => Some((register, offset)),
                _ => None,
            })
            .collect();
        tiny_sort::stable::sort_by_key(&mut saved, |(_, offset)| -offset);
        saved.dedup_by_key(|(_, offset)| *offset);
        saved
    }

    /// Where the frame pointer points once the prologue has set it, from the top of the frame.
    pub fn frame_pointer(&self, machine: &Machine) -> Option<i32> {
        let saved = self.outcomes.iter().find_map(|outcome| match outcome.effect {
            Effect::Save(register, offset) if register == machine.frame_pointer => Some(offset),
            _ => None,
        })?;
        let links = |(line, outcome): (&Line, &Outcome)| {
            matches!((line.op, outcome.effect), (Op::Offset { to, .. }, Effect::Set(value))
                if to == machine.frame_pointer && value.frame_offset() == Some(saved))
        };
        self.lines.iter().zip(&self.outcomes).any(links).then_some(saved)
    }

    pub(super) fn measure_frame(&self, machine: &Machine) -> Frame {
        let mut frame = Frame { bytes: machine.return_address_bytes(), ..Frame::default() };
        let (mut saved, mut passes_arguments) = (0u64, false);
        for (line, outcome) in self.lines.iter().zip(&self.outcomes) {
            match (outcome.moved, outcome.stack) {
                (Some(Move::Reserve | Move::Realign), Some(stack @ ..0)) => {
                    frame.bytes = frame.bytes.max(stack.unsigned_abs());
                }
                (Some(Move::Grow(growth)), _) => frame.growth = frame.growth.max(growth),
                (Some(Move::Arguments), _) => passes_arguments = true,
                _ => {}
            }
            if let Effect::Save(register, _) = outcome.effect {
                saved |= register.bit();
            }
            frame.realigns |= outcome.moved == Some(Move::Realign);
            frame.probes |= matches!(line.op, Op::CompareStack(_)) && outcome.moved.is_some();
            frame.is_async |= matches!(line.op, Op::AsyncMark);
        }
        // The padding for an odd number of pushed arguments can follow the prologue, or be merged into it.
        if passes_arguments && frame.bytes > 16 && self.calls.iter().any(|call| !call.is_tail) {
            frame.bytes &= !15;
        }
        frame.probes |= self.calls.iter().any(|call| call.runtime == Some(Runtime::Probe));
        frame.saved_registers = saved.count_ones() as u8;
        frame.has_record = self.frame_pointer(machine).is_some();
        frame
    }
}
