//! Runs the analyzer's jobs by turns, and lets messages in between.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use js_sys::Date;
use swiftscope_analyzer::{Job, Opened, read_documents};
use swiftscope_model::{Command, Envelope, FromWorker, OpenFailure, Reply, TaskId};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, MessageChannel};

use crate::blob::dropped_files;
use crate::post;

/// How long the worker goes without reading its messages or reporting progress.
const TURN_MILLISECONDS: f64 = 50.0;

/// About what one turn allocates.
const HEADROOM_BYTES: usize = 4 << 20;

type OpenApp = Rc<RefCell<Option<Rc<Opened>>>>;

struct Task {
    id: TaskId,
    /// Whether it changes the app, so that later tasks must wait for it.
    opens: bool,
    job: Rc<Job>,
    /// Ends with the reply, if one is due.
    future: Pin<Box<dyn Future<Output = Option<Reply>>>>,
}

/// The open app, and the work on it.
pub struct Tasks {
    app: OpenApp,
    queue: RefCell<VecDeque<Task>>,
    /// Brings on the next turn. Unlike a timer it is not slowed down, even in a hidden tab.
    alarm: MessageChannel,
    alarm_is_set: Cell<bool>,
}

impl Tasks {
    /// No app and no work.
    pub fn start() -> Rc<Self> {
        let alarm = MessageChannel::new().expect("workers have message channels");
        let tasks = Rc::new(Self {
            app: OpenApp::default(),
            queue: RefCell::default(),
            alarm,
            alarm_is_set: false.into(),
        });
        let woken = tasks.clone();
        let on_alarm = Closure::<dyn Fn()>::new(move || woken.take_turn());
        tasks.alarm.port1().set_onmessage(Some(on_alarm.into_js_value().unchecked_ref()));
        tasks
    }

    /// Starts or cancels a task.
    pub fn obey(&self, Envelope { id, command }: Envelope, blobs: Vec<Blob>) {
        let mut queue = self.queue.borrow_mut();
        if command == Command::Cancel {
            return queue.retain(|task| task.id != id);
        }
        let (opens, job) = (!matches!(command, Command::Ask(_)), Rc::new(Job::default()));
        let work = run(command, blobs, self.app.clone(), job.clone());
        queue.push_back(Task { id, opens, job, future: Box::pin(async { Some(work.await) }) });
        self.set_alarm();
    }

    fn take_turn(&self) {
        self.alarm_is_set.set(false);
        make_headroom();
        let mut queue = self.queue.borrow_mut();
        let end = Date::now() + TURN_MILLISECONDS;
        while let Some(mut task) = {
            let next = queue.iter().position(|task| task.opens).unwrap_or(0);
            queue.remove(next)
        } {
            match task.future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
                Poll::Ready(Some(reply)) => {
                    if matches!(reply, Reply::Opened(_)) {
                        queue.push_back(self.prefetch(task.id));
                    }
                    post(&FromWorker::Reply(task.id, reply));
                }
                Poll::Ready(None) => {}
                Poll::Pending if task.opens => queue.push_front(task),
                Poll::Pending => queue.push_back(task),
            }
            if Date::now() >= end {
                break;
            }
        }
        for task in queue.iter() {
            post(&FromWorker::Reply(task.id, Reply::Progress(task.job.progress())));
            self.set_alarm();
        }
    }

    /// Uses the time in which the page builds its first view.
    fn prefetch(&self, id: TaskId) -> Task {
        let (app, job) = (self.app.borrow().clone(), Rc::new(Job::default()));
        let progress = job.clone();
        let future = Box::pin(async move {
            app?.prefetch(&job).await;
            None
        });
        Task { id, opens: false, job: progress, future }
    }

    fn set_alarm(&self) {
        if !self.alarm_is_set.replace(true) {
            self.alarm.port2().post_message(&JsValue::NULL).expect("null can be cloned");
        }
    }
}

/// The allocator grows wasm memory 64 KiB at a time, and each growth is slow. This has it grow in one step.
fn make_headroom() {
    let mut room = Vec::<u8>::new();
    if room.try_reserve_exact(HEADROOM_BYTES).is_ok() {
        std::hint::black_box(room);
    }
}

async fn run(command: Command, blobs: Vec<Blob>, open: OpenApp, job: Rc<Job>) -> Reply {
    let app = open.borrow().clone();
    match (command, app) {
        (Command::ReadDocuments(paths), _) => {
            read_documents(&dropped_files(paths, blobs)).map_or_else(Reply::Refused, Reply::Documents)
        }
        (Command::Open { paths, arch }, _) => {
            keep(Opened::open(dropped_files(paths, blobs), arch, &job).await, &open)
        }
        (Command::AddNames(paths), Some(app)) => {
            match app.with_names(dropped_files(paths, blobs), &job).await {
                Ok(named) if !named.has_more_names_than(&app) => Reply::NoNewNames,
                named => keep(named, &open),
            }
        }
        (Command::SetProfile(None), Some(app)) => {
            app.detach_profile();
            Reply::Profiled(None)
        }
        (Command::SetProfile(Some((path, choice))), Some(app)) => {
            let Some(file) = dropped_files(vec![path], blobs).pop() else {
                return Reply::Failed("No file came.".into());
            };
            match app.attach_profile((&file).into(), &choice, &job).await {
                Ok(summary) => Reply::Profiled(Some(summary)),
                Err(error) => Reply::Failed(error.to_string()),
            }
        }
        (Command::Ask(request), Some(app)) => match app.answer(request, &job).await {
            Ok(response) => Reply::Answered(response),
            Err(error) => Reply::Failed(error.to_string()),
        },
        _ => Reply::Failed("No app is open. Drop it again.".into()),
    }
}

fn keep(opened: Result<Opened, OpenFailure>, open: &OpenApp) -> Reply {
    match opened {
        Ok(app) => {
            let summary = app.summary();
            open.replace(Some(Rc::new(app)));
            Reply::Opened(summary)
        }
        Err(failure) => Reply::Refused(failure),
    }
}
