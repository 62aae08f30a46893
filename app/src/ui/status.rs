//! Progress, and what went wrong.

use leptos::prelude::*;
use swiftscope_model::Progress;

use crate::session::{Status, Work};

/// A task, a bar and a way to stop it.
#[component]
pub fn ProgressLine(#[prop(into)] progress: Signal<Progress>, on_cancel: Callback<()>) -> impl IntoView {
    let task =
        move || progress.with(|it| if it.task.is_empty() { "Working".into() } else { it.task.clone() });
    let share = move || progress.with(|it| (it.total > 0).then(|| (it.done * 100 / it.total).to_string()));
    view! {
        <div class="progress-line">
            <span>{task}"…"</span>
            <progress max="100" value=share aria-label=task></progress>
            <button class="button" on:click=move |_| on_cancel.run(())>"Cancel"</button>
        </div>
    }
}

/// Shows a question's progress once it is slow, or why it has no answer. Otherwise it shows nothing.
#[component]
pub fn WorkStatus(work: Work) -> impl IntoView {
    let progress = Signal::derive(move || match work.status.get() {
        Status::Working(progress) => progress,
        _ => Progress::default(),
    });
    // Progress must not rebuild the line, or its Cancel button could never be clicked.
    let phase = Memo::new(move |_| match work.status.get() {
        Status::Working(_) => Status::Working(Progress::default()),
        other => other,
    });
    let again = move |label| view! { <button class="button" on:click=move |_| work.retry()>{label}</button> };
    move || match phase.get() {
        Status::Idle => ().into_any(),
        Status::Working(_) => {
            let on_cancel = Callback::new(move |()| work.cancel());
            view! { <div class="work working"><ProgressLine progress on_cancel /></div> }.into_any()
        }
        Status::Failed(reason) => {
            view! { <div class="work failed" role="alert"><p>{reason}</p>{again("Try again")}</div> }
                .into_any()
        }
        Status::Cancelled => {
            view! { <div class="work"><p>"Cancelled."</p>{again("Resume")}</div> }.into_any()
        }
    }
}
