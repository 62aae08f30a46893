//! What a descriptor says of its generic parameters: how they are numbered, and which must be classes.

use swiftscope_demangle::Type;

use super::resolve::Scope;
use super::types::{Named, Ty, TypeId};
use super::{Declaration, Layouts, ProtocolKind};
use crate::image::Address;
use crate::swift::context::{self};
use crate::swift::generics::{Constraint, GenericContext, Requirement};
use crate::swift::mangled;
use crate::swift::type_descriptor::TypeDescriptor;
use crate::{Error, Result};

impl Layouts<'_> {
    /// The type of a descriptor of this image, with a placeholder for each generic parameter.
    pub(super) fn declared_type(&self, address: Address) -> Result<TypeId> {
        let (image, id) = (self.subject.image, self.subject.binary.id);
        let descriptor = TypeDescriptor::read(image, address)?;
        let declaration = Declaration { image: id, descriptor: address };
        let named = Named {
            kind: descriptor.context.nominal_kind().ok_or(Error::OutOfBounds(address))?,
            name: context::qualified_name(image, address)?.into(),
            is_imported: context::module_of(image, address)? == Some(context::C_MODULE),
            declaration: Some(declaration),
            image: id,
        };
        let arguments = match &descriptor.generics {
            Some(generics) => self.placeholders(generics, &self.depths(declaration))?,
            None => Vec::new(),
        };
        Ok(self.intern(Ty::Nominal(named, arguments)))
    }

    /// Where each depth of a type's generic parameters starts among all of them.
    pub(super) fn depths(&self, Declaration { image, descriptor }: Declaration) -> Vec<usize> {
        let image = self.in_image(image).image;
        let mut depths = vec![0];
        for context in context::ancestry(image, descriptor).unwrap_or_default() {
            let count = context.parameter_count(image).unwrap_or(0);
            if depths.last().is_some_and(|&last| count > last) {
                depths.push(count);
            }
        }
        depths
    }

    fn placeholders(&self, generics: &GenericContext<'_>, depths: &[usize]) -> Result<Vec<TypeId>> {
        let image = self.subject.image;
        let scope = Scope { depths, ..Scope::empty(self.subject.binary.id) };
        let placeholder = |position: usize, class_bound| {
            let depth = depths.partition_point(|&start| start <= position) - 1;
            let letter = char::from(b'A' + ((position - depths[depth]) % 26) as u8);
            let name = if depth == 0 { letter.to_string() } else { format!("{letter}{depth}") };
            self.intern(Ty::Parameter { name: name.into(), class_bound })
        };
        let mut arguments: Vec<_> =
            (0..generics.parameters.len()).map(|index| placeholder(index, false)).collect();
        for &reader in &generics.requirements {
            let Requirement { subject, constraint, .. } = Requirement::read(reader)?;
            let subject = mangled::type_at(image, subject)?;
            let Type::GenericParameter { depth, index } = subject.root().as_type() else { continue };
            let Some(position) = scope.position(depth, index).filter(|&at| at < arguments.len()) else {
                continue;
            };
            if let Constraint::SameType(other) = constraint {
                arguments[position] = self.resolve_at(other, Scope { arguments: &arguments, ..scope });
            } else if self.demands_class(constraint)? {
                arguments[position] = placeholder(position, true);
            }
        }
        Ok(arguments)
    }

    fn demands_class(&self, constraint: Constraint<'_>) -> Result<bool> {
        Ok(match constraint {
            Constraint::AnyObject | Constraint::BaseClass(_) | Constraint::ObjcProtocol(_) => true,
            Constraint::Protocol(protocol) => {
                self.protocol_at(protocol)?.is_some_and(|found| found.kind == Some(ProtocolKind::ClassBound))
            }
            _ => false,
        })
    }
}
