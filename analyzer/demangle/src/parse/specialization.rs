//! The copies of a function that the optimizer makes.

use super::{Parser, Result};
use crate::tree::Id;
use crate::{Kind, SignatureChange, SpecializationKind, SpecializationTraits};

/// A change whose payload, if it has one, is still on the stack.
struct PendingChange {
    parameter: Option<u32>,
    change: SignatureChange,
    literals: Vec<Id>,
}

impl Parser<'_> {
    /// After `T`.
    pub(super) fn specialization(&mut self) -> Result<Id> {
        // Which arguments were dropped only keeps symbols apart.
        while self.input.eat(b't') {
            self.input.number()?;
        }
        let kind = match self.input.byte()? {
            b'g' | b'B' => SpecializationKind::Generic,
            b'G' => SpecializationKind::GenericNotReabstracted,
            b's' => SpecializationKind::Prespecialized,
            b'i' => SpecializationKind::Inlined,
            b'p' => SpecializationKind::Partial,
            b'P' => SpecializationKind::PartialNotReabstracted,
            b'f' => SpecializationKind::Signature,
            _ => return self.input.fail(),
        };
        // Swift 5.9 to 6.0 mark dropped metatypes with `m`.
        self.input.eat(b'm');
        let traits = SpecializationTraits {
            kind,
            serialized: self.input.eat(b'q'),
            async_removed: self.input.eat(b'a'),
        };
        self.input.eat(b'r');
        self.input.eat_map(|pass| pass.is_ascii_digit().then_some(())).ok_or(self.input.error())?;

        let details = match kind {
            SpecializationKind::Signature => self.signature_changes()?,
            SpecializationKind::Partial | SpecializationKind::PartialNotReabstracted => {
                vec![self.pop_type()?]
            }
            _ => self.pop_list(Self::pop_type)?,
        };
        let origin = self.pop_global()?;
        self.add_headed(Kind::Specialization(traits), origin, details)
    }

    fn signature_changes(&mut self) -> Result<Vec<Id>> {
        let mut pending = Vec::new();
        let mut parameter = 0;
        while !self.input.eat(b'_') {
            self.read_change(Some(parameter), &mut pending)?;
            parameter += 1;
        }
        self.read_change(None, &mut pending)?;
        let mut changes =
            pending.into_iter().rev().map(|change| self.complete(change)).collect::<Result<Vec<_>>>()?;
        changes.reverse();
        Ok(changes)
    }

    fn read_change(&mut self, parameter: Option<u32>, pending: &mut Vec<PendingChange>) -> Result<()> {
        let (change, literals) = match self.input.byte()? {
            b'n' => return Ok(()),
            b'p' => return self.read_constants(parameter, pending),
            b'c' => (SignatureChange::Closure, Vec::new()),
            b'E' => (SignatureChange::EscapingClosure, Vec::new()),
            b'C' => (SignatureChange::SameClosure, vec![self.digits()?]),
            b'i' => (SignatureChange::Passing, vec![self.literal("Value Promoted from Box")?]),
            b's' => (SignatureChange::Passing, vec![self.literal("Stack Promoted from Box")?]),
            b'r' => (SignatureChange::Passing, vec![self.literal("InOut Converted to Out")?]),
            first => (SignatureChange::Passing, self.passing_changes(first)?),
        };
        pending.push(PendingChange { parameter, change, literals });
        Ok(())
    }

    /// One change in lower case, and any that come later in this list as capitals.
    fn passing_changes(&mut self, first: u8) -> Result<Vec<Id>> {
        const CHANGES: [(u8, &str); 5] = [
            (b'e', "Existential To Protocol Constrained Generic"),
            (b'd', "Dead"),
            (b'g', "Owned To Guaranteed"),
            (b'o', "Guaranteed To Owned"),
            (b'x', "Exploded"),
        ];
        let start = CHANGES.iter().position(|(code, _)| *code == first).ok_or(self.input.error())?;
        let mut literals = Vec::new();
        for (code, text) in &CHANGES[start..] {
            if *code == first || self.input.eat(code.to_ascii_uppercase()) {
                literals.push(self.literal(text)?);
            }
        }
        Ok(literals)
    }

    /// After `p`: one constant, or a struct and the constants in it.
    fn read_constants(&mut self, parameter: Option<u32>, pending: &mut Vec<PendingChange>) -> Result<()> {
        let in_struct = self.input.peek() == Some(b'S');
        let first = self.read_constant(parameter)?.ok_or(self.input.error())?;
        pending.push(first);
        while in_struct && let Some(field) = self.read_constant(parameter)? {
            pending.push(field);
        }
        Ok(())
    }

    fn read_constant(&mut self, parameter: Option<u32>) -> Result<Option<PendingChange>> {
        let start = self.input.position;
        let (code, next) = (self.input.byte()?, self.input.peek());
        let has_digits = next.is_some_and(|byte| byte.is_ascii_digit() || byte == b'-');
        let (change, literals) = match code {
            b'f' => (SignatureChange::ConstantFunction, Vec::new()),
            b'g' => (SignatureChange::ConstantGlobal, Vec::new()),
            b'k' => (SignatureChange::ConstantKeyPath, Vec::new()),
            b'S' => (SignatureChange::ConstantStruct, Vec::new()),
            b'i' if has_digits => (SignatureChange::ConstantInteger, vec![self.digits()?]),
            b'd' if has_digits => (SignatureChange::ConstantFloat, vec![self.digits()?]),
            b's' if self.input.eat(b'b') => (SignatureChange::ConstantString, vec![self.literal("u8")?]),
            b's' if self.input.eat(b'w') => (SignatureChange::ConstantString, vec![self.literal("u16")?]),
            b's' if self.input.eat(b'c') => (SignatureChange::ConstantString, vec![self.literal("objc")?]),
            _ => {
                self.input.position = start;
                return Ok(None);
            }
        };
        Ok(Some(PendingChange { parameter, change, literals }))
    }

    fn digits(&mut self) -> Result<Id> {
        let digits = self.input.take_while(|byte| byte.is_ascii_digit() || *byte == b'-')?;
        self.literal(digits)
    }

    fn complete(
        &mut self,
        PendingChange { parameter, change, literals: mut payload }: PendingChange,
    ) -> Result<Id> {
        use SignatureChange::*;
        match change {
            Closure | EscapingClosure => {
                payload = self.pop_all(Kind::is_type);
                payload.insert(0, self.pop_quoted_symbol()?);
            }
            ConstantFunction | ConstantGlobal => payload.push(self.pop_quoted_symbol()?),
            ConstantKeyPath => {
                payload = vec![self.pop_type()?, self.pop_type()?, self.pop_identifier()?];
                payload.reverse();
            }
            ConstantString => {
                let text = self.pop_text()?;
                // The underscore keeps a leading digit from joining the length.
                payload.push(self.literal(text.strip_prefix('_').unwrap_or(&text))?);
            }
            ConstantStruct => payload.push(self.pop_type()?),
            Passing | SameClosure | ConstantInteger | ConstantFloat => {}
        }
        self.tree.add(Kind::SignatureChange(parameter, change), &payload)
    }

    fn pop_text(&mut self) -> Result<String> {
        let identifier = self.pop_identifier()?;
        Ok(self.tree.node(identifier).text().unwrap_or_default().to_owned())
    }

    /// Pops an identifier that holds another function's symbol, which need not be a Swift name.
    fn pop_quoted_symbol(&mut self) -> Result<Id> {
        let symbol = self.pop_text()?;
        self.nested_symbol(&symbol).or_else(|_| self.literal(&symbol))
    }
}
