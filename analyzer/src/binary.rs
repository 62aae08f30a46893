//! The open app, and each of its images with what has been worked out about it.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use async_once_cell::OnceCell;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use swiftscope_model::{AppSummary, Arch, Contents, ImageId, ImageSummary, OpenFailure, Refusal};

use crate::code::{Bounds, Decoder};
use crate::image::{Address, Image, Section};
use crate::input::{self, DroppedFile, FoundImage, Names, Origin};
use crate::link::LinkGraph;
use crate::swift::sections::{self, SwiftSection};
use crate::{Error, Job, Result};

/// A damaged table can fail on every record; past this many, more say nothing new.
const MOST_PROBLEMS: usize = 1000;

/// The part of an image that a problem leaves in doubt, so that a budget knows which limits it cannot apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    /// Its conformance records.
    Conformances,
    /// Its other records.
    Metadata,
    /// The layout of one type.
    Type,
    /// Where its functions are, or the code of many.
    Code,
    /// The code of one function.
    Function,
    /// The call sites of one function, whose frame is known.
    Sites,
    /// Which calls go to Swift's runtime.
    Runtime,
    /// Its fixups, initializers and `+load` methods.
    Launch,
    /// Its lines of source.
    Lines,
    /// Any, as far as an older saved report says.
    Any,
}

/// Everything that one drop opened.
pub struct App {
    /// The name of what was dropped.
    pub name: String,
    /// Its images, the main one first. Never empty.
    pub binaries: Vec<Binary>,
    /// The files that could not be used.
    pub refused: Vec<Refusal>,
    pub(crate) links: LinkGraph,
}

impl App {
    /// Opens every image among the files. Of several slices it takes `arch`, or else arm64.
    pub async fn open(
        files: Vec<DroppedFile>,
        arch: Option<Arch>,
        job: &Job,
    ) -> std::result::Result<Self, OpenFailure> {
        let opened = input::open(files, arch, job).await?;
        Ok(Self::new(opened.name, opened.images, opened.refused))
    }

    /// The same app, with names from dSYMs, link maps or unstripped builds. It fails if none of them match.
    pub async fn with_names(
        &self,
        files: Vec<DroppedFile>,
        job: &Job,
    ) -> std::result::Result<Self, OpenFailure> {
        let found =
            |binary: &Binary| FoundImage { origin: binary.origin.clone(), names: binary.names.clone() };
        let mut images: Vec<_> = self.binaries.iter().map(found).collect();
        let refused = input::add_names(&mut images, files, job).await?;
        Ok(Self::new(self.name.clone(), images, [self.refused.clone(), refused].concat()))
    }

    fn new(name: String, images: Vec<FoundImage>, refused: Vec<Refusal>) -> Self {
        let members: Vec<_> = images.iter().map(|found| (&found.origin, &**found.names.image())).collect();
        let links = LinkGraph::new(&members);
        let binaries = images.into_iter().enumerate().map(|(id, FoundImage { origin, names })| Binary {
            id,
            image: Rc::clone(names.image()),
            origin,
            names,
            problems: RefCell::default(),
            analyses: RefCell::default(),
        });
        Self { name, binaries: binaries.collect(), refused, links }
    }

    /// The image with that id.
    pub fn binary(&self, id: ImageId) -> Result<&Binary> {
        self.binaries.get(id).ok_or_else(|| Error::NotFound(format!("image number {id}")))
    }

    /// What the page's top bar shows.
    pub fn summary(&self) -> AppSummary {
        let images = self.binaries.iter().map(Binary::summary).collect();
        AppSummary {
            name: self.name.clone(),
            images,
            processes: self.processes().to_vec(),
            refused: self.refused.clone(),
            contents: Contents::Binary,
        }
    }
}

/// One image of the app.
pub struct Binary {
    /// Its position in the app.
    pub id: ImageId,
    /// Where it came from.
    pub origin: Origin,
    /// Its contents.
    pub image: Rc<Image>,
    /// Its symbols, and those of its dSYM or link map.
    pub names: Names,
    problems: RefCell<BTreeMap<String, Part>>,
    analyses: RefCell<FxHashMap<TypeId, Rc<dyn Any>>>,
}

