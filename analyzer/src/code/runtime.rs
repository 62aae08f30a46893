//! The functions of the runtime and the standard library that the analyses know by name.

/// What a call to a known function does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runtime {
    /// Adds to a reference count.
    Retain,
    /// Takes from a reference count.
    Release,
    /// `swift_allocObject`.
    AllocateObject,
    /// Any other allocation on the heap.
    Allocate,
    /// Sends an Objective-C message.
    Message,
    /// Touches the pages of a large allocation on the stack, and keeps every register.
    Probe,
    /// Never returns.
    Abort,
    /// Casts, to the type or protocol in the argument at that position.
    Cast(u8),
    /// Is library code that casts its argument.
    IndirectCast(Caster),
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
        if let Some(name) = symbol.strip_prefix("swift_") {
            return Self::of_swift(name.strip_prefix("nonatomic_").unwrap_or(name));
        }
        if let Some(name) = symbol.strip_prefix("objc_") {
            return Self::of_objc(name);
        }
        Some(match symbol.trim_start_matches('_') {
            // Unoptimized code calls these helpers of the compiler's, which look up the conformance.
            "dynamic_cast_existential_1_conditional" | "dynamic_cast_existential_1_unconditional" => {
                Self::Cast(2)
            }
            "chkstk_darwin" | "chkstk" | "probestack" => Self::Probe,
            "malloc"
            | "calloc"
            | "realloc"
            | "malloc_type_malloc"
            | "malloc_type_calloc"
            | "malloc_type_realloc"
            | "posix_memalign"
            | "aligned_alloc"
            | "Znwm"
            | "Znam"
            | "Block_copy" => Self::Allocate,
            "abort"
            | "exit"
            | "stack_chk_fail"
            | "assert_rtn"
            | "assert_fail"
            | "cxa_throw"
            | "cxa_rethrow"
            | "Unwind_Resume"
            | "ZSt9terminatev"
            | "clang_call_terminate"
            | "longjmp" => Self::Abort,
            _ => return None,
        })
    }

    fn of_swift(name: &str) -> Option<Self> {
        Some(match name.strip_suffix("_n").unwrap_or(name) {
            "retain"
            | "bridgeObjectRetain"
            | "unknownObjectRetain"
            | "errorRetain"
            | "unownedRetainStrong" => Self::Retain,
            "release" | "bridgeObjectRelease" | "unknownObjectRelease" | "errorRelease" => Self::Release,
            "allocObject" => Self::AllocateObject,
            "allocBox" | "allocError" | "slowAlloc" | "bufferAllocate" | "coroFrameAlloc" => Self::Allocate,
            "unexpectedError" | "deletedMethodError" | "errorInMain" => Self::Abort,
            "dynamicCast" => Self::Cast(3),
            "dynamicCastMetatypeToObjectConditional" | "dynamicCastMetatypeToObjectUnconditional" => {
                return None;
            }
            name if name.starts_with("dynamicCast") && name.contains("ObjCProtocol") => Self::Cast(2),
            name if name.starts_with("dynamicCast") || name.starts_with("conformsToProtocol") => {
                Self::Cast(1)
            }
            name if name.starts_with("retain_") => Self::Retain,
            name if name.starts_with("release_") => Self::Release,
            _ => return None,
        })
    }

    fn of_objc(name: &str) -> Option<Self> {
        Some(match name {
            "alloc" | "allocWithZone" | "alloc_init" | "opt_new" => Self::Allocate,
            "exception_throw" | "exception_rethrow" | "terminate" => Self::Abort,
            "claimAutoreleasedReturnValue" => Self::Retain,
            _ if name.starts_with("msgSend") => Self::Message,
            _ if name.starts_with("retain") => Self::Retain,
            _ if name.starts_with("release") => Self::Release,
            _ => return None,
        })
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
