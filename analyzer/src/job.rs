//! Long work that can report progress, share a thread, and be cancelled.
//!
//! Long work is an `async fn` that calls [`Job::checkpoint`] in its loops. It waits for nothing, so its
//! driver needs no waker: it polls again at once, or first does something else. Dropping it cancels it.

use std::cell::Cell;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use swiftscope_model::Progress;

/// Where a piece of work says how far it has come.
#[derive(Debug, Default)]
pub struct Job {
    progress: Cell<(&'static str, u64, u64)>,
}

impl Job {
    /// Notes the progress and hands the thread back to the driver.
    pub async fn checkpoint(&self, task: &'static str, done: u64, total: u64) {
        self.progress.set((task, done, total));
        let mut yielded = false;
        std::future::poll_fn(|context| {
            if std::mem::replace(&mut yielded, true) {
                return Poll::Ready(());
            }
            context.waker().wake_by_ref();
            Poll::Pending
        })
        .await;
    }

    /// A checkpoint for every turn of a loop over small items, which only now and then yields.
    pub async fn tick(&self, task: &'static str, index: usize, total: usize) {
        if index.is_multiple_of(256) {
            self.checkpoint(task, index as u64, total as u64).await;
        }
    }

    /// What the last checkpoint noted.
    pub fn progress(&self) -> Progress {
        let (task, done, total) = self.progress.get();
        Progress { task: task.into(), done, total }
    }
}

/// Runs work to its end, calling `at_checkpoint` whenever it yields.
pub fn drive<T>(work: impl Future<Output = T>, mut at_checkpoint: impl FnMut()) -> T {
    let mut work = pin!(work);
    let mut context = Context::from_waker(Waker::noop());
    loop {
        match work.as_mut().poll(&mut context) {
            Poll::Ready(result) => return result,
            Poll::Pending => at_checkpoint(),
        }
    }
}

/// Runs work whose progress nobody watches: `finish(async |job| opened.answer(request, job).await)`.
pub fn finish<T>(work: impl AsyncFnOnce(&Job) -> T) -> T {
    drive(work(&Job::default()), || ())
}
