//! Draws the chain of frames as it stands, with the running function's code and registers.

use swiftscope_model::{Hue, Known, format};

use super::activation::Activation;
use crate::analysis::frames::{Incoming, Purpose, Slot, Use};
use crate::code::{Growth, Machine, Register};
use crate::scene::parts::{folded, row};
use crate::scene::{CellDraft, SceneBuilder, block, cell};

const VISIBLE_ROWS: usize = 9;
/// How many rows stay above the running one when the listing scrolls.
const ROWS_ABOVE: usize = 2;
const MOST_ARGUMENTS: usize = 6;
/// How many callers' frames are drawn, each as one cell.
const MOST_CALLERS: usize = 3;

/// A frame that is on the stack.
pub(super) struct Frame<'s, 'a> {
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

impl<'s, 'a> Frame<'s, 'a> {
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

    fn id(&self) -> String {
        format!("frame{}", self.depth)
    }

    /// The cell of the slot at that position, or `grown` for what it has taken since, or `whole` once it is folded.
    pub fn slot_id(&self, slot: impl std::fmt::Display) -> String {
        row(&self.id(), slot)
    }

    pub fn row_id(&self, position: usize) -> String {
        format!("code{}.{position}", self.depth)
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

    /// Its frame record, from the top of the first frame, once the frame pointer points at that.
    fn linked_record(&self) -> Option<(usize, Option<i64>)> {
        let slot = self.record().filter(|_| self.is_linked)?;
        Some((slot, self.top.map(|top| top + i64::from(self.activation.slots[slot].offset))))
    }

    fn slot_cell(&self, position: usize, slot: &Slot, machine: &Machine) -> CellDraft {
        let (hue, label) = match &slot.used_for {
            Use::ReturnAddress => (Hue::Code, slot.label(machine)),
            Use::Locals(_) | Use::Temporary(_) => (Hue::Value, slot.label(machine)),
            Use::Unnamed if slot.bytes < 16 => (Hue::Padding, slot.label(machine)),
            Use::Unnamed if self.activation.has_locals() => (Hue::Value, "other values".into()),
            Use::Unnamed => (Hue::Value, "locals, spills".into()),
            _ => (Hue::Linkage, slot.label(machine)),
        };
        let offset = slot.offset.max(self.bottom);
        let placed = cell(position, label, hue).margin(self.margin(offset.into()));
        placed.bytes(u64::from(slot.top().abs_diff(offset))).value(&self.contents[position])
    }

    /// Draws it slot by slot, and gives the id of the lowest.
    fn draw(&self, stage: &mut SceneBuilder, machine: &Machine) -> Option<String> {
        let slots = self.activation.slots.iter().enumerate().filter(|(_, slot)| slot.top() > self.bottom);
        let grown = self.grown.map(|(_, bytes)| match bytes {
            Some(bytes) => {
                let margin = self.margin(-(self.bytes() as i64));
                cell("grown", "taken later", Hue::Value).bytes(u64::from(bytes)).margin(margin)
            }
            None => cell("grown", "run-time size", Hue::Value).known(Known::Unknown),
        });
        let lowest =
            if grown.is_some() { self.slot_id("grown") } else { self.slot_id(slots.clone().next_back()?.0) };
        let more = if matches!(self.grown, Some((_, None))) { " + ?" } else { "" };
        let frame = block(&self.id(), &self.activation.title, Known::Read);
        let frame = frame.cells(slots.map(|(position, slot)| self.slot_cell(position, slot, machine)));
        stage.place("stack", frame.cells(grown).note(format!("{}{more}", format::bytes(self.bytes()))));
        Some(lowest)
    }
}

pub(super) fn register_id(register: Register) -> String {
    row("register", register.0)
}

pub(super) fn argument_id(position: usize) -> String {
    row("argument", position)
}

fn offset_text(offset: i64) -> String {
    offset.to_string().replace('-', "−")
}

/// Redraws everything. `running` is the function whose code is on show, and is not on the stack once it has left.
pub(super) fn draw(
    stage: &mut SceneBuilder,
    callers: &[Frame<'_, '_>],
    running: &Frame<'_, '_>,
    is_on_stack: bool,
    machine: &Machine,
) {
    stage.clear();
    let Activation { listing, title, incoming, .. } = running.activation;
    let rows = listing.rows.iter().enumerate().skip(running.first_row).take(VISIBLE_ROWS);
    let rows = rows
        .map(|(at, row)| cell(at, &row.text, Hue::Code).margin(listing.margin(row)).link(row.link.clone()));
    stage.place("code", block(&format!("code{}", running.depth), title, Known::Read).cells(rows));

    // The stack pointer and the frame pointer each lead to the last cell that was drawn for them.
    let (mut lowest, mut record) = (row("caller", 0), (row("caller", 0), None));
    stage.place("stack", block("caller", "", Known::Read).cell(cell(0, "caller’s frame", Hue::Linkage)));
    let hidden = callers.len().saturating_sub(MOST_CALLERS);
    if let Some(hidden) = folded(0, hidden, "frame", Hue::Linkage) {
        stage.place("stack", block("callers", "", Known::Read).cell(hidden));
        record.0 = row("callers", 0);
    }
    for caller in callers[hidden..].iter().filter(|caller| caller.bytes() > 0 || caller.grown.is_some()) {
        let whole = cell("whole", &caller.activation.title, Hue::Linkage).bytes(caller.bytes());
        let whole = whole.margin(caller.stack_pointer().map(offset_text).unwrap_or_default());
        stage.place("stack", block(&caller.id(), "", Known::Read).cell(whole));
        lowest = caller.slot_id("whole");
        record = caller.linked_record().map_or(record, |(_, offset)| (lowest.clone(), offset));
    }
    if is_on_stack {
        lowest = running.draw(stage, machine).unwrap_or(lowest);
        let own = running.linked_record().map(|(slot, offset)| (running.slot_id(slot), offset));
        // An epilogue may pop the record before it restores the frame pointer.
        record = own.filter(|(slot, _)| stage.has(slot)).unwrap_or(record);
    }

    let register = |register: Register, hue| cell(register.0, machine.name(register), hue);
    let held = if running.has_called { "overwritten" } else { "return address" };
    let link = machine.link.map(|link| register(link, Hue::Code).value(held));
    let frame =
        register(machine.frame_pointer, Hue::Linkage).value(record.1.map_or("caller’s".into(), offset_text));
    let stack = match if is_on_stack { running.stack_pointer() } else { running.top } {
        Some(offset) => register(Register::STACK, Hue::Linkage).value(offset_text(offset)),
        None => register(Register::STACK, Hue::Linkage).value("unknown").known(Known::Unknown),
    };
    stage.place("registers", block("register", "", Known::Read).cells(link).cells([frame, stack]));
    stage.point_quietly(&register_id(machine.frame_pointer), &record.0);
    stage.point_quietly(&register_id(Register::STACK), &lowest);
    if !incoming.is_empty() {
        stage.place(
            "registers",
            block("argument", "On entry", Known::Computed).cells(arguments(incoming, machine)),
        );
        if !running.has_arguments {
            stage.fade("argument");
        }
    }
}

fn arguments(incoming: &[Incoming], machine: &Machine) -> Vec<CellDraft> {
    let is_shown = |(position, value): &(usize, &Incoming)| {
        *position < MOST_ARGUMENTS / 2
            || value.purpose != Purpose::Argument
            || incoming.len() <= MOST_ARGUMENTS
    };
    let argument = |(position, value): (usize, &Incoming)| {
        let hue = match value.purpose {
            Purpose::Hidden => Hue::Metadata,
            Purpose::AsyncContext | Purpose::Error => Hue::Linkage,
            _ => Hue::Value,
        };
        let names: Vec<_> = value.registers.iter().map(|register| machine.name(*register)).collect();
        let known = if names.is_empty() { Known::Unknown } else { Known::Computed };
        let label = if names.is_empty() { "?".into() } else { names.join(" ") };
        cell(position, label, hue).value(&value.label).known(known)
    };
    let mut cells: Vec<_> =
        incoming.iter().enumerate().filter(is_shown).take(MOST_ARGUMENTS + 2).map(argument).collect();
    cells.extend(folded("rest", incoming.len() - cells.len(), "argument", Hue::Value));
    cells
}
