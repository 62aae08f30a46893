//! A layout as spans that open in place.

use swiftscope_model::{ByteMap, Hue, Span};

use crate::analysis::layout::{Container, Content, EnumShape, Layout, Part, Referent, Shape, WORD};

/// Fields past this many, nested ones included, do not open. Nested generic types can double at each level.
const MOST_SPANS: usize = 3000;
const MOST_LEVELS: usize = 8;

/// The map of `parts`, drawn `bytes` wide.
pub(in crate::view) fn byte_map(parts: Vec<Part>, bytes: u64) -> ByteMap {
    let mut budget = MOST_SPANS;
    ByteMap { bytes, spans: spans(parts, Some(0), 0, &mut budget) }
}

/// The parts of a value. An enum shows its largest payload.
pub(super) fn parts(layout: &Layout) -> Vec<Part> {
    let word =
        |name: &str, index: u64, words: u64, content| Part::fixed(name, index * WORD, words * WORD, content);
    match &layout.shape {
        Shape::Enum(shape) => enum_parts(shape),
        Shape::Existential(shape) if shape.size() > WORD => {
            let mut parts = match shape.container {
                Container::Opaque => {
                    vec![word("buffer", 0, 3, Content::Opaque), word("type", 3, 1, Content::Metadata)]
                }
                _ => vec![word("reference", 0, 1, Content::Reference)],
            };
            let tables = shape.size() / WORD - shape.tables..shape.size() / WORD;
            parts.extend(tables.map(|index| word("witness table", index, 1, Content::Metadata)));
            parts
        }
        Shape::Reference(Referent::Context) => {
            vec![word("function", 0, 1, Content::Function), word("context", 1, 1, Content::Reference)]
        }
        _ => layout.parts(Some(0)),
    }
}

fn enum_parts(shape: &EnumShape) -> Vec<Part> {
    let largest =
        shape.cases.iter().rev().max_by_key(|case| case.payload.as_ref().map(|payload| payload.size));
    largest.map(|case| shape.parts(case)).unwrap_or_default()
}

fn spans(parts: Vec<Part>, base: Option<u64>, level: usize, budget: &mut usize) -> Vec<Span> {
    *budget = budget.saturating_sub(parts.len());
    let mut span = |part: Part| {
        let part = part.within(base);
        let layout = part.layout();
        let inner = layout.filter(|_| level < MOST_LEVELS && *budget > 0).map(|layout| self::parts(layout));
        // One tag or one word inside would only repeat the field.
        let inner = inner.filter(|inner| inner.len() > 1 || inner.iter().any(|part| part.layout().is_some()));
        Span {
            type_name: layout.map(|layout| layout.name.to_string()).unwrap_or_default(),
            link: layout.and_then(|layout| layout.link()),
            hue: part.hue(),
            children: inner.map(|inner| spans(inner, part.offset, level + 1, budget)).unwrap_or_default(),
            name: part.name,
            offset: part.offset,
            size: part.size,
            known: part.known,
        }
    };
    parts.into_iter().map(&mut span).collect()
}

/// The bytes from the end of a value to the next element of an array.
pub(super) fn tail_padding(layout: &Layout) -> Option<Span> {
    let size = layout.exact_size().filter(|&size| size > 0 && size < layout.stride())?;
    Some(Span {
        name: "tail padding".into(),
        type_name: String::new(),
        offset: Some(size),
        size: Some(layout.stride() - size),
        hue: Hue::Padding,
        known: layout.known(),
        link: None,
        children: Vec::new(),
    })
}
