//! Two builds side by side. The other is opened in a worker of its own, and hands over its saved report.

mod builds;
mod changes;
mod invitation;
mod relink;

use std::sync::Arc;

use leptos::prelude::*;
use swiftscope_model::{CompareQuery, Comparison, ImageId, ReportRequest, Request};
use swiftscope_state::Slot;

use crate::list::OwnModules;
use crate::session::{OpenApp, use_opener, use_session};
use crate::shell::FileButton;
use crate::ui::{Icon, Name, Prose, WorkStatus};

/// Compares some images of the open app with another build of it.
#[component]
pub fn Compare(images: Vec<ImageId>) -> impl IntoView {
    let other = use_opener().session(Slot::Other);
    let body = move || match use_session().app.get().zip(other.app.get()) {
        None => view! { <invitation::Invitation /> }.into_any(),
        Some((own_app, other_app)) => {
            view! { <Compared images=images.clone() own_app other_app /> }.into_any()
        }
    };
    view! {
        <article class="pane overview compare" aria-label="Compare" tabindex="0">{body}</article>
    }
}

#[component]
fn Compared(images: Vec<ImageId>, own_app: Arc<OpenApp>, other_app: Arc<OpenApp>) -> impl IntoView {
    let (session, opener, own_modules) = (use_session(), use_opener(), expect_context::<OwnModules>());
    let (other, is_newer) =
        (opener.session(Slot::Other), Memo::new(move |_| opener.with(|it| it.other_is_newer)));
    let (main, candidates) = (images[0], images.clone());
    let ordered = Memo::new(move |_| {
        opener.with(|it| candidates.iter().copied().find(|id| it.order_file(*id).is_some()))
    });
    let saved = other.ask::<String>(move || Some(Request::Report(ReportRequest::Save(None))));
    let query = Callback::new(move |()| {
        // The first image is the one that is held against its order file.
        let others = images.iter().copied().filter(|id| Some(*id) != ordered.get());
        Some(CompareQuery {
            images: ordered.get().into_iter().chain(others).collect(),
            other: saved.value.get()?,
            other_is_new: is_newer.get(),
            is_relink: ordered.read().is_some(),
            modules: own_modules.get(),
        })
    });
    let asked =
        session.ask::<Comparison>(move || Some(Request::Report(ReportRequest::Compare(query.run(())?))));

    let apps = StoredValue::new([own_app, other_app]);
    let in_order = move || {
        let [own, other_app] = apps.get_value();
        if is_newer.get() { [own, other_app] } else { [other_app, own] }
    };
    let title = move || {
        let [old, new] = in_order().map(|app| app.summary.name.clone());
        view! { <Name text=old /><span role="img" aria-label="to">"→"</span><Name text=new /> }
    };
    let about = move || {
        let mut roles = ["The open app", "The build that you added"];
        roles.rotate_left((!is_newer.get()).into());
        let apps = in_order();
        // Two builds of one name are told apart by their UUIDs.
        let are_namesakes = apps[0].summary.name == apps[1].summary.name;
        [0, 1].map(|side| match are_namesakes {
            true => format!("{}, `{}`", roles[side], apps[side].build),
            false => roles[side].into(),
        })
    };
    let position = move |side: usize| {
        let pair = &asked.value.get()?.images[0];
        let name = &[&pair.old, &pair.new][side].as_ref()?.name;
        in_order()[side].summary.images.iter().position(|image| image.name == *name)
    };
    let relinked = Memo::new(move |_| Some((is_newer.get(), position(0), position(1)?)));
    let order_lines = move |(other_is_newer, older, newer): (bool, Option<ImageId>, ImageId)| {
        let (old, new) = if other_is_newer { (session, other) } else { (other, session) };
        let own_image = ordered.get().unwrap_or(main);
        view! {
            {older.map(|older| view! { <relink::CodePagesCard builds=[(old, older), (new, newer)] own_image /> })}
            <relink::OrderLines session=new image=newer own_image />
        }
    };
    let shown = move |comparison: Arc<Comparison>| {
        let warning = |text: &String| {
            let text = text.clone();
            view! { <p class="callout warning"><Icon name="warning" /><span><Prose text /></span></p> }
        };
        view! {
            {comparison.warnings.iter().map(warning).collect_view()}
            {builds::totals(&comparison, untrack(about))}
            {builds::changed_images(&comparison)}
        }
    };
    let has_answer = Memo::new(move |_| asked.value.read().is_some());
    view! {
        <header class="pane-head">
            <div class="heading"><h1>{title}</h1></div>
            <div class="order-controls">
                <button class="button" on:click=move |_| opener.change(|it| it.other_is_newer ^= true)>"Swap"</button>
                <FileButton label="Choose another build…" />
            </div>
        </header>
        <WorkStatus work=saved.work />
        <WorkStatus work=asked.work />
        {move || asked.value.get().map(shown)}
        <Show when=move || has_answer.get()>
            <changes::Changes comparison=asked.value query />
            {move || asked.value.get().and_then(|it| it.images[0].relink.clone()).map(relink::pages)}
            {move || asked.value.get().and_then(|it| builds::scans(&it))}
            {move || relinked.get().map(order_lines)}
        </Show>
    }
}
