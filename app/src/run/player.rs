//! The picture of a run. The worker draws a window of its steps at a time.

use std::sync::Arc;

use leptos::prelude::*;
use swiftscope_model::{Request, RunRequest, RunStart, RunSteps, RunSummary};
use swiftscope_state::excerpt;
use swiftscope_tour::Slide;

use super::bar::Bar;
use crate::explorer::use_source;
use crate::route::use_router;
use crate::session::use_session;
use crate::stage::Figure;
use crate::ui::WorkStatus;

#[component]
pub(super) fn Player(start: RunStart, summary: Arc<RunSummary>) -> impl IntoView {
    let (router, counts, start) = (use_router(), summary.steps, StoredValue::new(start));
    let total = router.select(move |route| counts[route.grain() as usize]);
    let step = router.select(move |route| route.step.min(total.get().saturating_sub(1)));
    let wanted = router.select(move |route| (route.grain(), route.window(total.get())));
    let asked = use_session().ask::<RunSteps>(move || {
        let (grain, steps) = wanted.get();
        Some(Request::Run(RunRequest::Steps(start.get_value(), grain, steps)))
    });
    let window =
        Memo::new(move |old: Option<&_>| asked.value.get().or_else(|| old.cloned()).unwrap_or_default());

    // The picture stays where it is until the window with the wanted step has come.
    let reached = Memo::new(move |old: Option<&usize>| {
        let within =
            step.get().checked_sub(window.read().first).filter(|at| *at < window.read().scene.steps.len());
        within.filter(|_| window.read().grain == wanted.read().0).or(old.copied()).unwrap_or(0)
    });
    let shown = RwSignal::new(reached.get_untracked());
    // A new window opens on the step that it shares with the last, and then plays the way into the next.
    Effect::new(move |before: Option<usize>| {
        let (first, at) = (window.read().first, reached.get());
        if before == Some(first) && at == 1 && shown.get_untracked() > 1 {
            shown.set(0);
            request_animation_frame(move || _ = reached.try_get_untracked().map(|at| shown.try_set(at)));
        } else {
            shown.set(at);
        }
        first + at
    });

    let path = Memo::new(move |_| {
        let steps = &window.read().scene.steps;
        let (before, after) = steps.split_at(steps.len().min(shown.get() + 1));
        before.iter().rev().chain(after).find_map(|step| Some(step.source.as_ref()?.file.clone()))
    });
    let text = use_source(path.into());
    let source = Memo::new(move |_| {
        let path = path.get()?;
        let name = path.rsplit('/').next().unwrap_or_default();
        Some(match text.get() {
            Some(Ok(text)) if fits(&window.read(), &path, &text) => Ok((path, text)),
            Some(Ok(_)) => Err(format!("{name} is stale: it is not the source of this build.")),
            Some(Err(reason)) => Err(format!("{name} {reason}.")),
            None => Err(format!("Drop {name} here to see the source beside the run.")),
        })
    });
    let slide = Memo::new(move |_| {
        let scene = window.read().scene.clone();
        Arc::new(match &*source.read() {
            Some(Ok((path, text))) => Slide::with_source(scene, path, text),
            _ => Slide::of_scene(scene),
        })
    });

    let on_step = Callback::new(move |at: usize| {
        router.replace(|route| route.step = window.read_untracked().first + at);
    });
    let has_steps = Memo::new(move |_| !window.read().scene.steps.is_empty());
    let figure = move || {
        let bar = move || view! { <Bar start total step /> };
        view! { <Figure slide step=shown on_step bar /> }
    };
    let lack = Memo::new(move |_| source.read().as_ref()?.as_ref().err().cloned());
    view! {
        <WorkStatus work=asked.work />
        {move || has_steps.get().then(figure)}
        {move || lack.get().map(|text| view! { <p class="note">{text}</p> })}
    }
}

/// Whether the text has code on every line of that file that the steps run.
fn fits(steps: &RunSteps, path: &str, text: &str) -> bool {
    let lines: Vec<_> = text.lines().collect();
    let mut marked =
        steps.scene.steps.iter().filter_map(|step| step.source.as_ref()).filter(|it| it.file == path);
    marked.all(|marked| excerpt(&lines, marked.line as usize, None, &[]).is_some())
}
