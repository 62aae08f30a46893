//! Runs the target that `SWIFTSCOPE_FUZZ_TARGET` names.
#![no_main]

use std::sync::LazyLock;

use swiftscope_analyzer::fuzzing::{TARGETS, Target};

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let wanted = std::env::var("SWIFTSCOPE_FUZZ_TARGET").unwrap_or_default();
    TARGETS.iter().find(|(name, _)| *name == wanted).expect("SWIFTSCOPE_FUZZ_TARGET names no target").1
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    TARGET(bytes);
});
