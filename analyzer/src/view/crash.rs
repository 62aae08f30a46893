//! A crashed thread for the page, with its recursion folded.

use swiftscope_model::format::counted;
use swiftscope_model::{CrashedThread, Figure, FindingItem, FrameRun, Known, Link, ListKind, RunFrame, Unit};

use crate::analysis::crash::{Crash, CrashFrame, Run, Share};
use crate::document::{crash_summary, crash_title};

/// How many functions the picture tells apart.
const LARGEST: usize = 3;

/// More than a report lists, unless its recursion has no pattern.
const MOST_RUNS: usize = 1000;

/// The frames of a crash, and the functions that take most of its stack.
pub fn thread(crash: &Crash) -> CrashedThread {
    let mut shares = crash.frames.shares();
    shares.truncate(LARGEST);
    let frame = |frame: &CrashFrame| RunFrame {
        item: item(frame, frame.frame_bytes.map(u64::from)),
        rank: shares.iter().position(|share| share.frame.function() == frame.function()),
    };
    let run = |Run { first, turn, turns, restored }: Run<'_>| FrameRun {
        first,
        frames: turn.into_iter().map(frame).collect(),
        turns,
        restored,
    };
    let runs: Vec<_> = crash.frames.runs().take(MOST_RUNS).map(run).collect();
    let shown: u64 = runs.iter().map(|run| run.turns * run.frames.len() as u64).sum();
    let share = |share: &Share<'_>| FindingItem {
        note: Some(counted(share.count, "frame")),
        ..item(share.frame, Some(share.bytes))
    };
    let is_modelled = crash.frames.iter().any(|(_, is_restored)| is_restored);
    CrashedThread {
        title: crash_title(crash),
        summary: crash_summary(crash),
        is_overflow: crash.stack_overflow,
        stack_size: crash.stack_size,
        taken: Figure::bytes(crash.stack_bytes, if is_modelled { Known::Modelled } else { Known::Read }),
        largest: shares.iter().map(share).collect(),
        omitted: crash.frames.iter().count() as u64 - shown,
        runs,
    }
}

fn item(frame: &CrashFrame, bytes: Option<u64>) -> FindingItem {
    let unknown = |reason| Figure::unknown(Unit::Bytes, bytes, reason);
    FindingItem {
        name: frame.title(),
        module: None,
        image: frame.image.clone().filter(|_| frame.source.is_none()),
        source: frame.source.clone(),
        figure: match bytes {
            None if frame.open_image.is_none() => unknown("its image is not open"),
            None => unknown("its frame could not be read"),
            Some(_) if frame.at_least => unknown("it may have grown at run time"),
            Some(bytes) => Figure::bytes(bytes, Known::Read),
        },
        note: frame.suspended.then(|| "suspended".into()),
        link: frame.function().map(|(image, start)| Link::to(image, ListKind::Functions, start.to_string())),
    }
}
