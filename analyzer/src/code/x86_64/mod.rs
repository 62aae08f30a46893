//! x86-64.

mod lower;

use iced_x86::{Decoder, DecoderOptions, FastFormatter, InstructionInfoFactory};

use super::Machine;
use super::op::{Instruction, Line, Lowered, Register};
use crate::image::Address;

const RAX: Register = Register(0);
const RCX: Register = Register(1);
const RDX: Register = Register(2);
const FRAME_POINTER: Register = Register(5);

pub(super) static MACHINE: Machine = Machine {
    arguments: &[Register(7), Register(6), RDX, RCX, Register(8), Register(9)],
    results: [RAX, RDX, RCX, Register(8)],
    indirect_result: RAX,
    self_register: Register(13),
    error: Register(12),
    async_context: Register(14),
    frame_pointer: FRAME_POINTER,
    link: None,
    // rbx, rbp, and r12 to r15.
    preserved: 1 << 3 | 1 << 5 | 0xf << 12,
    dwarf_order: &[RAX, RDX, RCX, Register(3), Register(6), Register(7), FRAME_POINTER, Register::STACK],
    names: &["rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi"],
    lower,
    disassemble,
};

fn lower(bytes: &[u8], start: Address, lines: &mut Vec<Line>) -> Result<(), Address> {
    let mut decoder = Decoder::with_ip(64, bytes, start.0, DecoderOptions::NONE);
    let mut lowered = Lowered { lines, address: start };
    let mut instruction = iced_x86::Instruction::default();
    let mut uses = InstructionInfoFactory::new();
    while decoder.can_decode() {
        decoder.decode_out(&mut instruction);
        lowered.address = Address(instruction.ip());
        if instruction.is_invalid() {
            return Err(lowered.address);
        }
        lower::instruction(&instruction, &mut uses, &mut lowered);
    }
    Ok(())
}

fn disassemble(bytes: &[u8], start: Address) -> Vec<Instruction> {
    let mut formatter = FastFormatter::new();
    let options = formatter.options_mut();
    options.set_space_after_operand_separator(true);
    options.set_use_hex_prefix(true);
    options.set_uppercase_hex(false);
    let describe = |instruction: iced_x86::Instruction| {
        let mut text = String::new();
        formatter.format(&instruction, &mut text);
        Instruction { address: Address(instruction.ip()), text }
    };
    Decoder::with_ip(64, bytes, start.0, DecoderOptions::NONE).into_iter().map(describe).collect()
}
