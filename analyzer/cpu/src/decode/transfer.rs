//! Loads and stores of one register or a pair.

use yaxpeax_arm::armv8::a64::Opcode::*;
use yaxpeax_arm::armv8::a64::{Instruction, Operand, ShiftStyle};

use super::operand::{Width, bytes, destination, or_zero, relative, shift, source};
use super::{Op, compute, transfer};
use crate::cpu::Register;
use crate::{Cpu, Fault};

/// An addressing mode.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Offset(Register, u64),
    Indexed(Register, Register, ShiftStyle, u8),
    /// The base moves first, and is then used.
    Before(Register, u64),
    After(Register, u64),
    AfterByRegister(Register, Register),
}

impl Place {
    pub fn new(operand: Operand, pc: u64) -> Option<Self> {
        let base = |number: u16| Register(number as u8);
        Some(match operand {
            Operand::RegPreIndex(n, offset, false) => Self::Offset(base(n), offset as u64),
            Operand::RegPostIndex(n, 0) => Self::Offset(base(n), 0),
            Operand::RegPreIndex(n, offset, true) => Self::Before(base(n), offset as u64),
            Operand::RegPostIndex(n, offset) => Self::After(base(n), offset as u64),
            Operand::RegPostIndexReg(n, m) => Self::AfterByRegister(base(n), or_zero(m)),
            Operand::RegRegOffset(n, m, _, style, amount) => {
                Self::Indexed(base(n), or_zero(m), style, amount)
            }
            _ => Self::Offset(Register::ZERO, relative(operand, pc)?),
        })
    }

    /// Calls `action` with the address, and moves the base if that succeeds.
    #[inline]
    pub fn access<T>(
        self,
        cpu: &mut Cpu,
        action: impl FnOnce(&mut Cpu, u64) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let (base, offset, step) = match self {
            Self::Offset(base, offset) => (base, offset, 0),
            Self::Indexed(base, index, style, amount) => {
                (base, shift(cpu.general[index], style, amount.into(), Width::X), 0)
            }
            Self::Before(base, step) => (base, step, step),
            Self::After(base, step) => (base, 0, step),
            Self::AfterByRegister(base, step) => (base, 0, cpu.general[step]),
        };
        let start = cpu.general[base];
        let result = action(cpu, start.wrapping_add(offset))?;
        if step != 0 {
            cpu.general[base] = start.wrapping_add(step);
        }
        Ok(result)
    }
}

/// Calls a function that is generic over a number of bytes.
macro_rules! sized {
    ($size:expr, [$($n:literal),*], $function:ident $arguments:tt) => {
        match $size {
            $($n => $function::<$n> $arguments,)*
            _ => None,
        }
    };
}

pub(super) fn decode(instruction: &Instruction, pc: u64) -> Option<Op> {
    let [first, second, third, _] = instruction.operands;
    let size = match first {
        Operand::SIMDRegister(size, _) => bytes(size),
        _ => Width::of(first).0 / 8,
    };
    let read = |size, signed| sized!(size, [1, 2, 4, 8, 16], load(first, signed, Place::new(second, pc)?));
    let write = |size| sized!(size, [1, 2, 4, 8, 16], store(first, Place::new(second, pc)?));
    match instruction.opcode {
        LDR | LDUR | LDAR | LDAPR | LDAPUR | LDRAA | LDRAB => read(size, false),
        LDRB | LDURB | LDARB | LDAPRB | LDAPURB => read(1, false),
        LDRH | LDURH | LDARH | LDAPRH | LDAPURH => read(2, false),
        LDRSB | LDURSB | LDAPURSB => read(1, true),
        LDRSH | LDURSH | LDAPURSH => read(2, true),
        LDRSW | LDURSW | LDAPURSW => read(4, true),
        STR | STUR | STLR | STLUR => write(size),
        STRB | STURB | STLRB | STLURB => write(1),
        STRH | STURH | STLRH | STLURH => write(2),
        STRW => write(4),
        LDP | LDNP => {
            sized!(size * 2, [8, 16, 32], load_pair([first, second], false, Place::new(third, pc)?))
        }
        LDPSW => load_pair::<8>([first, second], true, Place::new(third, pc)?),
        STP | STNP => sized!(size * 2, [8, 16, 32], store_pair([first, second], Place::new(third, pc)?)),
        PRFM | PRFUM => compute(|_| ()),
        _ => None,
    }
}

