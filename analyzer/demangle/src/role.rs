//! The table of symbols that the compiler derives from a type, a conformance or another symbol.
//!
//! One row holds all that the parser and the printers know of such a symbol.

/// What an operator takes from the parser's stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operand {
    Type,
    Protocol,
    Conformance,
    Module,
    /// A declaration, type or other context.
    Context,
    /// Any whole symbol.
    Global,
    Identifier,
    AssociatedName,
    /// A list of associated type names, or a generic parameter.
    AssociatedPath,
    /// A generic signature, or nothing.
    Signature,
    /// The operator has its own parser, and its operands are described at its row.
    Special,
}

macro_rules! roles {
    ($($name:ident $code:literal [$($operand:ident)*] $full:literal $(, $simplified:literal)?;)*) => {
        /// What a derived symbol is. Each variant shows its full wording, with its operands by number.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Role {
            $(#[doc = concat!("`", $code, "`: `", $full, "`")] $name,)*
        }

        impl Role {
            pub(crate) fn from_code(code: &str) -> Option<Role> {
                match code {
                    $($code => Some(Role::$name),)*
                    _ => None,
                }
            }

            /// In the order of the mangling.
            pub(crate) fn operands(self) -> &'static [Operand] {
                match self {
                    $(Role::$name => &[$(Operand::$operand),*],)*
                }
            }

            /// The full and the simplified wording. `{n}` is an operand; in `{n }` and `{n.}` the last
            /// character follows the operand if that prints as anything.
            pub(crate) fn templates(self) -> (&'static str, &'static str) {
                match self {
                    $(Role::$name => ($full, [$($simplified,)? $full][0]),)*
                }
            }
        }
    };
}

