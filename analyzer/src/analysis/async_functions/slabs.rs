//! A model of a task's allocator, which hands out async contexts from slabs, last in, first out.
//!
//! The sizes are details of the concurrency runtime, not ABI, and no binary states them.

/// What starts each slab.
pub const SLAB_HEADER: u64 = 32;
/// The room in a standard slab, after its header.
pub const SLAB_CAPACITY: u64 = 984;
/// What precedes each allocation.
pub const ALLOCATION_HEADER: u64 = 16;
/// The largest context that fits an empty standard slab.
pub const LARGEST_IN_SLAB: u64 = (SLAB_CAPACITY - ALLOCATION_HEADER) / ALIGNMENT * ALIGNMENT;
const ALIGNMENT: u64 = 16;

/// What an allocation of that size takes from a slab.
pub fn cost(bytes: u64) -> u64 {
    ALLOCATION_HEADER + bytes.next_multiple_of(ALIGNMENT)
}

/// One block from `malloc`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slab {
    /// Counts the task's slabs from 1, freed ones included.
    pub number: u64,
    /// Its room, after the header.
    pub capacity: u64,
    /// How much of that is in use.
    pub used: u64,
    /// The most that ever was.
    pub high_water: u64,
}

/// What it took to find room.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Room {
    /// The current slab has it.
    Current,
    /// The next slab, which was emptied earlier, has it.
    Spare,
    /// A slab was allocated, after that many spare ones were freed.
    Malloc {
        /// How many.
        freed: usize,
    },
}

/// The slabs of one task, which starts with none.
#[derive(Clone, Debug, Default)]
pub struct Allocator {
    /// In order.
    pub slabs: Vec<Slab>,
    /// The position of each live allocation's slab, and its cost.
    pub live: Vec<(usize, u64)>,
    /// How many slabs were ever allocated.
    pub mallocs: u64,
    /// The most bytes that were in use at once.
    pub high_water: u64,
}

impl Allocator {
    /// The position of the slab that holds the last allocation, or of the first slab.
    pub fn current(&self) -> usize {
        self.live.last().map_or(0, |(slab, _)| *slab)
    }

    /// Makes sure that an allocation of that size will fit, and gives the position of its slab.
    pub fn make_room(&mut self, bytes: u64) -> (usize, Room) {
        let current = self.current();
        let fits = |position: usize| {
            self.slabs.get(position).is_some_and(|slab| slab.capacity - slab.used >= cost(bytes))
        };
        if fits(current) {
            return (current, Room::Current);
        }
        if fits(current + 1) {
            return (current + 1, Room::Spare);
        }
        let freed = self.slabs.split_off(self.slabs.len().min(current + 1));
        let freed_bytes = freed.iter().map(|slab| slab.capacity).sum::<u64>();
        let capacity = SLAB_CAPACITY.max(cost(bytes.max(freed_bytes)));
        self.mallocs += 1;
        self.slabs.push(Slab { number: self.mallocs, capacity, used: 0, high_water: 0 });
        (self.slabs.len() - 1, Room::Malloc { freed: freed.len() })
    }

    /// Does what `swift_task_alloc` does.
    pub fn allocate(&mut self, bytes: u64) {
        let (position, _) = self.make_room(bytes);
        let slab = &mut self.slabs[position];
        slab.used += cost(bytes);
        slab.high_water = slab.high_water.max(slab.used);
        self.live.push((position, cost(bytes)));
        self.high_water = self.high_water.max(self.slabs.iter().map(|slab| slab.used).sum());
    }

    /// Does what `swift_task_dealloc` does. An emptied slab stays with the task.
    pub fn deallocate(&mut self) {
        if let Some((position, cost)) = self.live.pop() {
            self.slabs[position].used -= cost;
        }
    }

    /// How many bytes the task holds from `malloc`.
    pub fn held_bytes(&self) -> u64 {
        self.slabs.iter().map(|slab| SLAB_HEADER + slab.capacity).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn capacities(allocator: &Allocator) -> Vec<u64> {
        allocator.slabs.iter().map(|slab| slab.capacity).collect()
    }

    #[test]
    fn a_standard_slab_holds_960_bytes_at_most() {
        for (bytes, capacity) in [(LARGEST_IN_SLAB, 984), (960, 984), (961, 992), (4000, 4016)] {
            let mut allocator = Allocator::default();
            allocator.allocate(bytes);
            assert_eq!(capacities(&allocator), [capacity]);
        }
    }

    #[test]
    fn an_emptied_slab_is_kept_and_used_again() {
        let mut allocator = Allocator::default();
        allocator.allocate(900);
        allocator.allocate(100);
        allocator.deallocate();
        assert_eq!(allocator.make_room(32), (0, Room::Current));
        assert_eq!(allocator.make_room(500), (1, Room::Spare));
        assert_eq!(
            (allocator.mallocs, allocator.high_water, allocator.held_bytes()),
            (2, 928 + 128, 2 * 1016)
        );
    }

    #[test]
    fn spare_slabs_that_are_too_small_become_one() {
        let mut allocator = Allocator::default();
        (0..3).for_each(|_| allocator.allocate(900));
        (0..2).for_each(|_| allocator.deallocate());
        assert_eq!(allocator.make_room(1000), (1, Room::Malloc { freed: 2 }));
        assert_eq!(capacities(&allocator), [984, 16 + 2 * 984]);
    }
}
