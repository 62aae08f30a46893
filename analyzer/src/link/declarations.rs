//! From a qualified name or an import to the descriptor of a Swift type or protocol, in whichever image has it.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use swiftscope_model::ImageId;

use crate::image::{Address, Pointer};
use crate::swift::context::{self, ContextKind};
use crate::{Binary, Subject, job};

/// Where a type or a protocol is described.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Declaration {
    /// The image that defines it.
    pub image: ImageId,
    /// Its context descriptor.
    pub descriptor: Address,
}

/// What an image declares that another could name.
#[derive(Default)]
pub struct Directory {
    descriptors: FxHashMap<String, Address>,
    /// The modules of its types and protocols.
    pub modules: FxHashSet<String>,
}

/// What an image takes from others.
#[derive(Default)]
struct Imports {
    /// Where a name is looked for that is bound to no library.
    search_order: OnceCell<Rc<[ImageId]>>,
    /// The symbol of each type and protocol that is bound to one library, by qualified name.
    bound: OnceCell<FxHashMap<String, String>>,
    /// Thousands of conformances import the same few protocols.
    names: RefCell<FxHashMap<String, Rc<str>>>,
}

impl Binary {
    /// The qualified name of an imported type, protocol or Objective-C class.
    pub fn imported_name(&self, symbol: &str) -> Rc<str> {
        let imports = self.shared::<Imports>();
        let mut names = imports.names.borrow_mut();
        if let Some(name) = names.get(symbol) {
            return Rc::clone(name);
        }
        Rc::clone(names.entry(symbol.into()).or_insert(context::imported_name(symbol).into()))
    }
}

impl<'a> Subject<'a> {
    /// This image, then the others in which a name may be: those that it links, then the rest of its process.
    pub fn search_order(self) -> impl Iterator<Item = Self> {
        let list = || {
            let mut seen = FxHashSet::default();
            let images = self.load_order().chain(self.process_mates());
            images.map(|image| image.binary.id).filter(|id| seen.insert(*id)).collect()
        };
        let order = Rc::clone(self.binary.shared::<Imports>().search_order.get_or_init(list));
        (0..order.len()).map(move |position| self.with_image(order[position]))
    }

    /// Reads the directories that names will be looked up in. Otherwise each is read at once when first needed.
    pub async fn read_directories(self) {
        for image in self.search_order() {
            image.read_directory().await;
        }
    }

    /// What this image declares.
    pub fn directory(self) -> Rc<Directory> {
        let read = self.binary.shared::<OnceCell<Rc<Directory>>>().get().cloned();
        read.unwrap_or_else(|| job::drive(self.read_directory(), || ()))
    }

    /// The type or protocol that this image means by a qualified name, if the app has it.
    pub fn declaration_named(self, name: &str) -> Option<Declaration> {
        let own = self.own_declaration(name);
        if own.is_some() || self.app.binaries.len() == 1 {
            return own;
        }
        match self.binary.shared::<Imports>().bound.get_or_init(|| self.bound_names()).get(name) {
            Some(symbol) => self.declaration_at(Pointer::Import { name: symbol, addend: 0 }),
            None => self.search_order().skip(1).find_map(|image| image.own_declaration(name)),
        }
    }

    /// The type or protocol behind a pointer to its descriptor, if the app has it.
    pub fn declaration_at(self, pointer: Pointer<'_>) -> Option<Declaration> {
        let Some(symbol) = pointer.import() else {
            return Some(Declaration { image: self.binary.id, descriptor: pointer.local()? });
        };
        let (owner, descriptor) = self.resolve_import(symbol)?;
        Some(Declaration { image: owner.binary.id, descriptor })
    }

    fn own_declaration(self, name: &str) -> Option<Declaration> {
        Some(Declaration { image: self.binary.id, descriptor: *self.directory().descriptors.get(name)? })
    }

    fn bound_names(self) -> FxHashMap<String, String> {
        let descriptors = self.image.bound_imports().filter(|it| it.ends_with("Mn") || it.ends_with("Mp"));
        descriptors.map(|symbol| (context::imported_name(symbol), symbol.into())).collect()
    }

    async fn read_directory(self) -> Rc<Directory> {
        let Self { binary, image, job, .. } = self;
        let cell = binary.shared::<OnceCell<Rc<Directory>>>();
        if let Some(directory) = cell.get() {
            return Rc::clone(directory);
        }
        let descriptors = [binary.type_descriptors(), binary.protocol_descriptors()].concat();
        let mut directory = Directory::default();
        for (index, &descriptor) in descriptors.iter().enumerate() {
            job.tick("Reading type names", index, descriptors.len()).await;
            let Ok(chain) = context::ancestry(image, descriptor) else { continue };
            if !directory.modules.contains(chain[0].name) {
                directory.modules.insert(chain[0].name.into());
            }
            // No other image can name a private type, and it may share its name with one that is not.
            if chain.iter().all(|link| link.kind != ContextKind::Anonymous) {
                directory
                    .descriptors
                    .extend(context::name_of_chain(image, &chain).map(|name| (name, descriptor)));
            }
        }
        Rc::clone(cell.get_or_init(|| Rc::new(directory)))
    }
}
