//! The value witnesses that the runtime has, and the operations on a value of any type.
//!
//! Every value here can be moved by copying its bits, since a weak reference is a plain pointer.

use strum::{Display, EnumIter, IntoEnumIterator};

use super::{Layout, enums};
use crate::run::calls::Deferred;
use crate::run::{Machine, Outcome};
use crate::swift::sizes::{INLINE_BUFFER, pointer_extra_inhabitants};
use crate::swift::value_witness::{SIZE_FIELD, flag};

/// The types that share a set of witnesses. Each takes its size from the metadata that it is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
pub enum Family {
    Plain,
    /// Plain, and starts with a pointer.
    Pointer,
    /// Starts with a strong reference.
    Object,
    Weak,
    Unowned,
    /// A pointer, then a strong reference.
    Function,
    /// One with three words for its value.
    Existential,
    Tuple,
    /// Only for the two witnesses about extra inhabitants.
    MultiPayloadEnum,
}

/// The functions of a table, in its order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumIter)]
#[strum(serialize_all = "camelCase")]
pub enum Operation {
    InitializeBufferWithCopyOfBuffer,
    Destroy,
    InitializeWithCopy,
    AssignWithCopy,
    InitializeWithTake,
    AssignWithTake,
    GetEnumTagSinglePayload,
    StoreEnumTagSinglePayload,
}

#[derive(Clone, Copy)]
pub struct Witness(pub Family, pub Operation);

impl std::fmt::Display for Witness {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} ({})", self.1, self.0)
    }
}

impl Family {
    /// That of a member that is made of words.
    pub fn layout(self, size: u64, is_darwin: bool) -> Layout {
        let pointer = pointer_extra_inhabitants(is_darwin);
        let (flags, extra_inhabitants) = match self {
            Self::Pointer => (0, pointer),
            Self::Weak => (flag::NOT_TRIVIAL | flag::NOT_BITWISE_TAKABLE, 0),
            Self::Unowned if is_darwin => (flag::NOT_TRIVIAL, 1),
            _ => (flag::NOT_TRIVIAL, pointer),
        };
        Layout { size, flags: flags | 7, extra_inhabitants }
    }

    fn copy(self, m: &mut Machine, to: u64, from: u64, ty: u64) -> Outcome {
        m.copy_bytes(to, from, m.layout(ty)?.size)?;
        match self {
            Self::Plain | Self::Pointer | Self::Weak | Self::MultiPayloadEnum => Ok(()),
            Self::Object => m.retain(m.word(to)?, 1),
            Self::Function => m.retain(m.word(to + 8)?, 1),
            Self::Unowned => m.retain_unowned(m.word(to)?),
            Self::Existential => copy_buffer(m, to, from, m.pointer(from + INLINE_BUFFER)?).map(drop),
            Self::Tuple => {
                let mut elements = m.tuple_elements(ty)?.into_iter();
                elements.try_for_each(|[ty, at]| m.copy_value(to.wrapping_add(at), from.wrapping_add(at), ty))
            }
        }
    }

    fn destroy(self, m: &mut Machine, value: u64, ty: u64) -> Outcome {
        match self {
            Self::Plain | Self::Pointer | Self::Weak | Self::MultiPayloadEnum => Ok(()),
            Self::Object => m.release(m.word(value)?, 1),
            Self::Function => m.release(m.word(value + 8)?, 1),
            Self::Unowned => m.release_unowned(m.word(value)?),
            Self::Existential => match m.pointer(value + INLINE_BUFFER)? {
                held if m.layout(held)?.is_inline() => m.destroy_value(value, held),
                _ => m.release(m.word(value)?, 1),
            },
            Self::Tuple => {
                let mut elements = m.tuple_elements(ty)?.into_iter();
                elements.try_for_each(|[ty, offset]| m.destroy_value(value.wrapping_add(offset), ty))
            }
        }
    }
}

