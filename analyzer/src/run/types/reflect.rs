//! The parts of a value, for printing and for pictures. Finding a field's type may run the image's accessors.

use std::rc::Rc;

use swiftscope_demangle::{Ownership, Type};

use super::{Bindings, Representation, Shape};
use crate::run::program::{Loaded, Program};
use crate::run::{Halt, Machine, Outcome, referent};
use crate::swift::fields::{FieldDescriptor, FieldRecord};
use crate::swift::sizes::{INLINE_BUFFER, OBJECT_HEADER};
use crate::swift::type_descriptor::Shape as Declared;
use crate::swift::value_witness::ENUM_FUNCTIONS;

/// After its header, an error's box has the type and the witness table.
pub(in crate::run) const ERROR_HEADER: u64 = OBJECT_HEADER + 16;

/// A stored property, or an element of a tuple.
#[derive(Clone, Debug)]
pub struct Field {
    /// None for an element without a label, or if names were left out.
    pub name: Option<String>,
    /// Its type, or why there is none. A weak field's is optional.
    pub ty: Outcome<u64>,
    /// From the start of the value or object.
    pub offset: u64,
    /// None if it is strong.
    pub ownership: Option<Ownership>,
}

/// The case that an enum's value has.
#[derive(Clone, Debug)]
pub struct EnumCase {
    /// None if the image does not name it.
    pub name: Option<String>,
    /// The address and the type of its payload, which may be a copy of the bits, or in a box.
    pub payload: Option<(u64, u64)>,
}

fn records(program: &Program, descriptor: u64) -> Outcome<(&Loaded, Vec<FieldRecord<'_>>)> {
    let (loaded, read) = program.type_descriptor(descriptor)?;
    let Some(fields) = read.fields else { return Ok((loaded, Vec::new())) };
    Ok((loaded, FieldDescriptor::read(&mut loaded.image.at(fields)?)?.records(&loaded.image)?))
}

impl Machine {
    /// The generic arguments of a struct, enum or class, outermost first.
    pub fn generic_arguments(&self, ty: u64) -> Outcome<Vec<u64>> {
        Ok(Bindings::of_type(self, ty)?.types)
    }

    /// The fields of a struct, a tuple or an instance of a class, the inherited ones first.
    pub fn fields(&mut self, ty: u64) -> Outcome<Vec<Field>> {
        if self.shape(ty)? == Shape::Tuple {
            return self.tuple_fields(ty);
        }
        let mut fields = Vec::new();
        for owner in self.lineage(ty)?.into_iter().rev() {
            fields.extend(self.own_fields(owner)?);
        }
        Ok(fields)
    }

    /// Those that a struct or a class declares itself.
    pub fn own_fields(&mut self, ty: u64) -> Outcome<Vec<Field>> {
        let (program, bindings) = (Rc::clone(&self.program), Bindings::of_type(self, ty)?);
        let Some(descriptor) = self.descriptor_of(ty)? else { return Ok(Vec::new()) };
        let (first_word, width) = match program.type_descriptor(descriptor)?.1.shape {
            Declared::Struct { field_offsets, .. } => (field_offsets, 4),
            Declared::Class(class) => (class.field_offsets, 8),
            Declared::Enum { .. } => return Ok(Vec::new()),
        };
        let (loaded, records) = records(&program, descriptor)?;
        let field = |(index, record): (u64, FieldRecord<'_>)| {
            let name = loaded.optional(record.ty);
            let ownership = program.type_name(name).ok().and_then(|(_, tree)| match tree.root().as_type() {
                Type::Reference { ownership, .. } => Some(ownership),
                _ => None,
            });
            let offset = self.half(ty + 8 * u64::from(first_word) + width * index)?;
            let ty = self.type_at_with(name, &bindings);
            Ok(Field { name: record.name.map(Into::into), ty, offset, ownership })
        };
        (0..).zip(records).map(field).collect()
    }

    pub(super) fn tuple_fields(&self, ty: u64) -> Outcome<Vec<Field>> {
        let labels = match self.pointer(ty + 16)? {
            0 => Vec::new(),
            text => self.c_string(text)?,
        };
        let labels = String::from_utf8_lossy(&labels);
        let mut labels = labels.split(' ');
        let field = |[ty, offset]: [u64; 2]| {
            let name = labels.next().filter(|label| !label.is_empty()).map(Into::into);
            Field { name, ty: Ok(ty), offset, ownership: None }
        };
        Ok(self.tuple_elements(ty)?.into_iter().map(field).collect())
    }

    /// The case of the enum or optional at an address.
    pub fn enum_case(&mut self, value: u64, ty: u64) -> Outcome<EnumCase> {
        let [(get_tag, _), (project, _), _] = ENUM_FUNCTIONS;
        let (program, table) = (Rc::clone(&self.program), self.witness_table_of(ty)?);
        let (loaded, records) = records(&program, self.descriptor_of(ty)?.unwrap_or_default())?;
        if records.is_empty() {
            return Ok(EnumCase { name: None, payload: None });
        }
        let tag = self.call(self.word(table + get_tag as u64)?, &[value, ty])?[0] as u32;
        let record = records.get(tag as usize);
        let record =
            record.ok_or_else(|| Halt::Stopped(format!("the enum at {value:#x} has no valid case")))?;
        let name = record.name.map(Into::into);
        let Some(payload) = record.ty else { return Ok(EnumCase { name, payload: None }) };
        let payload = self.type_at_with(loaded.at(payload), &Bindings::of_type(self, ty)?)?;

        // Only the tag of several payloads can lie within them.
        let mut address = value;
        if records.get(1).is_some_and(|second| second.ty.is_some()) {
            let size = self.layout(ty)?.size;
            address = self.permanent(size)?;
            self.copy_bytes(address, value, size)?;
            self.call(self.word(table + project as u64)?, &[address, ty])?;
        }
        if record.is_indirect {
            address = self.pointer(address)? + self.layout(payload)?.align(OBJECT_HEADER);
        }
        Ok(EnumCase { name, payload: Some((address, payload)) })
    }

    /// The address and the type of the value in the existential at an address.
    pub fn open_existential(&self, value: u64, ty: u64) -> Outcome<(u64, u64)> {
        match self.existential(ty)?.representation {
            Representation::Class => Ok((value, self.class_of(self.word(value)?)?)),
            Representation::Error => self.open_error(self.pointer(value)?),
            Representation::Opaque => {
                let held = self.pointer(value.wrapping_add(INLINE_BUFFER))?;
                Ok((self.project_buffer(value, held)?, held))
            }
        }
    }

    /// The same for the box of an error.
    pub fn open_error(&self, error: u64) -> Outcome<(u64, u64)> {
        let held = self.pointer(error.wrapping_add(OBJECT_HEADER))?;
        Ok((error.wrapping_add(self.layout(held)?.align(ERROR_HEADER)), held))
    }

    /// The class of the object that a reference leads to.
    pub fn class_of(&self, reference: u64) -> Outcome<u64> {
        self.pointer(referent(reference).unwrap_or_default())
    }

    /// The object of the weak reference at an address, or 0, without retaining it.
    pub fn load_weak(&self, address: u64) -> Outcome<u64> {
        self.weak_referent(self.word(address)?)
    }
}
