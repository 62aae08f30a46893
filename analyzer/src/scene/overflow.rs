//! A thread's stack fills up: by the turns of a recursion, or by the frames of one deep chain.
//!
//! The keys of the steps are `empty`, `push`, `fill`, `guard` and `deepest`.

use swiftscope_model::{Hue, Known, RegionKind, StackFrame, format};

use super::{BlockDraft, SceneBuilder, block, cell, code};
use crate::analysis::frames::THREAD_STACK;
use crate::analysis::stack::Descent;

/// The stack is drawn as that many rows of one size.
const ROWS: u64 = 8;
const ROW_BYTES: u64 = THREAD_STACK / ROWS;
/// The frames after these are pushed in one step.
const MOST_FRAMES: usize = 5;

pub(super) fn play(stage: &mut SceneBuilder, descent: &Descent) {
    let Descent { frames, calls, is_cycle, at_least } = descent;
    let stack = format::bytes(THREAD_STACK);
    stage.title(format!("The stack under {}", format::shorten(&frames[0].function.name, 80)));
    stage.note("A secondary thread on Apple’s systems, as if nothing else were on its stack.");
    if *at_least {
        stage.note("Only fixed frames and direct calls are counted, so it may fill sooner.");
    }
    stage.region("frames", RegionKind::Stack, if *is_cycle { "One turn" } else { "Deepest calls" }, 0);
    stage.region("thread", RegionKind::Stack, "The whole stack, to scale", 1);
    stage.place("thread", thread(0));
    stage.mark_line(frames[0].source.clone());
    step!(stage, "empty" => "The thread has {stack} of stack, and below it a guard page that nothing may touch.");

    let mut used = 0;
    let (single, rest) =
        frames.split_at(if frames.len() > MOST_FRAMES + 1 { MOST_FRAMES } else { frames.len() });
    let groups = single.chunks(1).chain((!rest.is_empty()).then_some(rest));
    let mut cells = Vec::new();
    for (position, group) in groups.enumerate() {
        let bytes = bytes_of(group);
        let (label, caption) = match group {
            [only] if bytes == 0 => (
                only.function.name.clone(),
                format!("{} keeps no frame meanwhile.", code(&only.function.name)),
            ),
            [only] => (
                only.function.name.clone(),
                format!("{} pushes {}.", code(&only.function.name), format::bytes(bytes)),
            ),
            _ => (
                format!("{} more frames", group.len()),
                format!("{} more calls push {}.", group.len(), format::bytes(bytes)),
            ),
        };
        used += bytes;
        cells.push(cell(position, label, Hue::Value).value(format::bytes(bytes)));
        stage
            .place("frames", block("frames", "", Known::Read).cells(cells.clone()))
            .touch(&format!("frames.{position}"));
        stage.place("thread", thread(used));
        stage.mark_line(calls[position].clone().or_else(|| group[0].source.clone()));
        stage.step("push", caption);
        if used > THREAD_STACK {
            stage.touch("thread.guard");
            return step!(stage, "guard" => "That is more than {stack}: the frame reaches the guard page, and the app crashes.");
        }
    }
    let Some(turns) = THREAD_STACK.checked_div(used).filter(|_| *is_cycle) else {
        return step!(stage, "deepest" => "At their deepest these calls hold {} of the {stack}.", format::bytes(used));
    };
    let mut counts = vec![turns / 4, turns / 2, turns];
    counts.retain(|count| *count > 1);
    counts.dedup();
    for count in counts {
        stage.show("thread", thread(count * used).note(format::counted(count, "turn")));
        step!(stage, "fill" => "The calls come round again before any returns: {} hold {}.", format::counted(count, "turn"), format::bytes(count * used));
    }
    stage
        .place("thread", thread(THREAD_STACK + 1).note(format::counted(turns + 1, "turn")))
        .touch("thread.guard");
    step!(stage, "guard" => "Turn {} reaches the guard page, and the app crashes.", format::count(turns + 1));
}

fn bytes_of(frames: &[StackFrame]) -> u64 {
    frames.iter().filter_map(|frame| frame.frame_bytes).map(u64::from).sum()
}

/// The stack with that many bytes in use.
fn thread(used: u64) -> BlockDraft {
    let row = |row: u64| {
        let (label, hue) = match used.saturating_sub(row * ROW_BYTES) {
            0 => ("free".into(), Hue::Padding),
            ROW_BYTES.. => ("in use".into(), Hue::Value),
            part => (format!("{} in use", format::bytes(part)), Hue::Value),
        };
        cell(row, label, hue).value(format::bytes(ROW_BYTES))
    };
    let guard = cell("guard", "guard page", Hue::Linkage).value(if used > THREAD_STACK { "hit" } else { "" });
    block("thread", format::bytes(THREAD_STACK), Known::Modelled).cells((0..ROWS).map(row)).cell(guard)
}
