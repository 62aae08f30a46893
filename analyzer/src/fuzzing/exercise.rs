//! Asks an app everything that the page can. Any answer and any error is fine; a panic or a hang is not.

use crate::Opened;
use crate::job::finish;
use crate::replay::Replay;
use crate::run::{Options, Start};
use crate::{App, DroppedFile, Run, Subject, scene};
use swiftscope_model::{
    CompareQuery, FindingsQuery, Grain, LaunchQuery, Link, Linker, ListKind, ListQuery, OptionKey, Ordering,
    PagesQuery, ReportRequest, Request, Response, Selection,
};

/// One dropped file.
pub fn dropped(bytes: &[u8]) -> Vec<DroppedFile> {
    vec![DroppedFile { path: "Input".into(), bytes: bytes.to_vec().into() }]
}

/// The app in those bytes, if there is one.
pub fn open(bytes: &[u8]) -> Option<App> {
    finish(async |job| App::open(dropped(bytes), None, job).await).ok()
}

/// The answer to a request, if there is one.
pub fn ask(app: &App, request: Request) -> Option<Response> {
    finish(async |job| crate::query::answer(crate::report::Build::App(app), request, job).await).ok()
}

/// A short run, and the scenes of a few of its steps. Says whether it began.
pub fn run(app: &App, start: &Start) -> bool {
    let options = Options { most_instructions: 200_000, is_for_stepping: true };
    let run = async |job: &_| {
        let subject = Subject::new(app, 0, job)?;
        let trace = crate::run::record_with(subject, start, options).await?;
        Run::new(subject, &trace);
        let replay = Replay::new(subject, trace).await;
        let count = replay.summary().steps[Grain::Event as usize];
        let steps = count / 2..count.min(count / 2 + 3);
        if !steps.is_empty() {
            let _ = scene::run::steps(subject, &replay, Grain::Event, steps, "").await;
        }
        crate::Result::Ok(())
    };
    finish(run).is_ok()
}

/// The heatmap, the order file and a lookup.
pub fn pages(app: &App) {
    let pages = PagesQuery { image: 0, page_size: None };
    let lookup = Link::to(0, ListKind::Conformances, "").option(OptionKey::Protocol, "Swift.Equatable");
    app.summary();
    for request in [
        Request::Modules(vec![0]),
        Request::Heatmap(pages),
        Request::Lit(pages, Ordering::Slots, Selection::default()),
        Request::OrderFile { image: 0, linker: Linker::Lld, merge: None, traced: None },
        Request::Scene(lookup),
        Request::Launch(LaunchQuery { images: vec![0], traced: Some((0, "main".into())), most_casts: 4 }),
        Request::Problems(0),
    ] {
        ask(app, request);
    }
}

/// A whole list, then the detail and every scene of `rows` rows, which `seed` picks. Gives the number of scenes made.
pub fn list(app: &App, kind: ListKind, rows: usize, seed: usize) -> usize {
    let query = ListQuery::top(usize::MAX, vec![0], kind, Selection::default());
    let Some(Response::List(list)) = ask(app, Request::List(query)) else { return 0 };
    let picked = list
        .rows
        .iter()
        .skip(seed % list.rows.len().max(1))
        .chain(&list.rows)
        .take(rows.min(list.rows.len()));
    let mut scenes = 0;
    for row in picked {
        let link = Link::to(0, kind, &row.id);
        let Some(Response::Detail(detail)) = ask(app, Request::Detail(link.item.clone())) else { continue };
        for key in detail.scenes {
            let link = link.clone().scene(key);
            let Some(Response::Scene(scene)) = ask(app, Request::Scene(link.clone())) else { continue };
            scenes += 1;
            for control in scene.controls {
                let other = &control.choices[seed % control.choices.len()];
                ask(app, Request::Scene(link.clone().option(control.key, &other.key)));
            }
        }
    }
    scenes
}

/// The findings, the saved report, and a comparison with that report. Gives the report.
pub fn reports(opened: &Opened) -> Option<String> {
    let ask = |request| finish(async |job| opened.answer(Request::Report(request), job).await).ok();
    ask(ReportRequest::Findings(FindingsQuery::new(vec![0], Vec::new())));
    let Response::Text(saved) = ask(ReportRequest::Save(Some(0)))? else { return None };
    ask(ReportRequest::Compare(CompareQuery {
        images: vec![0],
        other: saved.clone().into(),
        other_is_new: false,
        is_relink: true,
        modules: Vec::new(),
    }));
    Some(saved)
}
