//! Lays out a closure's context or a box from its capture descriptor.

use std::rc::Rc;

use swiftscope_demangle::{Node, Resolved, Tree, Type};

use crate::analysis::layout::{
    Aggregate, Content, Field, Layout, Layouts, OBJECT_HEADER, Part, Referent, Shape, Unknown, WORD,
};
use crate::image::Image;
use crate::swift::capture::{CaptureDescriptor, ISOLATION_BYTES};
use crate::swift::mangled;

/// More bindings than this are drawn as one part.
const MOST_SINGLE_BINDINGS: u32 = 3;
/// How many captures are tried as addresses.
const MOST_BY_ADDRESS: usize = 64;

/// What the call of `swift_allocObject` states, where it states constants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Allocated {
    /// The size.
    pub bytes: Option<u64>,
    /// The alignment, less one.
    pub alignment_mask: Option<u64>,
}

/// The layout of a context or a box: header, isolation, bindings, captures.
#[derive(Clone, Debug)]
pub struct Context {
    /// Whether an actor precedes the bindings. Without bindings, it is the first capture.
    pub has_isolation: bool,
    /// How many words of generic arguments it has.
    pub bindings: u32,
    /// The generic parameter whose metadata a binding is, with that binding's position.
    pub parameters: Vec<(Rc<str>, u32)>,
    /// The whole, header included. Its fields are the captures.
    pub whole: Layout,
}

impl Context {
    /// Lays out what a descriptor lists. The allocation settles what the descriptor leaves open.
    pub(super) fn new(
        descriptor: &CaptureDescriptor,
        allocated: Allocated,
        layouts: &Layouts<'_>,
        image: &Image,
    ) -> Self {
        let parameter = |&(name, position)| (Rc::clone(&layouts.of_name(name).name), position);
        let lay_out = |types: &[Rc<Layout>], has_isolation| {
            let parameters = descriptor.parameters.iter().map(parameter).collect();
            Self { parameters, ..Self::of(types, descriptor.bindings, has_isolation, allocated) }
        };
        let declared: Vec<_> = descriptor.types.iter().map(|name| layouts.of_name(*name)).collect();
        let plain = lay_out(&declared, false);
        if allocated.bytes.is_none() || plain.whole.exact_size() == allocated.bytes {
            return plain;
        }

        // The compiler knows a generic parameter's size only if it must be a class.
        let as_reference = |(layout, name): (&Rc<Layout>, _)| {
            let is_open = matches!(layout.unknown, Some(Unknown::Generic(_)))
                && mangled::type_at(image, name).is_ok_and(|tree| is_parameter(tree.root()));
            is_open
                .then(|| word_named(b"Bo", &layout.name, layouts))
                .flatten()
                .unwrap_or_else(|| Rc::clone(layout))
        };
        let fixed: Vec<_> = declared.iter().zip(descriptor.types.iter().copied()).map(as_reference).collect();
        // A closure that does not escape captures a variable by its address, and its descriptor does not say so.
        let by_address = |position: usize| {
            let mut types = declared.clone();
            types[position] = word_named(b"Bp", &format!("inout {}", types[position].name).into(), layouts)?;
            Some(lay_out(&types, false)).filter(|reading| reading.whole.exact_size() == allocated.bytes)
        };
        let only_by_address = || {
            let is_wrong = allocated.bytes.is_some_and(|bytes| plain.agrees_with(bytes) == Some(false));
            let suspects = (0..declared.len().min(MOST_BY_ADDRESS))
                .filter(|_| is_wrong && plain.whole.modelled.is_empty());
            let mut fitting = suspects.filter_map(by_address);
            fitting.next().filter(|_| fitting.next().is_none())
        };
        let readings = [Some(false), (descriptor.bindings > 0).then_some(true)];
        let mut readings = readings.into_iter().flatten().map(|has_isolation| lay_out(&fixed, has_isolation));
        readings
            .find(|reading| reading.whole.exact_size() == allocated.bytes)
            .or_else(only_by_address)
            .unwrap_or(plain)
    }

