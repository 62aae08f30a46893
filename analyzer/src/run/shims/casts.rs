//! `as?`, `as!`, `is` and `type(of:)`, by the rules of `docs/DynamicCasting.md`.

use super::Family;
use crate::run::types::{Representation, Shape};
use crate::run::{EventKind, Halt, Machine, Outcome, limits};
use crate::swift::sizes::INLINE_BUFFER;

/// `DynamicCastFlags` in `ABI/MetadataValues.h`.
const UNCONDITIONAL: u64 = 1;
const TAKE_ON_SUCCESS: u64 = 2;
const DESTROY_ON_FAILURE: u64 = 4;
/// Optionals and existentials within each other.
const MOST_LAYERS: u8 = 64;

pub(super) const SHIMS: Family = &[
    ("swift_dynamicCast", dynamic_cast),
    ("swift_dynamicCastClass swift_dynamicCastUnknownClass", |m| cast_object(m, false)),
    ("swift_dynamicCastClassUnconditional swift_dynamicCastUnknownClassUnconditional", |m| {
        cast_object(m, true)
    }),
    ("swift_dynamicCastMetatype", |m| downcast(m, m.pointers::<1>()[0], false)),
    ("swift_dynamicCastMetatypeUnconditional", |m| downcast(m, m.pointers::<1>()[0], true)),
    ("swift_conformsToProtocol swift_conformsToProtocol2", |m| {
        let [from, protocol] = m.pointers();
        let (table, to) = (m.conformance(from, protocol)?, m.existential_type(&[protocol], false, None)?);
        m.note(EventKind::Cast { from, to, ok: table.is_some() });
        m.give(table.unwrap_or(0))
    }),
    ("swift_getObjectType object_getClass swift_getObjCClassFromObject", |m| m.give(m.class_of(m.cpu.x(0))?)),
    ("swift_getDynamicType", |m| {
        let [value, ty, opens_existentials] = m.pointers();
        dynamic_type(m, Value { address: value, ty }, opens_existentials & 1 == 1).and_then(|ty| m.give(ty))
    }),
    ("swift_isClassType _swift_isClassOrObjCExistentialType", |m| {
        m.give((m.shape(m.cpu.x(0))? == Shape::Class).into())
    }),
    ("swift_isOptionalType", |m| m.give((m.shape(m.cpu.x(0))? == Shape::Optional).into())),
    ("_swift_class_getSuperclass", |m| m.give(m.superclass(m.pointers::<1>()[0])?.unwrap_or(0))),
];

#[derive(Clone, Copy)]
struct Value {
    address: u64,
    ty: u64,
}

impl Value {
    /// A value of another type at the same address, as an optional's is.
    fn with_type(self, ty: u64) -> Self {
        Self { ty, ..self }
    }
}

fn dynamic_cast(m: &mut Machine) -> Outcome {
    let [destination, source, from, to, flags] = m.pointers();
    let value = Value { address: source, ty: from };
    // What the cast allocates and retains on its way is the runtime's own doing.
    let is_direct = std::mem::take(&mut m.is_direct);
    let ok = cast(m, Value { address: destination, ty: to }, value, 0)?;
    m.is_direct = is_direct;
    let from = dynamic_type(m, value, true)?;
    conclude(m, from, to, ok, flags & UNCONDITIONAL != 0)?;
    if flags & if ok { TAKE_ON_SUCCESS } else { DESTROY_ON_FAILURE } != 0 {
        m.destroy_value(source, value.ty)?;
    }
    m.give(ok.into())
}

fn cast_object(m: &mut Machine, is_unconditional: bool) -> Outcome {
    if m.cpu.x(0) == 0 { Ok(()) } else { downcast(m, m.class_of(m.cpu.x(0))?, is_unconditional) }
}

/// Gives the first argument back if that type is the second or inherits from it.
fn downcast(m: &mut Machine, from: u64, is_unconditional: bool) -> Outcome {
    let [subject, to] = m.pointers();
    let ok = m.lineage(from)?.contains(&to);
    conclude(m, from, to, ok, is_unconditional)?;
    m.give(if ok { subject } else { 0 })
}

fn conclude(m: &mut Machine, from: u64, to: u64, ok: bool, is_unconditional: bool) -> Outcome {
    m.note(EventKind::Cast { from, to, ok });
    if ok || !is_unconditional {
        return Ok(());
    }
    let (from, to) = (m.type_name(from, true)?, m.type_name(to, true)?);
    Err(Halt::Trapped(format!("Could not cast value of type '{from}' to '{to}'")))
}

