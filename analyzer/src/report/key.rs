//! What matches a function between two builds, in six characters.

use serde::{Deserialize, Serialize};

const DIGITS: &[u8; 64] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz-_";

/// The top 36 bits of a hash of a function's full name. Saved reports hold these, so a change to the hash,
/// or to how the demangler prints a `Stable` name, makes functions look new to every baseline.
///
/// Among a million names a handful share a key, and are then matched like any repeated name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Key(u64);

impl Key {
    /// How many characters one takes.
    pub const LENGTH: usize = 6;

    /// The key of a name. The hash is 64-bit FNV-1a, with one more round so that the last byte reaches the
    /// top.
    pub fn of(name: &str) -> Self {
        let round = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        Self(name.bytes().chain([0]).fold(0xcbf2_9ce4_8422_2325, round) >> (64 - 6 * Self::LENGTH))
    }

    /// Its characters.
    pub fn digits(self) -> impl Iterator<Item = char> {
        (0..Self::LENGTH).rev().map(move |place| char::from(DIGITS[(self.0 >> (6 * place) & 63) as usize]))
    }

    /// The key that these characters spell.
    pub fn parse(text: &[u8]) -> Option<Self> {
        let add = |key: u64, byte| Some(key << 6 | memchr::memchr(byte, DIGITS)? as u64);
        (text.len() == Self::LENGTH).then(|| text.iter().copied().try_fold(0, add))?.map(Self)
    }
}

impl From<Key> for String {
    fn from(key: Key) -> Self {
        key.digits().collect()
    }
}

impl TryFrom<String> for Key {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::parse(text.as_bytes()).ok_or("a key is six letters, digits, - or _")
    }
}
