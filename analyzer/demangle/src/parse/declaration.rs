//! Extensions, functions, storage, closures and macro expansions.

use super::stack::Item;
use super::{Parser, Result};
use crate::tree::Id;
use crate::{AccessorKind, DeclarationKind, Kind, MacroRole};

impl Parser<'_> {
    /// After `E`.
    pub(super) fn extension(&mut self) -> Result<Id> {
        let signature = self.pop_optional(Kind::Signature);
        let module = self.pop_module()?;
        let extended = self.pop(|kind| kind.is_type() && kind.is_context())?;
        self.tree.add(Kind::Extension, &[extended, module, signature])
    }

    /// After `F`.
    pub(super) fn function(&mut self) -> Result<Id> {
        let signature = self.pop_optional(Kind::Signature);
        let ty = self.escaping_function_type()?;
        let ty = self.under_signature(signature, ty)?;
        self.named_declaration(DeclarationKind::Function, ty)
    }

    /// After `Z`.
    pub(super) fn static_declaration(&mut self) -> Result<Id> {
        let declaration = self.pop(|kind| matches!(kind, Kind::Declaration(_) | Kind::Accessor(_)))?;
        self.tree.add(Kind::Static, &[declaration])
    }

    /// After `v` or `i`.
    pub(super) fn storage(&mut self, kind: DeclarationKind) -> Result<Id> {
        let storage = if kind == DeclarationKind::Subscript {
            self.unnamed_declaration(kind)?
        } else {
            let ty = self.pop_type()?;
            self.named_declaration(kind, ty)?
        };
        let accessor = match self.input.byte()? {
            b'p' => return Ok(storage),
            b'g' | b'G' => AccessorKind::Getter,
            b's' => AccessorKind::Setter,
            b'w' => AccessorKind::WillSet,
            b'W' => AccessorKind::DidSet,
            b'r' => AccessorKind::Read,
            b'M' => AccessorKind::Modify,
            b'y' => AccessorKind::YieldingBorrow,
            b'x' => AccessorKind::YieldingMutate,
            b'b' => AccessorKind::Borrow,
            b'z' => AccessorKind::Mutate,
            b'i' => AccessorKind::Init,
            b'm' => AccessorKind::MaterializeForSet,
            code @ (b'l' | b'a') => addressor([code, self.input.byte()?]).ok_or(self.input.error())?,
            _ => return self.input.fail(),
        };
        self.tree.add(Kind::Accessor(accessor), &[storage])
    }

    /// After `f`.
    pub(super) fn special_declaration(&mut self) -> Result<Id> {
        use DeclarationKind::*;
        let (kind, ty) = match self.input.byte()? {
            b'C' => return self.unnamed_declaration(AllocatingInitializer),
            b'c' => return self.unnamed_declaration(Initializer),
            b'p' => return self.pop_type().and_then(|ty| self.named_declaration(GenericParameter, ty)),
            b'm' => {
                let signature = self.pop_optional(Kind::Signature);
                let ty = self.pop_type()?;
                let ty = self.under_signature(signature, ty)?;
                return self.named_declaration(Macro, ty);
            }
            b'M' => return self.macro_expansion(),
            b'U' => (Closure(self.input.index()?), self.pop_type()?),
            b'u' => (ImplicitClosure(self.input.index()?), self.pop_type()?),
            b'A' => (DefaultArgument(self.input.index()?), Id::ABSENT),
            b'i' => (InitialValue, Id::ABSENT),
            b'P' => (WrapperInitializer, Id::ABSENT),
            b'W' => (ProjectedValueInitializer, Id::ABSENT),
            b'F' => (WrappedFieldInitializer, Id::ABSENT),
            b'D' => (DeallocatingDeinitializer, Id::ABSENT),
            b'Z' => (IsolatedDeinitializer, Id::ABSENT),
            b'd' => (Deinitializer, Id::ABSENT),
            b'E' => (IvarDestroyer, Id::ABSENT),
            b'e' => (IvarInitializer, Id::ABSENT),
            _ => return self.input.fail(),
        };
        let context = self.pop_context()?;
        self.tree.add(Kind::Declaration(kind), &[context, Id::ABSENT, Id::ABSENT, ty])
    }

    fn named_declaration(&mut self, kind: DeclarationKind, ty: Id) -> Result<Id> {
        let labels = self.pop_labels(ty)?;
        let name = self.pop_name()?;
        let context = self.pop_context()?;
        self.tree.add(Kind::Declaration(kind), &[context, name, labels, ty])
    }

    /// An initializer or subscript, whose name is at most a discriminator.
    fn unnamed_declaration(&mut self, kind: DeclarationKind) -> Result<Id> {
        let discriminator = self.pop_optional(Kind::PrivateName);
        let ty = self.pop_type()?;
        let labels = self.pop_labels(ty)?;
        let context = self.pop_context()?;
        self.tree.add(Kind::Declaration(kind), &[context, discriminator, labels, ty])
    }

    /// After `fM`.
    fn macro_expansion(&mut self) -> Result<Id> {
        let role = match self.input.byte()? {
            b'f' => MacroRole::Freestanding,
            b'u' => MacroRole::UniqueName,
            b'a' => MacroRole::Accessor,
            b'r' => MacroRole::MemberAttribute,
            b'm' => MacroRole::Member,
            b'p' => MacroRole::Peer,
            b'c' => MacroRole::Conformance,
            b'e' => MacroRole::Extension,
            b'q' => MacroRole::Preamble,
            b'b' => MacroRole::Body,
            b'X' => {
                let kind = Kind::MacroLocation(self.input.index()?, self.input.index()?);
                let file = self.pop_identifier()?;
                let module = self.pop_module()?;
                return self.tree.add(kind, &[module, file]);
            }
            _ => return self.input.fail(),
        };
        let name = self.pop_identifier()?;
        let (attached_to, discriminator) = match role {
            MacroRole::Freestanding => (Id::ABSENT, self.pop_optional(Kind::PrivateName)),
            MacroRole::UniqueName => (Id::ABSENT, Id::ABSENT),
            _ => (self.pop_name()?, Id::ABSENT),
        };
        let context = self.pop_context()?;
        self.tree.add(
            Kind::MacroExpansion(role, self.input.index()?),
            &[context, name, attached_to, discriminator],
        )
    }

    /// The context and names of the globals that one initializer sets up.
    pub(super) fn pop_global_variables(&mut self) -> Result<[Id; 2]> {
        let mut names = Vec::new();
        while self.pop_mark(Item::FirstElement) {
            names.push(self.pop_name()?);
        }
        names.reverse();
        Ok([self.pop_context()?, self.tree.add(Kind::List, &names)?])
    }
}

fn addressor(code: [u8; 2]) -> Option<AccessorKind> {
    Some(match &code {
        b"lu" => AccessorKind::Addressor,
        b"au" => AccessorKind::MutableAddressor,
        b"lO" => AccessorKind::OwningAddressor("owningAddressor"),
        b"aO" => AccessorKind::OwningAddressor("owningMutableAddressor"),
        b"lo" => AccessorKind::OwningAddressor("nativeOwningAddressor"),
        b"ao" => AccessorKind::OwningAddressor("nativeOwningMutableAddressor"),
        b"lp" => AccessorKind::OwningAddressor("nativePinningAddressor"),
        b"aP" => AccessorKind::OwningAddressor("nativePinningMutableAddressor"),
        _ => return None,
    })
}
