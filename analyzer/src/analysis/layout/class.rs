//! The instances of classes and actors: a header, the superclass's fields, and then their own.

use std::rc::Rc;

use swiftscope_demangle::NominalKind;

use super::abi::Objects;
use super::engine::MOST_NESTED;
use super::nominal::{TypeRecords, place_fields};
use super::resolve::Scope;
use super::types::{Named, Ty, TypeId};
use super::{Aggregate, Layout, Layouts, OBJECT_HEADER, Unknown, WORD};
use crate::image::Address;
use crate::objc::class::Class;
use crate::objc::ivar::Ivar;
use crate::swift::context::without_module;
use crate::swift::metadata;
use crate::swift::type_descriptor::MOST_SUPERCLASSES;
use crate::swift::type_descriptor::TypeDescriptor;
use crate::{Error, Result, Subject};

/// Objective-C's root classes, whose size is part of the ABI.
const ROOT_CLASSES: [(&str, u64); 3] =
    [("__C.NSObject", WORD), ("__C.NSProxy", WORD), ("__C.SwiftNativeNSObject", OBJECT_HEADER)];

/// An object on the heap.
#[derive(Clone, Debug)]
pub struct Instance {
    /// The whole object, whose [`Layout::fields`] are those that this class declares.
    pub layout: Layout,
    /// The part of it that is inherited.
    pub superclass: Option<Rc<Instance>>,
    /// Whether the class is written in Objective-C.
    pub is_imported: bool,
}

impl Instance {
    /// The class and its superclasses, the root first.
    pub fn lineage(&self) -> Vec<&Instance> {
        let mut classes: Vec<_> =
            std::iter::successors(Some(self), |class| class.superclass.as_deref()).collect();
        classes.reverse();
        classes
    }

    /// Its own fields alone, from an aligned start, if the size of what comes before them is unknown.
    pub fn added(&self) -> Option<Layout> {
        self.superclass.as_ref()?.layout.unknown.as_ref()?;
        let mut added = Aggregate::new();
        self.layout.fields().iter().for_each(|field| added.push_field(field));
        Some(added.finish())
    }

    /// What comes before this class's own fields.
    pub fn start(&self) -> Layout {
        self.superclass.as_ref().map_or(Layout::plain(OBJECT_HEADER, WORD), |class| class.layout.clone())
    }
}

