//! Structs and enums: from their field records, or as the binary states them.

use std::rc::Rc;

use swiftscope_demangle::NominalKind;

use super::abi::Objects;
use super::enums::{self, Packing};
use super::resolve::Scope;
use super::types::{Named, Ty, TypeId};
use super::{Aggregate, Case, Declaration, Layout, Layouts, Referent, Shape, SpareBits, Unknown, WORD};
use crate::image::Image;
use crate::swift::fields::{FieldDescriptor, FieldRecord};
use crate::swift::metadata::{self, ValueWitnesses};
use crate::swift::type_descriptor::{self, Initialization, TypeDescriptor};
use crate::{Error, Result};

/// Without field records, a count is all that there is, and a damaged one must not be believed.
const MOST_UNDESCRIBED: u32 = 1 << 16;

/// The descriptor and the field records of a type of the app.
pub(super) struct TypeRecords<'a> {
    pub image: &'a Image,
    pub declaration: Declaration,
    pub descriptor: TypeDescriptor<'a>,
    /// None without reflection metadata.
    pub records: Option<Vec<FieldRecord<'a>>>,
    pub depths: Vec<usize>,
}

impl TypeRecords<'_> {
    pub fn scope<'s>(&'s self, arguments: &'s [TypeId]) -> Scope<'s> {
        Scope { image: self.declaration.image, arguments, depths: &self.depths }
    }

    /// Its records, or `count` that say nothing.
    fn records_or_blanks(&self, count: u32) -> Result<Vec<FieldRecord<'_>>> {
        let blank = FieldRecord { name: None, ty: None, is_indirect: false, is_mutable: false };
        match &self.records {
            Some(records) if records.len() >= count as usize => Ok(records.clone()),
            _ if count <= MOST_UNDESCRIBED => Ok(vec![blank; count as usize]),
            _ => Err(Error::malformed(format!("{count} fields are too many"))),
        }
    }
}

impl<'a> Layouts<'a> {
    pub(super) fn nominal(&self, id: TypeId, named: &Named, arguments: &[TypeId]) -> Layout {
        if named.kind == NominalKind::Class {
            return self.abi.reference(self.objects(id), Referent::Object);
        }
        if named.is_imported {
            let stated = self.imported(named);
            let listed = stated.unknown.as_ref().and_then(|_| self.system_type(named, arguments));
            return listed.unwrap_or(stated);
        }
        self.system_type(named, arguments).unwrap_or_else(|| self.described(id, named, arguments))
    }

    /// A type whose record must be in the app.
    pub(super) fn described(&self, id: TypeId, named: &Named, arguments: &[TypeId]) -> Layout {
        let Some(declaration) = named.declaration else { return self.external(id, &named.name) };
        let layout = self.open(declaration).and_then(|opened| self.declared(named, &opened, arguments));
        let layout =
            self.in_image(declaration.image).binary.checked("the type", declaration.descriptor, layout);
        layout.unwrap_or_else(|| Layout::undescribed(Unknown::Unreadable(named.name.clone())))
    }

