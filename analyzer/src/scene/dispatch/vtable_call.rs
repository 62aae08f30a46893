//! A vtable call: object, metadata, slot, code. Then the same call on another class.

use swiftscope_model::{Hue, Known, OptionKey, Options, RegionKind, Scene};

use super::Calls;
use super::machine::Machine;
use super::parts::{self, LOADS, quoted};
use crate::analysis::dispatch::methods::slot_labels;
use crate::analysis::dispatch::naming::EntryName;
use crate::analysis::dispatch::{Origin, Slot, Vtable};
use crate::scene::{CellExt, SceneBuilder, cell};
use crate::swift::member::MemberKind;

const MOST_SUBCLASSES: usize = 40;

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
}

/// A class's vtable first, then those of its superclasses, nearest first, and its subclasses.
fn family<'a>(calls: &Calls<'a>) -> Option<Vec<Vtable<'a>>> {
    let own = Vtable::read(calls.subject, calls.class?).ok()?;
    let above = own.lineage.classes.iter().rev().skip(1).map(|class| (class.subject, class.address()));
    let below = calls.catalog.descendants(calls.class?, MOST_SUBCLASSES);
    let relatives = above.chain(below.into_iter().map(|descriptor| (calls.subject, descriptor)));
    let relatives: Vec<_> =
        relatives.filter_map(|(subject, class)| Vtable::read(subject, class).ok()).collect();
    Some([own].into_iter().chain(relatives).collect())
}

/// The slot that shows the most: a live method whose code differs between the classes.
fn best_slot(family: &[Vtable<'_>]) -> Option<usize> {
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
            is_method,
            slot.origin != Origin::Inherited,
        )
    };
    family[0].slots.iter().enumerate().rev().max_by_key(|(_, slot)| merit(slot)).map(|(position, _)| position)
}

/// The call that the scene starts with.
pub(super) fn example<'a>(calls: &Calls<'a>) -> Option<Receiver<'a>> {
    let mut family = family(calls)?;
    let position = calls.slot.or_else(|| best_slot(&family))?;
    Some(Receiver { vtable: family.swap_remove(0), position })
}

pub(super) fn scene(calls: &Calls<'_>, options: &Options) -> Option<Scene> {
    let mut scene = SceneBuilder::new("A vtable call");
    let family = family(calls)?;
    let labels = slot_labels(&family[0], &family[0].names());
    let default = calls.slot.or_else(|| best_slot(&family))?;
    let method = parts::choose(&mut scene, (OptionKey::Method, "Method"), labels.clone(), default, options);
    let slot = *family[0].slots.get(method)?;
    let with_slot = |vtable| Some(Receiver { position: Vtable::position_of(&vtable, &slot)?, vtable });
    let receivers: Vec<_> = family.into_iter().filter_map(with_slot).collect();
    let chosen = parts::choose(
        &mut scene,
        (OptionKey::Receiver, "Receiver"),
        receivers.iter().map(Receiver::name),
        0,
        options,
    );
    let first = receivers.get(chosen)?;
    let contrast =
        |other: &&Receiver<'_>| (other.slot().code.is_live(), other.slot().code != first.slot().code);
    let others = receivers.iter().filter(|other| !std::ptr::eq(*other, first));
    let second = others.rev().max_by_key(contrast);

    let mut story = Story {
        scene,
        machine: Machine(calls.subject.image.arch),
        label: &labels[method],
        is_alone: second.is_none(),
    };
    story.set_stage(&slot);
    story.first_call(first);
    if let Some(second) = second {
        story.second_call(second, first);
    }
    Some(story.scene.finish())
}

struct Story<'s> {
    scene: SceneBuilder,
    machine: Machine,
    label: &'s str,
    is_alone: bool,
}

