//! A recorded run as steps: where each ends, and the variables, objects and tables that there are then.
//!
//! The [`index`] goes through the trace once. A [`Moment`] is made when it is asked for, by replaying from
//! a checkpoint, so a run of millions of steps costs a few bytes for each.

mod calls;
mod code;
mod epilogue;
mod existential;
mod happening;
mod index;
mod moment;
mod objects;
mod standard;
mod steps;
mod table;
mod value;
mod variables;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use swiftscope_model::{Grain, ImageId, RunSummary, Tally};

pub use code::{Functions, Purpose, is_written};
pub use happening::{Happening, Way, What};
pub use index::Cause;
pub use moment::{Frame, Moment};
pub use objects::Contents;
pub use table::Table;
pub use value::{Form, Part, Value};
pub use variables::Variable;

use self::index::Index;
use crate::analysis::closures::{self, Kind, Site};
use crate::code::scopes;
use crate::image::Address;
use crate::run::{self, Ended, EventKind, Machine, ObjectKind, Start, Trace};
use crate::{Result, Subject};

/// A run, ready to be stepped through.
pub struct Replay {
    pub trace: Trace,
    pub functions: Functions,
    index: Index,
    globals: Vec<Global>,
    /// What the code says of each context and box, by the serial number of the object, in order.
    sites: Vec<(u32, Rc<Site>)>,
}

/// A global that may be shown.
struct Global {
    global: scopes::Global,
    /// In the machine.
    address: u64,
    bytes: u64,
    /// Whether it is a variable of top-level code.
    is_top_level: bool,
    /// Whether it ends with other bytes than it starts with.
    changes: bool,
}

/// An image's latest run. Only one is kept, since it may be large.
#[derive(Default)]
struct Latest(RefCell<Option<(Start, Rc<Replay>)>>);

impl Replay {
    /// Runs to the end, unless that was the image's latest run. It fails only if the run cannot begin.
    pub async fn of(subject: Subject<'_>, start: &Start) -> Result<Rc<Self>> {
        let latest = subject.binary.shared::<Latest>();
        if let Some((_, replay)) = latest.0.borrow().as_ref().filter(|(known, _)| known == start) {
            return Ok(Rc::clone(replay));
        }
        latest.0.take();
        let replay = Rc::new(Self::new(subject, run::record(subject, start).await?).await);
        latest.0.replace(Some((start.clone(), Rc::clone(&replay))));
        Ok(replay)
    }

    /// The steps of a trace.
    pub async fn new(subject: Subject<'_>, trace: Trace) -> Self {
        let first = trace.machine_at(0);
        let functions = Functions::of(subject, &first).await;
        let index = Index::of(subject, &trace, &functions).await;
        let mut replay = Self { trace, functions, index, globals: Vec::new(), sites: Vec::new() };
        replay.globals = replay.find_globals(subject, &first).unwrap_or_default();
        replay.sites = replay.find_sites(subject, &first).await;
        replay
    }

    /// How long it is, and what it cost.
    pub fn summary(&self) -> RunSummary {
        let (mut tally, mut by_place) = (Tally::default(), FxHashMap::<_, Tally>::default());
        for happening in &self.index.happenings {
            happening.add_to(&mut tally, &self.trace.events);
            happening.add_to(by_place.entry(happening.place).or_default(), &self.trace.events);
        }
        let mut lines = BTreeMap::<_, Tally>::new();
        for (place, own) in by_place.into_iter().filter(|(_, own)| *own != Tally::default()) {
            self.functions
                .place(place)
                .into_iter()
                .for_each(|place| *lines.entry(place.source).or_default() += own);
        }
        RunSummary {
            steps: [Grain::Line, Grain::Event, Grain::Instruction].map(|grain| self.count(grain)),
            failure: self.failure(),
            counted_instructions: self.is_cut().then_some(self.index.instructions),
            tally,
            lines: lines.into_iter().collect(),
            has_lines: self.index.stops.iter().any(|stop| stop.place.is_some()),
        }
    }

    /// Why it did not finish, as a sentence.
    pub fn failure(&self) -> Option<String> {
        let reason = self.trace.ending.reason.as_deref().unwrap_or_default().trim_end_matches('.');
        match self.trace.ending.kind {
            Ended::Finished => None,
            Ended::Trapped => Some(format!("The program traps: {reason}.")),
            Ended::Stopped => Some(format!("The run stops, because {reason}.")),
        }
    }

    /// Whether its end was too far to find every step on the way.
    pub fn is_cut(&self) -> bool {
        self.index.instructions + 1 < self.trace.instructions
    }

    /// What a sentence calls a block of that kind, after “a” or “the”.
    pub fn noun(&self, serial: u32, kind: ObjectKind) -> &'static str {
        match kind {
            ObjectKind::Instance => "object",
            ObjectKind::Context if self.site_of(serial).is_some_and(|site| site.kind == Kind::Context) => {
                "context"
            }
            ObjectKind::Context | ObjectKind::Box => "box",
            ObjectKind::Array => "array buffer",
            ObjectKind::Dictionary => "hash table",
            ObjectKind::String => "string buffer",
            ObjectKind::Error => "error box",
            ObjectKind::Task | ObjectKind::TaskFrame | ObjectKind::Raw => "block",
        }
    }

    fn site_of(&self, serial: u32) -> Option<&Site> {
        Some(&self.sites[self.sites.binary_search_by_key(&serial, |(serial, _)| *serial).ok()?].1)
    }

    async fn find_sites(&self, subject: Subject<'_>, machine: &Machine) -> Vec<(u32, Rc<Site>)> {
        let (mut known, mut sites) =
            (FxHashMap::<(ImageId, Address), Option<Rc<Site>>>::default(), Vec::new());
        for event in &self.trace.events {
            let EventKind::Allocate { serial, kind: ObjectKind::Context, .. } = event.kind else { continue };
            let Some((image, call)) = machine.locate(event.pc) else { continue };
            if !known.contains_key(&(image, call)) {
                let subject = subject.with_image(image);
                let function = Vec::from_iter(subject.bounds().await.containing(call));
                known.insert((image, call), None);
                for site in closures::sites_in(subject, &function).await {
                    known.insert((image, site.address), Some(site.into()));
                }
            }
            sites.extend(known[&(image, call)].clone().map(|site| (serial, site)));
        }
        sites
    }

    fn find_globals(&self, subject: Subject<'_>, first: &Machine) -> Option<Vec<Global>> {
        let start = self.functions.at(subject, first, first.cpu.pc)?;
        let (binary, last) = (subject.binary, self.trace.machine_at(self.trace.instructions));
        let read = scopes::globals(binary.names.debug_image()?, start.range.start);
        let top_level = self.functions.top_level_file();
        let shown = |global: scopes::Global| {
            let (address, bytes) =
                (first.address_of(binary.id, global.address)?, global.bytes.unwrap_or(8).min(256));
            let is_top_level = top_level.as_ref() == Some(global.file.as_ref()?);
            let changes = first.cpu.memory.bytes(address, bytes) != last.cpu.memory.bytes(address, bytes);
            (is_top_level || changes).then_some(Global { global, address, bytes, is_top_level, changes })
        };
        let mut globals: Vec<_> = binary
            .checked("the globals beside", start.range.start, read)?
            .into_iter()
            .filter_map(shown)
            .collect();
        tiny_sort::stable::sort_by_key(&mut globals, |it| (it.is_top_level, it.global.line));
        Some(globals)
    }
}
