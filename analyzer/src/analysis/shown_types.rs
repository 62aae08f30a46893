//! The type whose metadata a value is: direct metadata, an import, an accessor's result, or a mangled name's.
//!
//! Stripping removes the names of accessors and helpers, so they are known by their records and their calls.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use swiftscope_demangle::{Node, Role, Symbol, Tree};

use crate::Subject;
use crate::code::{Call, Callee, Decoder, Origin, Runtime, Trace, Value};
use crate::image::{Address, Pointer};
use crate::objc::class::Class;
use crate::swift::context::{self, Context};
use crate::swift::type_descriptor::TypeDescriptor;
use crate::swift::{mangled, metadata};

/// How many calls are looked through on the way to a type.
const MOST_CALLS: u8 = 6;
/// An accessor is a few instructions long.
const LARGEST_ACCESSOR: u64 = 256;

/// A type, in the form in which the code shows it.
#[derive(PartialEq, Eq, Hash)]
pub enum ShownType {
    /// The subject of a symbol.
    Symbol(TypeSymbol),
    /// The mangled name at that address.
    Name(Address),
    /// The descriptor at that address.
    Descriptor(Address),
    /// The Objective-C class with that qualified name.
    ObjcClass(String),
}

/// The symbol of a type's metadata or of its accessor.
#[derive(PartialEq, Eq, Hash)]
pub struct TypeSymbol(Box<str>);

impl TypeSymbol {
    /// What `read` makes of the type.
    pub fn read<T>(&self, read: impl FnOnce(Node<'_>) -> T) -> Option<T> {
        match Tree::symbol(&self.0).ok()?.root().as_symbol() {
            Symbol::Derived { role: Role::Metadata | Role::MetadataAccessor, subject, .. } => {
                Some(read(subject))
            }
            _ => None,
        }
    }
}

/// The descriptor of each type of an image, by its metadata accessor.
pub struct Accessors(FxHashMap<Address, Address>);

impl Accessors {
    /// Reads them on first use.
    pub fn of(Subject { binary, image, .. }: Subject<'_>) -> Rc<Self> {
        let entry = |descriptor| Some((TypeDescriptor::read(image, descriptor).ok()?.accessor?, descriptor));
        let index = || Rc::new(Self(binary.type_descriptors().into_iter().filter_map(entry).collect()));
        Rc::clone(binary.shared::<OnceCell<_>>().get_or_init(index))
    }

    /// The descriptor of the type that a function is the accessor of.
    pub fn accessed_type(&self, accessor: Address) -> Option<Address> {
        self.0.get(&accessor).copied()
    }

    /// The type that a value of a trace is the metadata of, if the code shows it.
    pub fn shown_type<'a>(
        &self,
        value: Value,
        trace: &Trace<'a>,
        decoder: &mut Decoder<'a>,
    ) -> Option<ShownType> {
        Tracer { accessors: self, decoder, calls_left: MOST_CALLS }.type_of(value, trace)
    }
}

fn of_symbol(symbol: &str) -> Option<ShownType> {
    if symbol.starts_with("OBJC_CLASS_$_") {
        return Some(ShownType::ObjcClass(context::imported_name(symbol)));
    }
    let symbol = TypeSymbol(symbol.into());
    symbol.read(|_| ()).map(|()| ShownType::Symbol(symbol))
}

struct Tracer<'t, 'a> {
    accessors: &'t Accessors,
    decoder: &'t mut Decoder<'a>,
    calls_left: u8,
}

impl<'a> Tracer<'_, 'a> {
    fn type_of(&mut self, value: Value, trace: &Trace<'a>) -> Option<ShownType> {
        if let Some(pointer) = self.decoder.pointer(value, trace) {
            return self.metadata(pointer);
        }
        let (call, register) = trace.result_of(value)?;
        (register == self.decoder.machine.results[0]).then(|| self.returned_by(call, trace))?
    }

    fn returned_by(&mut self, call: &Call<'a>, trace: &Trace<'a>) -> Option<ShownType> {
        self.calls_left = self.calls_left.checked_sub(1)?;
        let [first, second, ..] = call.arguments;
        match call.runtime {
            Some(Runtime::ObjCClassMetadata) => return self.type_of(first, trace),
            Some(Runtime::SameType(position)) => {
                return self.type_of(call.arguments[usize::from(position)], trace);
            }
            _ => {}
        }
        if let Some(shown) = self.decoder.symbol(call.callee?).and_then(of_symbol) {
            return Some(shown);
        }
        let callee = call.callee.and_then(Callee::local)?;
        let name = mangled::instantiated_name(self.decoder.image, first.address(), second.address());
        name.map(ShownType::Name)
            .or_else(|| self.accessors.accessed_type(callee).map(ShownType::Descriptor))
            .or_else(|| self.accessed_by(callee, call))
    }

    /// The type from an accessor that has no descriptor: one for an imported class, or several merged into one.
    fn accessed_by(&mut self, accessor: Address, call: &Call<'a>) -> Option<ShownType> {
        let index = self.decoder.bounds.starting_at(accessor)?;
        self.decoder.bounds.range(index).end.since(accessor).filter(|size| *size <= LARGEST_ACCESSOR)?;
        let trace = self.decoder.trace(index).ok()?;
        let last = trace.calls.last()?;
        let is_class_accessor = last.runtime == Some(Runtime::ObjCClassMetadata);
        let only_forwards = last.is_tail && trace.calls.len() == 1;
        if !is_class_accessor && !only_forwards {
            return None;
        }
        self.returned_by(last, &trace).or_else(|| {
            let Origin::Entry(register) = trace.loaded_from(trace.calls[0].arguments[0])?.origin else {
                return None;
            };
            let position =
                self.decoder.machine.arguments.iter().position(|argument| *argument == register)?;
            let reference = call.arguments[position].address().filter(|_| is_class_accessor)?;
            self.metadata(self.decoder.image.pointer(reference).ok()?)
        })
    }

    fn metadata(&self, pointer: Pointer<'_>) -> Option<ShownType> {
        let Decoder { image, symbols, .. } = *self.decoder;
        let Pointer::Local(address) = pointer else { return of_symbol(pointer.import()?) };
        let named =
            |address| symbols?.at(address).find_map(|symbol| of_symbol(image.unprefixed(symbol.name)));
        if metadata::is_existential(image, address) {
            // The runtime's symbols for `Any` and `AnyObject` are one word early.
            return named(address).or_else(|| named(address.offset(-8)));
        }
        let is_type = |descriptor: &Address| {
            Context::read(image, *descriptor).is_ok_and(|it| it.nominal_kind().is_some())
        };
        named(address)
            .or_else(|| metadata::descriptor_of(image, address).filter(is_type).map(ShownType::Descriptor))
            .or_else(|| {
                let class = Class::read(image, address).ok().filter(|_| image.is_macho())?;
                Some(ShownType::ObjcClass(context::objc_class_name(class.name)))
            })
    }
}
