//! Borrow, copy, mutate and consume, with the retains that each takes.

use swiftscope_model::{Hue, Known, RegionKind, format};

use super::rows::{self, Row};
use super::{Chosen, HeapObject};
use crate::analysis::layout::{Referent, WORD};
use crate::scene::parts::{self, RETAINS, row};
use crate::scene::{SceneBuilder, block, bytes, cell, code, short};

const RELEASES: &str = "Releases";
const COPIED: &str = "Bytes copied";

pub(super) fn play(stage: &mut SceneBuilder, chosen: &Chosen<'_>) {
    stage.title(format!("Copying {}", chosen.name()));
    stage.note("Counts are modelled, with every reference set and every string on the heap.");
    stage.note("The optimizer removes some copies and retains.");
    let rows =
        rows::fit(chosen, rows::parts_of(&chosen.summary.value, rows::choose_case(stage, chosen)), 5, 3);
    let value = Value { chosen, variable: chosen.variable(), rows };
    value.show(stage);
    if !chosen.value().copyable {
        value.mutate(stage, "value", &value.variable);
        return value.consume(stage, "value", &value.variable, None);
    }
    value.copy(stage);
    value.retain(stage);
    value.compare_with_class(stage);
    value.mutate(stage, "copy", "copy");
    let unique = value.copy_on_write(stage);
    value.consume(stage, "copy", "copy", unique);
}

/// `copy.name`, or `copy…name` if the path to the field is cut short.
fn member(variable: &str, field: &str) -> String {
    format!("`{variable}{}{}`", if field.starts_with('…') { "" } else { "." }, short(field))
}

/// The frame of a function that takes the value.
fn call(stage: &mut SceneBuilder, function: &str, convention: &str, variable: &str) {
    let argument = cell(0, convention, Hue::Linkage).value(variable);
    stage.show("second", block("callee", function, Known::Modelled).cell(argument));
}

/// The value that is copied.
struct Value<'s, 'a> {
    chosen: &'s Chosen<'a>,
    variable: String,
    rows: Vec<Row>,
}

impl Value<'_, '_> {
    /// The rows whose referent is drawn, and the id of that.
    fn referents(&self) -> impl Iterator<Item = (usize, &HeapObject, String)> {
        let rows = self.rows.iter().enumerate();
        rows.filter_map(|(index, own)| Some((index, own.referent.as_ref()?, row("target", index))))
    }

    fn retains(&self) -> u64 {
        self.rows.iter().fold(0, |sum, row| sum.saturating_add(row.retains()))
    }

    /// `3 references`, or `at least` or `up to` as many.
    fn count_of(&self, noun: &str) -> String {
        format!("{}{}", self.chosen.value().retains_hedge(), format::counted(self.retains(), noun))
    }

    /// Adds to a tally, whose label says so if the binary gives only a lower bound.
    fn count(&self, stage: &mut SceneBuilder, label: &str, more: u64) {
        let value = self.chosen.value();
        let hidden = if label == COPIED { &value.unknown } else { &value.hidden_retains };
        stage.count(&format!("{label}{}", if hidden.is_some() { ", at least" } else { "" }), more);
    }

    fn show(&self, stage: &mut SceneBuilder) {
        let Self { chosen, variable, rows } = self;
        let has_heap = chosen.value().copyable || self.referents().next().is_some();
        stage.region("first", RegionKind::Stack, "Stack", 0);
        if has_heap {
            stage.region("heap", RegionKind::Heap, "Heap", 1);
        }
        stage.region("second", RegionKind::Stack, "Stack", 1 + u8::from(has_heap));
        [COPIED, RETAINS, RELEASES].into_iter().for_each(|label| self.count(stage, label, 0));
        stage.show("first", rows::block("value", variable, chosen.value(), rows));
        for (index, referent, id) in self.referents() {
            stage.show("heap", referent.block(&id, chosen.is_class())).point(&row("value", index), &id);
        }
        let size = chosen.value().size_in_words();
        let what = match self.retains() {
            _ if chosen.is_class() => format!("owns one reference to an instance of `{}`", chosen.name()),
            0 if chosen.value().hidden_retains.is_some() => format!("takes {size}"),
            0 => format!("is {size} of plain data, with no references to count"),
            _ => format!("takes {size} and owns {}", self.count_of("reference")),
        };
        step!(stage, "value" => "`{variable}` {what}.");

        call(stage.touch("value"), "read(_:)", "borrowing", variable);
        step!(stage, "borrow" => "`read({variable})` borrows it: the callee only reads it, so nothing is \
            copied and nothing is retained.");
        stage.remove("callee");
    }

    fn copy(&self, stage: &mut SceneBuilder) {
        let value = self.chosen.value();
        stage.show("second", rows::block("copy", "copy", value, &self.rows));
        (0..self.rows.len()).for_each(|index| _ = stage.copy(&row("value", index), &row("copy", index)));
        self.count(stage, COPIED, value.size);
        let what = match (self.retains(), &value.hidden_retains) {
            _ if self.chosen.is_class() => "the reference, never the object".into(),
            (0, None) => format!("its {}, and that is all it costs", bytes(value.size)),
            _ if !value.bitwise_takable => format!("{}, with the runtime's help", value.size_in_words()),
            _ => format!("what is inline, {}, and nothing on the heap", value.size_in_words()),
        };
        step!(stage, "copy" => "`var copy = {}` copies {what}.", self.variable);
    }

