//! Generic arguments, generic parameters, and the types that depend on them.

use super::stack::Item;
use super::{Parser, Result};
use crate::tree::Id;
use crate::{DeclarationKind, Kind, PackKind};

impl Parser<'_> {
    /// After `G`.
    pub(super) fn bound_generic(&mut self) -> Result<Id> {
        let mut levels = self.pop_argument_levels()?;
        let generic = self.pop(|kind| matches!(kind, Kind::Nominal(_) | Kind::Unresolved(_)))?;
        levels.reverse();
        let bound = self.bind(generic, &levels)?;
        self.substitutions.push(bound);
        Ok(bound)
    }

    /// The arguments of each nesting level, outermost first.
    pub(super) fn pop_argument_levels(&mut self) -> Result<Vec<Vec<Id>>> {
        self.pop_all(|kind| kind == Kind::Retroactive);
        let mut levels = Vec::new();
        loop {
            levels.push(self.pop_all(Kind::is_type));
            if self.pop_mark(Item::EmptyList) {
                levels.reverse();
                return Ok(levels);
            }
            if !self.pop_mark(Item::FirstElement) {
                return self.input.fail();
            }
        }
    }

    /// Gives `context` and those around it their arguments. `levels` goes from the inside out.
    fn bind(&mut self, context: Id, levels: &[Vec<Id>]) -> Result<Id> {
        if levels.iter().all(Vec::is_empty) {
            return Ok(context);
        }
        let node = self.tree.node(context);
        let parent = node.child(0);
        if !parent.kind().is_context() || parent.kind() == Kind::Module {
            // Descriptors do not name the functions around a local type, so levels can be left over.
            let arguments = levels.iter().rev().flatten().copied().collect();
            return self.add_headed(Kind::Bound, context, arguments);
        }
        let (own, outer) = if has_own_level(node.kind()) { levels.split_at(1) } else { (&[][..], levels) };
        let parent = self.bind(parent.id, outer)?;
        let rebuilt = self.with_parent(context, parent)?;
        match own {
            [arguments] if !arguments.is_empty() => self.add_headed(Kind::Bound, rebuilt, arguments.clone()),
            _ => Ok(rebuilt),
        }
    }

    /// `id` with another first child.
    pub(super) fn with_parent(&mut self, id: Id, parent: Id) -> Result<Id> {
        let node = self.tree.node(id);
        if node.child(0).id == parent {
            return Ok(id);
        }
        let (kind, token, rest) = (node.kind(), node.token(), node.edges()[1..].to_vec());
        let copy = self.add_headed(kind, parent, rest)?;
        if let Some(token) = token {
            self.tree.set_token(copy, token);
        }
        Ok(copy)
    }

    /// After `q`, and within other operators.
    pub(super) fn generic_parameter(&mut self) -> Result<Id> {
        let kind = if self.input.eat(b'z') {
            Kind::GenericParameter(0, 0)
        } else if self.input.eat(b's') {
            Kind::ExistentialSelf
        } else if self.input.eat(b'd') {
            Kind::GenericParameter(self.input.index()? + 1, self.input.index()?)
        } else {
            Kind::GenericParameter(0, self.input.index()? + 1)
        };
        self.tree.add(kind, &[])
    }

    /// After `u`.
    pub(super) fn generic_type(&mut self) -> Result<Id> {
        let signature = self.pop(|kind| kind == Kind::Signature)?;
        let inner = self.pop_type()?;
        self.under_signature(signature, inner)
    }

    pub(super) fn under_signature(&mut self, signature: Id, inner: Id) -> Result<Id> {
        if signature == Id::ABSENT { Ok(inner) } else { self.tree.add(Kind::Generic, &[signature, inner]) }
    }

    /// After `Q`.
    pub(super) fn dependent_type(&mut self) -> Result<Id> {
        match self.input.byte()? {
            code @ (b'z' | b'Z') => {
                let base = self.tree.add(Kind::GenericParameter(0, 0), &[])?;
                self.member_of(base, code == b'Z')
            }
            code @ (b'y' | b'Y') => {
                let base = self.generic_parameter()?;
                self.member_of(base, code == b'Y')
            }
            code @ (b'x' | b'X' | b'a') => {
                let path = self.pop_associated_path(code == b'X')?;
                let base = self.pop_type()?;
                self.member_along(base, &path)
            }
            b'r' | b'u' => self.tree.add(Kind::OpaqueResult(0), &[]),
            b'R' | b'U' => self.tree.add(Kind::OpaqueResult(self.input.index()? + 1), &[]),
            b'O' => {
                let declaration = self.pop_context()?;
                self.tree.add(Kind::OpaqueDeclaration, &[declaration])
            }
            b'o' => self.opaque_type(),
            b'p' => {
                let count = self.pop_type()?;
                let pattern = self.pop_type()?;
                self.tree.add(Kind::PackExpansion, &[pattern, count])
            }
            b'e' => {
                let level = self.input.index()?;
                self.wrap_type(Kind::PackElement(level))
            }
            b'P' => self.pack(PackKind::Formal),
            b'S' if self.input.eat(b'd') => self.pack(PackKind::Direct),
            b'S' if self.input.eat(b'i') => self.pack(PackKind::Indirect),
            _ => self.input.fail(),
        }
    }

    fn pack(&mut self, kind: PackKind) -> Result<Id> {
        let elements = self.pop_list(Self::pop_type)?;
        self.tree.add(Kind::Pack(kind), &elements)
    }

    fn opaque_type(&mut self) -> Result<Id> {
        let index = self.input.index()?;
        let arguments = self.pop_argument_levels()?.concat();
        let declaration = self.pop(|kind| matches!(kind, Kind::OpaqueDeclaration | Kind::Unresolved(_)))?;
        // Only now is an unresolved reference known to be no type, and so not to count as a substitution.
        if self.kind(declaration) != Kind::OpaqueDeclaration
            && let Some(place) = self.substitutions.iter().rposition(|&id| id == declaration)
        {
            self.substitutions.remove(place);
        }
        let opaque = self.add_headed(Kind::Opaque(index), declaration, arguments)?;
        self.substitutions.push(opaque);
        Ok(opaque)
    }

    /// Pops one associated type name, or a list of them, and looks it up in `base`.
    pub(super) fn member_of(&mut self, base: Id, is_list: bool) -> Result<Id> {
        let path = self.pop_associated_path(is_list)?;
        self.member_along(base, &path)
    }

    fn member_along(&mut self, base: Id, path: &[Id]) -> Result<Id> {
        let member =
            path.iter().try_fold(base, |base, &name| self.tree.add(Kind::DependentMember, &[base, name]))?;
        self.substitutions.push(member);
        Ok(member)
    }

    pub(super) fn pop_associated_path(&mut self, is_list: bool) -> Result<Vec<Id>> {
        if is_list { self.pop_list(Self::pop_associated_name) } else { Ok(vec![self.pop_associated_name()?]) }
    }

    pub(super) fn pop_associated_name(&mut self) -> Result<Id> {
        let protocol = self.pop_protocol_type().unwrap_or(Id::ABSENT);
        let name = self.pop_identifier()?;
        self.tree.add(Kind::AssociatedName, &[name, protocol])
    }
}

/// Whether a context has a list among the generic arguments of a type inside it, if only an empty one.
fn has_own_level(kind: Kind) -> bool {
    use DeclarationKind::*;
    !matches!(
        kind,
        Kind::Extension
            | Kind::Static
            | Kind::Declaration(
                Variable
                    | Subscript
                    | Closure(_)
                    | ImplicitClosure(_)
                    | DefaultArgument(_)
                    | InitialValue
                    | WrapperInitializer
                    | ProjectedValueInitializer
                    | WrappedFieldInitializer
            )
    )
}
