//! The bits of a value that no valid value sets, which an enum around it may take for its tag.

/// More spare bytes than any real type has. Nested tuples could otherwise double the list at each level.
const MAX_BYTES: usize = 1024;

/// A sparse bit mask over a value's bytes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SpareBits {
    /// Offsets in ascending order, each with a mask that is not zero.
    bytes: Vec<(u64, u8)>,
    /// Whether the value may have further spare bits.
    partial: bool,
}

impl SpareBits {
    /// For a type whose inside is not described.
    pub(super) fn undescribed() -> Self {
        Self { bytes: Vec::new(), partial: true }
    }

    /// The bits of `mask`, which starts `offset` bytes into the value.
    pub(super) fn from_bytes(offset: u64, mask: &[u8]) -> Self {
        let mut bits = Self::default();
        for (offset, &byte) in (offset..).zip(mask) {
            bits.push(offset, byte);
        }
        bits
    }

    /// What an integer of `used` bits leaves free in `size` bytes.
    pub(super) fn above(used: u64, size: u64) -> Self {
        let mut bits = Self::default();
        for offset in (used / 8..size).take(MAX_BYTES + 1) {
            bits.push(offset, 0xff << used.saturating_sub(offset * 8));
        }
        bits
    }

    /// Adds the bits of a part that lies at `offset`, after every part added so far.
    pub(super) fn append(&mut self, offset: u64, part: &SpareBits) {
        self.partial |= part.partial;
        for &(inner, mask) in &part.bytes {
            self.push(offset.saturating_add(inner), mask);
        }
    }

    /// Keeps the bits that are also spare in a value of `size` bytes, or lie beyond its end.
    pub(super) fn intersect(&mut self, other: &SpareBits, size: u64) {
        self.partial |= other.partial;
        self.bytes.retain_mut(|(offset, mask)| {
            if *offset < size {
                *mask &= other.at(*offset);
            }
            *mask != 0
        });
    }

    /// Removes the `count` highest bits, or all if there are fewer, and returns them.
    pub(super) fn take_highest(&mut self, count: u32) -> SpareBits {
        let mut taken = Self::default();
        for _ in 0..count {
            let Some((offset, mask)) = self.bytes.last_mut() else { break };
            let bit = 1 << mask.ilog2();
            match taken.bytes.first_mut() {
                Some((first, bits)) if first == offset => *bits |= bit,
                _ => taken.bytes.insert(0, (*offset, bit)),
            }
            *mask &= !bit;
            if *mask == 0 {
                self.bytes.pop();
            }
        }
        taken
    }

    /// How many bits there are.
    pub fn count(&self) -> u32 {
        self.bytes.iter().map(|(_, mask)| mask.count_ones()).sum()
    }

    /// The offset and mask of each byte that has any.
    pub fn bytes(&self) -> &[(u64, u8)] {
        &self.bytes
    }

    pub(super) fn is_partial(&self) -> bool {
        self.partial
    }

    fn at(&self, offset: u64) -> u8 {
        self.bytes.binary_search_by_key(&offset, |entry| entry.0).map_or(0, |index| self.bytes[index].1)
    }

    fn push(&mut self, offset: u64, mask: u8) {
        if self.bytes.len() == MAX_BYTES {
            self.partial = true;
        } else if mask != 0 {
            self.bytes.push((offset, mask));
        }
    }
}
