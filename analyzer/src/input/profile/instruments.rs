//! The XML that `xctrace export` writes of a table with call stacks.
//!
//! An element stands once with an `id`, and after that only as a `ref`. So the distinct frames and stacks must be
//! kept to the end, though not the samples.

use std::collections::VecDeque;
use std::io::{Read, Take};
use std::ops::Range;

use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};
use rustc_hash::FxHashMap;

use super::{Batch, Census, Frame, Input, Load, Module, Parser, ProfileError, Result, hexadecimal, limits};

/// Rows are in order of time, so only the cores that were sampled at one moment share a time.
const RECENT_TIMES: usize = 256;

/// References let a few bytes stand for a deep stack.
const MOST_FRAMES_IN_BATCH: usize = 1 << 20;

pub(super) struct Export {
    xml: quick_xml::Reader<Take<Input>>,
    buffer: Vec<u8>,
    table: Table,
    depth: usize,
}

/// What rows refer to, by id.
#[derive(Default)]
struct Table {
    times: VecDeque<(u64, u64)>,
    threads: FxHashMap<u64, Thread>,
    modules: FxHashMap<u64, usize>,
    frames: FxHashMap<u64, u32>,
    /// Ranges of `stacked`.
    stacks: FxHashMap<u64, Range<u32>>,
    stacked: Vec<u32>,
    row: Row,
}

#[derive(Default)]
struct Thread {
    name: String,
    id: Option<u64>,
}

#[derive(Default)]
struct Row {
    time: Option<u64>,
    thread: Option<u64>,
    stack: Range<u32>,
    /// The ids of its stack: a `tagged-backtrace` can have a `backtrace` inside.
    stack_ids: Vec<u64>,
    /// What the next text is.
    expected: Option<Text>,
}

enum Text {
    Time(u64),
    ThreadId,
}

impl Export {
    pub fn new(input: Input) -> Self {
        let xml = quick_xml::Reader::from_reader(input.take(0));
        Self { xml, buffer: Vec::new(), table: Table::default(), depth: 0 }
    }
}

impl Parser for Export {
    fn fill(&mut self, batch: &mut Batch, census: &mut Census, until: u64) -> Result<bool> {
        const DEEPEST: usize = 64;
        loop {
            self.buffer.clear();
            self.xml.get_mut().set_limit(limits::PROFILE_LINE_BYTES);
            let event = self.xml.read_event_into(&mut self.buffer);
            if self.xml.get_ref().limit() == 0 {
                return Err(ProfileError::LongLine);
            }
            match event.map_err(damaged)? {
                Event::Start(_) if self.depth == DEEPEST => {
                    return Err(damaged("its elements nest too deep"));
                }
                Event::Start(element) => {
                    self.depth += 1;
                    self.table.enter(&element, batch)?;
                }
                Event::Empty(element) => self.table.enter(&element, batch)?,
                Event::Text(text) => self.table.read_text(&text),
                Event::End(element) => {
                    self.depth = self.depth.saturating_sub(1);
                    if element.name().0 == "row" {
                        self.table.end_row(batch, census)?;
                    }
                }
                Event::Eof if self.depth > 0 => return Err(damaged("it ends within an element")),
                Event::Eof if self.table.stacks.is_empty() => return Err(ProfileError::OtherTable),
                Event::Eof => return Ok(false),
                _ => {}
            }
            // A frame is whole only once its `binary` has been read.
            let is_between_rows = self.table.row.stack.is_empty();
            if is_between_rows && (self.position() > until || batch.depth() > MOST_FRAMES_IN_BATCH) {
                return Ok(true);
            }
        }
    }

    fn position(&self) -> u64 {
        self.xml.buffer_position()
    }
}