    pub(super) fn open(&self, declaration: Declaration) -> Result<TypeRecords<'a>> {
        let image = self.in_image(declaration.image).image;
        let descriptor = TypeDescriptor::read(image, declaration.descriptor)?;
        let read = |fields| FieldDescriptor::read(&mut image.at(fields)?)?.records(image);
        let records = descriptor.fields.map(read).transpose()?;
        let depths = if descriptor.generics.is_some() { self.depths(declaration) } else { Vec::new() };
        Ok(TypeRecords { image, declaration, descriptor, records, depths })
    }

    /// Adds a type's stored properties to `aggregate`, at the offsets that its metadata states, if any.
    pub(super) fn stored_properties(
        &self,
        mut aggregate: Aggregate,
        named: &Named,
        opened: &TypeRecords<'_>,
        arguments: &[TypeId],
        count: u32,
    ) -> Result<Layout> {
        let ivars = std::cell::LazyCell::new(|| self.ivar_proofs(opened));
        for record in opened.records_or_blanks(count)? {
            let mut layout = self.layout(self.record_type(&record, named, opened.scope(arguments)));
            if layout.unknown.is_some()
                && self.reads_metadata
                && opened.descriptor.class().is_some()
                && let Some(proof) = record.name.and_then(|name| ivars.get(name))
            {
                layout = proof.settle(&layout).into();
            }
            aggregate.push(record.name.map(Rc::from), record.is_mutable, layout);
        }
        let mut whole = aggregate.finish();
        // The compiler puts an empty field at offset 0, and the runtime wherever it has come to.
        if opened.descriptor.initialization == Initialization::None
            && arguments.is_empty()
            && let Shape::Fields(fields) = &mut whole.shape
        {
            let empty = fields.iter_mut().filter(|field| field.layout.exact_size() == Some(0));
            empty.for_each(|field| field.offset = Some(0));
        }
        Ok(whole)
    }

    fn record_type(&self, record: &FieldRecord<'_>, owner: &Named, scope: Scope<'_>) -> TypeId {
        match record.ty {
            Some(name) => self.resolve_at(name, scope),
            None => self.intern(Ty::Unknown(Unknown::NoReflection(owner.name.clone()))),
        }
    }

    fn declared(&self, named: &Named, opened: &TypeRecords<'_>, arguments: &[TypeId]) -> Result<Layout> {
        let catalog = self.catalog(opened.declaration.image);
        let mut builtin = catalog.builtins.get(&named.key());
        let mut layout = match opened.descriptor.shape {
            type_descriptor::Shape::Struct { field_count, .. } => {
                self.stored_properties(Aggregate::new(), named, opened, arguments, field_count)?
            }
            type_descriptor::Shape::Enum { payload_cases, empty_cases, has_payload_size } => {
                let recorded = catalog.common_spare_bits.get(&named.key()).cloned();
                let packing =
                    if has_payload_size { Packing::TagBytes } else { Packing::SpareBits { recorded } };
                let cases = self.cases(named, opened, arguments, payload_cases, empty_cases)?;
                let layout = enums::lay_out(cases, payload_cases as usize, packing);
                let follows_rules =
                    matches!(&layout.shape, Shape::Enum(shape) if shape.payload_cases > 1 && shape.tag_known);
                builtin = builtin.filter(|_| self.reads_metadata || !follows_rules);
                layout
            }
            type_descriptor::Shape::Class(_) => {
                return Err(Error::malformed("a class is named as a value type"));
            }
        };
        layout.copyable = !catalog.noncopyable.contains(&opened.declaration.descriptor);
        if let Some(builtin) = builtin {
            adopt(&mut layout, builtin);
        }
        if self.reads_metadata {
            self.adopt_metadata(&mut layout, opened)?;
        }
        Ok(layout)
    }

    fn cases(
        &self,
        named: &Named,
        opened: &TypeRecords<'_>,
        arguments: &[TypeId],
        payload_cases: u32,
        empty_cases: u32,
    ) -> Result<Vec<Case>> {
        let case = |(index, record): (usize, FieldRecord<'_>)| {
            let payload = (record.ty.is_some() || index < payload_cases as usize).then(|| {
                let ty = self.record_type(&record, named, opened.scope(arguments));
                self.layout(if record.is_indirect { self.intern(Ty::Box(ty)) } else { ty })
            });
            Case { name: record.name.map(Rc::from), payload, indirect: record.is_indirect }
        };
        let records = opened.records_or_blanks(payload_cases.saturating_add(empty_cases))?;
        Ok(records.into_iter().enumerate().map(case).collect())
    }

    fn adopt_metadata(&self, layout: &mut Layout, opened: &TypeRecords<'_>) -> Result<()> {
        let Declaration { image, descriptor } = opened.declaration;
        let Some(&metadata) = self.catalog(image).metadata.get(&descriptor) else { return Ok(()) };
        if let Some(witnesses) = ValueWitnesses::of(opened.image, metadata)? {
            adopt(layout, &witnesses);
            place_fields(layout, &metadata::field_offsets(opened.image, &opened.descriptor, metadata)?);
        }
        Ok(())
    }

    /// A C struct, union or enum, or a `typedef`. Its fields need not be all that it holds, so no rule applies.
    fn imported(&self, named: &Named) -> Layout {
        let mut layout = Layout::undescribed(Unknown::External(named.name.clone()));
        let homes = [self.subject.binary.id, named.image].map(|image| self.catalog(image));
        if let Some(builtin) = homes.iter().find_map(|catalog| catalog.builtins.get(&named.key())) {
            adopt(&mut layout, builtin);
        }
        if let Some(opened) = named.declaration.and_then(|declaration| self.open(declaration).ok()) {
            if opened.descriptor.class().is_some() {
                return self.abi.reference(Objects::Any, Referent::Object);
            }
            let mut described = self.declared(named, &opened, &[]).unwrap_or_else(|_| layout.clone());
            if self.adopt_metadata(&mut described, &opened).is_ok() && described.stated {
                let is_placed =
                    self.catalog(named.image).metadata.contains_key(&opened.declaration.descriptor);
                if is_placed && !described.fields().is_empty() {
                    return Layout { spare_bits: SpareBits::undescribed(), ..described };
                }
                layout = described;
            }
        }
        // Of C's types only a `typedef` can be a counted object: a Core Foundation type or a wrapped string.
        let is_object = match layout.unknown {
            Some(_) => named.name.ends_with("Ref"),
            None => layout.size == WORD && layout.extra_inhabitants > 1,
        };
        if named.kind == NominalKind::Alias && is_object {
            return Layout { stated: layout.stated, ..self.abi.reference(Objects::Any, Referent::Object) };
        }
        if layout.unknown.is_some() {
            return layout;
        }
        let (hidden_retains, hidden_padding) = (None, None);
        Layout {
            shape: Shape::Plain,
            spare_bits: SpareBits::undescribed(),
            hidden_retains,
            hidden_padding,
            ..layout
        }
    }
}

