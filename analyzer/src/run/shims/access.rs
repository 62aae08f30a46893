//! Exclusive access to variables, and their lazy initialization.

use super::Family;
use crate::run::calls::Deferred;
use crate::run::{Halt, Machine, Outcome};

/// `ExclusivityFlags` in `ABI/MetadataValues.h`.
const MODIFIES: u64 = 1;
const IS_TRACKED: u64 = 0x20;
/// The states of a `swift_once` token. Code tests for the last one itself.
const RUNNING: u64 = 1;
const DONE: u64 = u64::MAX;

pub(super) const SHIMS: Family = &[
    ("swift_beginAccess", begin),
    ("swift_endAccess", end),
    ("swift_once", once),
    ("swiftscope_end_once", |m| m.set_word(m.cpu.x(0), DONE)),
];

/// An access in progress.
#[derive(Clone, Copy)]
pub struct Access {
    variable: u64,
    /// The room that its function has given the runtime, by which it is ended.
    scratch: u64,
    modifies: bool,
}

fn begin(m: &mut Machine) -> Outcome {
    let [variable, scratch, flags] = m.arguments();
    let modifies = flags & MODIFIES != 0;
    m.charge_for(m.accesses.len() as u64 * 8);
    if m.accesses.iter().any(|other| other.variable == variable && (modifies || other.modifies)) {
        let reason =
            format!("Simultaneous accesses to {variable:#x}, but modification requires exclusive access");
        return Err(Halt::Trapped(reason));
    }
    if flags & IS_TRACKED != 0 {
        m.accesses.push(Access { variable, scratch, modifies });
    }
    Ok(())
}

/// Accesses nearly always end in the reverse of their order.
fn end(m: &mut Machine) -> Outcome {
    let [scratch] = m.arguments();
    let Some(depth) = m.accesses.iter().position(|access| access.scratch == scratch) else { return Ok(()) };
    let later = Vec::from_iter(m.accesses.iter().take(depth).copied());
    (0..=depth).for_each(|_| m.accesses.pop());
    later.into_iter().rev().for_each(|access| m.accesses.push(access));
    Ok(())
}

fn once(m: &mut Machine) -> Outcome {
    let [token, function, context] = m.arguments();
    match m.word(token)? {
        DONE => Ok(()),
        RUNNING => Err(Halt::Trapped("the initializer of a global variable uses that variable".into())),
        _ => {
            m.defer(Deferred::new(function, [context, 0, 0]));
            m.defer_shim("swiftscope_end_once", [token, 0, 0]);
            m.set_word(token, RUNNING)
        }
    }
}
