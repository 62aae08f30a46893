//! What `crash` says. Each table has at most `limit` rows.

use swiftscope_model::format::{bytes, code, count, counted};

use super::Column::{Name, Number};
use super::{Block, Document};
use crate::analysis::crash::{Crash, CrashFrame, Share};

/// Whether the stack ran out, what took it, and the thread's frames.
pub fn crash(crash: &Crash, limit: usize) -> Document {
    let mut document = Document(vec![Block::Title(crash_title(crash))]);
    document.say(crash_summary(crash));

    let shares = crash.frames.shares();
    if !shares.is_empty() {
        document.heading("What takes the stack");
    }
    let row = |Share { frame, count: frames, bytes: total }: &Share<'_>| {
        [size(*total, frame), count(*frames), frame_size(frame), frame.title(), line_of(frame)]
    };
    let columns = [Number("Total"), Number("Frames"), Number("Each"), Name("Function"), Name("Line")];
    document.table(columns, shares.iter().map(row), limit, shares.len());

    document.heading("Frames, the innermost first");
    let (mut rows, mut frames) = (Vec::new(), crash.frames.iter().zip(0..).peekable());
    while let Some(((frame, is_restored), number)) = frames.next() {
        rows.push(match is_restored {
            false => [
                count(number),
                frame_size(frame),
                frame.image.clone().unwrap_or_default(),
                frame.title(),
                line_of(frame),
            ],
            true => {
                let more =
                    1 + std::iter::from_fn(|| frames.next_if(|((_, is_restored), _)| *is_restored)).count();
                let note = format!("{} of the same recursion", counted(more as u64, "more frame"));
                ["…".into(), String::new(), String::new(), note, String::new()]
            }
        });
    }
    let (columns, total) =
        ([Number("Frame"), Number("Size"), Name("Image"), Name("Function"), Name("Line")], rows.len());
    document.table(columns, rows.into_iter(), limit, total);
    document
}

/// Whether the stack ran out.
pub fn crash_title(crash: &Crash) -> String {
    let exception = crash.exception.as_deref().map_or("an unknown exception".into(), code);
    match crash.stack_overflow {
        true => format!("Stack overflow in thread {}", crash.thread),
        false => format!("No stack overflow: thread {} ended with {exception}", crash.thread),
    }
}

/// Where it did, how much of it the app took, and what is in doubt.
pub fn crash_summary(crash: &Crash) -> String {
    let frames = |test: fn(&CrashFrame, bool) -> bool| {
        crash.frames.iter().filter(|(frame, is_restored)| test(frame, *is_restored)).count() as u64
    };
    let mut sentences = Vec::new();
    if let Some((innermost, _)) = crash.frames.iter().next().filter(|_| crash.stack_overflow) {
        let stack =
            crash.stack_size.map_or("The stack".into(), |size| format!("The stack of {}", bytes(size)));
        sentences.push(format!("{stack} ran out in {}.", code(&innermost.title())));
    }
    let known = counted(frames(|frame, _| frame.frame_bytes.is_some()), "frame");
    sentences.push(format!("The app accounts for {} in {known}.", bytes(crash.stack_bytes)));
    let doubts = [
        (frames(|_, is_restored| is_restored), "Elided by the report, and taken to repeat the turn before"),
        (frames(|frame, _| frame.at_least), "May have grown at run time"),
        (frames(|frame, _| frame.frame_bytes.is_none()), "Of unknown size, as those of other images are"),
        (crash.missing_frames, "Not in the report"),
    ];
    let doubts = doubts.into_iter().filter(|(frames, _)| *frames > 0);
    sentences.extend(doubts.map(|(frames, doubt)| format!("{doubt}: {}.", counted(frames, "frame"))));
    sentences.join(" ")
}

fn size(value: u64, frame: &CrashFrame) -> String {
    format!("{}{}", if frame.at_least { "≥ " } else { "" }, bytes(value))
}

fn frame_size(frame: &CrashFrame) -> String {
    match frame.frame_bytes {
        _ if frame.suspended => "suspended".into(),
        Some(value) => size(value.into(), frame),
        None => "unknown".into(),
    }
}

fn line_of(frame: &CrashFrame) -> String {
    frame.source.as_ref().map(ToString::to_string).unwrap_or_default()
}
