//! The types of the system's libraries, from their lines in the table.

use std::rc::Rc;

use swiftscope_demangle::{Builtin, NominalKind, Ownership};

use super::enums::{self, Packing};
use super::types::{FunctionForm, Named, Ty, TypeId};
use super::{
    Aggregate, Case, Layout, Layouts, Model, Protocol, ProtocolKind, Referent, Shape, SpareBits, Unknown,
};
use crate::link::system::{self, Entry, Kind};

impl Layouts<'_> {
    /// A type that the table has. A library that was dropped wins, unless it is the standard library and the
    /// type is frozen: its records do not say what a buffer is.
    pub(super) fn system_type(&self, named: &Named, arguments: &[TypeId]) -> Option<Layout> {
        if let Some(entry) = system::entry(&named.name, self.abi.apple).filter(|entry| !entry.is_protocol()) {
            let wins = named.declaration.is_none()
                || named.is_imported
                || entry.module == "Swift" && entry.source.is_frozen;
            return wins.then(|| self.listed(&named.name, entry, arguments));
        }
        match &*named.name {
            "Swift.InlineArray" => self.builtin(Builtin::FixedArray, arguments),
            name => {
                let lanes = name.strip_prefix("Swift.SIMD")?.parse::<u8>().ok()?;
                self.builtin(Builtin::Vector(lanes.into()), arguments)
            }
        }
    }

    /// A type in the table's notation.
    pub(super) fn resolve_listed(&self, text: &str, entry: &Entry, arguments: &[TypeId]) -> TypeId {
        let mut notation = Notation { layouts: self, rest: text, module: entry.module, arguments };
        let parsed = notation.ty().filter(|_| notation.rest.is_empty());
        parsed.unwrap_or_else(|| self.intern(Ty::Unknown(Unknown::Unreadable(text.into()))))
    }

    fn listed(&self, name: &Rc<str>, entry: &Entry, arguments: &[TypeId]) -> Layout {
        let mut layout = self.by_members(entry, arguments);
        if !entry.source.is_frozen {
            // Its clients know neither its size nor its spare bits, and so leave both to the runtime.
            (layout.spare_bits, layout.loadable) = (SpareBits::default(), false);
            // A model stands for a size. Its fields are not the user's to see or to reorder.
            if matches!(layout.shape, Shape::Fields(_) | Shape::Enum(_)) {
                (layout.shape, layout.padding) = (Shape::Plain, 0);
            }
            layout.modelled.insert(0, Model { name: Rc::clone(name), source: entry.source });
        }
        layout
    }

    fn by_members(&self, entry: &Entry, arguments: &[TypeId]) -> Layout {
        let members = entry.members().map(|(name, ty)| Case {
            name: Some(name.into()),
            payload: ty.map(|ty| self.layout(self.resolve_listed(ty, entry, arguments))),
            indirect: false,
        });
        let as_enum = |cases: Vec<Case>, packing| {
            let payload_cases = cases.iter().filter(|case| case.payload.is_some()).count();
            enums::lay_out(cases, payload_cases, packing)
        };
        let shape = match entry.kind {
            Kind::Enum => return as_enum(members.collect(), Packing::SpareBits { recorded: None }),
            Kind::OpenEnum => return as_enum(members.collect(), Packing::TagBytes),
            Kind::Tag => {
                let count = entry.members().next().and_then(|(count, _)| count.parse().ok()).unwrap_or(0);
                let cases = vec![Case { name: None, payload: None, indirect: false }; count];
                return Layout { shape: Shape::Plain, ..as_enum(cases, Packing::TagBytes) };
            }
            Kind::Struct => None,
            Kind::Text => Some(Shape::Reference(Referent::Text)),
            Kind::Buffer => Some(Shape::Reference(Referent::Buffer)),
            Kind::Box => Some(Shape::Reference(Referent::Box)),
            Kind::Object => Some(Shape::Reference(Referent::Object)),
            _ => Some(Shape::Plain),
        };
        let mut aggregate = Aggregate::new();
        for (name, layout) in members.filter_map(|member| Some((member.name, member.payload?))) {
            aggregate.push(name, false, layout);
        }
        let whole = aggregate.finish();
        match shape {
            Some(shape) => Layout { shape, padding: 0, ..whole },
            None => whole,
        }
    }
}

