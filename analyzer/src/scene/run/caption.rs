//! What a step says: why it ends where it does, and as much of what changed as there is room for.

use swiftscope_model::format;

use super::changes::{self, a, literal};
use crate::replay::{Cause, Form, Frame, Happening, Moment, Purpose, Replay, Way, What};
use crate::run::{EventKind, ObjectKind};
use crate::scene::{bytes, code};

/// Another sentence is added only if the whole stays within this.
const ROOM: usize = 135;

/// What one step has to tell.
pub struct Told<'a> {
    pub replay: &'a Replay,
    pub happenings: &'a [Happening],
    pub before: Option<&'a Moment>,
    pub now: &'a Moment,
}

impl Told<'_> {
    /// `instruction` is the sentence on the instruction that ran, in a step by instruction.
    pub fn caption(&self, instruction: Option<String>) -> String {
        let (now, cause) = (self.now, self.now.stop.cause);
        let values = self.before.map(|before| changes::values(before, now)).unwrap_or_default();
        let mut news: Vec<_> = self.output().into_iter().chain(values).chain(self.lives()).collect();
        if matches!(cause, Cause::Event | Cause::Instruction) {
            news.splice(0..0, self.happenings.iter().rev().find_map(|it| self.event(*it)));
        } else if news.is_empty() && cause == Cause::Line {
            news.extend(self.before.into_iter().flat_map(|before| changes::counts(before, now)));
        }
        let lead = match (cause, now.frames.iter().rfind(|frame| !frame.is_inlined)) {
            (Cause::End, _) => Some(self.end()),
            (Cause::Instruction, _) => instruction,
            (Cause::Enter, Some(frame)) => Some(self.enter(frame)),
            (Cause::Return, Some(frame)) => Some(self.leave(frame)),
            (Cause::Dispatch, _) => self.happenings.last().and_then(|it| self.event(*it)),
            (Cause::Suspend, _) => Some(
                "The task suspends. The thread’s stack is empty, and the variables wait in their contexts."
                    .into(),
            ),
            (Cause::Resume, Some(frame)) => Some(format!(
                "The task resumes. {} goes on in a new piece, with the same context.",
                code(&frame.name)
            )),
            _ => None,
        };
        let mut sentences = Vec::from_iter(lead);
        for sentence in news.into_iter().filter(|_| cause != Cause::End) {
            let length = sentences.iter().chain([&sentence]).map(|it| it.chars().count() + 1).sum::<usize>();
            if sentences.is_empty() || length <= ROOM && sentences.len() < 3 {
                // What a function does comes before its return.
                sentences.insert(
                    sentences.len() - usize::from(cause == Cause::Return && !sentences.is_empty()),
                    sentence,
                );
            }
        }
        sentences.iter_mut().for_each(|sentence| _ = sentence.get_mut(..1).map(str::make_ascii_uppercase));
        match (sentences.is_empty(), &now.source) {
            (true, Some(source)) => format!("Line {} runs.", source.line),
            (true, None) => "Nothing that is drawn changes.".into(),
            _ => sentences.join(" "),
        }
    }

    fn events(&self) -> impl Iterator<Item = EventKind> {
        self.happenings.iter().filter_map(|it| it.event(&self.replay.trace.events))
    }

    fn enter(&self, frame: &Frame) -> String {
        let (name, size) = (code(&frame.name), frame.bytes.unwrap_or(0));
        let room =
            if size == 0 { "needs no frame".into() } else { format!("takes {} of the stack", bytes(size)) };
        let way = self
            .happenings
            .iter()
            .rev()
            .find_map(|it| if let What::Dispatch(_, way) = it.what { Some(way) } else { None });
        if frame.call.context.is_some() {
            format!(
                "{name} starts. Its variables may have to outlast an `await`, so they live in a context of its task."
            )
        } else if frame.call.code.purpose == Purpose::Main {
            "The program starts.".into()
        } else if frame.name.ends_with("deinit") {
            format!("The last reference is gone, so {name} runs.")
        } else if way == Some(Way::Closure) && frame.call.code.purpose == Purpose::Closure {
            "The closure is called through its first word, and is handed the second to find its captures."
                .into()
        } else if self.now.source.is_none() {
            // Without a line table the step comes before the prologue, so the frame's size is not known yet.
            format!("{name} is called.")
        } else {
            format!("{name} is called, and {room}.")
        }
    }

    fn leave(&self, frame: &Frame) -> String {
        let name = match frame.call.code.purpose {
            Purpose::Closure => "The closure".into(),
            _ => code(&frame.name),
        };
        match &self.now.result {
            Some((true, error)) => format!("{name} throws {}.", literal(error)),
            Some((_, value)) if value.form == Form::Closure && !value.targets.is_empty() => {
                format!(
                    "{name} returns a closure. The frame goes, but what the closure captured stays on the heap."
                )
            }
            Some((_, value)) if value.form != Form::Absent && !frame.name.contains(".init(") => {
                format!("{name} returns {}.", literal(value))
            }
            _ => format!("{name} returns."),
        }
    }

    fn end(&self) -> String {
        let skipped = if self.replay.is_cut() { "Far later: " } else { "" };
        let alive = (self.now.heap.objects.len() + self.now.heap.more) as u64;
        let ending = self.replay.failure().unwrap_or_else(|| match alive {
            0 => "The run is over, and nothing is left on the heap.".into(),
            _ if self.now.heap.is_cut => "The run is over.".into(),
            _ => format!("The run is over, with {} still on the heap.", format::counted(alive, "object")),
        });
        format!("{skipped}{}", format::shorten(&format::printable(&ending), 220))
    }

    fn output(&self) -> Option<String> {
        let range = self.before.map_or(0, |before| before.machine.printed())..self.now.machine.printed();
        let text = String::from_utf8_lossy(self.replay.trace.output.get(range).filter(|it| !it.is_empty())?);
        let text = format::printable(text.trim_end().lines().last().unwrap_or_default());
        Some(match text.is_empty() {
            true => "An empty line is printed.".into(),
            false => format!("{} is printed.", format::code(&format::shorten(&text, 44))),
        })
    }

    /// The noun of the object at an address, which may be gone by now.
    fn noun(&self, address: u64) -> Option<&str> {
        Some(&self.now.contents_at(address).or_else(|| self.before?.contents_at(address))?.noun)
    }

    /// Sentences on what was allocated and freed. In a longer step, what is not drawn is left out, and so is
    /// what a sentence on a variable covers.
    fn lives(&self) -> Vec<String> {
        let is_brief = matches!(self.now.stop.cause, Cause::Event | Cause::Instruction);
        let is_told = |address| is_brief || self.noun(address).is_some();
        let (mut born, mut freed, mut passing) = (Vec::new(), Vec::new(), Vec::new());
        let is_live = |address| self.now.machine.object_at(address).is_some();
        let own = self.now.frames.iter().flat_map(|frame| &frame.variables).chain(&self.now.globals);
        let held: Vec<_> = own
            .flat_map(|it| &it.value.targets)
            .filter_map(|it| self.now.machine.object_at(it.address))
            .collect();
        for event in self.events() {
            let noun = |serial, address, kind| {
                self.noun(address).unwrap_or(self.replay.noun(serial, kind)).to_owned()
            };
            match event {
                EventKind::Allocate { serial, address, kind, .. } if !is_live(address) => {
                    passing.push((serial, noun(serial, address, kind)))
                }
                EventKind::Allocate { serial, address, kind, bytes }
                    if is_told(address)
                        && (is_brief
                            || kind == ObjectKind::Instance
                            || held.iter().all(|it| it.serial != serial)) =>
                {
                    born.push((noun(serial, address, kind), bytes));
                }
                EventKind::Free { serial, address, kind, .. }
                    if is_told(address) && passing.binary_search_by_key(&serial, |it| it.0).is_err() =>
                {
                    freed.push(noun(serial, address, kind));
                }
                _ => {}
            }
        }
        let objects = |count: usize| format::counted(count as u64, "object");
        let freed = match &freed[..] {
            [] => None,
            [only] => Some(format!("The {only} has no references left, and is freed.")),
            all => Some(format!("{} have no references left, and are freed.", objects(all.len()))),
        };
        let born = match &born[..] {
            [] => None,
            [(only, size)] => Some(format!("{} of {} is allocated on the heap.", a(only), bytes(*size))),
            all => Some(format!("{} are allocated on the heap.", objects(all.len()))),
        };
        let passing = match &passing[..] {
            [] => None,
            _ if self.output().is_some() => None,
            [(_, only)] => Some(format!("On the way, {} is allocated and freed.", a(only))),
            all => Some(format!("On the way, {} are allocated and freed.", objects(all.len()))),
        };
        [freed, born, passing].into_iter().flatten().collect()
    }

    /// Allocations, frees and output have their sentences already.
    fn event(&self, happening: Happening) -> Option<String> {
        let the = |address| self.noun(address).map_or("An object".into(), |noun| format!("The {noun}"));
        let ty = |ty| code(&self.now.machine.type_name(ty, false).unwrap_or("?".into()));
        Some(match (happening.what, happening.event(&self.replay.trace.events)) {
            (What::Dispatch(_, way), _) => self.dispatch(way),
            (_, None) => "A value is copied, by a function that the compiler wrote for its type.".into(),
            (_, Some(EventKind::Retain { address, count })) => {
                format!("{} is retained: its count rises to {count}.", the(address))
            }
            (_, Some(EventKind::Release { address, count: 0 })) => {
                self.now.machine.object_at(address)?;
                format!("{} is released for the last time.", the(address))
            }
            (_, Some(EventKind::Release { address, count })) => {
                format!("{} is released: its count falls to {count}.", the(address))
            }
            (_, Some(EventKind::Copy { ty: copied, .. })) => {
                format!("{} is copied, by the function that its metadata names.", a(&ty(copied)))
            }
            (_, Some(EventKind::UniqueCheck { address, ok: true })) => {
                format!("{} has one owner, so it can be changed in place.", the(address))
            }
            (_, Some(EventKind::UniqueCheck { address, .. })) => {
                format!("{} is shared, so it must be copied before it is changed.", the(address))
            }
            (_, Some(EventKind::Cast { from, to, ok })) => {
                format!("The cast from {} to {} {}.", ty(from), ty(to), if ok { "succeeds" } else { "fails" })
            }
            (_, Some(EventKind::Message { selector })) => format!(
                "The message {} is sent. Its method is looked up by that name, class by class.",
                code(&String::from_utf8_lossy(&self.now.machine.c_string(selector).ok()?))
            ),
            (_, Some(EventKind::Throw { .. })) => {
                "An error is thrown. It goes back in a register, which each caller checks.".into()
            }
            _ => return None,
        })
    }

    fn dispatch(&self, way: Way) -> String {
        let Some(table) = &self.now.table else {
            return match way {
                Way::Closure => "A closure is called: its first word says where its code is.".into(),
                _ => {
                    "A function is called through a pointer, so its address was not known in advance.".into()
                }
            };
        };
        let (slot, owner) = (&table.slots[table.chosen], code(&table.owner));
        let (member, target) = (code(&slot.member), code(&slot.code));
        match way {
            Way::Vtable => format!(
                "Which {member}? The object is {}, and the slot in that class’s vtable leads to {target}.",
                a(&owner)
            ),
            _ => format!(
                "Which {member}? The caller does not know the type, but the witness table of {owner} leads to {target}."
            ),
        }
    }
}
