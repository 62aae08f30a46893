//! Atomic updates and exclusive accesses. There is one thread, so each is a plain read and write.

use yaxpeax_arm::armv8::a64::Opcode::*;
use yaxpeax_arm::armv8::a64::{Instruction, Operand};

use super::operand::{Width, destination, or_discard, or_zero, source};
use super::transfer::little_endian;
use super::{Op, transfer};
use crate::cpu::Register;
use crate::{Cpu, Fault};

pub(super) fn decode(instruction: &Instruction, word: u32) -> Option<Op> {
    let [first, second, third, _] = instruction.operands;
    // All of these have their base and their size in the same bits.
    let base = Register((word >> 5 & 31) as u8);
    let one = Word { base, width: Width(8 << (word >> 30)), is_pair: false };
    let pair = |register| Word { base, width: Width::of(register), is_pair: true };
    let update = |action: fn(u64, u64, Width) -> u64| {
        let (operand, result) = (source(first)?, destination(second)?);
        transfer(move |cpu| {
            let [old, _] = one.read(cpu)?;
            one.write(cpu, [action(old, cpu.general[operand] & one.width.mask(), one.width), 0])?;
            cpu.general[result] = old;
            Ok(())
        })
    };
    match instruction.opcode {
        SWP(_) | SWPB(_) | SWPH(_) => update(|_, new, _| new),
        LDADD(_) | LDADDB(_) | LDADDH(_) => update(|a, b, _| a.wrapping_add(b)),
        LDCLR(_) | LDCLRB(_) | LDCLRH(_) => update(|a, b, _| a & !b),
        LDSET(_) | LDSETB(_) | LDSETH(_) => update(|a, b, _| a | b),
        LDEOR(_) | LDEORB(_) | LDEORH(_) => update(|a, b, _| a ^ b),
        LDUMAX(_) | LDUMAXB(_) | LDUMAXH(_) => update(|a, b, _| a.max(b)),
        LDUMIN(_) | LDUMINB(_) | LDUMINH(_) => update(|a, b, _| a.min(b)),
        LDSMAX(_) | LDSMAXB(_) | LDSMAXH(_) => {
            update(|a, b, width| width.signed(a).max(width.signed(b)) as u64)
        }
        LDSMIN(_) | LDSMINB(_) | LDSMINH(_) => {
            update(|a, b, width| width.signed(a).min(width.signed(b)) as u64)
        }
        CAS(_) | CASB(_) | CASH(_) => one.compare_and_swap(numbers(first)?, numbers(second)?),
        CASP(_) => pair(first).compare_and_swap(numbers(first)?, numbers(second)?),
        LDXR | LDXRB | LDXRH | LDAXR | LDAXRB | LDAXRH => one.load([destination(first)?, Register::DISCARD]),
        LDXP | LDAXP => pair(first).load([destination(first)?, destination(second)?]),
        STXR | STXRB | STXRH | STLXR | STLXRB | STLXRH => {
            one.store(destination(first)?, [source(second)?, Register::ZERO])
        }
        STXP | STLXP => pair(second).store(destination(first)?, [source(second)?, source(third)?]),
        _ => None,
    }
}

/// The numbers of a pair of registers. A lone one is paired with the zero register.
fn numbers(operand: Operand) -> Option<[u16; 2]> {
    match operand {
        Operand::Register(_, number) => Some([number, 31]),
        Operand::RegisterPair(_, number) if number % 2 == 0 => Some([number, number + 1]),
        _ => None,
    }
}

/// The memory that is accessed as a whole: one value or two.
#[derive(Clone, Copy)]
struct Word {
    base: Register,
    width: Width,
    is_pair: bool,
}

impl Word {
    fn size(self) -> usize {
        usize::from(self.width.0 / 8) << u8::from(self.is_pair)
    }

    fn read(self, cpu: &Cpu) -> Result<[u64; 2], Fault> {
        let bytes = &mut [0; 16][..self.size()];
        cpu.memory.read(cpu.general[self.base], bytes)?;
        let value = little_endian(bytes);
        Ok([value, value >> self.width.bits()].map(|half| half as u64 & self.width.mask()))
    }

    fn write(self, cpu: &mut Cpu, [low, high]: [u64; 2]) -> Result<(), Fault> {
        let value = u128::from(low & self.width.mask()) | u128::from(high) << self.width.bits();
        cpu.memory.write(cpu.general[self.base], &value.to_le_bytes()[..self.size()])
    }

    fn compare_and_swap(self, expected: [u16; 2], new: [u16; 2]) -> Option<Op> {
        transfer(move |cpu| {
            let values =
                |numbers: [u16; 2]| numbers.map(|number| cpu.general[or_zero(number)] & self.width.mask());
            let (old, new) = (self.read(cpu)?, values(new));
            if old == values(expected) {
                self.write(cpu, new)?;
            }
            (cpu.general[or_discard(expected[0])], cpu.general[or_discard(expected[1])]) = (old[0], old[1]);
            Ok(())
        })
    }

    fn load(self, [low, high]: [Register; 2]) -> Option<Op> {
        transfer(move |cpu| {
            let values = self.read(cpu)?;
            cpu.exclusive = Some(cpu.general[self.base]);
            [cpu.general[low], cpu.general[high]] = values;
            Ok(())
        })
    }

    fn store(self, status: Register, values: [Register; 2]) -> Option<Op> {
        transfer(move |cpu| {
            let is_claimed = cpu.exclusive == Some(cpu.general[self.base]);
            if is_claimed {
                self.write(cpu, values.map(|register| cpu.general[register]))?;
            }
            (cpu.exclusive, cpu.general[status]) = (None, u64::from(!is_claimed));
            Ok(())
        })
    }
}
