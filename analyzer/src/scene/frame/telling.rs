//! What each moment does to the frame, and the sentence that says so.

use swiftscope_model::format;

use super::activation::Activation;
use super::moments::{Event, Moment};
use super::picture::{Live, argument_id, register_id};
use super::story::Story;
use crate::analysis::frames::{Purpose, Use, register_list};
use crate::analysis::functions::callee_title;
use crate::code::{Call, Dispatch, Effect, Growth, Op, Origin, Register, Value};
use crate::scene::naming::fitted;

const LONGEST_NAME: usize = 40;

/// A step's key and sentence, and what it lights up.
pub(super) struct Telling {
    pub key: &'static str,
    pub caption: String,
    pub active: Vec<String>,
    /// Cells that a value glides between.
    pub transfers: Vec<(String, String)>,
}

fn telling(
    key: &'static str,
    caption: impl Into<String>,
    active: impl IntoIterator<Item = String>,
) -> Telling {
    Telling { key, caption: caption.into(), active: active.into_iter().collect(), transfers: Vec::new() }
}

fn code(text: &str) -> String {
    format!("`{}`", fitted(&text.replace('`', ""), LONGEST_NAME))
}

fn size(bytes: impl Into<u64>) -> String {
    format::counted(bytes.into(), "byte")
}

impl<'s, 'a> Story<'s, 'a> {
    fn name(&self, register: Register) -> String {
        code(&self.machine.name(register))
    }

    pub(super) fn entering(&self, live: &Live<'_, '_>) -> Vec<Telling> {
        let Activation { title, incoming, trace, .. } = live.activation;
        let frame = match (self.machine.link, trace.frame.bytes) {
            (None, _) => "the call has pushed the return address".into(),
            (Some(link), 0) => {
                format!("it needs no frame at all, as the return address stays in {}", self.name(link))
            }
            (Some(link), _) => {
                format!("it has no frame yet, and the return address is in {}", self.name(link))
            }
        };
        let held = self.machine.link.map_or(live.slot_id(0), register_id);
        let mut steps = vec![telling("enter", format!("{} begins: {frame}.", code(title)), [held])];
        let ids = |is_hidden| {
            let wanted = incoming
                .iter()
                .enumerate()
                .filter(|(_, value)| (value.purpose == Purpose::Hidden) == is_hidden);
            wanted.map(|(position, _)| argument_id(position)).collect::<Vec<_>>()
        };
        if live.depth == 0 && !ids(false).is_empty() {
            let special = incoming.iter().rev().find_map(|value| {
                let what = match value.purpose {
                    Purpose::SelfValue => "`self`",
                    Purpose::Result => "the address for the result",
                    Purpose::Error => "a thrown error",
                    Purpose::AsyncContext => "the async context",
                    Purpose::Argument | Purpose::Hidden => return None,
                };
                Some(format!("; {} is set aside for {what}", self.name(*value.registers.first()?)))
            });
            let caption = format!(
                "The caller passes what it can in registers, not on the stack{}.",
                special.unwrap_or_default()
            );
            steps.push(telling("arguments", caption, ids(false)));
        }
        if !ids(true).is_empty() {
            let caption = "Generic code also takes hidden arguments: each type’s metadata, and a witness table for each conformance.";
            steps.push(telling("hidden", caption, ids(true)));
        }
        steps
    }

    pub(super) fn call_at(&self, moment: &Moment, live: &Live<'s, 'a>) -> Option<&'s Call<'a>> {
        let trace = &live.activation.trace;
        let Effect::Call(call) = trace.outcomes[*moment.lines.last()?].effect else { return None };
        trace.calls.get(call as usize)
    }

