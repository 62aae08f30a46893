//! Borrow, copy, mutate and consume, with the retains that each takes.

use swiftscope_model::{Hue, Known, Options, RegionKind, Scene, format};

use super::Chosen;
use super::chosen::{bytes, short};
use super::heap::{self, Target};
use super::rows::{self, Room, Row};
use crate::analysis::layout::{Referent, WORD};
use crate::scene::{CellExt, SceneBuilder, cell};

const ROOM: Room = Room { rows: 5, targets: 3 };
const RETAINS: &str = "Retains";
const RELEASES: &str = "Releases";
const COPIED: &str = "Bytes copied";

pub(super) fn suits(chosen: &Chosen<'_>) -> bool {
    chosen.is_inhabited() && chosen.value().size > 0
}

pub(super) fn scene(chosen: &Chosen<'_>, options: &Options) -> Scene {
    let mut stage = SceneBuilder::new(format!("Copying {}", chosen.name()));
    stage.note("Counts are modelled, with every reference set and every string on the heap. The optimizer removes some copies and retains.");
    let case = rows::pick_case(&mut stage, chosen, options);
    let rows = rows::fit(chosen, rows::parts_of(&chosen.summary.value, case), ROOM);
    let mut story = Story { stage, chosen, original: chosen.variable(), rows, unique: None };
    story.begin();
    story.borrow();
    if chosen.value().copyable {
        story.copy();
        story.retain();
        story.compare();
        story.mutate("copy", "copy");
        story.copy_on_write();
        story.consume("copy", "copy");
    } else {
        let original = story.original.clone();
        story.mutate("value", &original);
        story.consume("value", &original);
    }
    story.stage.finish()
}

/// `copy.name`, or `copy…name` if the path to the field is cut short.
fn member(variable: &str, field: &str) -> String {
    format!("{variable}{}{}", if field.starts_with('…') { "" } else { "." }, short(field))
}

struct Story<'s, 'a> {
    stage: SceneBuilder,
    chosen: &'s Chosen<'a>,
    /// The name of the first variable.
    original: String,
    rows: Vec<Row>,
    /// The row whose storage the copy no longer shares.
    unique: Option<usize>,
}

impl Story<'_, '_> {
    /// The rows whose referent is drawn.
    fn targets(&self) -> Vec<(usize, Target)> {
        self.rows.iter().enumerate().filter_map(|(index, row)| Some((index, row.target.clone()?))).collect()
    }

    fn retains(&self) -> u64 {
        self.rows.iter().fold(0, |sum, row| sum.saturating_add(row.retains()))
    }

    /// `3 references`, or `at least` or `up to` as many.
    fn count_of(&self, noun: &str) -> String {
        format!("{}{}", self.chosen.value().retains_hedge(), format::counted(self.retains(), noun))
    }

    /// Adds to a tally, whose label says so if the binary gives only a lower bound.
    fn count(&mut self, label: &str, more: u64) {
        let value = self.chosen.value();
        let hidden = if label == COPIED { &value.unknown } else { &value.hidden_retains };
        self.stage.count(&format!("{label}{}", if hidden.is_some() { ", at least" } else { "" }), more);
    }

    fn begin(&mut self) {
        let chosen = self.chosen;
        let has_heap = chosen.value().copyable || !self.targets().is_empty();
        self.stage.region("first", RegionKind::Stack, "Stack", 0);
        if has_heap {
            self.stage.region("heap", RegionKind::Heap, "Heap", 1);
        }
        self.stage.region("second", RegionKind::Stack, "Stack", 1 + u8::from(has_heap));
        for label in [COPIED, RETAINS, RELEASES] {
            self.count(label, 0);
        }
        let original = &self.original;
        rows::show(&mut self.stage, "value", "first", original, chosen.value(), &self.rows);
        for (index, target) in self.targets() {
            target.show(&mut self.stage, &rows::id("target", index), "heap", chosen.is_class());
            self.stage.point(&rows::id("value", index), &rows::id("target", index));
        }
        let (name, size) = (chosen.name(), chosen.value().size_in_words());
        let caption = match self.retains() {
            _ if chosen.is_class() => format!("`{original}` owns one reference to an instance of `{name}`."),
            0 if chosen.value().hidden_retains.is_some() => format!("`{original}` takes {size}."),
            0 => format!("`{original}` is {size} of plain data, with no references to count."),
            _ => format!("`{original}` takes {size} and owns {}.", self.count_of("reference")),
        };
        self.stage.step("value", caption);
    }

