//! Draws the chain of frames as it stands, with the running function's code and registers.

use swiftscope_model::{Cell, Hue, Known, format};

use super::activation::Activation;
use crate::analysis::frames::{Purpose, Slot, Use};
use crate::code::{Growth, Machine, Register};
use crate::scene::naming::fitted;
use crate::scene::{CellExt, SceneBuilder, cell, folded};

pub(super) const CODE: &str = "code";
pub(super) const REGISTERS: &str = "registers";
pub(super) const STACK: &str = "stack";
/// The cell that stands for the whole frame of the first caller.
pub(super) const CALLER: &str = "caller-frame";

const VISIBLE_ROWS: usize = 9;
/// How many rows stay above the running one when the listing scrolls.
const ROWS_ABOVE: usize = 2;
const MOST_ARGUMENTS: usize = 6;
/// How many callers' frames are drawn, each as one cell.
const MOST_CALLERS: usize = 3;
const LONGEST_TITLE: usize = 26;
const LONGEST_LABEL: usize = 22;

/// A frame that is on the stack.
pub(super) struct Live<'s, 'a> {
    pub activation: &'s Activation<'a>,
    pub depth: usize,
    /// Its top, from the top of the first frame, unless a frame above has grown by an unknown amount.
    pub top: Option<i64>,
    /// The bottom of its fixed part as far as that is reserved, from its top.
    pub bottom: i32,
    /// What it has taken since, and the size of that if it is a constant.
    pub grown: Option<(Growth, Option<u32>)>,
    /// What each slot is said to hold.
    pub contents: Vec<String>,
    pub is_linked: bool,
    /// Whether the argument registers still hold the arguments.
    pub has_arguments: bool,
    /// Whether a call has overwritten the register that held the return address.
    pub has_called: bool,
    pub first_row: usize,
}

impl<'s, 'a> Live<'s, 'a> {
    pub fn new(activation: &'s Activation<'a>, depth: usize, top: Option<i64>, machine: &Machine) -> Self {
        let contents = vec![String::new(); activation.slots.len()];
        let bottom = -(machine.return_address_bytes() as i32);
        Self {
            activation,
            depth,
            top,
            bottom,
            grown: None,
            contents,
            is_linked: false,
            has_arguments: true,
            has_called: false,
            first_row: 0,
        }
    }

    pub fn slot_id(&self, slot: usize) -> String {
        format!("frame{}-slot{slot}", self.depth)
    }

    pub fn grown_id(&self) -> String {
        format!("frame{}-grown", self.depth)
    }

    pub fn block_id(&self) -> String {
        format!("frame{}", self.depth)
    }

    fn folded_id(&self) -> String {
        format!("frame{}-whole", self.depth)
    }

    pub fn row_id(&self, row: usize) -> String {
        format!("code{}-row{row}", self.depth)
    }

    /// The bytes that it has now, without any of an unknown size.
    pub fn bytes(&self) -> u64 {
        u64::from(self.bottom.unsigned_abs())
            + u64::from(self.grown.and_then(|(_, bytes)| bytes).unwrap_or(0))
    }

    /// The stack pointer, from the top of the first frame.
    pub fn stack_pointer(&self) -> Option<i64> {
        self.top.filter(|_| !matches!(self.grown, Some((_, None)))).map(|top| top - self.bytes() as i64)
    }

    /// The slot of its frame record.
    pub fn record(&self) -> Option<usize> {
        self.activation.slots.iter().position(|slot| matches!(slot.used_for, Use::CallerFrame))
    }

    /// Scrolls the listing only if those rows are not in view.
    pub fn reveal(&mut self, first: usize, last: usize) {
        if first < self.first_row || last >= self.first_row + VISIBLE_ROWS {
            let last_page = self.activation.listing.rows.len().saturating_sub(VISIBLE_ROWS);
            self.first_row =
                first.saturating_sub(ROWS_ABOVE).max((last + 1).saturating_sub(VISIBLE_ROWS)).min(last_page);
        }
    }

    fn margin(&self, offset: i64) -> String {
        self.top.map(|top| offset_text(top + offset)).unwrap_or_default()
    }

    fn title(&self) -> String {
        fitted(&self.activation.title, LONGEST_TITLE)
    }

    fn size(&self) -> String {
        let more = if matches!(self.grown, Some((_, None))) { " + ?" } else { "" };
        format!("{}{more}", format::bytes(self.bytes()))
    }

    fn slot_cell(&self, position: usize, slot: &Slot, machine: &Machine) -> Cell {
        let (hue, label) = match &slot.used_for {
            Use::ReturnAddress => (Hue::Code, slot.label(machine)),
            Use::Locals(_) => (Hue::Value, slot.label(machine)),
            Use::Unnamed if slot.bytes < 16 => (Hue::Padding, slot.label(machine)),
            Use::Unnamed if self.activation.has_locals() => (Hue::Value, "other values".into()),
            Use::Unnamed => (Hue::Value, "locals, spills".into()),
            _ => (Hue::Linkage, slot.label(machine)),
        };
        let offset = slot.offset.max(self.bottom);
        cell(self.slot_id(position), format::shorten(&label, LONGEST_LABEL), hue)
            .margin(self.margin(offset.into()))
            .bytes(slot.top().abs_diff(offset).into())
            .value(format::shorten(&self.contents[position], LONGEST_LABEL))
    }

