//! From demangled names to [`Ty`]: finds each named type's record and fills in generic arguments.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use swiftscope_demangle::{Builtin, MetatypeRepresentation, Node, Nominal, NominalKind, Style, Type};
use swiftscope_model::ImageId;

use super::catalog::Key;
use super::types::{Named, Ty, TypeId};
use super::{Declaration, Layouts, Protocol, ProtocolKind, Unknown};
use crate::analysis::type_names;
use crate::image::Address;
use crate::link::system::{self, Kind};
use crate::swift::associated_types::AssociatedTypes;
use crate::swift::context::{Context, ContextKind};
use crate::swift::{context, mangled};

/// What the generic parameters in a name stand for.
#[derive(Clone, Copy)]
pub(super) struct Scope<'s> {
    /// The image that the name is in.
    pub image: ImageId,
    /// Outermost first.
    pub arguments: &'s [TypeId],
    /// Where each depth starts among the arguments.
    pub depths: &'s [usize],
}

impl Scope<'_> {
    pub fn empty(image: ImageId) -> Self {
        Self { image, arguments: &[], depths: &[] }
    }

    pub fn position(&self, depth: u32, index: u32) -> Option<usize> {
        self.depths.get(depth as usize)?.checked_add(index as usize)
    }
}

/// The walk over one tree, whose nodes can be shared.
struct Walk<'w, 'a> {
    layouts: &'w Layouts<'a>,
    scope: Scope<'w>,
    seen: FxHashMap<(usize, bool), TypeId>,
}

impl Layouts<'_> {
    /// The type of a stored value that a node names.
    pub(super) fn resolve(&self, node: Node<'_>, scope: Scope<'_>) -> TypeId {
        self.nested(|| Walk { layouts: self, scope, seen: FxHashMap::default() }.ty(node, true))
            .unwrap_or_else(|| {
                self.intern(Ty::Unknown(Unknown::Unreadable(node.print(Style::Simplified).into())))
            })
    }

    /// The type whose mangled name is at an address.
    pub(super) fn resolve_at(&self, address: Address, scope: Scope<'_>) -> TypeId {
        let key = (scope.image, address);
        if scope.arguments.is_empty()
            && let Some(&known) = self.memo.names.borrow().get(&key)
        {
            return known;
        }
        let subject = self.in_image(scope.image);
        let ty = match subject.binary.checked("the type name", address, type_names::type_at(subject, address))
        {
            Some(tree) => self.resolve(tree.root(), scope),
            None => self.intern(Ty::Unknown(Unknown::Unreadable(format!("the type at {address}").into()))),
        };
        if scope.arguments.is_empty() {
            self.memo.names.borrow_mut().insert(key, ty);
        }
        ty
    }

    /// What the protocol of that name, with that descriptor if one is known, asks of an existential.
    pub(super) fn protocol(&self, name: &str, declaration: Option<Declaration>) -> Protocol {
        let described = declaration.or_else(|| self.subject.declaration_named(name)).map(
            |Declaration { image, descriptor }| {
                match Context::read(self.in_image(image).image, descriptor) {
                    Ok(context) if context.kind == ContextKind::Protocol && name.ends_with(context.name) => {
                        if context.admits_any_type() {
                            ProtocolKind::Opaque
                        } else {
                            ProtocolKind::ClassBound
                        }
                    }
                    // A symbolic reference that leads to no descriptor leads to an Objective-C protocol.
                    _ => ProtocolKind::ObjC,
                }
            },
        );
        let listed = || match system::entry(name, self.abi.apple).map(|entry| entry.kind) {
            Some(Kind::Marker) => Some(ProtocolKind::Marker),
            Some(Kind::ClassProtocol) => Some(ProtocolKind::ClassBound),
            Some(Kind::Protocol) => Some(ProtocolKind::Opaque),
            _ if name.starts_with("Swift.") => Some(ProtocolKind::Opaque),
            _ if name.starts_with("__C.") => Some(ProtocolKind::ObjC),
            _ => {
                let module = name.split('.').next().unwrap_or_default();
                let mut homes =
                    self.subject.search_order().filter(|it| it.directory().modules.contains(module));
                homes
                    .any(|home| self.catalog(home.binary.id).objc_protocols.contains(name))
                    .then_some(ProtocolKind::ObjC)
            }
        };
        Protocol { name: name.into(), kind: described.or_else(listed) }
    }

    /// `base.name`, from the conformance records of the base's image or of the image that asks.
    pub(super) fn associated_type(
        &self,
        base: TypeId,
        name: &str,
        protocol: Option<&str>,
        asker: ImageId,
    ) -> TypeId {
        let spelled: Rc<str> = format!("{}.{name}", self.name(base)).into();
        let why = match &*self.get(base) {
            Ty::Nominal(named, arguments) => match self.witness(named, arguments, name, protocol, asker) {
                Some(witness) => return witness,
                None => Unknown::RunTime(spelled),
            },
            _ => Unknown::Generic(spelled),
        };
        self.intern(Ty::Unknown(why))
    }

    fn witness(
        &self,
        named: &Named,
        arguments: &[TypeId],
        name: &str,
        protocol: Option<&str>,
        asker: ImageId,
    ) -> Option<TypeId> {
        if let Some(alias) = system::entry(&format!("{}/{name}", named.name), self.abi.apple) {
            return Some(self.resolve_listed(alias.members().next()?.1?, alias, arguments));
        }
        let depths = named.declaration.map_or_else(|| vec![0], |declaration| self.depths(declaration));
        let by_name = Key::Name(named.name.to_string());
        [(named.image, named.key()), (asker, by_name)].into_iter().find_map(|(home, key)| {
            let (image, catalog) = (self.in_image(home).image, self.catalog(home));
            let witness = catalog.associated_types.get(&key)?.iter().find_map(|&address| {
                let record = AssociatedTypes::read(&mut image.at(address).ok()?).ok()?;
                let witness = record.witness(image, name).ok()??;
                let declarer = context::nominal_name(&mangled::type_at(image, record.protocol).ok()?);
                protocol.is_none_or(|protocol| protocol == declarer).then_some(witness)
            })?;
            Some(self.resolve_at(witness, Scope { image: home, arguments, depths: &depths }))
        })
    }
}

