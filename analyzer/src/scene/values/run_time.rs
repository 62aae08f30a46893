//! A type whose size the compiler did not know: as a field, as a local and as a global.

use std::rc::Rc;

use swiftscope_model::{Cell, Choice, Emphasis, Hue, Known, OptionKey, Options, RegionKind, Scene, format};

use super::Chosen;
use super::chosen::{brief, bytes, short};
use crate::analysis::layout::{
    Aggregate, Field, INLINE_BUFFER, Layout, OBJECT_HEADER, RunTimePart, Storage, WORD,
};
use crate::scene::{CellExt, SceneBuilder, cell, folded};

/// Sizes to suppose for what the app does not describe.
const SUPPOSED: [u64; 3] = [8, 24, 64];
/// How many fields are drawn on either side of the first of run-time size.
const NEIGHBOURS: usize = 2;
const STACK_ALIGNMENT: u64 = 16;

pub(super) fn suits(chosen: &Chosen<'_>) -> bool {
    chosen.layouts.run_time_part(&chosen.summary).is_some() && !places(chosen).is_empty()
}

fn places(chosen: &Chosen<'_>) -> Vec<Choice> {
    let places = [
        ("field", "Its fields", !chosen.summary.body().fields().is_empty()),
        ("local", "A local", !chosen.is_class()),
        ("global", "A global", !chosen.is_class() && !chosen.summary.is_generic),
    ];
    places.into_iter().filter(|place| place.2).map(|(key, label, _)| Choice::new(key, label)).collect()
}

pub(super) fn scene(chosen: &Chosen<'_>, options: &Options) -> Scene {
    let mut stage = SceneBuilder::new(format!("{}, sized at run time", chosen.name()));
    let Some(part) = chosen.layouts.run_time_part(&chosen.summary) else { return stage.finish() };
    let places = places(chosen);
    let place = stage.control(OptionKey::Place, "Show", places.clone(), 0, options);
    let (outcome, known) = if chosen.summary.body().unknown.is_some() {
        let choices = SUPPOSED.map(|size| Choice::new(size.to_string(), format::bytes(size))).into();
        let supposed =
            SUPPOSED[stage.control(OptionKey::Size, "Suppose each unknown is", choices, 1, options)];
        stage.note("The real size is not in the app. Sizes and offsets that follow from the supposed one are modelled.");
        (suppose(chosen, supposed), Known::Modelled)
    } else {
        stage.note(
            "The sizes are those of the libraries in this bundle. The compiled code does not rely on them.",
        );
        (chosen.summary.body().clone(), Known::Computed)
    };
    let mut story = Story { stage, chosen, part, outcome, known };
    match places[place].key.as_str() {
        "field" => story.fields(),
        "local" => story.local(),
        _ => story.global(),
    }
    story.stage.finish()
}

/// The type's layout if each part of unknown size had `size` bytes, or its lower bound if that is more.
fn suppose(chosen: &Chosen<'_>, size: u64) -> Layout {
    let settled = |layout: &Layout, size: u64| {
        let mut settled = layout.clone();
        (settled.size, settled.alignment, settled.unknown) =
            (layout.size.max(size), layout.alignment.max(WORD), None);
        settled
    };
    let body = chosen.summary.body();
    if body.fields().is_empty() {
        return settled(body, size);
    }
    let start = chosen.summary.instance.as_ref().map_or(Layout::plain(0, 1), |instance| instance.start());
    let mut whole = Aggregate::after(&if start.unknown.is_some() { settled(&start, size) } else { start });
    for Field { name, mutable, layout, .. } in body.fields() {
        let layout =
            if layout.unknown.is_some() { Rc::new(settled(layout, size)) } else { Rc::clone(layout) };
        whole.push(name.clone(), *mutable, layout);
    }
    whole.finish()
}

struct Story<'s, 'a> {
    stage: SceneBuilder,
    chosen: &'s Chosen<'a>,
    part: RunTimePart,
    /// The layout that the runtime arrives at.
    outcome: Layout,
    /// How that is known.
    known: Known,
}

impl Story<'_, '_> {
    /// `it is 24 bytes`, or `suppose` so.
    fn finding(&self, size: u64) -> String {
        let verb = if self.known == Known::Modelled { "suppose that it is" } else { "in this bundle it is" };
        format!("{verb} {}", bytes(size))
    }

    fn settle(&mut self, id: &str, value: String) {
        self.stage.set(id, value);
        if let Some(cell) = self.stage.cell_mut(id) {
            cell.known = self.known;
        }
    }