roles! {
    Metadata "N" [Type] "type metadata for {0}";
    FullMetadata "Mf" [Type] "full type metadata for {0}";
    MetadataPattern "MP" [Type] "generic type metadata pattern for {0}";
    MetadataAccessor "Ma" [Type] "type metadata accessor for {0}";
    MetadataCache "ML" [Type] "lazy cache variable for type metadata for {0}";
    DemanglingCache "MD" [Type] "demangling cache variable for type metadata for {0}";
    SplitDemanglingCache "Md" [Type] "demangling cache variable for type metadata for {0}";
    MangledNameReference "MR" [Type] "mangled name reference for type metadata for {0}";
    MetadataCompletion "Mr" [Type] "type metadata completion function for {0}";
    MetadataInstantiation "Mi" [Type] "type metadata instantiation function for {0}";
    MetadataInstantiationCache "MI" [Type] "type metadata instantiation cache for {0}";
    SingletonCache "Ml" [Type] "type metadata singleton initialization cache for {0}";
    Metaclass "Mm" [Type] "metaclass for {0}";
    SpecializedMetaclass "MM" [Type] "specialized generic metaclass for {0}";
    SpecializedMetadataAccessor "Mb" [Type] "canonical specialized generic type metadata accessor for {0}";
    TypeDescriptor "Mn" [Type] "nominal type descriptor for {0}";
    ClassBaseOffset "Mo" [Type] "class metadata base offset for {0}";
    MethodLookup "Mu" [Type] "method lookup function for {0}";
    ObjCMetadataUpdate "MU" [Type] "ObjC metadata update function for {0}";
    ObjCClassStub "Ms" [Type] "ObjC resilient class stub for {0}";
    FullObjCClassStub "Mt" [Type] "full ObjC resilient class stub for {0}";
    FieldDescriptor "MF" [Type] "reflection metadata field descriptor {0}", "field descriptor for {0}";
    BuiltinDescriptor "MB" [Type] "reflection metadata builtin descriptor {0}", "builtin descriptor for {0}";
    SuperclassDescriptor "MC" [Type] "reflection metadata superclass descriptor {0}", "superclass descriptor for {0}";
    AssociatedTypesDescriptor "MA" [Conformance] "reflection metadata associated type descriptor {0}",
        "associated types of {0}";
    OpaqueDescriptor "MQ" [Context] "opaque type descriptor for {0}", "descriptor for {0}";
    OpaqueDescriptorAccessor "Mg" [Context] "opaque type descriptor accessor for {0}";
    OpaqueDescriptorAccessorImplementation "Mh" [Context] "opaque type descriptor accessor impl for {0}";
    OpaqueDescriptorAccessorKey "Mj" [Context] "opaque type descriptor accessor key for {0}";
    OpaqueDescriptorAccessorVariable "Mk" [Context] "opaque type descriptor accessor var for {0}";
    PropertyDescriptor "MV" [Context] "property descriptor for {0}";
    ModuleDescriptor "MXM" [Module] "module descriptor {0}";
    ExtensionDescriptor "MXE" [Context] "extension descriptor {0}";
    AnonymousDescriptor "MXX" [Context] "anonymous descriptor {0}";
    NamedAnonymousDescriptor "MXY" [Context Identifier] "anonymous descriptor {0}";
    GenericParameterReference "MXA" [Type AssociatedPath] "generic parameter reference for associated type {0}{1}";
    ProtocolDescriptor "Mp" [Protocol] "protocol descriptor for {0}";
    SelfConformanceDescriptor "MS" [Protocol] "protocol self-conformance descriptor for {0}";
    ConformanceDescriptor "Mc" [Conformance] "protocol conformance descriptor for {0}";
    InstantiationCache "MK" [Global] "metadata instantiation cache for {0}";
    NoncanonicalMetadata "MN" [Type] "noncanonical specialized generic type metadata for {0}";
    NoncanonicalMetadataCache "MJ" [Global] "cache variable for noncanonical specialized generic type metadata for {0}";
    PrespecializationToken "Mz" [Global] "flag for loading of canonical specialized generic type metadata for {0}";
    Uniquable "Mq" [Global] "uniquable {0}";
    ExistentialShape "Xg" [Type] "existential shape for {0}";
    GeneralizedExistentialShape "XG" [Signature Type] "existential shape for {0 }{1}";

    ProtocolRecord "Hr" [Protocol] "protocol descriptor runtime record for {0}";
    TypeRecord "Hn" [Type] "nominal type descriptor runtime record for {0}";
    OpaqueRecord "Ho" [Context] "opaque type descriptor runtime record for {0}";
    ConformanceRecord "Hc" [Conformance] "protocol conformance descriptor runtime record for {0}";
    AccessibleFunctionRecord "HF" [Global] "accessible function runtime record for {0}";

    ValueWitnessTable "WV" [Type] "value witness table for {0}";
    ValueWitness "w" [Special] "{1} value witness for {0}";
    WitnessTable "WP" [Conformance] "protocol witness table for {0}";
    SelfConformanceWitnessTable "WS" [Protocol] "protocol self-conformance witness table for {0}";
    RequirementArray "WR" [Protocol] "protocol requirement array for {0}";
    WitnessTableAccessor "Wa" [Conformance] "protocol witness table accessor for {0}";
    GenericWitnessTable "WG" [Conformance] "generic protocol witness table for {0}";
    WitnessTablePattern "Wp" [Conformance] "protocol witness table pattern for {0}";
    ResilientWitnessTable "Wr" [Conformance] "resilient protocol witness table for {0}";
    WitnessTableInstantiation "WI" [Conformance] "instantiation function for generic protocol witness table for {0}";
    LazyWitnessTableAccessor "Wl" [Type Conformance]
        "lazy protocol witness table accessor for type {0} and conformance {1}",
        "lazy protocol witness table accessor for {1}";
    LazyWitnessTableCache "WL" [Type Conformance]
        "lazy protocol witness table cache variable for type {0} and conformance {1}",
        "lazy protocol witness table cache for {1}";
    AssociatedTypeAccessor "Wt" [Conformance Identifier] "associated type metadata accessor for {1} in {0}";
    AssociatedWitnessTableAccessor "WT" [Conformance AssociatedPath Protocol]
        "associated type witness table accessor for {1} : {2} in {0}",
        "associated type witness table accessor for {1}: {2} in {0}";
    BaseWitnessTableAccessor "Wb" [Conformance Protocol] "base witness table accessor for {1} in {0}";
    FieldOffset "Wvd" [Context] "direct field offset for {0}", "field offset for {0}";
    IndirectFieldOffset "Wvi" [Context] "indirect field offset for {0}";
    EnumCase "WC" [Context] "enum case for {0}";
    // [context, names]
    OnceFunction "WZ" [Special] "one-time initialization function for {1}", "one-time initialization of {0.}{1}";
    OnceToken "Wz" [Special] "one-time initialization token for {1}", "one-time initialization token for {0.}{1}";

    OutlinedCopy "WOy" [Type Signature] "outlined copy of {0}{1}", "outlined copy of {0}";
    OutlinedConsume "WOe" [Type Signature] "outlined consume of {0}{1}", "outlined consume of {0}";
    OutlinedRetain "WOr" [Type Signature] "outlined retain of {0}";
    OutlinedRelease "WOs" [Type Signature] "outlined release of {0}";
    OutlinedInitializeWithTake "WOb" [Type Signature] "outlined init with take of {0}";
    OutlinedInitializeWithCopy "WOc" [Type Signature] "outlined init with copy of {0}";
    OutlinedAssignWithTake "WOd" [Type Signature] "outlined assign with take of {0}";
    OutlinedAssignWithCopy "WOf" [Type Signature] "outlined assign with copy of {0}";
    OutlinedDestroy "WOh" [Type Signature] "outlined destroy of {0}";
    OutlinedDirectInitializeWithTake "WOB" [Type Signature] "outlined init with take of {0}";
    OutlinedDirectInitializeWithCopy "WOC" [Type Signature] "outlined init with copy of {0}";
    OutlinedDirectAssignWithTake "WOD" [Type Signature] "outlined assign with take of {0}";
    OutlinedDirectAssignWithCopy "WOF" [Type Signature] "outlined assign with copy of {0}";
    OutlinedDirectDestroy "WOH" [Type Signature] "outlined destroy of {0}";
    OutlinedGetEnumTag "WOg" [Type Signature] "outlined enum get tag of {0}";
    OutlinedStoreEnumTag "WOi" [Type Signature] "outlined enum tag store of {0}";
    OutlinedProjectEnumData "WOj" [Type Signature] "outlined enum project data for load of {0}";
    // [function, number or bridging pattern]
    OutlinedVariable "Tv" [Special] "outlined variable #{1} of {0}";
    OutlinedObject "Tv_r" [Special] "outlined read-only object #{1} of {0}";
    OutlinedBridgedMethod "Te" [Special] "outlined bridged method ({1}) of {0}", "outlined bridged method of {0}";

    WitnessThunk "TW" [Conformance Context] "protocol witness for {1} in conformance {0}",
        "protocol witness for {1} in {0}";
    SelfConformanceWitness "TS" [Context] "protocol self-conformance witness for {0}";
    DispatchThunk "Tj" [Global] "dispatch thunk of {0}";
    MethodDescriptor "Tq" [Global] "method descriptor for {0}";
    VTableThunk "TV" [Context Context] "vtable thunk for {1} dispatching to {0}";
    CurryThunk "Tc" [Global] "curry thunk of {0}";
    ObjCThunk "To" [Global] "@objc {0}";
    NonObjCThunk "TO" [Global] "@nonobjc {0}";
    DynamicThunk "TD" [Global] "dynamic {0}";
    DirectReferenceThunk "Td" [Global] "super {0}";
    DistributedThunk "TE" [Global] "distributed thunk {0}";
    DistributedAccessor "TF" [Global] "distributed accessor for {0}";
    ReplaceableImplementation "TI" [Global] "dynamically replaceable thunk for {0}";
    ReplaceableVariable "TX" [Global] "dynamically replaceable variable for {0}";
    ReplaceableKey "Tx" [Global] "dynamically replaceable key for {0}";
    PartialApplyForwarder "TA" [Global] "partial apply forwarder for {0}", "partial apply for {0}";
    ObjCPartialApplyForwarder "Ta" [Global] "partial apply ObjC forwarder for {0}", "partial apply for {0}";
    AsyncFunctionPointer "Tu" [Global] "async function pointer to {0}";
    CoroutineFunctionPointer "Twc" [Global] "coro function pointer to {0}", "coroutine pointer to {0}";
    DefaultOverride "Twd" [Global] "default override of {0}";
    BackDeploymentThunk "Twb" [Global] "back deployment thunk for {0}";
    BackDeploymentFallback "TwB" [Global] "back deployment fallback for {0}";
    HasSymbolQuery "TwS" [Global] "#_hasSymbol query for {0}";
    Merged "Tm" [Global] "merged {0}";
    ContinuationPrototype "TC" [Type] "coroutine continuation prototype for {0}";
    ReabstractionThunk "TR" [Type Type Signature] "reabstraction thunk helper {2 }from {0} to {1}", "thunk for {0}";
    OldReabstractionThunk "Tr" [Type Type Signature] "reabstraction thunk {2 }from {0} to {1}", "thunk for {0}";
    ReabstractionThunkWithSelf "Ty" [Type Type Type Signature]
        "reabstraction thunk {3 }from {0} to {1} self {2}", "thunk for {0}";
    GlobalActorThunk "TU" [Global Type] "{0} with global actor constraint {1}", "{0} on {1}";
    CompletionHandler "Tz" [Type Type Signature]
        "@objc completion handler block implementation for {2 }{0} with result type {1}{3}",
        "completion handler block for {1}";
    PredefinedCompletionHandler "TZ" [Type Type Signature]
        "predefined @objc completion handler block implementation for {2 }{0} with result type {1}{3}",
        "completion handler block for {1}";
    // [declaration, signature?, types, literal?]
    KeyPathGetter "TK" [Special] "key path getter for {0} : {1}{2}{3}", "key path getter for {0}";
    KeyPathSetter "Tk" [Special] "key path setter for {0} : {1}{2}{3}", "key path setter for {0}";
    KeyPathUnappliedMethod "Tkmu" [Special] "key path unapplied method {0} : {1}{2}{3}", "key path to {0}";
    KeyPathAppliedMethod "TkMA" [Special] "key path applied method {0} : {1}{2}{3}", "key path calling {0}";
    // [list of index types, signature?]
    KeyPathEquality "TH" [Special] "key path index equality operator for {1}({0})", "key path equality for ({0})";
    KeyPathHash "Th" [Special] "key path index hash operator for {1}({0})", "key path hash for ({0})";
    RequirementsBaseDescriptor "TL" [Protocol] "protocol requirements base descriptor for {0}";
    AssociatedTypeDescriptor "Tl" [AssociatedName] "associated type descriptor for {0}";
    DefaultAssociatedTypeAccessor "TM" [AssociatedName] "default associated type metadata accessor for {0}";
    AssociatedConformanceDescriptor "Tn" [Type AssociatedPath Protocol]
        "associated conformance descriptor for {0}.{1}: {2}";
    DefaultAssociatedConformanceAccessor "TN" [Type AssociatedPath Protocol]
        "default associated conformance accessor for {0}.{1}: {2}";
    BaseConformanceDescriptor "Tb" [Type Protocol] "base conformance descriptor for {0}: {1}";

    Derivative "TJ" [Special] "{1} of {0} with respect to parameters {2} and results {3}{4}", "{1} of {0}";
    DerivativeVTableThunk "TJV" [Special]
        "vtable thunk for {1} of {0} with respect to parameters {2} and results {3}{4}", "vtable thunk for {1} of {0}";
    SelfReorderingThunk "TJO" [Special]
        "autodiff self-reordering reabstraction thunk for {1}{2 } from {0} to {3}", "{1} thunk for {0}";
    SubsetParametersThunk "TJS" [Special]
        "autodiff subset parameters thunk for {1} from {0} with respect to parameters {2} and results {3} \
         to parameters {4}{5}", "{1} thunk for {0}";
    DifferentiabilityWitness "WJ" [Special]
        "{1} differentiability witness for {0} with respect to parameters {2} and results {3}{4}",
        "{1} differentiability witness for {0}";
}
