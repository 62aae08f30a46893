//! Inline and out of line: a value in a call frame, and what it points to on the heap.

use swiftscope_model::{Hue, Known, Options, RegionKind, Scene, format};

use super::Chosen;
use super::chosen::{bytes, short};
use super::rows::{self, Room, Row};
use crate::analysis::layout::{Case, Content, EnumShape, Instance, OBJECT_HEADER, Part, Shape};
use crate::scene::{CellExt, SceneBuilder, cell};

const ROOM: Room = Room { rows: 10, targets: 3 };
const INLINE: &str = "Bytes in the frame";
const ALLOCATIONS: &str = "Heap blocks";

pub(super) fn suits(chosen: &Chosen<'_>) -> bool {
    chosen.is_inhabited()
}

pub(super) fn scene(chosen: &Chosen<'_>, options: &Options) -> Scene {
    let mut stage = SceneBuilder::new(format!("{} in memory", chosen.name()));
    stage.note("Offsets and sizes are this binary's. The variable and the heap are modelled, and the optimizer may keep a small value in registers.");
    stage.region("stack", RegionKind::Stack, "Call frame", 0);
    if let Some(size) = chosen.value().exact_size() {
        stage.count(INLINE, size);
    }
    match &chosen.summary.instance {
        Some(instance) => object(&mut stage, chosen, instance),
        None => value(&mut stage, chosen, options),
    }
    stage.finish()
}

fn value(stage: &mut SceneBuilder, chosen: &Chosen<'_>, options: &Options) {
    let (value, name) = (&chosen.summary.value, chosen.name());
    let case = rows::pick_case(stage, chosen, options);
    let rows = rows::fit(chosen, rows::parts_of(value, case), ROOM);
    let has_targets = rows.iter().any(|row| row.target.is_some());
    if has_targets {
        stage.region("heap", RegionKind::Heap, "Heap", 1);
        stage.count(ALLOCATIONS, 0);
    }
    rows::show(stage, "value", "stack", &format!("{}: {name}", chosen.variable()), value, &rows);
    let size = value.size_in_words();
    let caption = match (&value.shape, value.exact_size()) {
        (_, Some(0)) => format!("`{name}` stores nothing, so a value of it takes no room at all."),
        (Shape::Enum(shape), _) if shape.payload_cases > 0 => {
            let tag = if shape.tag_known && shape.tag_bytes > 0 { " and a tag" } else { "" };
            format!("A local `{name}` takes {size} in every case: room for its largest payload{tag}.")
        }
        (Shape::Enum(_), _) => {
            format!("A local `{name}` takes {size} of the call frame, to say which case it is.")
        }
        _ => format!("A local `{name}` is stored inline: its fields take {size} of the call frame."),
    };
    stage.step("frame", caption);

    if let (Shape::Enum(shape), Some(case)) = (&value.shape, case) {
        tag(stage, shape, case, &rows);
    }
    padding(stage, chosen, "value", &rows);
    references(stage, "value", "heap", &rows);
    if let Some(why) = &value.hidden_retains {
        touch(stage, "value", &rows, |row| {
            row.parts.iter().any(|part| part.layout().is_some_and(|inner| inner.hidden_retains.is_some()))
        });
        stage.step(
            "unknown",
            format!(
                "The binary does not say what is inside `{}`, so it may point at more.",
                short(why.culprit())
            ),
        );
    } else if value.retains == 0 && value.size > 0 {
        stage.touch("value");
        stage.step(
            "inline",
            "It holds no counted references, so making, copying and destroying one never touches the heap.",
        );
    }
    if let Some(smaller) = chosen.summary.reordered().filter(|_| !has_targets) {
        stage.region("reordered", RegionKind::Stack, "With its fields reordered", 1);
        let rows = rows::fit(chosen, smaller.parts(Some(0)), Room { targets: 0, ..ROOM });
        rows::show(stage, "smaller", "reordered", &name, &smaller, &rows);
        let (before, after) = (value.size, bytes(smaller.size));
        stage.step("reorder", format!("Swift never reorders fields. Declared in this order, they would take {after} instead of {before}."));
    }
}

