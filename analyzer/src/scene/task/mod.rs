//! A task that runs one async function: contexts come out of slabs, and partial functions tail-call each other.

mod picture;

use swiftscope_model::{Link, ListKind, SceneKey, format};

use self::picture::{Activation, Picture};
use super::{SceneBuilder, short};
use crate::Subject;
use crate::analysis::async_functions::slabs::{ALLOCATION_HEADER, Room, SLAB_CAPACITY, SLAB_HEADER};
use crate::analysis::async_functions::{AsyncFunction, AsyncFunctions, Awaited, ExitKind, Transition};
use crate::analysis::functions::FunctionName;
use crate::analysis::source;
use crate::code::Machine;

/// How many of a function's awaits and suspensions are shown, by how deep its call is.
const LEGS_BY_DEPTH: [usize; 4] = [3, 2, 1, 1];

/// Plays the async function at that position.
pub(super) fn play(
    stage: &mut SceneBuilder,
    subject: Subject<'_>,
    functions: &AsyncFunctions,
    position: usize,
) {
    let awaited = Awaited::Local(functions.all[position].pointer.entry);
    stage.title(format!("A task runs {}", name_of(subject, &awaited)));
    stage.note("The slabs, the path through each function and the moments of suspension are modelled.");
    stage.note(&format!(
        "Each allocation has a {ALLOCATION_HEADER}-byte header, and an unknown size counts as its least."
    ));
    let machine = Machine::of(subject.image.arch);
    let picture = Picture::new(stage, machine.name(machine.async_context));
    let open = Vec::new();
    let mut task =
        Task { subject, functions, picture, calls: 0, open, held_when_suspended: None, has_shown_hop: false };
    task.run(position, &awaited);
}

fn name_of(subject: Subject<'_>, awaited: &Awaited) -> String {
    short(&match awaited {
        Awaited::Local(entry) => FunctionName::at(subject, *entry).plain_title(),
        _ => awaited.title(subject),
    })
}

struct Task<'a> {
    subject: Subject<'a>,
    functions: &'a AsyncFunctions,
    picture: Picture<'a>,
    calls: usize,
    /// The positions of the functions that have been entered and have not returned.
    open: Vec<usize>,
    /// A suspension is shown only if the task holds other slabs than at the last one.
    held_when_suspended: Option<u64>,
    has_shown_hop: bool,
}

/// A call that has been entered, and how far it has come.
struct Running<'a> {
    call: Activation,
    function: &'a AsyncFunction,
    part: usize,
}

impl<'a> Task<'a> {
    fn step(&mut self, key: &str, caption: String) {
        self.picture.stage.step(key, caption);
    }

    fn run(&mut self, position: usize, awaited: &Awaited) {
        let (call, function) = (self.activation(awaited), &self.functions.all[position]);
        let (name, transitions) = (call.name.clone(), self.stretches(position, LEGS_BY_DEPTH[0]));
        self.picture.show_code(&call, function, &parts_of(&transitions));
        match function.parts.len() {
            1 => {
                step!(self, "split" => "`{name}` is async, but never suspends, so the compiler left it in \
                    one piece.")
            }
            count => {
                step!(self, "split" => "The compiler split `{name}` into {count} partial functions, wherever \
                    it might suspend.")
            }
        }
        self.allocate(&call, None);
        let mut running = Running { call, function, part: 0 };
        self.resume(&mut running, Some(0));
        step!(self, "enter" => "Part 1 runs like a C function, with a frame on the thread’s stack and its \
            context in a register.");
        self.play(position, &mut running, &transitions, true);

        self.picture.pop();
        step!(self, "finish" => "`{name}` returns with one more tail call, and its caller frees its \
            context.");
        self.picture.touch_freed();
        let allocator = &self.picture.allocator;
        let bound = if self.picture.is_lower_bound { "at least " } else { "" };
        let (most, held) = (format::count(allocator.high_water), format::count(allocator.held_bytes()));
        let slabs = if allocator.slabs.len() == 1 {
            "slab".into()
        } else {
            format!("{} slabs", allocator.slabs.len())
        };
        step!(self, "high-water" => "The high-water mark was {bound}{most} bytes. The task keeps its \
            {slabs}, {held} bytes, until it ends.");
    }

