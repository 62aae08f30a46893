//! Android's packed relocations (`APS2`), as bionic's `linker_reloc_iterators.h` reads them.

use object::elf::Rela64;
use object::{Bytes, I64, LittleEndian as LE, U64};

use crate::{Error, Result};

const GROUPED_BY_INFO: i64 = 1;
const GROUPED_BY_OFFSET_DELTA: i64 = 2;
const GROUPED_BY_ADDEND: i64 = 4;
const HAS_ADDEND: i64 = 8;

/// Appends a table's relocations. A few bytes can stand for any number of them, so `most` bounds the whole.
pub(super) fn unpack(table: &[u8], most: u64, relocations: &mut Vec<Rela64<LE>>) -> Result<()> {
    let damaged = || Error::malformed("its packed relocations are damaged");
    let mut input = Bytes(table.strip_prefix(b"APS2").ok_or_else(damaged)?);
    let mut next = || input.read_sleb128().map_err(|()| damaged());
    let room = most.saturating_sub(relocations.len() as u64);
    let mut left = u64::try_from(next()?).ok().filter(|count| *count <= room).ok_or_else(damaged)?;
    let (mut offset, mut addend) = (next()?, 0_i64);
    while left > 0 {
        let size =
            u64::try_from(next()?).ok().filter(|size| (1..=left).contains(size)).ok_or_else(damaged)?;
        let flags = next()?;
        let has = |flag| flags & flag != 0;
        let delta = has(GROUPED_BY_OFFSET_DELTA).then(&mut next).transpose()?;
        let info = has(GROUPED_BY_INFO).then(&mut next).transpose()?;
        if !has(HAS_ADDEND) {
            addend = 0;
        } else if has(GROUPED_BY_ADDEND) {
            addend = addend.wrapping_add(next()?);
        }
        for _ in 0..size {
            offset = offset.wrapping_add(delta.map_or_else(&mut next, Ok)?);
            let info = info.map_or_else(&mut next, Ok)?;
            if has(HAS_ADDEND) && !has(GROUPED_BY_ADDEND) {
                addend = addend.wrapping_add(next()?);
            }
            relocations.push(Rela64 {
                r_offset: U64::new(LE, offset as u64),
                r_info: U64::new(LE, info as u64),
                r_addend: I64::new(LE, addend),
            });
        }
        left -= size;
    }
    Ok(())
}
