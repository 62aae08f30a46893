//! The async part of a function's detail: its context, its partial functions, and what it awaits.

use swiftscope_model::{Content, Detail, Entry, Fact, Figure, Known, Link, ListKind, Section, Unit};

use crate::Subject;
use crate::analysis::async_functions::slabs::{self, Allocator};
use crate::analysis::async_functions::{
    self, AsyncFunction, AsyncFunctions, Awaited, Exit, ExitKind, Part, PartKind,
};
use crate::analysis::functions::FunctionName;
use crate::image::Address;

/// Adds to the detail of the code at `start`, if that is a part of an async function.
pub(super) async fn describe(subject: Subject<'_>, start: Address, detail: &mut Detail) {
    let Some((functions, position)) = async_functions::owner_of(subject, start).await else { return };
    let (view, function) = (View { subject, functions: &functions }, &functions.all[position]);
    detail.facts.insert(1, Fact::new("Async context", context_figure(function)));
    let sections = [Some(view.parts(function)), view.callees(function), Some(view.chain(position))];
    detail.sections.splice(..0, sections.into_iter().flatten());
}

fn context_figure(function: &AsyncFunction) -> Figure {
    Figure::bytes(function.pointer.context_bytes.into(), Known::Read)
}

struct View<'a> {
    subject: Subject<'a>,
    functions: &'a AsyncFunctions,
}

impl View<'_> {
    fn linked(&self, text: String, address: Address) -> Entry {
        let link = Link::to(self.subject.binary.id, ListKind::Functions, address.to_string());
        let symbol = FunctionName::at(self.subject, address).symbol.map(Into::into);
        Entry { link: Some(link), symbol, ..Entry::text(text) }
    }

    fn awaited(&self, awaited: &Awaited) -> Entry {
        let title = awaited.title(self.subject);
        match awaited {
            Awaited::Local(entry) => self.linked(title, *entry),
            Awaited::Import(symbol) => Entry { symbol: Some(symbol.to_string()), ..Entry::text(title) },
            Awaited::Indirect(_) => Entry { known: Known::Unknown, ..Entry::text(title) },
        }
    }

    fn ending(&self, exit: &Exit) -> String {
        let action = match &exit.kind {
            ExitKind::Await(awaited) => format!("awaits {}", awaited.title(self.subject)),
            ExitKind::InlinedAwait(awaited) => {
                format!("awaits {} in inlined code", awaited.title(self.subject))
            }
            ExitKind::Hop => "hops to the default executor".into(),
            ExitKind::ActorHop => "hops to an executor".into(),
            ExitKind::Wait(symbol) => format!("waits in {}", symbol.as_deref().unwrap_or("the runtime")),
            ExitKind::Return => "returns".into(),
        };
        exit.resume.map_or(action.clone(), |part| format!("{action}, then part {}", part + 1))
    }

    fn parts(&self, function: &AsyncFunction) -> Section {
        let row = |(position, part): (usize, &Part)| {
            let when = match part.kind {
                PartKind::Entry => "on entry",
                PartKind::AfterAwait => "after an await",
                PartKind::AfterSuspension => "after a hop or a wait",
            };
            let frame = match part.frame_bytes {
                Some(bytes) => Figure::bytes(bytes.into(), Known::Read),
                None => Figure::unknown(Unit::Bytes, None, "it cannot be decoded"),
            };
            let mut endings: Vec<_> = part.exits.iter().map(|exit| self.ending(exit)).collect();
            endings.dedup();
            let name = self.linked(format!("{} at {}", position + 1, part.address), part.address);
            vec![name, Entry::text(when), frame.into(), Entry::text(endings.join("; or "))]
        };
        let name = FunctionName::at(self.subject, function.pointer.entry).title();
        Section {
            title: "Partial functions".into(),
            note: Some(format!(
                "The parts of `{name}`. Only one is on the stack at a time, and each ends in a tail call."
            )),
            content: Content::table(
                &["Part", "Runs", "Frame", "Ends"],
                function.parts.iter().enumerate().map(row),
            ),
        }
    }

    fn callees(&self, function: &AsyncFunction) -> Option<Section> {
        let callees = function.callees();
        let row = |(awaited, sites): &(&Awaited, u64)| {
            let callee =
                if let Awaited::Local(entry) = awaited { self.functions.position(*entry) } else { None };
            let context = match callee {
                Some(position) => context_figure(&self.functions.all[position]),
                None => {
                    Figure::unknown(Unit::Bytes, None, "this image does not have its async function pointer")
                }
            };
            vec![self.awaited(awaited), context.into(), Figure::count(*sites, Known::Read).into()]
        };
        (!callees.is_empty()).then(|| Section {
            title: "Awaits".into(),
            note: Some("The caller allocates and frees each callee’s context.".into()),
            content: Content::table(&["Callee", "Context", "Sites"], callees.iter().map(row)),
        })
    }

    fn chain(&self, position: usize) -> Section {
        let chain = self.functions.deepest_chain(position);
        let links = || chain.iter().map(|position| &self.functions.all[*position]);
        let mut allocator = Allocator::default();
        let rows = links().map(|function| {
            allocator.allocate(function.pointer.context_bytes.into());
            vec![
                self.awaited(&Awaited::Local(function.pointer.entry)),
                context_figure(function).into(),
                Figure::bytes(allocator.high_water, Known::Modelled).into(),
                Figure::count(allocator.mallocs, Known::Modelled).into(),
            ]
        });
        let mut note = "The run of direct awaits that takes most from a task that starts here. Callees in other images, or chosen at run time, take more.".to_owned();
        if links().any(|function| u64::from(function.pointer.context_bytes) > slabs::LARGEST_IN_SLAB) {
            note += &format!(" A context over {} bytes needs a slab of its own.", slabs::LARGEST_IN_SLAB);
        }
        if links().any(|function| function.allocates_locals) {
            note += " Values whose size is known only at run time, and contexts of non-escaping closures, come from the slabs too.";
        }
        Section {
            title: "Deepest chain".into(),
            note: Some(note),
            content: Content::table(&["Function", "Context", "In use", "Slabs"], rows),
        }
    }
}
