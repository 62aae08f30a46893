//! The build that the open app is compared with, and the ways to give one.

use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::DragEvent;

use crate::conformances::read_order_file;
use crate::session::{Dropped, Outcome, SAMPLES, Sample, Session, use_session};
use crate::shell::FileButton;
use crate::ui::{Icon, Notices};

/// The order file that the newer build was linked with.
#[derive(Clone)]
pub(super) struct OrderText {
    pub name: String,
    pub text: String,
}

/// It lasts across views, so that Back returns from a change's scene to the comparison.
#[derive(Clone, Copy)]
pub struct OtherBuild {
    pub(super) session: Session,
    /// Whether it is the newer of the two.
    pub(super) is_new: RwSignal<bool>,
    pub(super) order_file: RwSignal<Option<OrderText>>,
    notices: Notices,
}

impl OtherBuild {
    /// None yet.
    pub fn start(notices: Notices) -> Self {
        Self {
            session: Session::new(),
            is_new: RwSignal::new(true),
            order_file: RwSignal::new(None),
            notices,
        }
    }

    /// Takes a drop away from the window, which would open it in place of the app.
    pub(super) fn take_drop(self, event: &DragEvent) {
        let Some(transfer) = event.data_transfer().filter(|it| it.types().includes(&"Files".into(), 0))
        else {
            return;
        };
        event.prevent_default();
        self.session.gather(&transfer, move |files| self.take(files));
    }

    /// Opens files as the other build, or as its names. One among them called `*.order` is the order file.
    pub(super) fn take(self, files: Vec<Dropped>) {
        self.notices.clear();
        let is_order_file = |file: &Dropped| !file.path.contains('/') && file.path.ends_with(".order");
        let (order_files, files): (Vec<_>, Vec<_>) = files.into_iter().partition(is_order_file);
        let has_order_file = !order_files.is_empty();
        self.take_order_file(order_files);
        if !files.is_empty() || !has_order_file {
            self.session.open(files, None, move |outcome| self.guess_order(outcome));
        }
    }

    pub(super) fn take_order_file(self, files: Vec<Dropped>) {
        let Some(Dropped { path, blob }) = files.into_iter().next() else { return };
        spawn_local(async move {
            match read_order_file(&blob).await {
                Ok(text) => self.order_file.set(Some(OrderText { name: path, text })),
                Err(reason) => self.notices.fail(format!("{path} was not read"), reason),
            }
        });
    }

    /// A saved report is usually the baseline, and a binary the new build.
    fn guess_order(self, outcome: Outcome) {
        if let Some(app) = self.session.app.get_untracked().filter(|_| outcome == Outcome::Opened) {
            self.is_new.set(app.summary.contents == swiftscope_model::Contents::Binary);
        }
    }
}

/// Asks for the other build.
#[component]
pub(super) fn Invitation() -> impl IntoView {
    let other: OtherBuild = expect_context();
    let on_files = UnsyncCallback::new(move |files| other.take(files));
    let open = use_session().app.get_untracked();
    let name = open.as_ref().map(|app| app.summary.name.clone());
    // The teaching samples are two builds of one source.
    let is_teaching = |sample: &&Sample| sample.key.starts_with("teaching-");
    let twin = open.and_then(|app| Sample::of(&app.origin)).filter(is_teaching).and_then(|open| {
        let twin = SAMPLES.iter().filter(is_teaching).find(|sample| sample.key != open.key)?;
        let compare =
            move |_| other.session.open_sample(twin, None, move |outcome| other.guess_order(outcome));
        Some(view! { <button class="link" on:click=compare>"Compare with “"{twin.title}"”"</button> })
    });
    view! {
        <header class="heading">
            <h1>"Compare"</h1>
            <p>"What was added, removed or grew, and whether the linker obeyed."</p>
        </header>
        <section class="drop-zone" aria-label="Open another build">
            <Icon name="compare" />
            <h2>"Drop another build of "{name}</h2>
            <p>"An older or a newer one, or a saved report. For a relinked build, add its order file."</p>
            <div class="actions">
                <FileButton label="Choose files…" class="primary" on_files />
                <FileButton label="Choose a folder…" folder=true on_files />
            </div>
            {twin}
        </section>
    }
}
