//! The metadata of classes that are generic, or that have fields whose sizes are known only at run time.

use std::rc::Rc;

use super::nominal::{COMPLETE, HAS_EXTRA_DATA};
use super::{Bindings, Layout};
use crate::run::program::{Loaded, Program};
use crate::run::{Halt, Machine, Outcome};
use crate::swift::sizes::OBJECT_HEADER;
use crate::swift::type_descriptor::ClassShape;
use crate::swift::type_functions::DESTRUCTOR_IN_METADATA;
use crate::swift::value_witness::TABLE_IN_METADATA;
use crate::swift::vtable::ClassTables;

// The fields of `TargetClassMetadata`, without Objective-C's.
const FLAGS: u64 = 16;
const INSTANCE_SIZE: u64 = 24;
const ALIGNMENT_MASK: u64 = 28;
pub const IVAR_DESTROYER: u64 = 48;
/// On Darwin: the pointer to `class_ro_t`, whose low bits say that the class is Swift's, and that one's ivars.
const OBJC_DATA: u64 = 32;
const IS_SWIFT: u64 = 2;
const OBJC_IVARS: u64 = 48;

const HAS_IMMEDIATE_MEMBERS: u64 = 1 << 31;
/// `ClassLayoutFlags`: the compiler has filled in the vtable.
const HAS_STATIC_VTABLE: u64 = 0x100;

/// A class's descriptor.
struct Class<'a> {
    loaded: &'a Loaded,
    shape: ClassShape<'a>,
    tables: ClassTables<'a>,
}

impl<'a> Class<'a> {
    fn read(program: &'a Program, descriptor: u64) -> Outcome<Self> {
        let (loaded, read) = program.type_descriptor(descriptor)?;
        let shape =
            *read.class().ok_or_else(|| Halt::Stopped(format!("{} is no class", read.context.name)))?;
        Ok(Self { loaded, shape, tables: ClassTables::read(&read)? })
    }

    fn of(m: &Machine, program: &'a Program, class: u64) -> Outcome<Self> {
        Self::read(program, m.descriptor_of(class)?.unwrap_or_default())
    }

    /// Where a method that it declares is in the metadata.
    fn slot(&self, index: usize) -> u64 {
        8 * (u64::from(self.tables.first_word) + index as u64)
    }
}

impl Machine {
    /// `swift_allocateGenericClassMetadata`
    pub(in crate::run) fn allocate_class(
        &mut self,
        [descriptor, arguments, pattern]: [u64; 3],
    ) -> Outcome<u64> {
        let program = Rc::clone(&self.program);
        let members = program.nominal(descriptor)?.arguments_offset;
        let Class { loaded, shape, .. } = Class::read(&program, descriptor)?;
        let (before, after) = shape.metadata_bounds.unwrap_or_default();
        let (before, after) = (8 * u64::from(before), 8 * u64::from(after));
        let flags = self.half(pattern + 8)?;

        let mut partial = pattern + 32;
        let extra = if flags & HAS_EXTRA_DATA == 0 { 0 } else { self.half(partial + 4)? };
        let class = self.permanent(before + after + 8 * ((extra & 0xffff) + (extra >> 16)))? + before;
        if flags & HAS_EXTRA_DATA != 0 {
            self.copy_partial_pattern(class + after, partial)?;
            partial += 8;
        }
        if flags & HAS_IMMEDIATE_MEMBERS != 0 {
            self.copy_partial_pattern(class + members, partial)?;
        }
        if loaded.image.is_macho() {
            let places = self.half(pattern + 24)?;
            self.set_word(class, class + after + 8 * (places >> 16))?;
            self.set_word(class + OBJC_DATA, (class + after + 8 * (places & 0xffff)) | IS_SWIFT)?;
        }
        let header = [self.relative(pattern + 12)?, self.builtin_table("Bo")?.unwrap_or_default()];
        self.set_words(class.wrapping_add_signed(DESTRUCTOR_IN_METADATA), &header)?;
        let (class_flags, destroyer) = (self.half(pattern + 20)?, self.relative(pattern + 16)?);
        let fields = [class_flags, 0, before << 32 | (before + after), descriptor, destroyer];
        self.set_words(self.class_field(class, FLAGS)?, &fields)?;
        self.install_arguments(class, descriptor, arguments).map(|()| class)
    }

