//! Functions as a list, ranked by their frames and their call sites.

mod awaits;
mod closures;
mod detail;
mod sites;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use swiftscope_model::{Figure, Known, Row, Unit, format};

pub(super) use detail::{detail, table};

use super::{Listing, no_row};
use crate::analysis::frames::{LARGE_FRAME, THREAD_STACK};
use crate::analysis::functions::{self, Counted, Function, FunctionName, Functions};
use crate::code::{Frame, Growth, Undecodable};
use crate::image::Address;
use crate::{Result, Subject};

/// The sizes of stacks, and whose they are.
const STACKS: [(u64, &str); 3] = [
    (THREAD_STACK, "a secondary thread"),
    (1 << 20, "the main thread on iOS"),
    (8 << 20, "the main thread on macOS and Linux"),
];

const FRAME: usize = 0;
const ASYNC_CONTEXT: usize = 1;
/// The columns after those two.
const COUNTED: [Counted; 9] = [
    Counted::Direct,
    Counted::Table,
    Counted::Message,
    Counted::Closure,
    Counted::Unclassified,
    Counted::Retain,
    Counted::Release,
    Counted::Allocation,
    Counted::Cast,
];

static COLUMNS: [(&str, &str); 2 + COUNTED.len()] = {
    let mut columns = [("frame", "Frame"); 2 + COUNTED.len()];
    columns[ASYNC_CONTEXT] = ("async_context", "Async context");
    let mut index = 0;
    while index < COUNTED.len() {
        columns[2 + index] = COUNTED[index].names();
        index += 1;
    }
    columns
};

pub(super) struct FunctionList<'a> {
    subject: Subject<'a>,
    functions: Rc<Functions>,
    contexts: Rc<FxHashMap<Address, u32>>,
}

pub(super) async fn listing(subject: Subject<'_>) -> FunctionList<'_> {
    let functions = functions::functions(subject).await;
    FunctionList { subject, functions, contexts: functions::async_context_sizes(subject).await }
}

impl FunctionList<'_> {
    fn context_bytes(&self, index: usize) -> Option<u32> {
        self.contexts.get(&self.functions.bounds.range(index).start).copied()
    }
}

impl Listing for FunctionList<'_> {
    fn columns(&self) -> &'static [(&'static str, &'static str)] {
        &COLUMNS
    }

    fn filters(&self) -> &'static [(&'static str, &'static str)] {
        &[
            ("large", "Frame of 4 KiB or more"),
            ("dynamic", "Frame grows"),
            ("async", "Async"),
            ("unknown", "Not decoded"),
        ]
    }

    fn notes(&self) -> Vec<String> {
        let mut notes = vec![
            "A secondary thread has 512 KiB of stack; the main thread has 1 MiB on iOS, and 8 MiB on macOS and Linux.".into(),
            "Calls are counted as sites in the code, not as executions.".into(),
        ];
        if !self.subject.image.arch.is_arm() {
            notes.push("A frame includes the 8 bytes of its return address.".into());
        }
        notes
    }

    fn count(&self) -> usize {
        self.functions.all.len()
    }

    fn rank(&self, index: usize, column: usize) -> u64 {
        let function = &self.functions.all[index];
        u64::from(match column {
            FRAME => function.frame.map_or(0, |frame| frame.bytes),
            ASYNC_CONTEXT => self.context_bytes(index).unwrap_or(0),
            _ => function.calls[COUNTED[column - 2]],
        })
    }

    fn passes(&self, index: usize, filter: &str) -> bool {
        let frame = self.functions.all[index].frame;
        match filter {
            "large" => frame.is_ok_and(|frame| frame.bytes >= LARGE_FRAME),
            "dynamic" => frame.is_ok_and(|frame| frame.growth != Growth::None),
            "async" => self.context_bytes(index).is_some(),
            "unknown" => frame.is_err(),
            _ => true,
        }
    }

    fn row(&self, index: usize) -> Row {
        let (function, address) = (&self.functions.all[index], self.functions.bounds.range(index).start);
        let name = FunctionName::at(self.subject, address);
        let context = self.context_bytes(index);
        let mut figures =
            vec![frame_figure(function.frame), Figure::bytes(context.unwrap_or(0).into(), Known::Read)];
        figures.extend(COUNTED.map(|kind| match function.frame {
            Ok(_) => Figure::count(function.calls[kind].into(), Known::Read),
            Err(reason) => Figure::unknown(Unit::Count, None, reason.to_string()),
        }));
        let mut tags = tags(function);
        tags.extend(context.map(|_| "async".into()));
        Row {
            id: address.to_string(),
            title: name.title(),
            module: name.module().map(Into::into),
            tags,
            figures,
        }
    }
}

fn tags(function: &Function) -> Vec<String> {
    let frame = match function.frame {
        Ok(frame) => frame,
        Err(Undecodable::JumpTable) => return vec!["jump table".into()],
        Err(_) => return vec!["not decoded".into()],
    };
    let (smallest, _) = STACKS[0];
    let tags = [
        (frame.bytes >= LARGE_FRAME)
            .then(|| format!("{} of {}", share(frame.bytes, smallest), format::bytes(smallest))),
        (frame.growth == Growth::RunTime).then(|| "run-time size".into()),
        (frame.growth == Growth::Constant).then(|| "grows".into()),
        function.is_outlined.then(|| "outlined".into()),
    ];
    tags.into_iter().flatten().collect()
}

fn share(bytes: u32, stack: u64) -> String {
    match f64::from(bytes) * 100.0 / stack as f64 {
        0.0 => "0%".into(),
        ..0.1 => "under 0.1%".into(),
        percent => format!("{percent:.1}%"),
    }
}

/// The fixed frame, which is only a lower bound if the function takes more later.
fn frame_figure(frame: std::result::Result<Frame, Undecodable>) -> Figure {
    match frame {
        Ok(Frame { bytes, growth: Growth::RunTime, .. }) => Figure::unknown(
            Unit::Bytes,
            Some(bytes.into()),
            "it also takes room whose size is known only at run time",
        ),
        Ok(frame) => Figure::bytes(frame.bytes.into(), Known::Read),
        Err(reason) => Figure::unknown(Unit::Bytes, None, reason.to_string()),
    }
}

/// The position of the function that holds the address in a row's id.
async fn position(subject: Subject<'_>, id: &str) -> Result<usize> {
    let bounds = subject.bounds().await;
    Address::parse(id).and_then(|address| bounds.containing(address)).ok_or_else(|| no_row(id))
}
