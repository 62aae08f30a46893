//! Making tasks, waiting for them and moving them between executors (`Runtime/Concurrency.h`, `ABI/Task.h`).

use std::rc::Rc;

use super::scheduler::{Continuation, DRAIN, MAIN_EXECUTOR, Resumption, Task};
use super::{Family, NOTHING};
use crate::run::calls::{ASYNC_CONTEXT, Deferred, SELF};
use crate::run::types::{Key, kind};
use crate::run::{Halt, Machine, ObjectKind, Outcome};
use crate::swift::async_pointer::{RESUME_FIELD, SIZE_FIELD};

/// `TaskCreateFlags`, after the priority.
const IS_CHILD: u64 = 1 << 8;
const INHERITS_CONTEXT: u64 = 1 << 11;
const IS_ENQUEUED: u64 = 1 << 12;
const ADDS_TO_PENDING: u64 = 1 << 13;
const MEDIUM_PRIORITY: u64 = 0x15;
/// `TaskOptionRecordKind`.
const INITIAL_EXECUTOR: u64 = 0;
const GROUP: u64 = 1;
/// Where an `AsyncTask` has the context of its continuation, which code reads to leave the result there.
const RESUME_CONTEXT: u64 = 64;
/// Where that `ContinuationAsyncContext` has the error.
const CONTINUATION_ERROR: u64 = 32;

pub(super) const SHIMS: Family = &[
    ("swift_task_alloc", |m| {
        m.allocate(m.cpu.x(0), 0, ObjectKind::TaskFrame).and_then(|frame| m.give(frame))
    }),
    ("swift_task_dealloc", |m| m.free(m.cpu.x(0))),
    ("swift_task_create", |m| {
        let task = create(m, m.pointers())?;
        let frame = m.task(task)?.first_frame;
        m.give_pair(task, frame)
    }),
    ("swiftscope_end_task", end),
    ("swiftscope_destroy_task", destroy),
    (DRAIN, Machine::run_next_task),
    ("swift_job_run", |m| {
        let [task, executor] = m.arguments();
        m.task(task)?.executor = executor;
        m.enqueue(task, 0);
        Ok(())
    }),
    ("swift_createDefaultExecutors", NOTHING),
    ("swift_task_switch", switch),
    ("swift_task_getMainExecutor", |m| m.give_pair(MAIN_EXECUTOR, 0)),
    ("swift_task_getCurrentExecutor", |m| current_executor(m).and_then(|executor| m.give_pair(executor, 0))),
    ("swift_task_isCurrentExecutor", |m| {
        current_executor(m).and_then(|it| m.give((it == m.cpu.x(0)).into()))
    }),
    ("swift_task_getCurrent", |m| m.give(m.scheduler.current)),
    ("swift_task_currentPriority swift_task_basePriority", |m| {
        let priority = m.task(m.cpu.x(0))?.priority;
        m.give(priority)
    }),
    ("swift_task_isCancelled", |m| {
        let is_cancelled = m.task(m.cpu.x(0))?.is_cancelled;
        m.give(is_cancelled.into())
    }),
    ("swift_task_cancel", |m| cancel(m, vec![m.cpu.x(0)])),
    ("swift_task_addCancellationHandler", |m| {
        let handler = m.arguments();
        let task = m.running_task()?;
        task.cancellation_handlers.push(handler);
        if task.is_cancelled {
            call_handler(m, handler);
        }
        Ok(())
    }),
    ("swift_task_removeCancellationHandler", |m| {
        m.running_task().map(|task| _ = task.cancellation_handlers.pop())
    }),
    ("swift_task_future_wait swift_task_future_wait_throwing", |m| {
        let [result, task, resume] = m.pointers();
        let Some(error) = wait_for(m, task)? else { return Ok(()) };
        take_result(m, task, result, error)?;
        give_async(m, resume, error)
    }),
    ("swift_asyncLet_begin", begin_let),
    ("swift_asyncLet_get swift_asyncLet_get_throwing", |m| {
        let [variable, _, resume] = m.pointers();
        let Some(error) = wait_for(m, task_of_let(m, variable))? else { return Ok(()) };
        m.retain(error, 1)?;
        give_async(m, resume, error)
    }),
    ("swift_asyncLet_finish", |m| {
        let [variable, _, resume] = m.pointers();
        let task = task_of_let(m, variable);
        cancel(m, vec![task])?;
        let Some(_) = wait_for(m, task)? else { return Ok(()) };
        m.scheduler_mut().lets.remove(&variable);
        m.release(task, 1)?;
        give_async(m, resume, 0)
    }),
    ("swift_continuation_init", |m| {
        let [context] = m.pointers();
        m.set_word(context + CONTINUATION_ERROR, 0)?;
        m.running_task()?.continuation = Continuation::Made;
        m.set_word(m.scheduler.current + RESUME_CONTEXT, context)?;
        m.give(m.scheduler.current)
    }),
    ("swift_continuation_await", await_continuation),
    ("swift_continuation_resume swift_continuation_throwingResume", resume),
    ("swift_continuation_throwingResumeWithError", |m| {
        let context = m.pointer(m.pointers::<1>()[0] + RESUME_CONTEXT)?;
        m.set_word(context + CONTINUATION_ERROR, m.cpu.x(1))?;
        resume(m)
    }),
    // For the library's `Task.yield()` and `Task.sleep`: the await that follows ends after so many nanoseconds.
    ("swiftscope_resume_after", |m| {
        let [task, delay] = m.arguments();
        m.task(task)?.continuation = Continuation::Timed(delay);
        Ok(())
    }),
    ("swiftscope_now", |m| m.give(m.scheduler.now)),
];

