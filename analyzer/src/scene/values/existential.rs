//! A value goes into `any P`: inline or in a box, beside its metadata and witness tables.

use swiftscope_model::{Block, Cell, Choice, Hue, Known, OptionKey, RegionKind, format};

use super::chosen::Existential;
use super::{Chosen, rows};
use crate::analysis::dispatch::Id;
use crate::analysis::layout::{BoxReason, Container, INLINE_BUFFER, Layout, OBJECT_HEADER, Storage, WORD};
use crate::scene::parts::{self, ALLOCATIONS, BUFFER_WORDS, RETAINS, row};
use crate::scene::{SceneBuilder, block, bytes, cell, code};

pub(super) fn play(stage: &mut SceneBuilder, chosen: &Chosen<'_>) {
    stage.title(format!("{} in an existential", chosen.name()));
    stage.note("The variables and the heap are modelled. The optimizer can remove an existential whose type it sees.");
    let existential = chosen.choose_existential(stage, |_| true);
    let erasure = Erasure { chosen, name: chosen.name(), existential };
    erasure.retain(stage.count(ALLOCATIONS, 0), 0);
    match erasure.existential.shape.container {
        Container::Opaque => erasure.opaque(stage),
        Container::Class => erasure.class_bound(stage),
        Container::Error => erasure.error(stage),
    }
}

/// A type, and the existential that a value of it is stored in. The value is the block `value`.
struct Erasure<'s, 'a> {
    chosen: &'s Chosen<'a>,
    name: String,
    existential: Existential,
}

impl Erasure<'_, '_> {
    /// Counts retains, under a label that says so if the binary gives only a lower bound.
    fn retain(&self, stage: &mut SceneBuilder, count: u64) {
        let is_bound = self.chosen.value().hidden_retains.is_some();
        stage.count(if is_bound { "Retains, at least" } else { RETAINS }, count);
    }

    fn show_value(&self, stage: &mut SceneBuilder, has_box: bool) {
        let Self { chosen, name, .. } = self;
        // Whatever points at the metadata stands next to it, so that no arrow crosses a column.
        let middle = u8::from(self.existential.shape.container == Container::Opaque);
        stage.region("stack", RegionKind::Stack, "Existentials", middle);
        if !chosen.is_class() {
            stage.region("source", RegionKind::Stack, "The value", 1 - middle);
        }
        if has_box || chosen.is_class() {
            stage.region("heap", RegionKind::Heap, "Heap", 1 - middle);
        }
        stage.region("binary", RegionKind::Binary, "Metadata", 2);
        let (value, body) = (&chosen.summary.value, chosen.summary.body());
        if chosen.is_class() {
            // An Objective-C object may keep its count elsewhere than in its second word.
            let header = [parts::isa(None), parts::retain_count("retain count")];
            stage.show(
                "heap",
                block("value", name, Known::Modelled).note(body.figure(body.size)).cells(header),
            );
            step!(stage, "value" => "An instance of `{name}` is on the heap already, so its value is one \
                reference.");
        } else {
            let rows = rows::fit(chosen, rows::parts_of(value, rows::default_case(value)), 3, 0);
            stage.show("source", rows::block("value", name, value, &rows));
            step!(stage, "value" => "A value of `{name}` takes {}.", value.size_in_words());
        }
    }

    fn show_container(&self, stage: &mut SceneBuilder, id: &str) {
        let Existential { name, shape, .. } = &self.existential;
        let protocols = self.existential.protocols();
        stage.show("stack", parts::container(id, &format!("{id}: {name}"), shape.container, &protocols));
    }

    /// Makes `copy` from `item`, word by word.
    fn duplicate(&self, stage: &mut SceneBuilder) {
        self.show_container(stage, "copy");
        let mut words = Vec::new();
        stage.edit_block("item", |Block { cells, .. }| words.clone_from(cells));
        for Cell { id, hue, .. } in words {
            let copy = id.replacen("item", "copy", 1);
            stage.copy(&id, &copy).edit(&copy, |cell| cell.hue = hue);
        }
    }

    /// Moves the value into a cell. An object stays where it is, and the cell points at it.
    fn move_value(&self, stage: &mut SceneBuilder, into: &str) {
        match self.chosen.is_class() {
            true => stage.point(into, "value"),
            false => stage.send("value", into).fade("value"),
        };
    }

