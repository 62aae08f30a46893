//! The four kinds of call side by side, load by load.

use swiftscope_model::{Hue, Known, RegionKind};

use super::message_send::Send;
use super::witness_call::{Call, Caller};
use super::{Calls, caller, vtable_call};
use crate::analysis::dispatch::Pointee;
use crate::analysis::dispatch::methods::slot_labels;
use crate::objc::method::Side;
use crate::scene::parts::row;
use crate::scene::{SceneBuilder, block, cell};

/// Each kind of call: its name, what its loads read, and its sentence. A load needs the result of the one before.
const KINDS: [(&str, &[&str], &str); 4] = [
    ("Static", &[], "A static call loads nothing: the address is in the instruction."),
    (
        "Vtable",
        &["metadata", "slot"],
        "A vtable call waits for two loads: the object's metadata, then the slot.",
    ),
    (
        "Witness",
        &["table", "entry"],
        "A witness call through an existential also waits for two. A generic function is handed the table, and waits for one.",
    ),
    (
        "Message",
        &["class", "cache", "bucket"],
        "A message that hits the cache waits for three, and compares the selector before it jumps.",
    ),
];

/// A call of this image's.
struct Example<'a> {
    name: String,
    /// What each load but the last yields.
    values: Vec<String>,
    /// The offset of the last load.
    offset: Option<u64>,
    code: Pointee<'a>,
}

fn examples<'a>(calls: &Calls<'a>) -> [Option<Example<'a>>; 4] {
    // Only the choices are wanted here, and not their controls.
    let unused = &mut SceneBuilder::default();
    let direct = calls.plainest_function().map(|position| &calls.functions[position]).map(|function| {
        let name = function.name.clone().unwrap_or_else(|| function.label.clone());
        Example { name, values: Vec::new(), offset: None, code: function.code }
    });
    let slot = vtable_call::example(calls).map(|receiver| {
        let label =
            slot_labels(&receiver.vtable, &receiver.vtable.names()).swap_remove(receiver.position).label;
        let (name, slot) = (format!("{}.{label}", receiver.name()), receiver.slot());
        Example { name, values: vec![receiver.metadata_address()], offset: slot.offset, code: slot.code }
    });
    let witness = Call::choose(unused, calls, Caller::Existential).map(|call| {
        let (name, entry) = (format!("{}.{}", call.type_name, call.labels[call.position]), call.entry());
        Example { name, values: vec![call.table_address()], offset: entry.offset, code: entry.value }
    });
    let message = Send::choose(unused, calls).map(|send| {
        let class = match (send.side, send.searched.first().and_then(|level| level.class)) {
            (Side::Class, _) => "its metaclass".into(),
            (_, class) => class.map_or_else(|| "its class".into(), |class| class.address.to_string()),
        };
        let (name, values) = (send.method_name(&send.selector), vec![class, "at run time".into()]);
        Example { name, values, offset: None, code: send.code() }
    });
    [direct, slot, witness, message]
}

pub(super) fn play(stage: &mut SceneBuilder, calls: &Calls<'_>) {
    stage.title("Four kinds of call");
    stage.note("A dependent load needs the result of the one before, so the processor cannot overlap them.");
    stage.note("Loads are counted, not timed; a message is taken to hit the cache.");
    let examples = examples(calls);
    let kinds = || KINDS.iter().zip(&examples).map(|(kind, example)| (kind.0.to_lowercase(), kind, example));
    let counter = |key: &str| if key == "static" { "Loads, static".into() } else { key.to_owned() };
    for ((key, (title, loads, _), example), column) in kinds().zip([0, 1, 0, 1]) {
        let known = if example.is_some() { Known::Read } else { Known::Modelled };
        let load = |(index, what): (usize, &&str)| {
            let is_last = index + 1 == loads.len();
            let offset = example.as_ref().and_then(|it| it.offset).filter(|_| is_last);
            let label =
                format!("load {what}{}", offset.map(|offset| format!(" +{offset}")).unwrap_or_default());
            let load = cell(index, label, if is_last { Hue::Code } else { Hue::Metadata });
            let known = if key == "message" && index > 0 { Known::Modelled } else { known };
            load.margin((index + 1).to_string()).known(known)
        };
        let name = example.as_ref().map_or("no example in this image", |example| &example.name);
        let call = block(&key, name, known).cells(loads.iter().enumerate().map(load));
        stage.region(title, RegionKind::Listing, title, column).count(&counter(&key), 0);
        stage.place(title, call.cell(cell("jump", "jump", Hue::Code)));
    }
    stage.step("start", "Four calls, each about to find its code.");
    for (key, (_, loads, caption), example) in kinds() {
        let code = example.as_ref().map(|example| caller::location(example.code));
        for index in 0..loads.len() {
            let value = example.as_ref().and_then(|example| example.values.get(index)).or(code.as_ref());
            stage.set(&row(&key, index), value.cloned().unwrap_or_default());
        }
        stage.set(&row(&key, "jump"), code.unwrap_or("its code".into()));
        stage.count(&counter(&key), loads.len() as u64).step(&key, *caption);
    }
    stage.fade("vtable").fade("witness").fade("message").touch("static.jump");
    step!(stage, "inline" => "The loads cost little. What matters more is that only the static call can be inlined \
        and optimized with its caller.");
}
