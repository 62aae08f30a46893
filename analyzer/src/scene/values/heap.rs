//! What a reference leads to, as a block on the heap.

use std::rc::Rc;

use swiftscope_model::{Cell, Emphasis, Hue, Known, format};

use super::chosen::{LONGEST_VALUE, brief, short};
use crate::analysis::layout::{Container, Layout, Layouts, OBJECT_HEADER, Referent, Shape};
use crate::scene::{CellExt, SceneBuilder, cell};

/// An array's storage has a count and a capacity between its header and its elements.
pub(super) const ARRAY_HEADER: u64 = 32;

/// The first thing on the heap that a field refers to.
#[derive(Clone)]
pub(in crate::scene) struct Target {
    pub referent: Referent,
    /// The reference itself, which may be nested in the field.
    pub reference: Rc<Layout>,
    /// The object, what the box holds, or the collection's element.
    pub contents: Option<Rc<Layout>>,
    /// Whether it is inside an optional or another enum, and so not always there.
    pub is_conditional: bool,
    /// Whether it is one field of a struct, and not the whole.
    pub is_nested: bool,
    /// Whether every field on the way to it is a `var`.
    pub is_mutable: bool,
}

impl Target {
    pub fn of(layouts: &Layouts<'_>, field: &Rc<Layout>) -> Option<Self> {
        let (mut reference, mut is_conditional, mut is_nested, mut is_mutable) = (field, false, false, true);
        let referent = loop {
            reference = match &reference.shape {
                _ if reference.retains == 0 => return None,
                Shape::Reference(referent) => break *referent,
                Shape::Existential(shape) if shape.container == Container::Class => break Referent::Object,
                Shape::Existential(_) => break Referent::Box,
                Shape::Fields(fields) => {
                    let field = fields.iter().find(|field| field.layout.retains > 0)?;
                    (is_nested, is_mutable) = (true, is_mutable && field.mutable);
                    &field.layout
                }
                Shape::Enum(shape) => {
                    is_conditional = true;
                    shape.heaviest()?.1
                }
                _ => return None,
            };
        };
        let object = layouts.object(reference).map(|instance| Rc::new(instance.layout.clone()));
        let contents = object.or_else(|| layouts.contents(reference));
        Some(Self {
            referent,
            reference: Rc::clone(reference),
            contents,
            is_conditional,
            is_nested,
            is_mutable,
        })
    }

    /// Whether it is a collection's storage, which a mutation copies if it is shared.
    pub fn is_buffer(&self) -> bool {
        self.referent == Referent::Buffer && !self.is_conditional && self.is_mutable
    }

    pub fn is_array(&self) -> bool {
        self.referent == Referent::Buffer
            && self.contents.is_some()
            && !self.reference.name.starts_with("Set<")
    }

