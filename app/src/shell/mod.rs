//! What surrounds every view: the bars, the landing page, and the ways to open files.

mod landing;
mod opener;
mod side_bar;
mod theme;
mod top_bar;

use std::time::Duration;

use leptos::prelude::*;
use opener::{DropTarget, Opener};
pub use opener::{FileButton, LoadingCard};
use swiftscope_model::{Contents, ImageId, ListKind};
pub use theme::use_theme;

use crate::compare::{Compare, OtherBuild};
use crate::conformances::Conformances;
use crate::explorer::Explorer;
use crate::list::OwnModules;
use crate::overview::{NeedsBinary, Overview};
use crate::route::{Router, Screen};
use crate::session::{Client, Sample, Session, use_session};
use crate::tour::{Order, Tour};
use crate::ui::{self, NoticeBoard, Notices};

/// What fills the window. It is built anew whenever this changes, so no view outlives its app or image.
#[derive(Clone, Copy, PartialEq)]
enum Content {
    Landing,
    Tour,
    App { serial: u32, image: ImageId, screen: Screen },
}

/// The whole page.
#[component]
pub fn Shell() -> impl IntoView {
    let notices = Notices::default();
    provide_context(notices);
    let router = Router::start(notices);
    provide_context(router);
    let session = Session::new();
    provide_context(session);
    provide_context(Opener::start(session, router, notices));
    provide_context(OwnModules::of(session));
    provide_context(OtherBuild::start(notices));
    provide_context(theme::Theme::start());
    provide_context(Order::restore(notices));
    ui::close_menus_when_left();
    request_animation_frame(|| set_timeout(Client::warm_up, Duration::ZERO));

    let content = router.select(move |route| {
        let is_wanted = |origin| route.origin.as_ref().is_none_or(|wanted| wanted == origin);
        match (route.screen, session.app.get()) {
            (Screen::Tour, _) => Content::Tour,
            (screen, Some(app)) if screen != Screen::Home && is_wanted(&app.origin) => {
                let image = if route.image < app.summary.images.len() { route.image } else { 0 };
                Content::App { serial: app.serial, image, screen }
            }
            _ => Content::Landing,
        }
    });
    Effect::new(move || {
        let name = session.app.with(|app| app.as_ref().map(|app| app.summary.name.clone()));
        document().set_title(&match (content.get(), name) {
            (Content::App { screen, .. }, Some(name)) => format!("{} · {name} · Swiftscope", screen.title()),
            (Content::Tour, _) => "Tour · Swiftscope".into(),
            _ => "Swiftscope".into(),
        });
    });
    ui::catch_focus_after(content);
    let is_landing = Memo::new(move |_| content.get() == Content::Landing);
    let shows_app = Memo::new(move |_| matches!(content.get(), Content::App { .. }));
    let caveat = move || session.app.with(|app| Sample::of(&app.as_ref()?.origin)?.caveat);

    view! {
        <div class="shell" class:at-landing=is_landing>
            <ui::SkipButton />
            <top_bar::TopBar shows_app />
            {move || (!is_landing.get()).then(side_bar::SideBar)}
            <main tabindex="-1">
                {move || caveat().filter(|_| shows_app.get()).map(|text| view! {
                    <p class="caveat">{text}</p>
                })}
                {move || show(content.get())}
            </main>
        </div>
        <div class="floating">
            <NoticeBoard notices />
            <LoadingCard session />
        </div>
        <DropTarget />
    }
}

fn show(content: Content) -> AnyView {
    let (image, screen) = match content {
        Content::Landing => return landing::Landing().into_any(),
        Content::Tour => return Tour().into_any(),
        Content::App { image, screen, .. } => (image, screen),
    };
    let explore = |kind| view! { <Explorer image kind /> }.into_any();
    match screen {
        Screen::Home | Screen::Tour | Screen::Overview => view! { <Overview image /> }.into_any(),
        Screen::Compare => view! { <Compare image /> }.into_any(),
        _ if untrack(|| use_session().contents()) != Contents::Binary => NeedsBinary().into_any(),
        Screen::Conformances => view! { <Conformances image /> }.into_any(),
        Screen::Types => explore(ListKind::Types),
        Screen::Dispatch => explore(ListKind::Dispatch),
        Screen::Functions => explore(ListKind::Functions),
        Screen::Casts => explore(ListKind::Casts),
        Screen::Closures => explore(ListKind::Closures),
    }
}
