//! A value as a few rows of a block: its references stand out, and long runs of other fields are folded.

use std::rc::Rc;

use swiftscope_model::{Cell, Choice, Emphasis, Hue, Known, OptionKey, Options, format};

use super::Chosen;
use super::chosen::{LONGEST_VALUE, brief};
use super::heap::Target;
use crate::analysis::layout::{Case, Content, Layout, Part, Shape};
use crate::scene::{CellExt, SceneBuilder, cell};

/// How deep nested structs are opened to find their references.
const MOST_LEVELS: usize = 3;
/// Past this many parts, no more are opened.
const MOST_PARTS: usize = 256;

/// One row of a block.
#[derive(Clone)]
pub(super) struct Row {
    /// One part, or a run that is folded.
    pub parts: Vec<Part>,
    /// What its reference leads to, if that is drawn.
    pub target: Option<Target>,
}

impl Row {
    /// The part that it shows, unless it is folded.
    pub fn part(&self) -> Option<&Part> {
        if let [part] = &self.parts[..] { Some(part) } else { None }
    }

    pub fn name(&self) -> &str {
        &self.parts[0].name
    }

    pub fn retains(&self) -> u64 {
        self.layouts().fold(0, |sum, layout| sum.saturating_add(layout.retains))
    }

    /// How many of its references have no referent drawn.
    pub fn undrawn_retains(&self) -> u64 {
        self.retains().saturating_sub(self.target.is_some().into())
    }

    pub fn is_mutable(&self) -> bool {
        matches!(self.part(), Some(Part { content: Content::Value(_, true), .. }))
    }

    pub fn is_padding(&self) -> bool {
        matches!(self.part(), Some(Part { content: Content::Padding, .. }))
    }

    fn layouts(&self) -> impl Iterator<Item = &Rc<Layout>> {
        self.parts.iter().filter_map(Part::layout)
    }

    pub fn cell(&self, id: String) -> Cell {
        let first = &self.parts[0];
        let drawn = match self.part() {
            Some(part) => {
                let layout = part.layout();
                let value = layout.map(|layout| brief(&layout.name)).unwrap_or_default();
                cell(id, &part.name, part.hue()).value(value).link(layout.and_then(|layout| layout.link()))
            }
            None => {
                let fields = self.layouts().count() as u64;
                let drawn = |hue| cell(id, format!("… {}", format::counted(fields, "field")), hue);
                match self.retains() {
                    0 => drawn(Hue::Value),
                    retains => drawn(Hue::Reference).value(format::counted(retains, "ref")),
                }
            }
        };
        let bytes = self.parts.iter().try_fold(0u64, |sum, part| Some(sum.saturating_add(part.size?)));
        let known = self.parts.iter().map(|part| part.known).max().unwrap_or(Known::Unknown);
        Cell {
            bytes,
            ..drawn.known(known).margin(first.offset.map_or("?".into(), |offset| format!("+{offset}")))
        }
    }
}

/// How much of a value is shown.
#[derive(Clone, Copy)]
pub(super) struct Room {
    pub rows: usize,
    /// How many of the rows may have their referent drawn.
    pub targets: usize,
}

/// The id of a block's row.
pub(super) fn id(block: &str, index: usize) -> String {
    format!("{block}.{index}")
}

/// Adds a block of rows.
pub(super) fn show(
    stage: &mut SceneBuilder,
    block: &str,
    region: &str,
    title: &str,
    layout: &Layout,
    rows: &[Row],
) {
    let cells = rows.iter().enumerate().map(|(index, row)| row.cell(id(block, index)));
    let block = stage.block(block, region, title, cells);
    (block.note, block.known) = (layout.figure(layout.size).to_string(), layout.known());
    block.emphasis = Emphasis::Active;
}

/// The case that a scene shows, if the type is an enum. The reader may pick another.
pub(super) fn pick_case<'c>(
    stage: &mut SceneBuilder,
    chosen: &'c Chosen<'_>,
    options: &Options,
) -> Option<&'c Case> {
    const MOST_CHOICES: usize = 200;
    let Shape::Enum(shape) = &chosen.value().shape else { return None };
    let cases = &shape.cases[..shape.cases.len().min(MOST_CHOICES)];
    let heaviest =
        shape.heaviest().and_then(|(heaviest, _)| cases.iter().position(|case| std::ptr::eq(case, heaviest)));
    let choice = |(index, case): (usize, &Case)| {
        Choice::new(case.name.as_deref().map_or(index.to_string(), Into::into), format!(".{}", case.label()))
    };
    let choices = cases.iter().enumerate().map(choice).collect();
    cases.get(stage.control(OptionKey::Case, "Case", choices, heaviest.unwrap_or(0), options))
}

