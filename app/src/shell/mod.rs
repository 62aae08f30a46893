//! What surrounds every view: the bars, the landing page, and the ways to open files.

mod attachments;
mod drop;
mod landing;
mod scope;
mod side_bar;
mod theme;
mod top_bar;

use std::time::Duration;

pub use drop::FileButton;
use leptos::prelude::*;
use swiftscope_model::{Contents, ImageId, ListKind};
use swiftscope_state::InputId;
pub use theme::use_theme;

use crate::compare::Compare;
use crate::conformances::Conformances;
use crate::explorer::Explorer;
use crate::launch::Launch;
use crate::list::OwnModules;
use crate::overview::{NeedsBinary, Overview};
use crate::profile::Profile;
use crate::route::{Router, Screen};
use crate::run::Run;
use crate::session::{Client, Opener, Sample, Session, use_session};
use crate::tour::{Order, Tour};
use crate::ui::{self, NoticeBoard, Notices};

/// What fills the window. It is built anew whenever this changes, so no view outlives its app or its images.
#[derive(Clone, Debug, PartialEq)]
enum Content {
    Landing,
    Tour,
    App { input: InputId, build: String, images: Vec<ImageId>, screen: Screen },
}

/// The whole page.
#[component]
pub fn Shell() -> impl IntoView {
    let notices = Notices::default();
    provide_context(notices);
    let session = Session::new();
    provide_context(session);
    let router = Router::start(session.app, notices);
    provide_context(router);
    let order = Order::restore(notices);
    provide_context(order);
    provide_context(Opener::start(session, router, notices, order));
    provide_context(OwnModules::of(router));
    provide_context(theme::Theme::start());
    ui::close_menus_when_left();
    request_animation_frame(|| set_timeout(Client::warm_up, Duration::ZERO));

    let content = router.select(move |route| match (route.screen, session.app.get()) {
        (Screen::Tour, _) => Content::Tour,
        (screen, Some(app)) if screen.shows_app() && app.answers(route) => {
            Content::App { input: app.input, build: app.build.clone(), images: app.images(route), screen }
        }
        _ => Content::Landing,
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
    // These two say for themselves what they could not look at.
    let is_summary = |content: &Content| {
        matches!(content, Content::App { screen: Screen::Overview | Screen::Compare, .. })
    };
    let warns = Memo::new(move |_| shows_app.get() && !content.with(is_summary));
    let scrolls = ui::Scrolls::default();
    let view = move || {
        let content = content.get();
        notices.clear_news();
        scrolls.switch_to(is_summary(&content).then(|| format!("{content:?}")));
        show(content)
    };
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
                {move || warns.get().then(attachments::LeftOut)}
                {view}
            </main>
        </div>
        <div class="floating">
            <NoticeBoard notices />
            <drop::LoadingCards />
        </div>
        <drop::DropTarget />
    }
}

fn show(content: Content) -> AnyView {
    let (images, screen) = match content {
        Content::Landing => return landing::Landing().into_any(),
        Content::Tour => return Tour().into_any(),
        Content::App { images, screen, .. } => (images, screen),
    };
    let explore = |kind| view! { <Explorer images=images.clone() kind /> }.into_any();
    match screen {
        Screen::Home | Screen::Tour | Screen::Overview => view! { <Overview images /> }.into_any(),
        Screen::Compare => view! { <Compare images=images.clone() /> }.into_any(),
        Screen::Profile => Profile().into_any(),
        _ if untrack(|| use_session().contents()) != Contents::Binary => NeedsBinary().into_any(),
        Screen::Conformances => view! { <Conformances images=images.clone() /> }.into_any(),
        Screen::Launch => view! { <Launch images=images.clone() /> }.into_any(),
        Screen::Run => Run().into_any(),
        Screen::Types => explore(ListKind::Types),
        Screen::Dispatch => explore(ListKind::Dispatch),
        Screen::Functions => explore(ListKind::Functions),
        Screen::Casts => explore(ListKind::Casts),
        Screen::Closures => explore(ListKind::Closures),
    }
}
