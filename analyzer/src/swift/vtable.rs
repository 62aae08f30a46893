//! What a class descriptor says of its vtable: the slots that it adds, and those that it overrides.
//!
//! Defined by `TargetMethodDescriptor` and `TargetMethodOverrideDescriptor` in `ABI/Metadata.h`.

use super::member::Member;
use super::type_descriptor::TypeDescriptor;
use crate::image::{Address, Pointer, Reader};
use crate::{Error, Result};

const HAS_OVERRIDES: u32 = 30;
const HAS_VTABLE: u32 = 31;

/// A method that gets a new slot.
#[derive(Clone, Copy, Debug)]
pub struct MethodDescriptor {
    /// Where the descriptor is. Overrides name the method by this.
    pub address: Address,
    /// What it is.
    pub member: Member,
    /// Its code, or its async function pointer; none if it was removed as dead.
    pub implementation: Option<Address>,
}

/// A method that takes over a superclass's slot.
#[derive(Clone, Copy, Debug)]
pub struct Override<'a> {
    /// The descriptor of the method that introduced the slot.
    pub method: Pointer<'a>,
    /// Its code, or its async function pointer; none if it was removed as dead.
    pub implementation: Option<Address>,
}

/// One class's own part of its vtable.
#[derive(Clone, Debug, Default)]
pub struct ClassTables<'a> {
    /// The word of the metadata that holds the first of `methods`. With a resilient superclass it counts
    /// from where the class's own members start.
    pub first_word: u32,
    /// The slots that it adds.
    pub methods: Vec<MethodDescriptor>,
    /// The slots that it overrides.
    pub overrides: Vec<Override<'a>>,
}

impl<'a> ClassTables<'a> {
    /// Reads the tables that follow a class's descriptor.
    pub fn read(descriptor: &TypeDescriptor<'a>) -> Result<Self> {
        let context = &descriptor.context;
        let not_a_class = || Error::malformed(format!("the type at {} is no class", context.address));
        let class = descriptor.class().ok_or_else(not_a_class)?;
        let (mut reader, mut tables) = (class.tables, Self::default());
        if context.has_flag(HAS_VTABLE) {
            tables.first_word = reader.u32()?;
            let count = reader.u32()?;
            if count > class.immediate_members {
                return Err(Error::malformed(format!(
                    "the vtable has {count} slots, but the class adds only {} words",
                    class.immediate_members
                )));
            }
            tables.methods = reader.records(count, 8)?.map(MethodDescriptor::read).collect::<Result<_>>()?;
        }
        if context.has_flag(HAS_OVERRIDES) {
            let count = reader.u32()?;
            tables.overrides = reader.records(count, 12)?.map(Override::read).collect::<Result<_>>()?;
        }
        Ok(tables)
    }
}

impl MethodDescriptor {
    fn read(mut reader: Reader<'_>) -> Result<Self> {
        let address = reader.address();
        Ok(Self { address, member: Member::of_method(reader.u32()?)?, implementation: reader.relative()? })
    }
}

impl<'a> Override<'a> {
    fn read(mut reader: Reader<'a>) -> Result<Self> {
        Ok(Self { method: reader.skip(4)?.indirectable()?, implementation: reader.relative()? })
    }
}
