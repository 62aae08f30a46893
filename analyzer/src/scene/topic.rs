//! The one way to offer a scene: a topic lists those that suit it, and makes any of them.

use std::rc::Rc;

use swiftscope_model::{Options, Scene, SceneKey};

use super::dispatch::Calls;
use super::values::Chosen;
use super::{SceneBuilder, closures, frame, lookup, overflow, task, values};
use crate::analysis::async_functions::AsyncFunctions;
use crate::analysis::closures::{Site, Unallocated};
use crate::analysis::stack::Descent;
use crate::image::Address;
use crate::{Result, Subject};

/// Something that has scenes.
pub enum Topic<'a> {
    /// A type.
    Type(Box<Chosen<'a>>),
    /// A class, witness table, protocol or selector.
    Dispatch(Box<Calls<'a>>),
    /// The frame of the function that holds this address, on a way that passes it.
    Frame(Address),
    /// The calls by which a function takes much of the stack.
    Descent(Descent),
    /// The async function at this position.
    Task(Rc<AsyncFunctions>, usize),
    /// A site that allocates a context or a box, and all the sites of its function.
    Allocation(Box<Site>, Vec<Site>),
    /// A closure that allocates nothing, and the function that makes it.
    Closure(Unallocated, Address),
    /// An image's conformance records.
    Conformances,
}

impl Topic<'_> {
    /// The scenes that suit it, the best first.
    pub fn on_offer(&self) -> Vec<SceneKey> {
        match self {
            Self::Type(chosen) => values::on_offer(chosen),
            Self::Dispatch(calls) => calls.on_offer(),
            Self::Frame(_) => vec![SceneKey::Frame],
            Self::Descent(_) => vec![SceneKey::Overflow],
            Self::Task(..) => vec![SceneKey::Async],
            Self::Allocation(site, _) => closures::on_offer(site),
            Self::Closure(closure, _) => vec![closures::unallocated_key(closure)],
            Self::Conformances => vec![SceneKey::Lookup],
        }
    }

    /// One of the scenes on offer.
    pub async fn scene(self, subject: Subject<'_>, key: SceneKey, options: &Options) -> Result<Scene> {
        let mut builder = SceneBuilder::new(options);
        let stage = &mut builder;
        match self {
            Self::Type(chosen) => values::play(stage, &chosen, key),
            Self::Dispatch(calls) => calls.play(stage, key).await?,
            Self::Frame(address) => frame::play(stage, subject, address).await?,
            Self::Descent(descent) => overflow::play(stage, &descent),
            Self::Task(functions, position) => task::play(stage, subject, &functions, position),
            Self::Allocation(site, neighbours) => {
                closures::play(stage, subject, &site, &neighbours, key).await
            }
            Self::Closure(closure, maker) => closures::play_unallocated(stage, subject, maker, &closure),
            Self::Conformances => lookup::play(stage, subject).await?,
        }
        builder.finish()
    }
}
