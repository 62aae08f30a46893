//! The one table of the functions of the runtimes and the standard library that the analyses know by name.
//!
//! Swift's are declared in `include/swift/Runtime/RuntimeFunctions.def`, and Objective-C's in `objc-internal.h`.

use swiftscope_demangle::{Style, demangle};
use swiftscope_model::Mechanism;

use super::op::Register;

/// What a call to a known function does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runtime {
    /// Adds to a reference count.
    Retain,
    /// Takes from a reference count.
    Release,
    /// Allocates an object from its metadata, size and alignment mask.
    AllocateObject,
    /// Any other allocation on the heap.
    Allocate,
    /// Makes an object of room on the stack.
    InitStackObject,
    /// Checks an access to the address in its first argument for exclusivity.
    BeginAccess,
    /// Runs the initializer in its second argument, once.
    Once,
    /// Sends an Objective-C message.
    Message,
    /// Touches the pages of a large allocation on the stack, and keeps every register.
    Probe,
    /// Never returns.
    Abort,
    /// Fills the slots of methods that the optimizer removed, and never returns.
    DeadMethod,
    /// Casts.
    Cast(CastTo),
    /// Is library code that casts its argument.
    IndirectCast(Caster),
    /// Returns the type in the argument at that position, completed or in another form.
    SameType(u8),
    /// Returns Swift's metadata for the Objective-C class in its first argument.
    ObjCClassMetadata,
    /// Takes room from the task's slabs.
    TaskAllocate,
    /// Resumes its first argument on the executor in its second.
    TaskSwitch,
    /// Suspends the task until the continuation in its first argument is resumed.
    ContinuationAwait,
}

/// Which arguments of a cast say what it casts to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CastTo {
    /// The metadata at that position.
    Type(u8),
    /// A run of protocol descriptors.
    #[allow(missing_docs)]
    Protocols { first: u8, count: u8 },
    /// The second is a count of Objective-C protocols, and the third an array of them.
    ObjCProtocols,
}

/// The first row that fits counts, and a `*` stands for any rest. Names have no leading underscores.
const FUNCTIONS: &[(Runtime, &[&str])] = &[
    (
        Runtime::Retain,
        &[
            "swift_retain",
            "swift_retain_*",
            "swift_retainDirect*",
            "swift_bridgeObjectRetain*",
            "swift_unknownObjectRetain*",
            "swift_errorRetain",
            "swift_unownedRetainStrong",
            "objc_retain*",
            "objc_claimAutoreleasedReturnValue",
        ],
    ),
    (
        Runtime::Release,
        &[
            "swift_release*",
            "swift_bridgeObjectRelease*",
            "swift_unknownObjectRelease*",
            "swift_errorRelease",
            "objc_release*",
        ],
    ),
    (Runtime::AllocateObject, &["swift_allocObject"]),
    (
        Runtime::Allocate,
        &[
            "swift_allocBox",
            "swift_allocError",
            "swift_slowAlloc",
            "swift_bufferAllocate",
            "swift_coroFrameAlloc",
            "objc_alloc",
            "objc_allocWithZone",
            "objc_alloc_init",
            "objc_opt_new",
            "malloc",
            "calloc",
            "realloc",
            "malloc_type_malloc",
            "malloc_type_calloc",
            "malloc_type_realloc",
            "posix_memalign",
            "aligned_alloc",
            "Znwm",
            "Znam",
            "Block_copy",
        ],
    ),
    (Runtime::InitStackObject, &["swift_initStackObject"]),
    (Runtime::BeginAccess, &["swift_beginAccess"]),
    (Runtime::Once, &["swift_once"]),
    (Runtime::Message, &["objc_msgSend*"]),
    (Runtime::Probe, &["chkstk_darwin", "chkstk", "probestack"]),
    (
        Runtime::Abort,
        &[
            "swift_unexpectedError",
            "swift_errorInMain",
            "objc_exception_throw",
            "objc_exception_rethrow",
            "objc_terminate",
            "abort",
            "exit",
            "stack_chk_fail",
            "assert_rtn",
            "assert_fail",
            "cxa_throw",
            "cxa_rethrow",
            "Unwind_Resume",
            "ZSt9terminatev",
            "clang_call_terminate",
            "longjmp",
        ],
    ),
    (Runtime::DeadMethod, &["swift_deleted*", "swift_dead_*"]),
    (Runtime::Cast(CastTo::Type(3)), &["swift_dynamicCast"]),
    (
        Runtime::Cast(CastTo::ObjCProtocols),
        &["swift_dynamicCastObjCProtocol*", "swift_dynamicCastTypeToObjCProtocol*"],
    ),
    (
        Runtime::Cast(CastTo::Type(1)),
        &[
            "swift_dynamicCastClass*",
            "swift_dynamicCastObjCClass*",
            "swift_dynamicCastForeignClass*",
            "swift_dynamicCastUnknownClass*",
            "swift_dynamicCastMetatype",
            "swift_dynamicCastMetatypeUnconditional",
        ],
    ),
    (Runtime::Cast(CastTo::Protocols { first: 1, count: 1 }), &["swift_conformsToProtocol*"]),
    (
        Runtime::SameType(0),
        &["objc_opt_self", "swift_getInitializedObjCClass", "swift_getObjCClassFromMetadata"],
    ),
    (Runtime::SameType(1), &["swift_checkMetadataState", "swift_getForeignTypeMetadata"]),
    (Runtime::ObjCClassMetadata, &["swift_getObjCClassMetadata"]),
    (Runtime::TaskAllocate, &["swift_task_alloc"]),
    (Runtime::TaskSwitch, &["swift_task_switch"]),
    (Runtime::ContinuationAwait, &["swift_continuation_await"]),
];

