//! Arithmetic and logic on the general registers.

use yaxpeax_arm::armv8::a64::Opcode::*;
use yaxpeax_arm::armv8::a64::{Instruction, Operand, ShiftStyle, SizeCode};

use super::operand::{Condition, Width, destination, immediate, or_zero, relative, shift, source};
use super::{Op, compute};
use crate::cpu::Register;

pub(super) fn decode(instruction: &Instruction, pc: u64) -> Option<Op> {
    let (opcode, operands) = (instruction.opcode, &instruction.operands);
    let width = Width::of(operands[0]);
    let (d, mask) = (destination(operands[0])?, width.mask());
    let set = |value: u64| compute(move |cpu| cpu.general[d] = value & mask);
    match opcode {
        MOVZ => set(immediate(operands[1])?),
        MOVN => set(!immediate(operands[1])?),
        ADR => set(relative(operands[1], pc)?),
        ADRP => set(relative(operands[1], pc & !0xfff)?),
        MOVK => {
            let Operand::ImmShift(value, shift) = operands[1] else { return None };
            let (kept, value) = (mask & !(0xffff << shift), u64::from(value) << shift);
            compute(move |cpu| cpu.general[d] = cpu.general[d] & kept | value)
        }

        ADD => binary(operands, |a, b, _| a.wrapping_add(b)),
        SUB => binary(operands, |a, b, _| a.wrapping_sub(b)),
        ADC => binary(operands, move |a, b, flags| add(a, b, carry(*flags), width).0),
        SBC => binary(operands, move |a, b, flags| add(a, !b, carry(*flags), width).0),
        ADDS => binary(operands, move |a, b, flags| flagged(add(a, b, false, width), flags)),
        SUBS => binary(operands, move |a, b, flags| flagged(add(a, !b, true, width), flags)),
        ADCS => binary(operands, move |a, b, flags| flagged(add(a, b, carry(*flags), width), flags)),
        SBCS => binary(operands, move |a, b, flags| flagged(add(a, !b, carry(*flags), width), flags)),

        AND | BIC | ANDS | BICS | ORR | ORN | EOR | EON => {
            let invert = if matches!(opcode, BIC | BICS | ORN | EON) { u64::MAX } else { 0 };
            match opcode {
                AND | BIC => binary(operands, move |a, b, _| a & (b ^ invert)),
                ORR | ORN => binary(operands, move |a, b, _| a | (b ^ invert)),
                EOR | EON => binary(operands, move |a, b, _| a ^ b ^ invert),
                _ => binary(operands, move |a, b, flags| {
                    flagged(add(a & (b ^ invert), 0, false, width), flags)
                }),
            }
        }
        LSLV => shift_by_register(operands, ShiftStyle::LSL),
        LSRV => shift_by_register(operands, ShiftStyle::LSR),
        ASRV => shift_by_register(operands, ShiftStyle::ASR),
        RORV => shift_by_register(operands, ShiftStyle::ROR),
        BFM | UBFM | SBFM => bitfield(instruction),
        EXTR => {
            let low = immediate(operands[3])?;
            registers(operands, move |a, b, _| {
                ((u128::from(a) << width.bits() | u128::from(b & mask)) >> low) as u64
            })
        }

        MADD => registers(operands, |a, b, c| c.wrapping_add(a.wrapping_mul(b))),
        MSUB => registers(operands, |a, b, c| c.wrapping_sub(a.wrapping_mul(b))),
        SMADDL => registers(operands, |a, b, c| c.wrapping_add(signed_product(a, b))),
        SMSUBL => registers(operands, |a, b, c| c.wrapping_sub(signed_product(a, b))),
        UMADDL => registers(operands, |a, b, c| c.wrapping_add(unsigned_product(a, b))),
        UMSUBL => registers(operands, |a, b, c| c.wrapping_sub(unsigned_product(a, b))),
        SMULH => registers(operands, |a, b, _| ((i128::from(a as i64) * i128::from(b as i64)) >> 64) as u64),
        UMULH => registers(operands, |a, b, _| ((u128::from(a) * u128::from(b)) >> 64) as u64),
        UDIV => registers(operands, move |a, b, _| (a & mask).checked_div(b & mask).unwrap_or(0)),
        SDIV => registers(operands, move |a, b, _| match width.signed(b) {
            0 => 0,
            b => width.signed(a).wrapping_div(b) as u64,
        }),

        RBIT => registers(operands, move |a, _, _| a.reverse_bits() >> width.spare()),
        REV => registers(operands, move |a, _, _| a.swap_bytes() >> width.spare()),
        REV32 => registers(operands, |a, _, _| a.swap_bytes().rotate_left(32)),
        REV16 => {
            registers(operands, |a, _, _| (a & 0x00ff_00ff_00ff_00ff) << 8 | a >> 8 & 0x00ff_00ff_00ff_00ff)
        }
        CLZ => registers(operands, move |a, _, _| width.leading_zeros(a)),
        CLS => registers(operands, move |a, _, _| width.leading_signs(a)),

        CSEL | CSINC | CSINV | CSNEG => {
            let (n, m, condition) = (source(operands[1])?, source(operands[2])?, Condition::of(operands[3])?);
            let invert = if matches!(opcode, CSINV | CSNEG) { u64::MAX } else { 0 };
            let increment = u64::from(matches!(opcode, CSINC | CSNEG));
            compute(move |cpu| {
                let other = (cpu.general[m] ^ invert).wrapping_add(increment);
                cpu.general[d] = mask & if condition.holds(cpu.nzcv) { cpu.general[n] } else { other };
            })
        }
        CCMP | CCMN => {
            let (n, m) = (source(operands[0])?, source(operands[1]).unwrap_or(Register::ZERO));
            let (constant, otherwise) = (immediate(operands[1]).unwrap_or(0), immediate(operands[2])? as u8);
            let (condition, subtracts) = (Condition::of(operands[3])?, opcode == CCMP);
            compute(move |cpu| {
                let b = cpu.general[m] | constant;
                let (_, flags) = add(cpu.general[n], if subtracts { !b } else { b }, subtracts, width);
                cpu.nzcv = if condition.holds(cpu.nzcv) { flags } else { otherwise };
            })
        }

        PACIA | PACIB | PACDA | PACDB | PACIZA | PACIZB | PACDZA | PACDZB | AUTIA | AUTIB | AUTDA | AUTDB
        | AUTIZA | AUTIZB | AUTDZA | AUTDZB | XPACI | XPACD => compute(|_| ()),
        _ => None,
    }
}

