//! The speaker's running order, which the browser keeps from one visit to the next.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use js_sys::Array;
use leptos::ev::MouseEvent;
use leptos::prelude::*;
use leptos::task::spawn_local;
use swiftscope_tour::{OrderError, RunningOrder, Slide};
use web_sys::Blob;

use super::Place;
use crate::browser::{self, Pacer};
use crate::route::{Route, Router, Screen};
use crate::ui::{Icon, Notices};

const STORAGE_KEY: &str = "swiftscope-running-order";
/// Holds what the order was before its latest removal.
const UNDO_KEY: &str = "swiftscope-running-order-undo";
/// No browser's local storage holds more bytes, so a longer order is not even written out.
const MOST_KEPT: usize = 5 << 20;

/// A slide and its text in a file, so that a change to one slide costs little however many there are.
#[derive(Clone)]
pub(super) struct Entry {
    slide: Arc<Slide>,
    json: Arc<str>,
}

impl From<Slide> for Entry {
    fn from(slide: Slide) -> Self {
        Self { json: slide.to_json().into(), slide: Arc::new(slide) }
    }
}

/// The page's one running order.
#[derive(Clone, Copy)]
pub struct Order {
    current: RwSignal<Vec<Entry>>,
    /// What it was before each removal since the last other change. The latest outlasts a reload.
    before_loss: RwSignal<Vec<Vec<Entry>>>,
    /// Whether what the browser has kept is still being read.
    pub(super) is_restoring: RwSignal<bool>,
    notices: Notices,
}

/// The page's running order.
pub(super) fn use_order() -> Order {
    expect_context()
}

/// The slides of a file, read a few at a time.
async fn read(text: &str) -> Result<Vec<Entry>, OrderError> {
    let (pacer, mut entries) = (Pacer::new(), Vec::new());
    for slide in RunningOrder::read(text, async || pacer.pause().await).await?.slides {
        pacer.pause().await;
        entries.push(slide.into());
    }
    Ok(entries)
}

impl Order {
    /// Starts from what the browser has kept.
    pub fn restore(notices: Notices) -> Self {
        let (current, before_loss, is_restoring) =
            (RwSignal::default(), RwSignal::default(), RwSignal::new(true));
        let order = Self { current, before_loss, is_restoring, notices };
        let [kept, before] = [STORAGE_KEY, UNDO_KEY].map(browser::stored);
        spawn_local(async move {
            if let Some(text) = before {
                before_loss.set(Vec::from_iter(read(&text).await));
            }
            if let Some(text) = kept {
                match read(&text).await {
                    Ok(entries) => current.write().splice(..0, entries).for_each(drop),
                    Err(error) => notices.warn("Your running order was not restored", error.to_string()),
                }
            }
            is_restoring.set(false);
        });
        // Otherwise the next change here would overwrite those made in another tab.
        window_event_listener(leptos::ev::storage, move |event| {
            let Some(text) = event.new_value().filter(|_| event.key().as_deref() == Some(STORAGE_KEY)) else {
                return;
            };
            spawn_local(async move {
                let is_latest = |_: &_| browser::stored(STORAGE_KEY).as_ref() == Some(&text);
                if let Some(theirs) = read(&text).await.ok().filter(is_latest) {
                    before_loss.set(Vec::new());
                    current.set(theirs);
                }
            });
        });
        order
    }

    pub(super) fn len(self) -> usize {
        self.current.read().len()
    }

    pub(super) fn slide(self, index: usize) -> Option<Arc<Slide>> {
        Some(Arc::clone(&self.current.read().get(index)?.slide))
    }

    /// Saves it among the user's downloads. The file is put together a few slides at a time.
    pub(super) async fn save(self) {
        let (entries, pacer, mut blobs) = (self.current.get_untracked(), Pacer::new(), Vec::new());
        let pieces: Vec<_> = pieces(&entries).collect();
        for some in pieces.chunks(64) {
            blobs.push(Blob::new_with_str_sequence(&Array::of1(&some.concat().into())));
            pacer.pause().await;
        }
        let blobs = blobs.into_iter().collect::<Result<Array, _>>();
        match blobs.and_then(|blobs| Blob::new_with_blob_sequence(&blobs)) {
            Ok(file) => browser::download("running-order.json", &file),
            Err(error) => self.notices.fail("Your running order was not saved", browser::describe(&error)),
        }
    }

    pub(super) fn slides(self) -> Vec<Arc<Slide>> {
        self.current.read_untracked().iter().map(|entry| Arc::clone(&entry.slide)).collect()
    }

    /// Changes the slides. What was removed before that is gone for good.
    pub(super) fn edit(self, change: impl FnOnce(&mut Vec<Entry>)) {
        self.before_loss.set(Vec::new());
        change(&mut self.current.write());
        self.store();
    }

    /// Takes something away, which [`Order::undo`] brings back.
    pub(super) fn cut(self, change: impl FnOnce(&mut Vec<Entry>)) {
        self.before_loss.write().push(self.current.get_untracked());
        change(&mut self.current.write());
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
        if self.is_restoring.get_untracked() {
            return set_timeout(move || self.store(), Duration::from_millis(50));
        }
        let keep = |key, entries: &[Entry]| {
            let fits = entries.iter().map(|entry| entry.json.len()).sum::<usize>() <= MOST_KEPT;
            fits && browser::storage()
                .is_some_and(|storage| storage.set_item(key, &pieces(entries).collect::<String>()).is_ok())
        };
        let _ = browser::storage().map(|storage| storage.remove_item(UNDO_KEY));
        if !keep(STORAGE_KEY, &self.current.read_untracked()) {
            let advice = "It lasts only until you leave this page. Save it as a file.";
            self.notices.warn("This browser cannot keep your running order", advice);
        }
        self.before_loss.read_untracked().last().map(|before| keep(UNDO_KEY, before));
    }

    /// Adds the slides of a file after those that there are, and shows the first of them.
    pub async fn open(self, name: &str, text: &str, router: Router) {
        match read(text.trim_start_matches('\u{feff}')).await {
            Ok(entries) => {
                let first = untrack(|| self.len());
                self.edit(|own| own.extend(entries));
                router.go(|route| {
                    *route = Route::default().to(Screen::Tour);
                    Place::Own(first).aim(route);
                });
            }
            Err(reason) => self.notices.fail(format!("{name} was not opened"), reason.to_string()),
        }
    }
}

impl Entry {
    /// Changes its slide.
    pub(super) fn rewrite(&mut self, change: impl FnOnce(&mut Slide)) {
        let mut slide = Slide::clone(&self.slide);
        change(&mut slide);
        *self = slide.into();
    }
}

fn pieces(entries: &[Entry]) -> impl Iterator<Item = Cow<'_, str>> {
    RunningOrder::pieces(entries.iter().map(|entry| &*entry.json))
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
        order.edit(|slides| slides.push(slide.run(()).into()));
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
