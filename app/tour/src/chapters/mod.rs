//! The tour, a file to a chapter.

mod calls;
mod closures;
mod compiler;
mod conformances;
mod frames;
mod generics;
mod messages;
mod tasks;
mod values;

use crate::{Chapter, Credit};

/// In order.
pub static CHAPTERS: [Chapter; 9] = [
    calls::CHAPTER,
    compiler::CHAPTER,
    frames::CHAPTER,
    values::CHAPTER,
    tasks::CHAPTER,
    closures::CHAPTER,
    generics::CHAPTER,
    messages::CHAPTER,
    conformances::CHAPTER,
];

/// The talk and the articles whose mechanisms the tour shows.
pub static CREDITS: [Credit; 5] = [
    Credit { title: "Explore Swift performance", by: "John McCall’s talk at WWDC24" },
    Credit { title: "Notes on that talk", by: "by John McCall, on Mastodon" },
    Credit { title: "Dispatching Methods in Swift", by: "by Javier de Martín" },
    Credit { title: "Smalltalk and Objective-C Performance", by: "from the Étoilé project, 2010" },
    Credit { title: "How To Speed Up Swift By Ordering Conformances", by: "from Emerge Tools" },
];
