//! Which functions each function calls or takes the address of.

use swiftscope_model::ImageId;

use crate::image::Address;

/// How a function uses another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    /// It calls it.
    Call,
    /// It jumps to it, once its own frame is gone.
    TailCall,
    /// It forms its address, or that of a record that stands for it.
    Address,
}

/// All uses of one kind that a function makes of another.
#[derive(Clone, Copy, Debug)]
pub struct Reference {
    to: u32,
    /// What kind they are.
    pub kind: Use,
    /// How many there are.
    pub sites: u16,
}

impl Reference {
    /// The position of the function that is used.
    pub fn to(self) -> usize {
        self.to as usize
    }
}

/// A call to a function of another of the app's images.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImportedCall {
    /// The position of the function that makes it.
    pub from: usize,
    /// The image that defines the callee.
    pub image: ImageId,
    /// Where the callee starts there.
    pub address: Address,
    /// Whether it is a jump.
    pub kind: Use,
}

/// The references of every function, in one array.
#[derive(Default)]
pub struct References {
    ends: Vec<u32>,
    all: Vec<Reference>,
    /// By the position of the caller.
    pub imported: Vec<ImportedCall>,
}

impl References {
    /// Those of the function at that position, by the position of what they refer to.
    pub fn of(&self, function: usize) -> &[Reference] {
        let start = function.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.all[start as usize..self.ends[function] as usize]
    }

    /// The calls that the function at that position makes to the app's other images.
    pub fn imported_by(&self, function: usize) -> &[ImportedCall] {
        let rest = &self.imported[self.imported.partition_point(|call| call.from < function)..];
        &rest[..rest.partition_point(|call| call.from == function)]
    }

    /// Takes those of the functions that follow.
    pub(super) fn append(&mut self, next: Self) {
        let before = self.all.len() as u32;
        self.ends.extend(next.ends.iter().map(|end| before + end));
        self.all.extend(next.all);
    }

    /// Takes the uses that the next function makes.
    pub(super) fn push(&mut self, uses: &mut Vec<(usize, Use)>) {
        tiny_sort::unstable::sort(uses);
        self.all.extend(uses.chunk_by(PartialEq::eq).map(|same| Reference {
            to: same[0].0 as u32,
            kind: same[0].1,
            sites: same.len().try_into().unwrap_or(u16::MAX),
        }));
        self.ends.push(self.all.len() as u32);
        uses.clear();
    }
}
