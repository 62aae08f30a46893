//! The metadata of structs, enums and classes: made from a pattern or finished in place, by the compiler's code.

use super::Key;
use crate::run::{Halt, Machine, Outcome};
use crate::swift::type_descriptor::{Initialization, Shape};

// `MetadataState` in `ABI/MetadataValues.h`.
pub const COMPLETE: u64 = 0;
const LAYOUT_COMPLETE: u64 = 0x3f;
const ABSTRACT: u64 = 0xff;

/// Where a generic type's descriptor points at its pattern, counted from its generic context.
const PATTERN_BEFORE_GENERICS: u64 = 4;
/// `GenericMetadataPatternFlags`.
pub(super) const HAS_EXTRA_DATA: u64 = 1;
const KIND_SHIFT: u64 = 21;
/// The words that a completion function may keep between two tries.
const COMPLETION_CONTEXT: usize = 4;

/// Metadata that exists, and is waiting for the layout of another type.
#[derive(Clone, Copy)]
pub(super) struct Unfinished {
    ty: u64,
    completion: Completion,
    is_running: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Completion {
    /// A function of the image, and the pattern that it is passed.
    Compiled(u64, u64),
    Tuple,
}

impl Machine {
    /// How far a type's metadata has come. Only the types on a cycle are ever seen unfinished.
    pub(in crate::run) fn state_of(&self, ty: u64) -> Outcome<u64> {
        if self.types.unfinished.iter().all(|unfinished| unfinished.ty != ty) {
            return Ok(COMPLETE);
        }
        Ok(if self.layout(ty)?.is_incomplete() { ABSTRACT } else { LAYOUT_COMPLETE })
    }

    /// The type with a descriptor, for the key arguments at an address.
    pub(in crate::run) fn generic_type(&mut self, descriptor: u64, arguments: u64) -> Outcome<u64> {
        let types = self.words(arguments, self.program.nominal(descriptor)?.generics.key_types())?;
        let key = Key::Nominal(descriptor, types);
        if let Some(&known) = self.types.made.get(&key) {
            return Ok(known);
        }
        let pattern = self.pattern_of(descriptor)?;
        let [ty, _] = self.call(self.relative(pattern)?, &[descriptor, arguments, pattern])?;
        self.adopt(key, ty, Completion::Compiled(self.relative(pattern + 4)?, pattern))
    }

    /// Where the pattern is that a generic type is made from.
    pub(super) fn pattern_of(&self, descriptor: u64) -> Outcome<u64> {
        let (loaded, read) = self.program.type_descriptor(descriptor)?;
        let header = read.context.generic_header(&loaded.image)?;
        let header = header.ok_or_else(|| Halt::Stopped(format!("{} is not generic", read.context.name)))?;
        self.relative(loaded.at(header.address()) - PATTERN_BEFORE_GENERICS)
    }

    /// The type with a descriptor that is not generic, and whose metadata is finished on first use.
    pub(in crate::run) fn singleton_type(&mut self, descriptor: u64) -> Outcome<u64> {
        let key = Key::Nominal(descriptor, Vec::new());
        if let Some(&known) = self.types.made.get(&key) {
            return Ok(known);
        }
        let name = self.program.nominal(descriptor)?.name.clone();
        let (loaded, read) = self.program.type_descriptor(descriptor)?;
        let Initialization::Singleton { metadata } = read.initialization else {
            return Err(Halt::Stopped(format!("{name} has no metadata to finish")));
        };
        // The completion function is the last of the descriptor's fields before a class's tables.
        let end = match read.shape {
            Shape::Class(class) => loaded.at(class.tables.address()),
            _ => descriptor + 40,
        };
        let ty = loaded.optional(metadata);
        self.adopt(key, ty, Completion::Compiled(self.relative(end - 4)?, 0))
    }

    /// The type from C whose metadata is at an address.
    pub(in crate::run) fn foreign_type(&mut self, ty: u64) -> Outcome<u64> {
        let descriptor = self.descriptor_of(ty)?.unwrap_or_default();
        let key = Key::Nominal(descriptor, Vec::new());
        match self.types.made.get(&key) {
            Some(&known) => Ok(known),
            None => self.adopt(key, ty, Completion::Compiled(self.relative(descriptor + 28)?, 0)),
        }
    }

    /// Makes new metadata known, and then finishes it and whatever was waiting for it.
    pub(super) fn adopt(&mut self, key: Key, ty: u64, completion: Completion) -> Outcome<u64> {
        self.types_mut().made.insert(key, ty);
        if matches!(completion, Completion::Compiled(0, _)) {
            return Ok(ty);
        }
        let new = Unfinished { ty, completion, is_running: false };
        self.types_mut().unfinished.push(new);
        let mut has_progressed = self.try_to_finish(new)?;
        while std::mem::take(&mut has_progressed) {
            for waiting in self.types.unfinished.clone() {
                has_progressed |= self.try_to_finish(waiting)?;
            }
        }
        Ok(ty)
    }

    fn try_to_finish(&mut self, Unfinished { ty, completion, .. }: Unfinished) -> Outcome<bool> {
        let mut entries = self.types_mut().unfinished.iter_mut();
        let Some(entry) = entries.find(|it| it.ty == ty && !it.is_running) else { return Ok(false) };
        entry.is_running = true;
        let is_finished = match completion {
            Completion::Tuple => self.lay_out_tuple(ty)?,
            Completion::Compiled(function, pattern) => {
                let context = self.scratch_words(&[0; COMPLETION_CONTEXT])?;
                let [dependency, _] = self.call(function, &[ty, context, pattern])?;
                dependency == 0
            }
        };
        self.types_mut().unfinished.retain_mut(|entry| {
            entry.is_running &= entry.ty != ty;
            entry.ty != ty || !is_finished
        });
        Ok(is_finished)
    }

    /// `swift_allocateGenericValueMetadata`
    pub(in crate::run) fn allocate_value_type(
        &mut self,
        [descriptor, arguments, pattern, extra]: [u64; 4],
    ) -> Outcome<u64> {
        let ty = self.permanent(32 + extra)? + 16;
        let (flags, table) = (self.half(pattern + 8)?, self.indirectable(pattern + 12)?);

        self.set_words(ty - 8, &[table, flags >> KIND_SHIFT, descriptor])?;
        if flags & HAS_EXTRA_DATA != 0 {
            self.copy_partial_pattern(ty + 16, pattern + 16)?;
        }
        self.install_arguments(ty, descriptor, arguments).map(|()| ty)
    }

    /// A `TargetGenericMetadataPartialPattern` has its bytes, and their offset and size in words.
    pub(super) fn copy_partial_pattern(&mut self, to: u64, pattern: u64) -> Outcome {
        let place = self.half(pattern + 4)?;
        self.copy_bytes(to + 8 * (place & 0xffff), self.relative(pattern)?, 8 * (place >> 16))
    }

    pub(super) fn install_arguments(&mut self, ty: u64, descriptor: u64, arguments: u64) -> Outcome {
        let nominal = self.program.nominal(descriptor)?;
        self.copy_bytes(ty + nominal.arguments_offset, arguments, 8 * nominal.generics.key_arguments())
    }
}
