//! What a launch costs: the work of the loader before `main`, the conformance scan, and the code that runs.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::format::{bytes, counted};
use crate::{CodePages, ImageId, Link, ListKind, PageMap, SourceLine};

/// Which launch to work out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LaunchQuery {
    /// The images: those of a process, or one.
    pub images: Vec<ImageId>,
    /// An image, and the symbols of its functions that ran, one to a line.
    pub traced: Option<(ImageId, String)>,
    /// How many casts each image lists. None are looked for if this is 0, which spares reading all the code.
    pub most_casts: usize,
}

/// The answer to a [`LaunchQuery`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProcessLaunch {
    /// Those that load before `main` first, and of them those with the most pages.
    pub images: Vec<(ImageId, Launch)>,
    /// How many samples the profile has, if there is one.
    pub samples: Option<u64>,
}

/// One image's part in a launch.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Launch {
    /// Whether it is a program, or one links it, directly or not. None if no program of its was dropped.
    pub loads_before_main: Option<bool>,
    /// The dropped images that link it.
    pub linked_by: Vec<String>,
    /// The libraries that it links.
    pub libraries: Vec<Library>,
    /// One for each entry of its lists of static initializers, in the order in which they run.
    pub initializers: Vec<StartupFunction>,
    /// The `+load` methods of its classes, and then of its categories.
    pub load_methods: Vec<StartupFunction>,
    /// The pointers that the loader rewrites; none if their table cannot be read.
    pub fixups: Option<u64>,
    /// The pages that those are on, each of which becomes dirty memory.
    pub fixup_pages: Option<u64>,
    /// The sections that hold them, the one with the most first.
    pub fixup_sections: Vec<FixupSection>,
    /// The pages that a conformance scan touches.
    pub scan_pages: u64,
    /// How many sites can start a scan; none if they were not looked for.
    pub cast_sites: Option<u64>,
    /// Those with the most samples.
    pub casts: Vec<ScanCast>,
    /// The pages of the code that ran, if a profile or a list of symbols says which did.
    pub code_pages: Option<CodePages>,
    /// What their heatmap is drawn from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code_map: Option<PageMap>,
    /// The size of a page.
    pub page_size: u64,
}

/// A library that an image links.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Library {
    /// Its install name or soname.
    pub name: String,
    /// Whether the image loads without it.
    pub weak: bool,
    /// Its image, if it was dropped too.
    pub image: Option<String>,
}

/// A function that runs as its image loads.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct StartupFunction {
    /// Its name, if the binary has one.
    pub name: Option<String>,
    /// Where it starts, if it is in this image.
    pub address: Option<u64>,
    /// What it calls directly, each once; none if its code cannot be read.
    pub calls: Option<Vec<String>>,
    /// Whether the toolchain puts it into every image.
    pub from_toolchain: bool,
    /// The pages of its code, and of the code in its image that it is certain to call.
    pub pages: Option<u64>,
    /// The profile's stacks that hold it.
    pub samples: Option<u64>,
}

/// The fixups in one section.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FixupSection {
    /// Its name, without its segment's.
    pub name: String,
    /// How many.
    pub fixups: u64,
}

/// A site that can start a conformance scan, and those like it in its function that have no samples either.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ScanCast {
    /// The instruction; none where only a profile shows that the function leads to a lookup.
    pub address: Option<u64>,
    /// The title of its function.
    pub function: String,
    /// Where that starts.
    pub function_address: u64,
    /// What it does, such as `as? Shop.Cacheable`, or the library code that casts for it.
    pub cast: String,
    /// How many sites it stands for.
    pub sites: u64,
    /// Its line.
    pub source: Option<SourceLine>,
    /// The profile's samples that it spent on casts and lookups.
    pub samples: Option<u64>,
}

impl StartupFunction {
    /// Its name, or else its address.
    pub fn title(&self) -> String {
        let unnamed = || self.address.map_or("unknown".into(), |address| format!("function at {address:#x}"));
        self.name.clone().unwrap_or_else(unnamed)
    }

    /// Its row in that image's list of functions.
    pub fn link(&self, image: ImageId) -> Option<Link> {
        Some(Link::to(image, ListKind::Functions, format!("{:#x}", self.address?)))
    }

