//! The few functions of the C library, and of the compiler's support library, that Swift's code calls.

use super::{Family, NOTHING};
use crate::run::{Halt, Machine, ObjectKind, Outcome};

pub(super) const SHIMS: Family = &[
    ("malloc swift_coroFrameAlloc", |m| m.allocate(m.cpu.x(0), 0, ObjectKind::Raw).and_then(|it| m.give(it))),
    ("calloc", |m| {
        let bytes = m.cpu.x(0).saturating_mul(m.cpu.x(1));
        let block = m.allocate(bytes, 0, ObjectKind::Raw)?;
        fill(m, block, bytes, 0).and_then(|()| m.give(block))
    }),
    ("free", |m| m.free(m.cpu.x(0))),
    ("malloc_size malloc_usable_size", |m| {
        let bytes = m.heap.block(m.cpu.x(0)).map(|block| m.usable_size(block.bytes.into()));
        m.give(bytes.unwrap_or(0))
    }),
    ("malloc_good_size", |m| m.give(m.usable_size(m.pointers::<1>()[0]))),
    ("memcpy memmove", |m| m.copy_bytes(m.cpu.x(0), m.cpu.x(1), m.cpu.x(2))),
    ("memset", |m| fill(m, m.cpu.x(0), m.cpu.x(2), m.cpu.x(1) as u8)),
    ("bzero", |m| fill(m, m.cpu.x(0), m.cpu.x(1), 0)),
    ("memset_pattern16", |m| {
        let [to, pattern, length] = m.arguments();
        fill(m, to, length, 0)?;
        let bytes = m.cpu.memory.bytes(pattern, 16)?.repeat((length as usize).div_ceil(16));
        Ok(m.cpu.memory.write(to, &bytes[..length as usize])?)
    }),
    ("memcmp bcmp", |m| {
        let [one, other, length] = m.arguments();
        let order = m.cpu.memory.bytes(one, length)?.cmp(&m.cpu.memory.bytes(other, length)?);
        m.charge_for(length);
        m.give(order as u64)
    }),
    ("strlen", |m| m.give(m.c_string(m.cpu.x(0))?.len() as u64)),
    ("strcmp", |m| m.give(m.c_string(m.cpu.x(0))?.cmp(&m.c_string(m.cpu.x(1))?) as u64)),
    ("puts", |m| m.print(&[m.c_string(m.cpu.x(0))?, vec![b'\n']].concat()).and_then(|()| m.give(0))),
    ("putchar", |m| m.print(&[m.cpu.x(0) as u8])),
    ("fflush setvbuf setbuf", |m| m.give(0)),
    ("swift_stdlib_random arc4random_buf", random),
    ("exit _exit", |m| Err(Halt::Finished(m.cpu.x(0) as i32))),
    ("swiftscope_function_returned", |_| Err(Halt::Finished(0))),
    ("abort", |_| Err(Halt::Trapped("it called abort()".into()))),
    ("__stack_chk_fail", |_| Err(Halt::Trapped("stack buffer overflow".into()))),
    ("swift_deletedMethodError", |_| Err(Halt::Trapped("Fatal error: Call of deleted method".into()))),
    ("_swift_stdlib_reportUnimplementedInitializer", |_| {
        Err(Halt::Trapped("Fatal error: Use of unimplemented initializer".into()))
    }),
    ("__chkstk_darwin", NOTHING),
    ("__udivti3", |m| divide(m, u128::checked_div)),
    ("__umodti3", |m| divide(m, u128::checked_rem)),
    ("__divti3", |m| divide(m, |a, b| (a as i128).checked_div(b as i128).map(i128::cast_unsigned))),
    ("__modti3", |m| divide(m, |a, b| (a as i128).checked_rem(b as i128).map(i128::cast_unsigned))),
];

fn fill(m: &mut Machine, address: u64, length: u64, byte: u8) -> Outcome {
    m.cpu.memory.fill(address, length, byte)?;
    m.charge_for(length);
    Ok(())
}

/// The same bytes in every run.
fn random(m: &mut Machine) -> Outcome {
    let [buffer, length] = m.arguments();
    let mut bytes = m.cpu.memory.bytes(buffer, length)?;
    m.random.fill(&mut bytes);
    m.charge_for(length);
    Ok(m.cpu.memory.write(buffer, &bytes)?)
}

fn divide(m: &mut Machine, operation: fn(u128, u128) -> Option<u128>) -> Outcome {
    let [one, other] = [0, 2].map(|low| u128::from(m.cpu.x(low + 1)) << 64 | u128::from(m.cpu.x(low)));
    let result =
        operation(one, other).ok_or_else(|| Halt::Trapped("division by zero, or overflow".into()))?;
    m.give_pair(result as u64, (result >> 64) as u64)
}
