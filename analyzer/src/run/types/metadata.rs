//! What the metadata at an address says that it is.

use crate::run::{Halt, Machine, ObjectKind, Outcome};
pub use crate::swift::metadata::kind;
use crate::swift::sizes::INLINE_BUFFER;

/// The bits of an existential's flags (`ExistentialTypeFlags` in `ABI/MetadataValues.h`).
pub(super) const WITNESS_TABLES: u64 = 0xff_ffff;
pub(super) const IS_ERROR: u64 = 1 << 24;
pub(super) const HAS_SUPERCLASS: u64 = 1 << 30;
pub(super) const ADMITS_ANY_TYPE: u64 = 1 << 31;
/// Where the class metadata of a Linux image has its descriptor.
const CLASS_DESCRIPTOR: u64 = 40;

/// The kinds of type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Shape {
    Struct,
    Class,
    Enum,
    Optional,
    Tuple,
    Function,
    Existential,
    /// `T.Type`, with the `T`.
    Metatype(u64),
    /// `any P.Type`, with the `any P`.
    ExistentialMetatype(u64),
    /// A type of the `Builtin` module.
    Builtin,
}

/// How an existential holds its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Representation {
    /// Three words or a box, the type, and the witness tables.
    Opaque,
    /// A reference, and the witness tables.
    Class,
    /// A reference to a box that has the type and the table too.
    Error,
}

impl Representation {
    pub(super) fn of(flags: u64) -> Self {
        match (flags & IS_ERROR, flags & ADMITS_ANY_TYPE) {
            (1.., _) => Self::Error,
            (_, 0) => Self::Class,
            _ => Self::Opaque,
        }
    }

    /// The offset of the first witness table.
    pub fn tables(self) -> u64 {
        if self == Self::Opaque { INLINE_BUFFER + 8 } else { 8 }
    }
}

/// An existential type.
#[derive(Clone, Debug)]
pub struct Existential {
    /// How it holds its value.
    pub representation: Representation,
    /// The class in `Base & P`.
    pub superclass: Option<u64>,
    /// The descriptors of its protocols, in the order of their witness tables.
    pub protocols: Vec<u64>,
}

impl Machine {
    /// What kind of type it is.
    pub fn shape(&self, ty: u64) -> Outcome<Shape> {
        Ok(match self.word(ty)? {
            0 | kind::FIRST_POINTER.. => Shape::Class,
            kind::STRUCT => Shape::Struct,
            kind::ENUM => Shape::Enum,
            kind::OPTIONAL => Shape::Optional,
            kind::OPAQUE => Shape::Builtin,
            kind::TUPLE => Shape::Tuple,
            kind::FUNCTION => Shape::Function,
            kind::EXISTENTIAL => Shape::Existential,
            kind::METATYPE => Shape::Metatype(self.pointer(ty + 8)?),
            kind::EXISTENTIAL_METATYPE => Shape::ExistentialMetatype(self.pointer(ty + 8)?),
            other => return Err(Halt::unmodelled(format_args!("metadata of kind {other:#x}"))),
        })
    }

    /// Where a class's metadata has what a Linux image has at that offset. Darwin puts three words ahead of it.
    pub(in crate::run) fn class_field(&self, class: u64, offset: u64) -> Outcome<u64> {
        Ok(offset + if self.word(class)? == 0 { 0 } else { 24 } + class)
    }

    /// The descriptor of a struct, enum or class.
    pub fn descriptor_of(&self, ty: u64) -> Outcome<Option<u64>> {
        Ok(match self.shape(ty)? {
            Shape::Struct | Shape::Enum | Shape::Optional => Some(self.pointer(ty + 8)?),
            Shape::Class => Some(self.pointer(self.class_field(ty, CLASS_DESCRIPTOR)?)?),
            _ => None,
        })
    }

    /// The class that a type inherits from. Darwin's root classes are left out.
    pub fn superclass(&self, ty: u64) -> Outcome<Option<u64>> {
        if self.shape(ty)? != Shape::Class {
            return Ok(None);
        }
        let is_root = |name: String| name.ends_with("_SwiftObject");
        let superclass = self.pointer(ty + 8)?;
        Ok(Some(superclass).filter(|it| {
            *it != 0 && !self.is_nsobject(*it) && !self.program.host.name_at(*it).is_some_and(is_root)
        }))
    }

    /// A type, and then the classes that it inherits from.
    pub fn lineage(&self, ty: u64) -> Outcome<Vec<u64>> {
        let mut lineage = vec![ty];
        while let Some(superclass) = self.superclass(lineage[lineage.len() - 1])? {
            if lineage.len() > crate::swift::type_descriptor::MOST_SUPERCLASSES {
                return Err(Halt::Stopped(format!("the superclasses of the class at {ty:#x} form a cycle")));
            }
            lineage.push(superclass);
        }
        Ok(lineage)
    }

    /// What an existential type asks of its value.
    pub fn existential(&self, ty: u64) -> Outcome<Existential> {
        let (flags, count) = (self.half(ty + 8)?, self.half(ty + 12)?);
        let superclass = (flags & HAS_SUPERCLASS != 0).then(|| self.pointer(ty + 16)).transpose()?;
        let protocols = self.words(ty + if superclass.is_some() { 24 } else { 16 }, count)?;
        Ok(Existential { representation: Representation::of(flags), superclass, protocols })
    }

    /// What an object with that metadata is.
    pub(in crate::run) fn kind_of_object(&self, metadata: u64) -> Outcome<ObjectKind> {
        match self.word(metadata)? {
            kind::HEAP_LOCAL_VARIABLE => return Ok(ObjectKind::Context),
            kind::GENERIC_BOX => return Ok(ObjectKind::Box),
            _ => {}
        }
        let descriptor = self.descriptor_of(metadata)?.filter(|it| self.program.library.range.contains(it));
        let Some(descriptor) = descriptor else { return Ok(ObjectKind::Instance) };
        Ok(match self.program.nominal(descriptor)?.name.trim_start_matches('_') {
            "ContiguousArrayStorage" => ObjectKind::Array,
            "DictionaryStorage" | "SetStorage" => ObjectKind::Dictionary,
            "StringStorage" => ObjectKind::String,
            _ => ObjectKind::Instance,
        })
    }
}
