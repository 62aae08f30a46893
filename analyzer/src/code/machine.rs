//! What differs between the instruction sets.

use swiftscope_model::Arch;

use super::op::{Instruction, Line, Register};
use super::{arm64, x86_64};
use crate::image::Address;

/// Lowers whole instructions, or gives the address of the first that cannot be decoded.
type Lower = fn(&[u8], Address, &mut Vec<Line>) -> Result<(), Address>;

/// An instruction set and Swift's calling convention on it.
pub struct Machine {
    /// The integer arguments, in order.
    pub arguments: &'static [Register],
    /// The integer results, in order.
    pub results: [Register; 4],
    /// Holds the address for a result that is returned in memory.
    pub indirect_result: Register,
    /// Holds `self`, or a closure's context.
    pub self_register: Register,
    /// Holds a thrown error.
    pub error: Register,
    /// Holds the async context.
    pub async_context: Register,
    /// The frame pointer.
    pub frame_pointer: Register,
    /// Holds the return address, unless a call pushes it.
    pub link: Option<Register>,
    /// The set of registers that a function saves before it uses them.
    pub preserved: u64,
    /// The registers, in the order that DWARF numbers them, where that differs from ours.
    pub(super) dwarf_order: &'static [Register],
    pub(super) names: &'static [&'static str],
    pub(super) lower: Lower,
    pub(super) disassemble: fn(&[u8], Address) -> Vec<Instruction>,
}

impl Machine {
    /// The machine that runs an architecture.
    pub fn of(arch: Arch) -> &'static Self {
        if arch.is_arm() { &arm64::MACHINE } else { &x86_64::MACHINE }
    }

    /// How many bytes a call itself pushes.
    pub fn return_address_bytes(&self) -> u32 {
        if self.link.is_some() { 0 } else { 8 }
    }

    /// Whether Swift passes something in this register, though C would preserve it.
    pub fn is_swift_argument(&self, register: Register) -> bool {
        [self.self_register, self.error, self.async_context].contains(&register)
    }

    /// A register's name in assembly.
    pub fn name(&self, register: Register) -> String {
        match (self.names.get(usize::from(register.0)), register, self.link) {
            (Some(name), ..) => (*name).into(),
            (_, Register::STACK, Some(_)) => "sp".into(),
            (_, Register::STACK, None) => "rsp".into(),
            (_, Register(number @ 32..), Some(_)) => format!("d{}", number - 32),
            (_, Register(number @ 32..), None) => format!("xmm{}", number - 32),
            (_, Register(number), Some(_)) => format!("x{number}"),
            (_, Register(number), None) => format!("r{number}"),
        }
    }
}
