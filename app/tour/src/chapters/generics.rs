//! Generics, specialization and existentials.

use swiftscope_model::ListKind::{Dispatch, Functions, Types};
use swiftscope_model::{Chip, SceneKey, Sort};

use crate::Sample::*;
use crate::*;

pub const CHAPTER: Chapter = Chapter {
    key: "generics",
    title: "Generics",
    stops: &[
        Stop {
            key: "generic",
            title: "A generic function",
            opening: "Swift can compile a generic function once, for every type. What it needs to know \
                      about `T` is handed to it with each call.",
            source: Some(("Existentials.swift", "func double")),
            subject: Subject::Run(Performance::whole(
                "pair()",
                SceneKey::Generic,
                Ranked(Dispatch, None, &[Chip::WitnessTables]),
            )),
        },
        Stop {
            key: "class-bound",
            title: "Bound to classes",
            opening: "If `T` can be any type, even copying it is a call through its metadata. If it must \
                      be a class, it is always one pointer.",
            source: Some(("Menu.swift", "func wait")),
            subject: Subject::Panes(
                &[
                    Pane::calls(Named(Debug, Functions, "total(_:)")),
                    Pane::calls(Named(Debug, Functions, "wait(for:and:)")),
                ],
                &[
                    Beat {
                        rows: &["value witness"],
                        line: "for item in items",
                        say: "`total` knows nothing of its elements. It calls value witnesses to move and destroy \
                              them, and sizes its frame at run time.",
                    },
                    Beat {
                        rows: &["witness table"],
                        line: "max(a.seconds()",
                        say: "`wait` needs none of that. Only the protocol’s own methods still go through a table.",
                    },
                ],
            ),
        },
        Stop {
            key: "specialization",
            title: "Specialization",
            opening: "When the optimizer sees both a function and its caller, it can make a copy that \
                      suits that caller. These are some of the copies in the release build.",
            source: None,
            subject: Subject::Panes(
                &[Pane::Found(
                    Release,
                    Functions,
                    &[
                        "specialized total",
                        "specialized wait",
                        "specialized repeating",
                        "specialized isRegular",
                    ],
                )],
                &[
                    Beat {
                        rows: &["total(_:)"],
                        line: "",
                        say: "For types: one `total` for cookies and one for bagels, with no metadata and no \
                              tables. The price is more code.",
                    },
                    Beat {
                        rows: &["repeating"],
                        line: "",
                        say: "For a constant argument: this `repeating` has its caller’s closure built in.",
                    },
                    Beat {
                        rows: &["isRegular"],
                        line: "",
                        say: "For ownership: `isRegular` is declared to consume its argument but only reads it, so \
                              this copy borrows.",
                    },
                ],
            ),
        },
        Stop {
            key: "optimizer",
            title: "`-Onone` beside `-O`",
            opening: "The same source, built twice. Most of what a debug build does is never done for your \
                      users, so measure the release build.",
            source: Some(("Menu.swift", "func total")),
            subject: Subject::Panes(
                &[
                    Pane::Facts(Named(Debug, Functions, "total(_:)")),
                    Pane::Facts(Named(Release, Functions, "specialized total(_:) for <Cookie>")),
                ],
                &[
                    Beat {
                        rows: &["Call sites"],
                        line: "for item in items",
                        say: "The iterator, the witness call and the copies have all been inlined or removed. What \
                              is left is a loop that adds.",
                    },
                    Beat {
                        rows: &["Frame"],
                        line: "var sum",
                        say: "With no call to make, everything fits in registers, and the frame is gone too.",
                    },
                ],
            ),
        },
        Stop {
            key: "existential",
            title: "`any Priced`",
            opening: "A generic call has one type for all its values. An existential lets each value bring \
                      its own, so it must carry the type and the witness table along.",
            source: Some(("Existentials.swift", "func snack")),
            subject: Subject::Run(Performance {
                between: Some(("func snack", "let item")),
                ..Performance::whole(
                    "snack()",
                    SceneKey::Existential,
                    Ranked(Types, Some(&Sort::Size), &[Chip::Values]),
                )
            }),
        },
        Stop {
            key: "witness",
            title: "A call through it",
            opening: "The code that calls `price()` is compiled once, and knows no type at all. The \
                      container tells it where the method is.",
            source: Some(("Existentials.swift", "func snack")),
            subject: Subject::Run(Performance {
                between: Some(("let item", "let cents")),
                ..Performance::whole(
                    "snack()",
                    SceneKey::Existential,
                    Ranked(Dispatch, None, &[Chip::WitnessTables]),
                )
            }),
        },
        Stop {
            key: "boxed",
            title: "One byte too many",
            opening: "A value is boxed if it is larger than the buffer, needs more alignment, or holds a \
                      weak reference. Adding one field can put an allocation on a hot path.",
            source: Some(("Existentials.swift", "func breakfast")),
            subject: Subject::Run(Performance::whole(
                "breakfast()",
                SceneKey::Existential,
                Ranked(Types, Some(&Sort::Size), &[Chip::Boxed]),
            )),
        },
        Stop {
            key: "class-existential",
            title: "An existential of objects",
            opening: "A protocol for classes alone needs no buffer. An Objective-C protocol needs no \
                      witness table either, which leaves just the reference.",
            source: Some(("Menu.swift", "protocol Brewable")),
            subject: Subject::Scene(Play {
                cues: &[("witness-table", "extension Drink")],
                like: Ranked(Types, Some(&Sort::Size), &[Chip::Classes]),
                ..Play::whole(Named(Debug, Types, "Drink"), SceneKey::Existential)
            }),
        },
        Stop {
            key: "array",
            title: "`[T]` beside `[any P]`",
            opening: "The difference adds up in a collection. Use `any` where you need to mix types, and a \
                      generic where you do not.",
            source: Some(("Menu.swift", "func total")),
            subject: Subject::Scene(Play {
                cues: &[("containers", "func charge"), ("box", "struct Bagel")],
                like: Ranked(Types, Some(&Sort::Size), &[Chip::Boxed]),
                ..Play::whole(Named(Debug, Types, "Bagel"), SceneKey::Array)
            }),
        },
        Stop {
            key: "try",
            title: "Try it",
            opening: "Open Types with the filter for boxed types. `Tip` is a single word, so why is it \
                      there?",
            source: None,
            subject: Subject::Card(Some(Named(Debug, Types, "Tip"))),
        },
    ],
};
