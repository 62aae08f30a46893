//! Operations on arrays of values, and on enums, whose types are known only at run time.

use super::Family;
use crate::run::calls::Deferred;
use crate::run::types::enums::{self, Inhabitants, MultiPayload};
use crate::run::types::witnesses::Operation;
use crate::run::{Machine, Outcome};

pub(super) const SHIMS: Family = &[
    (
        "swift_arrayInitWithTakeNoAlias swift_arrayInitWithTakeFrontToBack swift_arrayInitWithTakeBackToFront",
        move_bits,
    ),
    ("swift_arrayInitWithCopy", copy),
    ("swift_arrayAssignWithCopyNoAlias swift_arrayAssignWithCopyFrontToBack", |m| {
        assign(m, Operation::AssignWithCopy, false)
    }),
    ("swift_arrayAssignWithCopyBackToFront", |m| assign(m, Operation::AssignWithCopy, true)),
    ("swift_arrayAssignWithTake", |m| assign(m, Operation::AssignWithTake, false)),
    ("swift_arrayDestroy", destroy),
    ("swift_getEnumCaseMultiPayload", |m| {
        let [value, ty] = m.pointers();
        m.give(MultiPayload::of(m, ty)?.case(m, value)?)
    }),
    ("swift_storeEnumTagMultiPayload", |m| {
        let [value, ty, case] = m.pointers();
        MultiPayload::of(m, ty)?.store_case(m, value, (case as u32).into())
    }),
    ("swift_getEnumTagSinglePayloadGeneric", |m| {
        let [value, empty_cases, ty, function] = m.pointers();
        let case =
            enums::single_payload_case(m, value, empty_cases as u32, ty, Inhabitants::Compiled(function))?;
        m.give(case.into())
    }),
    ("swift_storeEnumTagSinglePayloadGeneric", |m| {
        let [value, case, empty_cases, ty, function] = m.pointers();
        enums::store_single_payload_case(
            m,
            value,
            case as u32,
            empty_cases as u32,
            ty,
            Inhabitants::Compiled(function),
        )
    }),
];

fn move_bits(m: &mut Machine) -> Outcome {
    let [to, from, count, ty] = m.pointers();
    m.copy_bytes(to, from, count.saturating_mul(m.layout(ty)?.stride()))
}

fn copy(m: &mut Machine) -> Outcome {
    let [to, from, count, ty] = m.pointers();
    let layout = m.layout(ty)?;
    // This also proves that both arrays are there.
    move_bits(m)?;
    let mut offsets = (0..if layout.is_trivial() { 0 } else { count }).map(|index| index * layout.stride());
    offsets.try_for_each(|offset| m.copy_value(to + offset, from + offset, ty))
}

fn assign(m: &mut Machine, operation: Operation, is_backwards: bool) -> Outcome {
    let [to, from, count, ty] = m.pointers();
    let layout = m.layout(ty)?;
    let Some(repeats) = count.checked_sub(1).filter(|_| !layout.is_trivial()) else { return move_bits(m) };
    let stride = layout.stride() as i64;
    let (first, stride) =
        if is_backwards { (repeats.wrapping_mul(layout.stride()), -stride) } else { (0, stride) };
    let call = Deferred::new(
        m.value_witness(ty, operation)?,
        [to.wrapping_add(first), from.wrapping_add(first), ty],
    );
    m.defer(Deferred { repeats, strides: [stride, stride, 0], ..call });
    Ok(())
}

fn destroy(m: &mut Machine) -> Outcome {
    let [first, count, ty] = m.pointers();
    let layout = m.layout(ty)?;
    if let Some(repeats) = count.checked_sub(1).filter(|_| !layout.is_trivial()) {
        let call = Deferred::new(m.value_witness(ty, Operation::Destroy)?, [first, ty, 0]);
        m.defer(Deferred { repeats, strides: [layout.stride() as i64, 0, 0], ..call });
    }
    Ok(())
}