    /// Its calls, with messages as their selectors, and reference counting last: that says nothing of what it does.
    pub fn calls_in_brief(&self) -> Option<Vec<&str>> {
        const BOOKKEEPING: [&str; 4] = ["objc_", "swift_retain", "swift_release", "swift_bridgeObject"];
        let calls =
            self.calls.as_ref()?.iter().map(|call| call.strip_prefix("objc_msgSend$").unwrap_or(call));
        let is_bookkeeping = |call: &&str| BOOKKEEPING.iter().any(|prefix| call.starts_with(prefix));
        let (bookkeeping, others): (Vec<_>, _) = calls.partition(is_bookkeeping);
        Some([others, bookkeeping].concat())
    }
}

impl ScanCast {
    /// What it does, and how often if that is more than once.
    pub fn title(&self) -> String {
        if self.sites > 1 { format!("{} × {}", self.cast, self.sites) } else { self.cast.clone() }
    }

    /// Its row in that image's list of casts, or else its function's.
    pub fn link(&self, image: ImageId) -> Link {
        let list = if self.address.is_some() { ListKind::Casts } else { ListKind::Functions };
        Link::to(image, list, format!("{:#x}", self.address.unwrap_or(self.function_address)))
    }

    /// Its function, and its line if that is known.
    pub fn place(&self) -> String {
        self.source.iter().fold(self.function.clone(), |function, line| format!("{function}, {line}"))
    }
}

impl Launch {
    /// Whether it is not known to load later, or never.
    pub fn is_at_launch(&self) -> bool {
        self.loads_before_main != Some(false)
    }

    /// Its pages of each kind, as far as they are known.
    pub fn pages(&self) -> [(CostKind, Option<u64>); 3] {
        [
            (CostKind::Fixups, self.fixup_pages),
            (CostKind::Scan, Some(self.scan_pages)),
            (CostKind::Code, self.code_pages.as_ref().map(|pages| pages.before)),
        ]
    }

    /// Those together.
    pub fn all_pages(&self) -> u64 {
        self.pages().iter().filter_map(|(_, pages)| *pages).sum()
    }
}

/// What a launch spends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum CostKind {
    Fixups,
    Scan,
    Code,
    Initializer,
    LoadMethod,
    Cast,
}

impl CostKind {
    /// What the reader sees.
    pub fn label(self) -> &'static str {
        match self {
            Self::Fixups => "Fixups",
            Self::Scan => "Conformance scan",
            Self::Code => "Code that ran",
            Self::Initializer => "Initializer",
            Self::LoadMethod => "+load",
            Self::Cast => "Cast",
        }
    }
}

/// One line of a launch's ranking.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LaunchCost {
    /// What it is spent on.
    pub kind: CostKind,
    /// Its image.
    pub image: ImageId,
    /// The function or the cast; none for the pages of a whole image.
    pub name: Option<String>,
    /// A few more words.
    pub note: String,
    /// The stacks that hold it, if any do.
    pub samples: Option<u64>,
    /// The pages that it touches.
    pub pages: Option<u64>,
    /// Where it is explained.
    pub link: Option<Link>,
}

impl LaunchCost {
    /// What it is ranked by.
    pub fn amount(&self) -> String {
        self.samples.map_or_else(|| counted(self.pages.unwrap_or(0), "page"), |it| counted(it, "sample"))
    }
}

impl ProcessLaunch {
    /// The images that are not known to load later.
    pub fn at_launch(&self) -> impl Iterator<Item = (ImageId, &Launch)> + Clone {
        self.images.iter().filter(|(_, launch)| launch.is_at_launch()).map(|(id, launch)| (*id, launch))
    }

    /// The initializers and `+load` methods of those, by samples, and then by pages and calls.
    pub fn startup(&self) -> Vec<(ImageId, CostKind, &StartupFunction)> {
        let mut all = Vec::new();
        for (image, launch) in self.at_launch() {
            all.extend(launch.load_methods.iter().map(|it| (image, CostKind::LoadMethod, it)));
            all.extend(launch.initializers.iter().map(|it| (image, CostKind::Initializer, it)));
        }
        tiny_sort::stable::sort_by_key(&mut all, |(_, _, it)| {
            Reverse((it.samples, !it.from_toolchain, it.pages, it.calls.as_ref().map(Vec::len)))
        });
        all
    }

