//! Function values in a function's code: a code pointer beside a context pointer.

use rustc_hash::FxHashMap;

use crate::code::{Call, Callee, Decoder, Origin, Runtime, Trace, Value};
use crate::image::Address;

/// Real code retains a value once or twice before it passes the result on.
const MOST_RETAINS: usize = 8;

/// What a function does with a function value that it has made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueUse {
    /// Returns it.
    Returned,
    /// Passes it to a function: one at that address, if it is in this image.
    Passed(Option<Address>),
    /// Writes it to memory.
    Stored,
}

/// Two values that travel side by side, and so may be a function value.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pair {
    pub line: usize,
    pub code: Value,
    pub context: Value,
    pub value_use: ValueUse,
}

/// Every pair in a trace, the surest kinds first: results, then arguments, then words of memory.
pub(super) fn pairs(trace: &Trace<'_>) -> Vec<Pair> {
    let mut pairs = Vec::new();
    let mut add = |line, values: &[Value], value_use| {
        pairs.extend(values.windows(2).map(|two| Pair {
            line,
            code: two[0],
            context: unretained(two[1], trace),
            value_use,
        }));
    };
    for exit in &trace.returns {
        add(exit.line, &exit.results, ValueUse::Returned);
    }
    for call in trace.calls.iter().filter(|call| call.runtime.is_none()) {
        add(call.line, &call.arguments, ValueUse::Passed(call.callee.and_then(Callee::local)));
    }
    // A slot of the frame is used again and again, so each write is paired with the latest beside it.
    let mut latest = FxHashMap::default();
    for store in trace.stores().filter(|store| store.bytes == 8 && store.to != Value::UNKNOWN) {
        let is_near = |(line, _): &&(usize, Value)| store.line - line <= 16;
        if let Some((_, before)) = latest.get(&store.to.plus(-8)).filter(is_near) {
            add(store.line, &[*before, store.value], ValueUse::Stored);
        }
        if let Some((_, after)) = latest.get(&store.to.plus(8)).filter(is_near) {
            add(store.line, &[store.value, *after], ValueUse::Stored);
        }
        latest.insert(store.to, (store.line, store.value));
    }
    pairs
}

/// A retain returns its argument, and optimized code goes on with that result.
pub fn unretained(value: Value, trace: &Trace<'_>) -> Value {
    let argument = |value: &Value| {
        let (call, _) = trace.result_of(*value)?;
        (call.runtime == Some(Runtime::Retain)).then_some(call.arguments[0])
    };
    std::iter::successors(Some(value), argument).take(MOST_RETAINS).last().unwrap_or(value)
}

/// Whether a closure's code treats its context as a variable's box: a context proper is only ever read.
pub(super) fn uses_context_as_box(decoder: &mut Decoder<'_>, code: Address) -> bool {
    let Some(trace) = decoder.trace_at(code) else {
        return false;
    };
    let context = Value::of(Origin::Entry(decoder.machine.self_register));
    let reveals = |call: &Call<'_>| match call.runtime {
        Some(Runtime::BeginAccess) => call.arguments[0].past(context).is_some(),
        Some(_) => false,
        None => call.callee.and_then(Callee::local).is_some() && call.arguments.contains(&context),
    };
    trace.calls.iter().any(reveals) || trace.stores().any(|store| store.to.past(context).is_some())
}
