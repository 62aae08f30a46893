//! The details that declarations, and symbols made from them, carry in their [`Kind`](super::Kind).

/// Where an operator stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fixity {
    /// `-a`
    Prefix,
    /// `a - b`
    Infix,
    /// `a...`
    Postfix,
}

/// What a declaration other than a type is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeclarationKind {
    /// A function, a method, or the constructor of an enum case.
    Function,
    /// A variable or property.
    Variable,
    /// A subscript.
    Subscript,
    /// `init`, on an instance that exists already.
    Initializer,
    /// The `init` that callers call: it allocates, if the type is a class.
    AllocatingInitializer,
    /// `deinit`
    Deinitializer,
    /// Runs `deinit` and frees the instance.
    DeallocatingDeinitializer,
    /// The same, on the class's actor.
    IsolatedDeinitializer,
    /// Initializes the stored properties of a class for Objective-C.
    IvarInitializer,
    /// Destroys the stored properties of a class.
    IvarDestroyer,
    /// The nth closure in its context, from 0.
    Closure(u32),
    /// The nth autoclosure or other closure that the source does not spell, from 0.
    ImplicitClosure(u32),
    /// Computes the default value of the nth parameter, from 0.
    DefaultArgument(u32),
    /// Computes the initial value of a variable.
    InitialValue,
    /// Makes a property wrapper from a wrapped value.
    WrapperInitializer,
    /// Makes a property wrapper from a projected value.
    ProjectedValueInitializer,
    /// The init accessor of a wrapped property.
    WrappedFieldInitializer,
    /// A generic parameter.
    GenericParameter,
    /// A macro.
    Macro,
}

/// Which way into a variable or subscript a function is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessorKind {
    /// `get`
    Getter,
    /// `set`
    Setter,
    /// `willSet`
    WillSet,
    /// `didSet`
    DidSet,
    /// The `_read` coroutine.
    Read,
    /// The `_modify` coroutine.
    Modify,
    /// The `yielding borrow` coroutine.
    YieldingBorrow,
    /// The `yielding mutate` coroutine.
    YieldingMutate,
    /// `borrow`
    Borrow,
    /// `mutate`
    Mutate,
    /// `init`
    Init,
    /// What came before `_modify`.
    MaterializeForSet,
    /// Returns the address, for reading.
    Addressor,
    /// Returns the address, for writing.
    MutableAddressor,
    /// An addressor of Swift 4 that also returns an owner, by the name that `swift-demangle` gives it.
    OwningAddressor(&'static str),
}

/// How a macro is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MacroRole {
    /// `#name`
    Freestanding,
    /// A name that an expansion made unique.
    UniqueName,
    /// `@attached(accessor)`
    Accessor,
    /// `@attached(memberAttribute)`
    MemberAttribute,
    /// `@attached(member)`
    Member,
    /// `@attached(peer)`
    Peer,
    /// `@attached(conformance)`
    Conformance,
    /// `@attached(extension)`
    Extension,
    /// `@attached(preamble)`
    Preamble,
    /// `@attached(body)`
    Body,
}

/// Why an async function was split at a point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PartialKind {
    /// The piece runs when an awaited call returns (`TQ`).
    AwaitResume,
    /// The piece runs after a suspension, such as a switch of executor (`TY`).
    SuspendResume,
}

/// What the optimizer did to make a copy of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpecializationKind {
    /// Replaced the generic parameters with types.
    Generic,
    /// The same, keeping the generic calling convention.
    GenericNotReabstracted,
    /// The same, ahead of any use, for other modules.
    Prespecialized,
    /// Inlined the function, with these types.
    Inlined,
    /// Replaced some generic parameters. The one argument is the new function type.
    Partial,
    /// The same, keeping the generic calling convention.
    PartialNotReabstracted,
    /// Changed how parameters are passed, or fixed their values.
    Signature,
}

/// The details of a specialization.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SpecializationTraits {
    /// What was done.
    pub kind: SpecializationKind,
    /// Whether other modules can inline the result.
    pub serialized: bool,
    /// Whether the copy is no longer async.
    pub async_removed: bool,
}

/// What a signature specialization did to one parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SignatureChange {
    /// \[literals…]: changed how it is passed, in the ways named.
    Passing,
    /// \[closure's symbol, captured types…]
    Closure,
    /// \[closure's symbol, captured types…]
    EscapingClosure,
    /// \[literal]: the closure of an earlier parameter.
    SameClosure,
    /// \[symbol]
    ConstantFunction,
    /// \[symbol]
    ConstantGlobal,
    /// \[literal]
    ConstantInteger,
    /// \[literal]: the bits.
    ConstantFloat,
    /// \[encoding, text]
    ConstantString,
    /// \[hash, root type, value type]
    ConstantKeyPath,
    /// \[type]: the constants that follow are its fields.
    ConstantStruct,
}

/// What a generic requirement asks of its subject.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RequirementKind {
    /// `T: Protocol`
    Conformance,
    /// `T: Class`
    Superclass,
    /// `T == U`
    SameType,
    /// Two packs have the same length.
    SameShape,
    /// `T: AnyObject`, or a layout that only `@_specialize` can name.
    Layout,
    /// `T: ~Copyable` (bit 0) or `T: ~Escapable` (bit 1).
    Inverse(u32),
    /// `each T`
    Pack,
    /// `let n: Int`
    Value,
}