    fn borrow(&mut self) {
        let argument =
            cell("borrower.0", "borrowing", Hue::Linkage).value(&self.original).known(Known::Modelled);
        self.stage.block("borrower", "second", "read(_:)", [argument]);
        self.stage.touch("borrower");
        self.stage.touch("value");
        let caption = "borrows it: the callee only reads it, so nothing is copied and nothing is retained.";
        self.stage.step("borrow", format!("`read({})` {caption}", self.original));
        self.stage.remove("borrower");
    }

    fn copy(&mut self) {
        let value = self.chosen.value();
        rows::show(&mut self.stage, "copy", "second", "copy", value, &self.rows);
        for index in 0..self.rows.len() {
            self.stage.transfer(&rows::id("value", index), &rows::id("copy", index));
        }
        self.count(COPIED, value.size);
        let rest = match (self.retains(), &value.hidden_retains) {
            _ if self.chosen.is_class() => "the reference, never the object".into(),
            (0, None) => format!("its {}, and that is all it costs", bytes(value.size)),
            _ if !value.bitwise_takable => format!("{}, with the runtime's help", value.size_in_words()),
            _ => format!("what is inline, {}, and nothing on the heap", value.size_in_words()),
        };
        self.stage.step("copy", format!("`var copy = {}` copies {rest}.", self.original));
    }

    fn retain(&mut self) {
        let mut drawn = 0;
        for (index, target) in self.targets() {
            let id = rows::id("target", index);
            self.stage.point(&rows::id("copy", index), &id);
            self.stage.touch(&rows::id("copy", index));
            self.stage.set(&format!("{id}.count"), "2");
            self.count(RETAINS, 1);
            drawn += 1;
            let (field, noun) = (short(self.rows[index].name()), target.noun());
            let caption = match target.referent {
                _ if self.chosen.is_class() => {
                    "Both variables now own the same object, so it is retained once.".into()
                }
                Referent::Weak => {
                    format!("`{field}` is weak, so the runtime copies it and counts one more weak reference.")
                }
                Referent::Unowned => {
                    format!("`{field}` is unowned, which is counted too, apart from the strong references.")
                }
                _ if target.is_opaque_existential() => {
                    format!("If the value in `{field}` is boxed, its box is shared and retained.")
                }
                _ if target.is_conditional => {
                    format!("If `{field}` holds a reference, its {noun} is shared and retained.")
                }
                _ => format!("Both values now share the {noun} of `{field}`, so it is retained."),
            };
            self.stage.step("retain", caption);
        }
        let more = self.retains().saturating_sub(drawn);
        if more > 0 {
            for (index, _) in self.rows.iter().enumerate().filter(|(_, row)| row.undrawn_retains() > 0) {
                self.stage.touch(&rows::id("copy", index));
            }
            self.count(RETAINS, more);
            let caption = format!(
                "Every other reference is retained too, so one copy takes {}.",
                self.count_of("retain")
            );
            self.stage.step("retain-rest", caption);
        }
    }

    /// Shows a class beside the struct, for one step.
    fn compare(&mut self) {
        if self.chosen.is_class() {
            return;
        }
        for (block, region, title) in [("class", "first", "as a class"), ("class-copy", "second", "its copy")]
        {
            let reference =
                cell(rows::id(block, 0), "reference", Hue::Reference).bytes(WORD).known(Known::Modelled);
            self.stage.block(block, region, title, [reference]).known = Known::Modelled;
            self.stage.point(&rows::id(block, 0), "class-object");
            self.stage.touch(block);
        }
        let count = heap::counts("class-object", "retain count").value("2");
        self.stage.block("class-object", "heap", self.chosen.name(), [count]).known = Known::Modelled;
        self.stage.touch("class-object.count");
        let caption = match self.retains() {
            0 | 1 => "As a class, a copy would be 8 bytes and one retain, but each new value would need an allocation.".into(),
            _ => format!("As a class, a copy would be 8 bytes and one retain instead of {}{}, but both would share one object.", self.chosen.value().retains_hedge(), self.retains()),
        };
        self.stage.step("class", caption);
        ["class", "class-copy", "class-object"].into_iter().for_each(|block| self.stage.remove(block));
    }