    /// Changes the frame as a moment does, and says what happened.
    pub(super) fn happen(&self, moment: &Moment, live: &mut Live<'s, 'a>) -> Telling {
        let (sp, fp) = (self.name(Register::STACK), self.name(self.machine.frame_pointer));
        let (before, had_grown) = (live.bottom, live.grown.is_some());
        let moves = matches!(
            moment.event,
            Event::Reserve | Event::Save(_) | Event::Probe | Event::Release | Event::Restore(_)
        );
        if let Some(stack) = moment.stack.filter(|_| moves && !(had_grown && moment.event == Event::Probe)) {
            (live.bottom, live.grown) =
                (stack.clamp(0i32.saturating_sub_unsigned(live.activation.trace.frame.bytes), 0), None);
        }
        let change = live.bottom.abs_diff(before);
        let pointer = || [register_id(Register::STACK)];
        let mut told = match &moment.event {
            Event::EarlyExit => telling(
                "early-exit",
                "One side of this test can return before the prologue, with no frame at all; take the other.",
                [],
            ),
            Event::Sign => telling(
                "sign",
                "The return address is signed, so that a forged one will not be followed.",
                self.machine.link.map(register_id),
            ),
            Event::AsyncMark => {
                let caption = format!(
                    "Bit 60 of {fp} marks this as an async frame, so a backtrace looks for the context beside it."
                );
                telling("async-frame", caption, [register_id(self.machine.frame_pointer)])
            }
            Event::Reserve => {
                let is_probed = live.activation.moments.iter().any(|other| other.event == Event::Probe);
                let cost = match is_probed {
                    true => "only probing takes longer for a larger frame",
                    false => "a larger constant would take no longer",
                };
                let caption = format!("Subtracting from {sp} reserves {}; {cost}.", size(change));
                telling("reserve", caption, pointer())
            }
            Event::Save(registers) => self.save(registers, change, live),
            Event::Link => {
                live.is_linked = true;
                let caption = format!(
                    "{fp} now points at this frame record: the chain of records is what a backtrace walks."
                );
                telling(
                    "link",
                    caption,
                    live.record()
                        .map(|slot| live.slot_id(slot))
                        .into_iter()
                        .chain([register_id(self.machine.frame_pointer)]),
                )
            }
            Event::Probe => telling(
                "probe",
                "A probe touches each new page in order, so that an overflow hits the guard page and cannot skip it.",
                pointer(),
            ),
            Event::Realign => telling(
                "realign",
                format!("{sp} is rounded down, for a value that needs more than 16-byte alignment."),
                pointer(),
            ),
            Event::Use { slot, local, value } => {
                self.use_slot(*slot, *local, *value, self.call_at(moment, live), live)
            }
            Event::Grow(growth) => {
                let bytes = moment
                    .stack
                    .filter(|_| *growth == Growth::Constant)
                    .map(|stack| stack.abs_diff(live.bottom));
                live.grown = Some((*growth, bytes));
                let caption = match bytes {
                    Some(_) => format!(
                        "{sp} drops again, by a constant: room that is needed for only part of the function."
                    ),
                    None => format!(
                        "{sp} drops again, by an amount known only at run time, such as the size of a generic or resilient type."
                    ),
                };
                telling("grow", caption, [live.grown_id(), register_id(Register::STACK)])
            }
            Event::Call => self.call(moment, live),
            Event::Release if had_grown => telling(
                "release",
                format!("{sp} is set back from a saved value, which frees the extra room whatever its size."),
                pointer(),
            ),
            Event::Release => telling(
                "release",
                format!("Adding to {sp} frees {} at once; nothing is cleared.", size(change)),
                pointer(),
            ),
            Event::Restore(registers) => self.restore(registers, change, live),
            Event::Return => {
                telling("return", "It returns, and the stack is exactly as its caller left it.", pointer())
            }
            Event::Trap => telling(
                "trap",
                "This way ends in a trap: the function does not return, and its frame stays for the crash report.",
                [],
            ),
        };
        if moment.event == Event::Reserve {
            let reserved = live
                .activation
                .slots
                .iter()
                .enumerate()
                .filter(|(_, slot)| slot.top() > live.bottom && slot.offset < before);
            told.active.extend(reserved.map(|(position, _)| live.slot_id(position)));
        }
        told
    }

    /// Each register's cell and its slot's, and whether the frame record is among them.
    fn saved_cells(
        &self,
        registers: &[(Register, i32)],
        live: &Live<'_, '_>,
    ) -> (Vec<(String, String)>, bool) {
        let slots = &live.activation.slots;
        let slot = |offset| slots.iter().position(|slot| slot.holds(offset));
        let cells = registers
            .iter()
            .filter_map(|(register, offset)| Some((register_id(*register), live.slot_id(slot(*offset)?))));
        (
            cells.collect(),
            registers.iter().any(|(_, offset)| live.record().is_some() && slot(*offset) == live.record()),
        )
    }

    fn list(&self, registers: &[(Register, i32)]) -> String {
        let list =
            register_list(&registers.iter().map(|(register, _)| *register).collect::<Vec<_>>(), self.machine);
        if list.ends_with("registers") { list } else { code(&list).replace(", ", "` and `") }
    }

    fn save(&self, registers: &[(Register, i32)], reserved: u32, live: &Live<'_, '_>) -> Telling {
        let (cells, is_record) = self.saved_cells(registers, live);
        let names = self.list(registers);
        let drops = if reserved > 0 {
            format!("{} drops {}, and ", self.name(Register::STACK), size(reserved))
        } else {
            String::new()
        };
        let verb = if registers.len() == 1 { "goes" } else { "go" };
        let is_context = live.activation.trace.frame.is_async
            && matches!(registers, [(register, _)] if *register == self.machine.async_context);
        let (key, caption) = match self.machine.link {
            _ if is_context => {
                ("save", format!("{drops}{names}, the async context, goes just below the frame record."))
            }
            Some(_) if is_record => (
                "record",
                format!(
                    "{drops}{names} {verb} into the frame record: the caller’s frame pointer and the return address."
                ),
            ),
            None if is_record => (
                "record",
                format!(
                    "{names}, the caller’s frame pointer, is pushed below the return address to make the frame record."
                ),
            ),
            _ => (
                "save",
                format!("{drops}{names} {verb} on the stack, to be handed back to the caller unchanged."),
            ),
        };
        let active = cells
            .iter()
            .map(|(_, slot)| slot.clone())
            .chain((reserved > 0).then(|| register_id(Register::STACK)));
        Telling { transfers: cells.clone(), ..telling(key, caption, active) }
    }

