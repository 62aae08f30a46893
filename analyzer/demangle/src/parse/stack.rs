//! The operand stack.

use super::{Parser, Result};
use crate::tree::Id;
use crate::{Differentiability, Isolation, Kind, NominalKind};

/// An operand: a node, or a mark that only the operator which takes it gives a meaning.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Item {
    Node(Id),
    EmptyList,
    /// Follows the first element of a list. As an argument label it stands for `_`.
    FirstElement,
    Variadic,
    Async,
    Sendable,
    /// With the thrown type, or absent.
    Throws(Id),
    GlobalActor(Id),
    Isolation(Isolation),
    Differentiable(Differentiability),
    SendingResult,
}

impl Parser<'_> {
    pub(super) fn kind(&self, id: Id) -> Kind {
        self.tree.node(id).kind()
    }

    pub(super) fn push(&mut self, id: Id) {
        self.stack.push(Item::Node(id));
    }

    pub(super) fn push_substitutable(&mut self, id: Id) {
        self.substitutions.push(id);
        self.push(id);
    }

    pub(super) fn mark(&mut self, item: Item) -> Result<()> {
        self.stack.push(item);
        Ok(())
    }

    pub(super) fn pop_mark(&mut self, mark: Item) -> bool {
        self.stack.pop_if(|item| *item == mark).is_some()
    }

    pub(super) fn pop_if(&mut self, wanted: impl FnOnce(Kind) -> bool) -> Option<Id> {
        match *self.stack.last()? {
            Item::Node(id) if wanted(self.kind(id)) => {
                self.stack.pop();
                Some(id)
            }
            _ => None,
        }
    }

    pub(super) fn pop(&mut self, wanted: impl FnOnce(Kind) -> bool) -> Result<Id> {
        self.pop_if(wanted).ok_or(self.input.error())
    }

    pub(super) fn pop_optional(&mut self, kind: Kind) -> Id {
        self.pop_if(|top| top == kind).unwrap_or(Id::ABSENT)
    }

    pub(super) fn pop_type(&mut self) -> Result<Id> {
        self.pop(Kind::is_type)
    }

    pub(super) fn pop_identifier(&mut self) -> Result<Id> {
        self.pop(|kind| kind == Kind::Identifier)
    }

    pub(super) fn pop_name(&mut self) -> Result<Id> {
        self.pop(Kind::is_name)
    }

    pub(super) fn pop_module(&mut self) -> Result<Id> {
        self.pop(|kind| matches!(kind, Kind::Module | Kind::Identifier))
            .and_then(|id| self.identifier_to_module(id))
    }

    pub(super) fn pop_context(&mut self) -> Result<Id> {
        self.pop(|kind| kind.is_context() || kind == Kind::Identifier)
            .and_then(|id| self.identifier_to_module(id))
    }

    fn identifier_to_module(&mut self, id: Id) -> Result<Id> {
        if self.kind(id) == Kind::Identifier { self.tree.recast(id, Kind::Module) } else { Ok(id) }
    }

    pub(super) fn pop_protocol_type(&mut self) -> Option<Id> {
        self.pop_if(|kind| matches!(kind, Kind::Nominal(NominalKind::Protocol) | Kind::Unresolved(_)))
    }

    pub(super) fn pop_protocol(&mut self) -> Result<Id> {
        if let Some(protocol) = self.pop_protocol_type() {
            return Ok(protocol);
        }
        let name = self.pop_name()?;
        let context = self.pop_context()?;
        self.tree.add(Kind::Nominal(NominalKind::Protocol), &[context, name])
    }

    /// Pops `y`, or `first _ second third …`, and returns the elements in that order.
    pub(super) fn pop_list(&mut self, pop_element: impl Fn(&mut Self) -> Result<Id>) -> Result<Vec<Id>> {
        let mut elements = Vec::new();
        if self.pop_mark(Item::EmptyList) {
            return Ok(elements);
        }
        loop {
            let is_first = self.pop_mark(Item::FirstElement);
            elements.push(pop_element(self)?);
            if is_first {
                elements.reverse();
                return Ok(elements);
            }
        }
    }

    /// Pops every node of the wanted kinds off the top, and returns them in the order of the name.
    pub(super) fn pop_all(&mut self, wanted: impl Fn(Kind) -> bool) -> Vec<Id> {
        let mut nodes: Vec<Id> = std::iter::from_fn(|| self.pop_if(&wanted)).collect();
        nodes.reverse();
        nodes
    }

    /// Pops a type and makes it the only child of a new node.
    pub(super) fn wrap_type(&mut self, kind: Kind) -> Result<Id> {
        let inner = self.pop_type()?;
        self.tree.add(kind, &[inner])
    }

    /// A node whose children are `first` and then `rest`.
    pub(super) fn add_headed(&mut self, kind: Kind, first: Id, mut rest: Vec<Id>) -> Result<Id> {
        rest.insert(0, first);
        self.tree.add(kind, &rest)
    }

    pub(super) fn literal(&mut self, text: &str) -> Result<Id> {
        self.tree.add_text(Kind::Literal, text)
    }
}