fn object(stage: &mut SceneBuilder, chosen: &Chosen<'_>, instance: &Instance) {
    let (name, body) = (chosen.name(), &instance.layout);
    stage.region("heap", RegionKind::Heap, "Heap", 1);
    stage.region("binary", RegionKind::Binary, "Metadata", 0);
    stage.count(ALLOCATIONS, 0);
    let pointer = cell("value.0", "reference", Hue::Reference).at(0).bytes(chosen.value().size).value(&name);
    stage.block("value", "stack", format!("{}: {name}", chosen.variable()), [pointer]);
    stage.touch("value");
    stage.step(
        "frame",
        format!(
            "`{name}` is {}, so a local variable holds only an 8-byte reference.",
            kind_with_article(chosen)
        ),
    );

    // The header is shown whole, so only the fields are fitted.
    let mut rows: Vec<_> =
        instance.header().into_iter().map(|part| Row { parts: vec![part], target: None }).collect();
    let fields = instance.parts().split_off(rows.len());
    rows.extend(rows::fit(chosen, fields, Room { rows: ROOM.rows - rows.len(), ..ROOM }));
    rows::show(stage, "object", "heap", &name, body, &rows);
    stage.point("value.0", "object");
    stage.count(ALLOCATIONS, 1);
    stage.step(
        "object",
        format!("Its fields are out of line, in an object of {} on the heap.", body.size_in_words()),
    );

    chosen.show_metadata(stage, "binary");
    stage.point("object.0", "metadata");
    stage.touch("object.0");
    stage.step(
        "header",
        "Every object starts with a pointer to its class's metadata, which is how it knows its own type.",
    );
    if matches!(rows.get(1).and_then(Row::part).map(|part| &part.content), Some(Content::Counts)) {
        stage.set("object.1", "1");
        if let Some(counts) = stage.cell_mut("object.1") {
            counts.known = Known::Modelled;
        }
        stage.step(
            "counts",
            "The second word counts the references to it. When the last is released, the object is freed.",
        );
    }
    if let Some(superclass) = instance
        .superclass
        .as_ref()
        .filter(|class| class.layout.unknown.is_some() || class.layout.size > OBJECT_HEADER)
    {
        let end = superclass.layout.exact_size();
        let is_inherited = |row: &Row| match (&row.parts[0].content, row.parts[0].offset.zip(end)) {
            (Content::Metadata | Content::Counts, _) => false,
            (Content::Opaque, _) => true,
            (_, place) => place.is_some_and(|(offset, end)| offset < end),
        };
        touch(stage, "object", &rows, is_inherited);
        let superclass = short(&superclass.layout.name);
        stage.step(
            "inherited",
            format!("The fields of `{superclass}` come first, so its methods find them in any subclass."),
        );
    }
    padding(stage, chosen, "object", &rows);
    if rows.iter().any(|row| row.target.is_some()) {
        stage.region("further", RegionKind::Heap, "What it points at", 2);
        references(stage, "object", "further", &rows);
    }
}

fn kind_with_article(chosen: &Chosen<'_>) -> &'static str {
    if chosen.summary.kind == "actor" { "an actor" } else { "a class" }
}

fn tag(stage: &mut SceneBuilder, shape: &EnumShape, case: &Case, rows: &[Row]) {
    if shape.cases.len() < 2 || !shape.tag_known {
        return;
    }
    for (index, row) in rows.iter().enumerate() {
        let holds_bits = |part: &Part| {
            let range = part.offset.zip(part.size).map(|(offset, size)| offset..offset.saturating_add(size));
            range.is_some_and(|range| shape.tag_bits.bytes().iter().any(|(at, _)| range.contains(at)))
        };
        if matches!(row.parts[0].content, Content::Tag) {
            stage.set(&rows::id("value", index), format!(".{}", case.label()));
        } else if row.parts.iter().any(holds_bits) || shape.inhabitants_used > 0 {
            stage.touch(&rows::id("value", index));
        }
    }
    stage.step("tag", shape.explain());
}

fn padding(stage: &mut SceneBuilder, chosen: &Chosen<'_>, block: &str, rows: &[Row]) {
    let body = chosen.summary.body();
    if matches!(body.shape, Shape::Fields(_)) && rows.iter().any(Row::is_padding) {
        touch(stage, block, rows, Row::is_padding);
        let at_least = if body.hidden_padding.is_some() { "at least " } else { "" };
        let padding = bytes(body.padding);
        stage.step("padding", format!("Each field starts at a multiple of its alignment, which leaves {at_least}{padding} of padding."));
    }
}

fn references(stage: &mut SceneBuilder, block: &str, region: &str, rows: &[Row]) {
    for (index, row) in rows.iter().enumerate() {
        let Some(target) = &row.target else { continue };
        let (from, to) = (rows::id(block, index), rows::id("target", index));
        target.show(stage, &to, region, true);
        stage.point(&from, &to);
        stage.touch(&from);
        stage.count(ALLOCATIONS, 1);
        stage.step("reference", target.explain(row.name()));
    }
    let more = rows.iter().map(Row::undrawn_retains).fold(0, u64::saturating_add);
    if more > 0 {
        touch(stage, block, rows, |row| row.undrawn_retains() > 0);
        stage.step(
            "more",
            format!(
                "Up to {} can lead to the heap in the same way.",
                format::counted(more, "more reference")
            ),
        );
    }
}

fn touch(stage: &mut SceneBuilder, block: &str, rows: &[Row], wanted: impl Fn(&Row) -> bool) {
    for (index, _) in rows.iter().enumerate().filter(|(_, row)| wanted(row)) {
        stage.touch(&rows::id(block, index));
    }
}
