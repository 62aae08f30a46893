//! A layout as a run of pieces, for drawing: its fields with the padding between them, or one case and its tag.

use std::rc::Rc;

use swiftscope_model::{Hue, Known, Link, ListKind};

use super::{Case, EnumShape, Instance, Layout, OBJECT_HEADER, Shape, WORD};

/// What a [`Part`] is.
#[derive(Clone, Debug)]
pub enum Content {
    /// A field or a payload, and whether it is a `var`.
    Value(Rc<Layout>, bool),
    /// Bytes that hold nothing.
    Padding,
    /// An enum's tag bytes.
    Tag,
    /// A pointer to metadata or to a witness table, such as an object's to its class.
    Metadata,
    /// An object's reference counts.
    Counts,
    /// The counted reference in a closure or an existential.
    Reference,
    /// A pointer to code.
    Function,
    /// Bytes that the app does not describe: an existential's buffer, or the fields of a superclass.
    Opaque,
}

/// A run of bytes within a value or an object.
#[derive(Clone, Debug)]
pub struct Part {
    /// The field's name, or what else the bytes are.
    pub name: String,
    /// None if it is laid out at run time.
    pub offset: Option<u64>,
    /// None if the binary does not say.
    pub size: Option<u64>,
    /// How the offset and size are known.
    pub known: Known,
    /// What it is.
    pub content: Content,
}

impl Part {
    /// A part that the rules place.
    pub fn fixed(name: &str, offset: u64, size: u64, content: Content) -> Self {
        Self { name: name.into(), offset: Some(offset), size: Some(size), known: Known::Computed, content }
    }

    /// The layout of the value that it holds.
    pub fn layout(&self) -> Option<&Rc<Layout>> {
        if let Content::Value(layout, _) = &self.content { Some(layout) } else { None }
    }

    /// Its colour.
    pub fn hue(&self) -> Hue {
        match &self.content {
            Content::Value(layout, _) => layout.hue(),
            Content::Padding => Hue::Padding,
            Content::Tag | Content::Metadata => Hue::Metadata,
            Content::Counts | Content::Reference => Hue::Reference,
            Content::Function => Hue::Code,
            Content::Opaque => Hue::Value,
        }
    }

    /// The same part of a value that itself lies at `base`.
    #[must_use]
    pub fn within(self, base: Option<u64>) -> Self {
        let offset = base.zip(self.offset).map(|(base, offset)| base.saturating_add(offset));
        Self { offset, known: if offset.is_none() { Known::Unknown } else { self.known }, ..self }
    }
}

impl Layout {
    /// Its colour as a whole.
    pub fn hue(&self) -> Hue {
        match self.shape {
            _ if self.retains > 0 => Hue::Reference,
            Shape::Metatype => Hue::Metadata,
            Shape::Code => Hue::Code,
            _ => Hue::Value,
        }
    }

    /// The type's row in the list of types.
    pub fn link(&self) -> Option<Link> {
        self.declaration.map(|found| Link::to(found.image, ListKind::Types, found.descriptor.to_string()))
    }

    /// Its fields and the padding between them, counting from `start`, where the first could have been.
    pub fn parts(&self, start: Option<u64>) -> Vec<Part> {
        self.parts_after(start, false)
    }

    /// A modelled field makes all that follows it modelled too.
    fn parts_after(&self, start: Option<u64>, mut is_modelled: bool) -> Vec<Part> {
        let (mut parts, mut end) = (Vec::new(), start);
        for field in self.fields() {
            is_modelled |= !field.layout.modelled.is_empty();
            let by_rules = if is_modelled { Known::Modelled } else { Known::Computed };
            let size = field.layout.exact_size();
            let offset = if size == Some(0) { end } else { field.offset };
            if let (Some(end), Some(offset)) = (end, offset)
                && offset > end
            {
                parts.push(Part {
                    known: by_rules,
                    ..Part::fixed("padding", end, offset - end, Content::Padding)
                });
            }
            end = offset.zip(size).map(|(offset, size)| offset.saturating_add(size));
            let known = match (offset, self.stated) {
                (None, _) => Known::Unknown,
                _ if size.is_none() => Known::Unknown,
                (_, true) => Known::Read,
                (_, false) => by_rules,
            };
            let content = Content::Value(Rc::clone(&field.layout), field.mutable);
            parts.push(Part { name: field.label().into(), offset, size, known, content });
        }
        parts
    }
}

impl EnumShape {
    /// The bytes of the enum while it is in one case: the payload, the room that it leaves, and the tag.
    pub fn parts(&self, case: &Case) -> Vec<Part> {
        let mut parts = Vec::new();
        let mut used = Some(0);
        if let Some(payload) = &case.payload {
            used = payload.exact_size();
            let (name, content) = (format!(".{}", case.label()), Content::Value(Rc::clone(payload), false));
            parts.push(Part { name, offset: Some(0), size: used, known: payload.known(), content });
        }
        let Some(used) = used.filter(|_| self.tag_known) else { return parts };
        if used < self.payload_size {
            // Without a payload, the bytes that would hold one number the case.
            let holds_tag = case.payload.is_none() || self.tag_bits.bytes().iter().any(|&(at, _)| at >= used);
            let (name, content) =
                if holds_tag { ("tag bits", Content::Tag) } else { ("unused", Content::Padding) };
            parts.push(Part::fixed(name, used, self.payload_size - used, content));
        }
        if self.tag_bytes > 0 {
            parts.push(Part::fixed("tag", self.payload_size, self.tag_bytes, Content::Tag));
        }
        parts
    }
}

impl Instance {
    /// What comes before the fields of the root class.
    pub fn header(&self) -> Vec<Part> {
        let root = self.lineage()[0];
        let mut parts = vec![Part::fixed("isa", 0, WORD, Content::Metadata)];
        if !root.is_imported || root.layout.size == OBJECT_HEADER {
            parts.push(Part::fixed("reference counts", WORD, WORD, Content::Counts));
        }
        if matches!(root.layout.shape, Shape::Undescribed) {
            let (name, offset) = (format!("fields of {}", root.layout.name), Some(root.layout.size));
            parts.push(Part { name, offset, size: None, known: Known::Unknown, content: Content::Opaque });
        }
        parts
    }

    /// The fields that this class declares, with their padding.
    pub fn own_parts(&self) -> Vec<Part> {
        let start = self.start();
        self.layout.parts_after(start.exact_size(), !start.modelled.is_empty())
    }

    /// The whole object.
    pub fn parts(&self) -> Vec<Part> {
        self.header().into_iter().chain(self.lineage().into_iter().flat_map(Self::own_parts)).collect()
    }
}