    /// Points `from` at the type's metadata, and then each word of `holder` at its witness table.
    fn show_metadata(&self, stage: &mut SceneBuilder, from: &str, holder: &str, caption: &str) {
        let Self { chosen, name, existential } = self;
        stage.place("binary", chosen.metadata_block()).point(from, "metadata").set(from, name);
        stage.step("metadata", caption);
        for (index, (conformance, protocol)) in
            existential.conformances.iter().zip(existential.protocols()).enumerate()
        {
            let id = format!("table{index}");
            let link = Id::Witness(conformance.descriptor).link(chosen.subject.binary.id);
            let table = parts::record(&id, format!("{protocol} witnesses"), conformance.witness_table);
            stage.place("binary", table.cell(cell("entries", "requirements", Hue::Code).link(link)));
            stage.point(&row(holder, &id), &id).touch(&row(holder, &id));
            let protocol = code(protocol);
            match index {
                0 => {
                    step!(stage, "witness-table" => "The witness table says how `{name}` meets each \
                        requirement of {protocol}.")
                }
                _ => {
                    step!(stage, "witness-table" => "Each protocol of a composition adds one word, here for \
                        {protocol}.")
                }
            }
        }
    }

    fn opaque(&self, stage: &mut SceneBuilder) {
        let (value, Existential { name: any, shape, .. }) = (&self.chosen.summary.value, &self.existential);
        let is_inline = value.storage().map(|storage| storage == Storage::Inline).unwrap_or_else(|| {
            let choices = vec![Choice::new("boxed", "Too large"), Choice::new("inline", "Small enough")];
            stage.choose(OptionKey::Storage, "If it turns out", choices, 0) == 1
        });
        self.show_value(stage, !is_inline);
        self.show_container(stage, "item");
        let rest = match shape.tables {
            0 => " and the value's type".into(),
            count => format!(", the value's type and {}", format::counted(count, "witness table")),
        };
        step!(stage, "container" => "`{any}` is always {}: a three-word buffer{rest}.", bytes(shape.size()));

        (0..BUFFER_WORDS).for_each(|index| _ = stage.touch(&row("item", index)));
        stage.touch("value").step("decide", verdict(value, is_inline));
        if is_inline {
            parts::store_inline(stage, "item", &rows::parts_of(value, None));
            let words = value.size.div_ceil(WORD).clamp(1, BUFFER_WORDS);
            (0..words).for_each(|index| self.move_value(stage, &row("item", index)));
            stage.step("store", "It is stored inline, in the buffer itself, with no allocation.");
        } else {
            self.show_box(stage, "box");
            self.move_value(stage, "box.value");
            parts::store_pointer(stage.point("item.0", "box"), "item", "box", Hue::Reference);
            let size = value.exact_size().map(|_| format!(" of {}", bytes(self.chosen.box_size())));
            step!(stage, "box" => "So Swift allocates a box{} on the heap, and the buffer holds only a \
                pointer to it.", size.unwrap_or_default());
        }
        let caption =
            "The type word points at metadata, which knows how to copy and destroy whatever is inside.";
        self.show_metadata(stage, "item.type", "item", caption);
        if is_inline { self.copy_inline(stage) } else { self.copy_boxed(stage) }
    }

    fn show_box(&self, stage: &mut SceneBuilder, id: &str) {
        let (value, hue) = (self.chosen.value(), self.chosen.hue());
        let contents = cell("value", "value", hue).at(value.offset_after(OBJECT_HEADER)).value(&self.name);
        let size = value.exact_size().map(|_| format::bytes(self.chosen.box_size()));
        let boxed = parts::object(id, "Box", None).note(size.unwrap_or_default());
        stage.show("heap", boxed.cell(contents.bytes(value.exact_size()).known(value.known())));
        stage.count(ALLOCATIONS, 1);
    }

    /// Copies a container whose first word is a reference to `object`.
    fn share(&self, stage: &mut SceneBuilder, object: &str, caption: &str) {
        self.duplicate(stage);
        self.retain(stage.point("copy.0", object).set(&row(object, "count"), "2"), 1);
        step!(stage, "copy" => "`var copy = item` {caption}.");
    }

