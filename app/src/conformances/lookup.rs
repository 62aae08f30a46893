//! `as?` on the heatmap: the runtime's search, with the image as linked racing the image ordered.

use std::sync::Arc;

use leptos::prelude::*;
use swiftscope_model::{Heatmap, Lookup, LookupPhase, LookupQuery, Ordering, Request, Touch, format};

use super::lookup_choice::{CastFields, use_cast};
use super::state::{ORDERINGS, State, names};
use super::verdict::{ScenarioPicker, use_scenario};
use crate::browser;
use crate::page_grid::{Highlight, PageGrid, TableForm};
use crate::route::use_router;
use crate::session::use_session;
use crate::stage::Timeline;
use crate::ui::{Prose, WorkStatus};

/// How long the sweep takes to catch up with a step.
const SWEEP_MILLISECONDS: f64 = 1400.0;

const PHASES: [(LookupPhase, &str); 5] = [
    (LookupPhase::Cast, "Cast"),
    (LookupPhase::Dyld, "dyld’s table"),
    (LookupPhase::Cache, "Runtime cache"),
    (LookupPhase::Scan, "Scan"),
    (LookupPhase::Result, "Answer"),
];

#[component]
pub(super) fn LookupScene(state: State, heatmap: Memo<Arc<Heatmap>>) -> impl IntoView {
    let (cast, scenario) = (use_cast(state), use_scenario(heatmap));
    let asked = use_session().ask::<Lookup>(move || {
        let (type_name, protocol) = cast.get()?;
        Some(Request::Lookup(LookupQuery {
            pages: state.pages.get(),
            type_name,
            protocol,
            scenario: scenario.get()?.key,
        }))
    });
    view! {
        <div class="lookup-controls">
            <CastFields image=state.image.get_untracked() cast />
            <ScenarioPicker heatmap scenario />
        </div>
        <WorkStatus work=asked.work />
        {move || asked.value.get().map(|lookup| view! { <Player lookup heatmap /> })}
    }
}

#[component]
fn Player(lookup: Arc<Lookup>, heatmap: Memo<Arc<Heatmap>>) -> impl IntoView {
    let router = use_router();
    let steps = lookup.steps.len();
    let step = router.select(move |route| route.step.min(steps.saturating_sub(1)));
    let on_step = Callback::new(move |step| router.replace(|route| route.step = step));
    let conditions = (!lookup.conditions.is_empty()).then(|| {
        let text = format!(
            "This conformance is conditional. It holds only where `{}`.",
            lookup.conditions.join("`, `")
        );
        view! { <p class="callout"><Prose text /></p> }
    });
    let found = lookup
        .found
        .as_ref()
        .map(|link| view! { <a href=router.href(link)>"See the conformance that answers."</a> });
    let told = lookup.clone();
    let caption =
        move || told.steps.get(step.get()).map(|step| view! { <Prose text=step.caption.clone() /> });
    view! {
        <LookupPicture lookup heatmap step />
        <p class="lookup-caption" aria-live="polite">{caption}</p>
        <Timeline steps step on_step />
        {conditions}
        <p class="note">
            "A page lights up when the scan first reads it, and a ring marks a record that matches. dyld’s \
             table and the cache are modelled. "
            {found}
        </p>
        <TableForm grid=Signal::derive(move || Arc::new(heatmap.read().grid.clone())) />
    }
}