impl Layouts<'_> {
    /// The instance of a class; none for other types.
    pub(super) fn instance(&self, id: TypeId) -> Option<Rc<Instance>> {
        let Ty::Nominal(named @ Named { kind: NominalKind::Class, .. }, arguments) = &*self.get(id) else {
            return None;
        };
        let instances = &self.memo.instances;
        let known = instances.borrow().get(&id).cloned();
        let instance = known.unwrap_or_else(|| {
            self.nested(|| {
                instances.borrow_mut().insert(id, None);
                let mut instance = self.lay_out_instance(named, arguments);
                instance.layout.name = self.name(id);
                instance.layout.declaration = named.declaration;
                let instance = Rc::new(instance);
                instances.borrow_mut().insert(id, Some(Rc::clone(&instance)));
                instance
            })
        });
        Some(instance.unwrap_or_else(|| undescribed(named, Unknown::Unreadable(named.name.clone())).into()))
    }

    fn lay_out_instance(&self, named: &Named, arguments: &[TypeId]) -> Instance {
        if let Some(&(_, size)) = ROOT_CLASSES.iter().find(|(name, _)| *name == &*named.name) {
            return Instance { layout: Layout::plain(size, WORD), superclass: None, is_imported: true };
        }
        let Some(declaration) = named.declaration.filter(|_| !named.is_imported) else {
            let defined = self
                .subject
                .objc_class_named(&named.name)
                .and_then(|(owner, class)| objc_instance(owner, class));
            return defined.unwrap_or_else(|| undescribed(named, Unknown::External(named.name.clone())));
        };
        let instance =
            self.open(declaration).and_then(|opened| self.declared_instance(named, &opened, arguments));
        let instance =
            self.in_image(declaration.image).binary.checked("the class", declaration.descriptor, instance);
        let instance = instance.filter(|instance| instance.layout.depth < MOST_NESTED);
        instance.unwrap_or_else(|| undescribed(named, Unknown::Unreadable(named.name.clone())))
    }

    fn declared_instance(
        &self,
        named: &Named,
        opened: &TypeRecords<'_>,
        arguments: &[TypeId],
    ) -> Result<Instance> {
        let class =
            opened.descriptor.class().ok_or_else(|| Error::malformed("a value type is named as a class"))?;
        let superclass = opened.descriptor.superclass_name(opened.image)?.map(|name| {
            let superclass = self.resolve_at(name, opened.scope(arguments));
            self.instance(superclass).unwrap_or_else(|| {
                let unnamed = undescribed(named, Unknown::Unnamed);
                Instance { layout: Layout { name: "its superclass".into(), ..unnamed.layout }, ..unnamed }
                    .into()
            })
        });
        let mut instance = Instance { layout: Layout::plain(0, 1), superclass, is_imported: false };
        let mut start = instance.start();
        if let Some(superclass) =
            instance.superclass.as_ref().filter(|class| class.layout.declaration.is_none())
            && let Some(Unknown::External(name)) = &superclass.layout.unknown
        {
            start.unknown = Some(Unknown::Superclass(name.clone()));
        }
        instance.layout =
            self.stored_properties(Aggregate::after(&start), named, opened, arguments, class.field_count)?;

        // Objective-C slides the stated offsets to fit the superclass that it finds at run time.
        let is_slid =
            instance.lineage().iter().any(|class| class.is_imported && !class.layout.fields().is_empty());
        let stated =
            self.catalog(opened.declaration.image).metadata.get(&opened.declaration.descriptor).copied();
        if let Some(metadata) = stated.filter(|_| self.reads_metadata && start.unknown.is_none() && !is_slid)
        {
            let layout = &mut instance.layout;
            layout.size = metadata::instance_size(opened.image, metadata)?;
            (layout.unknown, layout.stated, layout.modelled) = (None, true, Vec::new());
            place_fields(layout, &metadata::field_offsets(opened.image, &opened.descriptor, metadata)?);
        }
        Ok(instance)
    }

    /// What a reference of a class, existential or generic type can lead to.
    pub(super) fn objects(&self, mut id: TypeId) -> Objects {
        if !self.abi.apple {
            return Objects::Native;
        }
        if let Ty::Existential { superclass: Some(superclass), .. } = *self.get(id) {
            id = superclass;
        }
        for level in 0..MOST_SUPERCLASSES {
            let foreign = if level == 0 { Objects::Any } else { Objects::SwiftSubclass };
            let Ty::Nominal(named, _) = &*self.get(id) else { return foreign };
            if named.is_imported {
                return foreign;
            }
            let Some(declaration) = named.declaration else { break };
            let image = self.in_image(declaration.image).image;
            let descriptor = TypeDescriptor::read(image, declaration.descriptor);
            let Some(superclass) = descriptor.ok().and_then(|read| read.superclass_name(image).ok()?) else {
                break;
            };
            id = self.resolve_at(superclass, Scope::empty(declaration.image));
        }
        Objects::Native
    }
}

/// A class of the app that is written in Objective-C, if all above it are in the app too, up to `NSObject`.
fn objc_instance(mut subject: Subject<'_>, mut address: Address) -> Option<Instance> {
    let mut size = WORD;
    for _ in 0..MOST_SUPERCLASSES {
        let class = Class::read(subject.image, address).ok()?;
        // Only whole words can be slid without changing the padding, and a subclass is laid out after them.
        let own = u64::from(class.instance_size.checked_sub(class.instance_start)?);
        let ivars = Ivar::list(subject.image, class.ivars).ok()?;
        if class.instance_start % 8 != 0 || own % WORD != 0 || ivars.iter().any(|ivar| ivar.alignment > 8) {
            return None;
        }
        size += own;
        if class.superclass.import() == Some("OBJC_CLASS_$_NSObject") {
            let root = Layout { name: "NSObject".into(), ..Layout::plain(WORD, WORD) };
            let mut whole = Aggregate::after(&root);
            if size > WORD {
                let ivars = Layout { name: "Objective-C".into(), ..Layout::plain(size - WORD, WORD) };
                whole.push(Some("instance variables".into()), true, ivars.into());
            }
            let root = Instance { layout: root, superclass: None, is_imported: true };
            return Some(Instance {
                layout: whole.finish(),
                superclass: Some(root.into()),
                is_imported: true,
            });
        }
        (subject, address) = subject.objc_class_at(class.superclass)?;
    }
    None
}

/// An object of which only the header is certain.
fn undescribed(named: &Named, why: Unknown) -> Instance {
    let is_imported = named.is_imported;
    let size = if is_imported { WORD } else { OBJECT_HEADER };
    Instance {
        layout: Layout {
            size,
            alignment: WORD,
            name: without_module(&named.name).into(),
            ..Layout::undescribed(why)
        },
        superclass: None,
        is_imported,
    }
}
