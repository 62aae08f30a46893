//! What a cast casts to.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::FxHashSet;
use swiftscope_demangle::{Node, NominalKind, Style, Type};

use crate::Subject;
use crate::analysis::shown_types::{Accessors, ShownType};
use crate::code::{Call, CastTo, Decoder, Trace, Value};
use crate::image::Pointer;
use crate::objc::{protocol::Protocol, sections::ObjcSection};
use crate::swift::context::{self, Context, ContextKind};
use crate::swift::mangled;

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
    objc_protocol_names: OnceCell<FxHashSet<String>>,
}

impl<'s> CastTypes<'s> {
    /// Reads nothing yet.
    pub fn new(subject: Subject<'s>) -> Self {
        Self { subject, objc_protocol_names: OnceCell::new() }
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
                let metadata = call.arguments[usize::from(position)];
                self.describe(Accessors::of(self.subject).shown_type(metadata, trace, decoder)?)
            }
        };
        let mut target = target?;
        target.protocols.retain(|name| !self.objc_protocol_names().contains(name));
        Some(Rc::new(target))
    }

    fn describe(&self, shown: ShownType) -> Option<CastType> {
        let Subject { binary, image, .. } = self.subject;
        Some(match shown {
            ShownType::Symbol(symbol) => symbol.read(CastType::of)?,
            ShownType::Name(name) => {
                CastType::of(binary.checked("the cast's type", name, mangled::type_at(image, name))?.root())
            }
            ShownType::Descriptor(descriptor) => {
                CastType::named(context::qualified_name(image, descriptor).ok()?)
            }
            ShownType::ObjcClass(name) => CastType::named(name),
        })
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
            Some(context::objc_class_name(Protocol::read(image, protocol).ok()?.name))
        };
        let names = (0..count).map(name).collect::<Option<_>>()?;
        Some(CastType { protocols: Vec::new(), ..CastType::composition(names) })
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
}
