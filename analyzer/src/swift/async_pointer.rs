//! Async function pointers: the records that say where an async function starts and what context it needs.

use crate::Result;
use crate::image::{Address, Image, Section};

/// A context starts with its caller's context and the place where that caller resumes.
pub const CONTEXT_HEADER: u32 = 16;
/// Where a context holds the partial function that resumes its caller (`AsyncContext` in `ABI/Task.h`).
pub const RESUME_FIELD: i64 = 8;
/// The bit of a saved frame pointer that marks an async frame (`swift_async_extendedFramePointerFlags`).
pub const ASYNC_FRAME_BIT: i64 = 60;
/// Where a record holds the size of the context (`AsyncFunctionPointer` in `ABI/Executor.h`).
pub const SIZE_FIELD: i64 = 4;

/// The symbol of the function whose async function pointer has that symbol.
pub fn function_of(symbol: &str) -> Option<&str> {
    symbol.strip_suffix("Tu")
}

/// An async function pointer. No section lists these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AsyncPointer {
    /// Where the record is.
    pub address: Address,
    /// The function's first partial function.
    pub entry: Address,
    /// The size of the context that a caller allocates for it, header included.
    pub context_bytes: u32,
}

impl AsyncPointer {
    /// Whether compilers put such records in a section.
    pub fn may_be_in(section: &Section) -> bool {
        matches!(&*section.name, "__data" | "__const" | ".data" | ".rodata" | ".data.rel.ro")
    }

    /// Whatever has a record's form in a section. Other tables can too: only the code at `entry` tells.
    pub fn candidates(image: &Image, section: &Section) -> Result<impl Iterator<Item = Self>> {
        let mut reader = image.at(section.address)?;
        let start = reader.align(4)?.address();
        let pairs = reader.rest().as_chunks::<4>().0.windows(2).zip(0u64..);
        Ok(pairs.filter_map(move |(fields, index)| {
            let (offset, context_bytes) = (i32::from_le_bytes(fields[0]), u32::from_le_bytes(fields[1]));
            let address = start + index * 4;
            let is_size =
                (CONTEXT_HEADER..1 << 28).contains(&context_bytes) && context_bytes.is_multiple_of(8);
            (is_size && offset != 0).then(|| Self {
                address,
                entry: address.offset(offset.into()),
                context_bytes,
            })
        }))
    }
}
