//! The closures part of a function's detail: the contexts that it allocates.

use swiftscope_model::{Content, Detail, Entry, Section};

use crate::Subject;
use crate::analysis::closures::{self, Site};

/// Adds to the detail of the function at that position, ahead of its last section.
pub(super) async fn describe(subject: Subject<'_>, function: usize, detail: &mut Detail) {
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
        let content = Content::table(&["Site", "Allocates", "Size", "Closure"], sites.iter().map(row));
        let section = Section { title: "Closure contexts and boxes".into(), note: None, content };
        detail.sections.insert(detail.sections.len().saturating_sub(1), section);
    }
}
