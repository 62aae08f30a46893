//! One row for each type that an image defines.

use std::rc::Rc;

use swiftscope_demangle::Style;

use super::aggregate::smaller_order;
use super::{Conformers, Declaration, Instance, Layout, Layouts};
use crate::analysis::type_names;
use crate::image::Address;
use crate::swift::context::{self, Context, ContextKind};
use crate::swift::fields::FieldRecord;
use crate::swift::type_descriptor::{Initialization, TypeDescriptor};
use crate::{Result, Subject};

/// A struct, enum, class or actor.
#[derive(Clone, Debug)]
pub struct TypeSummary {
    /// Its descriptor, which is its id in the list of types.
    pub descriptor: Address,
    /// `Module.Outer.Type`
    pub name: String,
    /// The module that declares it, which for a type in an extension is not the one in its name.
    pub module: Option<String>,
    /// `struct`, `enum`, `class`, `actor`, or `foreign class` for a Core Foundation type.
    pub kind: &'static str,
    /// Whether it, or a type around it, has generic parameters.
    pub is_generic: bool,
    /// Whether the binary names and types its fields.
    pub has_reflection: bool,
    /// Whether the image declares a conformance for it.
    pub conforms: bool,
    /// A value of the type, as `MemoryLayout` sees it. For a class that is one reference.
    pub value: Rc<Layout>,
    /// The object, for a class or an actor.
    pub instance: Option<Rc<Instance>>,
    /// How many bytes another order of its fields would save.
    pub saving: u64,
}

impl TypeSummary {
    /// Where its fields are: the value, or the object of a class.
    pub fn body(&self) -> &Layout {
        self.instance.as_ref().map_or(&self.value, |instance| &instance.layout)
    }

    /// Whether it is imported from C.
    pub fn is_imported(&self) -> bool {
        self.module.as_deref() == Some(context::C_MODULE)
    }

    /// The body with its fields in a better order, if there is one.
    pub fn reordered(&self) -> Option<Layout> {
        let body = self.body();
        let start = self.instance.as_ref().map_or(Layout::plain(0, 1), |instance| instance.start());
        // An actor's own storage stays first, and C decides the order of its structs.
        let pinned =
            body.fields().iter().take_while(|field| field.label().starts_with("$defaultActor")).count();
        if body.padding == 0 || body.unknown.is_some() || self.is_imported() {
            return None;
        }
        smaller_order(&start, body.fields(), pinned, body.size)
    }
}

/// An image's types, in record order.
pub struct Summaries(pub Vec<TypeSummary>);

/// Lays out every type that the image defines.
pub async fn summaries(subject: Subject<'_>) -> Rc<Summaries> {
    let read = async {
        let (layouts, conformers) = (Layouts::of(subject).await, Conformers::of(subject).await);
        let descriptors = layouts.descriptors();
        let mut rows = Vec::with_capacity(descriptors.len());
        for (index, &descriptor) in descriptors.iter().enumerate() {
            subject.job.tick("Laying out types", index, descriptors.len()).await;
            rows.extend(subject.binary.checked(
                "the type",
                descriptor,
                layouts.summary(descriptor, &conformers),
            ));
        }
        Summaries(rows)
    };
    subject.binary.cached(read).await
}

impl Layouts<'_> {
    /// The descriptors of this image's types. Swift 6.2 lists some opaque result types among them.
    pub fn descriptors(&self) -> Vec<Address> {
        let is_opaque = |read: Context<'_>| read.kind == ContextKind::Opaque;
        let mut descriptors = self.subject.binary.type_descriptors();
        descriptors.retain(|&address| !Context::read(self.subject.image, address).is_ok_and(is_opaque));
        descriptors
    }

    /// The finished metadata of a type of this image, if the file has it.
    pub fn metadata(&self, descriptor: Address) -> Option<Address> {
        self.catalog(self.subject.binary.id).metadata.get(&descriptor).copied()
    }

    /// The metadata of a class of this image, finished or not, which on Apple's platforms is its class object.
    pub fn class_object(&self, address: Address) -> Option<Address> {
        let descriptor = TypeDescriptor::read(self.subject.image, address).ok()?;
        match (descriptor.class()?.resilient_superclass, descriptor.initialization) {
            (None, Initialization::Singleton { metadata }) => metadata,
            _ => self.metadata(address),
        }
    }

    /// The full name of the type of each field or case of a type of this image.
    pub fn member_type_names(&self, descriptor: Address) -> Vec<Option<String>> {
        let opened = self.open(Declaration { image: self.subject.binary.id, descriptor });
        let name = |record: FieldRecord<'_>| {
            Some(type_names::type_at(self.subject, record.ty?).ok()?.root().print(Style::Stable))
        };
        opened.ok().and_then(|opened| opened.records).into_iter().flatten().map(name).collect()
    }

    /// The row for one descriptor of this image.
    pub fn summary(&self, address: Address, conformers: &Conformers) -> Result<TypeSummary> {
        let image = self.subject.image;
        let descriptor = TypeDescriptor::read(image, address)?;
        let value = self.of_descriptor(address)?;
        let mut summary = TypeSummary {
            descriptor: address,
            name: self.subject.binary.type_name(address)?,
            module: context::module_of(image, address)?.map(Into::into),
            kind: descriptor.keyword(),
            is_generic: descriptor.generics.is_some(),
            has_reflection: descriptor.fields.is_some(),
            conforms: !conformers.descriptors(address).is_empty(),
            instance: self.object(&value).filter(|_| !descriptor.is_foreign_class()),
            value,
            saving: 0,
        };
        summary.saving = summary.reordered().map_or(0, |smaller| summary.body().size - smaller.size);
        Ok(summary)
    }
}
