//! Finds Objective-C classes, and the categories on them, in whichever image has them.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::image::{Address, Pointer, Reader};
use crate::objc::category::Category;
use crate::objc::class::Class;
use crate::objc::sections::ObjcSection;
use crate::swift::context;
use crate::{Binary, Result, Subject};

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
    by_name: FxHashMap<String, Address>,
    /// The categories on each class of this image.
    pub categories_of_local: FxHashMap<Address, Vec<Address>>,
    /// The categories on each class of another, by its qualified name.
    pub categories_of_imported: FxHashMap<String, Vec<Address>>,
}

impl Binary {
    /// Where its Objective-C records are.
    pub fn objc_records(&self) -> Rc<ObjcRecords> {
        Rc::clone(self.shared::<OnceCell<Rc<ObjcRecords>>>().get_or_init(|| Rc::new(ObjcRecords::read(self))))
    }

    /// The qualified names that other images can import a class by: Swift's first, if it has one.
    pub fn class_names(&self, class: &Class<'_>) -> Vec<String> {
        let swift =
            class.descriptor.and_then(|descriptor| context::qualified_name(&self.image, descriptor).ok());
        let mut names: Vec<_> = swift.into_iter().chain([context::objc_class_name(class.name)]).collect();
        names.dedup();
        names
    }
}

impl Subject<'_> {
    /// The class object behind a pointer, and the image that has it, if the app does.
    pub fn objc_class_at(self, class: Pointer<'_>) -> Option<(Self, Address)> {
        let Some(symbol) = class.import() else { return Some((self, class.local()?)) };
        let (owner, _) = self.resolve_import(symbol)?;
        Some((owner, *owner.binary.objc_records().by_name.get(&*self.binary.imported_name(symbol))?))
    }

    /// The same by a qualified name, such as `__C.SentryEvent`.
    pub fn objc_class_named(self, name: &str) -> Option<(Self, Address)> {
        self.search_order().find_map(|image| Some((image, *image.binary.objc_records().by_name.get(name)?)))
    }
}

impl ObjcRecords {
    pub(super) fn class_names(&self) -> impl Iterator<Item = &str> {
        self.by_name.keys().map(String::as_str)
    }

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
        self.by_name.extend(binary.class_names(&class).into_iter().map(|name| (name, address)));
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
