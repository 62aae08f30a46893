//! One type: its figures, its bytes, its cases, a smaller order of its fields, and its conformances.

use swiftscope_model::{Content, Detail, Entry, Fact, Known, Section, format};

use super::byte_map::{self, byte_map, tail_padding};
use crate::analysis::dispatch::Id;
use crate::analysis::layout::{Case, Conforms, EnumShape, Layout, Shape, Storage, TypeSummary};
use crate::scene::values::Chosen;

pub(super) fn detail(chosen: &Chosen<'_>) -> Detail {
    let row = &chosen.summary;
    let mut sections = vec![bytes(row)];
    if let Shape::Enum(shape) = &row.value.shape {
        sections.extend(cases(shape));
    }
    sections.extend(smaller_order(row));
    sections.extend(existential(chosen));
    let generic = if row.is_generic { "generic " } else { "" };
    Detail {
        title: super::title(row).into(),
        subtitle: match row.module.as_deref() {
            Some("__C") => format!("{} imported from C", row.kind),
            Some(module) => format!("{generic}{} in {module}", row.kind),
            None => format!("{generic}{}", row.kind),
        },
        full_name: Some(row.name.clone()),
        symbol: chosen.subject.binary.names.first_at(row.descriptor).map(Into::into),
        facts: facts(row),
        sections,
        ..Detail::default()
    }
}

fn facts(row: &TypeSummary) -> Vec<Fact> {
    let (value, body) = (&row.value, row.body());
    let mut facts = match row.instance {
        Some(_) => vec![
            Fact::new("Instance size", body.figure(body.size)),
            Fact::new("Reference", value.figure(value.size)),
        ],
        None => vec![
            Fact::new("Size", value.figure(value.size)),
            Fact::new("Stride", value.figure(value.stride())),
            Fact::new("Alignment", value.figure(value.alignment)),
        ],
    };
    if let Some(added) = row.instance.as_ref().and_then(|instance| instance.added()) {
        facts.insert(1, Fact::new("Added to its superclass", added.figure(added.size)));
    }
    facts.push(Fact::new("Padding", body.padding_figure()));
    facts.push(Fact::new("Retains per copy", value.retains_figure()));
    facts
}

/// How wide the type's maps are drawn.
fn extent(row: &TypeSummary) -> u64 {
    let body = row.body();
    if row.instance.is_some() || body.exact_size().is_none_or(|size| size == 0) {
        body.size
    } else {
        body.stride()
    }
}

fn bytes(row: &TypeSummary) -> Section {
    let body = row.body();
    let parts = row.instance.as_ref().map_or_else(|| byte_map::parts(body), |instance| instance.parts());
    let mut notes = Vec::new();
    if !row.has_reflection {
        notes.push(
            "This type was built without reflection metadata, so its fields have no names or types.".into(),
        );
    }
    match (&body.unknown, &body.hidden_padding) {
        (Some(why), _) => notes.push(format!("It takes {}: {why}.", body.size_in_words())),
        (None, Some(why)) if row.has_reflection => notes.push(format!("Its size is known, but {why}.")),
        _ if body.size == 0 => notes.push("It stores nothing, and takes no room.".into()),
        _ if parts.is_empty() => {
            notes.push("The binary states its size, and nothing of what is inside.".into())
        }
        _ => {}
    }
    if matches!(&body.shape, Shape::Enum(shape) if shape.payload_cases > 1) {
        notes.push("The case with the largest payload is shown.".into());
    }
    let mut map = byte_map(parts, extent(row));
    let content = if map.spans.is_empty() {
        Content::None
    } else {
        map.spans.extend(tail_padding(body).filter(|_| row.instance.is_none()));
        Content::ByteMap(map)
    };
    Section { title: "Bytes".into(), note: (!notes.is_empty()).then(|| notes.join(" ")), content }
}