/// Code outside any task is on the main thread.
fn current_executor(m: &mut Machine) -> Outcome<u64> {
    m.current_task().map_or(Ok(MAIN_EXECUTOR), |task| Ok(m.task(task)?.executor))
}

fn create(m: &mut Machine, [flags, mut option, result_type, entry, closure]: [u64; 5]) -> Outcome<u64> {
    let key = Key::Structural(kind::TASK, Vec::new());
    let metadata = m.unique(key, |m| m.heap_metadata("swiftscope_destroy_task", &[kind::TASK]))?;
    let result_type = if result_type == 0 { m.tuple_type(&[], &[])? } else { result_type };
    // The real task is larger, by what the runtime keeps in it.
    m.is_direct = false;
    let (object, result) = m.allocate_after(RESUME_CONTEXT + 8, ObjectKind::Task, metadata, result_type)?;
    let first_frame = m.allocate(m.half(entry + SIZE_FIELD as u64)?, 0, ObjectKind::TaskFrame)?;
    m.set_words(first_frame, &[0, m.program.host.address_of("swiftscope_end_task")])?;

    let (function, arguments) = (m.relative(entry)?, [result, 0, 0, 0, 0]);
    let next = Resumption { function, context: first_frame, arguments, self_or_error: closure };
    let mut task = Task { next, first_frame, closure, result_type, result, ..Task::default() };
    // An option is its kind, the next option, and its value. There is at most one of each kind.
    for _ in 0..=u8::MAX {
        let Some(&[kind, later, value]) = (option != 0).then(|| m.words(option, 3)).transpose()?.as_deref()
        else {
            break;
        };
        match kind & 0xff {
            INITIAL_EXECUTOR => task.executor = value,
            GROUP => task.group = value,
            _ => {}
        }
        option = later;
    }
    let creator = m.scheduler.tasks.get(&m.scheduler.current);
    let is_child = flags & IS_CHILD != 0 || task.group != 0;
    let inherited = creator.filter(|_| is_child || flags & INHERITS_CONTEXT != 0).map(|it| it.priority);
    task.priority = Some(flags & 0xff).filter(|it| *it != 0).or(inherited).unwrap_or(MEDIUM_PRIORITY);
    if is_child {
        (task.parent, task.is_cancelled) = (m.scheduler.current, creator.is_some_and(|it| it.is_cancelled));
    }
    if task.group != 0 {
        let group = m.group(task.group)?;
        group.pending += u64::from(flags & ADDS_TO_PENDING != 0);
        task.is_cancelled |= group.is_cancelled;
    }
    m.scheduler_mut().tasks.insert(object, Rc::new(task));
    if flags & IS_ENQUEUED != 0 {
        m.retain(object, 1)?;
        m.enqueue(object, 0);
    }
    Ok(object)
}

/// Where a task's first function returns to. A running task has a reference to itself.
fn end(m: &mut Machine) -> Outcome {
    let (object, error) = (m.scheduler.current, m.cpu.x(SELF));
    let task = m.running_task()?;
    task.ending = Some(error);
    let (waiters, Task { first_frame, closure, group, .. }) =
        (std::mem::take(&mut task.waiters), task.clone());
    waiters.into_iter().for_each(|waiter| m.enqueue(waiter, 0));
    m.scheduler_mut().current = 0;
    m.free(first_frame)?;
    m.release(closure, 1)?;
    if group == 0 { m.release(object, 1) } else { m.offer(group, object) }
}

