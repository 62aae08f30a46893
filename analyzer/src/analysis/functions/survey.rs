//! The one pass over all of an image's code.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::run_time_room::shown_values;
use super::traits::Traits;
use super::value_operations::Evidence;
use super::{CallCounts, ImportedCall, References, Uncounted, Use, value_operations};
use crate::analysis::loops::{LoopedCall, Purpose};
use crate::analysis::shown_types::{Accessors, ShownType};
use crate::analysis::{async_pointers, heap_metadata};
use crate::code::{
    Bounds, Callee, Decoder, Dispatch, Effect, Frame, Growth, Op, Runtime, Trace, Undecodable,
};
use crate::image::{Address, Section};
use crate::swift::context;
use crate::{Part, Subject};

/// How many bytes of code a core takes at a time.
const RUN_BYTES: u64 = 32 << 10;

/// What the pass keeps of a function.
#[derive(Clone, Copy, Debug)]
pub struct Function {
    /// Its frame, or why nothing is known of it.
    pub frame: Result<Frame, Undecodable>,
    /// Its call sites, with those of the outlined code that it calls.
    pub calls: CallCounts,
    /// Whether it calls code outside the app, or code that it picks at run time.
    pub has_unknown_callees: bool,
    /// Whether it is outlined code, whose call sites are counted in its callers.
    pub is_outlined: bool,
    /// Whether it copies, retains, releases or destroys a value for its callers, in which its sites count too.
    pub is_value_operation: bool,
    pub(super) traits: Traits,
}

impl Function {
    fn untraced(frame: Result<Frame, Undecodable>) -> Self {
        let (calls, traits) = (CallCounts::UNTRACED, Traits::default());
        Self {
            frame,
            calls,
            has_unknown_callees: true,
            is_outlined: false,
            is_value_operation: false,
            traits,
        }
    }
}

/// The functions of an image, in the order of their bounds.
pub struct Functions {
    /// Where each is.
    pub bounds: Rc<Bounds>,
    /// What each does.
    pub all: Vec<Function>,
    /// Which of the others each uses.
    pub references: References,
    /// The positions of those that form the address of a closure context's or a box's metadata.
    pub closure_makers: Vec<usize>,
    /// The calls in loops that may be costly, by address.
    pub looped: Vec<LoopedCall>,
    /// The positions of those whose frames are sized at run time, with the types that they make room for.
    pub(super) growing: Vec<(usize, Box<[Option<ShownType>]>)>,
}

pub(super) async fn survey(subject: Subject<'_>) -> Functions {
    let bounds = subject.bounds().await;
    let (records, pointers) =
        (heap_metadata::records(subject).await, async_pointers::pointers(subject).await);
    let surveyor = Surveyor {
        records: &records,
        pointers: &pointers,
        accessors: &Accessors::of(subject),
        uncounted: unnamed_runtime(subject),
        is_alone: subject.app.binaries.len() == 1,
    };
    let mut whole = Partial::default();
    whole.all.reserve_exact(bounds.len());
    let work = |decoder: &mut _, run| surveyor.survey(decoder, run);
    let (runs, decoder) = (bounds.runs(RUN_BYTES), || subject.decoder(&bounds));
    subject.job.in_parallel("Reading code", &runs, decoder, work, |part| whole.append(part)).await;
    let Partial {
        mut all,
        helpers,
        mut references,
        mut closure_makers,
        looped,
        mut growing,
        imports,
        outlined,
        tables,
    } = whole;

    subject.binary.names.symbols().inspect(|symbols| symbols.release());
    subject.image.sections().iter().filter(|section| section.is_code).for_each(Section::release);

    let mut homes = FxHashMap::default();
    for (from, name, kind) in imports {
        let resolve = || subject.resolve_import(name).map(|(home, address)| (home.binary.id, address));
        match *homes.entry(name).or_insert_with(resolve) {
            Some((image, address)) => references.imported.push(ImportedCall { from, image, address, kind }),
            None => all[from].has_unknown_callees = true,
        }
    }
    value_operations::count_in_callers(&mut all, &references, helpers);
    for index in outlined.into_iter().filter_map(|address| bounds.starting_at(address)) {
        all[index] = Function { calls: CallCounts::default(), is_outlined: true, ..all[index] };
    }
    for index in tables {
        all[index].frame = Err(Undecodable::JumpTable);
    }
    closure_makers.retain(|index| !all[*index].is_outlined);
    growing.retain(|(index, _)| all[*index].frame.is_ok());
    note_problems(subject, &bounds, &all);
    Functions { bounds: Rc::clone(&bounds), all, references, closure_makers, looped, growing }
}

