//! What a run cost, line by line, beside the same run of another build.

use std::collections::BTreeMap;
use std::sync::Arc;

use leptos::prelude::*;
use swiftscope_model::{Request, RunRequest, RunStart, RunSummary, SourceLine, Tally, format};
use swiftscope_state::{Purpose, Slot};

use crate::explorer::{coloured, use_source};
use crate::session::{Sample, use_opener, use_session};
use crate::shell::FileButton;
use crate::ui::{Prose, WorkStatus};

const MOST_LINES: usize = 200;

#[component]
pub(super) fn Costs(start: RunStart, summary: Arc<RunSummary>) -> impl IntoView {
    let (opener, session) = (use_opener(), use_session());
    let (other, name) =
        (opener.session(Slot::Other), untrack(|| session.image(start.image)).map(|image| image.name));
    let theirs = other.ask::<RunSummary>(move || {
        let image =
            other.app.get()?.summary.images.iter().position(|image| Some(&image.name) == name.as_ref());
        Some(Request::Run(RunRequest::Summary(RunStart { image: image.unwrap_or(0), ..start.clone() })))
    });
    let comparison = move || {
        match other.app.get() {
        Some(app) => {
            let failure = theirs.value.get().and_then(|it| it.failure.clone()).unwrap_or_default();
            let text = format!("This build → `{}`. {failure}", app.summary.name);
            view! { <p class="note"><Prose text /></p> }.into_any()
        }
        None => match session.app.get().and_then(|app| Sample::of(&app.origin)?.twin()) {
            Some(twin) => {
                let compare = move |_| opener.compare_with(twin);
                view! { <button class="button" on:click=compare>"Compare with “"{twin.title}"”"</button> }.into_any()
            }
            None => view! { <FileButton label="Compare with another build…" purpose=Purpose::Open(Slot::Other) /> }
                .into_any(),
        },
    }
    };
    let headings =
        Tally::default().labelled().map(|(label, _)| view! { <th scope="col" class="number">{label}</th> });
    let cut = summary.counted_instructions.map(|count| {
        view! { <p class="note">"Steps and counters cover the first "{format::counted(count, "instruction")}"."</p> }
    });
    let path = summary.lines.first().map(|(line, _)| line.file.clone());
    let text = use_source(Signal::stored(path.clone()));
    let rows = move || {
        let (theirs, text) = (theirs.value.get(), text.get().and_then(Result::ok).unwrap_or_default());
        // Two builds may have been made in different folders.
        let mut lines = BTreeMap::<_, (&SourceLine, [Tally; 2])>::new();
        for (side, run) in std::iter::once(&summary).chain(&theirs).enumerate() {
            for (line, tally) in &run.lines {
                lines.entry((line.file_name(), line.line)).or_insert((line, Default::default())).1[side] =
                    *tally;
            }
        }
        let of_line = |(line, [own, other]): &(&SourceLine, [Tally; 2])| {
            let code = text.lines().nth(line.line as usize - 1).filter(|_| Some(&line.file) == path.as_ref());
            let code = code.map(|code| coloured(&format::printable(code.trim())));
            row(
                view! { <span class="note">{line.to_string()}</span>{code} }.into_any(),
                *own,
                theirs.is_some().then_some(*other),
            )
        };
        let whole = row("The whole run".into_any(), summary.tally, theirs.as_ref().map(|it| it.tally));
        (whole, lines.values().take(MOST_LINES).map(of_line).collect_view())
    };
    view! {
        <section class="section run-costs" aria-label="Costs by line">
            <header><h2>"Costs by line"</h2>{comparison}</header>
            <WorkStatus work=theirs.work />
            <div class="table-frame" tabindex="0">
                <table>
                    <thead><tr><th scope="col">"Line"</th>{headings.into_iter().collect_view()}</tr></thead>
                    <tbody>{rows}</tbody>
                </table>
            </div>
            {cut}
        </section>
    }
}

fn row(heading: AnyView, own: Tally, other: Option<Tally>) -> AnyView {
    let cell = |(column, (_, own)): (usize, (&str, u64))| {
        let other = other.map(|other| other.labelled()[column].1);
        let text = match other {
            _ if own == 0 && other.unwrap_or(0) == 0 => "–".into(),
            Some(other) => format!("{} → {}", format::count(own), format::count(other)),
            None => format::count(own),
        };
        view! { <td class="number brief">{text}</td> }
    };
    let cells = own.labelled().into_iter().enumerate().map(cell).collect_view();
    view! { <tr><th scope="row" class="cost-row">{heading}</th>{cells}</tr> }.into_any()
}
