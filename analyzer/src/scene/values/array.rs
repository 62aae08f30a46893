//! `[T]` beside `[any P]`: packed elements against containers and boxes.

use swiftscope_model::{Cell, Choice, Emphasis, Hue, Known, OptionKey, Options, RegionKind, Scene, format};

use super::Chosen;
use super::chosen::{self, bytes};
use super::heap::ARRAY_HEADER;
use crate::analysis::layout::{Container, OBJECT_HEADER, Storage};
use crate::scene::{CellExt, SceneBuilder, cell, folded};

const COUNTS: [u64; 4] = [3, 100, 10_000, 1_000_000];
/// How many elements are drawn one by one.
const SHOWN: u64 = 3;

pub(super) fn suits(chosen: &Chosen<'_>) -> bool {
    chosen.is_inhabited() && chosen.value().copyable && chosen.value().unknown.is_none()
}

pub(super) fn scene(chosen: &Chosen<'_>, options: &Options) -> Scene {
    let (value, name) = (chosen.value(), chosen.name());
    let mut stage = SceneBuilder::new(format!("Arrays of {name}"));
    stage.note("Bytes are those asked for, before the allocator rounds them up. Spare capacity is left out, and so is whatever the elements point at.");
    // The size of an error's box is a detail of the runtime.
    let mut existentials = chosen.existentials();
    existentials.retain(|existential| existential.shape.container != Container::Error);
    let existential = chosen::pick(&mut stage, existentials, options);
    let choices = COUNTS.map(|count| Choice::new(count.to_string(), format::count(count))).into();
    let count = COUNTS[stage.control(OptionKey::Count, "Elements", choices, 1, options)];
    let is_boxed =
        existential.shape.container == Container::Opaque && value.storage() != Some(Storage::Inline);

    let packed = Array::new("packed", &name, value.offset_after(ARRAY_HEADER), value.stride(), count);
    let erased = Array::new("erased", &existential.name, ARRAY_HEADER, existential.shape.size(), count);
    for (column, array) in [&packed, &erased].into_iter().enumerate() {
        stage.region(array.id, RegionKind::Heap, &array.title, column as u8);
        array.tally(&mut stage, 0, 0);
    }
    packed.show(&mut stage, chosen.hue(), &name);
    let (elements, stride) = (format::count(count), bytes(value.stride()));
    let what = if chosen.is_class() { "references" } else { "values" };
    stage.step(
        "packed",
        format!("`{}` packs its {elements} {what} into one allocation, {stride} apart.", packed.title),
    );

    let inside = if is_boxed { "box" } else { &name };
    erased.show(&mut stage, if is_boxed { Hue::Reference } else { chosen.hue() }, inside);
    let caption = match existential.shape.container {
        Container::Class if existential.shape.tables == 0 => "holds bare references too, each".into(),
        _ => format!("holds {elements} containers instead, each"),
    };
    stage.step("containers", format!("`{}` {caption} of {}.", erased.title, bytes(erased.stride)));

    let box_size = value.offset_after(OBJECT_HEADER).saturating_add(value.size);
    if is_boxed {
        boxes(&mut stage, chosen, &erased, box_size);
    } else if existential.shape.container == Container::Opaque {
        (0..SHOWN).for_each(|index| stage.touch(&erased.element(index)));
        stage.step("inline", "Each value fits its container's buffer, so there are no boxes.");
    }
    let total = erased.bytes().saturating_add(if is_boxed { box_size.saturating_mul(count) } else { 0 });
    let allocations = format::counted(if is_boxed { count + 1 } else { 1 }, "allocation");
    stage.touch(&packed.block());
    stage.touch(&erased.block());
    let (before, after) = (format::bytes(packed.bytes()), format::bytes(total));
    let caption = if total == packed.bytes() {
        format!("Both take {before} in 1 allocation, so here mixing types costs no memory.")
    } else {
        format!(
            "In all, {before} in 1 allocation becomes {after} in {allocations}, the price of mixing types."
        )
    };
    stage.step("compare", caption);
    stage.finish()
}

fn boxes(stage: &mut SceneBuilder, chosen: &Chosen<'_>, array: &Array, box_size: u64) {
    stage.region("boxes", RegionKind::Heap, "Boxes", 2);
    let value = chosen.value();
    for index in 0..SHOWN {
        let id = format!("box.{index}");
        let contents = cell(format!("{id}.value"), chosen.name(), chosen.hue())
            .at(box_size - value.size)
            .bytes(value.size);
        let block = stage.block(&id, "boxes", "Box", [contents.known(value.known())]);
        (block.note, block.known, block.emphasis) =
            (format::bytes(box_size), Known::Modelled, Emphasis::Active);
        stage.point(&array.element(index), &id);
        array.tally(stage, box_size, 1);
        if index == 0 {
            let why =
                if let Some(Storage::Boxed(reason)) = value.storage() { reason.label() } else { "too large" };
            stage.step(
                "box",
                format!(
                    "`{}` is {why}, so a container points at a box of {}.",
                    chosen.name(),
                    bytes(box_size)
                ),
            );
        }
    }
    let more = array.count - SHOWN;
    if more > 0 {
        let rest = cell("box.rest.cell", format!("… {} more", format::count(more)), chosen.hue());
        stage.block("box.rest", "boxes", "", [rest.known(Known::Modelled)]).known = Known::Modelled;
        stage.point(&array.element(SHOWN), "box.rest");
        array.tally(stage, box_size.saturating_mul(more), more);
    }
    stage.step("boxes", "Every element has a box of its own, somewhere else on the heap, so a loop follows a pointer for each.");
}

/// The storage of one array.
struct Array {
    /// The id of its region.
    id: &'static str,
    title: String,
    /// Where the first element is.
    start: u64,
    stride: u64,
    count: u64,
}

impl Array {
    fn new(id: &'static str, element: &str, start: u64, stride: u64, count: u64) -> Self {
        Self { id, title: format!("[{element}]"), start, stride, count }
    }

    fn bytes(&self) -> u64 {
        self.stride.saturating_mul(self.count).saturating_add(self.start)
    }

    fn block(&self) -> String {
        format!("{}.storage", self.id)
    }

    fn element(&self, index: u64) -> String {
        format!("{}.{index}", self.id)
    }

    fn tally(&self, stage: &mut SceneBuilder, bytes: u64, allocations: u64) {
        let kind = if self.id == "packed" { "Packed" } else { "Existential" };
        stage.count(&format!("{kind} bytes"), bytes);
        stage.count(&format!("{kind} allocations"), allocations);
    }

    fn show(&self, stage: &mut SceneBuilder, hue: Hue, contents: &str) {
        let at =
            |cell: Cell, index: u64| cell.at(self.stride.saturating_mul(index).saturating_add(self.start));
        let element = |index| {
            at(cell(self.element(index), format!("[{index}]"), hue), index).bytes(self.stride).value(contents)
        };
        let mut cells =
            vec![cell(format!("{}.header", self.id), "header", Hue::Linkage).at(0).bytes(self.start)];
        cells.extend((0..SHOWN).map(element));
        let more = self.count - SHOWN;
        if more > 0 {
            let rest = folded(self.element(SHOWN), more as usize, "element", hue);
            cells.push(at(rest, SHOWN).bytes(self.stride.saturating_mul(more)));
        }
        let block = stage.block(
            &self.block(),
            self.id,
            "Storage",
            cells.into_iter().map(|cell| cell.known(Known::Computed)),
        );
        (block.note, block.known, block.emphasis) =
            (format::bytes(self.bytes()), Known::Modelled, Emphasis::Active);
        self.tally(stage, self.bytes(), 1);
    }
}
