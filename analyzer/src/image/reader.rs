//! The one bounds-checked reader of an image's contents.

use super::{Address, Image, Pointer};
use crate::{Error, Result};

/// A cursor that stops at the end of its section. Copy it to read ahead.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    image: &'a Image,
    address: Address,
    rest: &'a [u8],
}

impl<'a> Reader<'a> {
    pub(super) fn new(image: &'a Image, address: Address, rest: &'a [u8]) -> Self {
        Self { image, address, rest }
    }

    /// The address of the next byte.
    pub fn address(&self) -> Address {
        self.address
    }

    /// The bytes from here to the end of the section.
    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    /// The next `count` bytes.
    pub fn bytes(&mut self, count: u64) -> Result<&'a [u8]> {
        let split = usize::try_from(count).ok().and_then(|count| self.rest.split_at_checked(count));
        let (taken, rest) = split.ok_or(Error::OutOfBounds(self.address + self.rest.len() as u64))?;
        self.address = self.address + count;
        self.rest = rest;
        Ok(taken)
    }

    /// Passes over `count` bytes.
    pub fn skip(&mut self, count: u64) -> Result<&mut Self> {
        self.bytes(count)?;
        Ok(self)
    }

    /// Passes over padding, up to a multiple of `alignment`.
    pub fn align(&mut self, alignment: u64) -> Result<&mut Self> {
        self.skip(self.address.0.wrapping_neg() % alignment)
    }

    /// Passes over `count` records of `size` bytes, and gives a reader for each. An absurd count fails here.
    pub fn records(
        &mut self,
        count: u32,
        size: u32,
    ) -> Result<impl ExactSizeIterator<Item = Self> + use<'a>> {
        let (image, start) = (self.image, self.address);
        let table = self.bytes(u64::from(count) * u64::from(size))?;
        let size = size.max(1) as usize;
        let records = table.chunks_exact(size).enumerate();
        Ok(records.map(move |(index, record)| Self::new(image, start + (index * size) as u64, record)))
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let mut array = [0; N];
        array.copy_from_slice(self.bytes(N as u64)?);
        Ok(array)
    }

    /// A byte.
    pub fn u8(&mut self) -> Result<u8> {
        self.array().map(u8::from_le_bytes)
    }

    /// Two bytes.
    pub fn u16(&mut self) -> Result<u16> {
        self.array().map(u16::from_le_bytes)
    }

    /// Four bytes.
    pub fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    /// Four bytes, signed.
    pub fn i32(&mut self) -> Result<i32> {
        self.array().map(i32::from_le_bytes)
    }

    /// Eight bytes that are not a pointer.
    pub fn u64(&mut self) -> Result<u64> {
        self.array().map(u64::from_le_bytes)
    }

    /// An 8-byte pointer, with its fixup or relocation applied. Tag bits stay in the address.
    pub fn pointer(&mut self) -> Result<Pointer<'a>> {
        let slot = self.address;
        self.image.resolve(slot, self.u64()?)
    }

    /// NUL-terminated text.
    pub fn text(&mut self) -> Result<&'a str> {
        let text = super::c_string(self.rest);
        let text =
            text.ok_or_else(|| Error::malformed(format!("the name at {} is not text", self.address)))?;
        self.skip(text.len() as u64 + 1)?;
        Ok(text)
    }

    /// A 4-byte offset from its own address; none if it is zero.
    pub fn relative(&mut self) -> Result<Option<Address>> {
        Ok(self.relative_tagged(0)?.0)
    }

    /// A relative pointer that must not be null.
    pub fn required_relative(&mut self) -> Result<Address> {
        let field = self.address;
        self.relative()?.ok_or_else(|| Error::malformed(format!("the pointer at {field} is null")))
    }

    /// A relative pointer whose bits in `mask` are a tag, and that tag.
    pub fn relative_tagged(&mut self, mask: i32) -> Result<(Option<Address>, u8)> {
        let field = self.address;
        let value = self.i32()?;
        let offset = value & !mask;
        Ok(((offset != 0).then(|| field.offset(offset.into())), (value & mask) as u8))
    }

    /// A relative pointer that leads to its target or, if bit 0 is set, to a slot that holds it.
    pub fn indirectable(&mut self) -> Result<Pointer<'a>> {
        Ok(self.indirectable_tagged(0)?.0)
    }

    /// An indirectable pointer whose bits in `mask` are a tag, and that tag.
    pub fn indirectable_tagged(&mut self, mask: i32) -> Result<(Pointer<'a>, u8)> {
        let (target, tag) = self.relative_tagged(mask | 1)?;
        let pointer = match target {
            None => Pointer::Null,
            Some(slot) if tag & 1 == 1 => self.image.pointer(slot)?,
            Some(target) => Pointer::Local(target),
        };
        Ok((pointer, tag & !1))
    }
}
