//! Swift's calling convention on arm64: which bytes of a value travel in which register.

use std::ops::Range;

use crate::run::types::{Representation, Shape};
use crate::run::{Halt, Machine, Outcome};
use crate::swift::sizes::WORD;

/// A value of more pieces goes by address.
const MOST_PIECES: usize = 4;
const ARGUMENT_REGISTERS: usize = 8;
const NOT_BITWISE_TAKABLE: u32 = 0x10_0000;
const DEEPEST: u8 = 32;

/// The bytes of a value that one register holds.
pub struct Piece {
    bytes: Range<u64>,
    is_float: bool,
}

/// How a value is split over registers, or None if it goes by address.
pub fn pieces(m: &mut Machine, ty: u64) -> Outcome<Option<Vec<Piece>>> {
    let layout = m.layout(ty)?;
    let is_opaque =
        m.shape(ty)? == Shape::Existential && m.existential(ty)?.representation == Representation::Opaque;
    if is_opaque || layout.flags & NOT_BITWISE_TAKABLE != 0 || layout.size > MOST_PIECES as u64 * WORD {
        return Ok(None);
    }
    let mut pieces = Vec::new();
    split(m, ty, 0, DEEPEST, &mut pieces)?;
    Ok((pieces.len() <= MOST_PIECES).then_some(pieces))
}

fn split(m: &mut Machine, ty: u64, offset: u64, depth: u8, pieces: &mut Vec<Piece>) -> Outcome {
    let (size, shape) = (m.layout(ty)?.size, m.shape(ty)?);
    let depth = depth.checked_sub(1).filter(|_| size <= MOST_PIECES as u64 * WORD);
    let depth = depth.ok_or_else(|| Halt::Stopped("a type's fields do not fit in it".into()))?;
    let name = m.type_name(ty, true)?;
    // Of the standard library's structs, only a range can hold floats in place.
    let is_all_integers = name.starts_with("Swift.")
        && !name.starts_with("Swift.Range<")
        && !name.starts_with("Swift.ClosedRange<");
    if matches!(name.as_str(), "Swift.Double" | "Swift.Float" | "Swift.Float16") {
        pieces.push(Piece { bytes: offset..offset + size, is_float: true });
    } else if name.starts_with("Swift.SIMD") {
        return Err(Halt::unmodelled("passing a vector"));
    } else if matches!(shape, Shape::Struct | Shape::Tuple) && !is_all_integers {
        for field in m.fields(ty)? {
            split(m, field.ty?, offset + field.offset, depth, pieces)?;
        }
    } else {
        add_integers(offset..offset + size, pieces);
    }
    Ok(())
}

/// Integers that are neighbours within a word share a register, as the smallest aligned integer that holds them.
fn add_integers(mut bytes: Range<u64>, pieces: &mut Vec<Piece>) {
    while !bytes.is_empty() {
        let (word, end) = (bytes.start / WORD, bytes.end.min((bytes.start + 1).next_multiple_of(WORD)));
        let neighbour = pieces.pop_if(|last| !last.is_float && last.bytes.start / WORD == word);
        let start = neighbour.map_or(bytes.start, |last| last.bytes.start);
        let size = [1, 2, 4].into_iter().find(|size| start - start % size + size >= end).unwrap_or(WORD);
        let start = start - start % size;
        pieces.push(Piece { bytes: start..start + size, is_float: false });
        bytes.start = end;
    }
}

/// The arguments of a call, as they are gathered. They are put in place last, since reading types may run code.
#[derive(Default)]
pub struct Passing {
    integers: Vec<u64>,
    floats: Vec<u64>,
    stack: Vec<u8>,
}

impl Passing {
    pub fn pointer(&mut self, address: u64) {
        self.add(address, WORD, false);
    }

    /// Each element of a tuple is an argument of its own.
    pub fn value(&mut self, m: &mut Machine, value: u64, ty: u64) -> Outcome {
        if m.shape(ty)? == Shape::Tuple {
            let mut elements = m.tuple_elements(ty)?.into_iter();
            return elements.try_for_each(|[ty, offset]| self.value(m, value.wrapping_add(offset), ty));
        }
        match pieces(m, ty)? {
            Some(pieces) => self.pieces(m, value, &pieces)?,
            None => self.pointer(value),
        }
        Ok(())
    }

    pub fn pieces(&mut self, m: &Machine, value: u64, pieces: &[Piece]) -> Outcome {
        for Piece { bytes, is_float } in pieces {
            let size = bytes.end - bytes.start;
            let bits = m.word(value.wrapping_add(bytes.start))? & u64::MAX >> (64 - 8 * size.clamp(1, WORD));
            // On the stack, only Darwin packs what is smaller than a word.
            self.add(bits, if m.program.own[0].image.is_macho() { size } else { WORD }, *is_float);
        }
        Ok(())
    }

    fn add(&mut self, bits: u64, size_on_stack: u64, is_float: bool) {
        let registers = if is_float { &mut self.floats } else { &mut self.integers };
        if registers.len() < ARGUMENT_REGISTERS {
            return registers.push(bits);
        }
        let size = size_on_stack.clamp(1, WORD) as usize;
        self.stack.resize(self.stack.len().next_multiple_of(size), 0);
        self.stack.extend_from_slice(&bits.to_le_bytes()[..size]);
    }

    pub fn finish(self, m: &mut Machine) -> Outcome {
        self.integers.iter().enumerate().for_each(|(number, bits)| m.cpu.set_x(number, *bits));
        self.floats.iter().enumerate().for_each(|(number, bits)| m.cpu.set_v(number, (*bits).into()));
        let top = m.scratch(self.stack.len() as u64);
        Ok(m.cpu.memory.write(top, &self.stack)?)
    }
}

/// Puts a result together from the registers.
pub fn collect(m: &mut Machine, pieces: &[Piece], address: u64) -> Outcome {
    let (mut integers, mut floats) = (0.., 0..);
    for Piece { bytes, is_float } in pieces {
        let bits = match is_float {
            true => floats.next().map(|number| m.cpu.v(number) as u64),
            false => integers.next().map(|number| m.cpu.x(number)),
        };
        let size = (bytes.end - bytes.start).min(WORD) as usize;
        m.cpu.memory.write(address + bytes.start, &bits.unwrap_or(0).to_le_bytes()[..size])?;
    }
    Ok(())
}

impl Machine {
    /// The bytes of the value that a function which is about to return has in the registers of `cpu`. None if
    /// values of that type are returned by address.
    pub fn direct_result(&self, ty: u64, cpu: &swiftscope_cpu::Cpu) -> Option<Vec<u8>> {
        let mut m = self.clone();
        let pieces = pieces(&mut m, ty).ok()?.filter(|pieces| !pieces.is_empty())?;
        let size = m.layout(ty).ok()?.size;
        let address = m.permanent(size + WORD).ok()?;
        for number in 0..MOST_PIECES {
            m.cpu.set_x(number, cpu.x(number));
            m.cpu.set_v(number, cpu.v(number));
        }
        collect(&mut m, &pieces, address).ok()?;
        m.cpu.memory.bytes(address, size).ok()
    }
}
