//! What one operation does to the state.

use super::flow::Flow;
use super::frame::{Growth, Move, PROBE_STEP, Prologue};
use super::op::{Destination, Op, Place, Register, Source};
use super::runtime::Runtime;
use super::state::State;
use super::trace::{Call, Effect, Outcome, Return};
use super::value::{Origin, Value};
use crate::image::Address;

const STACK: Register = Register::STACK;

/// How much of the frame a callee is taken to change, past an address that it is given.
const ESCAPING_BYTES: i32 = 64;

impl Flow<'_, '_> {
    /// Runs the line at that position, and notes its outcome.
    pub(super) fn execute(&mut self, index: u32, state: &mut State) {
        let op = self.trace.lines[index as usize].op;
        let stack = state.get(STACK);
        let mut moved = None;
        let effect = match op {
            Op::Load { to, from, bytes, signed } => load(to, from, bytes, signed, index, state),
            Op::Store { from, to, bytes } => {
                let to = address(to, state);
                if from == Source::Number(0) && to == stack {
                    state.prologue.touch();
                }
                self.store(from, to, bytes, self.is_spill(from, to, state), state)
            }
            Op::Push(from) => {
                let to = stack.plus(-8);
                state.set(STACK, to);
                let effect = self.store(from, to, 8, false, state);
                moved = Some(self.reason_for_push(from, effect, state));
                effect
            }
            Op::Clobber(set) => {
                state.clobber(set, index);
                Effect::None
            }
            Op::Fill(start) => {
                // The frame ends at offset 0.
                if let Some(offset) = state.get(start).frame_offset().filter(|offset| *offset < 0) {
                    state.forget(offset, offset.saturating_neg());
                }
                Effect::None
            }
            Op::CompareStack(limit) => {
                moved = probe(state.get(limit), state);
                Effect::None
            }
            Op::Call(target) => self.call(index, target, state),
            Op::Enter { callee, is_outlined: false } => {
                self.note_call(index, Destination::Direct(callee), false, state)
            }
            Op::Jump(Destination::Register(register))
                if self.is_switch(index, state.get(register), stack) =>
            {
                Effect::Switch(self.table(state.get(register)).map(|table| table.entries))
            }
            Op::Jump(Destination::Direct(target)) | Op::Branch(target)
                if self.stays_within(target, state) =>
            {
                Effect::None
            }
            Op::Jump(target) => self.note_call(index, target, true, state),
            Op::Branch(target) => self.note_call(index, Destination::Direct(target), true, state),
            Op::Narrow { to, from } if self.is_narrow(state.get(from)) => {
                let value = state.get(from);
                state.set(to, value);
                Effect::Set(value)
            }
            Op::Return => {
                let results = self.machine.results.map(|register| state.get(register));
                self.trace.returns.push(Return { line: index as usize, results });
                Effect::None
            }
            _ => compute(op, index, state),
        };
        let aligns = matches!(op, Op::And { to, .. } if to == STACK || effect == Effect::Set(stack));
        if moved.is_none() && (state.get(STACK) != stack || aligns) {
            moved = Some(reason_for_move(op, stack, index, state));
        }
        self.trace.outcomes[index as usize] =
            Outcome { effect, stack: state.get(STACK).frame_offset(), moved };
    }

    /// A jump to the function's start is a loop, unless a frame has come and gone: then it calls itself.
    pub(super) fn stays_within(&self, target: Address, state: &State) -> bool {
        self.range.contains(&target) && (target != self.range.start || state.prologue == Prologue::default())
    }

    /// Swift passes `self`, the error and the async context in preserved registers, and spills them like any
    /// argument. A prologue would push them on x86-64, and on arm64 store them before it links its record.
    fn is_spill(&self, from: Source, to: Value, state: &State) -> bool {
        let record = state.get(self.machine.frame_pointer).frame_offset();
        matches!(from, Source::Register(register) if self.machine.is_swift_argument(register))
            && (self.machine.link.is_none() || record.is_some_and(|record| to.frame_offset() < Some(record)))
    }

    fn store(&self, from: Source, to: Value, bytes: u8, is_spill: bool, state: &mut State) -> Effect {
        let (machine, value) = (self.machine, source(from, state));
        if let Some(offset) = to.frame_offset() {
            state.forget(offset, bytes.into());
            let saved = self.saved_by(from, value).filter(|_| bytes == 8 && !is_spill);
            let saved = saved.filter(|register| offset < 0 && state.prologue.save(*register));
            // An argument may be read back from where it is saved.
            let is_argument = |register| machine.is_swift_argument(register);
            if bytes == 8 && value.origin != Origin::Unknown && saved.is_none_or(is_argument) {
                state.remember(offset, value, self.most_words);
            }
            if let Some(register) = saved {
                return Effect::Save(register, offset);
            }
        }
        Effect::Store { to, value, bytes }
    }

