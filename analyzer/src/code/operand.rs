//! Values that keep their meaning outside one function's trace.
//!
//! The optimizer merges functions that differ only in constants, and passes those constants as arguments.
//! What a merged function does is therefore stated in terms of its parameters, and filled in at each call.

use super::Decoder;
use super::op::Register;
use super::trace::{Call, Trace};
use super::value::{Origin, Value};
use crate::image::{Address, Pointer};

/// A constant, or a parameter of the function at hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand<'a> {
    /// An address in this image or a symbol of another.
    Pointer(Pointer<'a>),
    /// A number.
    Number(u64),
    /// What a register held on entry.
    Register(Register),
    /// The word at that offset among the arguments on the stack.
    Stack(i32),
    /// Anything else.
    Unknown,
}

impl Operand<'_> {
    /// The address, if it is one in the image.
    pub fn address(self) -> Option<Address> {
        if let Self::Pointer(pointer) = self { pointer.local() } else { None }
    }

    /// The number, if it is one.
    pub fn number(self) -> Option<u64> {
        if let Self::Number(number) = self { Some(number) } else { None }
    }

    /// Whether the caller supplies it.
    pub fn is_parameter(self) -> bool {
        matches!(self, Self::Register(_) | Self::Stack(_))
    }
}

impl<'a> Decoder<'a> {
    /// A value of that trace as an operand.
    pub fn operand(&self, value: Value, trace: &Trace<'_>) -> Operand<'a> {
        let on_stack = || trace.loaded_from(value)?.frame_offset().filter(|offset| *offset >= 0);
        match value {
            Value { origin: Origin::Number, offset } => Operand::Number(offset as u64),
            Value { origin: Origin::Entry(register), offset: 0 } => Operand::Register(register),
            _ => {
                let pointer = self.pointer(value, trace).map(Operand::Pointer);
                pointer.or_else(|| on_stack().map(Operand::Stack)).unwrap_or(Operand::Unknown)
            }
        }
    }

    /// The first result of a call.
    pub fn result(&self, call: &Call<'_>) -> Value {
        Value::of(Origin::Line(call.line as u32, self.machine.results[0]))
    }

    /// What an operand of a callee is for the caller that makes this call of it.
    pub fn passed(&self, operand: Operand<'a>, call: &Call<'_>, trace: &Trace<'_>) -> Operand<'a> {
        let value = match operand {
            Operand::Register(register) if register == self.machine.self_register => Some(call.self_value),
            Operand::Register(register) => {
                self.machine.arguments.iter().position(|own| *own == register).map(|at| call.arguments[at])
            }
            Operand::Stack(offset) => self.stack_argument(offset, call, trace),
            constant => return constant,
        };
        value.map_or(Operand::Unknown, |value| self.operand(value, trace))
    }

    fn stack_argument(&self, offset: i32, call: &Call<'_>, trace: &Trace<'_>) -> Option<Value> {
        // A tail call leaves its own return address on the stack, below the arguments.
        let return_address = if call.is_tail { self.machine.return_address_bytes() } else { 0 };
        let stack = i64::from(trace.outcomes[call.line].stack?) + i64::from(return_address);
        let slot = Value::of(Origin::Frame).plus(stack + i64::from(offset));
        let earlier = trace.stores().take_while(|store| store.line < call.line);
        earlier.filter(|store| store.to.is(slot)).last().map(|store| store.value)
    }
}
