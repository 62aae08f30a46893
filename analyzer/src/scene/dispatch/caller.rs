//! What the dispatch scenes share: the caller's lines and registers, and the functions that it reaches.

use swiftscope_model::{Choice, Hue, Known, Link, ListKind, OptionKey, RegionKind};

use super::Calls;
use super::site::Site;
use crate::analysis::dispatch::Pointee;
use crate::analysis::dispatch::naming::distinct;
use crate::analysis::functions::FunctionName;
use crate::analysis::layout::WORD;
use crate::scene::parts::{self, row};
use crate::scene::{CellDraft, SceneBuilder, block, cell, code};

/// The label of the counter that every kind of call has.
pub(super) const LOADS: &str = "Dependent loads";
/// The register that loads go to.
pub(super) const SCRATCH: &str = "register.scratch";

/// Offers a choice whose keys are its labels, and gives the position of the one in force.
pub(super) fn choose(
    stage: &mut SceneBuilder,
    (key, label): (OptionKey, &str),
    labels: impl IntoIterator<Item = String>,
    default: usize,
) -> usize {
    let choices = distinct(labels).into_iter().map(|label| Choice::new(label.clone(), label)).collect();
    stage.choose(key, label, choices, default)
}

/// Starts a scene whose first column is the caller's lines.
pub(super) fn begin(stage: &mut SceneBuilder, title: &str) {
    stage.title(title);
    stage.region("caller", RegionKind::Instructions, "Caller", 0).count(LOADS, 0);
}

/// Shows the lines of a real site, or else the usual ones under a title.
pub(super) fn lines(
    stage: &mut SceneBuilder,
    calls: &Calls<'_>,
    site: Option<&Site>,
    title: &str,
    usual: impl IntoIterator<Item = String>,
) {
    if let Some(site) = site {
        return site.show(stage, calls);
    }
    stage.note(
        "No real call was identified, so these are the usual instructions, with this binary's offsets.",
    );
    listing(stage, title, usual);
}

/// Shows modelled lines: `line.0`, `line.1` and so on.
pub(super) fn listing(stage: &mut SceneBuilder, title: &str, lines: impl IntoIterator<Item = String>) {
    let lines = lines.into_iter().enumerate().map(|(index, text)| cell(index, text, Hue::Code));
    stage.place("caller", block("line", title, Known::Modelled).cells(lines));
}

/// Shows some registers under the caller's lines, as the block `register`, and then the scratch register.
pub(super) fn registers<const N: usize>(
    stage: &mut SceneBuilder,
    calls: &Calls<'_>,
    site: Option<&Site>,
    cells: [CellDraft; N],
) {
    let loaded = site.map(|site| site.loaded.join(", ")).filter(|names| !names.is_empty());
    let scratch = cell("scratch", loaded.unwrap_or_else(|| calls.assembly().scratch().into()), Hue::Metadata);
    stage.region("registers", RegionKind::Registers, "Registers", 0);
    stage.place("registers", block("register", "", Known::Modelled).cells(cells).cell(scratch));
}

/// Runs a line that loads a cell into the scratch register, which then shows it as `value`.
pub(super) fn load(stage: &mut SceneBuilder, line: usize, from: &str, value: impl Into<String>, hue: Hue) {
    stage
        .touch(&row("line", line))
        .touch(from)
        .send(from, SCRATCH)
        .store(SCRATCH, value, hue)
        .count(LOADS, 1);
}

/// A word of a vtable or a witness table.
pub(super) fn entry(index: usize, label: &str, offset: Option<u64>, hue: Hue) -> CellDraft {
    let known = if offset.is_some() { Known::Read } else { Known::Unknown };
    cell(index, label, hue).at(offset).bytes(WORD).known(known)
}

/// A table's entry in a caption. One without a name is labelled by its kind and offset, as in `getter +40`.
pub(super) fn entry_phrase(label: &str) -> String {
    match label.rsplit_once(" +").filter(|(_, offset)| *offset == "?" || offset.parse::<u64>().is_ok()) {
        Some((kind, _)) => format!("this unnamed {kind}"),
        None => code(label),
    }
}

/// Where a function is, in a word or two.
pub(super) fn location(function: Pointee<'_>) -> String {
    match function {
        Pointee::At(_, address) => address.to_string(),
        Pointee::Imported(..) => "imported".into(),
        Pointee::Dead => "dead".into(),
        Pointee::Unknown => "unknown".into(),
    }
}

/// What the metadata says of a function that has no symbol, such as `method of Cart`.
fn recovered_name(function: Pointee<'_>) -> Option<String> {
    let Pointee::At(binary, address) = function else { return None };
    FunctionName::in_binary(binary, address).recovered()?.description.as_deref().map(Into::into)
}

/// A function in a caption: by name, or else by address.
pub(super) fn function_phrase(name: Option<&str>, function: Pointee<'_>) -> String {
    match (name.or(recovered_name(function).as_deref()), function.address()) {
        (Some(name), _) => match name.strip_prefix("type metadata accessor for ") {
            Some(owner) => format!("the metadata accessor of {}", code(owner)),
            None => code(name),
        },
        (None, Some(address)) => format!("the function at `{address}`"),
        (None, None) => "a function of another image".into(),
    }
}

/// Shows a function in the region `code`.
pub(super) fn function(stage: &mut SceneBuilder, id: &str, name: Option<&str>, function: Pointee<'_>) {
    let (location, known) = match function {
        Pointee::At(_, address) => (address.to_string(), Known::Read),
        Pointee::Imported(..) => ("in another image".into(), Known::Read),
        Pointee::Dead => ("the runtime's trap".into(), Known::Read),
        Pointee::Unknown => ("not in this app".into(), Known::Unknown),
    };
    let recovered = recovered_name(function);
    let name = name.or(recovered.as_deref()).unwrap_or(if function.is_dead() {
        "removed as dead"
    } else {
        "unnamed function"
    });
    stage.place("code", parts::function(id, name, &location, known, function_link(function)));
}

/// Follows the pointer in a cell to a function.
pub(super) fn enter(stage: &mut SceneBuilder, from: &str, function: &str) {
    stage.point(from, function).touch(&row(function, "entry"));
}

/// The function's row in the Functions list.
pub fn function_link(function: Pointee<'_>) -> Option<Link> {
    let Pointee::At(binary, address) = function else { return None };
    function.is_code().then(|| Link::to(binary.id, ListKind::Functions, address.to_string()))
}