/// The parts of a value; for an enum, those of `case`.
pub(super) fn parts_of(value: &Rc<Layout>, case: Option<&Case>) -> Vec<Part> {
    let parts = match (&value.shape, case) {
        (Shape::Enum(shape), Some(case)) => shape.parts(case),
        _ => value.parts(Some(0)),
    };
    if !parts.is_empty() {
        return parts;
    }
    let name = match value.shape {
        Shape::Reference(_) => "reference",
        _ if value.exact_size() == Some(0) => "no bytes",
        _ => "contents",
    };
    let content = Content::Value(Rc::clone(value), false);
    vec![Part { name: name.into(), offset: Some(0), size: value.exact_size(), known: value.known(), content }]
}

/// Fits parts into `room`.
pub(super) fn fit(chosen: &Chosen<'_>, parts: Vec<Part>, room: Room) -> Vec<Row> {
    let mut opened = Vec::new();
    for part in parts {
        open(part, 0, &mut opened);
    }
    if opened.iter().any(|part| part.size != Some(0)) {
        opened.retain(|part| part.size != Some(0));
    }
    let mut targets: Vec<_> = opened.iter().map(|_| None).collect();
    let mut kept = vec![false; opened.len()];
    let mut keep = |index: usize| {
        kept[index] = true;
        kept[index] = runs(&kept).count() <= room.rows;
        kept[index]
    };
    // References come first, and among them one that shows copy-on-write.
    let mut references: Vec<_> = (0..opened.len().min(MOST_PARTS))
        .filter_map(|index| Some((index, Target::of(&chosen.layouts, opened[index].layout()?)?)))
        .collect();
    let writable = |(index, target): &(usize, Target)| {
        target.is_buffer() && matches!(opened[*index].content, Content::Value(_, true))
    };
    if let Some(position) = references.iter().position(writable) {
        references[..=position].rotate_right(1);
    }
    for (index, target) in references.into_iter().filter(|(index, _)| keep(*index)).take(room.targets) {
        targets[index] = Some(target);
    }
    for index in 0..opened.len().min(MOST_PARTS) {
        keep(index);
    }
    let row =
        |run: std::ops::Range<usize>| Row { target: targets[run.start].take(), parts: opened[run].to_vec() };
    runs(&kept).map(row).collect()
}

/// Each part that is kept, and each run of those that are not.
fn runs(kept: &[bool]) -> impl Iterator<Item = std::ops::Range<usize>> {
    kept.chunk_by(|one, next| !one && !next).scan(0, |start, run| {
        *start += run.len();
        Some(*start - run.len()..*start)
    })
}

/// What source calls `_name.wrappedValue`: the property `name`.
fn wrapped_property(wrapper: &str, field: &str) -> Option<String> {
    let own = wrapper.rsplit(['.', '…']).next()?;
    let property = own.strip_prefix('_').filter(|_| field == "wrappedValue")?;
    Some(format!("{}{property}", wrapper.strip_suffix(own)?))
}

/// Adds a part, or its own parts if it is a struct with several references or a case's tuple.
fn open(part: Part, level: usize, opened: &mut Vec<Part>) {
    let is_payload = part.name.starts_with('.');
    let inner = part.layout().filter(|layout| {
        let is_tuple = is_payload && layout.name.starts_with('(');
        (layout.retains > 1 || is_tuple) && !layout.fields().is_empty()
    });
    let Some(inner) = inner.filter(|_| level < MOST_LEVELS && opened.len() < MOST_PARTS) else {
        return opened.push(part);
    };
    let is_wrapper = inner.fields().len() == 1;
    for mut child in inner.parts(Some(0)) {
        if let Content::Value(_, is_mutable) = &mut child.content {
            *is_mutable &= matches!(part.content, Content::Value(_, true));
            let path = format!("{}.{}", part.name, child.name);
            if is_wrapper && !is_payload {
                child.name.clone_from(&part.name);
            } else if !is_payload && path.chars().count() <= LONGEST_VALUE {
                child.name = path;
            } else if !is_payload {
                child.name =
                    wrapped_property(&part.name, &child.name).unwrap_or_else(|| format!("…{}", child.name));
            }
        }
        open(child.within(part.offset), level + 1, opened);
    }
}
