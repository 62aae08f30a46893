//! x86-64.

mod lower;

use iced_x86::{Code, Decoder, DecoderOptions, FastFormatter, InstructionInfoFactory, OpKind};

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

/// Visits the instructions up to the jump tables that follow a function's code in a Mach-O. Apple's linker does not
/// mark those as data, so they are known by a `lea` of a later place that holds an offset back into the function.
fn decode(
    bytes: &[u8],
    start: Address,
    mut visit: impl FnMut(&iced_x86::Instruction),
) -> Result<(), Address> {
    let position =
        |address: u64| usize::try_from(address.wrapping_sub(start.0)).ok().filter(|at| *at < bytes.len());
    let is_table = |at: &usize| {
        let entry = bytes[*at..].first_chunk().map(|entry| i32::from_le_bytes(*entry));
        entry.is_some_and(|entry| entry <= 0 && entry.unsigned_abs() as usize <= *at)
    };
    let mut decoder = Decoder::with_ip(64, bytes, start.0, DecoderOptions::NONE);
    let mut instruction = iced_x86::Instruction::default();
    let (mut tables, mut furthest_branch) = (bytes.len(), 0);
    while decoder.can_decode() && (decoder.position() < tables || furthest_branch >= tables) {
        decoder.decode_out(&mut instruction);
        if instruction.is_invalid() {
            return Err(Address(instruction.ip()));
        }
        if instruction.code() == Code::Lea_r64_m && instruction.is_ip_rel_memory_operand() {
            let later = position(instruction.ip_rel_memory_address()).filter(|at| *at >= decoder.position());
            tables = later.filter(is_table).map_or(tables, |table| table.min(tables));
        } else if instruction.op0_kind() == OpKind::NearBranch64 {
            furthest_branch = furthest_branch.max(position(instruction.near_branch64()).unwrap_or(0));
        }
        visit(&instruction);
    }
    Ok(())
}

fn lower(bytes: &[u8], start: Address, lines: &mut Vec<Line>) -> Result<(), Address> {
    let mut lowered = Lowered { lines, address: start };
    let mut uses = InstructionInfoFactory::new();
    decode(bytes, start, |instruction| {
        lowered.address = Address(instruction.ip());
        lower::instruction(instruction, &mut uses, &mut lowered);
    })
}

fn disassemble(bytes: &[u8], start: Address) -> Vec<Instruction> {
    let mut formatter = FastFormatter::new();
    let options = formatter.options_mut();
    options.set_space_after_operand_separator(true);
    options.set_use_hex_prefix(true);
    options.set_uppercase_hex(false);
    let mut described = Vec::new();
    let decoded = decode(bytes, start, |instruction| {
        let mut text = String::new();
        formatter.format(instruction, &mut text);
        described.push(Instruction { address: Address(instruction.ip()), text });
    });
    described.extend(decoded.err().map(|address| Instruction { address, text: "(data)".into() }));
    described
}