fn dynamic_type(m: &mut Machine, mut value: Value, opens_existentials: bool) -> Outcome<u64> {
    for _ in 0..MOST_LAYERS {
        match m.shape(value.ty)? {
            Shape::Class => return m.class_of(m.word(value.address)?),
            Shape::Metatype(_) => return m.metatype(m.word(value.address)?),
            Shape::Existential if opens_existentials => value = open(m, value)?,
            _ => break,
        }
    }
    Ok(value.ty)
}

fn open(m: &Machine, existential: Value) -> Outcome<Value> {
    m.open_existential(existential.address, existential.ty).map(|(address, ty)| Value { address, ty })
}

fn wrapped_by(m: &Machine, optional: u64) -> Outcome<u64> {
    m.pointer(optional + 16)
}

/// Copies `from` to `to`, if it can be a value of that type.
fn cast(m: &mut Machine, to: Value, from: Value, layer: u8) -> Outcome<bool> {
    if layer == MOST_LAYERS {
        return Err(limits::too_many(MOST_LAYERS.into(), "layers in a cast"));
    }
    if to.ty == from.ty {
        return m.copy_value(to.address, from.address, to.ty).map(|()| true);
    }
    let (target, source) = (m.shape(to.ty)?, m.shape(from.ty)?);
    if source == Shape::Existential {
        return cast(m, to, open(m, from)?, layer + 1);
    }
    let held = (source == Shape::Optional).then(|| wrapped_by(m, from.ty)).transpose()?;
    let has_value = held.map_or(Ok(true), |held| m.is_some(from.address, held))?;
    if target == Shape::Optional {
        let wrapped = wrapped_by(m, to.ty)?;
        // Nil keeps its depth, counted from the inside.
        let is_nil = !has_value && optional_depth(m, wrapped)? < optional_depth(m, from.ty)?;
        let inner = held.filter(|_| has_value).map_or(from, |held| from.with_type(held));
        if is_nil || cast(m, to.with_type(wrapped), inner, layer + 1)? {
            return m.set_is_some(to.address, wrapped, !is_nil).map(|()| true);
        }
    }
    let ok = match (target, source) {
        (Shape::Optional, _) => false,
        (Shape::Class, Shape::Class) if m.lineage(m.class_of(m.word(from.address)?)?)?.contains(&to.ty) => {
            m.copy_value(to.address, from.address, to.ty).map(|()| true)?
        }
        (Shape::Existential, _) => into_existential(m, to, from)?,
        (
            Shape::Metatype(_) | Shape::ExistentialMetatype(_),
            Shape::Metatype(_) | Shape::ExistentialMetatype(_),
        ) => into_metatype(m, to, m.pointer(from.address)?)?,
        (Shape::Tuple, Shape::Tuple) => between_tuples(m, to, from, layer)?,
        (Shape::Function, Shape::Function) => between_functions(m, to, from)?,
        _ => through_library(m, to, from)?,
    };
    match held {
        Some(held) if !ok && has_value => cast(m, to, from.with_type(held), layer + 1),
        _ => Ok(ok),
    }
}

fn optional_depth(m: &Machine, mut ty: u64) -> Outcome<u8> {
    let mut depth = 0;
    while depth < MOST_LAYERS && m.shape(ty)? == Shape::Optional {
        (ty, depth) = (wrapped_by(m, ty)?, depth + 1);
    }
    Ok(depth)
}

/// The witness tables with which a type is an existential type, if it is one.
fn tables_for(m: &mut Machine, ty: u64, existential: u64) -> Outcome<Option<Vec<u64>>> {
    let wanted = m.existential(existential)?;
    let is_class = wanted.representation == Representation::Class;
    if m.existential_type(&wanted.protocols, is_class, wanted.superclass)? != existential {
        return Err(Halt::unmodelled("a cast to a constrained existential type"));
    }
    let lineage = m.lineage(ty)?;
    if is_class && m.shape(ty)? != Shape::Class || wanted.superclass.is_some_and(|it| !lineage.contains(&it))
    {
        return Ok(None);
    }
    wanted.protocols.into_iter().map(|protocol| m.conformance(ty, protocol)).collect()
}

fn into_existential(m: &mut Machine, to: Value, from: Value) -> Outcome<bool> {
    let (wanted, shape) = (m.existential(to.ty)?, m.shape(from.ty)?);
    let ty = if shape == Shape::Class { m.class_of(m.word(from.address)?)? } else { from.ty };
    let Some(tables) = tables_for(m, ty, to.ty)? else {
        let is_any_object = wanted.protocols.is_empty() && wanted.superclass.is_none();
        let would_box = is_any_object && shape != Shape::Optional;
        return if would_box {
            Err(Halt::unmodelled("the box that makes a value an AnyObject"))
        } else {
            Ok(false)
        };
    };
    let (object, place) = match wanted.representation {
        Representation::Error => m.allocate_error(ty, tables.first().copied().unwrap_or_default())?,
        Representation::Opaque if !m.layout(ty)?.is_inline() => m.allocate_box(ty)?,
        _ => (0, to.address),
    };
    m.set_word(to.address, object)?;
    m.copy_value(place, from.address, ty)?;
    match wanted.representation {
        Representation::Error => {}
        Representation::Class => m.set_words(to.address + 8, &tables)?,
        Representation::Opaque => m.set_words(to.address + INLINE_BUFFER, &[vec![ty], tables].concat())?,
    }
    Ok(true)
}

