//! Type metadata that is complete in the file, and the value witness tables that it points at.
//!
//! Nothing lists these records, and a stripped binary has no names for them. Each holds a pointer to its
//! type's descriptor, though, so [`address_point`] can confirm what a scan of the data finds.

use self::kind::{ENUM, EXISTENTIAL, FOREIGN_CLASS, OPTIONAL, STRUCT};
use super::type_descriptor::{Initialization, Shape, TypeDescriptor};
use super::value_witness::flag::{INCOMPLETE, NOT_BITWISE_TAKABLE, NOT_TRIVIAL};
use crate::image::{Address, Image, Pointer};
use crate::{Error, Result};

/// `MetadataKind` in `ABI/MetadataKind.def`. A class's is 0, or on Darwin a pointer to its metaclass.
#[allow(missing_docs)]
pub mod kind {
    pub const STRUCT: u64 = 0x200;
    pub const ENUM: u64 = 0x201;
    pub const OPTIONAL: u64 = 0x202;
    pub const FOREIGN_CLASS: u64 = 0x203;
    pub const OPAQUE: u64 = 0x300;
    pub const TUPLE: u64 = 0x301;
    pub const FUNCTION: u64 = 0x302;
    pub const EXISTENTIAL: u64 = 0x303;
    pub const METATYPE: u64 = 0x304;
    pub const EXISTENTIAL_METATYPE: u64 = 0x306;
    /// A closure's context, or a box of fixed size.
    pub const HEAP_LOCAL_VARIABLE: u64 = 0x400;
    pub const GENERIC_BOX: u64 = 0x500;
    pub const ERROR: u64 = 0x501;
    pub const TASK: u64 = 0x502;
    /// Anything from here on is no kind.
    pub const FIRST_POINTER: u64 = 0x800;
}

/// What a value witness table says of a type's layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ValueWitnesses {
    /// Bytes, without tail padding.
    pub size: u64,
    /// A power of two.
    pub alignment: u64,
    /// None for a table of the runtime's, which is not in the file.
    pub extra_inhabitants: Option<u32>,
    /// Whether a value can be moved by copying its bits.
    pub bitwise_takable: bool,
    /// Whether it is known that a value can be copied that way too.
    pub is_trivial: bool,
}

impl ValueWitnesses {
    /// The table of the metadata at an address; none if the runtime finishes it.
    pub fn of(image: &Image, metadata: Address) -> Result<Option<Self>> {
        let table = match image.pointer(metadata.offset(-8))? {
            Pointer::Local(table) => table,
            Pointer::Import { name, .. } => return Ok(Self::shared(name)),
            Pointer::Null => return Ok(None),
        };
        let mut reader = image.at(table + 64)?;
        let (size, flags, extra_inhabitants) = (reader.u64()?, reader.skip(8)?.u32()?, reader.u32()?);
        let alignment = u64::from(flags & 0xff) + 1;
        if flags & INCOMPLETE != 0 {
            return Ok(None);
        }
        if !alignment.is_power_of_two() {
            return Err(Error::malformed(format!(
                "the value witness table at {table} has no valid alignment"
            )));
        }
        Ok(Some(Self {
            size,
            alignment,
            extra_inhabitants: Some(extra_inhabitants),
            bitwise_takable: flags & NOT_BITWISE_TAKABLE == 0,
            is_trivial: flags & NOT_TRIVIAL == 0,
        }))
    }

    /// The tables that the runtime offers to types of a common layout.
    fn shared(symbol: &str) -> Option<Self> {
        let (size, is_trivial) = match symbol.strip_prefix("$s")?.strip_suffix("WV")? {
            "yt" => (0, true),
            "Bo" | "BO" | "Bb" => (8, false),
            integer => (integer.strip_prefix("Bi")?.strip_suffix('_')?.parse::<u64>().ok()? / 8, true),
        };
        let alignment = size.clamp(1, 16).next_power_of_two();
        Some(Self { size, alignment, extra_inhabitants: None, bitwise_takable: true, is_trivial })
    }
}

