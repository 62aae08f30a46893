//! The runtime's entry points and the C library's, by family. An entry lists the names that share a shim.

mod access;
mod boxes;
mod casts;
mod groups;
mod libc;
mod math;
mod messages;
mod metadata;
mod objects;
mod scheduler;
mod tasks;
mod values;
mod weak;

pub(super) use access::Access;
pub(super) use scheduler::{DRAIN, Scheduler};

use super::{Machine, Outcome, Shim, counts};

type Family = &'static [(&'static str, Shim)];

pub(super) const FAMILIES: &[Family] = &[
    access::SHIMS,
    boxes::SHIMS,
    casts::SHIMS,
    groups::SHIMS,
    libc::SHIMS,
    math::SHIMS,
    messages::SHIMS,
    metadata::SHIMS,
    objects::SHIMS,
    objects::BY_REGISTER,
    tasks::SHIMS,
    values::SHIMS,
    weak::SHIMS,
];

/// For a function whose effect no run can see. Its first argument is also its result.
const NOTHING: Shim = |_| Ok(());

/// What the runtime's variable of that name is bound to, if it has one.
pub(super) fn variable(m: &mut Machine, name: &str) -> Outcome<Option<u64>> {
    Ok(Some(match name {
        // The addresses of these two are their values.
        "_swiftImmortalRefCount" => counts::IMMORTAL,
        "swift_async_extendedFramePointerFlags" => 0,
        "swift_isaMask" => m.permanent_words(&[0x7fff_ffff_fff8])?,
        "__stack_chk_guard" => m.permanent_words(&[0x5a5a_5a5a_5a5a_5a00])?,
        "stdout" | "__stdoutp" => m.permanent_words(&[1])?,
        _ => return m.builtin_symbol(name),
    }))
}
