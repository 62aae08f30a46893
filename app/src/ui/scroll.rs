//! Returning to a long view at the place where it was left.

use std::collections::BTreeMap;

use leptos::prelude::*;
use web_sys::Element;

/// Frames without work after which a view is taken to have its full height.
const QUIET_FRAMES: u32 = 10;

/// How far each view was scrolled.
#[derive(Clone, Copy, Default)]
pub struct Scrolls {
    left_at: StoredValue<BTreeMap<String, i32>>,
    shown: StoredValue<Option<String>>,
}

/// On a narrow screen the page scrolls as a whole.
fn scrollers() -> impl Iterator<Item = Element> {
    document().query_selector("main > .pane").ok().flatten().into_iter().chain(document().scrolling_element())
}

impl Scrolls {
    /// Notes the place in the view that is about to go. The next one returns to its own, if it has a name.
    pub fn switch_to(self, view: Option<String>) {
        if let Some(left) = self.shown.get_value() {
            self.left_at.write_value().insert(left, scrollers().map(|it| it.scroll_top()).sum());
        }
        self.shown.set_value(view.clone());
        if let Some(top) = view.as_ref().and_then(|view| self.left_at.read_value().get(view).copied()) {
            self.restore(view, top, QUIET_FRAMES);
        }
    }

    /// The view grows as its answers arrive, so this tries until there is room.
    fn restore(self, view: Option<String>, top: i32, frames_left: u32) {
        request_animation_frame(move || {
            if frames_left == 0 || self.shown.get_value() != view {
                return;
            }
            scrollers().for_each(|it| it.set_scroll_top(top));
            if scrollers().all(|it| it.scroll_top() < top) {
                let is_working = matches!(document().query_selector("main .working"), Ok(Some(_)));
                self.restore(view, top, if is_working { QUIET_FRAMES } else { frames_left - 1 });
            }
        });
    }
}
