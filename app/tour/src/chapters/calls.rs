//! The costs of a call, the kinds of dispatch, and the keywords that choose between them.

use swiftscope_model::ListKind::{Dispatch, Functions};
use swiftscope_model::{Chip, OptionKey, SceneKey};

use crate::Sample::*;
use crate::*;

pub const CHAPTER: Chapter = Chapter {
    key: "calls",
    title: "Calls",
    stops: &[
        Stop {
            key: "costs",
            title: "What a call costs",
            opening: "This is Cafe, a small app built by the real Swift compiler. Everything in this tour \
                      is drawn from binaries. Step forward to see the four things that one call costs.",
            source: Some(("Drinks.swift", "drink.cents() + 20")),
            subject: Subject::Panes(
                &[Pane::Listing("takeaway(_:), as arm64 instructions", "release/takeaway.s")],
                &[
                    Beat {
                        rows: &["mov x20"],
                        line: "drink.cents() + 20",
                        say: "First, arguments must be put where the callee expects them. Moving a register is \
                              nearly free; copying or retaining a value to pass it is not.",
                    },
                    Beat {
                        rows: &["ldr x8"],
                        line: "drink.cents() + 20",
                        say: "Second, the code must be found. Here that takes two loads, because the answer \
                              depends on the object’s class.",
                    },
                    Beat {
                        rows: &["stp "],
                        line: "func takeaway",
                        say: "Third, a function needs room for its own state. It takes that from the stack, for \
                              almost nothing.",
                    },
                    Beat {
                        rows: &["blr"],
                        line: "drink.cents() + 20",
                        say: "The fourth is often the largest: the optimizer cannot see through this call, so it \
                              can neither inline nor simplify around it.",
                    },
                ],
            ),
        },
        Stop {
            key: "static",
            title: "Static dispatch",
            opening: "When only one function can be meant, the compiler writes its address into the call. \
                      That goes for methods of structs and enums, `final` methods, and those in an \
                      extension.",
            source: Some(("Drinks.swift", "final func addShot")),
            subject: Subject::Scene(Play {
                options: &[(OptionKey::Method, "addShot")],
                cues: &[("call", "drink.addShot()"), ("jump", "final func addShot")],
                ..Play::whole(Named(Debug, Dispatch, "Drink"), SceneKey::Static)
            }),
        },
        Stop {
            key: "vtable",
            title: "Table dispatch",
            opening: "A subclass may override an ordinary method, so the caller cannot know which code to \
                      run. Each class carries a table of its methods, the vtable.",
            source: Some(("Tables.swift", "func takeaway")),
            subject: Subject::Run(Performance {
                between: Some(("let plain", "takeaway(milky)")),
                ..Performance::whole(
                    "twoDrinks()",
                    SceneKey::Vtable,
                    Ranked(Dispatch, None, &[Chip::Classes]),
                )
            }),
        },
        Stop {
            key: "message",
            title: "Message dispatch",
            opening: "An `@objc dynamic` method is called by its name. The Objective-C runtime looks that \
                      up while the app runs, so the answer can change while the app runs.",
            source: Some(("Screens.swift", "dynamic func draw")),
            subject: Subject::Scene(Play {
                options: &[(OptionKey::Selector, "draw")],
                between: Some(("send", "jump")),
                cues: &[("send", "screen.draw()"), ("found", "dynamic func draw")],
                like: Ranked(Dispatch, None, &[Chip::Objc]),
                ..Play::whole(Named(Debug, Dispatch, "Screen"), SceneKey::Message)
            }),
        },
        Stop {
            key: "keywords",
            title: "The keywords",
            opening: "Inheriting from `NSObject` does not turn calls into messages. Each declaration \
                      decides for itself, and the calls in `animate` show what was decided.",
            source: Some(("Screens.swift", "class Screen")),
            subject: Subject::Panes(
                &[
                    Pane::methods(Named(Debug, Dispatch, "Screen")),
                    Pane::calls(Named(Release, Functions, "animate(_:frames:)")),
                ],
                &[
                    Beat {
                        rows: &["draw"],
                        line: "dynamic func draw",
                        say: "`@objc dynamic` has no vtable slot. Even Swift sends it as a message.",
                    },
                    Beat {
                        rows: &["rows()", "+144"],
                        line: "@objc func rows",
                        say: "`@objc` alone adds a selector for Objective-C to send. Swift still calls through the \
                              vtable.",
                    },
                    Beat {
                        rows: &["margin()"],
                        line: "@nonobjc",
                        say: "`@nonobjc` takes the selector away. Nothing overrides this method, so it is not even \
                              called through its slot: here it was inlined.",
                    },
                    Beat {
                        rows: &["spacing()", "+160"],
                        line: "dynamic func spacing",
                        say: "`dynamic` without `@objc` is no message either. It lets other Swift code replace the \
                              function, so it is never inlined.",
                    },
                    Beat {
                        rows: &["close"],
                        line: "override func close",
                        say: "An extension cannot add to a vtable or change one. It can override a method only if \
                              that is sent as a message.",
                    },
                ],
            ),
        },
        Stop {
            key: "requirement",
            title: "Requirement or extension",
            opening: "Both `label()` and `tax()` are written in an extension of `Priced`, but only \
                      `label()` is also declared in the protocol. That changes which code runs.",
            source: Some(("Menu.swift", "protocol Priced")),
            subject: Subject::Panes(
                &[Pane::calls(Named(Debug, Functions, "charge(_:)"))],
                &[
                    Beat {
                        rows: &["+16"],
                        line: "print(item.label())",
                        say: "A requirement has an entry in the type’s witness table. Given a `Cookie`, this call \
                              runs the cookie’s own `label()`.",
                    },
                    Beat {
                        rows: &["Priced.tax()"],
                        line: "item.tax()",
                        say: "`tax()` is no requirement, so it has no entry. The call goes straight to the \
                              extension.",
                    },
                    Beat {
                        rows: &["Priced.tax()"],
                        line: "func tax() -> Int { 0 }",
                        say: "So the cookie’s own `tax()` is never run through `any Priced`. The choice was made \
                              when the app was compiled.",
                    },
                ],
            ),
        },
        Stop {
            key: "opaque",
            title: "Static, but not inlined",
            opening: "Knowing which function is called is needed for inlining, but it is not enough. The \
                      compiler must also see the function’s body.",
            source: Some(("Rewards.swift", "func discount")),
            subject: Subject::Panes(
                &[Pane::calls(Named(Release, Functions, "discount(_:)"))],
                &[
                    Beat {
                        rows: &["stamps(for:)"],
                        line: "stamps(for: cents)",
                        say: "`stamps(for:)` is one division, in a framework that may be updated without the app. \
                              Even at `-O` it stays a call.",
                    },
                    Beat {
                        rows: &["Voucher.cents"],
                        line: "cents - voucher.cents",
                        say: "So does reading a stored property. Only `@inlinable` and `@frozen` would let the \
                              app’s compiler see inside.",
                    },
                ],
            ),
        },
        Stop {
            key: "compare",
            title: "Side by side",
            opening: "Four ways for a call to find its code. Count the loads that each must wait for \
                      before it can jump.",
            source: None,
            subject: Subject::Scene(Play {
                like: Ranked(Dispatch, None, &[Chip::Classes]),
                ..Play::whole(Named(Debug, Dispatch, "Latte"), SceneKey::Compare)
            }),
        },
        Stop {
            key: "try",
            title: "Try it",
            opening: "Open `Latte` in the sample, and change the receiver of its vtable call to `Mocha`. \
                      Which of its slots lead to new code, and which stay the same?",
            source: None,
            subject: Subject::Card(Some(Named(Debug, Dispatch, "Latte"))),
        },
    ],
};
