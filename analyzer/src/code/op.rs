//! The small neutral form that both instruction sets are lowered to.

use crate::image::Address;

/// A register. General ones are numbered as their instruction set encodes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Register(pub u8);

impl Register {
    /// The stack pointer.
    pub const STACK: Self = Self(31);
    /// How many registers have their values followed. Vector registers come after these.
    pub const FOLLOWED: usize = 32;

    /// The vector register with that number.
    pub const fn vector(number: u8) -> Self {
        Self(32 + number % 32)
    }

    /// Its bit in a set of registers.
    pub const fn bit(self) -> u64 {
        1 << (self.0 % 64)
    }
}

/// What an instruction stores or combines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Source {
    Register(Register),
    Number(i64),
    Unknown,
}

/// A memory operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// An address in the image.
    At(Address),
    /// A register plus a constant.
    Based(Register, i32),
    /// A register plus another, which may be scaled.
    Indexed(Register, Register),
    /// Anywhere else, such as thread-local storage.
    Unknown,
}

/// Where a call or a jump goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Destination {
    Direct(Address),
    Register(Register),
}

/// One effect of an instruction. An instruction has none, one or a few.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Op {
    Number {
        to: Register,
        value: i64,
    },
    Address {
        to: Register,
        address: Address,
    },
    /// Adds a constant; a move adds 0.
    Offset {
        to: Register,
        from: Register,
        by: i64,
    },
    /// Moves the low 32 bits.
    Narrow {
        to: Register,
        from: Register,
    },
    /// Replaces 16 bits.
    Insert {
        to: Register,
        bits: u16,
        shift: u8,
    },
    Add {
        to: Register,
        left: Register,
        right: Register,
        shift: u8,
    },
    Subtract {
        to: Register,
        left: Register,
        right: Register,
    },
    And {
        to: Register,
        left: Register,
        right: Source,
    },
    Load {
        to: Register,
        from: Place,
        bytes: u8,
        signed: bool,
    },
    Store {
        from: Source,
        to: Place,
        bytes: u8,
    },
    /// x86-64's `push`, which a prologue and a call's arguments both use.
    Push(Source),
    /// Writes values that are not followed to a set of registers.
    Clobber(u64),
    /// Writes from the address in a register on, for a length that is not followed.
    Fill(Register),
    /// Compares the stack pointer with a register, as only a probe loop does.
    CompareStack(Register),
    /// Sets or clears the frame pointer's bit 60, which marks an async frame.
    AsyncMark,
    /// Signs or authenticates the return address.
    Sign,
    Call(Destination),
    /// A call whose callee's operations follow in line.
    Enter {
        callee: Address,
        is_outlined: bool,
    },
    Jump(Destination),
    /// A conditional jump.
    Branch(Address),
    Return,
    Trap,
    /// Bytes that the linker marks as data.
    Data,
}

impl Op {
    /// Whether control never goes on to the next operation.
    pub fn ends_path(self) -> bool {
        matches!(self, Self::Jump(_) | Self::Return | Self::Trap | Self::Data)
    }

    /// Whether it may change a register. A call keeps only the set `preserved`.
    pub fn writes(self, register: Register, preserved: u64) -> bool {
        match self {
            Self::Number { to, .. }
            | Self::Address { to, .. }
            | Self::Offset { to, .. }
            | Self::Narrow { to, .. }
            | Self::Insert { to, .. }
            | Self::Add { to, .. }
            | Self::Subtract { to, .. }
            | Self::And { to, .. }
            | Self::Load { to, .. } => to == register,
            Self::Clobber(set) => set & register.bit() != 0,
            Self::Call(_) => preserved & register.bit() == 0,
            _ => false,
        }
    }
}

/// An operation and the instruction that it comes from.
#[derive(Clone, Copy, Debug)]
pub struct Line {
    /// What it does.
    pub op: Op,
    /// The instruction.
    pub address: Address,
    /// The instruction of the function itself: for outlined code, the call that leads to it.
    pub site: Address,
}

/// Collects the operations of one instruction after another.
pub(super) struct Lowered<'a> {
    pub lines: &'a mut Vec<Line>,
    pub address: Address,
}

impl Lowered<'_> {
    pub fn push(&mut self, op: Op) {
        self.lines.push(Line { op, address: self.address, site: self.address });
    }
}

/// An instruction as text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instruction {
    /// Where it is.
    pub address: Address,
    /// Its mnemonic and operands.
    pub text: String,
}
