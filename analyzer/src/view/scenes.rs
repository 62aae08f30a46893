//! The scenes of a row, whatever its list.

use swiftscope_model::{Link, ListKind, Scene, SceneKey};

use super::no_row;
use crate::analysis::calls::{FunctionId, Program};
use crate::analysis::closures::{self, Kind};
use crate::analysis::stack::CallGraph;
use crate::analysis::{async_functions, functions};
use crate::image::Address;
use crate::scene::Topic;
use crate::scene::dispatch::Calls;
use crate::scene::values::Chosen;
use crate::{Result, Subject};

/// The scenes of the row with that id, the best first.
pub(super) async fn on_offer(subject: Subject<'_>, kind: ListKind, id: &str) -> Result<Vec<SceneKey>> {
    Ok(keys(kind, &topics(subject, kind, id).await?))
}

/// The scene that a link names.
pub async fn scene(subject: Subject<'_>, link: &Link) -> Result<Scene> {
    let topics = topics(subject, link.item.kind, &link.item.id).await?;
    let wanted = link.scene.map(|key| key.to_string());
    let key = SceneKey::among(&keys(link.item.kind, &topics), wanted.as_deref())?;
    let topic = topics.into_iter().find(|topic| topic.on_offer().contains(&key));
    topic.ok_or_else(|| no_row(&link.item.id))?.scene(subject, key, &link.options).await
}

fn keys(kind: ListKind, topics: &[Topic<'_>]) -> Vec<SceneKey> {
    let mut seen = rustc_hash::FxHashSet::default();
    let of_topic = |topic: &Topic<'_>| {
        // An existential's box is no closure's, and has just the one scene of its type.
        let is_box = kind == ListKind::Closures && matches!(topic, Topic::Type(_));
        topic.on_offer().into_iter().filter(move |key| !is_box || *key == SceneKey::Existential)
    };
    topics.iter().flat_map(of_topic).filter(|key| seen.insert(*key)).collect()
}

async fn topics<'a>(subject: Subject<'a>, kind: ListKind, id: &str) -> Result<Vec<Topic<'a>>> {
    let address = || Address::parse(id).ok_or_else(|| no_row(id));
    let of_type = async |descriptor| {
        Ok(vec![Topic::Type(Chosen::at(subject, descriptor).await?.ok_or_else(|| no_row(id))?.into())])
    };
    match kind {
        ListKind::Types => of_type(address()?).await,
        ListKind::Dispatch => {
            let calls = Calls::of(subject, super::dispatch::find(subject, id).await?).await?;
            Ok(vec![Topic::Dispatch(calls.into())])
        }
        ListKind::Functions => of_function(subject, address()?).await.ok_or_else(|| no_row(id)),
        ListKind::Casts => Ok(vec![Topic::Frame(address()?)]),
        ListKind::Closures => {
            let (site, neighbours) = super::closures::find(subject, id).await?;
            let boxed = site.variable.as_ref().filter(|_| site.kind == Kind::Existential);
            match boxed.and_then(|boxed| boxed.declaration) {
                Some(boxed) => Ok(of_type(boxed.descriptor).await.unwrap_or_default()),
                None => Ok(vec![Topic::Allocation(site.into(), neighbours)]),
            }
        }
        ListKind::Conformances if id.is_empty() => Ok(vec![Topic::Conformances]),
        _ => Ok(Vec::new()),
    }
}

async fn of_function<'a>(subject: Subject<'_>, address: Address) -> Option<Vec<Topic<'a>>> {
    let bounds = subject.bounds().await;
    let index = bounds.containing(address)?;
    let start = bounds.range(index).start;
    // Only the pass over every function can tell a jump table from code.
    let frame = functions::functions(subject).await.all[index].frame;
    let Ok(trace) = frame.and_then(|_| subject.decoder(&bounds).trace(index)) else {
        return Some(Vec::new());
    };
    let mut topics = vec![Topic::Frame(address)];
    if let Some((functions, position)) = async_functions::owner_of(subject, start).await {
        // An async function's own scene comes before that of its first part's frame.
        let is_entry = functions.all[position].pointer.entry == address;
        topics.insert(usize::from(!is_entry), Topic::Task(functions, position));
    }
    topics
        .extend(closures::unallocated(subject, &trace).into_iter().map(|found| Topic::Closure(found, start)));
    let (program, id) = (Program::around(subject).await, FunctionId { image: subject.binary.id, index });
    topics.extend(CallGraph::new(&program, Some(id), None).await.descent().map(Topic::Descent));
    Some(topics)
}
