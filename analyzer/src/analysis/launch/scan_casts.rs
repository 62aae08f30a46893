//! The sites that can start a conformance scan: those that cast to a Swift protocol, or call library code that does.

use std::cmp::Reverse;

use swiftscope_model::ScanCast;

use crate::Subject;
use crate::analysis::casts::{Cast, casts};
use crate::analysis::functions::FunctionName;
use crate::analysis::source;

/// How many there are, and at most `most` rows for those with the most samples.
pub(super) async fn scan_casts(subject: Subject<'_>, most: usize) -> (u64, Vec<ScanCast>) {
    let all = casts(subject).await;
    let scanning = all.0.iter().filter(|cast| cast.is_indirect() || !cast.protocols().is_empty());
    let mut sites: Vec<_> = scanning.map(|cast| (cast, None::<u64>, label(cast))).collect();
    tiny_sort::stable::sort_by_key(&mut sites, |(cast, samples, label)| {
        (Reverse(*samples), cast.is_indirect(), cast.function, label.clone())
    });
    let alike = sites.chunk_by(|(cast, samples, label), (next, _, next_label)| {
        samples.unwrap_or(0) == 0 && cast.function == next.function && label == next_label
    });
    let mut rows = Vec::new();
    for (index, group) in alike.take(most).enumerate() {
        subject.job.tick("Reading names", index, sites.len()).await;
        let (cast, samples, label) = &group[0];
        rows.push(ScanCast {
            address: cast.site.0,
            function: FunctionName::at(subject, cast.function).title(),
            cast: label.clone(),
            sites: group.len() as u64,
            source: source::of_site(subject.binary, cast.site),
            samples: *samples,
        });
    }
    (sites.len() as u64, rows)
}

fn label(cast: &Cast) -> String {
    cast.target.as_ref().map_or_else(|| cast.via.label().into(), |target| format!("as? {}", target.name))
}
