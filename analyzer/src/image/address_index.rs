//! Finds an address in a long sorted table in a step or two. A binary search of a million misses the cache ten times.

use super::Address;

/// About how many entries are left to search.
const ENTRIES_OF_A_BUCKET: usize = 4;

/// Where each equal stretch of addresses begins in a table.
#[derive(Default)]
pub struct AddressIndex {
    first: u64,
    shift: u32,
    /// The position of each bucket's first entry, and then the table's length.
    starts: Vec<u32>,
}

impl AddressIndex {
    /// The index of a table that is sorted by `key`.
    pub fn new<T>(table: &[T], key: impl Fn(&T) -> Address) -> Self {
        let [Some(first), Some(last)] = [table.first(), table.last()].map(|it| Some(key(it?).0)) else {
            return Self::default();
        };
        let stretch = (last - first) / table.len().div_ceil(ENTRIES_OF_A_BUCKET) as u64;
        let shift = (u64::BITS - stretch.leading_zeros()).min(u64::BITS - 1);
        let mut starts = Vec::with_capacity(((last - first) >> shift) as usize + 2);
        for (entry, position) in table.iter().zip(0..) {
            starts.resize(((key(entry).0 - first) >> shift) as usize + 1, position);
        }
        starts.push(table.len() as u32);
        Self { first, shift, starts }
    }

    /// The position of that table's first entry at or after an address.
    pub fn first_from<T>(&self, table: &[T], address: Address, key: impl Fn(&T) -> Address) -> usize {
        let bucket =
            usize::try_from(address.0.saturating_sub(self.first) >> self.shift).unwrap_or(usize::MAX);
        let Some(&[start, end, ..]) = self.starts.get(bucket..) else { return table.len() };
        start as usize + table[start as usize..end as usize].partition_point(|entry| key(entry) < address)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_a_binary_search() {
        let mut random = fastrand::Rng::with_seed(1);
        for length in 0..200 {
            let mut address = || Address(random.u64(..) >> [0, 40, 58][random.usize(length % 3..3)]);
            let mut table = Vec::from_iter((0..length).map(|_| address()));
            table.sort();
            let index = AddressIndex::new(&table, |it| *it);
            let others = Vec::from_iter((0..20).map(|_| address()).chain([Address(0), Address(u64::MAX)]));
            for &wanted in table.iter().chain(&others) {
                let expected = table.partition_point(|it| *it < wanted);
                assert_eq!(index.first_from(&table, wanted, |it| *it), expected);
            }
        }
    }
}
