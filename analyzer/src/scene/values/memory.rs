//! Inline and out of line: a value in a call frame, and what it points to on the heap.

use swiftscope_model::{Hue, Known, RegionKind, format};

use super::Chosen;
use super::rows::{self, Row, touch};
use crate::analysis::layout::{Case, Content, EnumShape, Instance, OBJECT_HEADER, Part, Shape, WORD};
use crate::scene::parts::row;
use crate::scene::{SceneBuilder, block, bytes, cell, code};

const MOST_ROWS: usize = 10;
const MOST_REFERENTS: usize = 3;
const BLOCKS: &str = "Heap blocks";

pub(super) fn play(stage: &mut SceneBuilder, chosen: &Chosen<'_>) {
    stage.title(format!("{} in memory", chosen.name()));
    stage.note("The variable and the heap are modelled. The optimizer may keep a small value in registers.");
    stage.region("stack", RegionKind::Stack, "Call frame", 0);
    if let Some(size) = chosen.value().exact_size() {
        stage.count("Bytes in the frame", size);
    }
    let title = format!("{}: {}", chosen.variable(), chosen.name());
    match &chosen.summary.instance {
        Some(instance) => object(stage, chosen, &title, instance),
        None => value(stage, chosen, &title),
    }
}

fn value(stage: &mut SceneBuilder, chosen: &Chosen<'_>, title: &str) {
    let (value, name, case) = (&chosen.summary.value, chosen.name(), rows::choose_case(stage, chosen));
    let rows = rows::fit(chosen, rows::parts_of(value, case), MOST_ROWS, MOST_REFERENTS);
    let has_referents = rows.iter().any(|row| row.referent.is_some());
    if has_referents {
        stage.region("heap", RegionKind::Heap, "Heap", 1).count(BLOCKS, 0);
    }
    stage.show("stack", rows::block("value", title, value, &rows));
    let size = value.size_in_words();
    let how = match &value.shape {
        _ if value.exact_size() == Some(0) => "stores nothing, so it takes no room at all".into(),
        Shape::Enum(shape) if shape.payload_cases > 0 => {
            let tag = if shape.tag_known && shape.tag_bytes > 0 { " and a tag" } else { "" };
            format!("takes {size} in every case: room for its largest payload{tag}")
        }
        Shape::Enum(_) => format!("takes {size} of the call frame, to say which case it is"),
        _ => format!("is stored inline: its fields take {size} of the call frame"),
    };
    step!(stage, "frame" => "A local `{name}` {how}.");

    if let (Shape::Enum(shape), Some(case)) = (&value.shape, case) {
        tag(stage, shape, case, &rows);
    }
    padding(stage, chosen, "value", &rows);
    references(stage, "value", "heap", &rows);
    if let Some(why) = &value.hidden_retains {
        touch(stage, "value", &rows, |row| row.layouts().any(|inner| inner.hidden_retains.is_some()));
        let culprit = code(why.culprit());
        step!(stage, "unknown" => "The binary does not say what is inside {culprit}, so it may point at \
            more.");
    } else if value.retains == 0 && value.size > 0 {
        step!(stage.touch("value"), "inline" => "It holds no counted references, so making, copying and \
            destroying one never touches the heap.");
    }
    if let Some(smaller) = chosen.summary.reordered().filter(|_| !has_referents) {
        let rows = rows::fit(chosen, smaller.parts(Some(0)), MOST_ROWS, 0);
        stage.region("reordered", RegionKind::Stack, "With its fields reordered", 1);
        stage.show("reordered", rows::block("smaller", &name, &smaller, &rows));
        step!(stage, "reorder" => "Swift never reorders fields. Declared in this order, they would take {} \
            instead of {}.", bytes(smaller.size), value.size);
    }
}

