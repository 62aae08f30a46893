//! The ways in which shims read, write and get memory.

use super::program::ARENA;
use super::{Machine, Outcome, limits};

/// No C string that a run needs is longer.
const LONGEST_TEXT: usize = 1 << 20;
/// How many bytes that a shim moves count as one instruction.
const BYTES_PER_INSTRUCTION: u64 = 16;

impl Machine {
    /// Eight bytes.
    pub fn word(&self, address: u64) -> Outcome<u64> {
        Ok(self.cpu.memory.u64(address)?)
    }

    /// The same without the top byte, which an address ignores.
    pub fn pointer(&self, address: u64) -> Outcome<u64> {
        Ok(self.word(address)? << 8 >> 8)
    }

    /// Four bytes.
    pub fn half(&self, address: u64) -> Outcome<u64> {
        Ok(self.cpu.memory.u32(address)?.into())
    }

    /// Consecutive words.
    pub fn words(&self, address: u64, count: u64) -> Outcome<Vec<u64>> {
        let bytes = self.cpu.memory.bytes(address, count.saturating_mul(8))?;
        Ok(bytes.as_chunks().0.iter().map(|word| u64::from_le_bytes(*word)).collect())
    }

    /// Where a 4-byte offset from its own address leads; 0 if it is null.
    pub fn relative(&self, address: u64) -> Outcome<u64> {
        let offset = self.half(address)? as i32;
        Ok(if offset == 0 { 0 } else { address.wrapping_add_signed(offset.into()) })
    }

    /// The same where the low bit says that it leads to a pointer instead.
    pub fn indirectable(&self, address: u64) -> Outcome<u64> {
        let target = self.relative(address)?;
        if target & 1 == 0 { Ok(target) } else { self.pointer(target & !1) }
    }

    /// The bytes of a C string.
    pub fn c_string(&self, address: u64) -> Outcome<Vec<u8>> {
        let mut bytes = Vec::new();
        while let byte @ 1.. = self.cpu.memory.u8(address.wrapping_add(bytes.len() as u64))? {
            if bytes.len() == LONGEST_TEXT {
                return Err(limits::too_large(LONGEST_TEXT as u64, "text in a C string"));
            }
            bytes.push(byte);
        }
        Ok(bytes)
    }

    /// Writes eight bytes.
    pub fn set_word(&mut self, address: u64, value: u64) -> Outcome {
        Ok(self.cpu.memory.set_u64(address, value)?)
    }

    /// Writes four.
    pub fn set_half(&mut self, address: u64, value: u64) -> Outcome {
        Ok(self.cpu.memory.set_u32(address, value as u32)?)
    }

    /// Writes consecutive words.
    pub fn set_words(&mut self, address: u64, words: &[u64]) -> Outcome {
        (0..).zip(words).try_for_each(|(index, word)| self.set_word(address.wrapping_add(8 * index), *word))
    }

    /// Copies between ranges that may overlap.
    pub fn copy_bytes(&mut self, to: u64, from: u64, length: u64) -> Outcome {
        self.cpu.memory.copy(to, from, length)?;
        self.charge_for(length);
        Ok(())
    }

    /// Counts work on that many bytes towards the limit on instructions.
    pub fn charge_for(&mut self, bytes: u64) {
        self.cpu.executed += bytes / BYTES_PER_INSTRUCTION;
    }

    /// Room on the stack, until the shim and the calls that it defers have returned.
    pub fn scratch(&mut self, bytes: u64) -> u64 {
        self.cpu.set_sp(self.cpu.sp().saturating_sub(bytes) & !15);
        self.cpu.sp()
    }

    /// The same, filled with words.
    pub fn scratch_words(&mut self, words: &[u64]) -> Outcome<u64> {
        let address = self.scratch(8 * words.len() as u64);
        self.set_words(address, words).map(|()| address)
    }

    /// Zeroed memory that is never freed, and is not part of the heap.
    pub fn permanent(&mut self, bytes: u64) -> Outcome<u64> {
        let address = self.arena_end;
        if bytes >= ARENA.end - address {
            return Err(limits::too_large(ARENA.end - ARENA.start, "metadata"));
        }
        self.arena_end += bytes.max(1).next_multiple_of(16);
        Ok(address)
    }

    /// The same, filled with words.
    pub fn permanent_words(&mut self, words: &[u64]) -> Outcome<u64> {
        let address = self.permanent(8 * words.len() as u64)?;
        self.set_words(address, words).map(|()| address)
    }

    /// The same, filled with bytes and a NUL.
    pub fn constant(&mut self, bytes: &[u8]) -> Outcome<u64> {
        let address = self.permanent(bytes.len() as u64 + 1)?;
        self.cpu.memory.write(address, bytes)?;
        Ok(address)
    }
}
