//! Contexts, the ways to capture a variable, and exclusivity checks.

use swiftscope_model::ListKind::{Closures, Functions};
use swiftscope_model::{Chip, SceneKey};

use crate::Sample::*;
use crate::*;

pub const CHAPTER: Chapter = Chapter {
    key: "closures",
    title: "Closures",
    stops: &[
        Stop {
            key: "pair",
            title: "Two pointers",
            opening: "A closure is code together with the values that it has captured. The code is in the \
                      binary; the values are in a context, made each time the closure is.",
            source: Some(("Closures.swift", "func offer")),
            subject: Subject::Run(Performance {
                between: Some(("func lunch", "let deal")),
                ..Performance::whole("lunch()", SceneKey::Escaping, Ranked(Closures, None, &[Chip::Context]))
            }),
        },
        Stop {
            key: "non-escaping",
            title: "On the stack",
            opening: "A closure that does not escape is finished with before its caller returns. It needs \
                      no memory of its own, and can capture a `var` by its address.",
            source: Some(("Closures.swift", "func round")),
            subject: Subject::Run(Performance {
                arguments: &["250"],
                ..Performance::whole(
                    "round(cents:)",
                    SceneKey::Escaping,
                    Ranked(Closures, None, &[Chip::Context]),
                )
            }),
        },
        Stop {
            key: "escaping",
            title: "On the heap",
            opening: "An escaping closure may be called at any later time. Its context is an object on the \
                      heap, counted like the instance of a class with no name.",
            source: Some(("Closures.swift", "func lunch")),
            subject: Subject::Run(Performance::whole(
                "lunch()",
                SceneKey::Escaping,
                Ranked(Closures, None, &[Chip::Context]),
            )),
        },
        Stop {
            key: "by-value",
            title: "Captured by value",
            opening: "`percent` is a `var`, but nothing changes it once the closure is made. The compiler \
                      sees that, and simply copies it into the context.",
            source: Some(("Closures.swift", "var percent")),
            subject: Subject::Run(Performance::whole(
                "evening()",
                SceneKey::Escaping,
                Ranked(Closures, None, &[Chip::Context]),
            )),
        },
        Stop {
            key: "box",
            title: "A `var` in a box",
            opening: "Two escaping closures share `count`, and one of them changes it. It cannot stay in \
                      the frame, and it cannot be copied. It moves to the heap.",
            source: Some(("Closures.swift", "func tally")),
            subject: Subject::Run(Performance::whole(
                "day()",
                SceneKey::Box,
                Ranked(Closures, None, &[Chip::Box]),
            )),
        },
        Stop {
            key: "exclusivity",
            title: "Exclusivity checks",
            opening: "Nothing may read a variable while something else is changing it. Where the compiler \
                      can prove that, the rule is free. For a variable in a box it often cannot.",
            source: Some(("Till.swift", "count += 1")),
            subject: Subject::Panes(
                &[Pane::calls(Named(Debug, Functions, "closure #1 in tally(on:)"))],
                &[
                    Beat {
                        rows: &["swift_beginAccess"],
                        line: "count += 1",
                        say: "Before it adds one, the closure tells the runtime. That traps if another access to \
                              the box is under way on this thread.",
                    },
                    Beat {
                        rows: &["swift_endAccess"],
                        line: "count += 1",
                        say: "Then it ends the access: two calls around one addition. A closure that does \
                              not escape makes neither.",
                    },
                ],
            ),
        },
        Stop {
            key: "reference",
            title: "No allocation",
            opening: "Not every escaping closure allocates. One that captures nothing has no context, and \
                      one that captures a single reference uses that object.",
            source: Some(("Closures.swift", "func thanks")),
            subject: Subject::Run(Performance {
                between: Some(("func thanks", "let wave")),
                ..Performance::whole("thanks()", SceneKey::Escaping, Ranked(Closures, None, &[Chip::Context]))
            }),
        },
        Stop {
            key: "try",
            title: "Try it",
            opening: "Open `repeating(_:_:)` and find its call of the closure. Then look it up in the \
                      release sample, where the optimizer has built the closure in. What calls are left?",
            source: None,
            subject: Subject::Card(Some(Named(Debug, Functions, "repeating(_:_:)"))),
        },
    ],
};
