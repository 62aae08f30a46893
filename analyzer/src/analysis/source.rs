//! Where an image's code is in the user's own source, if the image or its dSYM has DWARF.

use std::cell::OnceCell;
use std::ops::Range;

use swiftscope_model::SourceLine;

use crate::code::Lines;
use crate::image::{Address, Image};
use crate::{Binary, Error, Part, Result};

/// Where the function that starts at an address is declared.
pub fn of_function(binary: &Binary, start: Address) -> Option<SourceLine> {
    ask(binary, |lines, debug| lines.of_function(debug, start))
}

/// The line of an instruction: in library code that was inlined, the line that uses it.
pub fn of_site(binary: &Binary, site: Address) -> Option<SourceLine> {
    through_inlining(binary, site).into_iter().next()
}

/// That line, and then each that it is inlined at.
pub fn through_inlining(binary: &Binary, site: Address) -> Vec<SourceLine> {
    ask(binary, |lines, debug| lines.of_instruction(debug, site))
}

/// Where the prologue of the function with that code ends.
pub fn body_of(binary: &Binary, code: &Range<Address>) -> Option<Address> {
    ask(binary, |lines, debug| lines.body_of(debug, code))
}

fn ask<T: Default>(binary: &Binary, question: impl FnOnce(&Lines, &Image) -> Result<T>) -> T {
    let Some(debug) = binary.names.debug_image() else { return T::default() };
    let report =
        |error: Error| binary.note_problem_in(Part::Lines, format!("the lines in the DWARF: {error}"));
    let lines = binary.shared::<OnceCell<Lines>>();
    let lines = lines.get_or_init(|| Lines::index(debug, report).map_err(report).unwrap_or_default());
    question(lines, debug).map_err(report).unwrap_or_default()
}
