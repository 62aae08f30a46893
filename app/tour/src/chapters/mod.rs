//! The tour, a file to a chapter.

mod compiler;
mod conformances;

use crate::{Chapter, Credit};

/// In order.
pub static CHAPTERS: [Chapter; 2] = [compiler::CHAPTER, conformances::CHAPTER];

/// The talk and the articles whose mechanisms the tour shows.
pub static CREDITS: [Credit; 5] = [
    Credit { title: "Explore Swift performance", by: "John McCall’s talk at WWDC24" },
    Credit { title: "Notes on that talk", by: "by John McCall, on Mastodon" },
    Credit { title: "Dispatching Methods in Swift", by: "by Javier de Martín" },
    Credit { title: "Smalltalk and Objective-C Performance", by: "from the Étoilé project, 2010" },
    Credit { title: "How To Speed Up Swift By Ordering Conformances", by: "from Emerge Tools" },
];