    fn of(types: &[Rc<Layout>], bindings: u32, has_isolation: bool, allocated: Allocated) -> Self {
        let start = first_binding(has_isolation) + u64::from(bindings) * WORD;
        let mut header = Layout::plain(start, WORD);
        header.retains = has_isolation.into();
        let mut aggregate = Aggregate::after(&header);
        for (index, layout) in types.iter().enumerate() {
            aggregate.push(Some(format!("capture {}", index + 1).into()), false, Rc::clone(layout));
        }
        let mut whole = aggregate.finish();
        let mut captures = whole.fields().to_vec();

        // No capture is aligned more than the allocation, which can place the first one of unknown layout.
        let mut end = Some(start);
        for capture in &mut captures {
            let is_aligned = |end: &u64| allocated.alignment_mask.is_some_and(|mask| end & mask == 0);
            capture.offset = capture.offset.or(end.filter(is_aligned));
            end = match capture.layout.exact_size() {
                Some(0) => end,
                size => capture.offset.zip(size).map(|(offset, size)| offset.saturating_add(size)),
            };
        }
        whole.shape = Shape::Fields(captures);
        Self { has_isolation, bindings, parameters: Vec::new(), whole }
    }

    /// The captures, in order.
    pub fn captures(&self) -> &[Field] {
        self.whole.fields()
    }

    /// Withdraws the offsets, once the allocation has proved the rules wrong.
    pub(super) fn forget_offsets(&mut self) {
        if let Shape::Fields(captures) = &mut self.whole.shape {
            captures.iter_mut().for_each(|capture| capture.offset = None);
        }
    }

    /// What follows the header, padding included.
    pub(super) fn parts(&self) -> Vec<Part> {
        let isolation = Part::fixed("isolation", OBJECT_HEADER, ISOLATION_BYTES, Content::Reference);
        let mut parts = Vec::from_iter(self.has_isolation.then_some(isolation));
        let (start, bytes) = (first_binding(self.has_isolation), u64::from(self.bindings) * WORD);
        let binding = |position: u32| {
            let name = match self.parameters.iter().find(|(_, own)| *own == position) {
                Some((parameter, _)) => format!("{parameter}.self"),
                None => "generic argument".into(),
            };
            Part::fixed(&name, start + u64::from(position) * WORD, WORD, Content::Metadata)
        };
        if self.bindings <= MOST_SINGLE_BINDINGS {
            parts.extend((0..self.bindings).map(binding));
        } else {
            parts.push(Part::fixed(
                &format!("{} generic arguments", self.bindings),
                start,
                bytes,
                Content::Metadata,
            ));
        }
        parts.extend(self.whole.parts(Some(start + bytes)));
        parts
    }

    /// Its one capture, if it has the form of a box.
    pub fn only_capture(&self) -> Option<&Field> {
        if let ([only], 0) = (self.captures(), self.bindings) { Some(only) } else { None }
    }

    /// Whether the rules give the size that is allocated. None if they give no exact size.
    pub fn agrees_with(&self, bytes: u64) -> Option<bool> {
        // The box of a trivial type has room for its stride.
        let as_box =
            self.only_capture().map(|only| only.layout.offset_after(OBJECT_HEADER) + only.layout.stride());
        self.whole.exact_size().map(|size| size == bytes || as_box == Some(bytes))
    }
}

fn first_binding(has_isolation: bool) -> u64 {
    OBJECT_HEADER + if has_isolation { ISOLATION_BYTES } else { 0 }
}

/// Whether a value is a reference to the box of a captured `var`.
pub fn is_box(layout: &Layout) -> bool {
    matches!(layout.shape, Shape::Reference(Referent::Box))
}

/// Whether a type is a generic parameter, an associated type, or an optional of one.
fn is_parameter(node: Node<'_>) -> bool {
    match node.as_type() {
        Type::GenericParameter { .. } | Type::DependentMember { .. } => true,
        Type::Nominal(nominal) if nominal.name == "Swift.Optional" => {
            nominal.arguments.into_iter().all(is_parameter)
        }
        _ => false,
    }
}

/// One of the compiler's builtin types, by its mangling, under another name.
fn word_named(builtin: &[u8], name: &Rc<str>, layouts: &Layouts<'_>) -> Option<Rc<Layout>> {
    let builtin = Tree::type_name(builtin, |_| Resolved::Unresolved).ok()?;
    let mut layout = Layout::clone(&layouts.of_node(builtin.root()));
    layout.name = Rc::clone(name);
    Some(Rc::new(layout))
}