/// What else a profile's time in each mechanism is spent in: entry points that no other analysis tells apart, their
/// insides, and the helpers that the compiler emits, as the simplified demangling names them.
const MECHANISMS: &[(Mechanism, &[&str])] = &[
    (
        Mechanism::ConformanceLookup,
        &[
            "swift_conformsTo*",
            "swift::_conformsToProtocol*",
            "dyld_find_protocol_conformance*",
            "dyld4::APIs::_dyld_find_protocol_conformance*",
        ],
    ),
    (
        Mechanism::RetainRelease,
        &[
            "swift_weak*",
            "swift_unowned*",
            "swift_unknownObjectWeak*",
            "swift_unknownObjectUnowned*",
            "swift_tryRetain",
            "swift_isUniquelyReferenced*",
            "swift_setDeallocating",
            "swift_arrayDestroy",
            "swift_destroy_boxed_opaque_existential*",
            "swift_generic_destroy",
            "swift_cvw_destroy*",
            "swift::RefCounts<*",
            "bool swift::RefCounts<*",
            "objc_autorelease*",
            "objc_storeStrong",
            "objc_storeWeak",
            "objc_loadWeak*",
            "outlined retain *",
            "outlined release *",
            "outlined consume *",
            "outlined destroy *",
            "destroy for *",
            "destroy value witness *",
        ],
    ),
    (
        Mechanism::Allocation,
        &[
            "swift_allocObject_*",
            "swift_dealloc*",
            "swift_slowDealloc",
            "swift_allocate_boxed_opaque_existential*",
            "swift_makeBoxUnique",
            "swift_task_alloc",
            "swift_task_dealloc",
            "free",
            "cfree",
            "libc_malloc*",
            "libc_free",
            "libc_calloc",
            "libc_realloc",
            "int_malloc",
            "int_free*",
            "malloc_*",
            "nanov2_*",
            "szone_*",
            "xzm_*",
            "tiny_malloc*",
            "free_tiny",
            "free_small",
            "operator new*",
            "operator delete*",
            "ZdlPv*",
        ],
    ),
    (Mechanism::Casts, &["swift_dynamicCast*", "tryCast*"]),
    (
        Mechanism::Metadata,
        &[
            "swift_getGenericMetadata",
            "swift_getCanonical*",
            "swift_getSingletonMetadata",
            "swift_getTypeByMangled*",
            "swift_instantiateConcreteTypeFromMangledName*",
            "swift_instantiateGenericMetadata",
            "swift_getWitnessTable*",
            "swift_getAssociated*",
            "swift_getOpaqueType*",
            "swift_getTupleType*",
            "swift_getFunctionType*",
            "swift_getExistential*",
            "swift_getMetatypeMetadata",
            "swift_getKeyPath*",
            "swift_initStructMetadata*",
            "swift_initClassMetadata*",
            "swift_initEnumMetadata*",
            "swift_updateClassMetadata*",
            "type metadata *",
            "lazy protocol witness table accessor *",
            "associated type *",
        ],
    ),
    (
        Mechanism::Copies,
        &[
            "memcpy*",
            "memmove*",
            "platform_memmove",
            "swift_memcpy*",
            "swift_arrayInitWith*",
            "swift_arrayAssignWith*",
            "swift_assign_boxed_opaque_existential*",
            "swift_generic_initWith*",
            "swift_generic_assignWith*",
            "swift_cvw_initWith*",
            "swift_cvw_assignWith*",
            "outlined copy *",
            "outlined init with *",
            "outlined assign with *",
            "initializeWithCopy *",
            "initializeWithTake *",
            "assignWithCopy *",
            "assignWithTake *",
            "initializeBufferWithCopyOfBuffer *",
        ],
    ),
    (
        Mechanism::Exclusivity,
        &["swift_endAccess", "swift::runtime::AccessSet::*", "swift::runtime::SwiftTLSContext::*"],
    ),
    (Mechanism::Messages, &["lookUpImpOrForward", "cache_getImp"]),
];

