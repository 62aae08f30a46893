//! Identifiers, operator names and discriminators.

use super::{Parser, Result, punycode};
use crate::tree::Id;
use crate::{Error, Fixity, Kind};

/// One word for each letter.
const MAX_WORDS: usize = 26;
/// Repeating a long word must not build text without bound.
const MAX_IDENTIFIER: usize = 1 << 16;

impl<'a> Parser<'a> {
    pub(super) fn identifier(&mut self) -> Result<Id> {
        if !self.input.eat(b'0') {
            let text = self.spelled_part()?;
            return self.tree.add_text(Kind::Identifier, text);
        }
        let text =
            if self.input.eat(b'0') { self.punycode_identifier()? } else { self.abbreviated_identifier()? };
        self.tree.add_text(Kind::Identifier, &text)
    }

    fn punycode_identifier(&mut self) -> Result<String> {
        let length = self.input.natural()?;
        self.input.eat(b'_');
        punycode::decode(self.input.take_text(length as usize)?).ok_or(self.input.error())
    }

    /// Spelled parts and references to earlier words. A capital is the last reference.
    fn abbreviated_identifier(&mut self) -> Result<String> {
        let mut text = String::with_capacity(64);
        loop {
            let Some(letter) = self.input.eat_map(|byte| byte.is_ascii_alphabetic().then_some(byte)) else {
                text.push_str(self.spelled_part()?);
                continue;
            };
            self.note_words();
            let word =
                self.words.get(usize::from(letter.to_ascii_lowercase() - b'a')).ok_or(self.input.error())?;
            text.push_str(self.input.text(word.clone())?);
            if text.len() > MAX_IDENTIFIER {
                return Err(Error::TooComplex);
            }
            if letter.is_ascii_uppercase() {
                if !self.input.eat(b'0') {
                    text.push_str(self.spelled_part()?);
                }
                return Ok(text);
            }
        }
    }

    fn spelled_part(&mut self) -> Result<&'a str> {
        let text = self.input.counted_text()?;
        self.unsplit.push((text, self.input.position - text.len()));
        Ok(text)
    }

    fn note_words(&mut self) {
        let mut unsplit = std::mem::take(&mut self.unsplit);
        unsplit.drain(..).for_each(|(text, base)| self.split(text.as_bytes(), base));
        self.unsplit = unsplit;
    }

    /// A word starts at neither a digit nor `_`, and ends before `_` or a capital that follows no capital.
    fn split(&mut self, text: &[u8], base: usize) {
        self.words.reserve(MAX_WORDS - self.words.len());
        let mut start = 0;
        while start < text.len() && self.words.len() < MAX_WORDS {
            if text[start] == b'_' || text[start].is_ascii_digit() {
                start += 1;
                continue;
            }
            let ends_word = |pair: &[u8]| {
                pair[1] == b'_' || (pair[1].is_ascii_uppercase() && !pair[0].is_ascii_uppercase())
            };
            let end =
                text[start..].windows(2).position(ends_word).map_or(text.len(), |last| start + last + 1);
            if end - start > 1 {
                self.words.push(base + start..base + end);
            }
            start = end;
        }
    }

    /// After `o`.
    pub(super) fn operator_name(&mut self) -> Result<Id> {
        let letters = self.pop_identifier()?;
        let fixity = self.input.eat_map(fixity).ok_or(self.input.error())?;
        let text =
            operator_text(self.tree.node(letters).text().unwrap_or_default()).ok_or(self.input.error())?;
        self.tree.add_text(Kind::Operator(fixity), &text)
    }

    /// After `L`.
    pub(super) fn discriminated_name(&mut self) -> Result<Id> {
        if self.input.eat(b'L') {
            let discriminator = self.pop_identifier()?;
            let name = self.pop_name()?;
            return self.tree.add(Kind::PrivateName, &[name, discriminator]);
        }
        if self.input.eat(b'l') {
            let discriminator = self.pop_identifier()?;
            return self.tree.add(Kind::PrivateName, &[Id::ABSENT, discriminator]);
        }
        let kind = match self.input.eat_map(|byte| matches!(byte, b'a'..=b'j' | b'A'..=b'J').then_some(byte))
        {
            Some(letter) => Kind::RelatedName(letter.into()),
            None => Kind::LocalName(self.input.index()?),
        };
        let name = self.pop_name()?;
        self.tree.add(kind, &[name])
    }
}

pub(super) fn fixity(code: u8) -> Option<Fixity> {
    match code {
        b'p' => Some(Fixity::Prefix),
        b'i' => Some(Fixity::Infix),
        b'P' => Some(Fixity::Postfix),
        _ => None,
    }
}

pub(super) fn operator_text(letters: &str) -> Option<String> {
    let character = |letter| match letter {
        'a' => Some('&'),
        'c' => Some('@'),
        'd' => Some('/'),
        'e' => Some('='),
        'g' => Some('>'),
        'l' => Some('<'),
        'm' => Some('*'),
        'n' => Some('!'),
        'o' => Some('|'),
        'p' => Some('+'),
        'q' => Some('?'),
        'r' => Some('%'),
        's' => Some('-'),
        't' => Some('~'),
        'x' => Some('^'),
        'z' => Some('.'),
        other => (!other.is_ascii()).then_some(other),
    };
    letters.chars().map(character).collect()
}