    /// Whether a value was loaded in 32 bits or fewer, so that moving its low half changes nothing.
    fn is_narrow(&self, value: Value) -> bool {
        let Value { origin: Origin::Line(line, _), offset: 0 } = value else { return false };
        matches!(self.trace.lines[line as usize].op, Op::Load { bytes: ..=4, signed: false, .. })
    }

    /// The preserved register that is stored, if it still holds the caller's value.
    fn saved_by(&self, from: Source, value: Value) -> Option<Register> {
        let Source::Register(register) = from else { return None };
        let is_callers = value == Value::of(Origin::Entry(register)) || register.0 >= Register::vector(0).0;
        (is_callers && self.machine.preserved & register.bit() != 0).then_some(register)
    }

    fn reason_for_push(&self, from: Source, effect: Effect, state: &mut State) -> Move {
        match effect {
            Effect::Save(..) => Move::Reserve,
            // Pushing rax is the short way to subtract 8.
            _ if from == Source::Register(self.machine.results[0]) => state.prologue.subtract(8),
            _ => {
                state.prologue.end();
                Move::Arguments
            }
        }
    }

    /// A jump is no tail call if its target comes from a table, or while the frame still stands. An async tail
    /// call may leave room for its arguments, but has just unmarked its frame.
    fn is_switch(&self, index: u32, target: Value, stack: Value) -> bool {
        let mut epilogue = self.trace.lines[..index as usize].iter().rev().take(3);
        let entry = -i64::from(self.machine.return_address_bytes());
        self.table(target).is_some()
            || stack.frame_offset().is_some_and(|offset| i64::from(offset) < entry - 8)
                && !matches!(self.trace.source(target), Effect::Load { .. })
                && !epilogue.any(|line| line.op == Op::AsyncMark)
    }

    fn call(&mut self, index: u32, target: Destination, state: &mut State) -> Effect {
        let effect = self.note_call(index, target, false, state);
        if self.runtime_of(effect) == Some(Runtime::Probe) {
            state.prologue.resume();
            return effect;
        }
        let machine = self.machine;
        for register in machine.arguments.iter().chain([&machine.self_register, &machine.indirect_result]) {
            if let Some(offset) = state.get(*register).frame_offset() {
                state.forget(offset, ESCAPING_BYTES);
            }
        }
        // A caller clears the error register before a call that may throw.
        let error = if state.get(machine.error).number() == Some(0) { machine.error.bit() } else { 0 };
        state.clobber(
            !machine.preserved & !STACK.bit() | machine.link.map_or(0, Register::bit) | error,
            index,
        );
        state.prologue.end();
        effect
    }

    pub(super) fn runtime_of(&self, effect: Effect) -> Option<Runtime> {
        if let Effect::Call(call) = effect { self.trace.calls[call as usize].runtime } else { None }
    }

    fn note_call(&mut self, index: u32, target: Destination, is_tail: bool, state: &State) -> Effect {
        let target = match target {
            Destination::Direct(address) => Value::at(address),
            Destination::Register(register) => state.get(register),
        };
        let resolved = self.decoder.resolve_value(target, self.trace);
        let mut arguments = [Value::UNKNOWN; 8];
        for (argument, register) in arguments.iter_mut().zip(self.machine.arguments) {
            *argument = state.get(*register);
        }
        if let Some(object) = resolved.and_then(|resolved| resolved.object) {
            arguments[0] = state.get(object);
        }
        let call = Call {
            site: self.trace.lines[index as usize].site,
            line: index as usize,
            is_tail,
            callee: resolved.map(|resolved| resolved.callee),
            runtime: resolved.and_then(|resolved| resolved.runtime),
            is_thunk: resolved.is_some_and(|resolved| resolved.is_thunk),
            target,
            arguments,
            self_value: state.get(self.machine.self_register),
            async_context: state.get(self.machine.async_context),
            indirect_result: state.get(self.machine.indirect_result),
        };
        // A line in a loop runs again, with less known.
        if let Effect::Call(earlier) = self.trace.outcomes[index as usize].effect {
            self.trace.calls[earlier as usize] = call;
            return Effect::Call(earlier);
        }
        self.trace.calls.push(call);
        Effect::Call(self.trace.calls.len() as u32 - 1)
    }
}

fn source(source: Source, state: &State) -> Value {
    match source {
        Source::Register(register) => state.get(register),
        Source::Number(number) => Value::of(Origin::Number).plus(number),
        Source::Unknown => Value::UNKNOWN,
    }
}

fn address(place: Place, state: &State) -> Value {
    match place {
        Place::At(address) => Value::at(address),
        Place::Based(base, offset) => state.get(base).plus(offset.into()),
        Place::Indexed(..) | Place::Unknown => Value::UNKNOWN,
    }
}

