//! Walks the chain of calls: what each moment does to the frame, and the sentence that says so.

use super::activation::Activation;
use super::moments::{Event, Moment};
use super::picture::{self, Frame, argument_id, register_id};
use crate::Subject;
use crate::analysis::frames::{Purpose, Use, register_list};
use crate::analysis::functions::callee_title;
use crate::analysis::source;
use crate::code::{Call, Decoder, Dispatch, Effect, Growth, Machine, Op, Origin, Register, Value};
use crate::scene::{SceneBuilder, bytes, code};

/// Plays the first function of `chain`, and within it each next one where it is called.
pub(super) fn play<'a>(
    stage: &mut SceneBuilder,
    subject: Subject<'_>,
    decoder: &Decoder<'a>,
    chain: &[Activation<'a>],
) {
    let (callers, active, transfers) = Default::default();
    let mut thread =
        Thread { stage, subject, decoder, machine: decoder.machine, chain, callers, active, transfers };
    thread.run(0, Some(0));
}

/// A step's key and sentence.
type Caption = (&'static str, String);

macro_rules! caption {
    ($key:literal => $($text:tt)+) => {
        ($key, format!($($text)+))
    };
}

struct Thread<'s, 'a> {
    stage: &'s mut SceneBuilder,
    subject: Subject<'s>,
    decoder: &'s Decoder<'a>,
    machine: &'static Machine,
    chain: &'s [Activation<'a>],
    /// The frames of the running function's callers.
    callers: Vec<Frame<'s, 'a>>,
    /// The cells that the next step is about, and those that a value travels between.
    active: Vec<String>,
    transfers: Vec<(String, String)>,
}

impl<'s, 'a> Thread<'s, 'a> {
    /// Plays one function. Says whether it comes back.
    fn run(&mut self, depth: usize, top: Option<i64>) -> bool {
        let Some(activation) = self.chain.get(depth) else { return true };
        let mut frame = Frame::new(activation, depth, top, self.machine);
        self.enter(&mut frame);
        for moment in &activation.moments {
            let call = moment.lines.last().and_then(|line| match activation.trace.outcomes[*line].effect {
                Effect::Call(call) => activation.trace.calls.get(call as usize),
                _ => None,
            });
            let caption = self.apply(moment, call, &mut frame);
            self.step(&mut frame, &moment.lines, caption);
            let followed =
                call.filter(|call| moment.event == Event::Call && activation.followed == Some(call.line));
            if followed.is_some_and(|call| call.is_tail) {
                return self.run(depth + 1, frame.top);
            } else if followed.is_some() {
                let below = frame.stack_pointer();
                self.callers.push(frame);
                let returns = self.run(depth + 1, below);
                let Some(caller) = self.callers.pop().filter(|_| returns) else { return false };
                frame = caller;
            }
        }
        activation.moments.last().is_none_or(|moment| moment.event != Event::Trap)
    }

    fn step(&mut self, frame: &mut Frame<'s, 'a>, lines: &[usize], (key, caption): Caption) {
        let (Activation { listing, trace, .. }, stage) = (frame.activation, &mut *self.stage);
        let rows =
            lines.iter().map(|line| listing.position(trace.lines[*line].site, trace.lines[*line].address));
        if let Some((first, last)) = rows.clone().min().zip(rows.clone().max()) {
            frame.reveal(first, last);
        }
        // A value may come from a slot that this very step pops.
        let was_shown: Vec<_> = self.transfers.iter().map(|(from, _)| stage.has(from)).collect();
        let is_on_stack = key != "return";
        picture::draw(stage, &self.callers, frame, is_on_stack, self.machine);
        // Only a few registers, arguments and lines are drawn.
        for id in rows.map(|row| frame.row_id(row)).chain(self.active.drain(..)) {
            if stage.has(&id) {
                stage.touch(&id);
            }
        }
        for ((from, to), was_shown) in self.transfers.drain(..).zip(was_shown) {
            if (was_shown || stage.has(&from)) && stage.has(&to) {
                stage.send(&from, &to);
            }
        }
        // A step without a line of its own is put down to the function's declaration.
        let binary = self.subject.binary;
        let own = lines
            .iter()
            .rev()
            .find_map(|line| source::through_inlining(binary, trace.lines[*line].site).pop());
        stage.mark_line(own.or_else(|| source::of_function(binary, listing.start)));
        let frames = self.callers.iter().chain(is_on_stack.then_some(&*frame));
        stage.count("Bytes of stack", frames.map(Frame::bytes).sum());
        stage.step(&format!("{}{key}", if frame.depth > 0 { "callee-" } else { "" }), caption);
    }