    /// `swift_initClassMetadata2`. It gives the superclass, if that must be finished first.
    pub(in crate::run) fn initialize_class(&mut self, arguments: [u64; 5]) -> Outcome<Option<u64>> {
        let [class, flags, field_count, layouts, offsets] = arguments;
        let program = Rc::clone(&self.program);
        let own = Class::of(self, &program, class)?;
        // The compiler leaves this out where the superclass is generic.
        let table = self.builtin_table("Bo")?.unwrap_or_default();
        self.set_word(class.wrapping_add_signed(TABLE_IN_METADATA), table)?;
        let mut whole = Layout { size: OBJECT_HEADER, flags: 7, extra_inhabitants: 0 };
        if let Some(name) = own.shape.superclass {
            let superclass = self.type_at_with(own.loaded.at(name), &Bindings::of_type(self, class)?)?;
            if self.state_of(superclass)? != COMPLETE {
                return Ok(Some(superclass));
            }
            self.set_word(class + 8, superclass)?;
            self.inherit(class, superclass, flags & HAS_STATIC_VTABLE == 0)?;
            whole.size = self.half(self.class_field(superclass, INSTANCE_SIZE)?)?;
            whole.flags = self.half(self.class_field(superclass, ALIGNMENT_MASK)?)? as u32 & 0xff;
        }
        if flags & HAS_STATIC_VTABLE == 0 {
            self.fill_vtable(class, &own)?;
        }
        for (index, field) in (0..).zip(self.layouts_at(layouts, field_count)?) {
            if field.size > 0 || self.word(offsets + 8 * index)? != 0 {
                self.set_word(offsets + 8 * index, whole.append(field))?;
            }
        }
        self.set_half(self.class_field(class, INSTANCE_SIZE)?, whole.size)?;
        self.set_half(self.class_field(class, ALIGNMENT_MASK)?, whole.alignment_mask())?;
        // The library's classes have Linux's layout. A Darwin program reads their size three words further on,
        // where they have a function that is never called.
        if program.is_darwin() && own.loaded.id.is_none() {
            self.set_word(class + IVAR_DESTROYER, self.word(class + INSTANCE_SIZE)?)?;
        }
        if own.loaded.image.is_macho() && program.place(class).is_ok() {
            self.publish_offsets(class, &self.words(offsets, field_count)?)?;
        }
        Ok(None)
    }

    /// Copies each ancestor's generic arguments and field offsets, and perhaps its methods.
    fn inherit(&mut self, class: u64, superclass: u64, with_methods: bool) -> Outcome {
        let program = Rc::clone(&self.program);
        for ancestor in self.lineage(superclass)? {
            let descriptor = self.descriptor_of(ancestor)?.unwrap_or_default();
            let (nominal, read) = (program.nominal(descriptor)?, Class::read(&program, descriptor)?);
            let ClassShape { field_offsets, field_count, .. } = read.shape;
            let parts = [
                (nominal.arguments_offset, nominal.generics.key_arguments()),
                (8 * u64::from(field_offsets), if field_offsets == 0 { 0 } else { field_count.into() }),
                (read.slot(0), if with_methods { read.tables.methods.len() as u64 } else { 0 }),
            ];
            for (offset, words) in parts {
                self.copy_bytes(class + offset, superclass + offset, 8 * words)?;
            }
        }
        Ok(())
    }

    fn fill_vtable(&mut self, class: u64, own: &Class<'_>) -> Outcome {
        for (index, method) in own.tables.methods.iter().enumerate() {
            self.set_word(class + own.slot(index), own.loaded.optional(method.implementation))?;
        }
        let program = Rc::clone(&self.program);
        for ancestor in self.lineage(class)?.into_iter().skip(1) {
            let base = Class::of(self, &program, ancestor)?;
            for it in &own.tables.overrides {
                let overridden = own.loaded.value_of(it.method);
                let mut methods = base.tables.methods.iter();
                if let Some(index) = methods.position(|method| base.loaded.at(method.address) == overridden) {
                    self.set_word(class + base.slot(index), own.loaded.optional(it.implementation))?;
                }
            }
        }
        Ok(())
    }

    /// On Darwin, code finds the fields of a class that is not generic through Objective-C's ivar offsets.
    fn publish_offsets(&mut self, class: u64, offsets: &[u64]) -> Outcome {
        let ivars = self.pointer((self.pointer(class + OBJC_DATA)? & !7) + OBJC_IVARS)?;
        for (index, offset) in (0..).zip(offsets) {
            let variable = self.pointer(ivars + 8 + index * self.half(ivars)?)?;
            if variable != 0 {
                self.cpu.memory.patch(variable, &offset.to_le_bytes())?;
            }
        }
        Ok(())
    }
}
