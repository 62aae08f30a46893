//! The details that types carry in their [`Kind`](super::Kind).

/// What a named type is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NominalKind {
    /// A struct.
    Struct,
    /// A class or actor.
    Class,
    /// An enum.
    Enum,
    /// A protocol itself; a value of `any P` is an existential.
    Protocol,
    /// A type alias. Imported C typedefs and Core Foundation classes are named this way.
    Alias,
    /// The name does not say.
    Unknown,
}

/// How a function value is represented.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FunctionConvention {
    /// A function pointer and a context: two words.
    #[default]
    Swift,
    /// A Swift function pointer with no context: one word.
    Thin,
    /// An Objective-C block: one reference.
    Block,
    /// A C function pointer: one word.
    C,
}

/// Where a function runs, other than on a global actor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Isolation {
    /// `@isolated(any)`
    Any,
    /// `nonisolated(nonsending)`
    Caller,
}

/// The kind of a `@differentiable` function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Differentiability {
    /// `@differentiable`
    Normal,
    /// `@differentiable(_forward)`
    Forward,
    /// `@differentiable(reverse)`
    Reverse,
    /// `@differentiable(_linear)`
    Linear,
}

impl Differentiability {
    pub(crate) fn attribute(self) -> &'static str {
        match self {
            Differentiability::Normal => "@differentiable",
            Differentiability::Forward => "@differentiable(_forward)",
            Differentiability::Reverse => "@differentiable(reverse)",
            Differentiability::Linear => "@differentiable(_linear)",
        }
    }
}

/// The attributes and effects of a function type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FunctionTraits {
    /// How a value is represented.
    pub convention: FunctionConvention,
    /// Whether the name says that a value can outlive the call that it is passed to.
    pub escaping: bool,
    /// `@autoclosure`
    pub autoclosure: bool,
    /// `async`
    pub is_async: bool,
    /// `throws`, with or without a type.
    pub throws: bool,
    /// `@Sendable`
    pub sendable: bool,
    /// `-> sending T`
    pub sending_result: bool,
    /// Where it runs.
    pub isolation: Option<Isolation>,
    /// `@differentiable`
    pub differentiability: Option<Differentiability>,
}

/// A convention or attribute of a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Modifier {
    /// `inout`
    InOut,
    /// `__shared` or `borrowing`
    Shared,
    /// `__owned` or `consuming`
    Owned,
    /// `isolated`
    Isolated,
    /// `sending`
    Sending,
    /// `_const`
    Literal,
    /// `@const`
    Constant,
    /// `@noDerivative`
    NoDerivative,
}

/// How a stored reference that is not strong holds its object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ownership {
    /// `weak`
    Weak,
    /// `unowned`
    Unowned,
    /// `unowned(unsafe)`
    Unmanaged,
}

/// How a metatype value is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MetatypeRepresentation {
    /// Not at all: the type is known statically.
    Thin,
    /// As a pointer to Swift metadata.
    Thick,
    /// As a pointer to an Objective-C class.
    ObjC,
}

/// A type of the `Builtin` module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Builtin {
    /// An integer of this many bits.
    Int(u32),
    /// A floating-point number of this many bits.
    Float(u32),
    /// This many elements; the node's child is their type.
    Vector(u32),
    /// The node's children are the count and the element type.
    FixedArray,
    /// An integer as wide as a pointer.
    Word,
    /// An integer literal of any width.
    IntLiteral,
    /// A pointer to anything.
    RawPointer,
    /// A reference to a Swift object.
    NativeObject,
    /// A reference to a Swift or Objective-C object.
    UnknownObject,
    /// The same, with spare bits in use.
    BridgeObject,
    /// The three-word buffer of an existential.
    UnsafeValueBuffer,
    /// A suspended task.
    RawUnsafeContinuation,
    /// The runtime's state in an actor.
    DefaultActorStorage,
    /// The runtime's state in a distributed actor that has its own executor.
    NonDefaultDistributedActorStorage,
    /// An executor's identity and witness table.
    Executor,
    /// A unit of work for an executor.
    Job,
    /// The actor that a `nonisolated(nonsending)` function runs on.
    ImplicitActor,
    /// A position in a pack.
    PackIndex,
    /// A value that exists only in the compiler.
    SilToken,
}

/// What a value is to a lowered function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SilValueRole {
    /// It is passed in.
    Parameter,
    /// It is returned.
    Result,
    /// A coroutine yields it.
    Yield,
    /// It is thrown.
    Error,
}

/// How a lowered function takes or returns a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SilConvention {
    /// By address, consumed.
    In,
    /// By address, constant.
    InConstant,
    /// By address, borrowed.
    InGuaranteed,
    /// By address, destroyed by the caller, as C++ does.
    InCxx,
    /// By address, mutable.
    InOut,
    /// By address, mutable, and perhaps not exclusive.
    InOutAliasable,
    /// Returned into the caller's memory.
    Out,
    /// Directly, with ownership.
    Owned,
    /// Directly, without ownership.
    Unowned,
    /// Directly, borrowed.
    Guaranteed,
    /// Returned as a borrowed address.
    GuaranteedAddress,
    /// An object that is being freed.
    Deallocating,
    /// A pointer into `self`.
    UnownedInnerPointer,
    /// Returned in the autorelease pool.
    Autoreleased,
    /// A pack, consumed.
    PackOwned,
    /// A pack, borrowed.
    PackGuaranteed,
    /// A pack, mutable.
    PackInOut,
    /// A pack that is returned.
    PackOut,
}

/// Whether a pack is a type of the language, or lowered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PackKind {
    /// A list of types.
    Formal,
    /// Lowered, holding values.
    Direct,
    /// Lowered, holding addresses.
    Indirect,
}

/// A shorthand that debug information keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sugar {
    /// `T?`
    Optional,
    /// `[T]`
    Array,
    /// `[K: V]`
    Dictionary,
    /// `[n of T]`
    InlineArray,
    /// `(T)`
    Parentheses,
}
