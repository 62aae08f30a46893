//! The pieces of code that a linker moves as one, and where it puts them when an order file lists some.
//!
//! A linked image keeps neither the bounds nor the alignment of its pieces, so without a link map both are read
//! from how its functions are spaced.

use std::ops::Range;

use crate::Binary;
use crate::code::Bounds;
use crate::image::{Address, Image};

/// What compilers align an x86-64 function to, unless they optimize for size.
const X86_ALIGNMENT: u64 = 16;
const ARM_ALIGNMENT: u64 = 4;

/// One function in 16 ends where the next begins, so a longer run without padding is no accident.
const MOST_UNPADDED: usize = 4;

/// A function in Mach-O. In ELF a section of an object file, which may hold many.
struct Atom {
    bytes: Range<Address>,
    alignment: u64,
}

/// An image's code, by address.
pub struct Atoms(Vec<Atom>);

/// What lies between a function of an ELF and the one before it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Padding {
    None,
    /// The assembler's, so the two share a section.
    Nops,
    /// LLD's, so a section begins here.
    Traps,
    /// It opens a section of the image.
    Start,
}

impl Atoms {
    /// With each function on its own: any Mach-O, or an ELF that is compiled with function sections.
    pub fn of_functions(image: &Image, bounds: &Bounds) -> Self {
        let atom = |index| Atom { bytes: bounds.range(index), alignment: alignment(image, bounds, index) };
        Self((0..bounds.len()).map(atom).collect())
    }

    /// As the link map has them, or else with the functions joined that are seen to share a section.
    pub fn as_built(Binary { image, names, .. }: &Binary, bounds: &Bounds) -> Self {
        if let Some(sections) = names.code_sections() {
            let within = sections
                .iter()
                .filter(|it| image.section_at(it.bytes.start).is_some_and(|own| it.bytes.end <= own.end()));
            return Self(
                within.map(|it| Atom { bytes: it.bytes.clone(), alignment: it.alignment }).collect(),
            );
        }
        let functions = Self::of_functions(image, bounds);
        if image.is_macho() {
            return functions;
        }
        let paddings: Vec<_> = (0..bounds.len()).map(|index| padding(image, bounds, index)).collect();
        // Other linkers pad between sections as the assembler does within them.
        if !paddings.contains(&Padding::Traps) {
            return functions;
        }
        let mut atoms = Vec::<Atom>::new();
        for (function, shares) in functions.0.into_iter().zip(shares_section(&paddings, image, bounds)) {
            match atoms.last_mut().filter(|_| shares) {
                Some(last) => {
                    last.bytes.end = function.bytes.end;
                    last.alignment = last.alignment.max(function.alignment);
                }
                None => atoms.push(function),
            }
        }
        Self(atoms)
    }

    fn holding(&self, address: Address) -> Option<usize> {
        let index = self.0.partition_point(|atom| atom.bytes.start <= address).checked_sub(1)?;
        self.0[index].bytes.contains(&address).then_some(index)
    }

    /// All that moves with the code at an address.
    pub fn around(&self, address: Address) -> Option<Range<Address>> {
        Some(self.0[self.holding(address)?].bytes.clone())
    }

    /// Links again: each section opens with the atoms that hold the `listed` addresses, and the rest follow.
    pub fn ordered(&self, image: &Image, listed: impl Iterator<Item = Address>) -> Ordered<'_> {
        let mut cursors: Vec<_> = image.sections().iter().map(|section| section.address).collect();
        let mut starts = vec![None; self.0.len()];
        for index in listed.filter_map(|address| self.holding(address)).chain(0..self.0.len()) {
            let Atom { bytes, alignment } = &self.0[index];
            let section = image.sections().partition_point(|section| section.address <= bytes.start);
            if let (Some(section), None) = (section.checked_sub(1), starts[index]) {
                let start = Address(cursors[section].0.checked_next_multiple_of(*alignment).unwrap_or(0));
                cursors[section] = start + bytes.end.since(bytes.start).unwrap_or(0);
                starts[index] = Some(start);
            }
        }
        Ordered { atoms: self, starts }
    }
}

/// Where one link puts each atom.
pub struct Ordered<'a> {
    atoms: &'a Atoms,
    starts: Vec<Option<Address>>,
}

impl Ordered<'_> {
    /// Where a function goes.
    pub fn place(&self, function: &Range<Address>) -> Range<Address> {
        let shift = self
            .atoms
            .holding(function.start)
            .and_then(|index| Some(self.starts[index]?.0.wrapping_sub(self.atoms.0[index].bytes.start.0)));
        function.start + shift.unwrap_or(0)..function.end + shift.unwrap_or(0)
    }
}

/// The bytes between a function and the one before it in its section.
fn gap_before(image: &Image, bounds: &Bounds, index: usize) -> Option<Range<Address>> {
    let (before, start) = (bounds.range(index.checked_sub(1)?), bounds.range(index).start);
    image.section_at(start)?.contains(before.start).then_some(before.end..start)
}

fn alignment(image: &Image, bounds: &Bounds, index: usize) -> u64 {
    let start = bounds.range(index).start.0;
    let mut neighbours = index.saturating_sub(1)..bounds.len().min(index + 2);
    let usual = match image.arch.is_arm() {
        true => ARM_ALIGNMENT,
        false if neighbours.all(|it| bounds.range(it).start.0.is_multiple_of(X86_ALIGNMENT)) => X86_ALIGNMENT,
        false => 1,
    };
    let gap = gap_before(image, bounds, index).and_then(|gap| gap.end.since(gap.start)).unwrap_or(0);
    let padded_to = gap.saturating_add(1).checked_next_power_of_two().unwrap_or(1);
    // Padding that ends on such a boundary may be much shorter than the alignment.
    let padded_to = if gap > 0 && !image.arch.is_arm() { padded_to.max(X86_ALIGNMENT) } else { padded_to };
    usual.max(padded_to).min(1 << start.trailing_zeros().min(63))
}

fn padding(image: &Image, bounds: &Bounds, index: usize) -> Padding {
    let Some(gap) = gap_before(image, bounds, index) else { return Padding::Start };
    let bytes =
        image.at(gap.start).and_then(|mut reader| reader.bytes(gap.end.since(gap.start).unwrap_or(0)));
    match (bytes.unwrap_or_default(), image.arch.is_arm()) {
        ([.., 0xcc], false) | ([.., 0xd4], true) => Padding::Traps,
        ([0x90 | 0x66 | 0x0f, ..], false) | ([0x1f, 0x20, 0x03, 0xd5, ..], true) => Padding::Nops,
        _ => Padding::None,
    }
}

/// For each function, whether it is in the section of the one before it. Without padding, that on either side decides.
fn shares_section(paddings: &[Padding], image: &Image, bounds: &Bounds) -> Vec<bool> {
    let mut shares = Vec::new();
    for run in paddings.chunk_by(|_, next| *next == Padding::None) {
        let first = shares.len();
        let [nops_before, nops_after] =
            [first, first + run.len()].map(|at| paddings.get(at) == Some(&Padding::Nops));
        shares.push(nops_before);
        shares.extend((1..run.len()).map(|offset| {
            // Code that is not aligned is seldom padded, so the nearest padding says nothing of it.
            let is_aligned =
                !image.arch.is_arm() && bounds.range(first + offset).start.0.is_multiple_of(X86_ALIGNMENT);
            let is_near =
                nops_before && offset < MOST_UNPADDED || nops_after && run.len() - offset < MOST_UNPADDED;
            is_aligned && (is_near || nops_before && nops_after)
        }));
    }
    shares
}
