//! A vtable call: object, metadata, slot, code. Then the same call on another class.

use swiftscope_model::{Hue, Known, OptionKey, RegionKind};

use super::Calls;
use super::caller::{self, SCRATCH};
use super::site::{Shape, Site};
use crate::analysis::dispatch::methods::slot_labels;
use crate::analysis::dispatch::{Origin, Slot, Vtable};
use crate::scene::parts::{self, row};
use crate::scene::{SceneBuilder, block, cell, code};
use crate::swift::member::MemberKind;

/// One class's answer to a call through a slot.
pub(super) struct Receiver<'a> {
    pub vtable: Vtable<'a>,
    pub position: usize,
}

impl<'a> Receiver<'a> {
    pub fn slot(&self) -> &Slot<'a> {
        &self.vtable.slots[self.position]
    }

    pub fn name(&self) -> String {
        self.vtable.lineage.class().name()
    }

    /// The address of its metadata, if that is in the file.
    pub fn metadata_address(&self) -> String {
        self.vtable.lineage.class().metadata().map_or_else(|| "at run time".into(), |it| it.to_string())
    }

    /// Puts an instance in `self`, and shows the class's metadata as `table` and the slot's code as `function`.
    /// Gives what a caption calls that code.
    fn show(&self, stage: &mut SceneBuilder, table: &str, reach: usize, function: &str) -> String {
        let Self { vtable, position } = self;
        let (class, names) = (vtable.lineage.class(), vtable.names());
        let labels = slot_labels(vtable, &names);
        let slots = parts::table((vtable.slots.len(), "slot", Hue::Code), (*position, reach), |index| {
            let slot = &vtable.slots[index];
            let label = names[index].member.as_deref().or(slot.member.map(|member| member.kind.label()));
            let entry = caller::entry(index, label.unwrap_or(&labels[index].label), slot.offset, Hue::Code);
            entry.value(if slot.code.is_dead() { "dead" } else { slot.origin.label() })
        });
        let address = class.metadata().filter(|_| !class.is_built_at_run_time());
        stage.place("metadata", parts::record(table, self.name(), address).cells(slots));
        let name = names[*position].function.as_deref();
        if !stage.has(function) {
            caller::function(stage, function, name, self.slot().code);
        }
        let object =
            block("object", format!("{} instance", self.name()), Known::Modelled).cell(parts::isa(None));
        stage.place("heap", object).unpoint("object.isa").set(SCRATCH, "");
        stage.set("register.self", "self").point("register.self", "object");
        caller::function_phrase(name, self.slot().code)
    }

    fn load_metadata(&self, stage: &mut SceneBuilder, table: &str) {
        caller::load(
            stage.point("object.isa", table),
            0,
            "object.isa",
            self.metadata_address(),
            Hue::Metadata,
        );
    }

    fn load_slot(&self, stage: &mut SceneBuilder, table: &str) {
        caller::load(stage, 1, &row(table, self.position), caller::location(self.slot().code), Hue::Code);
    }
}

/// A class's vtable first, then those of its superclasses, nearest first, and its subclasses.
fn family<'a>(calls: &Calls<'a>) -> Option<Vec<Vtable<'a>>> {
    let own = Vtable::read(calls.subject, calls.class?).ok()?;
    let above = own.lineage.classes.iter().rev().skip(1).map(|class| (class.subject, class.address()));
    let below = calls.catalog.descendants(calls.class?);
    let relatives = above.chain(below.into_iter().map(|descriptor| (calls.subject, descriptor)));
    let relatives: Vec<_> =
        relatives.filter_map(|(subject, class)| Vtable::read(subject, class).ok()).collect();
    Some([own].into_iter().chain(relatives).collect())
}

/// The slot that shows the most: a live method whose code differs between the classes, and that is called.
fn best_slot(calls: &Calls<'_>, family: &[Vtable<'_>]) -> Option<usize> {
    let merit = |slot: &Slot<'_>| {
        let differs = |other: &Vtable<'_>| {
            let code = other.position_of(slot).map(|position| other.slots[position].code);
            code.is_some_and(|code| code.is_live() && code != slot.code)
        };
        let kind = slot.member.filter(|member| member.is_instance).map(|member| member.kind);
        let is_method = kind == Some(MemberKind::Method);
        let is_read = is_method || kind == Some(MemberKind::Getter);
        (
            slot.code.is_live(),
            is_read,
            family[1..].iter().any(differs),
            !calls.sites.of_member(slot.declaration).is_empty(),
            is_method,
            slot.origin != Origin::Inherited,
        )
    };
    family[0].slots.iter().enumerate().rev().max_by_key(|(_, slot)| merit(slot)).map(|(position, _)| position)
}

/// The call that the scene starts with.
pub(super) fn example<'a>(calls: &Calls<'a>) -> Option<Receiver<'a>> {
    let mut family = family(calls)?;
    let position = calls.slot.or_else(|| best_slot(calls, &family))?;
    Some(Receiver { vtable: family.swap_remove(0), position })
}

