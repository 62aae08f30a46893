//! Gathers a function's partial functions by following the places where it resumes, and puts them in order.

use rustc_hash::FxHashMap;
use swiftscope_demangle::{Symbol, Tree};

use super::exits::{PartialFunctions, RawExit, RawKind};
use super::{AsyncFunction, Awaited, Exit, ExitKind, Part, PartKind, Pointers};
use crate::Subject;
use crate::code::{Operand, Runtime};
use crate::image::{Address, Pointer};
use crate::swift::async_pointer::{self, AsyncPointer};

/// Far more than compilers make of one function, and what bounds the work on a damaged one.
const MOST_PARTS: usize = 4096;

pub(super) fn follow(
    pointer: AsyncPointer,
    pointers: &Pointers,
    partials: &mut PartialFunctions<'_>,
    subject: Subject<'_>,
) -> AsyncFunction {
    let part = |address, kind| Part { address, kind, frame_bytes: None, exits: Vec::new() };
    let mut parts = vec![part(pointer.entry, PartKind::Entry)];
    let mut positions = FxHashMap::from_iter([(pointer.entry, 0)]);
    // Parts are laid out in order, but one that the optimizer moved or shares follows the part that leads to it.
    let mut places = vec![pointer.entry];
    let mut allocates_locals = false;

    let mut next = 0;
    while next < parts.len() {
        let partial = partials.at(parts[next].address);
        allocates_locals |= partial.allocates_locals;
        parts[next].frame_bytes = partial.frame_bytes;
        for raw in &partial.exits {
            let kind = exit_kind(raw, pointers);
            let is_own = !matches!(kind, ExitKind::InlinedAwait(_)) && parts.len() < MOST_PARTS;
            let is_code =
                |address: &Address| is_own && partials.decoder.bounds.starting_at(*address).is_some();
            let resume = raw.resume.address().filter(is_code).map(|address| {
                *positions.entry(address).or_insert_with(|| {
                    parts.push(part(address, resumed_by(&kind)));
                    places.push(address.max(places[next]));
                    parts.len() - 1
                })
            });
            parts[next].exits.push(Exit { site: raw.site, kind, resume });
        }
        next += 1;
    }

    let mut order: Vec<_> = (0..parts.len()).collect();
    match numbers(&parts, subject) {
        Some(numbers) => tiny_sort::stable::sort_by_key(&mut order[1..], |position| numbers[position - 1]),
        None => tiny_sort::stable::sort_by_key(&mut order[1..], |position| places[*position]),
    }
    AsyncFunction { pointer, parts: reordered(&parts, &order), allocates_locals }
}

fn exit_kind(raw: &RawExit<'_>, pointers: &Pointers) -> ExitKind {
    match raw.kind {
        RawKind::Await { record, code, indirect, is_inlined } => {
            let local = record.address().and_then(|record| pointers.entries.get(&record).copied());
            let awaited = match (local.or(code.address()), record, code) {
                (_, Operand::Pointer(Pointer::Import { name, .. }), _) => {
                    Awaited::Import(async_pointer::function_of(name).unwrap_or(name).into())
                }
                (Some(entry), ..) => Awaited::Local(entry),
                (_, _, Operand::Pointer(Pointer::Import { name, .. })) => Awaited::Import(name.into()),
                _ => Awaited::Indirect(indirect),
            };
            if is_inlined { ExitKind::InlinedAwait(awaited) } else { ExitKind::Await(awaited) }
        }
        RawKind::Hop { executor: Operand::Number(0) } => ExitKind::Hop,
        RawKind::Hop { .. } => ExitKind::ActorHop,
        RawKind::Wait(symbol) => ExitKind::Wait(symbol.map(Into::into)),
        RawKind::Return => ExitKind::Return,
    }
}

fn resumed_by(exit: &ExitKind) -> PartKind {
    match exit {
        ExitKind::Await(_) => PartKind::AfterAwait,
        ExitKind::Wait(Some(symbol)) if Runtime::of(symbol) == Some(Runtime::ContinuationAwait) => {
            PartKind::AfterAwait
        }
        _ => PartKind::AfterSuspension,
    }
}

/// The number in the symbol of each part after the entry, if all have one that is this function's.
fn numbers(parts: &[Part], Subject { binary, image, .. }: Subject<'_>) -> Option<Vec<u32>> {
    let function = binary.names.first_at(parts[0].address)?;
    let number = |part: &Part| {
        let symbol = binary.names.at(part.address).find(|symbol| symbol.name.starts_with(function))?;
        match Tree::symbol(image.unprefixed(symbol.name)).ok()?.root().as_symbol() {
            Symbol::AsyncPartial { index, .. } => Some(index),
            _ => None,
        }
    };
    parts[1..].iter().map(number).collect()
}

fn reordered(parts: &[Part], order: &[usize]) -> Vec<Part> {
    let mut new_positions = vec![0; parts.len()];
    for (new, old) in order.iter().enumerate() {
        new_positions[*old] = new;
    }
    let mut parts: Vec<_> = order.iter().map(|old| parts[*old].clone()).collect();
    for exit in parts.iter_mut().flat_map(|part| &mut part.exits) {
        exit.resume = exit.resume.map(|old| new_positions[old]);
    }
    parts
}
