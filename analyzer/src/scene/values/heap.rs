//! What a reference leads to, as a block on the heap.

use std::rc::Rc;

use swiftscope_model::{Hue, Known, format};

use crate::analysis::layout::{Container, Layout, Layouts, OBJECT_HEADER, Referent, Shape};
use crate::scene::{BlockDraft, CellDraft, block, cell, code, parts};
use crate::swift::storage::SMALL_STRING;

/// The first thing on the heap that a field refers to.
#[derive(Clone)]
pub(in crate::scene) struct HeapObject {
    pub kind: Referent,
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

impl HeapObject {
    pub fn of(layouts: &Layouts<'_>, field: &Rc<Layout>) -> Option<Self> {
        let (mut reference, mut is_conditional, mut is_nested, mut is_mutable) = (field, false, false, true);
        let kind = loop {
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
        Some(Self { kind, reference: Rc::clone(reference), contents, is_conditional, is_nested, is_mutable })
    }

    /// Whether it is the storage of a collection or a string, which a mutation copies if it is shared.
    pub fn is_storage(&self) -> bool {
        matches!(self.kind, Referent::Buffer | Referent::Text) && !self.is_conditional && self.is_mutable
    }

    pub fn is_array(&self) -> bool {
        self.kind == Referent::Buffer && self.contents.is_some() && !self.reference.name.starts_with("Set<")
    }

    /// What a caption calls it.
    pub fn noun(&self) -> &'static str {
        match self.kind {
            Referent::Object | Referent::Unowned => "object",
            Referent::Buffer | Referent::Text => "storage",
            Referent::Context => "context",
            Referent::Box => "box",
            Referent::Weak => "side table",
        }
    }

    /// Its block, with the cell `count`, and `contents` if that is wanted.
    pub fn block(&self, id: &str, with_contents: bool) -> BlockDraft {
        let object =
            self.contents.as_ref().filter(|_| matches!(self.kind, Referent::Object | Referent::Unowned));
        let title = match (self.kind, object) {
            (_, Some(object)) => object.name.to_string(),
            (Referent::Context, _) => "Closure context".into(),
            (Referent::Weak, _) => "Side table".into(),
            (Referent::Box, _) => "Box".into(),
            _ => format!("{} {}", self.reference.name, self.noun()),
        };
        let count = match self.kind {
            Referent::Weak => "weak count",
            Referent::Unowned => "unowned count",
            _ => "retain count",
        };
        let size = object.and_then(|object| object.exact_size()).map(format::bytes).unwrap_or_default();
        let header = block(id, title, Known::Modelled).note(size).cell(parts::retain_count(count));
        header.cells(with_contents.then(|| self.contents_cell()))
    }

    fn contents_cell(&self) -> CellDraft {
        let contents = self.contents.as_deref();
        let name = contents.map(|contents| contents.name.to_string());
        let (label, value) = match self.kind {
            Referent::Object | Referent::Unowned => {
                let fields = contents.iter().flat_map(|object| object.fields()).map(|field| field.label());
                ("fields", Some(fields.collect::<Vec<_>>().join(", ")))
            }
            Referent::Buffer => {
                let element = contents.filter(|element| element.unknown.is_none());
                ("elements", element.map(|element| format!("{} each", format::bytes(element.stride()))))
            }
            Referent::Text => ("UTF-8 bytes", None),
            Referent::Context => ("captures", None),
            Referent::Box => ("value", name),
            Referent::Weak => ("object", name),
        };
        cell("contents", label, Hue::Value)
            .value(value.unwrap_or_default())
            .link(contents.and_then(Layout::link))
    }

    /// Where a field's contents are, as a sentence that lacks the field's name at its start.
    pub fn explain(&self) -> String {
        let verb = |verb: &str| if self.is_conditional { format!("can {verb}") } else { format!("{verb}s") };
        let exact = self.contents.as_ref().filter(|contents| contents.unknown.is_none());
        let sentence = match (self.kind, exact) {
            _ if self.is_nested => &format!(
                "is inline too, but the {} in it {} to the heap",
                code(&self.reference.name),
                verb("lead")
            ),
            (Referent::Object, object) => {
                let which =
                    object.map(|it| format!("{}-byte {} ", it.size, code(&it.name))).unwrap_or_default();
                &format!("{} only a pointer: the {which}object is out of line, on the heap", verb("hold"))
            }
            (Referent::Buffer, _) => {
                "is the same size however many elements it has: they are in storage on the heap"
            }
            (Referent::Text, _) => &format!(
                "keeps up to {SMALL_STRING} bytes of text inline; longer text is in storage on the heap"
            ),
            (Referent::Context, _) => {
                "is a code pointer and a reference to what the closure captured, on the heap"
            }
            (Referent::Box, _) if self.is_existential_box() => {
                "is an existential: a value of more than three words goes in a box on the heap"
            }
            (Referent::Box, Some(payload)) => {
                let size = payload.offset_after(OBJECT_HEADER).saturating_add(payload.size);
                &format!("is indirect: its payload is in a {size}-byte box on the heap")
            }
            (Referent::Box, None) => &format!("{} at a box on the heap", verb("point")),
            (Referent::Weak, _) => {
                "is weak: the runtime keeps track of it, so that it reads as nil once the object is gone"
            }
            (Referent::Unowned, _) => "is unowned: it points at an object without keeping it alive",
        };
        sentence.into()
    }

    pub fn is_existential_box(&self) -> bool {
        matches!(self.reference.shape, Shape::Existential(shape) if shape.container == Container::Opaque)
    }
}
