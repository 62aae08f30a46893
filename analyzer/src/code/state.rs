//! What the registers and the frame hold at one point of a function.

use std::rc::Rc;

use super::Machine;
use super::frame::Prologue;
use super::op::Register;
use super::value::{Origin, Value};

#[derive(Clone, PartialEq, Eq)]
pub(super) struct State {
    registers: [Value; Register::FOLLOWED],
    /// The words of the frame whose values are known, by offset. Paths share them until one writes.
    words: Rc<Vec<(i32, Value)>>,
    pub prologue: Prologue,
}

impl State {
    pub fn on_entry(machine: &Machine) -> Self {
        let registers = std::array::from_fn(|number| Value::of(Origin::Entry(Register(number as u8))));
        let mut state = Self { registers, words: Rc::default(), prologue: Prologue::default() };
        state.set(Register::STACK, Value::of(Origin::Frame).plus(-i64::from(machine.return_address_bytes())));
        state
    }

    /// The state in code that no known edge leads to, such as an exception handler.
    pub fn unknown(line: u32) -> Self {
        let registers = std::array::from_fn(|number| met(line, number));
        Self { registers, words: Rc::default(), prologue: Prologue::OVER }
    }

    pub fn get(&self, register: Register) -> Value {
        self.registers.get(usize::from(register.0)).copied().unwrap_or(Value::UNKNOWN)
    }

    pub fn set(&mut self, register: Register, value: Value) {
        if let Some(held) = self.registers.get_mut(usize::from(register.0)) {
            *held = value;
        }
    }

    /// Gives each register of a set a new value, made by that line.
    pub fn clobber(&mut self, set: u64, line: u32) {
        let mut rest = set as u32;
        while rest != 0 {
            let register = Register(rest.trailing_zeros() as u8);
            self.set(register, Value::of(Origin::Line(line, register)));
            rest &= rest - 1;
        }
    }

    pub fn word(&self, offset: i32) -> Option<Value> {
        self.words.binary_search_by_key(&offset, |(at, _)| *at).ok().map(|index| self.words[index].1)
    }

    /// Forgets the words that overlap a range of the frame.
    pub fn forget(&mut self, offset: i32, bytes: i32) {
        let first = self.words.partition_point(|(at, _)| at + 8 <= offset);
        let count = self.words[first..].iter().take_while(|(at, _)| *at < offset + bytes).count();
        if count > 0 {
            Rc::make_mut(&mut self.words).drain(first..first + count);
        }
    }

    /// Notes a word that overlaps no other, unless `most` are known already.
    pub fn remember(&mut self, offset: i32, value: Value, most: usize) {
        if self.words.len() < most {
            let position = self.words.partition_point(|(at, _)| *at < offset);
            Rc::make_mut(&mut self.words).insert(position, (offset, value));
        }
    }

    /// Keeps only what also holds in `other`, where paths meet at that line. Says whether that changed it.
    pub fn meet(&mut self, other: &Self, line: u32) -> bool {
        let prologue = self.prologue.meet(other.prologue);
        let mut changed = std::mem::replace(&mut self.prologue, prologue) != prologue;
        for (number, (ours, theirs)) in self.registers.iter_mut().zip(&other.registers).enumerate() {
            if ours != theirs {
                let met = met(line, number);
                changed |= std::mem::replace(ours, met) != met;
            }
        }
        let agrees = |(offset, value): &(i32, Value)| other.word(*offset) == Some(*value);
        if !Rc::ptr_eq(&self.words, &other.words) && !self.words.iter().all(agrees) {
            Rc::make_mut(&mut self.words).retain(agrees);
            changed = true;
        }
        changed
    }
}

fn met(line: u32, number: usize) -> Value {
    Value::of(match Register(number as u8) {
        Register::STACK => Origin::MovedStack(line),
        register => Origin::Join(line, register),
    })
}
