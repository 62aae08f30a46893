//! What the async scene draws: the thread's stack, the task's slabs, and the partial functions.

use swiftscope_model::{Cell, Emphasis, Figure, Hue, Known, Link, RegionKind, Unit, format};

use crate::analysis::async_functions::slabs::{self, Allocator, SLAB_HEADER, Slab};
use crate::analysis::async_functions::{AsyncFunction, PartKind};
use crate::scene::{CellExt, SceneBuilder, cell};
use crate::swift::async_pointer::CONTEXT_HEADER;

const STACK: &str = "stack";
const SLABS: &str = "slabs";
const CODE: &str = "code";
const THREAD: &str = "runtime.job";
const MALLOCS: &str = "Slabs from malloc";
const HIGH_WATER: &str = "High-water mark in bytes";

/// One call of an async function, whose context is live.
#[derive(Clone)]
pub(super) struct Activation {
    /// Tells its blocks from those of other calls.
    pub number: usize,
    pub name: String,
    /// None for a function of another image, or one that is chosen at run time.
    pub context_bytes: Option<u64>,
    pub link: Option<Link>,
}

impl Activation {
    /// The size of its context, or the least that any context takes.
    pub fn least_bytes(&self) -> u64 {
        self.context_bytes.unwrap_or(CONTEXT_HEADER.into())
    }

    pub fn part(&self, part: usize) -> String {
        format!("code.{}.{part}", self.number)
    }

    fn code(&self) -> String {
        format!("code.{}", self.number)
    }
}

/// The stage, and the task that it shows.
pub(super) struct Picture {
    pub stage: SceneBuilder,
    pub allocator: Allocator,
    /// Whether some callee has not been followed, and so may take more than is counted.
    pub is_lower_bound: bool,
    /// The live calls from the outermost, each with the position of its slab.
    calls: Vec<(Activation, usize)>,
    /// The block of the one partial function on the stack.
    frame: Option<String>,
    context_register: String,
    shown_slabs: Vec<u64>,
    shown_high_water: u64,
}

impl Picture {
    pub fn new(mut stage: SceneBuilder, context_register: String) -> Self {
        stage.region(STACK, RegionKind::Stack, "Thread’s stack", 0);
        stage.region(SLABS, RegionKind::Heap, "Task’s slabs", 1);
        stage.region(CODE, RegionKind::Binary, "Partial functions", 2);
        let job = cell(THREAD, "running", Hue::Linkage).value("this task").known(Known::Modelled);
        stage.block("runtime", STACK, "Concurrency runtime", [job]).known = Known::Modelled;
        stage.count(MALLOCS, 0);
        stage.count(HIGH_WATER, 0);
        Self {
            stage,
            allocator: Allocator::default(),
            is_lower_bound: false,
            calls: Vec::new(),
            frame: None,
            context_register,
            shown_slabs: Vec::new(),
            shown_high_water: 0,
        }
    }

    /// How many calls are live.
    pub fn depth(&self) -> usize {
        self.calls.len()
    }

    /// Lists those of a function's parts that the scene runs.
    pub fn show_code(&mut self, call: &Activation, function: &AsyncFunction, shown: &[usize]) {
        let part_cell = |&position: &usize| {
            let part = &function.parts[position];
            let when = match part.kind {
                PartKind::Entry => "entry",
                PartKind::AfterAwait => "after await",
                PartKind::AfterSuspension => "after hop",
            };
            let link = call
                .link
                .as_ref()
                .map(|own| Link::to(own.item.image, own.item.kind, part.address.to_string()));
            let label = cell(call.part(position), format!("part {}", position + 1), Hue::Code);
            label.value(when).margin(format!("{:04x}", part.address.0 & 0xffff)).link(link)
        };
        let block = self.stage.block(&call.code(), CODE, &call.name, shown.iter().map(part_cell));
        block.note = format::counted(function.parts.len() as u64, "part");
    }

    /// Draws a slab that has just been allocated.
    pub fn show_new_slab(&mut self) {
        self.draw_slabs();
        self.stage.count(MALLOCS, 1);
        if let Some(slab) = self.allocator.slabs.last() {
            self.stage.touch(&slab_id(slab.number));
        }
    }

    /// The cell of the innermost context.
    fn context(&self) -> String {
        let slab = self.allocator.current();
        let row = self.calls.iter().filter(|(_, home)| *home == slab).count();
        row_id(self.allocator.slabs.get(slab).map_or(0, |slab| slab.number), row)
    }

    /// Gives a call its context, which points at the cell of the part that resumes its caller.
    pub fn push(&mut self, call: Activation, resume: Option<&str>) {
        self.allocator.allocate(call.least_bytes());
        self.calls.push((call, self.allocator.current()));
        self.draw_slabs();
        let context = self.context();
        self.stage.touch(&context);
        if let Some(resume) = resume {
            self.stage.point(&context, resume);
        }
        self.stage.count(HIGH_WATER, self.allocator.high_water - self.shown_high_water);
        self.shown_high_water = self.allocator.high_water;
    }

