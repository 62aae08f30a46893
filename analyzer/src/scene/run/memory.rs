//! Draws a moment: its globals and frames with their variables, its objects, and the table that is read.

use swiftscope_model::{Hue, format};

use super::sheet::{Panel, Row, Sheet};
use super::{GLOBALS, HEAP, STACK, TABLES, TASK};
use crate::replay::{Cause, Contents, Form, Frame, Moment, Part, Table, Value, Variable, Way};
use crate::run::ObjectKind;
use crate::swift::sizes::WORD;

/// The key of the row that has what a call returns.
pub const RESULT: &str = "result";
/// A struct whose text is longer takes a row for each field.
const LONGEST_IN_ONE_ROW: usize = 34;
const MOST_FIELD_ROWS: usize = 6;
/// The frames' rows go to the innermost variables first.
const MOST_FRAME_ROWS: usize = 18;

struct Drawer<'a> {
    now: &'a Moment,
    sheet: Sheet,
}

/// An object that `before` had and that has been freed since is drawn once more, as dead.
pub fn draw(now: &Moment, before: Option<&Moment>) -> Sheet {
    let mut drawer = Drawer { now, sheet: Sheet::default() };
    if !now.globals.is_empty() {
        let rows = now.globals.iter().flat_map(|it| drawer.variable(it)).collect();
        drawer.sheet.panels.push(Panel::new("global", GLOBALS, "", rows));
    }
    drawer.frames();

    let old = before.iter().flat_map(|before| &before.heap.objects);
    let freed = old.filter(|old| now.machine.object_at(old.object.address).is_none());
    let mut objects: Vec<_> =
        now.heap.objects.iter().map(|it| (it, false)).chain(freed.map(|it| (it, true))).collect();
    tiny_sort::stable::sort_by_key(&mut objects, |(contents, _)| contents.object.serial);
    objects.into_iter().for_each(|(contents, is_dead)| drawer.object(contents, is_dead));
    if now.heap.more > 0 {
        let title = format!(
            "… {}{}",
            if now.heap.is_cut { "over " } else { "" },
            format::counted(now.heap.more as u64, "more object")
        );
        drawer.sheet.panels.push(Panel::new("objects", HEAP, title, Vec::new()));
    }
    now.table.iter().for_each(|table| drawer.table(table));
    drawer.sheet
}

fn object_id(serial: u32) -> String {
    format!("object{serial}")
}

