//! Call frames, shared slots, and the three kinds of memory.

use swiftscope_model::ListKind::{Functions, Types};
use swiftscope_model::{Chip, OptionKey, SceneKey, Sort};

use crate::Sample::*;
use crate::*;

pub const CHAPTER: Chapter = Chapter {
    key: "frames",
    title: "Frames",
    stops: &[
        Stop {
            key: "frame",
            title: "A call frame",
            opening: "A function keeps its local state in a frame on the thread’s stack. Making one is a \
                      subtraction, whatever it holds, so this is the cheapest memory there is.",
            source: Some(("Frames.swift", "func bill")),
            subject: Subject::Run(Performance {
                arguments: &["3"],
                ..Performance::whole("bill(cups:)", SceneKey::Frame, Ranked(Functions, None, &[]))
            }),
        },
        Stop {
            key: "shared",
            title: "Two variables, one slot",
            opening: "A frame is a little like a struct with a field for each variable. But variables that \
                      are never alive at the same time can share their bytes.",
            source: Some(("Sales.swift", "func issue")),
            subject: Subject::Scene(Play {
                options: &[(OptionKey::Call(0), "no call")],
                between: Some(("link", "reuse")),
                cues: &[("store", "var inside"), ("reuse", "var toGo")],
                ..Play::whole(Named(Release, Functions, "issue(_:)"), SceneKey::Frame)
            }),
        },
        Stop {
            key: "large",
            title: "A large frame",
            opening: "Cheap is not unlimited. A struct is stored inline however large it is, and a \
                      secondary thread’s whole stack is half a megabyte.",
            source: Some(("Sales.swift", "func growth")),
            subject: Subject::Scene(Play {
                options: &[(OptionKey::Call(0), "record")],
                between: Some(("link", "callee-return")),
                cues: &[("store", "var last"), ("call", "&last.mon"), ("callee-enter", "func record")],
                ..Play::whole(Named(Release, Functions, "growth(_:)"), SceneKey::Frame)
            }),
        },
        Stop {
            key: "memory",
            title: "Global, stack and heap",
            opening: "Global memory comes with the binary and lasts for ever. The stack lasts for a scope. \
                      The heap can last any time, and so costs the most to manage.",
            source: Some(("Frames.swift", "func visit")),
            subject: Subject::Run(Performance::whole(
                "visit()",
                SceneKey::Memory,
                Ranked(Types, Some(&Sort::Size), &[Chip::Classes]),
            )),
        },
        Stop {
            key: "try",
            title: "Try it",
            opening: "Open Functions, which ranks them by frame size, and pick the top one. How many of \
                      its frames fit on a secondary thread’s stack?",
            source: None,
            subject: Subject::Card(Some(Named(Release, Functions, "growth(_:)"))),
        },
    ],
};
