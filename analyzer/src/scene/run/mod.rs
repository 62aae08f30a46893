//! Any stretch of any run. Each step is drawn anew from its [`Moment`], and what differs from the one before is
//! what the step is about.

mod caption;
mod changes;
mod instructions;
mod memory;
mod sheet;

use std::ops::Range;

use swiftscope_model::{Grain, RegionKind, Scene};

use self::sheet::Sheet;
use super::SceneBuilder;
use crate::replay::{Moment, Replay};
use crate::{Result, Subject};

const GLOBALS: &str = "globals";
const STACK: &str = "stack";
const TASK: &str = "task";
const HEAP: &str = "heap";
const TABLES: &str = "tables";
const CODE: &str = "code";
const REGISTERS: &str = "registers";
const REGIONS: [(&str, RegionKind, &str, u8); 7] = [
    (GLOBALS, RegionKind::Binary, "Globals", 0),
    (STACK, RegionKind::Stack, "Stack", 0),
    (TASK, RegionKind::Heap, "The task’s own stack", 1),
    (HEAP, RegionKind::Heap, "Heap", 1),
    (TABLES, RegionKind::Binary, "Binary", 1),
    (CODE, RegionKind::Listing, "Code", 2),
    (REGISTERS, RegionKind::Registers, "Registers", 2),
];

/// Draws those steps, of which there must be some.
pub async fn steps(
    subject: Subject<'_>,
    replay: &Replay,
    grain: Grain,
    steps: Range<usize>,
    title: &str,
) -> Result<Scene> {
    let mut stage = SceneBuilder::default();
    stage.title(title);
    let (mut tally, first) = (replay.tally_before(grain, steps.start), steps.start.saturating_sub(1));
    let whole = replay.tally_before(grain, replay.count(grain)).labelled();
    let (mut before, mut used) = (None::<(Moment, Sheet)>, Vec::new());
    for (step, now) in (first..).zip(replay.moments(subject, grain, first..steps.end)) {
        subject.job.checkpoint("Drawing", (step - first) as u64, steps.len() as u64).await;
        let mut sheet = memory::draw(&now, before.as_ref().map(|(moment, _)| moment));
        let instruction =
            (grain == Grain::Instruction).then(|| instructions::draw(&mut sheet, subject, replay, &now));
        if step >= steps.start {
            let happenings = replay.happenings(grain, step);
            happenings.iter().for_each(|happening| happening.add_to(&mut tally, &replay.trace.events));
            stage.clear();
            sheet.put_on(&mut stage, before.as_ref().map(|(_, sheet)| sheet), step > steps.start);
            for ((label, count), _) in
                tally.labelled().into_iter().zip(whole).filter(|(_, (_, all))| *all > 0)
            {
                stage.count(label, count);
            }
            stage.mark_line(now.source.clone());
            stage.output(now.output.clone());
            let told =
                caption::Told { replay, happenings, now: &now, before: before.as_ref().map(|(it, _)| it) };
            stage.step(now.stop.cause.into(), told.caption(instruction.flatten()));
            used.extend(sheet.panels.iter().map(|panel| panel.region));
        }
        before = Some((now, sheet));
    }
    for (id, kind, title, column) in REGIONS.into_iter().filter(|(id, ..)| *id == STACK || used.contains(id))
    {
        stage.region(id, kind, title, column);
    }
    stage.finish()
}
