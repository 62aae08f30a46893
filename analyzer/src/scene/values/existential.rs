//! A value goes into `any P`: inline or in a box, beside its metadata and witness tables.

use swiftscope_model::{Cell, Choice, Emphasis, Hue, Known, OptionKey, Options, RegionKind, Scene, format};

use super::Chosen;
use super::chosen::{self, Existential, bytes, short};
use super::heap;
use super::rows::{self, Room};
use crate::analysis::layout::{
    BoxReason, Container, INLINE_BUFFER, Layout, OBJECT_HEADER, Shape, Storage, WORD,
};
use crate::scene::{CellExt, SceneBuilder, cell};
use crate::swift::context::without_module;

const ROOM: Room = Room { rows: 3, targets: 0 };
const ALLOCATIONS: &str = "Allocations";

pub(super) fn suits(chosen: &Chosen<'_>) -> bool {
    chosen.is_inhabited() && chosen.value().copyable
}

pub(super) fn scene(chosen: &Chosen<'_>, options: &Options) -> Scene {
    let mut stage = SceneBuilder::new(format!("{} in an existential", chosen.name()));
    stage.note("Sizes and addresses are this binary's. The variables and the heap are modelled, and the optimizer can remove an existential whose type it sees.");
    let existential = chosen::pick(&mut stage, chosen.existentials(), options);

    stage.count(ALLOCATIONS, 0);
    stage.count(retains_label(chosen), 0);
    let mut story = Story { stage, chosen, existential };
    match story.existential.shape.container {
        Container::Opaque => story.opaque(options),
        Container::Class => story.class_bound(),
        Container::Error => story.error(),
    }
    story.stage.finish()
}

