//! Operands as rows of lanes, and the ways to walk them. A scalar is a row of one, so it shares the vector's code.

use yaxpeax_arm::armv8::a64::{Operand, SIMDSizeCode};

use super::operand::{Width, bytes, destination, immediate, source};
use super::{Op, compute};
use crate::Cpu;
use crate::cpu::Register;

/// One element of an operand.
#[derive(Clone, Copy)]
pub(super) struct Lane {
    pub bits: u64,
    pub width: Width,
    /// How the instruction reads integers.
    pub is_signed: bool,
}

impl Lane {
    /// Wide enough that no sum or signed product overflows.
    pub fn value(self) -> i128 {
        if self.is_signed { self.signed() } else { self.bits.into() }
    }

    pub fn signed(self) -> i128 {
        self.width.signed(self.bits).into()
    }

    /// The nearest value that this lane can hold.
    pub fn saturate(self, value: i128) -> i128 {
        let count = 1 << self.width.bits();
        let lowest = if self.is_signed { -count / 2 } else { 0 };
        value.clamp(lowest, lowest + count - 1)
    }
}

/// From the lanes of the two sources, and that of the addend or else of the destination, to the destination's new lane.
pub(super) type Action = fn(Lane, Lane, Lane) -> i128;

#[derive(Clone, Copy)]
enum Home {
    Vector(u8),
    /// One lane of a vector, which stands for all.
    Element(u8, u8),
    General(Register),
    Constant(u64),
}

#[derive(Clone, Copy)]
pub(super) struct Row {
    home: Home,
    pub width: Width,
    pub count: u32,
    is_signed: bool,
}

impl Row {
    fn new(operand: Operand, general: fn(Operand) -> Option<Register>, is_signed: bool) -> Option<Self> {
        let row = |home, width, count| Some(Self { home, width, count, is_signed });
        let width = |size| (size != SIMDSizeCode::Q).then(|| Width(bytes(size) * 8));
        match operand {
            Operand::SIMDRegister(size, number) => row(Home::Vector(number as u8), width(size)?, 1),
            Operand::SIMDRegisterElements(whole, number, size) => {
                row(Home::Vector(number as u8), width(size)?, (bytes(whole) / bytes(size)).into())
            }
            Operand::SIMDRegisterElementsLane(_, number, size, index) if index < 16 / bytes(size) => {
                row(Home::Element(number as u8, index), width(size)?, 1)
            }
            Operand::Register(..) => row(Home::General(general(operand)?), Width::of(operand), 1),
            Operand::ImmediateDouble(value) => row(Home::Constant(value.to_bits()), Width::X, 1),
            Operand::Nothing => row(Home::Constant(0), Width::X, 1),
            _ => row(Home::Constant(immediate(operand)?), Width::X, 1),
        }
    }

    pub fn get(self, cpu: &Cpu, index: u32) -> Lane {
        let of_vector =
            |number: u8, index: u32| cpu.v(number.into()).wrapping_shr(index * self.width.bits()) as u64;
        let bits = match self.home {
            Home::Vector(number) => of_vector(number, index),
            Home::Element(number, index) => of_vector(number, index.into()),
            Home::General(register) => cpu.general[register],
            Home::Constant(value) => value,
        };
        Lane { bits: bits & self.width.mask(), width: self.width, is_signed: self.is_signed }
    }

    /// The lane at `index` of this row followed by `next`.
    pub fn get_joined(self, next: Self, cpu: &Cpu, index: u32) -> Lane {
        if index < self.count { self.get(cpu, index) } else { next.get(cpu, index - self.count) }
    }

    /// Sets every lane at once, so that the row may also be a source. The rest of a vector is cleared.
    pub fn set(self, cpu: &mut Cpu, lane: impl Fn(&Cpu, u32) -> i128) {
        let (bits, mask) = (self.width.bits(), u128::from(self.width.mask()));
        let value =
            (0..self.count).fold(0, |all, index| all | (lane(cpu, index) as u128 & mask) << (index * bits));
        match self.home {
            Home::Vector(number) => cpu.set_v(number.into(), value),
            Home::Element(number, index) => {
                let shift = u32::from(index) * bits;
                cpu.set_v(number.into(), cpu.v(number.into()) & !(mask << shift) | value << shift);
            }
            Home::General(register) => cpu.general[register] = value as u64,
            Home::Constant(_) => {}
        }
    }
}

/// The operands of an instruction.
#[derive(Clone, Copy)]
pub(super) struct Rows {
    pub d: Row,
    pub n: Row,
    pub m: Row,
    /// The fourth operand, or else the destination.
    pub a: Row,
}

impl Rows {
    pub fn new([d, n, m, a]: [Operand; 4], is_signed: bool) -> Option<Self> {
        let read = |operand| Row::new(operand, source, is_signed);
        let a = if matches!(a, Operand::Nothing | Operand::ConditionCode(_)) { d } else { a };
        Some(Self { d: Row::new(d, destination, is_signed)?, n: read(n)?, m: read(m)?, a: read(a)? })
    }

    /// Lane by lane. Where one row has twice the lanes of another, as in `saddl2` and `xtn2`, its upper half is meant.
    pub fn each(self, action: Action) -> Option<Op> {
        let Self { d, n, m, a } = self;
        let kept = if matches!(n.home, Home::Vector(_)) && d.count == 2 * n.count { n.count } else { 0 };
        let first = |row: Row| row.count.saturating_sub(d.count);
        let (first_n, first_m) = (first(n), first(m));
        compute(move |cpu| {
            d.set(cpu, |cpu, index| match index.checked_sub(kept) {
                Some(at) => action(n.get(cpu, first_n + at), m.get(cpu, first_m + at), a.get(cpu, index)),
                None => d.get(cpu, index).value(),
            });
        })
    }

    /// On neighbours, through both sources.
    pub fn pairs(self, action: Action) -> Option<Op> {
        let Self { d, n, m, a } = self;
        compute(move |cpu| {
            let lane = move |cpu: &Cpu, index| n.get_joined(m, cpu, index);
            d.set(cpu, |cpu, index| {
                action(lane(cpu, 2 * index), lane(cpu, 2 * index + 1), a.get(cpu, index))
            });
        })
    }

    /// Reduces a vector to one value, by halves.
    pub fn across(self, action: Action) -> Option<Op> {
        fn reduce(rows: Rows, cpu: &Cpu, first: u32, count: u32, action: Action) -> Lane {
            if count == 1 {
                return rows.n.get(cpu, first);
            }
            let [low, high] =
                [first, first + count / 2].map(|first| reduce(rows, cpu, first, count / 2, action));
            let result = rows.d.get(cpu, 0);
            Lane { bits: action(low, high, result) as u64 & result.width.mask(), ..result }
        }
        compute(move |cpu| self.d.set(cpu, |cpu, _| reduce(self, cpu, 0, self.n.count, action).value()))
    }

    /// Takes each lane from the place in both sources that `from` gives for its index and the number of lanes.
    pub fn permute(self, from: fn(u32, u32) -> u32) -> Option<Op> {
        let Self { d, n, m, .. } = self;
        compute(move |cpu| d.set(cpu, |cpu, index| n.get_joined(m, cpu, from(index, d.count)).value()))
    }
}

/// All ones or all zeros.
pub(super) fn truth(holds: bool) -> i128 {
    -i128::from(holds)
}
