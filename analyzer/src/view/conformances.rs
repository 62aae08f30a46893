//! Single conformances.

use std::rc::Rc;

use serde::Serialize;
use swiftscope_model::{
    Content, Detail, Entry, Fact, Figure, Filter, Known, Link, ListKind, Row, Section, Sort,
};

use super::list::{Column, List, Streamed, Test, column};
use super::no_row;
use super::search::Places;
use crate::analysis::conformances::{self, Attribution, Records, UNKNOWN};
use crate::analysis::linker::descriptor_symbol;
use crate::analysis::pages::{self, Placement};
use crate::image::Address;
use crate::swift::conformance::Conformance;
use crate::swift::context::without_module;
use crate::{Result, Subject};

pub(super) struct Conformances {
    pub records: Rc<Records>,
    pub attribution: Rc<Attribution>,
}

#[derive(Serialize)]
struct Json<Rows> {
    records: Rows,
}

#[derive(Serialize)]
struct RecordJson {
    r#type: Option<String>,
    protocol: Option<String>,
    module: Option<String>,
    symbol: Option<String>,
    descriptor: Address,
    bytes: Option<u32>,
    slot: Option<Address>,
}

impl List for Conformances {
    const COLUMNS: &[Column<Self>] = &[column(Sort::Bytes, "Descriptor size", Self::size)];
    const NARROWINGS: &[&str] = &["module:NAME", "protocol:NAME", "page:NUMBER", "id:ID"];

    async fn open(subject: Subject<'_>) -> Self {
        let records = conformances::records(subject).await;
        Self { records, attribution: conformances::attribution(subject).await }
    }

    fn count(&self) -> usize {
        self.records.0.len()
    }

    fn row(&self, subject: Subject<'_>, index: usize) -> Row {
        let (record, Attribution { modules, protocols }) = (&self.records.0[index], &*self.attribution);
        let title = format!("{}: {}", conformances::type_name(subject, record), protocols.name_of(index));
        Row::new(record.address, title, known(modules.name_of(index)))
    }

    fn position(&self, id: &str) -> Option<usize> {
        self.records.0.binary_search_by_key(&Address::parse(id)?, |record| record.address).ok()
    }

    fn is_at(&self, index: usize, places: &Places) -> bool {
        let record = &self.records.0[index];
        places.has(record.address) || places.has(record.descriptor)
    }

    fn narrowing<'a>(&'a self, subject: Subject<'_>, filter: &'a Filter) -> Result<Option<Test<'a>>> {
        let Attribution { modules, protocols } = &*self.attribution;
        Ok(Some(match filter {
            Filter::Chip(_) => return Ok(None),
            Filter::Module(name) => Box::new(move |index| modules.name_of(index) == name),
            Filter::Protocol(name) => Box::new(move |index| protocols.name_of(index) == name),
            Filter::Id(id) => {
                let wanted = self.position(id);
                Box::new(move |index| Some(index) == wanted)
            }
            Filter::Page { number, size, ordering } => {
                let size = pages::page_size(subject.image, *size)?;
                let placed = Placement::ordered(subject.image, &self.records.0, *ordering);
                Box::new(move |index| placed.pages_of(&self.records.0[index], size).any(|it| it.0 == *number))
            }
        }))
    }

    async fn detail(subject: Subject<'_>, id: &str) -> Result<Detail> {
        detail(subject, id).await
    }

    async fn json(subject: Subject<'_>) -> impl Serialize {
        let Self { records, attribution } = Self::open(subject).await;
        let records = (0..records.0.len()).map(move |index| {
            let record = &records.0[index];
            RecordJson {
                r#type: known(&conformances::type_name(subject, record)).map(Into::into),
                protocol: known(attribution.protocols.name_of(index)).map(Into::into),
                module: known(attribution.modules.name_of(index)).map(Into::into),
                symbol: descriptor_symbol(subject.binary, record.descriptor).map(Into::into),
                descriptor: record.descriptor,
                bytes: (record.size > 0).then_some(record.size),
                slot: record.slot,
            }
        });
        Json { records: Streamed::new(records) }
    }
}

impl Conformances {
    fn size(&self, index: usize) -> Figure {
        Figure::bytes(self.records.0[index].size.into(), Known::Computed)
    }
}

fn known(name: &str) -> Option<&str> {
    (name != UNKNOWN).then_some(name)
}

async fn detail(subject: Subject<'_>, id: &str) -> Result<Detail> {
    let Subject { binary, image, .. } = subject;
    let list = Conformances::open(subject).await;
    let index = list.position(id).ok_or_else(|| no_row(id))?;
    let record = &list.records.0[index];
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
    Ok(Detail {
        subtitle: format!("conformance in {}", list.attribution.modules.name_of(index)),
        full_name: Some(list.row(subject, index).title),
        symbol: binary.names.first_at(record.descriptor).map(Into::into),
        facts: vec![Fact::new("Descriptor size", list.size(index))],
        sections: vec![Section {
            title: "Record".into(),
            note: None,
            content: Content::table(&["Part", "Value"], rows),
        }],
        title: format!("{}: {}", without_module(&type_name), without_module(protocol)),
        ..Detail::default()
    })
}