fn load(to: Register, place: Place, bytes: u8, signed: bool, index: u32, state: &mut State) -> Effect {
    let from = address(place, state);
    let effect = match place {
        Place::Indexed(base, index) => {
            Effect::LoadIndexed { base: state.get(base), index: state.get(index), bytes, signed }
        }
        _ => Effect::Load { from, bytes },
    };
    let spilled = from.frame_offset().filter(|_| bytes == 8).and_then(|offset| state.word(offset));
    state.set(to, spilled.unwrap_or(Value::of(Origin::Line(index, to))));
    effect
}

/// Arithmetic on registers.
fn compute(op: Op, index: u32, state: &mut State) -> Effect {
    let number = |value: u64| Value::of(Origin::Number).plus(value as i64);
    let (to, known, otherwise) = match op {
        Op::Number { to, value } => (to, Some(number(value as u64)), Effect::None),
        Op::Address { to, address } => (to, Some(Value::at(address)), Effect::None),
        Op::Offset { to, from, by } => (to, Some(state.get(from).plus(by)), Effect::None),
        Op::Narrow { to, from } => {
            (to, state.get(from).number().map(|value| number(value & 0xffff_ffff)), Effect::None)
        }
        Op::Insert { to, bits, shift } => {
            let insert = |value| number(value & !(0xffff << (shift % 64)) | u64::from(bits) << (shift % 64));
            (to, state.get(to).number().map(insert), Effect::None)
        }
        Op::Add { to, left, right, shift } => {
            let (left, right) = (state.get(left), state.get(right));
            let known = match (left.number(), right.number()) {
                (_, Some(amount)) => Some(left.plus((amount << (shift % 64)) as i64)),
                (Some(amount), _) if shift == 0 => Some(right.plus(amount as i64)),
                _ => None,
            };
            (to, known, Effect::Sum { left, right, shift })
        }
        Op::Subtract { to, left, right } => {
            let (left, amount) = (state.get(left), state.get(right));
            if left.is_on_stack() && amount.number().is_none() {
                state.set(to, Value::of(Origin::MovedStack(index)));
                return Effect::Allocate(amount);
            }
            (to, amount.number().map(|amount| left.plus((amount as i64).wrapping_neg())), Effect::None)
        }
        Op::And { to, left, right } => {
            let (left, right) = (state.get(left), source(right, state));
            let known = match (left.origin, right.number()) {
                (Origin::Number, Some(mask)) => Some(number(left.offset as u64 & mask)),
                // The frame is laid out as if it had been aligned already.
                (Origin::Frame, Some(_)) if to == STACK => Some(left),
                // Alignment to a page or more is worked out in another register, and then probed up to.
                (Origin::Frame, Some(mask)) if mask.wrapping_neg().is_multiple_of(PROBE_STEP) => {
                    Some(left).filter(|left| *left == state.get(STACK) && !state.prologue.is_over())
                }
                _ => None,
            };
            (to, known, Effect::Masked(left, right))
        }
        _ => return Effect::None,
    };
    state.set(to, known.unwrap_or(Value::of(Origin::Line(index, to))));
    known.map_or(otherwise, Effect::Set)
}

/// A probe loop steps the stack pointer down to a limit, which is where it ends up.
fn probe(limit: Value, state: &mut State) -> Option<Move> {
    if !limit.is_on_stack() {
        return None;
    }
    state.set(STACK, limit);
    state.prologue.resume();
    Some(match limit.origin {
        Origin::Frame if !state.prologue.is_over() => Move::Reserve,
        Origin::Frame => Move::Grow(Growth::Constant),
        _ => Move::Grow(Growth::RunTime),
    })
}

fn reason_for_move(op: Op, before: Value, index: u32, state: &mut State) -> Move {
    let after = state.get(STACK);
    let change = after.past(before);
    let reason = match (op, change) {
        (Op::And { .. }, _) if !state.prologue.is_over() && after.origin == Origin::Frame => {
            state.prologue.realign();
            return Move::Realign;
        }
        (Op::Offset { from: STACK, .. } | Op::Subtract { left: STACK, .. }, Some(change @ ..0)) => {
            return state.prologue.subtract(change.unsigned_abs());
        }
        (_, Some(..0)) => Move::Grow(Growth::Constant),
        // Only a subtraction makes this origin, and going back to an earlier one follows growth anyway.
        (_, None)
            if matches!(after.origin, Origin::MovedStack(line) if line <= index)
                && !matches!(op, Op::Load { .. }) =>
        {
            Move::Grow(Growth::RunTime)
        }
        _ => Move::Release,
    };
    if !after.is_on_stack() {
        state.set(STACK, Value::of(Origin::MovedStack(index)));
    }
    if reason != Move::Release {
        state.prologue.end();
    }
    reason
}