    fn cells(&self, machine: &Machine) -> Vec<Cell> {
        let slots = self.activation.slots.iter().enumerate().filter(|(_, slot)| slot.top() > self.bottom);
        let mut cells: Vec<_> =
            slots.map(|(position, slot)| self.slot_cell(position, slot, machine)).collect();
        cells.extend(self.grown.map(|(_, bytes)| {
            match bytes {
                Some(bytes) => cell(self.grown_id(), "taken later", Hue::Value)
                    .bytes(bytes.into())
                    .margin(self.margin(-(self.bytes() as i64))),
                None => cell(self.grown_id(), "run-time size", Hue::Value).known(Known::Unknown),
            }
        }));
        cells
    }
}

pub(super) fn register_id(register: Register) -> String {
    format!("register{}", register.0)
}

pub(super) fn argument_id(position: usize) -> String {
    format!("argument{position}")
}

fn offset_text(offset: i64) -> String {
    offset.to_string().replace('-', "−")
}

/// Redraws everything. `running` is the function whose code is on show, and is not among `stack` once it has left.
pub(super) fn draw(
    builder: &mut SceneBuilder,
    stack: &[Live<'_, '_>],
    running: &Live<'_, '_>,
    is_on_stack: bool,
    machine: &Machine,
) {
    builder.clear();
    let listing = &running.activation.listing;
    let rows = listing.rows.iter().enumerate().skip(running.first_row).take(VISIBLE_ROWS);
    let rows = rows.map(|(position, row)| {
        cell(running.row_id(position), &row.text, Hue::Code)
            .margin(listing.margin(row))
            .link(row.link.clone())
    });
    builder.block(&format!("code{}", running.depth), CODE, running.title(), rows);

    // Each register or saved frame pointer leads to the cell that was drawn last before it.
    let (mut lowest, mut record) = (CALLER.to_owned(), (CALLER.to_owned(), None));
    builder.block("caller", STACK, "", [cell(CALLER, "caller’s frame", Hue::Linkage)]);
    let hidden = stack.len().saturating_sub(MOST_CALLERS);
    if hidden > 0 {
        builder.block("callers", STACK, "", [folded("callers-frames", hidden, "frame", Hue::Linkage)]);
        record.0 = "callers-frames".into();
    }
    for live in stack[hidden..].iter().filter(|live| live.bytes() > 0 || live.grown.is_some()) {
        let whole = cell(live.folded_id(), live.title(), Hue::Linkage).bytes(live.bytes());
        builder.block(
            &live.block_id(),
            STACK,
            "",
            [whole.margin(live.stack_pointer().map(offset_text).unwrap_or_default())],
        );
        lowest = live.folded_id();
        if let Some(slot) = live.record().filter(|_| live.is_linked) {
            record =
                (live.folded_id(), live.top.map(|top| top + i64::from(live.activation.slots[slot].offset)));
        }
    }
    let cells = running.cells(machine);
    if let Some(last) = cells.last().filter(|_| is_on_stack) {
        lowest = last.id.clone();
        builder.block(&running.block_id(), STACK, running.title(), cells).note = running.size();
    }
    if let Some(slot) = running.record().filter(|_| running.is_linked && is_on_stack) {
        record = (
            running.slot_id(slot),
            running.top.map(|top| top + i64::from(running.activation.slots[slot].offset)),
        );
    }

    let register = |register, hue| cell(register_id(register), machine.name(register), hue);
    let stack_pointer = if is_on_stack { running.stack_pointer() } else { running.top };
    let held = if running.has_called { "overwritten" } else { "return address" };
    let mut cells: Vec<_> =
        machine.link.map(|link| register(link, Hue::Code).value(held)).into_iter().collect();
    cells.push(
        register(machine.frame_pointer, Hue::Linkage).value(record.1.map_or("caller’s".into(), offset_text)),
    );
    cells.push(match stack_pointer {
        Some(offset) => register(Register::STACK, Hue::Linkage).value(offset_text(offset)),
        None => register(Register::STACK, Hue::Linkage).value("unknown").known(Known::Unknown),
    });
    builder.block("pointers", REGISTERS, "", cells);
    builder.point_quietly(&register_id(machine.frame_pointer), &record.0);
    builder.point_quietly(&register_id(Register::STACK), &lowest);
    draw_arguments(builder, running, machine);
}

fn draw_arguments(builder: &mut SceneBuilder, running: &Live<'_, '_>, machine: &Machine) {
    let incoming = &running.activation.incoming;
    let is_shown = |position: usize| {
        position < MOST_ARGUMENTS / 2
            || incoming[position].purpose != Purpose::Argument
            || incoming.len() <= MOST_ARGUMENTS
    };
    let shown =
        incoming.iter().enumerate().filter(|(position, _)| is_shown(*position)).take(MOST_ARGUMENTS + 2);
    let mut cells: Vec<_> = shown
        .map(|(position, value)| {
            let hue = match value.purpose {
                Purpose::Hidden => Hue::Metadata,
                Purpose::AsyncContext | Purpose::Error => Hue::Linkage,
                _ => Hue::Value,
            };
            let (registers, known) = match &value.registers[..] {
                [] => ("?".into(), Known::Unknown),
                registers => (
                    registers.iter().map(|register| machine.name(*register)).collect::<Vec<_>>().join(" "),
                    Known::Computed,
                ),
            };
            cell(argument_id(position), registers, hue)
                .value(format::shorten(&value.label, LONGEST_LABEL - 4))
                .known(known)
        })
        .collect();
    let left_out = incoming.len() - cells.len();
    cells.extend((left_out > 0).then(|| folded("more-arguments", left_out, "argument", Hue::Value)));
    if !cells.is_empty() {
        builder.block("arguments", REGISTERS, "On entry", cells);
        if !running.has_arguments {
            builder.fade("arguments");
        }
    }
}
