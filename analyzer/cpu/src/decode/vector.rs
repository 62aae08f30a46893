//! Integer arithmetic and moves on vectors.

use yaxpeax_arm::armv8::a64::Opcode::*;
use yaxpeax_arm::armv8::a64::{Instruction, Operand};

use super::lanes::{Lane, Rows, truth};
use super::operand::immediate;
use super::{Op, compute};

pub(super) fn decode(instruction: &Instruction, word: u32) -> Option<Op> {
    if matches!(instruction.opcode, TBL | TBX) {
        return look_up(instruction);
    }
    // One bit of the encoding tells each signed instruction from its unsigned twin.
    let rows = Rows::new(instruction.operands, word >> 29 & 1 == 0)?;
    let has_one_source = instruction.operands[2] == Operand::Nothing;
    match instruction.opcode {
        MOVI | DUP | INS | XTN | XTN2 => rows.each(|a, _, _| a.value()),
        UMOV => rows.each(|a, _, _| a.bits.into()),
        SMOV => rows.each(|a, _, _| a.signed()),
        MVNI | NOT => rows.each(|a, _, _| !a.value()),
        ORR if has_one_source => rows.each(|a, _, d| d.value() | a.value()),
        BIC if has_one_source => rows.each(|a, _, d| d.value() & !a.value()),
        AND => rows.each(|a, b, _| a.value() & b.value()),
        BIC => rows.each(|a, b, _| a.value() & !b.value()),
        ORR => rows.each(|a, b, _| a.value() | b.value()),
        ORN => rows.each(|a, b, _| a.value() | !b.value()),
        EOR => rows.each(|a, b, _| a.value() ^ b.value()),
        EOR3 => rows.each(|a, b, c| a.value() ^ b.value() ^ c.value()),
        BCAX => rows.each(|a, b, c| a.value() ^ b.value() & !c.value()),
        BSL => rows.each(|a, b, d| select(d, a, b)),
        BIT => rows.each(|a, b, d| select(b, a, d)),
        BIF => rows.each(|a, b, d| select(b, d, a)),
        CNT => rows.each(|a, _, _| a.bits.count_ones().into()),
        CLZ => rows.each(|a, _, _| a.width.leading_zeros(a.bits).into()),
        CLS => rows.each(|a, _, _| a.width.leading_signs(a.bits).into()),
        RBIT => rows.each(|a, _, _| (a.bits.reverse_bits() >> a.width.spare()).into()),

        ADD | SADDL | SADDL2 | UADDL | UADDL2 | SADDW | SADDW2 | UADDW | UADDW2 => rows.each(sum),
        SUB | SSUBL | SSUBL2 | USUBL | USUBL2 | SSUBW | SSUBW2 | USUBW | USUBW2 => rows.each(difference),
        ADDP | SADDLP | UADDLP => rows.pairs(sum),
        SADALP | UADALP => rows.pairs(|a, b, d| d.value() + sum(a, b, d)),
        ADDV | SADDLV | UADDLV => rows.across(sum),
        SQADD | UQADD => rows.each(|a, b, d| d.saturate(sum(a, b, d))),
        SQSUB | UQSUB => rows.each(|a, b, d| d.saturate(difference(a, b, d))),
        SHADD | UHADD => rows.each(|a, b, d| sum(a, b, d) >> 1),
        SRHADD | URHADD => rows.each(|a, b, d| (sum(a, b, d) + 1) >> 1),
        SHSUB | UHSUB => rows.each(|a, b, d| difference(a, b, d) >> 1),
        ADDHN | ADDHN2 => rows.each(|a, b, d| sum(a, b, d) >> d.width.bits()),
        SUBHN | SUBHN2 => rows.each(|a, b, d| difference(a, b, d) >> d.width.bits()),
        SABD | UABD | SABDL | SABDL2 | UABDL | UABDL2 => rows.each(|a, b, d| difference(a, b, d).abs()),
        SABA | UABA | SABAL | SABAL2 | UABAL | UABAL2 => {
            rows.each(|a, b, d| d.value() + difference(a, b, d).abs())
        }
        NEG => rows.each(|a, _, _| -a.signed()),
        ABS => rows.each(|a, _, _| a.signed().abs()),
        MUL | SMULL | SMULL2 | UMULL | UMULL2 => rows.each(product),
        MLA | SMLAL | SMLAL2 | UMLAL | UMLAL2 => rows.each(|a, b, d| d.value() + product(a, b, d)),
        MLS | SMLSL | SMLSL2 | UMLSL | UMLSL2 => rows.each(|a, b, d| d.value() - product(a, b, d)),

        SMAX | UMAX => rows.each(larger),
        SMIN | UMIN => rows.each(smaller),
        SMAXP | UMAXP => rows.pairs(larger),
        SMINP | UMINP => rows.pairs(smaller),
        SMAXV | UMAXV => rows.across(larger),
        SMINV | UMINV => rows.across(smaller),
        CMEQ => rows.each(|a, b, _| truth(a.bits == b.bits)),
        CMTST => rows.each(|a, b, _| truth(a.bits & b.bits != 0)),
        CMHI => rows.each(|a, b, _| truth(a.bits > b.bits)),
        CMHS => rows.each(|a, b, _| truth(a.bits >= b.bits)),
        CMGT => rows.each(|a, b, _| truth(a.signed() > b.signed())),
        CMGE => rows.each(|a, b, _| truth(a.signed() >= b.signed())),
        CMLT => rows.each(|a, _, _| truth(a.signed() < 0)),
        CMLE => rows.each(|a, _, _| truth(a.signed() <= 0)),

        SHL | SSHLL | SSHLL2 | USHLL | USHLL2 | SHLL | SHLL2 => rows.each(|a, b, _| a.value() << b.bits),
        SSHR | USHR | SHRN | SHRN2 => rows.each(|a, b, _| a.value() >> b.bits),
        SRSHR | URSHR | RSHRN | RSHRN2 => rows.each(|a, b, _| ((a.value() << 1 >> b.bits) + 1) >> 1),
        SSRA | USRA => rows.each(|a, b, d| d.value() + (a.value() >> b.bits)),
        SLI => rows.each(|a, b, d| a.value() << b.bits | d.value() & !(-1 << b.bits)),
        SRI => rows.each(|a, b, d| a.value() >> b.bits | d.value() & !(i128::from(d.width.mask()) >> b.bits)),
        SSHL | USHL => rows.each(|a, b, _| match b.bits as i8 {
            left @ 0.. => a.value() << left,
            right => a.value() >> right.unsigned_abs().min(64),
        }),
        SQXTN | SQXTN2 | UQXTN | UQXTN2 => rows.each(|a, _, d| d.saturate(a.value())),
        SQXTUN | SQXTUN2 => rows.each(|a, _, d| d.saturate(a.signed())),

        ZIP1 => rows.permute(|index, count| index / 2 + index % 2 * count),
        ZIP2 => rows.permute(|index, count| (index + count) / 2 + index % 2 * count),
        UZP1 => rows.permute(|index, _| 2 * index),
        UZP2 => rows.permute(|index, _| 2 * index + 1),
        TRN1 => rows.permute(|index, count| (index & !1) + index % 2 * count),
        TRN2 => rows.permute(|index, count| (index | 1) + index % 2 * count),
        REV16 => reverse(rows, 16),
        REV32 => reverse(rows, 32),
        REV64 => reverse(rows, 64),
        EXT => {
            let (Rows { d, n, m, .. }, first) = (rows, immediate(instruction.operands[3])? as u32);
            compute(move |cpu| d.set(cpu, |cpu, index| n.get_joined(m, cpu, first + index).value()))
        }
        _ => None,
    }
}