/// The first row with a name that fits.
fn look_up<T: Copy>(table: &[(T, &[&str])], name: &str) -> Option<T> {
    let fits = |known: &&str| known.strip_suffix('*').map_or(name == *known, |start| name.starts_with(start));
    table.iter().find(|(_, names)| names.iter().any(fits)).map(|(found, _)| *found)
}

/// A family of library functions that cast.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Caster {
    Describing,
    Print,
    Interpolation,
    Mirror,
    Codable,
}

impl Caster {
    /// What source calls it.
    pub fn label(self) -> &'static str {
        match self {
            Self::Describing => "String(describing:)",
            Self::Print => "print",
            Self::Interpolation => "string interpolation",
            Self::Mirror => "Mirror",
            Self::Codable => "Codable",
        }
    }
}

/// The start of each mangled name that casts, after `$s`. The overloads of `String(describing:)` and of
/// interpolation for values that are known to be printable do not cast, so those names are whole.
const CASTERS: &[(&str, Caster)] = &[
    ("SS10describingSSx_tclufC", Caster::Describing),
    ("SS10reflectingSSx_tclufC", Caster::Describing),
    ("s5print_9separator10terminator", Caster::Print),
    ("s10debugPrint_9separator10terminator", Caster::Print),
    ("s4dump_", Caster::Print),
    ("s26DefaultStringInterpolationV06appendC0yyxlF", Caster::Interpolation),
    ("s15_print_unlocked", Caster::Interpolation),
    ("s20_debugPrint_unlocked", Caster::Interpolation),
    ("s6MirrorV10reflecting", Caster::Mirror),
    ("s22KeyedDecodingContainerV6decode_6forKeyqd__", Caster::Codable),
    ("s22KeyedDecodingContainerV15decodeIfPresent_6forKeyqd__", Caster::Codable),
    ("s22KeyedEncodingContainerV6encode_6forKeyyqd__", Caster::Codable),
    ("s22KeyedEncodingContainerV15encodeIfPresent_6forKeyyqd__", Caster::Codable),
    ("s24UnkeyedDecodingContainerP6decodeyqd__", Caster::Codable),
    ("s24UnkeyedDecodingContainerP15decodeIfPresentyqd__", Caster::Codable),
    ("s24UnkeyedEncodingContainerP6encodeyyqd__", Caster::Codable),
    ("s28SingleValueDecodingContainerP6decodeyqd__", Caster::Codable),
    ("s28SingleValueEncodingContainerP6encodeyyqd__", Caster::Codable),
];

/// The coders' entry points, after the name of a Foundation module.
const CODERS: &[&str] = &[
    "11JSONDecoderC6decode",
    "11JSONEncoderC6encode",
    "19PropertyListDecoderC6decode",
    "19PropertyListEncoderC6encode",
];

impl Runtime {
    /// What the function with that symbol does. The symbol has no Mach-O underscore.
    pub fn of(symbol: &str) -> Option<Self> {
        if let Some(mangled) = symbol.strip_prefix("$s") {
            return Self::of_library(mangled);
        }
        if let Some(name) = symbol.strip_prefix("swift_nonatomic_") {
            return Self::of(&format!("swift_{name}"));
        }
        let name = symbol.trim_start_matches('_');
        look_up(FUNCTIONS, name).or_else(|| Self::of_cast_helper(name))
    }

