//! The closures part of a function's detail: the contexts that it allocates, and the closures that need none.

use swiftscope_model::{Detail, Entry, Scene, Section};

use super::table;
use crate::Subject;
use crate::analysis::closures::{self, Site, Unallocated};
use crate::scene::closures::{unallocated_choice, unallocated_scene};

async fn unallocated(subject: Subject<'_>, function: usize) -> Vec<Unallocated> {
    let bounds = subject.bounds().await;
    let trace = subject.decoder(&bounds).trace(function);
    trace.map(|trace| closures::unallocated(subject, &trace)).unwrap_or_default()
}

/// The scene with that key, if the function at that position makes such a closure.
pub(super) async fn scene(subject: Subject<'_>, function: usize, key: &str) -> Option<Scene> {
    let found = unallocated(subject, function)
        .await
        .into_iter()
        .find(|found| unallocated_choice(found).key == key)?;
    Some(unallocated_scene(subject, subject.bounds().await.range(function).start, &found))
}

/// Adds to the detail of the function at that position, ahead of its last section.
pub(super) async fn describe(subject: Subject<'_>, function: usize, detail: &mut Detail) {
    detail.scenes.extend(unallocated(subject, function).await.iter().map(unallocated_choice));
    let sites = closures::sites_in(subject, &[function]).await;
    let row = |site: &Site| {
        let closure = site.code.and_then(|code| closures::closure_title(subject, code));
        vec![
            Entry { link: Some(site.link(subject.binary.id)), ..Entry::text(site.address.to_string()) },
            Entry::text(site.kind.label()),
            site.size().into(),
            Entry::text(closure.unwrap_or_default()),
        ]
    };
    if !sites.is_empty() {
        let content = table(&["Site", "Allocates", "Size", "Closure"], sites.len(), sites.iter().map(row));
        let section = Section { title: "Closure contexts and boxes".into(), note: None, content };
        detail.sections.insert(detail.sections.len().saturating_sub(1), section);
    }
}
