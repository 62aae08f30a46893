//! `[T]` beside `[any P]`: packed elements against containers and boxes.

use swiftscope_model::{Choice, Hue, Known, OptionKey, RegionKind, format};

use super::Chosen;
use crate::analysis::layout::{Container, OBJECT_HEADER, Storage};
use crate::scene::parts::{folded, row};
use crate::scene::{SceneBuilder, block, bytes, cell};
use crate::swift::storage::ARRAY_HEADER;

const COUNTS: [u64; 4] = [3, 100, 10_000, 1_000_000];
/// How many elements are drawn one by one.
const SHOWN: u64 = 3;

pub(super) fn play(stage: &mut SceneBuilder, chosen: &Chosen<'_>) {
    let (value, name) = (chosen.value(), chosen.name());
    stage.title(format!("Arrays of {name}"));
    stage.note("Bytes are those asked for, without spare capacity or whatever the elements point at.");
    // The size of an error's box is a detail of the runtime.
    let existential = chosen.choose_existential(stage, |container| container != Container::Error);
    let choices = COUNTS.map(|count| Choice::new(count.to_string(), format::count(count))).into();
    let count = COUNTS[stage.choose(OptionKey::Count, "Elements", choices, 1)];
    let (shape, any, elements) = (existential.shape, &existential.name, format::count(count));
    let is_boxed = shape.container == Container::Opaque && value.storage() != Some(Storage::Inline);

    let packed =
        Array { id: "Packed", start: value.offset_after(ARRAY_HEADER), stride: value.stride(), count };
    let erased = Array { id: "Existential", start: ARRAY_HEADER, stride: shape.size(), count };
    for (column, array, element) in [(0, &packed, &name), (1, &erased, any)] {
        stage.region(array.id, RegionKind::Heap, &format!("[{element}]"), column);
        array.tally(stage, 0, 0);
    }
    packed.show(stage, chosen.hue(), &name, value.known_by_rules());
    let (what, stride) = (if chosen.is_class() { "references" } else { "values" }, bytes(packed.stride));
    step!(stage, "packed" => "`[{name}]` packs its {elements} {what} into one allocation, {stride} apart.");

    let (hue, inside) = if is_boxed { (Hue::Reference, "box") } else { (chosen.hue(), name.as_str()) };
    erased.show(stage, hue, inside, Known::Computed);
    let holds = match shape.container {
        Container::Class if shape.tables == 0 => "bare references too".into(),
        _ => format!("{elements} containers instead"),
    };
    step!(stage, "containers" => "`[{any}]` holds {holds}, each of {}.", bytes(erased.stride));

    let (boxes, box_size) = (if is_boxed { count } else { 0 }, chosen.box_size());
    if is_boxed {
        show_boxes(stage, chosen, &erased);
    } else if shape.container == Container::Opaque {
        (0..SHOWN).for_each(|index| _ = stage.touch(&row(erased.id, index)));
        stage.step("inline", "Each value fits its container's buffer, so there are no boxes.");
    }
    stage.touch(packed.id).touch(erased.id);
    let total = erased.bytes().saturating_add(box_size.saturating_mul(boxes));
    let (before, after) = (format::bytes(packed.bytes()), format::bytes(total));
    match total == packed.bytes() {
        true => {
            step!(stage, "compare" => "Both take {before} in 1 allocation, so here mixing types costs no \
                memory.")
        }
        false => {
            step!(stage, "compare" => "In all, {before} in 1 allocation becomes {after} in {}, the price of \
                mixing types.", format::counted(boxes + 1, "allocation"))
        }
    }
}

fn show_boxes(stage: &mut SceneBuilder, chosen: &Chosen<'_>, array: &Array) {
    stage.region("boxes", RegionKind::Heap, "Boxes", 2);
    let (value, name, size) = (chosen.value(), chosen.name(), chosen.box_size());
    let contents = cell("value", &name, chosen.hue()).at(value.offset_after(OBJECT_HEADER)).bytes(value.size);
    for index in 0..SHOWN {
        let (id, contents) = (row("box", index), contents.clone().known(value.known()));
        stage.show("boxes", block(&id, "Box", Known::Modelled).note(format::bytes(size)).cell(contents));
        array.tally(stage.point(&row(array.id, index), &id), size, 1);
        if index == 0 {
            let why = if let Some(Storage::Boxed(why)) = value.storage() { why.label() } else { "too large" };
            step!(stage, "box" => "`{name}` is {why}, so a container points at a box of {}.", bytes(size));
        }
    }
    let more = array.count - SHOWN;
    if let Some(rest) = folded(0, more as usize, "value", chosen.hue()) {
        stage.place("boxes", block("rest", "", Known::Modelled).cell(rest));
        array.tally(stage.point(&row(array.id, SHOWN), "rest"), size.saturating_mul(more), more);
    }
    step!(stage, "boxes" => "Every element has a box of its own, somewhere else on the heap, so a loop \
        follows a pointer for each.");
}

/// The storage of one array.
struct Array {
    /// Names its region, its block and its tallies.
    id: &'static str,
    /// Where the first element is.
    start: u64,
    stride: u64,
    count: u64,
}

impl Array {
    fn offset(&self, index: u64) -> u64 {
        self.stride.saturating_mul(index).saturating_add(self.start)
    }

    fn bytes(&self) -> u64 {
        self.offset(self.count)
    }

    fn tally(&self, stage: &mut SceneBuilder, bytes: u64, allocations: u64) {
        stage.count(&format!("{} bytes", self.id), bytes);
        stage.count(&format!("{} allocations", self.id), allocations);
    }

    fn show(&self, stage: &mut SceneBuilder, hue: Hue, contents: &str, known: Known) {
        let element =
            |at| cell(at, format!("[{at}]"), hue).at(self.offset(at)).bytes(self.stride).value(contents);
        let rest = folded(SHOWN, (self.count - SHOWN) as usize, "element", hue);
        let rest = rest.map(|rest| rest.at(self.offset(SHOWN)).bytes(self.bytes() - self.offset(SHOWN)));
        let header = cell("header", "header", Hue::Linkage).at(0).bytes(self.start);
        let cells = [header].into_iter().chain((0..SHOWN).map(element)).chain(rest);
        let storage = block(self.id, "Storage", Known::Modelled).note(format::bytes(self.bytes()));
        self.tally(stage.show(self.id, storage.cells(cells.map(|cell| cell.known(known)))), self.bytes(), 1);
    }
}
