//! How one partial function hands control on: by awaiting a call, through the runtime, or by returning.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Indirect;
use crate::code::MOST_NESTED_MERGES;
use crate::code::{Call, Callee, Decoder, Dispatch, Operand, Runtime, Trace, Value};
use crate::image::{Address, Pointer};
use crate::swift::async_pointer::{RESUME_FIELD, SIZE_FIELD};

/// One way out of a partial function, in terms of its parameters.
#[derive(Clone, Copy, Debug)]
pub(super) struct RawExit<'a> {
    pub site: Address,
    pub kind: RawKind<'a>,
    /// The partial function that runs next.
    pub resume: Operand<'a>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum RawKind<'a> {
    /// `record` is the callee's async function pointer, and `code` what is jumped to.
    Await {
        record: Operand<'a>,
        code: Operand<'a>,
        indirect: Indirect,
        is_inlined: bool,
    },
    Hop {
        executor: Operand<'a>,
    },
    /// To another function of the runtime, with its symbol if the code shows it.
    Wait(Option<&'a str>),
    Return,
}

/// What is kept of a partial function's trace.
#[derive(Default)]
pub(super) struct PartialFunction<'a> {
    pub frame_bytes: Option<u32>,
    pub exits: Vec<RawExit<'a>>,
    /// Whether it takes room from the task for anything but a callee's context.
    pub allocates_locals: bool,
}

/// Reads partial functions, each once: the optimizer shares them between functions.
pub(super) struct PartialFunctions<'a> {
    pub decoder: Decoder<'a>,
    known: FxHashMap<Address, Rc<PartialFunction<'a>>>,
}

impl<'a> PartialFunctions<'a> {
    pub fn new(decoder: Decoder<'a>) -> Self {
        Self { decoder, known: FxHashMap::default() }
    }

