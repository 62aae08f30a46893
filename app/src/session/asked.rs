//! A question that is asked again whenever what it depends on changes.

use std::rc::Rc;
use std::sync::Arc;

use leptos::prelude::*;
use swiftscope_model::*;

use super::{Failure, Session, Ticket};

/// Where a question stands.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Status {
    /// It is answered, or there is none.
    #[default]
    Idle,
    /// The worker is at it.
    Working(Progress),
    /// There is no answer, for this reason.
    Failed(String),
    /// The user stopped it.
    Cancelled,
}

/// A question and its latest answer. It is cancelled when the component that asked goes away.
pub struct Asked<T> {
    /// The latest answer, which stays while a newer one is worked out.
    pub value: RwSignal<Option<Arc<T>>>,
    /// Its progress, for [`WorkStatus`](crate::ui::WorkStatus) to show.
    pub work: Work,
}

impl<T> Clone for Asked<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Asked<T> {}

/// The part of an [`Asked`] that is the same for every kind of answer.
#[derive(Clone, Copy)]
pub struct Work {
    /// Where the question stands.
    pub status: RwSignal<Status>,
    session: Session,
    state: StoredValue<State, LocalStorage>,
}

struct State {
    wanted: Option<Request>,
    running: Option<Ticket>,
    deliver: Rc<dyn Fn(Option<Response>)>,
}

impl Session {
    /// Asks whatever `request` returns, now and each time that it or the open app changes.
    pub fn ask<T: Answer>(self, request: impl Fn() -> Option<Request> + Send + Sync + 'static) -> Asked<T> {
        let value = RwSignal::new(None);
        let deliver = move |response: Option<Response>| value.set(response.and_then(T::take).map(Arc::new));
        Asked { value, work: Work::start(self, Box::new(request), Rc::new(deliver)) }
    }

    /// Asks once, for a series of questions that depend on each other. Dropping the future cancels it.
    pub async fn answer(self, request: Request) -> Result<Response, String> {
        match self.client()?.run(Command::Ask(request), &[], drop).await {
            Reply::Answered(response) => Ok(response),
            other => Err(Failure::from(other).to_string()),
        }
    }
}

impl Work {
    fn start(
        session: Session,
        request: Box<dyn Fn() -> Option<Request> + Send + Sync>,
        deliver: Rc<dyn Fn(Option<Response>)>,
    ) -> Self {
        let state = StoredValue::new_local(State { wanted: None, running: None, deliver });
        let work = Self { status: RwSignal::default(), session, state };
        let request = Memo::new(move |_| request());
        Effect::new(move |asked_of: Option<Option<_>>| {
            let app = session.app.get();
            let wanted = request.get().filter(|_| app.is_some());
            // A running task is left to finish, so that typing in a search does not restart the analysis
            // that the list is waiting for. The newest request is sent after it.
            let must_stop = wanted.is_none() || asked_of.as_ref() != Some(&app);
            let mut state = state.write_value();
            state.wanted = wanted;
            let is_free = must_stop || state.running.is_none();
            drop(state);
            if is_free {
                work.retry();
            }
            app
        });
        work
    }

    /// Whether the answer at hand, if any, is to an older request.
    pub fn is_working(self) -> bool {
        self.status.with(|status| matches!(status, Status::Working(_)))
    }

    /// Stops the work. The app stays open.
    pub fn cancel(self) {
        self.settle(None, Status::Cancelled);
    }

    /// Sends the present request.
    pub fn retry(self) {
        let Some(request) = self.state.with_value(|state| state.wanted.clone()) else {
            return self.settle(None, Status::Idle);
        };
        match self.session.client() {
            Ok(client) => {
                let command = Command::Ask(request.clone());
                let ticket = client.send(command, &[], move |reply| self.receive(&request, reply));
                self.state.write_value().running = Some(ticket);
                self.status.set(Status::Working(Progress::default()));
            }
            Err(reason) => self.settle(None, Status::Failed(reason)),
        }
    }

    fn receive(self, request: &Request, reply: Reply) {
        let Some(is_current) = self.state.try_with_value(|state| state.wanted.as_ref() == Some(request))
        else {
            return;
        };
        match reply {
            Reply::Progress(progress) => self.status.set(Status::Working(progress)),
            _ if !is_current => self.retry(),
            Reply::Answered(response) => {
                if matches!(
                    response,
                    Response::List(ListPage { offset: 0, .. }) | Response::Heatmap(_) | Response::Findings(_)
                ) {
                    self.session.analyses_done.notify();
                }
                self.settle(Some(response), Status::Idle);
            }
            Reply::Failed(reason) => self.settle(None, Status::Failed(reason)),
            _ => {}
        }
    }

    fn settle(self, response: Option<Response>, status: Status) {
        self.state.write_value().running = None;
        let deliver = self.state.with_value(|state| state.deliver.clone());
        deliver(response);
        self.status.set(status);
    }
}
