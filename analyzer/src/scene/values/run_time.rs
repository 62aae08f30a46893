//! A type whose size the compiler did not know: as a field, as a local and as a global.

use std::rc::Rc;

use swiftscope_model::{Choice, Hue, Known, OptionKey, RegionKind, format};

use super::Chosen;
use crate::analysis::layout::{
    Aggregate, Field, INLINE_BUFFER, Layout, OBJECT_HEADER, RunTimePart, Storage, WORD,
};
use crate::code::{Machine, Register};
use crate::scene::parts::{self, ALLOCATIONS, BUFFER_WORDS, folded, row};
use crate::scene::{CellDraft, SceneBuilder, block, bytes, cell, code};
use crate::swift::storage::STACK_ALIGNMENT;

/// Sizes to suppose for what the app does not describe.
const SUPPOSED: [u64; 3] = [8, 24, 64];
/// How many fields are drawn on either side of the first of run-time size.
const NEIGHBOURS: usize = 2;
const SUBTRACTIONS: &str = "Subtractions";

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

pub(super) fn play(stage: &mut SceneBuilder, chosen: &Chosen<'_>) {
    let (body, places) = (chosen.summary.body(), places(chosen));
    stage.title(format!("{}, sized at run time", chosen.name()));
    let Some(part) = chosen.layouts.run_time_part(&chosen.summary) else { return };
    let place = stage.choose(OptionKey::Place, "Show", places.clone(), 0);
    let (layout, known, says) = if body.unknown.is_some() {
        let choices = SUPPOSED.map(|size| Choice::new(size.to_string(), format::bytes(size))).into();
        let supposed = SUPPOSED[stage.choose(OptionKey::Size, "Suppose each unknown is", choices, 1)];
        stage.note("The real size is not in the app. What follows from the supposed one is modelled.");
        (suppose(chosen, supposed), Known::Modelled, "suppose that it is")
    } else if body.known() == Known::Modelled {
        stage.note(
            "The sizes are modelled on today's system libraries. The compiled code does not rely on them.",
        );
        (body.clone(), Known::Modelled, "today it is")
    } else if let Some(model) = body.modelled.first() {
        stage.note(&format!("The real size is not in the app. It is modelled on {model}."));
        (body.clone(), Known::Modelled, "by the model it is")
    } else {
        stage.note(
            "The sizes are those of the libraries in this bundle. The compiled code does not rely on them.",
        );
        (body.clone(), Known::Computed, "in this bundle it is")
    };
    let outcome = Outcome { chosen, name: chosen.name(), layout, known, says };
    match places[place].key.as_str() {
        "field" => outcome.fields(stage, &part),
        "local" => outcome.local(stage),
        _ => outcome.global(stage),
    }
}

/// The type's layout if each part of unknown size had `size` bytes, or its lower bound if that is more.
fn suppose(chosen: &Chosen<'_>, size: u64) -> Layout {
    let settled = |layout: &Layout| {
        let mut settled = layout.clone();
        if settled.unknown.take().is_some() {
            (settled.size, settled.alignment) = (layout.size.max(size), layout.alignment.max(WORD));
        }
        settled
    };
    let body = chosen.summary.body();
    if body.fields().is_empty() {
        return settled(body);
    }
    let start = chosen.summary.instance.as_ref().map_or(Layout::plain(0, 1), |instance| instance.start());
    let mut whole = Aggregate::after(&settled(&start));
    for Field { name, mutable, layout, .. } in body.fields() {
        whole.push(name.clone(), *mutable, Rc::new(settled(layout)));
    }
    whole.finish()
}

/// The layout that the runtime arrives at.
struct Outcome<'s, 'a> {
    chosen: &'s Chosen<'a>,
    name: String,
    layout: Layout,
    known: Known,
    /// The words before a size, which say how it is known.
    says: &'static str,
}