    /// What a caption calls it.
    pub fn noun(&self) -> &'static str {
        match self.referent {
            Referent::Object | Referent::Unowned => "object",
            Referent::Buffer | Referent::Text => "storage",
            Referent::Context => "context",
            Referent::Box => "box",
            Referent::Weak => "side table",
        }
    }

    /// What its block is called.
    pub fn title(&self) -> String {
        match (self.referent, &self.contents) {
            (Referent::Object | Referent::Unowned, Some(object)) => short(&object.name),
            (Referent::Context, _) => "Closure context".into(),
            (Referent::Weak, _) => "Side table".into(),
            (Referent::Box, _) => "Box".into(),
            _ => format!("{} {}", brief(&self.reference.name), self.noun()),
        }
    }

    /// The count that a copy of the reference changes.
    pub fn count_label(&self) -> &'static str {
        match self.referent {
            Referent::Weak => "weak count",
            Referent::Unowned => "unowned count",
            _ => "retain count",
        }
    }

    /// Adds its block, whose count has the id `{id}.count`, with or without a row for its contents.
    pub fn show(&self, stage: &mut SceneBuilder, id: &str, region: &str, with_contents: bool) {
        let count = counts(id, self.count_label());
        let contents = with_contents.then(|| self.contents_cell(format!("{id}.contents")));
        let object =
            self.contents.as_ref().filter(|_| matches!(self.referent, Referent::Object | Referent::Unowned));
        let block = stage.block(id, region, self.title(), std::iter::once(count).chain(contents));
        block.note = object
            .filter(|object| object.unknown.is_none())
            .map(|object| format::bytes(object.size))
            .unwrap_or_default();
        (block.known, block.emphasis) = (Known::Modelled, Emphasis::Active);
    }

    fn contents_cell(&self, id: String) -> Cell {
        let link = self.contents.as_ref().and_then(|contents| contents.link());
        let label = match self.referent {
            Referent::Object | Referent::Unowned => "fields",
            Referent::Buffer => "elements",
            Referent::Text => "UTF-8 bytes",
            Referent::Context => "captures",
            Referent::Box => "value",
            Referent::Weak => "object",
        };
        let value = match (self.referent, &self.contents) {
            (Referent::Buffer, Some(element)) if element.unknown.is_none() => {
                format!("{} each", format::bytes(element.stride()))
            }
            (Referent::Box | Referent::Weak, Some(contents)) => brief(&contents.name),
            (Referent::Object | Referent::Unowned, Some(object)) => {
                let names: Vec<_> = object.fields().iter().map(|field| field.label()).collect();
                match names.join(", ") {
                    all if all.len() <= LONGEST_VALUE => all,
                    _ => format!("{}, …", names[0]),
                }
            }
            _ => String::new(),
        };
        cell(id, label, Hue::Value).value(value).known(Known::Modelled).link(link)
    }

    /// One sentence on where a field's contents are.
    pub fn explain(&self, field: &str) -> String {
        let field = short(field);
        let can = |certain: &'static str, possible| if self.is_conditional { possible } else { certain };
        let exact = self.contents.as_ref().filter(|contents| contents.unknown.is_none());
        match (self.referent, exact) {
            _ if self.is_nested => format!(
                "`{field}` is inline too, but the `{}` in it {} the heap.",
                short(&self.reference.name),
                can("leads to", "can lead to")
            ),
            (Referent::Object, Some(object)) => format!(
                "`{field}` {} only a pointer: the {}-byte `{}` object is out of line, on the heap.",
                can("holds", "can hold"),
                object.size,
                short(&object.name)
            ),
            (Referent::Object, None) => {
                format!(
                    "`{field}` {} only a pointer: the object is out of line, on the heap.",
                    can("holds", "can hold")
                )
            }
            (Referent::Buffer, _) => format!(
                "`{field}` is the same size however many elements it has: they are in storage on the heap."
            ),
            (Referent::Text, _) => {
                format!(
                    "`{field}` keeps up to 15 bytes of text inline; longer text is in storage on the heap."
                )
            }
            (Referent::Context, _) => {
                format!(
                    "`{field}` is a code pointer and a reference to what the closure captured, on the heap."
                )
            }
            (Referent::Box, _) if self.is_opaque_existential() => {
                format!(
                    "`{field}` is an existential: a value of more than three words goes in a box on the heap."
                )
            }
            (Referent::Box, Some(contents)) => format!(
                "`{field}` is indirect: its payload is in a {}-byte box on the heap.",
                contents.offset_after(OBJECT_HEADER).saturating_add(contents.size)
            ),
            (Referent::Box, None) => {
                format!("`{field}` {} a box on the heap.", can("points at", "can point at"))
            }
            (Referent::Weak, _) => {
                format!(
                    "`{field}` is weak: the runtime keeps track of it, so that it reads as nil once the object is gone."
                )
            }
            (Referent::Unowned, _) => {
                format!("`{field}` is unowned: it points at an object without keeping it alive.")
            }
        }
    }

    pub fn is_opaque_existential(&self) -> bool {
        matches!(self.reference.shape, Shape::Existential(shape) if shape.container == Container::Opaque)
    }
}

/// The cell `{block}.count`, with one reference counted.
pub(super) fn counts(block: &str, label: &str) -> Cell {
    cell(format!("{block}.count"), label, Hue::Reference).value("1").known(Known::Modelled)
}
