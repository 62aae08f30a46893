//! Lays out any type, once.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use swiftscope_demangle::{Builtin, Node, NominalKind, Ownership};
use swiftscope_model::{Arch, ImageId};

use super::abi::{self, Abi, Objects};
use super::catalog::Catalog;
use super::proven::Proof;
use super::resolve::Scope;
use super::types::{FunctionForm, Ty, TypeId, Types};
use super::{Aggregate, ExistentialShape, Instance, Layout, Protocol, ProtocolKind, Referent, Unknown, WORD};
use crate::Subject;
use crate::image::Address;

/// Deeper than real values nest, and shallow enough for a browser's stack.
pub(super) const MOST_NESTED: u32 = 96;
/// How many new types one question may lay out. Generic types can otherwise unfold without end.
const MOST_STEPS: u32 = 50_000;
/// Each question that runs out halves the allowance of the next, down to this, so many such types stay cheap.
const FEWEST_STEPS: u32 = 256;

/// What has been worked out for one image.
#[derive(Default)]
pub(super) struct Memo {
    types: RefCell<Types>,
    /// None while a layout is being worked out.
    layouts: RefCell<FxHashMap<TypeId, Option<Rc<Layout>>>>,
    pub instances: RefCell<FxHashMap<TypeId, Option<Rc<Instance>>>>,
    pub names: RefCell<FxHashMap<(ImageId, Address), TypeId>>,
    /// Unset for the rules alone.
    pub proofs: OnceCell<FxHashMap<TypeId, Proof>>,
    depth: Cell<u32>,
    steps: Cell<u32>,
    overruns: Cell<u32>,
}

/// The layouts of the types that one image names.
pub struct Layouts<'a> {
    pub(super) subject: Subject<'a>,
    pub(super) abi: Abi,
    pub(super) memo: Rc<Memo>,
    /// Whether what the binary states wins over the rules.
    pub(super) reads_metadata: bool,
    catalog: Rc<Catalog>,
}

impl<'a> Layouts<'a> {
    /// Reads what layout needs of an image. Its results are kept, so calling this again is cheap.
    pub async fn of(subject: Subject<'a>) -> Self {
        subject.read_directories().await;
        let layouts = Self {
            subject,
            abi: Abi { apple: subject.image.is_macho(), x86_64: subject.image.arch == Arch::X86_64 },
            memo: subject.binary.shared(),
            reads_metadata: true,
            catalog: Catalog::of(subject).await,
        };
        if layouts.memo.proofs.get().is_none() {
            let proofs = layouts.find_proofs().await;
            layouts.memo.proofs.get_or_init(|| proofs);
        }
        layouts
    }

    /// The same by the rules alone, as if the file had no static metadata: to check one against the other.
    #[cfg(test)]
    pub async fn by_rules(subject: Subject<'a>) -> Self {
        Self { memo: Rc::default(), reads_metadata: false, ..Self::of(subject).await }
    }

    /// The layout of a formal or lowered type that was parsed from this image.
    pub fn of_node(&self, node: Node<'_>) -> Rc<Layout> {
        self.layout(self.resolve(node, Scope::empty(self.subject.binary.id)))
    }

    /// The layout of the type whose mangled name is at an address of this image.
    pub fn of_name(&self, address: Address) -> Rc<Layout> {
        self.layout(self.resolve_at(address, Scope::empty(self.subject.binary.id)))
    }

    /// The layout of a value of the type with that descriptor, with its generic parameters left open.
    pub fn of_descriptor(&self, descriptor: Address) -> crate::Result<Rc<Layout>> {
        let id = self.declared_type(descriptor)?;
        Ok(match &*self.get(id) {
            // An image that holds the standard library lists its types with their real fields.
            Ty::Nominal(named, arguments)
                if named.kind != NominalKind::Class
                    && !named.is_imported
                    && self.system_type(named, arguments).is_some() =>
            {
                self.labelled(id, self.described(id, named, arguments))
            }
            _ => self.layout(id),
        })
    }

