//! Back, forward, play, and a slider with a tick for each step.

use std::time::Duration;

use leptos::ev::PointerEvent;
use leptos::prelude::*;
use swiftscope_model::format;
use web_sys::Element;

use super::{Stride, on_stride};
use crate::ui::Icon;

/// Long enough to watch a change and read its sentence.
const PACE: Duration = Duration::from_millis(3600);
/// More ticks than this could not be told apart.
const MOST_TICKS: usize = 100;
/// The width of the slider's thumb, as the style sheet has it.
const THUMB: f64 = 19.0;

/// Moves through `steps`, by pointer, keyboard or clicker. A screen has one at most, since it takes the keys.
#[component]
pub fn Timeline(
    /// How many there are.
    #[prop(into)]
    steps: Signal<usize>,
    /// From 0.
    #[prop(into)]
    step: Signal<usize>,
    #[prop(into)] on_step: Callback<usize>,
    /// Called on a move back from the first step or on from the last, which otherwise does nothing.
    #[prop(optional, into)]
    on_beyond: Option<Callback<Stride>>,
    /// Receives the position under the pointer while the slider is dragged.
    #[prop(optional)]
    held: RwSignal<Option<f64>>,
) -> impl IntoView {
    let last = Memo::new(move |_| steps.get().saturating_sub(1));
    let step = Memo::new(move |_| step.get().min(last.get()));
    let playing = RwSignal::new(false);
    let target = move |stride| match stride {
        Stride::Back => step.get().checked_sub(1),
        Stride::Forward => Some(step.get() + 1).filter(|&next| next <= last.get()),
    };
    let go = move |stride| {
        playing.set(false);
        match (untrack(|| target(stride)), on_beyond) {
            (Some(target), _) => on_step.run(target),
            (None, Some(on_beyond)) => on_beyond.run(stride),
            (None, None) => {}
        }
    };
    on_stride(go);

    Effect::new(move || {
        if !playing.get() {
            return;
        }
        let Some(next) = target(Stride::Forward) else { return playing.set(false) };
        if let Ok(timer) = set_timeout_with_handle(move || on_step.run(next), PACE) {
            on_cleanup(move || timer.clear());
        }
    });
    let toggle = move |_| {
        if !playing.get_untracked() {
            on_step.run(untrack(|| target(Stride::Forward)).unwrap_or(0));
        }
        playing.update(|playing| *playing = !*playing);
    };

    // A button that is `disabled` would lose the keyboard's focus.
    let button = move |stride, label: &'static str, icon| {
        let is_dead = move || (on_beyond.is_none() && target(stride).is_none()).to_string();
        view! {
            <button class="button" aria-label=label title=label aria-disabled=is_dead on:click=move |_| go(stride)>
                <Icon name=icon />
            </button>
        }
        .into_any()
    };
    let ticks = move || {
        let count = Some(last.get() + 1).filter(|count| *count <= MOST_TICKS).unwrap_or(0);
        (0..count).map(|at| view! { <i class:past=move || at <= step.get()></i> }).collect_view()
    };
    let position = move || {
        format!("{} of {}", format::count(step.get() as u64 + 1), format::count(last.get() as u64 + 1))
    };
    let slide = move |event| {
        playing.set(false);
        on_step.run(event_target_value(&event).parse().unwrap_or(0));
    };
    let scrub = move |event: PointerEvent| {
        let track = event_target::<Element>(&event).get_bounding_client_rect();
        let share = (f64::from(event.client_x()) - track.left() - THUMB / 2.0) / (track.width() - THUMB);
        held.set((event.buttons() == 1).then(|| share.clamp(0.0, 1.0) * last.get() as f64));
    };
    let play_label = move || if playing.get() { "Pause" } else { "Play" };
    view! {
        <div class="timeline" role="group" aria-label="Timeline">
            {button(Stride::Back, "Previous step", "back")}
            <button class="button" aria-label=play_label title=play_label on:click=toggle>
                {move || view! { <Icon name=if playing.get() { "pause" } else { "play" } /> }}
            </button>
            {button(Stride::Forward, "Next step", "forward")}
            <div class="timeline-track">
                <div class="timeline-ticks" aria-hidden="true">{ticks}</div>
                <input
                    type="range"
                    aria-label="Step"
                    aria-valuetext=position
                    min="0"
                    max=last
                    prop:value=move || { last.track(); step.get() }
                    on:input=slide
                    on:pointermove=scrub
                    on:pointerup=move |_| held.set(None)
                    on:pointercancel=move |_| held.set(None)
                    on:blur=move |_| held.set(None)
                />
            </div>
            <span class="timeline-position">{position}</span>
        </div>
    }
}
