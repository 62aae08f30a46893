//! From one image to the others: those of its process, those that it links, and the one behind an import.

use rustc_hash::FxHashSet;
use swiftscope_model::{ImageId, Process};

use crate::image::{Address, LinkedLibrary};
use crate::{App, Subject};

impl App {
    /// The groups of images that run together, the main one first. Each image is in at least one.
    pub fn processes(&self) -> &[Process] {
        &self.links.processes
    }

    /// The first process that loads an image.
    pub fn process_of(&self, image: ImageId) -> Option<&Process> {
        Some(&self.processes()[*self.links.hosts.get(image)?.first()?])
    }
}

impl<'a> Subject<'a> {
    /// The other images that are loaded with this one, in any process.
    pub fn process_mates(self) -> impl Iterator<Item = Self> {
        let own = self.binary.id;
        let shared = self.app.links.hosts[own].iter().map(|position| &self.app.processes()[*position]);
        let mates: std::collections::BTreeSet<_> = shared.flat_map(|process| &process.images).collect();
        mates.into_iter().filter(move |id| **id != own).map(move |id| self.with_image(*id))
    }

    /// Whether some process loads both this image and that one.
    pub fn runs_with(self, other: ImageId) -> bool {
        let hosts = &self.app.links.hosts;
        hosts[self.binary.id].iter().any(|process| hosts[other].binary_search(process).is_ok())
    }

    /// The libraries that its load commands name, each with its image if that was dropped too.
    pub fn linked_libraries(self) -> impl Iterator<Item = (&'a LinkedLibrary, Option<Self>)> {
        let images = self.app.links.linked[self.binary.id].iter();
        self.image.libraries.iter().zip(images.map(move |id| id.map(|id| self.with_image(id))))
    }

    /// The libraries that it needs from its own bundle, and that were not dropped. A soname does not say whose
    /// a library is, so ELF has none.
    pub fn missing_libraries(self) -> impl Iterator<Item = &'a LinkedLibrary> {
        // Swift's own are linked by run path where they may be bundled for older systems.
        let is_own = |it: &LinkedLibrary| it.name.starts_with('@') && !it.file_name().starts_with("libswift");
        self.linked_libraries()
            .filter(move |(library, image)| image.is_none() && is_own(library))
            .map(|it| it.0)
    }

    /// This image, then the dropped libraries that it links, directly or not, in the loader's order.
    pub fn load_order(self) -> impl Iterator<Item = Self> {
        self.app.links.load_order(self.binary.id).into_iter().map(move |id| self.with_image(id))
    }

    /// Where an imported symbol is defined, if its library was dropped too. The name is as
    /// [`Pointer::Import`](crate::image::Pointer) has it.
    pub fn resolve_import(self, symbol: &str) -> Option<(Self, Address)> {
        if self.app.binaries.len() == 1 {
            return None;
        }
        let exported = |library: Self| Some((library, library.image.export(symbol)?));
        let Some(position) = self.image.library_of_import(symbol) else {
            return self.search_order().skip(1).find_map(exported);
        };
        let mut pending = vec![self.linked_libraries().nth(position)?.1?];
        let mut seen = FxHashSet::default();
        while let Some(library) = pending.pop() {
            if let Some(definition) = exported(library) {
                return Some(definition);
            }
            let passed_on = library.linked_libraries().filter(|(library, _)| library.is_reexported);
            pending.extend(passed_on.filter_map(|(_, image)| image).filter(|it| seen.insert(it.binary.id)));
        }
        None
    }

    /// Another image of the same app, by an id that the app gave.
    #[must_use]
    pub fn with_image(self, id: ImageId) -> Self {
        let binary = &self.app.binaries[id];
        Self { binary, image: &binary.image, ..self }
    }
}