impl Drawer<'_> {
    fn frames(&mut self) {
        let (now, mut room, mut panels) = (self.now, MOST_FRAME_ROWS, Vec::new());
        for (up, frame) in now.frames.iter().rev().enumerate() {
            let (mut rows, mut hidden) = (Vec::new(), 0);
            for variable in frame.variables.iter().rev() {
                let own = self.variable(variable);
                match room.checked_sub(own.len()).filter(|_| hidden == 0) {
                    Some(left) => (room, _) = (left, rows.splice(0..0, own).count()),
                    None => hidden += 1,
                }
            }
            if hidden > 0 {
                rows.insert(
                    0,
                    Row::new(
                        "more",
                        format!("… {}", format::counted(hidden, "more variable")),
                        "",
                        Hue::Padding,
                    ),
                );
            }
            if let Some((throws, value)) = now.result.as_ref().filter(|_| up == 0) {
                let label = if *throws { "throws" } else { "returns" };
                let own = self.value(RESULT, label, value, None).into_iter();
                rows.extend(own.map(|row| Row { is_passed: true, ..row }));
            }
            panels.extend(self.frame(frame, rows));
        }
        if now.outer_calls > 0 {
            let title = format!("… {}", format::counted(now.outer_calls as u64, "more call"));
            panels.push(Panel::new("calls", STACK, title, Vec::new()));
        }
        self.sheet.panels.extend(panels.into_iter().rev());
    }

    /// An async function has its variables in its context, and a frame only while a piece of it runs.
    fn frame(&self, frame: &Frame, rows: Vec<Row>) -> Vec<Panel> {
        let size = |bytes: Option<u64>| bytes.map(format::bytes).unwrap_or_default();
        let region = if frame.call.context.is_some() { TASK } else { STACK };
        let own = Panel::new(&frame.id, region, &frame.name, rows);
        if frame.is_inlined {
            return vec![Panel { note: "inlined".into(), ..own }];
        } else if region == STACK {
            return vec![Panel { note: size(frame.bytes), ..own }];
        }
        let context = Row {
            target: Some(frame.id.clone()),
            bytes: Some(WORD),
            ..Row::new("context", "context", "", Hue::Linkage)
        };
        let piece = Panel::new(format!("{}piece", frame.id), STACK, &frame.name, vec![context]);
        let is_running = frame.call.is_on_thread() && self.now.stop.cause != Cause::Suspend;
        let piece = is_running.then(|| Panel { note: "one piece".into(), ..piece });
        std::iter::once(Panel { note: size(frame.context_bytes), ..own }).chain(piece).collect()
    }

    fn variable(&self, variable: &Variable) -> Vec<Row> {
        let Variable { key, name, value, .. } = variable;
        let all =
            self.now.frames.iter().flat_map(|frame| frame.variables.iter().map(move |it| (&*frame.id, it)));
        let mut all = all.chain(self.now.globals.iter().map(|it| ("global", it)));
        let is_same = |other: &Variable| {
            !other.is_indirect && other.address == variable.address && other.value == *value
        };
        if let Some((frame, owner)) = all.find(|(_, other)| variable.is_indirect && is_same(other)) {
            let row = Row::new(key, name, format!("address of {}", owner.name), Hue::Linkage);
            return vec![Row { target: Some(format!("{frame}.{}", owner.key)), bytes: Some(WORD), ..row }];
        }
        let rows = self.value(key, name, value, None).into_iter();
        rows.map(|row| Row { is_passed: variable.is_parameter, ..row }).collect()
    }

    /// One row, or one for each word or field. The first has the key, whichever it is.
    fn value(&self, key: &str, name: &str, value: &Value, offset: Option<u64>) -> Vec<Row> {
        let is_long = value.targets.len() > 1 || value.text.chars().count() > LONGEST_IN_ONE_ROW;
        let is_split =
            value.form != Form::Plain || is_long && (2..=MOST_FIELD_ROWS).contains(&value.parts.len());
        if value.parts.is_empty() || !is_split {
            return vec![Row { offset, ..self.row(key.into(), name, value) }];
        }
        let part = |(index, part): (usize, &Part)| {
            let row = self.row(
                if index == 0 { key.into() } else { format!("{key}w{index}") },
                &part.label,
                &part.value,
            );
            let cargo = match (index, value.form) {
                (0, _) => Some(value.text.clone()),
                (_, Form::Plain) => row.cargo.clone(),
                _ => None,
            };
            Row { group: name.into(), offset: offset.map(|offset| offset + part.offset), cargo, ..row }
        };
        value.parts.iter().enumerate().map(part).collect()
    }

    fn row(&self, key: String, label: &str, value: &Value) -> Row {
        let is_absent = value.form == Form::Absent;
        let object = value.targets.iter().find_map(|target| self.now.machine.object_at(target.address));
        let text = if value.form == Form::InBox { "in a box" } else { &value.text };
        Row {
            bytes: value.bytes,
            target: object.map(|object| object_id(object.serial)),
            cargo: (!is_absent && value.form != Form::InBox).then(|| value.text.clone()),
            ..Row::new(key, label, text, value.hue)
        }
    }

    fn object(&mut self, Contents { object, title, parts, .. }: &Contents, is_dead: bool) {
        let count = object.counts.filter(|_| !is_dead).map_or(0, |counts| counts.strong());
        let count = Row {
            offset: Some(WORD),
            bytes: Some(WORD),
            is_quiet: matches!(self.now.stop.cause, Cause::Dispatch | Cause::Enter),
            ..Row::new("count", "retain count", count.to_string(), Hue::Reference)
        };
        let class =
            self.now.table.as_ref().filter(|table| table.receiver == Some(object.address)).map(|table| Row {
                offset: Some(0),
                bytes: Some(WORD),
                is_read: true,
                target: Some(table_id(table)),
                ..Row::new("isa", "class", title, Hue::Metadata)
            });
        let fields = parts.iter().enumerate().flat_map(|(index, part)| {
            self.value(&index.to_string(), &part.label, &part.value, Some(part.offset))
        });
        let rows = class.into_iter().chain([count]).chain(fields).collect();
        self.sheet.panels.push(Panel {
            note: if is_dead { "freed".into() } else { format::bytes(object.bytes) },
            is_dead,
            is_modelled: matches!(object.kind, ObjectKind::Dictionary | ObjectKind::String),
            ..Panel::new(object_id(object.serial), HEAP, title, rows)
        });
    }

    fn table(&mut self, table: &Table) {
        let id = table_id(table);
        let rows = table.slots.iter().enumerate().map(|(position, slot)| Row {
            offset: Some(slot.offset),
            bytes: Some(WORD),
            is_read: position == table.chosen,
            ..Row::new(slot.offset.to_string(), &slot.member, &slot.code, Hue::Code)
        });
        let rows = rows.collect();
        let holders = self.sheet.panels.iter_mut().flat_map(|panel| &mut panel.rows).rev();
        if let Some(holder) = holders
            .into_iter()
            .find(|row| row.hue == Hue::Metadata && row.label == "table" && row.text == table.owner)
        {
            (holder.target, holder.is_read) = (Some(id.clone()), true);
        }
        let note = if table.way == Way::Vtable { "vtable" } else { "witness table" };
        self.sheet.panels.push(Panel { note: note.into(), ..Panel::new(id, TABLES, &table.owner, rows) });
    }
}

fn table_id(table: &Table) -> String {
    format!("table{:x}", table.address)
}
