//! The entry points that make and find types and witness tables. Most take a request first, which is ignored:
//! whatever can be finished is, and the answer says how far that is.

use super::{Family, NOTHING};
use crate::run::types::enums::{self, MultiPayload};
use crate::run::types::{Bindings, Key, Layout, function};
use crate::run::{Machine, Outcome};

pub(super) const SHIMS: Family = &[
    ("swift_getGenericMetadata", |m| {
        let [_, arguments, descriptor] = m.pointers();
        respond(m, |m| m.generic_type(descriptor, arguments))
    }),
    ("swift_getSingletonMetadata", |m| respond(m, |m| m.singleton_type(m.pointers::<2>()[1]))),
    ("swift_getForeignTypeMetadata", |m| respond(m, |m| m.foreign_type(m.pointers::<2>()[1]))),
    ("swift_checkMetadataState", |m| respond(m, |m| Ok(m.cpu.x(1)))),
    ("swift_allocateGenericValueMetadata", |m| give(m, |m| m.allocate_value_type(m.pointers()))),
    ("swift_allocateGenericClassMetadata", |m| give(m, |m| m.allocate_class(m.pointers()))),
    (
        "swift_initClassMetadata swift_initClassMetadata2 swift_updateClassMetadata swift_updateClassMetadata2",
        |m| {
            let unfinished = m.initialize_class(m.pointers())?;
            m.give_pair(unfinished.unwrap_or(0), 0)
        },
    ),
    ("swift_initStructMetadata", |m| {
        let [ty, _, count, fields, offsets] = m.pointers();
        let whole = lay_out(m, &m.layouts_at(fields, count)?, offsets)?;
        m.set_layout(ty, whole).map(drop)
    }),
    ("swift_initEnumMetadataSingleCase", |m| {
        let [ty, _, payload] = m.pointers();
        m.set_layout(ty, m.layout_at(payload)?).map(drop)
    }),
    ("swift_initEnumMetadataSinglePayload", |m| {
        let [ty, _, payload, empty_cases] = m.pointers();
        m.set_layout(ty, enums::single_payload_layout(m.layout_at(payload)?, empty_cases as u32)).map(drop)
    }),
    ("swift_initEnumMetadataMultiPayload", |m| {
        let [ty, _, count, payloads] = m.pointers();
        MultiPayload::initialize(m, ty, &m.layouts_at(payloads, (count as u32).into())?)
    }),
    ("swift_getTupleTypeMetadata", |m| {
        let [_, flags, elements, labels] = m.pointers();
        tuple(m, &m.words(elements, flags & 0xffff)?, labels)
    }),
    ("swift_getTupleTypeMetadata2", |m| tuple(m, &m.pointers::<3>()[1..], m.cpu.x(3))),
    ("swift_getTupleTypeMetadata3", |m| tuple(m, &m.pointers::<4>()[1..], m.cpu.x(4))),
    ("swift_getTupleTypeLayout", |m| {
        let [result, offsets, flags, elements] = m.pointers();
        let whole = lay_out(m, &m.layouts_at(elements, flags & 0xffff)?, offsets)?;
        m.write_layout(result, whole)
    }),
    ("swift_getTupleTypeLayout2", |m| tuple_layout(m, 2)),
    ("swift_getTupleTypeLayout3", |m| tuple_layout(m, 3)),
    ("swift_getFunctionTypeMetadata", |m| function_of_any_length(m, 1)),
    ("swift_getFunctionTypeMetadataGlobalActor swift_getExtendedFunctionTypeMetadata", |m| {
        function_of_any_length(m, 2)
    }),
    (
        "swift_getFunctionTypeMetadata0 swift_getFunctionTypeMetadata1 swift_getFunctionTypeMetadata2 \
         swift_getFunctionTypeMetadata3",
        |m| {
            let [flags, types @ ..] = m.pointers::<5>();
            let count = flags as usize & 3;
            let parameters = Vec::from_iter(types[..count].iter().map(|ty| (*ty, 0)));
            give(m, |m| m.function_type(flags, &parameters, types[count]))
        },
    ),
    ("swift_getExistentialTypeMetadata", |m| {
        let [admits_any_type, superclass, count, protocols] = m.pointers();
        let (protocols, superclass) = (m.words(protocols, count)?, Some(superclass).filter(|it| *it != 0));
        give(m, |m| m.existential_type(&protocols, admits_any_type & 1 == 0, superclass))
    }),
    // A shape that is not unique starts with a pointer to a cache.
    ("swift_getExtendedExistentialTypeMetadata", |m| constrained_existential(m, 4)),
    ("swift_getExtendedExistentialTypeMetadata_unique", |m| constrained_existential(m, 0)),
    ("swift_getMetatypeMetadata", |m| give(m, |m| m.metatype(m.cpu.x(0)))),
    ("swift_getExistentialMetatypeMetadata", |m| give(m, |m| m.existential_metatype(m.pointers::<1>()[0]))),
    ("swift_getTypeByMangledNameInContext swift_getTypeByMangledNameInContext2", |m| {
        let [name, _, context, arguments] = m.pointers();
        give(m, |m| m.type_at_with(name, &Bindings::in_context(m, context, arguments)?))
    }),
    (
        "swift_getTypeByMangledNameInContextInMetadataState swift_getTypeByMangledNameInContextInMetadataState2",
        |m| {
            let [_, name, _, context, arguments] = m.pointers();
            give(m, |m| m.type_at_with(name, &Bindings::in_context(m, context, arguments)?))
        },
    ),
    ("swift_getTypeByMangledNameInEnvironment", |m| {
        let [name, _, environment, arguments] = m.pointers();
        give(m, |m| m.type_at_with(name, &Bindings::in_environment(m, environment, arguments)?))
    }),
    ("swift_getOpaqueTypeMetadata swift_getOpaqueTypeMetadata2", |m| {
        let [_, arguments, descriptor, index] = m.pointers();
        respond(m, |m| behind_opaque(m, [arguments, descriptor, index]))
    }),
    ("swift_getOpaqueTypeConformance swift_getOpaqueTypeConformance2", |m| {
        give(m, |m| behind_opaque(m, m.pointers()))
    }),
    ("swift_getWitnessTable", |m| {
        let [conformance, ty, arguments] = m.pointers();
        give(m, |m| m.witness_table(conformance, ty, arguments))
    }),
    ("swift_getAssociatedTypeWitness", |m| {
        let [_, table, ty, base, requirement] = m.pointers();
        respond(m, |m| m.associated_type(table, offset_of(m, requirement, base)?, ty))
    }),
    ("swift_getAssociatedConformanceWitness", |m| {
        let [table, ty, associated, base, requirement] = m.pointers();
        give(m, |m| m.associated_conformance(table, offset_of(m, requirement, base)?, ty, associated))
    }),
    ("swift_getTypeName", |m| {
        let (ty, is_qualified) = (m.pointers::<1>()[0], m.cpu.x(1) & 1 == 1);
        let name = m.type_name(ty, is_qualified)?;
        let text = m.unique(Key::Name(ty, is_qualified), |m| m.constant(name.as_bytes()))?;
        m.give_pair(text, name.len() as u64)
    }),
    // A class of the app's is its own metadata.
    (
        "swift_getInitializedObjCClass objc_opt_self swift_getObjCClassMetadata swift_getObjCClassFromMetadata",
        NOTHING,
    ),
];

