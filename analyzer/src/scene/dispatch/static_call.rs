//! A static call: the instruction holds the address.

use swiftscope_model::{Hue, Known, OptionKey, Options, RegionKind, Scene};

use super::Calls;
use super::machine::Machine;
use super::parts::{self, LOADS, quoted};
use crate::analysis::dispatch::Pointee;
use crate::scene::{CellExt, SceneBuilder, cell};

/// A function that can be called by its address.
#[derive(Clone)]
pub(super) struct Direct<'a> {
    pub label: String,
    pub name: Option<String>,
    pub code: Pointee<'a>,
    pub is_async: bool,
    /// Why no table is needed, if the binary shows that.
    pub reason: Option<String>,
}

pub(super) fn scene(calls: &Calls<'_>, options: &Options) -> Option<Scene> {
    let mut scene = SceneBuilder::new("A static call");
    let labels = calls.functions.iter().map(|function| function.label.clone());
    let chosen =
        parts::choose(&mut scene, (OptionKey::Method, "Method"), labels, calls.plainest_function()?, options);
    let Direct { name, code, is_async, reason, .. } = calls.functions.get(chosen)?;
    let spoken = parts::spoken(name.as_deref(), *code);

    scene.note(parts::USUAL_INSTRUCTIONS);
    scene.region("caller", RegionKind::Listing, "Caller", 0);
    scene.region("code", RegionKind::Binary, "Code", 1);
    let call = Machine(calls.subject.image.arch).call(&parts::whereabouts(*code), *is_async);
    parts::listing(&mut scene, "", [call]);
    parts::function(&mut scene, "callee", name.as_deref(), *code);
    scene.count(LOADS, 0);
    scene.step(
        "call",
        format!(
            "The compiler knows that this call means {spoken}. {}",
            reason.as_deref().unwrap_or_default()
        )
        .trim_end(),
    );

    scene.touch("line0");
    parts::enter(&mut scene, "line0", "callee");
    scene.step(
        "jump",
        format!(
            "The address {} is part of the instruction, so nothing is loaded first.",
            quoted(&parts::whereabouts(*code))
        ),
    );

    scene.fade("line0");
    scene.unpoint("line0");
    let body = cell("inlined.body", "a copy of its body", Hue::Code).known(Known::Modelled);
    scene.block("inlined", "caller", "if it is inlined", [body]).known = Known::Modelled;
    scene.touch("inlined.body");
    scene.transfer("callee.entry", "inlined.body");
    scene.set("inlined.body", "");
    scene.step("inline", "If it sees the body, the optimizer may copy it in and drop the call. Across library evolution, only if `@inlinable`.");
    Some(scene.finish())
}
