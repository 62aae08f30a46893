//! The functions and witnesses of differentiable programming.

use super::{Parser, Result};
use crate::tree::Id;
use crate::{Kind, Role};

impl Parser<'_> {
    /// The operands of one of the autodiff roles, whose operator has been read.
    pub(super) fn autodiff_operands(&mut self, role: Role) -> Result<Vec<Id>> {
        let kind = match (role, self.input.byte()?) {
            (Role::DifferentiabilityWitness, b'f') => "forward-mode",
            (Role::DifferentiabilityWitness, b'r') => "reverse-mode",
            (Role::DifferentiabilityWitness, b'd') => "normal",
            (Role::DifferentiabilityWitness, b'l') => "linear",
            (_, b'f') => "forward-mode derivative",
            (_, b'r') => "reverse-mode derivative",
            (_, b'd') => "differential",
            (_, b'p') => "pullback",
            _ => return self.input.fail(),
        };
        let kind = self.literal(kind)?;
        let signature = self.pop_optional(Kind::Signature);
        if role == Role::SelfReorderingThunk {
            let (to, from) = (self.pop_type()?, self.pop_type()?);
            return Ok(vec![from, kind, signature, to]);
        }
        let (parameters, results) = (self.index_subset(b'p')?, self.index_subset(b'r')?);
        if role == Role::SubsetParametersThunk {
            let subset = self.index_subset(b'P')?;
            let ty = self.pop_type()?;
            let (function, ty) = self.pop_global().map_or((ty, Id::ABSENT), |function| (function, ty));
            return Ok(vec![function, kind, parameters, results, subset, self.introduced(" of type ", ty)?]);
        }
        Ok(vec![self.pop_global()?, kind, parameters, results, self.introduced(" with ", signature)?])
    }

    /// `SUS` for `{0, 2}`, and then `terminator`.
    fn index_subset(&mut self, terminator: u8) -> Result<Id> {
        let bits = self.input.take_while(|bit| matches!(bit, b'S' | b'U'))?;
        self.input.expect(terminator)?;
        let indexes: Vec<String> = bits.match_indices('S').map(|(index, _)| index.to_string()).collect();
        self.literal(&format!("{{{}}}", indexes.join(", ")))
    }

    /// An optional operand, with the words that are printed only if it is there.
    fn introduced(&mut self, words: &str, operand: Id) -> Result<Id> {
        if operand == Id::ABSENT {
            return Ok(operand);
        }
        let words = self.literal(words)?;
        self.tree.add(Kind::Concatenation, &[words, operand])
    }
}
