//! The registers.

use std::ops::{Index, IndexMut, Range};

use crate::Memory;

/// How far above the stack pointer a load is taken for the reload of a spilled value.
const FRAME_REACH: u64 = 1 << 16;
const REMEMBERED_LOADS: usize = 256;

/// A general register. The three meanings that the encoding gives to number 31 are told apart.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Register(pub u8);

impl Register {
    pub const LINK: Self = Self(30);
    pub const STACK: Self = Self(31);
    pub const ZERO: Self = Self(32);
    pub const DISCARD: Self = Self(33);
}

/// A power of two in length, so that a mask takes the place of a bounds check.
#[derive(Clone)]
pub(crate) struct Registers([u64; 64]);

impl Index<Register> for Registers {
    type Output = u64;

    fn index(&self, register: Register) -> &u64 {
        &self.0[usize::from(register.0 & 63)]
    }
}

impl IndexMut<Register> for Registers {
    fn index_mut(&mut self, register: Register) -> &mut u64 {
        &mut self.0[usize::from(register.0 & 63)]
    }
}

/// The whole state of a program.
#[derive(Clone)]
pub struct Cpu {
    /// The address of the next instruction.
    pub pc: u64,
    /// The address space.
    pub memory: Memory,
    /// How many instructions have run.
    pub executed: u64,
    /// The flags N, Z, C and V, from bit 3 down.
    pub nzcv: u8,
    pub(crate) general: Registers,
    pub(crate) vectors: [u128; 32],
    pub(crate) host: Range<u64>,
    /// The address of the last exclusive load, until a store claims it.
    pub(crate) exclusive: Option<u64>,
    /// Recent loads as (value, address), filed by a hash of the value.
    loads: [(u64, u64); REMEMBERED_LOADS],
}

impl Cpu {
    /// A processor with clear registers, which stops when it reaches an address in `host`. That range must not share a
    /// page with code.
    pub fn new(memory: Memory, host: Range<u64>) -> Self {
        Self {
            pc: 0,
            memory,
            executed: 0,
            nzcv: 0,
            general: Registers([0; 64]),
            vectors: [0; 32],
            host,
            exclusive: None,
            loads: [(0, 0); REMEMBERED_LOADS],
        }
    }

    /// `x0` to `x30`. As in DWARF, 31 is the stack pointer.
    pub fn x(&self, number: usize) -> u64 {
        self.general.0[number & 31]
    }

    /// Sets what [`Self::x`] reads.
    pub fn set_x(&mut self, number: usize, value: u64) {
        self.general.0[number & 31] = value;
    }

    /// The stack pointer.
    pub fn sp(&self) -> u64 {
        self.general[Register::STACK]
    }

    /// Sets the stack pointer.
    pub fn set_sp(&mut self, value: u64) {
        self.general[Register::STACK] = value;
    }

    /// A whole vector register.
    pub fn v(&self, number: usize) -> u128 {
        self.vectors[number & 31]
    }

    /// Sets a whole vector register.
    pub fn set_v(&mut self, number: usize, value: u128) {
        self.vectors[number & 31] = value;
    }

    /// The `Double` in a vector register.
    pub fn d(&self, number: usize) -> f64 {
        f64::from_bits(self.v(number) as u64)
    }

    /// Puts a `Double` in a vector register.
    pub fn set_d(&mut self, number: usize, value: f64) {
        self.set_v(number, value.to_bits().into());
    }

    /// The `Float` in a vector register.
    pub fn s(&self, number: usize) -> f32 {
        f32::from_bits(self.v(number) as u32)
    }

    /// Puts a `Float` in a vector register.
    pub fn set_s(&mut self, number: usize, value: f32) {
        self.set_v(number, value.to_bits().into());
    }

    /// Returns to the caller, as a function of the host does when it is done.
    pub fn ret(&mut self) {
        self.pc = self.general[Register::LINK];
    }

    /// The address outside the stack from which this word was last loaded, if that was recent. For the target of an
    /// indirect call, it is the slot in the table.
    pub fn source_of(&self, value: u64) -> Option<u64> {
        let (loaded, address) = self.loads[load_slot(value)];
        (loaded == value && address != 0).then_some(address)
    }

    pub(crate) fn remember_load(&mut self, value: u64, address: u64) {
        if address.wrapping_sub(self.sp()) > FRAME_REACH {
            self.loads[load_slot(value)] = (value, address);
        }
    }
}

fn load_slot(value: u64) -> usize {
    (value.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as usize % REMEMBERED_LOADS
}