/// The tally's label, which says so if the binary gives only a lower bound.
fn retains_label(chosen: &Chosen<'_>) -> &'static str {
    if chosen.value().hidden_retains.is_some() { "Retains, at least" } else { "Retains" }
}

struct Story<'s, 'a> {
    stage: SceneBuilder,
    chosen: &'s Chosen<'a>,
    existential: Existential,
}

impl Story<'_, '_> {
    fn regions(&mut self, has_heap: bool) {
        // Whatever points at the metadata stands next to it, so that no arrow crosses a column.
        let middle = u8::from(self.existential.shape.container == Container::Opaque);
        self.stage.region("stack", RegionKind::Stack, "Existentials", middle);
        if !self.chosen.is_class() {
            self.stage.region("source", RegionKind::Stack, "The value", 1 - middle);
        }
        if has_heap {
            self.stage.region("heap", RegionKind::Heap, "Heap", 1 - middle);
        }
        self.stage.region("binary", RegionKind::Binary, "Metadata", 2);
    }

    fn show_value(&mut self) {
        let (chosen, name) = (self.chosen, self.chosen.name());
        let value = &chosen.summary.value;
        if chosen.is_class() {
            let cells =
                [cell("object.isa", "isa", Hue::Metadata).at(0), heap::counts("object", "retain count")];
            let body = chosen.summary.body();
            let block = self.stage.block("object", "heap", &name, cells);
            (block.note, block.known) = (body.figure(body.size).to_string(), Known::Modelled);
            self.stage.touch("object");
            return self.stage.step(
                "value",
                format!("An instance of `{name}` is on the heap already, so its value is one reference."),
            );
        }
        let case = if let Shape::Enum(shape) = &value.shape {
            shape.heaviest().map(|(case, _)| case).or(shape.cases.first())
        } else {
            None
        };
        let rows = rows::fit(chosen, rows::parts_of(value, case), ROOM);
        rows::show(&mut self.stage, "value", "source", &name, value, &rows);
        self.stage.step("value", format!("A value of `{name}` takes {}.", value.size_in_words()));
    }

    /// Adds a container whose first words are `cells`.
    fn container(&mut self, block: &str, mut cells: Vec<Cell>) {
        let first = cells.len() as u64;
        if self.existential.shape.container != Container::Error {
            for (index, conformance) in self.existential.conformances.iter().enumerate() {
                let table = cell(format!("{block}.table.{index}"), "witness table", Hue::Metadata);
                let protocol = without_module(&conformance.protocol.name);
                cells.push(table.at((first + index as u64) * WORD).bytes(WORD).value(protocol));
            }
        }
        let cells = cells.into_iter().map(|cell| cell.known(Known::Computed));
        let drawn = self.stage.block(block, "stack", format!("{block}: {}", self.existential.name), cells);
        (drawn.note, drawn.known) = (format::bytes(self.existential.shape.size()), Known::Computed);
        drawn.emphasis = Emphasis::Active;
    }

    /// Makes `copy` from `item`, cell by cell.
    fn duplicate(&mut self) {
        let cells = self.stage.block_mut("item").map(|block| block.cells.clone()).unwrap_or_default();
        let renamed = |id: &str| id.replacen("item", "copy", 1);
        let copies: Vec<_> =
            cells.iter().map(|cell| Cell { id: renamed(&cell.id), ..cell.clone() }).collect();
        let block = self.stage.block("copy", "stack", format!("copy: {}", self.existential.name), copies);
        block.known = Known::Computed;
        cells.iter().for_each(|cell| self.stage.transfer(&cell.id, &renamed(&cell.id)));
    }

    fn show_metadata(&mut self, from: &str) {
        self.chosen.show_metadata(&mut self.stage, "binary");
        self.stage.point(from, "metadata");
        self.stage.set(from, self.chosen.name());
    }

    fn show_tables(&mut self, holder: &str) {
        for (index, conformance) in self.existential.conformances.iter().enumerate() {
            let (id, protocol) =
                (format!("table.{index}"), short(without_module(&conformance.protocol.name)));
            let entries = self.chosen.witnesses(format!("{id}.entries"), conformance);
            let block = self.stage.block(&id, "binary", format!("{protocol} witnesses"), [entries]);
            (block.note, block.known) = match conformance.witness_table {
                Some(address) => (address.to_string(), Known::Read),
                None => ("made at run time".into(), Known::Modelled),
            };
            let from = format!("{holder}.{id}");
            self.stage.point(&from, &id);
            self.stage.touch(&from);
            let caption = match index {
                0 => format!(
                    "The witness table says how `{}` meets each requirement of `{protocol}`.",
                    self.chosen.name()
                ),
                _ => format!("Each protocol of a composition adds one word, here for `{protocol}`."),
            };
            self.stage.step("witness-table", caption);
        }
    }

    fn opaque(&mut self, options: &Options) {
        let value = self.chosen.value();
        let is_inline = match value.storage() {
            Some(storage) => storage == Storage::Inline,
            None => {
                let choices = vec![Choice::new("boxed", "Too large"), Choice::new("inline", "Small enough")];
                self.stage.control(OptionKey::Storage, "If it turns out", choices, 0, options) == 1
            }
        };
        self.regions(!is_inline || self.chosen.is_class());
        self.show_value();
        let word =
            |index: u64| cell(format!("item.{index}"), "buffer", Hue::Padding).at(index * WORD).bytes(WORD);
        let metadata = cell("item.type", "type", Hue::Metadata).at(INLINE_BUFFER).bytes(WORD);
        self.container("item", vec![word(0), word(1), word(2), metadata]);
        let tables = match self.existential.shape.tables {
            0 => " and the value's type".into(),
            count => format!(", the value's type and {}", format::counted(count, "witness table")),
        };
        let (name, size) = (&self.existential.name, bytes(self.existential.shape.size()));
        self.stage.step("container", format!("`{name}` is always {size}: a three-word buffer{tables}."));

        (0..3).for_each(|index| self.stage.touch(&format!("item.{index}")));
        self.stage.touch("value");
        self.stage.step("decide", verdict(value, is_inline));
        if is_inline {
            self.store_inline()
        } else {
            self.store_boxed()
        }
        self.show_metadata("item.type");
        self.stage.step(
            "metadata",
            "The type word points at metadata, which knows how to copy and destroy whatever is inside.",
        );
        self.show_tables("item");
        self.duplicate();
        if is_inline { self.copy_inline() } else { self.share_box() }
    }

    fn store_inline(&mut self) {
        let value = &self.chosen.summary.value;
        let parts = rows::parts_of(value, None);
        for index in 0..3 {
            let (id, word) = (format!("item.{index}"), index * WORD..(index + 1) * WORD);
            let overlaps = |offset: u64, size: u64| {
                offset < word.end && offset.saturating_add(size) > word.start && size > 0
            };
            let inside: Vec<_> = (parts.iter().filter(|part| part.layout().is_some()))
                .filter(|part| part.offset.zip(part.size).is_none_or(|(offset, size)| overlaps(offset, size)))
                .collect();
            let names: Vec<_> = inside.iter().map(|part| part.name.as_str()).collect();
            self.stage.set(&id, if names.is_empty() { "unused".into() } else { names.join(", ") });
            if let (Some(cell), Some(part)) = (self.stage.cell_mut(&id), inside.first()) {
                cell.hue = part.hue();
            }
        }
        self.stage.fade("value");
        self.stage.point("item.0", "object");
        self.stage.step("store", "It is stored inline, in the buffer itself, with no allocation.");
    }

    fn store_boxed(&mut self) {
        let size = self.show_box("box");
        self.point_at_box("item.0", "box");
        ["item.1", "item.2"].into_iter().for_each(|word| self.stage.set(word, "unused"));
        self.stage.fade("value");
        self.stage.step(
            "box",
            format!("So Swift allocates a box{size} on the heap, and the buffer holds only a pointer to it."),
        );
    }

    fn point_at_box(&mut self, word: &str, block: &str) {
        self.stage.set(word, "box");
        self.stage.point(word, block);
        if let Some(cell) = self.stage.cell_mut(word) {
            cell.hue = Hue::Reference;
        }
    }

    /// Adds a box, and returns ` of 41 bytes` if its size is known.
    fn show_box(&mut self, id: &str) -> String {
        let value = self.chosen.value();
        let offset = value.offset_after(OBJECT_HEADER);
        let size = value.exact_size().map(|size| size.saturating_add(offset));
        let contents =
            cell(format!("{id}.value"), "value", self.chosen.hue()).at(offset).value(self.chosen.name());
        let isa = cell(format!("{id}.isa"), "box metadata", Hue::Metadata).at(0).bytes(WORD);
        let contents = Cell { bytes: value.exact_size(), ..contents.known(value.known()) };
        let block = self.stage.block(
            id,
            "heap",
            "Box",
            [isa.known(Known::Modelled), heap::counts(id, "retain count").at(WORD).bytes(WORD), contents],
        );
        (block.note, block.known) = (size.map(format::bytes).unwrap_or_default(), Known::Modelled);
        block.emphasis = Emphasis::Active;
        self.stage.count(ALLOCATIONS, 1);
        size.map(|size| format!(" of {}", bytes(size))).unwrap_or_default()
    }

    fn copy_inline(&mut self) {
        let retains = self.chosen.value().retains;
        self.stage.count(retains_label(self.chosen), retains);
        self.stage.point("copy.0", "object");
        self.stage.set("object.count", "2");
        let cost = match retains {
            0 => String::new(),
            _ if self.chosen.is_class() => ", which retains the object".into(),
            _ => format!(", with {}", self.chosen.value().retains_in_words()),
        };
        self.stage.step("copy", format!("`var copy = item` copies the value from buffer to buffer{cost}."));
        if !self.chosen.is_class() && self.chosen.value().size > 0 {
            self.stage.set("copy.0", "changed");
            self.stage.step(
                "mutate",
                "A mutation changes the copy's own buffer in place, so it needs no allocation either.",
            );
        }
    }

    fn share_box(&mut self) {
        self.point_at_box("copy.0", "box");
        self.stage.set("box.count", "2");
        self.stage.count(retains_label(self.chosen), 1);
        self.stage.step(
            "copy",
            "`var copy = item` shares the box: one retain, and the value itself is not copied.",
        );

        self.stage.touch("box.count");
        self.stage.point("copy.0", "box");
        self.stage.step(
            "check-unique",
            "Before a mutation, `swift_makeBoxUnique` checks the count. It is 2, so the box is shared.",
        );

        self.show_box("unique");
        self.stage.transfer("box.value", "unique.value");
        self.stage.set("box.count", "1");
        self.point_at_box("copy.0", "unique");
        self.stage.count(retains_label(self.chosen), self.chosen.value().retains);
        self.stage.step("make-unique", "So `copy` gets a box of its own, with a copy of the value.");

        self.stage.set("unique.value", "changed");
        self.stage.step("mutate", "The mutation goes into that box, and `item` keeps the old value.");
    }

    fn class_bound(&mut self) {
        self.regions(true);
        self.show_value();
        self.container("item", vec![cell("item.0", "reference", Hue::Reference).at(0).bytes(WORD)]);
        self.stage.point("item.0", "object");
        let (name, size) = (&self.existential.name, bytes(self.existential.shape.size()));
        self.stage.step(
            "container",
            format!("`{name}` holds only objects, so it needs no buffer and no box: it is {size}."),
        );

        self.show_metadata("object.isa");
        self.stage
            .step("metadata", "It has no type word either, because the object points at its own class.");
        self.show_tables("item");
        if self.existential.is_objc {
            self.stage.touch("item.0");
            self.stage.step("no-table", "An Objective-C protocol has no witness table: each call is a message, looked up in the class.");
        }
        self.duplicate();
        self.stage.point("copy.0", "object");
        self.stage.set("object.count", "2");
        self.stage.count(retains_label(self.chosen), 1);
        self.stage.step("copy", "`var copy = item` is one retain, like a copy of any other reference.");
    }

    fn error(&mut self) {
        self.regions(true);
        self.show_value();
        self.container("item", vec![cell("item.0", "reference", Hue::Reference).at(0).bytes(WORD)]);
        self.stage.step(
            "container",
            "`any Error` is special: it is one word, so that a thrown error fits in a register.",
        );

        let cells = [
            heap::counts("box", "retain count"),
            cell("box.type", "type", Hue::Metadata),
            cell("box.table.0", "witness table", Hue::Metadata).value("Error"),
            cell("box.value", "value", self.chosen.hue()).value(self.chosen.name()),
        ];
        self.stage.block("box", "heap", "Error box", cells.map(|cell| cell.known(Known::Modelled))).known =
            Known::Modelled;
        self.stage.touch("box");
        self.point_at_box("item.0", "box");
        self.stage.point("box.value", "object");
        self.stage.fade("value");
        self.stage.count(ALLOCATIONS, 1);
        self.stage
            .step("box", "However small the error is, `swift_allocError` puts it in a box on the heap.");

        self.show_metadata("box.type");
        self.stage
            .step("metadata", "The box holds the type, which in other existentials is in the container.");
        self.show_tables("box");
        self.duplicate();
        self.point_at_box("copy.0", "box");
        self.stage.set("box.count", "2");
        self.stage.count(retains_label(self.chosen), 1);
        self.stage.step("copy", "`var copy = item` shares the box, with one retain.");
    }
}

/// Why the value is or is not stored inline.
fn verdict(value: &Layout, is_inline: bool) -> String {
    let size = value.size_in_words();
    match value.storage() {
        Some(Storage::Inline) => {
            format!("The buffer has room for 24 bytes, and this value needs {}.", value.size)
        }
        Some(Storage::Boxed(BoxReason::Size)) => {
            format!("The buffer has room for 24 bytes, but this value needs {size}.")
        }
        Some(Storage::Boxed(BoxReason::Alignment)) => {
            format!(
                "This value must be aligned to {} bytes, and the buffer is aligned only to 8.",
                value.alignment
            )
        }
        Some(Storage::Boxed(BoxReason::NotBitwiseTakable)) => {
            let fits = if value.unknown.is_some() { "might" } else { "would" };
            format!(
                "It {fits} fit, but a buffer is moved by copying its bits, and a weak or similar reference cannot move that way."
            )
        }
        None if is_inline => {
            "Its size is known only at run time. Suppose that it fits the buffer's 24 bytes.".into()
        }
        None => {
            "Its size is known only at run time. Suppose that it is more than the buffer's 24 bytes.".into()
        }
    }
}