impl Binary {
    /// The image's one `T`, which `work` makes on first use. Callers that come meanwhile wait for it, and
    /// one of them starts over if it is cancelled.
    pub fn cached<T: 'static>(&self, work: impl Future<Output = T>) -> impl Future<Output = Rc<T>> {
        let cell = self.shared::<OnceCell<Rc<T>>>();
        // Unboxed, each analysis would hold several copies of those that it waits for, on the stack.
        let work = Box::pin(work);
        async move { Rc::clone(cell.get_or_init(async { Rc::new(work.await) }).await) }
    }

    /// The image's one `T`, for memo tables that fill as they are used.
    pub fn shared<T: Default + 'static>(&self) -> Rc<T> {
        let mut analyses = self.analyses.borrow_mut();
        let entry = analyses.entry(TypeId::of::<T>()).or_insert_with(|| Rc::new(T::default()));
        Rc::clone(entry).downcast().unwrap_or_default()
    }

    /// The value, or none after noting the error among the problems: one bad record costs one record.
    pub fn checked<T>(&self, what: &str, address: Address, result: Result<T>) -> Option<T> {
        self.checked_in(Part::Metadata, what, address, result)
    }

    /// The same for a record of that part.
    pub fn checked_in<T>(&self, part: Part, what: &str, address: Address, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.note_problem_in(part, format!("{what} at {address}: {error}"))).ok()
    }

    /// Notes something about the image's metadata that the user should know.
    pub fn note_problem(&self, problem: String) {
        self.note_problem_in(Part::Metadata, problem);
    }

    /// The same for that part.
    pub fn note_problem_in(&self, part: Part, problem: String) {
        let mut problems = self.problems.borrow_mut();
        if problems.len() < MOST_PROBLEMS {
            problems.insert(problem, part);
        }
    }

    /// What has been found unreadable so far.
    pub fn problems(&self) -> Vec<String> {
        self.names.problems().chain(self.problems_by_part().into_iter().map(|(problem, _)| problem)).collect()
    }

    /// Those that are not about its symbols, each with what it leaves in doubt.
    pub fn problems_by_part(&self) -> Vec<(String, Part)> {
        let mut problems = Vec::from_iter(self.problems.borrow().clone());
        if problems.len() == MOST_PROBLEMS {
            problems.push((format!("only the first {MOST_PROBLEMS} problems are listed"), Part::Any));
        }
        problems
    }

    /// Notes a section that is all zeros. Each of its records would pass for one that was left out.
    pub fn note_if_blank(&self, section: SwiftSection) {
        let is_blank = |found: &&Section| found.data().is_ok_and(|data| data.iter().all(|byte| *byte == 0));
        for blank in section.of(&self.image).filter(is_blank) {
            let part =
                if section == SwiftSection::Conformances { Part::Conformances } else { Part::Metadata };
            self.note_problem_in(part, format!("the section {} holds only zeros", blank.name));
        }
    }

    /// The descriptor of each type record, in record order.
    pub fn type_descriptors(&self) -> Vec<Address> {
        [SwiftSection::Types, SwiftSection::NoncopyableTypes]
            .map(|section| self.descriptors(section))
            .concat()
    }

    /// The descriptor of each protocol record, in record order.
    pub fn protocol_descriptors(&self) -> Vec<Address> {
        self.descriptors(SwiftSection::Protocols)
    }

    fn descriptors(&self, section: SwiftSection) -> Vec<Address> {
        self.note_if_blank(section);
        let start = section.of(&self.image).next().map_or(self.image.base, |section| section.address);
        let records = self.checked("the records", start, section.records(&self.image)).into_iter().flatten();
        records
            .filter_map(|record| {
                self.checked("the record", record.address(), sections::descriptor_of(record))?
            })
            .collect()
    }

    /// What the page's top bar shows.
    pub fn summary(&self) -> ImageSummary {
        let (origin, image) = (&self.origin, &*self.image);
        self.note_if_blank(SwiftSection::Conformances);
        let conformances = self.checked_in(
            Part::Conformances,
            "the conformance records",
            image.base,
            sections::count_conformances(image),
        );
        ImageSummary {
            name: origin.name.clone(),
            path: origin.path.clone(),
            role: origin.role,
            arch: image.arch,
            arches: origin.arches.clone(),
            platform: image.platform,
            uuid: image.uuid.clone(),
            bytes: image.file_size,
            has_swift: sections::stable_sections(image).next().is_some(),
            conformances: conformances.unwrap_or(0),
            names_from: self.names.sources().map(Into::into).collect(),
        }
    }
}

/// What an analysis works on: one image, the app around it, and the job to report to.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    /// The app, whose other images may define what this one imports.
    pub app: &'a App,
    /// The image.
    pub binary: &'a Binary,
    /// Its contents.
    pub image: &'a Image,
    /// Where progress goes.
    pub job: &'a Job,
}

impl<'a> Subject<'a> {
    /// The image with that id.
    pub fn new(app: &'a App, id: ImageId, job: &'a Job) -> Result<Self> {
        let binary = app.binary(id)?;
        Ok(Self { app, binary, image: &binary.image, job })
    }

    /// Where the image's functions are. This decodes nothing.
    pub async fn bounds(self) -> Rc<Bounds> {
        let Self { binary, image, .. } = self;
        let symbols = std::iter::once(&binary.names).flat_map(|names| names.iter());
        let symbols = symbols.map(|symbol| (symbol.address, symbol.size));
        let report = |what: &str, error| binary.note_problem_in(Part::Code, format!("{what}: {error}"));
        binary.cached(async { Bounds::find(image, symbols, report) }).await
    }

    /// A decoder for the image's functions.
    pub fn decoder(self, bounds: &'a Bounds) -> Decoder<'a> {
        Decoder::new(self.image, self.binary.names.symbols(), bounds)
    }
}
