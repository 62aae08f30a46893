//! Where in the tour the reader is, as the route says it: `#/tour?item=CHAPTER&scene=STOP&step=2`.

use leptos::prelude::*;
use swiftscope_tour::{CHAPTERS, Stop};

use super::Order;
use crate::route::{Route, Router, Screen};
use crate::stage::Stride;
use crate::ui::Notices;

/// Stands for the running order in place of a chapter.
const OWN: &str = "mine";
/// The option that turns presenter mode on.
const PRESENT: &str = "present";
/// Its value in the speaker's window.
const SPEAKER: &str = "speaker";

/// One slide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Place {
    /// A chapter and one of its stops.
    Stop(usize, usize),
    /// A slide of the running order.
    Own(usize),
}

impl Place {
    fn of(route: &Route) -> Option<Self> {
        let (chapter, stop) = (route.item.as_deref(), route.scene.as_deref());
        if chapter == Some(OWN) {
            return stop
                .map_or(Some(0), |number| number.parse::<usize>().ok()?.checked_sub(1))
                .map(Self::Own);
        }
        let chapter = chapter.map_or(Some(0), |key| CHAPTERS.iter().position(|it| it.key == key))?;
        let stop = stop.map_or(Some(0), |key| CHAPTERS[chapter].stops.iter().position(|it| it.key == key))?;
        Some(Self::Stop(chapter, stop))
    }

    /// Sends `route` to the first step here.
    pub fn aim(self, route: &mut Route) {
        let (item, scene) = match self {
            Self::Stop(chapter, stop) => {
                (CHAPTERS[chapter].key, CHAPTERS[chapter].stops[stop].key.to_owned())
            }
            Self::Own(index) => (OWN, (index + 1).to_string()),
        };
        (route.item, route.scene, route.step) = (Some(item.into()), Some(scene), 0);
    }

    /// The stop, if this is one.
    pub fn stop(self) -> Option<&'static Stop> {
        let Self::Stop(chapter, stop) = self else { return None };
        CHAPTERS.get(chapter)?.stops.get(stop)
    }

    /// The slide after this one, where the running order has `own_slides`.
    pub fn next(self, own_slides: usize) -> Option<Self> {
        match self {
            Self::Stop(chapter, stop) => [Self::Stop(chapter, stop + 1), Self::Stop(chapter + 1, 0)]
                .into_iter()
                .find(|it| it.stop().is_some()),
            Self::Own(index) => (index + 1 < own_slides).then_some(Self::Own(index + 1)),
        }
    }

    /// The slide before this one.
    pub fn previous(self) -> Option<Self> {
        match self {
            Self::Stop(0, 0) | Self::Own(0) => None,
            Self::Stop(chapter, 0) => Some(Self::Stop(chapter - 1, CHAPTERS[chapter - 1].stops.len() - 1)),
            Self::Stop(chapter, stop) => Some(Self::Stop(chapter, stop - 1)),
            Self::Own(index) => Some(Self::Own(index - 1)),
        }
    }
}

/// Moves between slides and steps.
#[derive(Clone, Copy)]
pub struct Navigator {
    /// The slide that the route asks for, or the nearest that there is.
    pub place: Memo<Place>,
    /// Whether presenter mode is on.
    pub is_presenting: Memo<bool>,
    router: Router,
    order: Order,
    notices: Notices,
}

impl Navigator {
    /// Follows the route, and says so when it names no slide.
    pub fn new(router: Router, order: Order, notices: Notices) -> Self {
        let asked = router.select(Place::of);
        let place = Memo::new(move |_| match asked.get() {
            Some(Place::Own(index)) => Place::Own(index.min(order.len().saturating_sub(1))),
            other => other.unwrap_or(Place::Stop(0, 0)),
        });
        Effect::new(move || {
            // A link to another screen arrives before this one is gone.
            if asked.get().is_none() && router.now().screen == Screen::Tour {
                notices.warn(
                    "This link is out of date",
                    "The tour has no such stop, so it starts at the beginning.",
                );
                router.replace(|route| Place::Stop(0, 0).aim(route));
            }
        });
        let wants_presenter = router.option(PRESENT);
        let is_presenting = Memo::new(move |_| {
            wants_presenter.read().is_some() && (place.get().stop().is_some() || order.len() > 0)
        });
        Self { place, is_presenting, router, order, notices }
    }

    /// Whether this is the speaker's window.
    pub fn is_speaker(self) -> bool {
        self.router.now().options.get(PRESENT).is_some_and(|mode| mode == SPEAKER)
    }

    /// Opens the speaker's window at this step.
    pub fn open_speaker(self) {
        let mut route = self.router.now();
        route.set_option(PRESENT, Some(SPEAKER.into()));
        let size = "popup,width=1100,height=680";
        if !matches!(
            window().open_with_url_and_target_and_features(&route.href(), SPEAKER, size),
            Ok(Some(_))
        ) {
            self.notices.warn("The speaker’s window was blocked", "Allow pop-up windows for this page.");
        }
    }

    /// The slide that a digit stands for: a chapter of the tour, or a slide of the running order.
    pub fn numbered(self, number: usize) -> Option<Place> {
        let index = number.checked_sub(1)?;
        match self.place.get() {
            Place::Own(_) => (index < self.order.len()).then_some(Place::Own(index)),
            Place::Stop(..) => (index < CHAPTERS.len()).then_some(Place::Stop(index, 0)),
        }
    }

    /// Goes to a step of any slide.
    pub fn show_at(self, place: Place, step: usize) {
        self.router.replace(|route| {
            place.aim(route);
            route.step = step;
        });
    }

    /// The link to the start of a slide.
    pub fn href(self, place: Place) -> String {
        let mut route = self.router.now();
        place.aim(&mut route);
        route.href()
    }

    /// Goes to the start of a slide.
    pub fn show(self, place: Place) {
        self.router.replace(|route| place.aim(route));
    }

    /// Goes to a step of this slide.
    pub fn show_step(self, step: usize) {
        if self.router.now().screen == Screen::Tour {
            self.router.replace(|route| route.step = step);
        }
    }

    /// The slide next to this one.
    pub fn neighbour(self, stride: Stride) -> Option<Place> {
        match stride {
            Stride::Back => self.place.get().previous(),
            Stride::Forward => self.place.get().next(self.order.len()),
        }
    }

    /// Goes on to the next slide's first step, or back to the last step of the one before.
    pub fn leave(self, stride: Stride) {
        let Some(place) = untrack(|| self.neighbour(stride)) else { return };
        self.show_at(place, if stride == Stride::Back { u16::MAX.into() } else { 0 });
    }

    /// Turns presenter mode on or off, and the full screen with it.
    pub fn present(self, on: bool) {
        self.notices.clear();
        self.router.go(|route| route.set_option(PRESENT, on.then(|| "1".into())));
        set_full_screen(on);
    }
}

/// Where the browser allows it; presenter mode fills the window either way.
pub fn set_full_screen(on: bool) {
    match document().document_element() {
        Some(root) if on => drop(root.request_fullscreen()),
        _ if document().fullscreen_element().is_some() => document().exit_fullscreen(),
        _ => {}
    }
}