fn sum(a: Lane, b: Lane, _: Lane) -> i128 {
    a.value() + b.value()
}

fn difference(a: Lane, b: Lane, _: Lane) -> i128 {
    a.value() - b.value()
}

fn product(a: Lane, b: Lane, _: Lane) -> i128 {
    a.value().wrapping_mul(b.value())
}

fn larger(a: Lane, b: Lane, _: Lane) -> i128 {
    a.value().max(b.value())
}

fn smaller(a: Lane, b: Lane, _: Lane) -> i128 {
    a.value().min(b.value())
}

fn select(mask: Lane, ones: Lane, zeros: Lane) -> i128 {
    (ones.bits & mask.bits | zeros.bits & !mask.bits).into()
}

/// Reverses the lanes within each run of so many bits.
fn reverse(Rows { d, n, .. }: Rows, bits: u32) -> Option<Op> {
    let last = (bits / d.width.bits()).checked_sub(1)?;
    compute(move |cpu| d.set(cpu, |cpu, index| n.get(cpu, index ^ last).value()))
}

/// Picks bytes from a table of up to four registers.
fn look_up(instruction: &Instruction) -> Option<Op> {
    let [d, Operand::SIMDRegisterGroup(_, first, _, registers), m, none] = instruction.operands else {
        return None;
    };
    let (Rows { d, m, .. }, keeps) = (Rows::new([d, none, m, none], false)?, instruction.opcode == TBX);
    compute(move |cpu| {
        d.set(cpu, |cpu, index| match m.get(cpu, index).bits as usize {
            at if at / 16 < registers.into() => {
                cpu.v(usize::from(first) + at / 16).to_le_bytes()[at % 16].into()
            }
            _ if keeps => d.get(cpu, index).value(),
            _ => 0,
        });
    })
}
