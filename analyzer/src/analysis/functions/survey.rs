//! The one pass over all of an image's code.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::traits::Traits;
use super::{CallCounts, ImportedCall, References, Uncounted, Use, value_operations};
use crate::analysis::loops::{LoopedCall, Purpose};
use crate::analysis::{async_pointers, heap_metadata};
use crate::code::{Bounds, Callee, Dispatch, Effect, Frame, Op, Runtime, Trace, Undecodable};
use crate::image::Address;
use crate::swift::context;
use crate::{Part, Subject};

/// How many bytes of code are read between checkpoints.
const BYTES_PER_CHECKPOINT: u64 = 32 << 10;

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
}

pub(super) async fn survey(subject: Subject<'_>) -> Functions {
    let bounds = subject.bounds().await;
    let (records, pointers) =
        (heap_metadata::records(subject).await, async_pointers::pointers(subject).await);
    let uncounted = unnamed_runtime(subject);
    let mut decoder = subject.decoder(&bounds);
    let (mut all, mut helpers) = (Vec::with_capacity(bounds.len()), Vec::with_capacity(bounds.len()));
    let (mut references, mut uses, mut closure_makers) = (References::default(), Vec::new(), Vec::new());
    let (mut outlined, mut tables, mut looped) = (FxHashSet::default(), Vec::new(), Vec::new());
    let mut imports = FxHashMap::default();
    let mut trace = Trace::default();
    let mut last_checkpoint = Address(0);
    for index in 0..bounds.len() {
        let start = bounds.range(index).start;
        if index == 0 || start.since(last_checkpoint) >= Some(BYTES_PER_CHECKPOINT) {
            subject.job.checkpoint("Reading code", index as u64, bounds.len() as u64).await;
            last_checkpoint = start;
        }
        if let Err(failure) = decoder.retrace(index, &mut trace) {
            let frame =
                if failure == Undecodable::Tangled { decoder.frame_alone(index) } else { Err(failure) };
            all.push(Function {
                frame,
                calls: CallCounts::UNTRACED,
                has_unknown_callees: true,
                is_outlined: false,
                is_value_operation: false,
                traits: Traits::default(),
            });
            helpers.push(None);
            references.push(&mut uses);
            continue;
        }

        let mut calls = CallCounts::default();
        calls.uncounted = uncounted;
        let (mut has_unknown_callees, mut loops) = (false, None);
        for call in &trace.calls {
            let (dispatch, kind) =
                (decoder.dispatch(call, &trace), if call.is_tail { Use::TailCall } else { Use::Call });
            calls.count(call, dispatch);
            if let Some(purpose) = Purpose::of(call, dispatch, &bounds)
                && loops.get_or_insert_with(|| trace.loops())[trace.block_of(call.line)]
            {
                looped.push(LoopedCall { function: index, site: call.site, purpose });
            }
            let is_known = match dispatch {
                Dispatch::Direct(Callee::Local(to)) | Dispatch::Thunk(Callee::Local(to)) => {
                    bounds.starting_at(to).map(|to| uses.push((to, kind))).is_some()
                }
                Dispatch::Direct(Callee::Import(name)) | Dispatch::Thunk(Callee::Import(name)) => {
                    let resolve =
                        || subject.resolve_import(name).map(|(home, address)| (home.binary.id, address));
                    let found = *imports.entry(name).or_insert_with(resolve);
                    references.imported.extend(found.map(|(image, address)| ImportedCall {
                        from: index,
                        image,
                        address,
                        kind,
                    }));
                    found.is_some()
                }
                _ => matches!(dispatch, Dispatch::Probe | Dispatch::AsyncReturn),
            };
            has_unknown_callees |= !is_known;
        }
        let mut note = |to: Address, kind| uses.extend(bounds.starting_at(to).map(|to| (to, kind)));
        // A global's initializer is no part of the function that happens to need the global.
        let initializers = trace.calls.iter().filter(|call| call.runtime == Some(Runtime::Once));
        let initializers: Vec<_> = initializers.filter_map(|call| call.arguments[1].address()).collect();
        for (_, address) in
            trace.exact_addresses(decoder.machine).filter(|(_, it)| !initializers.contains(it))
        {
            let behind_record = || pointers.entries.get(&address).copied();
            note(
                records.at(address).map(|record| record.destructor).or_else(behind_record).unwrap_or(address),
                Use::Address,
            );
        }
        if trace.addresses().any(|(_, address)| records.at(address).is_some()) {
            closure_makers.push(index);
        }
        tables.extend(trace.outcomes.iter().filter_map(|outcome| match outcome.effect {
            Effect::Switch(table) => bounds.starting_at(table?),
            _ => None,
        }));
        outlined.extend(trace.lines.iter().filter_map(|line| match line.op {
            Op::Enter { callee, is_outlined: true } => Some(callee),
            _ => None,
        }));
        // Only a function without a name needs them, or one that may have lent its name to it.
        let is_unnamed = |index| subject.binary.names.at(bounds.range(index).start).next().is_none();
        let needs_traits =
            is_unnamed(index) || uses.iter().any(|(to, kind)| *kind == Use::Address && is_unnamed(*to));
        let traits = if needs_traits { Traits::of(&trace, &decoder) } else { Traits::default() };
        all.push(Function {
            frame: Ok(trace.frame),
            calls,
            has_unknown_callees,
            is_outlined: false,
            is_value_operation: false,
            traits,
        });
        // A call to one of the runtime's own functions has been counted as what it is.
        helpers.push(
            value_operations::recognise(start, &trace, &decoder)
                .filter(|_| decoder.runtime_at(start).is_none()),
        );
        references.push(&mut uses);
    }

    value_operations::count_in_callers(&mut all, &references, helpers);
    for index in outlined.into_iter().filter_map(|address| bounds.starting_at(address)) {
        all[index] = Function { calls: CallCounts::default(), is_outlined: true, ..all[index] };
    }
    for index in tables {
        all[index].frame = Err(Undecodable::JumpTable);
    }
    closure_makers.retain(|index| !all[*index].is_outlined);
    note_problems(subject, &bounds, &all);
    Functions { bounds: Rc::clone(&bounds), all, references, closure_makers, looped }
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
