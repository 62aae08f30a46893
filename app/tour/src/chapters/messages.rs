//! Method caches, IMP caching, speculative inlining and non-fragile ivars.

use swiftscope_model::ListKind::Dispatch;
use swiftscope_model::{Chip, OptionKey, SceneKey};

use crate::Sample::*;
use crate::*;

pub const CHAPTER: Chapter = Chapter {
    key: "messages",
    title: "Messages",
    stops: &[
        Stop {
            key: "cache",
            title: "The method cache",
            opening: "Searching a class and its superclasses for a name is slow. `objc_msgSend` does it \
                      once for each class and selector, and remembers the answer.",
            source: Some(("Screens.swift", "class SpecialsScreen")),
            subject: Subject::Scene(Play {
                options: &[(OptionKey::Selector, "draw")],
                cues: &[
                    ("send", "screen.draw()"),
                    ("search", "class SpecialsScreen"),
                    ("search", "class MenuScreen"),
                    ("found", "dynamic func draw"),
                    ("hit", "screen.draw()"),
                ],
                like: Ranked(Dispatch, None, &[Chip::Objc]),
                ..Play::whole(Named(Debug, Dispatch, "SpecialsScreen"), SceneKey::Message)
            }),
        },
        Stop {
            key: "imp",
            title: "Caching the IMP",
            opening: "Even a hit in the cache is a lookup, and a loop repeats it on every pass. It is \
                      tempting to look the method up just once.",
            source: Some(("Screens.swift", "screen.draw()")),
            subject: Subject::Scene(Play {
                options: &[(OptionKey::Selector, "draw")],
                between: Some(("plain-start", "imp-after")),
                like: Ranked(Dispatch, None, &[Chip::Objc]),
                ..Play::whole(Named(Debug, Dispatch, "Screen"), SceneKey::Loop)
            }),
        },
        Stop {
            key: "speculation",
            title: "Speculative inlining",
            opening: "Keeping the answer is safe if the runtime can say when it is stale. GNUstep’s \
                      compiler passes tried this around 2010, and were later removed. Apple’s runtime \
                      never did.",
            source: Some(("Screens.swift", "screen.draw()")),
            subject: Subject::Scene(Play {
                options: &[(OptionKey::Selector, "draw")],
                between: Some(("slot-start", "inline-after")),
                like: Ranked(Dispatch, None, &[Chip::Objc]),
                ..Play::whole(Named(Debug, Dispatch, "Screen"), SceneKey::Loop)
            }),
        },
        Stop {
            key: "ivars",
            title: "Non-fragile ivars",
            opening: "A subclass’s fields come after those of its superclass. If their offsets were \
                      constants, a system class could never gain a field without breaking every app.",
            source: Some(("Screens.swift", "var selected")),
            subject: Subject::Scene(Play {
                cues: &[
                    ("load-offset", "selected = row"),
                    ("grow", "var redraws"),
                    ("slide", "var selected"),
                ],
                like: Ranked(Dispatch, None, &[Chip::Objc]),
                ..Play::whole(Named(Debug, Dispatch, "MenuScreen"), SceneKey::Ivars)
            }),
        },
        Stop {
            key: "try",
            title: "Try it",
            opening: "Open `SpecialsScreen`, choose its message scene, and send `close` instead of `draw`. \
                      Which class answers now, and from which kind of method list?",
            source: None,
            subject: Subject::Card(Some(Named(Debug, Dispatch, "SpecialsScreen"))),
        },
    ],
};
