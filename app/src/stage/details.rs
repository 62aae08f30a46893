//! Whether scenes show offsets, byte counts and instructions. The choice holds for every stage, and is kept.

use std::sync::LazyLock;

use leptos::prelude::*;

use crate::browser;

const STORAGE_KEY: &str = "swiftscope-details";

static IS_ON: LazyLock<ArcRwSignal<bool>> =
    LazyLock::new(|| ArcRwSignal::new(browser::stored(STORAGE_KEY).is_some()));

/// Whether the reader has turned the details on.
pub fn shows_details() -> bool {
    IS_ON.get()
}

/// Turns the details on or off.
pub fn toggle_details() {
    IS_ON.update(|is_on| *is_on = !*is_on);
    let _ = browser::storage().map(|storage| match IS_ON.get_untracked() {
        true => storage.set_item(STORAGE_KEY, "on"),
        false => storage.remove_item(STORAGE_KEY),
    });
}
