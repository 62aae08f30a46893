//! The whole state of a run, and how it advances.
//!
//! Time counts the instructions of the app's own code. All that the library does between two of them is one more.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::rc::Rc;

use swiftscope_cpu::{Branch, BranchKind, Cpu, Memory};
use swiftscope_model::ImageId;

use super::calls::{Continuation, Deferred};
use super::frames::{Frame, Frames};
use super::heap::Heap;
use super::list::SharedStack;
use super::program::{ARENA, HOST, Program, STACK};
use super::shims::{Access, Scheduler};
use super::trace::{Event, EventKind, Log};
use super::types::Types;
use super::{Halt, Outcome, limits};
use crate::image::Address;

/// A program at one moment. A clone shares nearly everything with it, and runs on in the same way.
#[derive(Clone)]
pub struct Machine {
    /// The registers and the memory.
    pub cpu: Cpu,
    pub(super) program: Rc<Program>,
    pub(super) most_instructions: u64,
    pub(super) halt: Option<Halt>,
    /// None in a replay.
    pub(super) log: Option<Log>,
    clock: u64,
    pub(super) frames: Frames,

    /// The instruction that last led into the library.
    site: u64,
    /// Whether the library has done nothing since, so that a shim which runs now is the program's own doing.
    pub(super) is_direct: bool,
    pub(super) nesting: u8,
    pub(super) jump: Option<u64>,
    pub(super) deferred: Vec<Deferred>,
    pub(super) continuations: SharedStack<Continuation>,

    pub(super) arena_end: u64,
    pub(super) heap: Heap,
    /// The counts of each `NSObject`.
    pub(super) counts_aside: Rc<BTreeMap<u64, u64>>,
    /// The autoreleased result that its caller has yet to claim.
    pub(super) handed_over: u64,
    pub(super) types: Rc<Types>,
    /// How deep the walk over a type's name is, and how many parts it has met.
    pub(super) name_depth: u8,
    pub(super) name_parts: u16,
    pub(super) scheduler: Rc<Scheduler>,
    pub(super) accesses: SharedStack<Access>,
    pub(super) random: fastrand::Rng,
    printed: u32,
}

impl Machine {
    pub(super) fn new(program: Rc<Program>, memory: Memory) -> Self {
        let mut cpu = Cpu::new(memory, HOST);
        cpu.set_sp(STACK.end);
        Self {
            cpu,
            program,
            most_instructions: limits::INSTRUCTIONS,
            halt: None,
            log: None,
            clock: 0,
            frames: Frames::default(),
            site: 0,
            is_direct: false,
            nesting: 0,
            jump: None,
            deferred: Vec::new(),
            continuations: SharedStack::default(),
            arena_end: ARENA.start,
            heap: Heap::default(),
            counts_aside: Rc::default(),
            handed_over: 0,
            types: Rc::default(),
            name_depth: 0,
            name_parts: 0,
            scheduler: Rc::default(),
            accesses: SharedStack::default(),
            random: fastrand::Rng::with_seed(0),
            printed: 0,
        }
    }

