//! The Dispatch list: every table of an image, ranked by size.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use serde::Serialize;
use swiftscope_model::{Chip, Detail, Figure, Known, Row, Sort, Unit};

use crate::analysis::conformances::{self, Attribution, UNKNOWN};
use crate::analysis::dispatch::catalog::{Catalog, Size, catalog};
use crate::analysis::dispatch::messages::{self, Level, level_of};
use crate::analysis::dispatch::summary::{Summary, summary, witness_tables};
use crate::analysis::dispatch::{Id, WitnessTable};
use crate::image::Address;
use crate::objc::category::Category;
use crate::objc::class::Class;
use crate::objc::method::MethodLists;
use crate::objc::protocol::Protocol;
use crate::swift::context::{self, without_module};
use crate::swift::type_descriptor::TypeDescriptor;
use crate::view::list::{Column, List, Streamed, Switch, column, kind};
use crate::view::no_row;
use crate::view::search::Places;
use crate::{Result, Subject};

enum Item {
    Record(Id<'static>),
    /// By its position in the catalog.
    Witness(usize),
    Selector(Rc<str>),
}

pub(in crate::view) struct Tables {
    catalog: Rc<Catalog>,
    attribution: Rc<Attribution>,
    rows: Rc<Rows>,
}

struct Rows {
    all: Vec<(Item, Size)>,
    /// The descriptors of the Swift classes that inherit from an Objective-C class.
    objc_subclasses: FxHashSet<Address>,
}

async fn rows(subject: Subject<'_>, catalog: &Catalog) -> Rows {
    let (image, objc) = (subject.image, subject.binary.objc_records());
    let sized = |entries: usize| Size {
        entries: u32::try_from(entries).unwrap_or(u32::MAX),
        dead: 0,
        is_complete: true,
    };
    let methods = |record, lists: &[MethodLists]| {
        sized(lists.iter().map(|lists| messages::listed_on_both_sides(subject, record, *lists).len()).sum())
    };
    let mut rows: Vec<_> =
        catalog.classes.iter().map(|class| (Item::Record(Id::Class(class.descriptor)), class.size)).collect();
    let mut objc_subclasses = FxHashSet::default();
    for (index, &address) in objc.classes.iter().enumerate() {
        subject.job.tick("Reading Objective-C classes", index, objc.classes.len()).await;
        let ancestors = level_of(subject, Id::ObjcClass(address))
            .and_then(|level| level.map(Level::with_ancestors).transpose());
        let ancestors = subject.binary.checked("the Objective-C class", address, ancestors).flatten();
        let Ok(class) = Class::read(image, address) else { continue };
        // A Swift class has its row already.
        if class.descriptor.is_none() {
            rows.push((Item::Record(Id::ObjcClass(address)), methods(address, &[class.methods])));
        } else if ancestors.is_some_and(|levels| !levels.iter().any(Level::is_swift_root)) {
            objc_subclasses.extend(class.descriptor);
        }
    }
    for category in objc.categories.iter().filter_map(|address| Category::read(image, *address).ok()) {
        rows.push((
            Item::Record(Id::Category(category.address)),
            methods(category.address, &[category.methods]),
        ));
    }
    rows.extend(
        catalog.protocols.iter().map(|(address, size)| (Item::Record(Id::Protocol(*address)), *size)),
    );
    // Each object file brings its own copy of a protocol, and the runtime keeps one.
    let mut protocol_names = FxHashSet::default();
    for &address in &objc.protocols {
        let protocol =
            subject.binary.checked("the Objective-C protocol", address, Protocol::read(image, address));
        rows.extend(protocol.filter(|read| protocol_names.insert(read.name)).map(|read| {
            (Item::Record(Id::ObjcProtocol(address)), methods(address, &[read.required, read.optional]))
        }));
    }
    rows.extend(
        catalog.witnesses.iter().enumerate().map(|(index, table)| (Item::Witness(index), table.size)),
    );
    rows.extend(catalog.value_types.iter().map(|address| (Item::Record(Id::Type(*address)), sized(0))));
    // A selector is one entry, however many classes have it.
    let selectors = messages::selectors(subject).await;
    rows.extend(selectors.0.iter().map(|(name, selector)| {
        (Item::Selector(Rc::clone(name)), sized(selector.implementers.len().min(1)))
    }));
    Rows { all: rows, objc_subclasses }
}

impl List for Tables {
    const COLUMNS: &[Column<Self>] = &[
        column(Sort::Entries, "Entries", |list, at| entries_figure(list.rows.all[at].1)),
        column(Sort::Dead, "Dead", |list, at| Figure::count(list.rows.all[at].1.dead.into(), Known::Read)),
    ];
    const CHIPS: &[Switch<Self>] = &[
        kind(Chip::Classes, "Swift classes", |list, at| matches!(list.id(at), Id::Class(_))),
        kind(Chip::WitnessTables, "Witness tables", |list, at| matches!(list.id(at), Id::Witness(_))),
        kind(Chip::Protocols, "Protocols", |list, at| {
            matches!(list.id(at), Id::Protocol(_) | Id::ObjcProtocol(_))
        }),
        kind(Chip::ValueTypes, "Value types", |list, at| matches!(list.id(at), Id::Type(_))),
        kind(Chip::Objc, "Objective-C classes", |list, at| match list.id(at) {
            Id::Class(descriptor) => list.rows.objc_subclasses.contains(&descriptor),
            id => matches!(id, Id::ObjcClass(_) | Id::Category(_)),
        }),
        kind(Chip::Selectors, "Selectors", |list, at| matches!(list.id(at), Id::Selector(_))),
    ];