/// Reads the notation that [`system`] describes.
struct Notation<'n, 'a> {
    layouts: &'n Layouts<'a>,
    rest: &'n str,
    module: &'n str,
    arguments: &'n [TypeId],
}

impl Notation<'_, '_> {
    fn take(&mut self, mark: char) -> bool {
        self.rest.strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    fn list(&mut self, end: char) -> Option<Vec<TypeId>> {
        let mut types = Vec::new();
        while !self.take(end) {
            types.push(self.ty()?);
            self.take(',');
        }
        Some(types)
    }

    fn ty(&mut self) -> Option<TypeId> {
        let mut ty = if self.take('(') {
            let elements = self.list(')')?.into_iter().map(|element| (None, element));
            self.layouts.intern(Ty::Tuple(elements.collect()))
        } else {
            let (word, rest) =
                self.rest.split_at(self.rest.find(['<', '>', ',', ')', '?']).unwrap_or(self.rest.len()));
            self.rest = rest;
            let arguments = if self.take('<') { self.list('>')? } else { Vec::new() };
            self.word(word, arguments)?
        };
        while self.take('?') {
            ty = self.word("Optional", vec![ty])?;
        }
        Some(ty)
    }

    fn word(&self, word: &str, arguments: Vec<TypeId>) -> Option<TypeId> {
        let layouts = self.layouts;
        let image = layouts.subject.binary.id;
        if let Some(path) = word.strip_prefix('$') {
            let mut path = path.split('.');
            let position: usize = path.next()?.parse().ok()?;
            let open =
                || layouts.intern(Ty::Parameter { name: "a missing argument".into(), class_bound: false });
            let base = self.arguments.get(position).copied().unwrap_or_else(open);
            return Some(path.fold(base, |base, name| layouts.associated_type(base, name, None, image)));
        }
        let builtin = |builtin| Ty::Builtin(builtin, Vec::new());
        let existential = |protocols| Ty::Existential {
            protocols,
            any_object: false,
            superclass: None,
            arguments: Vec::new(),
        };
        let bits = |prefix| word.strip_prefix(prefix).and_then(|bits: &str| bits.parse().ok());
        let ty = match word {
            "" => return None,
            "pointer" => builtin(Builtin::RawPointer),
            "object" => builtin(Builtin::NativeObject),
            "foreign" => builtin(Builtin::UnknownObject),
            "continuation" => builtin(Builtin::RawUnsafeContinuation),
            "executor" => builtin(Builtin::Executor),
            "job" => builtin(Builtin::Job),
            "closure" => Ty::Function { form: FunctionForm::Closure, text: word.into() },
            "metatype" => Ty::ExistentialMetatype(layouts.intern(existential(Vec::new()))),
            "unmanaged" => Ty::NonOwning(Ownership::Unmanaged, *arguments.first()?),
            "class-any" => {
                existential(vec![Protocol { name: "AnyObject".into(), kind: Some(ProtocolKind::ClassBound) }])
            }
            "any" => {
                let protocol = |id: &TypeId| match &*layouts.get(*id) {
                    Ty::Nominal(named, _) => Some(layouts.protocol(&named.name, named.declaration)),
                    _ => None,
                };
                existential(arguments.iter().map(protocol).collect::<Option<_>>()?)
            }
            _ => match bits('i').map(Builtin::Int).or_else(|| bits('f').map(Builtin::Float)) {
                Some(number) => builtin(number),
                None => {
                    let name = system::qualify(word, self.module);
                    let declaration = layouts.subject.declaration_named(&name);
                    let (image, is_imported) =
                        (declaration.map_or(image, |it| it.image), name.starts_with("__C."));
                    let named = Named {
                        kind: NominalKind::Struct,
                        name: name.into(),
                        is_imported,
                        declaration,
                        image,
                    };
                    Ty::Nominal(named, arguments)
                }
            },
        };
        Some(layouts.intern(ty))
    }
}
