//! x86-64 instructions as neutral operations.

use iced_x86::{
    FlowControl, Instruction, InstructionInfoFactory, InstructionInfoOptions, Mnemonic, OpAccess, OpKind,
};

use super::FRAME_POINTER;
use crate::code::op::{Destination, Lowered, Op, Place, Register, Source};
use crate::image::Address;
use crate::swift::async_pointer::ASYNC_FRAME_BIT;

/// Holds what a call or a push loads from memory. No such register exists.
const TEMPORARY: Register = Register(16);
const STACK: Register = Register::STACK;

pub(super) fn instruction(
    instruction: &Instruction,
    uses: &mut InstructionInfoFactory,
    out: &mut Lowered<'_>,
) {
    use Mnemonic::*;
    let op = match instruction.mnemonic() {
        Nop | Test | Endbr64 => return,
        Cmp => match (wide(instruction, 0), wide(instruction, 1)) {
            (Some(STACK), Some(limit)) | (Some(limit), Some(STACK)) => Op::CompareStack(limit),
            _ => return,
        },
        Call => Op::Call(target(instruction, out)),
        Jmp => Op::Jump(target(instruction, out)),
        Ret => Op::Return,
        Ud1 | Ud2 | Int3 | Hlt => Op::Trap,
        Push if instruction.op0_kind() == OpKind::Memory => {
            out.push(load(instruction, TEMPORARY, false));
            Op::Push(Source::Register(TEMPORARY))
        }
        Push => Op::Push(source(instruction, 0)),
        Pop => return pop(wide(instruction, 0).unwrap_or(TEMPORARY), out),
        Leave => {
            out.push(Op::Offset { to: STACK, from: FRAME_POINTER, by: 0 });
            return pop(FRAME_POINTER, out);
        }
        Mov if instruction.op0_kind() == OpKind::Memory => store(instruction, source(instruction, 1)),
        _ if instruction.flow_control() == FlowControl::ConditionalBranch => {
            Op::Branch(Address(instruction.near_branch_target()))
        }
        _ => match arithmetic(instruction) {
            Some(op) => op,
            None => return clobber(instruction, uses, out),
        },
    };
    out.push(op);
}

fn arithmetic(instruction: &Instruction) -> Option<Op> {
    use Mnemonic::*;
    let first = instruction.op0_register();
    let (to, is_wide) = (general(first).filter(|_| first.is_gpr64() || first.is_gpr32())?, first.is_gpr64());
    let reads_memory = instruction.op1_kind() == OpKind::Memory;
    Some(match (instruction.mnemonic(), source(instruction, 1)) {
        (Mov | Movzx, _) if reads_memory => load(instruction, to, false),
        (Movsx | Movsxd, _) if reads_memory => load(instruction, to, true),
        (Mov, Source::Number(value)) => {
            Op::Number { to, value: if is_wide { value } else { value & 0xffff_ffff } }
        }
        (Mov, Source::Register(from)) if is_wide => Op::Offset { to, from, by: 0 },
        (Mov, Source::Register(from)) => Op::Narrow { to, from },
        (Xor, Source::Register(from)) if from == to => Op::Number { to, value: 0 },
        _ if !is_wide => return None,
        (Bts | Btr, Source::Number(ASYNC_FRAME_BIT)) if to == FRAME_POINTER => Op::AsyncMark,
        // Older deployment targets load the bit from the runtime.
        (Or, _) if to == FRAME_POINTER && instruction.is_ip_rel_memory_operand() => Op::AsyncMark,
        (Lea, _) => match place(instruction) {
            Place::At(address) => Op::Address { to, address },
            Place::Based(from, by) => Op::Offset { to, from, by: by.into() },
            Place::Indexed(left, right) => {
                Op::Add { to, left, right, shift: instruction.memory_index_scale().ilog2() as u8 }
            }
            Place::Unknown => return None,
        },
        (Add, Source::Number(by)) => Op::Offset { to, from: to, by },
        (Sub, Source::Number(by)) => Op::Offset { to, from: to, by: by.wrapping_neg() },
        (Add, Source::Register(right)) => Op::Add { to, left: to, right, shift: 0 },
        (Sub, Source::Register(right)) => Op::Subtract { to, left: to, right },
        (And, right) => Op::And { to, left: to, right },
        _ => return None,
    })
}