fn destroy(m: &mut Machine) -> Outcome {
    let [object] = m.arguments();
    let Task { ending, result, result_type, .. } = *m.task(object)?;
    m.scheduler_mut().tasks.remove(&object);
    match ending {
        Some(0) => m.destroy_value(result, result_type)?,
        error => m.release(error.unwrap_or(0), 1)?,
    }
    m.defer_shim("swift_deallocObject", [object, 0, 0]);
    Ok(())
}

/// A task gives up the thread only on its way to or from the main actor.
fn switch(m: &mut Machine) -> Outcome {
    let [function, executor] = m.arguments();
    let next = Resumption { function, context: m.cpu.x(ASYNC_CONTEXT), ..Default::default() };
    let before = std::mem::replace(&mut m.running_task()?.executor, executor);
    if (before == MAIN_EXECUTOR) == (executor == MAIN_EXECUTOR) {
        return m.go_on(next);
    }
    m.suspend(next).map(|task| m.enqueue(task, 0))
}

/// How a task has ended. Until it has, the running one is suspended.
fn wait_for(m: &mut Machine, task: u64) -> Outcome<Option<u64>> {
    let ending = m.task(task)?.ending;
    if ending.is_none() {
        let waiter = m.suspend_to_retry()?;
        m.task(task)?.waiters.push(waiter);
    }
    Ok(ending)
}

/// Copies the result of a task that has ended, or retains its error.
pub(super) fn take_result(m: &mut Machine, task: u64, place: u64, error: u64) -> Outcome {
    let Task { result, result_type, .. } = *m.task(task)?;
    if error == 0 { m.copy_value(place, result, result_type) } else { m.retain(error, 1) }
}

/// Returns from one of the runtime's async functions, which run in their caller's context.
pub(super) fn give_async(m: &mut Machine, function: u64, error: u64) -> Outcome {
    let context = m.cpu.x(ASYNC_CONTEXT);
    m.go_on(Resumption { function, context, self_or_error: error, ..Default::default() })
}

/// Cancels tasks and their children.
pub(super) fn cancel(m: &mut Machine, mut pending: Vec<u64>) -> Outcome {
    while let Some(object) = pending.pop() {
        let task = m.task(object)?;
        if std::mem::replace(&mut task.is_cancelled, true) || task.ending.is_some() {
            continue;
        }
        task.cancellation_handlers.clone().into_iter().rev().for_each(|handler| call_handler(m, handler));
        let scheduler = m.scheduler_mut();
        if let Some(index) = scheduler.queue.iter().position(|it| it.1 == object && it.0 > scheduler.now) {
            scheduler.queue.remove(index);
            m.enqueue(object, 0);
        }
        pending.extend(m.tasks_where(|task| task.parent == object));
    }
    Ok(())
}

fn call_handler(m: &mut Machine, [function, context]: [u64; 2]) {
    m.defer(Deferred { context, ..Deferred::new(function, [0; 3]) });
}

/// The task leaves its result in the variable's buffer, and only borrows its closure.
fn begin_let(m: &mut Machine) -> Outcome {
    let [variable, options, result_type, entry, closure, buffer] = m.pointers();
    let object = create(m, [IS_CHILD | IS_ENQUEUED, options, result_type, entry, closure])?;
    let task = m.task(object)?;
    (task.closure, task.result, task.next.arguments[0]) = (0, buffer, buffer);
    m.scheduler_mut().lets.insert(variable, object);
    Ok(())
}

fn task_of_let(m: &Machine, variable: u64) -> u64 {
    m.scheduler.lets.get(&variable).copied().unwrap_or_default()
}

/// A continuation is awaited and resumed in either order.
fn await_continuation(m: &mut Machine) -> Outcome {
    let [context] = m.pointers();
    let next = Resumption { function: m.word(context + RESUME_FIELD as u64)?, context, ..Default::default() };
    let task = m.running_task()?;
    match std::mem::replace(&mut task.continuation, Continuation::Resumed) {
        Continuation::Resumed => m.go_on(next),
        Continuation::Timed(delay) => {
            let delay = if task.is_cancelled { 0 } else { delay };
            m.suspend(next).map(|task| m.enqueue(task, delay))
        }
        Continuation::Made | Continuation::Awaited => {
            task.continuation = Continuation::Awaited;
            m.suspend(next).map(drop)
        }
    }
}

fn resume(m: &mut Machine) -> Outcome {
    let [task] = m.arguments();
    match std::mem::replace(&mut m.task(task)?.continuation, Continuation::Resumed) {
        Continuation::Awaited => m.enqueue(task, 0),
        Continuation::Made => {}
        _ => return Err(Halt::Trapped("a continuation is resumed twice".into())),
    }
    Ok(())
}
