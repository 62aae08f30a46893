//! Conformances, and the paths by which generic arguments find theirs.

use super::{Parser, Result};
use crate::Kind;
use crate::tree::Id;

impl Parser<'_> {
    pub(super) fn pop_conformance(&mut self) -> Result<Id> {
        let signature = self.pop_optional(Kind::Signature);
        let module = self.pop_module()?;
        let protocol = self.pop_protocol()?;
        let conforming = self.pop_type()?;
        let conforming = self.under_signature(signature, conforming)?;
        self.tree.add(Kind::Conformance, &[conforming, protocol, module])
    }

    /// After `g`.
    pub(super) fn retroactive_conformance(&mut self) -> Result<Id> {
        self.input.index()?;
        // Swift 4.2 spelled out the conformance.
        let path = self.pop_path().or_else(|_| self.pop_conformance())?;
        self.tree.add(Kind::Retroactive, &[path])
    }

    /// After `H`.
    pub(super) fn conformance_path_or_record(&mut self) -> Result<Id> {
        let code = self.input.byte()?;
        if matches!(code, b'D' | b'I' | b'A') {
            self.input.index()?;
        }
        let mut operands = match code {
            b'P' | b'p' => vec![self.pop_protocol()?],
            b'C' => {
                let conditions = self.pop_paths()?;
                vec![conditions, self.pop_conformance_reference()?, self.pop_type()?]
            }
            b'D' => vec![self.pop_protocol()?, self.pop_type()?],
            b'I' => vec![self.pop_protocol()?, self.pop_path()?],
            b'A' => vec![self.pop_protocol()?, self.pop_type()?, self.pop_path()?],
            b'O' => vec![self.pop_type()?, self.pop_path()?],
            b'X' => vec![self.pop_paths()?],
            _ => return self.derived(2),
        };
        operands.reverse();
        self.tree.add(Kind::ConformancePath, &operands)
    }

    fn pop_conformance_reference(&mut self) -> Result<Id> {
        if let Some(reference) = self.pop_if(|kind| kind == Kind::ConformancePath) {
            return Ok(reference);
        }
        let module = self.pop_module()?;
        let protocol = self.pop_protocol()?;
        self.tree.add(Kind::ConformancePath, &[protocol, module])
    }

    fn pop_path(&mut self) -> Result<Id> {
        self.pop(|kind| kind == Kind::ConformancePath)
    }

    fn pop_paths(&mut self) -> Result<Id> {
        let paths = self.pop_list(Self::pop_path)?;
        self.tree.add(Kind::List, &paths)
    }
}
