//! A value as a few rows of a block: its references stand out, and long runs of other fields are folded.

use std::rc::Rc;

use swiftscope_model::{Choice, Hue, Known, OptionKey, format};

use super::{Chosen, HeapObject};
use crate::analysis::layout::{Case, Content, Layout, Part, Referent, Shape};
use crate::scene::{self, BlockDraft, CellDraft, SceneBuilder, cell, parts};

/// A longer path to a nested field keeps only its end.
const LONGEST_PATH: usize = 20;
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
    pub referent: Option<HeapObject>,
}

impl Row {
    pub fn of(part: Part) -> Self {
        Self { parts: vec![part], referent: None }
    }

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
        self.retains().saturating_sub(self.referent.is_some().into())
    }

    pub fn is_mutable(&self) -> bool {
        matches!(self.part(), Some(Part { content: Content::Value(_, true), .. }))
    }

    pub fn layouts(&self) -> impl Iterator<Item = &Rc<Layout>> {
        self.parts.iter().filter_map(Part::layout)
    }

    fn cell(&self, index: usize) -> CellDraft {
        let fields = format!("… {}", format::counted(self.layouts().count() as u64, "field"));
        let drawn = match (self.part(), self.retains()) {
            (Some(part), _) => {
                self.layouts().fold(cell(index, &part.name, part.hue()), |it, of| parts::typed(it, of))
            }
            (None, 0) => cell(index, fields, Hue::Value),
            (None, retains) => cell(index, fields, Hue::Reference).value(format::counted(retains, "ref")),
        };
        let bytes = self.parts.iter().try_fold(0u64, |sum, part| Some(sum.saturating_add(part.size?)));
        let known = self.parts.iter().map(|part| part.known).max().unwrap_or(Known::Unknown);
        drawn.at(self.parts[0].offset).bytes(bytes).known(known)
    }
}

/// A block of the rows of a value or an object with that layout.
pub(super) fn block(id: &str, title: &str, layout: &Layout, rows: &[Row]) -> BlockDraft {
    let cells = rows.iter().enumerate().map(|(index, row)| row.cell(index));
    scene::block(id, title, layout.known()).note(layout.figure(layout.size)).cells(cells)
}

/// Makes some rows of a block active.
pub(super) fn touch(stage: &mut SceneBuilder, block: &str, rows: &[Row], wanted: impl Fn(&Row) -> bool) {
    for (index, _) in rows.iter().enumerate().filter(|(_, row)| wanted(row)) {
        stage.touch(&parts::row(block, index));
    }
}

/// The case that shows the most, if the type is an enum.
pub(super) fn default_case(value: &Layout) -> Option<&Case> {
    let Shape::Enum(shape) = &value.shape else { return None };
    shape.heaviest().map(|(case, _)| case).or(shape.cases.first())
}

/// The case that the reader picks, if the type is an enum.
pub(super) fn choose_case<'c>(stage: &mut SceneBuilder, chosen: &'c Chosen<'_>) -> Option<&'c Case> {
    let (Shape::Enum(shape), default) = (&chosen.value().shape, default_case(chosen.value())?) else {
        return None;
    };
    let default = shape.cases.iter().position(|case| std::ptr::eq(case, default))?;
    let choice = |(index, case): (usize, &Case)| {
        Choice::new(case.name.as_deref().map_or(index.to_string(), Into::into), format!(".{}", case.label()))
    };
    let choices = shape.cases.iter().enumerate().map(choice).collect();
    shape.cases.get(stage.choose(OptionKey::Case, "Case", choices, default))
}

/// The parts of a value; for an enum, those of `case`.
pub(in crate::scene) fn parts_of(value: &Rc<Layout>, case: Option<&Case>) -> Vec<Part> {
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

/// Fits parts into `most_rows`, of which `most_referents` may have their referent drawn.
pub(super) fn fit(
    chosen: &Chosen<'_>,
    parts: Vec<Part>,
    most_rows: usize,
    most_referents: usize,
) -> Vec<Row> {
    let mut opened = Vec::new();
    for part in parts {
        open(part, 0, &mut opened);
    }
    if opened.iter().any(|part| part.size != Some(0)) {
        opened.retain(|part| part.size != Some(0));
    }
    let mut referents: Vec<_> = opened.iter().map(|_| None).collect();
    let mut kept = vec![false; opened.len()];
    let mut keep = |index: usize| {
        kept[index] = true;
        kept[index] = runs(&kept).count() <= most_rows;
        kept[index]
    };
    // References come first, and among them one that shows copy-on-write.
    let mut references: Vec<_> = (0..opened.len().min(MOST_PARTS))
        .filter_map(|index| Some((index, HeapObject::of(&chosen.layouts, opened[index].layout()?)?)))
        .collect();
    let writable = |(index, referent): &(usize, HeapObject)| {
        referent.is_storage()
            && referent.kind == Referent::Buffer
            && matches!(opened[*index].content, Content::Value(_, true))
    };
    if let Some(position) = references.iter().position(writable) {
        references[..=position].rotate_right(1);
    }
    for (index, referent) in references.into_iter().filter(|(index, _)| keep(*index)).take(most_referents) {
        referents[index] = Some(referent);
    }
    for index in 0..opened.len().min(MOST_PARTS) {
        keep(index);
    }
    let row = |run: std::ops::Range<usize>| Row {
        referent: referents[run.start].take(),
        parts: opened[run].to_vec(),
    };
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
            } else if !is_payload && path.chars().count() <= LONGEST_PATH {
                child.name = path;
            } else if !is_payload {
                child.name =
                    wrapped_property(&part.name, &child.name).unwrap_or_else(|| format!("…{}", child.name));
            }
        }
        open(child.within(part.offset), level + 1, opened);
    }
}
