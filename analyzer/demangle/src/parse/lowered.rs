//! Lowered (SIL) function types.

use super::function::differentiability;
use super::{Parser, Result};
use crate::tree::Id;
use crate::{Kind, SilConvention, SilValueRole};

/// A parameter or result whose type is still on the stack.
struct PendingValue {
    kind: Kind,
    attributes: Vec<Id>,
}

impl Parser<'_> {
    /// After `I`.
    pub(super) fn lowered_function(&mut self) -> Result<Id> {
        let pattern = if self.input.eat(b's') { self.pop_substitutions(true)? } else { Id::ABSENT };
        let invocation = if self.input.eat(b'I') { self.pop_substitutions(false)? } else { Id::ABSENT };
        let signature = self.pop_optional(Kind::Signature);
        // A pseudo-generic signature reads like any other.
        self.input.eat(b'P');
        let attributes = self.lowered_attributes()?;
        let has_sending_result = self.input.eat(b'T');
        let values = self.lowered_values(has_sending_result)?;
        self.input.expect(b'_')?;

        let mut children = Vec::with_capacity(values.len() + 4);
        for PendingValue { kind, attributes } in values.into_iter().rev() {
            let ty = self.pop_type()?;
            children.push(self.add_headed(kind, ty, attributes)?);
        }
        children.extend([invocation, pattern, signature, attributes]);
        children.reverse();
        self.tree.add(Kind::SilFunction, &children)
    }

    fn pop_substitutions(&mut self, has_signature: bool) -> Result<Id> {
        let types = self.pop_argument_levels()?.concat();
        let signature = if has_signature { self.pop(|kind| kind == Kind::Signature)? } else { Id::ABSENT };
        self.add_headed(Kind::SilSubstitutions, signature, types)
    }

    fn lowered_attributes(&mut self) -> Result<Id> {
        let mut attributes = Vec::new();
        self.attribute(&mut attributes, &[(b'e', "@escaping")])?;
        self.attribute(&mut attributes, &[(b'A', "@isolated(any)"), (b'N', "@caller_isolated")])?;
        if let Some(kind) = self.input.eat_map(differentiability) {
            attributes.push(self.literal(kind.attribute())?);
        }
        let callee = [
            (b'y', "@callee_unowned"),
            (b'g', "@callee_guaranteed"),
            (b'x', "@callee_owned"),
            (b't', "@convention(thin)"),
        ];
        if !self.attribute(&mut attributes, &callee)? {
            return self.input.fail();
        }
        self.representation(&mut attributes)?;
        self.attribute(
            &mut attributes,
            &[(b'A', "@yield_once"), (b'I', "@yield_once_2"), (b'G', "@yield_many")],
        )?;
        self.attribute(&mut attributes, &[(b'h', "@Sendable")])?;
        self.attribute(&mut attributes, &[(b'H', "@async")])?;
        self.tree.add(Kind::List, &attributes)
    }

    fn representation(&mut self, attributes: &mut Vec<Id>) -> Result<()> {
        let start = self.input.position;
        // `z` also starts the error result, which comes next if there are no parameters or results.
        let has_c_type = self.input.eat(b'z');
        let name = self.input.eat_map(|code| match code {
            b'B' => Some("block"),
            b'C' => Some("c"),
            b'M' => Some("method"),
            b'J' | b'O' => Some("objc_method"),
            b'K' => Some("closure"),
            b'W' => Some("witness_method"),
            _ => None,
        });
        let text = match name {
            Some(name) if has_c_type => {
                format!("@convention({name}, mangledCType: \"{}\")", self.input.counted_text()?)
            }
            Some(name) => format!("@convention({name})"),
            None => {
                self.input.position = start;
                return Ok(());
            }
        };
        attributes.push(self.literal(&text)?);
        Ok(())
    }

    /// Reads one of `choices` if it comes next, and says whether it did.
    fn attribute(&mut self, attributes: &mut Vec<Id>, choices: &[(u8, &str)]) -> Result<bool> {
        let chosen = self.input.eat_map(|byte| choices.iter().find(|(code, _)| *code == byte));
        if let Some((_, text)) = chosen {
            attributes.push(self.literal(text)?);
        }
        Ok(chosen.is_some())
    }

    fn lowered_values(&mut self, has_sending_result: bool) -> Result<Vec<PendingValue>> {
        let mut values = Vec::new();
        while let Some(convention) = self.input.eat_map(parameter_convention) {
            let mut attributes = Vec::new();
            for choice in [
                (b'w', "@noDerivative"),
                (b'T', "sending"),
                (b'I', "isolated"),
                (b'L', "@sil_implicit_leading_param"),
            ] {
                self.attribute(&mut attributes, &[choice])?;
            }
            values
                .push(PendingValue { kind: Kind::SilValue(SilValueRole::Parameter, convention), attributes });
        }
        while let Some(convention) = self.input.eat_map(result_convention) {
            let mut attributes = Vec::new();
            self.attribute(&mut attributes, &[(b'w', "@noDerivative")])?;
            if has_sending_result {
                attributes.push(self.literal("sending")?);
            }
            values.push(PendingValue { kind: Kind::SilValue(SilValueRole::Result, convention), attributes });
        }
        while self.input.eat(b'Y') {
            let convention = self.input.eat_map(parameter_convention).ok_or(self.input.error())?;
            values.push(PendingValue {
                kind: Kind::SilValue(SilValueRole::Yield, convention),
                attributes: Vec::new(),
            });
        }
        if self.input.eat(b'z') {
            let convention = self.input.eat_map(result_convention).ok_or(self.input.error())?;
            values.push(PendingValue {
                kind: Kind::SilValue(SilValueRole::Error, convention),
                attributes: Vec::new(),
            });
        }
        Ok(values)
    }
}

fn parameter_convention(code: u8) -> Option<SilConvention> {
    Some(match code {
        b'i' => SilConvention::In,
        b'c' => SilConvention::InConstant,
        b'l' => SilConvention::InOut,
        b'b' => SilConvention::InOutAliasable,
        b'n' => SilConvention::InGuaranteed,
        b'X' => SilConvention::InCxx,
        b'x' => SilConvention::Owned,
        b'y' => SilConvention::Unowned,
        b'g' => SilConvention::Guaranteed,
        b'e' => SilConvention::Deallocating,
        b'v' => SilConvention::PackOwned,
        b'p' => SilConvention::PackGuaranteed,
        b'm' => SilConvention::PackInOut,
        _ => return None,
    })
}

fn result_convention(code: u8) -> Option<SilConvention> {
    Some(match code {
        b'r' => SilConvention::Out,
        b'o' => SilConvention::Owned,
        b'd' => SilConvention::Unowned,
        b'u' => SilConvention::UnownedInnerPointer,
        b'a' => SilConvention::Autoreleased,
        b'k' => SilConvention::PackOut,
        b'l' => SilConvention::GuaranteedAddress,
        b'g' => SilConvention::Guaranteed,
        b'm' => SilConvention::InOut,
        _ => return None,
    })
}
