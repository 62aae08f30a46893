//! The values in a frame that no variable names, from what its calls do with their addresses.

use std::cmp::Reverse;
use std::rc::Rc;

use swiftscope_demangle::{NominalKind, ParameterConvention, Role, Symbol, Tree, Type};

use super::{Slot, Use};
use crate::Subject;
use crate::analysis::functions::callee_title;
use crate::analysis::layout::{Layout, Layouts, WORD};
use crate::code::{Call, Callee, Decoder, Runtime, Trace, Value};
use crate::image::Address;

/// Smaller values are copied without a call, and make no frame large.
pub(super) const SMALLEST: u32 = 64;
/// A larger value is passed and returned by address.
const LARGEST_IN_REGISTERS: u64 = 4 * WORD;
/// The outlined helpers that take a source and a destination.
const COPIES: [Role; 4] = [
    Role::OutlinedInitializeWithCopy,
    Role::OutlinedInitializeWithTake,
    Role::OutlinedAssignWithCopy,
    Role::OutlinedAssignWithTake,
];
/// Those that take one address.
const IN_PLACE: [Role; 3] = [Role::OutlinedRetain, Role::OutlinedRelease, Role::OutlinedDestroy];

/// A value in the frame that no variable names.
#[derive(Clone, Debug)]
pub struct Temporary {
    /// What it is for, such as `copy` or `result of f()`.
    pub purpose: String,
    /// Its type, where a callee's signature gives it, or one that the function uses is just as large.
    pub type_name: Option<Rc<str>>,
    /// Whether that type is known by its size alone.
    pub is_type_by_size: bool,
    /// Whether the code states its size. If not, it has all the room up to the next value.
    pub is_measured: bool,
}

/// What a call does with a place, the most telling first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Purpose {
    Result,
    Copy,
    Object,
    Argument,
    Other,
}

/// A place in the frame whose address a call is given.
struct Sighting<'a> {
    offset: i32,
    bytes: Option<u32>,
    type_name: Option<Rc<str>>,
    purpose: Purpose,
    site: Address,
    callee: Option<Callee<'a>>,
}

/// What all of a function's calls show of its frame.
pub(super) struct Sightings<'s, 'a> {
    subject: Subject<'s>,
    layouts: &'s Layouts<'s>,
    /// By offset, and at each the largest and most telling first.
    all: Vec<Sighting<'a>>,
    /// The large types in the signatures of the function and its callees.
    types: Vec<Rc<Layout>>,
}

impl<'s, 'a> Sightings<'s, 'a> {
    pub fn of(
        subject: Subject<'s>,
        layouts: &'s Layouts<'s>,
        start: Address,
        trace: &Trace<'a>,
        decoder: &Decoder<'a>,
    ) -> Self {
        let mut sightings = Self { subject, layouts, all: Vec::new(), types: Vec::new() };
        if trace.frame.bytes >= SMALLEST {
            sightings.signature(decoder.symbol(Callee::Local(start)));
            for call in &trace.calls {
                sightings.read(call, call.callee.and_then(|callee| decoder.symbol(callee)));
            }
        }
        tiny_sort::stable::sort_by_key(&mut sightings.all, |it| (it.offset, Reverse(it.bytes), it.purpose));
        sightings
    }

    fn read(&mut self, call: &Call<'a>, symbol: Option<&str>) {
        let [first, second, third, ..] = call.arguments;
        let mut sized = |place, size: Value, purpose| self.add(call, place, purpose, size.number(), None);
        match (symbol, call.runtime) {
            (Some("memcpy" | "memmove"), _) => {
                sized(first, third, Purpose::Copy);
                sized(second, third, Purpose::Other);
            }
            (Some("memset"), _) => sized(first, third, Purpose::Other),
            (Some("bzero"), _) => sized(first, second, Purpose::Other),
            (_, Some(Runtime::InitStackObject)) => sized(second, Value::UNKNOWN, Purpose::Object),
            (_, Some(_)) => {}
            (_, None) => self.read_arguments(call, symbol),
        }
    }

