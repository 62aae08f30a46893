//! What a node can be. The children of each kind are listed in brackets, with `?` where one can be absent.

mod declaration;
mod types;

pub use declaration::*;
pub use types::*;

use crate::Role;

/// What a node is. Most callers want [`Node::as_type`](crate::Node::as_type) or
/// [`Node::as_symbol`](crate::Node::as_symbol) instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// Stands in for an optional child.
    Absent,
    /// \[items…]
    List,
    /// \[items…], which `swift-demangle` prints with nothing between them.
    Concatenation,
    /// Text: a name.
    Identifier,
    /// Text: a module's name.
    Module,
    /// Text: an operator's characters.
    Operator(Fixity),
    /// Text that is shown as it is: an attribute, a number, a C type.
    Literal,
    /// \[name]: the nth declaration of that name in a function body.
    LocalName(u32),
    /// \[name?, discriminator]: a `private` or `fileprivate` declaration.
    PrivateName,
    /// \[name]: a declaration that the Clang importer made up to go with the named one.
    RelatedName(char),

    /// \[extended type, module, signature?]
    Extension,
    /// \[parent, name, list of arguments]: a context that the runtime could not name.
    UnknownContext,
    /// \[context, name?, list of labels?, type?]
    Declaration(DeclarationKind),
    /// \[variable or subscript]
    Accessor(AccessorKind),
    /// \[declaration]
    Static,
    /// \[context, macro name, declaration name?, discriminator?]: the nth expansion.
    MacroExpansion(MacroRole, u32),
    /// \[module, file]: the line and column at which a macro is expanded.
    MacroLocation(u32, u32),
    /// \[declaration or context]: the declaration of its opaque result type.
    OpaqueDeclaration,

    /// \[context, name]
    Nominal(NominalKind),
    /// \[nominal type or local context, arguments…]. Outer arguments are bound in the context.
    Bound,
    /// \[elements…]
    Tuple,
    /// \[type, label?]
    TupleElement {
        /// `T...`
        variadic: bool,
    },
    /// \[parameters, result, thrown type?, global actor?, C type?]. One unlabelled parameter is no tuple.
    Function(FunctionTraits),
    /// \[type]: a parameter's convention or attribute.
    Modified(Modifier),
    /// \[type]
    Reference(Ownership),
    /// \[superclass?, protocols…]
    Existential {
        /// Whether `AnyObject` is spelled out.
        any_object: bool,
    },
    /// \[existential, requirements…]
    ConstrainedExistential,
    /// `Self` in the requirements of a constrained existential.
    ExistentialSelf,
    /// \[instance type]
    Metatype(Option<MetatypeRepresentation>),
    /// \[instance type]
    ExistentialMetatype(Option<MetatypeRepresentation>),
    /// \[class]
    DynamicSelf,
    /// Depth and index.
    GenericParameter(u32, u32),
    /// \[base, associated type name]
    DependentMember,
    /// \[name, protocol?]
    AssociatedName,
    /// \[associated type names…]
    AssociatedPath,
    /// \[signature, type]
    Generic,
    /// \[element] for a vector, \[count, element] for a fixed array.
    Builtin(Builtin),
    /// \[list of fields, signature?, list of arguments?]. A mutable field is `inout`.
    SilBox,
    /// \[list of attributes, signature?, pattern substitutions?, invocation substitutions?, values…]
    SilFunction,
    /// \[type, attributes…]
    SilValue(SilValueRole, SilConvention),
    /// \[signature?, types…]
    SilSubstitutions,
    /// \[elements…]
    Pack(PackKind),
    /// \[pattern, count]
    PackExpansion,
    /// \[pack]: an element at that level of expansion.
    PackElement(u32),
    /// The value of a generic argument.
    Integer(i64),
    /// The nth `some` in the result of the enclosing declaration.
    OpaqueResult(u32),
    /// \[opaque declaration, arguments…]: its nth opaque type.
    Opaque(u32),
    /// \[operands…]: a type as debug information spells it.
    Sugar(Sugar),
    /// A type that the compiler could not resolve.
    ErrorType,
    /// \[arguments…]: a symbolic reference of this kind byte that the resolver did not know.
    Unresolved(u8),

    /// \[list of parameter counts, requirements…]
    Signature,
    /// How many generic parameters one depth has.
    ParameterCount(u32),
    /// \[subject, constraint?]
    Requirement(RequirementKind),
    /// \[type, protocol, module?]
    Conformance,
    /// \[operands…]: how a conformance is found. It tells symbols apart, and is not printed within a type.
    ConformancePath,
    /// \[conformance path]: a generic argument's conformance that a third module declares.
    Retroactive,

    /// \[operands…]: something that the compiler makes for its operands.
    Derived(Role),
    /// \[function]: its nth piece.
    AsyncPartial(PartialKind, u32),
    /// \[origin, arguments or changes…]
    Specialization(SpecializationTraits),
    /// \[payload…]: what a signature specialization did to the nth parameter, or else to the result.
    SignatureChange(Option<u32>, SignatureChange),
    /// \[symbol, literal]: what a later tool appended, such as `.llvm.123`. If operators follow the number
    /// in it, as in `.12TQ0_`, the symbol is what they make of another suffixed node.
    Suffixed,
}

impl Kind {
    pub(crate) fn has_text(self) -> bool {
        matches!(self, Kind::Identifier | Kind::Module | Kind::Operator(_) | Kind::Literal)
    }

    /// Whether the node is a type.
    pub fn is_type(self) -> bool {
        use Kind::*;
        matches!(
            self,
            Nominal(_)
                | Bound
                | Tuple
                | Function(_)
                | Modified(_)
                | Reference(_)
                | Existential { .. }
                | ConstrainedExistential
                | ExistentialSelf
                | Metatype(_)
                | ExistentialMetatype(_)
                | DynamicSelf
                | GenericParameter(..)
                | DependentMember
                | Generic
                | Builtin(_)
                | SilBox
                | SilFunction
                | Pack(_)
                | PackExpansion
                | PackElement(_)
                | Integer(_)
                | OpaqueResult(_)
                | Opaque(_)
                | Sugar(_)
                | ErrorType
                | Unresolved(_)
        )
    }

    /// Whether declarations can be nested in the node.
    pub(crate) fn is_context(self) -> bool {
        use Kind::*;
        matches!(
            self,
            Module
                | Extension
                | UnknownContext
                | Declaration(_)
                | Accessor(_)
                | Static
                | MacroExpansion(..)
                | MacroLocation(..)
                | OpaqueDeclaration
                | Nominal(_)
                | Bound
                | Unresolved(_)
        )
    }

    pub(crate) fn is_name(self) -> bool {
        use Kind::*;
        matches!(self, Identifier | Operator(_) | LocalName(_) | PrivateName | RelatedName(_))
    }
}
