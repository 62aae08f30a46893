//! Symbolic references: the pointers that type names in a binary's metadata hold in place of spelled names.

use crate::{NominalKind, Tree};

/// A relative pointer inside a type name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reference {
    /// What it points at: 1 a context descriptor, 2 a slot that holds one, 9 an accessor function, 10 and 11
    /// an existential shape, 12 an Objective-C protocol reference.
    pub kind: u8,
    /// Where the offset field starts within the name.
    pub position: usize,
    /// The distance from the offset field to the target.
    pub offset: i32,
}

/// What the caller found at the target of a [`Reference`].
#[derive(Clone, Debug)]
pub enum Resolved {
    /// A context that the image defines.
    Context {
        /// The context and its parents, outermost first, so a module comes first.
        scopes: Vec<Scope>,
        /// Any value; [`Node::token`](crate::Node::token) gives it back for the innermost scope.
        token: u64,
    },
    /// The symbol of a type, protocol or opaque type descriptor (`…Mn`, `…Mp`, `…MQ`).
    Symbol(String),
    /// The existential type in a shape, whose generic parameters stand for the arguments that follow.
    Shape(Tree),
    /// Nothing is known. The rest of the name is still read, around a [`Type::Unresolved`](crate::Type).
    Unresolved,
}

/// One link in a chain of context descriptors.
#[derive(Clone, Debug)]
pub enum Scope {
    /// A module, by name.
    Module(String),
    /// An extension in the module before it, with the parsed name of the type that it extends.
    Extension(Tree),
    /// A named type or protocol.
    Nominal(NominalKind, String),
    /// The unnamed context around a private or local type. It is left out of names.
    Anonymous,
    /// The opaque result type (`some P`) of a declaration.
    Opaque,
}

/// How many bytes of pointer follow `byte` in a name of a 64-bit image.
pub(crate) fn pointer_len(byte: u8) -> usize {
    match byte {
        0x01..=0x17 => 4,
        0x18..=0x1f => 8,
        _ => 0,
    }
}

/// The length of the type name at the start of `bytes`, without its terminator, or `None` if it does not end.
///
/// The pointers in a name can hold NUL bytes, so reading it as a C string would cut it short.
pub fn mangled_name_len(bytes: &[u8]) -> Option<usize> {
    let mut length = 0;
    loop {
        match *bytes.get(length)? {
            0 => return Some(length),
            byte => length += 1 + pointer_len(byte),
        }
    }
}
