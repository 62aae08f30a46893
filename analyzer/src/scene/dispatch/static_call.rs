//! A static call: the instruction holds the address.

use swiftscope_model::{Hue, Known, OptionKey, RegionKind};

use super::site::{Shape, Site};
use super::{Calls, caller};
use crate::analysis::calls::Program;
use crate::analysis::dispatch::Pointee;
use crate::image::Address;
use crate::scene::{SceneBuilder, block, cell};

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

/// The calls of it that its first caller in this image makes.
async fn sites(calls: &Calls<'_>, function: Pointee<'_>) -> Option<Vec<Address>> {
    let (program, binary) = (Program::around(calls.subject).await, calls.subject.binary);
    let callee = program.at(binary.id, function.address_in(binary)?)?;
    let caller = program.callers(callee).find(|caller| caller.image == binary.id)?;
    Some(program.call_sites(caller, callee))
}

pub(super) async fn play(stage: &mut SceneBuilder, calls: &Calls<'_>) -> Option<()> {
    let labels = calls.functions.iter().map(|function| function.label.clone());
    let chosen = caller::choose(stage, (OptionKey::Method, "Method"), labels, calls.plainest_function()?);
    let Direct { name, code, is_async, reason, .. } = calls.functions.get(chosen)?;
    let (callee, address) = (caller::function_phrase(name.as_deref(), *code), caller::location(*code));

    caller::begin(stage, "A static call");
    let site = Site::choose(stage, calls, &sites(calls, *code).await.unwrap_or_default(), Shape::Direct);
    caller::lines(stage, calls, site.as_ref(), "", [calls.assembly().call(&address, *is_async)]);
    caller::function(stage.region("code", RegionKind::Binary, "Code", 1), "callee", name.as_deref(), *code);
    let reason = reason.as_ref().map(|reason| format!(" {reason}")).unwrap_or_default();
    step!(stage, "call" => "The compiler knows that this call means {callee}.{reason}");

    caller::enter(stage.touch("line.0"), "line.0", "callee");
    step!(stage, "jump" => "The address `{address}` is part of the instruction, so nothing is loaded first.");

    let body = cell("body", "a copy of its body", Hue::Code);
    stage.place("caller", block("inlined", "if it is inlined", Known::Modelled).cell(body));
    stage.fade("line.0").unpoint("line.0").send("callee.entry", "inlined.body").touch("inlined.body");
    step!(stage, "inline" => "If it sees the body, the optimizer may copy it in and drop the call. Across \
        library evolution, only if `@inlinable`.");
    Some(())
}
