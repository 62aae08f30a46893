//! A non-escaping closure, whose context is on the stack.

use swiftscope_model::{Hue, Known, RegionKind};

use super::closure::{Capture, Closure};
use crate::analysis::layout::OBJECT_HEADER;
use crate::scene::parts::{self, row};
use crate::scene::{BlockDraft, SceneBuilder, block, cell};

/// A modelled context is what an escaping closure would have if it did not escape. Async code takes the room
/// for one from its task.
pub(super) fn play(stage: &mut SceneBuilder, closure: &Closure, known: Known, is_in_task: bool) {
    let Closure { maker, register, captures, .. } = closure;
    stage.region("stack", RegionKind::Stack, "Stack", 0);
    if is_in_task {
        stage.region("slab", RegionKind::Heap, "Task’s slab", 0);
    }
    closure.begin(stage.region("calls", RegionKind::Stack, "Further down the stack", 1), 2);
    // A `var` stays in the frame, where an escaping closure would have it in a box.
    let local = |(index, capture): (usize, &Capture)| match &capture.variable {
        Some(variable) => parts::typed(capture.cell(index).hue(variable.hue()), variable),
        None => capture.cell(index),
    };
    let frame = block("frame", maker, Known::Modelled).cells(captures.iter().enumerate().map(local));
    stage.place("stack", frame.cells(closure.rest()));
    let receiver = closure.receiver.as_deref().filter(|_| known == Known::Read);
    if known == Known::Read {
        stage.title(format!("A non-escaping closure in {maker}"));
        stage.note(
            "A context on the stack has no descriptor. Its words are those that the code writes there.",
        );
        let callee = receiver.map_or("a function".into(), |name| format!("`{name}`"));
        step!(stage, "frame" => "`{maker}` passes a closure to {callee}, which may not keep it.");
    } else {
        stage.title(format!("If the closure in {maker} did not escape"));
        stage.note("Modelled, with the captures of the escaping closure: a context on the stack leaves no descriptor.");
        step!(stage, "frame" => "Suppose that `{maker}` passed its closure to a function that may not keep \
            it.");
    }

    stage.show(if is_in_task { "slab" } else { "stack" }, context(closure, known));
    match is_in_task {
        true => {
            step!(stage, "context" => "This is async code, so the context is cut from the task’s slab in \
                place of the stack. It has no reference count.")
        }
        false => {
            step!(stage, "context" => "The closure cannot outlive this frame, so its context goes on the \
                stack: no `malloc`, no reference count.")
        }
    }
    fill(stage, captures);

    closure.show_value(stage, "calls", "value", receiver.unwrap_or("The callee"));
    let place = if is_in_task { "the task’s slab" } else { "its caller’s frame" };
    step!(stage, "pair" => "The callee gets the usual two words, but the second points into {place}.");

    closure.show_call(stage, "calls").point("run.context", "context");
    step!(stage, "call" => "It calls the closure like any other, with the context in `{register}`.");
    if let Some(index) = captures.iter().position(|capture| capture.is_variable) {
        stage.point(&row("context", index), &row("frame", index)).touch(&row("frame", index));
        step!(stage, "mutate" => "Through that address, the closure works on {} right in its maker’s frame.",
            captures[index].phrase());
    }

    stage.remove("run").remove("value").remove("context");
    let how = if is_in_task { "back to the slab" } else { "with a move of the stack pointer" };
    step!(stage, "return" => "Once the callee returns, the context goes {how}.");
}

fn context(closure: &Closure, known: Known) -> BlockDraft {
    let capture = |(index, capture): (usize, &Capture)| {
        let hue = if capture.is_variable { Hue::Value } else { capture.part.hue() };
        let cell = capture.cell(index).value("").hue(hue);
        if known == Known::Read { parts::placed(cell, &capture.part) } else { cell }
    };
    let header = cell("header", "unused header", Hue::Padding).at(0).bytes(OBJECT_HEADER);
    let captures = closure.captures.iter().enumerate().map(capture);
    block("context", "Context", known).cell(header).cells(captures).cells(closure.rest())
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
