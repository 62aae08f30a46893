//! What a `Mirror` shows of a value, and so what `print` does.

use swiftscope_demangle::Ownership;

use crate::run::types::{Field, Shape};
use crate::run::{Halt, Machine, Outcome};

/// In the order of `Reflection.Kind` in `Swift/Printing/Mirror.swift`.
enum Kind {
    Other,
    Struct,
    Class,
    Enum,
    Tuple,
    Function,
    Metatype,
}

pub(super) fn type_name(m: &mut Machine) -> Outcome {
    let [_, _, ty, is_qualified] = m.arguments();
    m.give_text(&m.type_name(ty, is_qualified & 1 == 1)?)
}

/// The kind of a value, how many children it has, and its superclass. An enum's one child is its case.
pub(super) fn reflect(m: &mut Machine) -> Outcome {
    let [address, ty, ancestor] = m.arguments();
    let (_, ty) = open(m, address, ty, ancestor)?;
    let (kind, children) = match m.shape(ty)? {
        Shape::Struct => (Kind::Struct, fields(m, ty)?.len()),
        Shape::Class => (Kind::Class, fields(m, ty)?.len()),
        Shape::Tuple => (Kind::Tuple, fields(m, ty)?.len()),
        Shape::Enum | Shape::Optional => (Kind::Enum, 1),
        Shape::Function => (Kind::Function, 0),
        Shape::Metatype(_) | Shape::ExistentialMetatype(_) => (Kind::Metatype, 0),
        Shape::Existential | Shape::Builtin => (Kind::Other, 0),
    };
    let superclass = if matches!(kind, Kind::Class) { m.lineage(ty)?.get(1).copied() } else { None };
    m.cpu.set_x(2, superclass.unwrap_or_default());
    m.give_pair(kind as u64, children as u64)
}

/// Gives a child's label, and writes its address and type to the last argument.
pub(super) fn child(m: &mut Machine) -> Outcome {
    let [label, room, address, ty, ancestor, index, result] = m.arguments();
    let (address, ty) = open(m, address, ty, ancestor)?;
    let (name, (address, ty)) = if matches!(m.shape(ty)?, Shape::Enum | Shape::Optional) {
        let case = m.enum_case(address, ty)?;
        let name = case.name.ok_or_else(|| Halt::unmodelled("printing an enum whose cases have no names"))?;
        (name, case.payload.unwrap_or_default())
    } else {
        let field = fields(m, ty)?.into_iter().nth(index as usize);
        let field = field.ok_or_else(|| Halt::Stopped(format!("a value has no field {index}")))?;
        (field.name.clone().unwrap_or_else(|| format!(".{index}")), readable(m, address, field)?)
    };
    m.set_words(result, &[address, ty])?;
    // Finding a type may have run code.
    m.cpu.set_x(0, label);
    m.cpu.set_x(1, room);
    m.give_text(&name)
}

/// Where the fields of a value are, and its own type: inside any existentials, and in the object of a reference.
fn open(m: &Machine, address: u64, ty: u64, ancestor: u64) -> Outcome<(u64, u64)> {
    let (mut address, mut ty) = (address, ty);
    // One existential holds another only through a generic parameter, so a longer chain is damage.
    for _ in 0..16 {
        match m.shape(ty)? {
            Shape::Existential => (address, ty) = m.open_existential(address, ty)?,
            Shape::Class => {
                let lineage = m.lineage(m.class_of(m.word(address)?)?)?;
                return Ok((m.pointer(address)?, lineage.get(ancestor as usize).copied().unwrap_or(ty)));
            }
            _ => break,
        }
    }
    Ok((address, ty))
}

/// A class's mirror leaves out what it inherits.
fn fields(m: &mut Machine, ty: u64) -> Outcome<Vec<Field>> {
    if m.shape(ty)? == Shape::Tuple { m.fields(ty) } else { m.own_fields(ty) }
}

/// An address at which the field can be read as its type. A weak reference first becomes a plain one.
fn readable(m: &mut Machine, owner: u64, field: Field) -> Outcome<(u64, u64)> {
    let (address, ty) = (owner.wrapping_add(field.offset), field.ty?);
    if field.ownership != Some(Ownership::Weak) {
        return Ok((address, ty));
    }
    let mut words = m.words(address, m.layout(ty)?.size.div_ceil(8).max(1))?;
    words[0] = m.load_weak(address)?;
    Ok((m.permanent_words(&words)?, ty))
}
