//! arm64 instructions as neutral operations.

use yaxpeax_arm::armv8::a64::{Instruction, Opcode, Operand, SIMDSizeCode, ShiftStyle, SizeCode};

use super::FRAME_POINTER;
use crate::code::op::{Destination, Lowered, Op, Place, Register, Source};
use crate::image::Address;
use crate::swift::async_pointer::ASYNC_FRAME_BIT;

const ASYNC_BIT: i64 = 1 << ASYNC_FRAME_BIT;

/// A branch or an `adrp`. These are a third of all code and seldom repeat, so they go without the decoder.
pub(super) fn relative(word: u32, address: Address) -> Option<Op> {
    let signed = |lowest: u32, bits: u32| i64::from((word << (32 - lowest - bits)) as i32 >> (32 - bits));
    let target = |lowest, bits| address.offset(4 * signed(lowest, bits));
    Some(match word >> 24 {
        0x14..=0x17 => Op::Jump(Destination::Direct(target(0, 26))),
        0x94..=0x97 => Op::Call(Destination::Direct(target(0, 26))),
        // `b.cond`, and `cbz` and `cbnz` at either width.
        0x54 | 0x34 | 0x35 | 0xb4 | 0xb5 => Op::Branch(target(5, 19)),
        // `tbz` and `tbnz`.
        0x36 | 0x37 | 0xb6 | 0xb7 => Op::Branch(target(5, 14)),
        0x90 | 0xb0 | 0xd0 | 0xf0 if word & 31 != 31 => {
            let pages = signed(5, 19) << 2 | i64::from(word >> 29 & 3);
            Op::Address {
                to: Register(word as u8 & 31),
                address: Address(address.0 & !0xfff).offset(pages << 12),
            }
        }
        _ => return None,
    })
}

/// Any other instruction.
pub(super) fn instruction(instruction: &Instruction, out: &mut Lowered<'_>) {
    use Opcode::*;
    let operands = &instruction.operands;
    let through = || register(operands[0]).map(Destination::Register);
    let op = match instruction.opcode {
        LDR | LDUR | LDAR | LDAPR | LDAPUR | LDRAA | LDRAB => return load(&operands[..2], None, false, out),
        LDRB | LDURB => return load(&operands[..2], Some(1), false, out),
        LDRH | LDURH => return load(&operands[..2], Some(2), false, out),
        LDRSB | LDURSB => return load(&operands[..2], Some(1), true, out),
        LDRSH | LDURSH => return load(&operands[..2], Some(2), true, out),
        LDRSW | LDURSW => return load(&operands[..2], Some(4), true, out),
        LDP | LDNP | LDXP | LDAXP => return load(&operands[..3], None, false, out),
        LDPSW => return load(&operands[..3], Some(4), true, out),
        STR | STUR | STRW | STLR | STLUR => return store(&operands[..2], None, out),
        STRB | STURB | STLRB => return store(&operands[..2], Some(1), out),
        STRH | STURH | STLRH => return store(&operands[..2], Some(2), out),
        STP | STNP => return store(&operands[..3], None, out),

        BLR | BLRAA | BLRAAZ | BLRAB | BLRABZ => through().map(Op::Call),
        BR | BRAA | BRAAZ | BRAB | BRABZ => through().map(Op::Jump),
        RET | RETAA | RETAB | RETAASPPC | RETABSPPC | RETAASPPCR | RETABSPPCR => Some(Op::Return),
        BRK | UDF | HLT => Some(Op::Trap),

        PACIASP | PACIBSP | AUTIASP | AUTIBSP => Some(Op::Sign),
        // A signed pointer still leads to the same place.
        PACIA | PACIB | PACDA | PACDB | PACIZA | PACIZB | PACDZA | PACDZB | AUTIA | AUTIB | AUTDA | AUTDB
        | AUTIZA | AUTIZB | AUTDZA | AUTDZB | XPACI | XPACD => None,
        CCMP | CCMN => None,
        SUBS if register(operands[0]).is_none() && register(operands[1]) == Some(Register::STACK) => {
            shifted(operands[2]).map(|(limit, _)| Op::CompareStack(limit))
        }
        _ => register(operands[0]).and_then(|to| arithmetic(instruction, to, out.address)).or_else(|| {
            unfollowed_store(instruction).into_iter().for_each(|store| out.push(store));
            clobber(instruction)
        }),
    };
    if let Some(op) = op {
        out.push(op);
    }
}