impl Walk<'_, '_> {
    /// A type that is `stored` as it is written can be a thin metatype. As a generic argument it cannot.
    fn ty(&mut self, node: Node<'_>, stored: bool) -> TypeId {
        if let Some(&seen) = self.seen.get(&(node.index(), stored)) {
            return seen;
        }
        let id = self.visit(node, stored);
        self.seen.insert((node.index(), stored), id);
        id
    }

    fn visit(&mut self, node: Node<'_>, stored: bool) -> TypeId {
        let layouts = self.layouts;
        let text = || Rc::<str>::from(node.print(Style::Simplified));
        let ty = match node.as_type() {
            Type::Nominal(nominal) if nominal.kind == NominalKind::Protocol => Ty::Existential {
                protocols: vec![self.protocol(node)],
                any_object: false,
                superclass: None,
                arguments: Vec::new(),
            },
            Type::Nominal(nominal) => self.nominal(nominal, stored),
            Type::Tuple(elements) => Ty::Tuple(
                elements
                    .iter()
                    .map(|element| (element.label.map(Rc::from), self.ty(element.ty, stored)))
                    .collect(),
            ),
            Type::Function(function) => {
                Ty::Function { form: function.traits.convention.into(), text: text() }
            }
            Type::SilFunction(function) => Ty::Function { form: function.convention.into(), text: text() },
            Type::Existential(existential) => Ty::Existential {
                protocols: existential.protocols.iter().map(|&protocol| self.protocol(protocol)).collect(),
                any_object: existential.any_object,
                superclass: existential.superclass.map(|class| self.ty(class, false)),
                arguments: existential
                    .constraints
                    .iter()
                    .filter_map(|it| Some(self.ty(it.constraint?, false)))
                    .collect(),
            },
            Type::Metatype { instance, representation } => {
                let instance = self.ty(instance, stored);
                let thin = match representation {
                    Some(representation) => representation == MetatypeRepresentation::Thin,
                    None => stored && self.has_one_metatype(instance),
                };
                Ty::Metatype { instance, thin }
            }
            Type::ExistentialMetatype { instance, .. } => Ty::ExistentialMetatype(self.ty(instance, false)),
            Type::Reference { ownership, referent } => Ty::NonOwning(ownership, self.ty(referent, false)),
            Type::GenericParameter { depth, index } => {
                match self
                    .scope
                    .position(depth, index)
                    .and_then(|position| self.scope.arguments.get(position))
                {
                    Some(&argument) => return argument,
                    None => Ty::Parameter { name: text(), class_bound: false },
                }
            }
            Type::DependentMember { base, name, protocol } => {
                let (base, protocol) = (self.ty(base, false), protocol.map(Node::qualified_name));
                return layouts.associated_type(base, name, protocol.as_deref(), self.scope.image);
            }
            Type::Builtin(builtin @ (Builtin::Vector(_) | Builtin::FixedArray)) => {
                Ty::Builtin(builtin, node.children().map(|operand| self.ty(operand, false)).collect())
            }
            Type::Builtin(builtin) => Ty::Builtin(builtin, Vec::new()),
            Type::SilBox { fields, arguments } => {
                let arguments: Vec<_> = arguments.iter().map(|&argument| self.ty(argument, false)).collect();
                let own = Scope { arguments: &arguments, depths: &[0], ..self.scope };
                let scope = if arguments.is_empty() { self.scope } else { own };
                let fields: Vec<_> =
                    fields.iter().map(|field| (None, layouts.resolve(field.ty, scope))).collect();
                Ty::Box(if let [(_, only)] = fields[..] { only } else { layouts.intern(Ty::Tuple(fields)) })
            }
            Type::Integer(value) => Ty::Integer(value),
            Type::Pack(_) | Type::PackExpansion { .. } => Ty::Unknown(Unknown::Generic(text())),
            Type::Opaque { .. } => Ty::Unknown(Unknown::RunTime("an opaque result type".into())),
            Type::Unresolved { .. } | Type::Other => Ty::Unknown(Unknown::Unnamed),
        };
        layouts.intern(ty)
    }

