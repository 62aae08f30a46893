//! Conformances and their descriptors, pages, order files and lookups.
#![no_main]

#[path = "../../tests/mutation/exercise.rs"]
mod exercise;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Some(app) = exercise::open(bytes) {
        exercise::pages(&app);
        exercise::list(&app, swiftscope_model::ListKind::Conformances, 3, bytes.len());
    }
});