    fn restore(&self, registers: &[(Register, i32)], freed: u32, live: &mut Live<'_, '_>) -> Telling {
        let (cells, is_record) = self.saved_cells(registers, live);
        live.is_linked &= !is_record;
        live.has_called &= !registers.iter().any(|(register, _)| Some(*register) == self.machine.link);
        let rises = if freed > 0 {
            format!(", and {} rises {}", self.name(Register::STACK), size(freed))
        } else {
            String::new()
        };
        let (key, caption) = match is_record {
            true => {
                ("unlink", format!("The frame record is loaded back into {}{rises}.", self.list(registers)))
            }
            false => {
                ("restore", format!("The caller’s values come back to {}{rises}.", self.list(registers)))
            }
        };
        let active = cells
            .iter()
            .flat_map(|(register, slot)| [register.clone(), slot.clone()])
            .chain((freed > 0).then(|| register_id(Register::STACK)));
        let transfers = cells.iter().map(|(register, slot)| (slot.clone(), register.clone())).collect();
        Telling { transfers, ..telling(key, caption, active) }
    }

    fn use_slot(
        &self,
        position: usize,
        local: Option<usize>,
        value: Option<Value>,
        call: Option<&Call<'a>>,
        live: &mut Live<'_, 'a>,
    ) -> Telling {
        let Activation { slots, incoming, .. } = live.activation;
        let passed = value.and_then(|value| match value {
            Value { origin: Origin::Entry(register), offset: 0 } => {
                incoming.iter().position(|passed| passed.registers.contains(&register))
            }
            _ => None,
        });
        let (key, caption) = match (&slots[position].used_for, local) {
            (Use::Locals(locals), Some(local)) => {
                let (local, earlier) = (&locals[local], std::mem::take(&mut live.contents[position]));
                let name = code(&local.name);
                let shown = if locals.len() > 1 { Some(&local.name) } else { local.type_name.as_ref() };
                live.contents[position] = shown.cloned().unwrap_or_default();
                match call {
                    _ if !earlier.is_empty() => (
                        "reuse",
                        format!(
                            "{name} takes over the very bytes of {}: the two never live at the same time.",
                            code(&earlier)
                        ),
                    ),
                    Some(call) => (
                        "store",
                        format!(
                            "{name} lives in the frame like a field of a struct; {} is given its address.",
                            self.callee(call, live)
                        ),
                    ),
                    None if local.is_indirect => (
                        "store",
                        format!("The frame holds only the address of {name}, whose value is elsewhere."),
                    ),
                    None => (
                        "store",
                        format!(
                            "{name} is written at its fixed offset in the frame, like a field of a struct."
                        ),
                    ),
                }
            }
            _ => (
                "store",
                "The body keeps a value in its frame; the binary does not say which variable, if any, it is."
                    .into(),
            ),
        };
        live.has_arguments &= call.is_none();
        live.has_called |= call.is_some();
        let transfers =
            passed.map(|passed| (argument_id(passed), live.slot_id(position))).into_iter().collect();
        Telling { transfers, ..telling(key, caption, [live.slot_id(position)]) }
    }

    fn callee(&self, call: &Call<'a>, live: &Live<'_, 'a>) -> String {
        match self.decoder.dispatch(call, &live.activation.trace) {
            Dispatch::Direct(callee) | Dispatch::Thunk(callee) => code(&callee_title(self.subject, callee)),
            Dispatch::VTable(_) => "a method from a vtable".into(),
            Dispatch::Witness(_) => "a method from a witness table".into(),
            Dispatch::Message(Some(selector)) => format!("the method for {}", code(selector)),
            Dispatch::Message(None) => "an Objective-C method".into(),
            Dispatch::Closure => "a closure".into(),
            Dispatch::ValueWitness(_) => "a value witness".into(),
            Dispatch::AsyncReturn => "its async caller".into(),
            Dispatch::Unclassified | Dispatch::Probe => "a function pointer".into(),
        }
    }

    fn call(&self, moment: &Moment, live: &mut Live<'s, 'a>) -> Telling {
        live.has_arguments = false;
        let Some(call) = self.call_at(moment, live) else { return telling("call", "It makes a call.", []) };
        let callee = self.callee(call, live);
        live.has_called |= !call.is_tail;
        let lent =
            call.arguments.iter().chain([&call.self_value]).filter_map(|argument| argument.frame_offset());
        let mut lent = lent.filter_map(|offset| {
            live.activation
                .slots
                .iter()
                .position(|slot| slot.holds(offset) && matches!(slot.used_for, Use::Locals(_)))
        });
        match (live.activation.trace.lines[call.line].op, lent.next()) {
            (Op::Jump(_), _) => telling(
                "tail-call",
                format!("With its own frame gone, it jumps to {callee}: a tail call takes no more stack."),
                [],
            ),
            (_, Some(slot)) => telling(
                "call",
                format!("It calls {callee} with an address inside this frame."),
                [live.slot_id(slot)],
            ),
            _ => telling(
                "call",
                format!("It calls {callee}, whose frame starts where this one ends."),
                [register_id(Register::STACK)],
            ),
        }
    }
}