    fn name(&self, register: Register) -> String {
        code(&self.machine.name(register))
    }

    fn enter(&mut self, frame: &mut Frame<'s, 'a>) {
        let Activation { title, incoming, trace, .. } = frame.activation;
        let state = match (self.machine.link.map(|link| self.name(link)), trace.frame.bytes) {
            (None, _) => "the call has pushed the return address".into(),
            (Some(link), 0) => format!("it needs no frame at all, as the return address stays in {link}"),
            (Some(link), _) => format!("it has no frame yet, and the return address is in {link}"),
        };
        self.active.push(self.machine.link.map_or(frame.slot_id(0), register_id));
        self.step(frame, &[], caption!("enter" => "{} begins: {state}.", code(title)));

        let (hidden, passed): (Vec<_>, Vec<_>) =
            (0..incoming.len()).partition(|position| incoming[*position].purpose == Purpose::Hidden);
        if frame.depth == 0 && !passed.is_empty() {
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
            self.active.extend(passed.into_iter().map(argument_id));
            self.step(
                frame,
                &[],
                caption!("arguments" => "The caller passes what it can in registers, not on the stack{}.",
                    special.unwrap_or_default()),
            );
        }
        if !hidden.is_empty() {
            self.active.extend(hidden.into_iter().map(argument_id));
            self.step(
                frame,
                &[],
                caption!("hidden" => "Generic code also takes hidden arguments: each type’s metadata, and a \
                    witness table for each conformance."),
            );
        }
    }

    /// Changes the frame as a moment does, and says what happened.
    fn apply(&mut self, moment: &Moment, call: Option<&Call<'a>>, frame: &mut Frame<'s, 'a>) -> Caption {
        let (sp, fp) = (self.name(Register::STACK), self.name(self.machine.frame_pointer));
        let (before, had_grown, event) = (frame.bottom, frame.grown.is_some(), &moment.event);
        let moves = matches!(event, Event::Reserve | Event::Save(_) | Event::Release | Event::Restore(_));
        if let Some(stack) = moment.stack.filter(|_| moves || *event == Event::Probe && !had_grown) {
            let lowest = 0i32.saturating_sub_unsigned(frame.activation.trace.frame.bytes);
            (frame.bottom, frame.grown) = (stack.clamp(lowest, 0), None);
        }
        let change = frame.bottom.abs_diff(before);
        let register = match event {
            Event::Sign => self.machine.link,
            Event::AsyncMark | Event::Link => Some(self.machine.frame_pointer),
            Event::Save(_) | Event::Restore(_) if change == 0 => None,
            Event::EarlyExit | Event::Use { .. } | Event::Call | Event::Trap => None,
            _ => Some(Register::STACK),
        };
        self.active.extend(register.map(register_id));
        match event {
            Event::EarlyExit => {
                caption!("early-exit" => "One side of this test can return before the prologue, with no \
                    frame at all; take the other.")
            }
            Event::Sign => {
                caption!("sign" => "The return address is signed, so that a forged one will not be followed.")
            }
            Event::AsyncMark => {
                caption!("async-frame" => "Bit 60 of {fp} marks this as an async frame, so a backtrace looks \
                    for the context beside it.")
            }
            Event::Reserve => {
                let slots = frame.activation.slots.iter().enumerate();
                let reserved = slots.filter(|(_, slot)| slot.top() > frame.bottom && slot.offset < before);
                self.active.extend(reserved.map(|(position, _)| frame.slot_id(position)));
                let cost = match frame.activation.moments.iter().any(|other| other.event == Event::Probe) {
                    true => "only probing takes longer for a larger frame",
                    false => "a larger constant would take no longer",
                };
                caption!("reserve" => "Subtracting from {sp} reserves {}; {cost}.", bytes(change))
            }
            Event::Save(registers) => self.save(registers, change, frame),
            Event::Link => {
                frame.is_linked = true;
                self.active.extend(frame.record().map(|slot| frame.slot_id(slot)));
                caption!("link" => "{fp} now points at this frame record: the chain of records is what a \
                    backtrace walks.")
            }
            Event::Probe => {
                caption!("probe" => "A probe touches each new page in order, so that an overflow hits the \
                    guard page and cannot skip it.")
            }
            Event::Realign => {
                caption!("realign" => "{sp} is rounded down, for a value that needs more than 16-byte \
                    alignment.")
            }
            Event::Use { slot, local, value } => self.use_slot(*slot, *local, *value, call, frame),
            Event::Grow(growth) => {
                let size =
                    moment.stack.filter(|_| *growth == Growth::Constant).map(|it| it.abs_diff(frame.bottom));
                frame.grown = Some((*growth, size));
                self.active.push(frame.slot_id("grown"));
                let amount = match size {
                    Some(_) => "a constant: room that is needed for only part of the function",
                    None => {
                        "an amount known only at run time, such as the size of a generic or resilient type"
                    }
                };
                caption!("grow" => "{sp} drops again, by {amount}.")
            }
            Event::Call => self.call(call, frame),
            Event::Release if had_grown => {
                caption!("release" => "{sp} is set back from a saved value, which frees the extra room \
                    whatever its size.")
            }
            Event::Release => {
                caption!("release" => "Adding to {sp} frees {} at once; nothing is cleared.", bytes(change))
            }
            Event::Restore(registers) => self.restore(registers, change, frame),
            Event::Return => {
                caption!("return" => "It returns, and the stack is exactly as its caller left it.")
            }
            Event::Trap => {
                caption!("trap" => "This way ends in a trap: the function does not return, and its frame \
                    stays for the crash report.")
            }
        }
    }

