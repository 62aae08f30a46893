//! Turns an instruction into a closure over its operands, so that it is decoded once however often it runs.
//!
//! Each family is a function from a decoded instruction to an [`Op`], or to `None` if the instruction is not its own.

mod atomic;
mod control;
mod float;
mod ieee;
mod integer;
mod lanes;
mod operand;
mod structure;
mod transfer;
mod vector;

use yaxpeax_arch::{Decoder, U8Reader};
use yaxpeax_arm::armv8::a64::{InstDecoder, Instruction, Opcode};

use self::operand::Condition;
use crate::cpu::Register;
use crate::{BranchKind, Cpu, Fault};

type Transfer = dyn Fn(&mut Cpu) -> Result<(), Fault>;

pub(crate) enum Op {
    /// Changes only registers.
    Compute(Box<dyn Fn(&mut Cpu)>),
    /// Loads or stores. If it faults, it changes nothing.
    Transfer(Box<Transfer>),
    Branch {
        kind: BranchKind,
        base: Register,
        offset: u64,
    },
    BranchIf {
        condition: Condition,
        target: u64,
    },
    BranchOnBits {
        register: Register,
        mask: u64,
        if_zero: bool,
        target: u64,
    },
    Trap {
        code: u16,
    },
    Unsupported,
}

fn compute(action: impl Fn(&mut Cpu) + 'static) -> Option<Op> {
    Some(Op::Compute(Box::new(action)))
}

fn transfer(action: impl Fn(&mut Cpu) -> Result<(), Fault> + 'static) -> Option<Op> {
    Some(Op::Transfer(Box::new(action)))
}

fn instruction(word: u32) -> Option<Instruction> {
    let decoded = InstDecoder::default().decode(&mut U8Reader::new(&word.to_le_bytes())).ok();
    decoded.filter(|instruction| instruction.opcode != Opcode::Invalid)
}

#[cold]
pub(crate) fn op(word: u32, pc: u64) -> Op {
    let op = instruction(word).and_then(|instruction| {
        // The architecture's top-level groups, by bits 25 to 28.
        match word >> 25 & 0b1111 {
            0b1000 | 0b1001 | 0b0101 | 0b1101 => integer::decode(&instruction, pc),
            0b0100 | 0b0110 | 0b1100 | 0b1110 => transfer::decode(&instruction, pc)
                .or_else(|| structure::decode(&instruction))
                .or_else(|| atomic::decode(&instruction, word)),
            0b0111 | 0b1111 => float::decode(&instruction).or_else(|| vector::decode(&instruction, word)),
            _ => control::decode(&instruction, pc),
        }
    });
    op.unwrap_or(Op::Unsupported)
}

pub(crate) fn text(word: u32) -> String {
    instruction(word).map_or_else(|| format!(".inst {word:#010x}"), |instruction| instruction.to_string())
}

/// Whether the processor models this instruction.
pub fn can_execute(word: u32) -> bool {
    !matches!(op(word, 0), Op::Unsupported)
}
