//! The conformance scan, dyld's table, and ordering.

use swiftscope_model::ListKind::Functions;

use crate::Sample::*;
use crate::*;

pub const CHAPTER: Chapter = Chapter {
    key: "conformances",
    title: "Conformances",
    stops: &[
        Stop {
            key: "cast",
            title: "A cast to a protocol",
            opening: "`as?` with a protocol asks a question that the compiler could not answer: does this \
                      type conform? Any module may have added the conformance.",
            source: Some(("Casts.swift", "as? any Priced")),
            subject: Subject::Panes(
                &[Pane::calls(Named(Release, Functions, "price(of:)"))],
                &[
                    Beat {
                        rows: &["swift_dynamicCast"],
                        line: "as? any Priced",
                        say: "The cast is a call into the runtime. `print`, `String(describing:)` and `Codable` \
                              make such casts too, where your source shows none.",
                    },
                    Beat {
                        rows: &["witness table"],
                        line: "as? any Priced",
                        say: "What the runtime must find is a witness table. The binary has a descriptor for each \
                              conformance, but no index of them.",
                    },
                ],
            ),
        },
        Stop {
            key: "scan",
            title: "The scan",
            opening: "To answer a cast, the runtime may read every conformance record of the app. This is a large \
                      one. Each square is a page of its file, and lights up when it is first read.",
            source: None,
            subject: Subject::Lookup("first-launch"),
        },
        Stop {
            key: "dyld",
            title: "dyld’s table",
            opening: "Since iOS 16, dyld keeps a hash table for later launches. The scan can remain after an install, \
                      an update or a restart, and does on the Mac, in simulators, on Linux, and usually under Xcode.",
            source: None,
            subject: Subject::Lookup("later-launch"),
        },
        Stop {
            key: "ordering",
            title: "Ordering",
            opening: "The linker lays modules end to end, so small descriptors lie scattered among other constants. \
                      Reading one byte brings in a whole page. An order file gathers them.",
            source: None,
            subject: Subject::Ordering(Large),
        },
        Stop {
            key: "real",
            title: "A real program",
            opening: "That sample was padded to make the point. This is SwiftLint, as its authors ship it. A real \
                      program has its own pattern, and its own saving.",
            source: None,
            subject: Subject::Ordering(SwiftLint),
        },
        Stop {
            key: "try",
            title: "Try it",
            opening: "Drop your own app on this page and open Conformances. It tells you whether your users pay for \
                      the scan, and writes the order file if that is worth it.",
            source: None,
            subject: Subject::Card(None),
        },
    ],
};