    /// Does something that may fail half way, and leaves no trace if it does.
    pub(super) fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let before = self.clone();
        work(self).inspect_err(|_| *self = before)
    }

    /// How many steps have been taken.
    pub fn instructions(&self) -> u64 {
        self.clock
    }

    /// Takes one step, unless the run has ended.
    pub fn step(&mut self) -> bool {
        let can_step = self.halt.is_none();
        self.advance(self.clock + 1, u64::MAX);
        can_step
    }

    /// The calls in progress, innermost first.
    pub fn frames(&self) -> impl Iterator<Item = &Frame> {
        self.frames.stack.iter()
    }

    /// How many there are.
    pub fn depth(&self) -> usize {
        self.frames.stack.len()
    }

    /// The next instruction, or within the library the one that led there.
    pub fn own_pc(&self) -> u64 {
        if self.is_in_own_code() { self.cpu.pc } else { self.site }
    }

    /// Whether the next instruction is the app's.
    pub fn is_in_own_code(&self) -> bool {
        self.program.is_own_code(self.cpu.pc)
    }

    /// The image of the app that holds an address, and the address in its file.
    pub fn locate(&self, address: u64) -> Option<(ImageId, Address)> {
        let (loaded, address) = self.program.place(address).ok()?;
        Some((loaded.id?, address))
    }

    /// The inverse, if that image is loaded.
    pub fn address_of(&self, image: ImageId, address: Address) -> Option<u64> {
        Some(self.program.own.iter().find(|loaded| loaded.id == Some(image))?.at(address))
    }

    /// The symbol of what the runtime or the library has at an address.
    pub fn name_of(&self, address: u64) -> Option<String> {
        self.program.host.name_at(address).or_else(|| {
            let (loaded, address) = self.program.place(address).ok().filter(|it| it.0.id.is_none())?;
            Some(loaded.image.symbols().ok()?.at(address).next()?.name.into())
        })
    }

    /// Where the standard library has a symbol. If it has none, using the address stops the run with the name.
    pub fn library_symbol(&self, name: &str) -> u64 {
        self.program.library_symbol(name).unwrap_or_else(|| self.program.host.address_of(name))
    }

    /// Adds to the program's output.
    pub fn print(&mut self, bytes: &[u8]) -> Outcome {
        let start = self.printed;
        if bytes.len() > (limits::OUTPUT_BYTES - start) as usize {
            return Err(limits::too_large(limits::OUTPUT_BYTES.into(), "output"));
        }
        self.printed += bytes.len() as u32;
        self.log.iter_mut().for_each(|log| log.output.extend_from_slice(bytes));
        self.note(EventKind::Output { start, end: self.printed });
        Ok(())
    }

    /// How many bytes have been printed.
    pub fn printed(&self) -> usize {
        self.printed as usize
    }

    /// Records what a shim has done.
    pub(super) fn note(&mut self, kind: EventKind) {
        if let Some(log) = &mut self.log {
            log.add(
                Event { at: self.clock as u32, pc: self.site, in_library: !self.is_direct, kind },
                &self.frames,
            );
        }
    }

    /// Runs until the clock says `until` or the run ends. After `fuel` instructions it pauses, even within a step.
    pub(super) fn advance(&mut self, until: u64, fuel: u64) {
        let pause = self.cpu.executed.saturating_add(fuel);
        while self.halt.is_none() && self.clock < until && self.cpu.executed < pause {
            let end = pause.min(self.most_instructions);
            let result = if self.cpu.executed >= end {
                Err(limits::too_many(self.most_instructions, "instructions"))
            } else if self.is_in_own_code() {
                self.run_own((end - self.cpu.executed).min(until - self.clock))
            } else {
                self.run_library(end)
            };
            if let Err(halt) = result {
                self.clock += 1;
                self.halt = Some(halt);
            }
        }
    }

    fn run_own(&mut self, fuel: u64) -> Outcome {
        if self.depth() >= limits::FRAMES {
            return Err(limits::too_many(limits::FRAMES as u64, "frames"));
        }
        let Self { cpu, program, frames, log, site, clock, .. } = self;
        let before = cpu.executed;
        let stop = cpu.run_observed(fuel, &mut |cpu, Branch { kind, from, to }| {
            let is_library = !program.is_own_code(to);
            match kind {
                BranchKind::Call | BranchKind::IndirectCall => frames.call(cpu, is_library),
                BranchKind::Return => frames.stack.pop(),
                _ if is_library || frames.may_tail_call(cpu) && program.starts_function(to) => {
                    frames.tail_call(cpu, is_library);
                }
                _ => return ControlFlow::Continue(()),
            }
            if let (BranchKind::IndirectCall | BranchKind::IndirectJump, Some(log)) = (kind, &mut *log) {
                let at = (*clock + (cpu.executed - before) - 1) as u32;
                log.add(
                    Event { at, pc: from, in_library: false, kind: EventKind::of_indirect_call(cpu) },
                    frames,
                );
            }
            *site = from;
            let pauses = is_library || frames.stack.len() >= limits::FRAMES;
            if pauses { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        self.clock += self.cpu.executed - before;
        // After a return, the library goes on with work of its own.
        self.is_direct = self.frames.stack.top().is_some_and(|top| top.function == self.cpu.pc);
        self.handle(stop)
    }

    fn run_library(&mut self, end: u64) -> Outcome {
        while !self.is_in_own_code() {
            let Some(fuel) = end.checked_sub(self.cpu.executed).filter(|fuel| *fuel > 0) else {
                return Ok(());
            };
            let Self { cpu, program, is_direct, .. } = self;
            let stop = cpu.run_observed(fuel, &mut |_, Branch { to, .. }| {
                if program.library.range.contains(&to) {
                    *is_direct = false;
                } else if program.is_own_code(to) {
                    return ControlFlow::Break(());
                }
                ControlFlow::Continue(())
            });
            self.handle(stop)?;
        }
        self.frames.leave_library(&self.cpu);
        self.clock += 1;
        Ok(())
    }
}
