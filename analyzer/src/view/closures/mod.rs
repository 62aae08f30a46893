//! The sites that allocate closure contexts and boxes, ranked by size and by the references that they retain.

mod detail;

use std::rc::Rc;

use serde::Serialize;
use swiftscope_model::{Chip, Detail, Row, Sort, format, short_name};

use super::list::{Column, List, Switch, column, kind, only, with_source};
use super::no_row;
use super::search::Places;
use crate::analysis::closures::{self, Closures, Kind, Site, Summary};
use crate::analysis::functions::FunctionName;
use crate::analysis::source;
use crate::image::Address;
use crate::{Result, Subject};

/// How many captured types a row names.
const MOST_NAMED: usize = 3;
const LONGEST_TYPE: usize = 32;

pub(super) struct ClosureList(Rc<Closures>);

#[derive(Serialize)]
struct Json<Rows> {
    metadata_records: usize,
    tied_records: usize,
    closures: Rows,
}

impl List for ClosureList {
    const COLUMNS: &[Column<Self>] = &[
        column(Sort::Bytes, "Size", |list, at| list.0.sites[at].size()),
        column(Sort::References, "References", |list, at| list.0.sites[at].references()),
        column(Sort::Captures, "Captures", |list, at| list.0.sites[at].capture_count()),
    ];
    const CHIPS: &[Switch<Self>] = &[
        kind(Chip::Context, "Contexts", |list, at| list.0.sites[at].kind == Kind::Context),
        kind(Chip::Box, "Variables’ boxes", |list, at| list.0.sites[at].kind == Kind::Box),
        kind(Chip::Existential, "Existentials’ boxes", |list, at| {
            list.0.sites[at].kind == Kind::Existential
        }),
        only(Chip::CapturesBox, "Captures a box", |list, at| list.0.sites[at].captures_box()),
        only(Chip::Generic, "Generic", |list, at| {
            list.0.sites[at].context.as_ref().is_some_and(|context| context.bindings > 0)
        }),
        only(Chip::RunTime, "Sized at run time", |list, at| {
            list.0.sites[at].is_traced && list.0.sites[at].allocated_bytes.is_none()
        }),
    ];

    async fn open(subject: Subject<'_>) -> Self {
        Self(closures::closures(subject).await)
    }

    fn count(&self) -> usize {
        self.0.sites.len()
    }

    fn row(&self, subject: Subject<'_>, index: usize) -> Row {
        let site = &self.0.sites[index];
        let name = FunctionName::at(subject, site.function);
        Row {
            source: source::of_site(subject.binary, site.address),
            ..Row::new(site.id(), name.title(), name.module())
        }
        .tagged(captured_types(site))
        .tagged([site.kind.label()])
        .tagged(name.recovered().map(|_| "recovered"))
    }

    fn position(&self, id: &str) -> Option<usize> {
        self.0.sites.iter().position(|site| site.id() == id)
    }

    fn is_at(&self, index: usize, places: &Places) -> bool {
        let site = &self.0.sites[index];
        [site.address, site.function].into_iter().chain(site.code).any(|address| places.has(address))
    }

    fn hidden_words(&self, _: Subject<'_>, index: usize) -> String {
        let site = &self.0.sites[index];
        site.captures().iter().map(|capture| &*site.layout_of(capture).name).collect::<Vec<_>>().join(" ")
    }

    fn notes(lists: &[Self]) -> Vec<String> {
        let records: usize = lists.iter().map(|list| list.0.records).sum();
        let untied = records - lists.iter().map(|list| list.0.tied_records).sum::<usize>();
        let mut notes =
            vec!["Sites in the code, not executions. A closure that allocates nothing is not listed.".into()];
        if untied > 0 {
            let all = format::counted(records as u64, "metadata record");
            notes.push(format!("No code was found that uses {} of the {all}.", format::count(untied as u64)));
        }
        notes
    }

    async fn detail(subject: Subject<'_>, id: &str) -> Result<Detail> {
        detail::detail(subject, id).await
    }

    async fn json(subject: Subject<'_>) -> impl Serialize {
        let Closures { records, tied_records, .. } = *closures::closures(subject).await;
        let source = move |row: &Summary| source::of_site(subject.binary, row.address);
        let closures = with_source(closures::summaries(subject).await, source);
        Json { metadata_records: records, tied_records, closures }
    }
}

/// The site with that id, and the other sites of its function. Only that function is decoded.
pub(super) async fn find(subject: Subject<'_>, id: &str) -> Result<(Site, Vec<Site>)> {
    let bounds = subject.bounds().await;
    let function = id.split('.').next().and_then(Address::parse).and_then(|site| bounds.containing(site));
    let sites = closures::sites_in(subject, function.as_slice()).await;
    Ok((sites.iter().find(|site| site.id() == id).ok_or_else(|| no_row(id))?.clone(), sites))
}

/// A function can have many sites, and a stripped one has no name: what they capture tells them apart.
fn captured_types(site: &Site) -> Option<String> {
    let names = site.captures().iter().map(|capture| short_name(&site.layout_of(capture).name, LONGEST_TYPE));
    let mut names: Vec<_> = names.take(MOST_NAMED).collect();
    names.extend((site.captures().len() > MOST_NAMED).then(|| "…".into()));
    (!names.is_empty()).then(|| names.join(", "))
}
