//! Task groups.

use std::collections::VecDeque;

use super::Family;
use super::tasks::{cancel, give_async, take_result};
use crate::run::{Halt, Machine, Outcome};

#[derive(Clone, Default)]
pub struct Group {
    result_type: u64,
    /// How many children have yet to be collected.
    pub pending: u64,
    /// Those of them that have ended, in that order. The group has a reference to each.
    ended: VecDeque<u64>,
    waiter: Option<u64>,
    pub is_cancelled: bool,
}

pub(super) const SHIMS: Family = &[
    ("swift_taskGroup_initialize", |m| initialize(m, m.cpu.x(0), m.cpu.x(1))),
    ("swift_taskGroup_initializeWithFlags swift_taskGroup_initializeWithOptions", |m| {
        initialize(m, m.cpu.x(1), m.cpu.x(2))
    }),
    ("swift_taskGroup_destroy", |m| {
        let [group] = m.arguments();
        m.scheduler_mut().groups.remove(&group);
        Ok(())
    }),
    ("swift_taskGroup_addPending", |m| {
        let [group, is_unconditional] = m.arguments();
        let group = m.group(group)?;
        let is_added = is_unconditional & 1 == 1 || !group.is_cancelled;
        group.pending += u64::from(is_added);
        m.give(is_added.into())
    }),
    ("swift_taskGroup_isEmpty", |m| ask(m, |group| group.pending == 0)),
    ("swift_taskGroup_isCancelled", |m| ask(m, |group| group.is_cancelled)),
    ("swift_taskGroup_cancelAll", |m| {
        let [group] = m.arguments();
        m.group(group)?.is_cancelled = true;
        let children = m.tasks_where(|task| task.group == group);
        cancel(m, children)
    }),
    ("swift_taskGroup_wait_next_throwing", next),
];

impl Machine {
    pub(super) fn group(&mut self, group: u64) -> Outcome<&mut Group> {
        let found = self.scheduler_mut().groups.get_mut(&group);
        found.ok_or_else(|| Halt::Stopped(format!("there is no task group at {group:#x}")))
    }

    /// Hands a child that has ended to its group.
    pub(super) fn offer(&mut self, group: u64, task: u64) -> Outcome {
        let group = self.group(group)?;
        group.ended.push_back(task);
        if let Some(waiter) = group.waiter.take() {
            self.enqueue(waiter, 0);
        }
        Ok(())
    }
}

fn initialize(m: &mut Machine, group: u64, result_type: u64) -> Outcome {
    let is_cancelled = m.running_task()?.is_cancelled;
    m.scheduler_mut().groups.insert(group, Group { result_type, is_cancelled, ..Group::default() });
    Ok(())
}

fn ask(m: &mut Machine, question: fn(&Group) -> bool) -> Outcome {
    let answer = question(m.group(m.cpu.x(0))?);
    m.give(answer.into())
}

/// Gives the result of the next child to end, or nil if none is left.
fn next(m: &mut Machine) -> Outcome {
    let [result, address, resume] = m.pointers();
    let group = m.group(address)?;
    let (ty, ended) = (group.result_type, group.ended.pop_front());
    if ended.is_none() && group.pending > 0 {
        let waiter = m.suspend_to_retry()?;
        m.group(address)?.waiter = Some(waiter);
        return Ok(());
    }
    let mut error = 0;
    if let Some(task) = ended {
        group.pending = group.pending.saturating_sub(1);
        error = m.task(task)?.ending.unwrap_or_default();
        take_result(m, task, result, error)?;
        m.release(task, 1)?;
    }
    if error == 0 {
        m.set_is_some(result, ty, ended.is_some())?;
    }
    give_async(m, resume, error)
}
