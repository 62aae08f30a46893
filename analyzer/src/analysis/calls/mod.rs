//! The call graph of a process: direct calls, which are certain, and calls through tables and closures, which are
//! possible.

mod closures;
mod dynamic_sites;
mod find;
mod receivers;
mod sites;
mod tables;

use std::rc::Rc;

use rustc_hash::FxHashSet;
use swiftscope_model::{ImageId, NamedFunction};

pub use closures::{closure_candidates, lent_closures};
pub use dynamic_sites::DynamicSites;
pub use receivers::Caller;
pub use sites::calls;
pub use tables::{TableCall, TableSource, Tables};

use super::functions::{self, Function, FunctionName, Functions, Use};
use crate::Subject;
use crate::code::{Call, Callee, Decoder};
use crate::image::Address;

/// A function of the app.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FunctionId {
    /// Its image.
    pub image: ImageId,
    /// Its position among that image's functions.
    pub index: usize,
}

/// The surveyed code of images that run together.
pub struct Program<'a> {
    images: Vec<(Subject<'a>, Rc<Functions>)>,
}

impl<'a> Program<'a> {
    /// An image and those that are loaded with it.
    pub async fn around(subject: Subject<'a>) -> Self {
        Self::of(std::iter::once(subject).chain(subject.process_mates()).collect()).await
    }

    /// An image and those that its direct calls lead to.
    pub async fn called_by(subject: Subject<'a>) -> Self {
        let (mut subjects, mut seen) = (vec![subject], FxHashSet::from_iter([subject.binary.id]));
        let mut next = 0;
        while let Some(&caller) = subjects.get(next) {
            let functions = functions::functions(caller).await;
            let images = functions.references.imported.iter().map(|call| call.image);
            subjects
                .extend(images.filter(|image| seen.insert(*image)).map(|image| subject.with_image(image)));
            next += 1;
        }
        Self::of(subjects).await
    }

    /// Just those images.
    pub async fn of(subjects: Vec<Subject<'a>>) -> Self {
        let mut images = Vec::new();
        for subject in subjects {
            images.push((subject, functions::functions(subject).await));
        }
        tiny_sort::stable::sort_by_key(&mut images, |(subject, _)| subject.binary.id);
        Self { images }
    }

    fn image(&self, image: ImageId) -> Option<&(Subject<'a>, Rc<Functions>)> {
        self.images.get(self.images.binary_search_by_key(&image, |(subject, _)| subject.binary.id).ok()?)
    }

    fn home(&self, id: FunctionId) -> &(Subject<'a>, Rc<Functions>) {
        self.image(id.image).expect("an id comes from the program that it is used with")
    }

    /// The image that a function is in.
    pub fn subject(&self, id: FunctionId) -> Subject<'a> {
        self.home(id).0
    }

    /// What the survey keeps of a function.
    pub fn function(&self, id: FunctionId) -> &Function {
        &self.home(id).1.all[id.index]
    }

    /// How many functions an image has.
    pub fn count(&self, image: ImageId) -> usize {
        self.image(image).map_or(0, |(_, functions)| functions.all.len())
    }

    /// Where a function starts.
    pub fn start(&self, id: FunctionId) -> Address {
        self.home(id).1.bounds.range(id.index).start
    }

    /// The function that starts at an address of an image.
    pub fn at(&self, image: ImageId, start: Address) -> Option<FunctionId> {
        Some(FunctionId { image, index: self.image(image)?.1.bounds.starting_at(start)? })
    }

    /// Every function, but for outlined code, which is part of its callers.
    pub fn all(&self) -> impl Iterator<Item = FunctionId> {
        self.images.iter().flat_map(|(subject, functions)| {
            let own = (0..functions.all.len()).filter(|index| !functions.all[*index].is_outlined);
            own.map(|index| FunctionId { image: subject.binary.id, index })
        })
    }

    /// What a function calls directly, through stubs, and whether by a tail call. None is outside the program.
    pub fn callees(&self, id: FunctionId) -> impl Iterator<Item = (Option<FunctionId>, bool)> {
        let references = &self.home(id).1.references;
        let own = references.of(id.index).iter().filter(|it| it.kind != Use::Address);
        let own = own.map(move |it| (Some(FunctionId { index: it.to(), ..id }), it.kind));
        let imported =
            references.imported_by(id.index).iter().map(|it| (self.at(it.image, it.address), it.kind));
        own.chain(imported).map(|(callee, kind)| (callee, kind == Use::TailCall))
    }

    /// A decoder for the image that a function is in.
    pub fn decoder(&self, id: FunctionId) -> Decoder<'_> {
        let (subject, functions) = self.home(id);
        subject.decoder(&functions.bounds)
    }

    /// The function of the program that one of a function's calls names.
    pub fn direct_callee(&self, caller: FunctionId, call: &Call<'_>) -> Option<FunctionId> {
        self.function_of(caller, call.callee?)
    }

    fn function_of(&self, caller: FunctionId, callee: Callee<'_>) -> Option<FunctionId> {
        match callee {
            Callee::Import(name) => {
                let (home, address) = self.subject(caller).resolve_import(name)?;
                self.at(home.binary.id, address)
            }
            _ => self.at(caller.image, callee.local()?),
        }
    }

    /// The instructions by which one function calls another directly.
    pub fn call_sites(&self, caller: FunctionId, callee: FunctionId) -> Vec<Address> {
        let trace = self.decoder(caller).trace(caller.index).unwrap_or_default();
        let calls = trace.calls.iter().filter(|call| self.direct_callee(caller, call) == Some(callee));
        calls.map(|call| call.site).collect()
    }

    /// The functions that call one directly.
    pub fn callers(&self, id: FunctionId) -> impl Iterator<Item = FunctionId> {
        self.all().filter(move |caller| self.callees(*caller).any(|(callee, _)| callee == Some(id)))
    }

    /// A function's name and place.
    pub fn named(&self, id: FunctionId) -> NamedFunction {
        let (subject, start) = (self.subject(id), self.start(id));
        NamedFunction {
            name: FunctionName::at(subject, start).title(),
            address: Some(start.0),
            image: Some(subject.binary.origin.name.clone()),
            image_id: Some(id.image),
        }
    }
}
