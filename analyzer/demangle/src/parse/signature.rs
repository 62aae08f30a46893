//! Generic signatures and their requirements.

use super::{Parser, Result};
use crate::tree::Id;
use crate::{Kind, RequirementKind};

/// How a requirement's operator spells what the requirement is about.
#[derive(Clone, Copy)]
enum Subject {
    Parameter,
    Member,
    MemberPath,
    OnStack,
}

impl Parser<'_> {
    /// After `r`.
    pub(super) fn counted_signature(&mut self) -> Result<Id> {
        let mut counts = Vec::new();
        while !self.input.eat(b'l') {
            counts.push(if self.input.eat(b'z') { 0 } else { self.input.index()? + 1 });
        }
        self.signature(counts)
    }

    pub(super) fn signature(&mut self, counts: Vec<u32>) -> Result<Id> {
        let counts: Vec<Id> = counts
            .into_iter()
            .map(|count| self.tree.add(Kind::ParameterCount(count), &[]))
            .collect::<Result<_>>()?;
        let counts = self.tree.add(Kind::List, &counts)?;
        let requirements = self.pop_all(|kind| matches!(kind, Kind::Requirement(_)));
        self.add_headed(Kind::Signature, counts, requirements)
    }

    /// After `R`.
    pub(super) fn requirement(&mut self) -> Result<Id> {
        let (mut kind, subject) = self
            .input
            .eat_map(requirement_form)
            .unwrap_or((RequirementKind::Conformance, Subject::Parameter));
        if let RequirementKind::Inverse(bit) = &mut kind {
            *bit = self.input.index()?;
        }
        let subject = match subject {
            Subject::Parameter => self.generic_parameter()?,
            Subject::Member | Subject::MemberPath => {
                let base = self.generic_parameter()?;
                self.member_of(base, matches!(subject, Subject::MemberPath))?
            }
            Subject::OnStack => self.pop_type()?,
        };
        let constraint = match kind {
            RequirementKind::Conformance => self.pop_protocol()?,
            RequirementKind::Layout => self.layout()?,
            RequirementKind::Inverse(_) | RequirementKind::Pack => Id::ABSENT,
            _ => self.pop_type()?,
        };
        self.tree.add(Kind::Requirement(kind), &[subject, constraint])
    }

    fn layout(&mut self) -> Result<Id> {
        let (name, operand_count) = match self.input.byte()? {
            b'U' => ("_UnknownLayout", 0),
            b'R' => ("_RefCountedObject", 0),
            b'N' => ("_NativeRefCountedObject", 0),
            b'C' => ("AnyObject", 0),
            b'D' => ("_NativeClass", 0),
            b'T' => ("_Trivial", 0),
            b'B' => ("_BridgeObject", 0),
            b'S' => ("_TrivialStride", 1),
            b'e' => ("_Trivial", 1),
            b'E' => ("_Trivial", 2),
            b'm' => ("_TrivialAtMost", 1),
            b'M' => ("_TrivialAtMost", 2),
            _ => return self.input.fail(),
        };
        let text = match operand_count {
            0 => name.to_owned(),
            1 => format!("{name}({})", self.input.index()?),
            _ => format!("{name}({}, {})", self.input.index()?, self.input.index()?),
        };
        self.literal(&text)
    }
}

fn requirement_form(code: u8) -> Option<(RequirementKind, Subject)> {
    use RequirementKind::*;
    use Subject::*;
    Some(match code {
        b'p' => (Conformance, Member),
        b'P' => (Conformance, MemberPath),
        b'Q' => (Conformance, OnStack),
        b'b' => (Superclass, Parameter),
        b'c' => (Superclass, Member),
        b'C' => (Superclass, MemberPath),
        b'B' => (Superclass, OnStack),
        b's' => (SameType, Parameter),
        b't' => (SameType, Member),
        b'T' => (SameType, MemberPath),
        b'S' => (SameType, OnStack),
        b'l' => (Layout, Parameter),
        b'm' => (Layout, Member),
        b'M' => (Layout, MemberPath),
        b'L' => (Layout, OnStack),
        b'i' => (Inverse(0), Parameter),
        b'j' => (Inverse(0), Member),
        b'J' => (Inverse(0), MemberPath),
        b'I' => (Inverse(0), OnStack),
        b'h' => (SameShape, Parameter),
        b'v' => (Pack, Parameter),
        b'V' => (Value, Parameter),
        _ => return None,
    })
}