fn arithmetic(instruction: &Instruction, to: Register, address: Address) -> Option<Op> {
    use Opcode::*;
    let [first, second, third, _] = instruction.operands;
    let is_wide = width(first) == 8;
    let number = |value: i64| Op::Number { to, value: if is_wide { value } else { value & 0xffff_ffff } };
    let is_frame_pointer = to == FRAME_POINTER && register(second) == Some(to);
    Some(match (instruction.opcode, second) {
        (MOVZ, _) => number(immediate(second)?),
        (MOVN, _) => number(!immediate(second)?),
        (MOVK, Operand::ImmShift(bits, shift)) => Op::Insert { to, bits, shift },
        (ADR, Operand::PCOffset(offset)) => Op::Address { to, address: address.offset(offset) },
        // Older deployment targets load the bit from the runtime into x16.
        (ORR, _)
            if is_frame_pointer
                && (immediate(third) == Some(ASYNC_BIT) || plain(third) == Some(Register(16))) =>
        {
            Op::AsyncMark
        }
        (AND, _) if is_frame_pointer && immediate(third) == Some(!ASYNC_BIT) => Op::AsyncMark,
        (ORR, Operand::Register(_, 31)) => match (immediate(third), third) {
            (Some(value), _) => number(value),
            (_, Operand::RegShift(_, _, _, 31) | Operand::Register(_, 31)) => number(0),
            _ if is_wide => Op::Offset { to, from: plain(third)?, by: 0 },
            _ => Op::Narrow { to, from: plain(third)? },
        },
        _ if !is_wide => return None,
        // `sxtw`, which leaves the value of a relative pointer as it is.
        (SBFM, _) if (immediate(third), immediate(instruction.operands[3])) == (Some(0), Some(31)) => {
            Op::Offset { to, from: register(second)?, by: 0 }
        }
        // `lsr #0`, which unoptimized code makes of a size.
        (UBFM, _) if (immediate(third), immediate(instruction.operands[3])) == (Some(0), Some(63)) => {
            Op::Offset { to, from: register(second)?, by: 0 }
        }
        (ADD | ADDS, _) => match immediate(third) {
            Some(by) => Op::Offset { to, from: register(second)?, by },
            None => {
                let (right, shift) = shifted(third)?;
                Op::Add { to, left: register(second)?, right, shift }
            }
        },
        (SUB | SUBS, _) => match (immediate(third), plain(third)) {
            (Some(by), _) => Op::Offset { to, from: register(second)?, by: -by },
            // A vector register is never followed, so it stands for a scaled amount.
            (_, right) => {
                Op::Subtract { to, left: register(second)?, right: right.unwrap_or(Register::vector(0)) }
            }
        },
        (AND, _) => {
            let right = immediate(third).map(Source::Number).or(plain(third).map(Source::Register))?;
            Op::And { to, left: register(second)?, right }
        }
        _ => return None,
    })
}

/// The memory that a vector or atomic store overwrites.
fn unfollowed_store(instruction: &Instruction) -> Option<Op> {
    use Opcode::*;
    let (position, bytes) = match (instruction.opcode, instruction.operands[0]) {
        (ST1 | ST2 | ST3 | ST4, Operand::SIMDRegisterGroup(size, _, _, count))
        | (ST1 | ST2 | ST3 | ST4, Operand::SIMDRegisterGroupLane(_, size, count, _)) => {
            (1, width(Operand::SIMDRegister(size, 0)) * count)
        }
        (STLURB | STLURH | STLLR, value) => (1, width(value)),
        (STXP | STLXP, _) => (3, 16),
        (CASP(_), _) => (2, 16),
        _ => (2, width(instruction.operands[1])),
    };
    let (base, offset) = match instruction.operands[position] {
        Operand::RegPreIndex(base, offset, _) => (base, offset),
        Operand::RegPostIndex(base, _) | Operand::RegPostIndexReg(base, _) => (base, 0),
        _ => return None,
    };
    Some(Op::Store { from: Source::Unknown, to: Place::Based(Register(base as u8), offset), bytes })
}

/// What any other instruction writes: its first operand, an atomic's second, and a base that it updates.
fn clobber(instruction: &Instruction) -> Option<Op> {
    use Opcode::*;
    let mut written = 0;
    for (position, operand) in instruction.operands.into_iter().enumerate() {
        written |= match operand {
            Operand::RegPostIndex(base, _)
            | Operand::RegPostIndexReg(base, _)
            | Operand::RegPreIndex(base, _, true) => Register(base as u8).bit(),
            Operand::RegisterPair(_, first) if position == 0 => 0b11 << (first % 32),
            _ if position == 0 => register(operand).map_or(0, Register::bit),
            _ => 0,
        };
    }
    let is_atomic = matches!(instruction.operands[2], Operand::RegPreIndex(..) | Operand::RegPostIndex(..));
    if is_atomic && !matches!(instruction.opcode, CAS(_) | CASB(_) | CASH(_) | CASP(_)) {
        written |= register(instruction.operands[1]).map_or(0, Register::bit);
    }
    written &= !Register::STACK.bit();
    (written != 0).then_some(Op::Clobber(written))
}

