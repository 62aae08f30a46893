//! The page's end of one worker.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use futures::StreamExt;
use futures::channel::mpsc;
use js_sys::{Array, Uint8Array};
use swiftscope_model::{Command, Envelope, FromWorker, Progress, Reply, TaskId, beside};
use wasm_bindgen::prelude::*;
use web_sys::{Event, MessageEvent, Worker};

use super::Dropped;
use crate::browser;

const SCRIPT: &str = "worker.js";

thread_local! {
    static SPARE: RefCell<Option<Client>> = const { RefCell::new(None) };
}

/// A worker, which ends when the last clone of this is dropped: only that returns its memory.
#[derive(Clone)]
pub struct Client(Rc<Connection>);

struct Connection {
    worker: Worker,
    /// Holds messages until the worker is ready for them.
    waiting: RefCell<Option<Vec<Array>>>,
    tasks: RefCell<BTreeMap<TaskId, OnReply>>,
    last_id: Cell<TaskId>,
    dead: Cell<bool>,
    on_death: Cell<Option<OnDeath>>,
    _on_message: Closure<dyn Fn(MessageEvent)>,
    _on_error: Closure<dyn Fn(Event)>,
}

type OnReply = Rc<dyn Fn(Reply)>;
type OnDeath = Box<dyn FnOnce(&str)>;

/// A task in a worker. Dropping it cancels the task.
pub struct Ticket {
    connection: Weak<Connection>,
    id: TaskId,
}

impl Client {
    /// Starts a worker ahead of need, so that the next drop does not wait for its code.
    pub fn warm_up() {
        SPARE.with_borrow_mut(|spare| {
            if spare.is_none() {
                // Browsers compile a function when it first runs, so it also opens an empty drop.
                let rehearsal = Envelope { id: 0, command: Command::Open { paths: Vec::new(), arch: None } };
                *spare = Self::spawn().ok().inspect(|client| client.0.post(&rehearsal, &[]));
            }
        });
    }

    /// A worker that has opened nothing yet.
    pub fn fresh() -> Result<Self, String> {
        SPARE.take().filter(Self::is_alive).map_or_else(Self::spawn, Ok)
    }

    fn spawn() -> Result<Self, String> {
        let worker = Worker::new(&browser::asset(SCRIPT))
            .map_err(|error| format!("The analyzer could not start: {}.", browser::describe(&error)))?;
        Ok(Self(Rc::new_cyclic(|weak: &Weak<Connection>| {
            let (for_message, for_error) = (weak.clone(), weak.clone());
            let on_message = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
                if let Some(connection) = for_message.upgrade() {
                    connection.receive(&event.data().unchecked_into());
                }
            });
            let on_error = Closure::<dyn Fn(Event)>::new(move |event: Event| {
                event.prevent_default();
                if let Some(connection) = for_error.upgrade() {
                    connection.crash(&event);
                }
            });
            worker.set_onmessage(Some(on_message.as_ref().unchecked_ref()));
            worker.set_onerror(Some(on_error.as_ref().unchecked_ref()));
            Connection {
                worker,
                waiting: RefCell::new(Some(Vec::new())),
                tasks: RefCell::default(),
                last_id: Cell::new(0),
                dead: Cell::new(false),
                on_death: Cell::new(None),
                _on_message: on_message,
                _on_error: on_error,
            }
        })))
    }

    /// Whether the worker still takes commands.
    pub fn is_alive(&self) -> bool {
        !self.0.dead.get()
    }

    /// Calls `report` with the reason if the worker dies. Each of its tasks fails as well.
    pub fn on_death(&self, report: impl FnOnce(&str) + 'static) {
        self.0.on_death.set(Some(Box::new(report)));
    }

    /// Runs a task to its last reply. Dropping the future cancels it.
    pub async fn run(
        &self,
        command: Command,
        files: &[Dropped],
        on_progress: impl Fn(Progress) + 'static,
    ) -> Reply {
        let (sender, mut replies) = mpsc::unbounded();
        let _ticket = self.send(command, files, move |reply| match reply {
            Reply::Progress(progress) => on_progress(progress),
            last => _ = sender.unbounded_send(last),
        });
        replies.next().await.unwrap_or_else(|| Reply::Failed("The app was closed.".into()))
    }

    /// Starts a task, whose every reply goes to `on_reply`.
    pub fn send(&self, command: Command, files: &[Dropped], on_reply: impl Fn(Reply) + 'static) -> Ticket {
        let id = self.0.last_id.get().wrapping_add(1);
        self.0.last_id.set(id);
        self.0.tasks.borrow_mut().insert(id, Rc::new(on_reply));
        self.0.post(&Envelope { id, command }, files);
        Ticket { connection: Rc::downgrade(&self.0), id }
    }
}

impl Connection {
    fn post(&self, envelope: &Envelope, files: &[Dropped]) {
        let (json, texts) =
            beside::pack(|| serde_json::to_string(envelope).expect("an envelope is plain data"));
        let texts: Array = texts.iter().map(|text| Uint8Array::from(text.as_bytes()).buffer()).collect();
        let blobs: Array = files.iter().map(|file| &file.blob).collect();
        let message = Array::of3(&json.into(), &texts, &blobs);
        match self.waiting.borrow_mut().as_mut() {
            Some(waiting) => waiting.push(message),
            None => self.deliver(&message),
        }
    }

    fn deliver(&self, message: &Array) {
        self.worker
            .post_message_with_transfer(message, &message.get(1))
            .expect("text and blobs can be cloned");
    }

    fn receive(&self, message: &Array) {
        let (json, texts) =
            (message.get(0).as_string().unwrap_or_default(), message.get(1).unchecked_into::<Array>());
        let texts = texts.iter().map(|text| Uint8Array::new(&text).to_vec()).collect();
        match beside::unpack(texts, || serde_json::from_str(&json)) {
            Ok(FromWorker::Ready) => {
                for message in self.waiting.take().into_iter().flatten() {
                    self.deliver(&message);
                }
            }
            Ok(FromWorker::Reply(id, reply)) => {
                let handler = match reply {
                    Reply::Progress(_) => self.tasks.borrow().get(&id).cloned(),
                    _ => self.tasks.borrow_mut().remove(&id),
                };
                if let Some(handler) = handler {
                    handler(reply);
                }
            }
            Ok(FromWorker::Panicked(reason)) => self.die(&format!("The analyzer stopped: {reason}.")),
            Err(error) => self.die(&format!("The analyzer's answer could not be read: {error}.")),
        }
    }

    fn crash(&self, event: &Event) {
        let reason = if self.waiting.borrow().is_some() {
            "The analyzer could not be loaded. Check the connection, and reload the page: Swiftscope may \
             have been updated."
                .to_owned()
        } else {
            format!("The analyzer stopped, perhaps for lack of memory ({}).", browser::describe(event))
        };
        self.die(&reason);
    }

    fn die(&self, reason: &str) {
        self.dead.set(true);
        self.worker.terminate();
        if let Some(report) = self.on_death.take() {
            report(reason);
        }
        for handler in self.tasks.take().into_values() {
            handler(Reply::Failed(reason.into()));
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.worker.set_onmessage(None);
        self.worker.set_onerror(None);
        self.worker.terminate();
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let Some(connection) = self.connection.upgrade() else { return };
        let unfinished = connection.tasks.borrow_mut().remove(&self.id);
        if unfinished.is_some() {
            connection.post(&Envelope { id: self.id, command: Command::Cancel }, &[]);
        }
    }
}