/// The register that a value goes to or comes from.
#[derive(Clone, Copy)]
enum Holder {
    General(Register, Width),
    Vector(u8),
}

impl Holder {
    fn new(operand: Operand, general: fn(Operand) -> Option<Register>) -> Option<Self> {
        match operand {
            Operand::SIMDRegister(_, number) => Some(Self::Vector(number as u8)),
            _ => Some(Self::General(general(operand)?, Width::of(operand))),
        }
    }

    #[inline]
    fn get(self, cpu: &Cpu, bytes: &mut [u8]) {
        let value = match self {
            Self::General(register, _) => cpu.general[register].into(),
            Self::Vector(number) => cpu.v(number.into()),
        };
        bytes.copy_from_slice(&value.to_le_bytes()[..bytes.len()]);
    }

    #[inline]
    fn set(self, cpu: &mut Cpu, bytes: &[u8], signed: bool, address: u64) {
        let value = little_endian(bytes);
        match self {
            Self::General(register, _) if bytes.len() >= 8 => {
                cpu.general[register] = value as u64;
                cpu.remember_load(value as u64, address);
            }
            Self::General(register, width) if signed => {
                cpu.general[register] =
                    Width(bytes.len() as u8 * 8).signed(value as u64) as u64 & width.mask();
            }
            Self::General(register, _) => cpu.general[register] = value as u64,
            Self::Vector(number) => cpu.set_v(number.into(), value),
        }
    }
}

#[inline]
pub(super) fn little_endian(bytes: &[u8]) -> u128 {
    let mut all = [0; 16];
    all[..bytes.len()].copy_from_slice(bytes);
    u128::from_le_bytes(all)
}

fn load<const N: usize>(register: Operand, signed: bool, place: Place) -> Option<Op> {
    let holder = Holder::new(register, destination)?;
    transfer(move |cpu| {
        place.access(cpu, |cpu, address| {
            cpu.memory.load::<N>(address).map(|bytes| holder.set(cpu, &bytes, signed, address))
        })
    })
}

fn store<const N: usize>(register: Operand, place: Place) -> Option<Op> {
    let holder = Holder::new(register, source)?;
    transfer(move |cpu| {
        let mut bytes = [0; N];
        holder.get(cpu, &mut bytes);
        place.access(cpu, |cpu, address| cpu.memory.store(address, bytes))
    })
}

fn load_pair<const N: usize>(registers: [Operand; 2], signed: bool, place: Place) -> Option<Op> {
    let (low, high) = (Holder::new(registers[0], destination)?, Holder::new(registers[1], destination)?);
    transfer(move |cpu| {
        place.access(cpu, |cpu, address| {
            let bytes = cpu.memory.load::<N>(address)?;
            low.set(cpu, &bytes[..N / 2], signed, address);
            high.set(cpu, &bytes[N / 2..], signed, address.wrapping_add(N as u64 / 2));
            Ok(())
        })
    })
}

fn store_pair<const N: usize>(registers: [Operand; 2], place: Place) -> Option<Op> {
    let (low, high) = (Holder::new(registers[0], source)?, Holder::new(registers[1], source)?);
    transfer(move |cpu| {
        let mut bytes = [0; N];
        low.get(cpu, &mut bytes[..N / 2]);
        high.get(cpu, &mut bytes[N / 2..]);
        place.access(cpu, |cpu, address| cpu.memory.store(address, bytes))
    })
}