    fn read_arguments(&mut self, call: &Call<'a>, symbol: Option<&str>) {
        let Signature { result, owner, parameters, is_copy } = self.signature(symbol).unwrap_or_default();
        // Registers that the callee does not take hold leftovers.
        let taken = if parameters.is_empty() { 2 } else { call.arguments.len() };
        let places: Vec<_> =
            call.arguments[..taken].iter().filter(|it| it.frame_offset().is_some()).collect();
        let is_one_type = parameters.windows(2).all(|pair| pair[0].name == pair[1].name);
        for (position, place) in places.iter().enumerate().take(parameters.len().max(1)) {
            let layout = parameters.get(position).filter(|_| is_one_type || places.len() == parameters.len());
            let purpose = match is_copy {
                Some(true) if **place == call.arguments[1] => Purpose::Copy,
                Some(_) => Purpose::Other,
                None => Purpose::Argument,
            };
            self.add(
                call,
                **place,
                purpose,
                None,
                layout.filter(|_| places.len() <= parameters.len() || is_copy.is_some()),
            );
        }
        let purpose = if result.is_some() { Purpose::Result } else { Purpose::Other };
        self.add(call, call.indirect_result, purpose, None, result.as_ref());
        if owner.is_some() {
            self.add(call, call.self_value, Purpose::Argument, None, owner.as_ref());
        }
    }

    fn add(
        &mut self,
        call: &Call<'a>,
        place: Value,
        purpose: Purpose,
        bytes: Option<u64>,
        ty: Option<&Rc<Layout>>,
    ) {
        let bytes = bytes.or(ty.filter(|it| it.unknown.is_none()).map(|it| it.size));
        self.all.extend(place.frame_offset().map(|offset| Sighting {
            offset,
            bytes: bytes.and_then(|bytes| bytes.try_into().ok()),
            type_name: ty.map(|it| Rc::clone(&it.name)),
            purpose,
            site: call.site,
            callee: call.callee,
        }));
    }

    /// What the function with that symbol takes and returns by address.
    fn signature(&mut self, symbol: Option<&str>) -> Option<Signature> {
        // A merged function has the name of only one of those that it stands for.
        let tree = Tree::symbol(symbol?).ok().filter(|tree| !tree.root().has_role(Role::Merged))?;
        let is_large = |layout: &Rc<Layout>| layout.size > LARGEST_IN_REGISTERS;
        let large = |node| Some(self.layouts.of_node(node)).filter(is_large);
        let signature = match tree.root().as_symbol() {
            Symbol::Derived { role, subject } if COPIES.contains(&role) || IN_PLACE.contains(&role) => {
                let is_copy = COPIES.contains(&role);
                let parameters = vec![large(subject)?; 1 + usize::from(is_copy)];
                Signature { parameters, is_copy: Some(is_copy), ..Signature::default() }
            }
            symbol => {
                let declaration = tree.root().declaration()?;
                let function = declaration.function();
                let parameters = function.iter().flat_map(|it| &it.parameters).filter(|it| !it.variadic);
                let parameters = parameters.filter_map(|parameter| {
                    let is_inout = parameter.convention == ParameterConvention::InOut;
                    Some(self.layouts.of_node(parameter.ty)).filter(|layout| is_inout || is_large(layout))
                });
                let is_value = matches!(declaration.context.as_type(), Type::Nominal(it) if it.kind != NominalKind::Protocol);
                let is_method = is_value && !declaration.is_static && declaration.name() != Some("init");
                let is_read =
                    declaration.accessor.is_none_or(|it| it == swiftscope_demangle::AccessorKind::Getter);
                let result = function.as_ref().map(|it| it.result).or(declaration.ty()).filter(|_| is_read);
                let declared = Signature {
                    result: result.and_then(large),
                    owner: is_method.then(|| large(declaration.context)).flatten(),
                    parameters: parameters.collect(),
                    is_copy: None,
                };
                // The optimizer's copies and the compiler's thunks take other arguments than the declaration.
                if !matches!(symbol, Symbol::Declaration(_)) {
                    self.types.extend(declared.types().cloned());
                    return None;
                }
                declared
            }
        };
        self.types.extend(signature.types().cloned());
        Some(signature)
    }