    fn retain(&self, stage: &mut SceneBuilder) {
        for (index, referent, id) in self.referents() {
            stage.point(&row("copy", index), &id).touch(&row("copy", index)).set(&row(&id, "count"), "2");
            self.count(stage, RETAINS, 1);
            let (field, noun) = (code(self.rows[index].name()), referent.noun());
            let caption = match referent.kind {
                _ if self.chosen.is_class() => {
                    "Both variables now own the same object, so it is retained once".into()
                }
                Referent::Weak => {
                    format!("{field} is weak, so the runtime copies it and counts one more weak reference")
                }
                Referent::Unowned => {
                    format!("{field} is unowned, which is counted too, apart from the strong references")
                }
                _ if referent.is_existential_box() => {
                    format!("If the value in {field} is boxed, its box is shared and retained")
                }
                _ if referent.is_conditional => {
                    format!("If {field} holds a reference, its {noun} is shared and retained")
                }
                _ => format!("Both values now share the {noun} of {field}, so it is retained"),
            };
            step!(stage, "retain" => "{caption}.");
        }
        let more = self.retains().saturating_sub(self.referents().count() as u64);
        if more > 0 {
            rows::touch(stage, "copy", &self.rows, |row| row.undrawn_retains() > 0);
            self.count(stage, RETAINS, more);
            let retains = self.count_of("retain");
            step!(stage, "retain-rest" => "Every other reference is retained too, so one copy takes \
                {retains}.");
        }
    }

    fn compare_with_class(&self, stage: &mut SceneBuilder) {
        if self.chosen.is_class() {
            return;
        }
        for (id, region, title) in [("class", "first", "as a class"), ("alias", "second", "its copy")] {
            let reference = cell(0, "reference", Hue::Reference).bytes(WORD);
            stage
                .show(region, block(id, title, Known::Modelled).cell(reference))
                .point(&row(id, 0), "object");
        }
        let object = block("object", self.chosen.name(), Known::Modelled);
        stage.place("heap", object.cell(parts::retain_count("retain count"))).set("object.count", "2");
        let catch = match (self.retains(), self.chosen.value().retains_hedge()) {
            (0 | 1, _) => ", but each new value would need an allocation".into(),
            (retains, hedge) => format!(" instead of {hedge}{retains}, but both would share one object"),
        };
        step!(stage, "class" => "As a class, a copy would be {WORD} bytes and one retain{catch}.");
        stage.remove("class").remove("alias").remove("object");
    }

    fn mutate(&self, stage: &mut SceneBuilder, block: &str, variable: &str) {
        if let Some((.., object)) = self.referents().next().filter(|_| self.chosen.is_class()) {
            stage.set(&row(&object, "contents"), "changed");
            step!(stage, "mutate" => "A change made through `copy` is seen through `{}` too, as there is \
                only one object.", self.variable);
        } else if let Some(index) = self.rows.iter().position(|row| row.is_mutable() && row.retains() == 0) {
            stage.set(&row(block, index), "changed");
            let field = member(variable, self.rows[index].name());
            step!(stage, "mutate" => "Changing {field} writes in place, with exclusive access and no \
                retain.");
        }
    }

    /// Gives the row whose storage the copy then no longer shares.
    fn copy_on_write(&self, stage: &mut SceneBuilder) -> Option<usize> {
        let writable =
            self.referents().filter(|(index, it, _)| self.rows[*index].is_mutable() && it.is_storage());
        let (index, storage, shared) = writable.min_by_key(|(_, it, _)| it.kind == Referent::Text)?;
        let (field, holder, count) =
            (member("copy", self.rows[index].name()), row("copy", index), row(&shared, "count"));
        let is_text = storage.kind == Referent::Text;
        stage.touch(&count).point(&holder, &shared);
        let verb = if storage.is_array() || is_text { "append to" } else { "change" };
        step!(stage, "check-unique" => "To {verb} {field}, Swift checks the storage's count first. It is 2, \
            so the storage is shared.");

        stage.show("heap", storage.block("unique", false)).set(&count, "1").point(&holder, "unique");
        self.count(stage, RELEASES, 1);
        let element = storage.contents.as_ref().filter(|element| element.retains > 0);
        let cost = element.map(|element| format!(", with {} each", element.retains_in_words()));
        let (contents, cost) = (if is_text { "text" } else { "elements" }, cost.unwrap_or_default());
        step!(stage, "copy-on-write" => "Copy-on-write: `copy` gets new storage and a copy of the \
            {contents}{cost}.");

        stage.touch("unique.count").set(&holder, "changed");
        step!(stage, "mutate-unique" => "Now the count is 1, so this change and the next happen in place, \
            and `{}` sees neither.", self.variable);
        Some(index)
    }

    fn consume(&self, stage: &mut SceneBuilder, block: &str, variable: &str, unique: Option<usize>) {
        call(stage, "take(_:)", "consuming", variable);
        stage.edit_block(block, |block| block.title = "owned by take(_:)".into()).touch(block);
        let is_copy = block == "copy";
        let why = if is_copy { "nothing is retained" } else { "it is noncopyable, so there is no other way" };
        step!(stage, "consume" => "`take(consume {variable})` hands ownership to the callee and ends the \
            variable: {why}.");
        if self.retains() == 0 {
            return;
        }
        for (index, _, shared) in self.referents() {
            let referent = if unique == Some(index) { "unique" } else { &shared };
            match is_copy && unique != Some(index) {
                true => stage.set(&row(referent, "count"), "1"),
                false => stage.set(&row(referent, "count"), "0").fade(referent),
            };
            stage.unpoint(&row(block, index));
        }
        self.count(stage.fade(block).fade("callee"), RELEASES, self.retains());
        let releases = self.count_of("release");
        step!(stage, "release" => "When the callee is done it destroys the value, which takes {releases}.");
    }
}