impl Outcome<'_, '_> {
    fn fields(&self, stage: &mut SceneBuilder, part: &RunTimePart) {
        let Self { chosen, name, known, says, .. } = self;
        let (fields, first, culprit) = (self.layout.fields(), part.field.unwrap_or(0), code(&part.name));
        let shown = first.saturating_sub(NEIGHBOURS)..fields.len().min(first + NEIGHBOURS + 1);
        // The first field of a struct is at 0 whatever its size.
        let is_fixed = |index: usize| index < first || index == 0 && !chosen.is_class();
        let fixed_offset = |index: usize| fields[index].offset.filter(|_| is_fixed(index));
        let known_at = |index| if fixed_offset(index).is_some() { Known::Computed } else { Known::Unknown };
        let (kind, title) =
            if chosen.is_class() { (RegionKind::Heap, "Heap") } else { (RegionKind::Stack, "A value") };
        stage.region("value", kind, title, 0).region("binary", RegionKind::Binary, "Metadata", 1);

        let field = |index: usize| {
            let (layout, stated) = (&fields[index].layout, &chosen.summary.body().fields()[index].layout);
            let is_sized = index < first || stated.known() <= Known::Computed && stated.declaration.is_none();
            let field = parts::typed(cell(index, fields[index].label(), layout.hue()), layout);
            field.at(fixed_offset(index)).bytes(is_sized.then_some(layout.size)).known(known_at(index))
        };
        let superclass =
            cell("super", &*part.name, Hue::Value).at(0).value("superclass").known(Known::Unknown);
        let value = block("field", name, Known::Computed).cells(part.field.is_none().then_some(superclass));
        let value =
            value.cells(folded("before", shown.start, "field", Hue::Value)).cells(shown.clone().map(field));
        stage.place("value", value.cells(folded("after", fields.len() - shown.end, "field", Hue::Value)));
        if first > 0 {
            (shown.start..first).for_each(|index| _ = stage.touch(&row("field", index)));
            step!(stage, "fixed" => "The compiler lays out `{name}` in order, for as long as it knows each \
                field's size.");
        }
        let cause = part.field.map_or(row("field", "super"), |index| row("field", index));
        let (why, later) = match part.field {
            _ if part.is_generic => {
                (format!("The size of {culprit} depends on a generic argument"), "later ")
            }
            Some(_) => (format!("{culprit} may change size without this code being rebuilt"), "later "),
            None => (format!("The superclass {culprit} may grow without this code being rebuilt"), ""),
        };
        step!(stage.touch(&cause), "unknown" => "{why}, so no {later}offset is a constant.");

        let slot = |index: usize| {
            let offset = fixed_offset(index).map_or("?".into(), |offset| offset.to_string());
            let label = format!("offset of {}", fields[index].label());
            cell(index, label, Hue::Metadata).value(offset).known(known_at(index))
        };
        let metadata =
            block("offset", format!("{name} metadata"), Known::Modelled).cells(shown.clone().map(slot));
        stage.show(
            "binary",
            metadata.cell(cell("size", "size", Hue::Metadata).value("?").known(Known::Unknown)),
        );
        stage.step("metadata", "The type's metadata has a slot for each offset, for the runtime to fill in.");

        let size = part.field.map_or(fields[0].offset.unwrap_or(OBJECT_HEADER), |at| fields[at].layout.size);
        stage.touch(&cause).edit(&cause, |cell| (cell.bytes, cell.known) = (Some(size), *known));
        step!(stage, "ask" => "On first use, the runtime asks for the size of {culprit}: {says} {}.",
            bytes(size));

        let settle = |stage: &mut SceneBuilder, id: &str, value| {
            stage.set(id, value).edit(id, |cell| cell.known = *known);
        };
        for (index, field) in fields.iter().enumerate().take(shown.end).skip(first) {
            let (offset, size) = (field.offset.unwrap_or(0), Some(field.layout.size));
            settle(stage, &row("offset", index), offset.to_string());
            let placed = (format!("+{offset}"), size, *known);
            stage.edit(&row("field", index), |cell| (cell.margin, cell.bytes, cell.known) = placed);
        }
        settle(stage, "offset.size", format::bytes(self.layout.size));
        step!(stage, "complete" => "It places the remaining fields by the compiler's own rule, once, and \
            stores their offsets.");

        let last = shown.end - 1;
        if !is_fixed(last) {
            let (offset, field) = (row("offset", last), row("field", last));
            stage.point(&offset, &field).touch(&offset).touch(&field);
            step!(stage, "access" => "So each use of {} first loads its offset, where a fixed layout would \
                use a constant.", code(fields[last].label()));
        }
    }

    fn load_size(&self, stage: &mut SceneBuilder, who: &str) {
        let size =
            cell("size", "size", Hue::Metadata).value(format::bytes(self.layout.size)).known(self.known);
        stage.place(
            "binary",
            block("metadata", format!("{} metadata", self.name), Known::Modelled).cell(size),
        );
        step!(stage.touch("metadata.size"), "size" => "{who}: {} {}.", self.says, bytes(self.layout.size));
    }

