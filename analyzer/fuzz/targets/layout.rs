//! Reflection records and the layouts computed from them.
#![no_main]

#[path = "../../tests/mutation/exercise.rs"]
mod exercise;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| exercise::lists_of(bytes, &[swiftscope_model::ListKind::Types]));
