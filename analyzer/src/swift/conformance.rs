//! Protocol conformance descriptors.
//!
//! Defined by `TargetProtocolConformanceDescriptor` in `ABI/Metadata.h`,
//! and `ConformanceFlags` in `ABI/MetadataValues.h`.

use super::context;
use super::generics::{REQUIREMENT_SIZE, Requirement};
use crate::image::{Address, Image, Pointer, Reader};
use crate::{Error, Result};

const RETROACTIVE: u32 = 1 << 6;
const SYNTHESIZED: u32 = 1 << 7;
const RESILIENT_WITNESSES: u32 = 1 << 16;
const GENERIC_TABLE: u32 = 1 << 17;
const GLOBAL_ACTOR: u32 = 1 << 19;
const UNASSIGNED: u32 = 0xf << 20;

/// The ways in which metadata refers to a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeReference<'a> {
    /// Its context descriptor.
    Descriptor(Pointer<'a>),
    /// The name of an Objective-C class.
    ObjcName(&'a str),
    /// An Objective-C class object.
    ObjcClass(Pointer<'a>),
}

impl<'a> TypeReference<'a> {
    /// Reads a 4-byte reference whose kind some flags give.
    pub fn read(image: &'a Image, reader: &mut Reader<'a>, kind: u32) -> Result<Self> {
        let Some(target) = reader.relative()? else { return Ok(Self::Descriptor(Pointer::Null)) };
        Ok(match kind {
            0 => Self::Descriptor(Pointer::Local(target)),
            1 => Self::Descriptor(image.pointer(target)?),
            2 => Self::ObjcName(image.text(target)?),
            3 => Self::ObjcClass(image.pointer(target)?),
            other => return Err(Error::Unsupported(format!("type reference kind {other}"))),
        })
    }

    /// The type's descriptor, if the image holds it.
    pub fn local_descriptor(self) -> Option<Address> {
        if let Self::Descriptor(descriptor) = self { descriptor.local() } else { None }
    }

    /// The type's qualified name; none for a null reference.
    pub fn name(self, image: &Image) -> Result<Option<String>> {
        match self {
            Self::ObjcName(name) => Ok(Some(context::objc_class_name(name))),
            Self::ObjcClass(Pointer::Local(class)) => {
                let follow = |slot| image.pointer(slot)?.local().ok_or(Error::OutOfBounds(slot));
                let read_only_data = Address(follow(class + 32)?.0 & !7);
                Ok(Some(context::objc_class_name(image.text(follow(read_only_data + 24)?)?)))
            }
            Self::Descriptor(pointer) | Self::ObjcClass(pointer) => context::name_of(image, pointer),
        }
    }
}

/// A conformance descriptor. Reading one touches only the descriptor; its methods follow its pointers.
#[derive(Clone, Copy)]
pub struct Conformance<'a> {
    image: &'a Image,
    /// Where it is.
    pub address: Address,
    /// Its size, trailing objects included.
    pub size: u32,
    /// The slot that holds its protocol's address, unless it points at the protocol directly.
    pub protocol_slot: Option<Address>,
    /// Its witness table, or the pattern that one is made from.
    pub witness_table: Option<Address>,
    flags: u32,
    witness_count: u32,
}

impl<'a> Conformance<'a> {
    /// Reads the descriptor at an address.
    pub fn read(image: &'a Image, address: Address) -> Result<Self> {
        let mut reader = image.at(address)?;
        let (protocol, is_indirect) = reader.relative_tagged(1)?;
        let witness_table = reader.skip(4)?.relative()?;
        let flags = reader.u32()?;
        if flags & UNASSIGNED != 0 {
            return Err(Error::Unsupported(format!("the flags {flags:#x} of the conformance at {address}")));
        }
        let protocol_slot = protocol.filter(|_| is_indirect == 1);
        let mut conformance =
            Self { image, address, size: 0, protocol_slot, witness_table, flags, witness_count: 0 };

        reader.skip(conformance.witness_header_offset() - 16)?;
        if conformance.has(RESILIENT_WITNESSES) {
            conformance.witness_count = reader.u32()?;
            reader.skip(8 * u64::from(conformance.witness_count))?;
        }
        reader.skip(conformance.size_if(GENERIC_TABLE, 12) + conformance.size_if(GLOBAL_ACTOR, 8))?;
        conformance.size = u32::try_from(reader.address().0.wrapping_sub(address.0))
            .map_err(|_| Error::OutOfBounds(address))?;
        Ok(conformance)
    }

    /// The protocol's descriptor; null if it is a weak import that the linker left out.
    pub fn protocol(&self) -> Result<Pointer<'a>> {
        self.image.at(self.address)?.indirectable()
    }

    /// The type that conforms.
    pub fn conforming_type(&self) -> Result<TypeReference<'a>> {
        TypeReference::read(self.image, &mut self.image.at(self.address + 4)?, self.flags >> 3 & 7)
    }

    /// The module that declares it, if that is neither its type's nor its protocol's.
    pub fn retroactive_module(&self) -> Result<Pointer<'a>> {
        if self.has(RETROACTIVE) {
            self.image.at(self.address + 16)?.indirectable()
        } else {
            Ok(Pointer::Null)
        }
    }

    /// Whether the compiler made it for an imported C type, in each image that needs it.
    pub fn is_synthesized(&self) -> bool {
        self.has(SYNTHESIZED)
    }

    /// Whether it holds only under [`Conformance::conditions`].
    pub fn is_conditional(&self) -> bool {
        self.condition_count() > 0
    }

    /// Its `where` clauses.
    pub fn conditions(&self) -> Result<Vec<Requirement<'a>>> {
        let mut reader = self.image.at(self.address)?;
        reader.skip(16 + self.size_if(RETROACTIVE, 4))?;
        reader.records(self.condition_count(), REQUIREMENT_SIZE)?.map(Requirement::read).collect()
    }

    /// Whether it lists its witnesses by requirement, because the protocol may gain more.
    pub fn has_resilient_witnesses(&self) -> bool {
        self.has(RESILIENT_WITNESSES)
    }

    /// A reader for each resilient witness: an indirectable requirement, then a relative witness.
    pub fn resilient_witnesses(&self) -> Result<impl ExactSizeIterator<Item = Reader<'a>> + use<'a>> {
        let mut reader = self.image.at(self.address)?;
        reader.skip(self.witness_header_offset() + self.size_if(RESILIENT_WITNESSES, 4))?;
        reader.records(self.witness_count, 8)
    }

    /// Whether the runtime builds its witness table.
    pub fn is_instantiated(&self) -> bool {
        self.has(GENERIC_TABLE)
    }

    /// A reader at the 12 bytes that say how the runtime builds its witness table.
    pub fn generic_table(&self) -> Result<Option<Reader<'a>>> {
        let offset = u64::from(self.size) - self.size_if(GLOBAL_ACTOR, 8) - self.size_if(GENERIC_TABLE, 12);
        self.is_instantiated().then(|| self.image.at(self.address + offset)).transpose()
    }

    fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    fn size_if(&self, flag: u32, size: u64) -> u64 {
        if self.has(flag) { size } else { 0 }
    }

    fn condition_count(&self) -> u32 {
        self.flags >> 8 & 0xff
    }

    fn witness_header_offset(&self) -> u64 {
        let pack_shapes = self.flags >> 24;
        16 + self.size_if(RETROACTIVE, 4)
            + u64::from(REQUIREMENT_SIZE * self.condition_count() + 8 * pack_shapes)
    }
}