    /// What a box holds, or the element of an array or a set.
    pub fn contents(&self, reference: &Layout) -> Option<Rc<Layout>> {
        match &*self.get(reference.ty?) {
            Ty::Box(contents) => Some(self.layout(*contents)),
            Ty::Nominal(named, arguments) => {
                let is_collection =
                    matches!(&*named.name, "Swift.Array" | "Swift.ContiguousArray" | "Swift.Set");
                arguments.first().filter(|_| is_collection).map(|&element| self.layout(element))
            }
            _ => None,
        }
    }

    /// The object that a strong, weak or unowned reference to a class leads to.
    pub fn object(&self, reference: &Layout) -> Option<Rc<Instance>> {
        let ty = reference.ty?;
        let strong = if let Ty::NonOwning(_, referent) = *self.get(ty) { referent } else { ty };
        self.instance(self.unwrapped(strong).unwrap_or(strong))
    }

    pub(super) fn layout(&self, id: TypeId) -> Rc<Layout> {
        let unreadable = || Layout::undescribed(Unknown::Unreadable(self.name(id)));
        let known = self.memo.layouts.borrow().get(&id).cloned();
        if matches!(known, Some(None)) {
            self.subject.binary.note_problem(format!("the type {} holds itself", self.name(id)));
        }
        let layout = known.unwrap_or_else(|| {
            self.nested(|| {
                self.memo.layouts.borrow_mut().insert(id, None);
                // Layouts that are known already add no recursion here, but would to whoever walks this one.
                let layout = Some(self.lay_out(id)).filter(|layout| layout.depth < MOST_NESTED);
                let layout = self.labelled(id, layout.unwrap_or_else(unreadable));
                self.memo.layouts.borrow_mut().insert(id, Some(Rc::clone(&layout)));
                layout
            })
        });
        layout.unwrap_or_else(|| self.labelled(id, unreadable()))
    }

    fn labelled(&self, id: TypeId, layout: Layout) -> Rc<Layout> {
        let declaration = if let Ty::Nominal(named, _) = &*self.get(id) { named.declaration } else { None };
        Rc::new(Layout { name: self.name(id), declaration, ty: Some(id), ..layout })
    }