/// What any other instruction writes.
fn clobber(instruction: &Instruction, uses: &mut InstructionInfoFactory, out: &mut Lowered<'_>) {
    let writes = |access| {
        !matches!(access, OpAccess::None | OpAccess::Read | OpAccess::CondRead | OpAccess::NoMemAccess)
    };
    let uses = uses.info_options(instruction, InstructionInfoOptions::NO_MEMORY_USAGE);
    if instruction.op0_kind() == OpKind::Memory && writes(uses.op0_access()) {
        out.push(store(instruction, Source::Unknown));
    } else if instruction.op0_kind() == OpKind::MemoryESRDI && writes(uses.op0_access()) {
        out.push(Op::Fill(Register(7)));
    } else if instruction.op1_kind() == OpKind::Memory && instruction.op0_register().is_xmm() {
        out.push(load(instruction, Register::vector(instruction.op0_register().number() as u8), false));
    }
    let written = uses.used_registers().iter().filter(|used| writes(used.access()));
    let written =
        written.filter_map(|used| general(used.register())).fold(0, |set, register| set | register.bit());
    if written != 0 {
        out.push(Op::Clobber(written));
    }
}

fn target(instruction: &Instruction, out: &mut Lowered<'_>) -> Destination {
    if instruction.op0_kind() == OpKind::Memory {
        out.push(load(instruction, TEMPORARY, false));
        return Destination::Register(TEMPORARY);
    }
    wide(instruction, 0)
        .map_or(Destination::Direct(Address(instruction.near_branch_target())), Destination::Register)
}

fn pop(to: Register, out: &mut Lowered<'_>) {
    out.push(Op::Load { to, from: Place::Based(STACK, 0), bytes: 8, signed: false });
    out.push(Op::Offset { to: STACK, from: STACK, by: 8 });
}

fn load(instruction: &Instruction, to: Register, signed: bool) -> Op {
    Op::Load { to, from: place(instruction), bytes: width(instruction), signed }
}

fn store(instruction: &Instruction, from: Source) -> Op {
    Op::Store { from, to: place(instruction), bytes: width(instruction) }
}

fn width(instruction: &Instruction) -> u8 {
    u8::try_from(instruction.memory_size().size()).unwrap_or(u8::MAX)
}

fn place(instruction: &Instruction) -> Place {
    if instruction.is_ip_rel_memory_operand() {
        return Place::At(Address(instruction.ip_rel_memory_address()));
    }
    let offset = instruction.memory_displacement64() as i32;
    let is_thread_local =
        matches!(instruction.segment_prefix(), iced_x86::Register::FS | iced_x86::Register::GS);
    match (
        general(instruction.memory_base()).filter(|_| !is_thread_local),
        general(instruction.memory_index()),
    ) {
        (Some(base), None) => Place::Based(base, offset),
        (Some(base), Some(index)) if offset == 0 => Place::Indexed(base, index),
        _ => Place::Unknown,
    }
}

fn source(instruction: &Instruction, operand: u32) -> Source {
    match instruction.op_kind(operand) {
        OpKind::Register => {
            general(instruction.op_register(operand)).map_or(Source::Unknown, Source::Register)
        }
        _ => instruction.try_immediate(operand).map_or(Source::Unknown, |value| Source::Number(value as i64)),
    }
}

fn wide(instruction: &Instruction, operand: u32) -> Option<Register> {
    Some(instruction.op_register(operand)).filter(|register| register.is_gpr64()).and_then(general)
}

fn general(register: iced_x86::Register) -> Option<Register> {
    match register.full_register() {
        iced_x86::Register::RSP => Some(STACK),
        full => full.is_gpr64().then(|| Register(full.number() as u8)),
    }
}
