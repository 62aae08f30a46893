//! What many scenes draw: objects, containers, frames, tables and code.

use swiftscope_model::{Hue, Known, Link, format};

use super::{BlockDraft, CellDraft, SceneBuilder, block, cell};
use crate::analysis::layout::{Container, INLINE_BUFFER, Layout, Part, WORD};
use crate::image::Address;

/// The counter of allocations on the heap.
pub const ALLOCATIONS: &str = "Allocations";
/// The counter of retains.
pub const RETAINS: &str = "Retains";
/// How many words an existential's inline buffer has.
pub const BUFFER_WORDS: u64 = INLINE_BUFFER / WORD;

/// The id of a block's row.
pub fn row(block: &str, index: impl std::fmt::Display) -> String {
    format!("{block}.{index}")
}

/// The first word of an object, `isa`, which points at its class or other metadata.
pub fn isa(metadata: Option<Address>) -> CellDraft {
    let isa = cell("isa", "isa", Hue::Metadata).word(0);
    match metadata {
        Some(address) => isa.value(address.to_string()).known(Known::Read),
        None => isa.known(Known::Modelled),
    }
}

/// The cell `count`, with one reference counted.
pub fn retain_count(label: &str) -> CellDraft {
    cell("count", label, Hue::Reference).value("1").known(Known::Modelled)
}

/// A Swift object as far as its header. It is read from the binary if its metadata is.
pub fn object(id: &str, title: impl Into<String>, metadata: Option<Address>) -> BlockDraft {
    let known = if metadata.is_some() { Known::Read } else { Known::Modelled };
    block(id, title, known).cells([isa(metadata), retain_count("retain count").word(1)])
}

/// The three empty words of an inline buffer: `0`, `1` and `2`.
pub fn buffer() -> impl Iterator<Item = CellDraft> {
    (0..BUFFER_WORDS).map(|index| cell(index, "buffer", Hue::Padding).word(index))
}

/// An existential: a buffer and `type`, or the reference `0`, and then `table0` and so on for `protocols`.
pub fn container(id: &str, title: &str, container: Container, protocols: &[&str]) -> BlockDraft {
    let mut words: Vec<_> = match container {
        Container::Opaque => buffer().chain([cell("type", "type", Hue::Metadata)]).collect(),
        _ => vec![cell(0, "reference", Hue::Reference)],
    };
    let tables = protocols.iter().enumerate().filter(|_| container != Container::Error);
    words.extend(
        tables.map(|(index, name)| cell(format!("table{index}"), "table", Hue::Metadata).value(*name)),
    );
    let size = format::bytes(words.len() as u64 * WORD);
    block(id, title, Known::Computed).note(size).cells(words.into_iter().zip(0..).map(|(it, at)| it.word(at)))
}

/// Writes the names of a value's parts into the words of a buffer that they lie in.
pub fn store_inline(stage: &mut SceneBuilder, buffer: &str, parts: &[Part]) {
    for index in 0..BUFFER_WORDS {
        let overlaps = |(offset, size): (u64, u64)| {
            offset < (index + 1) * WORD && offset.saturating_add(size) > index * WORD && size > 0
        };
        let values = parts.iter().filter(|part| part.layout().is_some());
        let inside: Vec<_> = values.filter(|part| part.offset.zip(part.size).is_none_or(overlaps)).collect();
        let names: Vec<_> = inside.iter().map(|part| part.name.as_str()).collect();
        match inside.first() {
            Some(first) => stage.store(&row(buffer, index), names.join(", "), first.hue()),
            None => stage.set(&row(buffer, index), "unused"),
        };
    }
}

/// Makes the first word of a buffer a pointer to a value that did not fit.
pub fn store_pointer(stage: &mut SceneBuilder, buffer: &str, value: &str, hue: Hue) {
    stage.store(&row(buffer, 0), value, hue);
    (1..BUFFER_WORDS).for_each(|index| _ = stage.set(&row(buffer, index), "unused"));
}

/// The two words of a function value: `code` and `context`.
pub fn function_value(id: &str, title: &str) -> BlockDraft {
    let words =
        [cell("code", "function", Hue::Code).word(0), cell("context", "context", Hue::Reference).word(1)];
    block(id, title, Known::Computed).cells(words)
}

/// The frame of a function that is handed a context in a register, which is the cell `context`.
pub fn frame(id: &str, name: &str, known: Known, register: &str, hue: Hue) -> BlockDraft {
    block(id, name, known).cell(cell("context", "context", hue).margin(register).known(Known::Computed))
}

/// A function's code, as the one cell `entry`.
pub fn function(id: &str, name: &str, location: &str, known: Known, link: Option<Link>) -> BlockDraft {
    block(id, name, known).cell(cell("entry", location, Hue::Code).link(link))
}

/// A record of the runtime's, such as metadata or a witness table, which the file has if it has an address.
pub fn record(id: &str, title: String, address: Option<Address>) -> BlockDraft {
    match address {
        Some(address) => block(id, title, Known::Read).note(address),
        None => block(id, title, Known::Modelled).note("made at run time"),
    }
}

/// A cell that says a value's type and leads to it.
pub fn typed(cell: CellDraft, layout: &Layout) -> CellDraft {
    cell.value(&*layout.name).link(layout.link())
}

/// A cell, put where a part is.
pub fn placed(cell: CellDraft, part: &Part) -> CellDraft {
    cell.at(part.offset).bytes(part.size).known(part.known)
}

/// One cell that stands for a run of them, such as `12 more slots`, if there are any.
pub fn folded(key: impl std::fmt::Display, count: usize, noun: &str, hue: Hue) -> Option<CellDraft> {
    let label = format!("… {}", format::counted(count as u64, &format!("more {noun}")));
    (count > 0).then(|| cell(key, label, hue))
}

/// The rows of a table within `reach` of the one at `focus`, with the rest folded.
pub fn table(
    (count, noun, hue): (usize, &str, Hue),
    (focus, reach): (usize, usize),
    make: impl Fn(usize) -> CellDraft,
) -> Vec<CellDraft> {
    // A fold of one cell would save nothing.
    let start = Some(focus.saturating_sub(reach)).filter(|start| *start > 1).unwrap_or(0);
    let end = Some(focus + reach + 1).filter(|end| end + 1 < count).unwrap_or(count);
    let (before, after) = (folded("before", start, noun, hue), folded("after", count - end, noun, hue));
    before.into_iter().chain((start..end).map(make)).chain(after).collect()
}
