//! One function's frame, slot by slot, and what its registers hold on entry.

mod entry;
mod route;
mod temporaries;

use std::ops::Range;

use swiftscope_demangle::{Style, Symbol, Tree};

pub use entry::{Incoming, Purpose, incoming};
pub use route::{reachable_calls, route};
pub use temporaries::Temporary;

use self::temporaries::Sightings;
use super::layout::Layouts;
use crate::Subject;
use crate::code::variables::{self, Base, Variable};
use crate::code::{Decoder, Effect, Growth, Machine, Op, Register, Trace};
use crate::image::Address;

/// A secondary thread's stack on Apple's systems, the smallest that Swift code usually runs on.
pub const THREAD_STACK: u64 = 512 << 10;
/// From this size on, a frame's share of that stack is worth telling.
pub const LARGE_FRAME: u32 = 4 << 10;

/// A variable with a fixed place in the frame.
#[derive(Clone, Debug)]
pub struct Local {
    /// Its name.
    pub name: String,
    /// Its type as source would write it, if DWARF names it.
    pub type_name: Option<String>,
    /// Whether the frame holds only its address.
    pub is_indirect: bool,
    /// The code in which it is there.
    pub live: Vec<Range<Address>>,
}

/// What a part of a frame is for.
#[derive(Clone, Debug)]
pub enum Use {
    /// Where the caller goes on.
    ReturnAddress,
    /// The caller's frame pointer.
    CallerFrame,
    /// The context of an async function, just below its frame record.
    AsyncContext,
    /// The caller's values of these registers, from the top down.
    Saved(Vec<Register>),
    /// Variables. Several share a place if they never live at the same time.
    Locals(Vec<Local>),
    /// A large value that no variable names.
    Temporary(Temporary),
    /// Whatever the binary does not name: spills, small temporaries, outgoing arguments and padding.
    Unnamed,
}

/// A part of a frame.
#[derive(Clone, Debug)]
pub struct Slot {
    /// Its lowest byte, from the top of the frame.
    pub offset: i32,
    /// Its size.
    pub bytes: u32,
    /// What it is for.
    pub used_for: Use,
    /// The call that fills or first uses it, if that is seen.
    pub site: Option<Address>,
}

impl Slot {
    /// The offset just past it.
    pub fn top(&self) -> i32 {
        self.offset.saturating_add_unsigned(self.bytes)
    }

    /// Whether it holds the byte at that offset.
    pub fn holds(&self, offset: i32) -> bool {
        (self.offset..self.top()).contains(&offset)
    }

    /// What the reader sees it called.
    pub fn label(&self, machine: &Machine) -> String {
        match &self.used_for {
            Use::ReturnAddress => "return address".into(),
            Use::CallerFrame => format!("saved {}", machine.name(machine.frame_pointer)),
            Use::AsyncContext => "async context".into(),
            Use::Saved(registers) => format!("saved {}", register_list(registers, machine)),
            Use::Locals(locals) => {
                let names = locals
                    .iter()
                    .map(|local| format!("{}{}", if local.is_indirect { "&" } else { "" }, local.name));
                names.collect::<Vec<_>>().join(" / ")
            }
            Use::Temporary(temporary) => temporary.purpose.clone(),
            Use::Unnamed => "unnamed".into(),
        }
    }
}

/// `x19, x20`, or `x19–x24` for a run, or how many there are.
pub fn register_list(registers: &[Register], machine: &Machine) -> String {
    let mut registers = registers.to_vec();
    tiny_sort::stable::sort_by_key(&mut registers, |register| register.0);
    match registers[..] {
        [first, _, .., last] if usize::from(last.0 - first.0) + 1 == registers.len() => {
            format!("{}–{}", machine.name(first), machine.name(last))
        }
        [_, _, _, ..] => format!("{} registers", registers.len()),
        _ => registers.iter().map(|register| machine.name(*register)).collect::<Vec<_>>().join(", "),
    }
}

