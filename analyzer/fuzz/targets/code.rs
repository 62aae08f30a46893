//! Instructions, unwind tables, casts and closures.
#![no_main]

#[path = "../../tests/mutation/exercise.rs"]
mod exercise;

use swiftscope_model::ListKind::{Casts, Closures, Functions};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| exercise::lists_of(bytes, &[Functions, Casts, Closures]));
