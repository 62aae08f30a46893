//! Sizes that the standard library and the calling convention fix.

/// An array's storage has a count and a capacity between its object header and its elements
/// (`_SwiftArrayBodyStorage` in `shims/GlobalObjects.h`).
pub const ARRAY_HEADER: u64 = 32;
/// The most bytes of UTF-8 that a string keeps inline (`SmallString.swift`).
pub const SMALL_STRING: u64 = 15;
/// What the stack pointer is a multiple of at a call (`MaximumAlignment` in `ABI/MetadataValues.h`).
pub const STACK_ALIGNMENT: u64 = 16;
