//! Virtual addresses and pages.

use std::fmt;
use std::ops::Add;

use serde::{Deserialize, Serialize};

/// A virtual address, before any slide. Sums wrap, and a wrong one fails at the next read.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Address(pub u64);

/// The number of a page: an address divided by the page size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Page(pub u64);

/// The size of a page, which is a power of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PageSize {
    log2: u32,
}

impl PageSize {
    /// The size on x86-64 and on most of Linux.
    pub const KIB_4: Self = Self { log2: 12 };
    /// The size on Apple's arm64.
    pub const KIB_16: Self = Self { log2: 14 };

    /// That size, if it is a power of two from 256 bytes to 1 GiB.
    pub fn new(bytes: u64) -> Option<Self> {
        (bytes.is_power_of_two() && (256..=1 << 30).contains(&bytes)).then(|| Self { log2: bytes.ilog2() })
    }

    /// The size in bytes.
    pub fn bytes(self) -> u64 {
        1 << self.log2
    }
}

impl Address {
    /// The address `delta` bytes on, or back.
    #[must_use]
    pub fn offset(self, delta: i64) -> Self {
        Self(self.0.wrapping_add_signed(delta))
    }

    /// How far this lies past `start`, unless it lies before.
    pub fn since(self, start: Self) -> Option<u64> {
        self.0.checked_sub(start.0)
    }

    /// The page that holds it.
    pub fn page(self, size: PageSize) -> Page {
        Page(self.0 >> size.log2)
    }

    /// The inverse of `to_string`, for ids in links.
    pub fn parse(text: &str) -> Option<Self> {
        u64::from_str_radix(text.strip_prefix("0x")?, 16).ok().map(Self)
    }
}

impl Add<u64> for Address {
    type Output = Self;

    fn add(self, bytes: u64) -> Self {
        Self(self.0.wrapping_add(bytes))
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#x}", self.0)
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
