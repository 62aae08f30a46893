//! Abbreviations: of earlier parts of the name (`A`), and of standard types (`S`).

use super::stack::Item;
use super::{Parser, Result};
use crate::NominalKind::{self, Class, Enum, Protocol, Struct};
use crate::tree::Id;
use crate::{Error, Kind};

impl Parser<'_> {
    /// After `A`.
    pub(super) fn substitution(&mut self) -> Result<()> {
        loop {
            let number = self.input.number()?;
            let (index, count, is_last) = match self.input.byte()? {
                b'_' => (number.map_or(26, |number| number as usize + 27), None, true),
                letter @ b'a'..=b'z' => (usize::from(letter - b'a'), number, false),
                letter @ b'A'..=b'Z' => (usize::from(letter - b'A'), number, true),
                _ => return self.input.fail(),
            };
            let node = *self.substitutions.get(index).ok_or(self.input.error())?;
            self.push_repeated(node, count)?;
            if is_last {
                return Ok(());
            }
        }
    }

    /// After `S`.
    pub(super) fn standard_substitution(&mut self) -> Result<()> {
        let count = self.input.number()?;
        let known = match self.input.byte()? {
            b'o' => return self.push_module("__C"),
            b'C' => return self.push_module("__C_Synthesized"),
            b'g' => {
                let wrapped = self.pop_type()?;
                let optional = self.standard_type(Enum, "Optional")?;
                let bound = self.tree.add(Kind::Bound, &[optional, wrapped])?;
                self.push_substitutable(bound);
                return Ok(());
            }
            b'c' => concurrency_type(self.input.byte()?),
            code => core_type(code),
        };
        let (kind, name) = known.ok_or(self.input.error())?;
        let node = self.standard_type(kind, name)?;
        self.push_repeated(node, count)
    }

    pub(super) fn standard_type(&mut self, kind: NominalKind, name: &str) -> Result<Id> {
        let module = self.tree.add_text(Kind::Module, "Swift")?;
        let name = self.tree.add_text(Kind::Identifier, name)?;
        self.tree.add(Kind::Nominal(kind), &[module, name])
    }

    fn push_module(&mut self, name: &str) -> Result<()> {
        let module = self.tree.add_text(Kind::Module, name)?;
        self.push(module);
        Ok(())
    }

    fn push_repeated(&mut self, node: Id, count: Option<u32>) -> Result<()> {
        let count = count.unwrap_or(1).max(1) as usize;
        // A few digits must not be able to fill the memory.
        *self.budget = self.budget.checked_sub(count).ok_or(Error::TooComplex)?;
        self.stack.extend(std::iter::repeat_n(Item::Node(node), count));
        Ok(())
    }
}

pub(super) fn core_type(code: u8) -> Option<(NominalKind, &'static str)> {
    Some(match code {
        b'A' => (Struct, "AutoreleasingUnsafeMutablePointer"),
        b'a' => (Struct, "Array"),
        b'B' => (Protocol, "BinaryFloatingPoint"),
        b'b' => (Struct, "Bool"),
        b'D' => (Struct, "Dictionary"),
        b'd' => (Struct, "Double"),
        b'E' => (Protocol, "Encodable"),
        b'e' => (Protocol, "Decodable"),
        b'F' => (Protocol, "FloatingPoint"),
        b'f' => (Struct, "Float"),
        b'G' => (Protocol, "RandomNumberGenerator"),
        b'H' => (Protocol, "Hashable"),
        b'h' => (Struct, "Set"),
        b'I' => (Struct, "DefaultIndices"),
        b'i' => (Struct, "Int"),
        b'J' => (Struct, "Character"),
        b'j' => (Protocol, "Numeric"),
        b'K' => (Protocol, "BidirectionalCollection"),
        b'k' => (Protocol, "RandomAccessCollection"),
        b'L' => (Protocol, "Comparable"),
        b'l' => (Protocol, "Collection"),
        b'M' => (Protocol, "MutableCollection"),
        b'm' => (Protocol, "RangeReplaceableCollection"),
        b'N' => (Struct, "ClosedRange"),
        b'n' => (Struct, "Range"),
        b'O' => (Struct, "ObjectIdentifier"),
        b'P' => (Struct, "UnsafePointer"),
        b'p' => (Struct, "UnsafeMutablePointer"),
        b'Q' => (Protocol, "Equatable"),
        b'q' => (Enum, "Optional"),
        b'R' => (Struct, "UnsafeBufferPointer"),
        b'r' => (Struct, "UnsafeMutableBufferPointer"),
        b'S' => (Struct, "String"),
        b's' => (Struct, "Substring"),
        b'T' => (Protocol, "Sequence"),
        b't' => (Protocol, "IteratorProtocol"),
        b'U' => (Protocol, "UnsignedInteger"),
        b'u' => (Struct, "UInt"),
        b'V' => (Struct, "UnsafeRawPointer"),
        b'v' => (Struct, "UnsafeMutableRawPointer"),
        b'W' => (Struct, "UnsafeRawBufferPointer"),
        b'w' => (Struct, "UnsafeMutableRawBufferPointer"),
        b'X' => (Protocol, "RangeExpression"),
        b'x' => (Protocol, "Strideable"),
        b'Y' => (Protocol, "RawRepresentable"),
        b'y' => (Protocol, "StringProtocol"),
        b'Z' => (Protocol, "SignedInteger"),
        b'z' => (Protocol, "BinaryInteger"),
        _ => return None,
    })
}

fn concurrency_type(code: u8) -> Option<(NominalKind, &'static str)> {
    Some(match code {
        b'A' => (Protocol, "Actor"),
        b'C' => (Struct, "CheckedContinuation"),
        b'c' => (Struct, "UnsafeContinuation"),
        b'E' => (Struct, "CancellationError"),
        b'e' => (Struct, "UnownedSerialExecutor"),
        b'F' => (Protocol, "Executor"),
        b'f' => (Protocol, "SerialExecutor"),
        b'G' => (Struct, "TaskGroup"),
        b'g' => (Struct, "ThrowingTaskGroup"),
        b'h' => (Protocol, "TaskExecutor"),
        b'I' => (Protocol, "AsyncIteratorProtocol"),
        b'i' => (Protocol, "AsyncSequence"),
        b'J' => (Struct, "UnownedJob"),
        b'M' => (Class, "MainActor"),
        b'P' => (Struct, "TaskPriority"),
        b'S' => (Struct, "AsyncStream"),
        b's' => (Struct, "AsyncThrowingStream"),
        b'T' => (Struct, "Task"),
        b't' => (Struct, "UnsafeCurrentTask"),
        _ => return None,
    })
}
