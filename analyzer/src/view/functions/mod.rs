//! Functions as a list, ranked by their frames and their call sites.

mod awaits;
mod closures;
mod costs;
mod detail;
mod frame;
mod samples;
mod sites;
mod stack;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde::Serialize;
use swiftscope_demangle::Style;
use swiftscope_model::{Chip, Detail, Figure, ImageId, Known, Row, Sort, Unit};

use super::list::{Column, List, Switch, column, only, with_source};
use super::no_row;
use super::search::Places;
use crate::analysis::frames::LARGE_FRAME;
use crate::analysis::functions::{
    self, Counted, Function, FunctionName, Functions, RunTimeRoom, RunTimeRooms, Summary,
};
use crate::analysis::profile::{self, FunctionSamples, Profile};
use crate::analysis::source;
use crate::code::{Growth, Undecodable};
use crate::image::Address;
use crate::{Result, Subject};

pub(super) struct FunctionList {
    functions: Rc<Functions>,
    contexts: Rc<FxHashMap<Address, u32>>,
    rooms: Rc<RunTimeRooms>,
    profile: Option<(Rc<Profile>, ImageId)>,
}

#[derive(Serialize)]
struct Json<Rows> {
    functions: Rows,
}

impl List for FunctionList {
    const COLUMNS: &[Column<Self>] = &[
        column(Sort::Frame, "Frame", |list, at| frame_figure(&list.functions.all[at], list.rooms.0.get(&at))),
        column(Sort::AsyncContext, "Async context", |list, at| {
            Figure::bytes(list.context_bytes(at).unwrap_or(0).into(), Known::Read)
        }),
        column(Sort::Direct, "Direct calls", |list, at| list.calls(at, Counted::Direct)),
        column(Sort::Table, "Table calls", |list, at| list.calls(at, Counted::Table)),
        column(Sort::Message, "Messages", |list, at| list.calls(at, Counted::Message)),
        column(Sort::Closure, "Closure calls", |list, at| list.calls(at, Counted::Closure)),
        column(Sort::Unclassified, "Other indirect", |list, at| list.calls(at, Counted::Unclassified)),
        column(Sort::Retains, "Retains", |list, at| list.calls(at, Counted::Retain)),
        column(Sort::Releases, "Releases", |list, at| list.calls(at, Counted::Release)),
        column(Sort::Allocations, "Allocations", |list, at| list.calls(at, Counted::Allocation)),
        column(Sort::Casts, "Casts", |list, at| list.calls(at, Counted::Cast)),
    ];
    const MEASURED: &[Column<Self>] = &[
        column(Sort::Samples, "Samples", |list, at| Figure::count(list.samples(at).samples, Known::Measured)),
        column(Sort::SelfSamples, "Self", |list, at| {
            Figure::count(list.samples(at).self_samples, Known::Measured)
        }),
    ];
    const CHIPS: &[Switch<Self>] = &[
        only(Chip::Large, "Frame of 4 KiB or more", |list, at| {
            frame_figure(&list.functions.all[at], list.rooms.0.get(&at)).value >= Some(LARGE_FRAME.into())
        }),
        only(Chip::Dynamic, "Frame grows", |list, at| {
            list.functions.all[at].frame.is_ok_and(|frame| frame.growth != Growth::None)
        }),
        only(Chip::Async, "Async", |list, at| list.context_bytes(at).is_some()),
        only(Chip::Unknown, "Not decoded", |list, at| list.functions.all[at].frame.is_err()),
    ];

    async fn open(subject: Subject<'_>) -> Self {
        let functions = functions::functions(subject).await;
        let contexts = functions::async_context_sizes(subject).await;
        let profile = profile::attached(subject.app).map(|profile| (profile, subject.binary.id));
        Self { functions, contexts, rooms: functions::run_time_rooms(subject).await, profile }
    }

    fn count(&self) -> usize {
        self.functions.all.len()
    }

    fn row(&self, subject: Subject<'_>, index: usize) -> Row {
        let address = self.functions.bounds.range(index).start;
        let name = FunctionName::at(subject, address);
        Row {
            source: source::of_function(subject.binary, address),
            ..Row::new(address, name.title(), name.module())
        }
        .tagged(name.recovered().map(|_| "recovered"))
        .tagged(tags(&self.functions.all[index]))
        .tagged(self.context_bytes(index).map(|_| "async"))
    }