/// The named slots of the frame of the function that starts at `start`, from the top down.
pub fn named_slots<'a>(
    subject: Subject<'_>,
    layouts: &Layouts<'_>,
    start: Address,
    trace: &Trace<'a>,
    decoder: &Decoder<'a>,
) -> Vec<Slot> {
    let sightings = Sightings::of(subject, layouts, start, trace, decoder);
    let mut slots = linkage(trace, decoder.machine);
    let locals = locals(placed_variables(subject, layouts, start, trace), &slots);
    slots.extend(locals.into_iter().map(|slot| Slot { site: sightings.site_at(slot.offset), ..slot }));
    tiny_sort::stable::sort_by_key(&mut slots, |slot| -slot.offset);
    let named = |slot: Slot| match slot.used_for {
        Use::Unnamed => sightings.within(&slot).into_iter().rev().collect(),
        _ => vec![slot],
    };
    with_gaps(slots, trace.frame.bytes).into_iter().flat_map(named).collect()
}

/// The variables that DWARF places in the frame, with their offsets.
fn placed_variables(
    subject: Subject<'_>,
    layouts: &Layouts<'_>,
    start: Address,
    trace: &Trace<'_>,
) -> Vec<(i32, Variable)> {
    let variables = subject.binary.names.debug_image().and_then(|debug| {
        subject.binary.checked("the DWARF of the function", start, variables::of(debug, start))
    });
    let size_of = |variable: &Variable| {
        let tree = Tree::symbol(variable.type_name.as_deref()?).ok()?;
        let root = tree.root();
        let layout = layouts.of_node(if let Symbol::Derived { subject, .. } = root.as_symbol() {
            subject
        } else {
            root
        });
        Some(layout.size).filter(|bytes| *bytes > 0 && layout.unknown.is_none())
    };
    let placed = |variable: Variable| {
        let offset = frame_offset(&variable, trace, Machine::of(subject.image.arch))?;
        let variable = Variable { bytes: variable.bytes.or_else(|| size_of(&variable)), ..variable };
        // Unoptimized code keeps a large value among its temporaries, and its address for the debugger.
        let is_large = variable.is_indirect && variable.bytes >= Some(temporaries::SMALLEST.into());
        let mut stores =
            trace.stores().take_while(|_| is_large).filter(|it| it.to.frame_offset() == Some(offset));
        Some(match stores.find_map(|store| store.value.frame_offset()).filter(|value| *value < 0) {
            Some(value) => (value, Variable { is_indirect: false, ..variable }),
            None => (offset, variable),
        })
    };
    variables.into_iter().flatten().filter_map(placed).collect()
}

/// The slots of variables, between those that are taken already.
fn locals(mut variables: Vec<(i32, Variable)>, slots: &[Slot]) -> Vec<Slot> {
    tiny_sort::stable::sort_by_key(&mut variables, |(offset, variable)| {
        (*offset, variable.live.first().map(|range| range.start))
    });

    let mut locals: Vec<Slot> = Vec::new();
    for (position, (offset, variable)) in variables.iter().enumerate() {
        let ceiling = slots
            .iter()
            .map(Slot::top)
            .zip(slots)
            .filter(|(top, _)| top > offset)
            .map(|(_, slot)| slot.offset)
            .min();
        let Ok(room @ 1..) = u32::try_from(ceiling.unwrap_or(0) - offset) else { continue };
        let next = variables[position..]
            .iter()
            .find(|(next, _)| next > offset)
            .map_or(room, |(next, _)| next.abs_diff(*offset));
        // Of a variable whose size is not stated, only the first word is named.
        let stated =
            variable.bytes.filter(|_| !variable.is_indirect).and_then(|bytes| u32::try_from(bytes).ok());
        let bytes = stated.unwrap_or(next.min(8)).min(room);
        let local = Local::new(variable);
        match locals.last_mut().filter(|last| last.holds(*offset)) {
            Some(Slot { offset: shared, bytes: size, used_for: Use::Locals(sharers), .. }) => {
                *size = (*size).max(offset.abs_diff(*shared) + bytes);
                match sharers.iter_mut().find(|sharer| sharer.name == local.name) {
                    Some(same) => same.live.extend(local.live),
                    None => sharers.push(local),
                }
            }
            _ => locals.push(Slot { offset: *offset, bytes, used_for: Use::Locals(vec![local]), site: None }),
        }
    }
    locals
}

