//! A non-escaping closure, whose context is on the stack.

use swiftscope_model::{Cell, Emphasis, Hue, Known, RegionKind, Scene};

use super::closure::{
    ALLOCATIONS, CODE, CONTEXT, Capture, Closure, RETAINS, capitalized, function_value, placed, slot,
    type_name,
};
use crate::analysis::layout::OBJECT_HEADER;
use crate::scene::{CellExt, SceneBuilder, cell};

const FRAME: &str = "frame";

/// Where the context is. A modelled one is what an escaping closure would have if it did not escape.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Home {
    Frame,
    ModelledFrame,
    /// Async code takes the room from its task.
    ModelledSlab,
}

pub(super) fn scene(closure: &Closure, home: Home) -> Scene {
    let (is_real, is_in_slab) = (home == Home::Frame, home == Home::ModelledSlab);
    let maker = &closure.maker;
    let mut stage = SceneBuilder::new(match is_real {
        true => format!("A non-escaping closure in {maker}"),
        false => format!("If the closure in {maker} did not escape"),
    });
    stage.note(match is_real {
        true => "A context on the stack has no descriptor. Its words are those that the code writes there.",
        false => "Modelled, with the captures of the escaping closure: a context on the stack leaves no descriptor.",
    });
    stage.region("stack", RegionKind::Stack, "Stack", 0);
    if is_in_slab {
        stage.region("slab", RegionKind::Heap, "Task’s slab", 0);
    }
    stage.region("calls", RegionKind::Stack, "Further down the stack", 1);
    stage.region("binary", RegionKind::Binary, "Binary", 2);
    stage.count(ALLOCATIONS, 0);
    stage.count(RETAINS, 0);

    let locals = closure.captures.iter().enumerate().map(|(index, capture)| local(index, capture));
    stage.block(FRAME, "stack", maker, locals.chain(closure.rest(FRAME)));
    closure.show_code(&mut stage, "binary");
    let receiver = closure.receiver.as_ref().filter(|_| is_real);
    let callee = receiver.map_or("a function".into(), |name| format!("`{name}`"));
    stage.step(
        "frame",
        match is_real {
            true => format!("`{maker}` passes a closure to {callee}, which may not keep it."),
            false => format!("Suppose that `{maker}` passed its closure to a function that may not keep it."),
        },
    );

    show_context(&mut stage, closure, is_real, if is_in_slab { "slab" } else { "stack" });
    stage.step("context", match is_in_slab {
        true => "This is async code, so the context is cut from the task’s slab in place of the stack. It has no reference count.",
        false => "The closure cannot outlive this frame, so its context goes on the stack: no `malloc`, no reference count.",
    });
    fill(&mut stage, closure);

    let title = receiver.map_or("The callee", String::as_str);
    stage.block("callee", "calls", title, function_value("value")).emphasis = Emphasis::Active;
    stage.point("value.code", CODE);
    stage.point("value.context", CONTEXT);
    let place = if is_in_slab { "the task’s slab" } else { "its caller’s frame" };
    stage.step("pair", format!("The callee gets the usual two words, but the second points into {place}."));
    call(&mut stage, closure);

    for block in ["run", "callee", CONTEXT] {
        stage.remove(block);
    }
    let how = if is_in_slab { "back to the slab" } else { "with a move of the stack pointer" };
    stage.step("return", format!("Once the callee returns, the context goes {how}."));
    stage.finish()
}

/// A `var` stays in the frame, where an escaping closure would have it in a box.
fn local(index: usize, capture: &Capture) -> Cell {
    let local = capture.cell(slot(FRAME, index));
    match &capture.variable {
        Some(variable) => Cell { hue: variable.hue(), ..local.value(type_name(variable)) },
        None => local,
    }
}

fn show_context(stage: &mut SceneBuilder, closure: &Closure, is_real: bool, region: &str) {
    let known = if is_real { Known::Read } else { Known::Modelled };
    let header =
        cell("context.header", "unused header", Hue::Padding).at(0).bytes(OBJECT_HEADER).known(known);
    let capture = |(index, capture): (usize, &Capture)| {
        let mut cell = capture.cell(slot(CONTEXT, index)).value("").known(known);
        if capture.is_variable {
            cell.hue = Hue::Value;
        }
        if is_real { placed(cell, &capture.part) } else { cell }
    };
    let captures = closure.captures.iter().enumerate().map(capture).chain(closure.rest(CONTEXT));
    let block = stage.block(CONTEXT, region, "Context", std::iter::once(header).chain(captures));
    (block.known, block.emphasis) = (known, Emphasis::Active);
}

fn fill(stage: &mut SceneBuilder, closure: &Closure) {
    let captures = closure.captures.iter().enumerate();
    let (variables, values): (Vec<_>, Vec<_>) = captures.partition(|(_, capture)| capture.is_variable);
    for (index, _) in &variables {
        stage.set(&slot(CONTEXT, *index), "address");
        stage.point(&slot(CONTEXT, *index), &slot(FRAME, *index));
    }
    if let Some((_, first)) = variables.first() {
        let caption = format!(
            "{} is captured by its address: it stays in the frame, and needs no box.",
            first.phrase()
        );
        stage.step("address", capitalized(caption));
    }
    for (index, _) in &values {
        stage.transfer(&slot(FRAME, *index), &slot(CONTEXT, *index));
    }
    let what = match &values[..] {
        [] => return,
        [(_, only)] => format!("{} is", only.phrase()),
        _ if variables.is_empty() => "the captures are".into(),
        _ => "the other captures are".into(),
    };
    stage.step(
        "capture",
        capitalized(format!("{what} copied in. The frame outlives the call, so nothing needs a retain.")),
    );
}

fn call(stage: &mut SceneBuilder, closure: &Closure) {
    closure.show_call(stage, "calls");
    stage.point("run.context", CONTEXT);
    let register = &closure.register;
    stage.step("call", format!("It calls the closure like any other, with the context in `{register}`."));

    if let Some((index, variable)) =
        closure.captures.iter().enumerate().find(|(_, capture)| capture.is_variable)
    {
        stage.point(&slot(CONTEXT, index), &slot(FRAME, index));
        stage.touch(&slot(FRAME, index));
        stage.step(
            "mutate",
            format!(
                "Through that address, the closure works on {} right in its maker’s frame.",
                variable.phrase()
            ),
        );
    }
}
