//! What recent instructions were lowered to. Compilers use a few thousand words for most of their code.

use std::cell::RefCell;

use crate::code::op::{Line, Op};

const SLOT_BITS: u32 = 12;
/// A pair of registers, and the update of their base.
const MOST_OPS: usize = 3;

#[derive(Clone, Copy)]
struct Slot {
    word: u32,
    count: u8,
    ops: [Op; MOST_OPS],
}

/// Only words that mean the same at any address belong here.
pub(super) struct Recent(Vec<Option<Slot>>);

impl Recent {
    /// Lends this thread's.
    pub fn with<T>(work: impl FnOnce(&mut Self) -> T) -> T {
        thread_local!(static RECENT: RefCell<Recent> = RefCell::new(Recent(vec![None; 1 << SLOT_BITS])));
        RECENT.with_borrow_mut(work)
    }

    pub fn get(&self, word: u32) -> Option<&[Op]> {
        let slot = self.0[position(word)].as_ref().filter(|slot| slot.word == word)?;
        Some(&slot.ops[..slot.count.into()])
    }

    pub fn insert(&mut self, word: u32, lines: &[Line]) {
        let ops = std::array::from_fn(|index| lines.get(index).map_or(Op::Data, |line| line.op));
        self.0[position(word)] =
            (lines.len() <= MOST_OPS).then_some(Slot { word, count: lines.len() as u8, ops });
    }
}

fn position(word: u32) -> usize {
    (word.wrapping_mul(0x9e37_79b1) >> (u32::BITS - SLOT_BITS)) as usize
}
