//! Partial functions, slabs and their high-water mark.

use swiftscope_model::ListKind::Functions;
use swiftscope_model::{Chip, SceneKey, Sort};

use crate::Sample::*;
use crate::*;

pub const CHAPTER: Chapter = Chapter {
    key: "async",
    title: "Async",
    stops: &[
        Stop {
            key: "parts",
            title: "Partial functions",
            opening: "A thread must not wait at an `await`. So the compiler cuts an async function into \
                      parts, and keeps what they share in a context, away from the thread’s stack.",
            source: Some(("Tasks.swift", "func brew")),
            subject: Subject::Run(Performance {
                arguments: &["2"],
                ..Performance::whole("brew(shots:)", SceneKey::Async, Ranked(Functions, None, &[Chip::Async]))
            }),
        },
        Stop {
            key: "slabs",
            title: "Slabs",
            opening: "Contexts come from the task’s own stack, a chain of slabs. Taking from a slab is far \
                      cheaper than `malloc`. Watch for the context that does not fit, and for what \
                      remains.",
            source: Some(("Kitchen.swift", "func prepare")),
            subject: Subject::Scene(Play {
                cues: &[
                    ("enter", "func prepare"),
                    ("allocate", "await brew"),
                    ("overflow", "await bookSale"),
                    ("finish", "return millilitres"),
                ],
                like: Ranked(Functions, Some(&Sort::AsyncContext), &[Chip::Async]),
                ..Play::whole(Named(Release, Functions, "prepare(_:cents:)"), SceneKey::Async)
            }),
        },
        Stop {
            key: "try",
            title: "Try it",
            opening: "Open `bookSale(_:)` and compare its async context with that of `brew(_:)`. Which \
                      variable makes it so large, and why must it be in the context?",
            source: None,
            subject: Subject::Card(Some(Named(Release, Functions, "bookSale(_:)"))),
        },
    ],
};
