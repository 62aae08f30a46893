//! Tasks on one thread: a queue of those that can go on, in the order in which they became ready.
//!
//! An async function never returns to its caller. It ends in a tail call to whatever comes next, so a plain return
//! leads back to the executor's loop, and that is how a shim suspends a task. A task runs until it suspends, which
//! keeps each actor to one task at a time. The clock moves only when all tasks sleep.

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Access;
use super::groups::Group;
use crate::run::calls::{ASYNC_CONTEXT, SELF};
use crate::run::list::SharedStack;
use crate::run::{EventKind, Halt, Machine, Outcome};

/// The identity of the main actor's executor, which has no object. The global one's is 0.
pub const MAIN_EXECUTOR: u64 = crate::run::program::HOST.end - 16;
/// The executor's loop.
pub const DRAIN: &str = "swift_task_asyncMainDrainQueue";

/// A call to a part of an async function, or to a shim.
#[derive(Clone, Copy, Default)]
pub struct Resumption {
    pub function: u64,
    pub context: u64,
    pub arguments: [u64; 5],
    /// A closure's context on entry, and the error on return.
    pub self_or_error: u64,
}

#[derive(Clone, Copy, Default)]
pub enum Continuation {
    Made,
    /// It resumes itself, that many nanoseconds after it is awaited.
    Timed(u64),
    Awaited,
    #[default]
    Resumed,
}

#[derive(Clone, Default)]
pub struct Task {
    pub next: Resumption,
    pub executor: u64,
    pub priority: u64,
    pub is_cancelled: bool,
    /// The frame of its first function, and that function's closure context if the task owns it.
    pub first_frame: u64,
    pub closure: u64,
    pub result_type: u64,
    pub result: u64,
    /// Once it has ended: the error that it threw, or 0.
    pub ending: Option<u64>,
    /// The tasks that wait for its end.
    pub waiters: Vec<u64>,
    pub parent: u64,
    pub group: u64,
    /// The one that it last made.
    pub continuation: Continuation,
    /// The functions that are called if it is cancelled, each with its context.
    pub cancellation_handlers: Vec<[u64; 2]>,
    /// Those that stay open while it is suspended.
    pub accesses: SharedStack<Access>,
}

#[derive(Clone, Default)]
pub struct Scheduler {
    /// By the address of each one's object.
    pub tasks: FxHashMap<u64, Rc<Task>>,
    pub groups: FxHashMap<u64, Group>,
    /// The task of each `async let`.
    pub lets: FxHashMap<u64, u64>,
    /// Each task with the time at which it can go on.
    pub queue: VecDeque<(u64, u64)>,
    pub current: u64,
    /// Nanoseconds.
    pub now: u64,
}

impl Machine {
    /// The task that is running.
    pub fn current_task(&self) -> Option<u64> {
        Some(self.scheduler.current).filter(|task| *task != 0)
    }

    pub(super) fn scheduler_mut(&mut self) -> &mut Scheduler {
        Rc::make_mut(&mut self.scheduler)
    }

    pub(super) fn task(&mut self, task: u64) -> Outcome<&mut Task> {
        let found = self.scheduler_mut().tasks.get_mut(&task);
        found.map(Rc::make_mut).ok_or_else(|| Halt::Stopped(format!("there is no task at {task:#x}")))
    }

    pub(super) fn running_task(&mut self) -> Outcome<&mut Task> {
        self.task(self.scheduler.current)
    }

    /// The oldest first.
    pub(super) fn tasks_where(&mut self, test: impl Fn(&Task) -> bool) -> Vec<u64> {
        self.cpu.executed += self.scheduler.tasks.len() as u64;
        let mut found = Vec::from_iter(self.scheduler.tasks.iter().filter(|it| test(it.1)).map(|it| *it.0));
        tiny_sort::unstable::sort(&mut found);
        found
    }

    pub(super) fn enqueue(&mut self, task: u64, delay: u64) {
        let Scheduler { queue, now, .. } = self.scheduler_mut();
        let time = now.saturating_add(delay);
        queue.insert(queue.partition_point(|(other, _)| *other <= time), (time, task));
    }

    /// Sets the running task aside until it is enqueued. The shim then has only to return.
    pub(super) fn suspend(&mut self, next: Resumption) -> Outcome<u64> {
        let accesses = std::mem::take(&mut self.accesses);
        let task = self.running_task()?;
        (task.next, task.accesses) = (next, accesses);
        let task = std::mem::take(&mut self.scheduler_mut().current);
        self.note(EventKind::Suspend { task });
        Ok(task)
    }

    /// The same, so that the shim that is running is called again as it was.
    pub(super) fn suspend_to_retry(&mut self) -> Outcome<u64> {
        let (function, context) = (self.cpu.pc, self.cpu.x(ASYNC_CONTEXT));
        self.suspend(Resumption { function, context, arguments: self.arguments(), self_or_error: 0 })
    }

    /// Ends a shim by going on with an async function.
    pub(super) fn go_on(&mut self, next: Resumption) -> Outcome {
        next.arguments.iter().enumerate().for_each(|(index, value)| self.cpu.set_x(index, *value));
        self.cpu.set_x(SELF, next.self_or_error);
        self.cpu.set_x(ASYNC_CONTEXT, next.context);
        self.jump(next.function)
    }

    /// One turn of the executor's loop.
    pub(super) fn run_next_task(&mut self) -> Outcome {
        let scheduler = self.scheduler_mut();
        let stuck = || Halt::Stopped("every task is waiting, so it would never end".into());
        let (time, task) = scheduler.queue.pop_front().ok_or_else(stuck)?;
        (scheduler.now, scheduler.current) = (time, task);
        let Task { next, accesses, .. } = self.task(task)?;
        let next = *next;
        self.accesses = std::mem::take(accesses);
        self.note(EventKind::Resume { task });
        self.cpu.set_x(30, self.program.host.address_of(DRAIN));
        self.go_on(next)
    }
}