/// How much a class's metadata is pushed back by the Objective-C cache and data words.
fn objc_words(image: &Image) -> u64 {
    if image.is_macho() { 24 } else { 0 }
}

/// The word of a class's metadata at which its members start (`TargetClassMetadata` in `ABI/Metadata.h`).
pub fn first_member_word(image: &Image) -> u32 {
    7 + (objc_words(image) / 8) as u32
}

/// Whether a word could be the one ahead of the pointer to a descriptor: a value type's kind, or a class's size
/// and address point.
pub fn may_precede_descriptor(word: u64) -> bool {
    matches!(word, STRUCT | ENUM | OPTIONAL) || matches!(word >> 32, 16 | 24)
}

/// The address point of the type's finished metadata, if `slot`, which points at its descriptor, is part of it.
pub fn address_point(image: &Image, descriptor: &TypeDescriptor<'_>, slot: Address) -> Option<Address> {
    let is_finished = !matches!(descriptor.initialization, Initialization::Singleton { .. });
    if descriptor.generics.is_some() || !is_finished {
        return None;
    }
    let kind = image.at(slot.offset(-8)).ok()?.u64().ok()?;
    match descriptor.shape {
        Shape::Struct { .. } => (kind == STRUCT).then(|| slot.offset(-8)),
        Shape::Enum { .. } => (kind == ENUM || kind == OPTIONAL).then(|| slot.offset(-8)),
        Shape::Class(class) => {
            // The word ahead of the descriptor holds the metadata's size and its address point.
            let (before, after) = class.metadata_bounds?;
            let (before, after) = (8 * u64::from(before), 8 * u64::from(after));
            let is_class = (kind & 0xffff_ffff, kind >> 32) == (before + after, before);
            is_class.then(|| slot.offset(-40 - objc_words(image) as i64))
        }
    }
}

/// The descriptor of a struct or an enum, if its metadata is at that address.
pub fn value_descriptor(image: &Image, metadata: Address) -> Option<Address> {
    let mut reader = image.at(metadata).ok()?;
    matches!(reader.u64().ok()?, STRUCT | ENUM).then(|| reader.pointer().ok()?.local())?
}

/// The descriptor of the type whose metadata is at an address. Darwin's classes are Objective-C's to read.
pub fn descriptor_of(image: &Image, metadata: Address) -> Option<Address> {
    let field = match image.at(metadata).ok()?.u64().ok()? {
        STRUCT..=FOREIGN_CLASS => 8,
        _ if image.is_macho() => return None,
        _ => 40,
    };
    image.pointer(metadata + field).ok()?.local()
}

/// Whether the metadata at an address is that of an existential type.
pub fn is_existential(image: &Image, metadata: Address) -> bool {
    image.at(metadata).and_then(|mut kind| kind.u64()) == Ok(EXISTENTIAL)
}

/// Where the members of a class start in its metadata (`TargetClassMetadata` in `ABI/Metadata.h`).
pub fn first_class_member(image: &Image) -> u64 {
    objc_words(image) + 56
}

/// The size of an instance, from a class's metadata.
pub fn instance_size(image: &Image, metadata: Address) -> Result<u64> {
    Ok(image.at(metadata + objc_words(image) + 24)?.u32()?.into())
}

/// The offsets of the fields that a struct or a class declares.
pub fn field_offsets(image: &Image, descriptor: &TypeDescriptor<'_>, metadata: Address) -> Result<Vec<u64>> {
    let (count, position, width) = match descriptor.shape {
        Shape::Struct { field_count, field_offsets } => (field_count, field_offsets, 4),
        Shape::Class(class) => (class.field_count, class.field_offsets, 8),
        Shape::Enum { .. } => return Ok(Vec::new()),
    };
    if count == 0 || position == 0 {
        return Ok(Vec::new());
    }
    let offsets = image.at(metadata + 8 * u64::from(position))?.records(count, width)?;
    offsets.map(|mut offset| offset.u32().map(u64::from)).collect()
}