/// The slots from the top down, with the room between them, to the bottom of a frame of that size.
pub fn with_gaps(named: Vec<Slot>, frame_bytes: u32) -> Vec<Slot> {
    let gap = |offset: i32, top: i32| {
        (offset < top).then(|| Slot {
            offset,
            bytes: top.abs_diff(offset),
            used_for: Use::Unnamed,
            site: None,
        })
    };
    let (mut slots, mut top) = (Vec::new(), 0);
    for slot in named {
        slots.extend(gap(slot.top(), top));
        top = slot.offset;
        slots.push(slot);
    }
    slots.extend(gap(0i32.saturating_sub_unsigned(frame_bytes), top));
    slots
}

fn linkage(trace: &Trace<'_>, machine: &Machine) -> Vec<Slot> {
    let word = |offset, used_for| Slot { offset, bytes: 8, used_for, site: None };
    let mut slots: Vec<_> =
        machine.link.is_none().then(|| word(-8, Use::ReturnAddress)).into_iter().collect();
    let record = trace.frame_pointer(machine);
    for (register, offset) in trace.saved_registers() {
        let is_below_record = record == Some(offset + 8);
        match slots.last_mut() {
            Some(last) if last.offset < offset + 8 => {}
            _ if Some(register) == machine.link => slots.push(word(offset, Use::ReturnAddress)),
            _ if record == Some(offset) => slots.push(word(offset, Use::CallerFrame)),
            _ if trace.frame.is_async && register == machine.async_context && is_below_record => {
                slots.push(word(offset, Use::AsyncContext));
            }
            Some(Slot { offset: bottom, bytes, used_for: Use::Saved(registers), .. })
                if *bottom == offset + 8 =>
            {
                registers.push(register);
                (*bottom, *bytes) = (offset, *bytes + 8);
            }
            _ => slots.push(word(offset, Use::Saved(vec![register]))),
        }
    }
    slots
}

/// Where a variable is from the top of the frame, if that is fixed and within the frame.
fn frame_offset(variable: &Variable, trace: &Trace<'_>, machine: &Machine) -> Option<i32> {
    let bottom = 0i32.saturating_sub_unsigned(trace.frame.bytes);
    // A frame that grows keeps the bottom of its fixed part in a register.
    let is_base_pointer = |register| {
        let first_set = trace.lines.iter().zip(&trace.outcomes).find_map(|(line, outcome)| {
            match (line.op, outcome.effect) {
                (Op::Offset { to, .. }, Effect::Set(value)) if to == register => Some(value),
                _ => None,
            }
        });
        trace.frame.growth != Growth::None
            && first_set.is_some_and(|value| value.frame_offset() == Some(bottom))
    };
    let base = match variable.base {
        Base::Top => 0,
        Base::Register(Register::STACK) if trace.frame.growth == Growth::None => bottom,
        Base::Register(register) if register == machine.frame_pointer => trace.frame_pointer(machine)?,
        Base::Register(register) if register != Register::STACK && is_base_pointer(register) => bottom,
        Base::Register(_) => return None,
    };
    base.checked_add(variable.offset.try_into().ok()?).filter(|offset| (bottom..0).contains(offset))
}

impl Local {
    fn new(variable: &Variable) -> Self {
        let readable = |name: &String| {
            Tree::symbol(name).map_or_else(|_| name.clone(), |tree| tree.root().print(Style::Simplified))
        };
        Self {
            name: variable.name.clone(),
            type_name: variable.type_name.as_ref().map(readable),
            is_indirect: variable.is_indirect,
            live: variable.live.clone(),
        }
    }
}
