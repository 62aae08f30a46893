//! Branches, traps and hints. Pointers are never signed, so authenticating one does nothing.

use yaxpeax_arm::armv8::a64::Instruction;
use yaxpeax_arm::armv8::a64::Opcode::*;

use super::operand::{Condition, Width, immediate, relative, source};
use super::{Op, compute};
use crate::BranchKind;
use crate::cpu::Register;

pub(super) fn decode(instruction: &Instruction, pc: u64) -> Option<Op> {
    let [first, second, third, _] = instruction.operands;
    let direct = |kind| Some(Op::Branch { kind, base: Register::ZERO, offset: relative(first, pc)? });
    let indirect = |kind, base| Some(Op::Branch { kind, base, offset: 0 });
    let on_bits = |mask, if_zero, target| {
        Some(Op::BranchOnBits { register: source(first)?, mask, if_zero, target: relative(target, pc)? })
    };
    match instruction.opcode {
        B => direct(BranchKind::Jump),
        BL => direct(BranchKind::Call),
        BR | BRAA | BRAAZ | BRAB | BRABZ => indirect(BranchKind::IndirectJump, source(first)?),
        BLR | BLRAA | BLRAAZ | BLRAB | BLRABZ => indirect(BranchKind::IndirectCall, source(first)?),
        RET => indirect(BranchKind::Return, source(first)?),
        RETAA | RETAB => indirect(BranchKind::Return, Register::LINK),
        Bcc(code) | BCcc(code) => {
            Some(Op::BranchIf { condition: Condition::new(code), target: relative(first, pc)? })
        }
        opcode @ (CBZ | CBNZ) => on_bits(Width::of(first).mask(), opcode == CBZ, second),
        opcode @ (TBZ | TBNZ) => on_bits(1 << immediate(second)?, opcode == TBZ, third),
        BRK | UDF => Some(Op::Trap { code: immediate(first)? as u16 }),
        CLREX => compute(|cpu| cpu.exclusive = None),
        HINT | ISB | DSB(_) | DMB(_) | SB | SSBB | PSSBB | XPACLRI | PACIASP | PACIAZ | PACIA1716
        | PACIBSP | PACIBZ | PACIB1716 | AUTIASP | AUTIAZ | AUTIA1716 | AUTIBSP | AUTIBZ | AUTIB1716 => {
            compute(|_| ())
        }
        _ => None,
    }
}
