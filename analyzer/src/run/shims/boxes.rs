//! The boxes that the runtime lays out: for a value of any type, and for an error.

use super::Family;
use crate::run::types::{ERROR_HEADER, Key, kind};
use crate::run::{EventKind, Machine, ObjectKind, Outcome, counts};
use crate::swift::sizes::OBJECT_HEADER;

/// The register that holds a thrown error.
pub const ERROR: usize = 21;

pub(super) const SHIMS: Family = &[
    ("swift_allocBox", |m| m.allocate_box(m.cpu.x(0)).and_then(|(object, value)| m.give_pair(object, value))),
    ("swift_projectBox", |m| m.give(if m.cpu.x(0) == 0 { 0 } else { open_box(m, m.cpu.x(0))? })),
    ("swift_deallocBox swift_deallocError", |m| m.release_unowned(m.cpu.x(0))),
    ("swift_makeBoxUnique", make_unique),
    ("swift_allocEmptyBox", |m| {
        let empty = m.unique(Key::Builtin("empty box".into()), |m| {
            let nothing = m.tuple_type(&[], &[])?;
            let metadata = m.box_metadata(nothing)?;
            m.permanent_words(&[metadata, counts::IMMORTAL])
        })?;
        m.give(empty)
    }),
    ("swiftscope_destroy_box", |m| {
        let [object] = m.pointers();
        destroy(m, object, (open_box(m, object)?, m.pointer(m.pointer(object)? + 16)?))
    }),
    ("swift_allocError", |m| {
        let [ty, table, initial, is_take] = m.arguments();
        let (error, value) = m.allocate_error(ty, table)?;
        match (initial, is_take & 1) {
            (0, _) => {}
            (_, 0) => m.copy_value(value, initial, ty)?,
            _ => m.copy_bytes(value, initial, m.layout(ty)?.size)?,
        }
        m.give_pair(error, value)
    }),
    ("swift_getErrorValue", |m| {
        let [error, _, result] = m.pointers();
        let (value, ty) = m.open_error(error)?;
        m.set_words(result, &[value, ty, m.word(error + OBJECT_HEADER + 8)?])
    }),
    ("swiftscope_destroy_error", |m| destroy(m, m.cpu.x(0), m.open_error(m.cpu.x(0))?)),
    ("swift_willThrow", |m| note_throw(m, m.cpu.x(ERROR))),
    ("swift_willThrowTypedImpl", |m| note_throw(m, 0)),
];

impl Machine {
    /// A new box for a value of a type, and where the value goes.
    pub fn allocate_box(&mut self, ty: u64) -> Outcome<(u64, u64)> {
        let metadata = self.box_metadata(ty)?;
        self.allocate_after(OBJECT_HEADER, ObjectKind::Box, metadata, ty)
    }

    /// The same for an error, with its conformance.
    pub(in crate::run) fn allocate_error(&mut self, ty: u64, table: u64) -> Outcome<(u64, u64)> {
        let key = Key::Structural(kind::ERROR, Vec::new());
        let metadata = self.unique(key, |m| m.heap_metadata("swiftscope_destroy_error", &[kind::ERROR]))?;
        let (error, value) = self.allocate_after(ERROR_HEADER, ObjectKind::Error, metadata, ty)?;
        self.set_words(error + OBJECT_HEADER, &[ty, table]).map(|()| (error, value))
    }

    /// An object with a value of a type after a header, and where that value goes.
    pub(super) fn allocate_after(
        &mut self,
        header: u64,
        kind: ObjectKind,
        metadata: u64,
        ty: u64,
    ) -> Outcome<(u64, u64)> {
        let layout = self.layout(ty)?;
        let offset = layout.align(header);
        let object = self.allocate_as(kind, metadata, offset + layout.size, layout.alignment_mask() | 7)?;
        Ok((object, object + offset))
    }
}

/// The metadata of any box has the value's offset after its kind.
fn open_box(m: &Machine, object: u64) -> Outcome<u64> {
    Ok(object.wrapping_add(m.half(m.pointer(object)? + 8)?))
}

fn destroy(m: &mut Machine, object: u64, (value, ty): (u64, u64)) -> Outcome {
    m.destroy_value(value, ty)?;
    m.defer_shim("swift_deallocObject", [object, 0, 0]);
    Ok(())
}

/// Before a write to the value of an existential, a box that another one shares is copied.
fn make_unique(m: &mut Machine) -> Outcome {
    let [buffer, ty] = m.pointers();
    let (address, value) = (m.word(buffer)?, m.project_buffer(buffer, ty)?);
    let ok = m.is_unique(address)?;
    m.note(EventKind::UniqueCheck { address, ok });
    if ok {
        return m.give_pair(address, value);
    }
    let (object, copy) = m.allocate_box(ty)?;
    m.copy_value(copy, value, ty)?;
    m.set_word(buffer, object)?;
    m.release(address, 1)?;
    m.give_pair(object, copy)
}

fn note_throw(m: &mut Machine, error: u64) -> Outcome {
    m.note(EventKind::Throw { error });
    Ok(())
}
