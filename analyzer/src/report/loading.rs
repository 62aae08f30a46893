//! What a snapshot keeps of the loader's work for an image. These types are part of the saved report's format.

use serde::{Deserialize, Serialize};
use swiftscope_model::{Figure, Known, StartupFunction, Unit};

use crate::Subject;
use crate::analysis::launch;

/// One image's part in what happens before `main`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Loading {
    /// Whether it is a program, or one links it. None if no program of its was given.
    pub before_main: Option<bool>,
    /// The app's images that link it.
    pub linked_by: Vec<String>,
    /// The file names of the libraries that it links.
    pub libraries: Vec<String>,
    /// Its static initializers.
    pub initializers: Vec<Startup>,
    /// Its `+load` methods.
    pub load_methods: Vec<Startup>,
    /// The pages that its fixups dirty, if those can be read.
    pub fixup_pages: Option<u64>,
}

/// A function that runs as its image loads.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Startup {
    /// None if it has no symbol.
    pub name: Option<String>,
    /// How many functions it calls directly, if its code can be read.
    pub calls: Option<u64>,
    /// Whether the toolchain puts it into every image.
    pub from_toolchain: bool,
    /// Its id in the list of functions, while the binary is open.
    #[serde(skip)]
    pub id: Option<String>,
}

impl Loading {
    pub(super) async fn of(subject: Subject<'_>) -> Self {
        let launch = launch::loading(subject).await;
        let kept = |functions: Vec<StartupFunction>| {
            let mut functions: Vec<_> = functions.into_iter().map(Startup::from).collect();
            tiny_sort::stable::sort(&mut functions);
            functions
        };
        Self {
            before_main: launch.loads_before_main,
            linked_by: launch.linked_by,
            libraries: subject.image.libraries.iter().map(|library| library.file_name().into()).collect(),
            initializers: kept(launch.initializers),
            load_methods: kept(launch.load_methods),
            fixup_pages: launch.fixup_pages,
        }
    }

    /// Whether it is not known to load later, or never.
    pub fn is_at_launch(&self) -> bool {
        self.before_main != Some(false)
    }
}

impl From<StartupFunction> for Startup {
    fn from(StartupFunction { name, address, calls, from_toolchain, .. }: StartupFunction) -> Self {
        let id = address.map(|address| format!("{address:#x}"));
        Self { name, calls: calls.map(|calls| calls.len() as u64), from_toolchain, id }
    }
}

impl Startup {
    /// Its name, or words in place of one.
    pub fn title(&self) -> String {
        self.name.clone().unwrap_or("a function without a symbol".into())
    }

    /// How many functions it calls.
    pub fn calls(&self) -> Figure {
        let unknown = || Figure::unknown(Unit::Count, None, "its code cannot be read");
        self.calls.map_or_else(unknown, |calls| Figure::count(calls, Known::Read))
    }
}
