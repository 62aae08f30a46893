//! The ids of the Dispatch list, and links to its scenes. Making a link reads nothing.

use std::fmt;

use swiftscope_model::{ImageId, Link, ListKind};

use crate::image::Address;

/// Something that the Dispatch view can show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Id<'a> {
    /// A Swift class or actor, by its descriptor.
    Class(Address),
    /// A struct or enum, by its descriptor.
    Type(Address),
    /// A Swift protocol, by its descriptor.
    Protocol(Address),
    /// A witness table, by its conformance descriptor.
    Witness(Address),
    /// An Objective-C class, by its class object.
    ObjcClass(Address),
    /// A category.
    Category(Address),
    /// An Objective-C protocol.
    ObjcProtocol(Address),
    /// A selector, whether or not the image implements it.
    Selector(&'a str),
    /// Any function. It is no row: its first scene is that of a table which holds it, or else `static`.
    Function(Address),
}

impl<'a> Id<'a> {
    /// The inverse of `to_string`.
    pub fn parse(id: &'a str) -> Option<Self> {
        let (kind, rest) = id.split_once(':')?;
        let make = match kind {
            "selector" => return Some(Self::Selector(rest)),
            "class" => Self::Class,
            "type" => Self::Type,
            "protocol" => Self::Protocol,
            "witness" => Self::Witness,
            "objc" => Self::ObjcClass,
            "category" => Self::Category,
            "objc-protocol" => Self::ObjcProtocol,
            "function" => Self::Function,
            _ => return None,
        };
        Address::parse(rest).map(make)
    }

    /// Where its record or code is.
    pub fn address(self) -> Option<Address> {
        match self {
            Self::Selector(_) => None,
            Self::Class(address)
            | Self::Type(address)
            | Self::Protocol(address)
            | Self::Witness(address)
            | Self::ObjcClass(address)
            | Self::Category(address)
            | Self::ObjcProtocol(address)
            | Self::Function(address) => Some(address),
        }
    }

    /// A link to its first scene.
    pub fn link(self, image: ImageId) -> Link {
        Link::to(image, ListKind::Dispatch, self.to_string())
    }
}

impl fmt::Display for Id<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Class(address) => write!(f, "class:{address}"),
            Self::Type(address) => write!(f, "type:{address}"),
            Self::Protocol(address) => write!(f, "protocol:{address}"),
            Self::Witness(address) => write!(f, "witness:{address}"),
            Self::ObjcClass(address) => write!(f, "objc:{address}"),
            Self::Category(address) => write!(f, "category:{address}"),
            Self::ObjcProtocol(address) => write!(f, "objc-protocol:{address}"),
            Self::Selector(name) => write!(f, "selector:{name}"),
            Self::Function(address) => write!(f, "function:{address}"),
        }
    }
}