/// An operation whose second operand is an immediate or a register, which may be shifted or extended.
fn binary(operands: &[Operand; 4], action: impl Fn(u64, u64, &mut u8) -> u64 + 'static) -> Option<Op> {
    let (d, n, width) = (destination(operands[0])?, source(operands[1])?, Width::of(operands[0]));
    let mask = width.mask();
    let second = match operands[2] {
        // The decoder takes this extension for a plain shift.
        Operand::RegShift(ShiftStyle::LSL, amount, SizeCode::W, m) if width == Width::X => {
            Operand::RegShift(ShiftStyle::UXTW, amount, SizeCode::W, m)
        }
        operand => operand,
    };
    let (m, constant) = match second {
        Operand::RegShift(ShiftStyle::LSL, 0, _, m) | Operand::Register(_, m) => (or_zero(m), 0),
        Operand::RegShift(style, amount, _, m) => {
            let (m, amount) = (or_zero(m), u32::from(amount));
            (amount < width.bits()).then_some(())?;
            return compute(move |cpu| {
                let b = shift(cpu.general[m], style, amount, width);
                cpu.general[d] = action(cpu.general[n], b, &mut cpu.nzcv) & mask;
            });
        }
        operand => (Register::ZERO, immediate(operand)?),
    };
    compute(move |cpu| {
        cpu.general[d] = action(cpu.general[n], cpu.general[m] | constant, &mut cpu.nzcv) & mask
    })
}

/// An operation on up to three plain registers.
fn registers(operands: &[Operand; 4], action: impl Fn(u64, u64, u64) -> u64 + 'static) -> Option<Op> {
    let (d, mask) = (destination(operands[0])?, Width::of(operands[0]).mask());
    let [_, n, m, a] = operands.map(|operand| source(operand).unwrap_or(Register::ZERO));
    compute(move |cpu| cpu.general[d] = action(cpu.general[n], cpu.general[m], cpu.general[a]) & mask)
}

fn shift_by_register(operands: &[Operand; 4], style: ShiftStyle) -> Option<Op> {
    let width = Width::of(operands[0]);
    registers(operands, move |a, b, _| shift(a, style, b as u32 & (width.bits() - 1), width))
}

/// Moves a run of bits. Shifts by a constant and extensions are its aliases.
fn bitfield(instruction: &Instruction) -> Option<Op> {
    let [d, n, rotation, top] = instruction.operands;
    let (width, rotation, top) = (Width::of(d), immediate(rotation)? as u32, immediate(top)? as u32);
    let (d, n, mask) = (destination(d)?, source(n)?, width.mask());
    (rotation.max(top) < width.bits()).then_some(())?;
    // The field goes to the top of the word, and from there down to its place.
    let (lowest, place) = if top >= rotation { (rotation, 0) } else { (0, width.bits() - rotation) };
    let (up, down) = (63 - top, 63 - top + lowest - place);
    let field = u64::MAX >> down & u64::MAX << place;
    match instruction.opcode {
        UBFM => compute(move |cpu| cpu.general[d] = cpu.general[n] << up >> down),
        SBFM => compute(move |cpu| cpu.general[d] = ((cpu.general[n] << up) as i64 >> down) as u64 & mask),
        _ => {
            compute(move |cpu| cpu.general[d] = cpu.general[d] & mask & !field | cpu.general[n] << up >> down)
        }
    }
}

/// The sum and its flags. It is formed at the top of a word, where both widths carry and overflow alike.
#[inline]
fn add(a: u64, b: u64, carry: bool, width: Width) -> (u64, u8) {
    let (a, b) = (a << width.spare(), b << width.spare());
    let (partial, first_carry) = a.overflowing_add(b);
    let (sum, second_carry) = partial.overflowing_add(u64::from(carry) << width.spare());
    let (negative, overflow) = ((sum >> 63) as u8, (((a ^ sum) & (b ^ sum)) >> 63) as u8);
    let flags =
        negative << 3 | u8::from(sum == 0) << 2 | u8::from(first_carry | second_carry) << 1 | overflow;
    (sum >> width.spare(), flags)
}

fn flagged((value, new): (u64, u8), flags: &mut u8) -> u64 {
    *flags = new;
    value
}

fn carry(flags: u8) -> bool {
    flags & 2 != 0
}

fn signed_product(a: u64, b: u64) -> u64 {
    (Width::W.signed(a) * Width::W.signed(b)) as u64
}

fn unsigned_product(a: u64, b: u64) -> u64 {
    (a & Width::W.mask()) * (b & Width::W.mask())
}
