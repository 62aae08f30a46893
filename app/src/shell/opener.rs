//! Opens what is dropped, picked or linked to, and moves the route to match.

use std::time::Duration;

use leptos::ev;
use leptos::prelude::*;
use web_sys::DragEvent;

use crate::route::{Origin, Route, Router, Screen};
use crate::session::{Client, Dropped, Outcome, Sample, Session, picked_files};
use crate::ui::{Icon, Name, Notices, ProgressLine};

#[derive(Clone, Copy)]
pub(super) struct Opener {
    session: Session,
    router: Router,
    notices: Notices,
}

impl Opener {
    pub fn start(session: Session, router: Router, notices: Notices) -> Self {
        let opener = Self { session, router, notices };
        let wanted = router.select(|route| (route.origin.clone(), route.arch));
        Effect::new(move || {
            wanted.read();
            untrack(|| opener.open_linked());
        });
        let lacks_image = router.select(move |route| {
            let app =
                session.app.get().filter(|app| route.origin.as_ref().is_none_or(|it| *it == app.origin));
            app.is_some_and(|app| route.image >= app.summary.images.len())
        });
        Effect::new(move || {
            if lacks_image.get() {
                notices.warn(
                    "This link is to another build",
                    "The app has no such image, so its first is shown.",
                );
                router.replace(|route| *route = Route { image: 0, ..route.to(route.screen) });
            }
        });
        opener
    }

    /// Opens the sample or slice that the route names. A private file must have been dropped.
    fn open_linked(self) {
        let Route { origin: Some(origin), arch, .. } = self.router.now() else { return };
        let done = move |outcome| {
            if outcome == Outcome::Unchanged {
                self.return_to_open_app();
            }
        };
        match (self.session.app.get().filter(|app| app.origin == origin), &origin) {
            (Some(app), _) if app.arch == arch => {}
            (Some(_), _) | (None, Origin::File(_)) => self.session.reopen(&origin, arch, done),
            (None, Origin::Sample(key)) => match Sample::of(&origin) {
                Some(sample) => self.session.open_sample(sample, arch, done),
                None => {
                    self.notices
                        .warn("This link is out of date", format!("There is no sample called “{key}”."));
                    self.return_to_open_app();
                }
            },
        }
    }

    fn return_to_open_app(self) {
        self.router.replace(|route| match self.session.app.get_untracked() {
            Some(app) if route.origin.as_ref() == Some(&app.origin) => route.arch = app.arch,
            _ => *route = Route::default(),
        });
    }

    fn open(self, files: Vec<Dropped>) {
        self.notices.clear();
        let route = self.router.now();
        let open = self.session.app.with_untracked(|app| app.as_ref().map(|app| app.origin.clone()));
        // The app that a link asks for, and the slice with it.
        let awaited = route.origin.filter(|origin| Some(origin) != open.as_ref());
        let arch = route.arch.filter(|_| awaited.is_some());
        self.session.open(files, arch, move |outcome| {
            set_timeout(Client::warm_up, Duration::from_secs(1));
            let Some(app) = self.session.app.get_untracked().filter(|_| outcome == Outcome::Opened) else {
                // The drop may have interrupted a sample, which is then no longer on its way.
                if matches!(awaited, Some(Origin::Sample(_))) {
                    self.return_to_open_app();
                }
                return;
            };
            if awaited.as_ref() != Some(&app.origin) {
                let origin = Some(app.origin.clone());
                self.router.go(|route| {
                    *route = Route { screen: Screen::Overview, origin, arch, ..Route::default() }
                });
            }
        });
    }
}

/// A button that opens the browser's file picker.
#[component]
pub fn FileButton(
    label: &'static str,
    /// Further classes, such as `primary`.
    #[prop(optional)]
    class: &'static str,
    /// Whether to pick a folder.
    #[prop(optional)]
    folder: bool,
    /// Takes the files; by default they become the open app.
    #[prop(optional)]
    on_files: Option<UnsyncCallback<Vec<Dropped>>>,
) -> impl IntoView {
    let opener: Opener = expect_context();
    let on_change = move |event: ev::Event| {
        let files = picked_files(&event_target(&event));
        match on_files {
            _ if files.is_empty() && !folder => {}
            Some(on_files) => on_files.run(files),
            None => opener.open(files),
        }
    };
    let input = view! { <input class="unseen" type="file" multiple on:change=on_change /> };
    view! { <label class=format!("button {class}")>{label}{input.attr("webkitdirectory", folder)}</label> }
}

/// Makes the whole window take drops. An element that takes its own prevents the event's default.
#[component]
pub(super) fn DropTarget() -> impl IntoView {
    let opener: Opener = expect_context();
    // Entering a child comes before leaving its parent, so this is zero only outside the window.
    let depth = RwSignal::new(0_u32);
    let files_of =
        |event: &DragEvent| event.data_transfer().filter(|it| it.types().includes(&"Files".into(), 0));
    window_event_listener(ev::dragenter, move |event| {
        if files_of(&event).is_some() {
            *depth.write() += 1;
        }
    });
    window_event_listener(ev::dragleave, move |_| depth.update(|depth| *depth = depth.saturating_sub(1)));
    window_event_listener(ev::dragover, move |event| {
        if files_of(&event).is_some() {
            event.prevent_default();
        }
    });
    window_event_listener(ev::drop, move |event| {
        depth.set(0);
        let Some(transfer) = files_of(&event).filter(|_| !event.default_prevented()) else { return };
        event.prevent_default();
        opener.session.gather(&transfer, move |files| opener.open(files));
    });
    view! {
        <div class="drop-veil" class:shown=move || { depth.get() > 0 } aria-hidden="true">
            <p><Icon name="drop" />"Drop to open. It stays on this computer."</p>
        </div>
    }
}

/// What a session is opening, with a way to stop it.
#[component]
pub fn LoadingCard(session: Session) -> impl IntoView {
    let name = Memo::new(move |_| session.loading.with(|it| it.as_ref().map(|it| it.name.clone())));
    let progress = Signal::derive(move || session.loading.get().map(|it| it.progress).unwrap_or_default());
    let on_cancel = Callback::new(move |()| session.cancel());
    move || {
        name.get().map(|text| {
            view! {
                <div class="loading-card" role="status">
                    <h2><Name text /></h2>
                    <ProgressLine progress on_cancel />
                </div>
            }
        })
    }
}
