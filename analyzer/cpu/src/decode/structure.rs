//! Loads and stores that deal elements out to a list of vector registers: `ld1` to `st4`.

use std::ops::Range;

use yaxpeax_arm::armv8::a64::Opcode::*;
use yaxpeax_arm::armv8::a64::{Instruction, Operand};

use super::operand::bytes;
use super::transfer::Place;
use super::{Op, transfer};

/// A run of bytes in memory, and its place in a register.
struct Element {
    memory: Range<usize>,
    register: usize,
    bytes: Range<usize>,
}

pub(super) fn decode(instruction: &Instruction) -> Option<Op> {
    let opcode = instruction.opcode;
    let (first, count, size, lanes) = match instruction.operands[0] {
        Operand::SIMDRegisterGroup(whole, first, size, count) => {
            (first, count, size, 0..bytes(whole) / bytes(size))
        }
        Operand::SIMDRegisterGroupLane(first, size, count, lane) if lane < 16 / bytes(size) => {
            (first, count, size, lane..lane + 1)
        }
        _ => return None,
    };
    let clears = matches!(instruction.operands[0], Operand::SIMDRegisterGroup(..));
    let (count, size) = (usize::from(count), usize::from(bytes(size)));
    let mut elements = Vec::new();
    for member in 0..count {
        for (index, lane) in lanes.clone().map(usize::from).enumerate() {
            let position = match opcode {
                LD1 | ST1 => member * lanes.len() + index,
                LD1R | LD2R | LD3R | LD4R => member,
                _ => index * count + member,
            };
            let [memory, bytes] = [position, lane].map(|at| at * size..(at + 1) * size);
            elements.push(Element { memory, register: usize::from(first) + member, bytes });
        }
    }
    let (length, place) = (elements.last()?.memory.end, Place::new(instruction.operands[1], 0)?);

    if matches!(opcode, ST1 | ST2 | ST3 | ST4) {
        return transfer(move |cpu| {
            let buffer = &mut [0; 64][..length];
            for Element { memory, register, bytes } in &elements {
                buffer[memory.clone()].copy_from_slice(&cpu.v(*register).to_le_bytes()[bytes.clone()]);
            }
            place.access(cpu, |cpu, address| cpu.memory.write(address, buffer))
        });
    }
    transfer(move |cpu| {
        let buffer = &mut [0; 64][..length];
        place.access(cpu, |cpu, address| cpu.memory.read(address, buffer))?;
        for Element { memory, register, bytes } in &elements {
            let mut value = if clears && bytes.start == 0 { 0 } else { cpu.v(*register) }.to_le_bytes();
            value[bytes.clone()].copy_from_slice(&buffer[memory.clone()]);
            cpu.set_v(*register, u128::from_le_bytes(value));
        }
        Ok(())
    })
}
