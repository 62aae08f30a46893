//! A Swift class and its superclasses, followed into the app's other images.

use swiftscope_demangle::Type;

use crate::analysis::type_names;
use crate::image::{Address, Pointer};
use crate::swift::conformance::TypeReference;
use crate::swift::context;
use crate::swift::type_descriptor::MOST_SUPERCLASSES;
use crate::swift::type_descriptor::{ClassShape, Initialization, TypeDescriptor};
use crate::{Error, Result, Subject};

/// A Swift class in one of the app's images.
#[derive(Clone)]
pub struct SwiftClass<'a> {
    /// The image that defines it.
    pub subject: Subject<'a>,
    /// Its descriptor.
    pub descriptor: TypeDescriptor<'a>,
    /// The part of that which only classes have.
    pub shape: ClassShape<'a>,
}

/// What the first class of a [`Lineage`] inherits from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Base {
    /// Nothing.
    None,
    /// An Objective-C class, which has no vtable.
    Objc(String),
    /// A Swift class of a library that was not dropped.
    Missing(String),
}

/// A class and the Swift classes above it.
#[derive(Clone)]
pub struct Lineage<'a> {
    /// The root first, and the class itself last.
    pub classes: Vec<SwiftClass<'a>>,
    /// What is above those.
    pub base: Base,
}

enum Superclass<'a> {
    Swift(Subject<'a>, Address),
    Base(Base),
}

impl<'a> SwiftClass<'a> {
    /// Reads the class whose descriptor is at an address.
    pub fn read(subject: Subject<'a>, address: Address) -> Result<Self> {
        let descriptor = TypeDescriptor::read(subject.image, address)?;
        let not_a_class = || Error::malformed(format!("the type at {address} is no class"));
        Ok(Self { subject, shape: *descriptor.class().ok_or_else(not_a_class)?, descriptor })
    }

    /// Where its descriptor is.
    pub fn address(&self) -> Address {
        self.descriptor.context.address
    }

    /// `Module.Outer.Class`, or the last of that if its parents cannot be read.
    pub fn qualified_name(&self) -> String {
        let name = self.subject.binary.type_name(self.address());
        name.unwrap_or_else(|_| self.descriptor.context.name.into())
    }

    /// Its name without the module.
    pub fn name(&self) -> String {
        context::without_module(&self.qualified_name()).into()
    }

    /// Whether only the runtime knows where its own members start in its metadata.
    pub fn has_resilient_superclass(&self) -> bool {
        self.shape.metadata_bounds.is_none()
    }

    /// Whether the runtime allocates its metadata, of which the file has only a pattern.
    pub fn is_built_at_run_time(&self) -> bool {
        self.descriptor.context.is_generic() || self.has_resilient_superclass()
    }

    /// The address of its metadata, if the file holds that and says where.
    pub fn metadata(&self) -> Option<Address> {
        let binary = self.subject.binary;
        match self.descriptor.initialization {
            _ if self.is_built_at_run_time() => None,
            Initialization::Singleton { metadata } => metadata,
            _ if binary.image.is_macho() => binary.objc_records().by_descriptor.get(&self.address()).copied(),
            _ => {
                let stem =
                    binary.names.at(self.address()).find_map(|symbol| symbol.name.strip_suffix("Mn"))?;
                Some(binary.names.symbols()?.named(&format!("{stem}N"))?.address)
            }
        }
    }

    fn superclass(&self) -> Result<Superclass<'a>> {
        let image = self.subject.image;
        let name = match (self.shape.resilient_superclass, self.descriptor.superclass_name(image)?) {
            (Some(TypeReference::Descriptor(Pointer::Local(address))), _) => {
                return Ok(Superclass::Swift(self.subject, address));
            }
            (_, Some(name)) => match type_names::type_at(self.subject, name)?.root().as_type() {
                Type::Nominal(nominal) => match nominal.token {
                    Some(address) => return Ok(Superclass::Swift(self.subject, Address(address))),
                    None => nominal.name,
                },
                _ => "a class that is named only at run time".into(),
            },
            (Some(reference), None) => reference.name(image)?.unwrap_or_else(|| "a missing class".into()),
            (None, None) => return Ok(Superclass::Base(Base::None)),
        };
        if name.strip_prefix("__C.").is_some_and(|class| !class.contains('.')) {
            return Ok(Superclass::Base(Base::Objc(name)));
        }
        Ok(match self.subject.declaration_named(&name) {
            Some(found) => Superclass::Swift(self.subject.with_image(found.image), found.descriptor),
            None => Superclass::Base(Base::Missing(name)),
        })
    }
}

impl<'a> Lineage<'a> {
    /// Follows the class whose descriptor is at an address up to its root.
    pub fn read(subject: Subject<'a>, descriptor: Address) -> Result<Self> {
        let mut classes = Vec::new();
        let mut next = Superclass::Swift(subject, descriptor);
        while classes.len() <= MOST_SUPERCLASSES {
            match next {
                Superclass::Swift(subject, address) => {
                    let class = SwiftClass::read(subject, address)?;
                    next = class.superclass()?;
                    classes.push(class);
                }
                Superclass::Base(base) => {
                    classes.reverse();
                    return Ok(Self { classes, base });
                }
            }
        }
        Err(Error::malformed("its superclasses form a cycle"))
    }

    /// The class itself.
    pub fn class(&self) -> &SwiftClass<'a> {
        &self.classes[self.classes.len() - 1]
    }

    /// The Swift class that it inherits from, if the app has that.
    pub fn superclass(&self) -> Option<&SwiftClass<'a>> {
        self.classes.iter().rev().nth(1)
    }
}

impl Base {
    /// Its qualified name.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::None => None,
            Self::Objc(name) | Self::Missing(name) => Some(name),
        }
    }
}
