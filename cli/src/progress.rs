//! A progress bar for work that takes a while, on a terminal only.

use std::io::IsTerminal;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use swiftscope_analyzer::{Job, drive};

const PATIENCE: Duration = Duration::from_millis(300);

/// Runs work to its end: `run(async |job| opened.answer(request, job).await)`.
pub fn run<T>(work: impl AsyncFnOnce(&Job) -> T) -> T {
    let job = Job::default();
    watch(&job, work(&job))
}

/// The same for work whose result goes on using its job.
pub fn watch<T>(job: &Job, work: impl Future<Output = T>) -> T {
    let (is_seen, started) = (std::io::stderr().is_terminal(), Instant::now());
    let mut bar = None;
    drive(work, || {
        if is_seen && started.elapsed() > PATIENCE {
            let progress = job.progress();
            let bar = bar.get_or_insert_with(new_bar);
            bar.set_message(progress.task);
            bar.set_length(progress.total);
            bar.set_position(progress.done);
        }
    })
}

fn new_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{msg:24} {wide_bar} {percent:>3}%");
    ProgressBar::no_length()
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_finish(ProgressFinish::AndClear)
}
