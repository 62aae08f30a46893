//! The door to an image's code.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::callee::Resolved;
use super::flow::Flow;
use super::op::{Instruction, Line, Op};
use super::outlined::Fragment;
use super::{Bounds, Machine, Trace};
use crate::image::{Address, Image, Section, Symbols};

/// Far more than compilers make of one function, and what bounds the memory of a pass.
const MOST_FUNCTION_BYTES: u64 = 4 << 20;

/// A pass over all the code keeps only about this much of it in memory.
const RESIDENT_CODE_BYTES: u64 = 8 << 20;

/// Why nothing is known about a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Undecodable {
    /// Some of its bytes are no instruction.
    #[error("the bytes at {0} are not a known instruction")]
    Bytes(Address),
    /// Control runs into what the linker marks as data.
    #[error("its code runs into data at {0}")]
    Data(Address),
    /// The linker lists it among the functions, but another function jumps through it.
    #[error("it is the jump table of another function, not code")]
    JumpTable,
    /// The file does not hold its bytes in the clear.
    #[error("its code is encrypted or not in the file")]
    Missing,
    /// It is too large, or its values do not settle.
    #[error("it is too large or too tangled to follow")]
    Tangled,
}

/// Traces the functions of one image. It remembers what calls lead to, so keep one for a run of functions.
pub struct Decoder<'a> {
    /// The image.
    pub image: &'a Image,
    /// Its instruction set and calling convention.
    pub machine: &'static Machine,
    /// Its functions.
    pub bounds: &'a Bounds,
    /// Its names.
    pub symbols: Option<&'a Symbols>,
    pub(super) callees: FxHashMap<Address, Resolved<'a>>,
    /// By their depth too, so that a trace does not depend on which were made before it.
    pub(super) fragments: FxHashMap<(Address, u8), Option<Arc<Fragment>>>,
    own_lines: Vec<Line>,
    /// Where it was when it last let go of the code that it had read.
    released_at: Address,
}

impl<'a> Decoder<'a> {
    /// A decoder for the functions within those bounds.
    pub fn new(image: &'a Image, symbols: Option<&'a Symbols>, bounds: &'a Bounds) -> Self {
        Self {
            image,
            machine: Machine::of(image.arch),
            bounds,
            symbols,
            callees: FxHashMap::default(),
            fragments: FxHashMap::default(),
            own_lines: Vec::new(),
            released_at: image.base,
        }
    }

    /// Traces the function at that position of the bounds.
    pub fn trace(&mut self, function: usize) -> Result<Trace<'a>, Undecodable> {
        let mut trace = Trace::default();
        self.retrace(function, &mut trace).map(|()| trace)
    }

    /// Traces the function that starts at an address, if one does and can be decoded.
    pub fn trace_at(&mut self, start: Address) -> Option<Trace<'a>> {
        self.trace(self.bounds.starting_at(start)?).ok()
    }

    /// Traces the function at that position, reusing the memory of an earlier trace.
    pub fn retrace(&mut self, function: usize, trace: &mut Trace<'a>) -> Result<(), Undecodable> {
        let range = self.bounds.range(function);
        if range.start.since(self.released_at) > Some(RESIDENT_CODE_BYTES) {
            self.released_at = range.start;
            self.image.section_at(range.start).into_iter().for_each(Section::release);
            // Most callees are near their callers, and a small table is quicker to search.
            self.callees.clear();
            self.fragments.clear();
        }
        trace.lines.clear();
        trace.blocks.clear();
        let mut own = std::mem::take(&mut self.own_lines);
        own.clear();
        self.lower(&range, &mut own)?;
        self.splice(&own, &range, 0, &mut trace.lines);
        self.own_lines = own;
        Flow::run(self, trace, range)
    }

    /// The instructions in a range, as text.
    pub fn disassemble(&self, range: Range<Address>) -> Vec<Instruction> {
        let runs = self.runs(&range).map(|(run, _)| run);
        runs.flat_map(|run| (self.machine.disassemble)(self.bytes(&run).unwrap_or_default(), run.start))
            .collect()
    }

    pub(super) fn name_at(&self, address: Address) -> Option<&'a str> {
        self.symbols?.first_at(address)
    }

    /// Whether a symbol is at an address.
    pub fn has_name_at(&self, address: Address) -> bool {
        self.symbols.is_some_and(|symbols| symbols.has_any_at(address))
    }

    fn bytes(&self, range: &Range<Address>) -> Result<&'a [u8], Undecodable> {
        let size = range
            .end
            .since(range.start)
            .filter(|size| *size <= MOST_FUNCTION_BYTES)
            .ok_or(Undecodable::Tangled)?;
        self.image.at(range.start).and_then(|mut reader| reader.bytes(size)).map_err(|_| Undecodable::Missing)
    }

    /// The runs of instructions in a range, and whether data follows each.
    fn runs(&self, range: &Range<Address>) -> impl Iterator<Item = (Range<Address>, bool)> + use<'a> {
        let (mut next, end) = (range.start, range.end);
        let data = &self.bounds.data[self.bounds.data.partition_point(|data| data.start < next)..];
        let data = data.iter().take_while(move |data| data.start < end).map(Some).chain([None]);
        data.map(move |data| {
            let run = next..data.map_or(end, |data| data.start).max(next);
            next = data.map_or(end, |data| data.end.clamp(next, end));
            (run, data.is_some())
        })
    }

    pub(super) fn lower(&self, range: &Range<Address>, lines: &mut Vec<Line>) -> Result<(), Undecodable> {
        self.bytes(range)?;
        for (run, ends_in_data) in self.runs(range) {
            if !run.is_empty() {
                let bytes = self.bytes(&run)?;
                if let Err(address) = (self.machine.lower)(bytes, run.start, lines) {
                    let rest = bytes.get((address.0 - run.start.0) as usize..).unwrap_or_default();
                    // Linkers pad with zeros, of which x86-64 can be left with half an instruction.
                    if rest.iter().any(|byte| *byte != 0) || lines.is_empty() {
                        return Err(Undecodable::Bytes(address));
                    }
                }
            }
            if ends_in_data {
                lines.push(Line { op: Op::Data, address: run.end, site: run.end });
            }
        }
        Ok(())
    }
}
