//! What a function's code says of the kind of function that it is, whatever it is called.

use crate::code::{Call, Callee, Decoder, Effect, Origin, Runtime, Trace, Value};

/// What is left to go by once a function's name is gone.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Traits {
    /// It calls Swift's runtime or libraries, as C does not.
    pub is_swift: bool,
    /// It fills a cache with metadata or a witness table.
    pub is_accessor: bool,
    /// It expects an async context.
    pub is_async: bool,
    /// It makes one call, besides counting references.
    pub forwards: bool,
}

impl Traits {
    pub fn of<'a>(trace: &Trace<'a>, decoder: &Decoder<'a>) -> Self {
        let is_swifts = |call: &Call<'a>| matches!(call.callee, Some(Callee::Import(name)) if name.starts_with("$s") || Runtime::is_swifts(name));
        let is_counting = |call: &&Call<'a>| matches!(call.runtime, Some(Runtime::Retain | Runtime::Release));
        Self {
            is_swift: trace.calls.iter().any(is_swifts),
            is_accessor: fills_cache(trace, decoder) && !trace.calls.iter().any(|call| is_counting(&call)),
            is_async: trace.expects_async_context(decoder.machine),
            forwards: trace.calls.iter().filter(|call| !is_counting(call)).take(2).count() == 1,
        }
    }
}

/// Whether it starts by reading a word, and later writes the result of a call there. Accessors that the optimizer
/// has merged are handed the word's address.
fn fills_cache(trace: &Trace<'_>, decoder: &Decoder<'_>) -> bool {
    let cache = trace.outcomes.iter().find_map(|outcome| match outcome.effect {
        Effect::Load { from, bytes: 8 } if !from.is_on_stack() => Some(from),
        _ => None,
    });
    let is_argument = |place: &Value| matches!(place, Value { origin: Origin::Entry(register), offset: 0 } if decoder.machine.arguments.contains(register));
    cache.filter(|cache| cache.address().is_some() || is_argument(cache)).is_some_and(|cache| {
        trace.stores().any(|store| store.to == cache && trace.result_of(store.value).is_some())
    })
}