    fn declaration(&self, nominal: &Nominal<'_>) -> Option<Declaration> {
        nominal.token.map(|token| Declaration { image: self.scope.image, descriptor: Address(token) })
    }

    fn nominal(&mut self, nominal: Nominal<'_>, stored: bool) -> Ty {
        let is_optional = nominal.name == "Swift.Optional";
        let arguments =
            nominal.arguments.iter().map(|&argument| self.ty(argument, stored && is_optional)).collect();
        let declaration = self
            .declaration(&nominal)
            .or_else(|| self.layouts.in_image(self.scope.image).declaration_named(&nominal.name));
        let image = declaration.map_or(self.scope.image, |declaration| declaration.image);
        Ty::Nominal(
            Named {
                kind: nominal.kind,
                name: nominal.name.into(),
                is_imported: nominal.is_imported,
                declaration,
                image,
            },
            arguments,
        )
    }

    fn protocol(&self, node: Node<'_>) -> Protocol {
        match node.as_type() {
            Type::Nominal(nominal) => self.layouts.protocol(&nominal.name, self.declaration(&nominal)),
            _ => Protocol { name: "a missing protocol".into(), kind: None },
        }
    }

    /// Whether `T.Type` has only the value `T.self`.
    fn has_one_metatype(&self, instance: TypeId) -> bool {
        match &*self.layouts.get(instance) {
            Ty::Nominal(named, _) => named.kind != NominalKind::Class,
            Ty::Metatype { thin, .. } => *thin,
            Ty::Parameter { .. } | Ty::Unknown(_) => false,
            _ => true,
        }
    }
}
