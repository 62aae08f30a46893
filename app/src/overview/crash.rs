//! The attached crash report: its thread's stack to scale, and the frames on it.

use leptos::prelude::*;
use swiftscope_model::{CrashedThread, FindingItem, FrameRun, Request, RunFrame, format};

use super::card::{amount, item_context, item_name};
use crate::session::{use_opener, use_session};
use crate::ui::{FigureText, Name, Prose, WorkStatus};

/// Beyond this a run's frames would be thinner than the lines between them, so its turns are drawn as one.
const MOST_DRAWN_FRAMES: u64 = 400;

/// How many runs are listed until the rest are asked for.
const FIRST_RUNS: usize = 8;

#[component]
pub(super) fn Crash() -> impl IntoView {
    let opener = use_opener();
    let report = Memo::new(move |_| opener.with(|it| it.crash_report().cloned()));
    let thread = use_session().ask::<CrashedThread>(move || Some(Request::Crash(report.get()?.text.clone())));
    view! {
        <WorkStatus work=thread.work />
        {move || Some(card(report.get()?.name.clone(), &*thread.value.get()?))}
    }
}

fn card(file: String, thread: &CrashedThread) -> impl IntoView + use<> {
    let label = match thread.stack_size {
        Some(size) => format!("of {} in the app’s frames", format::bytes(size)),
        None => "in the app’s frames".into(),
    };
    let (runs, omitted, is_unfolded) = (thread.runs.clone(), thread.omitted, RwSignal::new(false));
    let more = (runs.len() > FIRST_RUNS).then(|| view! {
        <button class="link" aria-expanded=move || is_unfolded.get().to_string() on:click=move |_| is_unfolded.update(|it| *it = !*it)>
            {move || if is_unfolded.get() { "Fewer frames" } else { "All frames" }}
        </button>
    });
    let rows = move || {
        runs.iter().take(if is_unfolded.get() { usize::MAX } else { FIRST_RUNS }).map(run_rows).collect_view()
    };
    let rest = move || {
        let text =
            format!("And {}, which `swiftscope crash` lists.", format::counted(omitted, "outer frame"));
        (is_unfolded.get() && omitted > 0).then(|| view! { <p class="note"><Prose text /></p> })
    };
    view! {
        <section class="finding crash" aria-label="Crash report">
            <header>
                <div>
                    <p class="labels"><Name text=file /></p>
                    <h2><Prose text=thread.title.clone() /></h2>
                </div>
                {amount(thread.taken.clone(), label)}
            </header>
            {picture(thread)}
            <div class="about"><p><Prose text=thread.summary.clone() /></p></div>
            <div class="frames">
                <h3>"Frames, the innermost first"</h3>
                {rows}{rest}
                <p class="actions">{more}</p>
            </div>
        </section>
    }
}

/// The stack from where it starts to where it ended.
fn picture(thread: &CrashedThread) -> impl IntoView + use<> {
    let drawn: u64 = thread.runs.iter().map(FrameRun::bytes).sum();
    let whole = thread.stack_size.unwrap_or(0).max(drawn);
    let width = |bytes: u64| format!("{:.4}%", bytes as f64 * 100.0 / whole as f64);
    let mut frames = Vec::new();
    for run in thread.runs.iter().rev() {
        let fits = run.turns * run.frames.len() as u64 <= MOST_DRAWN_FRAMES;
        let (turns, each) = if fits { (run.turns, 1) } else { (1, run.turns) };
        let sized = (0..turns).flat_map(|_| run.frames.iter().rev()).filter(|frame| frame.bytes() > 0);
        frames.extend(
            sized.map(|frame| view! { <i data-rank=frame.rank style:width=width(frame.bytes() * each)></i> }),
        );
    }
    let key = |(rank, item): (usize, &FindingItem)| {
        view! {
            <span><i data-rank=rank></i><Name text=item.name.clone() /><FigureText figure=item.figure.clone() /><small>{item.note.clone()}</small></span>
        }
    };
    let rest = (whole > drawn).then(|| view! {
        <span><i class="rest"></i>"Not accounted for"<span class="figure">{format::bytes(whole - drawn)}</span></span>
    });
    (whole > 0).then(|| view! {
        <figure>
            <p><span>"Outermost frame"</span><span>{if thread.is_overflow { "The stack ran out here" } else { "Innermost frame" }}</span></p>
            <div class="stack" aria-hidden="true">
                <div><i class="rest" style:width=width(whole - drawn)></i>{frames}</div>
                {thread.is_overflow.then(|| view! { <b>"Guard page"</b> })}
            </div>
            <figcaption>{thread.largest.iter().enumerate().map(key).collect_view()}{rest}</figcaption>
        </figure>
    })
}

fn run_rows(run: &FrameRun) -> impl IntoView + use<> {
    let row = |(RunFrame { item, rank }, number): (&RunFrame, u64)| {
        view! {
            <li>
                <small>{format::count(number)}</small>
                <i data-rank=*rank class:rest=item.figure.value.is_none()></i>
                {item_name(item)}
                <small><Name text=item_context(item) /></small>
                <FigureText figure=item.figure.clone() />
            </li>
        }
    };
    let restored = (run.restored > 0).then(|| format!("{} restored", format::counted(run.restored, "frame")));
    let turns = (run.turns > 1).then(|| {
        view! {
            <p>
                <strong>"× "{format::count(run.turns)}</strong>
                {(run.bytes() > 0).then(|| format::bytes(run.bytes()))}
                <small>{restored}</small>
            </p>
        }
    });
    view! { <div class="run"><ol>{run.frames.iter().zip(run.first..).map(row).collect_view()}</ol>{turns}</div> }
}