fn give(m: &mut Machine, work: impl FnOnce(&mut Machine) -> Outcome<u64>) -> Outcome {
    work(m).and_then(|result| m.give(result))
}

/// Gives a `MetadataResponse`.
fn respond(m: &mut Machine, work: impl FnOnce(&mut Machine) -> Outcome<u64>) -> Outcome {
    let ty = work(m)?;
    m.give_pair(ty, m.state_of(ty)?)
}

/// Writes the fields' offsets, if there is a place for them.
fn lay_out(m: &mut Machine, fields: &[Layout], place: u64) -> Outcome<Layout> {
    let (whole, offsets) = Layout::of_fields(fields);
    for (index, offset) in (0..).zip(offsets).filter(|_| place != 0) {
        m.set_half(place + 4 * index, offset)?;
    }
    Ok(whole)
}

fn tuple(m: &mut Machine, elements: &[u64], labels: u64) -> Outcome {
    let labels = if labels == 0 { Vec::new() } else { m.c_string(labels)? };
    respond(m, |m| m.tuple_type(elements, &labels))
}

/// Gives the offsets of the elements after the first.
fn tuple_layout(m: &mut Machine, count: usize) -> Outcome {
    let elements = (1..=count).map(|index| m.layout_at(m.cpu.x(index))).collect::<Outcome<Vec<_>>>()?;
    let (whole, offsets) = Layout::of_fields(&elements);
    m.write_layout(m.cpu.x(0), whole)?;
    m.give_pair(offsets[1], offsets[count - 1])
}

/// The parameters, their flags and the result are the arguments from `first` on.
fn function_of_any_length(m: &mut Machine, first: usize) -> Outcome {
    let all = m.pointers::<5>();
    let (flags, types, own_flags, result) = (all[0], all[first], all[first + 1], all[first + 2]);
    let parameter = |index| {
        let own = if own_flags == 0 { 0 } else { m.half(own_flags + 4 * index)? };
        Ok((m.word(types + 8 * index)?, own as u32))
    };
    let parameters = (0..flags & function::PARAMETERS).map(parameter).collect::<Outcome<Vec<_>>>()?;
    give(m, |m| m.function_type(flags, &parameters, result))
}

/// A `TargetExtendedExistentialTypeShape` has flags, the type's name, and the headers of two generic signatures.
/// The second is that of the name.
fn constrained_existential(m: &mut Machine, offset: u64) -> Outcome {
    const IS_GENERALIZED: u64 = 0x100;
    let [shape, arguments] = m.pointers();
    let shape = shape + offset;
    let count = if m.half(shape)? & IS_GENERALIZED == 0 { 0 } else { m.half(shape + 16)? & 0xffff };
    let (name, types) = (m.relative(shape + 4)?, m.words(arguments, count)?);
    give(m, |m| m.type_at(name, &types))
}

fn behind_opaque(m: &mut Machine, [arguments, descriptor, index]: [u64; 3]) -> Outcome<u64> {
    let bindings =
        if arguments == 0 { Bindings::default() } else { Bindings::in_context(m, descriptor, arguments)? };
    m.behind_opaque(descriptor, (index as u32).into(), &bindings)
}

/// A requirement is as far from its protocol's base as its witness is from the start of a table.
fn offset_of(m: &Machine, requirement: u64, base: u64) -> Outcome<u64> {
    m.program.place(requirement).and(m.program.place(base)).map(|_| requirement.wrapping_sub(base))
}
