//! Light and dark. `boot.js` applies the saved choice, or the system's, before the first paint.

use leptos::prelude::*;
use wasm_bindgen::prelude::*;

use crate::browser;

const STORAGE_KEY: &str = "swiftscope-theme";

/// Which theme is on. Whatever draws with colours read from the style sheet subscribes to it.
#[derive(Clone, Copy)]
pub struct Theme {
    is_dark: RwSignal<bool>,
}

/// The page's theme.
pub fn use_theme() -> Theme {
    expect_context()
}

impl Theme {
    pub(super) fn start() -> Self {
        let applied = document().document_element().and_then(|root| root.get_attribute("data-theme"));
        let theme = Self { is_dark: RwSignal::new(applied.as_deref() == Some("dark")) };
        if let Some(system) = system() {
            let follow = Closure::<dyn Fn()>::new(move || {
                if browser::stored(STORAGE_KEY).is_none() {
                    theme.apply(system_is_dark());
                }
            });
            system.set_onchange(Some(follow.into_js_value().unchecked_ref()));
        }
        theme
    }

    /// Whether the dark theme is on.
    pub fn is_dark(self) -> bool {
        self.is_dark.get()
    }

    /// Changes to the other theme.
    pub fn toggle(self) {
        let is_dark = !self.is_dark.get_untracked();
        self.apply(is_dark);
        // Only a departure from the system is saved. Where storage is forbidden, it lasts until a reload.
        if let Some(storage) = browser::storage() {
            let _ = if is_dark == system_is_dark() {
                storage.remove_item(STORAGE_KEY)
            } else {
                storage.set_item(STORAGE_KEY, name(is_dark))
            };
        }
    }

    fn apply(self, is_dark: bool) {
        if let Some(root) = document().document_element() {
            let _ = root.set_attribute("data-theme", name(is_dark));
        }
        self.is_dark.set(is_dark);
    }
}

fn name(is_dark: bool) -> &'static str {
    if is_dark { "dark" } else { "light" }
}

fn system() -> Option<web_sys::MediaQueryList> {
    window().match_media("(prefers-color-scheme: dark)").ok().flatten()
}

fn system_is_dark() -> bool {
    system().is_some_and(|system| system.matches())
}