    fn mutate(&mut self, block: &str, variable: &str) {
        let original = &self.original;
        if self.chosen.is_class() {
            self.stage.set("target.0.contents", "changed");
            let caption = format!(
                "A change made through `copy` is seen through `{original}` too, as there is only one object."
            );
            return self.stage.step("mutate", caption);
        }
        let Some(index) = self.rows.iter().position(|row| row.is_mutable() && row.retains() == 0) else {
            return;
        };
        self.stage.set(&rows::id(block, index), "changed");
        let field = member(variable, self.rows[index].name());
        self.stage.step(
            "mutate",
            format!("Changing `{field}` writes in place, with exclusive access and no retain."),
        );
    }

    fn copy_on_write(&mut self) {
        let is_writable = |(index, target): &(usize, Target)| {
            self.rows[*index].is_mutable()
                && target.is_mutable
                && !target.is_conditional
                && matches!(target.referent, Referent::Buffer | Referent::Text)
        };
        let writable =
            self.targets().into_iter().filter(is_writable).min_by_key(|(_, target)| !target.is_buffer());
        let Some((index, target)) = writable else { return };
        let (field, shared, holder) =
            (member("copy", self.rows[index].name()), rows::id("target", index), rows::id("copy", index));
        self.stage.touch(&format!("{shared}.count"));
        self.stage.point(&holder, &shared);
        let verb =
            if target.is_array() || target.referent == Referent::Text { "append to" } else { "change" };
        self.stage.step("check-unique", format!("To {verb} `{field}`, Swift checks the storage's count first. It is 2, so the storage is shared."));

        self.unique = Some(index);
        target.show(&mut self.stage, "unique", "heap", false);
        self.stage.set(&format!("{shared}.count"), "1");
        self.stage.point(&holder, "unique");
        self.count(RELEASES, 1);
        let element = target.contents.as_ref().filter(|element| element.retains > 0);
        let cost = element.map(|element| format!(", with {} each", element.retains_in_words()));
        let contents = if target.referent == Referent::Text { "text" } else { "elements" };
        self.stage.step(
            "copy-on-write",
            format!(
                "Copy-on-write: `copy` gets new storage and a copy of the {contents}{}.",
                cost.unwrap_or_default()
            ),
        );

        self.stage.touch("unique.count");
        self.stage.set(&holder, "changed");
        let caption = format!(
            "Now the count is 1, so this change and the next happen in place, and `{}` sees neither.",
            self.original
        );
        self.stage.step("mutate-unique", caption);
    }

    fn consume(&mut self, block: &str, variable: &str) {
        let argument = cell("callee.0", "consuming", Hue::Linkage).value(variable).known(Known::Modelled);
        self.stage.block("callee", "second", "take(_:)", [argument]);
        self.stage.touch("callee");
        if let Some(block) = self.stage.block_mut(block) {
            block.title = "owned by take(_:)".into();
        }
        self.stage.touch(block);
        let caption = if self.chosen.value().copyable {
            "nothing is retained"
        } else {
            "it is noncopyable, so there is no other way"
        };
        self.stage.step(
            "consume",
            format!(
                "`take(consume {variable})` hands ownership to the callee and ends the variable: {caption}."
            ),
        );

        if self.retains() == 0 {
            return;
        }
        for (index, _) in self.targets() {
            let is_unique = self.unique == Some(index);
            let referent = if is_unique { "unique".into() } else { rows::id("target", index) };
            let is_last = is_unique || block == "value";
            self.stage.unpoint(&rows::id(block, index));
            self.stage.set(&format!("{referent}.count"), if is_last { "0" } else { "1" });
            if is_last {
                self.stage.fade(&referent);
            }
        }
        self.stage.fade(block);
        self.stage.fade("callee");
        self.count(RELEASES, self.retains());
        self.stage.step(
            "release",
            format!(
                "When the callee is done it destroys the value, which takes {}.",
                self.count_of("release")
            ),
        );
    }
}
