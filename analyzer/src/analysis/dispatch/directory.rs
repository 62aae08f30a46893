//! Finds classes and protocols by name, in an image and in the libraries that were dropped with it.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::image::{Address, FileKind, Pointer, Reader};
use crate::objc::category::Category;
use crate::objc::class::Class;
use crate::objc::sections::ObjcSection;
use crate::swift::context::{self, Context, ContextKind};
use crate::{Binary, Result, Subject};

#[derive(Default)]
struct Directory {
    swift: OnceCell<FxHashMap<String, Address>>,
    objc: OnceCell<Rc<ObjcRecords>>,
    /// Thousands of conformances import the same few protocols.
    imported_names: RefCell<FxHashMap<String, Rc<str>>>,
}

/// Where an image's Objective-C records are.
#[derive(Default)]
pub struct ObjcRecords {
    /// The class list's readable entries, in its order.
    pub classes: Vec<Address>,
    /// The readable categories.
    pub categories: Vec<Address>,
    /// The protocols.
    pub protocols: Vec<Address>,
    /// The class object of each Swift class that has one in the file, by its descriptor.
    pub by_descriptor: FxHashMap<Address, Address>,
    pub(super) by_name: FxHashMap<String, Address>,
    pub(super) categories_of_local: FxHashMap<Address, Vec<Address>>,
    pub(super) categories_of_imported: FxHashMap<String, Vec<Address>>,
}

/// The app's other images that this one could import from.
pub(super) fn libraries(subject: Subject<'_>) -> impl Iterator<Item = Subject<'_>> {
    subject.siblings().filter(|sibling| sibling.image.kind == FileKind::Library)
}

/// The qualified name of an imported class or protocol.
pub(super) fn imported_name(binary: &Binary, symbol: &str) -> Rc<str> {
    let directory = binary.shared::<Directory>();
    let mut names = directory.imported_names.borrow_mut();
    if let Some(name) = names.get(symbol) {
        return Rc::clone(name);
    }
    Rc::clone(names.entry(symbol.into()).or_insert(context::imported_name(symbol).into()))
}

/// The descriptor of the Swift class or protocol with that qualified name, in one of the app's libraries.
pub(super) fn find_swift<'a>(subject: Subject<'a>, name: &str) -> Option<(Subject<'a>, Address)> {
    libraries(subject).find_map(|library| Some((library, swift_by_name(library.binary, name)?)))
}

/// The descriptor of the Swift class or protocol with that qualified name, in one image.
pub(super) fn swift_by_name(binary: &Binary, name: &str) -> Option<Address> {
    let index = || {
        let named = |address| {
            let kind = Context::read(&binary.image, address).ok()?.kind;
            let is_wanted = matches!(kind, ContextKind::Class | ContextKind::Protocol);
            Some((is_wanted.then(|| context::qualified_name(&binary.image, address))?.ok()?, address))
        };
        binary.type_descriptors().into_iter().chain(binary.protocol_descriptors()).filter_map(named).collect()
    };
    binary.shared::<Directory>().swift.get_or_init(index).get(name).copied()
}

/// An image's Objective-C records.
pub fn objc_records(binary: &Binary) -> Rc<ObjcRecords> {
    Rc::clone(binary.shared::<Directory>().objc.get_or_init(|| Rc::new(ObjcRecords::read(binary))))
}

/// The qualified names that other images can import a class by: Swift's first, if it has one.
pub(super) fn class_names(binary: &Binary, class: &Class<'_>) -> Vec<String> {
    let swift =
        class.descriptor.and_then(|descriptor| context::qualified_name(&binary.image, descriptor).ok());
    let mut names: Vec<_> = swift.into_iter().chain([context::objc_class_name(class.name)]).collect();
    names.dedup();
    names
}

impl ObjcRecords {
    fn read(binary: &Binary) -> Self {
        let mut records = Self { protocols: listed(binary, ObjcSection::Protocols), ..Self::default() };
        for address in listed(binary, ObjcSection::Classes) {
            binary.checked("the Objective-C class", address, records.add_class(binary, address));
        }
        for section in [ObjcSection::Categories, ObjcSection::StubCategories] {
            for address in listed(binary, section) {
                binary.checked("the category", address, records.add_category(binary, address));
            }
        }
        records
    }

    fn add_class(&mut self, binary: &Binary, address: Address) -> Result<()> {
        let class = Class::read(&binary.image, address)?;
        self.classes.push(address);
        self.by_descriptor.extend(class.descriptor.map(|descriptor| (descriptor, address)));
        self.by_name.extend(class_names(binary, &class).into_iter().map(|name| (name, address)));
        Ok(())
    }

    fn add_category(&mut self, binary: &Binary, address: Address) -> Result<()> {
        match Category::read(&binary.image, address)?.class {
            Pointer::Local(class) => self.categories_of_local.entry(class).or_default().push(address),
            Pointer::Import { name, .. } => {
                self.categories_of_imported.entry(context::imported_name(name)).or_default().push(address);
            }
            Pointer::Null => {}
        }
        self.categories.push(address);
        Ok(())
    }
}

fn listed(binary: &Binary, section: ObjcSection) -> Vec<Address> {
    let image = &binary.image;
    let slots = binary.checked("the Objective-C records", image.base, section.slots(image));
    let target = |mut slot: Reader<'_>| {
        binary.checked("the Objective-C record", slot.address(), slot.pointer())?.local()
    };
    slots.into_iter().flatten().filter_map(target).collect()
}
