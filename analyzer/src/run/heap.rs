//! The heap's blocks. They are laid end to end, and an address is never used twice.

use std::rc::Rc;

use serde::Serialize;
use swiftscope_cpu::PAGE_SIZE;

use super::counts::Counts;
use super::program::HEAP;
use super::trace::EventKind;
use super::{Halt, Machine, Outcome, limits};

/// How many blocks are copied when a clone changes one.
const CHUNK: usize = 256;
const ALIGNMENT: u64 = 16;
/// The pages of a smaller block are given back only with its whole chunk.
const LARGE_BLOCK: u64 = 8192;

/// What the start of a new block is filled with, so that a field which is not yet set can be told.
pub const SCRIBBLE: u8 = 0xaa;
const SCRIBBLED_BYTES: u64 = 4096;

/// What a block is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ObjectKind {
    /// An instance of a class or an actor.
    Instance,
    /// A closure's context, or a box that the compiler laid out: their metadata is of one kind.
    Context,
    /// A box that the runtime laid out.
    Box,
    /// An array's storage.
    Array,
    /// A dictionary's or a set's.
    Dictionary,
    /// A string's.
    String,
    /// The box of an `any Error`.
    Error,
    /// A task.
    Task,
    /// An async function's frame, which really lies in a slab of its task.
    TaskFrame,
    /// Memory without a header, as from `malloc`.
    Raw,
}

#[derive(Clone, Copy)]
pub(super) struct Block {
    pub address: u64,
    pub bytes: u32,
    kind: ObjectKind,
    is_live: bool,
}

#[derive(Clone)]
struct Chunk {
    /// The serial number of its first block, and that block's address.
    first: u32,
    start: u64,
    live: usize,
    blocks: Rc<Vec<Block>>,
}

/// A full chunk is dropped once all its blocks are free.
#[derive(Clone, Default)]
pub(super) struct Heap {
    chunks: Vec<Chunk>,
    allocations: u32,
    used: u64,
    live_bytes: u64,
}

/// A live block.
#[derive(Clone, Copy, Debug)]
pub struct Object {
    /// Its place among all the allocations of the run.
    pub serial: u32,
    /// Where it starts.
    pub address: u64,
    /// How many bytes were asked for.
    pub bytes: u64,
    /// What it is for.
    pub kind: ObjectKind,
    /// The first word of its header, if it has one.
    pub metadata: Option<u64>,
    /// The second.
    pub counts: Option<Counts>,
}

impl Heap {
    /// The chunk and the place in it of the live block that holds an address.
    fn position(&self, address: u64) -> Option<(usize, usize)> {
        let chunk = self.chunks.partition_point(|chunk| chunk.start <= address).checked_sub(1)?;
        let blocks = &self.chunks[chunk].blocks;
        let index = blocks.partition_point(|block| block.address <= address).checked_sub(1)?;
        let block = blocks[index];
        (block.is_live && address - block.address < block.bytes.max(1).into()).then_some((chunk, index))
    }

    pub fn block(&self, address: u64) -> Option<&Block> {
        self.position(address).map(|(chunk, index)| &self.chunks[chunk].blocks[index])
    }

    fn add(&mut self, block: Block) {
        if self.chunks.last().is_none_or(|last| last.blocks.len() == CHUNK) {
            let blocks = Rc::new(Vec::with_capacity(CHUNK));
            self.chunks.push(Chunk { first: self.allocations, start: block.address, live: 0, blocks });
        }
        if let Some(last) = self.chunks.last_mut() {
            last.live += 1;
            Rc::make_mut(&mut last.blocks).push(block);
        }
        self.allocations += 1;
        self.live_bytes += u64::from(block.bytes);
    }
}

impl Machine {
    /// The live block that holds an address.
    pub fn object_at(&self, address: u64) -> Option<Object> {
        self.heap.position(address).map(|(chunk, index)| self.object(&self.heap.chunks[chunk], index))
    }

    /// Whether an address is in a block that has been freed.
    pub fn is_freed(&self, address: u64) -> bool {
        HEAP.contains(&address) && self.heap.position(address).is_none()
    }

