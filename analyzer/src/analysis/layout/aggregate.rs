//! The one rule for structs, tuples, class instances and closure contexts: in order, each at its alignment.

use std::cmp::Reverse;
use std::rc::Rc;

use super::value::align;
use super::{Field, Layout, Shape, SpareBits};

/// Lays out fields one after another.
pub struct Aggregate {
    whole: Layout,
    fields: Vec<Field>,
}

impl Aggregate {
    /// A struct or tuple.
    pub fn new() -> Self {
        Self::after(&Layout::plain(0, 1))
    }

    /// Fields that follow `start`, such as an object's header or its superclass's fields.
    pub fn after(start: &Layout) -> Self {
        let mut whole =
            Layout { retains: start.retains, padding: start.padding, ..Layout::plain(start.size, 1) };
        whole.absorb(start);
        Self { whole, fields: Vec::new() }
    }

    /// Adds a field and returns its offset, if that is known.
    pub fn push(&mut self, name: Option<Rc<str>>, mutable: bool, layout: Rc<Layout>) -> Option<u64> {
        let whole = &mut self.whole;
        let start = align(whole.size, layout.alignment);
        // A field of unknown alignment may start later, unless every alignment divides the offset.
        let is_placed = whole.unknown.is_none() && (layout.unknown.is_none() || start.is_multiple_of(16));
        let offset = is_placed.then_some(start);
        if layout.size > 0 {
            let gap = start - whole.size;
            if is_placed {
                whole.padding = whole.padding.saturating_add(gap);
            }
            whole.spare_bits.append(whole.size, &SpareBits::above(0, gap));
            whole.spare_bits.append(start, &layout.spare_bits);
            whole.size = start.saturating_add(layout.size);
        }
        whole.absorb(&layout);
        whole.padding = whole.padding.saturating_add(layout.padding);
        whole.retains = whole.retains.saturating_add(layout.retains);
        whole.extra_inhabitants = whole.extra_inhabitants.max(layout.extra_inhabitants);
        self.fields.push(Field { name, offset, mutable, layout });
        offset
    }

    pub(super) fn push_field(&mut self, field: &Field) {
        self.push(field.name.clone(), field.mutable, Rc::clone(&field.layout));
    }

    /// The whole, whose [`Layout::fields`] are those that were pushed.
    pub fn finish(self) -> Layout {
        Layout { shape: Shape::Fields(self.fields), ..self.whole }
    }
}

impl Default for Aggregate {
    fn default() -> Self {
        Self::new()
    }
}

/// `fields` after `start` in an order that takes fewer than `size` bytes, if one is found. The first `pinned` stay.
///
/// Each place goes to the field that needs the least padding there; among those, to the most aligned, and
/// then to the one that leaves the smallest tail.
pub(super) fn smaller_order(start: &Layout, fields: &[Field], pinned: usize, size: u64) -> Option<Layout> {
    if start.unknown.is_some() || fields.iter().any(|field| field.layout.unknown.is_some()) {
        return None;
    }
    let (pinned, fields) = fields.split_at_checked(pinned)?;
    let begin = || {
        let mut aggregate = Aggregate::after(start);
        pinned.iter().for_each(|field| aggregate.push_field(field));
        aggregate
    };
    let tail = |field: &Field| align(field.layout.size, field.layout.alignment) - field.layout.size;
    // Fields of one alignment and tail are interchangeable, so each choice is among a few queues.
    let mut sorted: Vec<&Field> = fields.iter().collect();
    tiny_sort::stable::sort_by_key(&mut sorted, |field| {
        (Reverse(field.layout.alignment), tail(field), field.layout.size == 0)
    });
    let mut queues: Vec<&[&Field]> =
        sorted.chunk_by(|a, b| a.layout.alignment == b.layout.alignment && tail(a) == tail(b)).collect();

    let mut packed = begin();
    loop {
        let end = packed.whole.size;
        let gap = |queue: &&mut &[&Field]| align(end, queue[0].layout.alignment) - end;
        let Some(queue) = queues.iter_mut().filter(|queue| !queue.is_empty()).min_by_key(gap) else { break };
        let field = queue[0];
        *queue = &queue[1..];
        packed.push_field(field);
    }
    let mut by_alignment = begin();
    for field in &sorted {
        by_alignment.push_field(field);
    }
    [by_alignment.finish(), packed.finish()]
        .into_iter()
        .min_by_key(|order| order.size)
        .filter(|order| order.size < size)
}