    /// What a profile's time in it counts as.
    pub fn mechanism(self) -> Option<Mechanism> {
        Some(match self {
            Self::Retain | Self::Release => Mechanism::RetainRelease,
            Self::AllocateObject | Self::Allocate | Self::TaskAllocate => Mechanism::Allocation,
            Self::Cast(CastTo::Protocols { .. }) => Mechanism::ConformanceLookup,
            Self::Cast(_) => Mechanism::Casts,
            Self::SameType(_) | Self::ObjCClassMetadata => Mechanism::Metadata,
            Self::BeginAccess => Mechanism::Exclusivity,
            Self::Message => Mechanism::Messages,
            _ => return None,
        })
    }

    /// The same for a function as a profile names it, mangled or not.
    pub fn mechanism_named(name: &str) -> Option<Mechanism> {
        let name = demangle(name, Style::Simplified);
        let name =
            ["merged ", "DYLD-STUB$$", "__GI_"].iter().fold(&*name, |name, it| name.trim_start_matches(it));
        Self::of(name).and_then(Self::mechanism).or_else(|| look_up(MECHANISMS, name.trim_start_matches('_')))
    }

    /// Whether a symbol is an entry point of Swift's runtime, in the table or not.
    pub fn is_swifts(symbol: &str) -> bool {
        symbol.starts_with("swift_")
    }

    /// Whether control never comes back from it.
    pub fn never_returns(self) -> bool {
        matches!(self, Self::Abort | Self::DeadMethod)
    }

    /// The register in which a form such as `objc_retain_x19` takes its object.
    pub(super) fn object_register(symbol: &str) -> Option<Register> {
        symbol.rsplit_once("_x")?.1.parse().ok().map(Register)
    }

    /// Whether a symbol is the slow path that only `swift_retainDirect` and its kin call.
    pub(super) fn is_slow_path(symbol: &str) -> bool {
        symbol.ends_with("_preservemost")
    }

    /// The compiler's helper that looks up the conformances of a class or a metatype (`lib/IRGen/GenCast.cpp`).
    /// It takes the value, its type, a superclass if its name says so, and as many protocols as its name says.
    fn of_cast_helper(name: &str) -> Option<Self> {
        let (count, form) = name.strip_prefix("dynamic_cast_existential_")?.split_once('_')?;
        let first = if form.starts_with("superclass") { 3 } else { 2 };
        Some(Self::Cast(CastTo::Protocols { first, count: count.parse().ok()? }))
    }

    fn of_library(mangled: &str) -> Option<Self> {
        // The rest of a function's family, such as its default arguments and closures, shares its start.
        if !["F", "fC", "FTj"].iter().any(|end| mangled.ends_with(end)) {
            return None;
        }
        if mangled.starts_with("s17_assertionFailure") || mangled.starts_with("s18_fatalErrorMessage") {
            return Some(Self::Abort);
        }
        let in_foundation =
            mangled.strip_prefix("10Foundation").or(mangled.strip_prefix("20FoundationEssentials"));
        if in_foundation.is_some_and(|name| CODERS.iter().any(|coder| name.starts_with(coder))) {
            return Some(Self::IndirectCast(Caster::Codable));
        }
        CASTERS
            .iter()
            .find(|(start, _)| mangled.starts_with(start))
            .map(|(_, caster)| Self::IndirectCast(*caster))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_retain_and_release_is_known() {
        for (start, runtime) in [
            ("swift_retain", Runtime::Retain),
            ("swift_bridgeObjectRetain", Runtime::Retain),
            ("swift_release", Runtime::Release),
            ("swift_bridgeObjectRelease", Runtime::Release),
        ] {
            for form in ["", "_n", "_x20", "Direct", "Direct_x1", "_preservemost"] {
                assert_eq!(Runtime::of(&format!("{start}{form}")), Some(runtime), "{start}{form}");
            }
        }
        assert_eq!(Runtime::of("swift_nonatomic_release_n"), Some(Runtime::Release));
        assert_eq!(Runtime::of("swift_retainCount"), None);
    }

    #[test]
    fn the_name_of_a_cast_helper_places_its_protocols() {
        for (name, first, count) in
            [("1_conditional", 2, 1), ("2_class_unconditional", 2, 2), ("3_superclass_conditional", 3, 3)]
        {
            let cast = Runtime::Cast(CastTo::Protocols { first, count });
            assert_eq!(Runtime::of(&format!("dynamic_cast_existential_{name}")), Some(cast));
        }
    }
}
