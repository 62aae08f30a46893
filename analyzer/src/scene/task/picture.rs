//! What the async scene draws: the thread's stack, the task's slabs, and the partial functions.

use swiftscope_model::{Figure, Hue, Known, Link, RegionKind, Unit, format};

use crate::analysis::async_functions::slabs::{self, Allocator, SLAB_HEADER, Slab};
use crate::analysis::async_functions::{AsyncFunction, PartKind};
use crate::scene::parts::{self, row};
use crate::scene::{BlockDraft, SceneBuilder, block, cell};
use crate::swift::async_pointer::CONTEXT_HEADER;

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
        row(&self.code(), part)
    }

    fn code(&self) -> String {
        row("code", self.number)
    }
}

/// The stage, and the task that it shows.
pub(super) struct Picture<'s> {
    pub stage: &'s mut SceneBuilder,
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

impl<'s> Picture<'s> {
    pub fn new(stage: &'s mut SceneBuilder, context_register: String) -> Self {
        stage.region("stack", RegionKind::Stack, "Thread’s stack", 0).region(
            "slabs",
            RegionKind::Heap,
            "Task’s slabs",
            1,
        );
        stage
            .region("code", RegionKind::Binary, "Partial functions", 2)
            .count(MALLOCS, 0)
            .count(HIGH_WATER, 0);
        let job = cell("job", "running", Hue::Linkage).value("this task");
        stage.place("stack", block("runtime", "Concurrency runtime", Known::Modelled).cell(job));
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

    /// Lists those of a function's parts that the scene runs, and folds the others.
    pub fn show_code(&mut self, call: &Activation, function: &AsyncFunction, shown: &[usize]) {
        let part = |&position: &usize| {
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
            let label = cell(position, format!("part {}", position + 1), Hue::Code);
            label.value(when).margin(format!("{:04x}", part.address.0 & 0xffff)).link(link)
        };
        let count = function.parts.len();
        let code = block(&call.code(), &call.name, Known::Read).note(format::counted(count as u64, "part"));
        let others = parts::folded("rest", count - shown.len(), "part", Hue::Code);
        self.stage.place("code", code.cells(shown.iter().map(part)).cells(others));
    }

    /// Draws a slab that has just been allocated.
    pub fn show_new_slab(&mut self) {
        self.draw_slabs();
        if let Some(slab) = self.allocator.slabs.last() {
            self.stage.touch(&row("slab", slab.number)).count(MALLOCS, 1);
        }
    }

    /// The cell of the innermost context.
    fn context(&self) -> String {
        let slab = self.allocator.current();
        let position = self.calls.iter().filter(|(_, home)| *home == slab).count();
        format!("slab.{}.{position}", self.allocator.slabs.get(slab).map_or(0, |slab| slab.number))
    }

    /// Gives a call its context, which points at the cell of the part that resumes its caller.
    pub fn push(&mut self, call: Activation, resume: Option<&str>) {
        self.allocator.allocate(call.least_bytes());
        self.calls.push((call, self.allocator.current()));
        self.draw_slabs();
        let context = self.context();
        self.stage.touch(&context).count(HIGH_WATER, self.allocator.high_water - self.shown_high_water);
        self.shown_high_water = self.allocator.high_water;
        if let Some(resume) = resume {
            self.stage.point(&context, resume);
        }
    }

    /// Frees the innermost context, and takes its function's parts away unless it is the outermost.
    pub fn pop(&mut self) {
        self.clear_stack();
        self.stage.unpoint(&self.context());
        let Some((call, _)) = self.calls.pop() else { return };
        self.allocator.deallocate();
        if !self.calls.is_empty() && self.stage.has(&call.code()) {
            self.stage.remove(&call.code());
        }
        self.draw_slabs();
    }

    /// Puts a part of the innermost call on the stack, in place of the one that was there.
    pub fn run(&mut self, part: Option<usize>, frame_bytes: Option<u32>) {
        self.clear_stack();
        let Some((call, _)) = self.calls.last() else { return };
        let id = format!("frame.{}.{}", call.number, part.unwrap_or(0));
        let size = part.map(|part| {
            let size = cell("frame", format!("part {}’s frame", part + 1), Hue::Value);
            match frame_bytes {
                Some(bytes) => size.value(format::bytes(bytes.into())),
                None => size.value("unknown").known(Known::Unknown),
            }
        });
        let known = if part.is_some() { Known::Read } else { Known::Modelled };
        let frame = parts::frame(&id, &call.name, known, &self.context_register, Hue::Linkage).cells(size);
        let context = self.context();
        self.stage.show("stack", frame).point(&row(&id, "context"), &context);
        self.stage.edit(THREAD, |job| job.value = "this task".into());
        if let Some(part) = part {
            self.stage.touch(&call.part(part));
        }
        self.frame = Some(id);
    }

    fn clear_stack(&mut self) {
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
        self.allocator.slabs.iter().for_each(|slab| _ = self.stage.touch(&format!("slab.{}.1", slab.number)));
    }

    fn draw_slabs(&mut self) {
        let numbers: Vec<_> = self.allocator.slabs.iter().map(|slab| slab.number).collect();
        for gone in self.shown_slabs.iter().filter(|shown| !numbers.contains(shown)) {
            self.stage.remove(&row("slab", gone));
        }
        self.shown_slabs = numbers;
        for (position, slab) in self.allocator.slabs.iter().enumerate() {
            let calls = self.calls.iter().filter(|(_, home)| *home == position).map(|(call, _)| call);
            self.stage.place("slabs", slab_block(slab, calls));
        }
    }
}

/// Rows are known by their place, so that a context is seen to be cut from the free room, and to become it again.
fn slab_block<'a>(slab: &Slab, calls: impl Iterator<Item = &'a Activation>) -> BlockDraft {
    let mut cells = vec![cell(0, "header", Hue::Linkage).at(0).value(format::bytes(SLAB_HEADER))];
    let mut offset = SLAB_HEADER;
    for call in calls {
        let size = match call.context_bytes {
            Some(bytes) => Figure::bytes(bytes, Known::Read),
            None => Figure::unknown(Unit::Bytes, Some(call.least_bytes()), "another image states it"),
        };
        let context = cell(cells.len(), &call.name, Hue::Value).at(offset + slabs::ALLOCATION_HEADER);
        cells.push(context.value(size.to_string()).known(size.known).link(call.link.clone()));
        offset += slabs::cost(call.least_bytes());
    }
    let room = [("used before", slab.used..slab.high_water), ("never used", slab.high_water..slab.capacity)];
    for (label, range) in room.into_iter().filter(|(_, range)| !range.is_empty()) {
        let size = format::bytes(range.end - range.start);
        cells.push(cell(cells.len(), label, Hue::Padding).at(SLAB_HEADER + range.start).value(size));
    }
    let slab_block = block(&row("slab", slab.number), format!("Slab {}", slab.number), Known::Modelled);
    slab_block.note(format::bytes(SLAB_HEADER + slab.capacity)).cells(cells)
}