    async fn open(subject: Subject<'_>) -> Self {
        let (catalog, attribution) = (catalog(subject).await, conformances::attribution(subject).await);
        Self { rows: subject.binary.cached(rows(subject, &catalog)).await, catalog, attribution }
    }

    fn count(&self) -> usize {
        self.rows.all.len()
    }

    fn row(&self, subject: Subject<'_>, index: usize) -> Row {
        let id = self.id(index);
        let named = match self.rows.all[index].0 {
            Item::Witness(position) => self.name_witness(subject, position),
            _ => name_record(subject, id),
        };
        named.unwrap_or_else(|_| Row::new(id, id.to_string(), None).tagged(["unreadable"]))
    }

    fn position(&self, id: &str) -> Option<usize> {
        let id = Id::parse(id)?;
        (0..self.count()).find(|index| match (self.id(*index), id) {
            (Id::Class(own), Id::Type(descriptor)) => own == descriptor,
            (own, _) => own == id,
        })
    }

    fn is_at(&self, index: usize, places: &Places) -> bool {
        self.id(index).address().is_some_and(|address| places.has(address))
    }

    async fn detail(subject: Subject<'_>, id: &str) -> Result<Detail> {
        super::detail(subject, id).await
    }

    async fn json(subject: Subject<'_>) -> impl Serialize {
        #[derive(Serialize)]
        struct Json<Rows> {
            #[serde(flatten)]
            summary: Summary,
            witness_tables: Rows,
        }
        Json { summary: summary(subject).await, witness_tables: Streamed::new(witness_tables(subject).await) }
    }
}

/// A table's size, which is a lower bound if it needs a library that was not dropped.
pub(super) fn entries_figure(size: Size) -> Figure {
    if size.is_complete {
        return Figure::count(size.entries.into(), Known::Read);
    }
    let at_least = Some(size.entries.into()).filter(|entries| *entries > 0);
    Figure::unknown(Unit::Count, at_least, "its superclass or protocol is in a library that was not dropped")
}

fn name_record(subject: Subject<'_>, id: Id<'_>) -> Result<Row> {
    let image = subject.image;
    let swift = |address| -> Result<_> {
        let name = context::qualified_name(image, address)?;
        Ok((without_module(&name).to_owned(), context::module_of(image, address)?))
    };
    let ((title, module), tag) = match id {
        Id::Class(address) | Id::Type(address) => {
            (swift(address)?, TypeDescriptor::read(image, address)?.keyword())
        }
        Id::Protocol(address) => (swift(address)?, "protocol"),
        Id::ObjcClass(address) => ((Class::read(image, address)?.name.into(), None), "Objective-C class"),
        Id::Category(address) => ((super::objc::category_title(subject, address)?, None), "category"),
        Id::ObjcProtocol(address) => {
            ((super::objc::protocol_title(&Protocol::read(image, address)?), None), "Objective-C protocol")
        }
        Id::Selector(name) => ((name.into(), None), "selector"),
        Id::Witness(_) | Id::Function(_) => return Err(no_row(&id.to_string())),
    };
    Ok(Row::new(id, title, module).tagged([tag]))
}

impl Tables {
    fn id(&self, index: usize) -> Id<'_> {
        match &self.rows.all[index].0 {
            Item::Record(id) => *id,
            Item::Witness(position) => Id::Witness(self.catalog.witnesses[*position].descriptor),
            Item::Selector(name) => Id::Selector(name),
        }
    }

    fn name_witness(&self, subject: Subject<'_>, position: usize) -> Result<Row> {
        let entry = &self.catalog.witnesses[position];
        let table = WitnessTable::read(subject, entry.descriptor)?;
        let module = Some(self.attribution.modules.name_of(entry.record)).filter(|module| *module != UNKNOWN);
        Ok(Row::new(Id::Witness(entry.descriptor), table.title(), module)
            .tagged(["witness table", table.form.label()])
            .tagged(table.conformance.is_conditional().then_some("conditional")))
    }
}
