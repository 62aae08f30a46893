//! The size, alignment and flags of a type, as its value witness table has them (`ABI/ValueWitness.def`).

use crate::run::{Halt, Machine, Outcome};
use crate::swift::sizes::INLINE_BUFFER;
use crate::swift::value_witness::{SIZE_FIELD, TABLE_IN_METADATA, flag};

/// The size of a table with an enum's functions.
const LARGEST_TABLE: u64 = 112;
/// What a type inherits from any of its parts.
const INHERITED: u32 = flag::NOT_TRIVIAL | flag::NOT_BITWISE_TAKABLE | flag::NOT_COPYABLE;

/// A `TypeLayout`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    /// Bytes, without tail padding.
    pub size: u64,
    /// The alignment's mask, and those of [`flag`].
    pub flags: u32,
    /// How many bit patterns are no value.
    pub extra_inhabitants: u32,
}

impl Layout {
    /// The alignment, less one.
    pub fn alignment_mask(self) -> u64 {
        (self.flags & 0xff).into()
    }

    /// The distance between two elements of an array.
    pub fn stride(self) -> u64 {
        self.align(self.size).max(1)
    }

    /// The first offset from there on at which a value can lie.
    pub fn align(self, offset: u64) -> u64 {
        (offset + self.alignment_mask()) & !self.alignment_mask()
    }

    /// Whether copying its bits copies a value.
    pub fn is_trivial(self) -> bool {
        self.flags & flag::NOT_TRIVIAL == 0
    }

    /// Whether an existential holds a value in its own three words.
    pub fn is_inline(self) -> bool {
        self.size <= INLINE_BUFFER && self.alignment_mask() < 8 && self.flags & flag::NOT_BITWISE_TAKABLE == 0
    }

    /// Whether the runtime has yet to work it out.
    pub fn is_incomplete(self) -> bool {
        self.flags & flag::INCOMPLETE != 0
    }

    /// Takes on what a part asks of the whole.
    pub fn absorb(&mut self, part: Self) {
        let mask = self.alignment_mask().max(part.alignment_mask()) as u32;
        self.flags = (self.flags | part.flags) & INHERITED | mask;
    }

    /// Adds a field, and gives its offset.
    pub fn append(&mut self, field: Self) -> u64 {
        let offset = field.align(self.size);
        self.size = offset + field.size;
        self.extra_inhabitants = self.extra_inhabitants.max(field.extra_inhabitants);
        self.absorb(field);
        offset
    }

    /// The layout of a struct or tuple, and the offset of each field.
    pub fn of_fields(fields: &[Self]) -> (Self, Vec<u64>) {
        let mut whole = Self::default();
        let offsets = fields.iter().map(|field| whole.append(*field)).collect();
        (whole, offsets)
    }
}

impl Machine {
    /// The value witness table of a type.
    pub fn witness_table_of(&self, ty: u64) -> Outcome<u64> {
        self.pointer(ty.wrapping_add_signed(TABLE_IN_METADATA))
    }

    /// The layout of a type.
    pub fn layout(&self, ty: u64) -> Outcome<Layout> {
        self.layout_at(self.witness_table_of(ty)? + SIZE_FIELD as u64)
    }

    pub(in crate::run) fn layout_at(&self, address: u64) -> Outcome<Layout> {
        let (size, rest) = (self.word(address)?, self.word(address.wrapping_add(16))?);
        if size > u32::MAX.into() {
            return Err(Halt::unmodelled(format_args!("a type of {size} bytes")));
        }
        Ok(Layout { size, flags: rest as u32, extra_inhabitants: (rest >> 32) as u32 })
    }

    /// The layouts that an array of pointers leads to.
    pub(in crate::run) fn layouts_at(&self, array: u64, count: u64) -> Outcome<Vec<Layout>> {
        self.words(array, count)?.into_iter().map(|layout| self.layout_at(layout)).collect()
    }

    pub(in crate::run) fn write_layout(&mut self, address: u64, layout: Layout) -> Outcome {
        let flags = layout.flags & !flag::NOT_INLINE | if layout.is_inline() { 0 } else { flag::NOT_INLINE };
        let rest = u64::from(layout.extra_inhabitants) << 32 | u64::from(flags);
        self.set_words(address, &[layout.size, layout.stride(), rest])
    }

    /// Gives a type its own copy of its table, with that layout. It returns the copy.
    pub(in crate::run) fn set_layout(&mut self, ty: u64, mut layout: Layout) -> Outcome<u64> {
        let (pattern, table) = (self.witness_table_of(ty)?, self.permanent(LARGEST_TABLE)?);
        let is_enum = self.layout(ty)?.flags & flag::HAS_ENUM_FUNCTIONS;
        self.copy_bytes(table, pattern, if is_enum == 0 { SIZE_FIELD as u64 } else { LARGEST_TABLE })?;
        layout.flags = layout.flags & !flag::HAS_ENUM_FUNCTIONS | is_enum;
        self.write_layout(table + SIZE_FIELD as u64, layout)?;
        if self.descriptor_of(ty)?.is_some_and(|it| self.program.library.range.contains(&it)) {
            self.adapt_table(table)?;
        }
        self.set_word(ty.wrapping_add_signed(TABLE_IN_METADATA), table).map(|()| table)
    }
}
