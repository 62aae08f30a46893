//! The decoder's operands, in the forms that execution needs.

use yaxpeax_arm::armv8::a64::{Operand, SIMDSizeCode, ShiftStyle, SizeCode};

use crate::cpu::Register;

/// The number of bits in a value: 8, 16, 32 or 64.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Width(pub u8);

impl Width {
    pub const W: Self = Self(32);
    pub const X: Self = Self(64);

    pub fn of(operand: Operand) -> Self {
        use Operand::{Register, RegisterOrSP, RegisterPair};
        match operand {
            Register(SizeCode::W, _) | RegisterOrSP(SizeCode::W, _) | RegisterPair(SizeCode::W, _) => Self::W,
            _ => Self::X,
        }
    }

    pub fn bits(self) -> u32 {
        self.0.into()
    }

    /// The bits of a word that lie above the value.
    pub fn spare(self) -> u32 {
        64 - self.bits()
    }

    pub fn mask(self) -> u64 {
        u64::MAX >> self.spare()
    }

    pub fn signed(self, value: u64) -> i64 {
        ((value << self.spare()) as i64) >> self.spare()
    }

    pub fn leading_zeros(self, value: u64) -> u64 {
        ((value & self.mask()).leading_zeros() - self.spare()).into()
    }

    /// How many bits after the sign are equal to it.
    pub fn leading_signs(self, value: u64) -> u64 {
        self.leading_zeros(if self.signed(value) < 0 { !value } else { value }) - 1
    }

    pub fn rotate_right(self, value: u64, amount: u32) -> u64 {
        (value & self.mask()) >> amount | value << ((self.bits() - amount) % self.bits())
    }
}

pub(super) fn bytes(size: SIMDSizeCode) -> u8 {
    match size {
        SIMDSizeCode::B => 1,
        SIMDSizeCode::H => 2,
        SIMDSizeCode::S => 4,
        SIMDSizeCode::D => 8,
        SIMDSizeCode::Q => 16,
    }
}

/// A register to read, where 31 is zero.
pub(super) fn or_zero(number: u16) -> Register {
    if number == 31 { Register::ZERO } else { Register(number as u8) }
}

/// A register to write, where 31 is nowhere.
pub(super) fn or_discard(number: u16) -> Register {
    if number == 31 { Register::DISCARD } else { Register(number as u8) }
}

pub(super) fn source(operand: Operand) -> Option<Register> {
    match operand {
        Operand::Register(_, number) => Some(or_zero(number)),
        Operand::RegisterOrSP(_, number) => Some(Register(number as u8)),
        _ => None,
    }
}

pub(super) fn destination(operand: Operand) -> Option<Register> {
    source(operand).map(|register| if register == Register::ZERO { Register::DISCARD } else { register })
}

pub(super) fn immediate(operand: Operand) -> Option<u64> {
    match operand {
        Operand::Immediate(value) => Some(value.into()),
        Operand::Imm16(value) => Some(value.into()),
        Operand::Imm64(value) => Some(value),
        Operand::ImmShift(value, shift) => Some(u64::from(value) << shift),
        Operand::ImmShiftMSL(value, shift) => Some(!(!u64::from(value) << shift)),
        _ => None,
    }
}

pub(super) fn relative(operand: Operand, pc: u64) -> Option<u64> {
    let Operand::PCOffset(offset) = operand else { return None };
    Some(pc.wrapping_add_signed(offset))
}

/// Shifts or extends a register's value. The bits above `width` are left undefined.
#[inline]
pub(super) fn shift(value: u64, style: ShiftStyle, amount: u32, width: Width) -> u64 {
    match style {
        ShiftStyle::LSL | ShiftStyle::UXTX | ShiftStyle::SXTX => value << amount,
        ShiftStyle::LSR => (value & width.mask()) >> amount,
        ShiftStyle::ASR => (width.signed(value) >> amount) as u64,
        ShiftStyle::ROR => width.rotate_right(value, amount),
        ShiftStyle::UXTB => u64::from(value as u8) << amount,
        ShiftStyle::UXTH => u64::from(value as u16) << amount,
        ShiftStyle::UXTW => u64::from(value as u32) << amount,
        ShiftStyle::SXTB => (value as i8 as u64) << amount,
        ShiftStyle::SXTH => (value as i16 as u64) << amount,
        ShiftStyle::SXTW => (value as i32 as u64) << amount,
    }
}

/// A condition, as its truth table over the sixteen states of the flags.
#[derive(Clone, Copy)]
pub(crate) struct Condition(u16);

impl Condition {
    pub(super) fn new(code: u8) -> Self {
        let (n, z, c, v): (u16, u16, u16, u16) = (0xff00, 0xf0f0, 0xcccc, 0xaaaa);
        let table = match code >> 1 {
            0 => z,
            1 => c,
            2 => n,
            3 => v,
            4 => c & !z,
            5 => !(n ^ v),
            6 => !(n ^ v) & !z,
            _ => return Self(u16::MAX),
        };
        Self(if code & 1 == 0 { table } else { !table })
    }

    pub(super) fn of(operand: Operand) -> Option<Self> {
        let Operand::ConditionCode(code) = operand else { return None };
        Some(Self::new(code))
    }

    pub fn holds(self, nzcv: u8) -> bool {
        self.0 >> (nzcv & 15) & 1 != 0
    }
}