pub(super) fn play(stage: &mut SceneBuilder, calls: &Calls<'_>) -> Option<()> {
    let (family, assembly) = (family(calls)?, calls.assembly());
    let labels = slot_labels(&family[0], &family[0].names());
    let default = calls.slot.or_else(|| best_slot(calls, &family))?;
    let method = stage.choose(OptionKey::Method, "Method", labels.clone(), default);
    let slot = *family[0].slots.get(method)?;
    let with_slot = |vtable| Some(Receiver { position: Vtable::position_of(&vtable, &slot)?, vtable });
    let mut receivers: Vec<_> = family.into_iter().filter_map(with_slot).collect();
    let chosen =
        caller::choose(stage, (OptionKey::Receiver, "Receiver"), receivers.iter().map(Receiver::name), 0);
    let first = (chosen < receivers.len()).then(|| receivers.remove(chosen))?;
    let contrast =
        |other: &&Receiver<'_>| (other.slot().code.is_live(), other.slot().code != first.slot().code);
    let second = receivers.iter().rev().max_by_key(contrast);

    caller::begin(stage, "A vtable call");
    stage.note("The masking of an Objective-C isa is left out.");
    let site = Site::choose(stage, calls, calls.sites.of_member(slot.declaration), Shape::Vtable);
    if site.is_none() {
        stage.note("Where the optimizer knows the class, it calls directly.");
    }
    let object = site.as_ref().and_then(|site| site.base.clone()).unwrap_or_else(|| assembly.self_register());
    let loads = [assembly.load(&object, Some(0)), assembly.load(assembly.scratch(), slot.offset)];
    let call = assembly.call_indirect(slot.member.is_some_and(|member| member.is_async));
    caller::lines(stage, calls, site.as_ref(), "", loads.into_iter().chain([call]));
    caller::registers(stage, calls, site.as_ref(), [cell("self", &object, Hue::Reference)]);
    stage.region("heap", RegionKind::Heap, "Heap", 0).region(
        "metadata",
        RegionKind::Binary,
        "Class metadata",
        1,
    );
    stage.region("code", RegionKind::Binary, "Code", 2);

    first_call(stage, &first, &labels[method].label, if second.is_some() { 1 } else { 3 });
    if let Some(second) = second {
        second_call(
            stage.unpoint(&row("first", first.position)),
            second,
            second.slot().code == first.slot().code,
        );
    }
    Some(())
}

fn first_call(stage: &mut SceneBuilder, receiver: &Receiver<'_>, label: &str, reach: usize) {
    let (slot, class, method) = (receiver.slot(), code(&receiver.name()), caller::entry_phrase(label));
    let callee = receiver.show(stage, "first", reach, "callee");
    let on = if slot.member.is_some_and(|member| !member.is_instance) { " on `type(of: self)`" } else { "" };
    step!(stage, "call" => "A call of {method}{on} cannot name its code, because that depends on the object's class.");

    receiver.load_metadata(stage, "first");
    let built =
        if receiver.vtable.lineage.class().is_built_at_run_time() { ", which the runtime built" } else { "" };
    step!(stage, "load-metadata" => "The first load reads the object's first word: the metadata of {class}{built}.");

    receiver.load_slot(stage, "first");
    match slot.offset {
        Some(offset) => {
            step!(stage, "load-slot" => "The second load reads the slot at +{offset}, which is the same \
            in every subclass.")
        }
        None => {
            step!(stage, "load-slot" => "The second load reads the slot. A superclass in another library may \
            grow, so its offset is known only at run time.")
        }
    }

    caller::enter(stage.touch("line.2"), &row("first", receiver.position), "callee");
    match slot.origin {
        _ if slot.code.is_dead() => {
            step!(stage, "jump" => "The optimizer found that no call uses this slot, and \
            left only a trap in it.")
        }
        _ if slot.member.is_some_and(|member| member.is_async) => {
            step!(stage, "jump" => "The slot holds an async \
            function pointer, and one more load leads from that to {callee}.")
        }
        Origin::New => step!(stage, "jump" => "The call jumps to {callee}."),
        Origin::Override => step!(stage, "jump" => "The call jumps to {callee}, the override."),
        Origin::Inherited => step!(stage, "jump" => "The call jumps to {callee}, which {class} inherits."),
    }
}

fn second_call(stage: &mut SceneBuilder, receiver: &Receiver<'_>, is_same: bool) {
    let (class, function) = (code(&receiver.name()), if is_same { "callee" } else { "other-callee" });
    let callee = receiver.show(stage.reset_counters(), "second", 1, function);
    step!(stage.touch("object"), "other-receiver" => "Now the same three instructions get an instance of {class}.");

    receiver.load_metadata(stage, "second");
    step!(stage, "other-metadata" => "Its first word leads to other metadata, that of {class}.");

    receiver.load_slot(stage, "second");
    caller::enter(stage.touch("line.2"), &row("second", receiver.position), function);
    match is_same {
        _ if receiver.slot().code.is_dead() => {
            step!(stage, "other-jump" => "Here the same slot is dead: the \
            optimizer found that no call reaches it.")
        }
        true => step!(stage, "other-jump" => "The same slot leads to the same code, {callee}."),
        false => step!(stage, "other-jump" => "The same slot leads elsewhere, to {callee}."),
    }
}
