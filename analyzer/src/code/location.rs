//! Follows a DWARF location to a variable's bytes in a running machine.

use std::ops::Range;

use gimli::{EndianSlice, EvaluationResult, LittleEndian, Operation, Piece};

use crate::image::Address;

/// An expression may loop.
const MOST_OPERATIONS: u32 = 256;
/// More than the registers hold.
const MOST_PIECE_BYTES: u64 = 1024;

/// Where a variable is.
pub enum Location {
    /// Nowhere, but its value is this.
    Constant(Vec<u8>),
    /// In one place for its whole scope.
    Always(Program),
    /// In these places during this code, and otherwise nowhere.
    Listed(Vec<(Range<Address>, Program)>),
}

/// A DWARF expression, with all that it takes to run it.
pub struct Program {
    pub(super) operations: Vec<u8>,
    pub(super) frame_base: Vec<u8>,
    pub(super) encoding: gimli::Encoding,
}

/// One call of a function, as far as it can be recovered. Registers go by DWARF's numbers.
pub trait Activation {
    /// What a register holds now.
    fn register(&self, number: u16) -> Option<u64>;
    /// What it held when the function was entered.
    fn entry_register(&self, number: u16) -> Option<u64>;
    /// Fills `into` from memory.
    fn read(&self, address: u64, into: &mut [u8]) -> Option<()>;
}

/// What a location leads to.
#[derive(Debug, PartialEq, Eq)]
pub enum Found {
    /// The variable itself, in a frame or an async context.
    At(u64),
    /// The variable, by way of a pointer to it, which is null until it has been set up.
    Through(u64),
    /// A copy of its bytes, gathered from registers or constants.
    Bytes(Vec<u8>),
}

impl Location {
    /// None if the variable, or any part of it, is optimized out at `pc`.
    pub fn find(&self, pc: Address, activation: &dyn Activation) -> Option<Found> {
        match self {
            Self::Constant(bytes) => Some(Found::Bytes(bytes.clone())),
            Self::Always(program) => program.run(activation),
            Self::Listed(items) => items.iter().find(|(code, _)| code.contains(&pc))?.1.run(activation),
        }
    }
}

impl Program {
    fn run(&self, activation: &dyn Activation) -> Option<Found> {
        let expression = gimli::Expression(EndianSlice::new(&self.operations, LittleEndian));
        let mut evaluation = expression.evaluation(self.encoding);
        evaluation.set_max_iterations(MOST_OPERATIONS);
        let (mut state, generic) = (evaluation.evaluate().ok()?, gimli::Value::Generic);
        loop {
            let next = match state {
                EvaluationResult::Complete => break,
                EvaluationResult::RequiresRegister { register, .. } => {
                    evaluation.resume_with_register(generic(activation.register(register.0)?))
                }
                EvaluationResult::RequiresFrameBase => evaluation
                    .resume_with_frame_base(activation.register(self.register_in(&self.frame_base)?)?),
                EvaluationResult::RequiresEntryValue(inner) => {
                    let value = activation.entry_register(self.register_in(&inner.0)?)?;
                    evaluation.resume_with_entry_value(generic(value))
                }
                EvaluationResult::RequiresMemory { address, size, .. } => {
                    let mut word = [0; 8];
                    activation.read(address, word.get_mut(..size.into())?)?;
                    evaluation.resume_with_memory(generic(u64::from_le_bytes(word)))
                }
                _ => return None,
            };
            state = next.ok()?;
        }
        let pieces = evaluation.result();
        if let [Piece { size_in_bits: None, location: gimli::Location::Address { address }, .. }] = pieces[..]
        {
            let last = expression.operations(self.encoding).map_while(Result::ok).last();
            let is_indirect = matches!(last, Some(Operation::Deref { .. }));
            return Some(if is_indirect { Found::Through(address) } else { Found::At(address) });
        }
        let mut bytes = Vec::new();
        for piece in pieces {
            let size =
                Some(piece.size_in_bits.unwrap_or(64).div_ceil(8)).filter(|it| *it <= MOST_PIECE_BYTES)?;
            let mut part = vec![0; size as usize];
            let mut fill = |from: &[u8]| from.get(..part.len()).map(|from| part.copy_from_slice(from));
            match piece.location {
                gimli::Location::Register { register } => {
                    fill(&activation.register(register.0)?.to_le_bytes())
                }
                gimli::Location::Value { value } => fill(&value.to_u64(u64::MAX).ok()?.to_le_bytes()),
                gimli::Location::Bytes { value } => fill(&value),
                gimli::Location::Address { address } => activation.read(address, &mut part),
                _ => None,
            }?;
            bytes.extend(part);
        }
        Some(Found::Bytes(bytes)).filter(|_| !self.operations.is_empty())
    }

    /// The register that an expression of one operation names.
    fn register_in(&self, operations: &[u8]) -> Option<u16> {
        match Operation::parse(&mut EndianSlice::new(operations, LittleEndian), self.encoding).ok()? {
            Operation::Register { register } => Some(register.0),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Register N holds 0x100 × N, and held one more on entry. A word holds twice its address.
    struct Numbered;

    impl Activation for Numbered {
        fn register(&self, number: u16) -> Option<u64> {
            (number >= 19).then_some(0x100 * u64::from(number))
        }

        fn entry_register(&self, number: u16) -> Option<u64> {
            Some(self.register(number)? + 1)
        }

        fn read(&self, address: u64, into: &mut [u8]) -> Option<()> {
            into.copy_from_slice(&(2 * address).to_le_bytes()[..into.len()]);
            Some(())
        }
    }

    fn find(operations: &[u8]) -> Option<Found> {
        let encoding = gimli::Encoding { address_size: 8, format: gimli::Format::Dwarf32, version: 5 };
        let program = Program { operations: operations.into(), frame_base: vec![0x50 + 29], encoding };
        Location::Always(program).find(Address(0), &Numbered)
    }

    #[test]
    fn each_form_that_swift_emits_is_followed() {
        // fbreg -8, and the same with a deref.
        assert_eq!(find(&[0x91, 0x78]), Some(Found::At(0x1d00 - 8)));
        assert_eq!(find(&[0x91, 0x78, 0x06]), Some(Found::Through(2 * (0x1d00 - 8))));
        // entry_value(x22), deref, plus 16: a variable of an async function after an await.
        assert_eq!(find(&[0xa3, 1, 0x66, 0x06, 0x23, 16]), Some(Found::At(2 * 0x1601 + 16)));
        // Two bytes of x19, and a byte that is 1.
        assert_eq!(find(&[0x63, 0x93, 2, 0x31, 0x9f, 0x93, 1]), Some(Found::Bytes(vec![0, 0x13, 1])));
    }

    #[test]
    fn what_cannot_be_recovered_is_not_made_up() {
        // x0, which no caller keeps; a piece that is nowhere; a jump to itself.
        for operations in [&[0x50][..], &[0x63, 0x93, 8, 0x93, 8], &[0x2f, 0xfd, 0xff], &[]] {
            assert_eq!(find(operations), None);
        }
    }
}
