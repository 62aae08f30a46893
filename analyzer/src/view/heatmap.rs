//! The heatmap of an image's conformance pages.

use std::collections::BTreeMap;

use swiftscope_model::{Heatmap, LitPage, Ordering, Selection};

use super::conformances::Conformances;
use super::list::List;
use super::ranking;
use crate::analysis::conformances;
use crate::analysis::pages::{self, Placement, Scan};
use crate::analysis::verdict::verdict;
use crate::{Result, Subject};

/// The pages and the verdict. It reads the records and the descriptors, and in a Mach-O nothing else.
pub async fn heatmap(subject: Subject<'_>, page_size: Option<u64>) -> Result<Heatmap> {
    let size = pages::page_size(subject.image, page_size)?;
    let records = conformances::records(subject).await;
    let grid = Scan::new(subject.image, &records.0, size).grid()?;
    Ok(Heatmap { verdict: verdict(subject, &records.0, size, &grid.figures), grid })
}

/// The pages on which the descriptors of the selected conformances start.
pub async fn lit(
    subject: Subject<'_>,
    page_size: Option<u64>,
    ordering: Ordering,
    selection: &Selection,
) -> Result<Vec<LitPage>> {
    let size = pages::page_size(subject.image, page_size)?;
    let list = Conformances::open(subject).await;
    let is_selected = ranking::selected(&list, subject, selection).await?;
    let placement = Placement::ordered(subject.image, &list.records.0, ordering);
    let mut seen = rustc_hash::FxHashSet::default();
    let mut counts = BTreeMap::new();
    for (index, record) in list.records.0.iter().enumerate() {
        subject.job.tick("Finding pages", index, list.count()).await;
        if is_selected(index) && seen.insert(record.descriptor) {
            *counts.entry(placement.descriptor_page(record, size).0).or_default() += 1;
        }
    }
    Ok(counts.into_iter().map(|(page, count)| LitPage { page, count }).collect())
}
