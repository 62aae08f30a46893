//! Generic contexts and generic requirements.
//!
//! Defined by `ABI/GenericContext.h`, and `GenericRequirementKind` in `ABI/MetadataValues.h`.

use swiftscope_demangle::Style;

use super::{context, mangled};
use crate::image::{Address, Image, Pointer, Reader};
use crate::{Error, Result};

/// The size of a [`Requirement`].
pub const REQUIREMENT_SIZE: u32 = 12;

/// What a requirement asks of its subject. Addresses are those of mangled types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constraint<'a> {
    /// It conforms to a Swift protocol.
    Protocol(Pointer<'a>),
    /// It conforms to an Objective-C protocol.
    ObjcProtocol(Pointer<'a>),
    /// It is that type.
    SameType(Address),
    /// It inherits from that class.
    BaseClass(Address),
    /// It has one particular conformance.
    SameConformance,
    /// It is a pack as long as that one.
    SameShape(Address),
    /// It need not be `Copyable` (bit 0) or `Escapable` (bit 1).
    Inverted(u16),
    /// It is a class.
    AnyObject,
}

/// One clause of a `where`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Requirement<'a> {
    /// The mangled type that it constrains.
    pub subject: Address,
    /// What it asks.
    pub constraint: Constraint<'a>,
}

impl<'a> Requirement<'a> {
    /// Reads one requirement.
    pub fn read(mut reader: Reader<'a>) -> Result<Self> {
        let flags = reader.u32()?;
        let subject = reader.required_relative()?;
        let constraint = match flags & 0x1f {
            0 => match reader.indirectable_tagged(2)? {
                (protocol, 0) => Constraint::Protocol(protocol),
                (protocol, _) => Constraint::ObjcProtocol(protocol),
            },
            1 => Constraint::SameType(reader.required_relative()?),
            2 => Constraint::BaseClass(reader.required_relative()?),
            3 => Constraint::SameConformance,
            4 => Constraint::SameShape(reader.required_relative()?),
            5 => Constraint::Inverted(reader.skip(2)?.u16()?),
            31 => Constraint::AnyObject,
            other => return Err(Error::Unsupported(format!("generic requirement kind {other}"))),
        };
        Ok(Self { subject, constraint })
    }

    /// The clause as source would write it, with `A`, `B`… for the parameters, whose names no binary keeps.
    pub fn describe(&self, image: &Image) -> Result<String> {
        let print =
            |address| Ok::<_, Error>(mangled::type_at(image, address)?.root().print(Style::Simplified));
        let subject = print(self.subject)?;
        Ok(match self.constraint {
            Constraint::Protocol(protocol) => {
                let name = context::name_of(image, protocol)?.unwrap_or_else(|| "a missing protocol".into());
                format!("{subject}: {}", context::without_module(&name))
            }
            Constraint::ObjcProtocol(Pointer::Local(protocol)) => {
                let name = image.pointer(protocol + 8)?.local().ok_or(Error::OutOfBounds(protocol))?;
                format!(
                    "{subject}: {}",
                    context::without_module(&context::objc_class_name(image.text(name)?))
                )
            }
            Constraint::ObjcProtocol(_) => format!("{subject}: an Objective-C protocol"),
            Constraint::SameType(other) => format!("{subject} == {}", print(other)?),
            Constraint::BaseClass(class) => format!("{subject}: {}", print(class)?),
            Constraint::SameConformance => format!("{subject} has one particular conformance"),
            Constraint::SameShape(other) => format!("{subject} is as long as {}", print(other)?),
            Constraint::Inverted(1) => format!("{subject}: ~Copyable"),
            Constraint::Inverted(2) => format!("{subject}: ~Escapable"),
            Constraint::Inverted(_) => format!("{subject}: ~Copyable & ~Escapable"),
            Constraint::AnyObject => format!("{subject}: AnyObject"),
        })
    }
}

/// The generic parameters of a context, those of the contexts around it included.
#[derive(Clone)]
pub struct GenericContext<'a> {
    /// One byte for each, outermost first. Bits 0 to 5: 0 type, 1 pack, 2 value. Bit 7: key argument.
    pub parameters: &'a [u8],
    /// A reader for each [`Requirement`].
    pub requirements: Vec<Reader<'a>>,
}

impl<'a> GenericContext<'a> {
    /// Reads a generic context, and leaves the reader just past it.
    pub fn read(reader: &mut Reader<'a>) -> Result<Self> {
        let (parameters, requirements) = (reader.u16()?, reader.u16()?);
        let (_key_arguments, flags) = (reader.u16()?, reader.u16()?);
        if flags > 0b111 {
            return Err(Error::Unsupported(format!("a generic context with flags {flags:#x}")));
        }
        let parameters = reader.bytes(parameters.into())?;
        let requirements = reader.align(4)?.records(requirements.into(), REQUIREMENT_SIZE)?.collect();
        if flags & 1 != 0 {
            let packs = reader.u16()?;
            reader.skip(2 + 8 * u64::from(packs))?;
        }
        if flags & 2 != 0 {
            // One running total for each protocol that can be inverted; the last counts them all.
            let mut conditions = 0;
            for _ in 0..reader.u16()?.count_ones() {
                conditions = reader.u16()?;
            }
            reader.align(4)?.skip(u64::from(conditions) * u64::from(REQUIREMENT_SIZE))?;
        }
        if flags & 4 != 0 {
            let values = reader.u32()?;
            reader.skip(4 * u64::from(values))?;
        }
        Ok(Self { parameters, requirements })
    }
}
