//! Zips, universal files and whatever else is dropped.
#![no_main]

#[path = "../../tests/mutation/exercise.rs"]
mod exercise;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Some(app) = exercise::open(bytes) {
        app.summary();
    }
});
