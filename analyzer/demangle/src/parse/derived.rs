//! Metadata, witnesses and thunks: the operators of the [`Role`] table.

use super::{Parser, Result};
use crate::role::Operand;
use crate::tree::Id;
use crate::{Kind, PartialKind, Role};

const LONGEST_CODE: usize = 4;

impl Parser<'_> {
    /// Reads an operator from the table, of which `consumed` bytes have been read.
    pub(super) fn derived(&mut self, consumed: usize) -> Result<Id> {
        let role = self.role(consumed)?;
        let operands = self.pop_operands(role)?;
        self.tree.add(Kind::Derived(role), &operands)
    }

    fn role(&mut self, consumed: usize) -> Result<Role> {
        let start = self.input.position - consumed;
        let (length, role) = (consumed..=LONGEST_CODE)
            .rev()
            .find_map(|length| Some((length, Role::from_code(self.input.text(start..start + length).ok()?)?)))
            .ok_or(self.input.error())?;
        self.input.position = start + length;
        Ok(role)
    }

    fn pop_operands(&mut self, role: Role) -> Result<Vec<Id>> {
        let mut operands = role
            .operands()
            .iter()
            .rev()
            .map(|&operand| self.pop_operand(operand))
            .collect::<Result<Vec<_>>>()?;
        operands.reverse();
        Ok(operands)
    }

    fn pop_operand(&mut self, operand: Operand) -> Result<Id> {
        match operand {
            Operand::Type => self.pop_type(),
            Operand::Protocol => self.pop_protocol(),
            Operand::Conformance => self.pop_conformance(),
            Operand::Module => self.pop_module(),
            Operand::Context => self.pop_context(),
            Operand::Global => self.pop_global(),
            Operand::Identifier => self.pop_identifier(),
            Operand::AssociatedName => self.pop_associated_name(),
            Operand::AssociatedPath => match self.pop_if(|kind| matches!(kind, Kind::GenericParameter(..))) {
                Some(parameter) => Ok(parameter),
                None => {
                    self.pop_associated_path(true).and_then(|path| self.tree.add(Kind::AssociatedPath, &path))
                }
            },
            Operand::Signature => Ok(self.pop_optional(Kind::Signature)),
            Operand::Special => self.input.fail(),
        }
    }

    pub(super) fn pop_global(&mut self) -> Result<Id> {
        self.pop(|_| true)
    }

    /// After `w`.
    pub(super) fn value_witness(&mut self) -> Result<Id> {
        let name = value_witness_name(self.input.take_text(2)?).ok_or(self.input.error())?;
        let operands = [self.pop_type()?, self.literal(name)?];
        self.tree.add(Kind::Derived(Role::ValueWitness), &operands)
    }

    /// After `W`.
    pub(super) fn witness(&mut self) -> Result<Id> {
        let role = self.role(1)?;
        let operands = match role {
            Role::DifferentiabilityWitness => self.autodiff_operands(role)?,
            Role::OnceFunction | Role::OnceToken => self.pop_global_variables()?.to_vec(),
            _ => self.pop_operands(role)?,
        };
        // These name the case, which `swift-demangle` does not print.
        if matches!(role, Role::OutlinedStoreEnumTag | Role::OutlinedProjectEnumData) {
            self.input.index()?;
        }
        self.tree.add(Kind::Derived(role), &operands)
    }

    /// After `T`.
    pub(super) fn thunk(&mut self) -> Result<Id> {
        match self.input.peek() {
            Some(b'Q') => return self.async_partial(PartialKind::AwaitResume),
            Some(b'Y') => return self.async_partial(PartialKind::SuspendResume),
            Some(b't' | b'g' | b'G' | b'B' | b's' | b'i' | b'p' | b'P' | b'f') => {
                return self.specialization();
            }
            _ => {}
        }
        let mut role = self.role(1)?;
        let operands = match role {
            // The first object's number is part of its code, `Tv_r`.
            Role::OutlinedObject => vec![self.pop_global()?, self.literal("0")?],
            Role::OutlinedVariable => {
                let number = self.input.index()?.to_string();
                if self.input.eat(b'r') {
                    role = Role::OutlinedObject;
                }
                vec![self.pop_global()?, self.literal(&number)?]
            }
            // A forwarder for a function value has no function to name.
            Role::PartialApplyForwarder | Role::ObjCPartialApplyForwarder if self.stack.is_empty() => {
                Vec::new()
            }
            Role::OutlinedBridgedMethod => {
                let pattern = self.input.take_while(u8::is_ascii_lowercase)?;
                self.input.expect(b'_')?;
                vec![self.pop_global()?, self.literal(pattern)?]
            }
            Role::CompletionHandler | Role::PredefinedCompletionHandler => self.completion_handler(role)?,
            Role::KeyPathGetter
            | Role::KeyPathSetter
            | Role::KeyPathAppliedMethod
            | Role::KeyPathUnappliedMethod => self.key_path_accessor()?,
            Role::Derivative
            | Role::DerivativeVTableThunk
            | Role::SelfReorderingThunk
            | Role::SubsetParametersThunk => self.autodiff_operands(role)?,
            Role::KeyPathEquality | Role::KeyPathHash => {
                self.input.eat(b'q');
                let signature = self.pop_optional(Kind::Signature);
                let indexes = self.pop_all(Kind::is_type);
                vec![self.tree.add(Kind::List, &indexes)?, signature]
            }
            _ => self.pop_operands(role)?,
        };
        self.tree.add(Kind::Derived(role), &operands)
    }

    fn async_partial(&mut self, kind: PartialKind) -> Result<Id> {
        self.input.byte()?;
        let function = self.pop_global()?;
        self.tree.add(Kind::AsyncPartial(kind, self.input.index()?), &[function])
    }

    fn completion_handler(&mut self, role: Role) -> Result<Vec<Id>> {
        let mut operands = self.pop_operands(role)?;
        let error_flag = match self.input.index()? {
            0 => "",
            1 => " nonzero on error",
            _ => " zero on error",
        };
        operands.push(self.literal(error_flag)?);
        Ok(operands)
    }

    fn key_path_accessor(&mut self) -> Result<Vec<Id>> {
        let serialized = if self.input.eat(b'q') { self.literal(", serialized")? } else { Id::ABSENT };
        let types = self.pop_all(Kind::is_type);
        let types = self.tree.add(Kind::Concatenation, &types)?;
        let signature = self.pop_optional(Kind::Signature);
        Ok(vec![self.pop_context()?, signature, types, serialized])
    }
}

fn value_witness_name(code: &str) -> Option<&'static str> {
    Some(match code {
        "al" => "allocateBuffer",
        "ca" => "assignWithCopy",
        "ta" => "assignWithTake",
        "de" => "deallocateBuffer",
        "xx" => "destroy",
        "XX" => "destroyBuffer",
        "Xx" => "destroyArray",
        "CP" => "initializeBufferWithCopyOfBuffer",
        "Cp" => "initializeBufferWithCopy",
        "cp" => "initializeWithCopy",
        "TK" => "initializeBufferWithTakeOfBuffer",
        "Tk" => "initializeBufferWithTake",
        "tk" => "initializeWithTake",
        "pr" => "projectBuffer",
        "xs" => "storeExtraInhabitant",
        "xg" => "getExtraInhabitantIndex",
        "Cc" => "initializeArrayWithCopy",
        "Tt" => "initializeArrayWithTakeFrontToBack",
        "tT" => "initializeArrayWithTakeBackToFront",
        "ug" => "getEnumTag",
        "up" => "destructiveProjectEnumData",
        "ui" => "destructiveInjectEnumTag",
        "et" => "getEnumTagSinglePayload",
        "st" => "storeEnumTagSinglePayload",
        _ => return None,
    })
}
