//! The four kinds of call side by side, load by load.

use swiftscope_model::{Hue, Known, Options, RegionKind, Scene};

use super::Calls;
use super::message_send::Send;
use super::parts;
use super::vtable_call;
use super::witness_call::{Call, Through};
use crate::analysis::dispatch::Pointee;
use crate::analysis::dispatch::methods::slot_labels;
use crate::objc::method::Side;
use crate::scene::{CellExt, SceneBuilder, cell};

/// One kind of call: its example, and what each of its loads reads and yields.
struct Lane {
    key: &'static str,
    title: &'static str,
    example: Option<Example>,
    /// What each load reads; it needs the result of the one before.
    loads: &'static [&'static str],
    caption: &'static str,
}

struct Example {
    name: String,
    /// What each load but the last yields.
    values: Vec<String>,
    /// The offset of the last load.
    offset: Option<u64>,
    code: String,
}

impl Example {
    fn new(name: String, values: Vec<String>, offset: Option<u64>, code: Pointee<'_>) -> Self {
        Self { name, values, offset, code: parts::whereabouts(code) }
    }
}

fn lanes(calls: &Calls<'_>) -> [Lane; 4] {
    // Only the choices are wanted here, and not their controls.
    let (mut unused, defaults) = (SceneBuilder::new(""), Options::new());
    let direct = calls.plainest_function().and_then(|position| calls.functions.get(position));
    let direct = direct.map(|function| {
        Example::new(
            function.name.clone().unwrap_or_else(|| function.label.clone()),
            Vec::new(),
            None,
            function.code,
        )
    });
    let slot = vtable_call::example(calls).map(|receiver| {
        let label = slot_labels(&receiver.vtable, &receiver.vtable.names()).swap_remove(receiver.position);
        let metadata = receiver
            .vtable
            .lineage
            .class()
            .metadata()
            .map_or_else(|| "at run time".into(), |address| address.to_string());
        Example::new(
            format!("{}.{label}", receiver.name()),
            vec![metadata],
            receiver.slot().offset,
            receiver.slot().code,
        )
    });
    let witness = Call::choose(&mut unused, calls, Through::Existential, &defaults).map(|call| {
        let name = format!("{}.{}", call.type_name, call.labels[call.position]);
        Example::new(name, vec![call.table_address()], call.entry().offset, call.entry().value)
    });
    let message = Send::choose(&mut unused, calls, &defaults).map(|send| {
        let class = send.searched.first().and_then(|level| level.class);
        let class = match send.side {
            Side::Class => "its metaclass".into(),
            Side::Instance => class.map_or_else(|| "its class".into(), |class| class.address.to_string()),
        };
        Example::new(send.method_name(&send.selector), vec![class, "at run time".into()], None, send.code())
    });
    [
        Lane {
            key: "static",
            title: "Static",
            example: direct,
            loads: &[],
            caption: "A static call loads nothing: the address is in the instruction.",
        },
        Lane {
            key: "vtable",
            title: "Vtable",
            example: slot,
            loads: &["metadata", "slot"],
            caption: "A vtable call waits for two loads: the object's metadata, then the slot.",
        },
        Lane {
            key: "witness",
            title: "Witness",
            example: witness,
            loads: &["table", "entry"],
            caption: "A witness call through an existential also waits for two. A generic function is handed the table, and waits for one.",
        },
        Lane {
            key: "message",
            title: "Message",
            example: message,
            loads: &["class", "cache", "bucket"],
            caption: "A message that hits the cache waits for three, and compares the selector before it jumps.",
        },
    ]
}

pub(super) fn scene(calls: &Calls<'_>) -> Scene {
    let mut scene = SceneBuilder::new("Four kinds of call");
    scene.note("A dependent load needs the result of the one before, so the processor cannot overlap them. Loads are counted, not timed; a message is taken to hit the cache.");
    let lanes = lanes(calls);
    for (lane, column) in lanes.iter().zip([0, 1, 0, 1]) {
        scene.region(&format!("{}-region", lane.key), RegionKind::Listing, lane.title, column);
        lane.show(&mut scene);
    }
    scene.step("start", "Four calls, each about to find its code.");
    for lane in &lanes {
        lane.play(&mut scene);
    }
    for lane in &lanes[1..] {
        scene.fade(lane.key);
    }
    scene.touch("static.jump");
    scene.step("inline", "The loads cost little. What matters more is that only the static call can be inlined and optimized with its caller.");
    scene.finish()
}

impl Lane {
    fn show(&self, scene: &mut SceneBuilder) {
        let known = if self.example.is_some() { Known::Read } else { Known::Modelled };
        let last_offset = self.example.as_ref().and_then(|example| example.offset);
        let load = |(index, what): (usize, &&str)| {
            let is_last = index + 1 == self.loads.len();
            let offset =
                last_offset.filter(|_| is_last).map(|offset| format!(" +{offset}")).unwrap_or_default();
            let known = if self.key == "message" && index > 0 { Known::Modelled } else { known };
            let hue = if is_last { Hue::Code } else { Hue::Metadata };
            cell(format!("{}.{index}", self.key), format!("load {what}{offset}"), hue)
                .margin((index + 1).to_string())
                .known(known)
        };
        let jump = cell(format!("{}.jump", self.key), "jump", Hue::Code).known(known);
        let title = self.example.as_ref().map_or("no example in this image", |example| &example.name);
        let cells = self.loads.iter().enumerate().map(load).chain([jump]);
        scene.block(self.key, &format!("{}-region", self.key), title, cells).known = known;
        scene.count(&self.counter(), 0);
    }

    fn counter(&self) -> String {
        if self.loads.is_empty() { format!("Loads, {}", self.key) } else { self.key.into() }
    }

    fn play(&self, scene: &mut SceneBuilder) {
        let code = self.example.as_ref().map_or("its code", |example| &example.code);
        for index in 0..self.loads.len() {
            let value = self
                .example
                .as_ref()
                .map_or("", |example| example.values.get(index).unwrap_or(&example.code));
            scene.set(&format!("{}.{index}", self.key), value);
        }
        scene.set(&format!("{}.jump", self.key), code);
        scene.count(&self.counter(), self.loads.len() as u64);
        scene.step(self.key, self.caption);
    }
}