    /// The first call that fills or uses the value at an offset.
    pub fn site_at(&self, offset: i32) -> Option<Address> {
        self.all
            .iter()
            .filter(|it| it.offset == offset)
            .min_by_key(|it| (it.purpose, it.site))
            .map(|it| it.site)
    }

    /// The temporaries in room that has no name, from the bottom up. What lies within one is a part of it.
    pub fn within(&self, room: &Slot) -> Vec<Slot> {
        let inside: Vec<_> = self.all.iter().filter(|it| room.holds(it.offset)).collect();
        let places: Vec<_> = inside.chunk_by(|one, next| one.offset == next.offset).collect();
        let mut slots = Vec::<Slot>::new();
        for (position, same) in places.iter().enumerate() {
            let (first, offset) = (same[0], same[0].offset);
            let next = places.get(position + 1).map_or(room.top(), |next| next[0].offset);
            let bytes = first.bytes.unwrap_or(next.abs_diff(offset));
            let is_free = slots.last().is_none_or(|last| last.top() <= offset);
            if bytes >= SMALLEST && bytes <= room.top().abs_diff(offset) && is_free {
                let stated =
                    same.iter().filter(|it| it.bytes == first.bytes).find_map(|it| it.type_name.clone());
                let temporary = Temporary {
                    purpose: self.purpose(first),
                    is_type_by_size: stated.is_none(),
                    type_name: stated.or_else(|| self.only_type_of(first.bytes?)),
                    is_measured: first.bytes.is_some(),
                };
                slots.push(Slot {
                    offset,
                    bytes,
                    used_for: Use::Temporary(temporary),
                    site: Some(first.site),
                });
            }
        }
        slots
    }

    /// The one type of that size among those that the function uses, or else among their fields, level by level.
    fn only_type_of(&self, bytes: u32) -> Option<Rc<str>> {
        let mut level: Vec<_> = self.types.iter().collect();
        while !level.is_empty() {
            tiny_sort::stable::sort_by_key(&mut level, |it| Rc::clone(&it.name));
            level.dedup_by_key(|it| Rc::clone(&it.name));
            let mut fitting = level.iter().filter(|it| it.unknown.is_none() && it.size == u64::from(bytes));
            if let Some(first) = fitting.next() {
                return fitting.next().is_none().then(|| Rc::clone(&first.name));
            }
            let fields = level.into_iter().flat_map(|it| it.fields()).map(|field| &field.layout);
            level = fields.filter(|it| it.size >= u64::from(bytes)).collect();
        }
        None
    }

    fn purpose(&self, sighting: &Sighting<'_>) -> String {
        match (sighting.purpose, sighting.callee.map(|callee| callee_title(self.subject, callee))) {
            (Purpose::Result, Some(callee)) => format!("result of {callee}"),
            (Purpose::Argument, Some(callee)) => format!("argument of {callee}"),
            (Purpose::Copy, _) => "copy".into(),
            (Purpose::Object, _) => "object".into(),
            _ => "temporary".into(),
        }
    }
}

/// The types that a function takes and returns by address.
#[derive(Default)]
struct Signature {
    result: Option<Rc<Layout>>,
    owner: Option<Rc<Layout>>,
    parameters: Vec<Rc<Layout>>,
    /// For an outlined helper, whether it copies.
    is_copy: Option<bool>,
}

impl Signature {
    fn types(&self) -> impl Iterator<Item = &Rc<Layout>> {
        self.result.iter().chain(&self.owner).chain(&self.parameters)
    }
}
