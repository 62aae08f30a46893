//! What is attached to the open app, and what could not be read.

use leptos::prelude::*;
use swiftscope_model::{Refusal, Request, format};
use swiftscope_state::{Attachment, Slot, Workspace};

use crate::session::{Session, use_opener, use_session};
use crate::ui::{Icon, Menu, Name, Prose, RefusalText};

/// A menu of the attachments, each of which can be removed.
#[component]
pub(super) fn Attachments() -> impl IntoView {
    let opener = use_opener();
    let attachments = Memo::new(move |_| opener.with(Workspace::attachments));
    let label = Signal::derive(move || format!("{} attached", attachments.read().len()));
    let row = move |attachment: Attachment| {
        let what = match attachment {
            Attachment::Names { slot: Slot::App, .. } => "Names".into(),
            Attachment::Names { slot: Slot::Other, .. } => "Names for the other build".into(),
            Attachment::Source { .. } => "Source".into(),
            Attachment::CrashReport { .. } => "Crash report".into(),
            Attachment::Profile { .. } => "Profile".into(),
            Attachment::OtherBuild { .. } => "The other build, for Compare".into(),
            Attachment::OrderFile { image, .. } => {
                format!(
                    "Order file for {}",
                    opener.session(Slot::App).image(image).map(|it| it.name).unwrap_or_default()
                )
            }
        };
        let name = attachment.name().to_owned();
        view! {
            <li>
                <div><Name text=name.clone() /><small>{what}</small></div>
                <button class="button quiet" aria-label=format!("Remove {name}") on:click=move |_| opener.remove(&attachment)>
                    <Icon name="close" />
                </button>
            </li>
        }
    };
    view! {
        <Show when=move || !attachments.read().is_empty()>
            <Menu icon="attached" label class="attachments">
                <ul>{move || attachments.get().into_iter().map(row).collect_view()}</ul>
            </Menu>
        </Show>
    }
}

/// Files that were left out, and records that could not be read, in any image of either build.
#[component]
pub(super) fn Problems() -> impl IntoView {
    const MOST_LINES: usize = 200;
    let [own, other] = [Slot::App, Slot::Other].map(|slot| problems_of(use_opener().session(slot)));
    let count = Memo::new(move |_| own.read().len() + other.read().len());
    let label = Signal::derive(move || format::counted(count.get() as u64, "problem"));
    let lines = |lines: Memo<Vec<Refusal>>| {
        let line = |refusal| view! { <li><RefusalText refusal /></li> };
        move || lines.get().into_iter().take(MOST_LINES).map(line).collect_view()
    };
    view! {
        <Show when=move || { count.get() > 0 }>
            <Menu icon="warning" label class="problems">
                <p class="note">"These were left out, and no figure counts them."</p>
                <ul tabindex="0">
                    {lines(own)}
                    <li hidden=move || other.read().is_empty()><b>"In the other build"</b></li>
                    {lines(other)}
                </ul>
            </Menu>
        </Show>
    }
}

/// Says that the app is short of an image, which bears on whatever a view shows.
#[component]
pub(super) fn LeftOut() -> impl IntoView {
    let session = use_session();
    move || {
        let app = session.app.get()?;
        let mut refused = app.summary.refused.iter().filter(|refusal| refusal.lacks_image);
        let text = refused.next()?.message.clone();
        let more = Some(refused.count() as u64).filter(|more| *more > 0);
        let more = more.map(|more| format!(" The problems list {}.", format::counted(more, "more file")));
        Some(view! {
            <p class="callout warning left-out">
                <Icon name="warning" />
                <span><b>"Left out: "</b><Prose text />{more}</span>
            </p>
        })
    }
}

fn problems_of(session: Session) -> Memo<Vec<Refusal>> {
    let records = session.ask::<Vec<String>>(move || Some(Request::AllProblems));
    // Each analysis may come upon more.
    Effect::watch(move || session.analyses_done.track(), move |(), _, _| records.work.retry(), false);
    Memo::new(move |_| {
        let mut lines = session.app.get().map(|app| app.summary.refused.clone()).unwrap_or_default();
        let records = records.value.get().unwrap_or_default();
        lines
            .extend(records.iter().map(|message| Refusal { message: message.clone(), ..Refusal::default() }));
        lines
    })
}
