//! A node as a symbol.
//!
//! A symbol has layers: a piece of a specialization of a closure has three. [`Node::as_symbol`] shows the
//! outermost, and the other queries look through all of them.

use super::{Declaration, Signature};
use crate::{Kind, Node, PartialKind, Role, SpecializationKind};

/// The outermost layer of a symbol.
#[derive(Clone, Debug)]
pub enum Symbol<'t> {
    /// A function, accessor, variable or closure as the source declares it.
    Declaration(Declaration<'t>),
    /// The entry of a witness table, which calls the conforming type's implementation.
    WitnessThunk {
        /// Whose table it is in.
        conformance: Conformance<'t>,
        /// The protocol's declaration.
        requirement: Node<'t>,
    },
    /// A piece of an async function.
    AsyncPartial {
        /// Why the function was split here.
        kind: PartialKind,
        /// The number in the symbol: 0 for `TQ0_`, which `swift-demangle` prints as `(1)`.
        index: u32,
        /// The function.
        parent: Node<'t>,
    },
    /// A copy of a function that the optimizer made.
    Specialization {
        /// What it did.
        kind: SpecializationKind,
        /// The generic arguments. A signature specialization has none.
        arguments: Vec<Node<'t>>,
        /// The function that was copied.
        origin: Node<'t>,
    },
    /// Anything else that the compiler makes: metadata, descriptors, thunks, outlined code.
    Derived {
        /// What it is.
        role: Role,
        /// What it is made for: a type, a conformance or another symbol.
        subject: Node<'t>,
    },
    /// A bare type, such as the Objective-C name of a class.
    Type(Node<'t>),
    /// A module, a macro expansion, or a node that is only part of a name.
    Other,
}

/// A type's conformance to a protocol.
#[derive(Clone, Debug)]
pub struct Conformance<'t> {
    /// The conforming type.
    pub ty: Node<'t>,
    /// The protocol.
    pub protocol: Node<'t>,
    /// The module that declares the conformance.
    pub module: Option<&'t str>,
    /// The generic parameters of the type, and the conditions of a conditional conformance.
    pub signature: Option<Signature<'t>>,
}

impl<'t> Conformance<'t> {
    fn new(node: Node<'t>) -> Conformance<'t> {
        let ty = node.child(0);
        Conformance {
            ty: ty.without_signature(),
            protocol: node.child(1),
            module: node.child(2).text(),
            signature: if ty.kind() == Kind::Generic { Signature::new(ty.child(0)) } else { None },
        }
    }
}

impl<'t> Node<'t> {
    /// The outermost layer of the symbol. A suffix such as `.llvm.123` is looked through.
    pub fn as_symbol(self) -> Symbol<'t> {
        let first = self.child(0);
        match self.kind() {
            Kind::Suffixed => first.as_symbol(),
            Kind::Derived(Role::WitnessThunk) => {
                Symbol::WitnessThunk { conformance: Conformance::new(first), requirement: self.child(1) }
            }
            Kind::Derived(role) => Symbol::Derived { role, subject: first },
            Kind::AsyncPartial(kind, number) => {
                Symbol::AsyncPartial { kind, index: number.saturating_sub(1), parent: first }
            }
            Kind::Specialization(traits) => Symbol::Specialization {
                kind: traits.kind,
                arguments: self.children().skip(1).filter(|argument| argument.kind().is_type()).collect(),
                origin: first,
            },
            kind if kind.is_type() => Symbol::Type(self),
            _ => Declaration::new(self).map_or(Symbol::Other, Symbol::Declaration),
        }
    }

    /// This node and what it is made from, from the outside in. The last is a declaration, type or conformance.
    /// A witness thunk leads to its requirement.
    pub fn layers(self) -> impl Iterator<Item = Node<'t>> {
        std::iter::successors(Some(self), |node| match node.kind() {
            Kind::Derived(
                Role::WitnessThunk | Role::LazyWitnessTableAccessor | Role::LazyWitnessTableCache,
            ) => Some(node.child(1)),
            Kind::Derived(_)
            | Kind::AsyncPartial(..)
            | Kind::Specialization(_)
            | Kind::Suffixed
            | Kind::OpaqueDeclaration => node.child(0).present(),
            _ => None,
        })
    }

    /// Whether any layer has this role.
    pub fn has_role(self, role: Role) -> bool {
        self.layers().any(|layer| layer.kind() == Kind::Derived(role))
    }

    /// The declaration under all layers.
    pub fn declaration(self) -> Option<Declaration<'t>> {
        Declaration::new(self.layers().last()?)
    }

    /// The conformance that a witness thunk, witness table or conformance descriptor belongs to.
    pub fn conformance(self) -> Option<Conformance<'t>> {
        self.layers()
            .map(
                |layer| {
                    if layer.kind() == Kind::Derived(Role::WitnessThunk) { layer.child(0) } else { layer }
                },
            )
            .find(|node| node.kind() == Kind::Conformance)
            .map(Conformance::new)
    }

    /// The module that declares this: for a member of an extension the extension's, and for anything of a
    /// conformance the conformance's. Tuples, function types and thunks between them have none.
    pub fn module(self) -> Option<&'t str> {
        if let Some(conformance) = self.conformance() {
            return conformance.module;
        }
        self.layers().last()?.without_signature().contexts().find_map(|context| match context.kind() {
            Kind::Module => context.text(),
            Kind::Extension => context.child(1).text(),
            _ => None,
        })
    }

    /// The named type that this belongs to: the type around a member or closure, the conforming type for
    /// anything of a conformance, and the type itself for metadata.
    pub fn owner(self) -> Option<Node<'t>> {
        let start = match self.conformance() {
            Some(conformance) => conformance.ty,
            None => self.layers().last()?.without_signature(),
        };
        start.contexts().find(|context| {
            let named = if context.kind() == Kind::Bound { context.child(0) } else { *context };
            matches!(named.kind(), Kind::Nominal(_))
        })
    }
}
