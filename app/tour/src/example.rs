//! Finds something in the reader's own app that shows what a stop shows.

use swiftscope_model::*;

use crate::{Performance, Play, Ranked, Stop, Subject};

/// How far down a list to look for an item that has the scene.
const MOST_CANDIDATES: usize = 60;

impl Stop {
    /// Whether another app can have its like.
    pub fn has_example(&self) -> bool {
        matches!(
            self.subject,
            Subject::Scene(_) | Subject::Run(_) | Subject::Ordering(_) | Subject::Lookup(_)
        )
    }
}

/// The highest-ranking item of `image` that has the stop's scene, if any has.
///
/// # Errors
/// Whatever `ask` fails with when it is asked for the list.
pub async fn find_example(
    stop: &Stop,
    image: ImageId,
    ask: impl AsyncFn(Request) -> Result<Response, String>,
) -> Result<Option<Link>, String> {
    if let Subject::Lookup(scenario) = stop.subject {
        return Ok(Some(crate::pages::lookup_link(image, scenario)));
    }
    let (Subject::Scene(Play { scene, like: Ranked(kind, sort, filters), .. })
    | Subject::Run(Performance { like: (scene, Ranked(kind, sort, filters)), .. })) = stop.subject
    else {
        return Ok(stop.has_example().then(|| Link::to(image, ListKind::Conformances, "")));
    };
    let filters = filters.iter().cloned().map(Filter::Chip).collect();
    let selection = Selection { sort: sort.cloned(), filters, ..Selection::default() };
    let query = ListQuery::top(MOST_CANDIDATES, vec![image], kind, selection);
    let Response::List(page) = ask(Request::List(query)).await? else { return Ok(None) };
    for row in page.rows {
        let link = Link::to(image, kind, row.id);
        if let Ok(Response::Detail(detail)) = ask(Request::Detail(link.item.clone())).await
            && detail.scenes.contains(&scene)
        {
            return Ok(Some(link.scene(scene)));
        }
    }
    Ok(None)
}
