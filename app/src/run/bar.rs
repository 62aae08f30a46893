//! The ways to move through a run, and to choose a stretch of it.

use std::time::Duration;

use leptos::prelude::*;
use leptos::task::spawn_local_scoped_with_cancellation;
use swiftscope_model::{
    Choice, Goal, Grain, MOST_RUN_STEPS, Request, Response, RunRequest, RunStart, format,
};

use crate::route::use_router;
use crate::session::use_session;
use crate::stage::Timeline;
use crate::ui::{Icon, Menu, Segmented};

const GRAINS: [(Grain, &str); 3] =
    [(Grain::Line, "Line"), (Grain::Event, "Event"), (Grain::Instruction, "Instruction")];

#[component]
pub(super) fn Bar(start: StoredValue<RunStart>, total: Memo<usize>, step: Memo<usize>) -> impl IntoView {
    let (router, session, owner) = (use_router(), use_session(), StoredValue::new(Owner::new()));
    let (grain, backwards) = (router.select(|route| route.grain()), RwSignal::new(false));
    let miss = RwSignal::new(String::new());
    let seek = move |goal: Goal, name: &'static str| {
        let (grain, from, backwards) =
            (grain.get_untracked(), step.get_untracked(), backwards.get_untracked());
        let request = RunRequest::Seek { start: start.get_value(), grain, from, goal, backwards };
        let work = async move {
            let text = match session.answer(Request::Run(request)).await {
                Ok(Response::Step(Some(step))) => {
                    return router.replace(|route| {
                        route.step = step;
                        if let Goal::Grain(grain) = goal {
                            route.set_grain(grain);
                        }
                    });
                }
                Ok(_) => format!("No {} {name}.", if backwards { "earlier" } else { "later" }),
                Err(reason) => reason,
            };
            miss.set(text);
            set_timeout(move || _ = miss.try_set(String::new()), Duration::from_secs(3));
        };
        owner.get_value().with(|| spawn_local_scoped_with_cancellation(work));
    };
    let button = move |goal, label: &'static str, name| {
        view! { <button class="button quiet" on:click=move |_| seek(goal, name)>{label}</button> }.into_any()
    };
    let on_step = Callback::new(move |step| router.replace(|route| route.step = step));
    let into = move |_| {
        let next = step.get().saturating_add_signed(if backwards.get() { -1 } else { 1 });
        on_step.run(next.min(total.get().saturating_sub(1)));
    };
    let choices = GRAINS.map(|(grain, label)| Choice::new(grain.to_string(), label)).to_vec();
    let chosen = Signal::derive(move || grain.get().to_string());
    let on_choose = move |key: String| seek(Goal::Grain(key.parse().unwrap_or_default()), "step");
    view! {
        <Timeline steps=total step on_step />
        <div class="run-bar">
            <Segmented label="Step by" choices chosen on_choose />
            <div role="group" aria-label="Step">
                {button(Goal::Over, "Over", "step")}
                <button class="button quiet" on:click=into>"Into"</button>
                {button(Goal::Out, "Out", "step in a caller")}
            </div>
            <div role="group" aria-label="Jump">
                <span>{move || if backwards.get() { "Last" } else { "Next" }}</span>
                {button(Goal::Allocation, "Allocation", "allocation")}
                {button(Goal::DynamicCall, "Dynamic call", "dynamic call")}
                {button(Goal::Free, "Free", "free")}
            </div>
            <button
                class="button quiet"
                aria-pressed=move || backwards.get().to_string()
                on:click=move |_| backwards.update(|it| *it = !*it)
            >
                <Icon name="back" />"Backwards"
            </button>
            <span role="status">{miss}</span>
            <Stretch total step />
        </div>
    }
}

/// Says which steps Pin and Export take, and changes that.
#[component]
fn Stretch(total: Memo<usize>, step: Memo<usize>) -> impl IntoView {
    let router = use_router();
    let window = router.select(move |route| route.window(total.get()));
    let label = Signal::derive(move || {
        let [first, last] = [window.get().start + 1, window.get().end].map(|it| format::count(it as u64));
        format!("Steps {first}–{last}")
    });
    let set = move |steps| router.replace(|route| route.set_stretch(steps));
    let begin = move |_| set(Some(step.get()..window.get().end));
    let end = move |_| {
        let (end, chosen) = (step.get() + 1, router.now().stretch().filter(|it| it.start <= step.get()));
        set(Some(chosen.unwrap_or(window.get()).start.max(end.saturating_sub(MOST_RUN_STEPS))..end));
    };
    view! {
        <Menu icon="filter" label class="upward run-stretch">
            <p class="note">"Pin and Export take these steps."</p>
            <button class="menu-item" on:click=begin>"Start at this step"</button>
            <button class="menu-item" on:click=end>"End at this step"</button>
            <button class="menu-item" on:click=move |_| set(None)>"Reset"</button>
        </Menu>
    }
}
