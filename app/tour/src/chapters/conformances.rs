//! The conformance scan, dyld's table, and ordering.

use crate::*;

pub const CHAPTER: Chapter = Chapter {
    key: "conformances",
    title: "Conformances",
    stops: &[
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
            opening: "Since iOS 16, dyld keeps a hash table for later launches. The scan remains on a first launch, \
                      on the Mac, in simulators, on Linux, and usually under Xcode.",
            source: None,
            subject: Subject::Lookup("later-launch"),
        },
        Stop {
            key: "ordering",
            title: "Ordering",
            opening: "The linker lays modules end to end, so small descriptors lie scattered among other constants. \
                      Reading one byte brings in a whole page. An order file gathers them.",
            source: None,
            subject: Subject::Ordering,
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