    /// Moves registers to their slots or back. Gives their names, and whether the frame record is among them.
    fn move_registers(
        &mut self,
        saved: &[(Register, i32)],
        is_save: bool,
        frame: &Frame<'_, '_>,
    ) -> (String, bool) {
        let mut is_record = false;
        for (register, offset) in saved {
            let Some(slot) = frame.activation.slots.iter().position(|slot| slot.holds(*offset)) else {
                continue;
            };
            is_record |= frame.record() == Some(slot);
            let (register, slot) = (register_id(*register), frame.slot_id(slot));
            self.active.extend([slot.clone()].into_iter().chain((!is_save).then(|| register.clone())));
            self.transfers.push(if is_save { (register, slot) } else { (slot, register) });
        }
        let list =
            register_list(&saved.iter().map(|(register, _)| *register).collect::<Vec<_>>(), self.machine);
        (if list.ends_with("registers") { list } else { code(&list).replace(", ", "` and `") }, is_record)
    }

    fn save(&mut self, registers: &[(Register, i32)], reserved: u32, frame: &Frame<'_, '_>) -> Caption {
        let (names, is_record) = self.move_registers(registers, true, frame);
        let drops =
            (reserved > 0).then(|| format!("{} drops {}, and ", self.name(Register::STACK), bytes(reserved)));
        let (drops, verb) = (drops.unwrap_or_default(), if registers.len() == 1 { "goes" } else { "go" });
        let is_context = matches!(registers, [(register, _)] if *register == self.machine.async_context);
        match self.machine.link {
            _ if is_context && frame.activation.trace.frame.is_async => {
                caption!("save" => "{drops}{names}, the async context, goes just below the frame record.")
            }
            Some(_) if is_record => {
                caption!("record" => "{drops}{names} {verb} into the frame record: the caller’s frame \
                    pointer and the return address.")
            }
            None if is_record => {
                caption!("record" => "{names}, the caller’s frame pointer, is pushed below the return \
                    address to make the frame record.")
            }
            _ => {
                caption!("save" => "{drops}{names} {verb} on the stack, to be handed back to the caller \
                    unchanged.")
            }
        }
    }

