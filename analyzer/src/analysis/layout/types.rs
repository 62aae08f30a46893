//! Types with their generic arguments filled in. Each is stored once, so a layout is worked out once.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use swiftscope_demangle::{Builtin, FunctionConvention, NominalKind, Ownership};
use swiftscope_model::{ImageId, format};

use super::catalog::Key;
use super::{Declaration, Unknown};
use crate::swift::context::without_module;

/// Nested generic arguments can double a name at each level.
const LONGEST_NAME: usize = 240;

/// A type's place in [`Types`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct TypeId(usize);

/// A struct, enum, class or protocol.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Named {
    pub kind: NominalKind,
    /// `Module.Outer.Type`
    pub name: Rc<str>,
    /// Whether it is imported from C or Objective-C.
    pub is_imported: bool,
    pub declaration: Option<Declaration>,
    /// The image whose reflection records are asked about it: its own, or else the one that names it.
    pub image: ImageId,
}

impl Named {
    pub fn key(&self) -> Key {
        match self.declaration.filter(|_| !self.is_imported) {
            Some(declaration) => Key::Descriptor(declaration.descriptor),
            None => Key::Name(self.name.to_string()),
        }
    }
}

/// One level of a type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Ty {
    Nominal(Named, Vec<TypeId>),
    Tuple(Vec<(Option<Rc<str>>, TypeId)>),
    Function {
        form: FunctionForm,
        text: Rc<str>,
    },
    Existential {
        protocols: Vec<Protocol>,
        any_object: bool,
        superclass: Option<TypeId>,
        /// Its primary associated types, as in `any Collection<Int>`.
        arguments: Vec<TypeId>,
    },
    /// A thin one takes no room, since its only value is known to the compiler.
    Metatype {
        instance: TypeId,
        thin: bool,
    },
    ExistentialMetatype(TypeId),
    NonOwning(Ownership, TypeId),
    Builtin(Builtin, Vec<TypeId>),
    /// The box of an indirect case or a captured `var`.
    Box(TypeId),
    Integer(i64),
    /// A generic parameter that nothing fills in.
    Parameter {
        name: Rc<str>,
        class_bound: bool,
    },
    Unknown(Unknown),
}

/// What a function value is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum FunctionForm {
    Closure,
    Pointer,
    Block,
}

impl From<FunctionConvention> for FunctionForm {
    fn from(convention: FunctionConvention) -> Self {
        match convention {
            FunctionConvention::Swift => Self::Closure,
            FunctionConvention::Thin | FunctionConvention::C => Self::Pointer,
            FunctionConvention::Block => Self::Block,
        }
    }
}

/// A protocol, by what it adds to an existential.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Protocol {
    /// `Module.Protocol`
    pub name: Rc<str>,
    /// None if it is in a library outside the app.
    pub kind: Option<ProtocolKind>,
}

/// What a protocol asks of an existential.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ProtocolKind {
    /// A witness table.
    Opaque,
    /// A witness table, and a class.
    ClassBound,
    /// A class, whose methods are found by selector.
    ObjC,
    /// Nothing.
    Marker,
}

/// Every type met so far, with its name.
#[derive(Default)]
pub(super) struct Types {
    ids: FxHashMap<Rc<Ty>, TypeId>,
    entries: Vec<(Rc<Ty>, Rc<str>)>,
}

impl Types {
    pub fn intern(&mut self, ty: Ty) -> TypeId {
        if let Some(&id) = self.ids.get(&ty) {
            return id;
        }
        let name = format::shorten(&self.spell(&ty), LONGEST_NAME).into();
        let (id, ty) = (TypeId(self.entries.len()), Rc::new(ty));
        self.entries.push((Rc::clone(&ty), name));
        self.ids.insert(ty, id);
        id
    }

    pub fn get(&self, id: TypeId) -> Rc<Ty> {
        Rc::clone(&self.entries[id.0].0)
    }

    pub fn name(&self, id: TypeId) -> &Rc<str> {
        &self.entries[id.0].1
    }

    fn spell(&self, ty: &Ty) -> String {
        match ty {
            Ty::Nominal(named, arguments) => self.spell_nominal(&named.name, arguments),
            Ty::Tuple(elements) => {
                let element = |(label, ty): &(Option<Rc<str>>, TypeId)| match label {
                    Some(label) => format!("{label}: {}", self.name(*ty)),
                    None => self.name(*ty).to_string(),
                };
                format!("({})", elements.iter().map(element).collect::<Vec<_>>().join(", "))
            }
            Ty::Existential { protocols, any_object, superclass, arguments } => {
                let mut parts: Vec<&str> = superclass.iter().map(|&class| &**self.name(class)).collect();
                parts.extend(protocols.iter().map(|protocol| without_module(&protocol.name)));
                parts.extend(any_object.then_some("AnyObject"));
                match parts[..] {
                    [] => "Any".into(),
                    ["AnyObject"] => "AnyObject".into(),
                    [protocol] if !arguments.is_empty() => {
                        format!("any {protocol}<{}>", self.list(arguments))
                    }
                    _ => format!("any {}", parts.join(" & ")),
                }
            }
            Ty::Metatype { instance, .. } => format!("{}.Type", self.operand(*instance)),
            Ty::ExistentialMetatype(instance) => format!("{}.Type", self.name(*instance)),
            Ty::NonOwning(Ownership::Weak, referent) => format!("weak {}", self.name(*referent)),
            Ty::NonOwning(Ownership::Unowned, referent) => format!("unowned {}", self.name(*referent)),
            Ty::NonOwning(Ownership::Unmanaged, referent) => {
                format!("unowned(unsafe) {}", self.name(*referent))
            }
            Ty::Builtin(Builtin::DefaultActorStorage, _) => "actor storage".into(),
            Ty::Builtin(Builtin::NativeObject | Builtin::UnknownObject, _) => "object".into(),
            Ty::Builtin(Builtin::Int(bits), _) => format!("Builtin.Int{bits}"),
            Ty::Builtin(builtin, _) => format!("Builtin.{builtin:?}"),
            Ty::Box(contents) => format!("box of {}", self.name(*contents)),
            Ty::Integer(value) => value.to_string(),
            Ty::Function { text: name, .. } | Ty::Parameter { name, .. } => name.to_string(),
            Ty::Unknown(why) => why.culprit().into(),
        }
    }

    fn spell_nominal(&self, name: &str, arguments: &[TypeId]) -> String {
        match (name, arguments) {
            (_, []) => without_module(name).into(),
            ("Swift.Optional", &[wrapped]) => format!("{}?", self.operand(wrapped)),
            ("Swift.Array", &[element]) => format!("[{}]", self.name(element)),
            ("Swift.Dictionary", &[key, value]) => format!("[{}: {}]", self.name(key), self.name(value)),
            _ => format!("{}<{}>", without_module(name), self.list(arguments)),
        }
    }

    fn list(&self, types: &[TypeId]) -> String {
        types.iter().map(|&ty| &**self.name(ty)).collect::<Vec<_>>().join(", ")
    }

    /// A name that a suffix can follow.
    fn operand(&self, id: TypeId) -> String {
        let name = self.name(id);
        if name.starts_with("any ") || matches!(*self.get(id), Ty::Function { .. }) {
            format!("({name})")
        } else {
            name.to_string()
        }
    }
}
