//! Keeps the [`Route`] and the browser's history in step.

use std::sync::Arc;
use std::time::Duration;

use leptos::ev;
use leptos::prelude::*;
use swiftscope_model::{ImageId, Link};
use swiftscope_state::OpenApp;
pub use swiftscope_state::{Origin, Route, Screen};
use wasm_bindgen::JsValue;

use crate::ui::Notices;

/// Safari refuses over 100 changes of address in 10 seconds, and past 200 Chromium ignores links as well.
/// A held key would get there.
const MOST_REPLACEMENTS_A_SECOND: u32 = 8;

/// Reads and changes the page's [`Route`]. A plain `<a href>` to a [`Route::href`] works too.
#[derive(Clone, Copy)]
pub struct Router {
    route: RwSignal<Route>,
    app: RwSignal<Option<Arc<OpenApp>>>,
    /// The latest route into an app, which the tour and the landing page lead back to.
    in_app: RwSignal<Route>,
    recent_replacements: StoredValue<u32>,
    /// The address, if the route has moved on from it.
    stale_address: StoredValue<Option<String>>,
}

fn address() -> String {
    window().location().hash().unwrap_or_default()
}

/// Where one of the analyzer's links leads from `start`, in an app that need not be open.
pub fn following(start: &Route, link: &Link) -> Route {
    let mut route = start.following(link);
    if route.screen == Screen::Conformances {
        crate::conformances::aim(&mut route, link.item.kind);
    }
    route
}

/// The page's router.
pub fn use_router() -> Router {
    expect_context()
}

impl Router {
    /// Starts from the address bar, and follows it from now on.
    pub fn start(app: RwSignal<Option<Arc<OpenApp>>>, notices: Notices) -> Self {
        let router = Self {
            route: RwSignal::default(),
            app,
            in_app: RwSignal::default(),
            recent_replacements: StoredValue::new(0),
            stale_address: StoredValue::new(None),
        };
        let read_address = move || {
            let (route, fault) = Route::parse(&address());
            router.set(route);
            if let Some(part) = fault {
                notices.warn("Part of this link was ignored", format!("“{part}” means nothing here."));
                router.record(false);
            }
        };
        read_address();
        window_event_listener(ev::hashchange, move |_| read_address());
        router
    }

    /// One part of the route, which notifies only when that part changes.
    pub fn select<T>(self, part: impl Fn(&Route) -> T + Send + Sync + 'static) -> Memo<T>
    where
        T: PartialEq + Send + Sync + 'static,
    {
        Memo::new(move |_| self.route.with(&part))
    }

    /// One of the route's options.
    pub fn option(self, key: &'static str) -> Memo<Option<String>> {
        self.select(move |route| route.options.get(key).cloned())
    }

    /// The route as it is now, without subscribing to it.
    pub fn now(self) -> Route {
        self.route.get_untracked()
    }

    /// The start of a screen of the open app, on the images and modules that were last on show.
    pub fn start_of(self, screen: Screen) -> Route {
        let (Some(app), last) = (self.app.get_untracked(), self.in_app.read_untracked()) else {
            return Route::default().to(screen);
        };
        if app.answers(&last) { last.to(screen) } else { app.route(screen) }
    }

    /// The image of the selected row or of the heatmap.
    pub fn image(self) -> Memo<ImageId> {
        self.select(move |route| self.app.get().map_or(0, |app| app.image(route)))
    }

    /// The images that were last on show.
    pub fn images(self) -> Vec<ImageId> {
        let route = self.start_of(Screen::Overview);
        self.app.get_untracked().map(|app| app.images(&route)).unwrap_or_default()
    }

    /// Makes `image` that of the route's row or heatmap.
    pub fn aim(self, route: &mut Route, image: ImageId) {
        if let Some(app) = self.app.get_untracked() {
            app.aim(route, image);
        }
    }

    /// The address of this screen, for one image alone.
    pub fn href_of_image(self, image: ImageId) -> String {
        let image = self.app.get_untracked().and_then(|app| app.key_of(image).map(Into::into));
        Route { image, process: None, ..self.start_of(self.now().screen) }.href()
    }

    /// The address of one of the analyzer's links. It changes with the ticked modules, which it carries on.
    pub fn href(self, link: &Link) -> String {
        self.in_app.track();
        self.leading_to(link).href()
    }

    /// Follows one of the analyzer's links.
    pub fn follow(self, link: &Link) {
        self.go(|route| *route = self.leading_to(link));
    }

    fn leading_to(self, link: &Link) -> Route {
        let mut route = following(&self.start_of(Screen::Overview), link);
        self.aim(&mut route, link.item.image);
        route
    }

    /// Moves to a new place, which Back returns from.
    pub fn go(self, change: impl FnOnce(&mut Route)) {
        self.change(change, true);
    }

    /// Changes the present place: for steps and keystrokes, which would flood the history.
    pub fn replace(self, change: impl FnOnce(&mut Route)) {
        self.change(change, false);
    }

    fn set(self, route: Route) {
        let start = route.to(Screen::Overview);
        if route.screen.shows_app() && *self.in_app.read_untracked() != start {
            self.in_app.set(start);
        }
        self.route.set(route);
    }

    fn change(self, change: impl FnOnce(&mut Route), push: bool) {
        let mut route = self.now();
        change(&mut route);
        if self.route.with_untracked(|old| *old != route) {
            if push {
                self.catch_up();
            }
            self.set(route);
            if push || self.recent_replacements.get_value() < MOST_REPLACEMENTS_A_SECOND {
                self.record(push);
            } else {
                self.stale_address.set_value(Some(address()));
            }
        }
    }

    /// Writes a replacement that was held back, unless the user has gone elsewhere since.
    fn catch_up(self) {
        if self.stale_address.get_value() == Some(address()) {
            self.record(false);
        }
    }

    fn record(self, push: bool) {
        let Ok(history) = window().history() else { return };
        let href = self.route.with_untracked(Route::href);
        self.stale_address.set_value(None);
        if push {
            let _ = history.push_state_with_url(&JsValue::NULL, "", Some(&href));
        } else {
            let _ = history.replace_state_with_url(&JsValue::NULL, "", Some(&href));
            *self.recent_replacements.write_value() += 1;
            let expire = move || {
                *self.recent_replacements.write_value() -= 1;
                self.catch_up();
            };
            set_timeout(expire, Duration::from_secs(1));
        }
    }
}