fn into_metatype(m: &mut Machine, to: Value, ty: u64) -> Outcome<bool> {
    let tables = match m.shape(to.ty)? {
        Shape::Metatype(instance) => m.lineage(ty)?.contains(&instance).then(Vec::new),
        Shape::ExistentialMetatype(instance) if m.shape(instance)? == Shape::Existential => {
            tables_for(m, ty, instance)?
        }
        _ => return Err(Halt::unmodelled("a cast to the metatype of an existential metatype")),
    };
    tables.map_or(Ok(false), |tables| m.set_words(to.address, &[vec![ty], tables].concat()).map(|()| true))
}

fn between_tuples(m: &mut Machine, to: Value, from: Value, layer: u8) -> Outcome<bool> {
    let (targets, sources) = (m.fields(to.ty)?, m.fields(from.ty)?);
    let mut labels =
        targets.iter().zip(&sources).filter_map(|(one, other)| one.name.as_ref().zip(other.name.as_ref()));
    if targets.len() != sources.len() || labels.any(|(one, other)| one != other) {
        return Ok(false);
    }
    let mut done: Vec<Value> = Vec::new();
    for (target, source) in targets.into_iter().zip(sources) {
        let element = Value { address: to.address.wrapping_add(target.offset), ty: target.ty? };
        let source = Value { address: from.address.wrapping_add(source.offset), ty: source.ty? };
        if !cast(m, element, source, layer + 1)? {
            return done.iter().try_for_each(|it| m.destroy_value(it.address, it.ty)).map(|()| false);
        }
        done.push(element);
    }
    Ok(true)
}

/// Two function types that differ in no more than that the target may throw.
fn between_functions(m: &mut Machine, to: Value, from: Value) -> Outcome<bool> {
    use crate::run::types::function::{PARAMETERS, THROWS};
    let (target, source) = (m.word(to.ty + 8)?, m.word(from.ty + 8)?);
    let types = |ty: u64| m.words(ty + 16, 1 + (source & PARAMETERS));
    let ok = target == source | THROWS && types(to.ty)? == types(from.ty)?;
    if ok { m.copy_value(to.address, from.address, to.ty).map(|()| true) } else { Ok(false) }
}

/// Collections are cast element by element, and `AnyHashable` is made and opened, by the standard library.
fn through_library(m: &mut Machine, to: Value, from: Value) -> Outcome<bool> {
    let name_of = |ty: u64| -> Outcome<String> {
        let descriptor = m.descriptor_of(ty)?.filter(|it| m.program.library.range.contains(it));
        descriptor.map_or(Ok(String::new()), |it| Ok(m.program.nominal(it)?.name.clone()))
    };
    let (target, source) = (name_of(to.ty)?, name_of(from.ty)?);
    // A collection's metadata has its types, and then how its keys are hashed.
    let arguments = |count| Ok::<_, Halt>((m.words(from.ty + 16, count)?, m.words(to.ty + 16, count)?));
    let (function, generics) = match (&*target, &*source) {
        ("Array", "Array") => ("array", arguments(1).map(|(a, b)| vec![a[0], b[0]])?),
        ("Set", "Set") => ("set", arguments(2).map(|(a, b)| vec![a[0], b[0], a[1], b[1]])?),
        ("Dictionary", "Dictionary") => {
            ("dictionary", arguments(3).map(|(a, b)| vec![a[0], a[1], b[0], b[1], a[2], b[2]])?)
        }
        ("AnyHashable", _) => {
            let Some(table) = m.conformance(from.ty, m.library_symbol("$sSHMp"))? else { return Ok(false) };
            let convert = m.library_symbol("_swift_convertToAnyHashableIndirect");
            return m.call(convert, &[from.address, to.address, from.ty, table]).map(|_| true);
        }
        (_, "AnyHashable") => ("anyHashable", vec![to.ty]),
        _ => return Ok(false),
    };
    let function = m.library_symbol(&format!("_swift_{function}DownCastConditionalIndirect"));
    Ok(m.call(function, &[vec![from.address, to.address], generics].concat())?[0] & 1 == 1)
}
