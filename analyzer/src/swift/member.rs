//! What a vtable slot or a protocol requirement is for. Neither has a name in metadata.
//!
//! Defined by `MethodDescriptorFlags` and `ProtocolRequirementFlags` in `ABI/MetadataValues.h`.

use crate::{Error, Result};

const INSTANCE: u32 = 0x10;

/// The kinds of entry in vtables and witness tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum MemberKind {
    Method,
    Initializer,
    Getter,
    Setter,
    Read,
    Modify,
    BaseProtocol,
    AssociatedType,
    AssociatedConformance,
}

impl MemberKind {
    /// What the reader sees.
    pub fn label(self) -> &'static str {
        match self {
            Self::Method => "method",
            Self::Initializer => "init",
            Self::Getter => "getter",
            Self::Setter => "setter",
            Self::Read => "read",
            Self::Modify => "modify",
            Self::BaseProtocol => "base protocol",
            Self::AssociatedType => "associated type",
            Self::AssociatedConformance => "associated conformance",
        }
    }

    /// Whether the entry leads to code.
    pub fn is_function(self) -> bool {
        !matches!(self, Self::BaseProtocol | Self::AssociatedType | Self::AssociatedConformance)
    }
}

/// The flags of a method descriptor or a protocol requirement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Member {
    /// What it is.
    pub kind: MemberKind,
    /// Whether it is called on a value, and not on a type.
    pub is_instance: bool,
    /// Whether its entry points at an async function pointer.
    pub is_async: bool,
    /// Whether it is `dynamic` in Swift's own sense: replaceable, with no message.
    pub is_dynamic: bool,
}

impl Member {
    /// From a method descriptor's flags.
    pub fn of_method(flags: u32) -> Result<Self> {
        use MemberKind::*;
        let kind = kind_among(&[Method, Initializer, Getter, Setter, Modify, Read], flags)?;
        Ok(Self { is_dynamic: flags & 0x20 != 0, ..Self::new(kind, flags, 0x40) })
    }

    /// From a protocol requirement's flags, which number the kinds differently.
    pub fn of_requirement(flags: u32) -> Result<Self> {
        use MemberKind::*;
        let kinds = [
            BaseProtocol,
            Method,
            Initializer,
            Getter,
            Setter,
            Read,
            Modify,
            AssociatedType,
            AssociatedConformance,
        ];
        Ok(Self::new(kind_among(&kinds, flags)?, flags, 0x20))
    }

    fn new(kind: MemberKind, flags: u32, async_bit: u32) -> Self {
        // On a coroutine, the bit says who allocates its frame.
        let is_async = flags & async_bit != 0 && !matches!(kind, MemberKind::Read | MemberKind::Modify);
        Self { kind, is_instance: flags & INSTANCE != 0, is_async, is_dynamic: false }
    }

    /// A few words on it, such as `static getter` or `async method`.
    pub fn describe(self) -> String {
        let is_static = !self.is_instance && self.kind.is_function() && self.kind != MemberKind::Initializer;
        let modifiers = [(self.is_dynamic, "dynamic "), (is_static, "static "), (self.is_async, "async ")];
        modifiers
            .iter()
            .filter(|(applies, _)| *applies)
            .map(|(_, word)| *word)
            .chain([self.kind.label()])
            .collect()
    }
}

fn kind_among(kinds: &[MemberKind], flags: u32) -> Result<MemberKind> {
    let number = flags & 0xf;
    kinds.get(number as usize).copied().ok_or_else(|| Error::Unsupported(format!("member kind {number}")))
}
