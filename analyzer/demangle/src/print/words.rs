//! The spelling of each detail of a node.

use crate::{
    AccessorKind, Builtin, DeclarationKind, Fixity, MacroRole, MetatypeRepresentation, Modifier, Ownership,
    SilConvention, SpecializationKind,
};

pub(super) fn fixity(fixity: Fixity) -> &'static str {
    match fixity {
        Fixity::Prefix => " prefix",
        Fixity::Infix => " infix",
        Fixity::Postfix => " postfix",
    }
}

pub(super) fn accessor(kind: AccessorKind) -> &'static str {
    match kind {
        AccessorKind::Getter => "getter",
        AccessorKind::Setter => "setter",
        AccessorKind::WillSet => "willset",
        AccessorKind::DidSet => "didset",
        AccessorKind::Read => "read",
        AccessorKind::Modify => "modify",
        AccessorKind::YieldingBorrow => "yielding_borrow",
        AccessorKind::YieldingMutate => "yielding_mutate",
        AccessorKind::Borrow => "borrow",
        AccessorKind::Mutate => "mutate",
        AccessorKind::Init => "init",
        AccessorKind::MaterializeForSet => "materializeForSet",
        AccessorKind::Addressor => "unsafeAddressor",
        AccessorKind::MutableAddressor => "unsafeMutableAddressor",
        AccessorKind::OwningAddressor(name) => name,
    }
}

/// The name of a member that has no identifier.
pub(super) fn special_member(kind: DeclarationKind, in_class: bool) -> Option<&'static str> {
    use DeclarationKind::*;
    Some(match kind {
        Subscript => "subscript",
        AllocatingInitializer if in_class => "__allocating_init",
        AllocatingInitializer | Initializer => "init",
        DeallocatingDeinitializer if in_class => "__deallocating_deinit",
        IsolatedDeinitializer if in_class => "__isolated_deallocating_deinit",
        Deinitializer | DeallocatingDeinitializer | IsolatedDeinitializer => "deinit",
        IvarInitializer => "__ivar_initializer",
        IvarDestroyer => "__ivar_destroyer",
        _ => return None,
    })
}

/// The full and simplified words for code that computes a value for its context.
pub(super) fn value_source(kind: DeclarationKind) -> Option<(&'static str, &'static str)> {
    use DeclarationKind::*;
    Some(match kind {
        InitialValue => ("variable initialization expression", "initial value"),
        WrapperInitializer => ("property wrapper backing initializer", "property wrapper initializer"),
        ProjectedValueInitializer => {
            ("property wrapper init from projected value", "property wrapper projection")
        }
        WrappedFieldInitializer => ("property wrapped field init accessor", "property wrapper init accessor"),
        _ => return None,
    })
}

pub(super) fn macro_role(role: MacroRole) -> &'static str {
    match role {
        MacroRole::Freestanding => "freestanding",
        MacroRole::UniqueName => "unique name",
        MacroRole::Accessor => "accessor",
        MacroRole::MemberAttribute => "memberAttribute",
        MacroRole::Member => "member",
        MacroRole::Peer => "peer",
        MacroRole::Conformance => "conformance",
        MacroRole::Extension => "extension",
        MacroRole::Preamble => "preamble",
        MacroRole::Body => "body",
    }
}

/// Full and simplified.
pub(super) fn modifier(modifier: Modifier) -> (&'static str, &'static str) {
    match modifier {
        Modifier::InOut => ("inout ", "inout "),
        Modifier::Shared => ("__shared ", "borrowing "),
        Modifier::Owned => ("__owned ", "consuming "),
        Modifier::Isolated => ("isolated ", "isolated "),
        Modifier::Sending => ("sending ", "sending "),
        Modifier::Literal => ("_const ", "_const "),
        Modifier::Constant => ("@const ", "@const "),
        Modifier::NoDerivative => ("@noDerivative ", "@noDerivative "),
    }
}

pub(super) fn ownership(ownership: Ownership) -> &'static str {
    match ownership {
        Ownership::Weak => "weak ",
        Ownership::Unowned => "unowned ",
        Ownership::Unmanaged => "unowned(unsafe) ",
    }
}

pub(super) fn representation(representation: Option<MetatypeRepresentation>) -> &'static str {
    match representation {
        None => "",
        Some(MetatypeRepresentation::Thin) => "@thin ",
        Some(MetatypeRepresentation::Thick) => "@thick ",
        Some(MetatypeRepresentation::ObjC) => "@objc_metatype ",
    }
}

/// Without `Builtin.`, and without the size of those that have one.
pub(super) fn builtin(builtin: Builtin) -> &'static str {
    match builtin {
        Builtin::Int(_) => "Int",
        Builtin::Float(_) => "FPIEEE",
        Builtin::Vector(_) => "Vec",
        Builtin::FixedArray => "FixedArray",
        Builtin::Word => "Word",
        Builtin::IntLiteral => "IntLiteral",
        Builtin::RawPointer => "RawPointer",
        Builtin::NativeObject => "NativeObject",
        Builtin::UnknownObject => "UnknownObject",
        Builtin::BridgeObject => "BridgeObject",
        Builtin::UnsafeValueBuffer => "UnsafeValueBuffer",
        Builtin::RawUnsafeContinuation => "RawUnsafeContinuation",
        Builtin::DefaultActorStorage => "DefaultActorStorage",
        Builtin::NonDefaultDistributedActorStorage => "NonDefaultDistributedActorStorage",
        Builtin::Executor => "Executor",
        Builtin::Job => "Job",
        Builtin::ImplicitActor => "ImplicitActor",
        Builtin::PackIndex => "PackIndex",
        Builtin::SilToken => "SILToken",
    }
}

pub(super) fn sil_convention(convention: SilConvention) -> &'static str {
    match convention {
        SilConvention::In => "@in ",
        SilConvention::InConstant => "@in_constant ",
        SilConvention::InGuaranteed => "@in_guaranteed ",
        SilConvention::InCxx => "@in_cxx ",
        SilConvention::InOut => "@inout ",
        SilConvention::InOutAliasable => "@inout_aliasable ",
        SilConvention::Out => "@out ",
        SilConvention::Owned => "@owned ",
        SilConvention::Unowned => "@unowned ",
        SilConvention::Guaranteed => "@guaranteed ",
        SilConvention::GuaranteedAddress => "@guaranteed_address ",
        SilConvention::Deallocating => "@deallocating ",
        SilConvention::UnownedInnerPointer => "@unowned_inner_pointer ",
        SilConvention::Autoreleased => "@autoreleased ",
        SilConvention::PackOwned => "@pack_owned ",
        SilConvention::PackGuaranteed => "@pack_guaranteed ",
        SilConvention::PackInOut => "@pack_inout ",
        SilConvention::PackOut => "@pack_out ",
    }
}

pub(super) fn specialization(kind: SpecializationKind) -> &'static str {
    match kind {
        SpecializationKind::Generic => "generic specialization",
        SpecializationKind::GenericNotReabstracted => "generic not re-abstracted specialization",
        SpecializationKind::Prespecialized => "generic pre-specialization",
        SpecializationKind::Inlined => "inlined generic function",
        SpecializationKind::Partial => "generic partial specialization",
        SpecializationKind::PartialNotReabstracted => "generic not-reabstracted partial specialization",
        SpecializationKind::Signature => "function signature specialization",
    }
}