    /// The casts of all images, by samples.
    pub fn casts(&self) -> Vec<(ImageId, &ScanCast)> {
        let all = self.images.iter().flat_map(|(id, launch)| launch.casts.iter().map(|cast| (*id, cast)));
        let mut all: Vec<_> = all.collect();
        tiny_sort::stable::sort_by_key(&mut all, |(_, cast)| Reverse(cast.samples));
        all
    }

    /// How many sites of all images can start a scan.
    pub fn cast_sites(&self) -> u64 {
        self.images.iter().filter_map(|(_, launch)| launch.cast_sites).sum()
    }

    /// The costs of all images: what was measured by its samples, and then the rest by its pages.
    pub fn ranked(&self) -> Vec<LaunchCost> {
        let mut costs = Vec::new();
        for (image, launch) in self.at_launch() {
            costs.extend(launch.pages().map(|(kind, pages)| LaunchCost {
                kind,
                image,
                name: None,
                note: note_on_pages(launch, kind),
                samples: None,
                pages,
                link: (kind == CostKind::Scan).then(|| Link::to(image, ListKind::Conformances, "")),
            }));
        }
        for (image, kind, function) in self.startup() {
            let samples = function.samples.filter(|samples| *samples > 0);
            let first_call =
                function.calls_in_brief().and_then(|calls| Some(format!("calls {}", calls.first()?)));
            costs.push(LaunchCost {
                kind,
                image,
                name: Some(function.title()),
                note: first_call.unwrap_or_default(),
                samples,
                pages: function.pages.filter(|_| !function.from_toolchain),
                link: function.link(image),
            });
        }
        costs.extend(self.casts().into_iter().map(|(image, cast)| LaunchCost {
            kind: CostKind::Cast,
            image,
            name: Some(cast.cast.clone()),
            note: format!("in {}", cast.place()),
            samples: cast.samples.filter(|samples| *samples > 0),
            pages: None,
            link: Some(cast.link(image)),
        }));
        costs.retain(|cost| cost.samples.is_some() || cost.pages > Some(0));
        tiny_sort::stable::sort_by_key(&mut costs, |cost| Reverse((cost.samples, cost.pages)));
        costs
    }

    /// The libraries that are linked from outside the files.
    pub fn outside_libraries(&self) -> BTreeSet<&str> {
        let libraries = self.at_launch().flat_map(|(_, launch)| &launch.libraries);
        libraries.filter(|library| library.image.is_none()).map(|library| library.name.as_str()).collect()
    }

    /// The totals, in a few sentences. Text between backticks is code.
    pub fn summary(&self) -> String {
        let launches = self.at_launch().map(|(_, launch)| launch);
        let Some(first) = launches.clone().next() else {
            return "No program links this image, so it loads only on request.".into();
        };
        let sum = |of: fn(&Launch) -> u64| launches.clone().map(of).sum::<u64>();
        let pages = sum(|launch| launch.fixup_pages.unwrap_or(0));
        format!(
            "{}, the loader maps {}, fixes pointers on {}{} ({}), and runs {} and {}. A conformance scan touches \
             {}. Not counted: {} linked from outside the files, such as the system's.",
            if first.loads_before_main.is_some() { "Before `main`" } else { "For a program that links this" },
            counted(sum(|_| 1), "image"),
            if launches.clone().all(|launch| launch.fixup_pages.is_some()) { "" } else { "at least " },
            counted(pages, "page"),
            bytes(pages.saturating_mul(first.page_size)),
            counted(sum(|launch| launch.initializers.len() as u64), "initializer"),
            counted(sum(|launch| launch.load_methods.len() as u64), "`+load` method"),
            counted(sum(|launch| launch.scan_pages), "page"),
            counted(self.outside_libraries().len() as u64, "image"),
        )
    }
}

fn note_on_pages(launch: &Launch, kind: CostKind) -> String {
    let note = match kind {
        CostKind::Fixups => launch.fixups.zip(launch.fixup_sections.first()).map(|(all, largest)| {
            format!("{}, {}% in {}", counted(all, "pointer"), largest.fixups * 100 / all.max(1), largest.name)
        }),
        CostKind::Scan => {
            launch.cast_sites.map(|sites| format!("{} here can start one", counted(sites, "site")))
        }
        _ => launch.code_pages.as_ref().map(|pages| format!("{} once ordered", counted(pages.after, "page"))),
    };
    note.unwrap_or_default()
}