    fn position(&self, id: &str) -> Option<usize> {
        self.functions.bounds.containing(Address::parse(id)?)
    }

    fn is_at(&self, index: usize, places: &Places) -> bool {
        places.any_in(self.functions.bounds.range(index))
    }

    /// Overloads differ in their types alone.
    fn hidden_words(&self, subject: Subject<'_>, index: usize) -> String {
        let name = FunctionName::at(subject, self.functions.bounds.range(index).start);
        let Some(function) = name.tree.as_ref().and_then(|tree| tree.root().declaration()?.function()) else {
            return String::new();
        };
        let types = function.parameters.iter().map(|parameter| parameter.ty).chain([function.result]);
        types.map(|node| node.print(Style::Simplified)).collect::<Vec<_>>().join(" ")
    }

    fn notes(lists: &[Self]) -> Vec<String> {
        let profile = lists.first().and_then(|list| list.profile.as_ref());
        let extent =
            profile.map(|(profile, _)| format!("{} has {}.", profile.summary.file, profile.summary.extent()));
        extent.into_iter().chain(["Calls are sites in the code, not executions.".into()]).collect()
    }

    async fn detail(subject: Subject<'_>, id: &str) -> Result<Detail> {
        let mut detail = detail::detail(subject, id).await?;
        samples::describe(subject, subject.bounds().await.range(position(subject, id).await?), &mut detail);
        Ok(detail)
    }

    async fn json(subject: Subject<'_>) -> impl Serialize {
        let source = move |row: &Summary| source::of_function(subject.binary, row.address);
        let profile = profile::attached(subject.app);
        let rows = functions::summaries(subject).await.map(move |row| {
            let counts = profile.as_ref().map(|it| it.image(subject.binary.id).of_function(row.address));
            let (samples, self_samples) = counts.map(|it| (it.samples, it.self_samples)).unzip();
            Summary { samples, self_samples, ..row }
        });
        Json { functions: with_source(rows, source) }
    }
}

impl FunctionList {
    fn samples(&self, index: usize) -> FunctionSamples {
        let start = self.functions.bounds.range(index).start;
        self.profile
            .as_ref()
            .map(|(profile, image)| profile.image(*image).of_function(start))
            .unwrap_or_default()
    }

    fn context_bytes(&self, index: usize) -> Option<u32> {
        self.contexts.get(&self.functions.bounds.range(index).start).copied()
    }

    fn calls(&self, index: usize, kind: Counted) -> Figure {
        let function = &self.functions.all[index];
        match function.frame {
            Ok(_) => function.calls.figure(kind),
            Err(reason) => Figure::unknown(Unit::Count, None, reason.to_string()),
        }
    }
}

fn tags(function: &Function) -> Vec<String> {
    let frame = match function.frame {
        Ok(frame) => frame,
        Err(Undecodable::JumpTable) => return vec!["jump table".into()],
        Err(_) => return vec!["not decoded".into()],
    };
    let tags = [
        (frame.growth == Growth::RunTime).then(|| "run-time size".into()),
        (frame.growth == Growth::Constant).then(|| "grows".into()),
        function.is_outlined.then(|| "outlined".into()),
    ];
    tags.into_iter().flatten().collect()
}

/// The fixed frame, with the room that it takes at run time.
fn frame_figure(function: &Function, room: Option<&RunTimeRoom>) -> Figure {
    match (function.frame, room) {
        (Ok(frame), Some(room)) => room.with_frame(frame.bytes),
        (Ok(frame), None) => Figure::bytes(frame.bytes.into(), Known::Read),
        (Err(reason), _) => Figure::unknown(Unit::Bytes, None, reason.to_string()),
    }
}

/// The position of the function that holds the address in a row's id.
async fn position(subject: Subject<'_>, id: &str) -> Result<usize> {
    let bounds = subject.bounds().await;
    Address::parse(id).and_then(|address| bounds.containing(address)).ok_or_else(|| no_row(id))
}

/// The end of a subtitle: a function's module, and whether its name comes from a symbol.
pub(super) fn origin(name: &FunctionName<'_>) -> String {
    let module = name.module().map(|module| format!(" in {module}")).unwrap_or_default();
    module + if name.recovered().is_some() { " (recovered from metadata)" } else { "" }
}
