//! Objective-C metadata, vtables and witness tables.
#![no_main]

#[path = "../../tests/mutation/exercise.rs"]
mod exercise;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| exercise::lists_of(
    bytes,
    &[swiftscope_model::ListKind::Dispatch]
));