    /// The live blocks, oldest first.
    pub fn objects(&self) -> impl DoubleEndedIterator<Item = Object> {
        self.heap.chunks.iter().flat_map(move |chunk| {
            let live = (0..chunk.blocks.len()).filter(|index| chunk.blocks[*index].is_live);
            live.map(move |index| self.object(chunk, index))
        })
    }

    fn object(&self, chunk: &Chunk, index: usize) -> Object {
        let Block { address, bytes, kind, .. } = chunk.blocks[index];
        let header = (!matches!(kind, ObjectKind::Raw | ObjectKind::TaskFrame)).then_some(address);
        Object {
            serial: chunk.first + index as u32,
            address,
            bytes: bytes.into(),
            kind,
            metadata: header.and_then(|header| self.word(header).ok()),
            counts: header.and_then(|header| self.counts(header).ok()),
        }
    }

    /// How much of a block of that size the program's `malloc` would let it use. Arrays grow into all of it.
    pub(super) fn usable_size(&self, bytes: u64) -> u64 {
        const GLIBC_MAPS_FROM: u64 = 128 << 10;
        match (self.program.is_darwin(), bytes) {
            (true, ..=1008) => bytes.max(1).next_multiple_of(16),
            (true, ..=32_768) => bytes.next_multiple_of(512),
            (true, _) => bytes.next_multiple_of(16_384),
            (false, ..GLIBC_MAPS_FROM) => (bytes + 8).next_multiple_of(16).max(32) - 8,
            (false, _) => ((bytes + 8).next_multiple_of(16) + 8).next_multiple_of(4096) - 16,
        }
    }

    /// A new block. Swift passes a mask of all ones for the default alignment.
    pub fn allocate(&mut self, bytes: u64, alignment_mask: u64, kind: ObjectKind) -> Outcome<u64> {
        if bytes > limits::HEAP_BYTES - self.heap.live_bytes || self.heap.used > (HEAP.end - HEAP.start) / 2 {
            return Err(limits::too_large(limits::HEAP_BYTES, "heap"));
        }
        let alignment = if alignment_mask < limits::HEAP_BYTES { alignment_mask + 1 } else { 1 };
        let address = (HEAP.start + self.heap.used).next_multiple_of(alignment.max(ALIGNMENT));
        self.heap.used = address + self.usable_size(bytes) - HEAP.start;
        self.cpu.memory.fill(address, bytes.min(SCRIBBLED_BYTES), SCRIBBLE)?;
        let (serial, bytes) = (self.heap.allocations, bytes as u32);
        self.heap.add(Block { address, bytes, kind, is_live: true });
        self.note(EventKind::Allocate { serial, address, bytes, kind });
        Ok(address)
    }

    /// Ends the block that starts at an address. Null is ignored.
    pub fn free(&mut self, address: u64) -> Outcome {
        if address == 0 {
            return Ok(());
        }
        let starts_there =
            |&(chunk, index): &(usize, usize)| self.heap.chunks[chunk].blocks[index].address == address;
        let Some((position, index)) = self.heap.position(address).filter(starts_there) else {
            return Err(Halt::Trapped(format!("{address:#x} is freed, but is not allocated")));
        };
        let chunk = &mut self.heap.chunks[position];
        let block = &mut Rc::make_mut(&mut chunk.blocks)[index];
        block.is_live = false;
        let (serial, bytes, kind) = (chunk.first + index as u32, block.bytes, block.kind);
        chunk.live -= 1;
        if let (0, Some(last)) = (chunk.live, chunk.blocks.get(CHUNK - 1)) {
            // Its first page goes too, if the chunk that it was shared with is gone.
            let (first_page, end) =
                (chunk.start - chunk.start % PAGE_SIZE, last.address + u64::from(last.bytes));
            self.heap.chunks.remove(position);
            let before = self.heap.chunks[..position].last().and_then(|chunk| chunk.blocks.last());
            let start = before.map_or(HEAP.start, |it| it.address + self.usable_size(it.bytes.into()));
            self.cpu.memory.discard(start.max(first_page)..end);
        } else if u64::from(bytes) >= LARGE_BLOCK {
            self.cpu.memory.discard(address..address + u64::from(bytes));
        }
        self.heap.live_bytes -= u64::from(bytes);
        self.note(EventKind::Free { serial, address, bytes, kind });
        Ok(())
    }
}
