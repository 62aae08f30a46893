//! The list of views.

use leptos::prelude::*;

use crate::route::{Route, Screen, use_router};
use crate::session::use_session;
use crate::ui::Icon;

const SCREENS: [Screen; 11] = [
    Screen::Overview,
    Screen::Launch,
    Screen::Profile,
    Screen::Conformances,
    Screen::Types,
    Screen::Dispatch,
    Screen::Functions,
    Screen::Closures,
    Screen::Run,
    Screen::Compare,
    Screen::Tour,
];

#[component]
pub(super) fn SideBar() -> impl IntoView {
    let (router, session) = (use_router(), use_session());
    let current =
        router.select(|route| if route.screen == Screen::Casts { Screen::Functions } else { route.screen });
    let link = move |screen: Screen| {
        let href = router.select(move |_| {
            session.app.track();
            if screen.shows_app() { router.start_of(screen) } else { Route::default().to(screen) }.href()
        });
        view! {
            <a href=href aria-current=move || (current.get() == screen).then_some("page")>
                <Icon name=screen.key() />
                <span>{screen.title()}</span>
            </a>
        }
    };
    view! { <nav class="side-bar" aria-label="Views">{SCREENS.map(link).into_iter().collect_view()}</nav> }
}