impl Table {
    fn enter(&mut self, element: &BytesStart<'_>, batch: &mut Batch) -> Result<()> {
        let text = |key| attribute(element, key);
        let number = |key| element.try_get_attribute(key).ok()??.value.parse::<u64>().ok();
        let missing = || damaged(format!("a {} refers to none before it", element.name().0));
        let row = &mut self.row;
        match element.name().0 {
            "sample-time" => match number("ref") {
                Some(id) => {
                    row.time = self.times.iter().find(|it| it.0 == id).or(self.times.front()).map(|it| it.1)
                }
                None => row.expected = number("id").map(Text::Time),
            },
            "thread" => {
                row.thread = number("ref").or_else(|| number("id"));
                if let Some(id) = number("id") {
                    // As in `Main Thread  0x8480c1 (App, pid: 49374)`.
                    let label = text("fmt").unwrap_or_default();
                    let name = label.split(" 0x").next().unwrap_or_default().trim().into();
                    self.threads.insert(id, Thread { name, id: None });
                }
            }
            "tid" => row.expected = Some(Text::ThreadId),
            "backtrace" | "tagged-backtrace" => match number("ref") {
                Some(id) => row.stack = self.stacks.get(&id).ok_or_else(missing)?.clone(),
                None => {
                    row.stack = self.stacked.len() as u32..self.stacked.len() as u32;
                    row.stack_ids.extend(number("id").filter(|_| row.stack_ids.len() < 2));
                }
            },
            "frame" => {
                let frame = match number("ref") {
                    Some(id) => *self.frames.get(&id).ok_or_else(missing)?,
                    None => {
                        let address = text("addr").as_deref().and_then(hexadecimal);
                        let name = text("name").filter(|name| !name.starts_with("0x")).map(Into::into);
                        let frame = batch.add_frame(Frame { address, name, ..Frame::default() });
                        self.frames.extend(number("id").map(|id| (id, frame)));
                        frame
                    }
                };
                self.stacked.push(frame);
                row.stack.end = self.stacked.len() as u32;
            }
            "binary" => {
                let module = match number("ref") {
                    Some(id) => *self.modules.get(&id).ok_or_else(missing)?,
                    None => {
                        self.modules.extend(number("id").map(|id| (id, batch.modules.len())));
                        batch.modules.push(Module {
                            path: text("path").or_else(|| text("name")).unwrap_or_default(),
                            uuid: text("UUID").map(|uuid| uuid.to_uppercase()),
                            loads: Vec::from_iter(
                                text("load-addr").as_deref().and_then(hexadecimal).map(Load::Header),
                            ),
                        });
                        batch.modules.len() - 1
                    }
                };
                if let Some(frame) = batch.frames[batch.old_frames..].last_mut() {
                    frame.module = Some(module);
                }
            }
            _ => return Ok(()),
        }
        let distinct = batch.frames.len() + batch.modules.len() + self.threads.len() + self.stacks.len();
        match (distinct > limits::PROFILE_DEFINITIONS, self.stacked.len() > limits::PROFILE_FRAMES) {
            (true, _) => {
                Err(ProfileError::TooMany(limits::PROFILE_DEFINITIONS, "distinct frames and stacks"))
            }
            (_, true) => Err(ProfileError::TooMany(limits::PROFILE_FRAMES, "frames in its distinct stacks")),
            _ => Ok(()),
        }
    }

    fn read_text(&mut self, text: &str) {
        match (self.row.expected.take(), text.trim().parse::<u64>()) {
            (Some(Text::Time(id)), Ok(nanoseconds)) => {
                self.row.time = Some(nanoseconds / 1000);
                self.times.push_front((id, nanoseconds / 1000));
                self.times.truncate(RECENT_TIMES);
            }
            (Some(Text::ThreadId), Ok(id)) => {
                if let Some(thread) = self.row.thread.and_then(|thread| self.threads.get_mut(&thread)) {
                    thread.id = Some(id);
                }
            }
            _ => {}
        }
    }

    fn end_row(&mut self, batch: &mut Batch, census: &mut Census) -> Result<()> {
        let Row { time, thread, stack, stack_ids, .. } = std::mem::take(&mut self.row);
        self.stacks.extend(stack_ids.into_iter().map(|id| (id, stack.clone())));
        let (name, id) =
            thread.and_then(|it| self.threads.get(&it)).map_or(("", None), |it| (&it.name, it.id));
        if stack.len() > limits::PROFILE_STACK_FRAMES {
            return Err(ProfileError::TooMany(limits::PROFILE_STACK_FRAMES, "frames in one stack"));
        }
        // Instruments leaves a row without a stack out of its own call tree too.
        if !stack.is_empty() && census.admit(name.as_bytes(), id, time, 1)? {
            self.stacked[stack.start as usize..stack.end as usize]
                .iter()
                .for_each(|frame| batch.push(*frame));
            batch.end_stack(1);
        }
        Ok(())
    }
}

fn attribute(element: &BytesStart<'_>, key: &str) -> Option<String> {
    Some(element.try_get_attribute(key).ok()??.normalized_value(XmlVersion::Implicit1_0).ok()?.into())
}

fn damaged(cause: impl ToString) -> ProfileError {
    ProfileError::Damaged(swiftscope_model::format::shorten(&cause.to_string(), 200).into())
}
