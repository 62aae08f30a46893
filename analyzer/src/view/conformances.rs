//! Conformances as lists: one by one, by module and by protocol.

use std::rc::Rc;

use swiftscope_model::{
    Content, Detail, Entry, Fact, Figure, Known, Link, ListKind, Ordering, Row, Section, Selection, Table,
};

use super::{Listing, no_row};
use crate::analysis::conformances::{self, Attribution, Records, Tally, UNKNOWN};
use crate::analysis::pages::Placement;
use crate::image::{Address, PageSize};
use crate::swift::conformance::Conformance;
use crate::swift::context::without_module;
use crate::{Result, Subject};

pub(super) struct Conformances<'a> {
    subject: Subject<'a>,
    records: Rc<Records>,
    attribution: Rc<Attribution>,
    /// What a `page:` filter counts in.
    pages: (Placement, PageSize),
}

pub(super) async fn listing(subject: Subject<'_>) -> Conformances<'_> {
    let (records, attribution) =
        (conformances::records(subject).await, conformances::attribution(subject).await);
    Conformances { subject, records, attribution, pages: (Placement::default(), subject.image.page_size()) }
}

impl Listing for Conformances<'_> {
    fn columns(&self) -> &'static [(&'static str, &'static str)] {
        &[("bytes", "Descriptor size")]
    }

    fn count(&self) -> usize {
        self.records.0.len()
    }

    fn rank(&self, index: usize, _column: usize) -> u64 {
        self.records.0[index].size.into()
    }

    fn passes(&self, index: usize, filter: &str) -> bool {
        match filter.split_once(':') {
            Some(("module", name)) => self.attribution.modules.name_of(index) == name,
            Some(("protocol", name)) => self.attribution.protocols.name_of(index) == name,
            Some(("id", id)) => Address::parse(id) == Some(self.records.0[index].address),
            Some(("page", page)) => {
                let (placement, size) = &self.pages;
                page.parse::<u64>().is_ok_and(|page| {
                    placement.pages_of(&self.records.0[index], *size).any(|read| read.0 == page)
                })
            }
            _ => true,
        }
    }

    fn prepare(&mut self, selection: &Selection) {
        let value = |key| selection.filters.iter().find_map(|filter| filter.strip_prefix(key));
        let ordering = match (value("page:"), value("ordering:")) {
            (Some(_), Some("descriptors")) => Ordering::Descriptors,
            (Some(_), Some("slots")) => Ordering::Slots,
            _ => Ordering::Before,
        };
        let size = value("page-size:").and_then(|bytes| PageSize::new(bytes.parse().ok()?));
        self.pages =
            (Placement::ordered(self.subject.image, &self.records.0, ordering), size.unwrap_or(self.pages.1));
    }

    fn row(&self, index: usize) -> Row {
        let record = &self.records.0[index];
        let (type_name, protocol) =
            (conformances::type_name(self.subject, record), self.attribution.protocols.name_of(index));
        Row {
            id: record.address.to_string(),
            title: format!("{type_name}: {protocol}"),
            module: Some(self.attribution.modules.name_of(index))
                .filter(|name| *name != UNKNOWN)
                .map(Into::into),
            tags: Vec::new(),
            figures: vec![Figure::bytes(record.size.into(), Known::Computed)],
        }
    }
}

pub(super) async fn detail(subject: Subject<'_>, id: &str) -> Result<Detail> {
    let Subject { binary, image, .. } = subject;
    let list = listing(subject).await;
    let position = |address| list.records.0.binary_search_by_key(&address, |record| record.address).ok();
    let index = Address::parse(id).and_then(position).ok_or_else(|| no_row(id))?;
    let (record, row) = (&list.records.0[index], list.row(index));
    let (type_name, protocol) =
        (conformances::type_name(subject, record), list.attribution.protocols.name_of(index));

    let table_link = Link::to(binary.id, ListKind::Dispatch, format!("witness:{}", record.descriptor));
    let mut rows = vec![
        vec![Entry::text("Type"), Entry::text(&type_name)],
        vec![Entry::text("Protocol"), Entry::text(protocol)],
        vec![
            Entry::text("Descriptor"),
            Entry { link: Some(table_link), ..Entry::text(record.descriptor.to_string()) },
        ],
    ];
    rows.extend(record.slot.map(|slot| vec![Entry::text("Protocol slot"), Entry::text(slot.to_string())]));
    for condition in Conformance::read(image, record.descriptor)?.conditions()? {
        rows.push(vec![Entry::text("Where"), Entry::text(condition.describe(image)?)]);
    }
    let table = Table { columns: vec!["Part".into(), "Value".into()], rows, omitted: 0 };
    Ok(Detail {
        subtitle: format!("conformance in {}", list.attribution.modules.name_of(index)),
        full_name: Some(row.title),
        symbol: binary.names.first_at(record.descriptor).map(Into::into),
        facts: row.figures.into_iter().map(|size| Fact::new("Descriptor size", size)).collect(),
        sections: vec![Section { title: "Record".into(), note: None, content: Content::Table(table) }],
        title: format!("{}: {}", without_module(&type_name), without_module(protocol)),
        scenes: Vec::new(),
    })
}

pub(super) struct Groups {
    kind: ListKind,
    tallies: Vec<Tally>,
}

pub(super) async fn groups(subject: Subject<'_>, kind: ListKind) -> Groups {
    let attribution = conformances::attribution(subject).await;
    let groups =
        if kind == ListKind::ConformanceModules { &attribution.modules } else { &attribution.protocols };
    Groups { kind, tallies: groups.ranked() }
}

impl Listing for Groups {
    fn columns(&self) -> &'static [(&'static str, &'static str)] {
        &[("conformances", "Conformances")]
    }

    fn count(&self) -> usize {
        self.tallies.len()
    }

    fn rank(&self, index: usize, _column: usize) -> u64 {
        self.tallies[index].count
    }

    fn row(&self, index: usize) -> Row {
        let Tally { name, count } = &self.tallies[index];
        let (module, title) = match name.split_once('.') {
            Some((module, title)) => (Some(module), title),
            None => (
                (self.kind == ListKind::ConformanceModules && name != UNKNOWN).then_some(name.as_str()),
                name.as_str(),
            ),
        };
        let figures = vec![Figure::count(*count, Known::Read)];
        Row {
            id: name.clone(),
            title: title.into(),
            module: module.map(Into::into),
            tags: Vec::new(),
            figures,
        }
    }
}