impl Witness {
    pub fn run(self, m: &mut Machine) -> Outcome {
        let (Self(family, operation), [to, from, ty, fourth]) = (self, m.pointers());
        let (second, third) = (from as u32, ty as u32);
        match operation {
            Operation::InitializeBufferWithCopyOfBuffer => {
                return copy_buffer(m, to, from, ty).and_then(|value| m.give(value));
            }
            Operation::Destroy => family.destroy(m, to, from)?,
            Operation::InitializeWithCopy => family.copy(m, to, from, ty)?,
            Operation::InitializeWithTake => m.copy_bytes(to, from, m.layout(ty)?.size)?,
            Operation::AssignWithCopy | Operation::AssignWithTake if to == from => {}
            Operation::AssignWithCopy | Operation::AssignWithTake => {
                // The old value may be all that keeps the new one alive.
                let size = m.layout(ty)?.size;
                let old = m.scratch(size);
                m.copy_bytes(old, to, size)?;
                match operation {
                    Operation::AssignWithCopy => family.copy(m, to, from, ty)?,
                    _ => m.copy_bytes(to, from, size)?,
                }
                family.destroy(m, old, ty)?;
            }
            Operation::GetEnumTagSinglePayload => {
                let case = enums::single_payload_case(m, to, second, ty, enums::Inhabitants::Of(family))?;
                return m.give(case.into());
            }
            Operation::StoreEnumTagSinglePayload => {
                enums::store_single_payload_case(
                    m,
                    to,
                    second,
                    third,
                    fourth,
                    enums::Inhabitants::Of(family),
                )?;
            }
        }
        m.give(to)
    }
}

/// Copies the three words of an existential, and gives the address of the copy's value.
fn copy_buffer(m: &mut Machine, to: u64, from: u64, ty: u64) -> Outcome<u64> {
    if m.layout(ty)?.is_inline() {
        return m.copy_value(to, from, ty).map(|()| to);
    }
    let shared = m.pointer(from)?;
    m.retain(shared, 1)?;
    m.set_word(to, shared)?;
    m.project_buffer(to, ty)
}

impl Machine {
    pub(super) fn new_witness_table(&mut self, family: Family, layout: Layout) -> Outcome<u64> {
        let functions = Operation::iter().map(|it| self.program.host.address_of_witness(Witness(family, it)));
        let table = self.permanent_words(&functions.chain([0; 3]).collect::<Vec<_>>())?;
        self.write_layout(table + SIZE_FIELD as u64, layout).map(|()| table)
    }

    pub(in crate::run) fn value_witness(&self, ty: u64, operation: Operation) -> Outcome<u64> {
        self.word(self.witness_table_of(ty)? + 8 * operation as u64)
    }

    /// Initializes memory with a copy of a value.
    pub fn copy_value(&mut self, to: u64, from: u64, ty: u64) -> Outcome {
        let layout = self.layout(ty)?;
        if layout.is_trivial() {
            return self.copy_bytes(to, from, layout.size);
        }
        self.call(self.value_witness(ty, Operation::InitializeWithCopy)?, &[to, from, ty]).map(drop)
    }

    /// Defers the destruction of a value.
    pub fn destroy_value(&mut self, value: u64, ty: u64) -> Outcome {
        if !self.layout(ty)?.is_trivial() {
            self.defer(Deferred::new(self.value_witness(ty, Operation::Destroy)?, [value, ty, 0]));
        }
        Ok(())
    }

    /// Where the value of that type is that the three words of an existential hold.
    pub fn project_buffer(&self, buffer: u64, ty: u64) -> Outcome<u64> {
        let layout = self.layout(ty)?;
        let header = crate::swift::sizes::OBJECT_HEADER;
        Ok(if layout.is_inline() { buffer } else { self.pointer(buffer)? + layout.align(header) })
    }

    /// Whether the optional at an address has a value, which is of that type and at the same address.
    pub fn is_some(&mut self, optional: u64, wrapped: u64) -> Outcome<bool> {
        let witness = self.value_witness(wrapped, Operation::GetEnumTagSinglePayload)?;
        Ok(self.call(witness, &[optional, 1, wrapped])?[0] as u32 == 0)
    }

    /// Makes the memory at an address nil, or else an optional of the value that is there.
    pub fn set_is_some(&mut self, optional: u64, wrapped: u64, is_some: bool) -> Outcome {
        let witness = self.value_witness(wrapped, Operation::StoreEnumTagSinglePayload)?;
        self.call(witness, &[optional, (!is_some).into(), 1, wrapped]).map(drop)
    }
}