    fn variable(&self) -> CellDraft {
        cell(0, self.chosen.variable(), Hue::Value)
            .value(&self.name)
            .bytes(self.layout.size)
            .known(self.known)
    }

    fn local(&self, stage: &mut SceneBuilder) {
        let (name, variable) = (&self.name, self.chosen.variable());
        stage.region("registers", RegionKind::Registers, "Registers", 0);
        stage.region("binary", RegionKind::Binary, "Metadata", 0).region(
            "stack",
            RegionKind::Stack,
            "Stack",
            1,
        );
        let pointer =
            cell("sp", Machine::of(self.chosen.subject.image.arch).name(Register::STACK), Hue::Linkage);
        let slots = [
            cell("record", "frame record", Hue::Linkage).bytes(2 * WORD),
            cell("locals", "other locals", Hue::Value),
            cell("address", format!("address of {variable}"), Hue::Linkage).bytes(WORD),
        ];
        stage.place("registers", block("cpu", "", Known::Modelled).cell(pointer)).count(SUBTRACTIONS, 1);
        stage
            .show("stack", block("frame", "Call frame", Known::Modelled).cells(slots))
            .point("cpu.sp", "frame.address");
        step!(stage, "frame" => "A call frame has a constant size, so the first subtraction leaves no room \
            for `{name}`.");
        self.load_size(stage, "The function loads the size from the type's metadata");

        let rounded = self.layout.size.checked_next_multiple_of(STACK_ALIGNMENT).unwrap_or(self.layout.size);
        let room = block("dynamic", "Sized at run time", Known::Modelled).note(format::bytes(rounded));
        stage.show("stack", room.cell(self.variable())).count(SUBTRACTIONS, 1);
        stage.set("cpu.sp", format!("− {rounded}")).point("cpu.sp", "dynamic.0");
        step!(stage, "subtract" => "It subtracts from the stack pointer a second time: {}, to keep the stack \
            aligned to {STACK_ALIGNMENT}.", bytes(rounded));

        stage.point("frame.address", "dynamic.0").touch("frame.address");
        step!(stage, "access" => "The function reaches `{variable}` through a pointer, but it is still on \
            the stack, with no allocation.");

        stage.unpoint("frame.address").fade("dynamic").point("cpu.sp", "frame.address").set("cpu.sp", "");
        stage.step("restore", "When the variable goes out of scope, the stack pointer is put back.");
    }

    fn global(&self, stage: &mut SceneBuilder) {
        let (name, is_inline) = (&self.name, self.layout.storage() == Some(Storage::Inline));
        stage.region("data", RegionKind::Binary, "Global data", 0);
        stage.region("binary", RegionKind::Binary, "Metadata", is_inline.into());
        let global = block("global", format!("{}: {name}", self.chosen.variable()), Known::Computed);
        stage
            .show("data", global.note(format::bytes(INLINE_BUFFER)).cells(parts::buffer()))
            .count(ALLOCATIONS, 0);
        step!(stage, "buffer" => "The linker needs a constant size, so a global `{name}` gets a three-word \
            buffer.");
        self.load_size(stage, "On first use, its initializer asks for the real size");

        if is_inline {
            for index in 0..BUFFER_WORDS {
                let is_used = index * WORD < self.layout.size;
                let (value, hue) =
                    if is_used { (name.as_str(), Hue::Value) } else { ("unused", Hue::Padding) };
                let word = row("global", index);
                stage.store(&word, value, hue).edit(&word, |word| word.known = self.known);
            }
            return step!(stage, "inline" => "That fits, so the value lives in the buffer and the heap is not \
                involved.");
        }
        parts::store_pointer(stage, "global", "address", Hue::Linkage);
        stage.region("heap", RegionKind::Heap, "Heap", 1).count(ALLOCATIONS, 1);
        stage.show("heap", block("allocation", "Allocation", Known::Modelled).cell(self.variable()));
        step!(stage.point("global.0", "allocation.0"), "allocate" => "The buffer cannot hold that, so the \
            value goes on the heap for the rest of the run.");

        stage.point("global.0", "allocation.0").touch("allocation.0");
        stage.step("access", "Every access checks where the value is, and then follows the pointer.");
    }
}