/// One step of a lookup: its phase, and the pages touched so far under two orderings.
#[component]
pub fn LookupPicture(
    lookup: Arc<Lookup>,
    heatmap: Memo<Arc<Heatmap>>,
    #[prop(into)] step: Signal<usize>,
) -> impl IntoView {
    let has_table = lookup.has_dyld_table;
    let lookup = StoredValue::new(lookup);
    let now = Memo::new(move |_| lookup.read_value().steps.get(step.get()).cloned());
    let scanned = sweep_to(Memo::new(move |_| now.get().map_or(0, |now| now.scanned)));
    let phase = move |(phase, label): (LookupPhase, &'static str)| {
        let is_absent = phase == LookupPhase::Dyld && !has_table;
        let state = move || match phase {
            LookupPhase::Dyld if is_absent => "not this image".into(),
            LookupPhase::Cache => now.get().and_then(|now| now.cached).unwrap_or("empty".into()),
            LookupPhase::Scan => format::counted(scanned.get().into(), "record"),
            _ => String::new(),
        };
        let current = move || now.get().is_some_and(|now| now.phase == phase).then_some("step");
        view! {
            <li aria-current=current class:absent=is_absent>
                <b>{label}</b>
                <span>{move || view! { <Prose text=state() /> }}</span>
            </li>
        }
    };
    let after = Memo::new(move |_| match heatmap.read().verdict.reachable {
        Ordering::Before => Ordering::Descriptors,
        reachable => reachable,
    });
    let lane = move |ordering| view! { <Lane lookup heatmap ordering scanned /> };
    view! {
        <ol class="phases">{PHASES.map(phase).into_iter().collect_view()}</ol>
        <div class="race">{lane(Ordering::Before)}{move || lane(after.get())}</div>
    }
}

/// The scan under one ordering.
#[component]
fn Lane(
    lookup: StoredValue<Arc<Lookup>>,
    heatmap: Memo<Arc<Heatmap>>,
    ordering: Ordering,
    scanned: Memo<u32>,
) -> impl IntoView {
    let sweep = lookup.read_value().sweeps.iter().find(|sweep| sweep.ordering == ordering).cloned();
    let (touches, matches) = sweep.map(|sweep| (sweep.touches, sweep.matches)).unwrap_or_default();
    let so_far = move |all: Vec<Touch>| {
        Memo::new(move |_| {
            all.iter()
                .filter(|touch| touch.record < scanned.get())
                .map(|touch| touch.page)
                .collect::<Vec<_>>()
        })
    };
    let (touched, ringed) = (so_far(touches), so_far(matches));
    let highlight = Signal::derive(move || Some(Highlight::Pages(touched.read().iter().copied().collect())));
    let grid = Memo::new(move |_| Arc::new(heatmap.read().grid.clone()));
    let count = move || touched.read().len() as u64;
    let share = move || {
        format!("{:.1}%", count() as f64 * 100.0 / grid.read().figures.scan_pages.before.max(1) as f64)
    };
    let standing = move || match (ordering, heatmap.read().verdict.reachable) {
        (Ordering::Before, _) => "",
        (_, Ordering::Before) => " in theory",
        _ => " predicted",
    };
    view! {
        <section class="lane" aria-label=names(&ORDERINGS, ordering).1>
            <header>
                <h2>{names(&ORDERINGS, ordering).1}<small>{standing}</small></h2>
                <p>
                    <strong>{move || format::count(count())}</strong>
                    {move || if count() == 1 { " page touched" } else { " pages touched" }}
                </p>
            </header>
            <span class="meter"><i style:width=share></i></span>
            <PageGrid grid ordering height=220.0 highlight ringed />
        </section>
    }
}

/// A count that runs up to `goal`, and jumps back to it.
fn sweep_to(goal: Memo<u32>) -> Memo<u32> {
    let shown = RwSignal::new(goal.get_untracked());
    let (frame, start) =
        (Trigger::new(), Memo::new(move |_| (goal.get(), shown.get_untracked(), browser::now())));
    Effect::new(move || {
        frame.track();
        let (goal, from, since) = start.get();
        let share = (browser::now() - since) / SWEEP_MILLISECONDS;
        if goal <= from || share >= 1.0 || browser::reduced_motion() {
            return shown.set(goal);
        }
        shown.set(from + (f64::from(goal - from) * share) as u32);
        if let Ok(next) = request_animation_frame_with_handle(move || frame.notify()) {
            on_cleanup(move || next.cancel());
        }
    });
    Memo::new(move |_| shown.get())
}
