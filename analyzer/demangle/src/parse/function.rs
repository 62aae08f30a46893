//! Function types, their annotations, and argument labels.

use super::stack::Item;
use super::{Parser, Result};
use crate::tree::Id;
use crate::{Differentiability, FunctionConvention, FunctionTraits, Isolation, Kind, Modifier};

impl Parser<'_> {
    /// After `Y`.
    pub(super) fn annotation(&mut self) -> Result<()> {
        let item = match self.input.byte()? {
            b'a' => Item::Async,
            b'b' => Item::Sendable,
            b'A' => Item::Isolation(Isolation::Any),
            b'C' => Item::Isolation(Isolation::Caller),
            b'T' => Item::SendingResult,
            b'c' => Item::GlobalActor(self.pop_type()?),
            b'K' => Item::Throws(self.pop_type()?),
            b'j' => Item::Differentiable(self.input.eat_map(differentiability).ok_or(self.input.error())?),
            b'i' => Item::Node(self.wrap_type(Kind::Modified(Modifier::Isolated))?),
            b'u' => Item::Node(self.wrap_type(Kind::Modified(Modifier::Sending))?),
            b't' => Item::Node(self.wrap_type(Kind::Modified(Modifier::Literal))?),
            b'g' => Item::Node(self.wrap_type(Kind::Modified(Modifier::Constant))?),
            b'k' => Item::Node(self.wrap_type(Kind::Modified(Modifier::NoDerivative))?),
            _ => return self.input.fail(),
        };
        self.mark(item)
    }

    pub(super) fn escaping_function_type(&mut self) -> Result<Id> {
        self.function_type(FunctionTraits { escaping: true, ..FunctionTraits::default() }, Id::ABSENT)
    }

    /// After `X` and `code`.
    pub(super) fn special_function_type(&mut self, code: u8) -> Result<Id> {
        let has_c_type = code == b'z';
        let code = if has_c_type { self.input.byte()? } else { code };
        let convention = match code {
            b'E' | b'K' | b'A' | b'U' => FunctionConvention::Swift,
            b'f' => FunctionConvention::Thin,
            b'B' | b'L' => FunctionConvention::Block,
            b'C' => FunctionConvention::C,
            _ => return self.input.fail(),
        };
        let c_type = if has_c_type {
            self.input.counted_text().and_then(|text| self.literal(text))?
        } else {
            Id::ABSENT
        };
        let (escaping, autoclosure) = (matches!(code, b'A' | b'U' | b'L'), matches!(code, b'K' | b'A'));
        self.function_type(
            FunctionTraits { convention, escaping, autoclosure, ..FunctionTraits::default() },
            c_type,
        )
    }

    fn function_type(&mut self, mut traits: FunctionTraits, c_type: Id) -> Result<Id> {
        let (mut thrown, mut global_actor) = (Id::ABSENT, Id::ABSENT);
        while let Some(&item) = self.stack.last() {
            match item {
                Item::Async => traits.is_async = true,
                Item::Sendable => traits.sendable = true,
                Item::SendingResult => traits.sending_result = true,
                Item::Isolation(isolation) => traits.isolation = Some(isolation),
                Item::Differentiable(kind) => traits.differentiability = Some(kind),
                Item::GlobalActor(actor) => global_actor = actor,
                Item::Throws(error) => (traits.throws, thrown) = (true, error),
                _ => break,
            }
            self.stack.pop();
        }
        let parameters = self.pop_type_or_void()?;
        let result = self.pop_type_or_void()?;
        self.tree.add(Kind::Function(traits), &[parameters, result, thrown, global_actor, c_type])
    }

    fn pop_type_or_void(&mut self) -> Result<Id> {
        if self.pop_mark(Item::EmptyList) { self.tree.add(Kind::Tuple, &[]) } else { self.pop_type() }
    }

    /// The labels for the parameters of `ty`, or absent if it has no label.
    pub(super) fn pop_labels(&mut self, ty: Id) -> Result<Id> {
        let function = self.tree.node(ty).without_signature();
        let count = match function.kind() {
            Kind::Function(traits) if traits.convention == FunctionConvention::Swift => {
                function.parameters().len()
            }
            _ => 0,
        };
        if self.pop_mark(Item::EmptyList) || count == 0 {
            return Ok(Id::ABSENT);
        }
        let mut labels = vec![Id::ABSENT; count];
        for label in labels.iter_mut().rev() {
            if !self.pop_mark(Item::FirstElement) {
                *label = self.pop_identifier()?;
            }
        }
        if labels.iter().all(|&label| label == Id::ABSENT) {
            Ok(Id::ABSENT)
        } else {
            self.tree.add(Kind::List, &labels)
        }
    }
}

pub(super) fn differentiability(code: u8) -> Option<Differentiability> {
    match code {
        b'd' => Some(Differentiability::Normal),
        b'f' => Some(Differentiability::Forward),
        b'r' => Some(Differentiability::Reverse),
        b'l' => Some(Differentiability::Linear),
        _ => None,
    }
}
