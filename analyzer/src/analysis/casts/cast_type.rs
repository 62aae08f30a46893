//! The type behind a value: direct metadata, an import, an accessor's result, or a mangled name's.
//!
//! Stripping removes the names of accessors and helpers, so they are known by their records and their calls.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use swiftscope_demangle::{Node, NominalKind, Role, Style, Symbol, Tree, Type};

use crate::Subject;
use crate::code::{Call, Callee, CastTo, Decoder, Origin, Runtime, Trace, Value};
use crate::image::{Address, Pointer};
use crate::objc::{self, protocol::Protocol, sections::ObjcSection};
use crate::swift::context::{self, Context, ContextKind};
use crate::swift::mangled;
use crate::swift::type_descriptor::TypeDescriptor;

/// How many calls are looked through on the way to a type.
const MOST_CALLS: u8 = 6;
/// An accessor is a few instructions long.
const LARGEST_ACCESSOR: u64 = 256;
const MOST_OBJC_PROTOCOLS: u64 = 16;
/// These leave no trace at run time.
const MARKER_PROTOCOLS: [&str; 5] = [
    "Swift.Sendable",
    "Swift.SendableMetatype",
    "Swift.Copyable",
    "Swift.Escapable",
    "Swift.BitwiseCopyable",
];

/// What a cast casts to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CastType {
    /// With modules, such as `Swift.Array<Shop.Item>`.
    pub name: String,
    /// As source would write it, such as `[Item]`.
    pub title: String,
    /// The Swift protocols in it, whose conformances the cast looks up.
    pub protocols: Vec<String>,
}

impl CastType {
    fn of(node: Node<'_>) -> Self {
        let mut protocols = Vec::new();
        collect_protocols(node, &mut protocols);
        protocols.retain(|name| !name.starts_with("__C.") && !MARKER_PROTOCOLS.contains(&name.as_str()));
        Self { name: node.print(Style::Stable), title: node.print(Style::Simplified), protocols }
    }

    fn named(name: String) -> Self {
        Self { title: context::without_module(&name).into(), name, protocols: Vec::new() }
    }

    fn composition(protocols: Vec<String>) -> Self {
        let titles: Vec<_> = protocols.iter().map(|name| context::without_module(name)).collect();
        Self { title: format!("any {}", titles.join(" & ")), name: protocols.join(" & "), protocols }
    }

    /// The subject of a symbol for metadata, an accessor, a protocol descriptor or an Objective-C class.
    fn of_symbol(symbol: &str) -> Option<Self> {
        if symbol.starts_with("OBJC_CLASS_$_") {
            return Some(Self::named(context::imported_name(symbol)));
        }
        match Tree::symbol(symbol).ok()?.root().as_symbol() {
            Symbol::Derived {
                role: Role::Metadata | Role::MetadataAccessor | Role::ProtocolDescriptor,
                subject,
            } => Some(Self::of(subject)),
            _ => None,
        }
    }
}

/// A cast to an optional or a collection casts what is in it.
fn collect_protocols(node: Node<'_>, protocols: &mut Vec<String>) {
    const CONTAINERS: [&str; 4] = ["Swift.Optional", "Swift.Array", "Swift.Set", "Swift.Dictionary"];
    let inner = match node.as_type() {
        Type::Nominal(nominal) if nominal.kind == NominalKind::Protocol => {
            return protocols.push(nominal.name);
        }
        Type::Nominal(nominal) if CONTAINERS.contains(&nominal.name.as_str()) => {
            nominal.arguments.last().copied().into_iter().collect()
        }
        Type::Existential(existential) => existential.protocols,
        Type::ExistentialMetatype { instance, .. } => vec![instance],
        _ => Vec::new(),
    };
    inner.into_iter().for_each(|node| collect_protocols(node, protocols));
}

/// Names the targets of one image's casts.
pub struct CastTypes<'s> {
    subject: Subject<'s>,
    /// The type descriptor of each metadata accessor.
    accessors: OnceCell<FxHashMap<Address, Address>>,
    objc_protocol_names: OnceCell<FxHashSet<String>>,
}

