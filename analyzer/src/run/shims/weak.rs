//! Weak and unowned references.

use super::Family;
use crate::run::{Halt, Machine, Outcome, referent};

/// What a stored reference is.
#[derive(Clone, Copy)]
enum Kind {
    Weak,
    Unowned,
}
use Kind::{Unowned, Weak};

pub(super) const SHIMS: Family = &[
    ("swift_weakInit swift_unknownObjectWeakInit", |m| Weak.initialize(m, m.cpu.x(1))),
    ("swift_weakAssign swift_unknownObjectWeakAssign", |m| Weak.assign(m, m.cpu.x(1))),
    ("swift_weakCopyInit swift_unknownObjectWeakCopyInit", |m| Weak.initialize(m, source(m)?)),
    ("swift_weakCopyAssign swift_unknownObjectWeakCopyAssign", |m| Weak.assign(m, source(m)?)),
    ("swift_weakTakeAssign swift_unknownObjectWeakTakeAssign", |m| Weak.assign_by_taking(m)),
    ("swift_weakDestroy swift_unknownObjectWeakDestroy", |m| Weak.release(m, stored(m)?)),
    ("swift_weakLoadStrong swift_unknownObjectWeakLoadStrong", |m| Weak.strengthen(m, stored(m)?)),
    ("swift_weakTakeStrong swift_unknownObjectWeakTakeStrong", |m| Weak.take(m, stored(m)?)),
    ("swift_weakTakeInit swift_unknownObjectWeakTakeInit swift_unknownObjectUnownedTakeInit", |m| {
        m.set_word(m.cpu.x(0), source(m)?)
    }),
    ("swift_unownedRetain swift_nonatomic_unownedRetain", |m| Unowned.retain(m, m.cpu.x(0))),
    ("swift_unownedRelease swift_nonatomic_unownedRelease", |m| Unowned.release(m, m.cpu.x(0))),
    ("swift_unownedRetainStrong swift_nonatomic_unownedRetainStrong", |m| Unowned.strengthen(m, m.cpu.x(0))),
    ("swift_unownedRetainStrongAndRelease", |m| Unowned.take(m, m.cpu.x(0))),
    ("swift_unknownObjectUnownedInit", |m| Unowned.initialize(m, m.cpu.x(1))),
    ("swift_unknownObjectUnownedAssign", |m| Unowned.assign(m, m.cpu.x(1))),
    ("swift_unknownObjectUnownedCopyInit", |m| Unowned.initialize(m, source(m)?)),
    ("swift_unknownObjectUnownedCopyAssign", |m| Unowned.assign(m, source(m)?)),
    ("swift_unknownObjectUnownedTakeAssign", |m| Unowned.assign_by_taking(m)),
    ("swift_unknownObjectUnownedDestroy", |m| Unowned.release(m, stored(m)?)),
    ("swift_unknownObjectUnownedLoadStrong", |m| Unowned.strengthen(m, stored(m)?)),
    ("swift_unknownObjectUnownedTakeStrong", |m| Unowned.take(m, stored(m)?)),
];

/// The reference that the first argument points at.
fn stored(m: &Machine) -> Outcome<u64> {
    m.word(m.cpu.x(0))
}

/// The one that the second does.
fn source(m: &Machine) -> Outcome<u64> {
    m.word(m.cpu.x(1))
}

impl Kind {
    fn retain(self, m: &mut Machine, reference: u64) -> Outcome {
        match self {
            Weak => Ok(()),
            Unowned => m.retain_unowned(reference),
        }
    }

    fn release(self, m: &mut Machine, reference: u64) -> Outcome {
        match self {
            Weak => Ok(()),
            Unowned => m.release_unowned(reference),
        }
    }

    fn initialize(self, m: &mut Machine, reference: u64) -> Outcome {
        self.retain(m, reference)?;
        m.set_word(m.cpu.x(0), reference)
    }

    fn assign(self, m: &mut Machine, reference: u64) -> Outcome {
        let old = stored(m)?;
        self.initialize(m, reference)?;
        self.release(m, old)
    }

    fn assign_by_taking(self, m: &mut Machine) -> Outcome {
        let new = source(m)?;
        self.assign(m, new)?;
        self.release(m, new)
    }

    fn strengthen(self, m: &mut Machine, reference: u64) -> Outcome {
        let live = m.weak_referent(reference)?;
        if let (Unowned, 0, Some(object)) = (self, live, referent(reference)) {
            return Err(Halt::Trapped(format!(
                "Fatal error: Attempted to read an unowned reference but object {object:#x} was already deallocated"
            )));
        }
        m.retain(live, 1)?;
        m.give(live)
    }

    fn take(self, m: &mut Machine, reference: u64) -> Outcome {
        self.strengthen(m, reference)?;
        self.release(m, reference)
    }
}
