//! The helpers that copy, retain, release and destroy values. What they do counts in their callers, as it would if
//! the compiler had not shared it.

use rustc_hash::FxHashMap;
use swiftscope_demangle::{Role, Tree};

use super::{Counted, Function, References, Use};
use crate::code::{Call, Callee, Decoder, Dispatch, Effect, Growth, Origin, Runtime, Trace, Value};
use crate::image::Address;

const PASSED_ON: [Counted; 3] = [Counted::Retain, Counted::Release, Counted::ValueWitness];
/// How deep helpers for nested types are followed.
const MOST_NESTED: usize = 8;
const ROLES: [Role; 13] = [
    Role::OutlinedCopy,
    Role::OutlinedConsume,
    Role::OutlinedRetain,
    Role::OutlinedRelease,
    Role::OutlinedInitializeWithCopy,
    Role::OutlinedAssignWithTake,
    Role::OutlinedAssignWithCopy,
    Role::OutlinedDestroy,
    Role::OutlinedDirectInitializeWithCopy,
    Role::OutlinedDirectAssignWithTake,
    Role::OutlinedDirectAssignWithCopy,
    Role::OutlinedDirectDestroy,
    Role::ValueWitness,
];

/// Why a function is taken for such a helper.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Evidence {
    Symbol,
    /// It has no name, and is one if what it calls are too.
    Shape,
}

/// Whether the function that starts at an address is such a helper.
pub(super) fn recognise<'a>(start: Address, trace: &Trace<'a>, decoder: &Decoder<'a>) -> Option<Evidence> {
    let is_helpers = |call: &Call<'a>| match (call.runtime, decoder.dispatch(call, trace)) {
        (Some(runtime), _) => matches!(runtime, Runtime::Retain | Runtime::Release),
        (_, Dispatch::Direct(Callee::Import(name))) => Runtime::is_swifts(name) || name == "memcpy",
        (_, dispatch) => {
            matches!(dispatch, Dispatch::Direct(_) | Dispatch::ValueWitness(_) | Dispatch::Unclassified)
        }
    };
    match decoder.symbol(Callee::Local(start)) {
        _ if trace.calls.is_empty() => None,
        Some(symbol) => {
            // Most symbols need not be parsed: the operator is near the end, before a suffix or a mark of merging.
            let end = symbol.split('.').next()?.trim_end_matches("Tm").as_bytes().last_chunk::<3>()?;
            let tree = matches!(end, [b'W', b'O', _] | [b'w', _, _]).then(|| Tree::symbol(symbol).ok())??;
            ROLES.iter().any(|role| tree.root().has_role(*role)).then_some(Evidence::Symbol)
        }
        None => (has_shape(trace, decoder) && trace.calls.iter().all(is_helpers)).then_some(Evidence::Shape),
    }
}

/// A helper has no `self` and no indirect result. It either returns the address that it works on, or is handed
/// an enum in registers and touches no memory.
fn has_shape(trace: &Trace<'_>, decoder: &Decoder<'_>) -> bool {
    let machine = decoder.machine;
    let mut touched = trace.outcomes.iter().filter_map(|outcome| match outcome.effect {
        Effect::Load { from: place, .. } | Effect::Store { to: place, .. } => Some(place),
        _ => None,
    });
    let is_address =
        |value: Value| machine.arguments[..2].iter().any(|own| value == Value::of(Origin::Entry(*own)));
    let returns_address = !trace.returns.is_empty()
        && trace.returns.iter().all(|exit| is_address(exit.results[0]))
        && !trace.calls.iter().any(|call| call.is_tail);
    let is_swifts = |place: Value| matches!(place.origin, Origin::Entry(register) if !machine.arguments.contains(&register));
    trace.frame.growth == Growth::None
        && if returns_address { !touched.any(is_swifts) } else { touched.all(Value::is_on_stack) }
}

/// Adds what each helper does to the counts of its callers.
pub(super) fn count_in_callers(
    all: &mut [Function],
    references: &References,
    mut helpers: Vec<Option<Evidence>>,
) {
    let calls = |function: usize| references.of(function).iter().filter(|it| it.kind != Use::Address);
    let candidates: Vec<_> = (0..all.len()).filter(|index| helpers[*index].is_some()).collect();
    for _ in 0..MOST_NESTED {
        for &index in &candidates {
            // One that goes through a value witness table first asks an accessor for the metadata.
            let stays = helpers[index] == Some(Evidence::Symbol)
                || all[index].calls[Counted::ValueWitness] > 0
                || all[index].calls[Counted::Unclassified] == 0
                    && calls(index).all(|call| helpers[call.to()].is_some());
            helpers[index] = helpers[index].filter(|_| stays);
        }
    }

    for &index in &candidates {
        all[index].is_value_operation = helpers[index].is_some();
    }

    let own: FxHashMap<_, _> = candidates.iter().map(|index| (*index, all[*index].calls)).collect();
    let count = all.len();
    let mut total = |index: usize| {
        let mut counts = own.get(&index).copied().unwrap_or(all[index].calls);
        for call in calls(index).filter(|call| helpers[call.to()].is_some() && call.to() != index) {
            for kind in PASSED_ON {
                counts.add(kind, all[call.to()].calls[kind].saturating_mul(call.sites.into()));
            }
        }
        all[index].calls = counts;
    };
    for _ in 0..MOST_NESTED {
        candidates.iter().copied().for_each(&mut total);
    }
    (0..count).for_each(total);
}