    pub fn at(&mut self, address: Address) -> Rc<PartialFunction<'a>> {
        self.nested(address, 0)
    }

    fn nested(&mut self, address: Address, depth: u8) -> Rc<PartialFunction<'a>> {
        if let Some(known) = self.known.get(&address) {
            return Rc::clone(known);
        }
        let trace = self.decoder.trace_at(address);
        let partial = Rc::new(trace.map(|trace| self.read(&trace, depth)).unwrap_or_default());
        self.known.insert(address, Rc::clone(&partial));
        partial
    }

    fn read(&mut self, trace: &Trace<'a>, depth: u8) -> PartialFunction<'a> {
        let stored: FxHashMap<_, _> = trace.stores().map(|store| (store.to, store.value)).collect();
        let tail_calls = || trace.calls.iter().filter(|call| call.is_tail);
        let entered: FxHashMap<_, _> = tail_calls().map(|call| (call.async_context, call)).collect();
        let mut partial =
            PartialFunction { frame_bytes: Some(trace.frame.bytes), ..PartialFunction::default() };

        let mut contexts = FxHashSet::default();
        for call in trace.calls.iter().filter(|call| !call.is_tail) {
            let context = self.decoder.result(call);
            let is_unnamed_allocation = self.symbol(call).is_none() && entered.contains_key(&context);
            if call.runtime != Some(Runtime::TaskAllocate) && !is_unnamed_allocation {
                continue;
            }
            let resume =
                stored.get(&context.plus(RESUME_FIELD)).map(|resume| self.decoder.operand(*resume, trace));
            let size_field = trace.loaded_from(call.arguments[0]);
            let links = resume.is_some_and(|resume| self.is_code(resume));
            if size_field.is_none() && !links && !entered.contains_key(&context) {
                partial.allocates_locals = true;
                continue;
            }
            let record = size_field.map(|field| self.decoder.operand(field.plus(-SIZE_FIELD), trace));
            let jump = entered.get(&context).filter(|jump| self.runtime_symbol(jump).is_none());
            let kind = RawKind::Await {
                record: record.unwrap_or(Operand::Unknown),
                code: jump.map_or(Operand::Unknown, |jump| self.code_of(jump, trace)),
                indirect: jump
                    .map_or(Indirect::Unclassified, |jump| self.decoder.dispatch(jump, trace).into()),
                is_inlined: stored.get(&context).is_some_and(|caller| contexts.contains(caller)),
            };
            partial.exits.push(RawExit { site: call.site, kind, resume: resume.unwrap_or(Operand::Unknown) });
            contexts.insert(context);
        }

        // What an inlined callee does under its own context resumes that callee.
        let (foreign, own): (Vec<_>, Vec<_>) =
            tail_calls().partition(|call| contexts.contains(&call.async_context));
        for call in own {
            self.leave_by(call, trace, &stored, depth, &mut partial);
        }
        let foreign = foreign.iter().flat_map(|call| call.arguments).filter_map(Value::address);
        self.add_untraced_resumes(trace, foreign.collect(), &mut partial);
        partial
    }

    fn leave_by(
        &mut self,
        call: &Call<'a>,
        trace: &Trace<'a>,
        stored: &FxHashMap<Value, Value>,
        depth: u8,
        partial: &mut PartialFunction<'a>,
    ) {
        let site = call.site;
        if let Some(symbol) = self.runtime_symbol(call) {
            let [first, second, third, ..] = call.arguments;
            let (kind, resume) = match call.runtime {
                Some(Runtime::TaskSwitch) => {
                    (RawKind::Hop { executor: self.decoder.operand(second, trace) }, Some(first))
                }
                Some(Runtime::ContinuationAwait) => {
                    (RawKind::Wait(Some(symbol)), stored.get(&first.plus(RESUME_FIELD)).copied())
                }
                _ => (RawKind::Wait(Some(symbol)), Some(third)),
            };
            let resume = resume.map_or(Operand::Unknown, |resume| self.decoder.operand(resume, trace));
            partial.exits.push(RawExit { site, kind, resume });
        } else if let Some(Callee::Local(merged)) = call.callee {
            if depth < MOST_NESTED_MERGES {
                let inner = self.nested(merged, depth + 1);
                partial.exits.extend(inner.exits.iter().map(|exit| self.passed(*exit, call, trace)));
                partial.allocates_locals |= inner.allocates_locals;
                partial.frame_bytes = partial.frame_bytes.max(inner.frame_bytes);
            }
        } else if call.callee.is_none() && trace.async_function_pointer(call.target).is_none() {
            // A merged function is told which runtime function to jump to.
            let kind = match self.decoder.operand(call.target, trace) {
                target if target.is_parameter() => RawKind::Wait(None),
                _ => RawKind::Return,
            };
            partial.exits.push(RawExit { site, kind, resume: Operand::Unknown });
        }
    }

    fn passed(&self, exit: RawExit<'a>, call: &Call<'a>, trace: &Trace<'a>) -> RawExit<'a> {
        let passed = |operand| self.decoder.passed(operand, call, trace);
        let kind = match exit.kind {
            RawKind::Await { record, code, indirect, is_inlined } => {
                RawKind::Await { record: passed(record), code: passed(code), indirect, is_inlined }
            }
            RawKind::Hop { executor } => RawKind::Hop { executor: passed(executor) },
            kind @ (RawKind::Wait(_) | RawKind::Return) => kind,
        };
        RawExit { site: call.site, kind, resume: passed(exit.resume) }
    }

    /// Paths that share one jump can each bring their own place to resume, which the trace then loses.
    fn add_untraced_resumes(
        &mut self,
        trace: &Trace<'a>,
        mut seen: FxHashSet<Address>,
        partial: &mut PartialFunction<'a>,
    ) {
        let is_open =
            |exit: &RawExit<'_>| exit.resume == Operand::Unknown && !matches!(exit.kind, RawKind::Return);
        let Some(open) = partial.exits.iter().copied().find(is_open) else { return };
        for exit in &partial.exits {
            seen.extend(exit.resume.address());
            if let RawKind::Await { code, .. } = exit.kind {
                seen.extend(code.address());
            }
        }
        let before = partial.exits.len();
        for (_, address) in trace.exact_addresses(self.decoder.machine) {
            if seen.insert(address) && self.decoder.is_async_code(address) {
                partial.exits.push(RawExit { resume: Operand::Pointer(Pointer::Local(address)), ..open });
            }
        }
        if partial.exits.len() > before {
            partial.exits.retain(|exit| !(is_open(exit) && exit.site == open.site));
        }
    }

    fn symbol(&self, call: &Call<'a>) -> Option<&'a str> {
        self.decoder.symbol(call.callee?)
    }

    /// The callee, if it is an entry point of the runtime. Those that await for the library have its names.
    fn runtime_symbol(&self, call: &Call<'a>) -> Option<&'a str> {
        self.symbol(call).filter(|symbol| Runtime::is_swifts(symbol))
    }

    fn is_code(&self, operand: Operand<'_>) -> bool {
        operand.address().is_some_and(|address| self.decoder.bounds.starting_at(address).is_some())
    }

    fn code_of(&self, jump: &Call<'a>, trace: &Trace<'a>) -> Operand<'a> {
        match jump.callee {
            Some(Callee::Local(address)) => Operand::Pointer(Pointer::Local(address)),
            Some(Callee::Import(name)) => Operand::Pointer(Pointer::Import { name, addend: 0 }),
            _ => self.decoder.operand(jump.target, trace),
        }
    }
}

impl From<Dispatch<'_>> for Indirect {
    fn from(dispatch: Dispatch<'_>) -> Self {
        match dispatch {
            Dispatch::VTable(_) => Self::VTable,
            Dispatch::Witness(_) => Self::Witness,
            Dispatch::Closure => Self::Closure,
            _ => Self::Unclassified,
        }
    }
}
