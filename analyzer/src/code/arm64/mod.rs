//! arm64 and arm64e.

mod lower;
mod recent;

use yaxpeax_arch::{Decoder, U8Reader};
use yaxpeax_arm::armv8::a64::{self, InstDecoder, Opcode, Operand};

use self::recent::Recent;
use super::Machine;
use super::op::{Instruction, Line, Lowered, Op, Register};
use crate::image::Address;

const FRAME_POINTER: Register = Register(29);
/// `ldrsw Xt, [Xn, Xm, lsl #2]`, without its registers.
const TABLE_LOAD: u32 = 0xb8a0_7800;
/// `adrp` and `add` for the table, and `adr` for the place that its entries count from.
const TABLE_SETUP_BYTES: usize = 12;

pub(super) static MACHINE: Machine = Machine {
    arguments: &[
        Register(0),
        Register(1),
        Register(2),
        Register(3),
        Register(4),
        Register(5),
        Register(6),
        Register(7),
    ],
    results: [Register(0), Register(1), Register(2), Register(3)],
    indirect_result: Register(8),
    self_register: Register(20),
    error: Register(21),
    async_context: Register(22),
    frame_pointer: FRAME_POINTER,
    link: Some(Register(30)),
    // x19 to x30, and d8 to d15.
    preserved: 0xfff << 19 | 0xff << 40,
    dwarf_order: &[],
    names: &[],
    lower,
    disassemble,
};

fn decode(word: &[u8], into: &mut a64::Instruction) -> bool {
    InstDecoder::default().decode_into(into, &mut U8Reader::new(word)).is_ok()
        && into.opcode != Opcode::Invalid
}

/// The code before the jump tables that follow a function. On arm64e nothing marks those as data, so they are known
/// by the load of an entry, just after the table's address is formed.
fn before_tables(bytes: &[u8], start: Address) -> &[u8] {
    let is_table_load = |word: u32| word & 0xffe0_fc00 == TABLE_LOAD;
    let (mut end, words) = (bytes.len(), bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)));
    // Few functions have one, and counting is done many words at a time.
    if words.clone().filter(|word| is_table_load(*word)).count() == 0 {
        return bytes;
    }
    for (word, load) in words.zip((0..).step_by(4)) {
        if is_table_load(word) && load < end {
            let (first, base) = (load.saturating_sub(TABLE_SETUP_BYTES), Register((word >> 5 & 31) as u8));
            let mut setup = Vec::new();
            let _ = lower_all(&bytes[first..load], start + first as u64, &mut setup);
            let table = setup.iter().fold(None, |table: Option<Address>, line| match line.op {
                Op::Address { to, address } if to == base => Some(address),
                Op::Offset { to, from, by } if to == base && from == base => Some(table?.offset(by)),
                _ => table,
            });
            let offset = table.and_then(|table| usize::try_from(table.since(start)?).ok());
            end = offset.filter(|offset| (load + 4..end).contains(offset)).unwrap_or(end);
        }
    }
    &bytes[..end]
}

fn lower(bytes: &[u8], start: Address, lines: &mut Vec<Line>) -> Result<(), Address> {
    lower_all(before_tables(bytes, start), start, lines)
}

fn lower_all(bytes: &[u8], start: Address, lines: &mut Vec<Line>) -> Result<(), Address> {
    let mut lowered = Lowered { lines, address: start };
    let mut instruction = a64::Instruction::default();
    let (words, rest) = bytes.as_chunks();
    Recent::with(|recent| {
        for bytes in words {
            let (word, first) = (u32::from_le_bytes(*bytes), lowered.lines.len());
            if let Some(ops) = recent.get(word) {
                ops.iter().for_each(|op| lowered.push(*op));
            } else if let Some(op) = lower::relative(word, lowered.address) {
                lowered.push(op);
            } else if decode(bytes, &mut instruction) {
                lower::instruction(&instruction, &mut lowered);
                if offset_of(&instruction).is_none() {
                    recent.insert(word, &lowered.lines[first..]);
                }
            } else {
                return Err(lowered.address);
            }
            lowered.address = lowered.address + 4;
        }
        if rest.is_empty() { Ok(()) } else { Err(lowered.address) }
    })
}

/// An instruction's offset from the program counter, if it has one.
fn offset_of(instruction: &a64::Instruction) -> Option<i64> {
    instruction.operands.iter().find_map(|operand| match operand {
        Operand::PCOffset(offset) => Some(*offset),
        _ => None,
    })
}

fn disassemble(bytes: &[u8], start: Address) -> Vec<Instruction> {
    let mut instruction = a64::Instruction::default();
    let describe = |(word, index): (&[u8], u64)| {
        let address = start + 4 * index;
        let text = if decode(word, &mut instruction) { text(&instruction, address) } else { "(data)".into() };
        Instruction { address, text }
    };
    before_tables(bytes, start).chunks(4).zip(0..).map(describe).collect()
}

/// The decoder's text, with an address in place of an offset from the program counter.
fn text(instruction: &a64::Instruction, address: Address) -> String {
    let text = instruction.to_string();
    let base = if instruction.opcode == Opcode::ADRP { Address(address.0 & !0xfff) } else { address };
    match (offset_of(instruction), text.split_once('$')) {
        (Some(offset), Some((head, _))) => format!("{head}{}", base.offset(offset)),
        _ => text,
    }
}