    /// Does `work`, unless the question at hand has gone too deep or on for too long.
    pub(super) fn nested<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        let Memo { depth, steps, overruns, .. } = &*self.memo;
        if depth.get() == 0 {
            steps.set(MOST_STEPS.checked_shr(overruns.get()).unwrap_or(0).max(FEWEST_STEPS));
        }
        if depth.get() == MOST_NESTED {
            return None;
        }
        steps.set(steps.get().checked_sub(1)?);
        if steps.get() == 0 {
            overruns.set(overruns.get().saturating_add(1));
        }
        depth.set(depth.get() + 1);
        let result = work();
        depth.set(depth.get() - 1);
        Some(result)
    }

    fn lay_out(&self, id: TypeId) -> Layout {
        let abi = self.abi;
        match &*self.get(id) {
            Ty::Nominal(named, arguments) => self.nominal(id, named, arguments),
            Ty::Tuple(elements) => {
                let mut tuple = Aggregate::new();
                for (index, (label, element)) in elements.iter().enumerate() {
                    let label = label.clone().unwrap_or_else(|| index.to_string().into());
                    tuple.push(Some(label), true, self.layout(*element));
                }
                tuple.finish()
            }
            Ty::Function { form: FunctionForm::Closure, .. } => abi.closure(),
            Ty::Function { form: FunctionForm::Pointer, .. } => abi.code(),
            Ty::Function { form: FunctionForm::Block, .. } => {
                abi.reference(Objects::Native, Referent::Object)
            }
            Ty::Existential { protocols, any_object, superclass, .. } => {
                match ExistentialShape::of(protocols, *any_object || superclass.is_some()) {
                    Ok(shape) => shape.layout(abi, self.objects(id)),
                    Err(why) => {
                        let smallest =
                            ExistentialShape::of(protocols, true).map_or(WORD, ExistentialShape::size);
                        Layout { size: smallest, alignment: WORD, retains: 1, ..Layout::undescribed(why) }
                    }
                }
            }
            Ty::Metatype { thin: true, .. } => Layout::plain(0, 1),
            Ty::Metatype { .. } => abi.metadata(),
            Ty::ExistentialMetatype(instance) => abi.with_tables(abi.metadata(), self.tables(*instance)),
            Ty::NonOwning(ownership, referent) => self.non_owning(*ownership, *referent),
            Ty::Builtin(builtin, operands) => self
                .builtin(*builtin, operands)
                .unwrap_or_else(|| Layout::undescribed(Unknown::Generic(self.name(id)))),
            Ty::Box(_) => abi.reference(Objects::Native, Referent::Box),
            Ty::Parameter { class_bound: true, .. } => abi.reference(self.objects(id), Referent::Object),
            Ty::Parameter { .. } | Ty::Integer(_) => Layout::undescribed(Unknown::Generic(self.name(id))),
            Ty::Unknown(why) => Layout::undescribed(why.clone()),
        }
    }

    pub(super) fn builtin(&self, builtin: Builtin, operands: &[TypeId]) -> Option<Layout> {
        match (builtin, operands) {
            (Builtin::Vector(lanes), &[scalar]) => Some(abi::vector(lanes.into(), &self.layout(scalar))),
            (Builtin::FixedArray, &[count, element]) => match *self.get(count) {
                Ty::Integer(count) => Some(abi::fixed_array(count.max(0) as u64, &self.layout(element))),
                _ => None,
            },
            _ => self.abi.builtin(builtin),
        }
    }

    /// Only a class can be held without owning it, which settles the shape of any existential.
    fn non_owning(&self, ownership: Ownership, referent: TypeId) -> Layout {
        let unwrapped = self.unwrapped(referent);
        let class = unwrapped.unwrap_or(referent);
        let objects = self.objects(class);
        let strong = self.abi.with_tables(self.abi.reference(objects, Referent::Object), self.tables(class));
        self.abi.non_owning(ownership, &strong, objects, unwrapped.is_some())
    }

    /// How many witness tables go with a value of an existential type.
    fn tables(&self, mut id: TypeId) -> u64 {
        while let Ty::ExistentialMetatype(instance) = *self.get(id) {
            id = instance;
        }
        let Ty::Existential { protocols, .. } = &*self.get(id) else { return 0 };
        let has_table =
            |protocol: &&Protocol| !matches!(protocol.kind, Some(ProtocolKind::ObjC | ProtocolKind::Marker));
        protocols.iter().filter(has_table).count() as u64
    }

    /// `T` for `T?`.
    fn unwrapped(&self, id: TypeId) -> Option<TypeId> {
        match &*self.get(id) {
            Ty::Nominal(named, arguments) if &*named.name == "Swift.Optional" => arguments.first().copied(),
            _ => None,
        }
    }

    pub(super) fn intern(&self, ty: Ty) -> TypeId {
        self.memo.types.borrow_mut().intern(ty)
    }

    pub(super) fn get(&self, id: TypeId) -> Rc<Ty> {
        self.memo.types.borrow().get(id)
    }

    pub(super) fn name(&self, id: TypeId) -> Rc<str> {
        Rc::clone(self.memo.types.borrow().name(id))
    }

    pub(super) fn in_image(&self, image: ImageId) -> Subject<'a> {
        self.subject.with_image(image)
    }

    pub(super) fn catalog(&self, image: ImageId) -> Rc<Catalog> {
        if image == self.subject.binary.id {
            Rc::clone(&self.catalog)
        } else {
            Catalog::at_once(self.in_image(image))
        }
    }
}
