//! A non-escaping closure, whose context is on the stack.

use swiftscope_model::{Hue, Known, RegionKind};

use super::closure::{Capture, Closure};
use crate::analysis::layout::OBJECT_HEADER;
use crate::scene::parts::{self, row};
use crate::scene::{BlockDraft, SceneBuilder, block, cell};

pub(super) fn play(stage: &mut SceneBuilder, closure: &Closure) {
    let Closure { maker, register, captures, .. } = closure;
    stage.region("stack", RegionKind::Stack, "Stack", 0);
    closure.begin(stage.region("calls", RegionKind::Stack, "Further down the stack", 1), 2);
    // A `var` stays in the frame, where an escaping closure would have it in a box.
    let local = |(index, capture): (usize, &Capture)| match &capture.variable {
        Some(variable) => parts::typed(capture.cell(index).hue(variable.hue()), variable),
        None => capture.cell(index),
    };
    let frame = block("frame", maker, Known::Modelled).cells(captures.iter().enumerate().map(local));
    stage.place("stack", frame.cells(closure.rest()));
    let receiver = closure.receiver.as_deref();
    stage.title(format!("A non-escaping closure in {maker}"));
    stage.note("A context on the stack has no descriptor. Its words are those that the code writes there.");
    let callee = receiver.map_or("a function".into(), |name| format!("`{name}`"));
    step!(stage, "frame" => "`{maker}` passes a closure to {callee}, which may not keep it.");

    stage.show("stack", context(closure));
    step!(stage, "context" => "The closure cannot outlive this frame, so its context goes on the stack: no \
        `malloc`, no reference count.");
    fill(stage, captures);

    closure.show_value(stage, "calls", "value", receiver.unwrap_or("The callee"));
    step!(stage, "pair" => "The callee gets the usual two words, but the second points into its caller’s frame.");

    closure.show_call(stage, "calls").point("run.context", "context");
    step!(stage, "call" => "It calls the closure like any other, with the context in `{register}`.");
    if let Some(index) = captures.iter().position(|capture| capture.is_variable) {
        stage.point(&row("context", index), &row("frame", index)).touch(&row("frame", index));
        step!(stage, "mutate" => "Through that address, the closure works on {} right in its maker’s frame.",
            captures[index].phrase());
    }

    stage.remove("run").remove("value").remove("context");
    step!(stage, "return" => "Once the callee returns, the context goes with a move of the stack pointer.");
}

fn context(closure: &Closure) -> BlockDraft {
    let capture = |(index, capture): (usize, &Capture)| {
        let hue = if capture.is_variable { Hue::Value } else { capture.part.hue() };
        parts::placed(capture.cell(index).value("").hue(hue), &capture.part)
    };
    let header = cell("header", "unused header", Hue::Padding).at(0).bytes(OBJECT_HEADER);
    let captures = closure.captures.iter().enumerate().map(capture);
    block("context", "Context", Known::Read).cell(header).cells(captures).cells(closure.rest())
}

fn fill(stage: &mut SceneBuilder, captures: &[Capture]) {
    let (variables, values): (Vec<_>, Vec<_>) = (0..captures.len()).partition(|at| captures[*at].is_variable);
    for index in &variables {
        stage.set(&row("context", index), "address").point(&row("context", index), &row("frame", index));
    }
    if let Some(first) = variables.first() {
        step!(stage, "address" => "{} is captured by its address: it stays in the frame, and needs no box.",
            captures[*first].phrase());
    }
    values.iter().for_each(|index| _ = stage.copy(&row("frame", index), &row("context", index)));
    let what = match values[..] {
        [] => return,
        [only] => format!("{} is", captures[only].phrase()),
        _ if variables.is_empty() => "the captures are".into(),
        _ => "the other captures are".into(),
    };
    step!(stage, "capture" => "{what} copied in. The frame outlives the call, so nothing needs a retain.");
}
