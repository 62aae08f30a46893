//! What a closure call may reach: its function value is followed back, through parameters, results and the stored
//! properties of `self`, to the places that make it.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::receivers::self_type;
use super::{Caller, FunctionId, Program};
use crate::Subject;
use crate::analysis::async_pointers;
use crate::analysis::functions::{FunctionName, Use};
use crate::code::{Call, Callee, Origin, Value};

/// How many functions one search reads.
const MOST_FUNCTIONS: usize = 256;
/// How the members of `Sequence`, the collections and `Optional` start. They call a closure before they return.
const EAGER_LIBRARY_TYPES: [&str; 8] = ["$sST", "$sSl", "$sSK", "$sSM", "$sSa", "$sSD", "$sSh", "$sSq"];

/// Where a code pointer comes from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Lead {
    /// The argument of that function at that position.
    Argument(FunctionId, usize),
    /// Its result at that position.
    Result(FunctionId, usize),
    /// The property at that offset in its `self`.
    Property(FunctionId, i64),
}

#[derive(Default)]
struct Search {
    found: Vec<FunctionId>,
    pending: VecDeque<Lead>,
    seen: FxHashSet<Lead>,
}

/// The functions whose addresses are seen to get to a closure call. There may be others.
pub async fn closure_candidates<'a>(caller: Caller<'_, 'a>, call: &Call<'a>) -> Vec<FunctionId> {
    let (program, mut search, mut functions_left) = (caller.program, Search::default(), MOST_FUNCTIONS);
    search.follow(caller, caller.trace.async_function_pointer(call.target).unwrap_or(call.target)).await;
    while let Some(lead) = search.pending.pop_front().filter(|_| functions_left > 0) {
        let suspects: Vec<_> = match lead {
            Lead::Argument(callee, _) => program.callers(callee).collect(),
            Lead::Result(callee, _) => vec![callee],
            Lead::Property(method, _) => fellow_methods(program, method).await,
        };
        for id in suspects.into_iter().take(functions_left) {
            functions_left -= 1;
            let mut decoder = program.decoder(id);
            let trace = decoder.trace(id.index).unwrap_or_default();
            let values: Vec<_> = match lead {
                Lead::Argument(callee, position) => (trace.calls.iter())
                    .filter(|call| program.direct_callee(id, call) == Some(callee))
                    .map(|call| call.arguments[position])
                    .collect(),
                Lead::Result(_, position) => {
                    trace.returns.iter().map(|exit| exit.results[position]).collect()
                }
                Lead::Property(_, offset) => {
                    // An initializer writes to the object that it has allocated, or to the address for its result.
                    let is_own = |to: Value| match to.origin {
                        Origin::Entry(register) => !decoder.machine.arguments.contains(&register),
                        _ => trace.result_of(Value::of(to.origin)).is_some(),
                    };
                    trace
                        .stores()
                        .filter(|it| it.to.offset == offset && is_own(it.to))
                        .map(|it| it.value)
                        .collect()
                }
            };
            for value in values {
                search.follow(Caller { program, id, trace: &trace, decoder: &decoder }, value).await;
            }
        }
    }
    tiny_sort::unstable::sort(&mut search.found);
    search.found.dedup();
    search.found
}

impl Search {
    async fn follow(&mut self, Caller { program, id, trace, decoder }: Caller<'_, '_>, value: Value) {
        if let Some(address) = value.address() {
            // An async function value holds an async function pointer in place of the code.
            let pointers = async_pointers::pointers(program.subject(id)).await;
            let code = pointers.entries.get(&address).copied().unwrap_or(address);
            return self.found.extend(program.at(id.image, code));
        }
        let machine = decoder.machine;
        let argument = || {
            let position = machine.arguments.iter().position(|it| value == Value::of(Origin::Entry(*it)))?;
            Some(Lead::Argument(id, position))
        };
        let result = || {
            let (call, register) = trace.result_of(value)?;
            Some(Lead::Result(
                program.direct_callee(id, call)?,
                machine.results.iter().position(|it| *it == register)?,
            ))
        };
        let property = || {
            let place =
                trace.loaded_from(value).filter(|it| it.origin == Origin::Entry(machine.self_register))?;
            Some(Lead::Property(id, place.offset))
        };
        self.pending
            .extend(argument().or_else(result).or_else(property).filter(|lead| self.seen.insert(*lead)));
    }
}

/// The positions of an image's methods, by their type.
struct Methods(FxHashMap<String, Vec<usize>>);

async fn fellow_methods(program: &Program<'_>, method: FunctionId) -> Vec<FunctionId> {
    let subject = program.subject(method);
    let Some(owner) = self_type(&FunctionName::at(subject, program.start(method))) else { return Vec::new() };
    let methods = subject.binary.cached(methods(subject)).await;
    methods.0.get(&owner).into_iter().flatten().map(|&index| FunctionId { index, ..method }).collect()
}

async fn methods(subject: Subject<'_>) -> Methods {
    let (bounds, mut methods) = (subject.bounds().await, FxHashMap::<_, Vec<_>>::default());
    for index in 0..bounds.len() {
        subject.job.tick("Reading names", index, bounds.len()).await;
        if let Some(owner) = self_type(&FunctionName::at(subject, bounds.range(index).start)) {
            methods.entry(owner).or_default().push(index);
        }
    }
    Methods(methods)
}

/// The closures that a function lends to a callee, and that so run, if at all, while its frame stands.
pub fn lent_closures(program: &Program<'_>, id: FunctionId) -> Vec<FunctionId> {
    if program.home(id).1.references.of(id.index).iter().all(|it| it.kind != Use::Address) {
        return Vec::new();
    }
    let mut decoder = program.decoder(id);
    let trace = decoder.trace(id.index).unwrap_or_default();
    let is_eager = |callee: Callee<'_>| {
        decoder.symbol(callee).is_some_and(|name| EAGER_LIBRARY_TYPES.iter().any(|it| name.starts_with(it)))
    };
    let mut lent = Vec::new();
    for call in trace.calls.iter().filter(|call| call.runtime.is_none() && !call.is_tail) {
        let pairs =
            call.arguments.windows(2).filter(|it| it[1].is_on_stack() || call.callee.is_some_and(is_eager));
        lent.extend(pairs.filter_map(|pair| program.at(id.image, pair[0].address()?)));
    }
    lent
}