impl<'s> CastTypes<'s> {
    /// Reads nothing yet.
    pub fn new(subject: Subject<'s>) -> Self {
        Self { subject, accessors: OnceCell::new(), objc_protocol_names: OnceCell::new() }
    }

    /// What a call that casts casts to.
    pub(super) fn of<'a>(
        &self,
        to: CastTo,
        call: &Call<'a>,
        trace: &Trace<'a>,
        decoder: &mut Decoder<'a>,
    ) -> Option<Rc<CastType>> {
        let target = match to {
            CastTo::ObjCProtocols => self.objc_protocols(call, trace, decoder),
            CastTo::Protocols { first, count } => {
                let descriptors =
                    decoder.machine.arguments.get(first.into()..usize::from(first) + usize::from(count))?;
                let name = |(_, value): (_, &Value)| self.protocol(decoder.pointer(*value, trace)?);
                let protocols = descriptors.iter().zip(&call.arguments[first.into()..]).map(name);
                Some(CastType::composition(protocols.collect::<Option<_>>()?)).filter(|_| count > 0)
            }
            CastTo::Type(position) => {
                self.type_of(call.arguments[usize::from(position)], trace, decoder, MOST_CALLS)
            }
        };
        let mut target = target?;
        target.protocols.retain(|name| !self.objc_protocol_names().contains(name));
        Some(Rc::new(target))
    }

    fn protocol(&self, descriptor: Pointer<'_>) -> Option<String> {
        let image = self.subject.image;
        if let Some(address) = descriptor.local() {
            Context::read(image, address).ok().filter(|context| context.kind == ContextKind::Protocol)?;
        }
        context::name_of(image, descriptor).ok()?
    }

    /// The protocols are in an array on the stack, whose length is the argument before.
    fn objc_protocols(&self, call: &Call<'_>, trace: &Trace<'_>, decoder: &Decoder<'_>) -> Option<CastType> {
        let image = self.subject.image;
        let [_, count, array, ..] = call.arguments;
        let count = count.number().filter(|count| (1..=MOST_OBJC_PROTOCOLS).contains(count))?;
        let name = |index: u64| {
            let before = trace.stores().take_while(|store| store.line < call.line);
            let store = before.filter(|store| store.to.is(array.plus(8 * index as i64))).last()?;
            let protocol = decoder.pointer(store.value, trace)?.local()?;
            Some(context::objc_class_name(image.text(image.pointer(protocol + 8).ok()?.local()?).ok()?))
        };
        let names = (0..count).map(name).collect::<Option<_>>()?;
        Some(CastType { protocols: Vec::new(), ..CastType::composition(names) })
    }

    fn type_of<'a>(
        &self,
        value: Value,
        trace: &Trace<'a>,
        decoder: &mut Decoder<'a>,
        calls: u8,
    ) -> Option<CastType> {
        if let Some(pointer) = decoder.pointer(value, trace) {
            return self.metadata(pointer);
        }
        let (call, _) =
            trace.result_of(value).filter(|(_, register)| *register == decoder.machine.results[0])?;
        self.returned_by(call, trace, decoder, calls.checked_sub(1)?)
    }

    fn returned_by<'a>(
        &self,
        call: &Call<'a>,
        trace: &Trace<'a>,
        decoder: &mut Decoder<'a>,
        calls: u8,
    ) -> Option<CastType> {
        let [first, second, ..] = call.arguments;
        match call.runtime {
            Some(Runtime::ObjCClassMetadata) => return self.type_of(first, trace, decoder, calls),
            Some(Runtime::SameType(position)) => {
                return self.type_of(call.arguments[usize::from(position)], trace, decoder, calls);
            }
            _ => {}
        }
        if let Some(target) = decoder.symbol(call.callee?).and_then(CastType::of_symbol) {
            return Some(target);
        }
        let callee = call.callee.and_then(Callee::local)?;
        self.mangled_name(first, second)
            .or_else(|| self.descriptor(*self.accessors().get(&callee)?))
            .or_else(|| self.accessed_by(callee, call, decoder, calls))
    }

    /// A record holds a relative pointer to a mangled name and its length: negated where the record is also
    /// the cache, and as it is where the cache is another argument.
    fn mangled_name(&self, first: Value, second: Value) -> Option<CastType> {
        let image = self.subject.image;
        let read = |record: Value, sign: i64| {
            let mut reader = image.at(record.address()?).ok()?;
            let (name, length) = (reader.relative().ok()??, i64::from(reader.i32().ok()?) * sign);
            (length > 0 && mangled::bytes_at(image, name).ok()?.len() as i64 == length).then_some(name)
        };
        let name = read(first, -1).or_else(|| first.address().and(read(second, 1)))?;
        Some(CastType::of(
            self.subject.binary.checked("the cast's type", name, mangled::type_at(image, name))?.root(),
        ))
    }

    /// The type from an accessor that has no descriptor: one for an imported class, or several merged into one.
    fn accessed_by<'a>(
        &self,
        accessor: Address,
        call: &Call<'a>,
        decoder: &mut Decoder<'a>,
        calls: u8,
    ) -> Option<CastType> {
        let index = decoder.bounds.starting_at(accessor)?;
        decoder.bounds.range(index).end.since(accessor).filter(|size| *size <= LARGEST_ACCESSOR)?;
        let trace = decoder.trace(index).ok()?;
        let last = trace.calls.last()?;
        let is_class_accessor = last.runtime == Some(Runtime::ObjCClassMetadata);
        let only_forwards = last.is_tail && trace.calls.len() == 1;
        if !is_class_accessor && !only_forwards {
            return None;
        }
        self.returned_by(last, &trace, decoder, calls.checked_sub(1)?).or_else(|| {
            let Origin::Entry(register) = trace.loaded_from(trace.calls[0].arguments[0])?.origin else {
                return None;
            };
            let position = decoder.machine.arguments.iter().position(|argument| *argument == register)?;
            let reference = call.arguments[position].address().filter(|_| is_class_accessor)?;
            self.metadata(self.subject.image.pointer(reference).ok()?)
        })
    }

    fn metadata(&self, pointer: Pointer<'_>) -> Option<CastType> {
        let Subject { binary, image, .. } = self.subject;
        let Pointer::Local(address) = pointer else { return CastType::of_symbol(pointer.import()?) };
        let named = |address| {
            binary.names.at(address).find_map(|symbol| CastType::of_symbol(image.unprefixed(symbol.name)))
        };
        if let Some(target) = named(address) {
            return Some(target);
        }
        let descriptor_at = |offset: u64| self.descriptor(image.pointer(address + offset).ok()?.local()?);
        match image.at(address).ok()?.u64().ok()? {
            // Structs, enums, optionals and foreign classes.
            0x200..=0x203 => descriptor_at(8),
            // The runtime's symbols for `Any` and `AnyObject` are one word early.
            0x303 => named(address.offset(-8)),
            _ if !image.is_macho() => descriptor_at(40),
            _ => Some(CastType::named(context::objc_class_name(
                objc::class::Class::read(image, address).ok()?.name,
            ))),
        }
    }

    fn descriptor(&self, descriptor: Address) -> Option<CastType> {
        let image = self.subject.image;
        Context::read(image, descriptor).ok()?.nominal_kind()?;
        context::qualified_name(image, descriptor).ok().map(CastType::named)
    }

    /// An `@objc` protocol is mangled like any other, but has no conformance records to look up.
    fn objc_protocol_names(&self) -> &FxHashSet<String> {
        self.objc_protocol_names.get_or_init(|| {
            let mut names = FxHashSet::default();
            for Subject { image, .. } in std::iter::once(self.subject).chain(self.subject.process_mates()) {
                let slots = ObjcSection::Protocols.slots(image).unwrap_or_default().into_iter();
                let protocols =
                    slots.filter_map(|mut slot| Protocol::read(image, slot.pointer().ok()?.local()?).ok());
                names.extend(protocols.map(|protocol| context::objc_class_name(protocol.name)));
            }
            names
        })
    }

    fn accessors(&self) -> &FxHashMap<Address, Address> {
        let accessor = |descriptor| {
            Some((TypeDescriptor::read(self.subject.image, descriptor).ok()?.accessor?, descriptor))
        };
        self.accessors
            .get_or_init(|| self.subject.binary.type_descriptors().into_iter().filter_map(accessor).collect())
    }
}