/// Puts what the binary states in the place of what was computed.
pub(super) fn adopt(layout: &mut Layout, stated: &ValueWitnesses) {
    if layout.exact_size() != Some(stated.size) {
        layout.spare_bits = SpareBits::undescribed();
        if let Shape::Enum(shape) = &mut layout.shape {
            shape.tag_known = false;
        }
    }
    layout.size = stated.size;
    layout.alignment = stated.alignment;
    layout.extra_inhabitants = stated.extra_inhabitants.unwrap_or(layout.extra_inhabitants);
    layout.bitwise_takable = stated.bitwise_takable;
    layout.loadable &= stated.bitwise_takable;
    layout.unknown = None;
    layout.modelled.clear();
    if stated.extra_inhabitants.is_some() {
        layout.hidden_inhabitants = None;
    }
    layout.stated = true;
    if stated.is_trivial {
        layout.retains = 0;
        layout.hidden_retains = None;
    }
}

/// Gives the fields their stated offsets. The last one ends where the whole does, which gives its size too.
pub(super) fn place_fields(whole: &mut Layout, offsets: &[u64]) {
    let Shape::Fields(fields) = &mut whole.shape else { return };
    for (field, &offset) in fields.iter_mut().zip(offsets) {
        field.offset = Some(offset);
    }
    if let ([.., last], &[.., offset]) = (&mut fields[..], offsets)
        && last.layout.unknown.is_some()
        && (offset > 0 || offsets.len() == 1)
    {
        let size = whole.size.saturating_sub(offset);
        let alignment = 1 << (offset | whole.alignment).trailing_zeros();
        last.layout = Rc::new(Layout { size, alignment, unknown: None, ..Layout::clone(&last.layout) });
    }
}
