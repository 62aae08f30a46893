//! Bytes, numbers and indexes.

use super::Result;
use crate::Error;

/// A position in the input.
pub(super) struct Cursor<'a> {
    bytes: &'a [u8],
    /// The same, if they are all text, as a symbol's are.
    text: Option<&'a str>,
    pub(super) position: usize,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        Cursor { bytes, text: str::from_utf8(bytes).ok(), position: 0 }
    }

    pub(super) fn error(&self) -> Error {
        Error::Malformed { position: self.position }
    }

    pub(super) fn fail<T>(&self) -> Result<T> {
        Err(self.error())
    }

    pub(super) fn peek(&self) -> Option<u8> {
        self.bytes.get(self.position).copied()
    }

    pub(super) fn byte(&mut self) -> Result<u8> {
        let byte = self.peek().ok_or(self.error())?;
        self.position += 1;
        Ok(byte)
    }

    pub(super) fn eat(&mut self, byte: u8) -> bool {
        self.eat_map(|next| (next == byte).then_some(())).is_some()
    }

    pub(super) fn expect(&mut self, byte: u8) -> Result<()> {
        if self.eat(byte) { Ok(()) } else { self.fail() }
    }

    /// Takes the next byte if `meaning` knows it.
    pub(super) fn eat_map<T>(&mut self, meaning: impl FnOnce(u8) -> Option<T>) -> Option<T> {
        let value = meaning(self.peek()?)?;
        self.position += 1;
        Some(value)
    }

    pub(super) fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        let taken = self.bytes[self.position..].get(..length).ok_or(self.error())?;
        self.position += length;
        Ok(taken)
    }

    pub(super) fn take_text(&mut self, length: usize) -> Result<&'a str> {
        let start = self.position;
        self.take(length)?;
        self.text(start..self.position)
    }

    pub(super) fn take_while(&mut self, wanted: impl Fn(&u8) -> bool) -> Result<&'a str> {
        self.take_text(self.bytes[self.position..].iter().take_while(|byte| wanted(byte)).count())
    }

    pub(super) fn rest(&mut self) -> Result<&'a str> {
        self.take_text(self.bytes.len() - self.position)
    }

    pub(super) fn text(&self, range: std::ops::Range<usize>) -> Result<&'a str> {
        let checked = |range| self.bytes.get(range).and_then(|bytes| str::from_utf8(bytes).ok());
        self.text.map_or_else(|| checked(range.clone()), |text| text.get(range.clone())).ok_or(self.error())
    }

    /// A decimal number, if one comes next.
    pub(super) fn number(&mut self) -> Result<Option<u32>> {
        let mut number = None;
        while let Some(digit) = self.eat_map(|byte| char::from(byte).to_digit(10)) {
            let longer = number.unwrap_or(0u32).checked_mul(10).and_then(|tens| tens.checked_add(digit));
            // The margin lets callers add small constants.
            number = Some(longer.filter(|&number| number < 1 << 31).ok_or(self.error())?);
        }
        Ok(number)
    }

    pub(super) fn natural(&mut self) -> Result<u32> {
        self.number()?.ok_or(self.error())
    }

    /// `_` for 0, and `N_` for N + 1.
    pub(super) fn index(&mut self) -> Result<u32> {
        let index = self.number()?.map_or(0, |number| number + 1);
        self.expect(b'_')?;
        Ok(index)
    }

    /// A length, and that much text.
    pub(super) fn counted_text(&mut self) -> Result<&'a str> {
        match self.natural()? {
            0 => self.fail(),
            length => self.take_text(length as usize),
        }
    }
}