    fn fields(&mut self) {
        let (chosen, first) = (self.chosen, self.part.field.unwrap_or(0));
        let (name, culprit) = (chosen.name(), short(&self.part.name));
        let fields = self.outcome.fields().to_vec();
        let shown = first.saturating_sub(NEIGHBOURS)..fields.len().min(first + NEIGHBOURS + 1);
        // The first field of a struct is at 0 whatever its size.
        let is_fixed = |index: usize| index < first || index == 0 && !chosen.is_class();
        let (kind, title) =
            if chosen.is_class() { (RegionKind::Heap, "Heap") } else { (RegionKind::Stack, "A value") };
        self.stage.region("value", kind, title, 0);
        self.stage.region("binary", RegionKind::Binary, "Metadata", 1);

        let (mut cells, mut entries) = (Vec::new(), Vec::new());
        let cause = self.part.field.map_or("superclass".into(), |index| format!("field.{index}"));
        if self.part.field.is_none() {
            cells.push(cell(&cause, &culprit, Hue::Value).at(0).value("superclass").known(Known::Unknown));
        }
        cells.extend((shown.start > 0).then(|| folded("before", shown.start, "field", Hue::Value)));
        for index in shown.clone() {
            let Field { offset, layout, .. } = &fields[index];
            let (label, offset) = (fields[index].label(), offset.filter(|_| is_fixed(index)));
            let known = if offset.is_some() { Known::Computed } else { Known::Unknown };
            let drawn = cell(format!("field.{index}"), label, layout.hue())
                .value(brief(&layout.name))
                .link(layout.link());
            let drawn = drawn.margin(offset.map_or("?".into(), |offset| format!("+{offset}"))).known(known);
            let stated = &chosen.summary.body().fields()[index].layout;
            let is_sized = index < first || stated.unknown.is_none() && stated.declaration.is_none();
            cells.push(Cell { bytes: is_sized.then_some(layout.size), ..drawn });
            let entry =
                cell(format!("offset.{index}"), format!("offset of {label}"), Hue::Metadata).known(known);
            entries.push(entry.value(offset.map_or("?".into(), |offset| offset.to_string())));
        }
        cells.extend(
            (shown.end < fields.len())
                .then(|| folded("after", fields.len() - shown.end, "field", Hue::Value)),
        );
        self.stage.block("instance", "value", &name, cells).known = Known::Computed;
        if first > 0 {
            (shown.start..first).for_each(|index| self.stage.touch(&format!("field.{index}")));
            self.stage.step(
                "fixed",
                format!(
                    "The compiler lays out `{name}` in order, for as long as it knows each field's size."
                ),
            );
        }
        self.stage.touch(&cause);
        let caption = match self.part.field {
            _ if self.part.is_generic => format!(
                "The size of `{culprit}` depends on a generic argument, so no later offset is a constant."
            ),
            Some(_) => format!(
                "`{culprit}` may change size without this code being rebuilt, so no later offset is a constant."
            ),
            None => format!(
                "The superclass `{culprit}` may grow without this code being rebuilt, so no offset is a constant."
            ),
        };
        self.stage.step("unknown", caption);

        entries.push(cell("size", "size", Hue::Metadata).value("?").known(Known::Unknown));
        self.stage.block("metadata", "binary", format!("{name} metadata"), entries).known = Known::Modelled;
        self.stage.touch("metadata");
        self.stage
            .step("metadata", "The type's metadata has a slot for each offset, for the runtime to fill in.");

        let size = match self.part.field {
            Some(_) => fields[first].layout.size,
            None => fields[0].offset.unwrap_or(OBJECT_HEADER),
        };
        if let Some(cell) = self.stage.cell_mut(&cause) {
            (cell.bytes, cell.known) = (Some(size), self.known);
        }
        self.stage.touch(&cause);
        self.stage.step(
            "ask",
            format!("On first use, the runtime asks for the size of `{culprit}`: {}.", self.finding(size)),
        );

        for index in shown.clone().filter(|&index| index >= first) {
            let (id, offset) = (format!("field.{index}"), fields[index].offset.unwrap_or(0));
            self.settle(&format!("offset.{index}"), offset.to_string());
            if let Some(cell) = self.stage.cell_mut(&id) {
                (cell.margin, cell.bytes, cell.known) =
                    (format!("+{offset}"), Some(fields[index].layout.size), self.known);
            }
        }
        self.settle("size", format::bytes(self.outcome.size));
        self.stage.step(
            "complete",
            "It places the remaining fields by the compiler's own rule, once, and stores their offsets.",
        );

        let last = shown.end - 1;
        if !is_fixed(last) {
            self.stage.point(&format!("offset.{last}"), &format!("field.{last}"));
            self.stage.touch(&format!("offset.{last}"));
            self.stage.touch(&format!("field.{last}"));
            let field = short(fields[last].label());
            self.stage.step("access", format!("So each use of `{field}` first loads its offset, where a fixed layout would use a constant."));
        }
    }

    fn show_witnesses(&mut self, region: &str) {
        let size =
            cell("size", "size", Hue::Metadata).value(format::bytes(self.outcome.size)).known(self.known);
        self.stage.block("metadata", region, format!("{} metadata", self.chosen.name()), [size]).known =
            Known::Modelled;
        self.stage.touch("size");
    }

    fn variable_cell(&self, id: &str) -> Cell {
        let drawn = cell(id, self.chosen.variable(), Hue::Value).value(self.chosen.name());
        drawn.bytes(self.outcome.size).known(self.known)
    }