/// What a run of functions gives, before anything is known of the others.
#[derive(Default)]
struct Partial<'a> {
    all: Vec<Function>,
    helpers: Vec<Option<Evidence>>,
    references: References,
    closure_makers: Vec<usize>,
    looped: Vec<LoopedCall>,
    growing: Vec<(usize, Box<[Option<ShownType>]>)>,
    /// The calls that may lead to another image of the app.
    imports: Vec<(usize, &'a str, Use)>,
    outlined: FxHashSet<Address>,
    /// The positions of what are jump tables, and no functions.
    tables: Vec<usize>,
}

impl Partial<'_> {
    fn append(&mut self, next: Self) {
        self.all.extend(next.all);
        self.helpers.extend(next.helpers);
        self.references.append(next.references);
        self.closure_makers.extend(next.closure_makers);
        self.looped.extend(next.looped);
        self.growing.extend(next.growing);
        self.imports.extend(next.imports);
        self.outlined.extend(next.outlined);
        self.tables.extend(next.tables);
    }
}

/// What the cores share.
struct Surveyor<'s> {
    records: &'s heap_metadata::Records,
    pointers: &'s async_pointers::Pointers,
    accessors: &'s Accessors,
    uncounted: Option<Uncounted>,
    /// Whether the app has no other image.
    is_alone: bool,
}

