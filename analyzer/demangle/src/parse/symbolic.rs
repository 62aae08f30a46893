//! Symbolic references.

use super::{Parser, Resolver, Result};
use crate::reference::pointer_len;
use crate::tree::Id;
use crate::{Kind, Reference, Resolved, Role, Scope};

impl Parser<'_> {
    pub(super) fn symbolic_reference(&mut self, resolver: Resolver<'_>) -> Result<()> {
        let kind = self.input.byte()?;
        let position = self.input.position;
        let resolved = match self.input.take(pointer_len(kind))?.try_into() {
            Ok(offset) => resolver(Reference { kind, position, offset: i32::from_le_bytes(offset) }),
            // Absolute pointers are made at run time, and mean nothing in a file.
            Err(_) => Resolved::Unresolved,
        };
        let node = match resolved {
            Resolved::Context { scopes, token } => self.context_chain(&scopes, token)?,
            Resolved::Symbol(symbol) => self.described_context(&symbol),
            Resolved::Shape(existential) => {
                let existential = self.tree.graft(existential.root())?;
                Some(self.tree.add(Kind::Unresolved(kind), &[existential])?)
            }
            Resolved::Unresolved => None,
        };
        let node = match node {
            Some(node) => node,
            None => self.tree.add(Kind::Unresolved(kind), &[])?,
        };
        // A reference counts as an earlier part of the name just when the spelled name would.
        if matches!(kind, 0x01 | 0x02 | 0x0c) && self.kind(node) != Kind::OpaqueDeclaration {
            self.substitutions.push(node);
        }
        self.push(node);
        Ok(())
    }

    fn context_chain(&mut self, scopes: &[Scope], token: u64) -> Result<Option<Id>> {
        let (mut context, mut module) = (Id::ABSENT, Id::ABSENT);
        for scope in scopes {
            context = match scope {
                Scope::Module(name) => {
                    module = self.tree.add_text(Kind::Module, name)?;
                    module
                }
                Scope::Extension(extended) => {
                    let extended = self.tree.graft(extended.root())?;
                    let extended = self.unbound(extended)?;
                    // Symbols do not mention an extension in the type's own module either.
                    if self.tree.node(extended).module() == self.tree.node(module).text() {
                        extended
                    } else {
                        self.tree.add(Kind::Extension, &[extended, module, Id::ABSENT])?
                    }
                }
                Scope::Nominal(kind, name) => {
                    let name = self.tree.add_text(Kind::Identifier, name)?;
                    self.tree.add(Kind::Nominal(*kind), &[context, name])?
                }
                Scope::Anonymous => context,
                Scope::Opaque => self.tree.add(Kind::OpaqueDeclaration, &[context])?,
            };
        }
        if !matches!(scopes.last(), Some(Scope::Nominal(..) | Scope::Opaque)) {
            return Ok(None);
        }
        self.tree.set_token(context, token);
        Ok(Some(context))
    }

    /// An extension's descriptor names `Array<Element>`, where a context must be plain `Array`.
    fn unbound(&mut self, id: Id) -> Result<Id> {
        let node = self.tree.node(id);
        let first = node.child(0).id;
        match node.kind() {
            Kind::Bound => self.unbound(first),
            Kind::Generic => self.unbound(node.child(1).id),
            // The descriptor of a protocol extension names the existential.
            Kind::Existential { .. } if node.edges().len() == 2 => Ok(node.child(1).id),
            Kind::Nominal(_) | Kind::Extension => {
                let parent = self.unbound(first)?;
                self.with_parent(id, parent)
            }
            _ => Ok(id),
        }
    }

    fn described_context(&mut self, symbol: &str) -> Option<Id> {
        let descriptor = self.nested_symbol(symbol).ok()?;
        let descriptor = self.tree.node(descriptor).layers().find(|layer| layer.kind() != Kind::Suffixed)?;
        match descriptor.kind() {
            Kind::Derived(Role::TypeDescriptor | Role::ProtocolDescriptor | Role::OpaqueDescriptor) => {
                Some(descriptor.child(0).id)
            }
            // The Objective-C name of a Swift class or protocol.
            Kind::Nominal(_) => Some(descriptor.id),
            Kind::Existential { .. } => descriptor.child(1).present().map(|protocol| protocol.id),
            _ => None,
        }
    }
}