    fn copy_inline(&self, stage: &mut SceneBuilder) {
        let (value, copies) = (self.chosen.value(), "copies the value from buffer to buffer");
        if self.chosen.is_class() {
            return self.share(stage, "value", &format!("{copies}, which retains the object"));
        }
        self.duplicate(stage);
        self.retain(stage, value.retains);
        let cost = (value.retains > 0).then(|| format!(", with {}", value.retains_in_words()));
        step!(stage, "copy" => "`var copy = item` {copies}{}.", cost.unwrap_or_default());
        if value.size > 0 {
            stage.set("copy.0", "changed");
            step!(stage, "mutate" => "A mutation changes the copy's own buffer in place, so it needs no \
                allocation either.");
        }
    }

    fn copy_boxed(&self, stage: &mut SceneBuilder) {
        self.share(stage, "box", "shares the box: one retain, and the value itself is not copied");
        stage.touch("box.count").point("copy.0", "box");
        step!(stage, "check-unique" => "Before a mutation, `swift_makeBoxUnique` checks the count. It is 2, \
            so the box is shared.");

        self.show_box(stage, "unique");
        stage
            .copy("box.value", "unique.value")
            .set("box.count", "1")
            .touch("copy.0")
            .point("copy.0", "unique");
        self.retain(stage, self.chosen.value().retains);
        stage.step("make-unique", "So `copy` gets a box of its own, with a copy of the value.");

        stage.set("unique.value", "changed");
        stage.step("mutate", "The mutation goes into that box, and `item` keeps the old value.");
    }

    fn class_bound(&self, stage: &mut SceneBuilder) {
        self.show_value(stage, false);
        self.show_container(stage, "item");
        self.move_value(stage, "item.0");
        let (any, size) = (&self.existential.name, bytes(self.existential.shape.size()));
        step!(stage, "container" => "`{any}` holds only objects, so it needs no buffer and no box: it is \
            {size}.");

        let caption = "It has no type word either, because the object points at its own class.";
        self.show_metadata(stage, "value.isa", "item", caption);
        if self.existential.is_objc {
            step!(stage.touch("item.0"), "no-table" => "An Objective-C protocol has no witness table: each \
                call is a message, looked up in the class.");
        }
        self.share(stage, "value", "is one retain, like a copy of any other reference");
    }

    fn error(&self, stage: &mut SceneBuilder) {
        self.show_value(stage, true);
        self.show_container(stage, "item");
        step!(stage, "container" => "`any Error` is special: it is one word, so that a thrown error fits in \
            a register.");

        let cells = [
            parts::retain_count("retain count"),
            cell("type", "type", Hue::Metadata),
            cell("table0", "table", Hue::Metadata).value("Error"),
            cell("value", "value", self.chosen.hue()).value(&self.name),
        ];
        stage.show("heap", block("box", "Error box", Known::Modelled).cells(cells)).count(ALLOCATIONS, 1);
        self.move_value(stage.set("item.0", "box").point("item.0", "box"), "box.value");
        stage.step("box", "However small the error is, `swift_allocError` puts it in a box on the heap.");

        let caption = "The box holds the type, which in other existentials is in the container.";
        self.show_metadata(stage, "box.type", "box", caption);
        self.share(stage, "box", "shares the box, with one retain");
    }
}

/// Why the value is or is not stored inline.
fn verdict(value: &Layout, is_inline: bool) -> String {
    let (room, size) = (format!("The buffer has room for {INLINE_BUFFER} bytes"), value.size_in_words());
    match value.storage() {
        Some(Storage::Inline) => format!("{room}, and this value needs {size}."),
        Some(Storage::Boxed(BoxReason::Size)) => format!("{room}, but this value needs {size}."),
        Some(Storage::Boxed(BoxReason::Alignment)) => {
            let alignment = value.alignment;
            format!(
                "This value must be aligned to {alignment} bytes, and the buffer is aligned only to {WORD}."
            )
        }
        Some(Storage::Boxed(BoxReason::NotBitwiseTakable)) => format!(
            "It {} fit, but a buffer is moved by copying its bits, and a weak or similar reference cannot move that way.",
            if value.unknown.is_some() { "might" } else { "would" }
        ),
        None => {
            let fits = if is_inline { "fits" } else { "is more than" };
            format!(
                "Its size is known only at run time. Suppose that it {fits} the buffer's {INLINE_BUFFER} bytes."
            )
        }
    }
}
