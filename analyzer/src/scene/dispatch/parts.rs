//! What the dispatch scenes have in common.

use swiftscope_model::{Cell, Choice, Hue, Known, Link, ListKind, OptionKey, Options, RegionKind, format};

use crate::analysis::dispatch::Pointee;
use crate::analysis::dispatch::naming::distinct;
use crate::scene::{CellExt, SceneBuilder, cell, folded};

/// The label of the counter that every kind of call has.
pub(super) const LOADS: &str = "Dependent loads";

/// A name in a caption must leave room for the sentence.
const LONGEST_NAME: usize = 40;

/// Said of every listing.
pub(super) const USUAL_INSTRUCTIONS: &str =
    "The instructions are the usual ones for such a call, with this binary's offsets and addresses.";

/// A name as code in a caption, short enough to leave room for the sentence.
pub(super) fn quoted(name: &str) -> String {
    format!("`{}`", format::shorten(name, LONGEST_NAME).replace('`', "'"))
}

/// Offers a choice whose keys are its labels, and gives the position of the one in force.
pub(super) fn choose(
    scene: &mut SceneBuilder,
    (key, label): (OptionKey, &str),
    labels: impl IntoIterator<Item = String>,
    default: usize,
    options: &Options,
) -> usize {
    let choices = distinct(labels).into_iter().map(|label| Choice::new(label.clone(), label)).collect();
    scene.control(key, label, choices, default, options)
}

/// Adds the regions of the first column: a listing above the registers.
pub(super) fn caller_regions(scene: &mut SceneBuilder) {
    scene.region("caller", RegionKind::Listing, "Caller", 0);
    scene.region("registers", RegionKind::Registers, "Registers", 0);
}

/// Shows the caller's lines, which get the ids `line0`, `line1` and so on.
pub(super) fn listing(scene: &mut SceneBuilder, title: &str, lines: impl IntoIterator<Item = String>) {
    let line = |(index, text)| cell(format!("line{index}"), text, Hue::Code).known(Known::Modelled);
    scene.block("listing", "caller", title, lines.into_iter().enumerate().map(line));
}

/// A register, with nothing in it yet.
pub(super) fn register(id: &str, name: &str, hue: Hue) -> Cell {
    cell(id, name, hue).known(Known::Modelled)
}

/// Loads what a cell holds into a register, which then shows it as `value`.
pub(super) fn load(scene: &mut SceneBuilder, from: &str, register: &str, value: impl Into<String>, hue: Hue) {
    scene.touch(from);
    scene.transfer(from, register);
    scene.set(register, value);
    if let Some(register) = scene.cell_mut(register) {
        register.hue = hue;
    }
}

/// Where a function is, in a word or two.
pub(super) fn whereabouts(code: Pointee<'_>) -> String {
    match code {
        Pointee::At(_, address) => address.to_string(),
        Pointee::Imported(..) => "imported".into(),
        Pointee::Dead => "dead".into(),
        Pointee::Unknown => "unknown".into(),
    }
}

/// A function in a caption: by name, or else by address.
pub(super) fn spoken(name: Option<&str>, code: Pointee<'_>) -> String {
    match (name, code.address()) {
        (Some(name), _) => match name.strip_prefix("type metadata accessor for ") {
            Some(owner) => format!("the metadata accessor of {}", quoted(owner)),
            None => quoted(&member_if_long(name)),
        },
        (None, Some(address)) => format!("the function at `{address}`"),
        (None, None) => "a function of another image".into(),
    }
}

/// A long name loses its type, which the stage shows, rather than the start of its member.
fn member_if_long(name: &str) -> String {
    let path = name.split(['(', '<', ' ']).next().unwrap_or(name);
    let mut members = path.match_indices('.').map(|(dot, _)| &name[dot + 1..]);
    let member = members.find(|member| member.chars().count() < LONGEST_NAME && member.contains(['.', '(']));
    match member {
        Some(member) if name.chars().count() > LONGEST_NAME => format!("…{member}"),
        _ => name.into(),
    }
}

/// A table's entry in a caption. One without a name is labelled by its kind and offset, as in `getter +40`.
pub(super) fn spoken_entry(label: &str, offset: Option<u64>) -> String {
    match label.strip_suffix(&format!(" {}", margin(offset))) {
        Some(kind) => format!("this unnamed {kind}"),
        None => quoted(label),
    }
}

/// Shows a function in the region `code`.
pub(super) fn function(scene: &mut SceneBuilder, id: &str, name: Option<&str>, code: Pointee<'_>) {
    let (label, known) = match code {
        Pointee::At(_, address) => (address.to_string(), Known::Read),
        Pointee::Imported(..) => ("in another image".into(), Known::Read),
        Pointee::Dead => ("the runtime's trap".into(), Known::Read),
        Pointee::Unknown => ("not in this app".into(), Known::Unknown),
    };
    let entry = cell(format!("{id}.entry"), label, Hue::Code).known(known).link(function_link(code));
    let title = name.unwrap_or(if code.is_dead() { "removed as dead" } else { "unnamed function" });
    scene.block(id, "code", title, [entry]);
}

/// Follows the pointer in a cell to a function that [`function`] shows.
pub(super) fn enter(scene: &mut SceneBuilder, from: &str, function: &str) {
    scene.point(from, function);
    scene.touch(&format!("{function}.entry"));
}

/// The function's row in the Functions list.
pub fn function_link(code: Pointee<'_>) -> Option<Link> {
    match code {
        Pointee::At(binary, address) if code.is_code() => {
            Some(Link::to(binary.id, ListKind::Functions, address.to_string()))
        }
        _ => None,
    }
}

/// The cells within `reach` of `position` among `count`, with the rest folded. Ids are `table.position`.
pub(super) fn window(
    table: &str,
    (count, noun): (usize, &str),
    (position, reach): (usize, usize),
    make: impl Fn(String, usize) -> Cell,
) -> Vec<Cell> {
    // A fold of one cell would save nothing.
    let start = Some(position.saturating_sub(reach)).filter(|start| *start > 1).unwrap_or(0);
    let end = Some(position + reach + 1).filter(|end| end + 1 < count).unwrap_or(count);
    let shown: Vec<_> = (start..end).map(|index| make(format!("{table}.{index}"), index)).collect();
    let hue = shown.get(position - start).map_or(Hue::Value, |cell| cell.hue);
    let fold =
        |side: &str, hidden| (hidden > 0).then(|| folded(format!("{table}.{side}"), hidden, noun, hue));
    fold("before", start).into_iter().chain(shown).chain(fold("after", count - end)).collect()
}

/// `+96`, or a question mark for an offset that is known only at run time.
pub(super) fn margin(offset: Option<u64>) -> String {
    offset.map_or_else(|| "+?".into(), |offset| format!("+{offset}"))
}
