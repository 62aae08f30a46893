//! What the loader does for an image before `main`.

use serde::{Deserialize, Serialize};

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
    /// The pages that a conformance scan touches.
    pub scan_pages: u64,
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
}
