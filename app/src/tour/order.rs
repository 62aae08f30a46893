//! The speaker's running order, which the browser keeps from one visit to the next.

use std::sync::Arc;
use std::time::Duration;

use leptos::ev::MouseEvent;
use leptos::prelude::*;
use swiftscope_tour::{RunningOrder, Slide};

use super::Place;
use crate::browser;
use crate::route::{Route, Router, Screen};
use crate::ui::{Icon, Notices};

const STORAGE_KEY: &str = "swiftscope-running-order";
/// Holds what the order was before its latest removal.
const UNDO_KEY: &str = "swiftscope-running-order-undo";

/// The page's one running order.
#[derive(Clone, Copy)]
pub struct Order {
    current: RwSignal<RunningOrder>,
    /// What it was before each removal since the last other change. The latest outlasts a reload.
    before_loss: RwSignal<Vec<RunningOrder>>,
    notices: Notices,
}

/// The page's running order.
pub(super) fn use_order() -> Order {
    expect_context()
}

impl Order {
    /// Starts from what the browser has kept.
    pub fn restore(notices: Notices) -> Self {
        let kept = browser::stored(STORAGE_KEY);
        let current = kept.map_or(Ok(RunningOrder::default()), |text| RunningOrder::from_json(&text));
        let current = current.unwrap_or_else(|error| {
            notices.warn("Your running order was not restored", error.to_string());
            RunningOrder::default()
        });
        let before = browser::stored(UNDO_KEY).and_then(|text| RunningOrder::from_json(&text).ok());
        let before_loss = RwSignal::new(Vec::from_iter(before));
        let order = Self { current: RwSignal::new(current), before_loss, notices };
        // Otherwise the next change here would overwrite those made in another tab.
        window_event_listener(leptos::ev::storage, move |event| {
            let text = event.new_value().filter(|_| event.key().as_deref() == Some(STORAGE_KEY));
            if let Some(Ok(theirs)) = text.map(|text| RunningOrder::from_json(&text)) {
                order.before_loss.set(Vec::new());
                order.current.set(theirs);
            }
        });
        order
    }

    pub(super) fn len(self) -> usize {
        self.current.read().slides.len()
    }

    pub(super) fn slide(self, index: usize) -> Option<Arc<Slide>> {
        self.current.read().slides.get(index).cloned().map(Arc::new)
    }

    pub(super) fn to_json(self) -> String {
        self.current.read_untracked().to_json()
    }

    pub(super) fn slides(self) -> Vec<Slide> {
        self.current.get_untracked().slides
    }

    /// Changes the slides. What was removed before that is gone for good.
    pub(super) fn edit(self, change: impl FnOnce(&mut Vec<Slide>)) {
        self.before_loss.set(Vec::new());
        change(&mut self.current.write().slides);
        self.store();
    }

    /// Takes something away, which [`Order::undo`] brings back.
    pub(super) fn cut(self, change: impl FnOnce(&mut Vec<Slide>)) {
        self.before_loss.write().push(self.current.get_untracked());
        change(&mut self.current.write().slides);
        self.store();
    }

    pub(super) fn can_undo(self) -> bool {
        !self.before_loss.read().is_empty()
    }

    pub(super) fn undo(self) {
        let before = self.before_loss.write().pop();
        before.into_iter().for_each(|before| self.current.set(before));
        self.store();
    }

    fn store(self) {
        let is_kept = browser::storage().is_some_and(|storage| {
            let _ = storage.remove_item(UNDO_KEY);
            let is_kept = storage.set_item(STORAGE_KEY, &self.to_json()).is_ok();
            if let Some(before) = self.before_loss.read_untracked().last() {
                let _ = storage.set_item(UNDO_KEY, &before.to_json());
            }
            is_kept
        });
        if !is_kept {
            let advice = "It lasts only until you leave this page. Save it as a file.";
            self.notices.warn("This browser cannot keep your running order", advice);
        }
    }

    /// Adds the slides of a file after those that there are, and shows the first of them.
    pub fn open(self, name: &str, text: &str, router: Router) {
        match RunningOrder::from_json(text) {
            Ok(RunningOrder { slides }) => {
                let first = untrack(|| self.len());
                self.edit(|own| own.extend(slides));
                router.go(|route| {
                    *route = Route::default().to(Screen::Tour);
                    Place::Own(first).aim(route);
                });
            }
            Err(error) => self.notices.fail(format!("{name} was not opened"), error.to_string()),
        }
    }
}

/// A handler of clicks for which a double click is one.
pub(super) fn once(act: impl Fn()) -> impl Fn(MouseEvent) {
    move |event| _ = (event.detail() <= 1).then(&act)
}

/// Adds a slide to the end of the running order.
#[component]
pub fn PinButton(slide: Callback<(), Slide>) -> impl IntoView {
    let order = use_order();
    // A notice would cover the timeline, so the button answers for itself.
    let pinned_as = RwSignal::new(None);
    let pin = once(move || {
        order.edit(|slides| slides.push(slide.run(())));
        pinned_as.set(Some(order.len()));
        set_timeout(move || _ = pinned_as.try_set(None), Duration::from_secs(4));
    });
    let label = move || pinned_as.get().map_or("Pin".into(), |number| format!("Slide {number}, under Tour"));
    view! {
        <button class="button quiet" title="Add to your running order" on:click=pin>
            <Icon name="pin" />
            <span aria-live="polite">{label}</span>
        </button>
    }
}