    fn restore(&mut self, registers: &[(Register, i32)], freed: u32, frame: &mut Frame<'_, '_>) -> Caption {
        let (names, is_record) = self.move_registers(registers, false, frame);
        frame.is_linked &= !is_record;
        frame.has_called &= !registers.iter().any(|(register, _)| Some(*register) == self.machine.link);
        let rises =
            (freed > 0).then(|| format!(", and {} rises {}", self.name(Register::STACK), bytes(freed)));
        match (is_record, rises.unwrap_or_default()) {
            (true, rises) => caption!("unlink" => "The frame record is loaded back into {names}{rises}."),
            (false, rises) => caption!("restore" => "The caller’s values come back to {names}{rises}."),
        }
    }

    fn use_slot(
        &mut self,
        position: usize,
        local: Option<usize>,
        value: Option<Value>,
        call: Option<&Call<'a>>,
        frame: &mut Frame<'_, 'a>,
    ) -> Caption {
        let Activation { slots, incoming, .. } = frame.activation;
        if let Some(Value { origin: Origin::Entry(register), offset: 0 }) = value
            && let Some(passed) = incoming.iter().position(|passed| passed.registers.contains(&register))
        {
            self.transfers.push((argument_id(passed), frame.slot_id(position)));
        }
        self.active.push(frame.slot_id(position));
        frame.has_arguments &= call.is_none();
        frame.has_called |= call.is_some();
        if let Use::Temporary(temporary) = &slots[position].used_for {
            frame.contents[position] = temporary.type_name.as_deref().unwrap_or_default().into();
            return caption!("store" => "The body writes a value that no variable names, and that has {} of the \
                frame.", bytes(slots[position].bytes));
        }
        let (Use::Locals(locals), Some(local)) = (&slots[position].used_for, local) else {
            return caption!("store" => "The body keeps a value in its frame; the binary does not say which \
                variable, if any, it is.");
        };
        let (local, name) = (&locals[local], code(&locals[local].name));
        let shown = if locals.len() > 1 { Some(&local.name) } else { local.type_name.as_ref() };
        let earlier = std::mem::replace(&mut frame.contents[position], shown.cloned().unwrap_or_default());
        match call {
            _ if !earlier.is_empty() => {
                caption!("reuse" => "{name} takes over the very bytes of {}: the two never live at the same \
                    time.", code(&earlier))
            }
            Some(call) => {
                caption!("store" => "{name} lives in the frame like a field of a struct; {} is given its \
                    address.", self.callee(call, frame))
            }
            None if local.is_indirect => {
                caption!("store" => "The frame holds only the address of {name}, whose value is elsewhere.")
            }
            None => {
                caption!("store" => "{name} is written at its fixed offset in the frame, like a field of a \
                    struct.")
            }
        }
    }

    fn callee(&self, call: &Call<'a>, frame: &Frame<'_, 'a>) -> String {
        match self.decoder.dispatch(call, &frame.activation.trace) {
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

    fn call(&mut self, call: Option<&Call<'a>>, frame: &mut Frame<'s, 'a>) -> Caption {
        frame.has_arguments = false;
        let Some(call) = call else { return caption!("call" => "It makes a call.") };
        let (callee, Activation { slots, trace, .. }) = (self.callee(call, frame), frame.activation);
        frame.has_called |= !call.is_tail;
        if let Op::Jump(_) = trace.lines[call.line].op {
            return caption!("tail-call" => "With its own frame gone, it jumps to {callee}: a tail call takes \
                no more stack.");
        }
        let lent = call.arguments.iter().chain([&call.self_value]).find_map(|argument| {
            let offset = argument.frame_offset()?;
            slots.iter().position(|slot| slot.holds(offset) && matches!(slot.used_for, Use::Locals(_)))
        });
        self.active.push(lent.map_or(register_id(Register::STACK), |slot| frame.slot_id(slot)));
        match lent {
            Some(_) => caption!("call" => "It calls {callee} with an address inside this frame."),
            None => caption!("call" => "It calls {callee}, whose frame starts where this one ends."),
        }
    }
}
