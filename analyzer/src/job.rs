//! Long work that can report progress, share a thread, and be cancelled.
//!
//! Long work is an `async fn` that calls [`Job::checkpoint`] in its loops. It waits for nothing, so its
//! driver needs no waker: it polls again at once, or first does something else. Dropping it cancels it.

use std::cell::Cell;
use std::num::NonZero;
use std::ops::Range;
use std::pin::pin;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::task::{Context, Poll, Waker};
use std::{iter, panic, thread};

use swiftscope_model::Progress;

/// Enough that the cores seldom wait for the slowest of them.
const RUNS_OF_A_CORE: usize = 64;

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

    /// Gives `take` what `work` makes of each run of positions, in order. The runs are shared among the cores, each
    /// of which has its own `scratch`. With one core, as in a browser, there is a checkpoint before each run.
    pub async fn in_parallel<S: Send, T: Send>(
        &self,
        task: &'static str,
        runs: &[Range<usize>],
        scratch: impl FnMut() -> S,
        work: impl Fn(&mut S, Range<usize>) -> T + Sync,
        mut take: impl FnMut(T),
    ) {
        let cores = if runs.len() < RUNS_OF_A_CORE {
            1
        } else {
            thread::available_parallelism().map_or(1, NonZero::get)
        };
        let mut scratches: Vec<_> = iter::repeat_with(scratch).take(cores).collect();
        let total = runs.last().map_or(0, |last| last.end);
        for batch in runs.chunks(if cores == 1 { 1 } else { cores * RUNS_OF_A_CORE }) {
            self.checkpoint(task, batch[0].start as u64, total as u64).await;
            match &mut scratches[..] {
                [only] => take(work(only, batch[0].clone())),
                several => share(batch, several, &work).for_each(&mut take),
            }
        }
    }

    /// What the last checkpoint noted.
    pub fn progress(&self) -> Progress {
        let (task, done, total) = self.progress.get();
        Progress { task: task.into(), done, total }
    }
}

/// The positions below `total`, in runs of a few milliseconds of work on names.
pub fn runs_of(total: usize) -> Vec<Range<usize>> {
    const LENGTH: usize = 256;
    (0..total).step_by(LENGTH).map(|start| start..total.min(start + LENGTH)).collect()
}

/// A thread for each scratch takes the next run until there is none.
fn share<S: Send, T: Send>(
    runs: &[Range<usize>],
    scratches: &mut [S],
    work: &(impl Fn(&mut S, Range<usize>) -> T + Sync),
) -> impl Iterator<Item = T> {
    let next = AtomicUsize::new(0);
    let drain = |scratch: &mut S| -> Vec<(usize, T)> {
        let claimed = iter::from_fn(|| runs.get(next.fetch_add(1, Ordering::Relaxed)));
        claimed.map(|run| (run.start, work(scratch, run.clone()))).collect()
    };
    let mut done: Vec<_> = thread::scope(|scope| {
        let threads: Vec<_> = scratches.iter_mut().map(|scratch| scope.spawn(|| drain(scratch))).collect();
        threads
            .into_iter()
            .flat_map(|thread| thread.join().unwrap_or_else(|it| panic::resume_unwind(it)))
            .collect()
    });
    tiny_sort::unstable::sort_by_key(&mut done, |(start, _)| *start);
    done.into_iter().map(|(_, result)| result)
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
