//! Reads strings and collections from their storage, without running any code. The layouts are described in
//! `StringStorage.swift`, `ArrayStorage.swift` and `HashTable.swift`.

use crate::run::types::Layout;
use crate::run::{Machine, Outcome};

const IS_SMALL: u64 = 1 << 61;
const TEXT_ADDRESS: u64 = (1 << 60) - 1;
const TEXT_LENGTH: u64 = (1 << 48) - 1;
/// Where the text is in a string's storage, and the elements in an array's.
const CONTENTS: u64 = 32;
/// More than any picture shows.
const LONGEST_TEXT: u64 = 1 << 16;

/// Of every collection's storage.
const COUNT: u64 = 16;
const SCALE: u64 = 32;
/// The address of a table's keys. That of a dictionary's values follows, and then the bits.
const KEYS: u64 = 48;
const MOST_SCALE: u64 = 24;

impl Machine {
    /// The text of the string with those two words, up to 64 KiB of it.
    pub fn read_string(&self, [first, second]: [u64; 2]) -> Outcome<String> {
        let bytes = if second & IS_SMALL == 0 {
            self.cpu
                .memory
                .bytes((second & TEXT_ADDRESS) + CONTENTS, (first & TEXT_LENGTH).min(LONGEST_TEXT))?
        } else {
            [first.to_le_bytes(), second.to_le_bytes()].concat()[..(second >> 56 & 15) as usize].into()
        };
        Ok(String::from_utf8_lossy(&bytes).into())
    }

    /// The count, the capacity and the address of the first element of an array's storage.
    pub fn array_elements(&self, storage: u64, element: Layout) -> Outcome<(u64, u64, u64)> {
        let (count, capacity) = (self.word(storage + COUNT)?, self.word(storage + COUNT + 8)? >> 1);
        Ok((count, capacity, storage + element.align(CONTENTS)))
    }

    /// The count of a dictionary's storage, and the addresses of its first keys and values. `types` are its generic
    /// arguments. Given one, it is a set's storage, and each member is both key and value.
    pub fn dictionary_entries(
        &self,
        storage: u64,
        types: &[u64],
        most: usize,
    ) -> Outcome<(u64, Vec<(u64, u64)>)> {
        let columns = (KEYS..).step_by(8).zip(types);
        let column = |(at, &ty)| -> Outcome<_> { Ok((self.word(storage + at)?, self.layout(ty)?.stride())) };
        let columns = columns.map(column).collect::<Outcome<Vec<_>>>()?;
        let (Some(keys), Some(values)) = (columns.first(), columns.last()) else {
            return Ok((0, Vec::new()));
        };

        let buckets = 1u64 << (self.word(storage + SCALE)? & 0xff).min(MOST_SCALE);
        let bits = self.words(storage + KEYS + 8 * columns.len() as u64, buckets.div_ceil(64))?;
        let occupied = (0..buckets).filter(|bucket| bits[*bucket as usize / 64] >> (bucket % 64) & 1 == 1);
        let at = |(start, stride): &(u64, u64), bucket: u64| start.wrapping_add(bucket * stride);
        let entries = occupied.take(most).map(|bucket| (at(keys, bucket), at(values, bucket)));
        Ok((self.word(storage + COUNT)?, entries.collect()))
    }
}