    /// Frees the innermost context, and takes its function's parts away unless it is the outermost.
    pub fn pop(&mut self) {
        self.stage.unpoint(&self.context());
        let Some((call, _)) = self.calls.pop() else { return };
        self.allocator.deallocate();
        if !self.calls.is_empty() {
            self.stage.remove(&call.code());
        }
        self.draw_slabs();
    }

    /// Puts a part of the innermost call on the stack, in place of the one that was there.
    pub fn run(&mut self, part: Option<usize>, frame_bytes: Option<u32>) {
        self.clear_stack();
        let Some((call, _)) = self.calls.last() else { return };
        let id = format!("frame.{}.{}", call.number, part.unwrap_or(0));
        let register = format!("{id}.context");
        let running = part.map(|part| {
            let size = frame_bytes.map_or("unknown".into(), |bytes| format::bytes(bytes.into()));
            let known = if frame_bytes.is_some() { Known::Read } else { Known::Unknown };
            cell(format!("{id}.frame"), format!("part {}’s frame", part + 1), Hue::Value)
                .value(size)
                .known(known)
        });
        let context = cell(&register, "context", Hue::Linkage).margin(&self.context_register);
        let block = self.stage.block(&id, STACK, &call.name, running.into_iter().chain([context]));
        block.emphasis = Emphasis::Active;
        block.known = if part.is_some() { Known::Read } else { Known::Modelled };
        self.stage.point(&register, &self.context());
        if let Some(part) = part {
            self.stage.touch(&call.part(part));
        }
        if let Some(job) = self.stage.cell_mut(THREAD) {
            job.value = "this task".into();
        }
        self.frame = Some(id);
    }

    /// Takes the partial function off the stack.
    pub fn clear_stack(&mut self) {
        if let Some(frame) = self.frame.take() {
            self.stage.remove(&frame);
        }
    }

    /// Gives the thread to other work.
    pub fn free_thread(&mut self) {
        self.clear_stack();
        self.stage.set(THREAD, "other work");
    }

    /// Marks the room that has been used and given back, once no context is live.
    pub fn touch_freed(&mut self) {
        for slab in &self.allocator.slabs {
            self.stage.touch(&row_id(slab.number, 1));
        }
    }

    fn draw_slabs(&mut self) {
        let numbers: Vec<_> = self.allocator.slabs.iter().map(|slab| slab.number).collect();
        for gone in self.shown_slabs.iter().filter(|shown| !numbers.contains(shown)) {
            self.stage.remove(&slab_id(*gone));
        }
        self.shown_slabs = numbers;
        for (position, slab) in self.allocator.slabs.iter().enumerate() {
            let calls = self.calls.iter().filter(|(_, home)| *home == position).map(|(call, _)| call);
            let title = format!("Slab {}", slab.number);
            let block = self.stage.block(&slab_id(slab.number), SLABS, title, slab_cells(slab, calls));
            (block.note, block.known) = (format::bytes(SLAB_HEADER + slab.capacity), Known::Modelled);
        }
    }
}

fn slab_id(number: u64) -> String {
    format!("slab.{number}")
}

/// Rows are known by their place, so that a context is seen to be cut from the free room, and to become it again.
fn row_id(slab: u64, row: usize) -> String {
    format!("{}.{row}", slab_id(slab))
}

fn slab_cells<'a>(slab: &Slab, calls: impl Iterator<Item = &'a Activation>) -> Vec<Cell> {
    let row = |label: &str, hue, offset, size: String, known| {
        cell("", label, hue).at(offset).value(size).known(known)
    };
    let mut cells = vec![row("header", Hue::Linkage, 0, format::bytes(SLAB_HEADER), Known::Modelled)];
    let mut offset = SLAB_HEADER;
    for call in calls {
        let size = match call.context_bytes {
            Some(bytes) => Figure::bytes(bytes, Known::Read),
            None => Figure::unknown(Unit::Bytes, Some(call.least_bytes()), "another image states it"),
        };
        let start = offset + slabs::ALLOCATION_HEADER;
        cells.push(row(&call.name, Hue::Value, start, size.to_string(), size.known).link(call.link.clone()));
        offset += slabs::cost(call.least_bytes());
    }
    let room = [("used before", slab.used..slab.high_water), ("never used", slab.high_water..slab.capacity)];
    cells.extend(room.into_iter().filter(|(_, range)| !range.is_empty()).map(|(label, range)| {
        row(
            label,
            Hue::Padding,
            SLAB_HEADER + range.start,
            format::bytes(range.end - range.start),
            Known::Modelled,
        )
    }));
    cells
        .into_iter()
        .enumerate()
        .map(|(index, cell)| Cell { id: row_id(slab.number, index), ..cell })
        .collect()
}
