//! From source through SIL and IR to machine code.

use swiftscope_model::ListKind::Functions;

use crate::Sample::*;
use crate::*;

const CALL: &str = "drink.cents() + 20";

pub const CHAPTER: Chapter = Chapter {
    key: "compiler",
    title: "The compiler",
    stops: &[
        Stop {
            key: "sil",
            title: "First, SIL",
            opening: "Follow one line through the compiler. It first becomes SIL, a language that still knows about \
                      classes, protocols and ownership. Swift’s own optimizer works here.",
            source: Some(("Drinks.swift", CALL)),
            subject: Subject::Panes(
                &[Pane::Listing("swiftc -O -emit-sil", "release/takeaway.sil")],
                &[
                    Beat {
                        rows: &["class_method"],
                        line: CALL,
                        say: "`class_method` asks the object’s class which `cents` to run. There is no offset yet, \
                              only a name.",
                    },
                    Beat {
                        rows: &["apply"],
                        line: CALL,
                        say: "`apply` calls the answer. Had the optimizer known the class, it would name the \
                              function here, and could inline it.",
                    },
                    Beat {
                        rows: &["sadd_with_overflow", "cond_fail"],
                        line: CALL,
                        say: "`+` was a call too, a static one. It has been inlined, down to an addition and a \
                              check for overflow.",
                    },
                ],
            ),
        },
        Stop {
            key: "ir",
            title: "Then LLVM IR",
            opening: "SIL is lowered to LLVM’s intermediate representation. Classes are gone now: what remains is \
                      pointers, loads and offsets, which LLVM optimizes in turn.",
            source: Some(("Drinks.swift", CALL)),
            subject: Subject::Panes(
                &[Pane::Listing("swiftc -O -emit-ir", "release/takeaway.ll")],
                &[
                    Beat {
                        rows: &["%1 = load"],
                        line: CALL,
                        say: "`class_method` has become plain memory reads. The object’s first word leads to its \
                              class metadata.",
                    },
                    Beat {
                        rows: &["getelementptr", "%3 = load"],
                        line: CALL,
                        say: "The name `cents` has become a position: so many words into the metadata.",
                    },
                    Beat {
                        rows: &["swiftself"],
                        line: CALL,
                        say: "The call goes through the loaded pointer. `swiftself` asks for the object to travel \
                              in the register that Swift keeps for `self`.",
                    },
                ],
            ),
        },
        Stop {
            key: "machine-code",
            title: "Last, machine code",
            opening: "The code generator picks registers and instructions. This is all that ships, and all that \
                      Swiftscope has to go on when you drop an app.",
            source: Some(("Drinks.swift", CALL)),
            subject: Subject::Panes(
                &[Pane::Listing("swiftc -O -S", "release/takeaway.s")],
                &[
                    Beat {
                        rows: &["ldr x8"],
                        line: CALL,
                        say: "The same two loads. The position in words is now an offset in bytes.",
                    },
                    Beat {
                        rows: &["mov x20", "blr"],
                        line: CALL,
                        say: "On arm64 `self` travels in `x20`, and `blr` calls whatever address the register holds.",
                    },
                    Beat {
                        rows: &["adds", "b.vs", "brk"],
                        line: CALL,
                        say: "The overflow check is one branch, to a trap that is kept out of the way.",
                    },
                ],
            ),
        },
        Stop {
            key: "vtable",
            title: "A vtable, in SIL",
            opening: "The table that the call reads makes the same journey. In SIL it is a dictionary from each \
                      method to the function that implements it for this class.",
            source: Some(("Drinks.swift", "class Latte")),
            subject: Subject::Panes(
                &[Pane::Listing("swiftc -Onone -emit-sil", "debug/vtable.sil")],
                &[
                    Beat {
                        rows: &["#Drink.cents"],
                        line: "override func cents",
                        say: "An override keeps the key of the class that introduced the method, and changes \
                              the function.",
                    },
                    Beat {
                        rows: &["#Drink.seconds", "#Drink.shots"],
                        line: "func seconds() -> Int { 25",
                        say: "Inherited entries are copied down, so a call never walks up the hierarchy. A stored \
                              property has three.",
                    },
                    Beat {
                        rows: &["#Latte.foam"],
                        line: "func foam() -> Int { 2",
                        say: "A new method adds an entry at the end. The `final` method and the one in the \
                              extension have none.",
                    },
                ],
            ),
        },
        Stop {
            key: "metadata",
            title: "The same vtable, as data",
            opening: "In the binary there is no dictionary. The vtable is the tail of the class’s metadata, and \
                      only a slot’s position says which method it is.",
            source: Some(("Drinks.swift", "class Latte")),
            subject: Subject::Panes(
                &[Pane::Listing("-Onone", "debug/vtable.s"), Pane::Listing("-O", "release/vtable.s")],
                &[
                    Beat {
                        rows: &["LatteC5cents"],
                        line: "override func cents",
                        say: "Here is the word that `takeaway` loads. It is at the same offset in `Drink`, `Latte` \
                              and `Mocha`.",
                    },
                    Beat {
                        rows: &["LatteCfD"],
                        line: "class Latte",
                        say: "SIL listed `deinit` with the methods, but it has no slot. It stands in front of the \
                              metadata, where every class has it.",
                    },
                    Beat {
                        rows: &["deletedMethodError", "4foam"],
                        line: "func foam() -> Int { 2",
                        say: "At `-O`, methods that no call reaches through the table are dropped, and their slots \
                              lead to a trap.",
                    },
                ],
            ),
        },
        Stop {
            key: "try",
            title: "Try it",
            opening: "Open `takeaway(_:)` in the sample and step through it. The instructions there are decoded \
                      from the binary: find the two loads that you have just followed.",
            source: None,
            subject: Subject::Card(Some(Named(Release, Functions, "takeaway(_:)"))),
        },
    ],
};
