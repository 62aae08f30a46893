//! A node as a type.

use super::{Function, Requirement, Signature, SilFunction};
use crate::{Builtin, Kind, MetatypeRepresentation, Modifier, Node, NominalKind, Ownership, Style, Sugar};

/// One level of a type. The parts are nodes, to be viewed in turn with [`Node::as_type`].
#[derive(Clone, Debug)]
pub enum Type<'t> {
    /// A struct, class, enum or protocol. `T?` is the enum `Swift.Optional`.
    Nominal(Nominal<'t>),
    /// A tuple; `()` has no elements.
    Tuple(Vec<TupleElement<'t>>),
    /// A function, as the language sees it.
    Function(Function<'t>),
    /// A lowered function, as capture descriptors and thunks name it.
    SilFunction(SilFunction<'t>),
    /// `any P & Q`, `Any` or `AnyObject`.
    Existential(Existential<'t>),
    /// `T.Type` for a concrete `T`, or `(any P).Type`.
    Metatype {
        /// `T`
        instance: Node<'t>,
        /// Known only in lowered types.
        representation: Option<MetatypeRepresentation>,
    },
    /// `any P.Type`
    ExistentialMetatype {
        /// `any P`, or another existential metatype.
        instance: Node<'t>,
        /// Known only in lowered types.
        representation: Option<MetatypeRepresentation>,
    },
    /// A `weak` or `unowned` property.
    Reference {
        /// Which of them.
        ownership: Ownership,
        /// The declared type, which is optional for `weak`.
        referent: Node<'t>,
    },
    /// A generic parameter.
    GenericParameter {
        /// Which generic context declares it, from the outermost.
        depth: u32,
        /// Its place in that context's list.
        index: u32,
    },
    /// An associated type, such as `T.Element`.
    DependentMember {
        /// `T`
        base: Node<'t>,
        /// `Element`
        name: &'t str,
        /// The protocol that declares it, where the name says.
        protocol: Option<Node<'t>>,
    },
    /// A type of the `Builtin` module. The node's children are the operands of a vector or fixed array.
    Builtin(Builtin),
    /// The heap box of a captured `var` or an indirect case.
    SilBox {
        /// What it holds, in terms of the box's own generic parameters if it has arguments.
        fields: Vec<BoxField<'t>>,
        /// The arguments for those parameters.
        arguments: Vec<Node<'t>>,
    },
    /// The types that a parameter pack stands for.
    Pack(Vec<Node<'t>>),
    /// `repeat pattern`
    PackExpansion {
        /// What is repeated.
        pattern: Node<'t>,
        /// The pack whose length is the count.
        count: Node<'t>,
    },
    /// The value of a generic argument, as in `InlineArray<4, Int>`.
    Integer(i64),
    /// `some P`
    Opaque {
        /// The opaque type's declaration, with the resolver's [`Node::token`]. `None` within that declaration.
        declaration: Option<Node<'t>>,
        /// Which of the declaration's opaque types it is.
        index: u32,
        /// The declaration's generic arguments, outermost first.
        arguments: Vec<Node<'t>>,
    },
    /// A symbolic reference that the resolver did not know.
    Unresolved {
        /// The reference's kind byte.
        kind: u8,
    },
    /// Not a type, or one that no value has.
    Other,
}

/// A named type.
#[derive(Clone, Debug)]
pub struct Nominal<'t> {
    /// Struct, class and so on.
    pub kind: NominalKind,
    /// `Module.Outer.Type`, without generic arguments or private discriminators.
    pub name: String,
    /// Whether it comes from C or Objective-C. A type in an extension of such a type does not.
    pub is_imported: bool,
    /// What the resolver gave, if the type was named by a symbolic reference.
    pub token: Option<u64>,
    /// The generic arguments of the type and of those around it, outermost first.
    pub arguments: Vec<Node<'t>>,
}

/// One element of a tuple.
#[derive(Clone, Copy, Debug)]
pub struct TupleElement<'t> {
    /// Its label.
    pub label: Option<&'t str>,
    /// Its type.
    pub ty: Node<'t>,
}

/// An existential type.
#[derive(Clone, Debug)]
pub struct Existential<'t> {
    /// The protocols: each is nominal or unresolved. Marker protocols such as `Sendable` can be among them.
    pub protocols: Vec<Node<'t>>,
    /// Whether `AnyObject` is spelled out. A protocol can be class-bound without it.
    pub any_object: bool,
    /// The class in `Base & P`.
    pub superclass: Option<Node<'t>>,
    /// The constraints in `any Collection<Int>`.
    pub constraints: Vec<Requirement<'t>>,
}

/// One field of a box.
#[derive(Clone, Copy, Debug)]
pub struct BoxField<'t> {
    /// `var` rather than `let`.
    pub mutable: bool,
    /// Its type.
    pub ty: Node<'t>,
}

impl<'t> Node<'t> {
    /// The node as a type. What does not change a value's layout is looked through: a generic signature, a
    /// parameter's convention, sugar, and the class's `Self`.
    pub fn as_type(self) -> Type<'t> {
        let first = self.child(0);
        match self.kind() {
            Kind::Nominal(kind) => self.nominal(kind),
            Kind::Bound => match first.kind() {
                Kind::Nominal(kind) => self.nominal(kind),
                _ => first.as_type(),
            },
            Kind::Tuple => Type::Tuple(
                self.children()
                    .map(|element| TupleElement { label: element.child(1).text(), ty: element.child(0) })
                    .collect(),
            ),
            Kind::Function(traits) => Type::Function(Function::new(self, traits, None)),
            Kind::SilFunction => Type::SilFunction(SilFunction::new(self)),
            Kind::Existential { any_object } => Type::Existential(Existential {
                protocols: self.children().skip(1).collect(),
                any_object,
                superclass: first.present(),
                constraints: Vec::new(),
            }),
            Kind::ConstrainedExistential => match first.as_type() {
                Type::Existential(existential) => Type::Existential(Existential {
                    constraints: Signature::requirements_of(self),
                    ..existential
                }),
                other => other,
            },
            Kind::Metatype(representation) => Type::Metatype { instance: first, representation },
            Kind::ExistentialMetatype(representation) => {
                Type::ExistentialMetatype { instance: first, representation }
            }
            Kind::Reference(ownership) => Type::Reference { ownership, referent: first },
            Kind::GenericParameter(depth, index) => Type::GenericParameter { depth, index },
            Kind::DependentMember => Type::DependentMember {
                base: first,
                name: self.child(1).child(0).base_name().unwrap_or_default(),
                protocol: self.child(1).child(1).present(),
            },
            Kind::Builtin(builtin) => Type::Builtin(builtin),
            Kind::SilBox => Type::SilBox {
                fields: first.children().map(Node::box_field).collect(),
                arguments: self.child(2).children().collect(),
            },
            Kind::Pack(_) => Type::Pack(self.children().collect()),
            Kind::PackExpansion => Type::PackExpansion { pattern: first, count: self.child(1) },
            Kind::Integer(value) => Type::Integer(value),
            Kind::OpaqueResult(index) => Type::Opaque { declaration: None, index, arguments: Vec::new() },
            Kind::Opaque(index) => {
                Type::Opaque { declaration: Some(first), index, arguments: self.children().skip(1).collect() }
            }
            Kind::Unresolved(kind) => Type::Unresolved { kind },
            Kind::Generic => self.child(1).as_type(),
            Kind::Modified(_) | Kind::DynamicSelf | Kind::Sugar(Sugar::Parentheses) => first.as_type(),
            Kind::Sugar(Sugar::Optional) => self.desugared(NominalKind::Enum, "Swift.Optional"),
            Kind::Sugar(Sugar::Array) => self.desugared(NominalKind::Struct, "Swift.Array"),
            Kind::Sugar(Sugar::Dictionary) => self.desugared(NominalKind::Struct, "Swift.Dictionary"),
            Kind::Sugar(Sugar::InlineArray) => self.desugared(NominalKind::Struct, "Swift.InlineArray"),
            _ => Type::Other,
        }
    }

    /// `Module.Outer.Type` for a named type: no generic arguments, extensions or private discriminators.
    pub fn qualified_name(self) -> String {
        match self.kind() {
            Kind::Bound | Kind::Extension => self.child(0).qualified_name(),
            Kind::Nominal(_) => {
                let mut name = self.child(0).qualified_name();
                // One long identifier can be repeated at every level.
                if name.len() < Style::Stable.max_length() {
                    name.push('.');
                    name.push_str(self.child(1).base_name().unwrap_or_default());
                    if let Kind::LocalName(index @ 1..) = self.child(1).kind() {
                        name.push_str(&format!(" #{}", u64::from(index) + 1));
                    }
                }
                name
            }
            Kind::Declaration(_) | Kind::Accessor(_) | Kind::Static => {
                format!("{}.{}", self.module().unwrap_or_default(), self.print(Style::Simplified))
            }
            _ => self.print(Style::Stable),
        }
    }

    /// Whether a named type, or one around it, is declared in a function.
    pub fn is_local(self) -> bool {
        self.contexts().any(|context| matches!(context.child(1).kind(), Kind::LocalName(_)))
    }

    /// The text of a name, without what makes it private or local.
    pub(crate) fn base_name(self) -> Option<&'t str> {
        match self.kind() {
            Kind::LocalName(_) | Kind::PrivateName | Kind::RelatedName(_) => self.child(0).base_name(),
            _ => self.text(),
        }
    }

    /// Whether this is the top-level type `name` of the standard library.
    pub(crate) fn is_standard(self, name: &str) -> bool {
        matches!(self.kind(), Kind::Nominal(_))
            && self.child(1).text() == Some(name)
            && self.child(0).text() == Some("Swift")
    }

    pub(crate) fn box_field(self) -> BoxField<'t> {
        let mutable = self.kind() == Kind::Modified(Modifier::InOut);
        BoxField { mutable, ty: if mutable { self.child(0) } else { self } }
    }

    fn nominal(self, kind: NominalKind) -> Type<'t> {
        let mut arguments = Vec::new();
        for level in self.contexts().filter(|level| level.kind() == Kind::Bound) {
            arguments.extend(level.children().skip(1).rev());
        }
        arguments.reverse();
        Type::Nominal(Nominal {
            kind,
            name: self.qualified_name(),
            is_imported: self.module() == Some("__C"),
            token: self.token(),
            arguments,
        })
    }

    fn desugared(self, kind: NominalKind, name: &str) -> Type<'t> {
        let arguments = self.children().collect();
        Type::Nominal(Nominal { kind, name: name.into(), is_imported: false, token: None, arguments })
    }

    /// This node and the contexts around it, from the inside out.
    pub(crate) fn contexts(self) -> impl Iterator<Item = Node<'t>> {
        std::iter::successors(Some(self), |node| {
            Some(node.child(0)).filter(|parent| parent.kind().is_context())
        })
    }
}
