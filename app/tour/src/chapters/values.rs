//! Layout, ownership, copies, and types of run-time size.

use swiftscope_model::ListKind::{Functions, Types};
use swiftscope_model::{Chip, OptionKey, SceneKey, Sort};

use crate::Sample::*;
use crate::*;

pub const CHAPTER: Chapter = Chapter {
    key: "values",
    title: "Values",
    stops: &[
        Stop {
            key: "layout",
            title: "Layout",
            opening: "A struct is its fields, one after another in the order in which you wrote them. It \
                      is stored inline, in whatever contains it.",
            source: Some(("Orders.swift", "struct Ticket")),
            subject: Subject::Scene(Play {
                cues: &[("padding", "var number"), ("inline", "struct Ticket")],
                like: Ranked(Types, Some(&Sort::Saving), &[Chip::Values]),
                ..Play::whole(Named(Debug, Types, "Ticket"), SceneKey::Memory)
            }),
        },
        Stop {
            key: "out-of-line",
            title: "Inline and out of line",
            opening: "`MemoryLayout` measures only what is inline. Objects, long strings and the elements \
                      of arrays are out of line: the value holds a counted reference to them.",
            source: Some(("Orders.swift", "struct Order")),
            subject: Subject::Scene(Play {
                cues: &[("reference", "var customer"), ("reference", "var note"), ("reference", "var items")],
                like: Ranked(Types, Some(&Sort::Retains), &[Chip::Values]),
                ..Play::whole(Named(Debug, Types, "Order"), SceneKey::Memory)
            }),
        },
        Stop {
            key: "copy",
            title: "Copy and borrow",
            opening: "Whoever owns a value must release its references in the end. A use can borrow the \
                      value, change it or consume it. To get a second owner, Swift copies.",
            source: Some(("Orders.swift", "struct Order")),
            subject: Subject::Scene(Play {
                between: Some(("value", "class")),
                cues: &[
                    ("borrow", "func announce"),
                    ("copy", "var copy = order"),
                    ("retain", "var customer"),
                    ("retain", "var note"),
                    ("retain", "var items"),
                    ("class", "struct Order"),
                ],
                like: Ranked(Types, Some(&Sort::Retains), &[Chip::Values]),
                ..Play::whole(Named(Debug, Types, "Order"), SceneKey::Copy)
            }),
        },
        Stop {
            key: "copy-on-write",
            title: "Copy-on-write",
            opening: "An array behaves like a value, yet a copy shares its storage. The real copy is put \
                      off until someone writes to storage that is still shared.",
            source: Some(("Arrays.swift", "func queue")),
            subject: Subject::Run(Performance::whole(
                "queue()",
                SceneKey::Copy,
                Ranked(Types, Some(&Sort::Retains), &[Chip::Values]),
            )),
        },
        Stop {
            key: "defensive",
            title: "The defensive copy",
            opening: "To lend a value, Swift must prove that nothing changes it meanwhile. For a property \
                      of a class it often cannot, since any code may hold the same object.",
            source: Some(("Orders.swift", "func serve")),
            subject: Subject::Panes(
                &[Pane::calls(Named(Release, Functions, "serve(_:)"))],
                &[
                    Beat {
                        rows: &["announce"],
                        line: "func announce",
                        say: "`announce` only borrows its argument, so you might expect no copy.",
                    },
                    Beat {
                        rows: &["retain of Order"],
                        line: "announce(table.order)",
                        say: "But even at `-O`, `serve` first copies the order out of the table and retains all \
                              that it refers to.",
                    },
                    Beat {
                        rows: &["release of Order"],
                        line: "announce(table.order)",
                        say: "After the call it releases them again. In a profile, this is retain and release \
                              traffic that the source does not show.",
                    },
                ],
            ),
        },
        Stop {
            key: "run-time-field",
            title: "Sized at run time",
            opening: "A framework’s struct, such as `URL` or this `Voucher`, may grow in a later version. \
                      The app cannot know its size when it is compiled, any more than that of a generic \
                      `T`.",
            source: Some(("Rewards.swift", "struct Member")),
            subject: Subject::Scene(Play {
                cues: &[
                    ("fixed", "var id"),
                    ("unknown", "var voucher"),
                    ("complete", "var visits"),
                    ("access", "visits / 10"),
                ],
                like: Ranked(Types, Some(&Sort::Size), &[Chip::Unknown]),
                ..Play::whole(Named(Debug, Types, "Member"), SceneKey::Runtime)
            }),
        },
        Stop {
            key: "run-time-local",
            title: "As a local",
            opening: "The fixed part of a frame has no room for a value of unknown size. It still goes on \
                      the stack, as these real instructions show.",
            source: Some(("Rewards.swift", "func discount")),
            subject: Subject::Scene(Play {
                between: Some(("link", "release")),
                cues: &[("call", "let voucher"), ("release", "return cents")],
                like: Ranked(Functions, None, &[Chip::Dynamic]),
                ..Play::whole(Named(Release, Functions, "discount(_:)"), SceneKey::Frame)
            }),
        },
        Stop {
            key: "run-time-global",
            title: "As a global",
            opening: "A global needs its room before the app runs. So for a type of unknown size, like \
                      `Voucher` or the `Member` that holds one, the linker reserves only a small buffer.",
            source: Some(("Rewards.swift", "var welcome")),
            subject: Subject::Scene(Play {
                options: &[(OptionKey::Place, "global")],
                like: Ranked(Types, Some(&Sort::Size), &[Chip::Unknown]),
                ..Play::whole(Named(Debug, Types, "Member"), SceneKey::Runtime)
            }),
        },
        Stop {
            key: "try",
            title: "Try it",
            opening: "Open Types and rank it by retains per copy. Then look at `Payment`: where does an \
                      enum keep its case?",
            source: None,
            subject: Subject::Card(Some(Named(Debug, Types, "Payment"))),
        },
    ],
};
