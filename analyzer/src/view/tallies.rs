//! Modules and protocols, ranked by how many of the selected conformances each has.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use swiftscope_model::{Choice, Figure, ImageId, Known, ListKind, ListPage, ListQuery, Row, Selection, Sort};

use super::conformances::Conformances;
use super::list::List;
use super::ranking;
use crate::analysis::conformances::UNKNOWN;
use crate::{App, Job, Result, Subject};

#[derive(Default)]
struct Tally {
    count: u64,
    /// The image that has the most of them, and how many.
    most: (u64, Reverse<ImageId>),
}

/// A name has one row, however many images have it. The search is of that name.
pub(super) async fn page(app: &App, query: &ListQuery, job: &Job) -> Result<ListPage> {
    let Selection { search, modules, filters, .. } = &query.selection;
    let sorted_by = ranking::sorted_by([Sort::Conformances].iter(), &query.selection)?;
    let filtered = Selection { filters: filters.clone(), ..Selection::default() };
    let mut tallies = BTreeMap::<String, Tally>::new();
    for &image in &query.images {
        let subject = Subject::new(app, image, job)?;
        let list = Conformances::open(subject).await;
        let (passes, whose) = (ranking::selected(&list, subject, &filtered).await?, &list.attribution);
        let groups =
            if query.kind == ListKind::ConformanceModules { &whose.modules } else { &whose.protocols };
        let mut counts = vec![0; groups.tallies.len()];
        for index in 0..list.count() {
            job.tick("Counting", index, list.count()).await;
            let is_own = modules.is_empty() || modules.iter().any(|it| it == whose.modules.name_of(index));
            counts[groups.group_of(index)] += u64::from(is_own && passes(index));
        }
        for (group, count) in groups.tallies.iter().zip(counts).filter(|(_, count)| *count > 0) {
            let tally = tallies.entry(group.name.clone()).or_default();
            *tally = Tally { count: tally.count + count, most: tally.most.max((count, Reverse(image))) };
        }
    }

    let (total, search) = (tallies.len(), search.to_lowercase());
    let is_found = |name: &str| search.split_whitespace().all(|word| name.to_lowercase().contains(word));
    let mut ranked: Vec<_> = tallies.into_iter().filter(|(name, _)| is_found(name)).collect();
    tiny_sort::stable::sort_by_key(&mut ranked, |(_, tally)| Reverse(tally.count));
    Ok(ListPage {
        columns: vec![Choice { key: Sort::Conformances, label: "Conformances".into() }],
        sorted_by,
        total,
        matched: ranked.len(),
        largest: ranked.first().map_or(0, |(_, tally)| tally.count),
        offset: query.offset,
        rows: ranking::window(&ranked, query).iter().map(|(name, it)| row(query.kind, name, it)).collect(),
        found: query.find.as_ref().and_then(|item| ranked.iter().position(|(name, _)| *name == item.id)),
        ..ListPage::default()
    })
}

fn row(kind: ListKind, name: &str, tally: &Tally) -> Row {
    let (module, title) = match name.split_once('.') {
        Some((module, title)) => (Some(module), title),
        None => ((kind == ListKind::ConformanceModules && name != UNKNOWN).then_some(name), name),
    };
    Row {
        image: tally.most.1.0,
        figures: vec![Figure::count(tally.count, Known::Read)],
        ..Row::new(name, title, module)
    }
}