    fn local(&mut self) {
        let (name, variable) = (self.chosen.name(), self.chosen.variable());
        self.stage.region("registers", RegionKind::Registers, "Registers", 0);
        self.stage.region("binary", RegionKind::Binary, "Metadata", 0);
        self.stage.region("stack", RegionKind::Stack, "Stack", 1);
        let pointer = if self.chosen.subject.image.arch.is_arm() { "sp" } else { "rsp" };
        self.stage.block("cpu", "registers", "", [cell("sp", pointer, Hue::Linkage).known(Known::Modelled)]);
        let frame = [
            cell("record", "frame record", Hue::Linkage).bytes(2 * WORD),
            cell("locals", "other locals", Hue::Value),
            cell("address", format!("address of {variable}"), Hue::Linkage).bytes(WORD),
        ];
        self.stage
            .block("frame", "stack", "Call frame", frame.map(|cell| cell.known(Known::Modelled)))
            .known = Known::Modelled;
        self.stage.touch("frame");
        self.stage.point("sp", "address");
        self.stage.count("Subtractions", 1);
        self.stage.step(
            "frame",
            format!(
                "A call frame has a constant size, so the first subtraction leaves no room for `{name}`."
            ),
        );

        self.show_witnesses("binary");
        self.stage.step(
            "size",
            format!(
                "The function loads the size from the type's metadata: {}.",
                self.finding(self.outcome.size)
            ),
        );

        let rounded =
            self.outcome.size.checked_next_multiple_of(STACK_ALIGNMENT).unwrap_or(self.outcome.size);
        let block =
            self.stage.block("dynamic", "stack", "Sized at run time", [self.variable_cell("variable")]);
        (block.note, block.known, block.emphasis) =
            (format::bytes(rounded), Known::Modelled, Emphasis::Active);
        self.stage.point("sp", "variable");
        self.stage.set("sp", format!("− {rounded}"));
        self.stage.count("Subtractions", 1);
        self.stage.step(
            "subtract",
            format!(
                "It subtracts from the stack pointer a second time: {}, to keep the stack aligned to 16.",
                bytes(rounded)
            ),
        );

        self.stage.point("address", "variable");
        self.stage.touch("address");
        self.stage.step("access", format!("The function reaches `{variable}` through a pointer, but it is still on the stack, with no allocation."));

        self.stage.unpoint("address");
        self.stage.fade("dynamic");
        self.stage.point("sp", "address");
        self.stage.set("sp", "");
        self.stage.step("restore", "When the variable goes out of scope, the stack pointer is put back.");
    }

    fn global(&mut self) {
        let (name, variable) = (self.chosen.name(), self.chosen.variable());
        let is_inline = self.outcome.storage() == Some(Storage::Inline);
        self.stage.region("data", RegionKind::Binary, "Global data", 0);
        self.stage.region("binary", RegionKind::Binary, "Metadata", if is_inline { 1 } else { 0 });
        let word =
            |index: u64| cell(format!("word.{index}"), "buffer", Hue::Padding).at(index * WORD).bytes(WORD);
        let block = self.stage.block("global", "data", format!("{variable}: {name}"), [0, 1, 2].map(word));
        (block.note, block.known, block.emphasis) =
            (format::bytes(INLINE_BUFFER), Known::Computed, Emphasis::Active);
        self.stage.count("Allocations", 0);
        self.stage.step(
            "buffer",
            format!("The linker needs a constant size, so a global `{name}` gets a three-word buffer."),
        );

        self.show_witnesses("binary");
        self.stage.step(
            "size",
            format!(
                "On first use, its initializer asks for the real size: {}.",
                self.finding(self.outcome.size)
            ),
        );

        let words = if is_inline { self.outcome.size.div_ceil(WORD) } else { 1 };
        for index in 0..3 {
            let id = format!("word.{index}");
            let contents = if is_inline { name.as_str() } else { "address" };
            self.stage.set(&id, if index < words { contents } else { "unused" });
            if let Some(cell) = self.stage.cell_mut(&id).filter(|_| index < words) {
                (cell.hue, cell.known) = (if is_inline { Hue::Value } else { Hue::Linkage }, Known::Modelled);
            }
        }
        if is_inline {
            return self
                .stage
                .step("inline", "That fits, so the value lives in the buffer and the heap is not involved.");
        }
        self.stage.region("heap", RegionKind::Heap, "Heap", 1);
        let block = self.stage.block("allocation", "heap", "Allocation", [self.variable_cell("variable")]);
        (block.known, block.emphasis) = (Known::Modelled, Emphasis::Active);
        self.stage.point("word.0", "variable");
        self.stage.count("Allocations", 1);
        self.stage.step(
            "allocate",
            "The buffer cannot hold that, so the value goes on the heap for the rest of the run.",
        );

        self.stage.point("word.0", "variable");
        self.stage.touch("variable");
        self.stage.step("access", "Every access checks where the value is, and then follows the pointer.");
    }
}
