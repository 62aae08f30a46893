//! The tour's slides, each made when it is first needed, from samples in workers of their own.

use std::collections::HashMap;
use std::sync::Arc;

use futures::FutureExt;
use futures::future::{LocalBoxFuture, Shared};
use leptos::prelude::*;
use leptos::task::spawn_local_scoped_with_cancellation;
use swiftscope_model::{Request, Response};
use swiftscope_tour::{Analyzer, Destination, Sample, Slide, resolve};

use super::Place;
use crate::route::Origin;
use crate::session::{self, Session};

/// A stop's slide, and the place in a sample that it shows.
#[derive(Clone, PartialEq)]
pub struct Loaded {
    pub slide: Arc<Slide>,
    pub origin: Option<(Sample, Destination)>,
}

/// Resolves to whether the sample opened.
type Opening = Shared<LocalBoxFuture<'static, bool>>;

/// The slides made so far. The user's own app is left alone.
#[derive(Clone, Copy)]
pub struct Library {
    /// A slide that is being made has an entry with nothing in it.
    slides: RwSignal<HashMap<Place, Option<Result<Loaded, String>>>>,
    sessions: StoredValue<HashMap<Sample, (Session, Opening)>, LocalStorage>,
    /// Work and workers must outlive the effect that asks for them.
    owner: StoredValue<Owner>,
}

impl Library {
    /// An empty library, whose workers end with the calling component.
    pub fn new() -> Self {
        Self {
            slides: RwSignal::default(),
            sessions: StoredValue::new_local(HashMap::new()),
            owner: StoredValue::new(Owner::new()),
        }
    }

    /// A stop's slide, or why it has none; nothing while it is being made.
    pub fn get(self, place: Place) -> Option<Result<Loaded, String>> {
        self.slides.read().get(&place)?.clone()
    }

    /// Starts making a stop's slide, unless that has begun.
    pub fn load(self, place: Place) {
        let Some(stop) = place.stop().filter(|_| !self.slides.read_untracked().contains_key(&place)) else {
            return;
        };
        self.slides.write().insert(place, None);
        let work = async move {
            let made =
                resolve(&self, stop).await.map(|(slide, origin)| Loaded { slide: Arc::new(slide), origin });
            self.slides.try_update(|slides| slides.insert(place, Some(made)));
        };
        self.owner.get_value().with(|| spawn_local_scoped_with_cancellation(work));
    }

    /// Forgets what has failed, and makes a stop's slide again.
    pub fn retry(self, place: Place) {
        self.slides.write().retain(|_, slide| !matches!(slide, Some(Err(_))));
        self.sessions.write_value().retain(|_, (_, opening)| opening.peek() != Some(&false));
        self.load(place);
    }
}

fn open(sample: Sample) -> (Session, Opening) {
    let session = Session::new();
    let sample = session::Sample::of(&Origin::Sample(sample.key().into()));
    let opening = async move {
        let Some(sample) = sample else { return false };
        session.open_sample(sample).await.is_ok()
    };
    (session, opening.boxed_local().shared())
}

impl Analyzer for Library {
    async fn ask(&self, sample: Sample, request: Request) -> Result<Response, String> {
        let (session, opening) =
            self.sessions.write_value().entry(sample).or_insert_with(|| open(sample)).clone();
        if !opening.await {
            return Err("The sample for this stop could not be opened.".into());
        }
        session.answer(request).await
    }
}