fn load(operands: &[Operand], bytes: Option<u8>, signed: bool, out: &mut Lowered<'_>) {
    access(operands, bytes, out, |data, from, bytes| {
        Some(Op::Load { to: data_register(data)?, from, bytes, signed })
    });
}

fn store(operands: &[Operand], bytes: Option<u8>, out: &mut Lowered<'_>) {
    access(operands, bytes, out, |data, to, bytes| {
        Some(Op::Store { from: data_register(data).map_or(Source::Number(0), Source::Register), to, bytes })
    });
}

/// One or two registers to or from memory, with the update of the base before or after.
fn access(
    operands: &[Operand],
    bytes: Option<u8>,
    out: &mut Lowered<'_>,
    op: impl Fn(Operand, Place, u8) -> Option<Op>,
) {
    let Some((memory, data)) = operands.split_last() else { return };
    let bytes = bytes.unwrap_or(width(operands[0]));
    let update = |base: u16, by: i32| Op::Offset {
        to: Register(base as u8),
        from: Register(base as u8),
        by: by.into(),
    };
    let place = match *memory {
        Operand::RegPreIndex(base, offset, false) => Place::Based(Register(base as u8), offset),
        Operand::RegPreIndex(base, offset, true) => {
            out.push(update(base, offset));
            Place::Based(Register(base as u8), 0)
        }
        Operand::RegPostIndex(base, _) => Place::Based(Register(base as u8), 0),
        Operand::RegRegOffset(base, index, ..) => Place::Indexed(Register(base as u8), Register(index as u8)),
        Operand::PCOffset(offset) => Place::At(out.address.offset(offset)),
        _ => Place::Unknown,
    };
    let first = op(operands[0], place, bytes);
    let mut ops = [first, None];
    if let (Some(second), Place::Based(base, offset)) = (data.get(1), place) {
        ops[1] = op(*second, Place::Based(base, offset + i32::from(bytes)), bytes);
        // A pair may overwrite its own base.
        if matches!(first, Some(Op::Load { to, .. }) if to == base) {
            ops.reverse();
        }
    }
    ops.into_iter().flatten().for_each(|op| out.push(op));
    if let Operand::RegPostIndex(base, offset) = *memory
        && offset != 0
    {
        out.push(update(base, offset));
    }
}

/// A general register or the stack pointer, but not the zero register.
fn register(operand: Operand) -> Option<Register> {
    match operand {
        Operand::Register(_, number @ ..31) | Operand::RegisterOrSP(_, number) => {
            Some(Register(number as u8))
        }
        _ => None,
    }
}

fn data_register(operand: Operand) -> Option<Register> {
    match operand {
        Operand::SIMDRegister(_, number) => Some(Register::vector(number as u8)),
        _ => register(operand),
    }
}

/// A register and how far it is shifted left.
fn shifted(operand: Operand) -> Option<(Register, u8)> {
    use ShiftStyle::*;
    match operand {
        Operand::RegShift(LSL | UXTX | SXTX | SXTW | UXTW, shift, _, number @ ..31) => {
            Some((Register(number as u8), shift))
        }
        _ => Some((register(operand)?, 0)),
    }
}

fn plain(operand: Operand) -> Option<Register> {
    shifted(operand).filter(|(_, shift)| *shift == 0).map(|(register, _)| register)
}

fn immediate(operand: Operand) -> Option<i64> {
    match operand {
        Operand::Immediate(value) => Some(value.into()),
        Operand::Imm64(value) => Some(value as i64),
        Operand::Imm16(value) => Some(value.into()),
        Operand::ImmShift(value, shift) => Some(i64::from(value).wrapping_shl(shift.into())),
        _ => None,
    }
}

fn width(operand: Operand) -> u8 {
    match operand {
        Operand::Register(SizeCode::W, _) | Operand::RegisterOrSP(SizeCode::W, _) => 4,
        Operand::SIMDRegister(SIMDSizeCode::B, _) => 1,
        Operand::SIMDRegister(SIMDSizeCode::H, _) => 2,
        Operand::SIMDRegister(SIMDSizeCode::S, _) => 4,
        Operand::SIMDRegister(SIMDSizeCode::Q, _) => 16,
        _ => 8,
    }
}
