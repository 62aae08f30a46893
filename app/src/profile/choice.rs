//! The thread and the time that count, with the samples over time to choose from.

use leptos::prelude::*;
use swiftscope_model::{Choice as Entry, ProfileChoice, ProfileSummary, Timeline, format};
use web_sys::{Element, PointerEvent};

use super::width;
use crate::session::use_opener;
use crate::ui::Picker;

const MOST_THREADS: usize = 100;

#[component]
pub(super) fn Choice(summary: Memo<Option<ProfileSummary>>) -> impl IntoView {
    let opener = use_opener();
    let choice = Memo::new(move |_| summary.read().as_ref().map(|it| it.choice.clone()).unwrap_or_default());
    let timeline = Memo::new(move |_| summary.read().as_ref()?.timeline.clone());
    let threads = Memo::new(move |_| {
        let summary = summary.read();
        let threads = summary.iter().flat_map(|it| &it.threads).take(MOST_THREADS).map(|thread| Entry {
            key: thread.id.to_string(),
            label: format!("{} ({}), {}", thread.name, thread.id, format::counted(thread.samples, "sample")),
        });
        [Entry { key: String::new(), label: "All".into() }].into_iter().chain(threads).collect::<Vec<_>>()
    });
    let choose_thread = move |key: String| {
        opener.choose_samples(ProfileChoice {
            thread: Some(key).filter(|it| !it.is_empty()),
            ..choice.get_untracked()
        });
    };
    let choose_time = move |[from, to]: [Option<u64>; 2]| {
        opener.choose_samples(ProfileChoice { from, to, ..choice.get_untracked() });
    };
    let ends = Memo::new(move |_| [choice.read().from, choice.read().to]);
    let field = move |(end, label): (usize, &'static str)| {
        let change = move |seconds: f64| {
            let mut ends = ends.get_untracked();
            ends[end] = (seconds >= 0.0).then(|| (seconds * 1e6).round() as u64);
            choose_time(ends);
        };
        let seconds =
            move || ends.get()[end].map(|it| format::seconds(it).replace(" s", "")).unwrap_or_default();
        view! {
            <label>
                {label}
                <input type="number" min="0" step="any" prop:value=seconds placeholder=["start", "end"][end]
                    on:change:target=move |event| change(event.target().value_as_number()) />
                "s"
            </label>
        }
    };
    view! {
        <section class="chosen-samples" aria-label="Thread and time">
            {move || timeline.get().map(|timeline| bars(timeline, ends, choose_time))}
            <div class="fields-row">
                <Show when=move || timeline.read().is_some()>
                    {[(0, "From"), (1, "to")].map(field).into_iter().collect_view()}
                    <button class="link" hidden=move || ends.get() == [None; 2] on:click=move |_| choose_time([None; 2])>"All the time"</button>
                </Show>
                <Show when=move || { threads.read().len() > 2 }>
                    <Picker label="Thread" choices=threads chosen=Signal::derive(move || choice.get().thread.unwrap_or_default()) on_choose=choose_thread />
                </Show>
            </div>
        </section>
    }
}

/// A drag over the bars chooses their time. The fields do the same by keyboard.
fn bars(
    Timeline { interval_microseconds: interval, samples }: Timeline,
    ends: Memo<[Option<u64>; 2]>,
    choose: impl Fn([Option<u64>; 2]) + Copy + 'static,
) -> impl IntoView {
    let (count, tallest) = (samples.len() as u64, samples.iter().copied().max().unwrap_or(0));
    let dragged = RwSignal::new(None::<[u64; 2]>);
    let bar_at = move |event: &PointerEvent| {
        let frame = event_target::<Element>(event).get_bounding_client_rect();
        (((f64::from(event.client_x()) - frame.left()) / frame.width() * count as f64) as u64).min(count - 1)
    };
    let time_of =
        move |[one, other]: [u64; 2]| [one.min(other), one.max(other) + 1].map(|bar| Some(bar * interval));
    let press = move |event: PointerEvent| {
        let _ = event_target::<Element>(&event).set_pointer_capture(event.pointer_id());
        dragged.set(Some([bar_at(&event); 2]));
    };
    let drag = move |event: PointerEvent| {
        dragged.update(|bars| bars.iter_mut().for_each(|bars| bars[1] = bar_at(&event)))
    };
    let release = move |_| {
        dragged.try_update(Option::take).flatten().into_iter().for_each(|bars| choose(time_of(bars)))
    };
    let bar = |(samples, index): (u64, u64)| {
        let is_left_out = move || {
            let [from, to] = dragged.get().map_or_else(|| ends.get(), time_of);
            from.is_some_and(|from| (index + 1) * interval <= from)
                || to.is_some_and(|to| index * interval >= to)
        };
        view! { <span class:left-out=is_left_out><i style:height=width(samples, tallest)></i></span> }
    };
    view! {
        <div class="over-time" aria-hidden="true" on:pointerdown=press on:pointermove=drag on:pointerup=release on:pointercancel=move |_| dragged.set(None)>
            {samples.into_iter().zip(0..).map(bar).collect_view()}
        </div>
        <p class="axis"><span>"0 s"</span><span>"Drag to choose a time"</span><span>{format::seconds(count * interval)}</span></p>
    }
}
