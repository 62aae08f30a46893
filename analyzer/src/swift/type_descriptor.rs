//! The descriptors of structs, enums and classes.
//!
//! Defined by `TargetTypeContextDescriptor` in `ABI/Metadata.h`, with its flags in `ABI/MetadataValues.h`.

use super::conformance::TypeReference;
use super::context::{Context, ContextKind};
use super::fields::FieldDescriptor;
use super::generics::GenericContext;
use super::mangled;
use crate::image::{Address, Image, Reader};
use crate::{Error, Result};

/// Real hierarchies are a few classes deep; more is a cycle.
pub const MOST_SUPERCLASSES: usize = 64;

/// How a type's metadata comes to be complete.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Initialization {
    /// It is complete in the file, or is instantiated from a pattern because the type is generic.
    None,
    /// It is finished on first use.
    Singleton {
        /// The unfinished metadata; for a class with a resilient superclass, a pattern.
        metadata: Option<Address>,
    },
    /// The type is imported from C, and each image that uses it has a copy.
    Foreign,
}

/// What only a class's descriptor has. Sizes and positions are in words.
#[derive(Clone, Copy)]
pub struct ClassShape<'a> {
    /// The mangled name of its superclass.
    pub superclass: Option<Address>,
    /// Its superclass, if that class's size is known only at run time.
    pub resilient_superclass: Option<TypeReference<'a>>,
    /// The size of its metadata before and after the address point; none with a resilient superclass.
    pub metadata_bounds: Option<(u32, u32)>,
    /// How many words it adds to its superclass's metadata.
    pub immediate_members: u32,
    /// How many stored properties it declares.
    pub field_count: u32,
    /// Where their offsets are in the metadata; 0 if nowhere.
    pub field_offsets: u32,
    /// A reader at its vtable header (flag 31), followed by its override table (flag 30).
    pub tables: Reader<'a>,
}

/// What depends on the kind of type.
#[derive(Clone, Copy)]
pub enum Shape<'a> {
    /// A struct.
    Struct {
        /// How many stored properties it has.
        field_count: u32,
        /// The word of its metadata at which their offsets start; 0 if none.
        field_offsets: u32,
    },
    /// An enum.
    Enum {
        /// How many cases have a payload.
        payload_cases: u32,
        /// How many have none.
        empty_cases: u32,
        /// Whether its metadata has the payload's size, as when the runtime lays out several payloads.
        has_payload_size: bool,
    },
    /// A class or an actor.
    Class(ClassShape<'a>),
}

/// The descriptor of a struct, an enum or a class.
#[derive(Clone)]
pub struct TypeDescriptor<'a> {
    /// Its name, parent and flags.
    pub context: Context<'a>,
    /// The function that returns its metadata.
    pub accessor: Option<Address>,
    /// Its field descriptor; none if reflection metadata was left out.
    pub fields: Option<Address>,
    /// Its generic parameters.
    pub generics: Option<GenericContext<'a>>,
    /// How its metadata is completed.
    pub initialization: Initialization,
    /// What depends on its kind.
    pub shape: Shape<'a>,
}

impl<'a> TypeDescriptor<'a> {
    /// Reads the descriptor at an address.
    pub fn read(image: &'a Image, address: Address) -> Result<Self> {
        let context = Context::read(image, address)?;
        let mut reader = image.at(address + 12)?;
        let (accessor, fields) = (reader.relative()?, reader.relative()?);
        let mut shape = Shape::read(&context, &mut reader)?;

        // Generic types have an instantiation cache and a pattern ahead of the generic context.
        let generics = context.is_generic().then(|| GenericContext::read(reader.skip(8)?)).transpose()?;
        if let Shape::Class(class) = &mut shape
            && class.metadata_bounds.is_none()
        {
            class.resilient_superclass =
                Some(TypeReference::read(image, &mut reader, context.flags >> 25 & 7)?);
        }
        let initialization = match context.flags >> 16 & 3 {
            0 => Initialization::None,
            1 => {
                let metadata = reader.skip(4)?.relative()?;
                reader.skip(4)?;
                Initialization::Singleton { metadata }
            }
            2 => reader.skip(4).map(|_| Initialization::Foreign)?,
            _ => {
                return Err(Error::Unsupported(format!(
                    "the metadata initialization of the type at {address}"
                )));
            }
        };
        if let Shape::Class(class) = &mut shape {
            class.tables = reader;
        }
        Ok(Self { context, accessor, fields, generics, initialization, shape })
    }

    /// What only a class has.
    pub fn class(&self) -> Option<&ClassShape<'a>> {
        if let Shape::Class(class) = &self.shape { Some(class) } else { None }
    }

    /// The mangled name of its superclass. Where older runtimes could not read the name, the descriptor has a
    /// function instead, and reflection has the name.
    pub fn superclass_name(&self, image: &Image) -> Result<Option<Address>> {
        let Some(name) = self.class().and_then(|class| class.superclass) else { return Ok(None) };
        let is_function = mangled::accessor_at(image, name).is_some();
        let Some(fields) = self.fields.filter(|_| is_function) else { return Ok(Some(name)) };
        Ok(FieldDescriptor::read(&mut image.at(fields)?)?.superclass.or(Some(name)))
    }

    /// Whether it is a Core Foundation type, which Swift counts as a class but knows only as a reference.
    pub fn is_foreign_class(&self) -> bool {
        self.class().is_some() && self.initialization == Initialization::Foreign
    }

    /// `struct`, `enum`, `class`, `actor` or `foreign class`.
    pub fn keyword(&self) -> &'static str {
        match self.shape {
            Shape::Struct { .. } => "struct",
            Shape::Enum { .. } => "enum",
            Shape::Class(_) if self.is_foreign_class() => "foreign class",
            Shape::Class(_) if self.context.has_flag(23) => "actor",
            Shape::Class(_) => "class",
        }
    }
}

impl<'a> Shape<'a> {
    fn read(context: &Context<'_>, reader: &mut Reader<'a>) -> Result<Self> {
        Ok(match context.kind {
            ContextKind::Struct => Self::Struct { field_count: reader.u32()?, field_offsets: reader.u32()? },
            ContextKind::Enum => {
                let (payloads, empty_cases) = (reader.u32()?, reader.u32()?);
                Self::Enum {
                    payload_cases: payloads & 0xff_ffff,
                    empty_cases,
                    has_payload_size: payloads >> 24 != 0,
                }
            }
            ContextKind::Class => {
                let superclass = reader.relative()?;
                let bounds = (reader.u32()?, reader.u32()?);
                Self::Class(ClassShape {
                    superclass,
                    resilient_superclass: None,
                    metadata_bounds: (!context.has_flag(29)).then_some(bounds),
                    immediate_members: reader.u32()?,
                    field_count: reader.u32()?,
                    field_offsets: reader.u32()?,
                    tables: *reader,
                })
            }
            _ => return Err(Error::malformed(format!("the descriptor at {} is no type", context.address))),
        })
    }
}