fn cases(shape: &EnumShape) -> Option<Section> {
    let row = |(index, case): (usize, &Case)| {
        let payload = case.payload.as_ref();
        let name = payload.map(|payload| Entry { link: payload.link(), ..Entry::text(&*payload.name) });
        let size = payload.map(|payload| Entry::from(payload.figure(payload.size)));
        let stored = match shape.encoding(index) {
            Some(text) => Entry { known: Known::Computed, ..Entry::text(text) },
            None => Entry { known: Known::Unknown, ..Entry::text("unknown") },
        };
        vec![
            Entry::text(case.label()),
            name.unwrap_or(Entry::text("")),
            size.unwrap_or(Entry::text("")),
            stored,
        ]
    };
    let columns = ["Case", "Payload", "Size", "Stored as"];
    let content = Content::table(&columns, shape.cases.iter().enumerate().map(row));
    let note = (shape.cases.len() > 1 && shape.tag_known).then(|| {
        let masks =
            shape.tag_bits.bytes().iter().map(|(offset, mask)| format!("`{mask:#010b}` of byte {offset}"));
        match masks.collect::<Vec<_>>().join(" and ") {
            masks if masks.is_empty() => shape.explain(),
            masks => format!("{} They are {masks}.", shape.explain()),
        }
    });
    (!shape.cases.is_empty()).then(|| Section { title: "Cases".into(), note, content })
}

fn smaller_order(row: &TypeSummary) -> Option<Section> {
    let (body, smaller) = (row.body(), row.reordered()?);
    let mut note = format!(
        "In this order the fields take {} instead of {}, which saves {}.",
        format::counted(smaller.size, "byte"),
        format::count(body.size),
        format::count(row.saving)
    );
    if row.instance.is_none() {
        note += &stride_and_storage(body, &smaller);
    }
    let start = row.instance.as_ref().map_or(0, |instance| instance.start().size);
    let mut parts = row.instance.as_ref().map_or(Vec::new(), |instance| instance.parts());
    parts.retain(|part| part.offset.is_some_and(|offset| offset < start));
    parts.extend(smaller.parts(Some(start)));
    Some(Section {
        title: "A smaller order".into(),
        note: Some(note),
        content: Content::ByteMap(byte_map(parts, extent(row))),
    })
}

fn stride_and_storage(before: &Layout, after: &Layout) -> String {
    let stride = match (before.stride(), after.stride()) {
        (before, after) if before == after => format!(" Its stride in an array stays {before}."),
        (before, after) => format!(" Its stride in an array falls from {before} to {after}."),
    };
    let is_unboxed = before.storage() != after.storage() && after.storage() == Some(Storage::Inline);
    stride + if is_unboxed { " An existential would no longer box it." } else { "" }
}

fn existential(chosen: &Chosen<'_>) -> Option<Section> {
    let value = &chosen.summary.value;
    if matches!(&value.shape, Shape::Enum(shape) if shape.cases.is_empty()) && chosen.conformances.is_empty()
    {
        return None;
    }
    let note = match value.storage() {
        Some(Storage::Inline) => "It is stored inline, with no allocation.".into(),
        Some(Storage::Boxed(reason)) => format!("It is boxed on the heap, because it is {}.", reason.label()),
        None => "Whether it is boxed is decided at run time.".to_owned(),
    };
    let row = |conformance: &Conforms| {
        let link = Some(Id::Witness(conformance.descriptor).link(chosen.subject.binary.id));
        let table = match conformance.witness_table {
            Some(address) => Entry::text(address.to_string()),
            None => Entry { known: Known::Modelled, ..Entry::text("made at run time") },
        };
        vec![Entry { link, ..Entry::text(&*conformance.protocol.name) }, table]
    };
    let rows = chosen.conformances.iter().map(row);
    let columns = ["Conforms to", "Witness table"];
    let content = if chosen.conformances.is_empty() { Content::None } else { Content::table(&columns, rows) };
    Some(Section { title: "In an existential".into(), note: Some(note), content })
}