    fn activation(&mut self, awaited: &Awaited) -> Activation {
        let local = if let Awaited::Local(entry) = awaited { self.functions.position(*entry) } else { None };
        let pointer = local.map(|position| self.functions.all[position].pointer);
        self.calls += 1;
        Activation {
            number: self.calls,
            name: name_of(self.subject, awaited),
            context_bytes: pointer.map(|pointer| pointer.context_bytes.into()),
            link: pointer.map(|pointer| {
                Link::to(self.subject.binary.id, ListKind::Functions, pointer.entry.to_string())
                    .scene(SceneKey::Async)
            }),
        }
    }

    /// The weightiest transitions of a function's run, in order, each with the transitions left out before it.
    fn stretches(&self, position: usize, most: usize) -> Vec<Stretch<'a>> {
        let run = self.functions.run(position);
        let weight = |index: &usize| self.functions.weight(run[*index].exit);
        let mut kept: Vec<_> = (0..run.len()).filter(|index| weight(index) > 0).collect();
        tiny_sort::stable::sort_by_key(&mut kept, |index| std::cmp::Reverse(weight(index)));
        let heaviest = kept.first().copied();
        // A plain hop is worth a step only where the function does nothing else.
        kept.retain(|index| Some(*index) == heaviest || run[*index].exit.kind != ExitKind::Hop);
        kept.truncate(most);
        tiny_sort::stable::sort(&mut kept);
        let starts = std::iter::once(0).chain(kept.iter().map(|index| index + 1));
        let stretch = |(start, &index): (usize, &usize)| Stretch {
            transition: run[index],
            skipped: run[start..index].to_vec(),
            is_heaviest: Some(index) == heaviest,
        };
        starts.zip(&kept).map(stretch).collect()
    }

    /// Only the chain that takes most is followed to its end.
    fn play(
        &mut self,
        position: usize,
        running: &mut Running<'a>,
        transitions: &[Stretch<'a>],
        is_main_chain: bool,
    ) {
        self.open.push(position);
        for Stretch { transition, skipped, is_heaviest } in transitions {
            if running.part != transition.part {
                self.advance(running, transition.part, skipped);
            }
            self.mark(running, Some(*transition));
            match &transition.exit.kind {
                ExitKind::Await(awaited) => {
                    self.call(running, *transition, awaited, is_main_chain && *is_heaviest)
                }
                _ => self.leave_to_runtime(running, *transition),
            }
        }
        self.open.pop();
    }

    /// Marks the line at which a function leaves, or else the one that declares it.
    fn mark(&mut self, running: &Running<'a>, transition: Option<Transition<'a>>) {
        let binary = self.subject.binary;
        let own = transition.and_then(|it| source::through_inlining(binary, it.exit.site).pop());
        self.picture
            .stage
            .mark_line(own.or_else(|| source::of_function(binary, running.function.pointer.entry)));
    }

    fn resume(&mut self, running: &mut Running<'a>, part: Option<usize>) {
        running.part = part.unwrap_or(running.part);
        self.picture.run(part, running.function.parts[running.part].frame_bytes);
    }

    fn advance(&mut self, running: &mut Running<'a>, part: usize, skipped: &[Transition<'_>]) {
        let (from, to) = (running.part + 1, part + 1);
        self.resume(running, Some(part));
        self.has_shown_hop |= is_one_hop(skipped);
        match is_one_hop(skipped) {
            true => {
                step!(self, "advance" => "Part {from} tail-calls `swift_task_switch`. On the right executor \
                    already, that goes straight on to part {to}.")
            }
            false => step!(self, "advance" => "After {} that this scene leaves out, `{}` reaches part {to}.",
                format::counted(skipped.len() as u64, "tail call"), running.call.name),
        }
    }

    /// Finds room for a context, with a step if that takes a new slab. Gives the slab's number.
    fn make_room(&mut self, call: &Activation) -> (u64, Room) {
        let (name, allocator) = (&call.name, &mut self.picture.allocator);
        let left = allocator.slabs.get(allocator.current()).map(|slab| slab.capacity - slab.used);
        let (position, room) = allocator.make_room(call.least_bytes());
        let slab = allocator.slabs[position];
        let Room::Malloc { freed } = room else { return (slab.number, room) };

        let new = format::count(SLAB_HEADER + slab.capacity);
        let needs = match call.context_bytes {
            Some(bytes) => format!("`{name}` needs a context of {} bytes", format::count(bytes)),
            None => "The next callee needs a context too".into(),
        };
        self.picture.show_new_slab();
        match left {
            None if slab.capacity > SLAB_CAPACITY => {
                step!(self, "slab" => "{needs}, too much for a standard slab, so the task mallocs one of \
                    {new} bytes.")
            }
            None => {
                step!(self, "slab" => "A task starts with no slab, so its first allocation mallocs one of \
                    {new} bytes.")
            }
            Some(_) if freed > 0 => {
                step!(self, "overflow" => "{needs}. The spare slabs are too small, so they make way for one \
                    of {new} bytes.")
            }
            Some(0) => {
                step!(self, "overflow" => "{needs}, but the slab is full, so the task mallocs another, of \
                    {new} bytes.")
            }
            Some(left) => {
                step!(self, "overflow" => "{needs}, but only {left} bytes are left, so the task mallocs a \
                    slab of {new}.")
            }
        }
        (slab.number, room)
    }

    /// Takes a context from the task. `resume` is the cell of the part that continues the caller.
    fn allocate(&mut self, call: &Activation, resume: Option<&str>) {
        let (slab, room) = self.make_room(call);
        let is_outermost = self.picture.depth() == 0;
        self.picture.push(call.clone(), resume);
        let (name, Some(size)) = (&call.name, call.context_bytes.map(format::count)) else { return };
        match room {
            _ if is_outermost => {
                step!(self, "allocate" => "Whatever must outlive an `await` goes in the context of `{name}`: \
                    {size} bytes, cut from the slab.")
            }
            Room::Current => {
                step!(self, "allocate" => "To await `{name}`, the caller cuts {size} bytes from the slab, \
                    and writes in them where to resume.")
            }
            Room::Spare => {
                step!(self, "allocate" => "The {size} bytes for `{name}` come from slab {slab}, which the \
                    task kept: no `malloc` this time.")
            }
            Room::Malloc { .. } => {
                step!(self, "allocate" => "The context of `{name}` comes out of the new slab, and points at \
                    the part that resumes the caller.")
            }
        }
    }

    fn call(
        &mut self,
        caller: &mut Running<'a>,
        transition: Transition<'a>,
        awaited: &Awaited,
        is_main_chain: bool,
    ) {
        let call = self.activation(awaited);
        let (name, resume) = (call.name.clone(), transition.exit.resume.map(|part| caller.call.part(part)));
        let depth = self.picture.depth();
        let is_followed = |callee: &usize| !self.open.contains(callee) && (is_main_chain || depth == 1);
        let followed =
            self.functions.callee(transition.exit).filter(is_followed).zip(LEGS_BY_DEPTH.get(depth));

        self.allocate(&call, resume.as_deref());
        let from = caller.part + 1;
        if let Some((position, most)) = followed {
            let (function, transitions) = (&self.functions.all[position], self.stretches(position, *most));
            self.picture.show_code(&call, function, &parts_of(&transitions));
            let mut running = Running { call, function, part: 0 };
            // Most functions start with a hop, which needs explaining only once.
            let after_hop =
                transitions.first().filter(|first| self.has_shown_hop && is_one_hop(&first.skipped));
            self.resume(&mut running, Some(after_hop.map_or(0, |first| first.transition.part)));
            self.mark(&running, None);
            let how = match after_hop {
                Some(_) => format!("which hops on to its part {}. The", running.part + 1),
                None => "whose frame takes its place: the".into(),
            };
            step!(self, "call" => "Part {from} tail-calls `{name}`, {how} stack does not grow.");
            self.play(position, &mut running, &transitions, is_main_chain);
        } else {
            self.picture.run(None, None);
            self.picture.is_lower_bound = true;
            match awaited {
                Awaited::Local(_) => {
                    step!(self, "call-out" => "Part {from} tail-calls `{name}`, which this scene does not \
                        follow.")
                }
                Awaited::Import(_) => {
                    step!(self, "call-out" => "Part {from} awaits `{name}`. Only the library that has it \
                        knows the size of its context.")
                }
                Awaited::Indirect(_) => {
                    step!(self, "call-out" => "Part {from} awaits {name}, so the size of the callee’s \
                        context is known only at run time.")
                }
            }
            if call.context_bytes.is_none() {
                self.suspend("If it has to wait,");
            }
        }

        let callee = if let Awaited::Indirect(_) = awaited { "it".into() } else { format!("`{name}`") };
        self.picture.pop();
        self.resume(caller, transition.exit.resume);
        self.mark(caller, Some(transition));
        let next = transition
            .exit
            .resume
            .map_or("its caller".into(), |part| format!("part {} of `{}`", part + 1, caller.call.name));
        step!(self, "return" => "To return, {callee} tail-calls {next}, which frees the callee’s context.");
    }

    fn leave_to_runtime(&mut self, running: &mut Running<'a>, transition: Transition<'a>) {
        let from = running.part + 1;
        let (function, condition) = match &transition.exit.kind {
            ExitKind::Wait(Some(symbol)) => (format!("`{}`", short(symbol)), "If it has to wait,"),
            ExitKind::Wait(None) => ("the runtime".into(), "If it has to wait,"),
            ExitKind::ActorHop => ("`swift_task_switch`".into(), "If it must queue for the executor,"),
            _ => ("`swift_task_switch`".into(), "If the executor must change,"),
        };
        let suspends = self.suspend(&format!("Part {from} tail-calls {function}. {condition}"));
        self.resume(running, transition.exit.resume);
        let next = transition.exit.resume.map_or("the next part".into(), |part| format!("part {}", part + 1));
        match suspends {
            true => {
                step!(self, "resume" => "Later some thread, perhaps another, runs {next}. All that it needs \
                    is in the context.")
            }
            false => {
                step!(self, "hop" => "Part {from} tail-calls {function}, which goes on to {next} if there is \
                    no need to wait.")
            }
        }
    }

    /// Shows the task suspended, unless that would only repeat an earlier step.
    fn suspend(&mut self, condition: &str) -> bool {
        let held = self.picture.allocator.held_bytes();
        let earlier = self.held_when_suspended.replace(held);
        if earlier == Some(held) {
            return false;
        }
        self.picture.free_thread();
        match earlier {
            None => {
                step!(self, "suspend" => "{condition} the task suspends: it just returns, and the thread is \
                    free for other work.")
            }
            Some(_) => {
                step!(self, "suspend" => "{condition} the thread is free again, but the task holds its {} \
                    bytes of slabs meanwhile.", format::count(held))
            }
        }
        true
    }
}

/// A transition that gets steps of its own.
struct Stretch<'a> {
    transition: Transition<'a>,
    skipped: Vec<Transition<'a>>,
    is_heaviest: bool,
}

fn is_one_hop(transitions: &[Transition<'_>]) -> bool {
    matches!(transitions, [only] if matches!(only.exit.kind, ExitKind::Hop | ExitKind::ActorHop))
}

/// The parts that run in a scene with those transitions.
fn parts_of(transitions: &[Stretch<'_>]) -> Vec<usize> {
    let ends = transitions
        .iter()
        .flat_map(|Stretch { transition, .. }| [Some(transition.part), transition.exit.resume]);
    let mut parts: Vec<_> = ends.flatten().chain([0]).collect();
    tiny_sort::stable::sort(&mut parts);
    parts.dedup();
    parts
}
