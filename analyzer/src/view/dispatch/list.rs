//! The Dispatch list: every table of an image, ranked by size.

use std::rc::Rc;

use swiftscope_model::{Figure, Known, Row, Unit};

use crate::analysis::conformances::{self, Attribution, UNKNOWN};
use crate::analysis::dispatch::catalog::{Catalog, Size, catalog};
use crate::analysis::dispatch::messages::{self, Level, level_of};
use crate::analysis::dispatch::{Id, WitnessTable, objc_records};
use crate::image::Address;
use crate::objc::category::Category;
use crate::objc::class::Class;
use crate::objc::method::MethodLists;
use crate::objc::protocol::Protocol;
use crate::swift::context::{self, without_module};
use crate::swift::type_descriptor::TypeDescriptor;
use crate::view::Listing;
use crate::{Result, Subject};

enum Item {
    Record(Id<'static>),
    /// By its position in the catalog.
    Witness(usize),
    Selector(Rc<str>),
}

pub(in crate::view) struct Tables<'a> {
    subject: Subject<'a>,
    catalog: Rc<Catalog>,
    attribution: Rc<Attribution>,
    rows: Rc<Rows>,
}

struct Rows(Vec<(Item, Size)>);

pub(in crate::view) async fn listing(subject: Subject<'_>) -> Tables<'_> {
    let (catalog, attribution) = (catalog(subject).await, conformances::attribution(subject).await);
    let rows = subject.binary.cached(rows(subject, &catalog)).await;
    Tables { subject, catalog, attribution, rows }
}

async fn rows(subject: Subject<'_>, catalog: &Catalog) -> Rows {
    let (image, objc) = (subject.image, objc_records(subject.binary));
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
    for (index, &address) in objc.classes.iter().enumerate() {
        subject.job.tick("Reading Objective-C classes", index, objc.classes.len()).await;
        let ancestors = level_of(subject, Id::ObjcClass(address))
            .and_then(|level| level.map(Level::with_ancestors).transpose());
        subject.binary.checked("the Objective-C class", address, ancestors);
        // A Swift class has its row already.
        let class = Class::read(image, address).ok().filter(|class| class.descriptor.is_none());
        rows.extend(
            class.map(|class| (Item::Record(Id::ObjcClass(address)), methods(address, &[class.methods]))),
        );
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
    for &address in &objc.protocols {
        let protocol =
            subject.binary.checked("the Objective-C protocol", address, Protocol::read(image, address));
        rows.extend(protocol.map(|read| {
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
    Rows(rows)
}

impl Listing for Tables<'_> {
    fn columns(&self) -> &'static [(&'static str, &'static str)] {
        &[("entries", "Entries"), ("dead", "Dead")]
    }

    fn filters(&self) -> &'static [(&'static str, &'static str)] {
        &[
            ("classes", "Swift classes"),
            ("witness-tables", "Witness tables"),
            ("protocols", "Protocols"),
            ("value-types", "Value types"),
            ("objc", "Objective-C classes"),
            ("selectors", "Selectors"),
        ]
    }

    fn notes(&self) -> Vec<String> {
        vec![
            "An entry does not prove that any call uses it: the optimizer calls directly where it can."
                .into(),
        ]
    }

    fn count(&self) -> usize {
        self.rows.0.len()
    }

    fn rank(&self, index: usize, column: usize) -> u64 {
        let size = self.rows.0[index].1;
        if column == 0 { size.entries } else { size.dead }.into()
    }

    fn passes(&self, index: usize, filter: &str) -> bool {
        let has_class_object =
            |descriptor| objc_records(self.subject.binary).by_descriptor.contains_key(descriptor);
        match &self.rows.0[index].0 {
            Item::Record(Id::Class(descriptor)) if filter == "objc" => {
                has_class_object(descriptor) && self.inherits_from_objc(*descriptor)
            }
            Item::Record(Id::Class(_)) => filter == "classes",
            Item::Record(Id::Type(_)) => filter == "value-types",
            Item::Record(Id::Protocol(_) | Id::ObjcProtocol(_)) => filter == "protocols",
            Item::Record(_) => filter == "objc",
            Item::Witness(_) => filter == "witness-tables",
            Item::Selector(_) => filter == "selectors",
        }
    }

    fn row(&self, index: usize) -> Row {
        let (item, size) = &self.rows.0[index];
        let (id, named) = match item {
            Item::Record(id) => (*id, self.name_record(*id)),
            Item::Witness(position) => {
                (Id::Witness(self.catalog.witnesses[*position].descriptor), self.name_witness(*position))
            }
            Item::Selector(name) => (Id::Selector(name), Ok(row(name.to_string(), None, "selector"))),
        };
        let named = named.unwrap_or_else(|_| row(id.to_string(), None, "unreadable"));
        Row {
            id: id.to_string(),
            figures: vec![entries_figure(*size), Figure::count(size.dead.into(), Known::Read)],
            ..named
        }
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

fn row(title: String, module: Option<&str>, tag: &str) -> Row {
    Row { title, module: module.map(Into::into), tags: vec![tag.into()], ..Row::default() }
}

impl Tables<'_> {
    fn inherits_from_objc(&self, descriptor: Address) -> bool {
        let levels = level_of(self.subject, Id::Class(descriptor))
            .ok()
            .flatten()
            .and_then(|level| level.with_ancestors().ok());
        levels.is_some_and(|levels| !levels.iter().any(Level::is_swift_root))
    }

    fn name_record(&self, id: Id<'_>) -> Result<Row> {
        let image = self.subject.image;
        let swift = |address, tag| {
            let name = context::qualified_name(image, address)?;
            Ok(row(without_module(&name).into(), context::module_of(image, address)?, tag))
        };
        match id {
            Id::Class(address) | Id::Type(address) => {
                swift(address, TypeDescriptor::read(image, address)?.keyword())
            }
            Id::Protocol(address) => swift(address, "protocol"),
            Id::ObjcClass(address) => {
                Ok(row(Class::read(image, address)?.name.into(), None, "Objective-C class"))
            }
            Id::Category(address) => {
                Ok(row(super::objc::category_title(self.subject, address)?, None, "category"))
            }
            Id::ObjcProtocol(address) => Ok(row(
                super::objc::protocol_title(&Protocol::read(image, address)?),
                None,
                "Objective-C protocol",
            )),
            _ => Ok(row(id.to_string(), None, "function")),
        }
    }

    fn name_witness(&self, position: usize) -> Result<Row> {
        let entry = &self.catalog.witnesses[position];
        let table = WitnessTable::read(self.subject, entry.descriptor)?;
        let module = Some(self.attribution.modules.name_of(entry.record)).filter(|module| *module != UNKNOWN);
        let mut row = row(table.title(), module, "witness table");
        row.tags.push(table.form.label().into());
        row.tags.extend(table.conformance.is_conditional().then(|| "conditional".into()));
        Ok(row)
    }
}
