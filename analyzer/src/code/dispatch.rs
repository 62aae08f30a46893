//! How a call finds its code, by where its target came from.

use super::op::Register;
use super::runtime::Runtime;
use super::trace::{Call, Effect, Outcome, Trace};
use super::value::{Origin, Value};
use super::{Callee, Decoder, MOST_NESTED_MERGES, Machine};
use crate::image::{Address, Pointer};
use crate::objc::block;
use crate::swift::async_pointer::{self, RESUME_FIELD};
use crate::swift::metadata;
use crate::swift::value_witness::{self, TABLE_IN_METADATA};

/// How a call is dispatched. Offsets are of the table's slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dispatch<'a> {
    /// The code names its callee.
    Direct(Callee<'a>),
    /// Through the table of the receiver's class.
    VTable(i64),
    /// Through a witness table, which is also an argument.
    Witness(i64),
    /// Through a dispatch thunk, which loads the slot for code outside a library that may evolve.
    Thunk(Callee<'a>),
    /// An Objective-C message, with its selector if the code shows it.
    Message(Option<&'a str>),
    /// A function value or a block.
    Closure,
    /// Through a pointer whose source the code does not show.
    Unclassified,
    /// Copies, moves or destroys a value of a type that is known only at run time. Not dispatch.
    ValueWitness(i64),
    /// An async function's return to its caller. Not dispatch.
    AsyncReturn,
    /// A stack probe. Not dispatch.
    Probe,
}

impl<'a> Decoder<'a> {
    /// How a call of that trace is dispatched.
    pub fn dispatch(&self, call: &Call<'a>, trace: &Trace<'a>) -> Dispatch<'a> {
        match (call.callee, call.runtime) {
            (_, Some(Runtime::Probe)) => Dispatch::Probe,
            (Some(Callee::Selector(selector)), _) => Dispatch::Message(Some(selector)),
            (_, Some(Runtime::Message)) => {
                // A message that returns a struct in memory has its arguments one register later on x86-64.
                Dispatch::Message(
                    call.arguments[1..3].iter().find_map(|argument| self.selector(*argument, trace)),
                )
            }
            (Some(callee), _) if call.is_thunk => Dispatch::Thunk(callee),
            (Some(callee), _) => Dispatch::Direct(callee),
            _ => match trace.async_function_pointer(call.target) {
                Some(record) => self
                    .async_callee(record, trace)
                    .map_or_else(|| self.indirect(record, call, trace), |callee| self.named(callee)),
                None => self.indirect(call.target, call, trace),
            },
        }
    }

    /// Whether a function starts at that address and expects an async context.
    pub fn is_async_code(&mut self, mut address: Address) -> bool {
        for _ in 0..=MOST_NESTED_MERGES {
            let Some(trace) = self.trace_at(address) else { return false };
            if trace.expects_async_context(self.machine) {
                return true;
            }
            // What is left of a merged function only jumps to the shared code.
            match trace.calls[..] {
                [Call { is_tail: true, callee: Some(Callee::Local(next)), .. }] => address = next,
                _ => return false,
            }
        }
        false
    }

    fn named(&self, callee: Callee<'a>) -> Dispatch<'a> {
        if self.symbol(callee).is_some_and(is_dispatch_thunk) {
            Dispatch::Thunk(callee)
        } else {
            Dispatch::Direct(callee)
        }
    }

    fn async_callee(&self, record: Value, trace: &Trace<'a>) -> Option<Callee<'a>> {
        match self.pointer(record, trace)? {
            Pointer::Import { name, .. } => {
                Some(Callee::Import(async_pointer::function_of(name).unwrap_or(name)))
            }
            Pointer::Local(record) => self.image.at(record).ok()?.relative().ok()?.map(Callee::Local),
            Pointer::Null => None,
        }
    }

    fn indirect(&self, target: Value, call: &Call<'a>, trace: &Trace<'a>) -> Dispatch<'a> {
        let Some(slot) = trace.loaded_from(target) else {
            return if self.are_adjacent(target, call.self_value) {
                Dispatch::Closure
            } else {
                Dispatch::Unclassified
            };
        };
        let table = Value::of(slot.origin);
        let holder = trace.loaded_from(unmasked(table, trace));
        let is_value_witness_table = holder
            .is_some_and(|holder| holder.offset == TABLE_IN_METADATA && !holder.is_on_stack())
            || self.pointer(table, trace).and_then(Pointer::import).is_some_and(|name| name.ends_with("WV"))
            || holder.is_some_and(|holder| {
                call.arguments.iter().any(|metadata| holder.is(metadata.plus(TABLE_IN_METADATA)))
            });
        let is_class_of = |object: Value| holder.is_some_and(|holder| holder.is(object));
        let passed_table = call.arguments[1..]
            .iter()
            .filter_map(|table| slot.past(*table))
            .find(|offset| (8..1 << 14).contains(offset));
        let first_member = metadata::first_class_member(self.image) as i64;

        if is_value_witness_table && value_witness::function_at(slot.offset).is_some() {
            Dispatch::ValueWitness(slot.offset)
        } else if call.is_tail && is_same(slot.plus(-RESUME_FIELD), call.async_context, trace) {
            Dispatch::AsyncReturn
        } else if trace.loaded_from(call.self_value).is_some_and(|context| context.is(slot.plus(8))) {
            Dispatch::Closure
        } else if slot.is_on_stack() {
            Dispatch::Unclassified
        } else if is_class_of(call.self_value) && slot.offset >= first_member {
            Dispatch::VTable(slot.offset)
        } else if let Some(offset) = passed_table {
            Dispatch::Witness(offset)
        } else if is_class_of(call.arguments[0]) && slot.offset >= 0 {
            // C++ passes the receiver first.
            Dispatch::VTable(slot.offset)
        } else if self.image.is_macho() && slot.past(call.arguments[0]) == Some(block::FUNCTION_FIELD) {
            Dispatch::Closure
        } else {
            // A class method's receiver is the metadata itself.
            let offset = slot
                .past(call.self_value)
                .filter(|offset| *offset >= first_member && slot.address().is_none());
            offset.map_or(Dispatch::Unclassified, Dispatch::VTable)
        }
    }

    /// Whether two values came as one function value: in neighbouring argument or result registers.
    fn are_adjacent(&self, function: Value, context: Value) -> bool {
        let follows =
            |registers: &[Register], first, second| registers.windows(2).any(|pair| pair == [first, second]);
        (function.offset, context.offset) == (0, 0)
            && match (function.origin, context.origin) {
                (Origin::Entry(first), Origin::Entry(second)) => {
                    follows(self.machine.arguments, first, second)
                }
                (Origin::Line(call, first), Origin::Line(same, second)) => {
                    call == same && follows(&self.machine.results, first, second)
                }
                _ => false,
            }
    }
}

impl Trace<'_> {
    /// Whether its own code shows that it is part of an async function.
    pub fn expects_async_context(&self, machine: &Machine) -> bool {
        let context = Origin::Entry(machine.async_context);
        let uses_context = |outcome: &Outcome| matches!(outcome.effect, Effect::Load { from: place, .. } | Effect::Store { to: place, .. } if place.origin == context);
        self.frame.is_async
            || self.calls.iter().any(|call| call.runtime == Some(Runtime::TaskSwitch))
            || self.outcomes.iter().any(uses_context)
    }

    /// The table whose slot a call's target was loaded from.
    pub fn table_of(&self, call: &Call<'_>) -> Option<Value> {
        let slot = self.loaded_from(self.async_function_pointer(call.target).unwrap_or(call.target))?;
        Some(unmasked(Value::of(slot.origin), self))
    }

    /// The async function pointer whose code a value is: that record's address plus its first field.
    pub fn async_function_pointer(&self, code: Value) -> Option<Value> {
        let Effect::Sum { left, right, shift: 0 } = self.source(code) else { return None };
        let is_record =
            |record: Value, offset| self.loaded_from(offset).is_some_and(|field| field.is(record));
        [(left, right), (right, left)]
            .into_iter()
            .find(|(record, offset)| is_record(*record, *offset))
            .map(|(record, _)| record)
    }
}

/// Whether a symbol is that of a dispatch thunk.
pub(super) fn is_dispatch_thunk(symbol: &str) -> bool {
    symbol.starts_with("$s") && symbol.ends_with("Tj")
}

/// Unoptimized code loads a value anew for each use.
fn is_same(one: Value, other: Value, trace: &Trace<'_>) -> bool {
    one.is(other)
        || trace.loaded_from(one).zip(trace.loaded_from(other)).is_some_and(|(one, other)| one.is(other))
}

/// An object's first word is masked where it may be an Objective-C `isa`.
fn unmasked(class: Value, trace: &Trace<'_>) -> Value {
    let Effect::Masked(left, right) = trace.source(class) else { return class };
    let is_mask = |value| {
        trace
            .loaded_from(value)
            .and_then(|slot| trace.loaded_from(slot))
            .is_some_and(|slot| slot.address().is_some())
    };
    if is_mask(left) && !is_mask(right) && right.origin != Origin::Unknown { right } else { left }
}