impl Story<'_> {
    fn set_stage(&mut self, slot: &Slot<'_>) {
        let Self { scene, machine, .. } = self;
        scene.note(format!(
            "{} The object is modelled, and the masking of an Objective-C isa is left out. A slot does not prove that calls use it: where the optimizer knows the class, it calls directly.",
            parts::USUAL_INSTRUCTIONS
        ));
        parts::caller_regions(scene);
        scene.region("heap", RegionKind::Heap, "Heap", 0);
        scene.region("metadata", RegionKind::Binary, "Class metadata", 1);
        scene.region("code", RegionKind::Binary, "Code", 2);
        let (receiver, scratch) = (machine.self_register(), machine.scratch());
        let is_async = slot.member.is_some_and(|member| member.is_async);
        let lines = [
            machine.load(scratch, receiver, Some(0)),
            machine.load(scratch, scratch, slot.offset),
            machine.call_indirect(is_async),
        ];
        parts::listing(scene, "", lines);
        let registers = [
            parts::register("self", receiver, Hue::Reference),
            parts::register("scratch", scratch, Hue::Metadata),
        ];
        scene.block("registers", "registers", "", registers);
        scene.count(LOADS, 0);
    }

    /// Puts an instance in `self`, and shows its class's metadata and the code in its slot.
    fn show(&mut self, table: &str, receiver: &Receiver<'_>, function: &str) -> EntryName {
        let (scene, Receiver { vtable, position }) = (&mut self.scene, receiver);
        let (class, mut names) = (vtable.lineage.class(), vtable.names());
        let labels = slot_labels(vtable, &names);
        let reach = if self.is_alone { 3 } else { 1 };
        let cells = parts::window(table, (vtable.slots.len(), "slot"), (*position, reach), |id, index| {
            let slot = &vtable.slots[index];
            let label = names[index].member.as_deref().or(slot.member.map(|member| member.kind.label()));
            let value = if slot.code.is_dead() { "dead" } else { slot.origin.label() };
            let known = if slot.offset.is_some() { Known::Read } else { Known::Unknown };
            cell(id, label.unwrap_or(&labels[index]), Hue::Code)
                .margin(parts::margin(slot.offset))
                .value(value)
                .bytes(8)
                .known(known)
        });
        let block = scene.block(table, "metadata", receiver.name(), cells);
        block.note = class.metadata().map(|address| address.to_string()).unwrap_or_default();
        if class.is_built_at_run_time() {
            (block.note, block.known) = ("built at run time".into(), Known::Computed);
        }
        let name = names.swap_remove(*position);
        if scene.block_mut(function).is_none() {
            parts::function(scene, function, name.function.as_deref(), receiver.slot().code);
        }

        let header = cell("object.class", "class", Hue::Metadata).at(0).bytes(8).known(Known::Modelled);
        scene.block("object", "heap", format!("{} instance", receiver.name()), [header]).known =
            Known::Modelled;
        scene.unpoint("object.class");
        scene.set("self", "self");
        scene.set("scratch", "");
        scene.point("self", "object");
        name
    }

    fn load_metadata(&mut self, table: &str, receiver: &Receiver<'_>) {
        let metadata = receiver.vtable.lineage.class().metadata();
        self.scene.touch("line0");
        self.scene.point("object.class", table);
        let value = metadata.map_or_else(|| "metadata".into(), |address| address.to_string());
        parts::load(&mut self.scene, "object.class", "scratch", value, Hue::Metadata);
        self.scene.count(LOADS, 1);
    }

    fn load_slot(&mut self, table: &str, receiver: &Receiver<'_>) {
        self.scene.touch("line1");
        let (slot, code) =
            (format!("{table}.{}", receiver.position), parts::whereabouts(receiver.slot().code));
        parts::load(&mut self.scene, &slot, "scratch", code, Hue::Code);
        self.scene.count(LOADS, 1);
    }

    fn jump(&mut self, table: &str, receiver: &Receiver<'_>, function: &str) {
        self.scene.touch("line2");
        parts::enter(&mut self.scene, &format!("{table}.{}", receiver.position), function);
    }

    fn first_call(&mut self, receiver: &Receiver<'_>) {
        let (slot, class) = (receiver.slot(), quoted(&receiver.name()));
        let method = parts::spoken_entry(self.label, slot.offset);
        let name = self.show("first", receiver, "callee");
        let on =
            if slot.member.is_some_and(|member| !member.is_instance) { " on `type(of: self)`" } else { "" };
        self.scene.step(
            "call",
            format!(
                "A call of {method}{on} cannot name its code, because that depends on the object's class."
            ),
        );

        self.load_metadata("first", receiver);
        let built = if receiver.vtable.lineage.class().is_built_at_run_time() {
            ", which the runtime built"
        } else {
            ""
        };
        self.scene.step(
            "load-metadata",
            format!("The first load reads the object's first word: the metadata of {class}{built}."),
        );

        self.load_slot("first", receiver);
        self.scene.step("load-slot", match slot.offset {
            Some(offset) => format!("The second load reads the slot at +{offset}, which is the same in every subclass."),
            None => "The second load reads the slot. A superclass in another library may grow, so its offset is known only at run time.".into(),
        });

        self.jump("first", receiver, "callee");
        let callee = parts::spoken(name.function.as_deref(), slot.code);
        self.scene.step(
            "jump",
            match slot.origin {
                _ if slot.code.is_dead() => {
                    "The optimizer found that no call uses this slot, and left only a trap in it.".into()
                }
                _ if slot.member.is_some_and(|member| member.is_async) => format!(
                    "The slot holds an async function pointer, and one more load leads from that to {callee}."
                ),
                Origin::New => format!("The call jumps to {callee}."),
                Origin::Override => format!("The call jumps to {callee}, the override."),
                Origin::Inherited => format!("The call jumps to {callee}, which {class} inherits."),
            },
        );
    }

    fn second_call(&mut self, receiver: &Receiver<'_>, first: &Receiver<'_>) {
        let (code, class) = (receiver.slot().code, quoted(&receiver.name()));
        let is_same = code == first.slot().code;
        let function = if is_same { "callee" } else { "other-callee" };
        self.scene.unpoint(&format!("first.{}", first.position));
        let name = self.show("second", receiver, function);
        self.scene.touch("object");
        self.scene.reset_counters();
        self.scene
            .step("other-receiver", format!("Now the same three instructions get an instance of {class}."));

        self.load_metadata("second", receiver);
        self.scene
            .step("other-metadata", format!("Its first word leads to other metadata, that of {class}."));

        self.load_slot("second", receiver);
        self.jump("second", receiver, function);
        let callee = parts::spoken(name.function.as_deref(), code);
        self.scene.step(
            "other-jump",
            match (code.is_dead(), is_same) {
                (true, _) => {
                    "Here the same slot is dead: the optimizer found that no call reaches it.".into()
                }
                (_, true) => format!("The same slot leads to the same code, {callee}."),
                (_, false) => format!("The same slot leads elsewhere, to {callee}."),
            },
        );
    }
}
