//! Allocating, counting and freeing objects.

use super::{Family, NOTHING};
use crate::run::calls::Deferred;
use crate::run::types::IVAR_DESTROYER;
use crate::run::{EventKind, Machine, ObjectKind, Outcome, counts, referent};

pub(super) const SHIMS: Family = &[
    ("swift_allocObject", |m| {
        let [metadata, bytes, mask] = m.arguments();
        m.allocate_object(metadata, bytes, mask).and_then(|object| m.give(object))
    }),
    ("swift_slowAlloc", |m| {
        let [bytes, mask] = m.arguments();
        m.allocate(bytes, mask, ObjectKind::Raw).and_then(|block| m.give(block))
    }),
    ("swift_slowDealloc swift_deallocUninitializedObject", |m| m.free(m.cpu.x(0))),
    // The real answer is always no, for all that the caller has not already allowed.
    ("swift_stdlib_isStackAllocationSafe", |m| m.give(0)),
    ("swift_initStackObject", |m| initialize(m, counts::ON_STACK)),
    ("swift_initStaticObject", |m| initialize(m, counts::IMMORTAL)),
    ("swift_deallocObject swift_deallocClassInstance swift_defaultActor_deallocate", |m| {
        m.release_unowned(m.cpu.x(0))
    }),
    ("swift_deallocPartialClassInstance", deallocate_partial),
    ("swift_setDeallocating", |m| m.begin_deinit(m.pointers::<1>()[0])),
    ("swift_verifyEndOfLifetime swift_defaultActor_initialize swift_defaultActor_destroy", NOTHING),
    (
        "swift_retain swift_nonatomic_retain swift_bridgeObjectRetain swift_nonatomic_bridgeObjectRetain \
         swift_unknownObjectRetain swift_errorRetain objc_retain objc_retainAutorelease",
        |m| m.retain(m.cpu.x(0), 1),
    ),
    ("swift_retain_n swift_nonatomic_retain_n swift_bridgeObjectRetain_n swift_unknownObjectRetain_n", |m| {
        m.retain(m.cpu.x(0), m.cpu.x(1) as u32)
    }),
    (
        "swift_release swift_nonatomic_release swift_bridgeObjectRelease swift_nonatomic_bridgeObjectRelease \
         swift_unknownObjectRelease swift_errorRelease objc_release",
        |m| m.release(m.cpu.x(0), 1),
    ),
    (
        "swift_release_n swift_nonatomic_release_n swift_bridgeObjectRelease_n swift_unknownObjectRelease_n",
        |m| m.release(m.cpu.x(0), m.cpu.x(1) as u32),
    ),
    (
        "swift_isUniquelyReferenced swift_isUniquelyReferenced_native swift_isUniquelyReferenced_nonNull \
         swift_isUniquelyReferenced_nonNull_native swift_isUniquelyReferenced_nonNull_bridgeObject \
         swift_isUniquelyReferencedNonObjC swift_isUniquelyReferencedNonObjC_nonNull \
         swift_isUniquelyReferencedNonObjC_nonNull_bridgeObject",
        |m| {
            let (address, ok) = (referent(m.cpu.x(0)).unwrap_or_default(), m.is_unique(m.cpu.x(0))?);
            m.note(EventKind::UniqueCheck { address, ok });
            m.give(ok.into())
        },
    ),
    ("swift_isEscapingClosureAtFileLocation", |m| {
        let has_escaped = m.cpu.x(0) != 0 && !m.is_unique(m.cpu.x(0))?;
        m.give(has_escaped.into())
    }),
    ("swift_setClassMetadata object_setClass", |m| m.set_word(m.cpu.x(0), m.cpu.x(1))),
    ("swift_retainCount", |m| m.give(m.counts(m.cpu.x(0))?.strong().into())),
];

/// Apple's compilers have a retain and a release for the object in each register.
macro_rules! by_register {
    ($($number:literal)*) => {
        &[$(
            (concat!("objc_retain_x", $number), |m| m.retain(m.cpu.x($number), 1).and(m.give(m.cpu.x($number)))),
            (concat!("objc_release_x", $number), |m| m.release(m.cpu.x($number), 1)),
        )*]
    };
}

pub(super) const BY_REGISTER: Family = by_register!(1 2 3 4 5 6 7 8 9 10 19 20 21 22 23 24 25 26 27 28);

fn initialize(m: &mut Machine, counts: u64) -> Outcome {
    let [metadata, object] = m.arguments();
    m.set_words(object, &[metadata, counts])?;
    m.give(object)
}

/// An initializer has failed. The subclasses of its class have set their fields already.
fn deallocate_partial(m: &mut Machine) -> Outcome {
    let [object, failed] = m.arguments();
    if object == 0 {
        return Ok(());
    }
    for class in m.lineage(m.class_of(object)?)?.into_iter().take_while(|class| *class != failed) {
        let destroyer = m.word(m.class_field(class, IVAR_DESTROYER)?)?;
        if destroyer != 0 {
            m.defer(Deferred { context: object, ..Deferred::new(destroyer, [object, 0, 0]) });
        }
    }
    m.defer_shim("swift_deallocClassInstance", [object, 0, 0]);
    m.begin_deinit(object)
}
