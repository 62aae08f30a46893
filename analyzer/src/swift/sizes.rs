//! The sizes that the runtime fixes for 64-bit platforms.

/// The size of a pointer.
pub const WORD: u64 = 8;
/// The size of an existential container's buffer (`NumWords_ValueBuffer` in `ABI/MetadataValues.h`).
pub const INLINE_BUFFER: u64 = 3 * WORD;
/// The metadata pointer and the reference counts that start every Swift object (`shims/HeapObject.h`).
pub const OBJECT_HEADER: u64 = 2 * WORD;
/// The private storage at the start of a default actor (`NumWords_DefaultActor` in `ABI/MetadataValues.h`).
pub const ACTOR_STORAGE: u64 = 12 * WORD;
/// Swift aligns nothing to more than this (`MaximumAlignment` in `ABI/MetadataValues.h`).
pub const MAX_ALIGNMENT: u64 = 16;
/// Counts of extra inhabitants stop here (`MaxNumExtraInhabitants` in `ABI/MetadataValues.h`).
pub const MAX_EXTRA_INHABITANTS: u32 = 0x7fff_ffff;

/// The bits that no pointer to a Swift object sets (`SWIFT_ABI_*_SWIFT_SPARE_BITS_MASK` in `shims/System.h`).
pub fn pointer_spare_bits(is_x86_64: bool) -> u64 {
    if is_x86_64 { 0xff00_0000_0000_0007 } else { 0xf000_0000_0000_0007 }
}

/// How many low addresses are never mapped (`SWIFT_ABI_*_LEAST_VALID_POINTER` in `shims/System.h`).
pub fn pointer_extra_inhabitants(is_apple: bool) -> u32 {
    if is_apple { MAX_EXTRA_INHABITANTS } else { 4096 }
}
