//! A function's frame: what makes it large, and each of its slots.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use swiftscope_model::{
    Content, Entry, Fact, Figure, Hue, Known, Link, ListKind, SceneKey, Section, format, short_name,
};

use super::costs::{LONGEST_NAME, Mark};
use crate::Subject;
use crate::analysis::frames::{Slot, Temporary, Use};
use crate::analysis::source;
use crate::code::{Frame, Growth, Machine};

/// From this size on, a frame says what takes its room.
const EXPLAINED_FRAME: u32 = 512;
/// From this size on, a value in the frame is a cost of its line.
const MARKED_SLOT: u32 = 256;

fn is_value(slot: &Slot) -> bool {
    matches!(slot.used_for, Use::Locals(_) | Use::Temporary(_))
}

/// The type of a value, or the registers that are too many for a label.
fn detail(slot: &Slot, machine: &Machine) -> String {
    match &slot.used_for {
        Use::Locals(locals) => {
            locals.iter().filter_map(|local| local.type_name.clone()).collect::<Vec<_>>().join(" / ")
        }
        Use::Temporary(Temporary { type_name: Some(name), is_type_by_size: true, .. }) => {
            format!("as large as {name}")
        }
        Use::Temporary(Temporary { type_name: Some(name), .. }) => name.to_string(),
        Use::Saved(registers) if registers.len() > 2 => {
            registers.iter().map(|register| machine.name(*register)).collect::<Vec<_>>().join(", ")
        }
        _ => String::new(),
    }
}

fn size(slot: &Slot) -> String {
    let is_bound = matches!(slot.used_for, Use::Temporary(Temporary { is_measured: false, .. }));
    format!("{}{}", if is_bound { "up to " } else { "" }, format::bytes(slot.bytes.into()))
}

/// Its large values, each at the call that fills it.
pub(super) fn marks(subject: Subject<'_>, slots: &[Slot]) -> Vec<Mark> {
    let machine = Machine::of(subject.image.arch);
    let mark = |slot: &Slot| {
        let (site, label) = (slot.site?, slot.label(machine));
        Some(Mark {
            site,
            text: format!("{} of stack: {}", size(slot), short_name(&label, LONGEST_NAME)),
            hue: Hue::Linkage,
            link: Link::to(subject.binary.id, ListKind::Functions, site.to_string()).scene(SceneKey::Frame),
        })
    };
    slots.iter().filter(|slot| slot.bytes >= MARKED_SLOT).filter_map(mark).collect()
}

/// The room of a large frame by type, the most first.
pub(super) fn shares(frame: Frame, slots: &[Slot]) -> Option<Section> {
    let mut values = BTreeMap::<(String, u32), u64>::new();
    for slot in slots.iter().filter(|slot| is_value(slot) && slot.bytes >= frame.bytes / 64) {
        let name = match &slot.used_for {
            Use::Locals(locals) => locals.iter().find_map(|local| local.type_name.clone()),
            Use::Temporary(temporary) => temporary.type_name.as_deref().map(Into::into),
            _ => None,
        };
        *values.entry((name.unwrap_or_else(|| size(slot)), slot.bytes)).or_default() += 1;
    }
    let share = |((name, bytes), count): ((String, u32), u64)| {
        (format!("{count} × {}", short_name(&name, LONGEST_NAME)), count * u64::from(bytes))
    };
    let mut shares: Vec<_> = values.into_iter().map(share).collect();
    if frame.bytes < EXPLAINED_FRAME || shares.is_empty() {
        return None;
    }
    tiny_sort::stable::sort_by_key(&mut shares, |(_, bytes)| Reverse(*bytes));
    let rest = u64::from(frame.bytes).saturating_sub(shares.iter().map(|(_, bytes)| bytes).sum());
    shares.push(("Small values, spills and saved registers".into(), rest));
    let bar = |(label, bytes)| Fact::new(label, Figure::bytes(bytes, Known::Computed));
    Some(Section {
        title: "What takes the room".into(),
        note: Some("Variables, copies and temporaries by type. Frame, below, has each with its line.".into()),
        content: Content::Bars(shares.into_iter().map(bar).collect()),
    })
}

/// Every slot, from the top down.
pub(super) fn section(subject: Subject<'_>, frame: Frame, slots: &[Slot]) -> Section {
    let machine = Machine::of(subject.image.arch);
    let line = |slot: &Slot| source::through_inlining(subject.binary, slot.site?).pop();
    let has_lines = slots.iter().any(|slot| line(slot).is_some());
    let rows = slots.iter().map(|slot| {
        let line = has_lines.then(|| line(slot).map(|it| it.line.to_string()).unwrap_or_default());
        let texts = [slot.offset.to_string(), size(slot), slot.label(machine), detail(slot, machine)];
        texts.into_iter().chain(line).map(Entry::text).collect()
    });
    let has_room = slots.iter().any(|slot| matches!(slot.used_for, Use::Unnamed | Use::Temporary(_)));
    let for_variables = match subject.image.is_macho() {
        true => "Add the dSYM to name its variables.",
        false => "Add a build with debug information to name its variables.",
    };
    let notes = [
        (frame.bytes == 0, "It needs no frame."),
        (frame.bytes > 0, "Offsets are from the stack pointer before the call."),
        (machine.return_address_bytes() > 0, "It includes the return address."),
        (frame.bytes > machine.return_address_bytes() && !frame.has_record, "It links no frame record."),
        (frame.growth == Growth::RunTime, "Below this it takes room whose size is known only at run time."),
        (
            frame.growth == Growth::Constant,
            "Below this it takes more room of a constant size, for part of its run.",
        ),
        (frame.probes, "It probes the stack before it takes a large or unknown amount."),
        (frame.realigns, "It realigns the stack pointer, which can take a few bytes more."),
        (has_room && subject.binary.names.debug_image().is_none(), for_variables),
    ];
    let note =
        notes.iter().filter(|(applies, _)| *applies).map(|(_, note)| *note).collect::<Vec<_>>().join(" ");
    let columns = &["Offset", "Size", "Holds", "Detail", "Line"][..4 + usize::from(has_lines)];
    let content = if slots.is_empty() { Content::None } else { Content::table(columns, rows) };
    Section { title: "Frame".into(), note: Some(note), content }
}