fn object(stage: &mut SceneBuilder, chosen: &Chosen<'_>, title: &str, instance: &Instance) {
    let (name, body) = (chosen.name(), &instance.layout);
    stage.region("heap", RegionKind::Heap, "Heap", 1).region("binary", RegionKind::Binary, "Metadata", 0);
    let pointer = cell(0, "reference", Hue::Reference).word(0).value(&name);
    stage.show("stack", block("value", title, Known::Computed).cell(pointer)).count(BLOCKS, 0);
    let kind = if chosen.summary.kind == "actor" { "an actor" } else { "a class" };
    step!(stage, "frame" => "`{name}` is {kind}, so a local variable holds only an {WORD}-byte reference.");

    // The header is shown whole, so only the fields are fitted.
    let mut rows: Vec<_> = instance.header().into_iter().map(Row::of).collect();
    let fields = instance.parts().split_off(rows.len());
    rows.extend(rows::fit(chosen, fields, MOST_ROWS - rows.len(), MOST_REFERENTS));
    stage.show("heap", rows::block("object", &name, body, &rows)).point("value.0", "object").count(BLOCKS, 1);
    step!(stage, "object" => "Its fields are out of line, in an object of {} on the heap.",
        body.size_in_words());

    stage.place("binary", chosen.metadata_block()).point("object.0", "metadata").touch("object.0");
    step!(stage, "header" => "Every object starts with a pointer to its class's metadata, which is how it \
        knows its own type.");
    if matches!(rows.get(1).and_then(Row::part), Some(Part { content: Content::Counts, .. })) {
        stage.set("object.1", "1").edit("object.1", |counts| counts.known = Known::Modelled);
        step!(stage, "counts" => "The second word counts the references to it. When the last is released, \
            the object is freed.");
    }
    let superclass = instance.superclass.as_ref().map(|class| &class.layout);
    if let Some(superclass) = superclass.filter(|class| class.unknown.is_some() || class.size > OBJECT_HEADER)
    {
        touch(stage, "object", &rows, |row| match (&row.parts[0].content, row.parts[0].offset) {
            (Content::Metadata | Content::Counts, _) => false,
            (Content::Opaque, _) => true,
            (_, offset) => offset.zip(superclass.exact_size()).is_some_and(|(offset, end)| offset < end),
        });
        let superclass =
            if superclass.name.is_empty() { "its superclass".into() } else { code(&superclass.name) };
        step!(stage, "inherited" => "The fields of {superclass} come first, so its methods find them in any \
            subclass.");
    }
    padding(stage, chosen, "object", &rows);
    if rows.iter().any(|row| row.referent.is_some()) {
        references(
            stage.region("further", RegionKind::Heap, "What it points at", 2),
            "object",
            "further",
            &rows,
        );
    }
}

fn tag(stage: &mut SceneBuilder, shape: &EnumShape, case: &Case, rows: &[Row]) {
    if shape.cases.len() < 2 || !shape.tag_known {
        return;
    }
    let holds_bits = |part: &Part| {
        let range = part.offset.zip(part.size).map(|(offset, size)| offset..offset.saturating_add(size));
        range.is_some_and(|range| shape.tag_bits.bytes().iter().any(|(at, _)| range.contains(at)))
    };
    touch(stage, "value", rows, |row| row.parts.iter().any(holds_bits) || shape.inhabitants_used > 0);
    for (index, _) in rows.iter().enumerate().filter(|(_, row)| matches!(row.parts[0].content, Content::Tag))
    {
        stage.set(&row("value", index), format!(".{}", case.label()));
    }
    stage.step("tag", shape.explain());
}

fn padding(stage: &mut SceneBuilder, chosen: &Chosen<'_>, block: &str, rows: &[Row]) {
    let body = chosen.summary.body();
    let is_padding = |row: &Row| matches!(row.part(), Some(Part { content: Content::Padding, .. }));
    if matches!(body.shape, Shape::Fields(_)) && rows.iter().any(is_padding) {
        touch(stage, block, rows, is_padding);
        let at_least = if body.hidden_padding.is_some() { "at least " } else { "" };
        step!(stage, "padding" => "Each field starts at a multiple of its alignment, which leaves \
            {at_least}{} of padding.", bytes(body.padding));
    }
}

fn references(stage: &mut SceneBuilder, block: &str, region: &str, rows: &[Row]) {
    for (index, field) in rows.iter().enumerate() {
        let Some(referent) = &field.referent else { continue };
        let (from, to) = (row(block, index), row("target", index));
        stage.show(region, referent.block(&to, true)).point(&from, &to).touch(&from).count(BLOCKS, 1);
        step!(stage, "reference" => "{} {}.", code(field.name()), referent.explain());
    }
    let more = rows.iter().map(Row::undrawn_retains).fold(0, u64::saturating_add);
    if more > 0 {
        touch(stage, block, rows, |row| row.undrawn_retains() > 0);
        let more = format::counted(more, "more reference");
        step!(stage, "more" => "Up to {more} can lead to the heap in the same way.");
    }
}
