//! Link maps as names for a stripped binary, and the same text as an order file to merge.
#![no_main]

#[path = "../../tests/mutation/exercise.rs"]
mod exercise;

use swiftscope_analyzer::job::finish;
use swiftscope_model::{Linker, Request};

const STRIPPED: [&[u8]; 2] = [
    include_bytes!("../../../fixtures/formats/built/arm64-stripped"),
    include_bytes!("../../../fixtures/formats/built/elf-x86_64-stripped"),
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for stripped in STRIPPED.into_iter().filter_map(exercise::open) {
        if let Ok(named) = finish(async |job| stripped.with_names(exercise::dropped(bytes), job).await) {
            let merge = Some(String::from_utf8_lossy(bytes).into());
            exercise::ask(&named, Request::OrderFile { image: 0, linker: Linker::Lld, merge });
        }
    }
});