impl Surveyor<'_> {
    fn survey<'a>(&self, decoder: &mut Decoder<'a>, run: Range<usize>) -> Partial<'a> {
        let (mut found, mut trace, mut uses) = (Partial::default(), Trace::default(), Vec::new());
        decoder.symbols.inspect(|symbols| symbols.warm(decoder.bounds.span(&run)));
        for index in run {
            let traced = decoder.retrace(index, &mut trace);
            let (function, helper) = match traced {
                Ok(()) => {
                    let start = decoder.bounds.range(index).start;
                    // A call to one of the runtime's own functions has been counted as what it is.
                    let helper = value_operations::recognise(start, &trace, decoder)
                        .filter(|_| decoder.runtime_at(start).is_none());
                    (self.function(index, &trace, decoder, &mut uses, &mut found), helper)
                }
                Err(Undecodable::Tangled) => (Function::untraced(decoder.frame_alone(index)), None),
                Err(failure) => (Function::untraced(Err(failure)), None),
            };
            if function.frame.is_ok_and(|frame| frame.growth == Growth::RunTime) {
                let shown = traced.map(|()| shown_values(&trace, decoder, self.accessors));
                found.growing.push((index, shown.unwrap_or_default()));
            }
            found.all.push(function);
            found.helpers.push(helper);
            found.references.push(&mut uses);
        }
        found
    }

    fn function<'a>(
        &self,
        index: usize,
        trace: &Trace<'a>,
        decoder: &Decoder<'a>,
        uses: &mut Vec<(usize, Use)>,
        found: &mut Partial<'a>,
    ) -> Function {
        let bounds = decoder.bounds;
        let mut calls = CallCounts::default();
        calls.uncounted = self.uncounted;
        let (mut has_unknown_callees, mut loops) = (false, None);
        for call in &trace.calls {
            let (dispatch, kind) =
                (decoder.dispatch(call, trace), if call.is_tail { Use::TailCall } else { Use::Call });
            calls.count(call, dispatch);
            if let Some(purpose) = Purpose::of(call, dispatch, bounds)
                && loops.get_or_insert_with(|| trace.loops())[trace.block_of(call.line)]
            {
                found.looped.push(LoopedCall { function: index, site: call.site, purpose });
            }
            has_unknown_callees |= match dispatch {
                Dispatch::Direct(Callee::Local(to)) | Dispatch::Thunk(Callee::Local(to)) => {
                    bounds.starting_at(to).map(|to| uses.push((to, kind))).is_none()
                }
                Dispatch::Direct(Callee::Import(name)) | Dispatch::Thunk(Callee::Import(name)) => {
                    found.imports.extend((!self.is_alone).then_some((index, name, kind)));
                    self.is_alone
                }
                _ => !matches!(dispatch, Dispatch::Probe | Dispatch::AsyncReturn),
            };
        }
        uses.extend(self.addresses_taken(trace, decoder).map(|to| (to, Use::Address)));
        if trace.addresses().any(|(_, address)| self.records.at(address).is_some()) {
            found.closure_makers.push(index);
        }
        found.tables.extend(trace.outcomes.iter().filter_map(|outcome| match outcome.effect {
            Effect::Switch(table) => bounds.starting_at(table?),
            _ => None,
        }));
        found.outlined.extend(trace.lines.iter().filter_map(|line| match line.op {
            Op::Enter { callee, is_outlined: true } => Some(callee),
            _ => None,
        }));
        // Only a function without a name needs them, or one that may have lent its name to it.
        let is_unnamed = |index| !decoder.has_name_at(bounds.range(index).start);
        let needs_traits =
            is_unnamed(index) || uses.iter().any(|(to, kind)| *kind == Use::Address && is_unnamed(*to));
        let traits = if needs_traits { Traits::of(trace, decoder) } else { Traits::default() };
        Function { calls, has_unknown_callees, traits, ..Function::untraced(Ok(trace.frame)) }
    }

    /// The positions of the functions whose address it forms, or that of a record that stands for them.
    fn addresses_taken(&self, trace: &Trace<'_>, decoder: &Decoder<'_>) -> impl Iterator<Item = usize> {
        // A global's initializer is no part of the function that happens to need the global.
        let initializers = trace.calls.iter().filter(|call| call.runtime == Some(Runtime::Once));
        let initializers: Vec<_> = initializers.filter_map(|call| call.arguments[1].address()).collect();
        let taken = trace.exact_addresses(decoder.machine).filter(move |(_, it)| !initializers.contains(it));
        taken.filter_map(|(_, address)| {
            let destructor = self.records.at(address).map(|record| record.destructor);
            let code = destructor.or_else(|| self.pointers.entries.get(&address).copied());
            decoder.bounds.starting_at(code.unwrap_or(address))
        })
    }
}

/// Says so if the image holds the standard library, and with it the runtime, but no name for that.
pub fn unnamed_runtime(Subject { binary, image, .. }: Subject<'_>) -> Option<Uncounted> {
    let is_standard = |protocol| context::module_of(image, protocol) == Ok(Some("Swift"));
    let is_retain = |name| Runtime::is_swifts(name) && Runtime::of(name) == Some(Runtime::Retain);
    let is_unnamed = !image.libraries.iter().any(|library| library.file_name().starts_with("libswiftCore."))
        && binary.protocol_descriptors().into_iter().any(is_standard)
        && !binary.names.iter().any(|symbol| is_retain(image.unprefixed(symbol.name)));
    is_unnamed.then_some(Uncounted::UnnamedRuntime)
}

fn note_problems(Subject { binary, image, .. }: Subject<'_>, bounds: &Bounds, all: &[Function]) {
    if all.is_empty() && image.sections().iter().any(|section| section.is_code) {
        binary.note_problem_in(
            Part::Code,
            "no function starts, symbols or unwind table say where the functions are".into(),
        );
    }
    let failures =
        all.iter().enumerate().filter_map(|(index, function)| Some((index, function.frame.err()?)));
    let mut missing = 0;
    for (index, failure) in failures {
        match failure {
            Undecodable::Missing => missing += 1,
            Undecodable::JumpTable => {}
            _ => binary.note_problem_in(
                Part::Function,
                format!("the function at {}: {failure}", bounds.range(index).start),
            ),
        }
    }
    if missing > 0 {
        binary.note_problem_in(
            Part::Code,
            format!("the code of {missing} functions is encrypted or not in the file"),
        );
    }
}
