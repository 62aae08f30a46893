//! Objects and their reference counts, which are kept in the header as the real runtime keeps them.
//!
//! An `NSObject` has no room there, so its counts are kept aside. The bits are those of `RefCountBitOffsets<8>` in `shims/RefCount.h`.

use std::rc::Rc;

use super::calls::Deferred;
use super::heap::ObjectKind;
use super::program::{HEAP, STACK};
use super::trace::EventKind;
use super::{Halt, Machine, Outcome};
use crate::swift::sizes::pointer_spare_bits;
use crate::swift::type_functions::DESTRUCTOR_IN_METADATA;

const ONE_UNOWNED: u64 = 1 << 1;
const DEINITIALIZING: u64 = 1 << 32;
const ONE_STRONG: u64 = 1 << 33;
const NOT_COUNTED: u64 = 1 << 63;
/// The counts of a new object: the strong references together hold one unowned reference.
pub const NEW: u64 = ONE_UNOWNED;
/// Those of an object on the stack, which one more keeps from being freed.
pub const ON_STACK: u64 = 2 * ONE_UNOWNED;
/// Those of an object that lives for ever.
pub const IMMORTAL: u64 = 0x8000_0004_ffff_ffff;

/// The second word of an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Counts(u64);

impl Counts {
    /// How many strong references there are.
    pub fn strong(self) -> u32 {
        (self.0 >> 33 & 0x3fff_ffff) as u32 + u32::from(!self.is_deinitializing())
    }

    /// How many unowned references there are, with one for all the strong ones until `deinit` has returned.
    pub fn unowned(self) -> u32 {
        self.0 as u32 >> 1
    }

    /// Whether its `deinit` has begun.
    pub fn is_deinitializing(self) -> bool {
        self.0 & DEINITIALIZING != 0
    }

    /// Whether it is never counted.
    pub fn is_immortal(self) -> bool {
        self.0 & NOT_COUNTED != 0
    }
}

/// The object in a reference, whose spare bits may be in use. Null, small strings and literals have none.
pub fn referent(reference: u64) -> Option<u64> {
    Some(reference & !pointer_spare_bits(false)).filter(|object| *object != 0 && reference as i64 > 0)
}

impl Machine {
    /// The counts of the object at an address, wherever it lives.
    pub fn counts(&self, object: u64) -> Outcome<Counts> {
        self.counts_aside
            .get(&object)
            .map_or_else(|| self.word(object.wrapping_add(8)), |it| Ok(*it))
            .map(Counts)
    }

    fn set_counts(&mut self, object: u64, counts: u64) -> Outcome {
        if !self.counts_aside.contains_key(&object) {
            return self.set_word(object + 8, counts);
        }
        Rc::make_mut(&mut self.counts_aside).insert(object, counts);
        Ok(())
    }

    /// Gives a new `NSObject` its one reference.
    pub(super) fn count_aside(&mut self, object: u64) {
        Rc::make_mut(&mut self.counts_aside).insert(object, NEW);
    }

    fn counted(&self, reference: u64) -> Outcome<Option<(u64, Counts)>> {
        let Some(object) = referent(reference) else { return Ok(None) };
        // Objective-C counts classes and constant strings too, to no effect. Their second word is no count.
        let is_static = !HEAP.contains(&object) && !STACK.contains(&object) && self.program.is_darwin();
        if is_static && self.program.place(object).is_ok() {
            return Ok(None);
        }
        Ok(Some((object, self.counts(object)?)).filter(|(_, counts)| !counts.is_immortal()))
    }

    /// A new object with one reference.
    pub fn allocate_object(&mut self, metadata: u64, bytes: u64, alignment_mask: u64) -> Outcome<u64> {
        let kind = self.kind_of_object(metadata)?;
        self.allocate_as(kind, metadata, bytes, alignment_mask)
    }

    pub(super) fn allocate_as(
        &mut self,
        kind: ObjectKind,
        metadata: u64,
        bytes: u64,
        mask: u64,
    ) -> Outcome<u64> {
        let object = self.allocate(bytes, mask, kind)?;
        self.set_words(object, &[metadata, NEW]).map(|()| object)
    }

    /// Adds strong references.
    pub fn retain(&mut self, reference: u64, count: u32) -> Outcome {
        let Some((address, before)) = self.counted(reference)? else { return Ok(()) };
        let after = Counts(before.0.wrapping_add(ONE_STRONG.wrapping_mul(count.into())));
        self.note(EventKind::Retain { address, count: after.strong() });
        self.set_counts(address, after.0)
    }

    /// Takes strong references away. After the last, the object's destructor is deferred.
    pub fn release(&mut self, reference: u64, count: u32) -> Outcome {
        let Some((address, before)) = self.counted(reference)? else { return Ok(()) };
        let left = before.strong().checked_sub(count);
        let left = left.ok_or_else(|| Halt::Trapped(format!("the object {address:#x} is over-released")))?;
        self.note(EventKind::Release { address, count: left });
        if left > 0 || before.is_deinitializing() {
            return self.set_counts(address, before.0 - ONE_STRONG * u64::from(count));
        }
        let target = match self.counts_aside.contains_key(&address) {
            true => self.program.host.address_of("swiftscope_dealloc"),
            false => self.word(self.word(address)?.wrapping_add_signed(DESTRUCTOR_IN_METADATA))?,
        };
        self.defer(Deferred { context: address, ..Deferred::new(target, [address, 0, 0]) });
        self.begin_deinit(address)
    }

    pub(super) fn begin_deinit(&mut self, object: u64) -> Outcome {
        let unowned = self.counts(object)?.0 % DEINITIALIZING;
        self.set_counts(object, unowned | DEINITIALIZING)
    }

    pub(super) fn is_unique(&self, reference: u64) -> Outcome<bool> {
        Ok(self.counted(reference)?.is_some_and(|(_, it)| it.strong() == 1 && !it.is_deinitializing()))
    }

    pub(super) fn retain_unowned(&mut self, reference: u64) -> Outcome {
        let Some((object, counts)) = self.counted(reference)? else { return Ok(()) };
        self.set_counts(object, counts.0 + ONE_UNOWNED)
    }

    /// The memory goes with the last unowned reference.
    pub(super) fn release_unowned(&mut self, reference: u64) -> Outcome {
        match self.counted(reference)? {
            Some((object, counts)) if counts.unowned() <= 1 => {
                if self.counts_aside.contains_key(&object) {
                    Rc::make_mut(&mut self.counts_aside).remove(&object);
                }
                self.free(object)
            }
            Some((object, counts)) => self.set_counts(object, counts.0 - ONE_UNOWNED),
            None => Ok(()),
        }
    }

    /// What a weak reference reads as: null once `deinit` has begun. It is a plain pointer, since no address is
    /// used twice.
    pub fn weak_referent(&self, reference: u64) -> Outcome<u64> {
        let is_freed = HEAP.contains(&reference) && self.heap.block(reference).is_none();
        let is_gone = is_freed || self.counted(reference)?.is_some_and(|(_, it)| it.is_deinitializing());
        Ok(if is_gone { 0 } else { reference })
    }
}
